/* The scheduler's state in backing memory, as word offsets. C, GLSL and HLSL all read this file.
 *
 * A pool holds the records that wait for one node at one level of recursion. It is split into
 * shards with a counter each, since a GPU adds to one address only about 0.5 billion times a
 * second. A launch is a node reading a pool, and an edge is a launch's way into another pool.
 */
#ifndef DRX_GRAPH_WORDS_H
#define DRX_GRAPH_WORDS_H

/* NOLINTBEGIN(modernize-macro-to-enum): GLSL has no enums. */

#define DRX_NONE 0xFFFFFFFFU
#define DRX_MAX_SHARDS 8U
#define DRX_THREAD_GROUP 128U      /* the threads of a thread node that share a group */
#define DRX_CHUNK 128U             /* the records whose grids one group adds up */
#define DRX_MAX_LAUNCH 0x40000000U /* groups in one dispatch, and records in one shard */

/* The first broken rule. Nodes write it, so it lies outside the planner's table. */
#define DRX_FAULT_RULE 0U
#define DRX_FAULT_NODE 1U
#define DRX_FAULT_PART 2U /* an output, an axis or an input */
#define DRX_FAULT_VALUE 3U
#define DRX_FAULT_WORDS 4U

#define DRX_RULE_BUDGET 1U
#define DRX_RULE_TARGET 2U
#define DRX_RULE_RECURSION 3U
#define DRX_RULE_GRID 4U
#define DRX_RULE_GRID_TOTAL 5U
#define DRX_RULE_ENTRY 6U
#define DRX_RULE_INPUT_ADDRESS 7U
#define DRX_RULE_INPUT_ALIGNMENT 8U
#define DRX_RULE_LOCALS 9U

/* The planner's table: this header, then rows of pools, launches, edges and entries. */
#define DRX_TABLE_STEPS 0U /* that had work */
#define DRX_TABLE_INPUT_NEXT 1U
#define DRX_TABLE_INPUT_DONE 2U /* records of that input */
#define DRX_TABLE_INPUT_COUNT 3U
#define DRX_TABLE_INPUTS 4U       /* two words: the address of the D3D12_NODE_GPU_INPUTs */
#define DRX_TABLE_INPUT_STRIDE 6U /* two words */
#define DRX_TABLE_MULTI 8U   /* two words: a D3D12_MULTI_NODE_GPU_INPUT that has the five above */
#define DRX_TABLE_RANGES 10U /* two words: the address of the ranges that inputs may lie in */
#define DRX_TABLE_RANGE_COUNT 12U
#define DRX_TABLE_WATCHES 13U /* two words: the address of (address, value, node) to compare */
#define DRX_TABLE_WATCH_COUNT 15U
#define DRX_TABLE_WORDS 16U

#define DRX_POOL_COUNTERS 0U
#define DRX_POOL_FIRST 1U    /* its first slot, in records from the start of the memory */
#define DRX_POOL_CAPACITY 2U /* of a shard */
#define DRX_POOL_SHARD_BITS 3U
#define DRX_POOL_ARRIVALS 4U /* a word a slot, for FinishedCrossGroupSharing() */
#define DRX_POOL_RECORD_WORDS 5U
#define DRX_POOL_ROOM 6U /* the most that one group of any producer adds */
#define DRX_POOL_STEP 7U /* of the sweep, at which it is sealed */
#define DRX_POOL_STATE 8U
#define DRX_POOL_FILL 9U /* of its fullest shard */
#define DRX_POOL_PEAK 10U
#define DRX_POOL_MARKS 11U /* this and the next two are for one pass of the planner */
#define DRX_POOL_DEMAND 12U
#define DRX_POOL_WEIGHT 13U
#define DRX_POOL_WORDS 16U

