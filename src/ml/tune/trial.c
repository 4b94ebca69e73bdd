#include "ml/tune/trial.h"

#include "base/error.h"

#include <math.h>

enum {
    FIRST_ROWS = 256, /* of the problem from whose groups the real one is sized */
    SAMPLES = 128,
    SAMPLE_BYTES = 16,
    MAX_REPEATS = 64
};

static const double span_seconds = 200e-6; /* between two timestamps, at the least */

/* The steps are close while another group may or may not fit on a unit beside the others. */
static const uint32_t all_loads[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 16};

/* A CPU gets small problems. */
static bool is_software(const drx_device_info *device)
{
    return device->kind == DRX_DEVICE_SOFTWARE;
}

uint32_t drx_trial_depths(const drx_device_info *device, drx_kind kind,
                          uint32_t depths[DRX_COST_MAX_DEPTHS])
{
    uint32_t count = 0;
    for (uint32_t k = 128; k <= (is_software(device) ? 128 : 2048); k *= 4)
        if (!count || depths[count - 1] != drx_probe_depth(kind, k))
            depths[count++] = drx_probe_depth(kind, k);
    return count;
}

static drx_status plan_with(const drx_device *device, const drx_costs *costs, drx_trial *trial)
{
    drx_offer taken;
    drx_plan_free(&trial->plan);
    trial->groups = 0;
    DRX_TRY(drx_probe_plan(device, &trial->probe, costs, &trial->plan, &taken));
    if (!taken.row)
        return DRX_OK;
    if (trial->plan.steps.count != 1)
        return drx_fail(DRX_INTERNAL_ERROR, "the probe of '%s' has %zu steps, not one",
                        drx_kinds[trial->probe.kind].name, trial->plan.steps.count);
    trial->groups = taken.groups;
    trial->depth = taken.depth;
    return DRX_OK;
}

drx_status drx_trial_plan(const drx_device *device, const drx_cost_row *candidate, uint32_t k,
                          drx_trial *trial)
{
    const drx_device_info *info = drx_device_get_info(device);
    uint32_t n = drx_kinds[candidate->kind].form == DRX_PROBE_CONVOLUTION ? 512 : 2048;
    trial->candidate = candidate;
    trial->probe = (drx_probe){candidate->kind, FIRST_ROWS, is_software(info) ? 256 : n, k};
    trial->loads = all_loads;
    trial->load_count = is_software(info) ? 2 : DRX_COUNT(all_loads);

    drx_costs *alone = DRX_NEW(drx_costs);
    if (!alone)
        return drx_fail_memory();
    /* With one time for all work, the planner gains nothing by splitting it. */
    alone->rows[alone->count++] = *candidate;
    alone->rows[0].load_count = alone->rows[0].depth_count = 1;
    drx_status status = plan_with(device, alone, trial);
    /* A last tile that is partly empty makes the first guess fall short. */
    uint64_t most = (uint64_t)all_loads[trial->load_count - 1] * drx_compute_units(info);
    while (trial->groups && trial->groups < most) {
        uint64_t rows = drx_ceil_div(trial->probe.m * most, trial->groups);
        trial->probe.m = (uint32_t)drx_round_up(rows, FIRST_ROWS);
        status = plan_with(device, alone, trial);
    }
    drx_free(alone);
    return status;
}

static drx_status build_part(drx_device *device, const drx_trial *trial, uint64_t groups,
                             drx_program **out)
{
    static const drx_plan_place places[DRX_PROBE_SLOTS] = {
        {DRX_PROBE_INPUT, 0}, {DRX_PROBE_OUTPUT, 0}, {DRX_PROBE_TEMPORARY, 0}};
    drx_plan part = {0};
    drx_plan_append(&part, &trial->plan, places);
    if (part.steps.count) {
        drx_plan_step *step = part.steps.items;
        step->groups = (uint32_t)drx_ceil_div(step->groups * groups, trial->groups);
    }
    return drx_program_create(device, &part, out);
}

drx_status drx_trial_build(drx_device *device, drx_trial *trial)
{
    uint64_t units = drx_compute_units(drx_device_get_info(device));
    DRX_TRY(build_part(device, trial, trial->groups, &trial->whole));
    for (uint32_t i = 0; i < trial->load_count; i++)
        DRX_TRY(build_part(device, trial, DRX_MAX(trial->loads[i] * units, 1), &trial->parts[i]));
    return DRX_OK;
}

void drx_trial_free(drx_trial *trial)
{
    drx_plan_free(&trial->plan);
    drx_program_release(trial->whole);
    for (uint32_t i = 0; i < trial->load_count; i++)
        drx_program_release(trial->parts[i]);
}

static drx_status create_buffer(drx_device *device, const char *label, uint64_t size,
                                drx_buffer **out)
{
    return drx_buffer_create(
        device,
        DRX_DESC(drx_buffer_desc, .flags = DRX_BUFFER_UNINITIALIZED, .size = size, .label = label),
        out);
}

static drx_status fill_input(const drx_rig *rig, drx_kind kind)
{
    drx_buffer *input = rig->slots[DRX_PROBE_INPUT].buffer;
    uint64_t size = drx_buffer_size(input);
    size_t period = (size_t)DRX_PROBE_PERIOD * drx_probe_input_size(kind);
    void *elements = drx_alloc(period, 1);
    if (!elements)
        return drx_fail_memory();
    drx_probe_fill(kind, elements);
    drx_status status = drx_buffer_write(input, 0, elements, DRX_MIN(period, size));
    drx_free(elements);
    DRX_TRY(status);
    for (uint64_t done = period; done < size; done *= 2)
        DRX_TRY(drx_list_copy(rig->list, input, done, input, 0, DRX_MIN(done, size - done)));
    return drx_list_submit(rig->list, NULL);
}

