/* The edits that need no record type: names, attributes, subobjects, literals and barriers. */
#include "graph/hlsl/front.h"

#include "base/error.h"

#include <stdlib.h>

static void rename_token(drx_front *front, drx_token *token)
{
    const drx_node_object *object = drx_node_object_named(drx_token_span(token));
    if (drx_is_reserved_name(token->start))
        token->replacement = drx_front_spell(front, drx_token_span(token));
    if (!object || (object->has_record && !drx_token_is(token + 1, "<")))
        return;
    token->replacement = drx_front_print(front, DRX_GRAPH_PREFIX "%s", object->name);
    if (object->has_record && !front->has_templates)
        drx_tokens_blank(token + 1, drx_token_partner(token + 1, ">", 1));
    /* A return type's or a cast's has no node in the tree. */
    for (drx_token *word = token - 1; word->length && drx_is_word_letter(*word->start); word--)
        if (drx_token_is(word, "globallycoherent"))
            word->replacement = "";
}

static bool is_one_of(drx_span name, const char *const *names)
{
    while (*names && !drx_span_is(name, *names))
        names++;
    return *names;
}

static drx_span kind_of(const drx_syntax *node)
{
    return (drx_span){node->kind, (int)strcspn(node->kind, " \n")};
}

static bool is_node_attribute(const drx_syntax *node)
{
    static const char *const kinds[] = {
        "HLSLShaderAttr",           "HLSLNumThreadsAttr",           "HLSLWaveSizeAttr",
        "HLSLRootSignatureAttr",    "HLSLMaxRecordsAttr",           "HLSLMaxRecordsSharedWithAttr",
        "HLSLAllowSparseNodesAttr", "HLSLUnboundedSparseNodesAttr", NULL};
    return drx_starts_with(node->kind, "HLSLNode") || is_one_of(kind_of(node), kinds);
}

static void blank_attribute(drx_token *name)
{
    if (drx_token_is(name - 1, "["))
        drx_tokens_blank(name - 1, drx_token_partner(name - 1, "]", 1));
}

static bool is_subobject(const drx_syntax *node)
{
    static const char *const types[] = {"GlobalRootSignature",           "LocalRootSignature",
                                        "SubobjectToExportsAssociation", "StateObjectConfig",
                                        "RaytracingShaderConfig",        "RaytracingPipelineConfig",
                                        "RaytracingPipelineConfig1",     "TriangleHitGroup",
                                        "ProceduralPrimitiveHitGroup",   NULL};
    return drx_syntax_is(node, "VarDecl") && is_one_of(drx_type_of(node), types);
}

static const drx_syntax *parent_of(const drx_syntax *node)
{
    return node - node->up;
}

/* The name in a call of that function, or NULL. */
static const drx_syntax *callee(const drx_front *front, const drx_syntax *call, const char *name)
{
    if (!drx_syntax_is(call, "CallExpr") || call->size < 2)
        return NULL;
    const drx_syntax *function = call + 1 + (call[1].size > 1);
    return drx_token_is(drx_last_token(front, function), name) ? function : NULL;
}

/* printf and variables of type string take it as it is. */
static bool stays_string(const drx_front *front, const drx_syntax *literal)
{
    const drx_syntax *user = parent_of(literal);
    while (user->up &&
           (drx_syntax_is(user, "ImplicitCastExpr") || drx_syntax_is(user, "ParenExpr")))
        user = parent_of(user);
    return callee(front, user, "printf") ||
           (drx_syntax_is(user, "VarDecl") && drx_span_is(drx_type_of(user), "string"));
}

/* Reads a character as the tree escapes it. A char is signed. */
static int take_character(const char **at)
{
    static const char escapes[] = "a\ab\bf\fn\nr\rt\tv\v";
    const char *text = *at;
    if (text[0] == '\\' && strspn(text + 1, "01234567") >= 3) {
        *at += 4;
        int byte = (text[1] - '0') << 6 | (text[2] - '0') << 3 | (text[3] - '0');
        return byte < 0x80 ? byte : byte - 0x100;
    }
    bool escaped = text[0] == '\\' && text[1];
    const char *letter = escaped ? strchr(escapes, text[1]) : NULL;
    *at += 1 + escaped;
    return letter ? letter[1] : text[escaped];
}

