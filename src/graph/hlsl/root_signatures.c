/* The root signature subobjects that apply to each node. */
#include "graph/hlsl/front.h"

#include "base/error.h"
#include "graph/hlsl/runtime_data.h"
#include "shader/container.h"

/* A subobject's fields. A root signature has bytes; an association, a name and a list of names. */
enum { KIND, NAME, OFFSET, SIZE };
enum { SUBOBJECT = OFFSET, EXPORTS = SIZE };
enum { GLOBAL = 1, LOCAL = 2, ASSOCIATION = 8 };

/* A serialised root signature, as in DXC's DxilRootSignature.h. */
enum { COUNT_AT = 4, PARAMETERS_AT = 8, PARAMETER_BYTES = 12, PAYLOAD_AT = 8 };
enum { TABLE, CONSTANTS, CBV, SRV, UAV };

/* The subobject of one kind that applies. Each is a row or DRX_NO_INDEX. */
typedef struct choice {
    uint32_t row;
    uint32_t rival; /* an unlike one with as good a claim */
} choice;

static const choice no_choice = {DRX_NO_INDEX, DRX_NO_INDEX};

static uint32_t field(const drx_text *data, uint32_t row, uint32_t which)
{
    return drx_rdat_field(data, DRX_RDAT_SUBOBJECTS, row, which);
}

static const char *string_field(const drx_text *data, uint32_t row, uint32_t which)
{
    return drx_rdat_string(data, field(data, row, which));
}

static drx_text signature_of(const drx_text *data, uint32_t row)
{
    return drx_rdat_bytes(data, field(data, row, OFFSET), field(data, row, SIZE));
}

static void consider(const drx_text *data, uint32_t row, choice *made)
{
    if (made->row == DRX_NO_INDEX)
        made->row = row;
    const drx_text a = signature_of(data, made->row), b = signature_of(data, row);
    if (a.size != b.size || memcmp(drx_text_string(&a), drx_text_string(&b), a.size) != 0)
        made->rival = row;
}

/* The first row of that kind with that name in that field; or the rows' count. */
static uint32_t find(const drx_text *data, uint32_t kind, uint32_t which, const char *name)
{
    uint32_t row = 0, rows = drx_rdat_rows(data, DRX_RDAT_SUBOBJECTS);
    while (row < rows &&
           (field(data, row, KIND) != kind || strcmp(string_field(data, row, which), name) != 0))
        row++;
    return row;
}

/* With no `function`, whether the association names none, and so is the default. */
static bool names(const drx_text *data, uint32_t association, const char *function)
{
    uint32_t exports = field(data, association, EXPORTS), count = drx_rdat_length(data, exports);
    for (uint32_t i = 0; function && i < count; i++)
        if (strcmp(drx_rdat_string(data, drx_rdat_item(data, exports, i)), function) == 0)
            return true;
    return !function && !count;
}

static choice associated(const drx_text *data, uint32_t kind, const char *function,
                         choice otherwise)
{
    choice made = no_choice;
    uint32_t rows = drx_rdat_rows(data, DRX_RDAT_SUBOBJECTS);
    for (uint32_t row = 0; row < rows; row++) {
        if (field(data, row, KIND) != ASSOCIATION || !names(data, row, function))
            continue;
        uint32_t subobject = find(data, kind, NAME, string_field(data, row, SUBOBJECT));
        if (subobject < rows)
            consider(data, subobject, &made);
    }
    return made.row == DRX_NO_INDEX ? otherwise : made;
}

/* As in D3D12, a subobject that no association names is the default, unless one makes another so.
 */
static choice default_of(const drx_text *data, uint32_t kind)
{
    choice made = no_choice;
    uint32_t rows = drx_rdat_rows(data, DRX_RDAT_SUBOBJECTS);
    for (uint32_t row = 0; row < rows; row++)
        if (field(data, row, KIND) == kind &&
            find(data, ASSOCIATION, SUBOBJECT, string_field(data, row, NAME)) == rows)
            consider(data, row, &made);
    return associated(data, kind, NULL, made);
}

