/* A shader's reflection as JSON, made from the public infos alone. */
#include "shader/reflection.h"

#include "base/error.h"

#include <directrix/shader.h>

#include <json-c/json_object.h>

/* A value that could not be made or attached sets `failed`, and the rest go nowhere. */
typedef struct node {
    json_object *json;
    bool *failed;
} node;

/* Appends to an array where `key` is NULL. */
static node add(node parent, const char *key, json_object *value)
{
    if (!parent.json || !value ||
        (key ? json_object_object_add(parent.json, key, value)
             : json_object_array_add(parent.json, value)) != 0) {
        json_object_put(value);
        *parent.failed = true;
        value = NULL;
    }
    return (node){value, parent.failed};
}

static void add_string(node parent, const char *key, const char *value)
{
    add(parent, key, json_object_new_string(value));
}

static void add_number(node parent, const char *key, uint32_t value)
{
    add(parent, key, json_object_new_int64(value));
}

static void add_flag(node parent, const char *key, bool value)
{
    add(parent, key, json_object_new_boolean(value));
}

static void add_numbers(node parent, const char *key, const uint32_t *values, uint32_t count)
{
    node list = add(parent, key, json_object_new_array());
    for (uint32_t i = 0; i < count; i++)
        add_number(list, NULL, values[i]);
}

static void add_scalar(node parent, drx_scalar_kind scalar)
{
    static const char *const names[] = {"none", "float", "int", "uint", "bool"};
    add_string(parent, "scalar", names[scalar]);
}

static void add_member(node parent, const char *key, const drx_member_info *member)
{
    node object = add(parent, key, json_object_new_object());
    add_string(object, "name", member->name);
    add_string(object, "type", member->type_name);
    add_number(object, "offset", member->offset);
    add_number(object, "size", member->size);
    if (member->array_rank) {
        add_numbers(object, "arraySizes", member->array_sizes, member->array_rank);
        add_number(object, "arrayStride", member->array_stride);
    }
    if (member->shape == DRX_SHAPE_STRUCT) {
        node members = add(object, "members", json_object_new_array());
        for (uint32_t i = 0; i < member->member_count; i++)
            add_member(members, NULL, drx_member_child(member, i));
        return;
    }
    add_scalar(object, member->scalar);
    add_number(object, "scalarBytes", member->scalar_bytes);
    add_number(object, "rows", member->rows);
    add_number(object, "columns", member->columns);
    if (member->shape == DRX_SHAPE_MATRIX) {
        add_flag(object, "rowMajor", member->row_major);
        add_number(object, "matrixStride", member->matrix_stride);
    }
}

static void add_contents(node object, const drx_resource_info *resource)
{
    static const char *const dimensions[] = {"none", "1D", "2D", "3D", "cube"};
    if (resource->kind == DRX_RESOURCE_TEXTURE) {
        add_string(object, "dimension", dimensions[resource->dimension]);
        add_flag(object, "layered", resource->layered);
        add_flag(object, "multisampled", resource->multisampled);
        add_flag(object, "hasSampler", resource->has_sampler);
    }
    if (resource->scalar) {
        add_scalar(object, resource->scalar);
        add_number(object, "components", resource->components);
    }
    if (resource->kind == DRX_RESOURCE_STRUCTURED_BUFFER)
        add_flag(object, "hasCounter", resource->has_counter);
    if (resource->stride)
        add_number(object, "stride", resource->stride);
    if (resource->layout) {
        add_number(object, "size", resource->size);
        add_member(object, "layout", resource->layout);
    }
}

static void add_resource(node list, const drx_resource_info *resource, bool has_bindings)
{
    node object = add(list, NULL, json_object_new_object());
    add_string(object, "name", resource->name);
    add_string(object, "kind", drx_resource_kind_name(resource->kind));
    add_flag(object, "writable", resource->writable);
    if (resource->register_class)
        add_string(object, "registerClass", (const char[]){resource->register_class, 0});
    add_number(object, "register", resource->register_index);
    add_number(object, "space", resource->register_space);
    if (has_bindings) {
        add_number(object, "set", resource->set);
        add_number(object, "binding", resource->binding);
    }
    add_number(object, "arraySize", resource->array_size);
    add_flag(object, "read", resource->access & DRX_ACCESS_READ);
    add_flag(object, "written", resource->access & DRX_ACCESS_WRITE);
    add_contents(object, resource);
}

