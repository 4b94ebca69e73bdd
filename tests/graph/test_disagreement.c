/* Lowering joins several outputs of DXC. Here one is changed in the cache, so that they disagree as
 * those of another release might. It needs no device. */
#include "support/harness.h"

#include "base/cache.h"
#include "graph/library.h"
#include "shader/backend.h"

#include <stdlib.h>
#include <string.h>

#define THREAD "[Shader(\"node\")] [NodeLaunch(\"thread\")] "

/* In the order of their compiles. */
typedef enum output { PREPROCESSED, CONTAINER, TREE, LAYOUTS, OUTPUT_COUNT } output;

static const char *source;
static drx_hash keys[OUTPUT_COUNT];

static drx_status compile(drx_node_library **out)
{
    return drx_node_library_compile(DRX_DESC(drx_shader_desc, .path = "g.hlsl", .source = source),
                                    out);
}

static uint64_t hex_word(const char *digits)
{
    char word[17] = "";
    memcpy(word, digits, 16);
    return strtoull(word, NULL, 16);
}

/* Compiles the source afresh, and takes its entries' keys from the log. */
static void start(const char *text)
{
    assert_ok(drx_cache_clear());
    size_t earlier = strlen(test_log());
    drx_node_library *library;
    source = text;
    assert_ok(compile(&library));
    drx_node_library_release(library);
    const char *at = test_log() + earlier;
    for (int i = 0; i < OUTPUT_COUNT && (at = strstr(at, "cache miss: ")) != NULL; i++) {
        at += strcspn(at, "\n") - strlen(".drx");
        keys[i] = (drx_hash){.high = hex_word(at - 32), .low = hex_word(at - 16)};
    }
}

/* Replaces each run of those bytes, of which there must be one. */
static void change_bytes(output which, const void *old, size_t old_size, const void *new,
                         size_t new_size)
{
    drx_text entry = {0}, code = {0};
    drx_result result = {0};
    assert_true(drx_cache_get(keys[which], &entry));
    assert_true(drx_result_read(entry.data, entry.size, &result));
    bool found = false;
    for (size_t at = 0; at < result.code.size;) {
        const char *here = result.code.data + at;
        bool same = old_size <= result.code.size - at && memcmp(here, old, old_size) == 0;
        drx_text_append(&code, same ? new : here, same ? new_size : 1);
        at += same ? old_size : 1;
        found |= same;
    }
    assert_true(found);
    drx_text_free(&result.code);
    result.code = code;
    drx_result_store(keys[which], &result);
    drx_result_free(&result);
    drx_text_free(&entry);
}

static void change(output which, const char *old, const char *new)
{
    change_bytes(which, old, strlen(old), new, strlen(new));
}

/* An attribute of a port is a kind and a value, as in DXC's RDAT_LibraryTypes.inl. */
static void change_attribute(uint32_t kind, uint32_t value, uint32_t new_kind, uint32_t new_value)
{
    const uint32_t old[] = {kind, value}, new[] = {new_kind, new_value};
    change_bytes(CONTAINER, old, sizeof old, new, sizeof new);
}

static void assert_refused(drx_status status, const char *part)
{
    drx_node_library *library;
    assert_fails(compile(&library), status, part);
    assert_null(library);
}

/* Gives the outcome of lowering the last node. */
static drx_status lower(uint32_t node_count)
{
    static const char runtime[] =
        "#define DRX_GROUP_X 1\n#define DRX_GROUP_Y 1\n#define DRX_GROUP_Z 1\n"
        "#define DRX_LAYOUTS_ONLY\nbool drx_begin(uint3 g, uint i) { return true; }\n";
    drx_node_library *library;
    drx_shader *shader;
    assert_ok(compile(&library));
    assert_non_null(drx_node_library_node(library, node_count - 1));
    assert_null(drx_node_library_node(library, node_count));
    drx_status status = drx_node_library_lower(library, node_count - 1, runtime, &shader);
    drx_shader_release(shader);
    drx_node_library_release(library);
    return status;
}

static void an_output_that_the_tree_lacks_is_refused(void **state)
{
    start(THREAD "void A(EmptyNodeOutput B) {}\n");
    change(TREE, "ParmVarDecl", "OtherDecl");
    assert_refused(DRX_COMPILE_ERROR,
                   "g.hlsl:1:46: error: DXC describes an output that node 'A' does not have");
}

static void a_budget_shared_with_no_output_is_refused(void **state)
{
    enum { MAX_RECORDS = 2, SHARED_WITH = 3 };
    start(THREAD "void A([MaxRecords(7)] EmptyNodeOutput B) {}\n");
    change_attribute(MAX_RECORDS, 7, SHARED_WITH, 1);
    assert_refused(DRX_COMPILE_ERROR, "DXC describes an output that node 'A' does not have");
}

static void a_buffer_of_no_record_type_is_refused(void **state)
{
    start("struct R { uint v; };\n" THREAD "void A(ThreadNodeInputRecord<R> r) {}\n");
    change(LAYOUTS, "drx_records_1", "drx_records_4");
    assert_refused(DRX_UNSUPPORTED, "g.hlsl: DXC's buffer 'drx_records_4' is of no record type");
}

static void nodes_may_be_out_of_order(void **state)
{
    start("RWByteAddressBuffer b;\n" THREAD "void A() { b.Store(0, 1); }\n" THREAD
          "void B() { b.Store(0, 2); }\n" THREAD "void C() { b.Store(0, 3); }\n");
    change(TREE, "<line:3:", "<line:X:");
    change(TREE, "<line:4:", "<line:3:");
    change(TREE, "<line:X:", "<line:4:");
    assert_ok(lower(3));
}

static void a_search_up_the_tree_ends_at_its_root(void **state)
{
    start(THREAD "void A() {}\n");
    change(TREE, "TranslationUnitDecl",
           "ParenExpr 0x1\n|-StringLiteral 0x2 <line:2:9> 'literal string' \"node\"");
    assert_ok(lower(1));
}

static void a_barrier_whose_object_has_no_place_is_left_to_dxc(void **state)
{
    start("RWByteAddressBuffer b;\n" THREAD "void A() { Barrier(b, 0); }\n");
    change(TREE, "<col:60>", "<<invalid sloc>>");
    assert_fails(lower(1), DRX_COMPILE_ERROR, "g.hlsl:2:52: error: no matching function");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_output_that_the_tree_lacks_is_refused),
        TEST(a_budget_shared_with_no_output_is_refused),
        TEST(a_buffer_of_no_record_type_is_refused),
        TEST(nodes_may_be_out_of_order),
        TEST(a_search_up_the_tree_ends_at_its_root),
        TEST(a_barrier_whose_object_has_no_place_is_left_to_dxc),
    };
    return RUN_TESTS(tests);
}
