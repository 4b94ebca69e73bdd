// One round of finding the K best elements of each line of x. A round turns entries, which are the
// elements or the last round's runs, into RUNS sorted runs of KEPT. The last has one run of K.
//
// An entry is a position and a key, made so that the greater entry is the better and no two are
// equal. Zeros pad a run, and are less than any entry.

layout(local_size_x = THREADS) in;

#if x_BITS == 64
#define Entry uvec4
#define ENTRY_BYTES 16u
#define ENTRY(position, key) Entry(~(position), unpackUint2x32(key), 0u)
#else
#define Entry uvec2
#define ENTRY_BYTES 8u
#define ENTRY(position, key) Entry(~(position), key)
#endif

layout(buffer_reference, std430, buffer_reference_align = ENTRY_BYTES) buffer Stored { Entry entry; };
#define STORED(base, at) Stored(address(base, at, ENTRY_BYTES)).entry

bool beats(Entry a, Entry b)
{
    bool wins = a.y > b.y || (a.y == b.y && a.x > b.x);
#if x_BITS == 64
    wins = a.z > b.z || (a.z == b.z && wins);
#endif
    return wins;
}

// The line's entry number `at`, of the ENTRIES that come into this round.
Entry get(uint line, uint at)
{
#if defined(from_base)
    return STORED(from_base, line * ENTRIES + at);
#else
    return ENTRY(at, key_of(x_load(x_line(line) + at * X_STEP)));
#endif
}

void put(uint line, uint run, uint rank, Entry entry)
{
#if defined(to_base)
    STORED(to_base, (line * RUNS + run) * KEPT + rank) = entry;
#else
    uint position = ~entry.x;
    values_write(values_line(line) + rank * VALUES_STEP, x_read(x_line(line) + position * X_STEP));
    indices_store(indices_line(line) + rank * INDICES_STEP, indices_t(position));
#endif
}

#if MERGED

// Merges pairs of runs of MERGED entries. Each entry counts those of the other run that beat it.
void main()
{
    const uint pair_groups = (2u * MERGED - 1u) / THREADS + 1u;
    uint line = group_number() / pair_groups / RUNS, run = group_number() / pair_groups % RUNS;
    uint item = group_number() % pair_groups * THREADS + gl_LocalInvocationIndex;
    if (line >= LINES || item >= 2u * MERGED)
        return;
    bool is_second = item >= MERGED;
    uint own = (2u * run + uint(is_second)) * MERGED, other = (2u * run + uint(!is_second)) * MERGED;
    Entry entry = own < ENTRIES ? get(line, own + item % MERGED) : Entry(0u);
    uint ahead = 0u;
    for (uint end = other < ENTRIES ? MERGED : 0u; ahead < end;) {
        uint middle = ahead + (end - ahead) / 2u;
        Entry rival = get(line, other + middle);
        if (beats(rival, entry) || (is_second && rival == entry))
            ahead = middle + 1u;
        else
            end = middle;
    }
    if (item % MERGED + ahead < KEPT)
        put(line, run, item % MERGED + ahead, entry);
}

#else

#define ITEMS (TILE / THREADS)
shared Entry sorted[ROOM];
shared uint candidates;

// A bitonic sort of the first `count`, a power of two, with the best first.
void sort(uint count)
{
    for (uint size = 2u; size <= count; size *= 2u) {
        for (uint gap = size / 2u; gap != 0u; gap /= 2u) {
            barrier();
            for (uint pair = gl_LocalInvocationIndex; pair < count / 2u; pair += THREADS) {
                uint low = 2u * pair - (pair & (gap - 1u));
                Entry a = sorted[low], b = sorted[low + gap];
                if (beats(b, a) == ((low & size) == 0u)) {
                    sorted[low] = b;
                    sorted[low + gap] = a;
                }
            }
        }
    }
    barrier();
}

// A group sorts a TILE. With FILTERS most entries are ruled out first: none can be kept that KEPT
// threads' best all beat. Only those threads have any left, which bounds the ROOM.
void main()
{
    uint thread = gl_LocalInvocationIndex, line = group_number() / RUNS, run = group_number() % RUNS;
    if (line >= LINES)
        return;
    Entry held[ITEMS], best = Entry(0u);
    uint last = ENTRIES - run * TILE - 1u;
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) { // with no branch, so that the loads overlap
        uint at = i * THREADS + thread;
        held[i] = get(line, run * TILE + min(at, last)) & (at <= last ? ~0u : 0u);
    }
    uint count = TILE;
#if FILTERS
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        best = beats(held[i], best) ? held[i] : best;
    sorted[thread] = best;
    candidates = 0u;
    sort(THREADS);
    Entry bar = sorted[KEPT - 1u];
    barrier();
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        if (held[i].x != 0u && !beats(bar, held[i]))
            sorted[atomicAdd(candidates, 1u)] = held[i];
    barrier();
    count = 2u << findMSB(max(max(candidates, KEPT), 2u) - 1u);
    for (uint i = candidates + thread; i < count; i += THREADS)
        sorted[i] = Entry(0u);
#else
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        sorted[i * THREADS + thread] = held[i];
#endif
    sort(count);
    for (uint rank = thread; rank < KEPT; rank += THREADS)
        put(line, run, rank, sorted[rank]);
}

#endif