static void add_parameter(node list, const drx_parameter_info *parameter)
{
    node object = add(list, NULL, json_object_new_object());
    add_string(object, "name", parameter->name);
    add_string(object, "semantic", parameter->semantic);
    add_number(object, "semanticIndex", parameter->semantic_index);
    if (parameter->location != DRX_NO_LOCATION)
        add_number(object, "location", parameter->location);
    add_scalar(object, parameter->scalar);
    add_number(object, "scalarBytes", parameter->scalar_bytes);
    add_number(object, "components", parameter->components);
    add_number(object, "stream", parameter->stream);
    add_flag(object, "systemValue", parameter->system_value);
    add_flag(object, "perPrimitive", parameter->per_primitive);
}

static void add_entry(node list, const drx_entry_info *entry)
{
    node object = add(list, NULL, json_object_new_object());
    add_string(object, "name", entry->name);
    add_string(object, "stage", drx_stage_name(entry->stage));
    if (entry->group_size[0]) {
        add_numbers(object, "groupSize", entry->group_size, DRX_COUNT(entry->group_size));
        add_number(object, "groupsharedBytes", entry->groupshared_bytes);
    }
    if (entry->wave_size_min) {
        node wave = add(object, "waveSize", json_object_new_object());
        add_number(wave, "min", entry->wave_size_min);
        add_number(wave, "max", entry->wave_size_max);
        if (entry->wave_size_preferred)
            add_number(wave, "preferred", entry->wave_size_preferred);
    }
    node inputs = add(object, "inputs", json_object_new_array());
    for (uint32_t i = 0; i < entry->input_count; i++)
        add_parameter(inputs, drx_entry_input(entry, i));
    node outputs = add(object, "outputs", json_object_new_array());
    for (uint32_t i = 0; i < entry->output_count; i++)
        add_parameter(outputs, drx_entry_output(entry, i));
}

static void add_constants(node root, const drx_shader *shader)
{
    node list = add(root, "specializationConstants", json_object_new_array());
    for (uint32_t i = 0; drx_shader_constant(shader, i); i++) {
        const drx_constant_info *constant = drx_shader_constant(shader, i);
        node object = add(list, NULL, json_object_new_object());
        add_string(object, "name", constant->name);
        add_number(object, "id", constant->id);
        add_scalar(object, constant->scalar);
        add_number(object, "scalarBytes", constant->scalar_bytes);
    }
}

/* NULL when memory runs out. */
static char *make_json(const drx_shader *shader)
{
    const drx_shader_info *info = drx_shader_get_info(shader);
    bool spirv = !drx_shader_details(shader)->from_dxil, failed = false;
    node root = {json_object_new_object(), &failed};
    add_string(root, "name", info->name);
    add_string(root, "target", spirv ? "spirv" : "dxil");
    add_string(root, "stage", drx_stage_name(info->stage));
    node entries = add(root, "entryPoints", json_object_new_array());
    for (uint32_t i = 0; i < info->entry_count; i++)
        add_entry(entries, drx_shader_entry(shader, i));
    node resources = add(root, "resources", json_object_new_array());
    for (uint32_t i = 0; i < info->resource_count; i++)
        add_resource(resources, drx_shader_resource(shader, i), spirv);
    if (info->push_constants)
        add_member(root, "pushConstants", info->push_constants);
    if (info->constant_count)
        add_constants(root, shader);

    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    const char *text = failed ? NULL : json_object_to_json_string_ext(root.json, style);
    char *copy = text ? drx_strdup(text) : NULL;
    json_object_put(root.json);
    return copy;
}

drx_status drx_shader_reflection_json(const drx_shader *shader, const char **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    DRX_REQUIRE(shader);
    drx_details *details = (drx_details *)drx_shader_details(shader);
    if (!atomic_load(&details->json)) {
        char *made = make_json(shader), *none = NULL;
        if (!made)
            return drx_fail_memory();
        if (!atomic_compare_exchange_strong(&details->json, &none, made))
            drx_free(made); /* another thread was sooner */
    }
    *out = atomic_load(&details->json);
    return DRX_OK;
}
