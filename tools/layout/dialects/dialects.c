#include "dialects/dialects.h"

#include "dialects/source.h"

static void emit(const struct language *language, FILE *out, const struct model *model,
                 const struct record *const *records, size_t count)
{
    const void *mark = pool_mark();
    struct source source = {.out = out,
                            .language = language,
                            .model = model,
                            .selected = records,
                            .selected_count = count};
    source_prepare(&source);
    language->write(&source);
    scopes_release();
    pool_rewind(mark);
}

/* A language NAME has its table, NAME_language, in NAME.c. */
#define DIALECTS(X)                                                                                \
    X(c, "C", ".h")                                                                                \
    X(csharp, "C#", ".cs")                                                                         \
    X(vb, "VB.NET", ".vb")                                                                         \
    X(python, "Python", ".py")                                                                     \
    X(rust, "Rust", ".rs")                                                                         \
    X(go, "Go", ".go")                                                                             \
    X(delphi, "Delphi", ".pas")                                                                    \
    X(zig, "Zig", ".zig")                                                                          \
    X(nim, "Nim", ".nim")                                                                          \
    X(d, "D", ".d")                                                                                \
    X(hsp, "HSP 3.7", ".as")                                                                       \
    X(ironhsp, "IronHSP", ".as")

#define EMITTER(name, title, extension)                                                            \
    static void emit_##name(FILE *out, const struct model *model,                                  \
                            const struct record *const *records, size_t count)                     \
    {                                                                                              \
        emit(&name##_language, out, model, records, count);                                        \
    }
#define ROW(name, title, extension) {#name, title, extension, emit_##name},

DIALECTS(EMITTER)

const struct dialect dialects[] = {DIALECTS(ROW)};
const size_t dialect_count = COUNT_OF(dialects);
