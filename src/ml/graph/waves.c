/* Sorts a run's steps into waves. Those of one wave are independent and share no memory, so a list
 * needs a barrier only between waves.
 *
 * Each step, in its turn, goes into the earliest wave that its inputs and a budget of memory allow.
 */
#include "base/error.h"
#include "ml/graph/dag.h"

enum {
    REACH = 8,             /* the waves that a step may go back, which keeps the time linear */
    SPARE_BYTES = 1 << 20, /* the budget is the peak of steps run one by one, plus this, */
    SPARE_PART = 4         /* or plus a quarter if that is more */
};

/* Steps and waves are counted from 1, so that 0 is none. */
typedef struct usage {
    uint32_t first_step, last_step;
    uint32_t written_wave, used_wave; /* the latest of each so far */
} usage;

typedef struct schedule {
    const drx_dag *dag;
    usage *usages;         /* by value */
    uint64_t *born, *dead; /* by step: the temporary bytes that it is first, and last, to use */
    uint64_t *held;        /* by wave: the temporary bytes in use */
    uint64_t budget, live;
    uint32_t last_wave;
} schedule;

static uint64_t temporary_bytes(const drx_dag_value *value)
{
    return value->port == DRX_DAG_NONE && !value->early ? value->bytes : 0;
}

static void find_budget(schedule *all, const drx_plan *plan)
{
    for (uint32_t s = 1; s <= plan->steps.count; s++) {
        const drx_plan_step *step = &plan->steps.items[s - 1];
        for (uint32_t r = 0; r < step->range_count; r++) {
            if (step->ranges[r].slot == DRX_PLAN_PARAMETER)
                continue;
            usage *use = &all->usages[step->ranges[r].slot];
            use->first_step = use->first_step ? use->first_step : s;
            use->last_step = s;
        }
    }
    for (size_t v = 0; v < all->dag->values.count; v++) {
        all->born[all->usages[v].first_step] += temporary_bytes(&all->dag->values.items[v]);
        all->dead[all->usages[v].last_step] += temporary_bytes(&all->dag->values.items[v]);
    }
    uint64_t live = 0, peak = 0;
    for (size_t s = 1; s <= plan->steps.count; s++) {
        peak = DRX_MAX(peak, live + all->born[s]);
        live += all->born[s] - all->dead[s];
    }
    all->budget = peak + DRX_MAX(peak / SPARE_PART, SPARE_BYTES);
}

/* The latest wave that must come before the step. */
static uint32_t awaited(const schedule *all, const drx_plan_step *step)
{
    uint32_t wave = 0;
    for (uint32_t r = 0; r < step->range_count; r++) {
        const drx_plan_range *range = &step->ranges[r];
        if (range->slot == DRX_PLAN_PARAMETER)
            continue;
        const usage *use = &all->usages[range->slot];
        wave = DRX_MAX(wave, range->access & DRX_ACCESS_WRITE ? use->used_wave : use->written_wave);
    }
    return wave;
}

static void note_uses(schedule *all, const drx_plan_step *step, uint32_t number, uint32_t wave)
{
    for (uint32_t r = 0; r < step->range_count; r++) {
        const drx_plan_range *range = &step->ranges[r];
        if (range->slot == DRX_PLAN_PARAMETER)
            continue;
        usage *use = &all->usages[range->slot];
        use->used_wave = DRX_MAX(use->used_wave, wave);
        if (range->access & DRX_ACCESS_WRITE)
            use->written_wave = wave;
        if (use->last_step != number)
            continue;
        use->last_step = 0;
        for (uint32_t later = use->used_wave + 1; later <= all->last_wave; later++)
            all->held[later] -= temporary_bytes(&all->dag->values.items[range->slot]);
    }
}

/* A new wave holds just what the step would hold by itself, so it is always within the budget. */
static uint32_t add_step(schedule *all, const drx_plan_step *step, uint32_t number)
{
    uint32_t after = awaited(all, step), wave = all->last_wave + 1;
    while (wave - 1 > after && wave + REACH > all->last_wave + 1 &&
           all->held[wave - 1] + all->born[number] <= all->budget)
        wave--;
    if (wave > all->last_wave)
        all->held[++all->last_wave] = all->live;
    for (uint32_t later = wave; later <= all->last_wave; later++)
        all->held[later] += all->born[number];
    all->live += all->born[number] - all->dead[number];
    note_uses(all, step, number, wave);
    return wave;
}

static drx_status sort_steps(schedule *all, drx_plan *plan, drx_arena *arena, bool *ends_wave)
{
    size_t count = plan->steps.count;
    uint32_t *waves = drx_arena_alloc(arena, count, sizeof *waves);
    uint32_t *next = drx_arena_alloc(arena, count + 2, sizeof *next); /* by wave: its next place */
    drx_plan_step *steps = drx_arena_copy(arena, plan->steps.items, count * sizeof *steps);
    if (!waves || !next || !steps)
        return drx_fail_memory();
    find_budget(all, plan);
    for (uint32_t s = 0; s < count; s++) {
        waves[s] = add_step(all, &steps[s], s + 1);
        next[waves[s] + 1]++;
    }
    for (uint32_t wave = 1; wave <= all->last_wave; wave++) {
        next[wave + 1] += next[wave];
        ends_wave[next[wave + 1] - 1] = true;
    }
    for (size_t s = 0; s < count; s++)
        plan->steps.items[next[waves[s]]++] = steps[s];
    return DRX_OK;
}

drx_status drx_dag_make_waves(const drx_dag *dag, drx_plan *run, bool *ends_wave)
{
    drx_arena arena = {0};
    size_t count = run->steps.count + 1;
    schedule all = {
        .dag = dag,
        .usages = drx_arena_alloc(&arena, dag->values.count, sizeof *all.usages),
        .born = drx_arena_alloc(&arena, count, sizeof *all.born),
        .dead = drx_arena_alloc(&arena, count, sizeof *all.dead),
        .held = drx_arena_alloc(&arena, count, sizeof *all.held),
    };
    drx_status status = all.usages && all.born && all.dead && all.held
                            ? sort_steps(&all, run, &arena, ends_wave)
                            : drx_fail_memory();
    drx_arena_free(&arena);
    return status;
}
