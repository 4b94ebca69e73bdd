/* Looking things up in a module, and editing it. */
#define SPV_ENABLE_UTILITY_CODE
#include "shader/spirv.h"

#include <string.h>

/* The header defines this inline; C wants one external definition. */
extern inline void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

enum { MAX_ARRAY_DEPTH = 255, MAX_TYPE_OPERANDS = 16, MEMBER_LISTS = 4093 };

const char *drx_spv_string(const drx_spv_op *op, uint32_t index)
{
    if (index >= op->count || !memchr(op->words + index, 0, (op->count - index) * sizeof(uint32_t)))
        return "";
    return (const char *)(op->words + index);
}

drx_spv_op *drx_spv_def(const drx_spv *module, uint32_t id)
{
    drx_spv_op *op = id < module->ids.count ? module->ids.items[id].definition : NULL;
    return op ? op : module->none;
}

drx_spv_op *drx_spv_operand(const drx_spv *module, const drx_spv_op *op, uint32_t index)
{
    return drx_spv_def(module, drx_spv_word(op, index));
}

drx_spv_op *drx_spv_pointee(const drx_spv *module, const drx_spv_op *variable)
{
    return drx_spv_operand(module, drx_spv_def(module, variable->type), 3);
}

drx_spv_op *drx_spv_innermost(const drx_spv *module, drx_spv_op *type)
{
    for (int depth = 0; depth < MAX_ARRAY_DEPTH; depth++) {
        if (type->opcode != SpvOpTypeArray && type->opcode != SpvOpTypeRuntimeArray)
            return type;
        type = drx_spv_operand(module, type, 2);
    }
    return module->none;
}

static drx_spv_op *notes(const drx_spv *module, uint32_t id)
{
    return id < module->ids.count ? module->ids.items[id].notes : NULL;
}

static drx_spv_op **member_list(const drx_spv *module, uint32_t id, uint32_t member)
{
    return &module->member_notes[((uint64_t)id * 61 + member) % MEMBER_LISTS];
}

/* Those of a few other members are among them. */
static drx_spv_op *member_notes(const drx_spv *module, uint32_t id, uint32_t member)
{
    return module->member_notes ? *member_list(module, id, member) : NULL;
}

static bool is_about(const drx_spv_op *note, uint32_t id, uint32_t member)
{
    return drx_spv_word(note, 1) == id && drx_spv_word(note, 2) == member;
}

static bool decorates_id(SpvOp opcode)
{
    return opcode == SpvOpDecorate || opcode == SpvOpDecorateId || opcode == SpvOpDecorateString;
}

static bool decorates_member(SpvOp opcode)
{
    return opcode == SpvOpMemberDecorate || opcode == SpvOpMemberDecorateString;
}

const char *drx_spv_name(const drx_spv *module, uint32_t id)
{
    for (const drx_spv_op *op = notes(module, id); op; op = op->next_note)
        if (op->opcode == SpvOpName)
            return drx_spv_string(op, 2);
    return "";
}

const char *drx_spv_member_name(const drx_spv *module, uint32_t id, uint32_t member)
{
    for (const drx_spv_op *op = member_notes(module, id, member); op; op = op->next_note)
        if (op->opcode == SpvOpMemberName && is_about(op, id, member))
            return drx_spv_string(op, 3);
    return "";
}

drx_spv_op *drx_spv_decoration(const drx_spv *module, uint32_t id, SpvDecoration decoration)
{
    for (drx_spv_op *op = notes(module, id); op; op = op->next_note)
        if (decorates_id(op->opcode) && drx_spv_word(op, 2) == decoration)
            return op;
    return module->none;
}

drx_spv_op *drx_spv_member_decoration(const drx_spv *module, uint32_t id, uint32_t member,
                                      SpvDecoration decoration)
{
    for (drx_spv_op *op = member_notes(module, id, member); op; op = op->next_note)
        if (decorates_member(op->opcode) && is_about(op, id, member) &&
            drx_spv_word(op, 3) == decoration)
            return op;
    return module->none;
}

