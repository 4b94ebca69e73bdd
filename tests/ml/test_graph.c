/* Graphs of operators through DirectML's own calls, and each rule of a graph by its error. */
#include "ml/graph/heap.h"
#include "ml/graph/packing.h"
#include "support/device.h"
#include "support/tensors.h"

#include <string.h>

#define BUFFER(buffer, size)                                                                       \
    {                                                                                              \
        DML_BINDING_TYPE_BUFFER, &(DML_BUFFER_BINDING)                                             \
        {                                                                                          \
            drx_buffer_as_dml(buffer), 0, size                                                     \
        }                                                                                          \
    }

static drx_operator *create(const DML_OPERATOR_DESC *desc)
{
    drx_operator *op;
    assert_ok(drx_operator_create(desc, &op));
    return op;
}

/* Creates an ADD of four floats, whose B is `b`. */
static drx_operator *create_add(const test_tensor *b)
{
    const DML_TENSOR_DESC *x = &TENSOR(FLOAT32, 4)->desc;
    return create(OPERATOR(ELEMENT_WISE_ADD, x, b ? &b->desc : x, x));
}

static test_tensor *owned(test_tensor *tensor)
{
    tensor->buffer.Flags = DML_TENSOR_FLAG_OWNED_BY_DML;
    return tensor;
}

/* y = x + scan(constant + w), where w is owned. The nodes are listed last to first. */
enum { LAST, SCAN, FIRST, CONSTANT };

typedef struct sample {
    drx_operator *ops[3];
    DML_OPERATOR_GRAPH_NODE_DESC operators[3];
    float numbers[4];
    DML_CONSTANT_DATA_GRAPH_NODE_DESC constant;
    DML_INPUT_GRAPH_EDGE_DESC inputs[2];
    DML_INTERMEDIATE_GRAPH_EDGE_DESC between[3];
    DML_OUTPUT_GRAPH_EDGE_DESC outputs[2]; /* the second is spare */
    DML_GRAPH_NODE_DESC nodes[4];
    DML_GRAPH_EDGE_DESC edges[7];
    DML_GRAPH_DESC desc;
} sample;

static void set_operator(sample *s, uint32_t node, drx_operator *op)
{
    drx_operator_release(s->ops[node]);
    s->ops[node] = op;
    s->operators[node].Operator = drx_operator_as_dml(op);
    s->nodes[node] = (DML_GRAPH_NODE_DESC){DML_GRAPH_NODE_TYPE_OPERATOR, &s->operators[node]};
}

static void start(sample *s)
{
    *s = (sample){.operators[SCAN].Name = "scan",
                  .numbers = {1, 2, 3, 4},
                  .constant = {s->numbers, sizeof s->numbers, NULL},
                  .inputs = {{0, LAST, 0, "x"}, {1, FIRST, 1, "w"}},
                  .between = {{CONSTANT, 0, FIRST, 0, NULL},
                              {FIRST, 0, SCAN, 0, NULL},
                              {SCAN, 0, LAST, 1, NULL}},
                  .outputs = {{LAST, 0, 0, "y"}, {SCAN, 0, 0, NULL}},
                  .nodes[CONSTANT] = {DML_GRAPH_NODE_TYPE_CONSTANT, &s->constant},
                  .desc = {2, 1, 4, s->nodes, 2, s->edges, 1, s->edges + 5, 3, s->edges + 2}};
    const DML_TENSOR_DESC *x = &TENSOR(FLOAT32, 4)->desc;
    set_operator(s, LAST, create_add(NULL));
    set_operator(s, SCAN,
                 create(OPERATOR(CUMULATIVE_SUMMATION, .InputTensor = x, .OutputTensor = x)));
    set_operator(s, FIRST, create_add(owned(TENSOR(FLOAT32, 4))));
    for (size_t i = 0; i < 2; i++) {
        s->edges[i] = (DML_GRAPH_EDGE_DESC){DML_GRAPH_EDGE_TYPE_INPUT, &s->inputs[i]};
        s->edges[5 + i] = (DML_GRAPH_EDGE_DESC){DML_GRAPH_EDGE_TYPE_OUTPUT, &s->outputs[i]};
    }
    for (size_t i = 0; i < 3; i++)
        s->edges[2 + i] = (DML_GRAPH_EDGE_DESC){DML_GRAPH_EDGE_TYPE_INTERMEDIATE, &s->between[i]};
}

static void finish(sample *s)
{
    for (size_t i = 0; i < DRX_COUNT(s->ops); i++)
        drx_operator_release(s->ops[i]);
    memset(s, 0, sizeof *s);
}

static const float xs[] = {100, 200, 300, 400}, ws[] = {10, 20, 30, 40};
static const float ys[] = {111, 233, 366, 510};

