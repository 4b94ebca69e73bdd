/* Threads that return before a barrier. Each expected value comes from running the shader's steps
 * in C, all threads through one step before the next. */
#include "base/text.h"
#include "d3d.h"

enum { THREADS = 64 };

#define GROUP                                                                                      \
    "StructuredBuffer<uint> In; RWStructuredBuffer<uint> Out; groupshared uint g[64];\n"           \
    "#define SYNC GroupMemoryBarrierWithGroupSync()\n"
#define MAIN "[numthreads(64, 1, 1)] void main(uint i : SV_GroupIndex, uint3 id : SV_GroupID)"

/* With and without DXC's inlining, which turns returns into breaks, and with debug instructions. */
static void check(const char *source, const uint32_t (*in)[4], const uint32_t (*expected)[THREADS])
{
    assert_gives(COMPILE(source, "-O3"), *in, *expected);
    assert_gives(COMPILE(source, "-O0"), *in, *expected);
    assert_gives(COMPILE(source, "-Zi"), *in, *expected);
}

static void the_threads_that_stay_still_meet(void **state)
{
    const uint32_t in[4] = {21, 42};
    uint32_t expected[THREADS] = {0};
    for (uint32_t i = 21; i < 42; i++)
        expected[i] = 3 * (62 - i) + 1 + i;
    check(GROUP MAIN
          "{ if (i < In[0] || i >= In[1]) return; uint mine = 3 * i; g[i] = mine; SYNC;\n"
          "uint other = g[62 - i]; SYNC; g[i] = other + 1; SYNC; Out[i] = g[i] + i; }",
          &in, &expected);
}

static void a_reduction_may_drop_its_threads_as_it_goes(void **state)
{
    const uint32_t in[4] = {32};
    uint32_t expected[THREADS] = {0}, g[THREADS];
    for (uint32_t i = 0; i < THREADS; i++)
        g[i] = i * i;
    for (uint32_t step = 32; step; step /= 2)
        for (uint32_t i = 0; i < step; i++)
            expected[i] = g[i] += g[i + step];
    expected[0] += 1000000;
    check(GROUP MAIN "{ g[i] = i * i; for (uint step = In[0]; step; step /= 2) { SYNC;\n"
                     "if (i >= step) return; g[i] += g[i + step]; Out[i] = g[i]; }\n"
                     "SYNC; Out[i] += 1000000; }",
          &in, &expected);
}

static void nested_loops_switches_and_calls_keep_their_meaning(void **state)
{
    const uint32_t in[4] = {3, 50};
    uint32_t expected[THREADS] = {0};
    for (uint32_t i = 0; i < 50; i++) {
        uint32_t sum = 0;
        for (uint32_t a = 0; a < 3; a++)
            for (uint32_t b = 0; b < 3; b++)
                sum += b == 1 ? 0 : (49 - i) + a + (b == 0 ? 100 : i % 4 * (i % 4 + 1) / 2);
        expected[i] = i % 7 == 6 ? 0 : sum;
    }
    check(GROUP "[noinline] uint swap(uint i, uint x) { g[i] = x; SYNC; x = g[49 - i]; SYNC;\n"
                "return x; }\n" MAIN "{ if (i >= In[1]) return; uint sum = 0;\n"
                "for (uint a = 0; a < In[0]; a++) for (uint b = 0; b < In[0]; b++) {\n"
                "  switch (b) { case 0: sum += 100; break; case 1: continue;\n"
                "  default: for (uint k = 0; k <= i % 4; k++) sum += k; SYNC; }\n"
                "  sum += swap(i, i + a); }\n"
                "for (uint k = 0; k < In[1]; k++) if (i == 7 * k + 6) return;\n"
                "SYNC; Out[i] = sum; }",
          &in, &expected);
}

static void structures_arrays_and_pointers_last_across_a_barrier(void **state)
{
    const uint32_t in[4] = {10, 20, 30, 40};
    uint32_t expected[THREADS] = {0};
    for (uint32_t i = 10; i < THREADS; i++)
        expected[i] = in[1 + i % 3] + (73 - i) + 5;
    check("struct S { uint first; uint rest[3]; }; StructuredBuffer<S> In;\n"
          "RWStructuredBuffer<uint> Out; groupshared uint g[64];\n" MAIN
          "{ if (i < In[0].first) return; S s = In[0]; Out[i] = 5; g[i] = i;\n"
          "GroupMemoryBarrierWithGroupSync(); Out[i] += s.rest[i % 3] + g[73 - i]; }",
          &in, &expected);
}

/* Rebuilding always stores a thread's next block in a variable, and these shaders have none. */
static void barriers_that_all_threads_reach_cost_nothing(void **state)
{
    const char *const bodies[] = {
        "-DBODY=if (id.x >= In[0]) return; g[i] = i; SYNC; Out[i] = g[63 - i];",
        "-DBODY=g[i] = i; SYNC; if (i >= In[0]) return; Out[i] = g[63 - i];",
        "-DBODY=for (uint s = In[0]; s; s /= 2) { if (i < s) g[i] += g[i + s]; SYNC; }",
        "-DBODY=do { SYNC; if (!i) InterlockedAdd(Out[0], 1, g[0]); SYNC; } while (g[0] < 9);",
    };
    for (size_t i = 0; i < DRX_COUNT(bodies); i++) {
        drx_shader *shader = COMPILE(GROUP MAIN "{ BODY }", bodies[i]);
        assert_int_equal(count_with(shader, SpvOpVariable, 3, SpvStorageClassFunction), 0);
        drx_shader_release(shader);
    }
}

