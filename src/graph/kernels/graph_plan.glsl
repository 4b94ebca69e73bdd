// One pass of the planner: frees drained pools, seals filled ones, and admits as many groups of
// each launch as the pools below it have room for, should every group emit all that it declares.

shared uint has_work;    // a record or an input is left
shared uint is_moving;   // a launch was admitted, or a pool is being measured
shared uint chosen;      // 1 more than some launch that only its share holds back
shared uint fault_rule;

#define STEP (subject & ~DRX_PASS_START)

bool is_due(uint step)
{
    return fault_rule == 0 && (STEP == DRX_PASS_ANY || STEP == step);
}

void start()
{
    EACH(i, launches * DRX_MAX_SHARDS) {
        uint pool = i / DRX_MAX_SHARDS, shard = i % DRX_MAX_SHARDS;
        COHERENT(counter_of(pool, shard)) = shard == 0 ? POOL(pool, DRX_POOL_FILL) : 0;
    }
    compare_watches();
    if (gl_LocalInvocationIndex == 0)
        read_multi_node_input();
    memoryBarrierBuffer();
}

void mark_pending(uint launch)
{
    if (LAUNCH(launch, DRX_LAUNCH_PHASE) == MEASURING) {
        uvec2 total = uvec2(BLOCK(launch, DRX_BLOCK_TOTAL), BLOCK(launch, DRX_BLOCK_TOTAL + 1));
        set_launch_pair(launch, DRX_LAUNCH_END, total);
        set_launch_pair(launch, DRX_LAUNCH_GROUPS,
                        add64(LAUNCH_PAIR(launch, DRX_LAUNCH_GROUPS), total));
        LAUNCH(launch, DRX_LAUNCH_PHASE) = total == uvec2(0) ? IDLE : RUNNING;
    }
    if (LAUNCH(launch, DRX_LAUNCH_PHASE) != IDLE)
        atomicOr(POOL(LAUNCH(launch, DRX_LAUNCH_POOL), DRX_POOL_MARKS), BUSY);
}

// A pool that is less than half full goes on filling while its producers have work. Otherwise a
// producer that emits little would wait, every other step, for a handful of records to drain.
bool is_ripe(uint pool)
{
    if (STEP != DRX_PASS_ANY || (POOL(pool, DRX_POOL_MARKS) & FED) == 0)
        return true;
    return room_in(pool) < max(POOL(pool, DRX_POOL_ROOM), POOL(pool, DRX_POOL_FILL));
}

void turn_pool(uint pool)
{
    uint shards = 1 << POOL(pool, DRX_POOL_SHARD_BITS);
    if (POOL(pool, DRX_POOL_STATE) == DRAINING) {
        if ((POOL(pool, DRX_POOL_MARKS) & BUSY) != 0) {
            has_work = 1;
            return;
        }
        for (uint shard = 0; shard < shards; shard++)
            COHERENT(counter_of(pool, shard)) = 0;
        POOL(pool, DRX_POOL_STATE) = FILLING;
        POOL(pool, DRX_POOL_FILL) = 0;
        return;
    }
    uint fill = 0, total = 0;
    for (uint shard = 0; shard < DRX_MAX_SHARDS; shard++) { // the unused ones stay 0
        uint count = min(COHERENT(counter_of(pool, shard)), POOL(pool, DRX_POOL_CAPACITY));
        fill = max(fill, count);
        total += count;
    }
    POOL(pool, DRX_POOL_FILL) = fill;
    POOL(pool, DRX_POOL_PEAK) = max(POOL(pool, DRX_POOL_PEAK), total);
    if (fill == 0)
        return;
    has_work = 1;
    if (is_due(POOL(pool, DRX_POOL_STEP)) && is_ripe(pool)) {
        POOL(pool, DRX_POOL_STATE) = DRAINING;
        POOL(pool, DRX_POOL_MARKS) |= SEALED;
    }
}

