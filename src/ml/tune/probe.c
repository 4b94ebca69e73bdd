#include "ml/tune/probe.h"

#include "base/error.h"
#include "gpu/handles.h"
#include "ml/data_type.h"
#include "ml/operator.h"

enum { WINDOW = 3, TAPS = WINDOW * WINDOW, IMAGE_WIDTH = 32 };

static drx_probe_form form_of(drx_kind kind)
{
    return drx_kinds[kind].form;
}

static uint32_t output_type(drx_kind kind)
{
    uint32_t type = drx_kinds[kind].data_type;
    return type == DML_TENSOR_DATA_TYPE_INT8 ? DML_TENSOR_DATA_TYPE_INT32 : type;
}

uint32_t drx_probe_input_size(drx_kind kind)
{
    return drx_data_type_get(drx_kinds[kind].data_type)->bits / 8;
}

uint32_t drx_probe_output_size(drx_kind kind)
{
    return drx_data_type_get(output_type(kind))->bits / 8;
}

uint32_t drx_probe_depth(drx_kind kind, uint32_t k)
{
    if (form_of(kind) == DRX_PROBE_CONVOLUTION)
        return (uint32_t)drx_round_up(k / 8, 64) * TAPS;
    return form_of(kind) == DRX_PROBE_STREAM ? 0 : k;
}

/* The elements in one of the first operand's m rows. The second follows it, with n rows of k. */
static uint32_t row_length(const drx_probe *probe)
{
    if (form_of(probe->kind) == DRX_PROBE_STREAM)
        return probe->n;
    return form_of(probe->kind) == DRX_PROBE_CONVOLUTION ? probe->k / TAPS : probe->k;
}

static uint64_t second_start(const drx_probe *probe)
{
    return (uint64_t)probe->m * row_length(probe);
}

uint64_t drx_probe_input_bytes(const drx_probe *probe)
{
    uint64_t count = second_start(probe) + (uint64_t)probe->n * probe->k;
    return count * drx_probe_input_size(probe->kind);
}

uint64_t drx_probe_output_bytes(const drx_probe *probe)
{
    return (uint64_t)probe->m * probe->n * drx_probe_output_size(probe->kind);
}

/* Rows of `length`, or with a `height`, that many rows of `width` pixels with their channels last.
 */
static drx_tensor tensor_of(drx_tensor place, uint32_t count, uint32_t length, uint32_t height,
                            uint32_t width)
{
    if (!height)
        return drx_tensor_view(&place, 0, 4, (uint32_t[]){1, 1, count, length}, NULL);
    return drx_tensor_view(&place, 0, 4, (uint32_t[]){count, length, height, width},
                           (uint32_t[]){height * width * length, 1, width * length, length});
}

static drx_status plan_convolution(drx_planner *planner, const drx_probe *probe, drx_tensor a,
                                   drx_tensor b, drx_tensor y)
{
    static const uint32_t ones[] = {1, 1}, zeros[] = {0, 0};
    a = tensor_of(a, 1, row_length(probe), probe->m / IMAGE_WIDTH, IMAGE_WIDTH);
    b = tensor_of(b, probe->n, row_length(probe), WINDOW, WINDOW);
    y = tensor_of(y, 1, probe->n, probe->m / IMAGE_WIDTH, IMAGE_WIDTH);
    const DML_CONVOLUTION_OPERATOR_DESC desc = {
        .Mode = DML_CONVOLUTION_MODE_CROSS_CORRELATION,
        .DimensionCount = 2,
        .Strides = ones,
        .Dilations = ones,
        .StartPadding = ones,
        .EndPadding = ones,
        .OutputPadding = zeros,
        .GroupCount = 1,
    };
    const drx_inner_operator inner = {.desc = {DML_OPERATOR_CONVOLUTION, &desc},
                                      .tensors = (const drx_tensor *[]){&a, &b, NULL, &y}};
    return drx_plan_inner(planner, &inner);
}

static drx_status plan_product(drx_planner *planner, const drx_probe *probe, drx_tensor a,
                               drx_tensor b, drx_tensor y)
{
    a = tensor_of(a, probe->m, probe->k, 0, 0);
    b = drx_tensor_view(&b, 0, 4, (uint32_t[]){1, 1, probe->k, probe->n},
                        (uint32_t[]){0, 0, 1, probe->k});
    y = tensor_of(y, probe->m, probe->n, 0, 0);
    const drx_inner_operator floats = {
        .desc = {DML_OPERATOR_GEMM, &(DML_GEMM_OPERATOR_DESC){.Alpha = 1}},
        .tensors = (const drx_tensor *[]){&a, &b, NULL, &y}};
    const drx_inner_operator integers = {.desc = {DML_OPERATOR_MATRIX_MULTIPLY_INTEGER,
                                                  &(DML_MATRIX_MULTIPLY_INTEGER_OPERATOR_DESC){0}},
                                         .tensors = (const drx_tensor *[]){&a, NULL, &b, NULL, &y}};
    return drx_plan_inner(planner, y.data_type == DML_TENSOR_DATA_TYPE_INT32 ? &integers : &floats);
}

static drx_status plan_stream(drx_planner *planner, const drx_probe *probe, drx_tensor a,
                              drx_tensor y)
{
    a = tensor_of(a, probe->m, probe->n, 0, 0);
    y = tensor_of(y, probe->m, probe->n, 0, 0);
    /* Its planner makes no choice. */
    *planner->taken = (drx_offer){.row = planner->costs->rows,
                                  .groups = (a.bytes + y.bytes) / DRX_MEMORY_GROUP_BYTES};
    const drx_inner_operator inner = {
        .desc = {DML_OPERATOR_ELEMENT_WISE_NEGATE, &(DML_ELEMENT_WISE_NEGATE_OPERATOR_DESC){0}},
        .tensors = (const drx_tensor *[]){&a, &y}};
    return drx_plan_inner(planner, &inner);
}

