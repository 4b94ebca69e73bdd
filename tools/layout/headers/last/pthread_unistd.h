/* mingw-w64's unistd.h includes this from its threads library, which Windows itself lacks. */
