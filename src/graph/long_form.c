/* D3D12's sequence: set a graph with its backing memory, then dispatch it. */
#include "base/desc.h"
#include "gpu/handles.h"
#include "graph/run.h"

#include <directrix/d3d12_types.h>

/* It holds a handle to each buffer. */
typedef struct setting {
    drx_list_setting head;
    drx_work_graph *graph;
    drx_slot memory;
    uint64_t bytes;
    drx_latch *latch;
    drx_local_table locals;
} setting;

static void release(drx_list_setting *head)
{
    setting *self = (setting *)head;
    drx_buffer_release(self->memory.buffer);
    drx_buffer_release(self->locals.start.buffer);
    drx_work_graph_unshare(self->graph);
    drx_free(self);
}

static drx_status resolve(const drx_work_graph *graph, const char *field, uint64_t address,
                          uint64_t size, drx_slot *out)
{
    drx_status status = address % 8
                            ? drx_fail(DRX_INVALID_ARGUMENT,
                                       "address 0x%" PRIx64 " must be a multiple of 8", address)
                            : drx_buffer_at(graph->device, address, size, &out->buffer);
    if (status != DRX_OK)
        return drx_annotate(status, "%s", field);
    out->offset = address - drx_buffer_address(out->buffer);
    return DRX_OK;
}

static drx_status check_record(const drx_node *node,
                               const D3D12_GPU_VIRTUAL_ADDRESS_RANGE_AND_STRIDE *table)
{
    for (uint32_t i = 0; i < node->decl.local_count; i++)
        if (node->decl.locals[i].kind == DRX_LOCAL_TABLE)
            return drx_fail(DRX_UNSUPPORTED,
                            "its local root signature has a descriptor table, and Directrix has no "
                            "descriptor heaps; use root descriptors, or drx_list_run_graph()");
    uint64_t stride = table->StrideInBytes, size = node->info.local_arguments_size;
    if (stride && (stride < size || stride % 8 || stride > UINT32_MAX))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "NodeLocalRootArgumentsTable's stride %" PRIu64
                        " must be 0, or a multiple of 8 that holds its %" PRIu64 " bytes",
                        stride, size);
    if (!table->StartAddress ||
        !drx_range_fits(node->info.local_arguments_index * stride, size, table->SizeInBytes))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "its %" PRIu64 " bytes of local root arguments are record %" PRIu32
                        ", and NodeLocalRootArgumentsTable has %" PRIu64 " bytes",
                        size, node->info.local_arguments_index,
                        table->StartAddress ? table->SizeInBytes : 0);
    return DRX_OK;
}

static drx_status set_locals(setting *self, const D3D12_GPU_VIRTUAL_ADDRESS_RANGE_AND_STRIDE *table)
{
    const drx_topology *topology = &self->graph->model->topology;
    for (size_t i = 0; i < topology->nodes.count; i++) {
        const drx_node *node = &topology->nodes.items[i];
        drx_status status = node->decl.local_count ? check_record(node, table) : DRX_OK;
        if (status != DRX_OK)
            return drx_annotate(status, "node '%s'", drx_id_name(node->decl.id).text);
    }
    self->locals.stride = table->StrideInBytes;
    return table->StartAddress
               ? resolve(self->graph, "NodeLocalRootArgumentsTable", table->StartAddress,
                         table->SizeInBytes, &self->locals.start)
               : DRX_OK;
}

/* Each run writes all of its state, so initialising takes no work. It is still insisted on, since
 * a program that leaves it out would fail on D3D12. */
static drx_status fill(setting *self, drx_list *list, const D3D12_SET_WORK_GRAPH_DESC *desc)
{
    const drx_work_graph *graph = self->graph;
    DRX_TRY(drx_work_graph_check_list(graph, list));
    DRX_TRY(drx_check_flags("D3D12_SET_WORK_GRAPH_DESC.Flags", (uint32_t)desc->Flags,
                            D3D12_SET_WORK_GRAPH_FLAG_INITIALIZE));
    self->bytes = desc->BackingMemory.SizeInBytes;
    if (self->bytes < graph->model->schedule.min_bytes)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "BackingMemory of %" PRIu64 " bytes is below its minimum, %" PRIu64,
                        self->bytes, graph->model->schedule.min_bytes);
    DRX_TRY(resolve(graph, "BackingMemory", desc->BackingMemory.StartAddress, self->bytes,
                    &self->memory));
    DRX_TRY(set_locals(self, &desc->NodeLocalRootArgumentsTable));
    DRX_TRY(drx_buffer_latch(self->memory.buffer, self->memory.offset, graph->number,
                             "a work graph's backing memory is not initialised",
                             "set it once with D3D12_SET_WORK_GRAPH_FLAG_INITIALIZE",
                             &self->latch));
    return desc->Flags ? drx_list_open_latch(list, self->latch) : DRX_OK;
}

