/* Operators and their graphs, checked and planned for an invented GPU. The driver gets no kernel.
 */
#include "descs.h"

#include "gpu/handles.h"
#include "ml/dispatchable.h"

enum { MAX_NODES = 8, MAX_EDGES = MAX_NODES * MAX_PORTS, MAX_CONSTANT_BYTES = 1 << 16 };

static drx_device *device; /* NULL under the other targets, which get the real functions */
static drx_matrix_units matrices;
static drx_plan planned;
static bool compiles_kernels; /* for few inputs, since it is slow */

const drx_device_info *ORIGINAL(drx_device_get_info)(const drx_device *self);
const drx_matrix_units *ORIGINAL(drx_device_matrices)(const drx_device *self);
drx_status ORIGINAL(drx_program_create)(drx_device *self, drx_plan *plan, drx_program **out);

/* NOLINTBEGIN(misc-use-internal-linkage) */
const drx_device_info *REPLACEMENT(drx_device_get_info)(const drx_device *self)
{
    static drx_device_info info;
    if (!self || !device)
        return ORIGINAL(drx_device_get_info)(self);
    info = *ORIGINAL(drx_device_get_info)(self);
    info.features = UINT64_MAX;
    if (matrices.wave_size) {
        info.kind = DRX_DEVICE_DISCRETE;
        info.min_wave_size = info.max_wave_size = matrices.wave_size;
    }
    return &info;
}

const drx_matrix_units *REPLACEMENT(drx_device_matrices)(const drx_device *self)
{
    return device ? &matrices : ORIGINAL(drx_device_matrices)(self);
}

drx_status REPLACEMENT(drx_program_create)(drx_device *self, drx_plan *plan, drx_program **out)
{
    if (!device)
        return ORIGINAL(drx_program_create)(self, plan, out);
    planned = *plan;
    *plan = (drx_plan){0};
    *out = NULL;
    return DRX_OK;
}
/* NOLINTEND(misc-use-internal-linkage) */

static drx_operator_compile_desc start(maker *from)
{
    static const drx_matrix_units choices[] = {
        {0},
        {.packed_dots = true, .wave_size = 32},
        {true, 32, {16, 16, 16}, {16, 16, 32}, false, false, {0}, 0, 0},
        {true, 32, {16, 16, 16}, {16, 16, 32}, true, true, {32, 32, 16}, 32 | 64 | 128 | 256, 512},
    };
    device = fuzz_device();
    matrices = choices[take(from, DRX_COUNT(choices))];
    drx_operator_compile_desc desc = {.struct_size = sizeof desc, .flags = take(from, 2)};
    uint32_t byte = take(from, 256);
    desc.execution_flags = byte % 8;
    compiles_kernels = byte >= 240;
    make_model(from);
    return desc;
}

/* Each step keeps within what the caller must bind. */
static void check_ranges(const drx_dispatchable *compiled)
{
    for (size_t i = 0; i < planned.steps.count; i++) {
        const drx_plan_step *step = &planned.steps.items[i];
        EXPECT(step->range_count <= DRX_PLAN_MAX_RANGES);
        for (uint32_t r = 0; r < step->range_count; r++) {
            const drx_plan_range *range = &step->ranges[r];
            if (range->slot < drx_port_count(compiled))
                EXPECT(drx_range_fits(range->offset, range->size,
                                      compiled->ports[range->slot].operand.total_bytes));
        }
    }
}

static void check_kernels(void)
{
    for (size_t i = 0; i < planned.kernels.count; i++) {
        const drx_plan_kernel *kernel = &planned.kernels.items[i];
        const drx_shader_desc *desc =
            DRX_DESC(drx_shader_desc, .language = DRX_LANGUAGE_GLSL, .path = kernel->name,
                     .source = kernel->source, .flags = DRX_SHADER_NO_CACHE);
        drx_shader *shader;
        EXPECT(drx_shader_compile(desc, &shader) == DRX_OK);
        drx_shader_release(shader);
    }
}

static void finish(drx_dispatchable *compiled)
{
    if (compiled)
        check_ranges(compiled);
    if (compiles_kernels)
        check_kernels();
    drx_plan_free(&planned);
    drx_dispatchable_release(compiled);
}

void fuzz_operator(const uint8_t *data, size_t size)
{
    maker from = {.data = data, .size = size};
    const drx_operator_compile_desc desc = start(&from);
    made_operator made;
    make_operator(&from, &made);
    drx_operator *op;
    drx_dispatchable *compiled = NULL;
    if (drx_operator_create(&made.desc, &op) == DRX_OK)
        EXPECT(drx_operator_compile(device, op, &desc, &compiled) != DRX_INTERNAL_ERROR);
    finish(compiled);
    drx_operator_release(op);
    maker_free(&from);
}

typedef struct value {
    const DML_BUFFER_TENSOR_DESC *tensor;
    uint32_t node, output;
    bool read;
} value;

typedef struct sketch {
    DML_GRAPH_DESC desc;
    DML_GRAPH_NODE_DESC nodes[MAX_NODES + MAX_EDGES];
    DML_GRAPH_EDGE_DESC inputs[MAX_EDGES], outputs[MAX_EDGES], between[MAX_EDGES];
    value values[MAX_EDGES];
    uint32_t value_count;
} sketch;

