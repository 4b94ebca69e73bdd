/* The rows of the data movement operators. */
#include "ml/move/rules.h"

#define MOVES(stem) DRX_RULES(stem), .types = DRX_TYPES_WHOLE_BYTES
#define INPUT_AND_OUTPUT DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputTensor)
#define INPUT_AND_INDICES                                                                          \
    DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, IndicesTensor, .data_types = DRX_TYPES_INDEX)
#define TUPLE_FIELDS DRX_FIELD(UINT, InputDimensionCount), DRX_FIELD(UINT, IndicesDimensionCount)
#define BY_DIMENSION(how, ...) DRX_ARRAY_FIELD(how, DimensionCount, __VA_ARGS__)
#define PADDING_FIELDS                                                                             \
    BY_DIMENSION(UINT, StartPadding, DRX_DEFAULT(0)), BY_DIMENSION(UINT, EndPadding, DRX_DEFAULT(0))
#define PADDING_MODE                                                                               \
    DRX_ENUM_FIELD(padding_mode, PaddingMode, DRX_DEFAULT(DML_PADDING_MODE_CONSTANT))
#define WINDOW_FIELDS                                                                              \
    DRX_FIELD(UINT, DimensionCount, DRX_DEFAULT(0)),                                               \
        BY_DIMENSION(UINT, InputWindowOffsets, DRX_DEFAULT(0)),                                    \
        BY_DIMENSION(UINT, InputWindowSizes),                                                      \
        BY_DIMENSION(INT, InputWindowStrides, DRX_DEFAULT(1))
#define BLOCKS                                                                                     \
    MOVES(depth), DRX_RANKS(4, 4), DRX_FIELDS(INPUT_AND_OUTPUT, DRX_FIELD(UINT, BlockSize))
#define ORDERED_BLOCKS                                                                             \
    MOVES(depth), DRX_RANKS(4, 4),                                                                 \
        DRX_FIELDS(INPUT_AND_OUTPUT, DRX_FIELD(UINT, BlockSize),                                   \
                   DRX_ENUM_FIELD(depth_space_order, Order,                                        \
                                  DRX_DEFAULT(DML_DEPTH_SPACE_ORDER_DEPTH_COLUMN_ROW)))
#define PATCHES                                                                                    \
    DRX_RANKS(3, 8),                                                                               \
        DRX_FIELDS(DRX_FIELD(INPUT, InputTensor),                                                  \
                   DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_SIZES),                    \
                   DRX_FIELD(UINT, DimensionCount, DRX_DEFAULT(-2)),                               \
                   BY_DIMENSION(UINT, WindowSizes), BY_DIMENSION(UINT, Strides, DRX_DEFAULT(1)),   \
                   BY_DIMENSION(UINT, Dilations, DRX_DEFAULT(1)), PADDING_FIELDS)

