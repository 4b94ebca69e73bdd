/* DXIL's reflection as bytes, so that reading it needs no DXC. One set of functions goes both ways:
 * an info travels as it lies in memory, and then what each of its pointers leads to. */
#include "shader/reflect.h"

#include "base/error.h"

#include <string.h>

typedef struct stream {
    drx_text *written; /* NULL when reading */
    const char *at;
    size_t left;
    drx_arena *arena;
    drx_status status;
} stream;

static void refuse(stream *s)
{
    if (s->status == DRX_OK)
        s->status = drx_fail(DRX_INTERNAL_ERROR, "the stored reflection is damaged");
}

/* Readers index tables by these two enums. */
static void check_enums(stream *s, drx_scalar_kind scalar, drx_dimension dimension)
{
    if ((uint32_t)scalar > DRX_SCALAR_BOOL || (uint32_t)dimension > DRX_DIMENSION_CUBE)
        refuse(s);
}

/* Loading a bool that is neither 0 nor 1 is undefined. */
static void check_flag(stream *s, const bool *flag)
{
    if (*(const unsigned char *)flag > 1)
        refuse(s);
}

/* Writes `count` items and returns them, or reads and returns a copy; NULL after a failure. */
static void *transfer(stream *s, const void *items, size_t count, size_t size)
{
    if (s->written) {
        drx_text_append(s->written, items, count * size);
        return (void *)items;
    }
    if (count > s->left / size)
        refuse(s);
    if (s->status != DRX_OK)
        return NULL;
    void *copy = drx_arena_copy(s->arena, s->at, count * size);
    if (!copy)
        s->status = drx_fail_memory();
    s->at += count * size;
    s->left -= count * size;
    return copy;
}

static void transfer_string(stream *s, const char **string)
{
    const char *end = s->written ? NULL : memchr(s->at, 0, s->left);
    size_t size = s->written ? strlen(*string) + 1 : end ? (size_t)(end - s->at) + 1 : SIZE_MAX;
    *string = transfer(s, *string, size, 1);
}

static drx_member *transfer_members(stream *s, const drx_member *from, uint32_t count, int depth)
{
    if (depth > DRX_MAX_NESTING + 1)
        refuse(s);
    drx_member *members = transfer(s, from, count, sizeof *members);
    for (uint32_t i = 0; members && i < count; i++) {
        drx_member_info *info = &members[i].info;
        check_enums(s, info->scalar, DRX_DIMENSION_NONE);
        check_flag(s, &info->row_major);
        transfer_string(s, &info->name);
        transfer_string(s, &info->type_name);
        info->array_sizes = transfer(s, info->array_sizes, info->array_rank, sizeof(uint32_t));
        members[i].members = transfer_members(s, members[i].members, info->member_count, depth + 1);
    }
    return members;
}

static drx_parameter_info *transfer_parameters(stream *s, drx_parameter_info *from, uint32_t count)
{
    drx_parameter_info *parameters = transfer(s, from, count, sizeof *parameters);
    for (uint32_t i = 0; parameters && i < count; i++) {
        check_enums(s, parameters[i].scalar, DRX_DIMENSION_NONE);
        check_flag(s, &parameters[i].system_value);
        check_flag(s, &parameters[i].per_primitive);
        transfer_string(s, &parameters[i].name);
        transfer_string(s, &parameters[i].semantic);
    }
    return parameters;
}

static drx_entry *transfer_entries(stream *s, drx_entry *from, uint32_t count)
{
    drx_entry *entries = transfer(s, from, count, sizeof *entries);
    for (uint32_t i = 0; entries && i < count; i++) {
        drx_entry *entry = &entries[i];
        transfer_string(s, &entry->info.name);
        entry->inputs = transfer_parameters(s, entry->inputs, entry->info.input_count);
        entry->outputs = transfer_parameters(s, entry->outputs, entry->info.output_count);
    }
    return entries;
}

static drx_resource *transfer_resources(stream *s, drx_resource *from, uint32_t count)
{
    drx_resource *resources = transfer(s, from, count, sizeof *resources);
    for (uint32_t i = 0; resources && i < count; i++) {
        drx_resource_info *info = &resources[i].info;
        const bool *flags[] = {&info->writable,
                               &info->layered,
                               &info->multisampled,
                               &info->has_sampler,
                               &info->has_counter,
                               &resources[i].compared,
                               &resources[i].wants_point_filter};
        for (size_t f = 0; f < DRX_COUNT(flags); f++)
            check_flag(s, flags[f]);
        check_enums(s, info->scalar, info->dimension);
        transfer_string(s, &info->name);
        if (info->layout)
            info->layout =
                (drx_member_info *)transfer_members(s, (const drx_member *)info->layout, 1, 0);
    }
    return resources;
}

typedef struct header {
    uint32_t form; /* tells bytes from a build whose structs differ */
    drx_stage stage;
    uint32_t entry_count, resource_count;
} header;

enum {
    FORM = sizeof(drx_member) + 256 * (sizeof(drx_resource) + 256 * sizeof(drx_entry)) +
           (sizeof(drx_parameter_info) << 23)
};

drx_status drx_reflection_write(drx_reflection *reflection, drx_text *bytes)
{
    stream s = {.written = bytes};
    const header head = {FORM, reflection->info.stage, reflection->info.entry_count,
                         (uint32_t)reflection->resources.count};
    transfer(&s, &head, 1, sizeof head);
    transfer_entries(&s, reflection->details.entries, head.entry_count);
    transfer_resources(&s, reflection->resources.items, head.resource_count);
    return s.status != DRX_OK ? s.status : drx_text_status(bytes);
}

drx_status drx_reflection_read(const drx_text *bytes, drx_reflection *reflection)
{
    stream s = {
        .at = drx_text_string(bytes), .left = bytes->size, .arena = &reflection->details.arena};
    const header *head = transfer(&s, NULL, 1, sizeof *head);
    if (!head || head->form != FORM) {
        refuse(&s);
        return s.status;
    }
    reflection->details.entries = transfer_entries(&s, NULL, head->entry_count);
    const drx_resource *resources = transfer_resources(&s, NULL, head->resource_count);
    DRX_TRY(s.status);
    for (uint32_t i = 0; resources && i < head->resource_count; i++)
        if (!DRX_PUSH(reflection->resources, resources[i]))
            return drx_fail_memory();
    reflection->from_hlsl = reflection->details.from_dxil = true;
    reflection->info.stage = head->stage;
    reflection->info.entry_count = head->entry_count;
    reflection->info.resource_count = head->resource_count;
    drx_reflection_summarise(reflection);
    return DRX_OK;
}