typedef struct writer {
    drx_text text;
    uint64_t random;
} writer;

static unsigned pick(writer *out, unsigned count)
{
    return (unsigned)(test_random(&out->random) >> 20) % count;
}

static void put_if(writer *out)
{
    unsigned factor = 2 * pick(out, 99) + 1;
    if (pick(out, 3))
        drx_text_printf(&out->text, "if ((x * %u + i) / 4 %% %u == 0) ", factor, 2 + factor % 5);
    else
        drx_text_printf(&out->text, "if (In[%u] > 1) ", factor / 2 % 4);
}

static void put_block(writer *out, const char *before, int depth, bool in_loop)
{
    drx_text_printf(&out->text, "%s {\n", before);
    for (unsigned count = 1 + pick(out, 3); count--;) {
        switch (pick(out, depth > 2 ? 4 : 8)) {
        case 0:
            drx_text_puts(&out->text, "x = 31 * x + a[x % 4]; a[i % 4] += x; Out[i] += x;\n");
            break;
        case 1:
            drx_text_puts(&out->text, "STEP;\n");
            break;
        case 2:
            put_if(out);
            drx_text_puts(&out->text, "if (x % 3 == 0) { Out[i] ^= x; return; }\n");
            break;
        case 3:
            put_if(out);
            drx_text_puts(&out->text, !in_loop       ? "x++;\n"
                                      : pick(out, 2) ? "break;\n"
                                                     : "continue;\n");
            break;
        case 4:
            put_if(out);
            put_block(out, "", depth + 1, in_loop);
            put_block(out, "else", depth + 1, in_loop);
            break;
        case 5:
            put_block(out, "{ for (uint k = 0; k < i % 4; k++, x += k)", depth + 1, true);
            drx_text_puts(&out->text, "}\n");
            break;
        case 6:
            put_block(out, "{ uint k = 0; do", depth + 1, true);
            drx_text_puts(&out->text, "while (++k < In[2]); x += k; }\n");
            break;
        default:
            put_block(out, "switch (x % 5) { case 0: case 3:", depth + 1, in_loop);
            put_block(out, pick(out, 2) ? "break; case 1:" : "case 1:", depth + 1, in_loop);
            drx_text_puts(&out->text, "break; default: x ^= 5; break; }\n");
        }
    }
    drx_text_puts(&out->text, "}\n");
}

/* These threads share nothing, so the same shader without barriers, which the pass leaves alone,
 * gives the expected values. */
static void rebuilding_keeps_the_meaning_of_generated_shaders(void **state)
{
    const uint32_t in[4] = {0, 1, 2, 3};
    for (uint64_t seed = 1; seed <= 16; seed++) {
        writer out = {.random = seed};
        put_block(&out, GROUP MAIN "{ uint x = i, a[4] = {1, 2, 3, 4}; if (i == 9) return;", 0,
                  false);
        put_block(&out, "", 0, false);
        drx_text_puts(&out.text, "STEP; Out[i] += x; }");
        uint32_t expected[THREADS];
        drx_buffer *plain =
            run_group(COMPILE(out.text.data, "-DSTEP="), in, sizeof in, sizeof expected);
        assert_ok(drx_buffer_read(plain, 0, expected, sizeof expected));
        drx_buffer_release(plain);
        assert_gives(COMPILE(out.text.data, "-DSTEP=SYNC"), in, expected);
        drx_text_free(&out.text);
    }
}

static void the_first_of_many_returns_is_taken(void **state)
{
    enum { RETURNS = 120 };
    drx_text source = {0};
    drx_text_puts(&source, GROUP "uint look_up(uint c) {\n");
    for (uint32_t i = 0; i < RETURNS; i++)
        drx_text_printf(&source, "if (c < %u) return %u;\n", 2 * i + 2, i * i);
    drx_text_puts(&source, "return 7; }\n" MAIN "{ Out[i] = look_up(i * In[0]); }");
    const uint32_t in[] = {4};
    uint32_t expected[THREADS];
    for (uint32_t i = 0; i < THREADS; i++)
        expected[i] = 2 * i < RETURNS ? 4 * i * i : 7;
    assert_gives(COMPILE(source.data, "-O3"), in, expected);
    drx_text_free(&source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_threads_that_stay_still_meet),
        TEST(a_reduction_may_drop_its_threads_as_it_goes),
        TEST(nested_loops_switches_and_calls_keep_their_meaning),
        TEST(structures_arrays_and_pointers_last_across_a_barrier),
        TEST(the_first_of_many_returns_is_taken),
        TEST(barriers_that_all_threads_reach_cost_nothing),
        TEST(rebuilding_keeps_the_meaning_of_generated_shaders),
    };
    return RUN_TESTS(tests);
}
