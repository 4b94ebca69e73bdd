/* What the emitters write with. All of it is for `source->target`. */
#ifndef LAYOUT_DIALECTS_TEXT_H
#define LAYOUT_DIALECTS_TEXT_H

#include "dialects/source.h"

/* Lines and comments */

void put(struct source *source, const char *format, ...) PRINTF_LIKE(2, 3);

/** Writes any text as wrapped comment lines. NULL writes nothing. */
void put_comment(struct source *source, const char *indent, const char *text);

/** The same as the documentation of the declaration that must follow. */
void put_description(struct source *source, const char *indent, const char *text);

/** The comment at the top of a file. `more` may be NULL. */
void put_title(struct source *source, const char *more);

/** A member's `declaration` as a line with its comments; only a comment for an absent member. */
void put_member(struct source *source, const char *indent, const struct member *member,
                const char *declaration);

/** Writes lines in which each vertical tab ends a cell, in line with those of the lines around. */
void put_in_columns(struct source *source, const char *text);

/** "8", or "8 on x64, 4 on x86". */
const char *offsets_text(const struct source *source, const struct field *field);

const char *number_text(uint64_t number);

/** A name without what makes a keyword of it usable. */
const char *unescaped(const char *name);

/** .NET's preprocessors do not know the target. */
#define DOTNET_SYMBOLS_NOTE                                                                        \
    "Some types differ by target: define TARGET_32BIT, TARGET_LINUX and TARGET_ARM64 where they "  \
    "apply. LayoutCheck.Run() finds a wrong choice."

/* One text for each target */

typedef void writer(struct source *source, const void *subject);

/** What `write` writes, in the pool. */
const char *captured(struct source *source, writer *write, const void *subject);

/** Writes for each target: once if the texts are equal, else under conditions at `margin`. */
void put_variants(struct source *source, const struct branching *branching, const char *margin,
                  target_set targets, writer *write, const void *subject);

/** put_variants() of a shape, or of constants, in the language's usual way. */
void put_shape(struct source *source, const struct shape *shape, writer *write);
void put_constants(struct source *source, const struct constants *constants, writer *write);

/** put_constants() of each of the file's enums, after a blank line. */
void put_enums(struct source *source, writer *write);

/** Asserts the size of every record and the offsets of its fields. It takes no subject. */
writer put_assertions;

/** The shape's plan, whose names hide types from here on. */
const struct plan *enter_plan(struct source *source, const struct shape *shape);

/** A member's alignment once packed, or raised: the first member raises the record's. */
uint64_t stated_align(const struct plan *plan, const struct member *member);

/** Whether any target's plan has a bitfield with a name. */
bool has_bitfields(const struct shape *shape);

/* Types and values */

const char *type_text(struct source *source, const struct type *type);

/** A member's type, which is bytes for padding. */
const char *member_type_text(struct source *source, const struct member *member);

const char *integer_text(const struct source *source, uint64_t size, bool is_signed);
const char *enum_integer_text(const struct source *source, const struct constants *constants);

/** An array's element type and their count in all its dimensions; NULL for what is no array. */
const char *flat_element_text(struct source *source, const struct member *member, uint64_t *count);

/** Each parameter as `template`, in which %1 is its type and %2 its number. */
const char *parameters_text(struct source *source, const struct type *function,
                            const char *template, const char *separator);

/** NULL for void. */
const char *result_text(struct source *source, const struct type *function);

const char *hexadecimal_text(const struct source *source, uint64_t value, uint64_t size);

/** By its name: Windows' enums of flags say so. */
bool is_flags(const struct enumeration *enumeration);

/** The form that an enumerator has on a target, given the index of its first form. */
const struct enumerator *enumerator_on(const struct constants *constants, size_t first,
                                       enum target target);
const char *enumerator_text(const struct source *source, const struct constants *constants,
                            size_t first);

/** Writes `template` for each enumerator: %1 is its name, %2 its value and %3 the enum's name. */
void put_enumerators(struct source *source, const struct constants *constants, const char *indent,
                     const char *template);

/* Accessors of bitfields. `owner` is a template that reaches member %1. */

/** An enum's bits are signed only if some enumerator is negative, so that each reads back. */
bool bitfield_is_signed(const struct bitfield *bits);
const char *bitfield_type_text(struct source *source, const struct bitfield *bits);
const char *bitfield_read_text(struct source *source, const struct member *unit,
                               const struct bitfield *bits, const char *owner);

/** A `statement` for each part of the unit that it touches: %1 is the part, %2 its new value. */
const char *bitfield_write_text(struct source *source, const struct member *unit,
                                const struct bitfield *bits, const char *owner,
                                const char *statement);

#endif
