/* Tuning a device from C. Only the quickest kind is measured, and no time is asserted. */
#include "base/os.h"
#include "ml/tune/trial.h"
#include "support/device.h"
#include "support/tensors.h"

typedef struct watch {
    int calls, cancel_at;
    drx_tune_progress_info last;
} watch;

static bool on_progress(void *user, const drx_tune_progress_info *progress)
{
    watch *self = user;
    assert_true(progress->stage > self->last.stage || progress->done >= self->last.done);
    assert_true(progress->done <= progress->total);
    assert_string_equal(progress->kind, "memory");
    self->last = *progress;
    return ++self->calls != self->cancel_at;
}

static drx_status tune(watch *seen)
{
    return drx_device_tune(test_device(), DRX_DESC(drx_tune_desc, .flags = DRX_TUNE_ALLOW_SOFTWARE,
                                                   .kinds = DRX_STRINGS("memory"),
                                                   .progress = on_progress, .user = seen));
}

static const drx_tuning_info *in_use(drx_device *device)
{
    const drx_tuning_info *tuning;
    assert_ok(drx_device_get_tuning(device, &tuning));
    return tuning;
}

static void results_are_stored_unless_cancelled(void **state)
{
    const drx_tuning_info *before = in_use(test_device());
    assert_null(drx_tuning_row(before, before->row_count));
    watch seen = {0};
    assert_ok(tune(&seen));
    assert_int_equal(seen.last.stage, DRX_TUNE_MEASURING);
    assert_int_equal(seen.last.done, seen.last.total);
    assert_int_equal(drx_tuning_row(in_use(test_device()), 0)->source, DRX_TUNING_MEASURED);
    assert_int_not_equal(drx_tuning_row(before, 0)->source, DRX_TUNING_MEASURED);

    drx_file_info file;
    assert_ok(drx_cache_clear());
    assert_true(drx_os_file_info(before->path, &file));
    assert_ok(drx_device_forget_tuning(test_device()));
    for (int call = 1; call <= seen.calls; call++) {
        assert_fails(tune(&(watch){.cancel_at = call}), DRX_CANCELLED, "callback cancelled");
        assert_false(drx_os_file_info(before->path, &file));
        assert_string_equal(in_use(test_device())->text, before->text);
    }
}

static void wrong_requests_are_refused(void **state)
{
    drx_device *device = test_device();
    assert_fails(drx_device_tune(device, DRX_DESC(drx_tune_desc, .kinds = DRX_STRINGS("tiles"))),
                 DRX_INVALID_ARGUMENT, "no kind 'tiles'; the kinds are memory, ");
    assert_fails(drx_device_tune(device, DRX_DESC(drx_tune_desc, .flags = 4)), DRX_INVALID_ARGUMENT,
                 "flags");
    if (drx_device_get_info(device)->kind == DRX_DEVICE_SOFTWARE)
        assert_fails(drx_device_tune(device, NULL), DRX_UNSUPPORTED, "software device");
}

/* The side of the tile is read from the number of groups, for a result of 128 x 128. */
static void a_stored_table_decides_the_plan(void **state)
{
    assert_ok(tune(&(watch){0}));
    static const char *const cases[][2] = {{"1", "16 groups"}, {"3", "4 groups"}};
    for (size_t i = 0; i < DRX_COUNT(cases); i++) {
        drx_text text = {0};
        drx_text_printf(
            &text,
            "directrix-tuning 1\n"
            "tiles.float matrix.tile_m=32,matrix.tile_n=32 loads=1 depths=1 ns=%s\n"
            "tiles.float matrix.tile_m=64,matrix.tile_n=64 loads=1 depths=1 ns=2\nend\n",
            cases[i][0]);
        assert_ok(drx_os_write_file(in_use(test_device())->path, text.data, text.size));
        drx_text_free(&text);

        drx_device *device;
        drx_function *function;
        const DML_TENSOR_DESC *square = &TENSOR(FLOAT32, 1, 1, 128, 128)->desc;
        assert_ok(drx_device_create(NULL, &device));
        assert_ok(drx_function_create(
            device,
            DRX_DESC(drx_function_desc,
                     .op = OPERATOR(GEMM, square, square, NULL, square, .Alpha = 1)),
            &function));
        assert_non_null(
            strstr(drx_dispatchable_plan(drx_function_dispatchable(function)), cases[i][1]));
        drx_function_release(function);
        drx_device_release(device);
    }
    assert_ok(drx_device_forget_tuning(test_device()));
}

