/* An entry is the file SHARD/KEY.drx: the value, then a hash of key and value. Files arrive by
 * rename, so processes need no lock, and the hash turns a damaged one into a miss, so none is
 * synced. Each shard is bounded on its own, which keeps the listing behind a write short. */
#include "base/cache.h"

#include "base/desc.h"
#include "base/error.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHARDS = 32, KEY_DIGITS = 32, DEFAULT_MAX_BYTES = 512 << 20 };
#define SUFFIX ".drx"

static drx_mutex settings_mutex = DRX_MUTEX_INIT;
static struct {
    char *directory;
    uint64_t max_bytes;
    bool disabled;
} settings;

drx_status drx_cache_configure(const drx_cache_desc *desc)
{
    drx_cache_desc cache;
    DRX_TRY(DRX_DESC_READ(drx_cache_desc, &cache, desc));
    DRX_TRY(drx_check_flags("drx_cache_desc.flags", cache.flags, DRX_CACHE_DISABLE));
    if (cache.directory && !*cache.directory)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "drx_cache_desc.directory is empty; use NULL for the default");
    char *directory = cache.directory ? drx_strdup(cache.directory) : NULL;
    if (cache.directory && !directory)
        return drx_fail_memory();

    drx_mutex_lock(&settings_mutex);
    drx_free(settings.directory);
    settings.directory = directory;
    settings.max_bytes = cache.max_bytes;
    settings.disabled = cache.flags & DRX_CACHE_DISABLE;
    drx_mutex_unlock(&settings_mutex);
    return DRX_OK;
}

bool drx_cache_folder(drx_text *path)
{
    drx_mutex_lock(&settings_mutex);
    const char *directory = settings.directory ? settings.directory : drx_os_env("DRX_CACHE_DIR");
    bool found = !settings.disabled && (directory || drx_os_cache_home(path));
    if (found)
        drx_text_puts(path, directory ? directory : "/directrix");
    drx_mutex_unlock(&settings_mutex);
    return found;
}

typedef struct shard {
    drx_text path;
    uint64_t max_bytes;
} shard;

/* False where the cache is off or has no folder. The caller frees the path either way. */
static bool shard_locate(uint64_t number, shard *out)
{
    *out = (shard){0};
    bool found = drx_cache_folder(&out->path);
    drx_text_printf(&out->path, "/%02x", (unsigned)(number % SHARDS));
    drx_mutex_lock(&settings_mutex);
    out->max_bytes = (settings.max_bytes ? settings.max_bytes : DEFAULT_MAX_BYTES) / SHARDS;
    drx_mutex_unlock(&settings_mutex);
    return found && !out->path.failed;
}

static bool entry_path(const shard *home, drx_hash key, drx_text *path)
{
    drx_text_printf(path, "%s/%016" PRIx64 "%016" PRIx64 SUFFIX, home->path.data, key.high,
                    key.low);
    return !path->failed;
}

static drx_hash seal(drx_hash key, const void *value, size_t size)
{
    drx_hash_add(&key, value, size);
    return key;
}

/* Checks and strips the hash at the end of an entry. */
static bool unseal(drx_hash key, drx_text *entry)
{
    if (entry->size < sizeof key)
        return false;
    drx_hash stored;
    entry->size -= sizeof stored;
    memcpy(&stored, entry->data + entry->size, sizeof stored);
    entry->data[entry->size] = '\0';
    return drx_hash_equal(stored, seal(key, entry->data, entry->size));
}

bool drx_cache_get(drx_hash key, drx_text *value)
{
    shard home;
    drx_text path = {0};
    bool hit = shard_locate(key.low, &home) && entry_path(&home, key, &path) &&
               drx_os_read_file(path.data, value) == DRX_OK && unseal(key, value);
    if (hit)
        drx_os_touch(path.data);
    else
        drx_text_free(value);
    drx_log(DRX_LOG_DEBUG, "cache %s: %s", hit ? "hit" : "miss", drx_text_string(&path));
    drx_text_free(&path);
    drx_text_free(&home.path);
    return hit;
}

typedef struct entry {
    drx_text path;
    drx_file_info info;
} entry;

typedef struct listing {
    const char *folder;
    DRX_ARRAY(entry) entries;
    uint64_t bytes;
    bool failed;
} listing;

/* Takes our entries, and what a killed writer left of one; the folder may hold other files. */
static void list_entry(void *user, const char *name)
{
    listing *all = user;
    if (strspn(name, "0123456789abcdef") != KEY_DIGITS ||
        strncmp(name + KEY_DIGITS, SUFFIX, strlen(SUFFIX)) != 0)
        return;
    entry found = {0};
    drx_text_printf(&found.path, "%s/%s", all->folder, name);
    if (found.path.failed || !DRX_RESERVE(all->entries, 1)) {
        all->failed = true;
    } else if (drx_os_file_info(found.path.data, &found.info)) {
        all->entries.items[all->entries.count++] = found;
        all->bytes += found.info.size + 1; /* an empty file counts too */
        return;
    }
    drx_text_free(&found.path);
}

static int oldest_first(const void *a, const void *b)
{
    uint64_t first = ((const entry *)a)->info.modified_ns;
    uint64_t second = ((const entry *)b)->info.modified_ns;
    return (first > second) - (first < second);
}

static drx_status shard_trim(const shard *home, uint64_t max_bytes)
{
    listing all = {.folder = home->path.data};
    drx_status status = drx_os_list_directory(all.folder, list_entry, &all);
    if (all.entries.count)
        qsort(all.entries.items, all.entries.count, sizeof(entry), oldest_first);
    for (size_t i = 0; i < all.entries.count; i++) {
        entry *oldest = &all.entries.items[i];
        if (all.bytes > max_bytes && drx_os_remove_file(oldest->path.data) == DRX_IO_ERROR)
            status = DRX_IO_ERROR;
        all.bytes -= oldest->info.size + 1;
        drx_text_free(&oldest->path);
    }
    drx_free(all.entries.items);
    if (all.failed)
        return drx_fail_memory();
    return status == DRX_NOT_FOUND ? DRX_OK : status;
}

static drx_status shard_store(const shard *home, drx_hash key, const void *value, size_t size)
{
    drx_hash check = seal(key, value, size);
    drx_text path = {0}, sealed = {0};
    drx_text_append(&sealed, value, size);
    drx_text_append(&sealed, &check, sizeof check);
    drx_status status = entry_path(home, key, &path) && !sealed.failed
                            ? drx_os_make_directories(home->path.data)
                            : drx_fail_memory();
    if (status == DRX_OK) {
        drx_os_remove_leftovers(home->path.data);
        status = drx_os_write_file(path.data, sealed.data, sealed.size);
    }
    if (status == DRX_OK)
        status = shard_trim(home, home->max_bytes);
    drx_text_free(&sealed);
    drx_text_free(&path);
    return status;
}

void drx_cache_put(drx_hash key, const void *value, size_t size)
{
    shard home;
    if (shard_locate(key.low, &home) && size + sizeof key < home.max_bytes &&
        shard_store(&home, key, value, size) != DRX_OK)
        drx_log(DRX_LOG_INFO, "cache: %s", drx_last_error());
    drx_text_free(&home.path);
}

drx_status drx_cache_clear(void)
{
    drx_status status = DRX_OK;
    for (unsigned i = 0; status == DRX_OK && i < SHARDS; i++) {
        shard home;
        status = shard_locate(i, &home) ? shard_trim(&home, 0) : drx_text_status(&home.path);
        drx_text_free(&home.path);
    }
    return status;
}