/* Constants are aligned to 4 bytes in a node's record of the table, and all else to 8. */
static drx_status read_locals(drx_front *front, const drx_text *signature, drx_node_decl *node)
{
    uint32_t count = drx_container_word(signature, COUNT_AT), end = 0;
    count = (uint32_t)DRX_MIN(count, signature->size / PARAMETER_BYTES);
    drx_local_parameter *locals = drx_arena_alloc(front->arena, count, sizeof *locals);
    if (!locals)
        return drx_fail_memory();
    for (uint64_t i = 0; i < count; i++) {
        uint64_t at = drx_container_word(signature, PARAMETERS_AT) + i * PARAMETER_BYTES;
        uint32_t type = drx_container_word(signature, at);
        uint64_t payload = drx_container_word(signature, at + PAYLOAD_AT);
        drx_local_parameter *local = &locals[i];
        *local = (drx_local_parameter){.kind = DRX_LOCAL_TABLE, .size = sizeof(uint64_t)};
        if (type != TABLE && type <= UAV) {
            local->kind = type == CONSTANTS ? DRX_LOCAL_CONSTANTS : DRX_LOCAL_DESCRIPTOR;
            local->register_class = " bbtu"[type];
            local->register_index = drx_container_word(signature, payload);
            local->register_space = drx_container_word(signature, payload + 4);
        }
        if (type == CONSTANTS)
            local->size = 4 * drx_container_word(signature, payload + 8);
        local->offset = (uint32_t)drx_round_up(end, type == CONSTANTS ? 4 : 8);
        end = local->offset + local->size;
    }
    node->locals = locals;
    node->local_count = count;
    return DRX_OK;
}

static void copy_literals(const drx_token *first, const drx_token *last, drx_text *out)
{
    for (const drx_token *token = first; token <= last; token++)
        if (*token->start == '"')
            drx_text_printf(out, "%.*s ", token->length, token->start);
}

static void copy_subobject(const drx_front *front, uint32_t row, drx_text *out)
{
    drx_text_puts(out, out->size ? "\", \" " : "");
    DRX_SYNTAX_CHILDREN (variable, front->tree.items) {
        const drx_token *name = drx_name_token(front, variable);
        if (drx_syntax_is(variable, "VarDecl") &&
            drx_token_is(name, string_field(&front->runtime_data, row, NAME)))
            copy_literals(name, drx_last_token(front, variable), out);
    }
}

static drx_status take_signatures(drx_front *front, drx_found_node *node, choice global,
                                  choice local)
{
    const drx_text *data = &front->runtime_data;
    const drx_syntax *attribute = drx_syntax_child(node->function, "HLSLRootSignatureAttr");
    if (attribute)
        copy_literals(drx_first_token(front, attribute), drx_last_token(front, attribute),
                      &node->root_signature);
    else if (global.row != DRX_NO_INDEX && global.rival == DRX_NO_INDEX) /* else none is static */
        copy_subobject(front, global.row, &node->root_signature);
    if (local.rival != DRX_NO_INDEX)
        return drx_front_refuse(front, drx_name_token(front, node->function),
                                "the local root signatures '%s' and '%s' both apply to node '%s'; "
                                "choose one with a SubobjectToExportsAssociation",
                                string_field(data, local.row, NAME),
                                string_field(data, local.rival, NAME), node->decl.function);
    if (local.row != DRX_NO_INDEX) {
        const drx_text signature = signature_of(data, local.row);
        DRX_TRY(read_locals(front, &signature, &node->decl));
        copy_subobject(front, local.row, &node->root_signature);
    }
    return drx_text_status(&node->root_signature);
}

drx_status drx_find_root_signatures(drx_front *front)
{
    const drx_text *data = &front->runtime_data;
    const choice global = default_of(data, GLOBAL), local = default_of(data, LOCAL);
    for (size_t i = 0; i < front->nodes.count; i++) {
        drx_found_node *node = &front->nodes.items[i];
        DRX_TRY(take_signatures(front, node, associated(data, GLOBAL, node->decl.function, global),
                                associated(data, LOCAL, node->decl.function, local)));
    }
    return DRX_OK;
}
