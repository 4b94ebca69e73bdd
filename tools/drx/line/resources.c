/* A buffer or texture from what the shader declares and the line says. */
#include "formats/image.h"
#include "line/line.h"

#include <ctype.h>
#include <string.h>

static json_object *new_object(void)
{
    return allocated(json_object_new_object());
}

struct resource *line_add_resource(struct job *job, const char *name, json_object *json,
                                   const drx_resource_info *declared)
{
    json_put(json_object_object_get(job->json, "resources"), name, json);
    struct node node = {.json = json, .key = name, .is_word = true};
    return job_add_resource(job, &node, declared);
}

static json_object *initial_values(const struct word *word)
{
    if (word->values)
        return line_values(word->values);
    json_object *values = new_object();
    json_put_text(values, "sourcePath", word->file);
    return values;
}

/* The one size and format that a slot's words give. */
static bool merge_words(const struct slot *slot, struct word *out)
{
    const struct word *words[] = {&slot->input, &slot->output, &slot->expect};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if ((out->size.count && words[i]->size.count) || (out->format && words[i]->format))
            return fail(slot->name, "its size or format is given twice");
        out->size = words[i]->size.count ? words[i]->size : out->size;
        out->format = words[i]->format ? words[i]->format : out->format;
    }
    return true;
}

static bool is_npy(const char *path)
{
    return path && path_has_extension(path, ".npy");
}

static bool is_image(const char *path)
{
    return path && path_is_image(path);
}

static bool need_size(const char *name, struct extent size)
{
    return size.count ||
           fail(name, "no input gives it a size; add one, as in --out %s=FILE:SIZE", name);
}

/* Full 32-bit channels, or for an image of floats its own levels. Narrower integers would lose
 * their high bits unseen. */
static const char *output_format(const struct bound *bound, const struct resource *like)
{
    const drx_resource_info *declared = bound->declared;
    struct texel texel = {.type = scalar_type_of(declared->scalar, 4),
                          .channels = declared->components ? declared->components : 4};
    if (is_image(bound->slot.output.file) && declared->scalar == DRX_SCALAR_FLOAT) {
        struct texel input = like && like->kind == RESOURCE_TEXTURE
                                 ? texel_of_format(like->texture_desc.format)
                                 : texel;
        texel = texel_of_image(texel.channels, input.normalized ? input.type->size : 1);
    }
    return drx_format_name(texel_format(&texel));
}

static bool put_texture_size(const struct bound *bound, struct extent size, bool is_stated,
                             json_object *texture)
{
    const drx_resource_info *declared = bound->declared;
    uint32_t axes = dimension_axes(declared->dimension);
    bool has_layers = axes < 3 && (declared->layered || declared->dimension == DRX_DIMENSION_CUBE);
    if (is_stated && size.count > axes + has_layers)
        return fail(bound->slot.name, "its size takes at most %" PRIu32 " number(s)",
                    axes + has_layers);
    json_put(texture, "size", json_numbers(size.sizes, axes));
    if (has_layers && size.count > axes)
        json_put_number(texture, "layers", size.sizes[axes]);
    return true;
}

static bool make_texture(struct job *job, struct bound *bound, const struct word *stated,
                         struct extent size, const struct resource *like)
{
    const struct slot *slot = &bound->slot;
    const struct word *source = slot->input.name ? &slot->input : NULL;
    const char *format = stated->format;
    /* An expected array or image is read as the texture's values, for its size and format alone. */
    if (!source && (is_npy(slot->expect.file) || is_image(slot->expect.file)))
        source = &slot->expect;
    bool has_shape = source && (is_npy(source->file) || is_image(source->file));
    bool outgrows_image = source == &slot->expect && is_image(source->file) &&
                          (bound->declared->scalar != DRX_SCALAR_FLOAT ||
                           (slot->output.file && !is_image(slot->output.file)));
    if (!format && (!has_shape || outgrows_image))
        format = output_format(bound, like);
    size = stated->size.count || has_shape ? stated->size : size;
    if (source && !has_shape && !stated->size.count)
        return fail(slot->name, "raw values need a size, as in %s=%s:640x480", slot->name,
                    source->text);
    if (!source && !need_size(slot->name, size))
        return false;

    json_object *texture = new_object();
    json_object *json = new_object();
    json_put(json, "texture", texture);
    json_put_text(texture, "format", format);
    if (source)
        json_put(json, "initialValues", initial_values(source));
    if (size.count && !put_texture_size(bound, size, stated->size.count, texture)) {
        json_object_put(json);
        return false;
    }
    struct resource *resource = line_add_resource(job, slot->name, json, bound->declared);
    if (!resource)
        return false;
    if (source == &slot->expect)
        resource->values = (struct values){0};

