/* json-c parses a copy of the text in which nothing is left that it would misread in silence: it
 * keeps only the last of two equal keys, clamps integers to 64 bits, and misses the end of a
 * comment that closes with two stars. The copy has the same lines as the file. */
#include "formats/json.h"

#include "common/os.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = JSON_TOKENER_DEFAULT_DEPTH, SHORTEST_WIDE_INTEGER = 20 };

struct copy {
    json_tokener *tokener;
    const char *from;
    char *text;
    size_t length;
    size_t depth;
    json_object *keys[MAX_DEPTH]; /* those seen so far in each open object */
    size_t string_start;          /* of the last string, in `text` */
    const char *repeated_key;     /* the first one */
    size_t repeated_key_start;
    const char *stray; /* in `text`, the first byte outside a string that is not ASCII */
};

static bool starts_character(char c)
{
    return ((unsigned char)c & 0xc0) != 0x80;
}

static void take(struct copy *copy, size_t length)
{
    memcpy(copy->text + copy->length, copy->from, length);
    copy->length += length;
    copy->from += length;
}

static void blank_comment(struct copy *copy, const char *end)
{
    for (; copy->from < end; copy->from++) {
        if (*copy->from == '\n' || *copy->from == '\r')
            copy->text[copy->length++] = *copy->from;
        else if (starts_character(*copy->from))
            copy->text[copy->length++] = ' ';
    }
}

static void take_string(struct copy *copy)
{
    const char *end = copy->from + 1;
    while (*end && *end != *copy->from)
        end += end[0] == '\\' && end[1] ? 2 : 1;
    copy->string_start = copy->length;
    take(copy, (size_t)(end - copy->from) + (*end != '\0'));
}

static void take_number(struct copy *copy)
{
    const char *start = copy->from;
    size_t length = strspn(start, "0123456789+-.eE");
    take(copy, length);
    if (length < SHORTEST_WIDE_INTEGER || strspn(start, "0123456789-") != length)
        return;

    errno = 0;
    if (*start == '-')
        (void)strtoll(start, NULL, 10);
    else
        (void)strtoull(start, NULL, 10);
    if (errno == ERANGE) {
        copy->text[copy->length++] = '.';
        copy->text[copy->length++] = '0';
    }
}

/* Parses the copy from `start` to its end so far. The tokener has the error. */
static json_object *parse(const struct copy *copy, size_t start)
{
    copy->text[copy->length] = '\0';
    json_tokener_reset(copy->tokener);
    json_object *value =
        json_tokener_parse_ex(copy->tokener, copy->text + start, (int)(copy->length - start) + 1);
#if JSON_C_VERSION_NUM >= 0x1100 /* 0.17 */
    allocated(json_tokener_get_error(copy->tokener) == json_tokener_error_memory ? NULL
                                                                                 : copy->text);
#endif
    return value;
}

/* At a colon: the last string was a key. */
static void note_key(struct copy *copy)
{
    if (copy->depth == 0 || copy->depth > MAX_DEPTH)
        return;
    json_object **keys = &copy->keys[copy->depth - 1];
    if (!*keys)
        *keys = allocated(json_object_new_object());

    json_object *string = parse(copy, copy->string_start);
    const char *key =
        json_object_is_type(string, json_type_string) ? json_object_get_string(string) : NULL;
    if (key && !copy->repeated_key && json_object_object_get_ex(*keys, key, NULL)) {
        copy->repeated_key = pool_format("%s", key);
        copy->repeated_key_start = copy->string_start;
    }
    if (key)
        json_put(*keys, key, NULL);
    json_object_put(string);
    copy->string_start = copy->length;
}

static void close_bracket(struct copy *copy)
{
    if (--copy->depth < MAX_DEPTH) {
        json_object_put(copy->keys[copy->depth]);
        copy->keys[copy->depth] = NULL;
    }
}