/* Records a dispatchable with a temporary buffer of its own. */
static void record(drx_list *list, drx_dispatchable *target, uint32_t output_count,
                   const DML_BINDING_DESC inputs[2], const DML_BINDING_DESC *outputs,
                   const DML_BINDING_DESC *persistent)
{
    DML_BINDING_PROPERTIES sizes;
    drx_binding_table *table;
    assert_ok(drx_dispatchable_binding_properties(target, &sizes));
    drx_buffer *temporary = test_buffer(NULL, sizes.TemporaryResourceSize + 4);
    assert_ok(drx_binding_table_create(target, &table));
    assert_ok(drx_binding_table_bind_inputs(table, 2, inputs));
    assert_ok(drx_binding_table_bind_outputs(table, output_count, outputs));
    assert_ok(drx_binding_table_bind_temporary(
        table, &(DML_BINDING_DESC)BUFFER(temporary, sizes.TemporaryResourceSize)));
    assert_ok(drx_binding_table_bind_persistent(table, persistent));
    assert_ok(drx_list_record(list, table));
    drx_binding_table_release(table);
    drx_buffer_release(temporary);
}

static void one_initializer_serves_a_fused_and_an_unfused_graph(void **state)
{
    sample s;
    start(&s);
    drx_dispatchable *graphs[2], *initializer;
    assert_ok(drx_operator_graph_compile(test_device(), &s.desc, NULL, &graphs[0]));
    s.numbers[3] = 5;
    assert_ok(drx_operator_graph_compile(
        test_device(), &s.desc, DRX_DESC(drx_operator_compile_desc, .flags = DRX_OPERATOR_UNFUSED),
        &graphs[1]));
    finish(&s);
    assert_non_null(strstr(drx_dispatchable_plan(graphs[0]), "folded: scan\n"));
    assert_null(strstr(drx_dispatchable_plan(graphs[1]), "folded"));
    assert_ok(drx_initializer_create(test_device(), 2, graphs, &initializer));

    drx_buffer *x = test_buffer(xs, sizeof xs), *w = test_buffer(ws, sizeof ws);
    drx_buffer *kept[] = {test_buffer(NULL, 256), test_buffer(NULL, 256)};
    const DML_BINDING_DESC persistent[] = {BUFFER(kept[0], 256), BUFFER(kept[1], 256)};
    const DML_BUFFER_BINDING weights[] = {{0}, {drx_buffer_as_dml(w), 0, sizeof ws}};
    const DML_BINDING_DESC array = {DML_BINDING_TYPE_BUFFER_ARRAY,
                                    &(DML_BUFFER_ARRAY_BINDING){2, weights}};
    drx_list *list = test_list();
    record(list, initializer, 2, (DML_BINDING_DESC[]){array, array}, persistent, NULL);
    test_submit(list);
    assert_ok(drx_buffer_write(w, 0, xs, sizeof xs));
    for (size_t i = 0; i < 2; i++) {
        list = test_list();
        record(list, graphs[i], 1, (DML_BINDING_DESC[]){BUFFER(x, 16), {0}},
               &(DML_BINDING_DESC)BUFFER(w, 16), &persistent[i]);
        test_submit(list);
        assert_buffer_equal(w, (float[]){ys[0], ys[1], ys[2], ys[3] + (float)i}, sizeof ys);
        drx_dispatchable_release(graphs[i]);
        drx_buffer_release(kept[i]);
    }
    drx_dispatchable_release(initializer);
    drx_buffer_release(x);
    drx_buffer_release(w);
}

static void check_short_form(sample *s, const char *input, const char *output)
{
    drx_function *function;
    assert_ok(drx_function_create(test_device(),
                                  DRX_DESC(drx_function_desc, .graph = &s->desc,
                                           DRX_BINDINGS({"w", .data = ws, .size = sizeof ws})),
                                  &function));
    drx_buffer *x = test_buffer(xs, sizeof xs), *y = test_buffer(NULL, sizeof ys);
    drx_list *list = test_list();
    assert_fails(drx_list_call(list, function,
                               DRX_DESC(drx_call_desc,
                                        DRX_BINDINGS({input, .buffer = x}, {output, .buffer = x}))),
                 DRX_INVALID_ARGUMENT, "does not run in place");
    assert_ok(drx_list_call(
        list, function,
        DRX_DESC(drx_call_desc, DRX_BINDINGS({input, .buffer = x}, {output, .buffer = y}))));
    drx_function_release(function);
    test_submit(list);
    assert_buffer_equal(y, ys, sizeof ys);
    drx_buffer_release(x);
    drx_buffer_release(y);
}

