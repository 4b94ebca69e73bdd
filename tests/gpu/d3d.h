/* Running a shader over the buffers `In` and `Out`, and looking at its SPIR-V. */
#ifndef DRX_TESTS_D3D_H
#define DRX_TESTS_D3D_H

#include "compute.h"
#include "shader/spirv_build.h"

/* The rest are DXC's arguments. */
#define COMPILE(source, ...) compile((source), (const char *const[]){__VA_ARGS__, NULL})

static inline drx_status try_compile(const char *source, const char *const *arguments,
                                     drx_shader **shader)
{
    return drx_shader_compile(
        DRX_DESC(drx_shader_desc, .source = source, .profile = "cs_6_2", .arguments = arguments),
        shader);
}

static inline drx_shader *compile(const char *source, const char *const *arguments)
{
    drx_shader *shader = NULL;
    assert_ok(try_compile(source, arguments, &shader));
    return shader;
}

/* Runs one group, releases the shader, and returns `Out`. */
static inline drx_buffer *run_group(drx_shader *shader, const void *in, size_t in_size, size_t size)
{
    drx_kernel *kernel = NULL;
    assert_ok(try_kernel_of(shader, &kernel));
    drx_buffer *out = test_buffer(NULL, size);
    run_once(kernel, ONE_GROUP({"Out", .buffer = out}, {"In", .data = in, .size = in_size}));
    drx_shader_release(shader);
    return out;
}

#define assert_gives(shader, in, expected)                                                         \
    do {                                                                                           \
        drx_buffer *given = run_group((shader), (in), sizeof(in), sizeof(expected));               \
        assert_buffer_equal(given, (expected), sizeof(expected));                                  \
        drx_buffer_release(given);                                                                 \
    } while (0)

/* How many instructions have this opcode, and this value in a word unless `word` is 0. */
static inline int count_with(const drx_shader *shader, SpvOp opcode, uint32_t word, uint32_t value)
{
    uint64_t size = 0;
    const void *code = drx_shader_code(shader, &size);
    drx_spv module = {0};
    assert_ok(drx_spv_read(&module, code, size));
    int count = 0;
    DRX_SPV_EACH (op, &module)
        count += op->opcode == opcode && (!word || drx_spv_word(op, word) == value);
    drx_spv_free(&module);
    return count;
}

static inline int count_of(const drx_shader *shader, SpvOp opcode)
{
    return count_with(shader, opcode, 0, 0);
}

#endif
