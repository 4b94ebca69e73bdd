/* Operators' descs, made from an input's bytes by way of the operator table. Pointers and counts
 * always agree; any value may be wrong. Zeros, which follow the input's end, make natural choices.
 */
#ifndef DRX_TESTS_FUZZ_DESCS_H
#define DRX_TESTS_FUZZ_DESCS_H

#include "fuzz.h"

#include "base/memory.h"

#include <directrix/dml_types.h>

enum { MAX_PORTS = 32 };

typedef struct maker {
    const uint8_t *data;
    size_t size;
    DRX_ARRAY(void *) blocks;
    DML_BUFFER_TENSOR_DESC model; /* what the next tensor is a variation of */
} maker;

typedef struct made_operator {
    DML_OPERATOR_DESC desc;
    /* In DirectML's order; NULL for an absent one. */
    const DML_BUFFER_TENSOR_DESC *inputs[MAX_PORTS], *outputs[MAX_PORTS];
    uint32_t input_count, output_count;
} made_operator;

/* Below `count`, which is at most 256. */
uint32_t take(maker *from, uint32_t count);

/* Mostly small, sometimes near a limit. */
uint32_t take_number(maker *from);

/* Mostly `usual`. */
uint32_t take_or(maker *from, uint32_t usual);

/* Zeroed, and of that exact size, so that ASan sees a read past it. It lasts until maker_free(). */
void *maker_alloc(maker *from, size_t count, size_t size);
void maker_free(maker *from);

void make_model(maker *from);
void make_operator(maker *from, made_operator *op);

#endif