#define DRX_LAUNCH_POOL 0U
#define DRX_LAUNCH_STEP 1U /* of the sweep, at which it runs */
#define DRX_LAUNCH_RECORDS_PER_GROUP 2U
#define DRX_LAUNCH_GROUPS_PER_RECORD 3U /* 0 for a dynamic grid */
#define DRX_LAUNCH_MAX_GROUPS 4U
#define DRX_LAUNCH_PHASE 5U
#define DRX_LAUNCH_CURSOR 6U /* two words: a unit and a group in it, or a 64-bit group */
#define DRX_LAUNCH_END 8U    /* two words, likewise */
#define DRX_LAUNCH_ADMITTED 10U
#define DRX_LAUNCH_RECORDS 11U /* two words: so far */
#define DRX_LAUNCH_GROUPS 13U  /* two words: so far */
#define DRX_LAUNCH_WANTED 15U
#define DRX_LAUNCH_WORDS 16U

#define DRX_EDGE_LAUNCH 0U
#define DRX_EDGE_POOL 1U
#define DRX_EDGE_WORST 2U /* records from one group */
#define DRX_EDGE_WORDS 3U

#define DRX_ENTRY_POOL 0U
#define DRX_ENTRY_ALIGNMENT 1U
#define DRX_ENTRY_WORDS 2U

/* A launch's block, which its node reads as a constant buffer. */
#define DRX_BLOCK_GROUPS 0U
#define DRX_BLOCK_WIDTH 1U
#define DRX_BLOCK_CURSOR 2U /* two words */
#define DRX_BLOCK_COUNTS 4U /* a word a shard */
#define DRX_BLOCK_CHUNK_COUNT 12U
#define DRX_BLOCK_TICKET 13U
#define DRX_BLOCK_TOTAL 14U /* two words: the groups of a dynamic grid */
/* The host writes the words from here to the indirect arguments. */
#define DRX_BLOCK_FIRST 16U /* these three are its pool's */
#define DRX_BLOCK_CAPACITY 17U
#define DRX_BLOCK_SHARD_BITS 18U
#define DRX_BLOCK_LEVELS 19U /* of recursion that remain */
#define DRX_BLOCK_NEXT_POOL 20U
#define DRX_BLOCK_ARRIVALS 21U
/* Two words a record: the groups before it in its chunk, and X | Y << 16. */
#define DRX_BLOCK_GRIDS 22U
#define DRX_BLOCK_CHUNKS 23U /* two words a chunk, and one pair more: the groups before it */
#define DRX_BLOCK_SCRATCH 24U
#define DRX_BLOCK_NODE 25U
#define DRX_BLOCK_RECORD_WORDS 26U
#define DRX_BLOCK_GRID_FIELD 27U /* byte offset << 4 | 16-bit << 2 | components */
#define DRX_BLOCK_MAX_GRID 28U   /* three words */
#define DRX_BLOCK_RUN 32U        /* three words each: indirect arguments */
#define DRX_BLOCK_MEASURE 36U
#define DRX_BLOCK_WORDS 64U

/* Entry records that one step copies into their pools: a header, then the jobs. */
#define DRX_FEED_ARGUMENTS 0U /* three words */
#define DRX_FEED_JOBS 3U
#define DRX_FEED_HEADER_WORDS 8U
#define DRX_JOB_SOURCE 0U /* two words; 0 gives zeros */
#define DRX_JOB_STRIDE 2U /* two words */
#define DRX_JOB_TARGET 4U
#define DRX_JOB_WORD_COUNT 5U
#define DRX_JOB_RECORD_WORDS 6U
#define DRX_JOB_WORDS 8U
#define DRX_MAX_JOBS 62U /* an input takes at most two */

/* What the planner reports to the host: this header, then a row for each launch. */
#define DRX_REPORT_FAULT 0U /* DRX_FAULT_WORDS */
#define DRX_REPORT_DONE 4U
#define DRX_REPORT_STEPS 5U
#define DRX_REPORT_WORDS 8U
#define DRX_FIGURE_RECORDS 0U /* two words */
#define DRX_FIGURE_GROUPS 2U  /* two words */
#define DRX_FIGURE_PEAK 4U
#define DRX_FIGURE_WORDS 5U

/* A planner's pass is the number of a step of the sweep, or one of the first two. */
#define DRX_PASS_ANY 0xFEU    /* every launch may run */
#define DRX_PASS_REPORT 0xFFU /* none may */
#define DRX_PASS_START 0x100U /* a flag: the counters are yet to be set from the pools' fills */

/* NOLINTEND(modernize-macro-to-enum) */

#endif
