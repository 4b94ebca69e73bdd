/* Microsoft Learn names a type's page after the type and its header. */
#include "embedded.h"
#include "pages/content.h"

#include <string.h>

#define LEARN "https://learn.microsoft.com/"

static const char *learn_language(enum locale locale)
{
    return locale == LOCALE_JA ? "ja-jp" : "en-us";
}

/* The folder that Microsoft files the header's types under, or NULL if it is not theirs. */
static const char *learn_folder(const char *header)
{
    const char *line = lower_case(pool_format("\n%s ", header));
    const char *found = strstr(embedded_text("pages/data/microsoft_headers.txt"), line);
    if (!found)
        return NULL;
    found += strlen(line);
    return pool_format("%.*s", (int)strcspn(found, "\r\n"), found);
}

static const char *learn_link(const char *kind, const char *name, const char *header,
                              enum locale locale)
{
    const char *folder = learn_folder(header);
    if (!folder)
        return NULL;
    if (strcmp(folder, "-") == 0)
        return search_link(name, header, locale);
    return lower_case(pool_format(LEARN "%s/windows/win32/api/%s/%s-%s-%s", learn_language(locale),
                                  folder, kind, folder, name));
}

const char *pages_link(const struct record *record, enum locale locale)
{
    if (record->link || record->parent)
        return record->link;
    return learn_link("ns", record->name, record->header, locale);
}

const char *enumeration_link(const struct enumeration *enumeration, enum locale locale)
{
    if (enumeration->link || enumeration->is_unnamed)
        return enumeration->link;
    return learn_link("ne", enumeration->name, enumeration->header, locale);
}

const char *link_title(const char *address, enum locale locale)
{
    bool is_learn = skip_prefix(address, LEARN) != address;
    if (is_learn && strstr(address, "/search/?"))
        return pages_word(locale, "Search Microsoft Learn");
    bool is_microsofts =
        is_learn || skip_prefix(address, "https://microsoft.github.io/") != address;
    return pages_word(locale, is_microsofts ? "Microsoft's documentation" : "Documentation");
}

const char *search_link(const char *name, const char *header, enum locale locale)
{
    if (!learn_folder(header))
        return NULL;
    return pool_format(LEARN "%s/search/?terms=%s", learn_language(locale), name);
}
