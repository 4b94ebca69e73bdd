/* Planning for devices that need not be here. */
#ifndef DRX_TESTS_ML_MACHINES_H
#define DRX_TESTS_ML_MACHINES_H

#include "ml/operator.h"
#include "ml/planner.h"
#include "shader/spirv.h"
#include "support/tensors.h"

#include <directrix/reflection.h>

struct machine {
    drx_matrix_units matrices;
    uint32_t threads, shared_bytes;
};

/* The matrix units of both tiers, as an initialiser. */
#define BOTH_TIERS                                                                                 \
    {.wave_size = 32,                                                                              \
     .halves = {16, 16, 16},                                                                       \
     .bytes = {16, 16, 32},                                                                        \
     .in_registers = true,                                                                         \
     .by_groups = true,                                                                            \
     .group_step = {32, 32, 16},                                                                   \
     .group_sizes = 128 | 256,                                                                     \
     .max_side = 1024}

static inline drx_device_info device_of(const struct machine *machine)
{
    return (drx_device_info){.name = "invented",
                             .kind = DRX_DEVICE_DISCRETE,
                             .features = UINT64_MAX,
                             .max_group_threads = machine->threads,
                             .max_groupshared_bytes = machine->shared_bytes};
}

/* It compiles, is valid, and fits. */
static inline void check_kernel(const drx_plan_kernel *kernel, const struct machine *machine)
{
    drx_shader *shader;
    assert_ok(drx_shader_compile(DRX_DESC(drx_shader_desc, .language = DRX_LANGUAGE_GLSL,
                                          .path = kernel->name, .source = kernel->source),
                                 &shader));
    uint64_t bytes;
    const uint32_t *code = drx_shader_code(shader, &bytes);
    assert_ok(drx_spv_validate(code, bytes / sizeof *code));
    const drx_shader_info *info = drx_shader_get_info(shader);
    assert_true(info->group_size[0] <= machine->threads);
    assert_true(info->groupshared_bytes <= machine->shared_bytes);
    drx_shader_release(shader);
}

#endif