drx_spv_op *drx_spv_terminator(const drx_spv *module, drx_spv_op *label)
{
    for (drx_spv_op *op = label; op && op->opcode != SpvOpFunctionEnd; op = op->next)
        if ((op->opcode >= SpvOpBranch && op->opcode <= SpvOpUnreachable) ||
            op->opcode == SpvOpTerminateInvocation)
            return op;
    return module->none;
}

drx_spv_op *drx_spv_before_merge(drx_spv_op *op)
{
    drx_spv_op *merge = op->previous;
    while (merge && (merge->opcode == SpvOpLine || merge->opcode == SpvOpNoLine))
        merge = merge->previous;
    bool found = merge && (merge->opcode == SpvOpSelectionMerge || merge->opcode == SpvOpLoopMerge);
    return found ? merge : op;
}

void drx_spv_set(drx_spv_op *op, uint32_t index, uint32_t value)
{
    if (index >= op->count)
        return;
    op->words[index] = value;
    if (index == 1 && op->type)
        op->type = value;
}

void drx_spv_remove_word(drx_spv_op *op, uint32_t index)
{
    if (index == 0 || index >= op->count)
        return;
    op->count--;
    memmove(op->words + index, op->words + index + 1, (op->count - index) * sizeof(uint32_t));
    if (op->is_id)
        memmove(op->is_id + index, op->is_id + index + 1, (op->count - index) * sizeof(bool));
}

/* It stays in the lists, without words, so that loops over them go on. */
void drx_spv_remove(drx_spv_op *op)
{
    op->opcode = SpvOpNop;
    op->count = op->type = op->result = 0;
}

void drx_spv_remove_with_notes(const drx_spv *module, drx_spv_op *op)
{
    for (drx_spv_op *note = notes(module, op->result); note; note = note->next_note)
        drx_spv_remove(note);
    drx_spv_remove(op);
}

uint32_t drx_spv_new_id(drx_spv *module)
{
    if (DRX_PUSH(module->ids, (drx_spv_id){0}))
        return (uint32_t)module->ids.count - 1;
    module->failed = true;
    return 0;
}

static void link_before(drx_spv *module, drx_spv_op *place, drx_spv_op *op)
{
    op->next = place;
    op->previous = place ? place->previous : module->last;
    *(op->previous ? &op->previous->next : &module->first) = op;
    *(place ? &place->previous : &module->last) = op;
}

void drx_spv_move(drx_spv *module, drx_spv_op *op, drx_spv_op *place)
{
    if (op == place || op == module->none || place == module->none)
        return;
    *(op->previous ? &op->previous->next : &module->first) = op->next;
    *(op->next ? &op->next->previous : &module->last) = op->previous;
    link_before(module, place, op);
}

static void prepend(drx_spv_op **list, drx_spv_op *note)
{
    note->next_note = *list;
    *list = note;
}

static void index_member_note(drx_spv *module, drx_spv_op *op)
{
    if (!module->member_notes)
        module->member_notes =
            (drx_spv_op **)drx_arena_alloc(&module->arena, MEMBER_LISTS, sizeof(drx_spv_op *));
    if (module->member_notes)
        prepend(member_list(module, drx_spv_word(op, 1), drx_spv_word(op, 2)), op);
    else
        module->failed = true;
}

static void index_ids(drx_spv *module, drx_spv_op *op)
{
    bool has_result = false, has_type = false;
    SpvHasResultAndType(op->opcode, &has_result, &has_type);
    op->type = has_type ? drx_spv_word(op, 1) : 0;
    op->result = has_result ? drx_spv_word(op, has_type ? 2 : 1) : 0;
    if (op->result && op->result < module->ids.count)
        module->ids.items[op->result].definition = op;

    uint32_t target = drx_spv_word(op, 1);
    if (op->opcode == SpvOpMemberName || decorates_member(op->opcode))
        index_member_note(module, op);
    else if ((op->opcode == SpvOpName || decorates_id(op->opcode)) && target < module->ids.count)
        prepend(&module->ids.items[target].notes, op);
}

