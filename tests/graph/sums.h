/* A graph with an entry of each launch mode. */
#ifndef DRX_TESTS_SUMS_H
#define DRX_TESTS_SUMS_H

#include "graph/graphs.h"

enum { SLOTS = 4, SPREAD = 5, MANY = 700 };

/* A record of Add puts its amount into its slot. One of Spread does so from each thread of its
 * grid, by way of Add. One of Tick counts in the last slot. */
static const char sums_source[] =
    "RWStructuredBuffer<uint> Out;\n"
    "Texture2D<float> Unused;\n"
    "struct Item { uint slot, amount; };\n"
    "struct Batch { uint slot; uint groups : SV_DispatchGrid; uint amount; };\n" BROADCASTING_NODE
    "[NodeMaxDispatchGrid(9, 1, 1)] [NumThreads(5, 1, 1)] void Spread(\n"
    "    DispatchNodeInputRecord<Batch> batch, [MaxRecords(5)] NodeOutput<Item> Add) {\n"
    "  ThreadNodeOutputRecords<Item> item = Add.GetThreadNodeOutputRecords(1);\n"
    "  item.Get().slot = batch.Get().slot;\n"
    "  item.Get().amount = batch.Get().amount;\n"
    "  item.OutputComplete();\n"
    "}\n" THREAD_NODE "[NodeIsProgramEntry] [NodeID(\"Add\")] void add_item(\n"
    "    ThreadNodeInputRecord<Item> item) {\n"
    "  InterlockedAdd(Out[item.Get().slot], item.Get().amount);\n"
    "}\n" COALESCING_NODE "[NumThreads(2, 1, 1)] void Tick([MaxRecords(7)] EmptyNodeInput ticks,\n"
    "    uint t : SV_GroupIndex) {\n"
    "  if (t == 0) InterlockedAdd(Out[3], ticks.Count());\n"
    "}\n";

#endif
