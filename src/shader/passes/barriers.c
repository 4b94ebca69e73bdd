/* D3D shaders let threads return before a barrier, and its GPUs stop waiting for those threads. In
 * Vulkan every thread of a group must reach the same barrier; on lavapipe results are lost.
 *
 * Where a thread might skip a barrier, this rebuilds the entry point so that none does. Each thread
 * holds the index of the block that it is to run next, and passes all blocks in order, running
 * those that are its own. Barriers stand between the blocks, unconditionally. A loop with a barrier
 * repeats until no thread of the group wants another round. Constructs that have no barrier and are
 * left only through their merge block stay as they are. */
#include "base/error.h"
#include "base/log.h"
#include "shader/passes/passes.h"
#include "shader/spirv_build.h"
#include "shader/spirv_carry.h"

enum { FINISHED = 0 }; /* as a next block: no branch leads to the first */

typedef struct loop {
    uint32_t first, end;           /* blocks */
    uint32_t header, latch, merge; /* labels */
} loop;

typedef struct rebuilder {
    drx_spv *module;
    const drx_flow *flow;
    drx_carrier carrier;
    DRX_ARRAY(loop) loops; /* those that are open, the innermost last */
    uint32_t uint_type, bool_type;
    uint32_t next;          /* each thread's variable */
    uint32_t round, wanted; /* the count of votes so far, and the last that any thread answered */
    uint32_t guarded;       /* the block whose threads run the current stretch */
    uint32_t guard_merge;   /* its label; 0 in the first stretch, which all threads run */
} rebuilder;

static bool has_barrier(const drx_flow *flow, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++)
        if (flow->blocks.items[i].has_barrier)
            return true;
    return false;
}

/* Whether the construct that a block heads can stay as it is. */
static bool is_kept(const drx_flow *flow, uint32_t index)
{
    const drx_block *blocks = flow->blocks.items;
    uint32_t merge = blocks[index].merge, inside = index + !blocks[index].is_loop;
    if (merge <= index || has_barrier(flow, inside, merge) || blocks[merge].is_loop)
        return false;
    for (uint32_t i = index; i < merge; i++)
        if (blocks[i].farthest > merge || (blocks[i].nearest && blocks[i].nearest < inside))
            return false;
    return !blocks[merge].is_target ||
           (blocks[merge].first_source >= index && blocks[merge].last_source < merge);
}

/* Whether a block's branch can stay, because it is the only way into the block after it. */
static bool runs_on(const rebuilder *state, uint32_t index)
{
    const drx_block *block = &state->flow->blocks.items[index], *after = block + 1;
    if (block->terminator->opcode != SpvOpBranch || block->merge || block->nearest != index + 1 ||
        after->first_source != index)
        return false;
    if (state->loops.count && state->loops.items[state->loops.count - 1].end == index + 1)
        return false;
    return after->is_loop ? is_kept(state->flow, index + 1) : after->last_source == index;
}

static void start_block(drx_spv *module, drx_spv_op *place, uint32_t label)
{
    DRX_SPV_INSERT(module, place, SpvOpBranch, label);
    DRX_SPV_INSERT(module, place, SpvOpLabel, label);
}

static uint32_t is_next(const rebuilder *state, drx_spv_op *place, uint32_t block)
{
    drx_spv *module = state->module;
    uint32_t next = DRX_SPV_EMIT(module, place, SpvOpLoad, state->uint_type, state->next);
    return DRX_SPV_EMIT(module, place, SpvOpIEqual, state->bool_type, next,
                        drx_spv_uint(module, block));
}

/* Ends a block with a branch to `label` for the threads whose next block is `block`. */
static void open_guard(rebuilder *state, drx_spv_op *place, uint32_t block, uint32_t label)
{
    drx_spv *module = state->module;
    uint32_t condition = is_next(state, place, block);
    state->guarded = block;
    state->guard_merge = drx_spv_new_id(module);
    state->carrier.stretch++;
    DRX_SPV_INSERT(module, place, SpvOpSelectionMerge, state->guard_merge, 0);
    DRX_SPV_INSERT(module, place, SpvOpBranchConditional, condition, label, state->guard_merge);
}

