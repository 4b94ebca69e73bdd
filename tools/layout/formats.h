/* The pages for a terminal and for programs. */
#ifndef LAYOUT_FORMATS_H
#define LAYOUT_FORMATS_H

#include "pages/pages.h"

void write_text(FILE *out, const struct pages *pages);
void write_json(FILE *out, const struct pages *pages);

#endif
