/* The rows of the resampling and region operators. */
#include "ml/move/rules.h"

#define MODE DRX_ENUM_FIELD(interpolation_mode, InterpolationMode)
#define ROUNDING                                                                                   \
    DRX_ENUM_FIELD(axis_direction, RoundingDirection, DRX_DEFAULT(DML_AXIS_DIRECTION_DECREASING))
#define FORWARDS                                                                                   \
    DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_SIZES), MODE
#define BACKWARDS                                                                                  \
    DRX_FIELD(INPUT, InputGradientTensor),                                                         \
        DRX_FIELD(OUTPUT, OutputGradientTensor, .chosen = DRX_CHOSEN_SIZES), MODE
#define SCALES_AND_OFFSETS                                                                         \
    DRX_FIELD(UINT, DimensionCount, DRX_DEFAULT(0)),                                               \
        DRX_ARRAY_FIELD(FLOAT, DimensionCount, Scales),                                            \
        DRX_ARRAY_FIELD(FLOAT, DimensionCount, InputPixelOffsets, DRX_DEFAULT(0.5)),               \
        DRX_ARRAY_FIELD(FLOAT, DimensionCount, OutputPixelOffsets, DRX_DEFAULT(-0.5))

#define REGIONS(stem) DRX_RULES(stem), .types = DRX_TYPES_FLOAT, DRX_RANKS(4, 4)
#define BOXES DRX_FIELD(INPUT, ROITensor, DRX_RANKS(2, 4))
#define BATCHES                                                                                    \
    DRX_FIELD(INPUT, BatchIndicesTensor, .data_types = DRX_TYPE(UINT32) | DRX_TYPE(UINT64),        \
              DRX_RANKS(1, 4))
#define ALIGNED                                                                                    \
    DRX_FIELD(INPUT, InputTensor), BOXES, BATCHES,                                                 \
        DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_SIZES)
#define SAMPLING_FIELDS                                                                            \
    DRX_ENUM_FIELD(reduce_function, ReductionFunction), MODE,                                      \
        DRX_FIELD(FLOAT, SpatialScaleX, DRX_DEFAULT(1)),                                           \
        DRX_FIELD(FLOAT, SpatialScaleY, DRX_DEFAULT(1))
#define OFFSETS                                                                                    \
    DRX_FIELD(FLOAT, InputPixelOffset, DRX_DEFAULT(0.5)),                                          \
        DRX_FIELD(FLOAT, OutputPixelOffset, DRX_DEFAULT(-0.5))
#define OUTSIDE DRX_FIELD(FLOAT, OutOfBoundsInputValue, DRX_DEFAULT(0))
#define SAMPLE_COUNTS                                                                              \
    DRX_FIELD(UINT, MinimumSamplesPerOutput), DRX_FIELD(UINT, MaximumSamplesPerOutput)
#define CORNERS DRX_FIELD(BOOL, AlignRegionsToCorners, DRX_DEFAULT(0))

#define SAMPLING                                                                                   \
    "Along each side, an output takes its size in pixels, rounded up, as its number of samples, "  \
    "but no more than the greater of 128 and the input's size. An inverted side takes the "        \
    "fewest. A sample is out of bounds below 0 or above the input's size; between there and the "  \
    "outermost centres it is clamped. So is a batch index."
#define DIRECTED                                                                                   \
    "A scale stands for the simplest fraction that rounds to it, such as 1/3. Integer results "    \
    "are rounded to nearest."