drx_status drx_list_set_work_graph(drx_list *list, const D3D12_SET_WORK_GRAPH_DESC *desc)
{
    DRX_REQUIRE(list);
    DRX_REQUIRE(desc);
    DRX_TRY(drx_device_check(drx_list_device(list)));
    setting *self = DRX_NEW(setting);
    if (!self)
        return drx_fail_memory();
    self->head.release = release;
    drx_status status = drx_work_graph_identified(&desc->ProgramIdentifier, &self->graph);
    if (status == DRX_OK)
        status = fill(self, list, desc);
    if (status == DRX_OK) {
        drx_list_set(list, &self->head);
        return DRX_OK;
    }
    if (self->graph)
        drx_error_prefix("work graph '%s'", self->graph->model->info.name);
    release(&self->head);
    return status;
}

static drx_status add_cpu_input(drx_run *run, const D3D12_NODE_CPU_INPUT *input)
{
    return drx_run_add_input(run, (drx_input){.entry = input->EntrypointIndex,
                                              .count = input->NumRecords,
                                              .records = input->pRecords,
                                              .stride = input->RecordStrideInBytes});
}

static drx_status add_cpu_inputs(drx_run *run, const D3D12_MULTI_NODE_CPU_INPUT *all)
{
    uint64_t stride = all->NodeInputStrideInBytes;
    if (all->NumNodeInputs && !all->pNodeInputs)
        return drx_fail(DRX_INVALID_ARGUMENT, "pNodeInputs is NULL, but NumNodeInputs is not 0");
    if (stride % 8 || (stride && stride < sizeof *all->pNodeInputs))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "NodeInputStrideInBytes %" PRIu64
                        " must be 0, or a multiple of 8 that is at least %zu",
                        stride, sizeof *all->pNodeInputs);
    for (uint32_t i = 0; i < all->NumNodeInputs; i++) {
        D3D12_NODE_CPU_INPUT input;
        memcpy(&input, (const char *)all->pNodeInputs + i * stride, sizeof input);
        drx_status status = add_cpu_input(run, &input);
        if (status != DRX_OK)
            return drx_annotate(status, "pNodeInputs[%" PRIu32 "]", i);
    }
    return DRX_OK;
}

/* Records may lie beside the struct that points to them, so its whole buffer counts as read. */
static drx_status set_gpu_input(drx_run *run, const char *field, uint64_t address)
{
    _Static_assert(sizeof(D3D12_NODE_GPU_INPUT) == sizeof(D3D12_MULTI_NODE_GPU_INPUT), "one size");
    DRX_TRY(resolve(run->graph, field, address, sizeof(D3D12_NODE_GPU_INPUT), &run->gpu_input));
    drx_buffer *buffer = run->gpu_input.buffer;
    drx_status status = drx_sequence_use(run->sequence, (drx_slot){buffer, 0},
                                         drx_buffer_size(buffer), DRX_ACCESS_READ);
    drx_buffer_release(buffer); /* the list keeps it */
    return status;
}

static drx_status read_inputs(drx_run *run, const D3D12_DISPATCH_GRAPH_DESC *desc)
{
    switch (desc->Mode) {
    case D3D12_DISPATCH_MODE_NODE_CPU_INPUT:
        return add_cpu_input(run, &desc->NodeCPUInput);
    case D3D12_DISPATCH_MODE_MULTI_NODE_CPU_INPUT:
        return add_cpu_inputs(run, &desc->MultiNodeCPUInput);
    case D3D12_DISPATCH_MODE_NODE_GPU_INPUT:
        return set_gpu_input(run, "NodeGPUInput", desc->NodeGPUInput);
    case D3D12_DISPATCH_MODE_MULTI_NODE_GPU_INPUT:
        run->multi_node = true;
        return set_gpu_input(run, "MultiNodeGPUInput", desc->MultiNodeGPUInput);
    }
    return drx_fail(DRX_INVALID_ARGUMENT, "Mode %d is no D3D12_DISPATCH_MODE", (int)desc->Mode);
}

static drx_status record(drx_run *run, const setting *set, const D3D12_DISPATCH_GRAPH_DESC *desc)
{
    if (run->desc.inputs || run->desc.input_count || run->desc.memory)
        return drx_fail(DRX_INVALID_ARGUMENT, "drx_graph_run_desc: 'inputs' and 'memory' are for "
                                              "drx_list_run_graph() alone");
    run->memory = set->memory;
    run->bytes = set->bytes;
    run->latch = set->latch;
    run->locals = set->locals;
    DRX_TRY(read_inputs(run, desc));
    return drx_run_record(run);
}

drx_status drx_list_dispatch_graph(drx_list *list, const D3D12_DISPATCH_GRAPH_DESC *desc,
                                   const drx_graph_run_desc *run)
{
    DRX_REQUIRE(list);
    DRX_REQUIRE(desc);
    const setting *set = (const setting *)drx_list_get_setting(list);
    if (!set)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "the list has no work graph; call drx_list_set_work_graph() first");
    drx_run recorded;
    drx_status status = drx_run_begin(&recorded, list, set->graph, run);
    return drx_run_end(&recorded, status == DRX_OK ? record(&recorded, set, desc) : status);
}