/* SPIR-V has no characters, so the string becomes an array of integers. */
static void hoist_string(drx_front *front, const drx_syntax *literal)
{
    drx_token *first = drx_first_token(front, literal);
    const char *at = literal->rest + strcspn(literal->rest, "\"\n");
    if (*first->start != '"' || first->replacement || *at != '"' || stays_string(front, literal))
        return;
    drx_tokens_blank(first, drx_last_token(front, literal));
    first->replacement = drx_front_print(front, " " DRX_GRAPH_PREFIX "string_%zu ", literal->first);
    drx_text_printf(&front->strings, "static const int%s[] = {", first->replacement);
    for (at++; *at && *at != '"';)
        drx_text_printf(&front->strings, "%d, ", take_character(&at));
    drx_text_puts(&front->strings, "0};\n");
}

static void replace_character(drx_front *front, const drx_syntax *literal)
{
    const char *value = literal->rest;
    drx_syntax_take_quoted(&value);
    drx_first_token(front, literal)->replacement =
        drx_front_print(front, "(%" PRId32 ")", (int32_t)strtoll(value, NULL, 10));
}

static bool is_flags(drx_span type)
{
    static const char *const types[] = {"unsigned int", "int", "literal int", "MEMORY_TYPE_FLAG",
                                        NULL};
    return is_one_of(type, types);
}

/* Whether a DeclRefExpr leads to a function of the user's, by its address. */
static bool is_declared(const drx_front *front, const drx_syntax *reference)
{
    const char *address = reference->rest;
    drx_syntax_take_quoted(&address);
    address += strcspn(address, "0\n");
    for (size_t i = 0; i < front->barriers.count; i++) {
        const char *own = strchr(front->barriers.items[i]->kind, ' ') + 1;
        if (strncmp(own, address, strcspn(own, " ") + 1) == 0)
            return true;
    }
    return false;
}

/* A barrier on an object is one on all memory, after the object's expression has run. */
static void replace_barrier(drx_front *front, const drx_syntax *call, const drx_syntax *function)
{
    const drx_syntax *memory = call + 1 + call[1].size, *end = call + call->size;
    if (memory == end || memory + memory->size == end || !drx_syntax_is(function, "DeclRefExpr") ||
        is_declared(front, function))
        return;
    drx_last_token(front, function)->replacement = DRX_GRAPH_PREFIX "barrier";
    if (is_flags(drx_type_of(memory)) || !drx_last_token(front, memory)->length)
        return;
    drx_last_token(front, function)[1].replacement = "((";
    drx_last_token(front, memory)[1].replacement = ", ALL_MEMORY),";
}

static bool is_float(const char *scalar)
{
    return drx_starts_with(scalar, "float") || drx_starts_with(scalar, "half") ||
           drx_starts_with(scalar, "double") || drx_starts_with(scalar, "min16float") ||
           drx_starts_with(scalar, "min10float");
}

/* Whether it has several rows and columns of integers or bools, or is an array of such. The tree
 * gives an array's element only as it was written. */
static bool is_integer_matrix(drx_span type)
{
    static const char *const scalars[] = {
        "int",      "uint",    "bool",     "dword",    "int16_t",   "uint16_t", "int32_t",
        "uint32_t", "int64_t", "uint64_t", "min16int", "min16uint", NULL};
    const char *text = drx_skip_prefix_nocase(type.start, "column_major ");
    if (drx_starts_with(text, "matrix<")) {
        const char *sizes = text + strcspn(text, ",\n");
        return !is_float(text + strlen("matrix<")) && strcspn(sizes, "1'\n") > strlen(", R, C");
    }
    int length = (int)strcspn(text, " '") - (int)strlen("RxC");
    return length > 0 && is_one_of((drx_span){text, length}, scalars) && text[length] != '1' &&
           text[length + 1] == 'x' && text[length + 2] != '1';
}

