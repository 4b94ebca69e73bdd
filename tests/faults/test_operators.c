/* Faults from compiling a graph of operators to reading its results. */
#include "faults/sweep.h"
#include "support/tensors.h"

static const float constant[] = {1, 2, 3, 4}, w[] = {1, 0, 1, 1}, x[] = {10, 20, 30, 40};

/* y = scan((x + constant) * w), where the product is of matrices, and w is owned. */
enum { ADD, GEMM, SCAN, CONSTANT };

static drx_status create_operators(objects *made)
{
    const DML_TENSOR_DESC *t = &TENSOR(FLOAT32, 1, 1, 2, 2)->desc;
    test_tensor *owned = TENSOR(FLOAT32, 1, 1, 2, 2);
    owned->buffer.Flags = DML_TENSOR_FLAG_OWNED_BY_DML;
    STEP(drx_operator_create(OPERATOR(ELEMENT_WISE_ADD, t, t, t), &made->operators[ADD]));
    STEP(drx_operator_create(OPERATOR(GEMM, t, &owned->desc, .OutputTensor = t, .Alpha = 1),
                             &made->operators[GEMM]));
    STEP(drx_operator_create(OPERATOR(CUMULATIVE_SUMMATION, t, t, .Axis = 3),
                             &made->operators[SCAN]));
    return DRX_OK;
}

#define NODE(index)                                                                                \
    {                                                                                              \
        DML_GRAPH_NODE_TYPE_OPERATOR, &(DML_OPERATOR_GRAPH_NODE_DESC)                              \
        {                                                                                          \
            drx_operator_as_dml(made->operators[index]), #index                                    \
        }                                                                                          \
    }
#define EDGE(kind, ...)                                                                            \
    {                                                                                              \
        DML_GRAPH_EDGE_TYPE_##kind, &(DML_##kind##_GRAPH_EDGE_DESC)                                \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

static drx_status create_function(objects *made)
{
    drx_status status = create_operators(made);
    if (status != DRX_OK)
        return status;
    const DML_GRAPH_NODE_DESC nodes[] = {
        NODE(ADD),
        NODE(GEMM),
        NODE(SCAN),
        {DML_GRAPH_NODE_TYPE_CONSTANT,
         &(DML_CONSTANT_DATA_GRAPH_NODE_DESC){constant, sizeof constant, NULL}}};
    const DML_GRAPH_EDGE_DESC inputs[] = {EDGE(INPUT, 0, ADD, 0, "x"),
                                          EDGE(INPUT, 1, GEMM, 1, "w")};
    const DML_GRAPH_EDGE_DESC outputs[] = {EDGE(OUTPUT, SCAN, 0, 0, "y")};
    const DML_GRAPH_EDGE_DESC between[] = {EDGE(INTERMEDIATE, CONSTANT, 0, ADD, 1, NULL),
                                           EDGE(INTERMEDIATE, ADD, 0, GEMM, 0, NULL),
                                           EDGE(INTERMEDIATE, GEMM, 0, SCAN, 0, NULL)};
    const DML_GRAPH_DESC graph = {2, 1, 4, nodes, 2, inputs, 1, outputs, 3, between};
    STEP(drx_function_create(made->device,
                             DRX_DESC(drx_function_desc, .graph = &graph,
                                      DRX_BINDINGS({"w", .data = w, .size = sizeof w})),
                             &made->function));
    return DRX_OK;
}

static drx_status call(objects *made)
{
    drx_device *device = made->device;
    STEP(drx_buffer_create(device, DRX_DESC(drx_buffer_desc, .size = sizeof x, .data = x),
                           &made->buffers[0]));
    STEP(drx_buffer_create(device, DRX_DESC(drx_buffer_desc, .size = sizeof x), &made->buffers[1]));
    STEP(drx_list_create(device, &made->list));
    STEP(drx_list_call(made->list, made->function,
                       DRX_DESC(drx_call_desc, DRX_BINDINGS({"x", .buffer = made->buffers[0]},
                                                            {"y", .buffer = made->buffers[1]}))));
    STEP(drx_list_submit(made->list, NULL));
    float y[4];
    const float wanted[] = {11 + 22, 11 + 22 + 22, 33 + 44, 33 + 44 + 44};
    STEP(drx_buffer_read(made->buffers[1], 0, y, sizeof y));
    assert_memory_equal(y, wanted, sizeof y);
    return DRX_OK;
}

static drx_status create_and_call(objects *made)
{
    drx_status status = create_function(made);
    inject_stop();
    return status == DRX_OK ? call(made) : status;
}

static void creating_an_operator_graph(void **state)
{
    sweep(&(sweep_desc){.run = create_and_call});
}

static void calling_an_operator_graph(void **state)
{
    sweep(&(sweep_desc){.prepare = create_function, .run = call, .retries = true});
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(creating_an_operator_graph),
                                       TEST(calling_an_operator_graph)};
    return RUN_TESTS(tests);
}
