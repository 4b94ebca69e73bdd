#include "shader/spirv_build.h"

#include <string.h>

enum { MAX_COMPONENTS = 4, MAX_NAME_WORDS = 24, INTERFACES_LIST_ALL = 0x10400 /* SPIR-V 1.4 */ };

static const char glsl_set[] = "GLSL.std.450";

drx_spv_op *drx_spv_globals_end(const drx_spv *module)
{
    drx_spv_op *op = module->first;
    while (op && op->opcode != SpvOpFunction)
        op = op->next;
    return op;
}

static uint32_t global_type(drx_spv *module, SpvOp opcode, const uint32_t *operands, uint32_t count)
{
    return drx_spv_type(module, drx_spv_globals_end(module), opcode, operands, count);
}

uint32_t drx_spv_bool_type(drx_spv *module)
{
    return global_type(module, SpvOpTypeBool, &(uint32_t){0}, 0);
}

uint32_t drx_spv_int_type(drx_spv *module, uint32_t width, bool is_signed)
{
    return global_type(module, SpvOpTypeInt, DRX_SPV_WORDS(width, is_signed));
}

uint32_t drx_spv_float_type(drx_spv *module, uint32_t width)
{
    return global_type(module, SpvOpTypeFloat, DRX_SPV_WORDS(width));
}

uint32_t drx_spv_vector_type(drx_spv *module, uint32_t scalar, uint32_t components)
{
    if (components == 1)
        return scalar;
    return global_type(module, SpvOpTypeVector, DRX_SPV_WORDS(scalar, components));
}

uint32_t drx_spv_pointer_type(drx_spv *module, SpvStorageClass storage, uint32_t pointee)
{
    return global_type(module, SpvOpTypePointer, DRX_SPV_WORDS(storage, pointee));
}

drx_spv_shape drx_spv_shape_of(const drx_spv *module, uint32_t type)
{
    const drx_spv_op *op = drx_spv_def(module, type);
    uint32_t components = 1;
    if (op->opcode == SpvOpTypeVector) {
        components = drx_spv_word(op, 3);
        op = drx_spv_operand(module, op, 2);
    }
    bool number = op->opcode == SpvOpTypeInt || op->opcode == SpvOpTypeFloat;
    uint32_t width = drx_spv_word(op, 2);
    if (components > MAX_COMPONENTS ||
        (number ? width < 8 || width > 64 : op->opcode != SpvOpTypeBool))
        return (drx_spv_shape){0};
    return (drx_spv_shape){op->opcode, op->result, width, components,
                           op->opcode == SpvOpTypeInt && drx_spv_word(op, 3)};
}

uint32_t drx_spv_condition_type(drx_spv *module, uint32_t type)
{
    return drx_spv_vector_type(module, drx_spv_bool_type(module),
                               drx_spv_shape_of(module, type).components);
}

static uint32_t global_value(drx_spv *module, SpvOp opcode, uint32_t type, const uint32_t *operands,
                             uint32_t count)
{
    drx_spv_op *op = module->first;
    for (; op && op->opcode != SpvOpFunction; op = op->next)
        if (op->opcode == opcode && op->type == type && op->count == count + 3 &&
            memcmp(op->words + 3, operands, count * sizeof *operands) == 0)
            return op->result;
    return drx_spv_emit(module, op, opcode, type, operands, count);
}

static uint64_t low_bits(uint64_t bits, uint32_t width)
{
    return width < 64 ? bits & (((uint64_t)1 << width) - 1) : bits;
}

static uint32_t scalar_constant(drx_spv *module, drx_spv_shape shape, uint64_t bits)
{
    if (shape.kind == SpvOpTypeBool)
        return global_value(module, bits ? SpvOpConstantTrue : SpvOpConstantFalse, shape.scalar,
                            &(uint32_t){0}, 0);
    bits = low_bits(bits, shape.width);
    if (shape.is_signed && bits >> (shape.width - 1)) /* a narrow literal is sign-extended */
        bits |= ~low_bits(UINT64_MAX, shape.width);
    const uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    return global_value(module, SpvOpConstant, shape.scalar, words, shape.width > 32 ? 2 : 1);
}

uint32_t drx_spv_constant(drx_spv *module, uint32_t type, uint64_t bits)
{
    drx_spv_shape shape = drx_spv_shape_of(module, type);
    if (!shape.components)
        return 0;
    uint32_t scalar = scalar_constant(module, shape, bits);
    if (shape.components == 1)
        return scalar;
    const uint32_t all[MAX_COMPONENTS] = {scalar, scalar, scalar, scalar};
    return global_value(module, SpvOpConstantComposite, type, all, shape.components);
}

uint32_t drx_spv_uint(drx_spv *module, uint32_t value)
{
    return drx_spv_constant(module, drx_spv_int_type(module, 32, false), value);
}

bool drx_spv_constant_bits(const drx_spv *module, uint32_t id, uint32_t component, uint64_t *bits)
{
    const drx_spv_op *op = drx_spv_def(module, id);
    if (op->opcode == SpvOpConstantComposite)
        op = drx_spv_operand(module, op, 3 + component);
    *bits = op->opcode == SpvOpConstantTrue;
    if (op->opcode == SpvOpConstant)
        *bits = low_bits(drx_spv_word(op, 3) | (uint64_t)drx_spv_word(op, 4) << 32,
                         drx_spv_shape_of(module, op->type).width);
    return op->opcode == SpvOpConstant || op->opcode == SpvOpConstantNull ||
           op->opcode == SpvOpConstantTrue || op->opcode == SpvOpConstantFalse;
}

