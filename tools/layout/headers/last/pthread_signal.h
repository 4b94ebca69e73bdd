/* mingw-w64's signal.h includes this from its threads library, which Windows itself lacks. */
