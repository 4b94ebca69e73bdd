#include "shader/matrix_operators.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "shader/syntax_tree.h"

#include <stdlib.h>
#include <string.h>

#define PREFIX "drx_matrix_operator_"

/* Puts text in place of `length` bytes at `offset`. */
typedef struct edit {
    size_t offset, length;
    enum { CLOSE, COMMA, OPEN } what; /* in the order that they take at one offset */
    size_t function;
} edit;

typedef struct rewriter {
    const char *source; /* blanked */
    size_t size;
    drx_syntax_tree nodes;
    DRX_ARRAY(edit) edits;
    drx_text *out;
} rewriter;

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_word(char c)
{
    return is_digit(c) || c == '_' || (c & 0x80) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

typedef struct matrix {
    drx_span element;
    int rows, columns;
} matrix;

/* Whether the type is a matrix that SPIR-V does not hold as a vector. */
static bool read_matrix(drx_span type, matrix *out)
{
    static const struct {
        const char *printed, *written;
    } names[] = {{"literal int,", "int"},   {"literal float,", "float"},
                 {"long long,", "int64_t"}, {"unsigned long long,", "uint64_t"},
                 {"short,", "int16_t"},     {"unsigned short,", "uint16_t"}};
    const char *at = type.start, *end = type.start + type.length;
    while (at < end && !drx_starts_with(at, "matrix<"))
        at++;
    if (at == end)
        return false;
    at += strlen("matrix<");
    const char *comma = at + strcspn(at, ",\n");
    if (end - comma < (ptrdiff_t)strlen(", R, C>"))
        return false;
    *out = (matrix){{at, (int)(comma - at)}, comma[2] - '0', comma[5] - '0'};
    for (size_t i = 0; i < DRX_COUNT(names); i++)
        if (drx_starts_with(at, names[i].printed))
            out->element = (drx_span){names[i].written, (int)strlen(names[i].written)};
    return out->rows > 1 && out->rows <= 4 && out->columns > 1;
}

static bool matrix_of(const drx_syntax *expression, matrix *out)
{
    const char *rest = expression->rest;
    return read_matrix(drx_syntax_take_quoted(&rest), out);
}

static bool is_missing(drx_span symbol)
{
    static const char *const missing[] = {"<<", ">>", "&",  "|",  "^",  "<<=", ">>=", "&=", "|=",
                                          "^=", "==", "!=", "<=", ">=", "<",   ">",   "&&", "||"};
    for (size_t i = 0; i < DRX_COUNT(missing); i++)
        if (strlen(missing[i]) == (size_t)symbol.length &&
            drx_starts_with(symbol.start, missing[i]))
            return true;
    return false;
}

/* The end of a token that can end an expression: a name, a number, a bracket, ++ or --. */
static size_t token_end(const char *source, size_t at)
{
    bool number = is_digit(source[at]) || source[at] == '.';
    if (!number && !is_word(source[at]))
        return at +
               (drx_starts_with(source + at, "++") || drx_starts_with(source + at, "--") ? 2 : 1);
    for (at++;; at++) {
        char c = source[at];
        bool in_exponent = (c == '+' || c == '-') && (source[at - 1] | 0x20) == 'e';
        if (!is_word(c) && !(number && (c == '.' || c == '#' || in_exponent)))
            return at;
    }
}

static void put_type(drx_text *out, matrix type)
{
    drx_text_printf(out, "matrix<%.*s, %d, %d>", type.element.length, type.element.start, type.rows,
                    type.columns);
}

/* `types` are the result's and the two operands'. */
static void put_function(drx_text *out, size_t number, drx_span symbol, bool assigns,
                         const matrix *types)
{
    put_type(out, types[0]);
    drx_text_printf(out, " " PREFIX "%zu(%s", number, assigns ? "inout " : "");
    put_type(out, types[1]);
    drx_text_puts(out, " a, ");
    put_type(out, types[2]);
    drx_text_puts(out, " b) { ");
    put_type(out, types[0]);
    drx_text_puts(out, " r; ");
    for (int row = 0; row < types[0].rows; row++)
        drx_text_printf(out, "r[%d] = a[%d] %.*s b[%d]; ", row, row, symbol.length - assigns,
                        symbol.start, row);
    drx_text_puts(out, assigns ? "a = r; return r; }\n" : "return r; }\n");
}

/* Where the operator stands that comes just before an operand; DRX_NOWHERE if it is not there. */
static size_t find_symbol(const rewriter *state, drx_span symbol, size_t operand)
{
    if (operand >= state->size)
        return DRX_NOWHERE;
    while (operand && strchr(" \t\r\n", state->source[operand - 1]))
        operand--;
    size_t length = (size_t)symbol.length;
    bool found =
        operand >= length && memcmp(state->source + operand - length, symbol.start, length) == 0;
    return found ? operand - length : DRX_NOWHERE;
}

static bool is_replaced(const rewriter *state, size_t offset)
{
    for (size_t i = 0; i < state->edits.count; i++)
        if (state->edits.items[i].what == COMMA && state->edits.items[i].offset == offset)
            return true;
    return false;
}

/* False only for lack of memory. An operator that this cannot place keeps DXC's error. */
static bool plan_call(rewriter *state, size_t index, bool assigns)
{
    const drx_syntax *nodes = state->nodes.items, *whole = &nodes[index];
    const char *rest = whole->rest;
    matrix types[3];
    bool is_matrix = read_matrix(drx_syntax_take_quoted(&rest), &types[0]);
    drx_span symbol = drx_syntax_take_quoted(&rest);
    if (!is_matrix || !is_missing(symbol) || index + 1 == state->nodes.count)
        return true;
    size_t right = index + 1 + nodes[index + 1].size;
    if (right == state->nodes.count || !matrix_of(&nodes[index + 1], &types[1]) ||
        !matrix_of(&nodes[right], &types[2]))
        return true;
    size_t at = find_symbol(state, symbol, nodes[right].first);
    if (whole->last >= state->size || at >= whole->last || whole->first >= at ||
        is_replaced(state, at))
        return true;
    put_function(state->out, index, symbol, assigns, types);
    return DRX_PUSH(state->edits, (edit){whole->first, 0, OPEN, index}) &&
           DRX_PUSH(state->edits, (edit){at, (size_t)symbol.length, COMMA, index}) &&
           DRX_PUSH(state->edits, (edit){token_end(state->source, whole->last), 0, CLOSE, index});
}

static bool plan_calls(rewriter *state)
{
    for (size_t i = 0; i < state->nodes.count; i++) {
        const char *kind = state->nodes.items[i].kind;
        bool assigns = drx_starts_with(kind, "CompoundAssignOperator ");
        if (drx_starts_with(kind, "FunctionTemplateDecl ") ||
            drx_starts_with(kind, "ClassTemplate"))
            i += state->nodes.items[i].size - 1; /* there one expression may have several types */
        else if ((assigns || drx_starts_with(kind, "BinaryOperator ")) &&
                 !plan_call(state, i, assigns))
            return false;
    }
    return true;
}

/* Of calls that open at one offset the outer comes first, as it does in the tree. */
static int compare_edits(const void *left, const void *right)
{
    const edit *a = left, *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    if (a->what != b->what)
        return a->what < b->what ? -1 : 1;
    return (a->function > b->function) - (a->function < b->function);
}

static void apply_edits(const rewriter *state, const char *source)
{
    qsort(state->edits.items, state->edits.count, sizeof *state->edits.items, compare_edits);
    size_t done = 0;
    for (size_t i = 0; i < state->edits.count; i++) {
        const edit *change = &state->edits.items[i];
        size_t offset = DRX_MAX(change->offset, done);
        drx_text_append(state->out, source + done, offset - done);
        if (change->what == OPEN)
            drx_text_printf(state->out, " " PREFIX "%zu(", change->function);
        else
            drx_text_puts(state->out, change->what == COMMA ? "," : ")");
        done = DRX_MAX(change->offset + change->length, done);
    }
    drx_text_puts(state->out, source + done);
}

drx_status drx_rewrite_matrix_operators(const char *source, const char *blanked, const char *tree,
                                        drx_text *rewritten)
{
    rewriter state = {.source = blanked, .size = strlen(source), .out = rewritten};
    bool ok = drx_syntax_read(tree, blanked, &state.nodes) && plan_calls(&state);
    if (ok && state.edits.count)
        apply_edits(&state, source);
    drx_free(state.nodes.items);
    drx_free(state.edits.items);
    return ok ? drx_text_status(rewritten) : drx_fail_memory();
}
