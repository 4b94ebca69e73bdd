/* A window that slides over an image of sizes {batch, channel, spatial...}. */
#ifndef DRX_ML_MOVE_WINDOW_H
#define DRX_ML_MOVE_WINDOW_H

#include "ml/glsl.h"

enum { DRX_MAX_SPATIAL = DRX_MAX_RANK - 2 };

typedef struct drx_window {
    uint32_t rank; /* of the spatial dimensions */
    uint32_t taps; /* the product of `sizes` */
    bool padded;
    uint32_t image[DRX_MAX_SPATIAL], sizes[DRX_MAX_SPATIAL], strides[DRX_MAX_SPATIAL],
        dilations[DRX_MAX_SPATIAL], before[DRX_MAX_SPATIAL];
    uint32_t positions[DRX_MAX_SPATIAL]; /* that the window takes */
} drx_window;

/* Reads and checks the operator's window fields. */
drx_status drx_window_read(const drx_operator *op, const drx_tensor_shape *image, drx_window *out);

/* Appends the window's facts, and kernels/move_window.glsl. */
void drx_window_print(const drx_window *window, drx_text *text);

/* What each position of the window gives to the elements that it covers. */
typedef enum drx_spread_kind {
    DRX_SPREAD_PATCH,   /* an element of its own to each */
    DRX_SPREAD_AVERAGE, /* an equal share of one element */
    DRX_SPREAD_MAXIMUM  /* one element to the one that `winners` numbers */
} drx_spread_kind;

typedef struct drx_spread {
    drx_spread_kind kind;
    bool counts_padding;
    /* {batch, channel, positions...}; for patches, {batch, channel * taps, all positions}. */
    const drx_tensor *from;
    const drx_tensor *winners; /* with the same sizes */
    const drx_tensor *image;
} drx_spread;

/* Writes each element of the image as the sum of what it is given. */
drx_status drx_window_spread(drx_planner *planner, const drx_window *window,
                             const drx_spread *spread);

#endif