static void open_guard_here(rebuilder *state, drx_spv_op *place, uint32_t block)
{
    uint32_t label = drx_spv_new_id(state->module);
    open_guard(state, place, block, label);
    DRX_SPV_INSERT(state->module, place, SpvOpLabel, label);
}

static void close_guard(const rebuilder *state, drx_spv_op *place)
{
    if (state->guard_merge)
        start_block(state->module, place, state->guard_merge);
}

static void add_barrier(drx_spv *module, drx_spv_op *place)
{
    uint32_t group = drx_spv_uint(module, SpvScopeWorkgroup);
    uint32_t order = drx_spv_uint(module, SpvMemorySemanticsAcquireReleaseMask |
                                              SpvMemorySemanticsWorkgroupMemoryMask);
    DRX_SPV_INSERT(module, place, SpvOpControlBarrier, group, group, order);
}

static void set_wanted(const rebuilder *state, drx_spv_op *place, uint32_t round)
{
    drx_spv *module = state->module;
    uint32_t group = drx_spv_uint(module, SpvScopeWorkgroup);
    DRX_SPV_INSERT(module, place, SpvOpAtomicStore, state->wanted, group, drx_spv_uint(module, 0),
                   round);
}

/* Declares what votes need, and clears it at the end of the first stretch. */
static void prepare_votes(rebuilder *state, drx_spv_op *place)
{
    uint32_t zero = drx_spv_uint(state->module, 0);
    state->round = drx_carry_variable(&state->carrier, state->uint_type, zero);
    state->wanted = drx_spv_global(state->module, SpvStorageClassWorkgroup, state->uint_type, 0);
    set_wanted(state, place, zero);
    add_barrier(state->module, place);
}

/* Whether any thread of the group has `block` next. A barrier must come before the next vote. */
static uint32_t vote(rebuilder *state, drx_spv_op *place, uint32_t block)
{
    drx_spv *module = state->module;
    uint32_t round = DRX_SPV_EMIT(module, place, SpvOpLoad, state->uint_type, state->round);
    round =
        DRX_SPV_EMIT(module, place, SpvOpIAdd, state->uint_type, round, drx_spv_uint(module, 1));
    DRX_SPV_INSERT(module, place, SpvOpStore, state->round, round);
    open_guard_here(state, place, block);
    set_wanted(state, place, round);
    close_guard(state, place);
    add_barrier(module, place);
    uint32_t group = drx_spv_uint(module, SpvScopeWorkgroup);
    uint32_t wanted = DRX_SPV_EMIT(module, place, SpvOpAtomicLoad, state->uint_type, state->wanted,
                                   group, drx_spv_uint(module, 0));
    return DRX_SPV_EMIT(module, place, SpvOpIEqual, state->bool_type, wanted, round);
}

static void open_loop(rebuilder *state, drx_spv_op *place, uint32_t index)
{
    drx_spv *module = state->module;
    loop made = {.first = index, .end = state->flow->blocks.items[index].merge};
    made.header = drx_spv_new_id(module);
    made.latch = drx_spv_new_id(module);
    made.merge = drx_spv_new_id(module);
    start_block(module, place, made.header);
    DRX_SPV_INSERT(module, place, SpvOpLoopMerge, made.merge, made.latch, 0);
    start_block(module, place, drx_spv_new_id(module));
    if (!DRX_PUSH(state->loops, made))
        module->failed = true;
}

static void close_loop(rebuilder *state, drx_spv_op *place, loop closing)
{
    drx_spv *module = state->module;
    bool together = has_barrier(state->flow, closing.first, closing.end);
    uint32_t again =
        (together ? vote(state, place, closing.first) : is_next(state, place, closing.first));
    start_block(module, place, closing.latch);
    DRX_SPV_INSERT(module, place, SpvOpBranchConditional, again, closing.header, closing.merge);
    DRX_SPV_INSERT(module, place, SpvOpLabel, closing.merge);
    if (together)
        add_barrier(module, place);
}

