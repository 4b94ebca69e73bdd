/* What follows the edited source to make one node a compute shader. */
#include "graph/hlsl/front.h"

#include "base/error.h"
#include "shader/reflection.h"

#include <stdlib.h>

static void declare_buffers(drx_front *front, const drx_found_node *node, drx_text *out)
{
    for (const drx_port *port = node->ports; port < node->ports + node->port_count; port++) {
        drx_record_use use = port->object->use;
        bool wanted = port->object->has_record && !front->records.items[port->record].declared[use];
        for (const drx_port *earlier = node->ports; wanted && earlier < port; earlier++)
            wanted = !earlier->object->has_record || earlier->record != port->record ||
                     earlier->object->use != use;
        if (wanted)
            drx_record_declare(front, port->record, use, out);
    }
}

static void write_wave_size(const drx_syntax *attribute, drx_text *out)
{
    char *at = (char *)attribute->rest + strcspn(attribute->rest, "0123456789\n");
    drx_text_puts(out, "[WaveSize(");
    for (int i = 0; i < 3; i++) {
        unsigned long size = strtoul(at, &at, 10);
        if (size)
            drx_text_printf(out, "%s%lu", i ? ", " : "", size);
    }
    drx_text_puts(out, ")] ");
}

static const char *system_value(drx_span semantic)
{
    static const char *const values[][2] = {
        {"SV_GroupID", "drx_group_id"},
        {"SV_GroupThreadID", "drx_thread"},
        {"SV_GroupIndex", "drx_index"},
        {"SV_DispatchThreadID",
         "drx_group_id * uint3(DRX_GROUP_X, DRX_GROUP_Y, DRX_GROUP_Z) + drx_thread"},
    };
    for (size_t i = 0; i < DRX_COUNT(values); i++)
        if (drx_span_is_nocase(semantic, values[i][0]))
            return values[i][1];
    return NULL;
}

/* The names of the namespaces and structures around a declaration, each followed by "::". */
static const char *scope_of(drx_front *front, const drx_syntax *declaration)
{
    const drx_syntax *scope = declaration - declaration->up;
    if (!scope->up)
        return "";
    const drx_token *name = drx_name_token(front, scope);
    if (drx_syntax_is(scope, "ClassTemplateDecl"))
        return scope_of(front, scope);
    return drx_front_print(front, "%s%.*s::", scope_of(front, scope), name->length, name->start);
}

/* The definition of a structure, or of its template; or NULL. */
static const drx_syntax *find_structure(drx_front *front, drx_span type)
{
    const char *arguments = memchr(type.start, '<', (size_t)type.length);
    type.length = arguments ? (int)(arguments - type.start) : type.length;
    for (size_t i = 0; i < front->tree.count; i++) {
        const drx_syntax *node = &front->tree.items[i], *named = node;
        if (!drx_syntax_is(node, "CXXRecordDecl") || node->size == 1)
            continue;
        if (drx_is_unnamed(drx_name_token(front, node)) && i + node->size < front->tree.count)
            named += node->size; /* its typedef */
        const drx_token *name = drx_name_token(front, named);
        if (name->length <= type.length &&
            !strncmp(name->start, type.start + type.length - name->length, (size_t)name->length) &&
            drx_span_is(type, drx_front_print(front, "%s%.*s", scope_of(front, node), name->length,
                                              name->start)))
            return node;
    }
    return NULL;
}

/* Assigns the system values to `target`, whose declaration may be a structure of them. */
static drx_status fill(drx_front *front, const drx_syntax *declaration, const char *target,
                       int depth, drx_text *out)
{
    const char *value = system_value(drx_front_semantic(front, declaration));
    if (value) {
        drx_text_printf(out, "%s = (%s)(%s); ", target,
                        drx_front_spell(front, drx_written_type_of(declaration)), value);
        return DRX_OK;
    }
    const drx_syntax *structure = find_structure(front, drx_type_of(declaration));
    if (!structure || depth == DRX_MAX_NESTING)
        return drx_front_refuse(front, drx_name_token(front, declaration),
                                "a node's parameter must be a node object, a system value or a "
                                "named structure of system values");
    DRX_SYNTAX_CHILDREN (member, structure) {
        const drx_token *name = drx_name_token(front, member);
        if (drx_syntax_is(member, "public"))
            DRX_TRY(fill(front, member, target, depth + 1, out));
        else if (drx_syntax_is(member, "FieldDecl"))
            DRX_TRY(fill(front, member,
                         drx_front_print(front, "%s.%.*s", target, name->length, name->start),
                         depth + 1, out));
    }
    return DRX_OK;
}

