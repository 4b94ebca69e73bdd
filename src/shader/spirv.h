/* A SPIR-V module as a list of instructions to read and edit.
 *
 * The module may be invalid, so nothing here fails or returns a bad pointer: a word past the end
 * reads as 0, an unknown id or a missing decoration is an OpNop without words, and editing that
 * does nothing. Only following ids in a loop needs care, since they may form a cycle.
 */
#ifndef DRX_SHADER_SPIRV_H
#define DRX_SHADER_SPIRV_H

#include "base/memory.h"

#include <spirv/unified1/spirv.h>

typedef struct drx_spv_op {
    SpvOp opcode;
    uint32_t type, result; /* 0 where it has none */
    uint32_t count;        /* of words; they are numbered as in the specification, from 0 */
    uint32_t *words;
    bool *is_id; /* by word, type and result aside; NULL in an instruction that a pass made */
    struct drx_spv_op *previous, *next;
    struct drx_spv_op *next_note; /* the next name or decoration in its list */
} drx_spv_op;

typedef struct drx_spv_id {
    drx_spv_op *definition, *notes;
} drx_spv_id;

/* Empty when zeroed. An edit that runs out of memory sets `failed`, which writing reports. */
typedef struct drx_spv {
    uint32_t version, generator;
    drx_spv_op *first, *last, *none;
    DRX_ARRAY(drx_spv_id) ids; /* the count is the module's bound */
    drx_spv_op **member_notes; /* NULL, or lists by a hash of the structure and the member */
    drx_arena arena;
    bool failed;
} drx_spv;

/* The caller frees the module, whatever the outcome. `code` need not be aligned. */
drx_status drx_spv_read(drx_spv *module, const void *code, size_t size);
drx_status drx_spv_write(const drx_spv *module, drx_arena *arena, uint32_t **words, size_t *count);
void drx_spv_free(drx_spv *module);

/* Checks code against the rules of Vulkan 1.3 with scalar block layout. */
drx_status drx_spv_validate(const uint32_t *words, size_t count);

/* Visits each instruction. The body may insert and remove any. */
#define DRX_SPV_EACH(op, module) for (drx_spv_op * (op) = (module)->first; (op); (op) = (op)->next)

static inline uint32_t drx_spv_word(const drx_spv_op *op, uint32_t index)
{
    return index < op->count ? op->words[index] : 0;
}

/* The word if it is an id that the instruction uses, else 0. */
static inline uint32_t drx_spv_used_id(const drx_spv_op *op, uint32_t index)
{
    return op->is_id && index < op->count && op->is_id[index] ? op->words[index] : 0;
}

/* The string that starts at a word, or "". */
const char *drx_spv_string(const drx_spv_op *op, uint32_t index);

drx_spv_op *drx_spv_def(const drx_spv *module, uint32_t id);

/* The definition of the id in a word. */
drx_spv_op *drx_spv_operand(const drx_spv *module, const drx_spv_op *op, uint32_t index);

/* The type that a variable points to. */
drx_spv_op *drx_spv_pointee(const drx_spv *module, const drx_spv_op *variable);

/* The type inside any arrays. */
drx_spv_op *drx_spv_innermost(const drx_spv *module, drx_spv_op *type);

const char *drx_spv_name(const drx_spv *module, uint32_t id);
const char *drx_spv_member_name(const drx_spv *module, uint32_t id, uint32_t member);

/* The decoration's value is word 3; a member's is word 4. */
drx_spv_op *drx_spv_decoration(const drx_spv *module, uint32_t id, SpvDecoration decoration);
drx_spv_op *drx_spv_member_decoration(const drx_spv *module, uint32_t id, uint32_t member,
                                      SpvDecoration decoration);

static inline bool drx_spv_found(const drx_spv_op *op)
{
    return op->opcode != SpvOpNop;
}

/* The instruction that ends a label's block. */
drx_spv_op *drx_spv_terminator(const drx_spv *module, drx_spv_op *label);

/* Where code goes that must run just before an instruction: nothing may part a branch from its
 * merge instruction, so for such a branch it is that, and for any other the instruction itself. */
drx_spv_op *drx_spv_before_merge(drx_spv_op *op);

/* Changes any word but the result. */
void drx_spv_set(drx_spv_op *op, uint32_t index, uint32_t value);
void drx_spv_remove_word(drx_spv_op *op, uint32_t index);
void drx_spv_remove(drx_spv_op *op);

/* The same, and its result's name and decorations go too. Those of a structure's members stay. */
void drx_spv_remove_with_notes(const drx_spv *module, drx_spv_op *op);

/* Moves an instruction to just before another. */
void drx_spv_move(drx_spv *module, drx_spv_op *op, drx_spv_op *place);

uint32_t drx_spv_new_id(drx_spv *module);

/* Inserts an instruction before `place`, or last if that is NULL. `operands` are words 1 on. */
drx_spv_op *drx_spv_insert(drx_spv *module, drx_spv_op *place, SpvOp opcode,
                           const uint32_t *operands, uint32_t count);

#define DRX_SPV_INSERT(module, place, opcode, ...)                                                 \
    drx_spv_insert((module), (place), (opcode), (const uint32_t[]){__VA_ARGS__},                   \
                   sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

/* The id of the type whose words after the result are `operands`, declared before `place` unless
 * the module has it already; in that case it is moved there if it came later. Not for arrays and
 * structures that decorations tell apart. */
uint32_t drx_spv_type(drx_spv *module, drx_spv_op *place, SpvOp opcode, const uint32_t *operands,
                      uint32_t count);

/* Adds a decoration of one value, or changes the one that is there. */
void drx_spv_decorate(drx_spv *module, uint32_t id, SpvDecoration decoration, uint32_t value);

/* Adds a decoration that has no value. */
void drx_spv_flag(drx_spv *module, uint32_t id, SpvDecoration decoration);

void drx_spv_add_capability(drx_spv *module, SpvCapability capability);

/* Whether the module declared it. */
bool drx_spv_remove_capability(drx_spv *module, SpvCapability capability);
void drx_spv_remove_extension(drx_spv *module, const char *name);

#endif
