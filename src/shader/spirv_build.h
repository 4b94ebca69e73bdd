/* Adding code to a module: types, constants, variables and instructions.
 *
 * As in spirv.h nothing fails: without memory an id is 0, and writing the module reports it.
 */
#ifndef DRX_SHADER_SPIRV_BUILD_H
#define DRX_SHADER_SPIRV_BUILD_H

#include "shader/spirv.h"

/* An array of words and its length, as two arguments. */
#define DRX_SPV_WORDS(...)                                                                         \
    (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

/* The place before which new types, constants and global variables go. */
drx_spv_op *drx_spv_globals_end(const drx_spv *module);

/* Each finds a type or declares it. A vector of one component is the scalar. */
uint32_t drx_spv_bool_type(drx_spv *module);
uint32_t drx_spv_int_type(drx_spv *module, uint32_t width, bool is_signed);
uint32_t drx_spv_float_type(drx_spv *module, uint32_t width);
uint32_t drx_spv_vector_type(drx_spv *module, uint32_t scalar, uint32_t components);
uint32_t drx_spv_pointer_type(drx_spv *module, SpvStorageClass storage, uint32_t pointee);

/* A scalar or vector type, taken apart. Any other type has no components. */
typedef struct drx_spv_shape {
    SpvOp kind;      /* SpvOpTypeBool, SpvOpTypeInt or SpvOpTypeFloat */
    uint32_t scalar; /* the id of a component's type */
    uint32_t width;  /* bits; 0 for bool */
    uint32_t components;
    bool is_signed;
} drx_spv_shape;

drx_spv_shape drx_spv_shape_of(const drx_spv *module, uint32_t type);

/* The bool scalar or vector that comparing two values of this type gives. */
uint32_t drx_spv_condition_type(drx_spv *module, uint32_t type);

/* Finds or declares a scalar or vector constant with the low `bits` in each component. */
uint32_t drx_spv_constant(drx_spv *module, uint32_t type, uint64_t bits);
uint32_t drx_spv_uint(drx_spv *module, uint32_t value);

/* The bits of positive infinity in a float of 16, 32 or 64 bits. */
static inline uint64_t drx_spv_infinity(uint32_t width)
{
    return width == 16 ? 0x7c00 : width == 32 ? 0x7f800000 : 0x7ff0000000000000;
}

/* Whether a component of a scalar or vector is a constant; if so its bits, zero-extended. */
bool drx_spv_constant_bits(const drx_spv *module, uint32_t id, uint32_t component, uint64_t *bits);

/* Declares a global variable, which joins every entry point's interface. `initial` may be 0. */
uint32_t drx_spv_global(drx_spv *module, SpvStorageClass storage, uint32_t type, uint32_t initial);

/* Inserts an instruction that has a type and a result before `place`, and returns the result.
 * `operands` are words 3 on. */
uint32_t drx_spv_emit(drx_spv *module, drx_spv_op *place, SpvOp opcode, uint32_t type,
                      const uint32_t *operands, uint32_t count);

#define DRX_SPV_EMIT(module, place, opcode, type, ...)                                             \
    drx_spv_emit((module), (place), (opcode), (type), DRX_SPV_WORDS(__VA_ARGS__))

/* Makes an instruction compute its result, of the same type, in another way. */
void drx_spv_replace(drx_spv *module, drx_spv_op *op, SpvOp opcode, const uint32_t *operands,
                     uint32_t count);

#define DRX_SPV_REPLACE(module, op, opcode, ...)                                                   \
    drx_spv_replace((module), (op), (opcode), DRX_SPV_WORDS(__VA_ARGS__))

/* Moves what an instruction computes to a copy just before it, and returns the copy's result, so
 * that the instruction can be replaced by one that corrects it. */
uint32_t drx_spv_copy(drx_spv *module, drx_spv_op *op);

/* Marks each operand of a new instruction as an id, for the pass over barriers. Gives `result`. */
uint32_t drx_spv_mark_ids(drx_spv *module, uint32_t result);

/* Adds a last word; `is_id` says whether it is an id that the instruction uses. */
void drx_spv_append_word(drx_spv *module, drx_spv_op *op, uint32_t value, bool is_id);

void drx_spv_add_extension(drx_spv *module, const char *name);

/* The instruction's number in GLSL.std.450, or 0 if it is not of that set. */
uint32_t drx_spv_glsl_number(const drx_spv *module, const drx_spv_op *op);

/* Gives every entry point an execution mode. `operands` are the mode and its literals. */
void drx_spv_add_mode(drx_spv *module, const uint32_t *operands, uint32_t count);

#endif