uint32_t drx_spv_global(drx_spv *module, SpvStorageClass storage, uint32_t type, uint32_t initial)
{
    uint32_t pointer = drx_spv_pointer_type(module, storage, type);
    const uint32_t operands[] = {storage, initial};
    uint32_t variable = drx_spv_emit(module, drx_spv_globals_end(module), SpvOpVariable, pointer,
                                     operands, initial ? 2 : 1);
    if (module->version < INTERFACES_LIST_ALL && storage != SpvStorageClassInput &&
        storage != SpvStorageClassOutput)
        return variable;
    for (drx_spv_op *op = module->first; op && op->opcode != SpvOpFunction; op = op->next)
        if (op->opcode == SpvOpEntryPoint)
            drx_spv_append_word(module, op, variable, true);
    return variable;
}

static void *allocate(drx_spv *module, size_t count, size_t size)
{
    void *memory = drx_arena_alloc(&module->arena, count, size);
    module->failed = module->failed || !memory;
    return memory;
}

uint32_t drx_spv_emit(drx_spv *module, drx_spv_op *place, SpvOp opcode, uint32_t type,
                      const uint32_t *operands, uint32_t count)
{
    drx_spv_op *op = DRX_SPV_INSERT(module, place, opcode, type, drx_spv_new_id(module));
    drx_spv_replace(module, op, opcode, operands, count);
    return op->result;
}

void drx_spv_replace(drx_spv *module, drx_spv_op *op, SpvOp opcode, const uint32_t *operands,
                     uint32_t count)
{
    uint32_t *words = op->result ? allocate(module, (size_t)count + 3, sizeof *words) : NULL;
    if (!words)
        return;
    words[1] = op->type;
    words[2] = op->result;
    memcpy(words + 3, operands, count * sizeof *words);
    op->opcode = opcode;
    op->words = words;
    op->count = count + 3;
    op->is_id = NULL;
}

uint32_t drx_spv_copy(drx_spv *module, drx_spv_op *op)
{
    if (op->count < 3)
        return 0;
    return drx_spv_emit(module, op, op->opcode, op->type, op->words + 3, op->count - 3);
}

uint32_t drx_spv_mark_ids(drx_spv *module, uint32_t result)
{
    drx_spv_op *op = drx_spv_def(module, result);
    bool *ids = op->count ? allocate(module, op->count, sizeof *ids) : NULL;
    if (!ids)
        return result;
    for (uint32_t word = 3; word < op->count; word++)
        ids[word] = true;
    op->is_id = ids;
    return result;
}

void drx_spv_append_word(drx_spv *module, drx_spv_op *op, uint32_t value, bool is_id)
{
    uint32_t *words = allocate(module, (size_t)op->count + 1, sizeof *words);
    bool *ids = allocate(module, (size_t)op->count + 1, sizeof *ids);
    if (!words || !ids || !op->count)
        return;
    memcpy(words, op->words, op->count * sizeof *words);
    if (op->is_id)
        memcpy(ids, op->is_id, op->count * sizeof *ids);
    words[op->count] = value;
    ids[op->count++] = is_id;
    op->words = words;
    op->is_id = ids;
}

/* The OpExtension or OpExtInstImport of this name, added if the module lacks it. */
static drx_spv_op *named(drx_spv *module, SpvOp opcode, const char *name)
{
    uint32_t results = opcode == SpvOpExtInstImport;
    drx_spv_op *place = module->first;
    for (; place && place->opcode != SpvOpMemoryModel; place = place->next) {
        if (place->opcode == opcode && strcmp(drx_spv_string(place, 1 + results), name) == 0)
            return place;
        if (place->opcode == SpvOpExtInstImport && opcode == SpvOpExtension)
            break;
    }
    uint32_t words[1 + MAX_NAME_WORDS] = {results ? drx_spv_new_id(module) : 0};
    size_t length = DRX_MIN(strlen(name), MAX_NAME_WORDS * sizeof *words - 1);
    memcpy(words + results, name, length);
    return drx_spv_insert(module, place, opcode, words,
                          results + 1 + (uint32_t)(length / sizeof *words));
}

void drx_spv_add_extension(drx_spv *module, const char *name)
{
    named(module, SpvOpExtension, name);
}

uint32_t drx_spv_glsl_number(const drx_spv *module, const drx_spv_op *op)
{
    if (op->opcode != SpvOpExtInst ||
        strcmp(drx_spv_string(drx_spv_operand(module, op, 3), 2), glsl_set) != 0)
        return 0;
    return drx_spv_word(op, 4);
}

static bool has_mode(const drx_spv *module, uint32_t function, const uint32_t *operands,
                     uint32_t count)
{
    for (const drx_spv_op *op = module->first; op && op->opcode != SpvOpFunction; op = op->next)
        if (op->opcode == SpvOpExecutionMode && op->count == count + 2 &&
            op->words[1] == function &&
            memcmp(op->words + 2, operands, count * sizeof *operands) == 0)
            return true;
    return false;
}

void drx_spv_add_mode(drx_spv *module, const uint32_t *operands, uint32_t count)
{
    drx_spv_op *place = NULL;
    for (drx_spv_op *op = module->first; op && op->opcode != SpvOpFunction; op = op->next)
        if (op->opcode == SpvOpEntryPoint)
            place = op->next;
    for (drx_spv_op *op = module->first; op && op->opcode != SpvOpFunction; op = op->next) {
        uint32_t function = drx_spv_word(op, 2);
        if (op->opcode != SpvOpEntryPoint || has_mode(module, function, operands, count))
            continue;
        drx_spv_op *mode = DRX_SPV_INSERT(module, place, SpvOpExecutionMode, function);
        for (uint32_t i = 0; i < count; i++)
            drx_spv_append_word(module, mode, operands[i], false);
    }
}
