/* Declaring a kernel's result and what follows it, for one element or for a run of neighbours. */
#include "ml/dimensions.h"
#include "ml/glsl.h"
#include "ml/pointwise/formula.h"

#include <stdio.h>

extern const char drx_glsl_tensor_run[];

void drx_glsl_activation(drx_glsl *glsl, const char *name, const drx_operator *activation)
{
    if (activation)
        drx_formula_print_activation(glsl, name, activation);
    else
        drx_text_printf(&glsl->declarations, "float %s(float x) { return x; }\n", name);
}

static const drx_operator *activation_of(const drx_operator *op)
{
    return op ? drx_operator_attribute(op, "FusedActivation").activation : NULL;
}

static const drx_tensor *result_of(const drx_operator *op, const drx_tensor *view)
{
    return op && !view ? &op->operands[op->input_count].tensor : view;
}

static void append_named(drx_glsl *glsl, drx_text *text, const char *name)
{
    drx_glsl_print_named(&glsl->declarations, drx_text_string(text), name);
    glsl->declarations.failed |= text->failed;
    drx_text_free(text);
}

static void declare_epilogue(drx_glsl *glsl, const char *name, const drx_epilogue *epilogue)
{
    char part[64];
    for (uint32_t i = 0; i < epilogue->input_count; i++) {
        snprintf(part, sizeof part, "%s_other%" PRIu32, name, i);
        drx_glsl_tensor(glsl, part, epilogue->inputs[i], DRX_ACCESS_READ | DRX_GLSL_BITS);
    }
    snprintf(part, sizeof part, "%s_follow", name);
    epilogue->print(epilogue, glsl, part);
}

void drx_glsl_result(drx_glsl *glsl, const char *name, const drx_operator *op,
                     const drx_tensor *view)
{
    const drx_operator *activation = activation_of(op);
    const drx_epilogue *epilogue = op ? op->epilogue : NULL;
    drx_glsl_tensor(glsl, name, result_of(op, view), DRX_ACCESS_WRITE);
    if (activation) {
        char activate[64];
        snprintf(activate, sizeof activate, "%s_activate", name);
        drx_glsl_activation(glsl, activate, activation);
    }
    const char *value = activation ? "TENSOR_activate(value)" : "value";
    drx_text text = {0};
    drx_text_printf(&text,
                    "#define TENSOR_FINISHES %d\n"
                    "TENSOR_t TENSOR_finish(TENSOR_t value, uint index) { return ",
                    activation || epilogue);
    if (epilogue) {
        declare_epilogue(glsl, name, epilogue);
        drx_text_printf(&text, "TENSOR_decode(TENSOR_follow(TENSOR_encode(%s)", value);
        for (uint32_t i = 0; i < epilogue->input_count; i++)
            drx_text_printf(&text,
                            ", TENSOR_other%" PRIu32 "_read(TENSOR_other%" PRIu32 "_offset(index))",
                            i, i);
    }
    drx_text_printf(&text, "%s; }\n", epilogue ? "))" : value);
    append_named(glsl, &text, name);
}

/* The runs of one kernel. */
typedef struct runs {
    const drx_tensor *output;
    uint32_t dimension, lanes;
    uint32_t step; /* of `index`, from one lane to the next */
} runs;

static uint32_t bits_of(const drx_tensor *tensor)
{
    return drx_data_type_get(tensor->data_type)->bits;
}

static bool has_aligned_runs(const runs *of, const drx_tensor *tensor, uint32_t dimension)
{
    uint32_t bits = bits_of(tensor);
    return of->lanes * bits >= 32 && tensor->sizes[dimension] > 1 &&
           drx_tensor_has_vectors(tensor, dimension, DRX_MIN(of->lanes, 128 / bits));
}

typedef enum read_kind { READ_ONE, READ_VECTOR, READ_LANES } read_kind;

/* An epilogue's input may have other sizes than the output. A run is regular in it only if it stays
 * inside one of its dimensions. */
static read_kind kind_of(const runs *of, const drx_tensor *input)
{
    drx_dimensions all = drx_dimensions_of(&input, 1);
    drx_dimensions_merge(&all);
    uint32_t d = all.rank - 1, inside = 1;
    while (d > 0 && inside * all.sizes[d] <= of->step)
        inside *= all.sizes[d--];
    uint32_t size = of->output->sizes[of->dimension];
    bool whole = size % of->lanes == 0;
    if (of->step % inside || inside * all.sizes[d] % (of->step * (whole ? of->lanes : size)))
        return READ_LANES;
    if (!all.strides[0][d])
        return READ_ONE;
    const drx_tensor merged = drx_tensor_view(input, 0, all.rank, all.sizes, all.strides[0]);
    bool aligned = inside == of->step && (whole || all.sizes[d] == size);
    return aligned && has_aligned_runs(of, &merged, d) ? READ_VECTOR : READ_LANES;
}

static bool lies_as_output(const runs *of, const drx_tensor *input)
{
    drx_tensor moved = *input;
    moved.offset = of->output->offset;
    return drx_tensor_same_order(&moved, of->output);
}

