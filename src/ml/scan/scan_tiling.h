/* How a scan is cut into tiles. The kernels in kernels/scan_*.glsl explain each number. */
#ifndef DRX_ML_SCAN_TILING_H
#define DRX_ML_SCAN_TILING_H

#include "ml/dimensions.h"
#include "ml/scan/scan_plan.h"

/* The order in which groups take tiles. Results never depend on it. */
typedef enum drx_scan_order {
    DRX_SCAN_BY_TICKET, /* a tile's predecessors have all started */
    DRX_SCAN_BY_GROUP,  /* spares the ticket's round trip, where groups start in order anyway */
    DRX_SCAN_BACKWARDS  /* the worst case, for tests */
} drx_scan_order;

typedef struct drx_scan_tiling {
    bool by_columns;
    /* By rows, every dimension, with the axis last. By columns, all but the axis. */
    drx_dimensions dimensions;
    uint32_t wave, threads, lanes, items;
    uint32_t across, down, teams; /* by columns only */
    uint32_t tiles, chains, columns;
    bool chained; /* some tile continues another */
    uint32_t window, spins;
    drx_scan_order order;
} drx_scan_tiling;

drx_scan_tiling drx_scan_tile(const drx_planner *planner, const drx_scan *scan);

#endif