static uint32_t target_in(const rebuilder *state, const drx_spv_op *op, uint32_t word)
{
    const drx_block *target = drx_flow_block(state->flow, drx_spv_word(op, word));
    return drx_spv_uint(state->module,
                        target ? (uint32_t)(target - state->flow->blocks.items) : FINISHED);
}

static uint32_t switch_target(const rebuilder *state, drx_spv_op *op)
{
    drx_spv *module = state->module;
    const drx_spv_op *selector = drx_spv_operand(module, op, 1);
    uint32_t literal_words = drx_spv_shape_of(module, selector->type).width > 32 ? 2 : 1;
    uint32_t target = target_in(state, op, 2);
    for (uint32_t word = 3; word + literal_words < op->count; word += literal_words + 1) {
        /* The constant keeps only as many of these bits as its type has. */
        uint64_t bits = op->words[word] | (uint64_t)op->words[word + 1] << 32;
        uint32_t chosen = DRX_SPV_EMIT(module, op, SpvOpIEqual, state->bool_type, selector->result,
                                       drx_spv_constant(module, selector->type, bits));
        target = DRX_SPV_EMIT(module, op, SpvOpSelect, state->uint_type, chosen,
                              target_in(state, op, word + literal_words), target);
    }
    return target;
}

/* The index of the block that a terminator goes to. */
static uint32_t target_of(const rebuilder *state, drx_spv_op *op)
{
    if (op->opcode == SpvOpBranch)
        return target_in(state, op, 1);
    if (op->opcode == SpvOpSwitch)
        return switch_target(state, op);
    if (op->opcode != SpvOpBranchConditional)
        return drx_spv_uint(state->module, FINISHED);
    uint32_t yes = target_in(state, op, 2), no = target_in(state, op, 3);
    return DRX_SPV_EMIT(state->module, op, SpvOpSelect, state->uint_type, drx_spv_word(op, 1), yes,
                        no);
}

static bool needs_votes(const drx_flow *flow)
{
    for (uint32_t i = 0; i < flow->blocks.count; i++)
        if (flow->blocks.items[i].is_loop && has_barrier(flow, i, flow->blocks.items[i].merge))
            return true;
    return false;
}

/* Replaces a block's terminator by the way into the block after it. */
static void end_stretch(rebuilder *state, uint32_t index)
{
    const drx_flow *flow = state->flow;
    drx_spv_op *op = flow->blocks.items[index++].terminator, *merge = drx_spv_before_merge(op);
    if (merge != op)
        drx_spv_remove(merge);
    DRX_SPV_INSERT(state->module, op, SpvOpStore, state->next, target_of(state, op));
    if (!state->guard_merge && needs_votes(flow))
        prepare_votes(state, op);
    close_guard(state, op);
    if (state->loops.count && state->loops.items[state->loops.count - 1].end == index)
        close_loop(state, op, state->loops.items[--state->loops.count]);

    if (index == flow->blocks.count) {
        drx_spv_insert(state->module, op, SpvOpReturn, &index, 0);
    } else {
        if (flow->blocks.items[index].is_loop && !is_kept(flow, index))
            open_loop(state, op, index);
        open_guard(state, op, index, flow->blocks.items[index].label->result);
    }
    drx_spv_remove(op);
}

static void visit_block(rebuilder *state, const drx_block *block)
{
    for (drx_spv_op *op = block->label; op != block->terminator; op = op->next) {
        drx_carry_visit(&state->carrier, op);
        if (!state->guard_merge || !drx_is_group_barrier(state->module, op))
            continue;
        drx_spv_op *after = op->next;
        close_guard(state, op);
        open_guard_here(state, after, state->guarded);
        op = after->previous;
    }
    drx_carry_visit(&state->carrier, block->terminator);
}

/* Puts the blocks in the flow's order, and removes those that it left out. */
static void sort_blocks(drx_spv *module, const drx_flow *flow)
{
    const drx_block *blocks = flow->blocks.items;
    drx_spv_op *first = blocks[0].label->previous;
    for (size_t i = 0; i < flow->blocks.count; i++) {
        for (drx_spv_op *op = blocks[i].label, *after = NULL; op; op = after) {
            after = op == blocks[i].terminator ? NULL : op->next;
            drx_spv_move(module, op, flow->end);
        }
    }
    for (drx_spv_op *op = first->next; op != blocks[0].label; op = op->next)
        drx_spv_remove_with_notes(module, op);
}

