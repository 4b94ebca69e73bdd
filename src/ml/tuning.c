#include "ml/tuning.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    uint32_t min, max;
    bool power_of_two;
} knobs[DRX_KNOB_COUNT] = {
    /* pointwise/ */
    [DRX_KNOB_ELEMENTWISE_THREADS] = {"elementwise.threads", 32, 1024, true},
    [DRX_KNOB_ELEMENTWISE_VECTORS] = {"elementwise.vectors", 1, 16, false},
    [DRX_KNOB_ELEMENTWISE_TILE] = {"elementwise.tile", 16, 128, true},

    /* reduce/ */
    [DRX_KNOB_REDUCE_THREADS] = {"reduce.threads", 32, 1024, true},
    [DRX_KNOB_REDUCE_BATCH] = {"reduce.batch", 1, 32, false},
    [DRX_KNOB_REDUCE_GROUPS] = {"reduce.groups", 1, 1 << 16, false},
    [DRX_KNOB_REDUCE_WAVES] = {"reduce.waves", 0, 1, false},
    [DRX_KNOB_TOP_K_TILE] = {"top_k.tile", 32, 8192, true},

    /* move/ */
    [DRX_KNOB_MOVE_THREADS] = {"move.threads", 32, 1024, true},
    [DRX_KNOB_MOVE_TURNS] = {"move.turns", 1, 16, true},
    [DRX_KNOB_MOVE_TEAM] = {"move.team", 1, 1024, true},

    /* matrix/ */
    [DRX_KNOB_MATRIX_TIER] = {"matrix.tier", 0, 2, false},
    [DRX_KNOB_MATRIX_TILE_M] = {"matrix.tile_m", 32, 256, true},
    [DRX_KNOB_MATRIX_TILE_N] = {"matrix.tile_n", 32, 256, true},
    [DRX_KNOB_MATRIX_TILE_K] = {"matrix.tile_k", 8, 32, true},
    [DRX_KNOB_MATRIX_THREAD_M] = {"matrix.thread_m", 4, 16, true},
    [DRX_KNOB_MATRIX_THREAD_N] = {"matrix.thread_n", 4, 16, true},
    [DRX_KNOB_MATRIX_BUFFERS] = {"matrix.buffers", 1, 2, false},
    [DRX_KNOB_MATRIX_AHEAD] = {"matrix.ahead", 0, 1, false},
    [DRX_KNOB_MATRIX_DOTS] = {"matrix.dots", 0, 1, false},
    [DRX_KNOB_MATRIX_THIN] = {"matrix.thin", 0, 1 << 16, false},
    [DRX_KNOB_ATTENTION_ROWS] = {"attention.rows", 16, 256, true},
    [DRX_KNOB_ATTENTION_KEYS] = {"attention.keys", 16, 128, true},
    [DRX_KNOB_ATTENTION_WAVES] = {"attention.waves", 1, 8, true},
    [DRX_KNOB_ATTENTION_STAGES] = {"attention.stages", 1, 2, false},
    [DRX_KNOB_ATTENTION_SPLITS] = {"attention.splits", 1, 128, false},
    [DRX_KNOB_ATTENTION_THIN] = {"attention.thin", 0, 64, false},

    /* matrix/vector_plan.c */
    [DRX_KNOB_VECTOR_COUNT] = {"vector.count", 0, 16, false},
    [DRX_KNOB_VECTOR_THREADS] = {"vector.threads", 32, 1024, true},
    [DRX_KNOB_VECTOR_PARTS] = {"vector.parts", 1, 1024, true},
    [DRX_KNOB_VECTOR_LINES] = {"vector.lines", 1, 16, true},
    [DRX_KNOB_VECTOR_TURNS] = {"vector.turns", 1, 32, false},
    [DRX_KNOB_VECTOR_SPLITS] = {"vector.splits", 1, 64, false},
    [DRX_KNOB_VECTOR_WAVES] = {"vector.waves", 0, 1, false},

    /* matrix/depthwise_plan.c */
    [DRX_KNOB_DEPTHWISE_TAPS] = {"depthwise.taps", 0, 1024, false},
    [DRX_KNOB_DEPTHWISE_THREADS] = {"depthwise.threads", 32, 1024, true},
    [DRX_KNOB_DEPTHWISE_LANES] = {"depthwise.lanes", 1, 8, true},
    [DRX_KNOB_DEPTHWISE_ROWS] = {"depthwise.rows", 1, 8, false},
    [DRX_KNOB_DEPTHWISE_COLUMNS] = {"depthwise.columns", 1, 8, false},

    /* matrix/cores.h */
    [DRX_KNOB_MATRIX_SPLIT] = {"matrix.split", 1, 64, false},
    [DRX_KNOB_MATRIX_COPY] = {"matrix.copy", 0, 1, false},
    [DRX_KNOB_WAVES_ROWS] = {"waves.rows", 16, 512, false},
    [DRX_KNOB_WAVES_COLUMNS] = {"waves.columns", 16, 512, false},
    [DRX_KNOB_WAVES_CHUNKS] = {"waves.chunks", 2, 64, true},
    [DRX_KNOB_WAVES_DOWN] = {"waves.down", 1, 8, true},
    [DRX_KNOB_WAVES_ACROSS] = {"waves.across", 1, 8, true},
    [DRX_KNOB_WAVES_SLICES] = {"waves.slices", 1, 16, true},
    [DRX_KNOB_WAVES_OVERLAP] = {"waves.overlap", 0, 1, false},
    [DRX_KNOB_GROUPS_M] = {"groups.m", 32, 256, true},
    [DRX_KNOB_GROUPS_N] = {"groups.n", 32, 256, true},
    [DRX_KNOB_GROUPS_K] = {"groups.k", 16, 64, true},
    [DRX_KNOB_GROUPS_THREADS] = {"groups.threads", 64, 256, true},

    /* scan/ */
    [DRX_KNOB_SCAN_THREADS] = {"scan.threads", 32, 1024, true},
    [DRX_KNOB_SCAN_VECTORS] = {"scan.vectors", 1, 32, true},
    [DRX_KNOB_SCAN_ROWS] = {"scan.rows", 128, 4096, true},
    [DRX_KNOB_SCAN_WINDOW] = {"scan.window", 1, 128, false},
    [DRX_KNOB_SCAN_SPINS] = {"scan.spins", 0, 1 << 20, false},
    [DRX_KNOB_SCAN_ORDER] = {"scan.order", 0, 2, false},
    [DRX_KNOB_SCAN_WAVES] = {"scan.waves", 0, 1, false},
};

