/* Finding what a program declares by name. */
#include "job/job.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *program_name(struct program program)
{
    return program.graph ? drx_work_graph_get_info(program.graph)->name
                         : drx_shader_get_info(program.shader)->name;
}

uint32_t program_resource_count(struct program program)
{
    return program.graph ? drx_work_graph_get_info(program.graph)->resource_count
                         : drx_shader_get_info(program.shader)->resource_count;
}

const drx_resource_info *program_resource(struct program program, uint32_t index)
{
    return program.graph ? drx_work_graph_resource(program.graph, index)
                         : drx_shader_resource(program.shader, index);
}

/* As the library reads "t3" and "u1, space2". Entry points may share one; that in use wins. */
static const drx_resource_info *find_register(struct program program, const char *name)
{
    if (!*name || !isdigit((unsigned char)name[1]))
        return NULL;
    char *end = NULL;
    unsigned long index = strtoul(name + 1, &end, 10), space = 0;
    const char *number = skip_prefix(end + strspn(end, ", "), "space");
    if (*end == ',' && isdigit((unsigned char)*number))
        space = strtoul(number, &end, 10);
    const drx_resource_info *unused = NULL;
    for (uint32_t i = 0; !*end && program_resource(program, i); i++) {
        const drx_resource_info *at = program_resource(program, i);
        if (at->register_class != *name || at->register_space != space ||
            index < at->register_index ||
            (at->array_size && index - at->register_index >= at->array_size))
            continue;
        if (at->access)
            return at;
        unused = unused ? unused : at;
    }
    return unused;
}

/* The structures that hold constants: each constant buffer's, then the push constants'. */
static const drx_member_info *constants_at(struct program program, uint32_t index)
{
    const drx_resource_info *resource = program_resource(program, index);
    if (!resource)
        return program.shader ? drx_shader_get_info(program.shader)->push_constants : NULL;
    return resource->kind == DRX_RESOURCE_CONSTANT_BUFFER ? resource->layout : NULL;
}

static const char *specialization_name(const drx_constant_info *constant)
{
    return *constant->name ? constant->name : pool_format("%" PRIu32, constant->id);
}

enum name_kind { NAME_RESOURCE, NAME_STRUCTURE, NAME_MEMBER, NAME_SPECIALIZATION };

struct declared_name {
    enum name_kind kind;
    uint32_t index; /* as for program_resource(), constants_at() or drx_shader_constant() */
    const char *text;
    const drx_member_info *member; /* of a structure of constants */
};

