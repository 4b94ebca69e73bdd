/* Lowering and linking nodes. An input has the source and, mostly, what DXC once made of it, which
 * then stands in for DXC. The two need not agree. */
#include "descs.h"

#include "graph/hlsl/compiles.h"
#include "graph/hlsl/front.h"
#include "shader/backend.h"
#include "shader/shader.h"

#include <directrix/d3d12_types.h>

#include <wchar.h>

/* An input's fields. CHOICES are the language's version, and then the graph's overrides. */
enum { CHOICES, SOURCE, CONTAINER, TREE, LAYOUTS, FIELD_COUNT };

/* An input that needs DXC takes as long as hundreds of the others. */
enum { DXC_RARITY = 32 };

static const drx_shader *any_node; /* where set, no node is compiled */

size_t mutate_nodes(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    drx_text fields[FIELD_COUNT] = {0};
    size_t count = fuzz_split(data, size, fields, FIELD_COUNT);
    fuzz_free(fields, count);
    if (count < FIELD_COUNT && seed % DXC_RARITY)
        return 1;
    return mutate_fields(data, size, room, seed);
}

drx_status ORIGINAL(drx_compile_lowered)(const drx_node_request *from, const drx_text *source,
                                         drx_shader **out);

/* NOLINTNEXTLINE(misc-use-internal-linkage) */
drx_status REPLACEMENT(drx_compile_lowered)(const drx_node_request *from, const drx_text *source,
                                            drx_shader **out)
{
    if (!any_node)
        return ORIGINAL(drx_compile_lowered)(from, source, out);
    *out = drx_shader_share(any_node);
    return DRX_OK;
}

static const wchar_t *widen(maker *from, const char *name)
{
    size_t length = strlen(name);
    wchar_t *wide = maker_alloc(from, length + 1, sizeof *wide);
    for (size_t i = 0; i < length; i++)
        wide[i] = (unsigned char)name[i];
    return wide;
}

static const drx_node_decl *take_node(maker *from, const drx_node_library *library)
{
    const drx_node_decl *node = drx_node_library_node(library, take(from, 8));
    return node ? node : drx_node_library_node(library, 0);
}

static D3D12_NODE_ID take_id(maker *from, const drx_node_library *library)
{
    const drx_node_id id = take_node(from, library)->id;
    return (D3D12_NODE_ID){widen(from, id.name), take_or(from, id.index)};
}

/* These two mostly give NULL, for no override. */
static const D3D12_NODE_ID *maybe_id(maker *from, const drx_node_library *library)
{
    D3D12_NODE_ID *id = take(from, 4) == 3 ? maker_alloc(from, 1, sizeof *id) : NULL;
    if (id)
        *id = take_id(from, library);
    return id;
}

static const void *maybe_numbers(maker *from, size_t count)
{
    uint32_t *numbers = take(from, 4) == 3 ? maker_alloc(from, count, sizeof *numbers) : NULL;
    for (size_t i = 0; numbers && i < count; i++)
        numbers[i] = take_number(from);
    return numbers;
}

static void take_output_overrides(maker *from, const drx_node_library *library,
                                  D3D12_NODE_OUTPUT_OVERRIDES *with)
{
    with->OutputIndex = take(from, 3);
    with->pNewName = maybe_id(from, library);
    with->pAllowSparseNodes = maybe_numbers(from, 1);
    with->pMaxRecords = maybe_numbers(from, 1);
    with->pMaxRecordsSharedWithOutputIndex = maybe_numbers(from, 1);
}

static void take_overrides(maker *from, const drx_node_library *library, D3D12_SHADER_NODE *node)
{
    const drx_node_decl *decl = take_node(from, library);
    D3D12_COMMON_COMPUTE_NODE_OVERRIDES *with = maker_alloc(from, 1, sizeof *with);
    with->pLocalRootArgumentsTableIndex = maybe_numbers(from, 1);
    with->pProgramEntry = maybe_numbers(from, 1);
    with->pNewName = maybe_id(from, library);
    with->pShareInputOf = maybe_id(from, library);
    with->NumOutputOverrides = take(from, 3);
    D3D12_NODE_OUTPUT_OVERRIDES *outputs =
        maker_alloc(from, with->NumOutputOverrides, sizeof *outputs);
    for (uint32_t i = 0; i < with->NumOutputOverrides; i++)
        take_output_overrides(from, library, &outputs[i]);
    with->pOutputOverrides = outputs;
    *node =
        (D3D12_SHADER_NODE){widen(from, decl->function), D3D12_NODE_OVERRIDES_TYPE_COMMON_COMPUTE,
                            .pCommonComputeNodeOverrides = with};
    if (!take_or(from, decl->launch == DRX_LAUNCH_BROADCASTING))
        return;
    D3D12_BROADCASTING_LAUNCH_OVERRIDES *all = maker_alloc(from, 1, sizeof *all);
    *all = (D3D12_BROADCASTING_LAUNCH_OVERRIDES){with->pLocalRootArgumentsTableIndex,
                                                 with->pProgramEntry,
                                                 with->pNewName,
                                                 with->pShareInputOf,
                                                 NULL,
                                                 NULL,
                                                 with->NumOutputOverrides,
                                                 outputs};
    all->pDispatchGrid = maybe_numbers(from, 3);
    all->pMaxDispatchGrid = maybe_numbers(from, 3);
    node->OverridesType = D3D12_NODE_OVERRIDES_TYPE_BROADCASTING_LAUNCH;
    node->pBroadcastingLaunchOverrides = all;
}

