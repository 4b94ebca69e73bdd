#include "common/options.h"

#include "common/os.h"
#include "shader/dxc_flags.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct parser {
    const struct usage *usage;
    char **next, **end;
    bool wants_help;
};

static bool takes_value(const struct option_row *option)
{
    return option->number || option->text || option->words;
}

static bool add_word(const struct parser *parser, struct words *words, const char *word)
{
    if (!words->items)
        words->items = (const char **)pool_alloc((size_t)(parser->end - parser->next) + 1,
                                                 sizeof *words->items);
    words->items[words->count++] = word;
    return true;
}

static void print_help(const struct usage *usage)
{
    printf("%s\n\nOptions:\n", usage->about);
    for (size_t i = 0; i < usage->option_count; i++) {
        const struct option_row *option = &usage->options[i];
        if (!option->flag && !takes_value(option))
            continue;
        const char *value = option->value_name ? option->value_name : "";
        const char *letter = option->letter ? pool_format("-%c,", option->letter) : "";
        printf("  %-3s --%-28s %s%s\n", letter,
               pool_format("%s %s", option->name, option->number ? "N" : value), option->help,
               option->alias ? pool_format(" (also -%s)", option->alias) : "");
    }
    printf("  -h, --%-28s show this text\n\nExample:\n  %s\n", "help", usage->example);
}

static bool set_number(const char *command, const struct option_row *option, const char *value)
{
    char *end = NULL;
    unsigned long long number = strtoull(value, &end, 10);
    if (!isdigit((unsigned char)*value) || *end || number > UINT32_MAX)
        return fail(command, "--%s takes a whole number from 0 to %" PRIu32 ", not '%s'",
                    option->name, UINT32_MAX, value);
    *option->number = (uint32_t)number;
    return true;
}

static bool set_flag(const char *command, const struct option_row *option, const char *value)
{
    *option->flag = !value || strcasecmp(value, "true") == 0 || strcmp(value, "1") == 0;
    if (value && !*option->flag && strcasecmp(value, "false") != 0 && strcmp(value, "0") != 0)
        return fail(command, "--%s takes true or false, not '%s'", option->name, value);
    return true;
}

/* `value` is the text attached to the option, or NULL. */
static bool set_option(struct parser *parser, const struct option_row *option, const char *value)
{
    const char *command = parser->usage->command;
    if (option->given)
        *option->given = true;
    if (option->flag)
        return set_flag(command, option, value);
    if (!takes_value(option))
        return fail(command, "--%s%s is not supported: %s", option->name,
                    option->letter ? pool_format(" (-%c)", option->letter) : "", option->help);

    if (!value && parser->next == parser->end)
        return fail(command, "--%s needs a value", option->name);
    if (!value)
        value = *parser->next++;
    if (option->number)
        return set_number(command, option, value);
    if (option->words)
        return add_word(parser, option->words, value);
    if (option->text == parser->usage->operand && *option->text)
        return fail(command, "takes one argument, but got '%s' and '%s'", *option->text, value);
    *option->text = value;
    return true;
}

static bool parse_long(struct parser *parser, const char *word)
{
    const char *equals = strchr(word, '=');
    const char *name = equals ? pool_format("%.*s", (int)(equals - word), word) : word;
    if (strcmp(name, "help") == 0) {
        parser->wants_help = true;
        return true;
    }

    struct suggestion suggestion = {.typed = pool_format("--%s", name)};
    for (size_t i = 0; i < parser->usage->option_count; i++) {
        const struct option_row *option = &parser->usage->options[i];
        if (strcmp(option->name, name) == 0)
            return set_option(parser, option, equals ? equals + 1 : NULL);
        suggestion_offer(&suggestion, pool_format("--%s", option->name));
    }
    return fail(parser->usage->command, "unknown option '--%s'%s", name,
                suggestion_text(&suggestion));
}

static const struct option_row *find_letter(const struct usage *usage, char letter)
{
    for (size_t i = 0; i < usage->option_count; i++) {
        if (usage->options[i].letter == letter)
            return &usage->options[i];
    }
    return NULL;
}

/* Takes -d, -dS, -i 5, -i5 and -i=5. */
static bool parse_letters(struct parser *parser, const char *word)
{
    for (const char *letter = word + 1; *letter; letter++) {
        if (*letter == 'h') {
            parser->wants_help = true;
            return true;
        }
        const struct option_row *option = find_letter(parser->usage, *letter);
        if (!option)
            return fail(parser->usage->command, "unknown option '%s'", word);
        if (letter[1] == '=')
            return set_option(parser, option, letter + 2);
        if (letter[1] && takes_value(option))
            return set_option(parser, option, letter + 1);
        if (!set_option(parser, option, NULL))
            return false;
    }
    return true;
}

static bool parse_dxc(struct parser *parser, const char *word)
{
    const struct usage *usage = parser->usage;
    if (word[0] == '-' && !word[2] && (word[1] == 'h' || find_letter(usage, word[1])))
        return parse_letters(parser, word);
    for (size_t i = 0; i < usage->option_count; i++) {
        const struct option_row *option = &usage->options[i];
        size_t length = option->alias ? strlen(option->alias) : 0;
        if (!length || strncmp(word + 1, option->alias, length) != 0)
            continue;
        const char *joined = word + 1 + length;
        if (!*joined || takes_value(option))
            return set_option(parser, option, *joined ? joined : NULL);
    }
    return dxc_flags_take(usage->dxc, usage->command, word, &parser->next, parser->end);
}

static bool set_operand(const struct parser *parser, const char *word)
{
    const struct usage *usage = parser->usage;
    if (usage->operands)
        return add_word(parser, usage->operands, word);
    if (usage->assignments && strchr(word, '=') && (*usage->operand || !path_exists(word)))
        return add_word(parser, usage->assignments, word);
    if (!usage->operand)
        return fail(usage->command, "takes no argument, but got '%s'", word);
    if (*usage->operand)
        return fail(usage->command, "takes one argument, but got '%s' and '%s'", *usage->operand,
                    word);
    *usage->operand = word;
    return true;
}

bool options_parse(const struct usage *usage, int argc, char **argv, int *status)
{
    struct parser parser = {.usage = usage, .next = argv + 1, .end = argv + argc};
    bool ok = true;
    bool past_options = false;
    while (ok && !parser.wants_help && parser.next < parser.end) {
        const char *word = *parser.next++;
        if (!past_options && usage->dxc && is_dxc_flag(word))
            ok = parse_dxc(&parser, word);
        else if (past_options || word[0] != '-' || !word[1])
            ok = set_operand(&parser, word);
        else if (strcmp(word, "--") == 0)
            past_options = true;
        else
            ok = word[1] == '-' ? parse_long(&parser, word + 2) : parse_letters(&parser, word);
    }
    if (parser.wants_help)
        print_help(usage);
    *status = ok ? EXIT_DONE : EXIT_USAGE;
    return ok && !parser.wants_help;
}
