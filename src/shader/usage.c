#include "shader/usage.h"

#include "base/error.h"
#include "shader/spirv_build.h"

static drx_status mark_called(const drx_spv *module, uint32_t entry_function, drx_usage *usage)
{
    /* Each function is pushed once. */
    uint32_t *pending = drx_alloc(usage->count, sizeof *pending);
    if (!pending)
        return drx_fail_memory();
    size_t count = 0;
    if (drx_spv_def(module, entry_function)->opcode == SpvOpFunction) {
        usage->ids[entry_function].called = true;
        pending[count++] = entry_function;
    }
    while (count) {
        const drx_spv_op *op = drx_spv_def(module, pending[--count])->next;
        for (; op && op->opcode != SpvOpFunction; op = op->next) {
            /* Calls are not alone in naming functions: cooperative matrices take callbacks. */
            for (uint32_t i = 1; i < op->count; i++) {
                uint32_t id = drx_spv_used_id(op, i);
                if (drx_spv_def(module, id)->opcode == SpvOpFunction && !usage->ids[id].called) {
                    usage->ids[id].called = true;
                    pending[count++] = id;
                }
            }
        }
    }
    drx_free(pending);
    return DRX_OK;
}

/* Whether the result is a pointer into, or the handle of, the variable behind word 3. */
static bool derives(const drx_spv *module, const drx_spv_op *op, uint32_t root)
{
    switch (op->opcode) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpCopyObject:
    case SpvOpImageTexelPointer:
        return true;
    case SpvOpLoad:
        return drx_spv_word(drx_spv_def(module, root), 3) == SpvStorageClassUniformConstant;
    default:
        return false;
    }
}

/* The array of resources that a choice takes its first known option from, or 0. Options from
 * elsewhere count as escapes of their own variables. */
static uint32_t chosen_array(const drx_spv *module, const drx_spv_op *op, const drx_usage *usage)
{
    for (uint32_t i = 3; (op->opcode == SpvOpPhi || op->opcode == SpvOpSelect) && i < op->count;
         i++) {
        const drx_spv_op *root = drx_spv_def(module, drx_usage_of(usage, op->words[i]).root);
        drx_spv_op *type = drx_spv_pointee(module, root);
        if (drx_spv_found(drx_spv_decoration(module, root->result, SpvDecorationBinding)) &&
            drx_spv_innermost(module, type) != type)
            return root->result;
    }
    return 0;
}

static void find_roots(const drx_spv *module, drx_usage *usage)
{
    DRX_SPV_EACH (op, module) {
        uint32_t root = drx_usage_of(usage, drx_spv_used_id(op, 3)).root;
        if (op->opcode == SpvOpVariable && drx_spv_word(op, 3) != SpvStorageClassFunction)
            root = op->result;
        else if (!derives(module, op, root))
            root = chosen_array(module, op, usage);
        if (op->result && op->result < usage->count)
            usage->ids[op->result].root = root;
    }
}

/* What an instruction does to the pointer or handle in one of its words. */
static uint32_t classify(SpvOp opcode, uint32_t word)
{
    const uint32_t unclear = DRX_USE_READ | DRX_USE_WRITE | DRX_USE_ESCAPES;
    switch (opcode) {
    case SpvOpLoad:
    case SpvOpArrayLength:
    case SpvOpAtomicLoad:
    case SpvOpImageRead:
    case SpvOpImageSparseRead:
    case SpvOpImageFetch:
    case SpvOpImageSparseFetch:
    case SpvOpImageQuerySize:
    case SpvOpImageQuerySizeLod:
    case SpvOpImageQueryLevels:
    case SpvOpImageQuerySamples:
    case SpvOpCooperativeMatrixLoadKHR:
        return DRX_USE_READ;
    case SpvOpStore:
    case SpvOpAtomicStore:
    case SpvOpImageWrite:
    case SpvOpCooperativeMatrixStoreKHR:
        return word == 1 ? DRX_USE_WRITE : unclear;
    case SpvOpCopyMemory:
        return word == 1 ? DRX_USE_WRITE : DRX_USE_READ;
    default:
        if (opcode >= SpvOpAtomicExchange && opcode <= SpvOpAtomicXor)
            return DRX_USE_READ | DRX_USE_WRITE;
        return unclear;
    }
}

