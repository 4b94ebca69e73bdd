/*
 * The layout model: each record once, with its figures on every target that was parsed.
 *
 * An array of TARGET_COUNT is indexed by `enum target`, and means something only for the targets
 * in its owner's `targets`. Sizes, offsets and alignments are in bytes. Everything lives in the
 * pool. Names are identifiers as the header spells them; descriptions are any UTF-8 text.
 */
#ifndef LAYOUT_MODEL_H
#define LAYOUT_MODEL_H

#include "common/common.h"

enum target {
    TARGET_X64,
    TARGET_X86,
    TARGET_ARM64,
    TARGET_LINUX_X64,
    TARGET_LINUX_X86,
    TARGET_LINUX_ARM64,
    TARGET_COUNT,
};

enum cpu { CPU_X64, CPU_X86, CPU_ARM64 };

struct target_info {
    const char *name;  /* for --target and JSON: "x64", "linux-x86" */
    const char *title; /* "Windows x64" */
    enum cpu cpu;
    bool is_windows;
    unsigned pointer_size;
};

extern const struct target_info target_infos[TARGET_COUNT];

/** Bit N stands for target N. */
typedef unsigned target_set;

static inline bool has_target(target_set set, enum target target)
{
    return set >> target & 1;
}

/** The lowest target of `set` from `from` on, or TARGET_COUNT. */
static inline enum target next_target(target_set set, unsigned from)
{
    while (from < TARGET_COUNT && !(set >> from & 1))
        from++;
    return (enum target)from;
}

static inline enum target first_target(target_set set)
{
    return set ? (enum target)__builtin_ctz(set) : TARGET_X64;
}

#define EACH_TARGET(t, set)                                                                        \
    for (enum target t = next_target(set, 0); (t) < TARGET_COUNT; (t) = next_target(set, (t) + 1))

enum type_kind {
    TYPE_VOID,
    TYPE_BOOL,     /* C's one-byte bool. Windows' BOOL is a typedef of a 4-byte integer */
    TYPE_INTEGER,  /* of 1, 2, 4 or 8 bytes */
    TYPE_FLOAT,    /* of 4 or 8 bytes */
    TYPE_ENUM,     /* `enumeration` */
    TYPE_RECORD,   /* `record`, which is opaque only behind a pointer */
    TYPE_POINTER,  /* to `inner`; C++ references too */
    TYPE_ARRAY,    /* `count` of `inner`; T[2][3] is 2 of (3 of T) */
    TYPE_FUNCTION, /* returns `inner`; only behind a pointer */
    TYPE_TYPEDEF,  /* `name` for `inner`. A record's or enum's own name is not one */
    TYPE_BYTES,    /* no portable form, only `size` and `align`: vectors, long double, __int128 */
};

/** How an integer's size follows the target. */
enum width {
    WIDTH_FIXED,   /* the same on all of the type's targets */
    WIDTH_POINTER, /* size_t, LONG_PTR */
    WIDTH_LONG,    /* C's long, only where its size differs among the targets and is no pointer's */
    WIDTH_WCHAR,   /* wchar_t, only where it is 2 bytes on some targets and 4 on others */
};

/** It matters on x86 Windows only, and is CALL_C where that target was not parsed. */
enum convention { CALL_C, CALL_STDCALL, CALL_FASTCALL, CALL_THISCALL, CALL_VECTORCALL };

/** Types are not unique: compare records and enumerations by address, and typedefs by name. */
struct type {
    enum type_kind kind;
    target_set targets;
    uint64_t size[TARGET_COUNT];  /* 0 for void, functions, opaque records and empty arrays */
    uint64_t align[TARGET_COUNT]; /* as a member, before packing: 4 for a double on Linux x86 */
    bool is_const;                /* on this level: `const T *` is a pointer to a const T */
    const char *name;             /* a typedef's, or C's for a scalar: "unsigned int" */
    const struct type *inner;

    bool is_signed;    /* integers. Plain char counts as signed, and wchar_t as unsigned */
    bool is_character; /* plain char, wchar_t, char16_t and char32_t */
    enum width width;

    uint64_t count;   /* arrays; 0 for T[0] and T[] */
    bool is_flexible; /* T[] */

    const struct record *record;
    const struct enumeration *enumeration;

    const struct type *const *parameters; /* functions; arrays have decayed to pointers */
    size_t parameter_count;
    bool is_variadic;
    enum convention convention;
};

struct enumerator {
    const char *name;
    int64_t value;      /* as the enum's integer reads it; cast it where that is unsigned */
    target_set targets; /* one whose value differs among targets is listed once for each value */
    const char *description;
};

