/* Overriding planners' choices, for tests and sweeps: DRX_TUNE="scan.threads=256,scan.spins=0". */
#ifndef DRX_ML_TUNING_H
#define DRX_ML_TUNING_H

#include <directrix/core.h>

typedef enum drx_knob {
    /* pointwise/ */
    DRX_KNOB_ELEMENTWISE_THREADS,
    DRX_KNOB_ELEMENTWISE_VECTORS, /* that one thread takes */
    DRX_KNOB_ELEMENTWISE_TILE,    /* the side of a transposed tile */

    /* reduce/ */
    DRX_KNOB_REDUCE_THREADS,
    DRX_KNOB_REDUCE_BATCH,  /* loads that a thread has in flight */
    DRX_KNOB_REDUCE_GROUPS, /* below which lines are cut into parts */
    DRX_KNOB_REDUCE_WAVES,  /* 0 does without wave operations */
    DRX_KNOB_TOP_K_TILE,

    /* move/ */
    DRX_KNOB_MOVE_THREADS,
    DRX_KNOB_MOVE_TURNS, /* pieces of work that one thread takes */
    DRX_KNOB_MOVE_TEAM,  /* threads that share a pooling window */

    /* matrix/ */
    DRX_KNOB_MATRIX_TIER, /* a drx_matrix_tier */
    DRX_KNOB_MATRIX_TILE_M,
    DRX_KNOB_MATRIX_TILE_N,
    DRX_KNOB_MATRIX_TILE_K,
    DRX_KNOB_MATRIX_THREAD_M, /* a thread's rows, in a portable tile */
    DRX_KNOB_MATRIX_THREAD_N,
    DRX_KNOB_MATRIX_BUFFERS,   /* portable tiles of each operand in shared memory */
    DRX_KNOB_MATRIX_AHEAD,     /* 1 reads those one k ahead of their products */
    DRX_KNOB_MATRIX_DOTS,      /* 0 does without packed dot products */
    DRX_KNOB_MATRIX_THIN,      /* the most rows or columns of a product that takes no tiles */
    DRX_KNOB_ATTENTION_ROWS,   /* queries in a tile */
    DRX_KNOB_ATTENTION_KEYS,   /* in a tile, on tensor cores */
    DRX_KNOB_ATTENTION_WAVES,  /* in a group, on tensor cores */
    DRX_KNOB_ATTENTION_STAGES, /* tiles of keys in shared memory */
    DRX_KNOB_ATTENTION_SPLITS, /* groups that share the keys */
    DRX_KNOB_ATTENTION_THIN,   /* the most rows that take no tiles */

    /* matrix/vector_plan.c */
    DRX_KNOB_VECTOR_COUNT, /* the most rows or columns that are taken as vectors */
    DRX_KNOB_VECTOR_THREADS,
    DRX_KNOB_VECTOR_PARTS,  /* threads that share a sum */
    DRX_KNOB_VECTOR_LINES,  /* that a thread takes of a matrix that runs along k */
    DRX_KNOB_VECTOR_TURNS,  /* steps along k whose loads are in flight together */
    DRX_KNOB_VECTOR_SPLITS, /* groups that share a sum */
    DRX_KNOB_VECTOR_WAVES,  /* 0 does without wave operations */

    /* matrix/depthwise_plan.c */
    DRX_KNOB_DEPTHWISE_TAPS, /* the most that it takes */
    DRX_KNOB_DEPTHWISE_THREADS,
    DRX_KNOB_DEPTHWISE_LANES, /* a thread's channels, where those come last */
    DRX_KNOB_DEPTHWISE_ROWS,  /* of a thread's outputs */
    DRX_KNOB_DEPTHWISE_COLUMNS,

    /* matrix/cores.h */
    DRX_KNOB_MATRIX_SPLIT, /* groups that share a tile's k */
    DRX_KNOB_MATRIX_COPY,  /* whether an operand that has no chunks is copied first */
    DRX_KNOB_WAVES_ROWS,
    DRX_KNOB_WAVES_COLUMNS,
    DRX_KNOB_WAVES_CHUNKS, /* of 16 bytes, in a step along k */
    DRX_KNOB_WAVES_DOWN,
    DRX_KNOB_WAVES_ACROSS,
    DRX_KNOB_WAVES_SLICES,
    DRX_KNOB_WAVES_OVERLAP,
    DRX_KNOB_GROUPS_M,
    DRX_KNOB_GROUPS_N,
    DRX_KNOB_GROUPS_K,
    DRX_KNOB_GROUPS_THREADS,

    /* scan/ */
    DRX_KNOB_SCAN_THREADS,
    DRX_KNOB_SCAN_VECTORS, /* that one thread holds */
    DRX_KNOB_SCAN_ROWS,    /* of a tile of columns */
    DRX_KNOB_SCAN_WINDOW,  /* predecessors that a tile polls at once */
    DRX_KNOB_SCAN_SPINS,   /* polls before it stops waiting */
    DRX_KNOB_SCAN_ORDER,   /* a drx_scan_order */
    DRX_KNOB_SCAN_WAVES,   /* 0 does without wave operations */
    DRX_KNOB_COUNT
} drx_knob;

typedef struct drx_setting {
    drx_knob knob;
    uint32_t value;
} drx_setting;

/* Stored tables hold these names, so one never takes another meaning. */
const char *drx_knob_name(drx_knob knob);

/* Reads the NAME=VALUE at `*cursor` and steps over it and its comma. */
drx_status drx_tuning_next(const char **cursor, drx_setting *setting);

/* Refuses an unknown name, or a value that its knob does not take. NULL is fine. */
drx_status drx_tuning_check(const char *tuning);

/* The knob's value in a checked string, else `otherwise`. */
uint32_t drx_tuning_get(const char *tuning, drx_knob knob, uint32_t otherwise);

#endif