const char *drx_knob_name(drx_knob knob)
{
    return knobs[knob].name;
}

drx_status drx_tuning_next(const char **cursor, drx_setting *setting)
{
    const char *name = *cursor;
    size_t length = strcspn(name, "=,");
    size_t i = 0;
    while (i < DRX_KNOB_COUNT &&
           (strlen(knobs[i].name) != length || memcmp(knobs[i].name, name, length) != 0))
        i++;
    if (i == DRX_KNOB_COUNT || name[length] != '=')
        return drx_fail(DRX_INVALID_ARGUMENT, "DRX_TUNE: '%.*s' is not a known NAME=VALUE",
                        (int)strcspn(name, ","), name);

    const char *digits = name + length + 1;
    char *end;
    unsigned long number = strtoul(digits, &end, 10);
    if (end == digits || (*end && *end != ',') || number < knobs[i].min || number > knobs[i].max ||
        (knobs[i].power_of_two && (number & (number - 1))))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "DRX_TUNE: %s is '%.*s'; it takes a %s from %" PRIu32 " to %" PRIu32,
                        knobs[i].name, (int)strcspn(digits, ","), digits,
                        knobs[i].power_of_two ? "power of two" : "number", knobs[i].min,
                        knobs[i].max);
    *cursor = *end ? end + 1 : end;
    *setting = (drx_setting){(drx_knob)i, (uint32_t)number};
    return DRX_OK;
}

drx_status drx_tuning_check(const char *tuning)
{
    drx_setting setting;
    while (tuning && *tuning)
        DRX_TRY(drx_tuning_next(&tuning, &setting));
    return DRX_OK;
}

uint32_t drx_tuning_get(const char *tuning, drx_knob knob, uint32_t otherwise)
{
    drx_setting setting;
    while (tuning && *tuning && drx_tuning_next(&tuning, &setting) == DRX_OK)
        if (setting.knob == knob)
            otherwise = setting.value;
    return otherwise;
}