    const drx_texture_desc *desc = &resource->texture_desc;
    bound->resource = resource;
    bound->extent = (struct extent){dimension_axes(bound->declared->dimension),
                                    {desc->size[0], desc->size[1], desc->size[2]}};
    if (resource->layered && bound->extent.count < 3)
        bound->extent.sizes[bound->extent.count++] = desc->slices;
    return true;
}

/* The type of all the scalars in a value, or NULL if they differ. */
static const struct scalar_type *uniform_type(const drx_member_info *member)
{
    if (member->shape != DRX_SHAPE_STRUCT)
        return scalar_type_of(member->scalar, member->scalar_bytes);
    const struct scalar_type *type = NULL;
    for (uint32_t i = 0; i < member->member_count; i++) {
        const struct scalar_type *next = uniform_type(drx_member_child(member, i));
        if (!next || (type && type != next))
            return NULL;
        type = next;
    }
    return type;
}

struct element {
    const struct scalar_type *type; /* NULL if any will do */
    uint64_t size;
    uint64_t header; /* bytes before the first, in a GLSL block */
};

static bool typed_element(struct bound *bound, const char *name, struct element *out)
{
    const drx_resource_info *declared = bound->declared;
    struct texel texel = {.type = scalar_type_of(declared->scalar, 4),
                          .channels = declared->components ? declared->components : 4};
    drx_format format = name ? drx_format_find(name) : texel_format(&texel);
    if (!name && texel.channels == 3 && !declared->writable)
        format =
            drx_format_find(pool_format("R32G32B32_%s", strchr(drx_format_name(format), '_') + 1));
    if (format == DRX_FORMAT_UNKNOWN)
        return fail(bound->slot.name, "'%s' is no DXGI_FORMAT, such as R32_FLOAT", name);
    bound->view_format = drx_format_name(format);
    *out = (struct element){texel_of_format(format).type, drx_format_size(format), 0};
    return true;
}

