/* What a module declares, read from its SPIR-V before any pass has changed it. */
#ifndef DRX_SHADER_REFLECT_H
#define DRX_SHADER_REFLECT_H

#include "base/text.h"
#include "shader/measure.h"
#include "shader/reflection.h"
#include "shader/usage.h"

#include <directrix/shader.h>

/* DXC is told to add (1 + the class's place in this string) << DRX_REGISTER_BITS to a register's
 * index, so a binding tells its register. It gives low bindings to resources that have none. */
#define DRX_REGISTER_CLASSES "btus"
enum { DRX_REGISTER_BITS = 28 };

/* DXC names a buffer's counter by this and the buffer's name. */
#define DRX_COUNTER_PREFIX "counter.var."

typedef struct drx_resource {
    drx_resource_info info;
    uint32_t variable;
    uint32_t counter_variable; /* 0 where the module does not say */
    uint32_t image_format;
    bool compared, wants_point_filter;
    uint64_t filterings; /* as in drx_id_usage */
} drx_resource;

/* The instruction and the resources' names belong to the module. */
typedef struct drx_reflection {
    drx_shader_info info;
    DRX_ARRAY(drx_resource) resources;
    drx_details details;     /* what the infos point to; keep it with drx_details_move() */
    drx_spv_op *entry_point; /* the module's `none` for a library */
    bool from_hlsl;
    drx_usage usage;
    drx_measures measures;
    uint64_t member_total;
} drx_reflection;

/* The reflection starts zeroed, but for `info.stage` where only that stage will do. With no `entry`
 * the module is a library. The caller frees the reflection whatever the outcome. */
drx_status drx_reflect(const drx_spv *module, const char *entry, drx_reflection *reflection);
void drx_reflection_free(drx_reflection *reflection);

/* DXIL's reflection to and from drx_result's `reflection`. Reading stands in for drx_reflect(). */
drx_status drx_reflection_write(drx_reflection *reflection, drx_text *bytes);
drx_status drx_reflection_read(const drx_text *bytes, drx_reflection *reflection);

/* Gives `info` the name and figures of the entry point, unless it is a library's. */
void drx_reflection_summarise(drx_reflection *reflection);

/* Whether the instruction is a variable that takes a descriptor. */
bool drx_is_resource(const drx_spv_op *op);

/* Lists a resource variable, unless it is a counter that nothing uses. */
drx_status drx_reflect_resource(const drx_spv *module, const drx_spv_op *variable,
                                drx_reflection *reflection);

/* The members of a block, or the element of HLSL's structured buffer. */
drx_status drx_reflect_layout(const drx_spv *module, const drx_spv_op *block, const char *name,
                              drx_reflection *reflection, const drx_member_info **out);

drx_status drx_reflect_parameters(const drx_spv *module, const drx_spv_op *entry_point,
                                  drx_reflection *reflection, drx_entry *entry);

const drx_spv_op *drx_reflect_mode(const drx_spv *module, const drx_spv_op *entry_point,
                                   SpvExecutionMode mode);

/* A bool or a pointer counts as an unsigned integer. */
drx_scalar_kind drx_reflect_scalar(const drx_spv_op *type, uint32_t *bytes);

/* Narrows a measure; `what` and `name` say in the error whose it is. */
drx_status drx_reflect_figure(uint64_t measure, const char *what, const char *name, uint32_t *out);

#endif
