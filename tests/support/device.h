/* A shared device with validation on, and short ways to use it. Any failure fails the test. */
#ifndef DRX_TESTS_DEVICE_H
#define DRX_TESTS_DEVICE_H

#include "support/harness.h"

/* Opened on first use and closed with the suite. */
drx_device *test_device(void);

/* More flags for it, set before its first use. */
extern uint32_t test_device_flags;

/* `data` may be NULL, for zeros. */
drx_buffer *test_buffer(const void *data, uint64_t size);

drx_kernel *test_hlsl(const char *source);
drx_list *test_list(void);

/* Submits the list and releases it. */
void test_submit(drx_list *list);

/* Submits one call of an operator that has an InputTensor and an OutputTensor. */
void test_call(drx_function *function, drx_buffer *in, drx_buffer *out);

/* The buffer starts with these bytes. */
void assert_buffer_equal(drx_buffer *buffer, const void *expected, size_t size);

#endif
