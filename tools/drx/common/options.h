/* A subcommand's flags, parsed and explained from one table. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "common/common.h"

/** The values of an option that may repeat. */
struct words {
    const char **items;
    size_t count;
};

/** Sets `flag`, `number`, `text` or `words`. An option with none is refused, and `help` says why.
 */
struct option_row {
    const char *name; /* without "--" */
    char letter;      /* 0 for none */
    const char *help;
    bool *flag;
    uint32_t *number;
    const char **text;
    struct words *words;
    const char *value_name; /* for `text` and `words` */
    bool *given;            /* optional */
    const char *alias;      /* DXC's name for it, without "-" */
};

struct usage {
    const char *command; /* "drx run" */
    const char *about;   /* the top of --help */
    const char *example;
    const struct option_row *options;
    size_t option_count;
    const char **operand;      /* NULL if the subcommand takes none */
    struct words *operands;    /* instead, for one that takes any number */
    struct words *assignments; /* optional: takes the operands that hold a "=" */
    /* Where set, flags with one dash or a slash are DXC's, but for the rows' letters and aliases.
     */
    struct dxc_flags *dxc;
};

/**
 * Parses the arguments after argv[0]. Gives false when the subcommand should end with `*status`,
 * because of --help or a mistake.
 */
bool options_parse(const struct usage *usage, int argc, char **argv, int *status);

#endif