/* Copies one token or comment. Gives false at the end of the root. */
static bool copy_next(struct copy *copy)
{
    const char *at = copy->from;
    const char *comment_end = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
    if (comment_end) {
        blank_comment(copy, comment_end + 2);
    } else if (strncmp(at, "//", 2) == 0) {
        blank_comment(copy, at + strcspn(at, "\r\n"));
    } else if (*at == '"' || *at == '\'') {
        take_string(copy);
    } else if (*at == '-' || (*at >= '0' && *at <= '9')) {
        take_number(copy);
    } else if ((*at == '}' || *at == ']') && copy->depth) {
        take(copy, 1);
        close_bracket(copy);
        return copy->depth > 0;
    } else {
        if (*at == ':')
            note_key(copy);
        if ((unsigned char)*at >= 0x80 && !copy->stray)
            copy->stray = copy->text + copy->length;
        copy->depth += *at == '{' || *at == '[';
        take(copy, 1);
    }
    return true;
}

static const char *place_of(const char *path, const char *text, size_t offset)
{
    size_t line = 1;
    size_t column = 1;
    for (size_t i = 0; i < offset; i++) {
        bool ends_line = text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
        line += ends_line;
        column = ends_line ? 1 : column + starts_character(text[i]);
    }
    return pool_format("%s:%zu:%zu", path, line, column);
}

static const char *explain(const struct copy *copy, enum json_tokener_error error, const char *at)
{
    if (at == copy->stray) /* json-c would blame the encoding */
        return "only ASCII may stand outside a string; retype curly quotes, no-break spaces and "
               "long dashes";
    switch (error) {
    case json_tokener_continue:
    case json_tokener_error_parse_eof:
        return "the file ends before the JSON does; a bracket, string or comment is not closed";
    case json_tokener_error_depth:
        return pool_format("nesting too deep; the limit is %d arrays and objects", MAX_DEPTH);
    case json_tokener_error_parse_string:
        return "a string has an unknown escape; write a backslash as \\\\";
    case json_tokener_error_parse_utf8_string:
        return "the text is not UTF-8; save the file as UTF-8";
    default:
        return isgraph((unsigned char)*at)
                   ? pool_format("%s, at '%c'", json_tokener_error_desc(error), *at)
                   : json_tokener_error_desc(error);
    }
}

static json_object *parse_copy(const char *path, const struct copy *copy)
{
    json_tokener *tokener = copy->tokener;
    json_tokener_set_flags(tokener, JSON_TOKENER_VALIDATE_UTF8);
    json_object *root = parse(copy, 0);
    enum json_tokener_error error = json_tokener_get_error(tokener);
    size_t end = min_u64(json_tokener_get_parse_end(tokener), copy->length);

    if (error != json_tokener_success)
        report(place_of(path, copy->text, end), "%s", explain(copy, error, copy->text + end));
    else if (!json_object_is_type(root, json_type_object))
        report(path, "the file must hold a JSON object");
    else if (copy->repeated_key)
        report(place_of(path, copy->text, copy->repeated_key_start),
               "the key '%s' appears twice in one object", copy->repeated_key);
    else
        return root;
    json_object_put(root);
    return NULL;
}

/* json-c counts in an int, and the copy may be a tenth longer than the file. */
static bool check_size(const char *path, uint64_t size)
{
    return size <= 1 << 30 ||
           fail(path, "the file is over JSON's limit of 1 GiB; keep values in a .npy file");
}

static json_object *parse_text(const char *path, const char *text, size_t size)
{
    size_t capacity = size + 2 * (size / SHORTEST_WIDE_INTEGER) + 1;
    if (!check_size(path, size))
        return NULL;
    if (memchr(text, '\0', size)) {
        report(path,
               "the file is not UTF-8 text: it has zero bytes, as UTF-16 and binary files do");
        return NULL;
    }

    struct copy copy = {.tokener = allocated(json_tokener_new()),
                        .from = skip_prefix(text, "\xef\xbb\xbf"),
                        .text = allocated(calloc(capacity, 1))};
    bool more = true;
    while (more && *copy.from)
        more = copy_next(&copy);
    while (copy.depth)
        close_bracket(&copy);

    json_object *root = NULL;
    if (strspn(copy.text, " \t\r\n") == copy.length)
        report(path, "the file is empty");
    else
        root = parse_copy(path, &copy);
    json_tokener_free(copy.tokener);
    free(copy.text);
    return root;
}

json_object *json_read_file(const char *path)
{
    size_t size = 0;
    char *text = check_size(path, path_size(path)) ? input_read_text(path, &size) : NULL;
    json_object *root = text ? parse_text(path, text, size) : NULL;
    free(text);
    return root;
}