/* The parts of the three declarations that each input adds to. */
typedef struct run_text {
    drx_text members, fetch, arguments;
} run_text;

static void print_vector(const runs *of, const char *name, uint32_t bits, drx_text *out)
{
    if (of->lanes * bits == 32)
        drx_text_printf(out, "    run.%s[0] = uvec4(%s_Word(%s_address(first)).bits);\n", name,
                        name, name);
    else if (of->lanes * bits == 64)
        drx_text_printf(out, "    run.%s[0] = %s_Pair(%s_address(first)).bits.xyxy;\n", name, name,
                        name);
    for (uint32_t i = 0; i < of->lanes * bits / 128; i++)
        drx_text_printf(out, "    run.%s[%" PRIu32 "] = %s_read_vector(first + %" PRIu32 "u);\n",
                        name, i, name, i * 128 / bits);
}

static void print_input(const runs *of, const drx_tensor *input, uint32_t number, run_text *text)
{
    char name[32];
    snprintf(name, sizeof name, "TENSOR_other%" PRIu32, number);
    read_kind kind = kind_of(of, input);
    bool alike = lies_as_output(of, input);
    if (alike)
        drx_text_puts(&text->fetch, "    first = at;\n");
    else
        drx_text_printf(&text->fetch, "    first = %s_offset(index);\n", name);

    if (kind == READ_VECTOR) {
        drx_text_printf(&text->members, " uvec4 %s[%" PRIu32 "];", name,
                        (of->lanes * bits_of(input) + 127) / 128);
        print_vector(of, name, bits_of(input), &text->fetch);
        drx_text_printf(&text->arguments, ", %s_lane(run.%s[lane / %s_LANES], lane %% %s_LANES)",
                        name, name, name, name);
        return;
    }
    uint32_t count = kind == READ_ONE ? 1 : of->lanes;
    drx_text_printf(&text->members, " %s_bits_t %s[%" PRIu32 "];", name, name, count);
    drx_text_printf(&text->arguments, ", run.%s[%s]", name, kind == READ_ONE ? "0" : "lane");
    for (uint32_t lane = 0; lane < count; lane++) {
        drx_text_printf(&text->fetch, "    run.%s[%" PRIu32 "] = %s_read(", name, lane, name);
        if (alike || !lane)
            drx_text_printf(&text->fetch, "first + %" PRIu32 "u * TENSOR_RUN_STRIDE);\n", lane);
        else
            drx_text_printf(&text->fetch, "%s_offset(index + %" PRIu32 "u));\n", name,
                            lane * of->step);
    }
}

static void print_others(const runs *of, const drx_epilogue *epilogue, drx_text *out)
{
    run_text text = {0};
    for (uint32_t i = 0; epilogue && i < epilogue->input_count; i++)
        print_input(of, epilogue->inputs[i], i, &text);
    drx_text_printf(out,
                    "struct TENSOR_Others {%s };\n"
                    "TENSOR_Others TENSOR_fetch_run(uint at, uint index)\n{\n"
                    "    TENSOR_Others run;\n    uint first;\n%s    return run;\n}\n"
                    "TENSOR_bits_t TENSOR_finish_lane(TENSOR_t value, TENSOR_Others run, uint lane)"
                    "\n{\n    return %s(TENSOR_encode(TENSOR_run_activate(value))%s);\n}\n",
                    text.members.size ? drx_text_string(&text.members) : " bool none;",
                    drx_text_string(&text.fetch), epilogue ? "TENSOR_follow" : "",
                    drx_text_string(&text.arguments));
    out->failed |= text.members.failed || text.fetch.failed || text.arguments.failed;
    drx_text_free(&text.members);
    drx_text_free(&text.fetch);
    drx_text_free(&text.arguments);
}

void drx_glsl_runs(drx_glsl *glsl, const char *name, const drx_operator *op, const drx_tensor *view,
                   uint32_t dimension, uint32_t lanes)
{
    const drx_epilogue *epilogue = op ? op->epilogue : NULL;
    runs of = {result_of(op, view), dimension, lanes, 1};
    for (uint32_t d = dimension + 1; d < of.output->rank; d++)
        of.step *= of.output->sizes[d];
    drx_text text = {0};
    drx_text_printf(&text,
                    "#define TENSOR_RUN %" PRIu32 "\n#define TENSOR_RUN_STRIDE %" PRIu32 "u\n"
                    "#define TENSOR_RUN_IS_VECTOR %d\n#define TENSOR_RUN_PACKS %d\n"
                    "#define TENSOR_run_activate %s\n",
                    lanes, of.output->strides[dimension],
                    has_aligned_runs(&of, of.output, dimension),
                    !epilogue && of.output->data_type == DML_TENSOR_DATA_TYPE_FLOAT16,
                    activation_of(op) ? "TENSOR_activate" : "");
    print_others(&of, epilogue, &text);
    drx_text_puts(&text, drx_glsl_tensor_run);
    append_named(glsl, &text, name);
}
