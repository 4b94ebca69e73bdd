/* Where a shader chooses between elements of one array of resources, DXC chooses between the
 * elements themselves. That is invalid for textures and samplers, and for buffers NVIDIA's driver
 * takes one thread's choice for the wave. This chooses the index instead, as DXIL does. */
#include "shader/passes/passes.h"

#include "base/error.h"
#include "shader/spirv_build.h"

enum { BASE_WORD = 3, INDEX_WORD = 4 };

/* What is known of each id of the module as it came. */
struct choice {
    uint32_t chain; /* one access chain that it may stand for; 0 until one is found */
    bool is_mixed;  /* it may also stand for something outside that chain's array */
    uint32_t index; /* the id of its element's index, once that has one */
};

struct chooser {
    drx_spv *module;
    struct choice *choices;
    size_t count;
};

static bool is_choice(const drx_spv *module, const drx_spv_op *op)
{
    if (op->opcode != SpvOpPhi && op->opcode != SpvOpSelect && op->opcode != SpvOpCopyObject)
        return false;
    const drx_spv_op *type = drx_spv_def(module, op->type);
    if (type->opcode == SpvOpTypePointer)
        return drx_spv_found(drx_spv_decoration(module, drx_spv_word(type, 3), SpvDecorationBlock));
    return type->opcode == SpvOpTypeImage || type->opcode == SpvOpTypeSampler ||
           type->opcode == SpvOpTypeSampledImage;
}

/* The word after `word` that holds something that a choice chooses from; 0 gives the first. */
static uint32_t next_option(const drx_spv_op *op, uint32_t word)
{
    if (!word)
        return op->opcode == SpvOpSelect ? 4 : 3;
    return word + (op->opcode == SpvOpPhi ? 2 : 1);
}

/* The access chain to an element of an array of resources, which `op` is or loads; or 0. */
static uint32_t element_chain(const drx_spv *module, const drx_spv_op *op)
{
    if (op->opcode == SpvOpLoad)
        op = drx_spv_operand(module, op, 3);
    uint32_t index_type = drx_spv_operand(module, op, INDEX_WORD)->type;
    bool is_element = op->opcode == SpvOpAccessChain && op->count == INDEX_WORD + 1 &&
                      drx_is_resource(drx_spv_operand(module, op, BASE_WORD)) &&
                      drx_spv_shape_of(module, index_type).width == 32;
    return is_element ? op->result : 0;
}

static struct choice choice_of(const struct chooser *chooser, const drx_spv_op *op)
{
    if (op->opcode == SpvOpUndef)
        return (struct choice){0};
    if (op->result < chooser->count && is_choice(chooser->module, op))
        return chooser->choices[op->result];
    uint32_t chain = element_chain(chooser->module, op);
    return (struct choice){.chain = chain, .is_mixed = !chain};
}

static uint32_t array_of(const drx_spv *module, uint32_t chain)
{
    return drx_spv_word(drx_spv_def(module, chain), BASE_WORD);
}

/* Whether it learnt anything. Loops make choices depend on later ones. */
static bool learn(const struct chooser *chooser)
{
    const drx_spv *module = chooser->module;
    bool changed = false;
    DRX_SPV_EACH (op, module) {
        if (!is_choice(module, op) || op->result >= chooser->count)
            continue;
        struct choice *own = &chooser->choices[op->result], before = *own;
        for (uint32_t word = next_option(op, 0); word < op->count; word = next_option(op, word)) {
            struct choice option = choice_of(chooser, drx_spv_operand(module, op, word));
            own->chain = own->chain ? own->chain : option.chain;
            own->is_mixed |= option.is_mixed || (option.chain && array_of(module, option.chain) !=
                                                                     array_of(module, own->chain));
        }
        changed |= own->chain != before.chain || own->is_mixed != before.is_mixed;
    }
    return changed;
}

static uint32_t index_of(const struct chooser *chooser, uint32_t option)
{
    drx_spv *module = chooser->module;
    if (option < chooser->count && chooser->choices[option].index)
        return chooser->choices[option].index;
    drx_spv_op *chain = drx_spv_def(module, element_chain(module, drx_spv_def(module, option)));
    if (!drx_spv_found(chain))
        return drx_spv_uint(module, 0);
    const drx_spv_op *index = drx_spv_operand(module, chain, INDEX_WORD);
    uint32_t uint = drx_spv_int_type(module, 32, false);
    if (index->type == uint)
        return index->result;
    return drx_spv_mark_ids(module, DRX_SPV_EMIT(module, chain, SpvOpBitcast, uint, index->result));
}

/* Puts the same choice between indices before `op`, still with the resources as its options. */
static uint32_t add_index_choice(drx_spv *module, drx_spv_op *op)
{
    uint32_t index = drx_spv_mark_ids(module, drx_spv_copy(module, op));
    drx_spv_set(drx_spv_def(module, index), 1, drx_spv_int_type(module, 32, false));
    drx_spv_flag(module, index, SpvDecorationNonUniform);
    return index;
}

static void use_index(const struct chooser *chooser, drx_spv_op *op)
{
    drx_spv *module = chooser->module;
    struct choice choice = chooser->choices[op->result];
    drx_spv_op *index = drx_spv_def(module, choice.index);
    for (uint32_t word = next_option(index, 0); word < index->count;
         word = next_option(index, word))
        drx_spv_set(index, word, index_of(chooser, index->words[word]));

    drx_spv_op *place = op->next; /* a block's phis stay together */
    while (
        op->opcode == SpvOpPhi && place &&
        (place->opcode == SpvOpPhi || place->opcode == SpvOpLine || place->opcode == SpvOpNoLine))
        place = place->next;
    drx_spv_move(module, op, place);
    uint32_t array = array_of(module, choice.chain);
    uint32_t pointer = drx_spv_def(module, choice.chain)->type;
    if (op->type == pointer) {
        DRX_SPV_REPLACE(module, op, SpvOpAccessChain, array, choice.index);
    } else {
        uint32_t chain = DRX_SPV_EMIT(module, op, SpvOpAccessChain, pointer, array, choice.index);
        DRX_SPV_REPLACE(module, op, SpvOpLoad, drx_spv_mark_ids(module, chain));
    }
    drx_spv_mark_ids(module, op->result);
}

drx_status drx_pass_chosen_resources(drx_spv *module, drx_reflection *reflection)
{
    (void)reflection;
    struct chooser chooser = {module, NULL, module->ids.count};
    chooser.choices = drx_arena_alloc(&module->arena, chooser.count, sizeof *chooser.choices);
    if (!chooser.choices)
        return drx_fail_memory();
    while (learn(&chooser))
        continue;
    for (uint32_t id = 0; id < chooser.count; id++)
        if (chooser.choices[id].chain && !chooser.choices[id].is_mixed)
            chooser.choices[id].index = add_index_choice(module, drx_spv_def(module, id));
    for (uint32_t id = 0; id < chooser.count; id++)
        if (chooser.choices[id].index)
            use_index(&chooser, drx_spv_def(module, id));
    return DRX_OK;
}
