/* A declaration's name, scope and comment. */
#include "parser/source.h"

#include <stdlib.h>
#include <string.h>

const char *text_of(CXString string)
{
    const char *characters = clang_getCString(string);
    size_t length = characters ? strlen(characters) : 0;
    char *text = pool_alloc(length + 1, 1);
    if (length)
        memcpy(text, characters, length + 1);
    clang_disposeString(string);
    return text;
}

/* libclang spells what has no name as "(unnamed struct at FILE:LINE)". */
const char *name_of(CXCursor cursor)
{
    const char *name = text_of(clang_getCursorSpelling(cursor));
    return *name && !strchr(name, '(') ? name : NULL;
}

const char *scope_of(CXCursor cursor)
{
    CXCursor parent = clang_getCursorSemanticParent(cursor);
    if (!clang_isDeclaration(parent.kind))
        return NULL;
    const char *outer = scope_of(parent);
    const char *name = clang_Cursor_isInlineNamespace(parent) ? NULL : name_of(parent);
    return name ? qualified(outer, name) : outer;
}

const char *path_of(CXSourceLocation location)
{
    CXFile file = NULL;
    clang_getExpansionLocation(location, &file, NULL, NULL, NULL);
    return skip_prefix(text_of(clang_getFileName(file)), "./");
}

unsigned line_of(CXSourceLocation location)
{
    unsigned line = 0;
    clang_getExpansionLocation(location, NULL, &line, NULL, NULL);
    return line;
}

static bool is_blank(char c)
{
    return (unsigned char)c <= ' ' || c == 0x7f;
}

/* Skips the comment marks and the blanks that a line, or a further comment on it, starts with. */
static const char *skip_opening(const char *text, bool *is_block)
{
    text += strspn(text, " \t");
    if (!*is_block && text[0] == '/') {
        *is_block = text[1] == '*';
        text += 2;
    }
    while (*is_block ? *text == '*' && text[1] != '/' : *text == '/')
        text++;
    text += *text == '!';
    return text + (*text == '<' && is_blank(text[1]));
}

static const char *without_marks(const char *raw)
{
    char *text = pool_alloc(strlen(raw) + 1, 1);
    size_t length = 0;
    bool is_block = false;
    for (const char *c = skip_opening(raw, &is_block); *c;) {
        bool closes = is_block && c[0] == '*' && c[1] == '/';
        if (!closes && !is_blank(*c))
            text[length++] = *c;
        else if (length && text[length - 1] != ' ')
            text[length++] = ' ';
        is_block &= !closes;
        c = closes || *c == '\n' ? skip_opening(c + 1 + closes, &is_block) : c + 1;
    }
    if (length && text[length - 1] == ' ')
        text[length - 1] = '\0';
    return skip_prefix(skip_prefix(text, "@brief "), "\\brief ");
}

const char *comment_of(CXCursor cursor)
{
    CXSourceRange range = clang_Cursor_getCommentRange(cursor);
    if (clang_Range_isNull(range))
        return NULL;
    /* A comment that a blank line sets apart is about the file or the section. */
    unsigned last_line = line_of(clang_getRangeEnd(range));
    if (last_line + 1 < line_of(clang_getRangeStart(clang_getCursorExtent(cursor))))
        return NULL;

    const char *text = without_marks(text_of(clang_Cursor_getRawCommentText(cursor)));
    size_t length = strlen(text);
    bool is_midl_attribute = length && text[0] == '[' && text[length - 1] == ']';
    if (!length || is_midl_attribute || strspn(text, "=-*#") >= 4)
        return NULL;
    if (mbstowcs(NULL, text, 0) == (size_t)-1) {
        warn(pool_format("%s:%u", path_of(clang_getRangeEnd(range)), last_line),
             "this comment is not UTF-8, and is left out");
        return NULL;
    }
    return text;
}
