// Folds the LINES of x, of LENGTH elements each, and may then give each element a result.
//
// A group is ACROSS lines wide and ALONG threads long, and takes one of the PARTS of its lines. A
// thread's unit is LANES elements: neighbours in its line, or with COLUMNS one from each of so many
// lines. It has a BATCH of units in flight. With HOLDS that is all of its share, so x is read once,
// and with PRELOADS the other inputs are asked for at the same time.
// With RAGGED, rows start anywhere: the units are their aligned middle, and the few elements at
// their ends go to one thread each.

layout(local_size_x = ACROSS * ALONG) in;

layout(buffer_reference, std430, buffer_reference_align = 16) buffer Stored { State state; };
#define STORED(base, at) Stored(address(base, at, 16u)).state

#if COLUMNS
#define OWN_LINES LANES
#define OWN_STEPS 1u
#define OWNER(lane) lane
#else
#define OWN_LINES 1u
#define OWN_STEPS LANES
#define OWNER(lane) 0u
#endif
#define EACH(item, count) [[unroll]] for (uint item = 0u; item < (count); item++)

uint thread, along, line, part;
bool has_line;

void find_place()
{
#if WAVE > 1
    thread = gl_SubgroupID * WAVE + gl_SubgroupInvocationID;
#else
    thread = gl_LocalInvocationIndex;
#endif
    uint across = COLUMNS == 1 ? thread % ACROSS : thread / ALONG;
    uint first = group_number() % LINE_GROUPS * ACROSS;
    along = COLUMNS == 1 ? thread / ACROSS : thread % ALONG;
    part = group_number() / LINE_GROUPS;
    has_line = part < PARTS && across < LINES / OWN_LINES - first;
    line = (first + across) * OWN_LINES;
}

#if FOLDS
shared State passed[ACROSS * ALONG];

// Merges the threads of a line, so that each has the whole.
State combine(State state)
{
    const uint least = COLUMNS == 1 ? ACROSS : 1u;
    [[unroll]] for (uint bit = least; bit < least * ALONG; bit *= 2u) {
        State other = State(0u);
        if (bit >= WAVE) {
            barrier();
            EACH(word, STATE_WORDS)
                passed[thread][word] = state[word];
            barrier();
            EACH(word, STATE_WORDS)
                other[word] = passed[thread ^ bit][word];
        }
#if WAVE > 1
        else {
            EACH(word, STATE_WORDS)
                other[word] = subgroupShuffleXor(state[word], bit);
        }
#endif
        state = merge(state, other);
    }
    return state;
}
#endif

#if MERGES

// The parts' states become the line's.
void main()
{
    find_place();
    State total = begin();
    for (uint i = along; has_line && i < MERGES; i += ALONG)
        total = merge(total, STORED(parts_base, i * LINES + line));
    total = combine(total);
    if (!has_line || along != 0u)
        return;
    emit(total, line);
#if defined(totals_base)
    STORED(totals_base, line) = total;
#endif
}

#else

x_vec4 held[BATCH];
State totals[OWN_LINES];
uint units;    // in this thread's part
uint head;     // elements before the first unit
uint end_step; // of this thread's element at an end, or LENGTH for none

#define UNIT(i) (done + (i) * ALONG + along)
#define STEP(i) ((part * PART_UNITS + UNIT(i)) * OWN_STEPS + head)
#define EACH_UNIT(i) EACH(i, BATCH) if (UNIT(i) < units)
#if HOLDS
#define EACH_BATCH const uint done = 0u;
#else
#define EACH_BATCH for (uint done = 0u; done < units; done += BATCH * ALONG)
#endif

// A whole batch loads with no branch between, so that nothing waits before the last has started.
void load(uint done)
{
    if (UNIT(BATCH - 1u) < units) {
        EACH(i, BATCH)
            held[i] = x_fetch(line, STEP(i), 1u);
    } else {
        EACH_UNIT(i)
            held[i] = x_fetch(line, STEP(i), 1u);
    }
#if PRELOADS
    EACH_UNIT(i) {
        fetch_others(line, STEP(i), 1u);
        hold_others(i);
    }
#endif
}

#if !PRELOADS
#define recall_others(i) fetch_others(line, STEP(i), 1u)
#endif