// A unit is one group's records, or one record's grid. Gives the groups that must measure them.
uint open_launch(uint launch, uint pool)
{
    uint each = LAUNCH(launch, DRX_LAUNCH_RECORDS_PER_GROUP);
    uint grid = LAUNCH(launch, DRX_LAUNCH_GROUPS_PER_RECORD);
    uint counts[DRX_MAX_SHARDS], records = 0, filled_units = 0;
    for (uint shard = 0; shard < DRX_MAX_SHARDS; shard++)
        counts[shard] = COHERENT(counter_of(pool, shard));
    for (uint shard = 0; shard < DRX_MAX_SHARDS; shard++) {
        BLOCK(launch, DRX_BLOCK_COUNTS + shard) = counts[shard];
        records += counts[shard];
        filled_units += divide_up(counts[shard], each);
    }
    uint units = divide_up(POOL(pool, DRX_POOL_FILL), each) << POOL(pool, DRX_POOL_SHARD_BITS);
    set_launch_pair(launch, DRX_LAUNCH_RECORDS,
                    add64(LAUNCH_PAIR(launch, DRX_LAUNCH_RECORDS), uvec2(records, 0)));
    set_launch_pair(launch, DRX_LAUNCH_GROUPS,
                    add64(LAUNCH_PAIR(launch, DRX_LAUNCH_GROUPS),
                          multiply64(uvec2(filled_units, 0), grid)));
    set_launch_pair(launch, DRX_LAUNCH_CURSOR, uvec2(0));
    set_launch_pair(launch, DRX_LAUNCH_END, uvec2(units, 0));
    LAUNCH(launch, DRX_LAUNCH_PHASE) = grid == 0 ? MEASURING : RUNNING;
    if (grid != 0)
        return 0;
    uint chunks = divide_up(units, DRX_CHUNK);
    BLOCK(launch, DRX_BLOCK_CHUNK_COUNT) = chunks;
    BLOCK(launch, DRX_BLOCK_TICKET) = 0;
    is_moving = 1;
    return min(chunks, 4096);
}

void ask(uint launch)
{
    uint pool = LAUNCH(launch, DRX_LAUNCH_POOL), wanted = 0;
    uint grid = LAUNCH(launch, DRX_LAUNCH_GROUPS_PER_RECORD);
    uint measurers = (POOL(pool, DRX_POOL_MARKS) & SEALED) != 0 ? open_launch(launch, pool) : 0;
    if (grid == 0)
        BLOCK(launch, DRX_BLOCK_MEASURE) = measurers;
    if (LAUNCH(launch, DRX_LAUNCH_PHASE) == RUNNING && is_due(LAUNCH(launch, DRX_LAUNCH_STEP))) {
        uvec2 cursor = LAUNCH_PAIR(launch, DRX_LAUNCH_CURSOR);
        uvec2 end = LAUNCH_PAIR(launch, DRX_LAUNCH_END);
        uvec2 left = grid == 0 ? subtract64(end, cursor)
                               : subtract64(multiply64(uvec2(end.x - cursor.x, 0), grid),
                                            uvec2(cursor.y, 0));
        uint most = LAUNCH(launch, DRX_LAUNCH_MAX_GROUPS);
        wanted = left.y != 0 ? most : min(left.x, most);
    }
    LAUNCH(launch, DRX_LAUNCH_WANTED) = wanted;
}

// The slots of each shard that an edge may fill, or 1 more than there are.
uint need_of(uint edge)
{
    uint pool = EDGE(edge, DRX_EDGE_POOL), worst = EDGE(edge, DRX_EDGE_WORST);
    uint wanted = LAUNCH(EDGE(edge, DRX_EDGE_LAUNCH), DRX_LAUNCH_WANTED);
    uint rows = divide_up(wanted, 1 << POOL(pool, DRX_POOL_SHARD_BITS));
    return rows > room_in(pool) / worst ? room_in(pool) + 1 : rows * worst;
}

