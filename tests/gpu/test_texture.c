/* Textures' contents, clears and copies. */
#include "textures.h"

static void fill(uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(i % 61 + 1);
}

static void starts_as_zeros_or_data(void **state)
{
    static const uint8_t zeros[2 * (15 + 2 + 1)], top[] = {1, 2, 3, 4, 5, 6, 7, 8};
    drx_texture *empty = TEXTURE(R8_UINT, .size = {5, 3}, .slices = 2, .mips = DRX_ALL_MIPS);
    assert_int_equal(drx_texture_get_info(empty)->mips, 3);
    assert_int_equal(drx_texture_mip_bytes(empty, 1), 2);
    assert_texture_equal(empty, zeros);

    static const uint8_t whole[] = {1, 2, 3, 4, 0, 5, 6, 7, 8, 0}, no_blocks[4 * 8 + 8 + 8 + 8];
    drx_texture *texture = TEXTURE(R8_UINT, .size = {2, 2}, .slices = 2, .mips = 2, DATA(top));
    assert_texture_equal(texture, whole);
    assert_texture_equal(texture, top);
    assert_texture_equal(TEXTURE(BC1_UNORM, .size = {8, 8}, .mips = 4), no_blocks);
}

static void every_format_keeps_its_bytes(void **state)
{
    for (drx_format format = 1; format < 256; format++) {
        const drx_format_info *info = drx_format_get_info(format);
        if (!info)
            continue;
        assert_int_equal(drx_format_find(info->name), format);
        drx_texture *texture;
        drx_status status = drx_texture_create(
            test_device(),
            DRX_DESC(drx_texture_desc, .format = format, .size = {12, 4}, .mips = 3, .slices = 2),
            &texture);
        if (status != DRX_OK) {
            assert_fails(status, DRX_UNSUPPORTED, info->name);
            print_message("skipped: the device lacks %s\n", info->name);
            continue;
        }
        uint8_t in[2048], out[sizeof in];
        uint64_t size = drx_texture_get_info(texture)->bytes;
        assert_int_equal(size, 2 * info->size * (info->block == 4 ? 3 + 2 + 1 : 48 + 12 + 3));
        fill(in, size);
        assert_ok(drx_texture_write(texture, in, size));
        assert_ok(drx_texture_read(texture, out, size));
        for (size_t i = 3; info->bits[0] == 24 && i < size; i += 4)
            out[i] = in[i]; /* no depth is here */
        assert_memory_equal(in, out, size);
        drx_texture_release(texture);
    }
}

static void reads_and_writes_regions(void **state)
{
    static const uint8_t box[] = {1, 2, 3, 4}, whole[] = {0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 3, 4};
    drx_texture *texture = TEXTURE(R8_UINT, .size = {3, 2, 2});
    assert_ok(drx_texture_write_region(texture, REGION(.origin = {1, 1}), box, sizeof box));
    assert_texture_equal(texture, whole);
    uint8_t one;
    assert_ok(drx_texture_read_region(texture, REGION(.origin = {1, 1, 1}, .size = {1}), &one, 1));
    assert_int_equal(one, 3);
    assert_fails(drx_texture_read_region(texture, REGION(.size = {4}), &one, 1),
                 DRX_INVALID_ARGUMENT, "size 4 in X pass mip 0's 3 texels");
    assert_fails(drx_texture_read(texture, &one, 1), DRX_INVALID_ARGUMENT, "not its 12 bytes");
}

static void clears(void **state)
{
    drx_texture *color = TEXTURE(B8G8R8A8_UNORM, .size = {2}, .mips = 2);
    drx_texture *whole = TEXTURE(R8G8_SINT, .size = {1}, .slices = 2);
    drx_texture *alpha = TEXTURE(A8_UNORM, .size = {1}), *depth = TEXTURE(D32_FLOAT, .size = {1});
    drx_list *list = test_list();
    const drx_clear_desc *orange = DRX_DESC(drx_clear_desc, .floats = {1, 0.4F, 0, 0.2F});
    assert_ok(drx_list_clear_texture(
        list, color, DRX_DESC(drx_clear_desc, .mip = 1, .floats = {2, 0.4F, -1, 0.2F})));
    assert_ok(drx_list_clear_texture(
        list, whole, DRX_DESC(drx_clear_desc, .slice = 1, .integers = {0x1234, 0x80})));
    assert_ok(drx_list_clear_texture(list, alpha, orange));
    assert_ok(drx_list_clear_texture(list, depth, DRX_DESC(drx_clear_desc, .floats = {0.25F})));
    assert_fails(drx_list_clear_texture(list, whole, orange), DRX_INVALID_ARGUMENT, "'integers'");
    assert_fails(drx_list_clear_texture(list, TEXTURE(BC4_UNORM, .size = {4, 4}), NULL),
                 DRX_INVALID_ARGUMENT, "BC4_UNORM");
    test_submit(list);
    static const uint8_t colors[12] = {[8] = 0, 102, 255, 51}, wholes[] = {0, 0, 0x34, 0x80},
                         alphas[] = {51};
    static const float depths[] = {0.25F};
    assert_texture_equal(color, colors);
    assert_texture_equal(whole, wholes);
    assert_texture_equal(alpha, alphas);
    assert_texture_equal(depth, depths);
}

