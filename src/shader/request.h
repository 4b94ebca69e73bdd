/* A compile as plain data: what a back end is given, with every default filled in. */
#ifndef DRX_SHADER_REQUEST_H
#define DRX_SHADER_REQUEST_H

#include "base/memory.h"
#include "base/text.h"

#include <directrix/shader.h>

typedef DRX_ARRAY(const char *) drx_string_list;

/* Language versions: the one nearest to D3D11's compiler, and DXC's "202x". */
enum { DRX_HLSL_OLDEST = 2016, DRX_HLSL_NEXT = 2029 };

/* All of a request's numbers. It has no padding, so it is hashed and sent as bytes. */
typedef struct drx_options {
    drx_target target;
    drx_stage stage;           /* DRX_STAGE_AUTO only for SPIR-V input */
    uint32_t flags;            /* the DRX_SHADER_* that change a result */
    uint32_t language_version; /* 0 for the compiler's default */
    drx_optimization optimization;
    drx_packing packing;
    uint32_t unity;        /* whether includes may name Unity's packages */
    uint32_t bool_members; /* whether to look for the calls that bool_arguments.h describes */
} drx_options;

/* The strings belong to the desc that the request was made from, or to the arena. */
typedef struct drx_request {
    drx_language language; /* HLSL, GLSL or SPIR-V */
    drx_options options;
    const char *name;
    const char *entry;   /* NULL for a library */
    const char *profile; /* HLSL only */
    drx_text source;
    drx_string_list defines, include_dirs;
    drx_string_list arguments; /* for DXC, less those that other fields stand for */
    drx_text dxc_path;         /* HLSL only */
    drx_include_fn *include;   /* NULL for the file system */
    void *include_user;
    uint32_t time_limit_ms; /* 0 unless the compile is to run in the helper process */
    drx_arena arena;
} drx_request;

/* Checks the desc and reads its file. The caller frees the request, whatever the outcome. */
drx_status drx_request_make(const drx_shader_desc *desc, drx_request *request);
void drx_request_free(drx_request *request);

/* What follows a flag's '-' or '/'; "" for a word that is no flag. */
const char *drx_flag_name(const char *word);

/* Whether the word is the flag of exactly this name. */
bool drx_is_flag(const char *word, const char *name);

/* Whether any of the arguments is a flag that starts so, after its '-' or '/'. */
bool drx_request_has_argument(const drx_request *request, const char *prefix);

/* Whether the arguments choose SPIR-V's bindings, as -fvk-t-shift does. */
bool drx_request_places_bindings(const drx_request *request);

/* Whether the code is preprocessed source or a syntax tree. */
bool drx_request_gives_text(const drx_request *request);

/* Lists the arguments but for SPIR-V's flags and their values, which DXC refuses for DXIL. The
 * caller frees the items, whatever the outcome. */
drx_status drx_keep_dxil_arguments(const drx_string_list *given, drx_string_list *kept);

/* DXC fails if it is asked for debug information and a syntax tree together. */
void drx_request_remove_debug(drx_request *request);

/* Appends a path with '/' between its names, and none of them "." or empty. */
void drx_path_tidy(const char *path, drx_text *tidy);

/* Fills `file`, which must be empty, with the path of the file that an include means, whatever its
 * slashes and letter case. DRX_NOT_FOUND where there is none. */
drx_status drx_request_find(const drx_request *request, const char *path, drx_text *file);

/* Appends a file's bytes, from the request's callback or the file system. DRX_NOT_FOUND, which
 * sets no error text, where there is no such file. */
drx_status drx_request_read(const drx_request *request, const char *path, drx_text *contents);

/* The length of a define's name; its value, which is "1" where it has none. */
size_t drx_define_name_length(const char *define);
const char *drx_define_value(const char *define);

#endif
