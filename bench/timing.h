/* What the benchmark programs share. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <directrix/directrix.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline void require(bool good, const char *problem)
{
    if (!good) {
        fprintf(stderr, "error: %s\n", problem);
        exit(EXIT_FAILURE);
    }
}

/* Zeroed, and never NULL. */
static inline uint32_t *new_words(size_t count)
{
    uint32_t *words = calloc(count + 1, sizeof *words);
    if (!words) {
        fputs("error: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return words;
}

static inline void check(drx_status status)
{
    if (status != DRX_OK)
        require(false, drx_last_error());
}

static inline double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static inline int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare);
    return values[count / 2];
}

#endif
