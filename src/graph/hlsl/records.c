/* Record types: their buffers, and their layouts as SPIR-V has them. */
#include "graph/hlsl/front.h"

#include "base/error.h"
#include "shader/reflection.h"

#include <stdlib.h>

/* Next to the runtime's, and far from any that a user would choose. */
#define SPACE "space2147420001"

drx_status drx_record_of(drx_front *front, const drx_syntax *object, size_t *index)
{
    drx_span canonical, written;
    drx_node_object_of(drx_type_of(object), &canonical);
    for (*index = 0; *index < front->records.count; ++*index) {
        drx_span known = front->records.items[*index].canonical;
        if (known.length == canonical.length &&
            memcmp(known.start, canonical.start, (size_t)known.length) == 0)
            return DRX_OK;
    }
    /* The tree prints a template's resolved arguments as C++ would, which is not always HLSL. */
    bool as_written = memchr(canonical.start, '<', (size_t)canonical.length) &&
                      drx_node_object_of(drx_written_type_of(object), &written);
    const drx_record made = {.canonical = canonical,
                             .spelling = drx_front_spell(front, as_written ? written : canonical)};
    return DRX_PUSH(front->records, made) ? DRX_OK : drx_fail_memory();
}

static size_t buffer_number(size_t record, drx_record_use use)
{
    return record * DRX_USE_COUNT + use;
}

const char *drx_record_buffer_name(drx_front *front, size_t record, drx_record_use use)
{
    return drx_front_print(front, DRX_RECORDS_PREFIX "%zu", buffer_number(record, use));
}

void drx_record_declare(drx_front *front, size_t record, drx_record_use use, drx_text *out)
{
    const char *type = front->records.items[record].spelling;
    const char *buffer = use == DRX_USE_READ ? "StructuredBuffer" : "RWStructuredBuffer";
    const char *name = drx_record_buffer_name(front, record, use);
    bool padded = front->records.items[record].padded;
    if (front->has_templates)
        drx_text_printf(out, "typedef drx_cell<%s, %d> %s_cell; ", type, padded, name);
    else
        drx_text_printf(out, "struct %s_cell { %s drx_value; %s}; ", name, type,
                        padded ? "half drx_padding; " : "");
    drx_text_printf(out, "%s%s<%s_cell> %s : register(%c%zu, " SPACE "); ",
                    use == DRX_USE_COHERENT ? "globallycoherent " : "", buffer, name, name,
                    use == DRX_USE_READ ? 't' : 'u', buffer_number(record, use));
    if (!front->has_templates)
        return;
    drx_text_printf(out, "template <> %s<%s_cell> drx_buffer_%u<%s, %d>() { return %s; } ", buffer,
                    name, use, type, padded, name);
    if (padded)
        drx_text_printf(
            out,
            "template <> struct drx_padding_of<drx_ref<%s, %u> > { enum { drx_padded = 1 }; }; ",
            type, use);
}

void drx_write_layouts_ending(drx_front *front, drx_text *out)
{
    for (size_t i = 0; i < front->records.count; i++) {
        const drx_record *record = &front->records.items[i];
        if (!record->first_use || record->declared[DRX_USE_WRITE])
            continue;
        drx_token_line_directive(record->first_use, out);
        drx_record_declare(front, i, DRX_USE_WRITE, out);
        drx_text_puts(out, "\n");
    }
    /* Only a buffer that is used is held to D3D's packing. */
    drx_text_puts(out, "[numthreads(1, 1, 1)] void " DRX_NODE_ENTRY "() { ");
    for (size_t i = 0; i < front->records.count; i++) {
        const char *name = drx_record_buffer_name(front, i, DRX_USE_WRITE);
        if (front->records.items[i].first_use)
            drx_text_printf(out, "%s[0] = %s[1]; ", name, name);
    }
    drx_text_puts(out, "}\n");
}

/* A field of the tree, found in a layout. */
typedef struct match {
    const drx_token *name; /* NULL if there is none */
    const drx_member_info *member;
    uint32_t offset; /* bytes from the layout's start */
} match;

