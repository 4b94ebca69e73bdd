#include "shader/half_texels.h"

#include "base/memory.h"

#include <string.h>

static const char blanks[] = " \t\r\n";
static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

static const char *skip(const char *text, const char *prefix)
{
    return drx_starts_with(text, prefix) ? text + strlen(prefix) : text;
}

/* What follows `prefix` and any blanks; `text` if it starts otherwise. */
static const char *skip_token(const char *text, const char *prefix)
{
    const char *rest = skip(text, prefix);
    return rest + strspn(rest, blanks);
}

/* Where the element's scalar type starts, if `word` names a typed resource; else NULL. */
static const char *element_of(const char *word, size_t length)
{
    static const char *const kinds[] = {"Buffer",         "Texture1D",      "Texture2D",
                                        "Texture3D",      "TextureCube",    "Texture2DMS",
                                        "Texture1DArray", "Texture2DArray", "TextureCubeArray"};
    const char *kind = skip(word, "RW"), *bracket = skip_token(word + length, "");
    for (size_t i = 0; *bracket == '<' && i < DRX_COUNT(kinds); i++) {
        if (skip(kind, kinds[i]) != word + length)
            continue;
        const char *at = skip_token(skip_token(skip_token(bracket, "<"), "unorm "), "snorm ");
        return skip_token(skip_token(at, "vector"), "<");
    }
    return NULL;
}

/* The length of a 16-bit float's name at `text`, without a vector's digit; 0 if there is none. */
static size_t half_length(const char *text)
{
    static const char *const names[] = {"half", "float16_t", "min16float"};
    for (size_t i = 0; i < DRX_COUNT(names); i++) {
        const char *rest = skip(text, names[i]);
        if (rest != text && strspn(rest, letters) == strspn(rest, "1234"))
            return strlen(names[i]);
    }
    return 0;
}

void drx_widen_half_texels(const char *source, drx_text *out)
{
    const char *copied = source;
    for (const char *at = source; *at; at += strcspn(at, letters)) {
        size_t length = strspn(at, letters);
        const char *element = element_of(at, length);
        at += length;
        if (!element || !half_length(element))
            continue;
        drx_text_append(out, copied, (size_t)(element - copied));
        drx_text_puts(out, "float");
        at = copied = element + half_length(element);
    }
    if (copied != source)
        drx_text_puts(out, copied);
}
