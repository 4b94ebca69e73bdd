/* All the stand-ins are in one file. */
#include <windows.h>