#if defined(GUESSES)
// The rare batch that is in doubt is read again, so that it costs the others no registers.
void fold(uint done)
{
    State batch[OWN_LINES];
    bool doubted = false;
    EACH(own, OWN_LINES)
        batch[own] = begin_guess();
    EACH_UNIT(i)
        EACH(lane, LANES)
            batch[OWNER(lane)] = guess_value(batch[OWNER(lane)], held[i][lane]);
    EACH_UNIT(i)
        EACH(lane, LANES)
            batch[OWNER(lane)] =
                guess_position(batch[OWNER(lane)], held[i][lane], position_at(line, STEP(i), lane));
    EACH(own, OWN_LINES) {
        doubted = any(bvec2(doubted, in_doubt(batch[own])));
        totals[own] = merge(totals[own], end_guess(batch[own]));
    }
    [[dont_unroll]] for (uint i = 0u; doubted && i < BATCH && UNIT(i) < units; i++) {
        x_vec4 again = x_fetch(line, STEP(i), 1u);
        EACH(lane, LANES)
            totals[OWNER(lane)] =
                visit(totals[OWNER(lane)], again[lane], position_at(line, STEP(i), lane), lane);
    }
}
#elif FOLDS
void fold(uint done)
{
    State batch[OWN_LINES];
    EACH(own, OWN_LINES)
        batch[own] = begin();
    EACH_UNIT(i) {
        recall_others(i);
        EACH(lane, LANES)
            batch[OWNER(lane)] = visit(batch[OWNER(lane)], held[i][lane],
                                       position_at(line, STEP(i), lane), lane);
    }
#if defined(TWO_PASSES)
    EACH(own, OWN_LINES)
        batch[own] = turn(batch[own]);
    EACH_UNIT(i)
        EACH(lane, LANES)
            batch[OWNER(lane)] = revisit(batch[OWNER(lane)], held[i][lane]);
#endif
    EACH(own, OWN_LINES)
        totals[own] = HOLDS == 1 ? batch[own] : merge(totals[own], batch[own]);
}
#endif

#if APPLIES
void store(uint done)
{
    EACH_UNIT(i) {
        vec4 results = vec4(0.0);
        recall_others(i);
        EACH(lane, LANES)
            results[lane] = y_finish(apply(totals[OWNER(lane)], held[i][lane],
                                           position_at(line, STEP(i), lane), lane),
                                     index_at(line, STEP(i), lane));
#if y_VECTORS
        y_store4(y_at(line, STEP(i), 0u), results);
#else
        EACH(lane, LANES)
            y_store(y_at(line, STEP(i), lane), results[lane]);
#endif
    }
}
#endif

#if RAGGED && FOLDS
void fold_end()
{
    x_t x = x_load(x_at(line, end_step, 0u));
    fetch_others(line, end_step, 0u);
    State state = visit(begin(), x, position_at(line, end_step, 0u), 0u);
#if defined(TWO_PASSES)
    state = revisit(turn(state), x);
#endif
    totals[0] = merge(totals[0], state);
}
#endif

#if RAGGED && APPLIES
void store_end()
{
    fetch_others(line, end_step, 0u);
    float result =
        apply(totals[0], x_load(x_at(line, end_step, 0u)), position_at(line, end_step, 0u), 0u);
    y_store(y_at(line, end_step, 0u), y_finish(result, index_at(line, end_step, 0u)));
}
#endif

void find_share()
{
    head = RAGGED == 1 ? -x_line(line) % LANES : 0u;
    uint all_units = (LENGTH - head) / OWN_STEPS;
    units = has_line ? min(all_units - part * PART_UNITS, PART_UNITS) : 0u;
    end_step = along < head ? along : along + all_units * OWN_STEPS;
    if (!has_line || part != 0u || along >= LENGTH - all_units * OWN_STEPS)
        end_step = LENGTH;
}

void main()
{
    find_place();
    find_share();
#if defined(totals_base)
    EACH(own, OWN_LINES)
        totals[own] = STORED(totals_base, has_line ? line + own : 0u);
#elif FOLDS
    EACH(own, OWN_LINES)
        totals[own] = begin();
    {
        EACH_BATCH {
            load(done);
            fold(done);
        }
    }
#if RAGGED
    if (end_step != LENGTH)
        fold_end();
#endif
    EACH(own, OWN_LINES) {
        totals[own] = combine(totals[own]);
        if (has_line && along == 0u) {
#if defined(parts_base)
            STORED(parts_base, part * LINES + line + own) = totals[own];
#else
            emit(totals[own], line + own);
#endif
        }
    }
#endif
#if APPLIES
    EACH(own, OWN_LINES)
        totals[own] = settle(totals[own]);
#if RAGGED
    if (end_step != LENGTH)
        store_end();
#endif
    EACH_BATCH {
#if !HOLDS || !FOLDS || defined(totals_base)
        load(done);
#endif
        store(done);
    }
#endif
}

#endif