/* The three kinds of edge have their indices first, and then a name. */
static DML_GRAPH_EDGE_DESC make_edge(maker *from, DML_GRAPH_EDGE_TYPE type, const uint32_t at[4])
{
    uint32_t *edge = maker_alloc(from, 1, sizeof(DML_INTERMEDIATE_GRAPH_EDGE_DESC));
    uint32_t count = type == DML_GRAPH_EDGE_TYPE_INTERMEDIATE ? 4 : 3, wrong = take(from, 256);
    for (uint32_t i = 0; i < count; i++)
        edge[i] = wrong == 255 - i ? take_number(from) : at[i];
    return (DML_GRAPH_EDGE_DESC){wrong == 250 ? take(from, 5) : type, edge};
}

static value add_constant(maker *from, sketch *graph, size_t size)
{
    DML_CONSTANT_DATA_GRAPH_NODE_DESC *node = maker_alloc(from, 1, sizeof *node);
    node->DataSize = take_or(from, (uint32_t)size) % (MAX_CONSTANT_BYTES + 1);
    node->Data = maker_alloc(from, node->DataSize, 1);
    graph->nodes[graph->desc.NodeCount] = (DML_GRAPH_NODE_DESC){DML_GRAPH_NODE_TYPE_CONSTANT, node};
    return (value){.node = graph->desc.NodeCount++};
}

/* Feeds an input from a result that has its type and size, a constant, or an input of the graph. */
static void feed(maker *from, sketch *graph, const DML_BUFFER_TENSOR_DESC *tensor, uint32_t node,
                 uint32_t input)
{
    uint32_t how = take(from, 8), skip = how == 5;
    uint64_t bytes = tensor->TotalTensorSizeInBytes;
    value constant, *source = NULL;
    for (uint32_t i = graph->value_count; how < 6 && !source && i-- > 0;) {
        const DML_BUFFER_TENSOR_DESC *given = graph->values[i].tensor;
        bool fits = given->DataType == tensor->DataType && given->TotalTensorSizeInBytes == bytes;
        if (take_or(from, fits) && !skip--)
            source = &graph->values[i];
    }
    if (how == 6 && bytes <= MAX_CONSTANT_BYTES) {
        constant = add_constant(from, graph, bytes);
        source = &constant;
    }
    DML_GRAPH_DESC *desc = &graph->desc;
    if (source) {
        source->read = true;
        graph->between[desc->IntermediateEdgeCount++] =
            make_edge(from, DML_GRAPH_EDGE_TYPE_INTERMEDIATE,
                      (uint32_t[4]){source->node, source->output, node, input});
    } else {
        graph->inputs[desc->InputEdgeCount++] = make_edge(
            from, DML_GRAPH_EDGE_TYPE_INPUT, (uint32_t[4]){desc->InputCount++, node, input});
    }
}

/* NULL, and no node, where the desc is invalid. */
static drx_operator *add_node(maker *from, sketch *graph)
{
    made_operator made;
    make_operator(from, &made);
    drx_operator *op;
    if (drx_operator_create(&made.desc, &op) != DRX_OK)
        return NULL;
    DML_OPERATOR_GRAPH_NODE_DESC *node = maker_alloc(from, 1, sizeof *node);
    node->Operator = drx_operator_as_dml(op);
    uint32_t index = graph->desc.NodeCount++;
    graph->nodes[index] = (DML_GRAPH_NODE_DESC){DML_GRAPH_NODE_TYPE_OPERATOR, node};
    for (uint32_t i = 0; i < made.input_count; i++)
        if (made.inputs[i])
            feed(from, graph, made.inputs[i], index, i);
    for (uint32_t i = 0; i < made.output_count; i++) {
        if (!made.outputs[i])
            continue;
        graph->values[graph->value_count++] = (value){made.outputs[i], index, i, false};
        from->model = *made.outputs[i];
    }
    return op;
}

void fuzz_graph(const uint8_t *data, size_t size)
{
    maker from = {.data = data, .size = size};
    const drx_operator_compile_desc options = start(&from);
    sketch *graph = maker_alloc(&from, 1, sizeof *graph);
    DML_GRAPH_DESC *desc = &graph->desc;
    *desc = (DML_GRAPH_DESC){.Nodes = graph->nodes,
                             .InputEdges = graph->inputs,
                             .OutputEdges = graph->outputs,
                             .IntermediateEdges = graph->between};
    drx_operator *ops[MAX_NODES] = {0};
    for (size_t i = 0; i < MAX_NODES && from.size; i++)
        ops[i] = add_node(&from, graph);
    for (const value *each = graph->values; each < graph->values + graph->value_count; each++)
        if (take_or(&from, !each->read))
            graph->outputs[desc->OutputEdgeCount++] =
                make_edge(&from, DML_GRAPH_EDGE_TYPE_OUTPUT,
                          (uint32_t[4]){each->node, each->output, desc->OutputCount++});
    desc->InputCount = take_or(&from, desc->InputCount);
    desc->OutputCount = take_or(&from, desc->OutputCount);

    drx_dispatchable *compiled;
    EXPECT(drx_operator_graph_compile(device, desc, &options, &compiled) != DRX_INTERNAL_ERROR);
    finish(compiled);
    for (size_t i = 0; i < MAX_NODES; i++)
        drx_operator_release(ops[i]);
    maker_free(&from);
}
