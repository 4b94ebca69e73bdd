// From a product of a query and a key to the score that the softmax sees. The planner defines
// SCALE, FILTER, and MASK_TYPE's name without its prefix, such as MASK_BOOLEAN.

#define score_at(stride) (batch * stride(0) + head * stride(1) + query * stride(2) + key * stride(3))

// What is not padding, each from x up to y.
struct Unpadded {
    uvec2 keys, queries;
};

#if mask_PRESENT
// The mask's element number `index`, less `origin`, and at least 0.
uint mask_bound(uint index, uint origin)
{
    return max(uint(max(mask_load(mask_offset(index)), 0)), origin) - origin;
}
#endif

// Past and new keys together may pass 2^32, so the count stops once it has passed every int.
#define KEYS_BEFORE(batch)                                                                         \
    ((BATCHES <= ~0u / KEYS ? (batch) : min(batch, 0x7fffffffu / KEYS + 1u)) * KEYS)

Unpadded unpadded_part(uint batch)
{
    Unpadded part = Unpadded(uvec2(0u, KEYS), uvec2(0u, QUERIES));
#if defined(MASK_KEY_SEQUENCE_LENGTH)
    part.keys.y = mask_bound(batch, 0u);
#elif defined(MASK_KEY_SEQUENCE_END_START)
    part.keys = uvec2(mask_bound(BATCHES + batch, 0u), mask_bound(batch, 0u));
#elif defined(MASK_KEY_QUERY_SEQUENCE_LENGTH_START_END)
    uint queries = BATCHES + batch, keys = 2u * BATCHES + 1u + batch;
    part.queries =
        uvec2(mask_bound(queries, batch * QUERIES), mask_bound(queries + 1u, batch * QUERIES));
    part.keys = uvec2(mask_bound(keys, KEYS_BEFORE(batch)),
                      min(mask_bound(keys + 1u, KEYS_BEFORE(batch)), mask_bound(batch, 0u)));
#endif
    return part;
}

#if position_PRESENT || defined(MASK_BOOLEAN)
#define HAS_TERMS true
#else
#define HAS_TERMS false
#endif

float added_to(uint batch, uint head, uint query, uint key)
{
    float term = -0.0;
#if position_PRESENT
    term = position_load(score_at(position_stride));
#endif
#if defined(MASK_BOOLEAN)
    term += mask_load(score_at(mask_stride)) == 0 ? FILTER : -0.0;
#endif
    return term;
}

bool is_padding(Unpadded part, uint query, uint key)
{
#if defined(MASK_KEY_SEQUENCE_LENGTH) || defined(MASK_KEY_SEQUENCE_END_START)
    return key < part.keys.x || key >= part.keys.y;
#elif defined(MASK_KEY_QUERY_SEQUENCE_LENGTH_START_END)
    return key < part.keys.x || key >= part.keys.y || query < part.queries.x ||
           query >= part.queries.y;
#else
    return false;
#endif
}

float score_of(float product, Unpadded part, uint batch, uint head, uint query, uint key)
{
    float score = product * SCALE + added_to(batch, head, query, key);
    return is_padding(part, query, key) ? FILTER : score;
}
