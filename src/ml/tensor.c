#include "ml/tensor.h"

#include "ml/data_type.h"
#include "ml/dimensions.h"

uint32_t drx_tensor_count(const drx_tensor *tensor)
{
    uint32_t count = 1;
    for (uint32_t d = 0; d < tensor->rank; d++)
        count *= tensor->sizes[d];
    return count;
}

bool drx_tensor_is_packed(const drx_tensor *tensor)
{
    uint32_t inside = 1;
    for (uint32_t d = tensor->rank; d-- > 0; inside *= tensor->sizes[d])
        if (tensor->sizes[d] > 1 && tensor->strides[d] != inside)
            return false;
    return true;
}

bool drx_tensor_same_order(const drx_tensor *a, const drx_tensor *b)
{
    drx_dimensions first = drx_dimensions_of(&a, 1), second = drx_dimensions_of(&b, 1);
    drx_dimensions_merge(&first);
    drx_dimensions_merge(&second);
    size_t bytes = first.rank * sizeof(uint32_t);
    return a->offset == b->offset && first.rank == second.rank &&
           memcmp(first.sizes, second.sizes, bytes) == 0 &&
           memcmp(first.strides[0], second.strides[0], bytes) == 0;
}

uint32_t drx_tensor_innermost(const drx_tensor *tensor)
{
    uint32_t found = tensor->rank - 1, least = UINT32_MAX;
    for (uint32_t d = 0; d < tensor->rank; d++) {
        if (tensor->sizes[d] > 1 && tensor->strides[d] && tensor->strides[d] <= least) {
            least = tensor->strides[d];
            found = d;
        }
    }
    return found;
}

bool drx_tensor_has_vectors(const drx_tensor *tensor, uint32_t dimension, uint32_t lanes)
{
    for (uint32_t d = 0; d < tensor->rank; d++)
        if (tensor->sizes[d] > 1 &&
            (d == dimension ? tensor->strides[d] != 1 : tensor->strides[d] % lanes != 0))
            return false;
    return tensor->offset * 8 / drx_data_type_get(tensor->data_type)->bits % lanes == 0;
}

drx_tensor drx_tensor_view(const drx_tensor *tensor, uint32_t start, uint32_t rank,
                           const uint32_t *sizes, const uint32_t *strides)
{
    drx_tensor view = {.data_type = tensor->data_type, .rank = rank, .slot = tensor->slot};
    uint32_t inside = 1;
    for (uint32_t d = rank; d-- > 0; inside *= sizes[d]) {
        view.sizes[d] = sizes[d];
        view.strides[d] = strides ? strides[d] : inside;
    }
    uint64_t skipped = (uint64_t)start * drx_data_type_get(tensor->data_type)->bits / 8;
    view.offset = tensor->offset + skipped;
    view.bytes = drx_tensor_bytes(view.data_type, rank, view.sizes, view.strides);
    /* Rounding up from an odd start must not pass the end of what is viewed. */
    if (view.offset % 4 && view.bytes > tensor->bytes - skipped)
        view.bytes = tensor->bytes - skipped;
    return view;
}

drx_tensor drx_tensor_broadcast(const drx_tensor *tensor, const uint32_t *sizes)
{
    drx_tensor view = *tensor;
    for (uint32_t d = 0; d < view.rank; d++) {
        if (view.sizes[d] == 1)
            view.strides[d] = 0;
        view.sizes[d] = sizes[d];
    }
    return view;
}
