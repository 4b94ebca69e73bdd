/* Every shape of record that is hard to restate in another language. It needs no other header. */
#ifndef HARD_CASES_H
#define HARD_CASES_H

/* The names are odd and the arrays empty on purpose. */
/* NOLINTBEGIN */

typedef __SIZE_TYPE__ SIZE_T;
typedef __INTPTR_TYPE__ LONG_PTR;
typedef unsigned char BYTE;
typedef unsigned short WORD;
typedef unsigned int UINT;
typedef unsigned long long UINT64;
typedef int BOOL;

#ifdef __cplusplus
#define HARD_BOOL bool
#else
#define HARD_BOOL _Bool
typedef __WCHAR_TYPE__ wchar_t;
#endif
typedef wchar_t WCHAR;

#if defined(_WIN32) && defined(__i386__)
#define HARD_STDCALL __attribute__((stdcall))
#else
#define HARD_STDCALL
#endif

/* Scalars and padding */

typedef struct SCALARS {
    char Char;
    short Short;
    signed char Tiny;
    int Int;
    HARD_BOOL Truth;
    long long Wide;
    float Float;
    double Double;
    WCHAR Letter;
    SIZE_T Count;
    BOOL Enabled;
    LONG_PTR Difference;
    long Long;
    unsigned long Mask;
    long double Precise;
    BYTE Last;
} SCALARS;

/* Go and 32-bit Linux align these 64-bit integers to 4. */
typedef struct WIDE_AFTER_NARROW {
    UINT Count;
    UINT64 Temporary;
    UINT64 Persistent;
} WIDE_AFTER_NARROW;

/* Tail padding on 32-bit Windows alone. */
typedef struct POINTER_LAST {
    UINT64 Address;
    void *Data;
} POINTER_LAST;

typedef struct HOLDS_POINTER_LAST {
    BYTE Before;
    POINTER_LAST Inner[2];
    BYTE After;
} HOLDS_POINTER_LAST;

/* Enums */

typedef enum COLOR { COLOR_NONE = -1, COLOR_RED, COLOR_GREEN, COLOR_FIRST = COLOR_RED } COLOR;
typedef enum OPTIONS { OPTION_NONE = 0, OPTION_LOW = 1, OPTION_HIGH = 0x80000000 } OPTIONS;
typedef enum MODE { MODE_OFF, MODE_ON, MODE_AUTO } MODE;

typedef enum WORD_SIZE { WORD_BYTES = sizeof(void *), WORD_LEAST = 4 } WORD_SIZE;

typedef struct ENUMS {
    WORD_SIZE Size;
    COLOR Color;
    OPTIONS Options;
    COLOR Palette[3];
    const MODE *Modes;
    enum { SIDE_LEFT, SIDE_RIGHT } Side;
} ENUMS;

/* Pointers */

struct NEVER_DEFINED;
typedef struct LIST LIST;
typedef int(HARD_STDCALL *CALLBACK_FUNCTION)(const LIST *list, UINT count, void *context);

struct LIST {
    LIST *Next;
    struct OWNER *Owner;
    UINT Value;
};

typedef struct OWNER {
    LIST First;
    const char *Name;
    const WCHAR *const *Titles;
    struct NEVER_DEFINED *Handle;
    float (*Rows)[4];
    void *Slots[3];
    volatile UINT *Status;
} OWNER;

typedef struct CALLBACKS {
    BYTE Version;
    CALLBACK_FUNCTION Visit;
    void (*Release)(void);
    double (*Measure)(WIDE_AFTER_NARROW value, MODE mode);
    int (*Print)(const char *format, ...);
    void (*Handlers[2])(int signal);
    void (*Subscribe)(void (*listener)(int event));
    CALLBACK_FUNCTION *Table;
} CALLBACKS;

/* Arrays */

typedef struct PAIR {
    WORD Low;
    BYTE High;
} PAIR;

typedef struct ARRAYS {
    BYTE Odd[3];
    float Transform[3][4];
    PAIR Pairs[5];
    WCHAR Name[7];
    char Text[5];
    UINT64 Addresses[2];
    PAIR Grid[2][3];
    SIZE_T Sizes[2];
    HARD_BOOL Switches[3];
    BYTE One[1];
} ARRAYS;

