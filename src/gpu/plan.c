#include "gpu/plan.h"

#include "base/error.h"

/* The kernel's entry in the table, or the free one where it belongs. */
static uint32_t *find_kernel(const drx_plan *plan, const drx_plan_kernel *kernel)
{
    for (size_t at = (size_t)kernel->key.low;; at++) {
        uint32_t *entry = &plan->known[at & (plan->known_size - 1)];
        if (!*entry)
            return entry;
        const drx_plan_kernel *known = &plan->kernels.items[*entry - 1];
        if (drx_hash_equal(known->key, kernel->key) && strcmp(known->name, kernel->name) == 0)
            return entry;
    }
}

static bool reserve_kernel(drx_plan *plan)
{
    if (plan->kernels.count * 2 >= plan->known_size) {
        size_t size = DRX_MAX(plan->known_size * 2, 16);
        uint32_t *known = drx_arena_alloc(&plan->arena, size, sizeof *known);
        if (!known)
            return false;
        plan->known = known;
        plan->known_size = size;
        for (uint32_t i = 0; i < plan->kernels.count; i++)
            *find_kernel(plan, &plan->kernels.items[i]) = i + 1;
    }
    return DRX_RESERVE(plan->kernels, 1);
}

/* Copies the kernel's strings. */
static uint32_t add_kernel(drx_plan *plan, drx_plan_kernel kernel)
{
    plan->failed = plan->failed || !reserve_kernel(plan);
    if (plan->failed)
        return 0;
    uint32_t *entry = find_kernel(plan, &kernel);
    if (!*entry) {
        kernel.name = drx_arena_strdup(&plan->arena, kernel.name);
        kernel.source = drx_arena_strdup(&plan->arena, kernel.source);
        plan->failed = !kernel.name || !kernel.source;
        plan->kernels.items[plan->kernels.count++] = kernel;
        *entry = (uint32_t)plan->kernels.count;
    }
    return *entry - 1;
}

uint32_t drx_plan_add_kernel(drx_plan *plan, const char *name, drx_text *source,
                             uint32_t subgroup_size)
{
    drx_plan_kernel kernel = {
        .name = name, .source = drx_text_string(source), .subgroup_size = subgroup_size};
    drx_hash_add_string(&kernel.key, kernel.source);
    drx_hash_add(&kernel.key, &subgroup_size, sizeof subgroup_size);
    plan->failed |= source->failed;
    uint32_t index = add_kernel(plan, kernel);
    drx_text_free(source);
    return index;
}

static void add_step(drx_plan *plan, drx_plan_step step)
{
    step.ranges = drx_arena_copy(&plan->arena, step.ranges, step.range_count * sizeof *step.ranges);
    if (!step.ranges || !DRX_PUSH(plan->steps, step))
        plan->failed = true;
}

void drx_plan_dispatch(drx_plan *plan, uint32_t kernel, uint32_t groups,
                       const drx_plan_range *ranges, uint32_t range_count)
{
    add_step(plan, (drx_plan_step){DRX_STEP_DISPATCH, kernel, groups, range_count, ranges});
}

void drx_plan_zero(drx_plan *plan, drx_plan_range range)
{
    range.access = DRX_ACCESS_WRITE;
    add_step(plan, (drx_plan_step){.kind = DRX_STEP_ZERO, .range_count = 1, .ranges = &range});
}

void drx_plan_copy(drx_plan *plan, drx_plan_range to, drx_plan_range from)
{
    to.access = DRX_ACCESS_WRITE;
    from.access = DRX_ACCESS_READ;
    const drx_plan_range ranges[] = {to, from};
    add_step(plan, (drx_plan_step){.kind = DRX_STEP_COPY, .range_count = 2, .ranges = ranges});
}

static void append_step(drx_plan *plan, drx_plan_step step, const drx_plan_place *places)
{
    drx_plan_range ranges[DRX_PLAN_MAX_RANGES];
    for (uint32_t r = 0; r < step.range_count; r++) {
        ranges[r] = step.ranges[r];
        if (ranges[r].slot == DRX_PLAN_PARAMETER)
            continue;
        ranges[r].offset += places[ranges[r].slot].offset;
        ranges[r].slot = places[ranges[r].slot].slot;
    }
    step.ranges = ranges;
    add_step(plan, step);
}

void drx_plan_append(drx_plan *plan, const drx_plan *from, const drx_plan_place *places)
{
    uint32_t *kernels = drx_alloc(from->kernels.count, sizeof *kernels);
    plan->failed |= from->failed || !kernels;
    for (size_t i = 0; kernels && !plan->failed && i < from->kernels.count; i++)
        kernels[i] = add_kernel(plan, from->kernels.items[i]);
    for (size_t i = 0; kernels && !plan->failed && i < from->steps.count; i++) {
        drx_plan_step step = from->steps.items[i];
        if (step.kind == DRX_STEP_DISPATCH)
            step.kernel = kernels[step.kernel];
        append_step(plan, step, places);
    }
    drx_free(kernels);
}

drx_status drx_plan_status(const drx_plan *plan)
{
    return plan->failed ? drx_fail_memory() : DRX_OK;
}

void drx_plan_print(const drx_plan *plan, const char *const *slot_names, drx_text *text)
{
    static const char *const verbs[] = {"ignores", "reads", "writes", "updates"};
    for (size_t i = 0; i < plan->steps.count; i++) {
        const drx_plan_step *step = &plan->steps.items[i];
        if (step->kind == DRX_STEP_DISPATCH)
            drx_text_printf(text, "%s, %" PRIu32 " groups:", plan->kernels.items[step->kernel].name,
                            step->groups);
        else
            drx_text_puts(text, step->kind == DRX_STEP_ZERO ? "zero:" : "copy:");
        for (uint32_t r = 0; r < step->range_count; r++) {
            const drx_plan_range *range = &step->ranges[r];
            if (range->slot == DRX_PLAN_PARAMETER) {
                drx_text_printf(text, "%s takes %" PRIu64, r ? "," : "", range->offset);
                continue;
            }
            drx_text_printf(text, "%s %s %s[%" PRIu64 ":%" PRIu64 "]", r ? "," : "",
                            verbs[range->access], slot_names[range->slot], range->offset,
                            range->offset + range->size);
        }
        drx_text_puts(text, "\n");
    }
}

void drx_plan_free(drx_plan *plan)
{
    drx_free(plan->kernels.items);
    drx_free(plan->steps.items);
    drx_arena_free(&plan->arena);
    *plan = (drx_plan){0};
}