static drx_status rebuild(drx_spv *module, const drx_flow *flow)
{
    rebuilder state = {.module = module, .flow = flow};
    state.uint_type = drx_spv_int_type(module, 32, false);
    state.bool_type = drx_spv_bool_type(module);
    sort_blocks(module, flow);
    DRX_TRY(drx_carry_begin(module, flow, &state.carrier));
    state.next = drx_carry_variable(&state.carrier, state.uint_type, 0);

    uint32_t kept_until = 0;
    for (uint32_t i = 0; i < flow->blocks.count && !module->failed; i++) {
        if (i >= kept_until && is_kept(flow, i))
            kept_until = flow->blocks.items[i].merge;
        visit_block(&state, &flow->blocks.items[i]);
        if (i >= kept_until && !runs_on(&state, i))
            end_stretch(&state, i);
    }
    drx_free(state.loops.items);
    drx_free(state.carrier.values);
    return module->failed ? drx_fail_memory() : DRX_OK;
}

static bool may_skip_barrier(const drx_flow *flow)
{
    for (size_t i = 0; i < flow->blocks.count; i++)
        if (flow->blocks.items[i].has_barrier && flow->blocks.items[i].divergent)
            return true;
    return false;
}

/* Whether the entry point has barriers, and the functions that it calls have none. */
static bool holds_all_barriers(const drx_spv *module, const drx_usage *usage, uint32_t entry)
{
    uint32_t function = 0;
    bool found = false;
    DRX_SPV_EACH (op, module) {
        if (op->opcode == SpvOpFunction)
            function = op->result;
        if (!drx_is_group_barrier(module, op))
            continue;
        if (function != entry && drx_usage_of(usage, function).called)
            return false;
        found = found || function == entry;
    }
    return found;
}

/* Replaces `flow`, which the caller frees whatever the outcome. */
static drx_status read_flow(drx_spv *module, const drx_spv_op *entry, drx_flow *flow)
{
    drx_flow_free(flow);
    *flow = (drx_flow){0};
    DRX_TRY(drx_flow_read(module, drx_spv_operand(module, entry, 2), flow));
    return drx_flow_find_divergence(module, flow);
}

/* Phis will become variables, which can hold an element's index but no resource. */
static drx_status choose_indices(drx_spv *module, drx_reflection *reflection, drx_flow *flow)
{
    DRX_TRY(drx_pass_flat_arrays(module, reflection));
    DRX_TRY(drx_pass_chosen_resources(module, reflection));
    return read_flow(module, reflection->entry_point, flow);
}

drx_status drx_pass_barriers(drx_spv *module, drx_reflection *reflection)
{
    const drx_spv_op *entry = reflection->entry_point;
    if (drx_spv_word(entry, 1) != SpvExecutionModelGLCompute)
        return DRX_OK;
    if (!holds_all_barriers(module, &reflection->usage, drx_spv_word(entry, 2))) {
        if (drx_calls_hide_early_return(module)) /* only in SPIR-V that we did not compile */
            drx_log(DRX_LOG_WARNING,
                    "%s: warning: a thread that returns before a barrier is undefined here; "
                    "inline the SPIR-V's calls, or give Directrix the source",
                    drx_spv_string(entry, 3));
        return DRX_OK;
    }
    drx_flow flow = {0};
    drx_status status = read_flow(module, entry, &flow);
    bool needed = status == DRX_OK && may_skip_barrier(&flow);
    if (needed)
        status = choose_indices(module, reflection, &flow);
    if (needed && status == DRX_OK)
        status = rebuild(module, &flow);
    drx_flow_free(&flow);
    if (!needed || status != DRX_OK)
        return status;
    /* Later passes must know where the new pointers and handles come from. */
    drx_free(reflection->usage.ids);
    reflection->usage = (drx_usage){0};
    return drx_usage_find(module, drx_spv_word(entry, 2), &reflection->usage);
}
