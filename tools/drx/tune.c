/* drx tune */
#include "common/os.h"
#include "formats/json.h"
#include "subcommands.h"

#include <string.h>

enum { BAR_WIDTH = 30 };

struct tune {
    const char *adapter;
    struct words kinds;
    bool show, forget, software, keep_all, as_json;
};

struct display {
    bool terminal;
    drx_tune_stage stage;
    const char *kind;
};

/* The bar leaves the cursor at its start, so whatever is written next replaces it. */
static bool on_progress(void *user, const drx_tune_progress_info *progress)
{
    struct display *display = user;
    bool compiling = progress->stage == DRX_TUNE_COMPILING;
    if (display->terminal) {
        int filled = (int)(progress->done * BAR_WIDTH / progress->total);
        fprintf(stderr, "%s [%-*.*s] %" PRIu32 "/%" PRIu32 " %s\033[K\r",
                compiling ? "Compiling" : "Measuring", BAR_WIDTH, filled,
                "##############################", progress->done, progress->total, progress->kind);
    } else if (compiling && display->stage != progress->stage) {
        fprintf(stderr, "Compiling %" PRIu32 " kernel(s)\n", progress->total);
    } else if (!compiling &&
               (display->stage != progress->stage || strcmp(display->kind, progress->kind) != 0)) {
        fprintf(stderr, "Measuring %s\n", progress->kind);
    }
    display->stage = progress->stage;
    display->kind = progress->kind;
    return true;
}

static int measure(const struct tune *self, drx_device *device)
{
    const drx_device_info *info = drx_device_get_info(device);
    if (info->kind == DRX_DEVICE_SOFTWARE && !self->software) {
        report(NULL,
               "'%s' is a software device, whose timings say nothing about a GPU's; "
               "--software tunes it anyway",
               info->name);
        return EXIT_FAILED;
    }
    const char **kinds = (const char **)pool_alloc(self->kinds.count + 1, sizeof *kinds);
    for (size_t i = 0; i < self->kinds.count; i++)
        kinds[i] = self->kinds.items[i];
    struct display display = {.terminal = stream_is_terminal(stderr)};
    uint32_t flags =
        (self->software ? DRX_TUNE_ALLOW_SOFTWARE : 0U) | (self->keep_all ? DRX_TUNE_KEEP_ALL : 0U);

    double start = clock_ms();
    drx_status status =
        drx_device_tune(device, DRX_DESC(drx_tune_desc, .flags = flags, .kinds = kinds,
                                         .progress = on_progress, .user = &display));
    if (display.terminal)
        fputs("\033[K", stderr);
    if (status == DRX_INVALID_ARGUMENT) {
        report(NULL, "%s", drx_last_error());
        return EXIT_USAGE;
    }
    const drx_tuning_info *tuning;
    if (!succeeded(NULL, status) || !succeeded(NULL, drx_device_get_tuning(device, &tuning)))
        return EXIT_FAILED;
    fprintf(stderr, "Tuned '%s' in %.1f s; the table is in '%s'\n", info->name,
            (clock_ms() - start) / 1000, tuning->path);
    return EXIT_DONE;
}

static json_object *row_json(const drx_tuning_row_info *row)
{
    static const char *const sources[] = {[DRX_TUNING_ESTIMATED] = "estimated",
                                          [DRX_TUNING_SHIPPED] = "shipped",
                                          [DRX_TUNING_MEASURED] = "measured"};
    json_object *json = allocated(json_object_new_object());
    json_put_text(json, "kind", row->kind);
    json_put_text(json, "knobs", row->knobs);
    json_put_text(json, "source", sources[row->source]);
    json_put_number(json, "units", row->units);
    json_put(json, "loads", json_numbers(row->loads, row->load_count));
    json_put(json, "depths", json_numbers(row->depths, row->depth_count));
    json_object *times = allocated(json_object_new_array());
    for (size_t d = 0; d < row->depth_count; d++)
        json_append(times, json_numbers(row->nanoseconds + d * row->load_count, row->load_count));
    json_put(json, "nanoseconds", times);
    return json;
}

static bool print_table(const struct tune *self, drx_device *device)
{
    const drx_tuning_info *tuning;
    if (!succeeded(NULL, drx_device_get_tuning(device, &tuning)))
        return false;
    if (!self->as_json) {
        fputs(tuning->text, stdout);
        return true;
    }
    json_object *root = allocated(json_object_new_object());
    json_put_text(root, "device", drx_device_get_info(device)->name);
    json_put_text(root, "driver", drx_device_get_info(device)->driver);
    json_put_text(root, "path", tuning->path);
    json_object *rows = allocated(json_object_new_array());
    for (uint32_t i = 0; i < tuning->row_count; i++)
        json_append(rows, row_json(drx_tuning_row(tuning, i)));
    json_put(root, "rows", rows);
    json_print(root);
    return true;
}

static int run(const struct tune *self, drx_device *device)
{
    if (self->forget) {
        if (!succeeded(NULL, drx_device_forget_tuning(device)))
            return EXIT_FAILED;
        fprintf(stderr, "'%s' now uses the shipped table\n", drx_device_get_info(device)->name);
    } else if (!self->show) {
        int status = measure(self, device);
        if (status != EXIT_DONE)
            return status;
    }
    bool prints = self->show || self->as_json || !self->forget;
    return !prints || print_table(self, device) ? EXIT_DONE : EXIT_FAILED;
}

int tune_main(int argc, char **argv)
{
    struct tune self = {0};
    const struct option_row options[] = {
        {"adapter", 'a', "the device: its index or part of its name", .text = &self.adapter,
         .value_name = "NAME"},
        {"kind", 'k', "measure only this kind of kernel; may repeat", .words = &self.kinds,
         .value_name = "KIND"},
        {"keep-all", 0, "store the candidates that never win, too", .flag = &self.keep_all},
        {"software", 0, "allow a software device", .flag = &self.software},
        {"show", 0, "only print the table in use, which names the kinds", .flag = &self.show},
        {"forget", 0, "delete the stored table, and use the shipped one", .flag = &self.forget},
        {"json", 0, "print the table as JSON", .flag = &self.as_json},
    };
    const struct usage usage = {
        .command = "drx tune",
        .about =
            "Usage: drx tune [options]\n\n"
            "Times the variants of the matrix kernels on a GPU, stores the winners in the\n"
            "cache's folder, and prints the table. Every program that uses that GPU and driver\n"
            "then chooses from it. Run it while the GPU is otherwise idle.",
        .example = "drx tune --kind tiles.float",
        .options = options,
        .option_count = COUNT_OF(options),
    };
    int status = EXIT_DONE;
    if (!options_parse(&usage, argc, argv, &status))
        return status;
    if ((self.show || self.forget) && (self.kinds.count || self.keep_all || self.software)) {
        report(NULL, "--%s measures nothing, so it takes no --kind, --keep-all or --software",
               self.forget ? "forget" : "show");
        return EXIT_USAGE;
    }

    drx_device *device;
    if (!succeeded(NULL,
                   drx_device_create(DRX_DESC(drx_device_desc, .adapter = self.adapter), &device)))
        return EXIT_FAILED;
    status = run(&self, device);
    drx_device_release(device);
    return status;
}
