/* "dispatch": runs a dispatchable and prints how long it took. */
#include "job/job.h"

struct dispatch_state {
    const struct dispatchable *dispatchable;
    struct call call;
    struct timed_list work;
};

static bool read_dispatch(const struct job *job, const struct node *node, struct command *self)
{
    struct dispatch_state *dispatch = self->state;
    struct node name = node_member(node, "dispatchable");
    struct node bindings = node_member(node, "bindings");
    const struct dispatchable *dispatchable = job_find_dispatchable(job, &name);
    dispatch->dispatchable = dispatchable;
    dispatch->call.place = self->place;
    return dispatchable && bindings_read(job, &bindings, &dispatch->call.bindings) &&
           dispatchable->type->read_call(job, dispatchable, node, &dispatch->call);
}

static bool record_timestamp(struct timed_list *work, uint32_t *index)
{
    return !work->has_timestamps || succeeded(work->place, drx_list_timestamp(work->list, index));
}

static bool prepare(const struct job *job, struct command *self)
{
    struct dispatch_state *dispatch = self->state;
    const struct dispatchable *dispatchable = dispatch->dispatchable;
    const struct timing_options *timing = &job->options.timing;
    bool has_clock = (drx_device_get_info(job->device)->features & DRX_FEATURE_TIMESTAMPS) != 0;

    struct timed_list *work = &dispatch->work;
    *work = (struct timed_list){.name = dispatchable->name,
                                .place = self->place,
                                .has_timestamps = has_clock && timing->max_gpu_samples > 0};
    return succeeded(self->place, drx_list_create(job->device, &work->list)) &&
           record_timestamp(work, &work->start) &&
           dispatchable->type->record(dispatchable, &dispatch->call, timing->repeat, work->list) &&
           record_timestamp(work, &work->end);
}

static bool run(const struct job *job, const struct command *self)
{
    const struct dispatch_state *dispatch = self->state;
    const struct dispatchable *dispatchable = dispatch->dispatchable;
    const struct timing_options *timing = &job->options.timing;
    bool has_stats = job->options.print_stats && dispatchable->type->print_stats &&
                     (timing->iterations || timing->has_duration);
    return timing_run(timing, &dispatch->work) &&
           (!has_stats || dispatchable->type->print_stats(dispatchable, dispatch->work.list));
}

static void release(struct command *self)
{
    struct dispatch_state *dispatch = self->state;
    drx_list_release(dispatch->work.list);
}

const struct command_type dispatch_command = {
    .name = "dispatch",
    .state_size = sizeof(struct dispatch_state),
    .read = read_dispatch,
    .prepare = prepare,
    .run = run,
    .release = release,
};
