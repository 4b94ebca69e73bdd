/* A random graph as HLSL. Each thread tallies a key made of its record and its place in the grid,
 * and that key decides what it sends on. */
#ifndef DRX_TESTS_RANDOM_HLSL_H
#define DRX_TESTS_RANDOM_HLSL_H

#include "base/text.h"
#include "graph/random_graph.h"

#define put(...) drx_text_printf(text, __VA_ARGS__)

static inline void put_helpers(drx_text *text)
{
    put("RWStructuredBuffer<uint> Out;\n"
        "uint mix(uint a, uint b) {\n"
        "  uint h = (a ^ (b * 0x9E3779B9u)) * 0x85EBCA6Bu + 0x27D4EB2Fu;\n"
        "  h = (h ^ (h >> 15)) * 0xC2B2AE35u;\n"
        "  return h ^ (h >> 13);\n"
        "}\n"
        "void tally(uint node, uint key) {\n"
        "  uint at = (node * %d + key %% %d) * 2;\n"
        "  InterlockedAdd(Out[at], 1);\n"
        "  InterlockedAdd(Out[at + 1], mix(key, 1));\n"
        "}\n"
        "uint how_many(uint key, uint odds, uint most) {\n"
        "  return mix(key, 2) %% %d < odds ? 1 + mix(key, 3) %% most : 0;\n"
        "}\n"
        "uint extent(uint key, uint most) { return key %% 16 ? 1 + key / 16 %% most : 0; }\n",
        BUCKETS, BUCKETS, CERTAIN);
}

static inline void put_record(drx_text *text, const family *f, uint32_t index)
{
    put("struct %sR%u {\n  uint id;\n", f->tracked ? "[NodeTrackRWInputSharing] " : "", index);
    if (f->grid_components)
        put("  uint%u grid : SV_DispatchGrid;\n", f->grid_components);
    if (f->payload_words)
        put("  uint payload[%u];\n", f->payload_words);
    put("%s};\nR%u make%u(uint id) {\n  R%u r;\n  r.id = id;\n",
        f->tracked ? "  uint arrivals;\n" : "", index, index, index);
    for (uint32_t i = 0; i < f->grid_components; i++)
        put("  r.grid[%u] = extent(mix(id, %u), %u);\n", i, 20 + i, f->max_grid[i]);
    for (uint32_t i = 0; i < f->payload_words; i++)
        put("  r.payload[%u] = id * %u;\n", i, 2 * i + 3);
    put("%s  return r;\n}\nuint digest(R%u r) {\n  uint sum = r.id;\n",
        f->tracked ? "  r.arrivals = 0;\n" : "", index);
    for (uint32_t i = 0; i < f->payload_words; i++)
        put("  sum = sum * 31 ^ r.payload[%u];\n", i);
    put("  return sum;\n}\n");
}

static inline void put_attributes(drx_text *text, const node *n)
{
    static const char *const launches[] = {"broadcasting", "coalescing", "thread"};
    put("\n[Shader(\"node\")] [NodeLaunch(\"%s\")]\n", launches[n->launch]);
    if (n->is_sharer)
        put("[NodeID(\"S%u\")] [NodeShareInputOf(\"F%u\")]\n", n->family, n->family);
    else
        put("[NodeID(\"F%u\", %u)]\n", n->family, n->array_index);
    if (n->is_entry)
        put("[NodeIsProgramEntry]\n");
    if (n->recursion)
        put("[NodeMaxRecursionDepth(%u)]\n", n->recursion);
    if (n->launch != THREAD)
        put("[NumThreads(%u, %u, 1)]\n", n->threads[0], n->threads[1]);
    if (n->launch == BROADCASTING)
        put("[Node%sDispatchGrid(%u, %u, %u)]\n", n->dynamic ? "Max" : "", n->grid[0], n->grid[1],
            n->grid[2]);
}

/* Here and below, each parameter starts with a comma but for the first. */
static inline void put_separator(drx_text *text)
{
    put("%s\n    ", text->data[text->size - 1] == '(' ? "" : ",");
}

static inline void put_inputs(drx_text *text, const family *f, const node *n)
{
    if (n->launch != THREAD)
        put("uint t : SV_GroupIndex");
    if (n->launch == BROADCASTING)
        put(", uint3 group : SV_GroupID, uint2 place : SV_DispatchThreadID");
    if (f->empty && n->launch != COALESCING)
        return;
    put_separator(text);
    if (n->launch == COALESCING)
        put("[MaxRecords(%u)] ", n->max_input);
    if (f->empty)
        put("EmptyNodeInput input");
    else if (n->launch == BROADCASTING)
        put("%sDispatchNodeInputRecord<R%u> input", f->tracked ? "globallycoherent RW" : "",
            n->family);
    else
        put("%s<R%u> input",
            n->launch == THREAD ? "ThreadNodeInputRecord" : "GroupNodeInputRecords", n->family);
}

