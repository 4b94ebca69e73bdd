/* What every C test shares: assertions on statuses, a scratch folder and a validated device. */
#ifndef DRX_TESTS_HARNESS_H
#define DRX_TESTS_HARNESS_H

#include <directrix/directrix.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define assert_ok(call) check_status((call), DRX_OK, "", __FILE__, __LINE__)

/* The call fails with `status`, and its error text contains `part`. */
#define assert_fails(call, status, part) check_status((call), (status), (part), __FILE__, __LINE__)

void check_status(drx_status found, drx_status expected, const char *part, const char *file,
                  int line);

/* A test that fails if the validation layer logged anything while it ran. */
#define TEST(function) cmocka_unit_test_teardown(function, test_teardown)

/* Runs the tests with a scratch folder, which also holds the cache. */
#define RUN_TESTS(tests) cmocka_run_group_tests(tests, suite_setup, suite_teardown)

int test_teardown(void **state);
int suite_setup(void **state);
int suite_teardown(void **state);

/* All that the library has logged during this test, at every level, a line each. */
const char *test_log(void);

/* Takes the log back, after a test has set a callback of its own. */
void test_watch_log(void);

/* The same for validation's messages alone, so that the log takes no memory. */
void test_watch_errors(void);

/* A path in the scratch folder. It lasts until the suite ends. */
const char *scratch_path(const char *name);

/* Writes a file there, with its folders, and returns its path. */
const char *scratch_file(const char *name, const char *text);

/* The next number of a fixed sequence; start `state` at any seed. */
uint64_t test_random(uint64_t *state);

/* Runs `function` once when the suite ends, newest first, before its last check of the log. */
void at_suite_end(void (*function)(void));

#endif
