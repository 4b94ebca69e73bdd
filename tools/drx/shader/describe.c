#include "shader/describe.h"

#include "formats/json.h"

#include <stdio.h>

enum { INDENT = 2, NAME_COLUMNS = 36 };

static const char *element_type(drx_scalar_kind scalar, uint32_t bytes, uint32_t components)
{
    static const char *const names[] = {"void", "float", "int", "uint", "bool"};
    const char *name = (size_t)scalar < COUNT_OF(names) ? names[scalar] : "unknown";
    if (bytes && bytes != 4)
        name = pool_format("%s%" PRIu32 "_t", name, bytes * 8);
    return components > 1 ? pool_format("%s%" PRIu32, name, components) : name;
}

static const char *brackets(uint32_t size)
{
    return size ? pool_format("[%" PRIu32 "]", size) : "[]";
}

static void print_parameter(const char *direction, const drx_parameter_info *parameter)
{
    const char *name = parameter->name;
    if (*parameter->semantic)
        name = parameter->system_value && !parameter->semantic_index
                   ? parameter->semantic
                   : pool_format("%s%" PRIu32, parameter->semantic, parameter->semantic_index);
    printf("  %s %s %s", direction,
           element_type(parameter->scalar, parameter->scalar_bytes, parameter->components), name);
    if (parameter->location != DRX_NO_LOCATION)
        printf(", location %" PRIu32, parameter->location);
    if (parameter->stream)
        printf(", stream %" PRIu32, parameter->stream);
    puts(parameter->per_primitive ? ", per primitive" : "");
}

static void print_entry(const drx_entry_info *entry)
{
    printf("%s: %s shader\n", entry->name, drx_stage_name(entry->stage));
    const uint32_t *group = entry->group_size;
    if (group[0])
        printf("  group size %" PRIu32 ", %" PRIu32 ", %" PRIu32 "\n", group[0], group[1],
               group[2]);
    if (entry->groupshared_bytes)
        printf("  groupshared %" PRIu32 " bytes\n", entry->groupshared_bytes);
    if (entry->wave_size_min) {
        printf("  wave size %" PRIu32, entry->wave_size_min);
        if (entry->wave_size_max != entry->wave_size_min)
            printf(" to %" PRIu32, entry->wave_size_max);
        if (entry->wave_size_preferred)
            printf(", preferably %" PRIu32, entry->wave_size_preferred);
        putchar('\n');
    }
    for (uint32_t i = 0; i < entry->input_count; i++)
        print_parameter("in ", drx_entry_input(entry, i));
    for (uint32_t i = 0; i < entry->output_count; i++)
        print_parameter("out", drx_entry_output(entry, i));
}

/* Offsets count from the start of the buffer or element, where `structure` lies at `base`. */
static void print_members(const drx_member_info *structure, uint32_t base, int indent)
{
    for (uint32_t i = 0; structure && i < structure->member_count; i++) {
        const drx_member_info *member = drx_member_child(structure, i);
        const char *text = pool_format("%*s%s %s", indent, "", member->type_name, member->name);
        for (uint32_t d = 0; d < member->array_rank; d++)
            text = pool_format("%s%s", text, brackets(member->array_sizes[d]));
        printf("%-*s offset %" PRIu32 ", size %" PRIu32, NAME_COLUMNS, text, base + member->offset,
               member->size);
        if (member->array_rank)
            printf(", stride %" PRIu32, member->array_stride);
        if (member->shape == DRX_SHAPE_MATRIX)
            printf(", %s-major", member->row_major ? "row" : "column");
        putchar('\n');
        print_members(member, base + member->offset, indent + INDENT);
    }
}

static void print_resource_type(const drx_resource_info *resource)
{
    static const char *const dimensions[] = {"", "1D ", "2D ", "3D ", "cube "};
    printf("%s%s%s%s%s", resource->writable ? "writable " : "",
           resource->multisampled ? "multisampled " : "", resource->layered ? "layered " : "",
           (size_t)resource->dimension < COUNT_OF(dimensions) ? dimensions[resource->dimension]
                                                              : "",
           drx_resource_kind_name(resource->kind));
    if (resource->scalar)
        printf(" of %s", element_type(resource->scalar, 0, resource->components));
    else if (resource->layout && resource->stride)
        printf(" of %s", resource->layout->type_name);
    if (resource->has_sampler || resource->has_counter)
        printf(" with a %s", resource->has_sampler ? "sampler" : "counter");
}

