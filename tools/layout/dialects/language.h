/*
 * What the shared code needs to know of a language. Text with %1, %2 and %3 in it is a template,
 * for fill(). An array of four is for 1, 2, 4 and 8 bytes.
 */
#ifndef LAYOUT_DIALECTS_LANGUAGE_H
#define LAYOUT_DIALECTS_LANGUAGE_H

#include "model.h"

struct source;
struct shape;

/** Lists of words have a space before and after each. */
struct naming {
    enum { CASE_MATTERS, CASE_IGNORED, CASE_AS_NIM } comparison;
    const char *keywords; /* usable once `escape` is put around them */
    const char *escape;
    const char *forbidden;         /* to every name */
    const char *forbidden_globals; /* to types and constants: what the file itself refers to */
    const char *(*adapt)(const char *name); /* NULL where any C name will do */
    const char *getter, *setter;            /* of a bitfield or bytes; NULL for no such name */
    const char *unit, *padding;             /* the stems of their names */
    bool has_scoped_enums;
    bool members_avoid_record; /* no member may have the name of its record */
    bool accessors_are_global; /* they clash with types and constants */
};

struct layout_rules {
    enum { PACK_ANY, PACK_TO_ONE, PACK_NEVER } packing;
    enum { RAISE_NEVER, RAISE_UNPACKED, RAISE_ALWAYS } raising; /* of a record's alignment */
    /* How an 8-byte scalar is aligned on a 32-bit target. */
    enum { WIDE_AS_C, WIDE_TO_4, WIDE_TO_8 } wide;
    /* How a unit of bitfields is stored where no one integer can hold it. */
    enum { UNITS_SPLIT, UNITS_AS_BYTES, UNITS_NATIVE } units;
    bool cannot_pack_raised; /* a packed record may not hold one whose alignment was raised */
    bool packs_holders;    /* its compilers disagree on how a packed record is aligned in another */
    bool has_empty_fields; /* of no bytes */
    bool promotes_anonymous; /* the members of an anonymous member are the record's own */
    bool inlines_anonymous;  /* and its type is written in place */
    bool knows_only_width;   /* of pointers, so one file serves one 64-bit and one 32-bit target */
    /* Called once a record is planned, before those that hold it are. May be NULL. */
    void (*settle)(struct source *source, struct shape *shape);
};

struct type_syntax {
    const char *integers[2][4];      /* unsigned, signed */
    const char *pointer_integers[2]; /* unsigned, signed */
    const char *floats[2];
    const char *boolean;
    const char *characters[4];  /* NULL for an integer of that size */
    const char *any_pointer[2]; /* to something mutable, constant */
    const char *pointer[2];     /* NULL for any_pointer */
    const char *handle;         /* Windows' HANDLE; NULL for any_pointer */
    const char *array;          /* of %2 times %1, whose last index is %3 */
    const char *hexadecimal;
    const char *unsigned_literals[4]; /* gives literal %1 that type; NULL where it needs none */
    bool has_no_enums;
    /* A pointer to a function that is not variadic, is cdecl or stdcall, and takes scalars. */
    const char *(*function)(struct source *source, const struct type *function);
    /* Where set, it is asked first about each pointer to data, and may give NULL. */
    const char *(*data_pointer)(struct source *source, const struct type *pointee, bool is_const);
    /* A type's name where a member hides it; NULL where none can. */
    const char *(*qualify)(const struct source *source, const char *name);
};

/** For accessors. */
struct operators {
    const char *bit_and, *bit_or, *bit_xor, *left, *right;
    const char *wrap;  /* converts integer %2 to type %1, dropping the bits that do not fit */
    const char *cast;  /* between an enum and its integer; NULL where they are one type */
    bool tightens;     /* a conversion that is an operand has no spaces in it, as gofmt likes */
    bool widens_small; /* arithmetic on fewer than 4 bytes gives a wider type */
};

/** How to choose among texts by target. Each of the first three is followed by its text. */
struct branching {
    const char *first, *next, *last; /* %1 is the condition */
    const char *end;
    const char *indent;
    const char *nothing; /* stands for an empty text; may be NULL */
    const char *both, *either;
    const char *is_64_bit[2], *is_windows[2], *is_arm[2]; /* where it is not, where it is */
};

/** Lines that stop the compiler, or the program, unless %3 is right. */
struct assertions {
    const char *open, *close;
    const char *size;    /* of record %1 */
    const char *offset;  /* of its member %2; NULL where the language cannot tell */
    bool quotes_members; /* %2 stands in a string, and so is not escaped */
};

struct language {
    const char *comment;     /* a template for one line */
    const char *doc_comment; /* the same for descriptions, where editors read another form */
    bool has_xml_docs;
    const char *before_note; /* between code and a comment on its line; NULL for a space */
    struct naming naming;
    struct layout_rules rules;
    struct type_syntax types;
    struct operators operators;
    struct branching branching;
    struct assertions assertions;
    void (*write)(struct source *source);
};

extern const struct language c_language, csharp_language, vb_language, python_language,
    rust_language, go_language, delphi_language, zig_language, nim_language, d_language,
    hsp_language, ironhsp_language;

#endif
