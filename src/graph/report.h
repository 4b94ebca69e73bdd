/* The host's side of one recorded run: keeping it going, and reading its faults and figures. */
#ifndef DRX_GRAPH_REPORT_H
#define DRX_GRAPH_REPORT_H

#include "gpu/sequence.h"
#include "graph/model.h"
#include "graph/partition.h"

/* The steps in one round of the loop. An idle one costs about 10 microseconds, and a round that
 * ends too soon about 60 for the host to notice. */
enum { DRX_ROUND_STEPS = 8 };

/* Makes the watcher, and gives the address that the planner reports to. Runs with the same `kind`
 * are expected to take as many rounds. */
drx_status drx_report_create(drx_sequence *sequence, drx_model *model, const drx_pool *pools,
                             uint32_t kind, bool timed, uint64_t *address, drx_watcher **out);

#endif