#define NEAREST DIRECTED " Of two nearest neighbours, the first is taken."
#define RESAMPLES DRX_RULES(resample), .types = DRX_TYPES_FLOAT | DRX_TYPES_INT8

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(RESAMPLE, "the input, scaled about its pixels' centres"), RESAMPLES,
     .info.notes = NEAREST,
     DRX_FIELDS(FORWARDS, DRX_FIELD(UINT, ScaleCount), DRX_ARRAY_FIELD(FLOAT, ScaleCount, Scales))},
    {DRX_OPERATOR(RESAMPLE1, "the input, scaled and shifted"), RESAMPLES,
     .info.notes = NEAREST, DRX_FIELDS(FORWARDS, SCALES_AND_OFFSETS)},
    {DRX_OPERATOR(RESAMPLE2, "the input, scaled and shifted, rounding coordinates up or down"),
     RESAMPLES, .info.notes = DIRECTED, DRX_FIELDS(FORWARDS, ROUNDING, SCALES_AND_OFFSETS)},
    {DRX_OPERATOR(RESAMPLE3, "RESAMPLE2, with optional antialiasing"), RESAMPLES,
     .info.notes = DIRECTED " Antialiasing widens the filter in each dimension whose scale is "
                   "below 1/2, and weighs only the elements inside the input.",
     DRX_FIELDS(FORWARDS, ROUNDING, SCALES_AND_OFFSETS,
                DRX_FIELD(BOOL, Antialiased, DRX_DEFAULT(0)))},
    {DRX_OPERATOR(RESAMPLE_GRAD, "the gradient of RESAMPLE1"), DRX_RULES(resample_gradient),
     .types = DRX_TYPES_FLOAT, DRX_FIELDS(BACKWARDS, SCALES_AND_OFFSETS)},
    {DRX_OPERATOR(RESAMPLE_GRAD1, "the gradient of RESAMPLE2"), DRX_RULES(resample_gradient),
     .types = DRX_TYPES_FLOAT, DRX_FIELDS(BACKWARDS, ROUNDING, SCALES_AND_OFFSETS)},
    {DRX_OPERATOR(ROI_ALIGN, "regions of the input, resampled to one size"), REGIONS(align),
     .info.notes = SAMPLING, DRX_FIELDS(ALIGNED, SAMPLING_FIELDS, OUTSIDE, SAMPLE_COUNTS)},
    {DRX_OPERATOR(ROI_ALIGN1, "ROI_ALIGN, with a choice of where the samples lie"), REGIONS(align),
     .info.notes = SAMPLING " With AlignRegionsToCorners, N samples lie 1/(N-1) of the region "
                   "apart and are still shifted by both offsets; a single one lies in the middle.",
     DRX_FIELDS(ALIGNED, SAMPLING_FIELDS, OFFSETS, OUTSIDE, SAMPLE_COUNTS, CORNERS)},
    {DRX_OPERATOR(ROI_ALIGN_GRAD, "the gradients of ROI_ALIGN1"), REGIONS(align_gradient),
     .info.notes = "Samples outside the input count as 0. OutputROIGradientTensor is the exact "
                   "derivative, and so is 0 for NEAREST_NEIGHBOR. Microsoft's outline of it leaves "
                   "out scale factors that its own TensorFlow kernel relies on; we keep them.",
     DRX_FIELDS(DRX_OPTIONAL(INPUT, InputTensor), DRX_FIELD(INPUT, InputGradientTensor), BOXES,
                BATCHES, DRX_OPTIONAL(OUTPUT, OutputGradientTensor, .chosen = DRX_CHOSEN_SIZES),
                DRX_OPTIONAL(OUTPUT, OutputROIGradientTensor, DRX_RANKS(2, 4)), SAMPLING_FIELDS,
                OFFSETS, SAMPLE_COUNTS, CORNERS)},
    {DRX_OPERATOR(ROI_POOLING, "the maximum of each bin of each region"), REGIONS(region_pooling),
     .info.notes = "Scaled corners are rounded, halves away from 0, and are both inside the "
                   "region. A bin outside the input gives 0. A batch out of range is clamped.",
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), BOXES, DRX_FIELD(OUTPUT, OutputTensor),
                DRX_FIELD(FLOAT, SpatialScale, DRX_DEFAULT(1)), DRX_FIELD(SIZE_2D, PooledSize))},
    {DRX_OPERATOR(UPSAMPLE_2D, "the last two dimensions, enlarged by whole factors"),
     .shape = drx_upsample_shape, .plan = drx_resample_plan, .types = DRX_TYPES_FLOAT,
     DRX_RANKS(4, 5),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputTensor),
                DRX_FIELD(SIZE_2D, ScaleSize), MODE)},
};
/* clang-format on */

const drx_family drx_family_resample = {
    .name = "resampling",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = 4,
};