drx_spv_op *drx_spv_insert(drx_spv *module, drx_spv_op *place, SpvOp opcode,
                           const uint32_t *operands, uint32_t count)
{
    if (place == module->none)
        return module->none;
    drx_spv_op *op = drx_arena_alloc(&module->arena, 1, sizeof *op);
    uint32_t *words = drx_arena_alloc(&module->arena, (size_t)count + 1, sizeof *words);
    if (!op || !words) {
        module->failed = true;
        return module->none;
    }
    memcpy(words + 1, operands, count * sizeof *words);
    *op = (drx_spv_op){.opcode = opcode, .count = count + 1, .words = words};
    link_before(module, place, op);
    index_ids(module, op);
    return op;
}

uint32_t drx_spv_type(drx_spv *module, drx_spv_op *place, SpvOp opcode, const uint32_t *operands,
                      uint32_t count)
{
    if (count > MAX_TYPE_OPERANDS)
        return 0;
    uint32_t words[1 + MAX_TYPE_OPERANDS] = {0};
    memcpy(words + 1, operands, count * sizeof *words);

    bool later = false;
    for (drx_spv_op *op = module->first; op && op->opcode != SpvOpFunction; op = op->next) {
        later = later || op == place;
        if (op->opcode != opcode || op->count != count + 2 ||
            memcmp(op->words + 2, operands, count * sizeof *words) != 0)
            continue;
        if (!later)
            return op->result;
        words[0] = op->result;
        drx_spv_remove(op);
        break;
    }
    if (!words[0])
        words[0] = drx_spv_new_id(module);
    return drx_spv_insert(module, place, opcode, words, count + 1)->result;
}

/* Whether the instruction belongs to a section before the types. */
static bool precedes_types(SpvOp opcode)
{
    static const SpvOp early[] = {SpvOpNop,           SpvOpCapability,      SpvOpExtension,
                                  SpvOpExtInstImport, SpvOpMemoryModel,     SpvOpEntryPoint,
                                  SpvOpExecutionMode, SpvOpExecutionModeId, SpvOpString,
                                  SpvOpSource,        SpvOpSourceContinued, SpvOpSourceExtension,
                                  SpvOpName,          SpvOpModuleProcessed, SpvOpMemberName};
    for (size_t i = 0; i < DRX_COUNT(early); i++)
        if (opcode == early[i])
            return true;
    return decorates_id(opcode) || decorates_member(opcode);
}

static drx_spv_op *first_type(const drx_spv *module)
{
    drx_spv_op *op = module->first;
    while (op && precedes_types(op->opcode))
        op = op->next;
    return op;
}

void drx_spv_decorate(drx_spv *module, uint32_t id, SpvDecoration decoration, uint32_t value)
{
    drx_spv_op *existing = drx_spv_decoration(module, id, decoration);
    if (drx_spv_found(existing)) {
        drx_spv_set(existing, 3, value);
        return;
    }
    DRX_SPV_INSERT(module, first_type(module), SpvOpDecorate, id, decoration, value);
}

void drx_spv_flag(drx_spv *module, uint32_t id, SpvDecoration decoration)
{
    if (!drx_spv_found(drx_spv_decoration(module, id, decoration)))
        DRX_SPV_INSERT(module, first_type(module), SpvOpDecorate, id, decoration);
}

static drx_spv_op *find_capability(const drx_spv *module, SpvCapability capability)
{
    for (drx_spv_op *op = module->first; op && op->opcode != SpvOpMemoryModel; op = op->next)
        if (op->opcode == SpvOpCapability && drx_spv_word(op, 1) == capability)
            return op;
    return NULL;
}

void drx_spv_add_capability(drx_spv *module, SpvCapability capability)
{
    if (!find_capability(module, capability))
        DRX_SPV_INSERT(module, module->first, SpvOpCapability, capability);
}

bool drx_spv_remove_capability(drx_spv *module, SpvCapability capability)
{
    drx_spv_op *op = find_capability(module, capability);
    if (op)
        drx_spv_remove(op);
    return op != NULL;
}

void drx_spv_remove_extension(drx_spv *module, const char *name)
{
    for (drx_spv_op *op = module->first; op && op->opcode != SpvOpMemoryModel; op = op->next)
        if (op->opcode == SpvOpExtension && strcmp(drx_spv_string(op, 1), name) == 0)
            drx_spv_remove(op);
}