static void print_resource(const drx_resource_info *resource, drx_target target)
{
    printf("%s%s: ", resource->name,
           resource->array_size == 1 ? "" : brackets(resource->array_size));
    print_resource_type(resource);
    if (resource->register_class)
        printf(", register %c%" PRIu32 ", space %" PRIu32, resource->register_class,
               resource->register_index, resource->register_space);
    if (target == DRX_TARGET_SPIRV)
        printf(", set %" PRIu32 ", binding %" PRIu32, resource->set, resource->binding);
    if (resource->size)
        printf(", size %" PRIu32, resource->size);
    if (resource->stride)
        printf(", stride %" PRIu32, resource->stride);
    puts(resource->access ? "" : ", unused");
    print_members(resource->layout, 0, INDENT);
}

void describe_reflection(const drx_shader *shader)
{
    const drx_shader_info *info = drx_shader_get_info(shader);
    for (uint32_t i = 0; i < info->entry_count; i++)
        print_entry(drx_shader_entry(shader, i));
    for (uint32_t i = 0; i < info->resource_count; i++)
        print_resource(drx_shader_resource(shader, i), drx_shader_get_compile_info(shader)->target);
    if (info->push_constant_bytes) {
        printf("push constants: size %" PRIu32 "\n", info->push_constant_bytes);
        print_members(info->push_constants, 0, INDENT);
    }
    for (uint32_t i = 0; i < info->constant_count; i++) {
        const drx_constant_info *constant = drx_shader_constant(shader, i);
        printf("specialisation constant %" PRIu32 ": %s%s%s\n", constant->id,
               element_type(constant->scalar, constant->scalar_bytes, 1),
               *constant->name ? " " : "", constant->name);
    }
}

static json_object *diagnostics_json(const drx_shader *shader)
{
    json_object *all = allocated(json_object_new_array());
    for (uint32_t i = 0; i < drx_shader_get_compile_info(shader)->diagnostic_count; i++) {
        const drx_diagnostic_info *diagnostic = drx_shader_diagnostic(shader, i);
        json_object *one = allocated(json_object_new_object());
        json_put_text(one, "file", diagnostic->file);
        json_put_number(one, "line", diagnostic->line);
        json_put_number(one, "column", diagnostic->column);
        json_put_text(one, "severity",
                      diagnostic->severity == DRX_SEVERITY_ERROR     ? "error"
                      : diagnostic->severity == DRX_SEVERITY_WARNING ? "warning"
                                                                     : "note");
        json_put_text(one, "message", diagnostic->message);
        json_append(all, one);
    }
    return all;
}

static const char *unless_empty(const char *text)
{
    return *text ? text : NULL;
}

void describe_compile_json(const drx_shader *shader)
{
    const drx_compile_info *info = drx_shader_get_compile_info(shader);
    uint64_t size = 0;
    drx_shader_code(shader, &size);
    json_object *includes = allocated(json_object_new_array());
    for (uint32_t i = 0; i < info->include_count; i++)
        json_append(includes, json_object_new_string(drx_shader_include(shader, i)));

    json_object *report = allocated(json_object_new_object());
    json_put_text(report, "target", info->target == DRX_TARGET_DXIL ? "dxil" : "spirv");
    json_put_number(report, "size", size);
    json_put_text(report, "hash", unless_empty(info->hash));
    json_put_text(report, "debug_name", unless_empty(info->debug_name));
    json_put_bool(report, "signed", info->is_signed);
    json_put_bool(report, "cached", info->cached);
    json_put(report, "includes", includes);
    json_put(report, "diagnostics", diagnostics_json(shader));
    json_put_text(report, "disassembly", unless_empty(info->disassembly));
    json_print(report);
}