drx_status drx_rig_create(drx_device *device, const drx_trial *trials, size_t count, drx_rig *rig)
{
    uint64_t input = 0, output = 0;
    for (size_t i = 0; i < count; i++) {
        input = DRX_MAX(input, drx_probe_input_bytes(&trials[i].probe));
        output = DRX_MAX(output, drx_probe_output_bytes(&trials[i].probe));
    }
    DRX_TRY(create_buffer(device, "probe's input", input, &rig->slots[DRX_PROBE_INPUT].buffer));
    DRX_TRY(create_buffer(device, "probe's output", output, &rig->slots[DRX_PROBE_OUTPUT].buffer));
    DRX_TRY(
        create_buffer(device, "probe's samples", (uint64_t)SAMPLES * SAMPLE_BYTES, &rig->samples));
    DRX_TRY(drx_list_create(device, &rig->list));
    return fill_input(rig, trials[0].probe.kind);
}

void drx_rig_free(drx_rig *rig)
{
    for (size_t i = 0; i < DRX_PROBE_SLOTS; i++)
        drx_buffer_release(rig->slots[i].buffer);
    drx_buffer_release(rig->samples);
    drx_list_release(rig->list);
}

static drx_status record(const drx_program *program, const drx_rig *rig)
{
    return drx_program_record(program, rig->list, rig->slots, DRX_PROBE_SLOTS, NULL, 0);
}

/* The first piece, the last, and the rest scattered so that they fall all over a tile. */
static uint64_t sample_offset(const drx_probe *probe, uint64_t sample)
{
    uint64_t pieces = drx_probe_output_bytes(probe) / SAMPLE_BYTES;
    return (sample == 1 ? pieces - 1 : (sample * 0x9e3779b97f4a7c15U >> 24) % pieces) *
           SAMPLE_BYTES;
}

drx_status drx_trial_check(const drx_trial *trial, const drx_rig *rig)
{
    const drx_probe *probe = &trial->probe;
    drx_buffer *output = rig->slots[DRX_PROBE_OUTPUT].buffer;
    DRX_TRY(drx_list_reset(rig->list));
    /* In no type is this a result, and the last candidate's must not pass for this one's. */
    DRX_TRY(drx_list_fill(rig->list, output, 0, drx_probe_output_bytes(probe), 0x7fff7fff));
    DRX_TRY(record(trial->whole, rig));
    for (uint64_t i = 0; i < SAMPLES; i++)
        DRX_TRY(drx_list_copy(rig->list, rig->samples, i * SAMPLE_BYTES, output,
                              sample_offset(probe, i), SAMPLE_BYTES));
    DRX_TRY(drx_list_submit(rig->list, NULL));

    char samples[SAMPLES][SAMPLE_BYTES];
    DRX_TRY(drx_buffer_read(rig->samples, 0, samples, sizeof samples));
    uint32_t size = drx_probe_output_size(probe->kind);
    for (uint64_t i = 0; i < SAMPLES; i++)
        for (uint32_t at = 0; at < SAMPLE_BYTES; at += size)
            DRX_TRY(drx_probe_check(probe, (sample_offset(probe, i) + at) / size, &samples[i][at]));
    return DRX_OK;
}

/* The seconds that one of `repeats` runs takes. They write one output, so barriers part them. */
static drx_status time_runs(const drx_program *program, const drx_rig *rig, uint32_t repeats,
                            double *seconds)
{
    uint32_t start, end;
    DRX_TRY(drx_list_reset(rig->list));
    DRX_TRY(record(program, rig)); /* brings the kernel and its operands into the caches */
    DRX_TRY(drx_list_timestamp(rig->list, &start));
    for (uint32_t i = 0; i < repeats; i++)
        DRX_TRY(record(program, rig));
    DRX_TRY(drx_list_timestamp(rig->list, &end));
    DRX_TRY(drx_list_submit(rig->list, NULL));
    DRX_TRY(drx_list_elapsed(rig->list, start, end, seconds));
    *seconds = DRX_MAX(*seconds / repeats, 1e-9);
    return DRX_OK;
}

static uint32_t repeats_for(double span, double seconds)
{
    return (uint32_t)DRX_MIN(ceil(span / seconds), (double)MAX_REPEATS);
}

drx_status drx_trial_warm(const drx_trial *trial, const drx_rig *rig, double seconds)
{
    /* No run is taken to be under a microsecond, so a clock that stands still ends this too. */
    for (uint32_t repeats = 1; seconds > 0;) {
        double each;
        DRX_TRY(time_runs(trial->whole, rig, repeats, &each));
        seconds -= DRX_MAX(each, 1e-6) * (repeats + 1);
        repeats = repeats_for(seconds > 0 ? seconds : 0, each);
    }
    return DRX_OK;
}

drx_status drx_trial_time(drx_trial *trial, const drx_rig *rig)
{
    for (uint32_t i = 0; i < trial->load_count; i++) {
        double seconds, least = trial->ns[i] * 1e-9;
        if (!trial->ns[i])
            DRX_TRY(time_runs(trial->parts[i], rig, 1, &least));
        DRX_TRY(time_runs(trial->parts[i], rig, repeats_for(span_seconds, least), &seconds));
        trial->ns[i] = (uint32_t)DRX_MIN(round(DRX_MIN(least, seconds) * 1e9), UINT32_MAX);
    }
    return DRX_OK;
}
