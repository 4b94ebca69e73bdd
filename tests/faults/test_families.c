/* Faults of host memory while one operator of each kind of planner is compiled. */
#include "faults/sweep.h"
#include "support/tensors.h"

#include <stdlib.h>
#include <string.h>

#define F(...) (&TENSOR(FLOAT32, __VA_ARGS__)->desc)
#define U(...) (&TENSOR(UINT32, __VA_ARGS__)->desc)

static const DML_OPERATOR_DESC *wanted;
static char *first_plan;

/* The first round has no fault. One that a later round survives must not change the plan. */
static drx_status create(objects *made)
{
    STEP(drx_function_create(made->device, DRX_DESC(drx_function_desc, .op = wanted),
                             &made->function));
    const char *plan = drx_dispatchable_plan(drx_function_dispatchable(made->function));
    if (!first_plan)
        first_plan = strdup(plan);
    assert_string_equal(plan, first_plan);
    return DRX_OK;
}

static void sweep_operator(const DML_OPERATOR_DESC *op)
{
    wanted = op;
    free(first_plan);
    first_plan = NULL;
    sweep(&(sweep_desc){.run = create, .host_only = true});
}

#define SWEEP(...) sweep_operator(OPERATOR(__VA_ARGS__))

static void matrices(void **state)
{
    const uint32_t *ones = UINTS(1, 1), *zeros = UINTS(0, 0);
    SWEEP(CONVOLUTION, F(1, 4, 8, 8), F(4, 4, 3, 3), .OutputTensor = F(1, 4, 6, 6),
          .Mode = DML_CONVOLUTION_MODE_CROSS_CORRELATION, .DimensionCount = 2, ones, ones, zeros,
          zeros, zeros, .GroupCount = 1, .FusedActivation = OPERATOR(ACTIVATION_RELU, NULL, NULL));
    const DML_TENSOR_DESC *x = F(1, 8, 16);
    SWEEP(MULTIHEAD_ATTENTION, x, x, x, .OutputTensor = x, .Scale = 1, .HeadCount = 2);
    const DML_OPERATOR_DESC gates[] = {*OPERATOR(ACTIVATION_SIGMOID, NULL, NULL),
                                       *OPERATOR(ACTIVATION_TANH, NULL, NULL)};
    SWEEP(GRU, F(1, 2, 1, 4), F(1, 1, 12, 4), F(1, 1, 12, 4), .OutputSingleTensor = F(1, 1, 1, 4),
          .ActivationDescCount = 2, .ActivationDescs = gates);
}

static void reductions(void **state)
{
    const DML_TENSOR_DESC *x = F(2, 64);
    SWEEP(REDUCE, DML_REDUCE_FUNCTION_SUM, F(1, 1 << 20), F(1, 1), 1, UINTS(1));
    SWEEP(ACTIVATION_SOFTMAX1, x, x, 1, UINTS(1));
    SWEEP(TOP_K1, x, F(2, 3), U(2, 3), .Axis = 1, .K = 3);
    SWEEP(NONZERO_COORDINATES, x, U(1, 1), U(128, 2));
}

static void movement(void **state)
{
    const DML_TENSOR_DESC *x = F(2, 4), pair[] = {*x, *x};
    SWEEP(JOIN, 2, pair, F(2, 8), 1);
    SWEEP(SCATTER, x, U(2, 4), x, x, 1);
    SWEEP(MAX_POOLING, F(1, 1, 4, 4), F(1, 1, 2, 2), 2, UINTS(2, 2), UINTS(2, 2), UINTS(0, 0),
          UINTS(0, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(matrices), TEST(reductions), TEST(movement)};
    return RUN_TESTS(tests);
}
