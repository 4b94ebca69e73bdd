/* The disk cache: byte strings by hash. It never fails a caller; any trouble is a miss. */
#ifndef DRX_BASE_CACHE_H
#define DRX_BASE_CACHE_H

#include "base/hash.h"
#include "base/text.h"

/* Fills `value`, which must be empty, and leaves it so on a miss. */
bool drx_cache_get(drx_hash key, drx_text *value);

void drx_cache_put(drx_hash key, const void *value, size_t size);

/* Appends the cache's folder, which may not exist yet; false where the cache is off or has none. */
bool drx_cache_folder(drx_text *path);

#endif
