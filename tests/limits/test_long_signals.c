/* Resampling along a dimension so long that the rounding of its step could add up to an element. */
#include "support/device.h"
#include "support/tensors.h"

#include <stdlib.h>

/* Output number o reads the input at o * FROM / TO. */
enum { FROM = 301, TO = 1999, PERIODS = 8400, INPUTS = FROM * PERIODS, OUTPUTS = TO * PERIODS };

static void check_neighbours(DML_AXIS_DIRECTION rounding)
{
    const float scale = (float)TO / FROM, offset = 0;
    const test_tensor *x = TENSOR(UINT8, INPUTS), *y = TENSOR(UINT8, OUTPUTS);
    const DML_OPERATOR_DESC *op =
        OPERATOR(RESAMPLE2, &x->desc, &y->desc, DML_INTERPOLATION_MODE_NEAREST_NEIGHBOR, rounding,
                 1, &scale, &offset, &offset);
    drx_function *function;
    assert_ok(drx_function_create(test_device(), DRX_DESC(drx_function_desc, .op = op), &function));
    uint8_t *bytes = malloc(y->bytes);
    for (uint32_t i = 0; i < x->bytes; i++)
        bytes[i] = (uint8_t)i;
    drx_buffer *in = test_buffer(bytes, x->bytes), *out = test_buffer(NULL, y->bytes);
    test_call(function, in, out);
    assert_ok(drx_buffer_read(out, 0, bytes, OUTPUTS));
    uint32_t wrong = 0;
    for (uint64_t o = 0; o < OUTPUTS; o++) {
        uint64_t read = (o * FROM + (rounding == DML_AXIS_DIRECTION_INCREASING ? TO - 1 : 0)) / TO;
        wrong += bytes[o] != (uint8_t)(read < INPUTS ? read : INPUTS - 1);
    }
    assert_int_equal(wrong, 0);
    free(bytes);
    drx_buffer_release(in);
    drx_buffer_release(out);
    drx_function_release(function);
}

static void test_the_last_outputs_read_the_right_neighbours(void **state)
{
    check_neighbours(DML_AXIS_DIRECTION_INCREASING);
    check_neighbours(DML_AXIS_DIRECTION_DECREASING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_the_last_outputs_read_the_right_neighbours)};
    return RUN_TESTS(tests);
}
