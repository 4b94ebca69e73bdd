#include "ml/graph/layout.h"

#include "ml/data_type.h"
#include "ml/dimensions.h"

bool drx_layout_equal(const drx_tensor *a, const drx_tensor *b)
{
    return a->data_type == b->data_type && a->rank == b->rank &&
           memcmp(a->sizes, b->sizes, a->rank * sizeof *a->sizes) == 0 &&
           drx_tensor_same_order(a, b);
}

/* A distance in the written memory is a number of steps along each written dimension, like the
 * digits of a number. Strides can follow a reader only if no sum of its moves carries a digit. */
typedef struct tracer {
    drx_dimensions both;          /* the written tensor and its source; the largest stride first */
    uint64_t reach[DRX_MAX_RANK]; /* the steps taken along each so far */
} tracer;

/* Takes a move of `distance` so many times, and gives the same move in the source. */
static bool follow(tracer *trace, uint64_t distance, uint32_t times, uint64_t *moved)
{
    *moved = 0;
    for (uint32_t d = 0; d < trace->both.rank; d++) {
        uint32_t stride = trace->both.strides[0][d];
        uint64_t steps = stride ? distance / stride : 0;
        distance -= steps * stride;
        trace->reach[d] += steps * times;
        if (trace->reach[d] >= trace->both.sizes[d])
            return false;
        *moved += steps * trace->both.strides[1][d];
    }
    return distance == 0;
}

bool drx_layout_trace(const drx_tensor *read, const drx_tensor *written, const drx_tensor *source,
                      drx_tensor *out)
{
    if (drx_layout_equal(read, written)) {
        *out = *source;
        return true;
    }
    uint32_t bits = drx_data_type_get(written->data_type)->bits;
    if (bits != drx_data_type_get(read->data_type)->bits || read->offset < written->offset)
        return false;
    tracer trace = {.both = drx_dimensions_of((const drx_tensor *[]){written, source}, 2)};
    drx_dimensions_sort(&trace.both, 0);
    drx_dimensions_merge(&trace.both);

    uint64_t start;
    if (!follow(&trace, (read->offset - written->offset) * 8 / bits, 1, &start) ||
        start * drx_data_type_get(source->data_type)->bits % 128)
        return false;
    uint32_t strides[DRX_MAX_RANK];
    for (uint32_t d = 0; d < read->rank; d++) {
        uint64_t stride = read->strides[d];
        if (read->sizes[d] > 1 && !follow(&trace, read->strides[d], read->sizes[d] - 1, &stride))
            return false;
        strides[d] = (uint32_t)stride;
    }
    *out = drx_tensor_view(source, (uint32_t)start, read->rank, read->sizes, strides);
    return true;
}