drx_status drx_probe_plan(const drx_device *device, const drx_probe *probe, const drx_costs *costs,
                          drx_plan *plan, drx_offer *taken)
{
    const drx_kind_info *kind = &drx_kinds[probe->kind];
    *taken = (drx_offer){0};
    drx_planner planner = {
        .device = drx_device_get_info(device),
        .matrices = *drx_device_matrices(device),
        .tuning = kind->knobs,
        .temporary_slot = DRX_PROBE_TEMPORARY,
        .costs = costs,
        .taken = taken,
    };
    const drx_tensor a = {.data_type = kind->data_type, .slot = DRX_PROBE_INPUT};
    const drx_tensor y = {.data_type = output_type(probe->kind), .slot = DRX_PROBE_OUTPUT};
    drx_tensor b = a;
    b.offset = second_start(probe) * drx_probe_input_size(probe->kind);
    drx_status status = kind->form == DRX_PROBE_STREAM ? plan_stream(&planner, probe, a, y)
                        : kind->form == DRX_PROBE_PRODUCT
                            ? plan_product(&planner, probe, a, b, y)
                            : plan_convolution(&planner, probe, a, b, y);
    *plan = planner.plan;
    if (status != DRX_OK)
        taken->row = NULL;
    return status == DRX_UNSUPPORTED ? DRX_OK : status;
}

/* From -3 to 3. Sums of a few thousand products stay far below 2048, so even float16 holds them. */
static int32_t input_at(uint64_t index)
{
    uint32_t mixed = (uint32_t)(index % DRX_PROBE_PERIOD) * 0x9e3779b1U;
    mixed = (mixed ^ mixed >> 15) * 0x85ebca6bU;
    return (int32_t)((mixed ^ mixed >> 13) % 7) - 3;
}

static uint32_t encode(uint32_t data_type, int32_t value)
{
    if (!value || drx_data_type_get(data_type)->kind != DRX_NUMBER_FLOAT)
        return (uint32_t)value;
    float real = (float)value;
    uint32_t bits;
    memcpy(&bits, &real, sizeof bits);
    if (data_type == DML_TENSOR_DATA_TYPE_FLOAT32)
        return bits;
    return (bits >> 16 & 0x8000) | (((bits & 0x7fffffff) >> 13) - ((127 - 15) << 10));
}

void drx_probe_fill(drx_kind kind, void *input)
{
    size_t size = drx_probe_input_size(kind);
    for (size_t i = 0; i < DRX_PROBE_PERIOD; i++) {
        uint32_t bits = encode(drx_kinds[kind].data_type, input_at(i));
        memcpy((char *)input + i * size, &bits, size);
    }
}

static int32_t dot(uint64_t first, uint64_t second, uint32_t count)
{
    int32_t sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += input_at(first + i) * input_at(second + i);
    return sum;
}

static int32_t output_at(const drx_probe *probe, uint64_t index)
{
    if (form_of(probe->kind) == DRX_PROBE_STREAM)
        return -input_at(index);
    uint64_t row = index / probe->n, second = second_start(probe) + index % probe->n * probe->k;
    uint32_t length = row_length(probe);
    if (form_of(probe->kind) == DRX_PROBE_PRODUCT)
        return dot(row * length, second, length);
    int32_t sum = 0;
    for (uint64_t tap = 0; tap < TAPS; tap++) {
        /* Before the first pixel, these wrap. */
        uint64_t y = row / IMAGE_WIDTH + tap / WINDOW - 1, x = row % IMAGE_WIDTH + tap % WINDOW - 1;
        if (y < probe->m / IMAGE_WIDTH && x < IMAGE_WIDTH)
            sum += dot((y * IMAGE_WIDTH + x) * length, second + tap * length, length);
    }
    return sum;
}

drx_status drx_probe_check(const drx_probe *probe, uint64_t index, const void *element)
{
    uint32_t type = output_type(probe->kind), size = drx_probe_output_size(probe->kind), found = 0;
    memcpy(&found, element, size);
    if (type != DML_TENSOR_DATA_TYPE_INT32 && found == 1U << (size * 8 - 1))
        found = 0; /* the negative zero */
    int32_t expected = output_at(probe, index);
    if (found == encode(type, expected))
        return DRX_OK;
    return drx_fail(DRX_INTERNAL_ERROR,
                    "its result is wrong: element %" PRIu64 " has the bits 0x%" PRIx32
                    ", and should be %" PRId32,
                    index, found, expected);
}

drx_status drx_probe_winners(const drx_device *device, const drx_costs *costs,
                             bool wins[DRX_COST_MAX_ROWS])
{
    static const uint32_t sides[] = {16,  32,   64,   96,   128,  192,  256,  384,   512,
                                     768, 1024, 1536, 2048, 3072, 4096, 8192, 32768, 49152};
    drx_kind kind = costs->rows[0].kind;
    for (uint32_t k = 64; k <= 4096; k *= 4) {
        for (size_t i = 0; i < DRX_COUNT(sides) * DRX_COUNT(sides); i++) {
            const drx_probe probe = {kind, sides[i / DRX_COUNT(sides)], sides[i % DRX_COUNT(sides)],
                                     drx_probe_depth(kind, k)};
            drx_plan plan;
            drx_offer taken;
            drx_status status = drx_probe_plan(device, &probe, costs, &plan, &taken);
            drx_plan_free(&plan);
            DRX_TRY(status);
            if (taken.row)
                wins[taken.row - costs->rows] = true;
        }
    }
    return DRX_OK;
}