#define CLAMPS "An index that is out of range is clamped."
#define SKIPS "An index that is out of range writes nothing. Of repeated indices, any one wins."
#define REPEATS "Padding wider than the input goes on reflecting or wrapping."
#define THREE "The patches have 3 dimensions, or more with leading 1s."

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(DEPTH_TO_SPACE, "channels moved into spatial blocks"), BLOCKS},
    {DRX_OPERATOR(DEPTH_TO_SPACE1, "channels moved into spatial blocks, in either Order"),
     ORDERED_BLOCKS},
    {DRX_OPERATOR(FOLD, "an image summed from its patches"), MOVES(from_patches), PATCHES,
     .info.notes = THREE " Integers wrap."},
    {DRX_OPERATOR(GATHER, "the slices along Axis that the indices name"), MOVES(gather),
     .info.notes = CLAMPS " A result of too many dimensions loses its first sizes of 1.",
     DRX_FIELDS(INPUT_AND_INDICES, DRX_FIELD(OUTPUT, OutputTensor), DRX_FIELD(UINT, Axis),
                DRX_FIELD(UINT, IndexDimensions))},
    {DRX_OPERATOR(GATHER_ELEMENTS, "the elements along Axis that the indices name"), MOVES(gather),
     .info.notes = CLAMPS,
     DRX_FIELDS(INPUT_AND_INDICES, DRX_FIELD(OUTPUT, OutputTensor), DRX_FIELD(UINT, Axis))},
    {DRX_OPERATOR(GATHER_ND, "the blocks that tuples of indices name"), MOVES(gather),
     .info.notes = CLAMPS,
     DRX_FIELDS(INPUT_AND_INDICES, DRX_FIELD(OUTPUT, OutputTensor), TUPLE_FIELDS)},
    {DRX_OPERATOR(GATHER_ND1, "the blocks that tuples of indices name, in each batch"),
     MOVES(gather), .info.notes = CLAMPS,
     DRX_FIELDS(INPUT_AND_INDICES, DRX_FIELD(OUTPUT, OutputTensor), TUPLE_FIELDS,
                DRX_FIELD(UINT, BatchDimensionCount, DRX_DEFAULT(0)))},
    {DRX_OPERATOR(JOIN, "the inputs, one after another along Axis"), MOVES(join),
     DRX_FIELDS(DRX_FIELD(UINT, InputCount), DRX_ARRAY_FIELD(INPUT, InputCount, InputTensors),
                DRX_FIELD(OUTPUT, OutputTensor), DRX_FIELD(UINT, Axis))},
    {DRX_OPERATOR(PADDING, "the input with a border"), MOVES(padding),
     .info.notes = REPEATS " For integers, PaddingValue is truncated and saturated; NaN gives 0.",
     DRX_FIELDS(INPUT_AND_OUTPUT, PADDING_MODE, DRX_FIELD(FLOAT, PaddingValue, DRX_DEFAULT(0)),
                DRX_FIELD(UINT, DimensionCount, DRX_DEFAULT(0)), PADDING_FIELDS)},
    {DRX_OPERATOR(PADDING1, "the input with a border, whose value has the input's type"),
     MOVES(padding), .info.notes = REPEATS,
     DRX_FIELDS(INPUT_AND_OUTPUT, PADDING_MODE,
                DRX_ENUM_FIELD(tensor_data_type, PaddingValueDataType),
                DRX_SCALAR_FIELD(PaddingValueDataType, PaddingValue, DRX_DEFAULT(0)),
                DRX_FIELD(UINT, DimensionCount, DRX_DEFAULT(0)), PADDING_FIELDS)},
    {DRX_OPERATOR(REVERSE_SUBSEQUENCES, "the start of each row along Axis, reversed"),
     MOVES(reverse),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor),
                DRX_FIELD(INPUT, SequenceLengthsTensor,
                          .data_types = DRX_TYPE(UINT32) | DRX_TYPE(UINT64)),
                DRX_FIELD(OUTPUT, OutputTensor), DRX_FIELD(UINT, Axis))},
    {DRX_OPERATOR(SCATTER_ELEMENTS, "the input, with the elements that the indices name replaced"),
     MOVES(scatter),
     .info.notes = SKIPS " The indices may be smaller than the input in any dimension.",
     DRX_FIELDS(INPUT_AND_INDICES, DRX_FIELD(INPUT, UpdatesTensor),
                DRX_FIELD(OUTPUT, OutputTensor), DRX_FIELD(UINT, Axis))},
    {DRX_OPERATOR(SCATTER_ND, "the input, with the blocks that tuples of indices name replaced"),
     MOVES(scatter), .info.notes = SKIPS,
     DRX_FIELDS(INPUT_AND_INDICES, DRX_FIELD(INPUT, UpdatesTensor),
                DRX_FIELD(OUTPUT, OutputTensor), TUPLE_FIELDS)},
    {DRX_OPERATOR(SLICE, "a strided part of the input"), MOVES(slice),
     .info.notes = "A stride of 0 repeats an element.",
     DRX_FIELDS(INPUT_AND_OUTPUT, DRX_FIELD(UINT, DimensionCount, DRX_DEFAULT(0)),
                BY_DIMENSION(UINT, Offsets, DRX_DEFAULT(0)), BY_DIMENSION(UINT, Sizes),
                BY_DIMENSION(UINT, Strides, DRX_DEFAULT(1)))},
    {DRX_OPERATOR(SLICE1, "a strided part of the input, forwards or backwards"), MOVES(slice),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_SIZES), WINDOW_FIELDS)},
    {DRX_OPERATOR(SLICE_GRAD, "the gradient of SLICE1"), MOVES(slice_gradient),
     DRX_FIELDS(DRX_FIELD(INPUT, InputGradientTensor),
                DRX_FIELD(OUTPUT, OutputGradientTensor, .chosen = DRX_CHOSEN_SIZES),
                WINDOW_FIELDS)},
    {DRX_OPERATOR(SPACE_TO_DEPTH, "spatial blocks moved into channels"), BLOCKS},
    {DRX_OPERATOR(SPACE_TO_DEPTH1, "spatial blocks moved into channels, in either Order"),
     ORDERED_BLOCKS},
    {DRX_OPERATOR(SPLIT, "the input, cut into the outputs along Axis"), MOVES(split),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(UINT, OutputCount),
                DRX_ARRAY_FIELD(OUTPUT, OutputCount, OutputTensors, .chosen = DRX_CHOSEN_SIZES),
                DRX_FIELD(UINT, Axis))},
    {DRX_OPERATOR(TILE, "the input, repeated along each dimension"), MOVES(tile),
     DRX_FIELDS(INPUT_AND_OUTPUT, DRX_FIELD(UINT, RepeatsCount),
                DRX_ARRAY_FIELD(UINT, RepeatsCount, Repeats))},
    {DRX_OPERATOR(UNFOLD, "the patches that a sliding window covers"), MOVES(to_patches), PATCHES,
     .info.notes = THREE},
};
/* clang-format on */

const drx_family drx_family_movement = {
    .name = "data movement",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
};
