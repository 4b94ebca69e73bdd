#include "ml/matrix/attention.h"

#include "base/error.h"
#include "ml/matrix/matrix_plan.h"

typedef enum role { QUERY, KEY, VALUE, ROLES } role;

/* Each field that holds queries, keys or values has `count` roles, from `first`. */
static const struct source {
    const char *field;
    role first;
    uint32_t count;
} sources[] = {
    {"QueryTensor", QUERY, 1},         {"KeyTensor", KEY, 1},
    {"ValueTensor", VALUE, 1},         {"StackedQueryKeyTensor", QUERY, 2},
    {"StackedKeyValueTensor", KEY, 2}, {"StackedQueryKeyValueTensor", QUERY, 3},
};

static const char *const role_names[ROLES] = {"queries", "keys", "values"};

/* Where a role was found. */
typedef struct found {
    const drx_operand *operand; /* NULL if nowhere */
    const struct source *source;
    role role;
} found;

drx_tensor drx_attention_tail(const drx_tensor *tensor)
{
    const drx_tensor wide = drx_matrix_widen(tensor, 0, 5);
    return drx_tensor_view(&wide, 0, 4, wide.sizes + 1, wide.strides + 1);
}

drx_tensor drx_attention_split_heads(const drx_tensor *tensor, uint32_t heads)
{
    const uint32_t *sizes = tensor->sizes + tensor->rank - 3;
    const uint32_t *strides = tensor->strides + tensor->rank - 3;
    uint32_t size = sizes[2] / heads;
    return drx_tensor_view(
        tensor, 0, 4, (const uint32_t[]){sizes[0], heads, sizes[1], size},
        (const uint32_t[]){strides[0], size * strides[2], strides[1], strides[2]});
}

static uint32_t size_from_end(const drx_operand *operand, uint32_t back)
{
    return operand->tensor.sizes[operand->tensor.rank - back];
}

void drx_attention_end_with(drx_tensor_shape *shape, uint32_t count, const uint32_t *sizes)
{
    shape->rank = DRX_MAX(shape->rank, count);
    for (uint32_t back = 1; back <= shape->rank; back++)
        shape->sizes[shape->rank - back] = back <= count ? sizes[count - back] : 1;
}

static drx_status match_end(const drx_operand *operand, uint32_t count, const uint32_t *sizes)
{
    drx_tensor_shape shape = {.rank = operand->tensor.rank};
    drx_attention_end_with(&shape, count, sizes);
    return drx_operand_match_sizes(operand, &shape, "the other inputs and the head counts");
}

static drx_status find_roles(const drx_operator *op, found roles[ROLES])
{
    for (size_t i = 0; i < DRX_COUNT(sources); i++) {
        const drx_operand *operand = drx_operator_operand(op, sources[i].field);
        for (uint32_t at = 0; operand && at < sources[i].count; at++) {
            role own = (role)(sources[i].first + at);
            if (roles[own].operand)
                return drx_fail(DRX_INVALID_ARGUMENT, "%s and %s both give the %s; only one may",
                                roles[own].operand->name, operand->name, role_names[own]);
            roles[own] = (found){operand, &sources[i], own};
        }
    }
    return DRX_OK;
}

static drx_status check_past(const drx_operator *op)
{
    bool has_key = drx_operator_operand(op, "PastKeyTensor") != NULL;
    if (has_key != (drx_operator_operand(op, "PastValueTensor") != NULL))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "%s is NULL; PastKeyTensor and PastValueTensor go together",
                        has_key ? "PastValueTensor" : "PastKeyTensor");
    return DRX_OK;
}

static drx_status fail_missing(role missing)
{
    return drx_fail(DRX_INVALID_ARGUMENT, "%s is NULL, and no stacked tensor gives the %s",
                    sources[missing].field, role_names[missing]);
}

static drx_status read_heads(const drx_operator *op, drx_attention *out)
{
    bool grouped = drx_operator_has(op, "KeyValueHeadCount");
    const char *name = grouped ? "QueryHeadCount" : "HeadCount";
    out->heads = drx_operator_uint(op, name);
    out->key_heads = grouped ? drx_operator_uint(op, "KeyValueHeadCount") : out->heads;
    if (!out->heads)
        return drx_fail(DRX_INVALID_ARGUMENT, "%s is 0; it must be at least 1", name);
    if (!out->key_heads || out->heads % out->key_heads)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "KeyValueHeadCount is %" PRIu32 "; it must divide QueryHeadCount, %" PRIu32,
                        out->key_heads, out->heads);
    return DRX_OK;
}

