/* The root signature subobjects that apply to each node. */
#include "graph/hlsl/front.h"

#include "base/error.h"
#include "graph/hlsl/runtime_data.h"
#include "shader/container.h"

/* A subobject's fields. A root signature has bytes; an association, a name and a list of names. */
enum { KIND, NAME, OFFSET, SIZE, SUBOBJECT = OFFSET, EXPORTS = SIZE };
enum { GLOBAL = 1, LOCAL = 2, ASSOCIATION = 8 };

/* A serialised root signature, as in DXC's DxilRootSignature.h. */
enum { COUNT_AT = 4, PARAMETERS_AT = 8, PARAMETER_BYTES = 12, PAYLOAD_AT = 8 };
enum { TABLE, CONSTANTS, CBV, SRV, UAV };

/* D3D12's precedence among subobjects of one kind, from the weakest. */
typedef enum claim { NO_CLAIM, UNASSOCIATED, ASSOCIATED_BY_DEFAULT, ASSOCIATED_BY_NAME } claim;

static uint32_t field(const drx_text *data, uint32_t row, uint32_t which)
{
    return drx_rdat_field(data, DRX_RDAT_SUBOBJECTS, row, which);
}

static const char *string_field(const drx_text *data, uint32_t row, uint32_t which)
{
    return drx_rdat_string(data, field(data, row, which));
}

static claim claim_on(const drx_text *data, uint32_t subobject, const char *function)
{
    bool associated = false, by_default = false;
    for (uint32_t row = 0; row < drx_rdat_rows(data, DRX_RDAT_SUBOBJECTS); row++) {
        if (field(data, row, KIND) != ASSOCIATION ||
            strcmp(string_field(data, row, SUBOBJECT), string_field(data, subobject, NAME)) != 0)
            continue;
        uint32_t exports = field(data, row, EXPORTS), count = drx_rdat_length(data, exports);
        for (uint32_t i = 0; i < count; i++)
            if (strcmp(drx_rdat_string(data, drx_rdat_item(data, exports, i)), function) == 0)
                return ASSOCIATED_BY_NAME;
        associated = true;
        by_default |= count == 0;
    }
    return by_default ? ASSOCIATED_BY_DEFAULT : associated ? NO_CLAIM : UNASSOCIATED;
}

static drx_text signature_of(const drx_text *data, uint32_t row)
{
    return drx_rdat_bytes(data, field(data, row, OFFSET), field(data, row, SIZE));
}

static bool differ(drx_text a, drx_text b)
{
    return a.size != b.size || memcmp(drx_text_string(&a), drx_text_string(&b), a.size) != 0;
}

/* Gives a row or DRX_NO_INDEX, and the same in `rival` for an unlike one with as good a claim. */
static uint32_t choose(const drx_text *data, uint32_t kind, const char *function, uint32_t *rival)
{
    claim best = NO_CLAIM;
    uint32_t chosen = *rival = DRX_NO_INDEX;
    for (uint32_t row = 0; row < drx_rdat_rows(data, DRX_RDAT_SUBOBJECTS); row++) {
        claim own = field(data, row, KIND) == kind ? claim_on(data, row, function) : NO_CLAIM;
        if (own > best) {
            best = own;
            chosen = row;
            *rival = DRX_NO_INDEX;
        } else if (own && own == best && differ(signature_of(data, row), signature_of(data, chosen))) {
            *rival = row;
        }
    }
    return chosen;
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

/* Appends the string literals of a declaration or attribute, and of the variables that it names. */
static void copy_literals(const drx_front *front, const drx_syntax *holder, drx_text *out);

/* Looks only before `end`, so that a variable cannot lead to itself. */
static void copy_variable(const drx_front *front, drx_span name, const drx_syntax *end,
                          drx_text *out)
{
    DRX_SYNTAX_CHILDREN (variable, front->tree.items) {
        const drx_token *own = drx_name_token(front, variable);
        if (variable + variable->size <= end && drx_syntax_is(variable, "VarDecl") &&
            own->length == name.length && memcmp(own->start, name.start, (size_t)name.length) == 0)
            copy_literals(front, variable, out);
    }
}

static void copy_literals(const drx_front *front, const drx_syntax *holder, drx_text *out)
{
    const drx_token *last = drx_last_token(front, holder);
    const drx_token *token = holder->name != DRX_NOWHERE ? drx_name_token(front, holder)
                                                         : drx_first_token(front, holder);
    while (token++ < last) {
        if (*token->start == '"')
            drx_text_printf(out, "%.*s ", token->length, token->start);
        else if (drx_is_word_letter(*token->start))
            copy_variable(front, drx_token_span(token), holder, out);
    }
}

static void copy_subobject(const drx_front *front, uint32_t row, drx_text *out)
{
    const char *name = string_field(&front->runtime_data, row, NAME);
    drx_text_puts(out, out->size ? "\", \" " : "");
    copy_variable(front, (drx_span){name, (int)strlen(name)}, front->tree.items + front->tree.count,
                  out);
}

static drx_status take_signatures(drx_front *front, drx_found_node *node)
{
    const drx_text *data = &front->runtime_data;
    const char *function = node->decl.function;
    const drx_syntax *attribute = drx_syntax_child(node->function, "HLSLRootSignatureAttr");
    uint32_t rival = 0, row = choose(data, GLOBAL, function, &rival);
    if (attribute)
        copy_literals(front, attribute, &node->root_signature);
    else if (row != DRX_NO_INDEX && rival == DRX_NO_INDEX) /* else samplers are bound by name */
        copy_subobject(front, row, &node->root_signature);

    row = choose(data, LOCAL, function, &rival);
    if (rival != DRX_NO_INDEX)
        return drx_front_refuse(front, drx_name_token(front, node->function),
                                "the local root signatures '%s' and '%s' both apply to node '%s'; "
                                "choose one with a SubobjectToExportsAssociation",
                                string_field(data, row, NAME), string_field(data, rival, NAME),
                                function);
    if (row != DRX_NO_INDEX) {
        const drx_text signature = signature_of(data, row);
        DRX_TRY(read_locals(front, &signature, &node->decl));
        copy_subobject(front, row, &node->root_signature);
    }
    return drx_text_status(&node->root_signature);
}

drx_status drx_find_root_signatures(drx_front *front)
{
    for (size_t i = 0; i < front->nodes.count; i++)
        DRX_TRY(take_signatures(front, &front->nodes.items[i]));
    return DRX_OK;
}