struct enumeration {
    const char *name;  /* unique among records and enums; made up as a record's is, if need be */
    const char *scope; /* as a record's */
    const char *header;
    const char *link; /* as a record's */
    const char *description;
    target_set targets;
    bool is_unnamed;
    bool is_scoped; /* enum class: its enumerators' names may clash with others */
    /* A TYPE_INTEGER. Unless the header fixes it, it is signed if every value fits that way. */
    const struct type *integer;
    struct enumerator *enumerators;
    size_t enumerator_count;
    size_t index; /* below the model's enumeration_count, for side tables */
};

/** Where a field lies on one target, from the start of the record that lists it. */
struct placement {
    /*
     * For a bitfield these are its storage unit's, and neighbours with one offset share the unit.
     * In a struct, units overlap neither each other nor other fields. A unit has the size of the
     * declared type, except on Linux where that would overlap: there it is the bytes in use, which
     * may be any number, at any offset.
     */
    uint64_t offset, size;
    unsigned bit_offset; /* from the unit's least significant bit; all targets are little-endian */
    uint64_t padding;    /* unused bytes just before it; 0 for all but a unit's first bitfield */
};

/*
 * The fields that have a target are, in order, the declaration on that target. A field whose type,
 * length, bit width or order differs among targets is listed once for each form, with one name
 * and disjoint `targets`. Bitfields of width 0 are left out.
 *
 * A C++ base's fields are listed as the record's own, and a vtable pointer as `lpVtbl`.
 */
struct field {
    const char *name; /* NULL for an anonymous struct or union, and for an unnamed bitfield */
    const struct type *type;
    const char *declared;    /* the type as C text: "const DML_TENSOR_DESC *", "FLOAT[3][4]" */
    const char *description; /* NULL for none, as everywhere */
    target_set targets;
    unsigned bit_width; /* 0 unless it is a bitfield */
    struct placement at[TARGET_COUNT];
};

enum record_kind { RECORD_STRUCT, RECORD_UNION };

struct record {
    enum record_kind kind;
    /*
     * An identifier, unique among the model's records and enums: the typedef's name if it has
     * one, else the tag. A type with neither is PARENT_FIELD, or PARENT_Anonymous,
     * PARENT_Anonymous2 and so on. Where two scopes share a name, it is SCOPE_NAME.
     */
    const char *name;
    const char *scope; /* the C++ namespaces and classes around it, as "a::b"; or NULL */
    const char
        *spelling; /* names it in code that includes the header: "struct tm", "a::B"; or NULL */
    const char *const *aliases; /* its tag and other typedefs */
    size_t alias_count;
    const char *header; /* the file's name, without its folder */
    const char *link; /* to its manual, where a file of descriptions gives one; see pages_link() */
    const char *description;
    target_set targets;

    const struct record *parent; /* set where the type has no name of its own */
    bool is_anonymous;           /* its members are reached as the parent's own */
    bool is_opaque;              /* no fields and no size: only declared, or an interface */
    bool is_interface;           /* COM, or a C++ class with virtual functions and no data */

    uint64_t size[TARGET_COUNT], align[TARGET_COUNT];
    uint64_t tail_padding[TARGET_COUNT];
    /* The N of the `#pragma pack(N)` that lowers some field's alignment; 0 if none is lowered. */
    uint64_t pack[TARGET_COUNT];
    /* `align` exceeds that of every field, once packed: alignas on the record or on a field. */
    bool is_over_aligned[TARGET_COUNT];

    struct field *fields;
    size_t field_count;
    size_t index; /* its place in the model's `records`, for side tables */
};

struct model {
    target_set targets;
    /* Those asked for, in order: named, complete and each once. */
    const struct record *const *selected;
    size_t selected_count;
    /* Those, and all that they reach by value or through pointers, in no useful order. */
    struct record **records;
    size_t record_count;
    struct enumeration **enumerations;
    size_t enumeration_count;
};

/** The type behind any typedefs. */
const struct type *type_resolve(const struct type *type);

/** The type behind any typedefs and arrays. */
const struct type *type_element(const struct type *type);

/** Whether the chain of typedefs passes through `name`, such as "BOOL". */
bool type_is_named(const struct type *type, const char *name);

/** A line of a record's table. Members of types with no name follow their field, one level down. */
struct row {
    const struct field *field;
    const char *path; /* as C reaches it: "Transition.pResource"; NULL where `field` has no name */
    unsigned depth;
    target_set targets;
    uint64_t offset[TARGET_COUNT]; /* from the start of the outermost record */
};

const struct row *record_rows(const struct record *record, size_t *count);

#endif