typedef struct FLEXIBLE {
    WORD Count;
    UINT64 Items[];
} FLEXIBLE;

typedef struct EMPTY_TAIL {
    UINT Count;
    BYTE Items[0];
} EMPTY_TAIL;

/* Unions and anonymous members */

typedef union SCALAR_UNION {
    BYTE Bytes[9];
    short Short;
    UINT64 Wide;
    double Double;
    void *Pointer;
} SCALAR_UNION;

typedef struct TAGGED {
    MODE Kind;
    union {
        float Color[4];
        PAIR Pair;
        LIST *List;
    };
    BYTE Visibility;
} TAGGED;

typedef struct UNION_LAST {
    BYTE Kind;
    union {
        struct {
            UINT Slot;
        } Vertex;
        struct {
            UINT Index;
            UINT64 Offset;
        } Constant, Spare;
        BYTE Raw[17];
    };
} UNION_LAST;

typedef union LARGE {
    struct {
        UINT LowPart;
        int HighPart;
    };
    struct {
        UINT LowPart;
        int HighPart;
    } u;
    long long QuadPart;
} LARGE;

typedef struct NESTED {
    BYTE Head;
    union {
        struct {
            WORD Left;
            union {
                BYTE Small;
                void *Deep;
            };
        };
        UINT64 Whole;
    };
    struct {
        BYTE Red, Green;
    };
    struct {
        WORD X;
        BYTE Y;
    } Points[3];
    SCALAR_UNION Value;
} NESTED;

/* Bitfields */

typedef struct BITS {
    UINT Id : 24;
    UINT Mask : 8;
    UINT Contribution : 24;
    UINT Flags : 8;
    UINT64 Address;
} BITS;

typedef struct SIGNED_BITS {
    int Small : 3;
    int Flag : 1;
    int Rest : 28;
    long long Wide : 40;
    long long Top : 24;
    short Half : 9;
    signed char Tiny : 7;
} SIGNED_BITS;

/* Windows starts a unit for each size of type; Linux shares one, even with plain fields. */
typedef struct MIXED_BITS {
    BYTE Before;
    UINT First : 4;
    BYTE Second : 3;
    WORD Third : 10;
    UINT64 Fourth : 33;
    BYTE After;
    HARD_BOOL Truth : 1;
    MODE Mode : 3;
} MIXED_BITS;

typedef struct GAPPED_BITS {
    UINT First : 3;
    UINT : 5;
    UINT Second : 7;
    UINT : 0;
    UINT Third : 20;
    UINT Straddler : 20;
    UINT Whole : 32;
    UINT64 All : 64;
    SIZE_T Address : 12;
} GAPPED_BITS;

typedef union REGISTER {
    UINT Value;
    struct {
        UINT Enabled : 1;
        UINT Level : 4;
        UINT Reserved : 27;
    };
    UINT Low : 2;
    UINT Lower : 1;
} REGISTER;

/* Packing and alignment */

#pragma pack(push, 1)
typedef struct PACKED_1 {
    BYTE Tag;
    UINT Length;
    void *Data;
    WORD Words[2];
    PAIR Pair;
    union {
        UINT64 Wide;
        BYTE Narrow;
    };
    UINT Low : 5;
    UINT High : 22;
    double Scale;
} PACKED_1;
#pragma pack(pop)

#pragma pack(push, 2)
typedef struct PACKED_2 {
    WORD Magic;
    UINT Size;
    BYTE Flag;
    UINT Offset;
} PACKED_2;

typedef union PACKED_UNION {
    UINT64 Wide;
    BYTE Bytes[9];
} PACKED_UNION;
#pragma pack(pop)

#pragma pack(push, 4)
typedef struct PACKED_4 {
    BYTE Tag;
    UINT64 Time;
    POINTER_LAST Inner;
    void *Data;
} PACKED_4;
#pragma pack(pop)

typedef struct HOLDS_PACKED {
    BYTE First;
    PACKED_2 Two;
    BYTE Second;
    PACKED_4 Four;
    PACKED_1 One;
    PACKED_UNION Either;
} HOLDS_PACKED;

typedef struct ONE_FIELD_PACKED {
    BYTE Tag;
    UINT Loose __attribute__((packed));
    UINT64 Aligned;
} ONE_FIELD_PACKED;

