/* A resource's declaration in preprocessed HLSL. SPIR-V keeps no trace of a register once
 * [[vk::binding]] or the user's flags have chosen the binding. */
#include "shader/places.h"

#include "shader/reflect.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

static bool is_name_character(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

/* Skips blanks, then `token` in any letter case if it is there. */
static bool take(const char **at, const char *token)
{
    const char *start = *at + strspn(*at, BLANKS);
    *at = drx_skip_prefix_nocase(start, token);
    return *at != start;
}

static uint32_t take_number(const char **at)
{
    char *end = NULL;
    uint32_t number = (uint32_t)strtoul(*at, &end, 10);
    *at = end;
    return number;
}

/* `at` follows the name: "[4] : register(t3, space1)". */
static void read_register(const char *at, drx_place *place)
{
    while (take(&at, "[")) {
        at += strcspn(at, "]");
        take(&at, "]");
    }
    if (!take(&at, ":") || !take(&at, "register") || !take(&at, "("))
        return;
    at += strspn(at, BLANKS);
    char letter = (char)(*at | ' ');
    if (!strchr(DRX_REGISTER_CLASSES, letter) || at[1] < '0' || at[1] > '9')
        return;
    at++;
    uint32_t index = take_number(&at);
    if (index >> DRX_REGISTER_BITS)
        return;
    place->register_class = letter;
    place->register_index = index;
    place->register_space = take(&at, ",") && take(&at, "space") ? take_number(&at) : 0;
}

/* Whether the statement that `at` lies in has `attribute` before that point. */
static bool has_attribute(const char *text, const char *at, const char *attribute)
{
    for (; at > text && !strchr(";{}", at[-1]); at--)
        if (strncmp(at - 1, attribute, strlen(attribute)) == 0)
            return true;
    return false;
}

void drx_declaration_find(const char *declarations, const char *name, drx_place *place)
{
    const char *buffer = drx_skip_prefix_nocase(name, DRX_COUNTER_PREFIX);
    bool is_counter = buffer != name;
    /* DXC numbers the resources of a structure, such as "a.Maps[1]", from its variable's binding.
     */
    size_t length = strcspn(buffer, ".[");
    bool is_member = buffer[length] != '\0';
    if (!length)
        return;
    for (const char *at = strchr(declarations, *buffer); at; at = strchr(at + 1, *buffer)) {
        if (strncmp(at, buffer, length) != 0 || (at > declarations && is_name_character(at[-1])) ||
            is_name_character(at[length]))
            continue;
        place->settled |=
            has_attribute(declarations, at, is_counter ? "::counter_binding" : "::binding");
        if (!is_counter && !is_member && !place->register_class)
            read_register(at + length, place);
    }
}