static int compare_names(const void *first, const void *second)
{
    const struct declared_name *a = first, *b = second;
    int order = a->kind == b->kind ? strcmp(a->text, b->text) : (int)a->kind - (int)b->kind;
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

/* Gives their number. Without `names`, it only counts. */
static size_t list_names(struct program program, struct declared_name *names)
{
    size_t count = 0;
#define ADD(...)                                                                                   \
    (names ? (void)(names[count++] = (struct declared_name){__VA_ARGS__}) : (void)count++)
    for (uint32_t i = 0; i <= program_resource_count(program); i++) {
        const drx_resource_info *resource = program_resource(program, i);
        const drx_member_info *structure = constants_at(program, i), *member;
        if (resource)
            ADD(NAME_RESOURCE, i, resource->name, NULL);
        if (structure)
            ADD(NAME_STRUCTURE, i, resource ? resource->name : structure->name, NULL);
        for (uint32_t j = 0; (member = drx_member_child(structure, j)) != NULL; j++)
            ADD(NAME_MEMBER, i, member->name, member);
    }
    const drx_constant_info *constant;
    for (uint32_t i = 0; (constant = drx_shader_constant(program.shader, i)) != NULL; i++) {
        ADD(NAME_SPECIALIZATION, i, specialization_name(constant), NULL);
        ADD(NAME_SPECIALIZATION, i, pool_format("%" PRIu32, constant->id), NULL);
    }
#undef ADD
    return count;
}

struct program program_of(const drx_shader *shader, drx_work_graph *graph)
{
    struct program program = {.shader = shader, .graph = graph};
    struct declared_name *names = pool_alloc(list_names(program, NULL), sizeof *names);
    program.name_count = list_names(program, names);
    qsort(names, program.name_count, sizeof *names, compare_names);
    program.names = names;
    return program;
}

/* The first of that kind and text whose index is at least `from`; or NULL. */
static const struct declared_name *find_name(struct program program, enum name_kind kind,
                                             const char *text, uint32_t from)
{
    const struct declared_name wanted = {kind, from, text, NULL};
    size_t low = 0;
    for (size_t high = program.name_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_names(&program.names[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const struct declared_name *found = &program.names[low];
    return low < program.name_count && found->kind == kind && strcmp(found->text, text) == 0 ? found
                                                                                             : NULL;
}

const drx_constant_info *program_find_specialization(struct program program, const char *name)
{
    const struct declared_name *found = find_name(program, NAME_SPECIALIZATION, name, 0);
    return found ? drx_shader_constant(program.shader, found->index) : NULL;
}

const char *program_names_hint(struct program program, const char *name)
{
    uint32_t count = program_resource_count(program);
    struct suggestion suggestion = {.typed = name};
    const char *resources = "";
    const char *constants = "";
    for (uint32_t i = 0; i <= count; i++) {
        const drx_member_info *structure = constants_at(program, i);
        for (uint32_t j = 0; structure && j < structure->member_count; j++) {
            constants = list_some(constants, drx_member_child(structure, j)->name);
            suggestion_offer(&suggestion, drx_member_child(structure, j)->name);
        }
        if (i < count) {
            resources = list_some(resources, program_resource(program, i)->name);
            suggestion_offer(&suggestion, program_resource(program, i)->name);
        }
    }
    for (uint32_t i = 0; drx_shader_constant(program.shader, i); i++) {
        const char *own = specialization_name(drx_shader_constant(program.shader, i));
        constants = list_some(constants, own);
        suggestion_offer(&suggestion, own);
    }
    return pool_format("; it declares %s%s%s%s", *resources ? resources : "none",
                       *constants ? ", and the constants " : "", constants,
                       suggestion_text(&suggestion));
}

static const char *first_step(const char *path)
{
    return pool_format("%.*s", (int)strcspn(path, ".["), path);
}

static const char *later_steps(const char *path)
{
    path += strcspn(path, ".");
    return path + (*path == '.');
}

/* Follows a path such as "Lights[1].color". The library checks the indices. */
static const drx_member_info *follow(const drx_member_info *member, const char *path)
{
    for (; member && *path; path = later_steps(path))
        member = drx_member_find(member, first_step(path));
    return member;
}

/* A path that starts with its structure's own name, of `length` bytes, such as "Frame.time" or
 * "Views[1].origin". */
static const drx_member_info *find_qualified(struct program program, const char *name,
                                             size_t length)
{
    const struct declared_name *structure =
        find_name(program, NAME_STRUCTURE, pool_format("%.*s", (int)length, name), 0);
    if (!structure)
        return NULL;
    const drx_resource_info *resource = program_resource(program, structure->index);
    if (name[length] == '[' && (!resource || resource->array_size == 1))
        return NULL;
    const char *rest = later_steps(name + length);
    const struct declared_name *top =
        find_name(program, NAME_MEMBER, first_step(rest), structure->index);
    return top && top->index == structure->index ? follow(top->member, later_steps(rest)) : NULL;
}

/* A path that starts with a member. As in the library, one in use wins over one that is not. */
static const drx_member_info *find_unqualified(struct program program, const char *name)
{
    const drx_member_info *unused = NULL;
    const char *step = first_step(name);
    for (const struct declared_name *top = find_name(program, NAME_MEMBER, step, 0); top;
         top = find_name(program, NAME_MEMBER, step, top->index + 1)) {
        const drx_member_info *found = follow(top->member, later_steps(name));
        const drx_resource_info *resource = program_resource(program, top->index);
        if (found && (!resource || resource->access))
            return found;
        unused = unused ? unused : found;
    }
    return unused;
}

const drx_member_info *program_find_constant(struct program program, const char *name)
{
    const drx_member_info *found = NULL;
    /* A resource's own name may hold dots and brackets. */
    for (const char *end = strpbrk(name, ".["); end && !found; end = strpbrk(end + 1, ".["))
        found = find_qualified(program, name, (size_t)(end - name));
    return found ? found : find_unqualified(program, name);
}

const drx_resource_info *program_find_resource(struct program program, const char *name)
{
    const char *bracket = strchr(name, '[');
    if (bracket && !strchr(name, '.'))
        name = pool_format("%.*s", (int)(bracket - name), name);
    const struct declared_name *found = find_name(program, NAME_RESOURCE, name, 0);
    if (found)
        return program_resource(program, found->index);
    bool is_constant =
        program_find_constant(program, name) || program_find_specialization(program, name);
    return is_constant ? NULL : find_register(program, name);
}