typedef struct __attribute__((aligned(16))) ALIGNED {
    UINT64 Low;
    UINT High;
} ALIGNED;

typedef struct HOLDS_ALIGNED {
    BYTE Tag;
    ALIGNED Vector;
    WORD Short;
    UINT Line __attribute__((aligned(32)));
} HOLDS_ALIGNED;

typedef union __attribute__((aligned(16))) ALIGNED_UNION {
    UINT Words[5];
    void *Pointer;
} ALIGNED_UNION;

#pragma pack(push, 4)
typedef struct PACKS_ALIGNED {
    UINT Tag;
    ALIGNED Vector;
    UINT Count;
    UINT64 Time;
} PACKS_ALIGNED;
#pragma pack(pop)

typedef struct VECTORS {
    BYTE Tag;
    float Lanes __attribute__((vector_size(16)));
    BYTE End;
} VECTORS;

/* Records that differ by target in more than the size of a pointer */

typedef struct MACHINE {
    UINT Flags;
#if __SIZEOF_POINTER__ == 8
    UINT64 Rax;
    UINT64 Rip;
    ALIGNED Xmm;
#else
    UINT Eax;
    WORD Segment;
#endif
    BYTE Spare[sizeof(void *) * 3];
} MACHINE;

typedef struct HOLDS_MACHINE {
    BYTE Tag;
    MACHINE Machine;
    MACHINE *Previous;
} HOLDS_MACHINE;

#if __SIZEOF_POINTER__ == 4
#pragma pack(push, 1)
#endif
typedef struct PACKED_ON_32 {
    WORD Size;
    void *Window;
    WORD Flags;
} PACKED_ON_32;
#if __SIZEOF_POINTER__ == 4
#pragma pack(pop)
#endif

/* Names */

typedef struct KEYWORDS {
    UINT Begin;
    UINT End;
    UINT Type;
    UINT Function;
    UINT Operator;
    UINT type;
    UINT func;
    UINT fn;
    UINT in;
    UINT ref;
    UINT self;
    UINT lambda;
    UINT object;
    UINT align;
    UINT version;
    UINT error;
    UINT string;
    UINT None;
    UINT u32;
    UINT is : 4;
    UINT match : 4;
} KEYWORDS;

typedef struct CLASHES {
    UINT value;
    UINT Value;
    UINT row_pitch;
    UINT rowPitch;
    UINT _reserved;
    UINT __private;
    UINT trailing_;
    UINT CLASHES;
    struct PAIR PAIR;
    struct PAIR Second;
    UINT Anonymous;
    union {
        UINT Inner;
        float Other;
    };
    UINT bits0;
    UINT Level : 3;
    UINT SetLevel : 3;
} CLASHES;

typedef struct _tagged_only {
    BYTE byte;
} lower_case;

typedef struct A_RECORD_WHOSE_NAME_IS_LONGER_THAN_THE_SIXTY_CHARACTERS_THAT_HSP_READS {
    UINT AFieldWhoseNameIsLongAndEndsInOne;
    UINT AFieldWhoseNameIsLongAndEndsInTwo;
} A_RECORD_WHOSE_NAME_IS_LONGER_THAN_THE_SIXTY_CHARACTERS_THAT_HSP_READS;

/** Comments end with * / or } or *) or """ and stay comments: {$ERROR no} \ */
typedef struct COMMENTED {
    UINT Field; /**< A } and a *) and """ , a line separator   oops, and a backslash \ */
} COMMENTED;

#ifdef __cplusplus
namespace outer
{
enum class Level : unsigned char { None, type, Most = 255 };
enum class Wide : unsigned long long { None, Most = ~0ULL };
enum Signed : long long { Least = -0x100000000LL };
enum class Handle : unsigned {};

struct Empty {
};

struct Base {
    UINT64 Id;
    BYTE Kind;
};

struct Derived : Base {
    Level Depth;
    Wide Reach;
    Signed Bias;
    Handle Owner;
    Empty Nothing;
    char16_t Letters[3];
    char32_t Symbol;
    Level Packed : 2;
};
} // namespace outer
#endif

/* NOLINTEND */
#endif
