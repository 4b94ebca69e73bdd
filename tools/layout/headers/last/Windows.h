/* Windows ignores letter case in file names, and this spelling is common. */
#include <windows.h>
