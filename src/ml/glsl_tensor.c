/* Declaring a kernel's tensors. */
#include "ml/dimensions.h"
#include "ml/glsl.h"

extern const char drx_glsl_tensor_access[];

void drx_glsl_print_named(drx_text *out, const char *text, const char *name)
{
    static const char mark[] = "TENSOR";
    for (const char *found; (found = strstr(text, mark)); text = found + strlen(mark)) {
        drx_text_append(out, text, (size_t)(found - text));
        drx_text_puts(out, name);
    }
    drx_text_puts(out, text);
}

/* A macro, not an array, so that it is a constant wherever its argument is. */
static void print_by_dimension(drx_text *out, const char *name, const uint32_t *values,
                               uint32_t rank)
{
    drx_text_printf(out, "#define TENSOR_%s(d) (", name);
    for (uint32_t d = 0; d + 1 < rank; d++)
        drx_text_printf(out, "(d) == %" PRIu32 " ? %" PRIu32 "u : ", d, values[d]);
    drx_text_printf(out, "%" PRIu32 "u)\n", values[rank - 1]);
}

static void print_layout(drx_text *out, const drx_tensor *tensor)
{
    drx_text_printf(out, "#define TENSOR_RANK %" PRIu32 "\n#define TENSOR_IS_PACKED %d\n",
                    tensor->rank, drx_tensor_is_packed(tensor));
    drx_glsl_define(out, "TENSOR_COUNT", drx_tensor_count(tensor));
    print_by_dimension(out, "size", tensor->sizes, tensor->rank);
    print_by_dimension(out, "stride", tensor->strides, tensor->rank);
    drx_dimensions dimensions = drx_dimensions_of(&tensor, 1);
    drx_text_puts(out, "uint TENSOR_offset(uint index) { return ");
    drx_dimensions_print_offset(&dimensions, 0, "index", out);
    drx_text_puts(out, "; }\n");
}

static void print_bits(drx_text *out, const drx_data_type *type, uint32_t access)
{
    const char *bits = type->bits == 64 ? "uvec2" : "uint";
    const char *stored = type->bits == 16 ? "uint16_t" : bits;
    drx_text_printf(out,
                    "#define TENSOR_BITS %" PRIu32 "\n#define TENSOR_BYTES %" PRIu32 "\n"
                    "#define TENSOR_LANES %" PRIu32 "\n#define TENSOR_bits_t %s\n"
                    "#define TENSOR_STORED %s\n#define TENSOR_IS_FLOAT %d\n"
                    "#define TENSOR_IS_SIGNED %d\n",
                    type->bits, type->bits / 8, 128 / type->bits, bits,
                    type->bits == 8 ? "uint8_t" : stored, type->kind == DRX_NUMBER_FLOAT,
                    type->kind != DRX_NUMBER_UNSIGNED);
    bool writes = access & DRX_ACCESS_WRITE;
    drx_text_printf(out,
                    "#define TENSOR_WRITES %d\n#define TENSOR_ACCESS %s\n"
                    "#define TENSOR_HAS_VALUES %d\n",
                    writes, writes ? "" : "readonly", !(access & DRX_GLSL_BITS));
}

static void print_values(drx_text *out, const drx_data_type *type)
{
    static const char *const vectors[][2] = {[DRX_NUMBER_FLOAT] = {"vec4", "dvec4"},
                                             [DRX_NUMBER_SIGNED] = {"ivec4", "i64vec4"},
                                             [DRX_NUMBER_UNSIGNED] = {"uvec4", "u64vec4"}};
    drx_text_printf(out, "#define TENSOR_t %s\n#define TENSOR_vec4 %s\n", type->computed,
                    vectors[type->kind][type->bits == 64]);
    if (type->kind == DRX_NUMBER_FLOAT) {
        drx_text_puts(out, "#define TENSOR_HIGHEST TENSOR_t(uintBitsToFloat(0x7f800000u))\n"
                           "#define TENSOR_LOWEST TENSOR_t(uintBitsToFloat(0xff800000u))\n");
        return;
    }
    bool is_signed = type->kind == DRX_NUMBER_SIGNED;
    drx_text_printf(out,
                    "#define TENSOR_HIGHEST TENSOR_t(%" PRIu64 "%s)\n#define TENSOR_LOWEST %s\n",
                    UINT64_MAX >> (64 - type->bits + is_signed), type->bits == 64 ? "ul" : "u",
                    is_signed ? "(-TENSOR_HIGHEST - 1)" : "TENSOR_t(0)");
}

void drx_glsl_tensor(drx_glsl *glsl, const char *name, const drx_tensor *tensor, uint32_t access)
{
    drx_text_printf(&glsl->declarations, "#define %s_PRESENT %d\n", name, tensor != NULL);
    if (!tensor)
        return;
    const drx_data_type *type = drx_data_type_get(tensor->data_type);
    uint64_t features = type->features;
    if (access & DRX_GLSL_BITS)
        features &= DRX_FEATURE_STORAGE8 | DRX_FEATURE_STORAGE16;
    if (glsl->status == DRX_OK)
        glsl->status = drx_glsl_require(glsl->planner->device, type, features);
    glsl->features |= features;
    drx_glsl_range(glsl, name,
                   drx_tensor_range(tensor, access & (DRX_ACCESS_READ | DRX_ACCESS_WRITE)));

    drx_text facts = {0};
    print_layout(&facts, tensor);
    print_bits(&facts, type, access);
    if (!(access & DRX_GLSL_BITS))
        print_values(&facts, type);
    drx_glsl_print_named(&glsl->declarations, drx_text_string(&facts), name);
    drx_glsl_print_named(&glsl->declarations, drx_glsl_tensor_access, name);
    glsl->declarations.failed |= facts.failed;
    drx_text_free(&facts);
}