static inline void put_output(drx_text *text, const random_graph *graph, const node *n, uint32_t i)
{
    const output *o = &n->outputs[i];
    put_separator(text);
    if (o->budget == i)
        put("[MaxRecords(%u)] ", max_records(n, o));
    else
        put("[MaxRecordsSharedWith(o%u)] ", o->budget);
    put("[NodeID(\"F%u\", %u)] ", o->family, o->to_self ? n->array_index : 0);
    if (o->unbounded)
        put("[UnboundedSparseNodes] ");
    else if (o->is_array)
        put("%s[NodeArraySize(%u)] ", o->sparse ? "[AllowSparseNodes] " : "", o->reach);
    if (graph->families[o->family].empty)
        put("EmptyNodeOutput%s o%u", o->is_array ? "Array" : "", i);
    else
        put("NodeOutput%s<R%u> o%u", o->is_array ? "Array" : "", o->family, i);
}

static inline void put_keys(drx_text *text, const family *f, const node *n, uint32_t index)
{
    bool coalesces = n->launch == COALESCING;
    put("  bool live = %s;\n", coalesces ? "t < input.Count()" : "true");
    put("  uint record_key = 0;\n  if (live) record_key = mix(%s, %u + 64 * %s);\n",
        f->empty    ? "0"
        : coalesces ? "digest(input[t])"
                    : "digest(input.Get())",
        index, n->recursion ? "GetRemainingRecursionLevels()" : "0");
    if (n->launch == BROADCASTING)
        put("  uint group_key = mix(record_key, group.x + 256 * group.y + 65536 * group.z);\n"
            "  uint key = mix(group_key, place.x + 256 * place.y + 65536 * t);\n");
    else
        put("  uint key = record_key;\n");
    put("  if (live) tally(%u, key);\n", index);
    if (f->tracked)
        put("  InterlockedAdd(input.Get().arrivals, 1);\n"
            "  Barrier(input, DEVICE_SCOPE | GROUP_SYNC);\n"
            "  if (input.FinishedCrossGroupSharing()) {\n"
            "    if (t == 0) tally(%u, mix(record_key, input.Get().arrivals));\n"
            "  }\n",
            index);
}

/* How records fall into a coalescing group is not fixed, so its group calls send one for each. */
static inline void put_choice(drx_text *text, const node *n, uint32_t i)
{
    const output *o = &n->outputs[i];
    bool one_each = o->by_group && n->launch == COALESCING;
    put("    uint k = mix(%s, %u);\n", o->by_group && !one_each ? "group_key" : "key",
        10 + o->budget);
    if (one_each)
        put("    uint n = input.Count(), member = 0;\n");
    else
        put("    uint n = live ? how_many(k, %u, %u) : 0, member = mix(k, 5) %% %u;\n", o->odds,
            o->most, o->reach);
    if (o->paired)
        put("    if (mix(k, 4) %% 2 != %d) n = 0;\n", o->budget != i);
    if (o->sparse || o->to_self)
        put("    if (!o%u%s.IsValid()) n = 0;\n", i, o->is_array ? "[member]" : "");
}

static inline void put_sending(drx_text *text, const random_graph *graph, const node *n, uint32_t i)
{
    const output *o = &n->outputs[i];
    const char *scope = o->by_group ? "Group" : "Thread", *member = o->is_array ? "[member]" : "";
    if (graph->families[o->family].empty) {
        put("    o%u%s.%sIncrementOutputCount(n);\n", i, member, scope);
        return;
    }
    put("    %sNodeOutputRecords<R%u> sent = o%u%s.Get%sNodeOutputRecords(n);\n", scope, o->family,
        i, member, scope);
    if (!o->by_group)
        put("    for (uint j = 0; j < n; j++) sent.Get(j) = make%u(mix(k, 100 + j));\n", o->family);
    else if (n->launch == COALESCING)
        put("    if (t < n) sent[t] = make%u(mix(k, 100));\n", o->family);
    else
        put("    for (uint j = t; j < n; j += %u) sent[j] = make%u(mix(k, 100 + j));\n",
            thread_count(n), o->family);
    put("    sent.OutputComplete();\n");
}

static inline void put_node(drx_text *text, const random_graph *graph, uint32_t index)
{
    const node *n = &graph->nodes[index];
    const family *f = &graph->families[n->family];
    put_attributes(text, n);
    put("void node%u(", index);
    put_inputs(text, f, n);
    for (uint32_t i = 0; i < n->output_count; i++)
        put_output(text, graph, n, i);
    put(")\n{\n");
    put_keys(text, f, n, index);
    for (uint32_t i = 0; i < n->output_count; i++) {
        put("  {\n");
        put_choice(text, n, i);
        put_sending(text, graph, n, i);
        put("  }\n");
    }
    put("}\n");
}

static inline void put_graph(drx_text *text, const random_graph *graph)
{
    put_helpers(text);
    for (uint32_t i = 0; i < graph->family_count; i++) {
        if (!graph->families[i].empty)
            put_record(text, &graph->families[i], i);
    }
    for (uint32_t i = 0; i < graph->node_count; i++)
        put_node(text, graph, i);
}

#undef put

#endif
