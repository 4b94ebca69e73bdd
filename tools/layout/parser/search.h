/* Finding headers, and the flags that clang needs for them. */
#ifndef LAYOUT_SEARCH_H
#define LAYOUT_SEARCH_H

#include "model.h"
#include "parser/table.h"

/** What lies under the headers on Windows targets. The ABI is MSVC's with each. */
enum base {
    BASE_NONE,    /* the compiler's own headers */
    BASE_DIRECTX, /* our stand-ins for the Windows SDK */
    BASE_MINGW,   /* mingw-w64's headers */
};

struct setting {
    struct words paths; /* to include, in order */
    struct words flags; /* the user's */
    enum base base;
    bool is_cpp;
    bool is_language_known;
    const char *windows_only; /* a header of mingw-w64's, if one was named */
    struct words spellings;   /* of mingw-w64's headers in other letter cases, as "WinSock2.h" */
};

/** Finds the headers, and judges from their text how to parse them. False after reporting. */
bool setting_choose(const struct words *headers, const struct words *flags,
                    struct setting *setting);

/** Clang's arguments, less the input file, which is empty. */
struct words setting_arguments(const struct setting *setting, enum target target);

/** Whether the file is one of the compiler's headers or of our stand-ins. */
bool is_support_header(const char *path);

/** Adds `name` to the spellings. False if it is there already, or is no header of mingw-w64's. */
bool setting_respell(struct setting *setting, const char *name);

/** Where clang is to find the file, in memory only, that leads from a spelling to its header. */
const char *spelling_path(const char *name);

#endif