static const D3D12_WORK_GRAPH_DESC *take_graph(maker *from, const drx_node_library *library)
{
    if (!from->size || !drx_node_library_node(library, 0))
        return NULL;
    D3D12_WORK_GRAPH_DESC *desc = maker_alloc(from, 1, sizeof *desc);
    desc->Flags = take_or(from, !take(from, 2));
    desc->NumEntrypoints = take(from, 3);
    desc->NumExplicitlyDefinedNodes = take(from, 5);
    D3D12_NODE_ID *entries = maker_alloc(from, desc->NumEntrypoints, sizeof *entries);
    D3D12_NODE *nodes = maker_alloc(from, desc->NumExplicitlyDefinedNodes, sizeof *nodes);
    for (uint32_t i = 0; i < desc->NumEntrypoints; i++)
        entries[i] = take_id(from, library);
    for (uint32_t i = 0; i < desc->NumExplicitlyDefinedNodes; i++)
        take_overrides(from, library, &nodes[i].Shader);
    desc->pEntrypoints = entries;
    desc->pExplicitlyDefinedNodes = nodes;
    return desc;
}

static void check_graph(const drx_work_graph *graph)
{
    const drx_work_graph_info *info = drx_work_graph_get_info(graph);
    for (uint32_t i = 0; i < info->node_count; i++) {
        const drx_node_info *node = drx_work_graph_node(graph, i);
        EXPECT(drx_work_graph_find(graph, node->name, node->array_index) == node);
        for (uint32_t o = 0; o < node->output_count; o++) {
            const drx_node_output_info *output = drx_node_output(node, o);
            EXPECT(output->name && output->budget < node->output_count);
            for (uint32_t t = 0; t < output->target_count; t++)
                EXPECT(drx_work_graph_node(graph, output->targets[t])->record_size ==
                       output->record_size);
        }
    }
    D3D12_WORK_GRAPH_MEMORY_REQUIREMENTS needs;
    EXPECT(drx_work_graph_memory_requirements(graph, &needs) == DRX_OK);
    EXPECT(needs.MinSizeInBytes <= needs.MaxSizeInBytes);
}

/* With choices left over, a second graph grows from the first. */
static void link_nodes(maker *from, drx_node_library *library, const drx_work_graph *base)
{
    drx_work_graph *graph;
    const drx_work_graph_desc *desc =
        DRX_DESC(drx_work_graph_desc, .libraries = &library, .library_count = 1,
                 .nodes = take_graph(from, library), .base = base);
    if (drx_work_graph_create(NULL, desc, &graph) != DRX_OK)
        return;
    check_graph(graph);
    if (!base && from->size)
        link_nodes(from, library, graph);
    drx_work_graph_release(graph);
}

static drx_status no_include(void *user, const char *path, const void **data, uint64_t *size)
{
    return DRX_NOT_FOUND;
}

/* DXC runs in the helper process, where its own crashes and hangs are errors. */
static void lower(const drx_text *fields, bool has_outputs)
{
    static drx_shader *compiled;
    if (!compiled)
        compiled = fuzz_shader("values.hlsl");
    maker from = {.data = (const uint8_t *)fields[CHOICES].data, .size = fields[CHOICES].size};
    const drx_shader_desc *desc =
        DRX_DESC(drx_shader_desc, .path = "input.hlsl", .source = fields[SOURCE].data,
                 .language_version = take(&from, 2) ? 2018 : 2021, .include = no_include,
                 .flags = DRX_SHADER_16BIT_TYPES | DRX_SHADER_ISOLATE |
                          (has_outputs ? 0 : DRX_SHADER_NO_CACHE),
                 .time_limit_ms = 5000);
    drx_text entries[FIELD_COUNT - SOURCE] = {0};
    for (size_t i = 0; has_outputs && i < DRX_COUNT(entries); i++)
        drx_result_write(&(drx_result){.code = fields[SOURCE + i]}, &entries[i]);
    fuzz_plant(entries, has_outputs ? DRX_COUNT(entries) : 0);
    drx_node_library *library;
    if (drx_node_library_compile(desc, &library) == DRX_OK) {
        any_node = has_outputs ? compiled : NULL;
        link_nodes(&from, library, NULL);
        any_node = NULL;
    }
    drx_node_library_release(library);
    fuzz_plant(NULL, 0);
    fuzz_free(entries, DRX_COUNT(entries));
    maker_free(&from);
}

void fuzz_nodes(const uint8_t *data, size_t size)
{
    drx_text fields[FIELD_COUNT] = {0};
    size_t count = fuzz_split(data, size, fields, FIELD_COUNT);
    if (count > SOURCE)
        lower(fields, count == FIELD_COUNT);
    fuzz_free(fields, count);
}