uint weight_of(uint need, uint room)
{
    return 1 + uint(256.0 * float(need) / float(room + 1));
}

void claim(uint edge)
{
    uint pool = EDGE(edge, DRX_EDGE_POOL), need = need_of(edge);
    if (need == 0)
        return;
    if (atomicAdd(POOL(pool, DRX_POOL_DEMAND), need) + need > room_in(pool))
        atomicOr(POOL(pool, DRX_POOL_MARKS), SHORT);
    atomicAdd(POOL(pool, DRX_POOL_WEIGHT), weight_of(need, room_in(pool)));
}

// A pool that is short shares its room by need. `alone` gives all of it to this edge.
void limit(uint edge, bool alone)
{
    uint pool = EDGE(edge, DRX_EDGE_POOL), need = need_of(edge), share = room_in(pool);
    if (need == 0 || (POOL(pool, DRX_POOL_MARKS) & SHORT) == 0)
        return;
    uint weight = weight_of(need, share), weights = POOL(pool, DRX_POOL_WEIGHT);
    if (!alone && weight != weights)
        share = share / weights * weight + share % weights * weight / weights;
    atomicMin(LAUNCH(EDGE(edge, DRX_EDGE_LAUNCH), DRX_LAUNCH_ADMITTED),
              share / EDGE(edge, DRX_EDGE_WORST) << POOL(pool, DRX_POOL_SHARD_BITS));
}

void admit()
{
    EACH(edge, edges)
        if (POOL(EDGE(edge, DRX_EDGE_POOL), DRX_POOL_STATE) != FILLING)
            LAUNCH(EDGE(edge, DRX_EDGE_LAUNCH), DRX_LAUNCH_WANTED) = 0;
    SYNC();
    EACH(launch, launches)
        LAUNCH(launch, DRX_LAUNCH_ADMITTED) = LAUNCH(launch, DRX_LAUNCH_WANTED);
    EACH(edge, edges)
        claim(edge);
    SYNC();
    EACH(edge, edges)
        limit(edge, false);
    SYNC();
    EACH(launch, launches) {
        if (LAUNCH(launch, DRX_LAUNCH_ADMITTED) != 0)
            is_moving = 1;
        else if (LAUNCH(launch, DRX_LAUNCH_WANTED) != 0)
            atomicMax(chosen, launch + 1);
    }
    SYNC();
    if (is_moving != 0 || chosen == 0)
        return;
    // Every share is smaller than a group, so one launch has the pools to itself.
    if (gl_LocalInvocationIndex == 0)
        LAUNCH(chosen - 1, DRX_LAUNCH_ADMITTED) = LAUNCH(chosen - 1, DRX_LAUNCH_WANTED);
    SYNC();
    EACH(edge, edges)
        if (EDGE(edge, DRX_EDGE_LAUNCH) == chosen - 1)
            limit(edge, true);
    SYNC();
}

void issue(uint launch)
{
    uint groups = LAUNCH(launch, DRX_LAUNCH_ADMITTED);
    uint rows = max(divide_up(groups, MAX_GROUPS_X), 1), width = divide_up(groups, rows);
    BLOCK(launch, DRX_BLOCK_RUN) = width;
    if (groups == 0)
        return;
    uvec2 cursor = LAUNCH_PAIR(launch, DRX_LAUNCH_CURSOR);
    BLOCK(launch, DRX_BLOCK_RUN + 1) = rows;
    BLOCK(launch, DRX_BLOCK_GROUPS) = groups;
    BLOCK(launch, DRX_BLOCK_WIDTH) = width;
    BLOCK(launch, DRX_BLOCK_CURSOR) = cursor.x;
    BLOCK(launch, DRX_BLOCK_CURSOR + 1) = cursor.y;
    uint grid = LAUNCH(launch, DRX_LAUNCH_GROUPS_PER_RECORD);
    if (grid == 0)
        cursor = add64(cursor, uvec2(groups, 0));
    else
        cursor = uvec2(cursor.x + (cursor.y + groups) / grid, (cursor.y + groups) % grid);
    set_launch_pair(launch, DRX_LAUNCH_CURSOR, cursor);
    if (cursor == LAUNCH_PAIR(launch, DRX_LAUNCH_END))
        LAUNCH(launch, DRX_LAUNCH_PHASE) = IDLE;
}

