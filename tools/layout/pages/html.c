/* Text into HTML, and the frame of every page. */
#include "pages/site.h"

#include <ctype.h>
#include <string.h>

static const char *entity_for(char c)
{
    switch (c) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&quot;";
    default:
        /* HTML allows no other control characters. */
        return (unsigned char)c < ' ' && c != '\n' && c != '\t' ? " " : NULL;
    }
}

static void write_text(FILE *out, const char *text, size_t length)
{
    const char *plain = text;
    for (const char *c = text; c < text + length; c++) {
        const char *entity = entity_for(*c);
        if (entity) {
            fwrite(plain, 1, (size_t)(c - plain), out);
            fputs(entity, out);
            plain = c + 1;
        }
    }
    fwrite(plain, 1, (size_t)(text + length - plain), out);
}

static void write_breakable(FILE *out, const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        write_text(out, name + i, 1);
        if (i > 0 && i + 1 < length && (name[i] == '_' || name[i] == '.'))
            fputs("<wbr>", out);
    }
}

static size_t identifier_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

/* Only a name with an underscore is linked: a type called `a` or `Size` is a word as well. */
static void write_identifier(const struct html *html, const char *name, size_t length)
{
    const struct page *page =
        memchr(name, '_', length) ? catalog_find_name(html->catalog, name, length) : NULL;
    if (page && page != html->page)
        html_print(html, "<a href=\"%p\">%b</a>", page, page->name);
    else
        write_breakable(html->out, name, length);
}

static void write_description(const struct html *html, const char *text)
{
    while (*text) {
        size_t name = identifier_length(text);
        size_t gap = strspn(text, " \t\r\n");
        const char *line_end = memchr(text, '\n', gap);
        if (name)
            write_identifier(html, text, name);
        else if (line_end && memchr(line_end + 1, '\n', (size_t)(text + gap - line_end - 1)))
            fputs("<br><br>\n", html->out);
        else
            write_text(html->out, text, 1);
        text += name + gap ? name + gap : 1;
    }
}

static void write_string(const struct html *html, char letter, const char *text)
{
    if (letter == 'w')
        text = pages_word(html->pages->locale, text);
    if (letter == 'd')
        write_description(html, text);
    else if (letter == 'b')
        write_breakable(html->out, text, strlen(text));
    else
        write_text(html->out, text, strlen(text));
}

void html_print(const struct html *html, const char *markup, ...)
{
    va_list arguments;
    va_start(arguments, markup);
    for (const char *mark = strchr(markup, '%'); mark; mark = strchr(markup, '%')) {
        fwrite(markup, 1, (size_t)(mark - markup), html->out);
        if (mark[1] == 'u')
            fprintf(html->out, "%" PRIu64, va_arg(arguments, uint64_t));
        else if (mark[1] == 'p')
            fprintf(html->out, "%s%s", html->page ? "" : "types/",
                    va_arg(arguments, const struct page *)->file);
        else
            write_string(html, mark[1], va_arg(arguments, const char *));
        markup = mark + 2;
    }
    fputs(markup, html->out);
    va_end(arguments);
}

void html_begin(const struct html *html)
{
    const struct page *page = html->page;
    const char *root = page ? "../" : "";
    html_print(html,
               "<!DOCTYPE html>\n<html lang=\"%s\">\n<head>\n<meta charset=\"utf-8\">\n"
               "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
               "<title>%s%s%w</title>\n",
               locale_code(html->pages->locale), page ? page->name : "", page ? " · " : "",
               "Struct reference");
    if (page && page->description)
        html_print(html, "<meta name=\"description\" content=\"%s\">\n", page->description);
    html_print(html,
               "<link rel=\"icon\" href=\"%sicon.svg\">\n"
               "<link rel=\"stylesheet\" href=\"%ssite.css\">\n"
               "<script defer src=\"%ssite.js\"></script>\n</head>\n<body>\n"
               "<a class=\"skip\" href=\"#content\">%w</a>\n<header>\n"
               "<a class=\"home\" href=\"%sindex.html\"><img src=\"%sicon.svg\" alt=\"\">"
               "<span>%w</span></a>\n",
               root, root, root, "Skip to the content", root, root, "Struct reference");
    html_print(
        html,
        "<div class=\"search\" role=\"search\" data-none=\"%w\" data-matches=\"%w\" hidden>\n"
        "<input type=\"search\" role=\"combobox\" aria-label=\"%w\" placeholder=\"%w\""
        " aria-controls=\"results\" aria-expanded=\"false\" aria-autocomplete=\"list\""
        " autocomplete=\"off\" autocapitalize=\"off\" spellcheck=\"false\"><kbd>/</kbd>\n"
        "<div class=\"found\" hidden><div id=\"results\" role=\"listbox\" aria-label=\"%w\""
        " tabindex=\"-1\"></div><p role=\"status\"></p></div>\n</div>\n</header>\n"
        "<main id=\"content\" tabindex=\"-1\">\n",
        "Nothing matches.", "Matches", "Search types and fields", "Search types and fields",
        "Matches");
}

void html_end(const struct html *html)
{
    html_print(html, "</main>\n<footer>%w</footer>\n</body>\n</html>\n",
               "Made by Directrix from the headers, as Clang lays them out.");
}
