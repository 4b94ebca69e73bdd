/* Gives each value its place: a binding, the constants, the persistent buffer, or a part of the
 * temporary buffer from the first wave of steps that uses it to the last. */
#include "base/error.h"
#include "ml/graph/dag.h"
#include "ml/graph/heap.h"
#include "ml/graph/packing.h"

enum { ALIGNMENT = DML_TEMPORARY_BUFFER_ALIGNMENT };

typedef struct life {
    size_t end; /* the number of the last step that uses it, plus 1; 0 if none does */
    drx_block *block;
    drx_lease lease; /* by steps; it has no size outside the temporary buffer */
} life;

/* A plan, with an entry for each value. */
typedef struct phase {
    const drx_plan *plan;
    life *lives;
    drx_plan_place *places;
    const bool *ends_wave; /* by step; NULL where each is a wave */
} phase;

static drx_status start_phase(const drx_dag *dag, const drx_plan *plan, drx_arena *arena,
                              phase *out)
{
    *out = (phase){plan, drx_arena_alloc(arena, dag->values.count, sizeof *out->lives),
                   drx_arena_alloc(arena, dag->values.count, sizeof *out->places), NULL};
    if (!out->lives || !out->places)
        return drx_fail_memory();
    for (size_t s = 0; s < plan->steps.count; s++) {
        const drx_plan_step *step = &plan->steps.items[s];
        for (uint32_t r = 0; r < step->range_count; r++)
            if (step->ranges[r].slot != DRX_PLAN_PARAMETER)
                out->lives[step->ranges[r].slot].end = s + 1;
    }
    return DRX_OK;
}

static drx_plan_place reserve(uint32_t slot, uint64_t *taken, uint64_t bytes)
{
    drx_plan_place place = {slot, *taken};
    *taken += drx_round_up(bytes, ALIGNMENT);
    return place;
}

/* Values that are left for the temporary buffer get its slot. Gives the constants' bytes. */
static uint64_t place_lasting(const drx_dag *dag, const phase *setup, const phase *run,
                              drx_dispatchable *self)
{
    uint32_t persistent = drx_persistent_port(self);
    uint64_t constant_bytes = 0, *kept = &self->ports[persistent].operand.total_bytes;
    for (size_t v = 0; v < dag->values.count; v++) {
        const drx_dag_value *value = &dag->values.items[v];
        drx_plan_place place = {
            value->port == DRX_DAG_NONE ? drx_temporary_port(self) : value->port, 0};
        if (value->kind == DRX_DAG_CONSTANT && (setup->lives[v].end || run->lives[v].end))
            place = reserve(drx_constants_slot(self), &constant_bytes, value->bytes);
        else if (value->early && run->lives[v].end)
            place = reserve(persistent, kept, value->bytes);
        setup->places[v] = run->places[v] = place;
        if (value->kind != DRX_DAG_OWNED)
            continue;
        setup->places[v] = (drx_plan_place){value->port, 0};
        if (run->lives[v].end)
            drx_plan_copy(&self->setup, (drx_plan_range){persistent, 0, place.offset, value->bytes},
                          (drx_plan_range){value->port, 0, 0, value->bytes});
    }
    return constant_bytes;
}

/* Takes memory for what the step is first to use. */
static drx_status take_blocks(const drx_dag *dag, const phase *of, size_t number,
                              uint32_t temporary, drx_block_heap *heap)
{
    const drx_plan_step *step = &of->plan->steps.items[number];
    for (uint32_t r = 0; r < step->range_count; r++) {
        uint32_t v = step->ranges[r].slot;
        if (v == DRX_PLAN_PARAMETER || of->places[v].slot != temporary || of->lives[v].block)
            continue;
        uint64_t bytes = DRX_MAX(dag->values.items[v].bytes, 1);
        of->lives[v].block = drx_block_take(heap, drx_round_up(bytes, ALIGNMENT));
        if (!of->lives[v].block)
            return drx_fail_memory();
        of->places[v].offset = of->lives[v].block->offset;
        of->lives[v].lease =
            (drx_lease){.size = of->lives[v].block->size, .first = number, .owner = v};
    }
    return DRX_OK;
}