static void the_short_form_binds_by_the_edges_names(void **state)
{
    sample s;
    start(&s);
    check_short_form(&s, "x", "y");
    s.outputs[0].Name = "x";
    check_short_form(&s, "Inputs[0]", "Outputs");
    finish(&s);
}

static void refuse(sample *s, const char *message)
{
    drx_dispatchable *graph;
    assert_fails(drx_operator_graph_compile(test_device(), &s->desc, NULL, &graph),
                 DRX_INVALID_ARGUMENT, message);
    assert_null(graph);
    finish(s);
}

#define REFUSE(change, message) (start(&s), (change), refuse(&s, message))

static void malformed_descs_are_refused(void **state)
{
    sample s;
    REFUSE(s.desc.NodeCount = 0, "graph: NodeCount is 0");
    REFUSE(s.desc.InputCount = UINT32_MAX, "InputCount is 4294967295");
    REFUSE(s.desc.InputCount = 1 << 24, "InputCount is 16777216; it must be from 0 to 262144");
    REFUSE(s.desc.OutputCount = 1 << 24, "OutputCount is 16777216; it must be from 1 to 262144");
    REFUSE(s.desc.InputEdges = NULL, "InputEdges is NULL");
    REFUSE(s.nodes[1].Type = DML_GRAPH_NODE_TYPE_INVALID, "Nodes[1]: Type is 0");
    REFUSE(s.nodes[1].Desc = NULL, "Nodes[1]: Desc is NULL");
    REFUSE(s.operators[2].Operator = (void *)s.ops[2], "Nodes[2]: Operator does not come from");
    REFUSE(s.constant.Data = NULL, "Nodes[3]: Data is NULL");
    REFUSE(s.edges[3] = s.edges[0], "IntermediateEdges[1]: Type is 1");
    REFUSE(s.edges[5].Desc = NULL, "OutputEdges[0]: Desc is NULL");
    REFUSE(s.inputs[1].GraphInputIndex = 2, "InputEdges[1]: GraphInputIndex is 2");
    REFUSE(s.inputs[0].ToNodeIndex = 4, "ToNodeIndex is 4");
    REFUSE(s.inputs[0].ToNodeIndex = CONSTANT, "a constant, which has no inputs");
    REFUSE(s.inputs[0].ToNodeInputIndex = 2, "ToNodeInputIndex is 2");
    REFUSE(s.between[0].FromNodeIndex = 4, "FromNodeIndex is 4");
    REFUSE(s.between[0].FromNodeOutputIndex = 1, "FromNodeOutputIndex is 1");
    REFUSE(s.between[1].FromNodeOutputIndex = 1, "FromNodeOutputIndex is 1");
    REFUSE(s.outputs[0].GraphOutputIndex = 1, "GraphOutputIndex is 1");
}

static void directmls_rules_hold(void **state)
{
    sample s;
    const DML_TENSOR_DESC *x = &TENSOR(FLOAT32, 4)->desc;
    REFUSE(s.between[0].FromNodeIndex = SCAN, "a graph may have no cycle");
    REFUSE(s.between[1].FromNodeIndex = SCAN, "no edge leaves ELEMENT_WISE_ADD#2");
    REFUSE(s.desc.InputEdgeCount = 1, "BTensor of ELEMENT_WISE_ADD#2 has no edge");
    REFUSE(s.inputs[0].ToNodeInputIndex = 1, "BTensor of ELEMENT_WISE_ADD#0 already has an edge");
    REFUSE(s.desc.OutputCount = 2, "output 1 has no edge");
    REFUSE(s.desc.OutputEdgeCount = 2, "output 0 already has an edge");
    REFUSE(s.inputs[1].GraphInputIndex = 0, "all readers of input 0 must have that flag, or none");
    REFUSE(s.constant.DataSize = 15, "constant#3 has a DataSize of 15");
    REFUSE(set_operator(&s, LAST, create_add(owned(TENSOR(FLOAT32, 4)))), "is OWNED_BY_DML, so");
    REFUSE(set_operator(&s, LAST, create_add(STRIDED_TENSOR(FLOAT32, UINTS(2), 4))),
           "TotalTensorSizeInBytes is 16 for OutputTensor of scan and 28");
    REFUSE(set_operator(&s, LAST,
                        create(OPERATOR(MEAN_VARIANCE_NORMALIZATION1, .InputTensor = x,
                                        .OutputTensor = x, .AxisCount = 1, .Axes = UINTS(0)))),
           "created without ScaleTensor");
}

