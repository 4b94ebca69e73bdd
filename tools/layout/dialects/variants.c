/* An emitter writes for one target. This joins the targets' texts, under conditions if need be. */
#include "dialects/text.h"

#include <stdlib.h>
#include <string.h>

/** What a condition can ask of a target. */
enum trait { IS_64_BIT = 1, IS_WINDOWS = 2, IS_ARM = 4, ALL_TRAITS = 7 };

const char *captured(struct source *source, writer *write, const void *subject)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *out = source->out;
    source->out = allocated(open_memstream(&bytes, &size));
    write(source, subject);
    bool failed = ferror(source->out);
    failed |= fclose(source->out) != 0;
    source->out = out;
    source->inner = NULL;
    const char *text = pool_format("%s", (char *)allocated(failed ? NULL : bytes));
    free(bytes);
    return text;
}

static unsigned traits_of(enum target target)
{
    const struct target_info *info = &target_infos[target];
    return (info->pointer_size == 8 ? IS_64_BIT : 0U) | (info->is_windows ? IS_WINDOWS : 0U) |
           (info->cpu == CPU_ARM64 ? IS_ARM : 0U);
}

/** Bit N is set where some target has the traits N among those `asked`. */
static unsigned answers_of(target_set targets, unsigned asked)
{
    unsigned answers = 0;
    EACH_TARGET (t, targets)
        answers |= 1U << (traits_of(t) & asked);
    return answers;
}

static const char *joined(const char *template, const char *left, const char *right)
{
    return left ? fill(template, left, right) : right;
}

/**
 * Tells `group` from `others` by as little as it can. So a file for the two Windows targets asks
 * only for the pointers' width, and serves on Linux too.
 */
static const char *condition_text(const struct branching *branching, target_set group,
                                  target_set others)
{
    static const unsigned questions[] = {1, 2, 4, 3, 5, 6, ALL_TRAITS};
    const unsigned *asked = questions;
    while (*asked != ALL_TRAITS && answers_of(group, *asked) & answers_of(others, *asked))
        asked++;

    const char *condition = NULL;
    for (unsigned traits = 0; traits <= ALL_TRAITS; traits++) {
        if (!(answers_of(group, *asked) >> traits & 1))
            continue;
        const char *term = NULL;
        if (*asked & IS_WINDOWS)
            term = branching->is_windows[(traits & IS_WINDOWS) != 0];
        if (*asked & IS_64_BIT)
            term = joined(branching->both, term, branching->is_64_bit[(traits & IS_64_BIT) != 0]);
        if (*asked & IS_ARM)
            term = joined(branching->both, term, branching->is_arm[(traits & IS_ARM) != 0]);
        condition = joined(branching->either, condition, term);
    }
    return condition;
}

static void put_indented(struct source *source, const char *indent, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        length += text[length] == '\n';
        put(source, "%s%.*s", *text == '\n' ? "" : indent, (int)length, text);
        text += length;
    }
}

void put_variants(struct source *source, const struct branching *branching, const char *margin,
                  target_set targets, writer *write, const void *subject)
{
    const char *texts[TARGET_COUNT] = {""};
    /* Other types may point to this one on targets that lack it: they get the first form. */
    target_set groups[TARGET_COUNT] = {source->targets & ~targets};
    size_t count = 0;
    enum target outer = source->target;
    EACH_TARGET (t, targets) {
        source->target = t;
        const char *text = captured(source, write, subject);
        size_t group = 0;
        while (group < count && strcmp(texts[group], text) != 0)
            group++;
        count += group == count;
        texts[group] = text;
        groups[group] |= 1U << t;
    }
    source->target = outer;

    if (count <= 1) {
        put_indented(source, margin, texts[0]);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const char *line = i == 0          ? branching->first
                           : i + 1 < count ? branching->next
                                           : branching->last;
        const char *text = *texts[i] || !branching->nothing ? texts[i] : branching->nothing;
        put_indented(
            source, margin,
            fill(line, condition_text(branching, groups[i], source->targets & ~groups[i])));
        put_indented(source, fill("%1%2", margin, branching->indent), text);
    }
    put_indented(source, margin, branching->end ? branching->end : "");
}

void put_shape(struct source *source, const struct shape *shape, writer *write)
{
    put_variants(source, &source->language->branching, "", shape->targets, write, shape);
}

void put_constants(struct source *source, const struct constants *constants, writer *write)
{
    put_variants(source, &source->language->branching, "",
                 constants->enumeration->targets & source->targets, write, constants);
}

void put_enums(struct source *source, writer *write)
{
    EACH (const struct constants, constants, source->enums) {
        put(source, "\n");
        put_constants(source, constants, write);
    }
}
