/* Turns each Get() and [] on records into an element of a buffer, and [] on outputs into Get().
 *
 * The tree has a template's expression once as it was written, and once for each instantiation. All
 * of these share one edit. */
#include "graph/hlsl/front.h"

#include "base/error.h"

#include <stdlib.h>

static bool is_subscript(const drx_front *front, const drx_syntax *node)
{
    return drx_token_is(drx_last_token(front, node), "]");
}

static bool may_be_access(const drx_front *front, const drx_syntax *node)
{
    if (node->size < 3 || node->first == DRX_NOWHERE)
        return false;
    if (drx_syntax_is(node, "CXXOperatorCallExpr")) {
        const char *callee = node[2].rest;
        drx_syntax_take_quoted(&callee); /* its type */
        return drx_span_is(drx_syntax_take_quoted(&callee), "operator[]");
    }
    if (drx_syntax_is(node, "ArraySubscriptExpr"))
        return true;
    return (drx_syntax_is(node, "CXXMemberCallExpr") || drx_syntax_is(node, "CallExpr")) &&
           drx_token_is(drx_last_token(front, node + 1), "Get");
}

/* The expression that is subscripted or has the method, if it is a node object. */
static const drx_syntax *object_in(const drx_syntax *access, const drx_node_object **object)
{
    const drx_syntax *operand = NULL;
    if (drx_syntax_is(access, "CXXOperatorCallExpr"))
        operand = access + 1 + access[1].size;
    else if (drx_syntax_is(access, "CXXMemberCallExpr"))
        operand = access + 2;
    drx_span record;
    *object = operand && operand < access + access->size
                  ? drx_node_object_of(drx_type_of(operand), &record)
                  : NULL;
    return *object ? operand : NULL;
}

/* Whether it is as written in a template, with a type that the arguments decide. */
static bool is_dependent(const drx_syntax *access)
{
    return drx_span_is(drx_type_of(access), "<dependent type>");
}

/* The outer of two that start together comes first, and the same expressions are neighbours. */
static int compare_accesses(const void *left, const void *right)
{
    const drx_syntax *a = *(const drx_syntax *const *)left, *b = *(const drx_syntax *const *)right;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    if (a->last != b->last)
        return a->last > b->last ? -1 : 1;
    return (a > b) - (a < b);
}

static void append(drx_front *front, const char **edit, const char *text)
{
    *edit = *edit ? drx_front_print(front, "%s%s", *edit, text) : text;
}

/* Appends what leads into a namespace from the global one, and puts what leads out before that. */
static void leave_and_enter(drx_front *front, const drx_syntax *scope, drx_text *leave,
                            drx_text *enter)
{
    if (!scope->up)
        return;
    leave_and_enter(front, scope - scope->up, leave, enter);
    drx_text_puts(leave, "} ");
    drx_text_printf(enter, "namespace %s { ",
                    drx_front_spell(front, drx_token_span(drx_name_token(front, scope))));
}

/* With no template to put the question off, the buffer goes before the function that first needs
 * it. */
static void declare_before(drx_front *front, const drx_syntax *access, size_t record,
                           drx_record_use use)
{
    const drx_syntax *holder = access, *scope = holder - holder->up;
    while (scope->up && !drx_syntax_is(scope, "NamespaceDecl")) {
        holder = scope;
        scope -= scope->up;
    }
    drx_token *start = drx_first_token(front, holder);
    while (start[-1].length && !strchr(";{}", *start[-1].start))
        start--;
    drx_text text = {0}, enter = {0};
    leave_and_enter(front, scope, &text, &enter);
    drx_record_declare(front, record, use, &text);
    drx_text_puts(&text, drx_text_string(&enter));
    append(front, &start->before, drx_front_print(front, "%s", drx_text_string(&text)));
    front->records.items[record].declared[use] = true;
    front->failed |= text.failed || enter.failed;
    drx_text_free(&text);
    drx_text_free(&enter);
}

static drx_status wrap(drx_front *front, const drx_syntax *access, bool dependent)
{
    const drx_node_object *object = NULL;
    const drx_syntax *operand = object_in(access, &object);
    drx_token *last = drx_last_token(front, access);
    if (is_subscript(front, access)) {
        drx_token_partner(last, "[", -1)->replacement = ".Get((";
        last->replacement = "))";
    }
    if (!operand || object->role == DRX_ROLE_OUTPUT_ARRAY)
        return DRX_OK;
    size_t index = 0;
    DRX_TRY(drx_record_of(front, operand, &index));
    const drx_record *record = &front->records.items[index];
    const char *opening = record->padded ? " DRX_RECORD(1, " : " DRX_RECORD(0, ";
    if (dependent)
        opening = " DRX_ANY_RECORD(";
    if (!front->has_templates) {
        if (!record->declared[object->use])
            declare_before(front, access, index, object->use);
        opening = drx_front_print(front, " DRX_RECORD(%s, ",
                                  drx_record_buffer_name(front, index, object->use));
    }
    append(front, &drx_first_token(front, access)->before, opening);
    append(front, &last->after, ")");
    return DRX_OK;
}

/* Edits one expression, of which the tree has `count` forms. */
static drx_status edit_access(drx_front *front, const drx_syntax *const *forms, size_t count)
{
    const drx_syntax *on_records = NULL, *on_outputs = NULL, *on_other = NULL;
    const char *name = "";
    bool dependent = false;
    for (size_t i = 0; i < count; i++) {
        const drx_node_object *object = NULL;
        object_in(forms[i], &object);
        dependent |= is_dependent(forms[i]);
        if (object) {
            *(object->role == DRX_ROLE_OUTPUT_ARRAY ? &on_outputs : &on_records) = forms[i];
            name = object->name;
        } else if (!is_dependent(forms[i])) {
            on_other = forms[i];
        }
    }
    if (!on_records && !on_outputs)
        return DRX_OK;
    if (on_other || (on_records && on_outputs))
        return drx_front_refuse(front, drx_first_token(front, forms[0]),
                                "this template's %s is used both on %s and on another kind of "
                                "type, which cannot be lowered; give each its own function",
                                is_subscript(front, forms[0]) ? "[]" : "Get()", name);
    return wrap(front, on_records ? on_records : on_outputs, dependent);
}

static drx_status edit_all(drx_front *front, drx_syntax_list *accesses)
{
    for (size_t i = 0; i < front->tree.count; i++)
        if (may_be_access(front, &front->tree.items[i]) &&
            !DRX_PUSH(*accesses, &front->tree.items[i]))
            return drx_fail_memory();
    const drx_syntax **items = accesses->items;
    if (items)
        qsort((void *)items, accesses->count, sizeof *items, compare_accesses);
    for (size_t start = 0, end = 0; start < accesses->count; start = end) {
        while (end < accesses->count && items[end]->first == items[start]->first &&
               items[end]->last == items[start]->last)
            end++;
        DRX_TRY(edit_access(front, items + start, end - start));
    }
    return DRX_OK;
}

drx_status drx_edit_accesses(drx_front *front)
{
    drx_syntax_list accesses = {0};
    drx_status status = edit_all(front, &accesses);
    drx_free((void *)accesses.items);
    return status;
}
