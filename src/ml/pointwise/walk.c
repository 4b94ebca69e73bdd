#include "ml/pointwise/walk.h"

#include "base/error.h"
#include "ml/tuning.h"

#include <stdio.h>

extern const char drx_glsl_elementwise_operand[];

enum { DEFAULT_THREADS = 256 };

static const char *const kind_names[DRX_WALK_KIND_COUNT] = {"WHOLE", "REPEATED", "STEPPED",
                                                            "CROSSING", "SCATTERED"};

uint32_t drx_walk_lanes(const drx_walk *walk)
{
    uint32_t widest = 4, narrowest = 64;
    for (uint32_t t = 0; t < walk->count; t++) {
        const drx_walk_operand *operand = &walk->operands[t];
        if (operand->staged || drx_chain_is_counter(operand->tensor) ||
            !walk->dimensions.strides[t][walk->dimensions.rank - 1])
            continue;
        widest = DRX_MAX(widest, operand->bits);
        narrowest = DRX_MIN(narrowest, operand->bits);
    }
    return DRX_MAX(128 / widest, 32 / narrowest);
}

void drx_walk_choose(drx_walk_operand *operand, const drx_dimensions *own, uint32_t width,
                     uint32_t run)
{
    uint32_t row = own->sizes[own->rank - 1], step = own->strides[0][own->rank - 1];
    bool aligned = width > 1 && width * operand->bits >= 32 && operand->tensor->offset % 16 == 0;
    for (uint32_t d = 0; d + 1 < own->rank; d++)
        aligned &= own->strides[0][d] % width == 0;

    operand->width = width;
    operand->row = row;
    operand->step = step;
    if (row != run && row % width)
        operand->kind = row >= width ? DRX_WALK_CROSSING : DRX_WALK_SCATTERED;
    else if (step == 1 && aligned && !drx_chain_is_counter(operand->tensor))
        operand->kind = DRX_WALK_WHOLE;
    else
        operand->kind = step ? DRX_WALK_STEPPED : DRX_WALK_REPEATED;
}

/* As much of drx_glsl_tensor() as an input that is read by element needs. */
static void print_counter(const drx_walk *walk, uint32_t t, drx_text *out)
{
    const drx_dimensions *all = &walk->dimensions;
    drx_text_printf(out,
                    "#define TENSOR_bits_t uint\n#define TENSOR_WRITES 0\n"
                    "#define TENSOR_read(at) (at)\n#define TENSOR_RANK %" PRIu32 "\n"
                    "#define TENSOR_stride(d) ((d) == TENSOR_RANK - 1 ? %" PRIu32 "u : %" PRIu32
                    "u)\nuint TENSOR_offset(uint index) { return ",
                    all->rank, all->strides[t][all->rank - 1],
                    all->rank > 1 ? all->strides[t][all->rank - 2] : 0);
    drx_dimensions_print_offset(all, t, "index", out);
    drx_text_puts(out, "; }\n");
}

static void print_operand(const drx_walk *walk, uint32_t t, drx_glsl *glsl)
{
    const drx_walk_operand *operand = &walk->operands[t];
    const drx_dimensions *all = &walk->dimensions;
    char name[16];
    snprintf(name, sizeof name, "t%" PRIu32, t);
    drx_text facts = {0};
    if (drx_chain_is_counter(operand->tensor)) {
        print_counter(walk, t, &facts);
    } else {
        drx_tensor view =
            drx_tensor_view(operand->tensor, 0, all->rank, all->sizes, all->strides[t]);
        uint32_t access = t < walk->input_count ? DRX_ACCESS_READ : DRX_ACCESS_WRITE;
        drx_glsl_tensor(glsl, name, &view, access | DRX_GLSL_BITS);
    }
    drx_text_printf(&facts, "#define TENSOR_WALK %s\n#define TENSOR_WIDTH %" PRIu32 "\n",
                    kind_names[operand->kind], operand->width);
    drx_glsl_define(&facts, "TENSOR_ROW", operand->row);
    drx_glsl_define(&facts, "TENSOR_STEP", operand->step);
    drx_glsl_define(&facts, "TENSOR_HELD", operand->held);
    drx_glsl_print_named(&glsl->text, drx_text_string(&facts), name);
    drx_glsl_print_named(&glsl->text, drx_glsl_elementwise_operand, name);
    glsl->text.failed |= facts.failed;
    drx_text_free(&facts);
}

