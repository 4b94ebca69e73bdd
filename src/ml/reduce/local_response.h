/* Planning local response normalisation and its gradient. */
#ifndef DRX_ML_REDUCE_LOCAL_RESPONSE_H
#define DRX_ML_REDUCE_LOCAL_RESPONSE_H

#include "ml/operator.h"

drx_status drx_local_response_plan(drx_planner *planner, const drx_operator *op);

#endif
