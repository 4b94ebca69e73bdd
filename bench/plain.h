/* What one would write with Vulkan alone, for Directrix to be timed against. Any failure exits. */
#ifndef DRX_BENCH_PLAIN_H
#define DRX_BENCH_PLAIN_H

#include <stdbool.h>
#include <stdint.h>

enum { PLAIN_BUFFERS = 4 };

typedef struct plain plain;

/* Opens the device of that name. `robust` turns on the bounds checks that D3D's rules need. */
plain *plain_open(const char *name, bool robust);
void plain_close(plain *self);

/* Builds the kernel, whose storage buffers are bindings 0 to 3, and buffers of `bytes` for them.
 * Buffer i is filled with the word i + 1. */
void plain_load(plain *self, const void *spirv, uint64_t spirv_size, uint64_t bytes);

/* The GPU's seconds for `count` dispatches of `groups`, each after the one before. */
double plain_time_kernel(plain *self, uint32_t groups, uint32_t count);

/* Records `count` dispatches, each with pushed descriptors and, if `ordered`, a barrier. They are
 * never run: plain_drop() follows. */
void plain_record(plain *self, uint32_t count, bool ordered);
void plain_drop(plain *self);

/* Mapped memory of a buffer's size; the copies go to and from the last buffer, and wait. */
void *plain_staging(plain *self);
void plain_upload(plain *self);
void plain_read_back(plain *self);

#endif