/* SPIR-V holds such a matrix as an array of rows, so DXC refuses a column-major one in a buffer. */
static drx_status make_row_major(drx_front *front, const drx_syntax *field)
{
    const char *written = drx_written_type_of(field).start;
    if (!is_integer_matrix(drx_type_of(field)) || drx_starts_with(written, "row_major ") ||
        (front->row_major && !drx_starts_with(written, "column_major ")) ||
        !drx_syntax_is(parent_of(field), "CXXRecordDecl"))
        return DRX_OK;
    drx_token *first = drx_first_token(front, field);
    first->before = "row_major ";
    for (drx_token *token = first; token < drx_name_token(front, field); token++)
        if (drx_token_is(token, "column_major"))
            token->replacement = "";
    return DRX_PUSH(front->transposed, field) ? DRX_OK : drx_fail_memory();
}

/* An array's element may be an alias, which the tree does not resolve. */
static bool may_be_bool(drx_span type)
{
    bool is_array = memchr(type.start, '[', (size_t)type.length);
    for (int i = 0; i < type.length; i++)
        if (drx_starts_with(type.start + i, "bool"))
            return true;
    return is_array && !is_float(type.start) && !drx_starts_with(type.start, "uint") &&
           !drx_starts_with(type.start, "int");
}

/* Whether reflection shows the name, so that it cannot change. */
static bool is_reflected(const drx_front *front, const drx_syntax *node)
{
    if (drx_syntax_is(node, "FieldDecl") || drx_syntax_is(node, "HLSLBufferDecl"))
        return true;
    const drx_syntax *scope = parent_of(node);
    if (!drx_syntax_is(node, "VarDecl") || drx_syntax_is(scope, "DeclStmt"))
        return false;
    for (const drx_token *token = drx_first_token(front, node); token < drx_name_token(front, node);
         token++)
        if (drx_token_is(token, "static") || drx_token_is(token, "groupshared"))
            return false;
    return true;
}

static drx_status edit_declaration(drx_front *front, const drx_syntax *node)
{
    const drx_token *name = drx_name_token(front, node);
    if (drx_is_reserved_name(name->start) && is_reflected(front, node))
        return drx_front_refuse(front, name,
                                "'%.*s': in a work graph, no resource, constant or member can have "
                                "a name that starts with drx_ or DRX_",
                                name->length, name->start);
    if (is_subobject(node))
        drx_tokens_blank(drx_first_token(front, node), drx_last_token(front, node));
    if (drx_token_is(name, "Barrier") && !DRX_PUSH(front->barriers, node))
        return drx_fail_memory();
    if (!drx_syntax_is(node, "FieldDecl"))
        return DRX_OK;
    front->has_bool_members |= may_be_bool(drx_type_of(node));
    if (drx_span_is_nocase(drx_front_semantic(front, node), "SV_DispatchGrid") &&
        !DRX_PUSH(front->grids, node))
        return drx_fail_memory();
    return make_row_major(front, node);
}

static drx_status edit(drx_front *front, const drx_syntax *node)
{
    drx_span record;
    const drx_syntax *barrier = callee(front, node, "Barrier");
    if (node->name != DRX_NOWHERE)
        return edit_declaration(front, node);
    if (barrier)
        replace_barrier(front, node, barrier);
    else if (callee(front, node, "GetRemainingRecursionLevels"))
        drx_last_token(front, node + 1)->replacement = DRX_GRAPH_PREFIX "remaining_levels";
    else if (drx_syntax_is(node, "StringLiteral"))
        hoist_string(front, node);
    else if (drx_syntax_is(node, "CharacterLiteral"))
        replace_character(front, node);
    else if (drx_starts_with(node->kind, "HLSL") && is_node_attribute(node))
        blank_attribute(drx_first_token(front, node));
    else if (drx_syntax_is(node, "HLSLGloballyCoherentAttr") &&
             drx_node_object_of(drx_type_of(parent_of(node)), &record) &&
             drx_token_is(drx_first_token(front, node), "globallycoherent"))
        drx_first_token(front, node)->replacement = "";
    return DRX_OK;
}

drx_status drx_edit_declarations(drx_front *front)
{
    for (drx_token *token = front->tokens.list.items + 1; token->length; token++)
        if (!token->replacement)
            rename_token(front, token);
    for (size_t i = 0; i < front->tree.count; i++)
        if (front->tree.items[i].first != DRX_NOWHERE)
            DRX_TRY(edit(front, &front->tree.items[i]));
    return drx_text_status(&front->strings);
}