/* Checks a role against `sizes`, as [batch, head, token, element], in which 0 leaves one open. */
static drx_status read_role(const found *from, uint32_t sizes[4], drx_tensor *out)
{
    const drx_operand *operand = from->operand;
    const drx_tensor *tensor = &operand->tensor;
    uint32_t stacked = from->source->count > 1 ? from->source->count : 0;
    uint32_t last = size_from_end(operand, 1), heads = sizes[1];
    if (!stacked && last % heads)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "%s: Sizes[%" PRIu32 "] is %" PRIu32
                        "; it must be a multiple of the head count, %" PRIu32,
                        operand->name, tensor->rank - 1, last, heads);
    sizes[0] = sizes[0] ? sizes[0] : size_from_end(operand, stacked ? 5 : 3);
    sizes[2] = sizes[2] ? sizes[2] : size_from_end(operand, stacked ? 4 : 2);
    sizes[3] = sizes[3] ? sizes[3] : last / (stacked ? 1 : heads);
    if (!stacked) {
        *out = drx_attention_split_heads(tensor, heads);
        return match_end(operand, 3, (const uint32_t[]){sizes[0], sizes[2], heads * sizes[3]});
    }
    DRX_TRY(
        match_end(operand, 5, (const uint32_t[]){sizes[0], sizes[2], heads, stacked, sizes[3]}));
    const uint32_t *strides = tensor->strides;
    *out =
        drx_tensor_view(tensor, (uint32_t)(from->role - from->source->first) * strides[3], 4, sizes,
                        (const uint32_t[]){strides[0], strides[2], strides[1], strides[4]});
    return DRX_OK;
}

static drx_status read_roles(const drx_operator *op, drx_attention *out)
{
    found roles[ROLES] = {0};
    DRX_TRY(find_roles(op, roles));
    if (!roles[QUERY].operand)
        return fail_missing(QUERY);
    uint32_t sizes[4] = {0, out->heads};
    DRX_TRY(read_role(&roles[QUERY], sizes, &out->query));
    out->batches = sizes[0];
    out->queries = sizes[2];
    out->head_size = sizes[3];

    const drx_operand *past_value = drx_operator_operand(op, "PastValueTensor");
    if (!roles[KEY].operand && !roles[VALUE].operand && past_value) {
        out->value_size = size_from_end(past_value, 1);
        return DRX_OK;
    }
    if (!roles[KEY].operand || !roles[VALUE].operand)
        return fail_missing(roles[KEY].operand ? VALUE : KEY);
    sizes[1] = out->key_heads;
    sizes[2] = 0;
    DRX_TRY(read_role(&roles[KEY], sizes, &out->key));
    sizes[3] = 0;
    DRX_TRY(read_role(&roles[VALUE], sizes, &out->value));
    out->new_keys = sizes[2];
    out->value_size = sizes[3];
    return DRX_OK;
}

static drx_status read_past(const drx_operator *op, drx_attention *out)
{
    const drx_operand *key = drx_operator_operand(op, "PastKeyTensor");
    const drx_operand *value = drx_operator_operand(op, "PastValueTensor");
    out->keys = out->new_keys;
    if (!key)
        return DRX_OK;
    uint32_t sizes[] = {out->batches, out->key_heads, size_from_end(key, 2), out->head_size};
    DRX_TRY(match_end(key, 4, sizes));
    sizes[3] = out->value_size;
    DRX_TRY(match_end(value, 4, sizes));
    if (sizes[2] > UINT32_MAX - out->new_keys)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "PastKeyTensor: its %" PRIu32 " keys and the new ones pass 2^32 - 1",
                        sizes[2]);
    out->past_key = drx_attention_tail(&key->tensor);
    out->past_value = drx_attention_tail(&value->tensor);
    out->keys += sizes[2];
    return DRX_OK;
}

