/* The element-wise operators that compare, select, or work on truth values and bits. */
#include "ml/pointwise/elementwise.h"

#define TYPES_TRUTH (DRX_TYPE(UINT32) | DRX_TYPE(UINT8))
#define TYPES_UNSIGNED (TYPES_TRUTH | DRX_TYPE(UINT16) | DRX_TYPE(UINT64))
#define SMALL_OUTPUT                                                                               \
    DRX_FIELD(OUTPUT, OutputTensor, .data_types = TYPES_TRUTH, .chosen = DRX_CHOSEN_TYPE)

#define COMPARISON(id, test)                                                                       \
    DRX_OPERATOR(ELEMENT_WISE_LOGICAL_##id, "1 if " test ", else 0"), .types = DRX_TYPES_NUMBER,   \
        DRX_FIELDS(DRX_PAIR, SMALL_OUTPUT),                                                        \
        DRX_FORMULA("are_ordered(a, b) && " test, .for_integers = (test))
#define LOGICAL(id, summary, text)                                                                 \
    DRX_ELEMENT_WISE(LOGICAL_##id, summary, TYPES_TRUTH), DRX_FORMULA(text)
#define BITWISE(id, text)                                                                          \
    DRX_ELEMENT_WISE(BIT_##id, text, DRX_TYPES_WHOLE_BYTES), DRX_FORMULA(text, .on_bits = true)
#define SHIFT(id, text)                                                                            \
    DRX_ELEMENT_WISE(BIT_SHIFT_##id, text, TYPES_UNSIGNED), DRX_FIELDS(DRX_BINARY),                \
        .info.notes = "A shift by the element's width or more gives 0.",                           \
        DRX_FORMULA("b < RESULT_BITS ? " text " : RESULT(0)")

/* clang-format off */
static drx_row rows[] = {
    {LOGICAL(AND, "1 if neither a nor b is 0, else 0", "a != 0 && b != 0"), DRX_FIELDS(DRX_BINARY)},
    {LOGICAL(OR, "0 if both a and b are 0, else 1", "a != 0 || b != 0"), DRX_FIELDS(DRX_BINARY)},
    {LOGICAL(XOR, "1 if just one of a and b is 0, else 0", "(a != 0) != (b != 0)"),
     DRX_FIELDS(DRX_BINARY)},
    {LOGICAL(NOT, "1 if x is 0, else 0", "x == 0"), DRX_FIELDS(DRX_UNARY)},
    {COMPARISON(EQUALS, "a == b")},
    {COMPARISON(GREATER_THAN, "a > b")},
    {COMPARISON(LESS_THAN, "a < b")},
    {COMPARISON(GREATER_THAN_OR_EQUAL, "a >= b")},
    {COMPARISON(LESS_THAN_OR_EQUAL, "a <= b")},
    {DRX_OPERATOR(ELEMENT_WISE_IS_NAN, "1 if x is NaN, else 0"), .types = DRX_TYPES_FLOAT,
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), SMALL_OUTPUT),
     DRX_FORMULA("is_nan(x)")},
    {DRX_ELEMENT_WISE(IS_INFINITY, "1 if x is an infinity of the mode, else 0", DRX_TYPES_FLOAT),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), SMALL_OUTPUT,
                DRX_ENUM_FIELD(is_infinity_mode, InfinityMode,
                               DRX_DEFAULT(DML_IS_INFINITY_MODE_EITHER))),
     DRX_FORMULA("is_infinite(x) && InfinityMode != (floatBitsToInt(x) < 0 ? 1 : 2)")},
    {DRX_OPERATOR(ELEMENT_WISE_IF, "a if the condition is not 0, else b"),
     .types = DRX_TYPES_WHOLE_BYTES,
     DRX_FIELDS(DRX_FIELD(INPUT, ConditionTensor, .data_types = DRX_TYPE(UINT8)), DRX_BINARY),
     DRX_FORMULA("condition != 0u ? a : b", .names = {"condition", "a", "b"}, .on_bits = true)},
    {BITWISE(AND, "a & b"), DRX_FIELDS(DRX_BINARY)},
    {BITWISE(OR, "a | b"), DRX_FIELDS(DRX_BINARY)},
    {BITWISE(XOR, "a ^ b"), DRX_FIELDS(DRX_BINARY)},
    {BITWISE(NOT, "~x"), DRX_FIELDS(DRX_UNARY)},
    {DRX_OPERATOR(ELEMENT_WISE_BIT_COUNT, "the number of bits that are set in x"),
     .types = DRX_TYPES_WHOLE_BYTES,
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), SMALL_OUTPUT),
     DRX_FORMULA("count_ones(x)", .on_bits = true)},
    {SHIFT(LEFT, "a << b")},
    {SHIFT(RIGHT, "a >> b")},
};
/* clang-format on */

const drx_family drx_family_logical = {
    .name = "element-wise",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
    .shape = drx_elementwise_shape,
    .plan = drx_elementwise_plan,
};
