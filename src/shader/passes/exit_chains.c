/* lavapipe nests what follows each `if (c) return v;` of an inlined function inside that test, and
 * silently gives wrong results past 80 levels. So where a long run of such tests has only
 * comparisons between them, each hands its condition and value on to the next, until few are left.
 */
#include "shader/passes/device_passes.h"
#include "shader/spirv_build.h"

/* An OpPhi has three words, and then two for each way in. So many nest harmlessly. */
enum { MIN_EXITS = 16, MIN_PHI_WORDS = 3 + 2 * MIN_EXITS };

/* A branch whose true side is an empty block that leaves for `join`. */
typedef struct early_exit {
    drx_spv_op *merge, *branch, *leaves, *stays, *join;
} early_exit;

static bool read_exit(const drx_spv *module, drx_spv_op *merge, early_exit *out)
{
    drx_spv_op *branch = merge->next;
    if (merge->opcode != SpvOpSelectionMerge || !branch ||
        branch->opcode != SpvOpBranchConditional ||
        drx_spv_word(branch, 3) != drx_spv_word(merge, 1))
        return false;
    drx_spv_op *leaves = drx_spv_operand(module, branch, 2);
    if (!leaves->next || leaves->next->opcode != SpvOpBranch)
        return false;
    *out = (early_exit){merge, branch, leaves, drx_spv_operand(module, branch, 3),
                        drx_spv_operand(module, leaves->next, 1)};
    const drx_spv_op *phi = out->join->next;
    return out->join != out->stays && phi && phi->opcode == SpvOpPhi;
}

static bool can_select(const drx_spv *module, const drx_spv_op *join)
{
    for (const drx_spv_op *phi = join->next; phi && phi->opcode == SpvOpPhi; phi = phi->next)
        if (phi->count < MIN_PHI_WORDS || !drx_spv_shape_of(module, phi->type).components)
            return false;
    return true;
}

static bool read_next_exit(const drx_spv *module, const early_exit *first, early_exit *out)
{
    drx_spv_op *op = first->stays->next;
    while (op && op->opcode >= SpvOpLogicalEqual && op->opcode <= SpvOpFUnordGreaterThanEqual)
        op = op->next;
    return op && read_exit(module, op, out) && out->join == first->join &&
           out->leaves != first->leaves;
}

/* The word with the value that comes from a block. */
static uint32_t value_word(const drx_spv_op *phi, const drx_spv_op *label)
{
    uint32_t word = 3;
    while (word < phi->count && drx_spv_word(phi, word + 1) != label->result)
        word += 2;
    return word;
}

static void hand_on(drx_spv *module, const early_exit *first, const early_exit *next)
{
    uint32_t condition = drx_spv_word(first->branch, 1);
    for (drx_spv_op *phi = first->join->next; phi && phi->opcode == SpvOpPhi; phi = phi->next) {
        uint32_t from = value_word(phi, first->leaves), to = value_word(phi, next->leaves);
        drx_spv_set(phi, to,
                    DRX_SPV_EMIT(module, next->merge, SpvOpSelect, phi->type, condition,
                                 drx_spv_word(phi, from), drx_spv_word(phi, to)));
        drx_spv_remove_word(phi, from);
        drx_spv_remove_word(phi, from);
    }
    drx_spv_set(next->branch, 1,
                DRX_SPV_EMIT(module, next->merge, SpvOpLogicalOr, drx_spv_bool_type(module),
                             condition, drx_spv_word(next->branch, 1)));
    DRX_SPV_INSERT(module, first->merge, SpvOpBranch, first->stays->result);
    drx_spv_remove(first->merge);
    drx_spv_remove(first->branch);
    drx_spv_remove(first->leaves->next);
    drx_spv_remove(first->leaves);
}

void drx_pass_exit_chains(drx_spv *module)
{
    DRX_SPV_EACH (op, module) {
        early_exit first, next;
        /* A label that has a name or a decoration must stay. */
        if (read_exit(module, op, &first) && !module->ids.items[first.leaves->result].notes &&
            can_select(module, first.join) && read_next_exit(module, &first, &next))
            hand_on(module, &first, &next);
    }
}
