/* drx_device_tune(): plans every trial, builds them all on several threads, then times each. */
#include "base/desc.h"
#include "base/error.h"
#include "base/log.h"
#include "base/os.h"
#include "gpu/handles.h"
#include "ml/tune/store.h"
#include "ml/tune/trial.h"

#include <stdatomic.h>
#include <stdio.h>

enum { PASSES = 3 };

/* Before the first timing, and after the pause between two kinds. */
static const double first_warm_seconds = 0.3, later_warm_seconds = 0.05;

typedef struct fault {
    drx_status status;
    char text[512]; /* errors are by thread, and builds run on several */
} fault;

typedef struct tuner {
    drx_device *device;
    const drx_device_info *info;
    drx_tune_desc desc;
    DRX_ARRAY(drx_trial) trials; /* in order of kind, candidate and depth */
    fault *faults;               /* one for each trial */
    atomic_size_t next, built;
    atomic_bool cancelled;
    drx_costs kind, measured; /* the rows of the kind in hand, and of those that are done */
} tuner;

static drx_status report(tuner *self, drx_tune_stage stage, size_t done, const drx_trial *trial)
{
    const drx_tune_progress_info progress = {
        .stage = stage,
        .done = (uint32_t)done,
        .total = (uint32_t)self->trials.count,
        .kind = drx_kinds[trial->probe.kind].name,
    };
    if (!self->desc.progress || self->desc.progress(self->desc.user, &progress))
        return DRX_OK;
    atomic_store(&self->cancelled, true);
    return drx_fail(DRX_CANCELLED, "the progress callback cancelled it");
}

static drx_status plan_candidate(tuner *self, const drx_cost_row *candidate)
{
    uint32_t depths[DRX_COST_MAX_DEPTHS];
    uint32_t count = drx_trial_depths(self->info, candidate->kind, depths);
    if (!DRX_RESERVE(self->trials, count))
        return drx_fail_memory();
    for (uint32_t i = 0; i < count; i++) {
        drx_trial trial = {0};
        drx_status status = drx_trial_plan(self->device, candidate, depths[i], &trial);
        if (trial.groups)
            self->trials.items[self->trials.count++] = trial;
        else
            drx_trial_free(&trial);
        DRX_TRY(status);
    }
    return DRX_OK;
}

static drx_status fail_unknown_kind(const char *name)
{
    drx_text names = {0};
    for (size_t i = 0; i < DRX_KIND_COUNT; i++)
        drx_text_printf(&names, "%s%s", i ? ", " : "", drx_kinds[i].name);
    drx_error_set("there is no kind '%s'; the kinds are %s", name, drx_text_string(&names));
    drx_text_free(&names);
    return DRX_INVALID_ARGUMENT;
}

static drx_status plan_trials(tuner *self)
{
    bool all = !self->desc.kinds || !*self->desc.kinds, named[DRX_KIND_COUNT] = {0};
    for (const char *const *name = self->desc.kinds; !all && *name; name++) {
        drx_kind kind = drx_kind_find(*name, strlen(*name));
        if (kind == DRX_KIND_COUNT)
            return fail_unknown_kind(*name);
        named[kind] = true;
    }
    const drx_costs *candidates = drx_costs_generic();
    for (drx_kind kind = 0; kind < DRX_KIND_COUNT; kind++) {
        size_t before = self->trials.count;
        for (uint32_t i = 0; (all || named[kind]) && i < candidates->count; i++)
            if (candidates->rows[i].kind == kind)
                DRX_TRY(plan_candidate(self, &candidates->rows[i]));
        if (named[kind] && self->trials.count == before)
            return drx_fail(DRX_UNSUPPORTED, "it cannot run the kind '%s'", drx_kinds[kind].name);
    }
    return DRX_OK;
}

/* False if it was a fault. */
static bool note(tuner *self, size_t trial, drx_status status)
{
    fault *own = &self->faults[trial];
    own->status = status;
    if (status != DRX_OK)
        snprintf(own->text, sizeof own->text, "%s", drx_last_error());
    return status == DRX_OK;
}

static void build_some(void *user, bool is_caller)
{
    tuner *self = user;
    /* The first trial is the caller's, so that it always reports this stage. */
    size_t i = is_caller ? 0 : ++self->next;
    for (; i < self->trials.count && !self->cancelled; i = ++self->next) {
        drx_trial *trial = &self->trials.items[i];
        if (is_caller && report(self, DRX_TUNE_COMPILING, self->built, trial) != DRX_OK)
            return;
        note(self, i, drx_trial_build(self->device, trial));
        self->built++;
    }
}

/* A candidate that the driver cannot build, or gets wrong, is left out. Other faults end all. */
static drx_status judge(const tuner *self, size_t index)
{
    const fault *own = &self->faults[index];
    if (own->status != DRX_INTERNAL_ERROR && own->status != DRX_UNSUPPORTED &&
        own->status != DRX_COMPILE_ERROR)
        return drx_fail(own->status, "%s", own->text);
    const drx_cost_row *candidate = self->trials.items[index].candidate;
    drx_text knobs = {0};
    drx_cost_row_print_knobs(candidate, &knobs);
    drx_log(DRX_LOG_WARNING, "tuning leaves out %s %s: %s", drx_kinds[candidate->kind].name,
            drx_text_string(&knobs), own->text);
    drx_text_free(&knobs);
    return DRX_OK;
}

/* Checks and times the trials of one kind. A device may slow down for longer than one trial takes,
 * so each is timed once in each of several passes. */
