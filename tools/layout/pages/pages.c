#include "pages/pages.h"

const char *pages_word(enum locale locale, const char *english)
{
    (void)locale;
    return english;
}

bool pages_describe(struct model *model, enum locale locale, const char *path)
{
    (void)model, (void)locale;
    return !path || fail(path, "description files are not built yet");
}

const char *pages_link(const struct record *record, enum locale locale)
{
    (void)record, (void)locale;
    return NULL;
}

void pages_write_markdown(FILE *out, const struct pages *pages)
{
    (void)out, (void)pages;
    report(NULL, "Markdown is not built yet");
}

bool pages_write_site(const char *folder, const struct pages *pages)
{
    (void)pages;
    return fail(folder, "the site is not built yet");
}
