/* What every family does to specialise a kernel template. */
#ifndef DRX_ML_GLSL_H
#define DRX_ML_GLSL_H

#include "base/text.h"
#include "ml/operator.h"

#include <directrix/device.h>

/* Refuses, by name, the first of `features` that the device lacks to work on `type`. */
drx_status drx_glsl_require(const drx_device_info *device, const drx_data_type *type,
                            uint64_t features);

/* Starts a kernel: the version; the extensions for buffer references, loop attributes and the
 * types of `features`; and address(), from kernels/address.glsl. */
void drx_glsl_begin(drx_text *source, const drx_device_info *device, uint64_t features);

/* Defines a macro as a uint, which #if cannot test. */
void drx_glsl_define(drx_text *source, const char *name, uint32_t value);

/* Declares a float by its bit pattern, so that no value is rounded and no locale is read. */
void drx_glsl_float(drx_text *source, const char *name, uint32_t bits);

/* Appends `text` with `name` for each TENSOR. */
void drx_glsl_print_named(drx_text *out, const char *text, const char *name);

/* One dispatch in the making. Start it as `drx_glsl glsl = {.planner = planner}`, declare its
 * tensors, append defines and a template to `text`, and always end with drx_glsl_dispatch(), which
 * reports any failure and frees it. The kernel declares its own local size, and may call
 * group_number(), is_nan() and address(). */
typedef struct drx_glsl {
    drx_planner *planner;
    drx_text text;         /* the family's; it follows the declarations, whenever it is written */
    drx_text extensions;   /* the family's own #extension lines */
    uint64_t features;     /* DRX_FEATURE_* that `text` needs beyond those of its tensors */
    drx_text declarations; /* what the functions below write */
    drx_plan_range ranges[DRX_PLAN_MAX_RANGES];
    uint32_t range_count;
    drx_status status;
} drx_glsl;

/* Beside DRX_ACCESS_READ and DRX_ACCESS_WRITE, for drx_glsl_tensor(). */
enum {
    DRX_GLSL_BITS = 1 << 8 /* elements are only moved: no values, and no arithmetic features */
};

/* Declares a tensor of any type and strides. `at` counts elements in memory, from the tensor's
 * first; `index` numbers them by the sizes, with the last dimension fastest. For the name x:
 *
 *   x_PRESENT                   0 for a NULL tensor, for which nothing else is declared
 *   x_BITS, x_LANES, x_RANK     an element's bits, and the elements in 16 bytes; #if can test these
 *   x_IS_FLOAT, x_IS_SIGNED, x_IS_PACKED
 *   x_COUNT, x_size(d), x_stride(d), x_base (its address, a uvec2)
 *   uint x_offset(index)        gives `at`
 *
 *   x_bits_t                    uint, or uvec2 for 64 bits
 *   x_read(at), x_write(at, bits)             a write leaves its neighbours alone, even for 4 bits
 *   x_read_vector(at), x_write_vector(at, v)  a uvec4 of x_LANES elements; `at` is a multiple
 *   x_read_run(at, width)     as a vector, but only 1 element, or a power of two that fills whole
 *                             words or has 4 bits each; `at` is a multiple. Not for 64 bits
 *   x_lane(v, lane), x_set_lane(v, lane, bits)
 *
 * and without DRX_GLSL_BITS:
 *
 *   x_t, x_vec4                 float (for FLOAT16 too), double, int, uint, int64_t or uint64_t
 *   x_LOWEST, x_HIGHEST         the type's bounds; infinities for floats
 *   x_decode(bits), x_encode(value)           float16 rounds to nearest; integers wrap
 *   x_lane_value(v, lane)                     x_decode(x_lane(v, lane))
 *   x_load(at), x_store(at, value)
 *   x_load4(at), x_store4(at, values)         an x_vec4 in one access; `at` is a multiple of 4
 */
void drx_glsl_tensor(drx_glsl *glsl, const char *name, const drx_tensor *tensor, uint32_t access);

/* Declares `uvec2 NAME_base`, the address of memory that the kernel lays out itself. */
void drx_glsl_range(drx_glsl *glsl, const char *name, drx_plan_range range);

/* Declares `uint NAME`, which is no part of the source: steps that differ only in these and in
 * their tensors' places share one kernel. It takes the room of a range. */
void drx_glsl_parameter(drx_glsl *glsl, const char *name, uint32_t value);

/* Declares `float NAME(float x)`; the identity for NULL. */
void drx_glsl_activation(drx_glsl *glsl, const char *name, const drx_operator *activation);

enum { DRX_EPILOGUE_MAX_INPUTS = 4 };

/* Work that follows an operator inside its last kernel, such as a graph's element-wise chain. */
typedef struct drx_epilogue {
    /* Appends to `glsl->declarations` the function NAME, from the bits of the operator's result and
     * of each input's element to the bits to store. */
    void (*print)(const struct drx_epilogue *self, drx_glsl *glsl, const char *name);
    /* They have as many elements as the output, in the same order. */
    const drx_tensor *inputs[DRX_EPILOGUE_MAX_INPUTS];
    uint32_t input_count;
} drx_epilogue;

/* Declares the operator's first output for writing, or a view of it if `view` is not NULL, and
 *
 *   x_t x_finish(x_t value, uint index)   the FusedActivation, then the epilogue
 *   x_FINISHES                            0 where that changes nothing
 *
 * `index` numbers the elements by the output's own sizes, whatever the view. So a kernel ends with
 * x_store(at, x_finish(value, index)), and computes `index` for nothing where it is not needed.
 * Given a view, `op` may be NULL. */
void drx_glsl_result(drx_glsl *glsl, const char *name, const drx_operator *op,
                     const drx_tensor *view);

/* Follows drx_glsl_result(), with the same arguments and a view that keeps the elements' order. A
 * run is `lanes` (2, 4 or 8) neighbours along `dimension`, from a coordinate that is a multiple of
 * `lanes`; all of it must lie inside the tensor. `at` and `index` are those of its first element.
 *
 *   x_RUN                                      `lanes`
 *   x_Others x_fetch_run(at, index)            only loads what the epilogue reads; call it early
 *   x_store_run(at, x_t values[x_RUN], others) finishes the run and stores it
 *   x_bits_t x_finish_lane(value, others, lane)   finishes one element, and stores nothing
 *
 * Any strides work. A tensor whose runs are contiguous and aligned takes vector accesses, and one
 * that is broadcast along them one load. One that lies as the output does needs no `index`. */
void drx_glsl_runs(drx_glsl *glsl, const char *name, const drx_operator *op, const drx_tensor *view,
                   uint32_t dimension, uint32_t lanes);

/* Adds the kernel, unless the plan has the same one, and its step. Groups past `groups` may run
 * too, and must do nothing; more than 65,535^2 are refused. `subgroup_size` is as in
 * drx_plan_kernel. */
drx_status drx_glsl_dispatch(drx_glsl *glsl, const char *name, uint64_t groups,
                             uint32_t subgroup_size);

#endif
