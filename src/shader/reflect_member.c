/* Reflection of the values in a SPIR-V buffer. */
#include "shader/reflect.h"

#include "base/error.h"

#include <string.h>

/* Types are shared, so a small module can describe a tree of any size. */
enum { MAX_MEMBERS = 1 << 18 };

typedef struct walk {
    const drx_spv *module;
    drx_reflection *reflection;
    drx_arena *arena;
} walk;

drx_scalar_kind drx_reflect_scalar(const drx_spv_op *type, uint32_t *bytes)
{
    *bytes = drx_spv_word(type, 2) / 8;
    if (type->opcode == SpvOpTypeFloat)
        return DRX_SCALAR_FLOAT;
    if (type->opcode == SpvOpTypeInt)
        return drx_spv_word(type, 3) ? DRX_SCALAR_INT : DRX_SCALAR_UINT;
    *bytes = type->opcode == SpvOpTypePointer ? sizeof(uint64_t) : sizeof(uint32_t);
    return DRX_SCALAR_UINT;
}

static const drx_spv_op *decoration(const walk *w, const drx_member *member, SpvDecoration which)
{
    return drx_spv_member_decoration(w->module, member->holder, member->index, which);
}

/* Leaves `*type` at the element. */
static drx_status describe_array(const walk *w, const drx_spv_op **type, drx_member_info *info)
{
    uint32_t sizes[DRX_MAX_NESTING];
    while ((*type)->opcode == SpvOpTypeArray || (*type)->opcode == SpvOpTypeRuntimeArray) {
        if (info->array_rank == DRX_MAX_NESTING)
            return drx_fail(DRX_UNSUPPORTED, "'%s' has more than %d dimensions", info->name,
                            DRX_MAX_NESTING);
        uint64_t length = (*type)->opcode == SpvOpTypeArray
                              ? drx_measure(&w->reflection->measures, drx_spv_word(*type, 3))
                              : 0;
        DRX_TRY(drx_reflect_figure(length, "length", info->name, &sizes[info->array_rank++]));
        info->array_stride = drx_spv_word(
            drx_spv_decoration(w->module, (*type)->result, SpvDecorationArrayStride), 3);
        *type = drx_spv_operand(w->module, *type, 2);
    }
    if (!info->array_rank)
        return DRX_OK;
    info->array_sizes = drx_arena_copy(w->arena, sizes, info->array_rank * sizeof *sizes);
    return info->array_sizes ? DRX_OK : drx_fail_memory();
}

static drx_status describe_numbers(const walk *w, const drx_spv_op *type, drx_member *member)
{
    drx_member_info *info = &member->info;
    bool is_matrix = type->opcode == SpvOpTypeMatrix;
    info->rows = info->columns = 1;
    if (is_matrix) {
        /* DXC makes each of HLSL's rows one of SPIR-V's columns, which swaps the order too. */
        bool swapped = w->reflection->from_hlsl;
        *(swapped ? &info->rows : &info->columns) = drx_spv_word(type, 3);
        type = drx_spv_operand(w->module, type, 2);
        *(swapped ? &info->columns : &info->rows) = drx_spv_word(type, 3);
        info->row_major = drx_spv_found(decoration(w, member, SpvDecorationRowMajor)) != swapped;
        info->matrix_stride = drx_spv_word(decoration(w, member, SpvDecorationMatrixStride), 4);
    } else if (type->opcode == SpvOpTypeVector) {
        info->columns = drx_spv_word(type, 3);
    }
    if (type->opcode == SpvOpTypeVector)
        type = drx_spv_operand(w->module, type, 2);
    info->scalar = drx_reflect_scalar(type, &info->scalar_bytes);
    return drx_member_name_type(info, is_matrix, w->arena);
}

/* DXC calls a cbuffer's type "type.NAME", and a ConstantBuffer<S>'s "type.ConstantBuffer.S". */
static const char *structure_name(const walk *w, const drx_spv_op *type)
{
    const char *name = drx_spv_name(w->module, type->result), *dot = strrchr(name, '.');
    return w->reflection->from_hlsl && dot ? dot + 1 : name;
}

static drx_status describe(const walk *w, drx_member *member, const char *name, int depth);

static drx_status describe_structure(const walk *w, const drx_spv_op *type, drx_member *member,
                                     int depth)
{
    drx_member_info *info = &member->info;
    info->shape = DRX_SHAPE_STRUCT;
    info->member_count = type->count - 2;
    w->reflection->member_total += info->member_count;
    if (depth == DRX_MAX_NESTING || w->reflection->member_total > MAX_MEMBERS)
        return drx_fail(DRX_UNSUPPORTED, "'%s' lies deeper than %d structures or past %d members",
                        info->name, DRX_MAX_NESTING, MAX_MEMBERS);
    info->type_name = drx_arena_strdup(w->arena, structure_name(w, type));
    member->members = drx_arena_alloc(w->arena, info->member_count, sizeof *member->members);
    if (!info->type_name || !member->members)
        return drx_fail_memory();
    for (uint32_t i = 0; i < info->member_count; i++) {
        drx_member *child = &member->members[i];
        *child = (drx_member){.holder = type->result, .index = i, .type = type->words[2 + i]};
        child->info.offset = drx_spv_word(decoration(w, child, SpvDecorationOffset), 4);
        const char *name = drx_spv_member_name(w->module, type->result, i);
        if (!*name) /* a base class */
            name = drx_spv_name(w->module, child->type);
        DRX_TRY(describe(w, child, name, depth + 1));
    }
    return DRX_OK;
}

static drx_status describe(const walk *w, drx_member *member, const char *name, int depth)
{
    drx_member_info *info = &member->info;
    info->name = drx_arena_strdup(w->arena, name);
    if (!info->name)
        return drx_fail_memory();
    const drx_measures *measures = &w->reflection->measures;
    uint64_t size = drx_measure(measures, member->type);
    if (size)
        size += drx_matrix_padding(w->module, measures, member->holder, member->index);
    DRX_TRY(drx_reflect_figure(size, "size", name, &info->size));

    const drx_spv_op *type = drx_spv_def(w->module, member->type);
    DRX_TRY(describe_array(w, &type, info));
    return type->opcode == SpvOpTypeStruct ? describe_structure(w, type, member, depth)
                                           : describe_numbers(w, type, member);
}

drx_status drx_reflect_layout(const drx_spv *module, const drx_spv_op *block, const char *name,
                              drx_reflection *reflection, const drx_member_info **out)
{
    const walk w = {module, reflection, &reflection->details.arena};
    drx_member *root = drx_arena_alloc(w.arena, 1, sizeof *root);
    if (!root)
        return drx_fail_memory();
    root->type = block->result;
    *out = &root->info;

    /* HLSL knows a structured buffer by its element; the block around it is DXC's. */
    const drx_spv_op *first = drx_spv_operand(module, block, 2);
    if (reflection->from_hlsl && first->opcode == SpvOpTypeRuntimeArray)
        *root = (drx_member){.holder = block->result, .type = drx_spv_word(first, 2)};
    return describe(&w, root, name, 0);
}
