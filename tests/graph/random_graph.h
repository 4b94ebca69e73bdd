/* A random work graph as plain data. random_hlsl.h writes it as shaders, and random_model.h works
 * out what they compute.
 *
 * A family is a node array, often of one node, with its record type. Outputs lead only to later
 * families, or back to their own node. */
#ifndef DRX_TESTS_RANDOM_GRAPH_H
#define DRX_TESTS_RANDOM_GRAPH_H

#include "support/harness.h"

enum {
    MAX_FAMILIES = 6,
    MAX_MEMBERS = 3,
    MAX_NODES = MAX_FAMILIES * (MAX_MEMBERS + 1),
    MAX_OUTPUTS = 4,
    MAX_RECORD_WORDS = 32,
    CERTAIN = 1024, /* odds are out of this */
    BUCKETS = 32,   /* a node's part of the result has this many pairs of a count and a sum */
    TALLY_WORDS = MAX_NODES * BUCKETS * 2,
};

typedef enum { BROADCASTING, COALESCING, THREAD } launch_mode;

/* A record is an id, the grid, the payload, then a count of arrivals if it is tracked. */
typedef struct family {
    launch_mode launch;
    bool empty, tracked;
    uint32_t grid_components, max_grid[3];
    uint32_t payload_words;
    uint32_t first_node, member_count;
    bool has_sharer; /* the node after its members, which reads the first member's input */
} family;

typedef struct output {
    uint32_t family;
    bool to_self, by_group;
    bool is_array, sparse, unbounded;
    uint32_t reach;      /* array indices below this are chosen */
    uint32_t odds, most; /* of a thread or group sending any records, and the most that it sends */
    uint32_t budget;     /* the output whose budget it draws on */
    bool paired;         /* it shares a budget, and a sender uses only one of the two */
} output;

typedef struct node {
    uint32_t family, array_index;
    launch_mode launch;
    bool is_sharer, is_entry, is_target, dynamic;
    uint32_t threads[2], grid[3], max_input;
    uint32_t recursion;
    output outputs[MAX_OUTPUTS];
    uint32_t output_count;
} node;

typedef struct random_graph {
    uint64_t random;
    family families[MAX_FAMILIES];
    node nodes[MAX_NODES];
    uint32_t family_count, node_count;
    bool dense; /* large records, sent whenever they may be */
} random_graph;

static inline uint32_t between(random_graph *graph, uint32_t low, uint32_t high)
{
    return low + (uint32_t)(test_random(&graph->random) % (high - low + 1));
}

static inline bool one_in(random_graph *graph, uint32_t n)
{
    return between(graph, 1, n) == 1;
}

static inline uint32_t record_words(const family *f)
{
    return f->empty ? 0 : 1 + f->grid_components + f->payload_words + f->tracked;
}

static inline uint32_t thread_count(const node *n)
{
    return n->threads[0] * n->threads[1];
}

/* What [MaxRecords] must allow. */
static inline uint32_t max_records(const node *n, const output *o)
{
    if (n->launch == COALESCING)
        return o->most * n->max_input;
    return o->by_group ? o->most : o->most * thread_count(n);
}

static inline node *add_node(random_graph *graph, launch_mode launch, uint32_t array_index)
{
    const family *f = &graph->families[graph->family_count];
    node *n = &graph->nodes[graph->node_count++];
    *n = (node){.family = graph->family_count,
                .array_index = array_index,
                .launch = launch,
                .dynamic = launch == BROADCASTING && f->grid_components && array_index != 2,
                .threads = {1, 1},
                .grid = {1, 1, 1},
                .max_input = 1};
    if (launch == THREAD)
        return n;
    n->threads[0] =
        graph->dense || one_in(graph, 3) ? between(graph, 16, 35) : between(graph, 1, 9);
    n->threads[1] = between(graph, 1, 2);
    if (launch == COALESCING)
        n->max_input = between(graph, graph->dense ? 16 : 1, thread_count(n));
    for (uint32_t axis = 0; launch == BROADCASTING && axis < 3; axis++)
        n->grid[axis] = n->dynamic ? f->max_grid[axis] : between(graph, 1, axis ? 2 : 3);
    return n;
}

static inline void choose_record(random_graph *graph, family *f)
{
    f->empty = !graph->dense && one_in(graph, 5);
    if (f->empty)
        return;
    f->payload_words = graph->dense ? between(graph, 20, 24) : between(graph, 0, 2);
    if (f->launch == BROADCASTING && !one_in(graph, 3))
        f->grid_components = between(graph, 1, 3);
    for (uint32_t axis = 0; axis < 3; axis++)
        f->max_grid[axis] = axis < f->grid_components ? between(graph, 2, axis ? 2 : 5) : 1;
    f->tracked = f->launch == BROADCASTING && one_in(graph, 2);
}