static void make_object(drx_front *front, const drx_found_node *node, const drx_port *port,
                        const char *name, uint32_t output, drx_text *out)
{
    drx_text_printf(out, DRX_GRAPH_PREFIX "%s", port->object->name);
    if (port->object->has_record && front->has_templates)
        drx_text_printf(out, "<%s >", front->records.items[port->record].spelling);
    if (port->object->role != DRX_ROLE_INPUT) {
        drx_text_printf(out, " %s = {%" PRIu32 "%s}; ", name, output,
                        port->object->role == DRX_ROLE_OUTPUT ? ", 0" : "");
        return;
    }
    drx_text_printf(out, " %s; %s.drx_run = drx_input; ", name, name);
    if (node->decl.launch != DRX_LAUNCH_COALESCING) /* as a constant, it removes Get()'s check */
        drx_text_printf(out, "%s.drx_run.count = 1; ", name);
}

static drx_status write_call(drx_front *front, const drx_found_node *node, drx_text *out)
{
    const drx_port *port = node->ports;
    uint32_t count = 0, output = 0;
    DRX_SYNTAX_CHILDREN (parameter, node->function) {
        if (!drx_syntax_is(parameter, "ParmVarDecl"))
            continue;
        const char *name = drx_front_print(front, "drx_argument_%" PRIu32, count++);
        if (port < node->ports + node->port_count && port->parameter == parameter) {
            make_object(front, node, port, name, output, out);
            output += port++->object->role != DRX_ROLE_INPUT;
            continue;
        }
        drx_text_printf(out, "%s %s; ", drx_front_spell(front, drx_written_type_of(parameter)),
                        name);
        DRX_TRY(fill(front, parameter, name, 0, out));
    }
    const char *function =
        drx_front_print(front, "%s%s", scope_of(front, node->function), node->decl.function);
    drx_text_printf(out, "%s(",
                    drx_front_spell(front, (drx_span){function, (int)strlen(function)}));
    for (uint32_t i = 0; i < count; i++)
        drx_text_printf(out, "%sdrx_argument_%" PRIu32, i ? ", " : "", i);
    drx_text_puts(out, "); ");
    return DRX_OK;
}

/* Errors in any of it point at the node's name. */
drx_status drx_write_ending(drx_front *front, const drx_found_node *node, drx_text *out)
{
    const drx_token *name = drx_name_token(front, node->function);
    const drx_syntax *wave_size = drx_syntax_child(node->function, "HLSLWaveSizeAttr");
    drx_token_line_directive(name, out);
    declare_buffers(front, node, out);
    drx_text_puts(out, "\n");
    /* A compile to DXIL, to compare packing, would want our buffers in the signature. */
    if (node->root_signature.size)
        drx_text_printf(out, "#ifdef __spirv__\n[RootSignature(%s)]\n#endif\n",
                        node->root_signature.data);
    drx_token_line_directive(name, out);
    if (wave_size)
        write_wave_size(wave_size, out);
    drx_text_puts(out, "[numthreads(DRX_GROUP_X, DRX_GROUP_Y, DRX_GROUP_Z)] void " DRX_NODE_ENTRY
                       "(uint3 drx_launched : SV_GroupID, uint3 drx_thread : SV_GroupThreadID, "
                       "uint drx_index : SV_GroupIndex) { "
                       "if (drx_begin(drx_launched, drx_index)) { ");
    DRX_TRY(write_call(front, node, out));
    drx_text_puts(out, "} }\n");
    return drx_text_status(out);
}
