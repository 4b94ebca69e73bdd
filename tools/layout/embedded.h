/* Text files built into the program: everything in a folder named `data` under tools/layout. */
#ifndef LAYOUT_EMBEDDED_H
#define LAYOUT_EMBEDDED_H

/** The text of a file such as "pages/data/site.css", or NULL. */
const char *embedded_text(const char *path);

#endif