/* A walk by recursion would overflow the stack, and one pass for each node would take minutes. */
static void a_very_deep_graph_compiles(void **state)
{
    enum { COUNT = 100000 };
    const DML_TENSOR_DESC *x = &TENSOR(FLOAT32, 4)->desc;
    drx_operator *copy = create(OPERATOR(ELEMENT_WISE_IDENTITY, x, x, NULL));
    const DML_OPERATOR_GRAPH_NODE_DESC node = {drx_operator_as_dml(copy), NULL};
    static DML_GRAPH_NODE_DESC nodes[COUNT];
    static DML_INTERMEDIATE_GRAPH_EDGE_DESC between[COUNT];
    static DML_GRAPH_EDGE_DESC edges[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        nodes[i] = (DML_GRAPH_NODE_DESC){DML_GRAPH_NODE_TYPE_OPERATOR, &node};
        between[i] = (DML_INTERMEDIATE_GRAPH_EDGE_DESC){.FromNodeIndex = i + 1, .ToNodeIndex = i};
        edges[i] = (DML_GRAPH_EDGE_DESC){DML_GRAPH_EDGE_TYPE_INTERMEDIATE, &between[i]};
    }
    const DML_GRAPH_EDGE_DESC in = {DML_GRAPH_EDGE_TYPE_INPUT,
                                    &(DML_INPUT_GRAPH_EDGE_DESC){.ToNodeIndex = COUNT - 1}};
    const DML_GRAPH_EDGE_DESC out = {DML_GRAPH_EDGE_TYPE_OUTPUT, &(DML_OUTPUT_GRAPH_EDGE_DESC){0}};
    const DML_GRAPH_DESC desc = {1, 1, COUNT, nodes, 1, &in, 1, &out, COUNT - 1, edges};
    drx_dispatchable *graph;
    assert_ok(drx_operator_graph_compile(test_device(), &desc, NULL, &graph));
    const char *steps = strstr(drx_dispatchable_plan(graph), "in each run:\n");
    assert_non_null(strstr(steps, "reads Inputs[0][0:16]"));
    assert_null(strstr(steps, "temporary"));
    drx_dispatchable_release(graph);
    drx_operator_release(copy);
}

static void blocks_never_overlap_and_gaps_close(void **state)
{
    enum { SLOTS = 32, LARGEST = 1000 };
    drx_block_heap heap = {0};
    drx_block *held[SLOTS] = {0};
    uint64_t seed = 1;
    for (int turn = 0; turn < 20000; turn++) {
        size_t slot = test_random(&seed) % SLOTS;
        if (held[slot])
            drx_block_give(&heap, held[slot]);
        uint64_t size = test_random(&seed) % LARGEST + 1;
        const drx_block *a = held[slot] = drx_block_take(&heap, size);
        assert_true(a->size == size && a->offset + size <= heap.size);
        for (size_t i = 0; i < SLOTS; i++)
            if (held[i] && i != slot)
                assert_true(held[i]->offset >= a->offset + size ||
                            held[i]->offset + held[i]->size <= a->offset);
    }
    assert_true(heap.size <= (uint64_t)SLOTS * LARGEST);
    for (size_t i = 0; i < SLOTS; i++)
        drx_block_give(&heap, held[i]);
    assert_int_equal(drx_block_take(&heap, heap.size)->offset, 0);
    drx_arena_free(&heap.arena);
}

static void leases_that_meet_in_time_never_overlap(void **state)
{
    /* A heap would put the third above the second, and need 7. */
    drx_lease few[] = {{1, 0, 1, .owner = 0}, {2, 1, 2, .owner = 1}, {4, 2, 3, .owner = 2}};
    assert_int_equal(drx_leases_pack(few, DRX_COUNT(few)), 6);

    drx_lease many[300];
    uint64_t seed = 1;
    for (uint32_t i = 0; i < DRX_COUNT(many); i++) {
        many[i] = (drx_lease){test_random(&seed) % 100 + 1, i, i, .owner = i};
        many[i].last += test_random(&seed) % 20;
    }
    uint64_t bytes = drx_leases_pack(many, DRX_COUNT(many));
    for (const drx_lease *a = many; a < many + DRX_COUNT(many); a++) {
        assert_true(a->first == a->owner && a->offset + a->size <= bytes);
        for (const drx_lease *b = many; b < a; b++)
            assert_true(a->first > b->last || b->first > a->last ||
                        a->offset >= b->offset + b->size || b->offset >= a->offset + a->size);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(one_initializer_serves_a_fused_and_an_unfused_graph),
        TEST(the_short_form_binds_by_the_edges_names),
        TEST(malformed_descs_are_refused),
        TEST(directmls_rules_hold),
        TEST(a_very_deep_graph_compiles),
        TEST(blocks_never_overlap_and_gaps_close),
        TEST(leases_that_meet_in_time_never_overlap),
    };
    return RUN_TESTS(tests);
}
