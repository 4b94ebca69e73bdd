#include "ml/tune/store.h"

#include "base/cache.h"
#include "base/error.h"
#include "base/log.h"
#include "base/memory.h"
#include "gpu/handles.h"

enum { MAX_FILE_BYTES = 1 << 20 };

/* What a device used at one time. Planners and callers may still point into an earlier one, so all
 * last until the device closes. */
typedef struct edition {
    drx_tuning_info info;
    struct edition *earlier;
    drx_costs costs;
    drx_tuning_row_info rows[DRX_COST_MAX_ROWS];
    drx_text path, text;
    drx_arena arena;
} edition;

static void free_editions(void *latest)
{
    for (edition *self = latest, *earlier; self; self = earlier) {
        earlier = self->earlier;
        drx_text_free(&self->path);
        drx_text_free(&self->text);
        drx_arena_free(&self->arena);
        drx_free(self);
    }
}

static void print_plainly(drx_text *path, const char *name)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.";
    drx_text_puts(path, "-");
    for (size_t i = 0; i < 100 && name[i]; i++)
        drx_text_append(path, strchr(plain, name[i]) ? &name[i] : "_", 1);
}

/* Leaves `path` empty where the cache is off. Stored tables are found by this name, so it never
 * changes. Cards of several sizes may share a PCI number. */
static drx_status locate(const drx_device_info *device, drx_text *path)
{
    if (!drx_cache_folder(path))
        return drx_text_status(path);
    drx_text_printf(path, "/tuning/%04" PRIx32 "-%04" PRIx32, device->vendor_id, device->device_id);
    print_plainly(path, device->name);
    print_plainly(path, device->driver);
    drx_text_puts(path, ".tuning");
    return drx_text_status(path);
}

/* A missing file is an empty table. */
static drx_status read_file(const drx_text *path, drx_costs *costs, drx_text *foreign)
{
    drx_file_info file;
    if (!path->size || !drx_os_file_info(path->data, &file))
        return DRX_OK;
    if (file.size > MAX_FILE_BYTES)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "%s: it has %" PRIu64 " bytes; a table has at most %d", path->data,
                        file.size, MAX_FILE_BYTES);
    drx_text text = {0};
    drx_status status = drx_os_read_file(path->data, &text);
    if (status == DRX_OK)
        status = drx_costs_read(drx_text_string(&text), text.size, path->data, DRX_TUNING_MEASURED,
                                costs, foreign);
    drx_text_free(&text);
    return status == DRX_OK && foreign ? drx_text_status(foreign) : status;
}

static drx_status describe_row(edition *self, uint32_t index)
{
    const drx_cost_row *row = &self->costs.rows[index];
    drx_text knobs = {0};
    drx_cost_row_print_knobs(row, &knobs);
    const char *copy =
        knobs.failed ? NULL : drx_arena_strdup(&self->arena, drx_text_string(&knobs));
    drx_text_free(&knobs);
    uint32_t *ns =
        drx_arena_alloc(&self->arena, (size_t)row->depth_count * row->load_count, sizeof *ns);
    if (!copy || !ns)
        return drx_fail_memory();
    for (size_t d = 0; d < row->depth_count; d++)
        memcpy(ns + d * row->load_count, row->ns[d], row->load_count * sizeof *ns);
    self->rows[index] = (drx_tuning_row_info){
        .kind = drx_kinds[row->kind].name,
        .knobs = copy,
        .source = row->source,
        .units = row->units,
        .load_count = row->load_count,
        .depth_count = row->depth_count,
        .loads = row->loads,
        .depths = row->depths,
        .nanoseconds = ns,
    };
    return DRX_OK;
}

/* Adds the shipped rows to the measured ones, and makes what the public calls give. */
static drx_status complete(edition *self, const drx_device_info *device)
{
    drx_costs_fill(&self->costs, drx_costs_shipped(device));
    for (uint32_t i = 0; i < self->costs.count; i++)
        DRX_TRY(describe_row(self, i));
    drx_costs_print(&self->costs, device, "", &self->text);
    self->info = (drx_tuning_info){
        .path = self->path.data, .text = self->text.data, .row_count = self->costs.count};
    return drx_text_status(&self->text);
}

/* Fills a new edition that has its path. Whatever changes the file does so last. */
typedef drx_status edit_fn(edition *self, const drx_device_info *device, const drx_costs *measured);

static drx_status load(edition *self, const drx_device_info *device, const drx_costs *measured)
{
    (void)measured;
    drx_status status = read_file(&self->path, &self->costs, NULL);
    if (status == DRX_OUT_OF_MEMORY)
        return status;
    if (status != DRX_OK)
        drx_log(
            DRX_LOG_WARNING,
            "%s; the shipped tuning table is used instead ('drx tune --forget' deletes this one)",
            drx_last_error());
    return complete(self, device);
}