static drx_status try_out(drx_trial *trial)
{
    drx_rig rig = {0};
    assert_ok(drx_trial_build(test_device(), trial));
    assert_ok(drx_rig_create(test_device(), trial, 1, &rig));
    drx_status status = drx_trial_check(trial, &rig);
    drx_rig_free(&rig);
    drx_trial_free(trial);
    return status;
}

/* Plans the last candidate that the device can run; false if there is none. */
static bool plan_last_candidate(drx_kind kind, drx_trial *trial)
{
    const drx_costs *all = drx_costs_generic();
    for (uint32_t i = all->count; i-- > 0;) {
        if (all->rows[i].kind != kind)
            continue;
        *trial = (drx_trial){0};
        assert_ok(drx_trial_plan(test_device(), &all->rows[i], drx_probe_depth(kind, 64), trial));
        if (trial->groups)
            return true;
        drx_trial_free(trial);
    }
    print_message("this device cannot run %s\n", drx_kinds[kind].name);
    return false;
}

static void each_kind_passes_its_check_and_a_wrong_kernel_fails(void **state)
{
    drx_trial trial;
    for (drx_kind kind = 0; kind < DRX_KIND_COUNT; kind++)
        if (plan_last_candidate(kind, &trial))
            assert_ok(try_out(&trial));

    assert_true(plan_last_candidate(DRX_KIND_TILES_FLOAT, &trial));
    trial.plan.steps.items[0].groups--;
    assert_fails(try_out(&trial), DRX_INTERNAL_ERROR, "its result is wrong");
}

/* Groups past a problem's end do nothing, so they would make a candidate look quick. */
static void every_probe_has_work_for_its_greatest_load(void **state)
{
    const drx_costs *all = drx_costs_generic();
    uint64_t units = drx_compute_units(drx_device_get_info(test_device()));
    for (const drx_cost_row *row = all->rows; row < all->rows + all->count; row++) {
        drx_trial trial = {0};
        assert_ok(drx_trial_plan(test_device(), row, drx_probe_depth(row->kind, 64), &trial));
        assert_true(!trial.groups || trial.groups >= trial.loads[trial.load_count - 1] * units);
        drx_trial_free(&trial);
    }
}

static void only_candidates_that_win_somewhere_are_marked(void **state)
{
    if (drx_device_get_info(test_device())->max_group_threads < 256)
        skip(); /* the third candidate cannot run */
    static drx_costs costs;
    /* For each output, the second is always slower than the first, and the third quicker. */
    const char *text = "directrix-tuning 1\n"
                       "tiles.float matrix.tile_m=32,matrix.tile_n=32 loads=1,2 depths=1 ns=10,20\n"
                       "tiles.float matrix.tile_m=32,matrix.tile_n=64 loads=1,2 depths=1 ns=30,60\n"
                       "tiles.float matrix.tile_m=64,matrix.tile_n=64 loads=1,2 depths=1 ns=30,60\n"
                       "end\n";
    assert_ok(drx_costs_read(text, strlen(text), "", DRX_TUNING_MEASURED, &costs, NULL));
    bool wins[DRX_COST_MAX_ROWS] = {0};
    assert_ok(drx_probe_winners(test_device(), &costs, wins));
    assert_true(wins[0] && !wins[1] && wins[2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(results_are_stored_unless_cancelled),
        TEST(wrong_requests_are_refused),
        TEST(a_stored_table_decides_the_plan),
        TEST(each_kind_passes_its_check_and_a_wrong_kernel_fails),
        TEST(every_probe_has_work_for_its_greatest_load),
        TEST(only_candidates_that_win_somewhere_are_marked),
    };
    return RUN_TESTS(tests);
}
