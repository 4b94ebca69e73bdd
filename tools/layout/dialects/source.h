/* One file of definitions: what it holds, in what order, and how each record is restated. */
#ifndef LAYOUT_DIALECTS_SOURCE_H
#define LAYOUT_DIALECTS_SOURCE_H

#include "dialects/scope.h"

#include <stdio.h>

enum member_kind {
    MEMBER_FIELD,
    MEMBER_BYTES,   /* a field that cannot have its type at its offset */
    MEMBER_UNIT,    /* holds bitfields, or a part of them */
    MEMBER_PADDING, /* only where the language would not leave it by itself */
    MEMBER_ABSENT,  /* a field of no bytes, in a language that has none */
};

struct bitfield {
    const struct field *field;
    const char *name, *getter, *setter; /* NULL where the field has no name */
    unsigned shift;                     /* from the start of its unit */
};

struct member {
    enum member_kind kind;
    const char *name;
    const char *getter, *setter; /* of MEMBER_BYTES */
    const struct field *field;   /* NULL for units and padding */
    struct shape *anonymous;     /* its type, where it is an anonymous struct or union */
    uint64_t offset, size;
    uint64_t align;      /* the language's, before packing */
    uint64_t lent_align; /* what it does to the record's; more than `align` for some C bitfields */
    bool is_integer;     /* a unit that is one integer, not bytes */
    /* These are set on a unit's first part. Its other parts follow it. */
    struct bitfield *bitfields;
    size_t bitfield_count, part_count;
};

/** Members that the language lays out just as C lays out the record on one target. */
struct plan {
    struct member *members;
    size_t count;
    uint64_t size;
    uint64_t align;    /* the language's, which may not be C's */
    uint64_t pack;     /* 0 for none */
    uint64_t raised;   /* an alignment that the language must be asked for, or 0 */
    bool holds_raised; /* itself, or a member at any depth */
    struct scope *names;
};

/** A record in the file. */
struct shape {
    const struct record *record;
    const char *name;
    target_set targets;
    unsigned distance;  /* in pointers, from a record that was asked for */
    bool is_defined;    /* else it is only declared, for pointers */
    bool is_pointed_to; /* by a field or in a signature */
    bool is_forward;    /* pointed to before its definition ends */
    bool is_placed;
    bool has_views; /* Go's: its fields differ between the targets */
    struct plan plans[TARGET_COUNT];
};

/** An enum in the file. */
struct constants {
    const struct enumeration *enumeration;
    const char *name;
    const char **names;  /* of the enumerators */
    size_t *first_forms; /* the index of the first enumerator with the same name */
};

/** A growing array of pointers, in the pool. */
struct pointers {
    void **items;
    size_t count;
};

struct source {
    FILE *out;
    const struct language *language;
    const struct model *model;
    const struct record *const *selected;
    size_t selected_count;
    target_set targets;
    struct pointers enums;    /* of struct constants */
    struct pointers declared; /* of struct shape */
    struct pointers defined;  /* of struct shape, each after those that it holds by value */
    struct scope by_name;     /* the model's name to a shape or to constants */
    struct scope globals;

    enum target target;        /* that of the text being written */
    const struct scope *inner; /* the names of the record being written, or NULL */
};

/* These declare their variables. NOLINTBEGIN(bugprone-macro-parentheses) */

#define EACH_MEMBER(item, plan)                                                                    \
    for (struct member *item = (plan)->members; (item) < (plan)->members + (plan)->count; (item)++)

/** The bitfields of a unit that have names. */
#define EACH_BITFIELD(bits, unit)                                                                  \
    for (const struct bitfield *bits = (unit)->bitfields;                                          \
         (bits) && (bits) < (unit)->bitfields + (unit)->bitfield_count; (bits)++)                  \
        if ((bits)->name)

#define EACH(type, item, list)                                                                     \
    for (size_t item##_index = 0; item##_index < (list).count; item##_index++)                     \
        for (type *item = (list).items[item##_index]; item; (item) = NULL)

/** The fields that a shape has on some target. */
#define EACH_FIELD(field, shape)                                                                   \
    for (const struct field *field = (shape)->record->fields;                                      \
         (field) && (field) < (shape)->record->fields + (shape)->record->field_count; (field)++)   \
        if ((field)->targets & (shape)->targets)

/* NOLINTEND(bugprone-macro-parentheses) */

void pointers_add(struct pointers *list, void *item);

/** Finds, orders, names and plans all that `source->selected` needs. */
void source_prepare(struct source *source);

struct shape *shape_of(const struct source *source, const struct record *record);

/** Whether the file holds the shape apart from its parent. */
bool shape_stands_alone(const struct source *source, const struct shape *shape);

/** Plans a shape whose members' types are planned. */
void shape_plan(struct source *source, struct shape *shape);

/** Names the members of a planned shape, and of the anonymous members that it promotes. */
void shape_name_members(struct source *source, struct shape *shape);

static inline uint64_t round_up_to(uint64_t size, uint64_t align)
{
    return (size + align - 1) / align * align;
}

/** A member's alignment in its record. */
static inline uint64_t packed_align(const struct plan *plan, uint64_t align)
{
    return plan->pack ? min_u64(plan->pack, align) : align;
}

#endif