static void note_comparison(const drx_spv *module, const drx_spv_op *op, drx_usage *usage)
{
    switch (op->opcode) {
    case SpvOpImageSampleDrefImplicitLod:
    case SpvOpImageSampleDrefExplicitLod:
    case SpvOpImageSampleProjDrefImplicitLod:
    case SpvOpImageSampleProjDrefExplicitLod:
    case SpvOpImageDrefGather:
    case SpvOpImageSparseSampleDrefImplicitLod:
    case SpvOpImageSparseSampleDrefExplicitLod:
    case SpvOpImageSparseDrefGather:
        break;
    default:
        return;
    }
    const drx_spv_op *pair = drx_spv_operand(module, op, 3);
    for (uint32_t word = 3; word <= 4; word++) {
        uint32_t id = pair->opcode == SpvOpSampledImage ? drx_spv_word(pair, word) : pair->result;
        uint32_t root = drx_usage_of(usage, id).root;
        if (root)
            usage->ids[root].uses |= DRX_USE_COMPARED;
    }
}

/* Comparisons filter on any format that has them. A gather does not filter, yet Vulkan forbids it
 * a linear sampler for integers, and lavapipe then gives wrong values. */
static uint32_t sampler_use(const drx_spv *module, const drx_spv_op *op)
{
    switch (op->opcode) {
    case SpvOpImageSampleImplicitLod:
    case SpvOpImageSampleExplicitLod:
    case SpvOpImageSampleProjImplicitLod:
    case SpvOpImageSampleProjExplicitLod:
    case SpvOpImageSparseSampleImplicitLod:
    case SpvOpImageSparseSampleExplicitLod:
    case SpvOpImageQueryLod:
        return DRX_USE_FILTERS;
    case SpvOpImageGather:
        return drx_spv_shape_of(module, op->type).kind == SpvOpTypeInt ? DRX_USE_GATHERS_INTEGERS
                                                                       : 0;
    default:
        return 0;
    }
}

static void note_filtering(const drx_spv *module, const drx_spv_op *op, drx_usage *usage)
{
    uint32_t use = sampler_use(module, op);
    if (!use)
        return;
    const drx_spv_op *pair = drx_spv_operand(module, op, 3);
    bool is_combined = pair->opcode != SpvOpSampledImage;
    uint32_t texture = drx_usage_of(usage, is_combined ? pair->result : drx_spv_word(pair, 3)).root;
    uint32_t sampler = is_combined ? texture : drx_usage_of(usage, drx_spv_word(pair, 4)).root;
    if (!sampler) {
        usage->has_untraced_sampler = true;
        return;
    }
    usage->ids[sampler].uses |= use;
    if (!texture)
        return;
    uint64_t *bit = &usage->ids[sampler].filterings;
    if (!*bit && usage->filtering_count < 8 * sizeof *bit)
        *bit = (uint64_t)1 << usage->filtering_count++;
    usage->ids[texture].filterings |= *bit;
}

static void note_uses(const drx_spv *module, const drx_spv_op *op, bool called, drx_usage *usage)
{
    if (called) {
        note_comparison(module, op, usage);
        note_filtering(module, op, usage);
    }
    for (uint32_t i = 1; i < op->count; i++) {
        uint32_t root = drx_usage_of(usage, drx_spv_used_id(op, i)).root;
        if (!root)
            continue;
        uint32_t uses = DRX_USE_MENTIONED;
        if (op->opcode == SpvOpImageTexelPointer)
            uses |= DRX_USE_TEXEL_POINTER;
        else if (!derives(module, op, root) && drx_usage_of(usage, op->result).root != root)
            uses |= classify(op->opcode, i);
        usage->ids[root].uses |= called ? uses : uses & (DRX_USE_TEXEL_POINTER | DRX_USE_ESCAPES);
    }
}

drx_status drx_usage_find(const drx_spv *module, uint32_t entry_function, drx_usage *usage)
{
    usage->ids = drx_alloc(module->ids.count, sizeof *usage->ids);
    if (!usage->ids)
        return drx_fail_memory();
    usage->count = module->ids.count;
    DRX_TRY(mark_called(module, entry_function, usage));

    /* A walk of its own, because an OpPhi may name a pointer that is defined further down. */
    find_roots(module, usage);
    uint32_t function = 0;
    DRX_SPV_EACH (op, module) {
        if (op->opcode == SpvOpFunction)
            function = op->result;
        if (!entry_function && function && function < usage->count)
            usage->ids[function].called = true;
        if (function)
            note_uses(module, op, drx_usage_of(usage, function).called, usage);
    }
    return DRX_OK;
}