/* Reads the rows that a save must keep. A damaged file has none. */
static drx_status read_kept(const drx_text *path, drx_costs *costs, drx_text *foreign)
{
    if (!path->size)
        return drx_fail(DRX_IO_ERROR, "the cache is off or has no folder, so tuning results cannot "
                                      "be stored; set DRX_CACHE_DIR");
    drx_status status = read_file(path, costs, foreign);
    return status == DRX_INVALID_ARGUMENT ? DRX_OK : status;
}

static drx_status prepare_folder(const drx_text *path)
{
    drx_text folder = {0};
    drx_text_append(&folder, path->data, (size_t)(strrchr(path->data, '/') - path->data));
    drx_status status = folder.failed ? drx_fail_memory() : drx_os_make_directories(folder.data);
    if (status == DRX_OK)
        drx_os_remove_leftovers(folder.data);
    drx_text_free(&folder);
    return status;
}

static drx_status save(edition *self, const drx_device_info *device, const drx_costs *measured)
{
    drx_text foreign = {0}, file = {0};
    drx_costs *kept = DRX_NEW(drx_costs);
    drx_status status = kept ? read_kept(&self->path, kept, &foreign) : drx_fail_memory();
    if (status == DRX_OK) {
        drx_costs_fill(&self->costs, measured);
        drx_costs_fill(&self->costs, kept);
        drx_costs_print(&self->costs, device, drx_text_string(&foreign), &file);
        status = file.failed ? drx_fail_memory() : complete(self, device);
    }
    if (status == DRX_OK)
        status = prepare_folder(&self->path);
    if (status == DRX_OK)
        status = drx_os_write_file_synced(self->path.data, file.data, file.size);
    drx_free(kept);
    drx_text_free(&foreign);
    drx_text_free(&file);
    return status;
}

static drx_status forget(edition *self, const drx_device_info *device, const drx_costs *measured)
{
    (void)measured;
    DRX_TRY(complete(self, device));
    drx_status status = self->path.size ? drx_os_remove_file(self->path.data) : DRX_OK;
    return status == DRX_NOT_FOUND ? DRX_OK : status;
}

/* The caller holds the attachment's mutex. */
static drx_status add_edition(drx_device *device, edit_fn *edit, const drx_costs *measured)
{
    const drx_device_info *info = drx_device_get_info(device);
    edition *self = DRX_NEW(edition);
    drx_status status = self ? locate(info, &self->path) : drx_fail_memory();
    if (status == DRX_OK)
        status = edit(self, info, measured);
    if (status != DRX_OK) {
        free_editions(self);
        return status;
    }
    drx_attachment *slot = drx_device_tuning(device);
    self->earlier = slot->data;
    slot->data = self;
    slot->release = free_editions;
    return DRX_OK;
}

static drx_status change(drx_device *device, edit_fn *edit, const drx_costs *measured)
{
    drx_attachment *slot = drx_device_tuning(device);
    drx_mutex_lock(&slot->mutex);
    drx_status status = add_edition(device, edit, measured);
    drx_mutex_unlock(&slot->mutex);
    return status;
}

static drx_status latest(drx_device *device, const edition **out)
{
    drx_attachment *slot = drx_device_tuning(device);
    drx_mutex_lock(&slot->mutex);
    drx_status status = slot->data ? DRX_OK : add_edition(device, load, NULL);
    *out = slot->data;
    drx_mutex_unlock(&slot->mutex);
    return status;
}

drx_status drx_device_costs(drx_device *device, const drx_costs **out)
{
    const edition *self;
    DRX_TRY(latest(device, &self));
    *out = &self->costs;
    return DRX_OK;
}

drx_status drx_store_check(drx_device *device)
{
    drx_text path = {0};
    drx_costs *kept = DRX_NEW(drx_costs);
    drx_status status = kept ? locate(drx_device_get_info(device), &path) : drx_fail_memory();
    if (status == DRX_OK)
        status = read_kept(&path, kept, NULL);
    if (status == DRX_OK)
        status = prepare_folder(&path);
    drx_free(kept);
    drx_text_free(&path);
    return status;
}

drx_status drx_store_save(drx_device *device, const drx_costs *measured)
{
    return change(device, save, measured);
}

drx_status drx_device_forget_tuning(drx_device *device)
{
    DRX_REQUIRE(device);
    return change(device, forget, NULL);
}

drx_status drx_device_get_tuning(drx_device *device, const drx_tuning_info **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    DRX_REQUIRE(device);
    const edition *self;
    DRX_TRY(latest(device, &self));
    *out = &self->info;
    return DRX_OK;
}

const drx_tuning_row_info *drx_tuning_row(const drx_tuning_info *tuning, uint32_t index)
{
    return tuning && index < tuning->row_count ? &((const edition *)tuning)->rows[index] : NULL;
}
