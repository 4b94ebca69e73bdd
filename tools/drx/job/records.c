/* A work graph's entry records, from a count, a buffer or a list of values. */
#include "job/work_graph.h"

#include <string.h>

const char *graph_node_label(const drx_work_graph *graph, const drx_node_info *node)
{
    if (!node->array_index && !drx_work_graph_find(graph, node->name, 1))
        return node->name;
    return pool_format("%s[%" PRIu32 "]", node->name, node->array_index);
}

const drx_node_info *graph_find_entry(const char *place, const drx_work_graph *graph,
                                      const char *name)
{
    const char *indexed = strchr(name, '[') ? name : pool_format("%s[0]", name);
    struct suggestion suggestion = {.typed = name};
    const char *names = "";
    for (uint32_t i = 0; drx_work_graph_entry(graph, i); i++) {
        const drx_node_info *entry = drx_work_graph_entry(graph, i);
        if (strcmp(indexed, pool_format("%s[%" PRIu32 "]", entry->name, entry->array_index)) == 0)
            return entry;
        names = list_append(names, graph_node_label(graph, entry));
        suggestion_offer(&suggestion, graph_node_label(graph, entry));
    }
    report(place, "'%s' is not an entry of the graph, which has %s%s", name,
           *names ? names : "none", suggestion_text(&suggestion));
    return NULL;
}

bool records_read(const struct job *job, const struct node *node, struct records *out)
{
    *out = (struct records){.entry = node->key,
                            .value = {.json = node->json, .key = node_place(node)}};
    if (node_is(node, json_type_int) || node_is(node, json_type_array))
        return true;
    if (!node_is(node, json_type_string))
        return node_wrong(node, "a count, an array of values, or a buffer's name");
    out->resource = job_find_resource(job, node);
    return out->resource && resource_need_buffer(out->resource, node);
}

/* A record's scalars in the order of its source; a matrix goes row by row. */
struct scalars {
    struct scalar {
        const struct scalar_type *type;
        uint32_t offset;
    } *items;
    size_t count;
};

static uint32_t scalar_offset(const drx_member_info *member, uint32_t row, uint32_t column)
{
    if (member->shape != DRX_SHAPE_MATRIX || member->row_major)
        return row * member->matrix_stride + column * member->scalar_bytes;
    return column * member->matrix_stride + row * member->scalar_bytes;
}

static void list_scalars(const drx_member_info *member, uint32_t at, struct scalars *out)
{
    uint32_t elements = 1;
    for (uint32_t i = 0; i < member->array_rank; i++)
        elements *= member->array_sizes[i];
    for (; elements--; at += member->array_stride) {
        for (uint32_t i = 0; i < member->member_count; i++)
            list_scalars(drx_member_child(member, i), at + drx_member_child(member, i)->offset,
                         out);
        for (uint32_t i = 0; i < member->rows * member->columns; i++)
            out->items[out->count++] = (struct scalar){
                member_scalar_type(member->scalar, member->scalar_bytes),
                at + scalar_offset(member, i / member->columns, i % member->columns)};
    }
}

static const char *describe_record(const drx_node_info *entry)
{
    const char *members = "";
    for (uint32_t i = 0; drx_member_child(entry->record, i); i++) {
        const drx_member_info *member = drx_member_child(entry->record, i);
        members = list_append(members, pool_format("%s %s%s", member->type_name, member->name,
                                                   member->array_rank ? "[]" : ""));
    }
    return pool_format("'%s' takes records of %" PRIu32 " bytes (%s)", entry->name,
                       entry->record_size, members);
}

static size_t count_values(const struct node *node)
{
    size_t count = !node_is(node, json_type_array);
    for (struct node_iterator item = {0}; node_is(node, json_type_array) && node_next(node, &item);)
        count += count_values(&item.node);
    return count;
}

struct packer {
    struct scalars scalars;
    uint8_t *record;
    uint32_t record_size;
    size_t next;
};

static bool pack(struct packer *packer, const struct node *node)
{
    if (node_is(node, json_type_array)) {
        bool ok = true;
        for (struct node_iterator item = {0}; ok && node_next(node, &item);)
            ok = pack(packer, &item.node);
        return ok;
    }
    const struct scalar *scalar = &packer->scalars.items[packer->next];
    uint64_t bits = 0;
    if (!node_member_value(node, scalar->type, &bits))
        return false;
    scalar_store(scalar->type, packer->record + scalar->offset, bits);
    packer->next = (packer->next + 1) % packer->scalars.count;
    packer->record += packer->next ? 0 : packer->record_size;
    return true;
}

static bool from_values(const drx_node_info *entry, const struct node *node, drx_graph_input *out)
{
    struct packer packer = {.scalars.items = pool_alloc(entry->record_size, sizeof(struct scalar)),
                            .record_size = entry->record_size};
    list_scalars(entry->record, 0, &packer.scalars);
    size_t values = count_values(node);
    if (!packer.scalars.count || values % packer.scalars.count)
        return node_fail(node, "%s: %zu value(s) for each, and %zu are given",
                         describe_record(entry), packer.scalars.count, values);
    out->count = (uint32_t)(values / packer.scalars.count);
    out->records = packer.record = pool_alloc(out->count, entry->record_size);
    return pack(&packer, node);
}

static bool from_buffer(const drx_node_info *entry, const struct records *records,
                        drx_graph_input *out)
{
    uint64_t size = records->resource->stated_size;
    if (size % entry->record_size || size / entry->record_size > UINT32_MAX)
        return node_fail(&records->value, "%s, and %" PRIu64 " bytes are no whole 32-bit count",
                         describe_record(entry), size);
    out->count = (uint32_t)(size / entry->record_size);
    out->buffer = records->resource->buffer;
    return true;
}

bool records_resolve(const drx_work_graph *graph, const struct records *records,
                     drx_graph_input *out)
{
    const struct node *value = &records->value;
    const drx_node_info *entry = graph_find_entry(node_place(value), graph, records->entry);
    if (!entry)
        return false;
    *out = (drx_graph_input){.node = records->entry};
    bool is_count = node_is(value, json_type_int);
    if (!entry->record_size)
        return is_count ? node_u32(value, &out->count)
                        : node_fail(value, "'%s' has empty records, so it takes only their count",
                                    entry->name);
    if (is_count)
        return node_fail(value, "%s; give their values", describe_record(entry));
    return records->resource ? from_buffer(entry, records, out) : from_values(entry, value, out);
}
