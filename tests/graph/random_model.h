/* What a random graph computes, by plain recursion: no pools, no steps and none of the library. */
#ifndef DRX_TESTS_RANDOM_MODEL_H
#define DRX_TESTS_RANDOM_MODEL_H

#include "graph/random_graph.h"

/* A record that is lost, repeated or changed alters a count or a sum of its node's tallies. */
typedef struct model {
    const random_graph *graph;
    uint32_t tallies[TALLY_WORDS];
    uint64_t records[MAX_NODES];
    uint64_t bytes, threads; /* of all the records, and all that ran */
} model;

static inline uint32_t mix(uint32_t a, uint32_t b)
{
    uint32_t h = (a ^ (b * 0x9E3779B9U)) * 0x85EBCA6BU + 0x27D4EB2FU;
    h = (h ^ (h >> 15)) * 0xC2B2AE35U;
    return h ^ (h >> 13);
}

static inline uint32_t grid_extent(const family *f, uint32_t id, uint32_t axis)
{
    uint32_t key = mix(id, 20 + axis);
    if (axis >= f->grid_components)
        return 1;
    return key % 16 ? 1 + key / 16 % f->max_grid[axis] : 0;
}

static inline void make_record(const family *f, uint32_t id, uint32_t *words)
{
    *words++ = id;
    for (uint32_t axis = 0; axis < f->grid_components; axis++)
        *words++ = grid_extent(f, id, axis);
    for (uint32_t i = 0; i < f->payload_words; i++)
        *words++ = id * (2 * i + 3);
    if (f->tracked)
        *words = 0;
}

static inline uint32_t digest(const family *f, uint32_t id)
{
    uint32_t sum = id;
    for (uint32_t i = 0; i < f->payload_words; i++)
        sum = sum * 31 ^ id * (2 * i + 3);
    return f->empty ? 0 : sum;
}

static inline void tally(model *m, uint32_t index, uint32_t key)
{
    uint32_t at = (index * BUCKETS + key % BUCKETS) * 2;
    m->tallies[at]++;
    m->tallies[at + 1] += mix(key, 1);
    m->threads++;
}

static inline void model_deliver(model *m, uint32_t index, uint32_t id, uint32_t levels);

static inline void model_send(model *m, uint32_t index, uint32_t i, uint32_t key, uint32_t levels)
{
    const node *nodes = m->graph->nodes;
    const output *o = &nodes[index].outputs[i];
    uint32_t k = mix(key, 10 + o->budget);
    bool one_each = o->by_group && nodes[index].launch == COALESCING;
    uint32_t count = mix(k, 2) % CERTAIN < o->odds ? 1 + mix(k, 3) % o->most : 0;
    uint32_t member = one_each ? 0 : mix(k, 5) % o->reach;
    if (o->paired && mix(k, 4) % 2 != (o->budget != i))
        return;

    const family *f = &m->graph->families[o->family];
    for (uint32_t j = 0; j < (one_each ? 1 : count); j++) {
        if (o->to_self && levels)
            model_deliver(m, index, mix(k, 100 + j), levels - 1);
        for (uint32_t to = f->first_node; !o->to_self && to < f->first_node + f->member_count; to++)
            if (nodes[to].array_index == member)
                model_deliver(m, to, mix(k, 100 + j), nodes[to].recursion);
    }
}

static inline void model_group(model *m, uint32_t index, uint32_t record_key,
                               const uint32_t group[3], uint32_t levels)
{
    const node *n = &m->graph->nodes[index];
    uint32_t group_key = mix(record_key, group[0] + 256 * group[1] + 65536 * group[2]);
    for (uint32_t t = 0; t < thread_count(n); t++) {
        uint32_t x = group[0] * n->threads[0] + t % n->threads[0];
        uint32_t y = group[1] * n->threads[1] + t / n->threads[0];
        uint32_t key = mix(group_key, x + 256 * y + 65536 * t);
        tally(m, index, key);
        for (uint32_t i = 0; i < n->output_count; i++) {
            if (!n->outputs[i].by_group || t == 0)
                model_send(m, index, i, n->outputs[i].by_group ? group_key : key, levels);
        }
    }
}

static inline void model_run(model *m, uint32_t index, uint32_t id, uint32_t levels)
{
    const node *n = &m->graph->nodes[index];
    const family *f = &m->graph->families[n->family];
    uint32_t key = mix(digest(f, id), index + 64 * levels);
    m->records[index]++;
    if (n->launch != BROADCASTING) {
        tally(m, index, key);
        for (uint32_t i = 0; i < n->output_count; i++)
            model_send(m, index, i, key, levels);
        return;
    }
    uint32_t grid[3];
    for (uint32_t axis = 0; axis < 3; axis++)
        grid[axis] = n->dynamic ? grid_extent(f, id, axis) : n->grid[axis];
    uint32_t groups = grid[0] * grid[1] * grid[2];
    for (uint32_t g = 0; g < groups; g++) {
        const uint32_t group[3] = {g % grid[0], g / grid[0] % grid[1], g / grid[0] / grid[1]};
        model_group(m, index, key, group, levels);
    }
    if (f->tracked && groups)
        tally(m, index, mix(key, groups * thread_count(n)));
}

/* One record arrives at a node that has `levels` of recursion left. */
static inline void model_deliver(model *m, uint32_t index, uint32_t id, uint32_t levels)
{
    const family *f = &m->graph->families[m->graph->nodes[index].family];
    m->bytes += record_words(f) * sizeof(uint32_t);
    model_run(m, index, id, levels);
    if (f->has_sharer && index == f->first_node)
        model_run(m, f->first_node + f->member_count, id, 0);
}

#endif