static inline void add_family(random_graph *graph, bool is_last)
{
    family *f = &graph->families[graph->family_count];
    /* A thread node may send only 128 bytes. */
    f->launch = between(graph, BROADCASTING, graph->dense && !is_last ? COALESCING : THREAD);
    choose_record(graph, f);
    f->first_node = graph->node_count;
    f->member_count = !graph->dense && one_in(graph, 3) ? between(graph, 2, MAX_MEMBERS) : 1;
    f->has_sharer = !graph->dense && !f->empty && !f->tracked && one_in(graph, 4);

    uint32_t gap = one_in(graph, 2) ? 2 : 0;
    for (uint32_t i = 0, index = 0; i < f->member_count; i++) {
        node *n = add_node(graph, f->launch, index);
        if (!graph->dense && !f->has_sharer && one_in(graph, 4))
            n->recursion = between(graph, 1, 3);
        index += 1 + between(graph, 0, gap);
    }
    if (f->has_sharer)
        add_node(graph, between(graph, BROADCASTING, THREAD), 0)->is_sharer = true;
    graph->family_count++;
}

/* D3D's limits on a node's output, counting a shared budget twice for simplicity. */
static inline bool outputs_fit(const random_graph *graph, const node *n)
{
    uint32_t records = 0, bytes = 0;
    for (const output *o = n->outputs; o < n->outputs + n->output_count; o++) {
        const family *f = &graph->families[o->family];
        uint32_t cost = f->empty ? 0 : max_records(n, o) * (1 + f->has_sharer);
        records += cost;
        bytes += cost * 4 * (record_words(f) + f->tracked);
    }
    return n->launch == THREAD ? records <= 8 && bytes <= 128 : records <= 256 && bytes <= 32768;
}

static inline void aim_output(random_graph *graph, output *o, uint32_t target)
{
    const family *f = &graph->families[target];
    uint32_t size = graph->nodes[f->first_node + f->member_count - 1].array_index + 1;
    o->family = target;
    o->is_array = !o->to_self && f->member_count > 1;
    o->sparse = o->is_array && (size > f->member_count || one_in(graph, 4));
    o->unbounded = o->sparse && one_in(graph, 2);
    o->reach = o->is_array ? size + o->sparse : 1;
}

/* The odds give each input record about two children, so that the work stays small. */
static inline void size_output(random_graph *graph, const node *n, output *o)
{
    o->by_group = n->launch != THREAD && one_in(graph, 2);
    o->most = o->by_group ? between(graph, graph->dense ? 64 : 1, 90) : between(graph, 1, 3);
    if (o->by_group && n->launch == COALESCING)
        o->most = 1;
    uint32_t senders = n->grid[0] * n->grid[1] * n->grid[2];
    if (n->launch == BROADCASTING && !o->by_group)
        senders *= thread_count(n);
    /* Empty records are all alike, so all of them would send nothing together. */
    bool always = graph->dense || (graph->families[n->family].empty && senders == 1);
    o->odds = always ? CERTAIN : (n->dynamic ? 8 : 4) * CERTAIN / (senders * (o->most + 1)) + 1;
}

static inline void add_output(random_graph *graph, node *n, uint32_t target, bool to_self)
{
    if (n->output_count == MAX_OUTPUTS)
        return;
    uint32_t index = n->output_count++;
    output *o = &n->outputs[index];
    output *before = index ? o - 1 : NULL;
    bool shares = before && !before->paired && !(n->launch == COALESCING && before->by_group) &&
                  one_in(graph, 2);
    if (shares) {
        *o = *before;
    } else {
        *o = (output){.budget = index};
        size_output(graph, n, o);
    }
    o->to_self = to_self;
    aim_output(graph, o, target);
    while (!shares && o->most > 1 && !outputs_fit(graph, n))
        o->most--;
    if (!outputs_fit(graph, n)) {
        n->output_count--;
        return;
    }
    if (shares)
        before->paired = o->paired = true;
    const family *f = &graph->families[target];
    for (uint32_t i = 0; !to_self && i < f->member_count; i++)
        graph->nodes[f->first_node + i].is_target = true;
}

static inline void connect_node(random_graph *graph, node *n)
{
    if (n->recursion)
        add_output(graph, n, n->family, true);
    if (!n->output_count)
        n->recursion = 0;
    for (uint32_t target = n->family + 1; target < graph->family_count; target++) {
        bool is_spine = target == n->family + 1 && !n->is_sharer && n->array_index == 0;
        if (is_spine || one_in(graph, 3))
            add_output(graph, n, target, false);
    }
}

/* D3D lets a shared input come from only one side. It lets no entry track its input, but Directrix
 * does. */
static inline void choose_entries(random_graph *graph)
{
    for (node *n = graph->nodes; n < graph->nodes + graph->node_count; n++) {
        bool is_shared = graph->families[n->family].has_sharer;
        n->is_entry = !n->is_sharer && (!n->is_target || (!is_shared && one_in(graph, 5)));
    }
}

static inline void make_random_graph(random_graph *graph, uint64_t seed, bool dense)
{
    *graph = (random_graph){.random = seed, .dense = dense};
    uint32_t families = dense ? 3 : between(graph, 3, MAX_FAMILIES);
    for (uint32_t i = 0; i < families; i++)
        add_family(graph, i + 1 == families);
    for (uint32_t i = 0; i < graph->node_count; i++)
        connect_node(graph, &graph->nodes[i]);
    choose_entries(graph);
}

#endif
