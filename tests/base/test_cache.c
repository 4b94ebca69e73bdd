/* The disk cache: damage, bounds, and folders that it does not own. */
#include "base/cache.h"
#include "base/os.h"
#include "support/harness.h"

#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

static void use_folder(const char *name, uint64_t max_bytes)
{
    assert_ok(drx_cache_configure(
        DRX_DESC(drx_cache_desc, .directory = scratch_path(name), .max_bytes = max_bytes)));
}

static bool holds(drx_hash key, const char *expected)
{
    drx_text value = {0};
    bool hit = drx_cache_get(key, &value);
    assert_string_equal(drx_text_string(&value), hit ? expected : "");
    drx_text_free(&value);
    return hit;
}

/* The one file that matches. */
static void find_entry(const char *pattern, char path[static 4096])
{
    glob_t found;
    assert_int_equal(glob(scratch_path(pattern), 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    snprintf(path, 4096, "%s", found.gl_pathv[0]);
    globfree(&found);
}

static void hashed_parts_are_delimited(void **state)
{
    drx_hash a = {0}, b = {0};
    drx_hash_add(&a, "ab", 2);
    drx_hash_add(&a, "c", 1);
    drx_hash_add(&b, "a", 1);
    drx_hash_add(&b, "bc", 2);
    assert_false(drx_hash_equal(a, b));
}

static void a_damaged_entry_is_a_miss(void **state)
{
    const drx_hash key = {1, 2};
    char path[4096];
    use_folder("damage", 0);
    assert_false(holds(key, ""));
    for (off_t size = 0; size < 5 + 16; size += 4) {
        drx_cache_put(key, "value", 5);
        assert_true(holds(key, "value"));
        find_entry("damage/*/*", path);
        assert_int_equal(truncate(path, size), 0);
        assert_false(holds(key, ""));
    }
}

static void the_entry_used_longest_ago_goes_first(void **state)
{
    /* Keys that differ only in their high half share a shard, with room for two entries. */
    const drx_hash keys[] = {{0, 0xa}, {0, 0xb}, {0, 0xc}};
    use_folder("bound", 32 * (uint64_t)50);
    char path[4096];
    drx_cache_put(keys[0], "first", 5);
    find_entry("bound/*/*a0*", path);
    assert_int_equal(utimes(path, (struct timeval[]){{1, 0}, {1, 0}}), 0);
    drx_cache_put(keys[1], "other", 5);
    find_entry("bound/*/*b0*", path);
    assert_int_equal(utimes(path, (struct timeval[]){{2, 0}, {2, 0}}), 0);
    assert_true(holds(keys[0], "first"));
    drx_cache_put(keys[2], "third", 5);
    assert_true(holds(keys[0], "first"));
    assert_false(holds(keys[1], ""));
    assert_true(holds(keys[2], "third"));
}

static void clearing_spares_other_files(void **state)
{
    const drx_hash key = {0, 1};
    const char *notes = scratch_file("shared/00/notes.txt", "mine");
    drx_file_info info;
    use_folder("shared", 0);
    drx_cache_put(key, "value", 5);
    assert_ok(drx_cache_clear());
    assert_false(holds(key, ""));
    assert_true(drx_os_file_info(notes, &info));
}

static void what_a_killed_writer_left_goes_once_it_is_old(void **state)
{
#define LEFT "left/00/00000000000000010000000000000000.drx.drx-partial-"
    const char *paths[] = {scratch_file(LEFT "recent", "v"), scratch_file(LEFT "oldest", "v"),
                           scratch_file("left/00/notes.txt", "mine")};
    assert_int_equal(utimes(paths[1], (struct timeval[]){{1, 0}, {1, 0}}), 0);
    assert_int_equal(utimes(paths[2], (struct timeval[]){{1, 0}, {1, 0}}), 0);
    use_folder("left", 0);
    assert_false(holds((drx_hash){0, 1}, ""));
    drx_cache_put((drx_hash){0, 2}, "value", 5);
    drx_file_info info;
    for (size_t i = 0; i < DRX_COUNT(paths); i++)
        assert_int_equal(drx_os_file_info(paths[i], &info), i != 1);
}

static void a_cache_that_is_off_or_unwritable_only_misses(void **state)
{
    const drx_hash key = {3, 4};
    scratch_file("a-file", "");
    use_folder("a-file/below", 0);
    drx_cache_put(key, "value", 5);
    assert_false(holds(key, ""));
    assert_ok(drx_cache_configure(DRX_DESC(drx_cache_desc, .flags = DRX_CACHE_DISABLE)));
    drx_cache_put(key, "value", 5);
    assert_false(holds(key, ""));
    assert_ok(drx_cache_configure(NULL));
    assert_false(holds(key, ""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(hashed_parts_are_delimited),
        TEST(a_damaged_entry_is_a_miss),
        TEST(the_entry_used_longest_ago_goes_first),
        TEST(clearing_spares_other_files),
        TEST(what_a_killed_writer_left_goes_once_it_is_old),
        TEST(a_cache_that_is_off_or_unwritable_only_misses),
    };
    return RUN_TESTS(tests);
}
