/* Turning entries into the model's records, enums and types. */
#ifndef LAYOUT_BUILD_H
#define LAYOUT_BUILD_H

#include "parser/source.h"

struct builder {
    struct model *model;
    struct entry **queue; /* every entry in the model, each after its parent */
    size_t count;
};

/** Gives the entry its record or enumeration, which build_all() fills in. */
void build_later(struct builder *builder, struct entry *entry);
void build_all(struct builder *builder);
void build_enumeration(const struct entry *entry);

/** Where a type is written: it names the types that have no name. */
struct use {
    struct builder *builder;
    const struct entry *record;
    const char *field;
    enum target target;
};

/** The type on one target. An opaque record is so many bytes. */
struct type *type_convert_value(const struct use *use, CXType clang_type);

struct type *type_of_integer(CXType clang_type, enum target target);
struct type *type_of_void_pointer(enum target target);

/** Whether one type can stand for both, which have no target in common. */
bool types_agree(const struct type *a, const struct type *b);

/** Makes that type out of their parts, so neither may be used again. */
const struct type *types_merge(const struct type *a, const struct type *b);

/** A data member on one target. */
struct member {
    const char *name;
    CXCursor cursor;     /* null for a vtable pointer */
    uint64_t bit_offset; /* from the start of the record */
    unsigned bit_width;
    const struct type *type;
    struct placement place;
};

enum opacity {
    OPAQUE_NOT,
    OPAQUE_UNDEFINED,
    OPAQUE_INTERFACE,
    OPAQUE_HANDLE,       /* what a Windows handle points to in name only */
    OPAQUE_VIRTUAL_BASE, /* libclang does not say where its hidden pointers are */
};

/** Why no target has a layout for the record, and which targets have one. */
enum opacity entry_opacity(const struct entry *entry, target_set *defined);

/** A defined record's members with its bases', in order. Their `type` and `place` are unset. */
struct member *members_of(CXCursor record, size_t *count);

/** Sets each member's `place`, and the record's padding and packing. Its size must be set. */
void members_place(struct member *members, size_t count, struct record *record, enum target target);

#endif
