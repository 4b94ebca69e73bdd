/* Seeded random graphs against a model, at each size of memory.
 *
 * DRX_GRAPH_SEEDS=FIRST-LAST, or one number, runs those seeds in place of the usual ones. */
#include "graph/graphs.h"
#include "graph/random_hlsl.h"
#include "graph/random_model.h"

#include <inttypes.h>
#include <stdio.h>

enum { USUAL_SEEDS = 8, USUAL_DENSE_SEEDS = 1, THREADS_TO_RUN = 200000, OVERLOAD = 1000 };

typedef struct trial {
    uint64_t seed;
    random_graph plan;
    model model;
    drx_text source;
    drx_work_graph *graph;
    drx_graph_input inputs[MAX_NODES];
    uint32_t input_count;
    drx_text records[MAX_NODES];
    char names[MAX_NODES][32];
} trial;

static void choose_seeds(uint64_t usual, uint64_t *first, uint64_t *last)
{
    const char *text = getenv("DRX_GRAPH_SEEDS");
    char *end = NULL;
    *first = text ? strtoull(text, &end, 10) : 1;
    *last = !text ? usual : *end ? strtoull(end + 1, NULL, 10) : *first;
    assert_true(*first <= *last);
}

static trial *start_trial(uint64_t seed, bool dense)
{
    trial *t = calloc(1, sizeof *t);
    assert_non_null(t);
    t->seed = seed;
    t->model.graph = &t->plan;
    make_random_graph(&t->plan, seed, dense);
    put_graph(&t->source, &t->plan);
    assert_ok(drx_text_status(&t->source));
    print_message("seed %" PRIu64 ": %" PRIu32 " nodes\n", seed, t->plan.node_count);
    fflush(stdout);
    drx_work_graph_desc *desc = DRX_DESC(drx_work_graph_desc, .source = t->source.data);
    drx_status status = drx_work_graph_create(test_device(), desc, &t->graph);
    if (status != DRX_OK)
        fputs(t->source.data, stderr);
    assert_ok(status);
    return t;
}

/* Gives each entry one more record, and the model too. */
static void feed_entries(trial *t)
{
    t->input_count = 0;
    for (uint32_t i = 0; i < t->plan.node_count; i++) {
        const node *n = &t->plan.nodes[i];
        const family *f = &t->plan.families[n->family];
        if (!n->is_entry)
            continue;
        uint32_t id = (uint32_t)test_random(&t->plan.random), words[MAX_RECORD_WORDS];
        make_record(f, id, words);
        drx_text_append(&t->records[i], words, record_words(f) * sizeof *words);
        model_deliver(&t->model, i, id, n->recursion);

        drx_graph_input *input = &t->inputs[t->input_count++];
        snprintf(t->names[i], sizeof t->names[i], "F%u[%u]", n->family, n->array_index);
        input->node = t->names[i];
        input->records = f->empty ? NULL : t->records[i].data;
        input->count++;
    }
}

static void compare_node(const trial *t, uint32_t index, const uint32_t *found, drx_list *list)
{
    const node *n = &t->plan.nodes[index];
    char name[32];
    snprintf(name, sizeof name, "%c%u", n->is_sharer ? 'S' : 'F', n->family);
    const drx_node_info *info = drx_work_graph_find(t->graph, name, n->array_index);
    assert_non_null(info);
    const drx_node_stats_info *stats;
    assert_ok(drx_list_node_stats(list, t->graph, info->index, &stats));

    size_t at = (size_t)index * BUCKETS * 2;
    bool same = memcmp(found + at, t->model.tallies + at, sizeof *found * BUCKETS * 2) == 0;
    if (same && stats->records == t->model.records[index])
        return;
    fputs(t->source.data, stderr);
    fail_msg("seed %" PRIu64 ": node%" PRIu32 " has %s tallies, and %" PRIu64
             " records of %" PRIu64,
             t->seed, index, same ? "the right" : "wrong", stats->records, t->model.records[index]);
}

static void finish_trial(trial *t)
{
    drx_graph_run_desc *desc =
        DRX_DESC(drx_graph_run_desc, .inputs = t->inputs, .input_count = t->input_count,
                 .input_stride = sizeof *t->inputs);
    for (int size = 0; size < MEMORY_SIZES; size++) {
        print_message("  %" PRIu64 " bytes of records in at most %" PRIu64 " of memory\n",
                      t->model.bytes, graph_memory(t->graph, size));
        uint32_t found[TALLY_WORDS];
        drx_buffer *out = test_buffer(NULL, sizeof found);
        drx_list *list = run_graph(t->graph, desc, size, out);
        assert_ok(drx_buffer_read(out, 0, found, sizeof found));
        for (uint32_t i = 0; i < t->plan.node_count; i++)
            compare_node(t, i, found, list);
        drx_list_release(list);
        drx_buffer_release(out);
    }
    for (uint32_t i = 0; i < MAX_NODES; i++)
        drx_text_free(&t->records[i]);
    drx_text_free(&t->source);
    drx_work_graph_release(t->graph);
    free(t);
}

static void each_record_is_processed_once(void **state)
{
    uint64_t seed, last;
    for (choose_seeds(USUAL_SEEDS, &seed, &last); seed <= last; seed++) {
        trial *t = start_trial(seed, false);
        while (t->model.threads < THREADS_TO_RUN)
            feed_entries(t);
        finish_trial(t);
    }
}

static void workloads_a_thousand_times_their_memory(void **state)
{
    uint64_t seed, last;
    for (choose_seeds(USUAL_DENSE_SEEDS, &seed, &last); seed <= last; seed++) {
        trial *t = start_trial(seed, true);
        uint64_t bytes = OVERLOAD * graph_memory(t->graph, MEMORY_MIN);
        while (t->model.bytes < bytes)
            feed_entries(t);
        finish_trial(t);
    }
}

/* Keeps a change to the generator from quietly dropping a feature from the usual run. */
static void the_usual_seeds_use_every_feature(void **state)
{
    static const char *const features[] = {
        "ThreadNodeInputRecord",      "GroupNodeInputRecords",     "EmptyNodeInput",
        "NodeDispatchGrid",           "NodeMaxDispatchGrid",       "uint3 grid",
        "NodeMaxRecursionDepth",      "NodeShareInputOf",          "MaxRecordsSharedWith",
        ")] [NodeArraySize",          "AllowSparseNodes",          "UnboundedSparseNodes",
        "EmptyNodeOutputArray",       "FinishedCrossGroupSharing", "GetGroupNodeOutputRecords",
        "GetThreadNodeOutputRecords", "GroupIncrementOutputCount", "ThreadIncrementOutputCount",
    };
    drx_text all = {0};
    bool has_inner_entry = false;
    for (uint64_t seed = 1; seed <= USUAL_SEEDS; seed++) {
        random_graph plan;
        make_random_graph(&plan, seed, false);
        put_graph(&all, &plan);
        for (uint32_t i = 0; i < plan.node_count; i++)
            has_inner_entry |= plan.nodes[i].is_entry && plan.nodes[i].is_target;
    }
    assert_true(has_inner_entry);
    for (size_t i = 0; i < sizeof features / sizeof *features; i++) {
        if (!strstr(drx_text_string(&all), features[i]))
            fail_msg("no graph has %s", features[i]);
    }
    drx_text_free(&all);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_usual_seeds_use_every_feature),
        TEST(each_record_is_processed_once),
        TEST(workloads_a_thousand_times_their_memory),
    };
    return RUN_TESTS(tests);
}
