/* The last edits to a shader's code, which depend on the device and on how it is dispatched. They
 * stay out of drx_shader_code(), which other Vulkan programs load. */
#ifndef DRX_SHADER_ADAPT_H
#define DRX_SHADER_ADAPT_H

#include "shader/needs.h"
#include "shader/passes/float_modes.h"
#include "shader/print.h"

#include <directrix/shader.h>

/* With view offsets, byte N of the push constants is the number of elements by which the view of
 * the structured or raw buffer at binding N starts after its descriptor. */
enum { DRX_VIEW_OFFSET_BYTES = 128 };

typedef struct drx_adaptation {
    bool maximal_reconvergence;       /* the device has it */
    const char *derivative_extension; /* the SPIR-V name under which the device has derivatives */
    drx_float_modes float_modes;
    bool is_software;
    bool zero_groupshared;
    bool view_offsets;
    uint32_t unbounded_length; /* the descriptors behind each unbounded array, if there is one */
    drx_feature_check *check_feature;
    const void *features; /* for `check_feature` */
    /* Calls of printf are numbered from this counter, so that kernels can share a print buffer. */
    _Atomic uint32_t *print_sites;
    uint32_t print_words; /* the room for records in a print buffer */
} drx_adaptation;

/* Empty when zeroed. */
typedef struct drx_adapted {
    uint32_t *words;
    size_t word_count;
    bool uses_push_constants; /* the shader's own */
    drx_arena arena;
} drx_adapted;

/* The caller frees the code's arena and the table, which start zeroed, whatever the outcome. */
drx_status drx_shader_adapt(const drx_shader *shader, const drx_adaptation *how, drx_adapted *code,
                            drx_print_table *prints);

#endif
