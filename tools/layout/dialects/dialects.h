/* The languages that definitions are written in. */
#ifndef LAYOUT_DIALECTS_H
#define LAYOUT_DIALECTS_H

#include "model.h"

#include <stdio.h>

struct dialect {
    const char *name;      /* for --lang: "csharp" */
    const char *title;     /* "C#" */
    const char *extension; /* with its dot */
    /*
     * Writes one complete file that defines `records` and all they need, for the model's targets.
     * A site calls it for every page, so its cost follows what it writes, not the model's size.
     * It keeps nothing in the pool from one call to the next: the caller may rewind it.
     */
    void (*emit)(FILE *out, const struct model *model, const struct record *const *records,
                 size_t count);
};

extern const struct dialect dialects[];
extern const size_t dialect_count;

#endif