static drx_status run_trials(tuner *self, size_t first, size_t count, const drx_rig *rig)
{
    double warm = first ? later_warm_seconds : first_warm_seconds;
    for (size_t step = 0; step < PASSES * count; step++) {
        size_t i = first + step % count;
        drx_trial *trial = &self->trials.items[i];
        DRX_TRY(report(self, DRX_TUNE_MEASURING, first + step / PASSES, trial));
        bool works = self->faults[i].status == DRX_OK;
        if (step < count && !(works && note(self, i, drx_trial_check(trial, rig)))) {
            DRX_TRY(judge(self, i));
        } else if (works) {
            DRX_TRY(drx_trial_warm(trial, rig, self->info->kind == DRX_DEVICE_SOFTWARE ? 0 : warm));
            warm = 0;
            DRX_TRY(drx_trial_time(trial, rig));
        }
    }
    return DRX_OK;
}

/* Adds the row of the candidate that has these trials, unless one of them failed. */
static void add_row(tuner *self, size_t first, size_t end)
{
    drx_cost_row row = *self->trials.items[first].candidate;
    row.source = DRX_TUNING_MEASURED;
    row.units = drx_compute_units(self->info);
    row.depth_count = 0;
    for (size_t i = first; i < end; i++) {
        const drx_trial *trial = &self->trials.items[i];
        if (self->faults[i].status != DRX_OK)
            return;
        /* A long step may round two depths to one. */
        if (row.depth_count && trial->depth <= row.depths[row.depth_count - 1])
            continue;
        row.load_count = trial->load_count;
        memcpy(row.loads, trial->loads, trial->load_count * sizeof *row.loads);
        memcpy(row.ns[row.depth_count], trial->ns, sizeof trial->ns);
        row.depths[row.depth_count++] = trial->depth;
    }
    self->kind.rows[self->kind.count++] = row;
}

static drx_status keep_winners(tuner *self, drx_kind kind)
{
    if (!self->kind.count)
        return drx_fail(DRX_INTERNAL_ERROR, "no candidate of the kind '%s' works",
                        drx_kinds[kind].name);
    bool all = self->kind.count == 1 || (self->desc.flags & DRX_TUNE_KEEP_ALL);
    bool wins[DRX_COST_MAX_ROWS] = {0};
    if (!all)
        DRX_TRY(drx_probe_winners(self->device, &self->kind, wins));
    for (uint32_t i = 0; i < self->kind.count; i++)
        if (all || wins[i])
            self->measured.rows[self->measured.count++] = self->kind.rows[i];
    return DRX_OK;
}

static drx_status measure_kind(tuner *self, size_t first, size_t end)
{
    const drx_trial *trials = self->trials.items;
    drx_kind kind = trials[first].probe.kind;
    drx_rig rig = {0};
    drx_status status = drx_rig_create(self->device, &trials[first], end - first, &rig);
    if (status == DRX_OK)
        status = run_trials(self, first, end - first, &rig);
    drx_rig_free(&rig);
    DRX_TRY(status);
    self->kind.count = 0;
    for (size_t next = first; first < end; first = next) {
        while (next < end && trials[next].candidate == trials[first].candidate)
            next++;
        add_row(self, first, next);
    }
    return keep_winners(self, kind);
}

static drx_status tune(tuner *self)
{
    DRX_TRY(plan_trials(self));
    if (self->info->kind == DRX_DEVICE_SOFTWARE && !(self->desc.flags & DRX_TUNE_ALLOW_SOFTWARE))
        return drx_fail(DRX_UNSUPPORTED, "it is a software device, whose timings say nothing about "
                                         "a GPU's, and DRX_TUNE_ALLOW_SOFTWARE is not set");
    if (!(self->info->features & DRX_FEATURE_TIMESTAMPS))
        return drx_fail(DRX_UNSUPPORTED, "it lacks the feature 'timestamps'");
    DRX_TRY(drx_store_check(self->device));
    const drx_trial *trials = self->trials.items;
    size_t count = self->trials.count;
    self->faults = drx_alloc(count, sizeof *self->faults);
    if (!self->faults)
        return drx_fail_memory();

    drx_os_parallel(build_some, self, count);
    if (self->cancelled)
        return DRX_CANCELLED; /* by this thread, which has the text */
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && trials[end].probe.kind == trials[first].probe.kind)
            end++;
        DRX_TRY(measure_kind(self, first, end));
    }
    if (count)
        DRX_TRY(report(self, DRX_TUNE_MEASURING, count, &trials[count - 1]));
    return drx_store_save(self->device, &self->measured);
}

drx_status drx_device_tune(drx_device *device, const drx_tune_desc *desc)
{
    DRX_REQUIRE(device);
    DRX_TRY(drx_device_check(device));
    drx_tune_desc given;
    DRX_TRY(DRX_DESC_READ(drx_tune_desc, &given, desc));
    DRX_TRY(drx_check_flags("drx_tune_desc.flags", given.flags,
                            DRX_TUNE_ALLOW_SOFTWARE | DRX_TUNE_KEEP_ALL));
    tuner *self = DRX_NEW(tuner);
    if (!self)
        return drx_fail_memory();
    self->device = device;
    self->info = drx_device_get_info(device);
    self->desc = given;
    drx_status status = tune(self);
    if (status != DRX_OK)
        drx_error_prefix("tuning '%s'", self->info->name);
    for (size_t i = 0; i < self->trials.count; i++)
        drx_trial_free(&self->trials.items[i]);
    drx_free(self->trials.items);
    drx_free(self->faults);
    drx_free(self);
    return status;
}
