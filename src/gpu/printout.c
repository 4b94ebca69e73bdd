#include "gpu/printout.h"

#include "base/log.h"
#include "gpu/engine_list.h"
#include "gpu/list.h"

#include <string.h>

enum { HEADER_BYTES = DRX_PRINT_HEADER_WORDS * sizeof(uint32_t) };

typedef struct printout {
    drx_object object;
    drx_recording *recording; /* keeps the sites' pipelines alive */
    drx_recording *collector; /* fills `records` */
    drx_buffer *records;
    /* A copy, since another thread may be adding to the recording when this is logged. */
    drx_print_site *sites;
    size_t site_count;
} printout;

static drx_status add_buffer(drx_recording *recording)
{
    drx_device *device = recording->object.device;
    uint64_t words =
        DRX_PRINT_HEADER_WORDS + (uint64_t)device->print_words + DRX_PRINT_MAX_RECORD_WORDS;
    drx_buffer *buffer;
    DRX_TRY(drx_buffer_create(
        device, DRX_DESC(drx_buffer_desc, .size = words * sizeof(uint32_t), .label = "printf"),
        &buffer));
    drx_status status = drx_tracker_keep(&recording->tracker, &buffer->object);
    if (status == DRX_OK)
        recording->print_buffer = buffer;
    drx_buffer_release(buffer);
    return status;
}

static const drx_print_site *find_site(const drx_print_site *sites, size_t count, uint32_t number)
{
    for (size_t i = 0; i < count; i++)
        if (sites[i].number == number)
            return &sites[i];
    return NULL;
}

drx_status drx_printout_prepare(drx_recording *recording, const drx_pipeline *pipeline,
                                drx_access *range)
{
    DRX_TRY(drx_engine_refuse(recording, "a kernel that calls printf"));
    if (!recording->print_buffer)
        DRX_TRY(add_buffer(recording));
    const drx_print_table *table = &pipeline->prints;
    if (!find_site(recording->print_sites.items, recording->print_sites.count,
                   table->sites.items[0].number)) {
        if (!DRX_RESERVE(recording->print_sites, table->sites.count))
            return drx_fail_memory();
        for (size_t i = 0; i < table->sites.count; i++)
            recording->print_sites.items[recording->print_sites.count++] = table->sites.items[i];
    }
    *range = (drx_access){recording->print_buffer, 0, recording->print_buffer->size,
                          DRX_ACCESS_READ | DRX_ACCESS_WRITE};
    return DRX_OK;
}

static void log_record(const drx_print_site *site, const uint32_t *values)
{
    drx_text line = {0};
    drx_print_format(site, values, &line);
    if (line.size && line.data[line.size - 1] == '\n')
        line.data[--line.size] = '\0';
    if (line.failed)
        drx_log(DRX_LOG_WARNING, "warning: out of host memory, so a shader's printf is lost");
    else
        drx_log(DRX_LOG_PRINT, "%s", drx_text_string(&line));
    drx_text_free(&line);
}

static void log_records(const printout *self)
{
    const uint32_t *header = self->records->mapped, *words = header + DRX_PRINT_HEADER_WORDS;
    uint32_t room = self->object.device->print_words;
    uint32_t filled = DRX_MIN(header[DRX_PRINT_FILLED], room);
    for (uint32_t at = 0; at < filled;) {
        const drx_print_site *site = find_site(self->sites, self->site_count, words[at]);
        if (!site || site->words > filled - at) {
            drx_log(DRX_LOG_WARNING, "warning: the rest of the shaders' printf output is damaged");
            break;
        }
        log_record(site, words + at + 1);
        at += site->words;
    }
    if (header[DRX_PRINT_DROPPED])
        drx_log(DRX_LOG_WARNING,
                "warning: printf overflowed the %zu bytes that a submission has for it, and "
                "%" PRIu32 " calls were dropped; print less, or raise drx_device_desc.print_bytes",
                room * sizeof *words, header[DRX_PRINT_DROPPED]);
}

static void destroy(drx_object *object)
{
    printout *self = (printout *)object;
    if (self->records)
        log_records(self);
    drx_object_release((drx_object *)self->records);
    drx_object_release((drx_object *)self->collector);
    drx_object_release(&self->recording->object);
    drx_free(self->sites);
}

static drx_status record_collector(printout *self)
{
    drx_buffer *source = self->recording->print_buffer;
    drx_list *list;
    DRX_TRY(drx_list_create(self->object.device, &list));
    self->collector = list->recording;
    drx_object_retain(&self->collector->object);
    drx_status status = drx_list_copy(list, self->records, 0, source, 0, source->size);
    if (status == DRX_OK)
        status = drx_list_fill(list, source, 0, HEADER_BYTES, 0);
    drx_list_release(list);
    return status == DRX_OK ? drx_recording_end(self->collector) : status;
}

static drx_status fill_and_submit(printout *self)
{
    drx_recording *recording = self->recording;
    self->site_count = recording->print_sites.count;
    self->sites = drx_alloc(self->site_count, sizeof *self->sites);
    if (!self->sites)
        return drx_fail_memory();
    for (size_t i = 0; i < self->site_count; i++)
        self->sites[i] = recording->print_sites.items[i];
    DRX_TRY(drx_buffer_allocate(self->object.device, DRX_HEAP_READBACK,
                                recording->print_buffer->size, "printf", &self->records));
    memset(self->records->mapped, 0, HEADER_BYTES); /* work that never runs prints nothing */
    DRX_TRY(record_collector(self));
    return drx_recording_submit(recording, self->collector->segments.items[0], &self->object);
}

drx_status drx_printout_submit(drx_recording *recording)
{
    printout *self = drx_object_new(sizeof *self, recording->object.device, destroy);
    if (!self)
        return DRX_OUT_OF_MEMORY;
    self->recording = recording;
    drx_object_retain(&recording->object);
    drx_status status = fill_and_submit(self);
    drx_object_release(&self->object);
    return status;
}
