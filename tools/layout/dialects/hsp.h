/* What the two dialects of HSP share. */
#ifndef LAYOUT_DIALECTS_HSP_H
#define LAYOUT_DIALECTS_HSP_H

/** The built-in names that a C header might also use, for `forbidden_globals`. */
extern const char hsp_words[];

/** Shortens a name to the length that HSP reads, with room for a suffix. */
const char *hsp_name(const char *name);

#endif
