#include "common/common.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { MAX_NAME = 80, SHORTEST_PART = 3 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint8_t cost[MAX_NAME + 1][MAX_NAME + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            uint64_t best = i + j;
            if (i && j) {
                best = min_u64(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = min_u64(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = min_u64(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_length][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *name)
{
    size_t typed_length = strlen(suggestion->typed);
    size_t name_length = strlen(name);
    if (typed_length > MAX_NAME || name_length > MAX_NAME)
        return;

    size_t distance = edit_distance(suggestion->typed, typed_length, name, name_length);
    bool is_typo = distance <= (typed_length + 2) / 4;
    bool is_abbreviation = typed_length >= SHORTEST_PART && typed_length + distance == name_length;
    if ((is_typo || is_abbreviation) && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}

const char *suggestion_text(const struct suggestion *suggestion)
{
    return suggestion->best ? pool_format("; did you mean '%s'?", suggestion->best) : "";
}

const char *list_append(const char *list, const char *item)
{
    return *list ? pool_format("%s, %s", list, item) : item;
}

const char *list_some(const char *list, const char *item)
{
    enum { MOST = 2000 };
    size_t length = strlen(list);
    if (length < MOST)
        return list_append(list, item);
    return list[length - 1] == '.' ? list : list_append(list, "...");
}

const char *skip_prefix(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncasecmp(text, prefix, length) == 0 ? text + length : text;
}

const char *lower_case(const char *text)
{
    char *lower = pool_format("%s", text);
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return lower;
}
