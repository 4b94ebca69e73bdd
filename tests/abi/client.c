/* A program built on the baseline's headers. It uses only what they declare, and prints results. */
#include <directrix/directrix.h>
#include <directrix/dml_types.h>

#include <stdio.h>
#include <stdlib.h>

static const char scale[] = "RWStructuredBuffer<uint> Values;\n"
                            "[[vk::constant_id(0)]] const uint Scale = 1;\n"
                            "[numthreads(4, 1, 1)]\n"
                            "void main(uint i : SV_DispatchThreadID) { Values[i] *= Scale; }\n";

static const char add[] = "RWStructuredBuffer<uint> Values;\n"
                          "struct Term { uint value; };\n"
                          "[Shader(\"node\")] [NodeLaunch(\"thread\")] [NodeIsProgramEntry]\n"
                          "void Add(ThreadNodeInputRecord<Term> term)\n"
                          "{ InterlockedAdd(Values[0], term.Get().value); }\n";

static drx_device *device;
static drx_buffer *values;
static drx_list *list;

static void check(drx_status status)
{
    if (status != DRX_OK) {
        fprintf(stderr, "%s\n", drx_last_error());
        exit(EXIT_FAILURE);
    }
}

static void finish(const char *name)
{
    uint32_t found[4];
    check(drx_list_submit(list, NULL));
    check(drx_list_reset(list));
    check(drx_buffer_read(values, 0, found, sizeof found));
    printf("%s: %u %u %u %u\n", name, found[0], found[1], found[2], found[3]);
}

static void run_kernel(void)
{
    const uint32_t ten = 10;
    drx_kernel *kernel;
    check(drx_kernel_create(
        device, DRX_DESC(drx_kernel_desc, .source = scale, DRX_CONSTANTS({"Scale", &ten, 4})),
        &kernel));
    const drx_shader *shader = drx_kernel_shader(kernel);
    const drx_resource_info *resource = drx_shader_resource(shader, 0);
    printf("%s: stride %u, group %u\n", resource->name, resource->stride,
           drx_shader_get_info(shader)->group_size[0]);
    check(drx_list_dispatch(
        list, kernel,
        DRX_DESC(drx_dispatch_desc, .threads = {4}, DRX_BINDINGS({"Values", .buffer = values}))));
    drx_kernel_release(kernel);
    finish("kernel");
}

static void run_operator(void)
{
    const DML_BUFFER_TENSOR_DESC layout = {.DataType = DML_TENSOR_DATA_TYPE_UINT32,
                                           .DimensionCount = 1,
                                           .Sizes = (const uint32_t[]){4},
                                           .TotalTensorSizeInBytes = 16};
    const DML_TENSOR_DESC tensor = {DML_TENSOR_TYPE_BUFFER, &layout};
    const DML_CUMULATIVE_SUMMATION_OPERATOR_DESC sum = {.InputTensor = &tensor,
                                                        .OutputTensor = &tensor};
    const DML_OPERATOR_DESC op = {DML_OPERATOR_CUMULATIVE_SUMMATION, &sum};
    drx_function *function;
    check(drx_function_create(device, DRX_DESC(drx_function_desc, .op = &op), &function));
    check(drx_list_call(list, function,
                        DRX_DESC(drx_call_desc, DRX_BINDINGS({"InputTensor", .buffer = values},
                                                             {"OutputTensor", .buffer = values}))));
    drx_function_release(function);
    finish("operator");
}

static void run_graph(void)
{
    const uint32_t terms[] = {2, 3};
    drx_work_graph *graph;
    check(drx_work_graph_create(device, DRX_DESC(drx_work_graph_desc, .source = add), &graph));
    check(drx_list_run_graph(list, graph,
                             DRX_DESC(drx_graph_run_desc, DRX_INPUTS({"Add", 2, .records = terms}),
                                      DRX_BINDINGS({"Values", .buffer = values}))));
    drx_work_graph_release(graph);
    finish("graph");
}

int main(void)
{
    const uint32_t start[] = {1, 2, 3, 4};
    check(drx_device_create(DRX_DESC(drx_device_desc, .timeout_ns = DRX_FOREVER), &device));
    check(drx_buffer_create(device, DRX_DESC(drx_buffer_desc, .size = sizeof start, .data = start),
                            &values));
    check(drx_list_create(device, &list));
    run_kernel();
    run_operator();
    run_graph();
    drx_list_release(list);
    drx_buffer_release(values);
    drx_device_release(device);
    return EXIT_SUCCESS;
}
