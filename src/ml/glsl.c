#include "ml/glsl.h"

#include "base/error.h"

extern const char drx_glsl_address[];

/* What X and Y hold on every device. The spare groups that fill a last row then have numbers below
 * 2^32 too. */
#define MOST_GROUPS (UINT64_C(65535) * 65535)

drx_status drx_glsl_require(const drx_device_info *device, const drx_data_type *type,
                            uint64_t features)
{
    uint64_t missing = features & ~device->features;
    if (missing)
        return drx_fail(DRX_UNSUPPORTED,
                        "this work on %s tensors needs the feature '%s', which %s lacks",
                        type->name, drx_feature_name(missing & ~(missing - 1)), device->name);
    return DRX_OK;
}

static void begin(drx_text *source, const drx_device_info *device, uint64_t features,
                  const char *more)
{
    static const struct {
        uint64_t feature;
        const char *name;
    } extensions[] = {
        {0, "buffer_reference"},
        {0, "buffer_reference_uvec2"},
        {0, "control_flow_attributes"},
        {DRX_FEATURE_STORAGE8, "shader_8bit_storage"},
        {DRX_FEATURE_STORAGE16, "shader_16bit_storage"},
        {DRX_FEATURE_FLOAT16, "shader_explicit_arithmetic_types_float16"},
        {DRX_FEATURE_INT8, "shader_explicit_arithmetic_types_int8"},
        {DRX_FEATURE_INT16, "shader_explicit_arithmetic_types_int16"},
        {DRX_FEATURE_INT64, "shader_explicit_arithmetic_types_int64"},
    };
    features |= device->features & DRX_FEATURE_INT64;
    drx_text_puts(source, "#version 460\n");
    drx_text_puts(source, more);
    for (size_t i = 0; i < DRX_COUNT(extensions); i++)
        if (!(extensions[i].feature & ~features))
            drx_text_printf(source, "#extension GL_EXT_%s : require\n", extensions[i].name);
    drx_text_printf(source, "#define HAS_INT64 %d\n%s", (features & DRX_FEATURE_INT64) != 0,
                    drx_glsl_address);
}

void drx_glsl_begin(drx_text *source, const drx_device_info *device, uint64_t features)
{
    begin(source, device, features, "");
}

void drx_glsl_define(drx_text *source, const char *name, uint32_t value)
{
    drx_text_printf(source, "#define %s %" PRIu32 "u\n", name, value);
}

void drx_glsl_float(drx_text *source, const char *name, uint32_t bits)
{
    drx_text_printf(source, "    float %s = uintBitsToFloat(0x%08" PRIx32 "u);\n", name, bits);
}

static void add_range(drx_glsl *glsl, const char *name, const char *suffix, drx_plan_range range)
{
    if (glsl->range_count == DRX_PLAN_MAX_RANGES) {
        glsl->status = drx_fail(DRX_INTERNAL_ERROR, "a kernel has no room for the range %s", name);
        return;
    }
    drx_text_printf(&glsl->declarations, "#define %s%s pushed[%" PRIu32 "]%s\n", name, suffix,
                    glsl->range_count, range.slot == DRX_PLAN_PARAMETER ? ".x" : "");
    glsl->ranges[glsl->range_count++] = range;
}

void drx_glsl_range(drx_glsl *glsl, const char *name, drx_plan_range range)
{
    add_range(glsl, name, "_base", range);
}

void drx_glsl_parameter(drx_glsl *glsl, const char *name, uint32_t value)
{
    add_range(glsl, name, "", (drx_plan_range){.slot = DRX_PLAN_PARAMETER, .offset = value});
}

static drx_status add_step(drx_glsl *glsl, const char *name, uint64_t groups,
                           uint32_t subgroup_size)
{
    const drx_device_info *device = glsl->planner->device;
    drx_plan *plan = &glsl->planner->plan;
    DRX_TRY(glsl->status);
    if (groups > MOST_GROUPS)
        return drx_fail(DRX_UNSUPPORTED,
                        "the kernel '%s' needs %" PRIu64 " groups; the limit is 65,535^2", name,
                        groups);
    uint64_t missing = glsl->features & ~device->features;
    if (missing)
        return drx_fail(DRX_UNSUPPORTED, "the kernel '%s' needs the feature '%s', which %s lacks",
                        name, drx_feature_name(missing & ~(missing - 1)), device->name);

    drx_text source = {0};
    begin(&source, device, glsl->features, drx_text_string(&glsl->extensions));
    drx_text_printf(&source,
                    "layout(push_constant) uniform Pushed { uvec2 pushed[%" PRIu32 "]; };\n",
                    glsl->range_count);
    drx_text_puts(&source, drx_text_string(&glsl->declarations));
    drx_text_puts(&source, drx_text_string(&glsl->text));
    source.failed |= glsl->extensions.failed || glsl->declarations.failed || glsl->text.failed;
    drx_plan_dispatch(plan, drx_plan_add_kernel(plan, name, &source, subgroup_size),
                      (uint32_t)groups, glsl->ranges, glsl->range_count);
    return drx_plan_status(plan);
}

drx_status drx_glsl_dispatch(drx_glsl *glsl, const char *name, uint64_t groups,
                             uint32_t subgroup_size)
{
    drx_status status = add_step(glsl, name, groups, subgroup_size);
    drx_text_free(&glsl->text);
    drx_text_free(&glsl->extensions);
    drx_text_free(&glsl->declarations);
    return status;
}
