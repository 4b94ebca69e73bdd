// The planner's view of its table. One group runs the planner, and it works in shared memory where
// the table fits TABLE_WORDS: a pass is a chain of small phases, each waiting for the one before.

#if TABLE_WORDS
shared uint held[TABLE_WORDS];
#define TABLE(word) held[word]
#define SYNC() barrier()
#else
#define TABLE(word) COHERENT(table + (word))
#define SYNC() memoryBarrierBuffer(), barrier()
#endif

#define POOL(pool, word) TABLE(DRX_TABLE_WORDS + (pool) * DRX_POOL_WORDS + (word))
#define LAUNCH(launch, word)                                                                       \
    TABLE(DRX_TABLE_WORDS + launches * DRX_POOL_WORDS + (launch) * DRX_LAUNCH_WORDS + (word))
#define EDGES_START (DRX_TABLE_WORDS + launches * (DRX_POOL_WORDS + DRX_LAUNCH_WORDS))
#define EDGE(edge, word) TABLE(EDGES_START + (edge) * DRX_EDGE_WORDS + (word))
#define ENTRY(entry, word)                                                                         \
    TABLE(EDGES_START + edges * DRX_EDGE_WORDS + (entry) * DRX_ENTRY_WORDS + (word))

#define TABLE_PAIR(word) uvec2(TABLE(word), TABLE((word) + 1))
#define LAUNCH_PAIR(launch, word) uvec2(LAUNCH(launch, word), LAUNCH(launch, (word) + 1))

// Shares the items out among the threads.
#define EACH(item, count) for (uint item = gl_LocalInvocationIndex; item < (count); item += THREADS)

// A pool takes records or gives them, never both.
const uint FILLING = 0, DRAINING = 1;

// What a pass finds out about a pool.
const uint BUSY = 1;   // a launch has not finished reading it
const uint FED = 2;    // a launch that fills it has work left
const uint SEALED = 4; // it turned to draining in this pass
const uint SHORT = 8;  // its producers could overfill it

const uint IDLE = 0, MEASURING = 1, RUNNING = 2;

void set_launch_pair(uint launch, uint word, uvec2 value)
{
    LAUNCH(launch, word) = value.x;
    LAUNCH(launch, word + 1) = value.y;
}

uint counter_of(uint pool, uint shard)
{
    return POOL(pool, DRX_POOL_COUNTERS) + shard * shard_pitch;
}

uint room_in(uint pool)
{
    return POOL(pool, DRX_POOL_CAPACITY) - POOL(pool, DRX_POOL_FILL);
}