void drx_walk_print(const drx_walk *walk, drx_glsl *glsl)
{
    const drx_chain *chain = walk->chain;
    drx_text *out = &glsl->text;
    for (int kind = 0; kind < DRX_WALK_KIND_COUNT; kind++)
        drx_text_printf(out, "#define %s %d\n", kind_names[kind], kind);
    drx_glsl_define(out, "THREADS", walk->threads);
    drx_glsl_define(out, "LANES", walk->lanes);
    drx_chain_print_stages(chain, glsl, "stage");
    for (uint32_t t = 0; t < walk->count; t++)
        print_operand(walk, t, glsl);

    drx_text_puts(out, "void compute(uint k, uint lane)\n{\n");
    for (uint32_t v = 0, t = 0; v < chain->value_count; v++) {
        if (!drx_chain_is_input(&chain->values[v]))
            continue;
        drx_text_printf(out, "    t%" PRIu32 "_bits_t v%" PRIu32 " = t%" PRIu32 "_held[k][lane];\n",
                        t, v, t);
        t++;
    }
    drx_chain_print_calls(chain, "stage", out);
    for (uint32_t i = 0; i < chain->output_count; i++)
        drx_text_printf(out, "    t%" PRIu32 "_held[k][lane] = v%" PRIu32 ";\n",
                        walk->input_count + i, chain->stored[i]);
    drx_text_puts(out, "}\n");
}

void drx_walk_repeat(const drx_walk *walk, drx_walk_part part, const char *text, drx_text *out)
{
    for (uint32_t t = 0; t < walk->count; t++) {
        drx_walk_part own = walk->operands[t].staged ? DRX_WALK_STAGED : DRX_WALK_DIRECT;
        char name[16];
        snprintf(name, sizeof name, "t%" PRIu32, t);
        if (part == (t < walk->input_count ? own : DRX_WALK_OUTPUTS))
            drx_glsl_print_named(out, text, name);
    }
}

void drx_walk_define(const drx_walk *walk, const char *head, drx_walk_part part, const char *text,
                     drx_text *out)
{
    drx_text_printf(out, "#define %s ", head);
    drx_walk_repeat(walk, part, text, out);
    drx_text_puts(out, "\n");
}

drx_status drx_walk_dispatch(const drx_walk *walk, drx_glsl *glsl, const char *title,
                             uint32_t groups)
{
    drx_text name = {0};
    drx_text_printf(&name, "%s (", title);
    for (uint32_t t = 0; t < walk->input_count; t++)
        drx_text_printf(&name, "%s%s%s", t ? ", " : "", walk->operands[t].staged ? "staged " : "",
                        kind_names[walk->operands[t].kind]);
    drx_text_puts(&name, ")");
    glsl->text.failed |= name.failed;
    drx_status status = drx_glsl_dispatch(glsl, drx_text_string(&name), groups, 0);
    drx_text_free(&name);
    return status;
}

static drx_walk walk_of(const drx_chain *chain)
{
    drx_walk walk = {.chain = chain, .input_count = chain->input_count};
    const drx_tensor *tensors[DRX_CHAIN_MAX_TENSORS];
    for (uint32_t v = 0; v < chain->value_count; v++)
        if (drx_chain_is_input(&chain->values[v]))
            tensors[walk.count++] = &chain->values[v].tensor;
    for (uint32_t i = 0; i < chain->output_count; i++)
        tensors[walk.count++] = &chain->outputs[i];
    for (uint32_t t = 0; t < walk.count; t++) {
        walk.operands[t].tensor = tensors[t];
        walk.operands[t].bits = drx_data_type_get(tensors[t]->data_type)->bits;
    }
    walk.dimensions = drx_dimensions_of(tensors, walk.count);
    drx_dimensions_sort(&walk.dimensions, walk.input_count);
    drx_dimensions_merge(&walk.dimensions);
    return walk;
}

drx_status drx_chain_plan(drx_planner *planner, const drx_chain *chain)
{
    if (chain->full || !chain->output_count)
        return drx_fail(DRX_INTERNAL_ERROR, "a chain is too long, or has no output");
    drx_walk walk = walk_of(chain);
    uint32_t limit = planner->device->max_group_threads;
    walk.threads = drx_tuning_get(planner->tuning, DRX_KNOB_ELEMENTWISE_THREADS,
                                  DRX_MIN(DEFAULT_THREADS, limit));
    if (walk.threads > limit)
        return drx_fail(DRX_UNSUPPORTED,
                        "DRX_TUNE: elementwise.threads is %" PRIu32
                        "; the device's limit is %" PRIu32,
                        walk.threads, limit);
    uint32_t transposed = drx_walk_find_transposed(&walk);
    return transposed < walk.dimensions.rank ? drx_walk_plan_tiles(planner, &walk, transposed)
                                             : drx_walk_plan_vectors(planner, &walk);
}
