/* mingw-w64's time.h includes this from its threads library, which Windows itself lacks. */