static void copies_regions(void **state)
{
    static const uint8_t rows[] = {9, 9, 9, 9, 1, 2, 9, 3, 4};
    drx_buffer *from = test_buffer(rows, sizeof rows), *to = test_buffer(NULL, 8);
    drx_texture *a = TEXTURE(R8_UINT, .size = {4, 4}, .mips = 2);
    drx_texture *b = TEXTURE(R8_UNORM, .size = {3, 2}, .slices = 2);
    drx_list *list = test_list();
    assert_ok(drx_list_copy_to_texture(list, a, REGION(.mip = 1), from, 4, 3));
    assert_ok(
        drx_list_copy_texture(list, b, REGION(.slice = 1, .origin = {1}), a, REGION(.mip = 1)));
    assert_ok(drx_list_copy_from_texture(list, to, 0, 4, b, REGION(.slice = 1)));
    assert_int_equal(drx_list_get_info(list)->barriers, 2);
    assert_fails(
        drx_list_copy_texture(list, a, REGION(.origin = {1, 1}), a, REGION(.size = {2, 2})),
        DRX_INVALID_ARGUMENT, "overlaps itself");
    assert_fails(drx_list_copy_texture(list, b, NULL, a, NULL), DRX_INVALID_ARGUMENT,
                 "size 4 in X");
    assert_fails(drx_list_copy_to_texture(list, a, NULL, from, 0, 0), DRX_INVALID_ARGUMENT,
                 "16 bytes at offset 0");
    assert_fails(drx_list_copy_to_texture(list, a, NULL, from, 0, 3), DRX_INVALID_ARGUMENT,
                 "row_pitch 3");
    assert_fails(drx_list_copy_to_texture(list, a, NULL, from, 2, 0), DRX_INVALID_ARGUMENT,
                 "offset 2");
    assert_int_equal(drx_list_get_info(list)->transfers, 3);
    test_submit(list);
    static const uint8_t expected[] = {0, 1, 2, 0, 0, 3, 4, 0};
    assert_buffer_equal(to, expected, sizeof expected);
    drx_buffer_release(from);
    drx_buffer_release(to);
}

static void copies_texels_to_blocks(void **state)
{
    static const uint32_t words[] = {1, 2, 3, 4}, expected[] = {1, 2, 3, 4, 3, 4, 3, 4};
    drx_texture *plain = TEXTURE(R32G32_UINT, .size = {2}, DATA(words));
    drx_texture *blocks = TEXTURE(BC1_UNORM, .size = {8, 4}, .mips = 3);
    drx_list *list = test_list();
    assert_ok(drx_list_copy_texture(list, blocks, NULL, plain, NULL));
    for (uint32_t mip = 1; mip < 3; mip++)
        assert_ok(
            drx_list_copy_texture(list, blocks, REGION(.mip = mip), plain, REGION(.origin = {1})));
    assert_fails(drx_list_copy_texture(list, plain, NULL, blocks, REGION(.origin = {2})),
                 DRX_INVALID_ARGUMENT, "split a 4x4 block");
    test_submit(list);
    assert_texture_equal(blocks, expected);
}

static void refuses_bad_descs(void **state)
{
#define REFUSES(status, part, ...)                                                                 \
    assert_fails(                                                                                  \
        drx_texture_create(test_device(),                                                          \
                           DRX_DESC(drx_texture_desc, .format = DRX_FORMAT_R8_UNORM, __VA_ARGS__), \
                           &texture),                                                              \
        status, part)
    drx_texture *texture;
    REFUSES(DRX_INVALID_ARGUMENT, "texture 'photo': size 0x1x1", .label = "photo");
    REFUSES(DRX_INVALID_ARGUMENT, "4 mips exceed the 3", .size = {7, 4}, .mips = 4);
    REFUSES(DRX_INVALID_ARGUMENT, "square", .size = {2, 4}, .dimension = DRX_DIMENSION_CUBE);
    REFUSES(DRX_INVALID_ARGUMENT, "one slice", .size = {2, 2, 2}, .slices = 2);
    REFUSES(DRX_INVALID_ARGUMENT, "'data_size'", .size = {2}, .data = "a");
    REFUSES(DRX_INVALID_ARGUMENT, "size 3 is not its 2 bytes", .size = {2}, DATA("ab"));
    REFUSES(DRX_UNSUPPORTED, "width 1000000 exceeds", .size = {1000000});
    assert_null(texture);
}

int main(void)
{
    test_device_flags = DRX_DEVICE_DEPTH_TEXTURES;
    const struct CMUnitTest tests[] = {
        TEST(starts_as_zeros_or_data),  TEST(every_format_keeps_its_bytes),
        TEST(reads_and_writes_regions), TEST(clears),
        TEST(copies_regions),           TEST(copies_texels_to_blocks),
        TEST(refuses_bad_descs),
    };
    return RUN_TEXTURE_TESTS(tests);
}
