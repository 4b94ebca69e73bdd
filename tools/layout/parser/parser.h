/* From headers to the layout model, through libclang. */
#ifndef LAYOUT_PARSER_H
#define LAYOUT_PARSER_H

#include "common/options.h"
#include "model.h"

struct request {
    struct words headers; /* none: Directrix's own, then Windows' */
    struct words names;   /* names or globs; none: the headers' own records */
    struct words flags;   /* for clang */
    target_set targets;
    bool shows_commands; /* print each parse to stderr as a clang command */
};

/** False after reporting why there is no model. */
bool model_read(const struct request *request, struct model *model);

#endif
