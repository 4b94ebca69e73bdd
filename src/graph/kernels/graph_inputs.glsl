// The planner's part in taking entry records, run by one thread. Inputs may come from the GPU, so
// every address is held to the ranges that the list knows before it is read.

const uint MAX_INPUTS_A_PASS = 1024, MAX_FEED_GROUPS = 8192;

// Lavapipe 26 loads from an address that is the same for all threads even in a branch that none
// takes, so this one is made to seem different for each.
uint read(uvec2 address, uint word)
{
    return Words(address).at[word + gl_SubgroupInvocationID * zero];
}

uvec2 read_pair(uvec2 address, uint word)
{
    return uvec2(read(address, word), read(address, word + 1));
}

// Whether `count` items, which is not 0, lie in one range.
bool is_readable(uvec2 start, uvec2 stride, uint count, uint item_bytes)
{
    uvec2 upper = multiply64(uvec2(stride.y, 0), count - 1);
    uvec2 lower = multiply64(uvec2(stride.x, 0), count - 1);
    if (upper.y != 0 || upper.x > 0xFFFF || lower.y > 0xFFFF)
        return false;
    uvec2 bytes = add64(add64(lower, uvec2(0, upper.x)), uvec2(item_bytes, 0));
    for (uint i = 0; i < TABLE(DRX_TABLE_RANGE_COUNT); i++) {
        uvec2 first = read_pair(TABLE_PAIR(DRX_TABLE_RANGES), 4 * i);
        uvec2 end = read_pair(TABLE_PAIR(DRX_TABLE_RANGES), 4 * i + 2);
        if (!less64(start, first) && less64(start, end) && !less64(subtract64(end, start), bytes))
            return true;
    }
    return false;
}

// Gives the rule that the items break, or 0.
uint check_items(uvec2 start, uvec2 stride, uint count, uint item_bytes, uint alignment)
{
    bool overlaps = count > 1 && stride.y == 0 && stride.x != 0 && stride.x < item_bytes;
    if (overlaps || start.x % alignment != 0 || (count > 1 && stride.x % alignment != 0))
        return DRX_RULE_INPUT_ALIGNMENT;
    return is_readable(start, stride, count, item_bytes) ? 0 : DRX_RULE_INPUT_ADDRESS;
}

void read_multi_node_input()
{
    uvec2 address = TABLE_PAIR(DRX_TABLE_MULTI);
    if (address == uvec2(0) || read(address, 0) == 0)
        return;
    uint count = read(address, 0);
    uvec2 start = read_pair(address, 2), stride = read_pair(address, 4);
    uint rule = check_items(start, stride, count, 24, 8);
    if (rule != 0) {
        raise(rule, DRX_NONE, DRX_NONE, count);
        return;
    }
    TABLE(DRX_TABLE_INPUT_COUNT) = count;
    for (uint i = 0; i < 2; i++) {
        TABLE(DRX_TABLE_INPUTS + i) = start[i];
        TABLE(DRX_TABLE_INPUT_STRIDE + i) = stride[i];
    }
}

uint feed_jobs, feed_words;

void add_job(uvec2 source, uvec2 stride, uint target, uint records, uint record_words)
{
    uint job = feed + DRX_FEED_HEADER_WORDS + feed_jobs++ * DRX_JOB_WORDS;
    for (uint i = 0; i < 2; i++) {
        MEMORY(job + DRX_JOB_SOURCE + i) = source[i];
        MEMORY(job + DRX_JOB_STRIDE + i) = stride[i];
    }
    MEMORY(job + DRX_JOB_TARGET) = target;
    MEMORY(job + DRX_JOB_WORD_COUNT) = records * record_words;
    MEMORY(job + DRX_JOB_RECORD_WORDS) = record_words;
    feed_words = max(feed_words, records * record_words);
}

// Takes what fits of the next input. Gives whether that was all of it.
bool take_input(uint index)
{
    uvec2 address = add64(TABLE_PAIR(DRX_TABLE_INPUTS),
                          multiply64(TABLE_PAIR(DRX_TABLE_INPUT_STRIDE), index));
    uint entry = read(address, 0), count = read(address, 1);
    uvec2 start = read_pair(address, 2), stride = read_pair(address, 4);
    uint done = TABLE(DRX_TABLE_INPUT_DONE);
    if (count <= done)
        return true;
    if (entry >= entries) {
        raise(DRX_RULE_ENTRY, DRX_NONE, index, entry);
        return false;
    }
    // An entry's pool has one shard, and the number of its node.
    uint pool = ENTRY(entry, DRX_ENTRY_POOL), words = POOL(pool, DRX_POOL_RECORD_WORDS);
    uint rule = words == 0
                    ? 0
                    : check_items(start, stride, count, 4 * words, ENTRY(entry, DRX_ENTRY_ALIGNMENT));
    if (rule != 0) {
        raise(rule, pool, index, count);
        return false;
    }
    uint fill = POOL(pool, DRX_POOL_FILL), taken = min(count - done, room_in(pool));
    if (POOL(pool, DRX_POOL_STATE) != FILLING || taken == 0)
        return false;
    if (words != 0)
        add_job(add64(start, multiply64(stride, done)), stride,
                (POOL(pool, DRX_POOL_FIRST) + fill) * words, taken, words);
    if (POOL(pool, DRX_POOL_ARRIVALS) != 0)
        add_job(uvec2(0), uvec2(0), POOL(pool, DRX_POOL_ARRIVALS) + fill, taken, 1);
    POOL(pool, DRX_POOL_FILL) = fill + taken;
    COHERENT(counter_of(pool, 0)) = fill + taken;
    TABLE(DRX_TABLE_INPUT_DONE) = done + taken;
    return done + taken == count;
}

void take_inputs(bool allowed)
{
    feed_jobs = feed_words = 0;
    uint next = TABLE(DRX_TABLE_INPUT_NEXT);
    uint end = next + min(TABLE(DRX_TABLE_INPUT_COUNT) - next, MAX_INPUTS_A_PASS);
    for (; allowed && next < end && feed_jobs + 2 <= DRX_MAX_JOBS && take_input(next); next++)
        TABLE(DRX_TABLE_INPUT_DONE) = 0;
    TABLE(DRX_TABLE_INPUT_NEXT) = next;
    MEMORY(feed + DRX_FEED_JOBS) = feed_jobs;
    MEMORY(feed + DRX_FEED_ARGUMENTS) = min(divide_up(feed_words, 4 * THREADS), MAX_FEED_GROUPS);
}

// The host bound the buffers that it saw in the local root arguments. They must still be those.
void compare_watches()
{
    EACH(i, TABLE(DRX_TABLE_WATCH_COUNT)) {
        uvec2 watches = TABLE_PAIR(DRX_TABLE_WATCHES);
        if (read_pair(read_pair(watches, 6 * i), 0) != read_pair(watches, 6 * i + 2))
            raise(DRX_RULE_LOCALS, read(watches, 6 * i + 4), 0, 0);
    }
}
