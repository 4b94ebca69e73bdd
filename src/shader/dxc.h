/* Finding, loading and calling DXC. */
#ifndef DRX_SHADER_DXC_H
#define DRX_SHADER_DXC_H

#include "base/text.h"
#include "shader/backend.h"
#include "shader/dxc_com.h"
#include "shader/include_cycles.h"

#include <directrix/shader.h>

#define DRX_DXC_TARGET_FLAG "-fspv-target-env=vulkan1.3"
#define DRX_DXC_ARRAYS_FLAG "-fvk-allow-rwstructuredbuffer-arrays" /* gone from 1.8.2502 on */
#define DRX_DXC_VALIDATOR_FLAG "-select-validator"

/* It lasts as long as the process. */
typedef struct drx_dxc {
    drx_dxc_info info;
    dxc_create_fn *create;
    uint32_t major, minor;
    bool needs_arrays_flag;
    bool lacks_signer; /* it would look for libdxil.so, and find none */
} drx_dxc;

/* Appends the real path of the DXC that drx_dxc_find() would load. Only the system's copy has to be
 * loaded to be found. */
drx_status drx_dxc_locate(const char *given, drx_text *path);

/* Takes a path from drx_dxc_locate(). */
drx_status drx_dxc_load(const char *path, const drx_dxc **out);

/* Appends the path that libdxil.so would have beside a DXC. */
void drx_dxc_signer_path(const char *dxc_path, drx_text *path);

/* Every call into DXC lies between these two, which let one thread in at a time. */
void *drx_dxc_enter(void);
void drx_dxc_leave(void *entered);

/* Empty when zeroed. After a failure, additions do nothing. Make it after drx_dxc_enter(). */
typedef struct drx_dxc_command {
    DRX_ARRAY(const wchar_t *) words;
    drx_arena arena;
    drx_status status;
} drx_dxc_command;

drx_status drx_dxc_command_make(const drx_dxc *dxc, const drx_request *request,
                                drx_dxc_command *line);
void drx_dxc_add_word(drx_dxc_command *line, const char *word);
void drx_dxc_command_free(drx_dxc_command *line);

/* Gives include folders their own spelling again, in text from DXC or NULL. Returns its length. */
size_t drx_dxc_restore_paths(char *text);

/* Lives on the stack for one call of DXC, so it counts no references. */
typedef struct drx_dxc_includer {
    dxc_include_handler handler;
    dxc_utils *utils;
    const drx_request *request;
    drx_result *result;
    drx_status status; /* DXC reports any failure of ours as a missing file */
    bool saw_bindings; /* whether a file so far has [[vk::binding]] or the like */
    bool saw_odd_matrix;
    drx_text source; /* the request's, as DXC is to get it */
    drx_include_graph graph;
} drx_dxc_includer;

void drx_dxc_includer_init(drx_dxc_includer *files, dxc_utils *utils, const drx_request *request,
                           drx_result *result);
void drx_dxc_includer_free(drx_dxc_includer *files);

#endif