static drx_status read_lengths(const drx_operator *op, const drx_tensor_shape *present,
                               drx_attention *out)
{
    const drx_operand *lengths = drx_operator_operand(op, "PastSequenceLengthsTensor");
    if (!lengths)
        return DRX_OK;
    if (drx_tensor_count(&lengths->tensor) != out->batches)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "%s has %" PRIu32 " elements; it must have one for each batch, %" PRIu32,
                        lengths->name, drx_tensor_count(&lengths->tensor), out->batches);
    if (out->new_keys != out->queries)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "there are %" PRIu32 " new keys; with %s there must be one for each query, "
                        "%" PRIu32,
                        out->new_keys, lengths->name, out->queries);
    out->causal = true;
    out->in_place = !drx_operator_operand(op, "PastKeyTensor");
    if (!out->in_place)
        return DRX_OK;
    if (!present->rank || !(op->inferring || drx_operator_operand(op, "OutputPresentValueTensor")))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "%s needs PastKeyTensor, or both present outputs with their Sizes",
                        lengths->name);
    out->keys = DRX_MAX(present->sizes[present->rank - 2], out->new_keys);
    return DRX_OK;
}

/* Refuses a tensor that does not broadcast to the scores. */
static drx_status match_scores(const drx_operand *operand, const drx_attention *attention)
{
    const uint32_t sizes[] = {attention->batches, attention->heads, attention->queries,
                              attention->keys};
    drx_tensor_shape shape = {.rank = operand->tensor.rank};
    uint32_t count = DRX_MIN(shape.rank, 4);
    drx_attention_end_with(&shape, count, sizes + 4 - count);
    return drx_operand_match_broadcast(operand, &shape, "[batch, head, query, key]");
}

static drx_status check_mask(const drx_operator *op, const drx_attention *attention)
{
    const drx_operand *mask = drx_operator_operand(op, "MaskTensor");
    uint32_t type = drx_operator_uint(op, "MaskType"), batches = attention->batches;
    if (!mask != (type == DML_MULTIHEAD_ATTENTION_MASK_TYPE_NONE))
        return drx_fail(DRX_INVALID_ARGUMENT, "MaskType is %s, so MaskTensor must %s NULL",
                        drx_enum_name(&drx_enum_multihead_attention_mask_type.info, type),
                        mask ? "be" : "not be");
    if (!mask)
        return DRX_OK;
    if (type == DML_MULTIHEAD_ATTENTION_MASK_TYPE_BOOLEAN)
        return match_scores(mask, attention);
    if (type == DML_MULTIHEAD_ATTENTION_MASK_TYPE_KEY_SEQUENCE_END_START)
        return match_end(mask, 2, (const uint32_t[]){2, batches});
    uint64_t count = type == DML_MULTIHEAD_ATTENTION_MASK_TYPE_KEY_SEQUENCE_LENGTH
                         ? batches
                         : 3 * (uint64_t)batches + 2;
    return match_end(mask, 1, (const uint32_t[]){count > UINT32_MAX ? 0 : (uint32_t)count});
}

static drx_status check_biases(const drx_operator *op, const drx_attention *attention)
{
    const drx_operand *bias = drx_operator_operand(op, "BiasTensor");
    const drx_operand *position = drx_operator_operand(op, "RelativePositionBiasTensor");
    uint64_t count = ((uint64_t)attention->heads + attention->key_heads) * attention->head_size +
                     (uint64_t)attention->key_heads * attention->value_size;
    if (bias)
        DRX_TRY(match_end(bias, 1, (const uint32_t[]){count > UINT32_MAX ? 0 : (uint32_t)count}));
    return position ? match_scores(position, attention) : DRX_OK;
}

static drx_status check_types(const drx_operator *op, uint32_t data_type)
{
    const drx_operand *mask = drx_operator_operand(op, "MaskTensor");
    const drx_operand *lengths = drx_operator_operand(op, "PastSequenceLengthsTensor");
    for (const drx_operand *input = op->operands; input < op->operands + op->input_count; input++)
        if (drx_operand_present(input) && input != mask && input != lengths)
            DRX_TRY(drx_operand_match_type(input, data_type, "the queries"));
    return DRX_OK;
}

drx_status drx_attention_read(const drx_operator *op, const drx_tensor_shape *present,
                              drx_attention *out)
{
    *out = (drx_attention){.bias = drx_operator_tensor(op, "BiasTensor")};
    DRX_TRY(read_heads(op, out));
    DRX_TRY(check_past(op));
    DRX_TRY(read_roles(op, out));
    DRX_TRY(check_types(op, out->query.data_type));
    DRX_TRY(read_past(op, out));
    DRX_TRY(read_lengths(op, present, out));
    DRX_TRY(check_mask(op, out));
    return check_biases(op, out);
}