// The host forgets a fault when it has read it, and a run without one leaves an unread one alone.
void write_report()
{
    CoherentWords words = CoherentWords(report);
    EACH(launch, launches) {
        uint row = DRX_REPORT_WORDS + launch * DRX_FIGURE_WORDS;
        for (uint i = 0; i < 2; i++) {
            words.at[row + DRX_FIGURE_RECORDS + i] = LAUNCH(launch, DRX_LAUNCH_RECORDS + i);
            words.at[row + DRX_FIGURE_GROUPS + i] = LAUNCH(launch, DRX_LAUNCH_GROUPS + i);
        }
        words.at[row + DRX_FIGURE_PEAK] = POOL(LAUNCH(launch, DRX_LAUNCH_POOL), DRX_POOL_PEAK);
    }
    if (gl_LocalInvocationIndex != 0)
        return;
    words.at[DRX_REPORT_DONE] = uint(has_work == 0 || fault_rule != 0);
    words.at[DRX_REPORT_STEPS] = TABLE(DRX_TABLE_STEPS);
    if (fault_rule == 0)
        return;
    for (uint i = DRX_FAULT_RULE + 1; i < DRX_FAULT_WORDS; i++)
        words.at[DRX_REPORT_FAULT + i] = COHERENT(fault + i);
    memoryBarrierBuffer();
    words.at[DRX_REPORT_FAULT + DRX_FAULT_RULE] = fault_rule;
}

void main()
{
    bool first = gl_LocalInvocationIndex == 0;
    uint rule = first ? COHERENT(fault + DRX_FAULT_RULE) : 0;
#if TABLE_WORDS
    EACH(word, table_words)
        held[word] = MEMORY(table + word);
    SYNC();
#endif
    if ((subject & DRX_PASS_START) != 0) {
        start();
        SYNC();
        rule = first ? COHERENT(fault + DRX_FAULT_RULE) : 0;
    }
    if (first) {
        has_work = uint(TABLE(DRX_TABLE_INPUT_NEXT) < TABLE(DRX_TABLE_INPUT_COUNT));
        is_moving = chosen = 0;
        fault_rule = rule;
    }
    EACH(pool, launches)
        POOL(pool, DRX_POOL_MARKS) = POOL(pool, DRX_POOL_DEMAND) = POOL(pool, DRX_POOL_WEIGHT) = 0;
    SYNC();
    EACH(launch, launches)
        mark_pending(launch);
    SYNC();
    EACH(edge, edges)
        if (LAUNCH(EDGE(edge, DRX_EDGE_LAUNCH), DRX_LAUNCH_PHASE) != IDLE)
            atomicOr(POOL(EDGE(edge, DRX_EDGE_POOL), DRX_POOL_MARKS), FED);
    SYNC();
    EACH(pool, launches)
        turn_pool(pool);
    groupMemoryBarrier(); // the inputs may go into a pool whose counter was just cleared
    SYNC();
    if (STEP == DRX_PASS_REPORT) {
        write_report();
    } else {
        if (gl_LocalInvocationIndex == THREADS - 1) {
            take_inputs(is_due(0));
            TABLE(DRX_TABLE_STEPS) += uint(STEP == DRX_PASS_ANY && has_work != 0);
        }
        EACH(launch, launches)
            ask(launch);
        SYNC();
        admit();
        EACH(launch, launches)
            issue(launch);
    }
#if TABLE_WORDS
    SYNC();
    EACH(word, EDGES_START)
        MEMORY(table + word) = held[word];
#endif
}
