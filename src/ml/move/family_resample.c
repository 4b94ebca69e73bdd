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

#define FRACTIONS "A scale stands for the simplest fraction that rounds to it, such as 1/3. "
#define NEAREST FRACTIONS "Of two nearest neighbours, the first is taken."
#define DIRECTED FRACTIONS "Integer results are rounded to nearest."

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(RESAMPLE, "the input, scaled about its pixels' centres"), DRX_RULES(resample),
     .types = DRX_TYPES_FLOAT, .info.notes = NEAREST,
     DRX_FIELDS(FORWARDS, DRX_FIELD(UINT, ScaleCount), DRX_ARRAY_FIELD(FLOAT, ScaleCount, Scales))},
    {DRX_OPERATOR(RESAMPLE1, "the input, scaled and shifted"), DRX_RULES(resample),
     .types = DRX_TYPES_FLOAT, .info.notes = NEAREST, DRX_FIELDS(FORWARDS, SCALES_AND_OFFSETS)},
    {DRX_OPERATOR(RESAMPLE2, "the input, scaled and shifted, rounding coordinates up or down"),
     DRX_RULES(resample), .types = DRX_TYPES_FLOAT | DRX_TYPES_INT8, .info.notes = DIRECTED,
     DRX_FIELDS(FORWARDS, ROUNDING, SCALES_AND_OFFSETS)},
    {DRX_OPERATOR(RESAMPLE3, "RESAMPLE2, with optional antialiasing"), DRX_RULES(resample),
     .types = DRX_TYPES_FLOAT | DRX_TYPES_INT8,
     .info.notes = DIRECTED " Antialiasing widens the filter in each dimension whose scale is "
                   "below 1/2, and weighs only the elements inside the input.",
     DRX_FIELDS(FORWARDS, ROUNDING, SCALES_AND_OFFSETS,
                DRX_FIELD(BOOL, Antialiased, DRX_DEFAULT(0)))},
    {DRX_OPERATOR(RESAMPLE_GRAD, "the gradient of RESAMPLE1"), DRX_RULES(resample_gradient),
     .types = DRX_TYPES_FLOAT, DRX_FIELDS(BACKWARDS, SCALES_AND_OFFSETS)},
    {DRX_OPERATOR(RESAMPLE_GRAD1, "the gradient of RESAMPLE2"), DRX_RULES(resample_gradient),
     .types = DRX_TYPES_FLOAT, DRX_FIELDS(BACKWARDS, ROUNDING, SCALES_AND_OFFSETS)},
    {DRX_OPERATOR(ROI_ALIGN, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, ROITensor),
                DRX_FIELD(INPUT, BatchIndicesTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_SIZES),
                DRX_ENUM_FIELD(reduce_function, ReductionFunction),
                DRX_ENUM_FIELD(interpolation_mode, InterpolationMode),
                DRX_FIELD(FLOAT, SpatialScaleX, DRX_DEFAULT(1)),
                DRX_FIELD(FLOAT, SpatialScaleY, DRX_DEFAULT(1)),
                DRX_FIELD(FLOAT, OutOfBoundsInputValue, DRX_DEFAULT(0)),
                DRX_FIELD(UINT, MinimumSamplesPerOutput),
                DRX_FIELD(UINT, MaximumSamplesPerOutput))},
    {DRX_OPERATOR(ROI_ALIGN1, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, ROITensor),
                DRX_FIELD(INPUT, BatchIndicesTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_SIZES),
                DRX_ENUM_FIELD(reduce_function, ReductionFunction),
                DRX_ENUM_FIELD(interpolation_mode, InterpolationMode),
                DRX_FIELD(FLOAT, SpatialScaleX, DRX_DEFAULT(1)),
                DRX_FIELD(FLOAT, SpatialScaleY, DRX_DEFAULT(1)),
                DRX_FIELD(FLOAT, InputPixelOffset, DRX_DEFAULT(0.5)),
                DRX_FIELD(FLOAT, OutputPixelOffset, DRX_DEFAULT(-0.5)),
                DRX_FIELD(FLOAT, OutOfBoundsInputValue, DRX_DEFAULT(0)),
                DRX_FIELD(UINT, MinimumSamplesPerOutput), DRX_FIELD(UINT, MaximumSamplesPerOutput),
                DRX_FIELD(BOOL, AlignRegionsToCorners, DRX_DEFAULT(0)))},
    {DRX_OPERATOR(ROI_ALIGN_GRAD, ""),
     DRX_FIELDS(DRX_OPTIONAL(INPUT, InputTensor), DRX_FIELD(INPUT, InputGradientTensor),
                DRX_FIELD(INPUT, ROITensor), DRX_FIELD(INPUT, BatchIndicesTensor),
                DRX_OPTIONAL(OUTPUT, OutputGradientTensor, .chosen = DRX_CHOSEN_SIZES),
                DRX_OPTIONAL(OUTPUT, OutputROIGradientTensor),
                DRX_ENUM_FIELD(reduce_function, ReductionFunction),
                DRX_ENUM_FIELD(interpolation_mode, InterpolationMode),
                DRX_FIELD(FLOAT, SpatialScaleX, DRX_DEFAULT(1)),
                DRX_FIELD(FLOAT, SpatialScaleY, DRX_DEFAULT(1)),
                DRX_FIELD(FLOAT, InputPixelOffset, DRX_DEFAULT(0.5)),
                DRX_FIELD(FLOAT, OutputPixelOffset, DRX_DEFAULT(-0.5)),
                DRX_FIELD(UINT, MinimumSamplesPerOutput), DRX_FIELD(UINT, MaximumSamplesPerOutput),
                DRX_FIELD(BOOL, AlignRegionsToCorners, DRX_DEFAULT(0)))},
    {DRX_OPERATOR(ROI_POOLING, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, ROITensor),
                DRX_FIELD(OUTPUT, OutputTensor), DRX_FIELD(FLOAT, SpatialScale, DRX_DEFAULT(1)),
                DRX_FIELD(SIZE_2D, PooledSize))},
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
