/* Puts a site's files in their folder, one at a time, so that memory holds one page. */
#include "pages/site.h"

#include "common/os.h"
#include "embedded.h"

/* Writes with `write`, or else copies `text`. */
static bool write_file(struct html html, const char *folder, const char *name,
                       void (*write)(const struct html *html), const char *text)
{
    const void *mark = pool_mark();
    const char *path = path_join(html.page ? path_join(folder, "types") : folder, name);
    struct output output;
    bool is_written = output_open(NULL, path, &output);
    if (is_written) {
        output.is_disposable = true; /* there are thousands */
        html.out = output.file;
        if (write)
            write(&html);
        else
            fputs(text, html.out);
        is_written = output_close(&output, true);
    }
    pool_rewind(mark);
    return is_written;
}

bool pages_write_site(const char *folder, const struct pages *pages)
{
    static const char *const assets[] = {"site.css", "site.js", "icon.svg"};
    if (path_exists(folder) && !path_is_folder(folder))
        return fail(NULL, "cannot write a site into '%s': it is not a folder", folder);

    const struct catalog catalog = catalog_of(pages->model);
    const struct html top = {.pages = pages, .catalog = &catalog};
    for (size_t i = 0; i < COUNT_OF(assets); i++) {
        const char *text = embedded_text(pool_format("pages/data/%s", assets[i]));
        if (!write_file(top, folder, assets[i], NULL, text))
            return false;
    }
    for (size_t i = 0; i < catalog.count; i++) {
        struct html html = top;
        html.page = &catalog.pages[i];
        if (!write_file(html, folder, html.page->file, html_write_type, NULL))
            return false;
    }
    /* Without .nojekyll, GitHub Pages drops the files whose names start with "_". The index comes
     * last, so that it never lists a page that is not there. */
    return write_file(top, folder, ".nojekyll", NULL, "") &&
           write_file(top, folder, "search.js", html_write_search_data, NULL) &&
           write_file(top, folder, "index.html", html_write_index, NULL);
}