static bool find_element(struct bound *bound, const char *format, struct element *out)
{
    const drx_resource_info *declared = bound->declared;
    if (declared->kind == DRX_RESOURCE_TYPED_BUFFER)
        return typed_element(bound, format, out);
    bool is_structured = declared->kind == DRX_RESOURCE_STRUCTURED_BUFFER && declared->layout;
    *out = (struct element){.type = is_structured ? uniform_type(declared->layout) : NULL,
                            .size = declared->stride,
                            .header = declared->size};
    if (!format)
        return true;
    char *name = pool_format("%s", format);
    for (char *c = name; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    out->type = scalar_type_named(name);
    return out->type || fail(bound->slot.name, "a %s takes a type such as FLOAT32, not '%s'",
                             drx_resource_kind_name(declared->kind), format);
}

/* Saturates. */
static uint64_t product(struct extent size)
{
    return min_u64((uint64_t)size.sizes[0] * size.sizes[1], UINT32_MAX) * size.sizes[2];
}

/* A job counts a buffer's values in 32 bits. */
static uint64_t most_elements(const struct element *element)
{
    uint64_t bytes = (uint64_t)UINT32_MAX * element->type->size - element->header;
    return element->size ? bytes / element->size : UINT64_MAX;
}

static json_object *zeros(const struct element *element, uint64_t count)
{
    uint64_t bytes = element->header + count * element->size;
    uint64_t value_size = element->type ? element->type->size : 1;
    json_object *values = new_object();
    json_put_number(values, "value", 0);
    json_put_number(values, "valueCount", (bytes + value_size - 1) / value_size);
    return values;
}

/* The scalar type that starts at a byte of a value, or NULL. */
static const struct scalar_type *type_at(const drx_member_info *member, uint64_t byte)
{
    byte = member->array_stride ? byte % member->array_stride : byte;
    for (uint32_t i = member->member_count; i-- > 0;) {
        const drx_member_info *child = drx_member_child(member, i);
        if (byte >= child->offset && byte - child->offset < child->size)
            return type_at(child, byte - child->offset);
    }
    return member->shape == DRX_SHAPE_STRUCT ? NULL : uniform_type(member);
}

/* Numbers for a structure of several types, each as the bits of its own member. */
static bool pack_words(const struct bound *bound, json_object *values)
{
    const drx_resource_info *declared = bound->declared;
    const struct node list = {.json = values, .key = bound->slot.name, .is_word = true};
    for (struct node_iterator each = {0}; node_next(&list, &each);) {
        uint64_t byte = each.node.index * sizeof(uint32_t), bits = 0;
        const struct scalar_type *type = type_at(declared->layout, byte % declared->stride);
        if (!type || type->size != sizeof(uint32_t))
            return node_fail(&list, "its structure has members of several sizes; give it a file");
        if (!node_scalar(&each.node, type, &bits))
            return false;
        json_object *word = allocated(json_object_new_uint64((uint32_t)bits));
        allocated(json_object_array_put_idx(values, each.node.index, word) == 0 ? values : NULL);
    }
    return true;
}

static bool count_elements(struct bound *bound, const struct element *element, struct extent stated)
{
    uint64_t bytes = bound->resource->size;
    uint64_t rest = bytes - min_u64(bytes, element->header);
    uint64_t count = element->size ? rest / element->size : 1;
    bound->extent = (struct extent){1, {(uint32_t)min_u64(count, UINT32_MAX), 1, 1}};
    if (element->size && rest % element->size)
        return fail(bound->slot.name,
                    "its %" PRIu64 " bytes are no whole number of the shader's %" PRIu64
                    "-byte elements",
                    rest, element->size);
    const struct values *values = &bound->resource->values;
    if (bound->view_format && bound->declared->components == 3 && values->rank > 1 &&
        values->shape[values->rank - 1] == 3 && element->size != 3 * (uint64_t)values->type->size)
        return fail(bound->slot.name, "'%s' has rows of 3 values, and its format %s has 4",
                    values->path, bound->view_format);
    if (stated.count && product(stated) != count)
        return fail(bound->slot.name, "has %" PRIu64 " elements, but its size says %" PRIu64, count,
                    product(stated));
    return true;
}

static bool make_buffer(struct job *job, struct bound *bound, const struct word *stated,
                        struct extent size, const struct resource *like)
{
    const struct slot *slot = &bound->slot;
    struct element element;
    if (!find_element(bound, stated->format, &element))
        return false;
    const struct word *source = slot->expect.name ? &slot->expect : NULL;
    source = slot->input.name ? &slot->input : source;
    bool is_mixed = !element.type && bound->declared->layout && element.size && !element.header;
    if (!element.type && !(source && is_npy(source->file)))
        element.type = scalar_type_of(DRX_SCALAR_UINT, 4);
    bound->like = stated->size.count || source ? NULL : like;
    bound->shape = stated->size.count || source ? stated->size : size;
    if (!source && element.size && !need_size(slot->name, bound->shape))
        return false;
    if (!source && product(bound->shape) >= most_elements(&element))
        return fail(slot->name, "its size is over the limit of %" PRIu64 " elements",
                    most_elements(&element) - 1);

    json_object *json = new_object();
    json_put_text(json, "initialValuesDataType", element.type ? element.type->name : NULL);
    json_put(json, "initialValues",
             source ? initial_values(source) : zeros(&element, product(bound->shape)));
    if (is_mixed && slot->input.values &&
        !pack_words(bound, json_object_object_get(json, "initialValues"))) {
        json_object_put(json);
        return false;
    }
    struct resource *resource = line_add_resource(job, slot->name, json, bound->declared);
    if (!resource)
        return false;
    if (source == &slot->expect)
        resource->values.kind = VALUES_CONSTANT; /* it gave only the size and type */
    bound->resource = resource;
    if (!count_elements(bound, &element, stated->size))
        return false;
    if (bound->shape.count && element.size)
        bound->extent = bound->shape;
    return true;
}

bool line_make_resource(struct job *job, struct bound *bound, struct extent size,
                        const struct resource *like)
{
    struct word stated = {0};
    if (!merge_words(&bound->slot, &stated))
        return false;
    if (bound->declared->kind == DRX_RESOURCE_TEXTURE)
        return make_texture(job, bound, &stated, size, like);
    return make_buffer(job, bound, &stated, size, like);
}

/* The shape of the array that it came from or was sized after, or else its size's. */
static json_object *buffer_dimensions(const struct bound *bound)
{
    const struct values *own = &bound->resource->values;
    const struct values *model = bound->like ? &bound->like->values : own;
    uint64_t count = own->size / own->type->size;
    json_object *dimensions = allocated(json_object_new_array());
    if (model->rank && model->size / model->type->size == count) {
        for (uint32_t i = 0; i < model->rank; i++)
            json_append(dimensions, json_object_new_uint64(model->shape[i]));
        return dimensions;
    }
    uint64_t elements = product(bound->extent);
    if (!elements || count % elements || bound->declared->size)
        return dimensions;
    for (uint32_t i = bound->extent.count; i-- > 0;)
        json_append(dimensions, json_object_new_uint64(bound->extent.sizes[i]));
    if (count > elements)
        json_append(dimensions, json_object_new_uint64(count / elements));
    return dimensions;
}

void line_describe_contents(const struct bound *bound, json_object *command, bool is_written)
{
    const struct slot *slot = &bound->slot;
    if (bound->resource->kind == RESOURCE_BUFFER) {
        if (is_written && is_npy(slot->output.file))
            json_put(command, "dimensions", buffer_dimensions(bound));
        return;
    }
    /* A channel that the shader does not declare holds nothing of its making. */
    uint32_t channels = bound->declared->components;
    if (slot->input.name)
        channels = (uint32_t)min_u64(
            channels, drx_format_get_info(bound->resource->texture_desc.format)->channels);
    if (!slot->input.format && !slot->output.format && !slot->expect.format)
        json_put_number(command, "channels", channels);
}