/* Gives back what the step is last to use, once its wave has ended with step `now`. */
static void give_blocks(const phase *of, size_t number, size_t now, drx_block_heap *heap)
{
    const drx_plan_step *step = &of->plan->steps.items[number];
    for (uint32_t r = 0; r < step->range_count; r++) {
        uint32_t v = step->ranges[r].slot;
        if (v != DRX_PLAN_PARAMETER && of->lives[v].block && of->lives[v].end == number + 1) {
            drx_block_give(heap, of->lives[v].block);
            of->lives[v].block = NULL;
            of->lives[v].lease.last = now;
        }
    }
}

/* Replaces the heap's offsets where packing needs fewer bytes, and is quick enough. */
static drx_status tighten(const drx_dag *dag, const phase *of, uint64_t *bytes)
{
    size_t count = 0;
    for (size_t v = 0; v < dag->values.count; v++)
        count += of->lives[v].lease.size != 0;
    if (count > DRX_MAX_LEASES)
        return DRX_OK;
    drx_lease *leases = drx_alloc(count, sizeof *leases);
    if (!leases)
        return drx_fail_memory();
    for (size_t v = 0, i = 0; v < dag->values.count; v++)
        if (of->lives[v].lease.size)
            leases[i++] = of->lives[v].lease;
    uint64_t packed = drx_leases_pack(leases, count);
    for (size_t i = 0; packed < *bytes && i < count; i++)
        of->places[leases[i].owner].offset = leases[i].offset;
    *bytes = DRX_MIN(*bytes, packed);
    drx_free(leases);
    return DRX_OK;
}

static drx_status place_phase(const drx_dag *dag, const phase *of, uint32_t temporary,
                              drx_plan *placed, uint64_t *temporary_bytes)
{
    drx_block_heap heap = {0};
    drx_status status = DRX_OK;
    for (size_t s = 0, given = 0; status == DRX_OK && s < of->plan->steps.count; s++) {
        status = take_blocks(dag, of, s, temporary, &heap);
        while (given <= s && (!of->ends_wave || of->ends_wave[s]))
            give_blocks(of, given++, s, &heap);
    }
    *temporary_bytes = heap.size;
    drx_arena_free(&heap.arena);
    DRX_TRY(status);
    DRX_TRY(tighten(dag, of, temporary_bytes));
    drx_plan_append(placed, of->plan, of->places);
    return drx_plan_status(placed);
}

static drx_status upload_constants(const drx_dag *dag, const phase *run, uint64_t bytes,
                                   drx_dispatchable *self)
{
    char *all = drx_alloc(bytes, 1);
    if (!all)
        return drx_fail_memory();
    for (size_t v = 0; v < dag->values.count; v++)
        if (run->places[v].slot == drx_constants_slot(self))
            memcpy(all + run->places[v].offset, dag->values.items[v].data,
                   dag->values.items[v].bytes);
    drx_status status = drx_buffer_create(
        self->device, DRX_DESC(drx_buffer_desc, .size = bytes, .data = all, .label = "constants"),
        &self->constants);
    drx_free(all);
    return status;
}

static drx_status place(const drx_dag *dag, const phase *setup, const phase *run,
                        drx_dispatchable *self, drx_plan *placed)
{
    uint32_t temporary = drx_temporary_port(self);
    uint64_t constant_bytes = place_lasting(dag, setup, run, self);
    DRX_TRY(place_phase(dag, setup, temporary, &self->setup, &self->setup_temporary_bytes));
    DRX_TRY(place_phase(dag, run, temporary, placed, &self->ports[temporary].operand.total_bytes));
    return constant_bytes ? upload_constants(dag, run, constant_bytes, self) : DRX_OK;
}

static drx_status start_run(const drx_dag *dag, drx_plan *run, drx_arena *arena, phase *out)
{
    bool *ends_wave = drx_arena_alloc(arena, run->steps.count, sizeof *ends_wave);
    if (!ends_wave)
        return drx_fail_memory();
    DRX_TRY(drx_dag_make_waves(dag, run, ends_wave));
    DRX_TRY(start_phase(dag, run, arena, out));
    out->ends_wave = ends_wave;
    return DRX_OK;
}

drx_status drx_dag_place(const drx_dag *dag, const drx_plan *setup, drx_plan *run,
                         drx_dispatchable *self, drx_plan *placed)
{
    drx_arena arena = {0};
    phase first, second;
    drx_status status = start_phase(dag, setup, &arena, &first);
    if (status == DRX_OK)
        status = start_run(dag, run, &arena, &second);
    if (status == DRX_OK)
        status = place(dag, &first, &second, self, placed);
    drx_arena_free(&arena);
    return status;
}