/* SPIR-V's name for a structure lacks its namespace, so the members must agree too. */
static bool is_layout_of(drx_front *front, const drx_syntax *structure,
                         const drx_member_info *layout)
{
    const drx_token *name = drx_name_token(front, structure);
    const char *wanted = drx_is_unnamed(name) ? "" : drx_front_spell(front, drx_token_span(name));
    bool same = strcmp(wanted, layout->type_name) == 0;
    DRX_SYNTAX_CHILDREN (field, structure) {
        name = drx_name_token(front, field);
        /* Neighbouring bitfields are one member. */
        if (same && drx_syntax_is(field, "FieldDecl") && !drx_is_unnamed(name) &&
            drx_last_token(front, field) == name)
            same = drx_member_find(layout, drx_front_spell(front, drx_token_span(name)));
    }
    return same;
}

static const drx_token *find_field(drx_front *front, const drx_syntax_list *fields,
                                   const drx_member_info *holder, const drx_member_info *member)
{
    for (size_t i = 0; i < fields->count; i++) {
        const drx_syntax *field = fields->items[i];
        const drx_token *name = drx_name_token(front, field);
        if (drx_token_is(name, member->name) && is_layout_of(front, field - field->up, holder))
            return name;
    }
    return NULL;
}

static match search(drx_front *front, const drx_syntax_list *fields, const drx_member_info *holder)
{
    for (uint32_t i = 0; fields->count && drx_member_child(holder, i); i++) {
        const drx_member_info *member = drx_member_child(holder, i);
        match found = {find_field(front, fields, holder, member), member, 0};
        if (!found.name)
            found = search(front, fields, member);
        found.offset += member->offset;
        if (found.name)
            return found;
    }
    return (match){0};
}

/* The runtime data lacks one that is nested or inherited. */
static void find_inner_grid(drx_front *front, drx_record_type *type)
{
    for (uint32_t i = 0; !type->grid_components && drx_member_child(type->layout, i); i++) {
        const drx_member_info *inner = drx_member_child(type->layout, i);
        const match grid = search(front, &front->grids, inner);
        if (!grid.name)
            continue;
        type->grid_offset = inner->offset + grid.offset;
        type->grid_components = grid.member->columns * (uint32_t)drx_member_elements(grid.member);
        type->grid_component_bytes = grid.member->scalar_bytes;
    }
}

static drx_status take_layout(drx_front *front, const drx_resource_info *buffer, drx_record *record)
{
    drx_record_type *type = &record->type;
    if (buffer->stride != type->size)
        return drx_front_refuse(front, record->first_use,
                                "record '%s' has %" PRIu32 " bytes in D3D but %" PRIu32
                                " in SPIR-V",
                                type->name, type->size, buffer->stride);
    drx_member *layout =
        drx_arena_copy(front->arena, drx_member_child(buffer->layout, 0), sizeof *layout);
    if (!layout)
        return drx_fail_memory();
    layout->info.name = type->name;
    type->layout = &layout->info;
    find_inner_grid(front, type);
    const match matrix = search(front, &front->transposed, type->layout);
    type->transposed = matrix.name ? matrix.member->name : NULL;
    return DRX_OK;
}

static drx_status take_resource(drx_front *front, const drx_resource_info *resource)
{
    if (drx_starts_with(resource->name, DRX_RECORDS_PREFIX)) {
        size_t number = strtoul(resource->name + strlen(DRX_RECORDS_PREFIX), NULL, 10);
        if (number / DRX_USE_COUNT >= front->records.count ||
            !drx_member_child(resource->layout, 0))
            return drx_fail(DRX_UNSUPPORTED, "%s: DXC's buffer '%s' is of no record type",
                            front->name, resource->name);
        drx_record *record = &front->records.items[number / DRX_USE_COUNT];
        bool wanted = record->first_use && number % DRX_USE_COUNT == DRX_USE_WRITE;
        return wanted ? take_layout(front, resource, record) : DRX_OK;
    }
    const match matrix = search(front, &front->transposed, resource->layout);
    if (!matrix.name)
        return DRX_OK;
    return drx_front_refuse(
        front, matrix.name,
        "SPIR-V cannot hold the integer matrix '%s' by columns in '%s'; declare "
        "it row_major",
        matrix.member->name, resource->name);
}

drx_status drx_take_layouts(drx_front *front, const drx_shader *shader)
{
    for (uint32_t i = 0; drx_shader_resource(shader, i); i++)
        DRX_TRY(take_resource(front, drx_shader_resource(shader, i)));
    for (size_t i = 0; i < front->nodes.count; i++) {
        const drx_found_node *node = &front->nodes.items[i];
        for (const drx_port *port = node->ports; port < node->ports + node->port_count; port++)
            *port->type = port->object->has_record ? front->records.items[port->record].type
                                                   : (drx_record_type){0};
    }
    return DRX_OK;
}
