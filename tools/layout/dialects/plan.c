/*
 * Plans a record by laying it out as the language would. Where that departs from C's layout it
 * asks for packing, padding or alignment, and as a last resort stores a field as bytes.
 */
#include "dialects/source.h"

struct planner {
    const struct source *source;
    const struct layout_rules *rules;
    const struct record *record;
    enum target target;
    struct plan *plan;
};

static uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t scalar_align(const struct planner *planner, uint64_t size)
{
    bool is_capped = planner->rules->wide == WIDE_TO_4
                         ? target_infos[planner->target].pointer_size == 4
                         : planner->rules->wide == WIDE_AS_C && planner->target == TARGET_LINUX_X86;
    return is_capped ? min_u64(size, 4) : size;
}

/** The plan of a field's record, or of its elements'; NULL for any other type. */
static const struct plan *held_plan(const struct planner *planner, const struct field *field)
{
    const struct type *element = type_element(field->type);
    return element->kind == TYPE_RECORD
               ? &shape_of(planner->source, element->record)->plans[planner->target]
               : NULL;
}

static bool fits(const struct plan *plan, uint64_t offset, uint64_t align)
{
    return offset % align == 0 && plan->size % align == 0;
}

static struct member *add(struct plan *plan, enum member_kind kind, uint64_t offset, uint64_t size,
                          uint64_t align)
{
    struct member *member = &plan->members[plan->count++];
    *member = (struct member){
        .kind = kind, .offset = offset, .size = size, .align = align, .lent_align = align};
    return member;
}

static void add_field(const struct planner *planner, const struct field *field)
{
    const struct placement *at = &field->at[planner->target];
    const struct type *element = type_element(field->type);
    const struct plan *held = held_plan(planner, field);
    bool is_absent = !at->size && !planner->rules->has_empty_fields;
    uint64_t align = is_absent || element->kind == TYPE_BYTES ? 1
                     : held ? held->align
                            : scalar_align(planner, element->size[planner->target]);
    struct member *member =
        add(planner->plan, is_absent ? MEMBER_ABSENT : MEMBER_FIELD, at->offset, at->size, align);
    member->field = field;
    if (held && !field->name)
        member->anonymous = shape_of(planner->source, element->record);
}

/** Adds a unit as one integer, as bytes, or as aligned integers one after another. */
static struct member *add_unit(const struct planner *planner, const struct field *field)
{
    const struct placement *at = &field->at[planner->target];
    struct plan *plan = planner->plan;
    struct member *first = &plan->members[plan->count];
    bool is_union = planner->record->kind == RECORD_UNION;
    bool is_packed =
        planner->record->pack[planner->target] && planner->rules->packing != PACK_NEVER;
    bool is_whole =
        at->size <= 8 && (at->size & (at->size - 1)) == 0 &&
        (is_union || is_packed || fits(plan, at->offset, scalar_align(planner, at->size)));

    if (planner->rules->units == UNITS_NATIVE) {
        /* On Linux a bitfield may begin at any byte. */
        add(plan, MEMBER_UNIT, at->offset, at->size,
            target_infos[planner->target].is_windows ? at->size : 1);
    } else if (is_whole) {
        add(plan, MEMBER_UNIT, at->offset, at->size, scalar_align(planner, at->size));
        first->is_integer = true;
    } else if (is_union || type_resolve(field->type)->kind == TYPE_BYTES ||
               planner->rules->units == UNITS_AS_BYTES) {
        add(plan, MEMBER_UNIT, at->offset, at->size, 1);
    } else {
        for (uint64_t done = 0, size = 0; done < at->size; done += size) {
            for (size = 8; size > at->size - done ||
                           !fits(plan, at->offset + done, scalar_align(planner, size));)
                size /= 2;
            add(plan, MEMBER_UNIT, at->offset + done, size, scalar_align(planner, size))
                ->is_integer = true;
        }
    }
    first->part_count = (size_t)(&plan->members[plan->count] - first);
    return first;
}

static void add_members(const struct planner *planner)
{
    const struct record *record = planner->record;
    enum target t = planner->target;
    size_t most = 0;
    for (size_t i = 0; i < record->field_count; i++)
        most += record->fields[i].bit_width ? 16 : 1; /* a unit has fewer parts than bytes */
    planner->plan->members = pool_alloc(most, sizeof(struct member));
    struct bitfield *bits = pool_alloc(record->field_count, sizeof *bits);

    struct member *unit = NULL;
    for (size_t i = 0; i < record->field_count; i++) {
        const struct field *field = &record->fields[i];
        if (!has_target(field->targets, t))
            continue;
        if (!field->bit_width) {
            add_field(planner, field);
            unit = NULL;
            continue;
        }
        if (!unit || unit->offset != field->at[t].offset || record->kind == RECORD_UNION) {
            unit = add_unit(planner, field);
            unit->bitfields = bits;
        }
        *bits++ = (struct bitfield){.field = field, .shift = field->at[t].bit_offset};
        unit->bitfield_count++;
        if (planner->rules->units == UNITS_NATIVE && field->name)
            unit->lent_align = max_u64(unit->lent_align,
                                       scalar_align(planner, type_resolve(field->type)->size[t]));
    }
}

static uint64_t natural_align(const struct plan *plan)
{
    uint64_t align = 1;
    EACH_MEMBER (member, plan)
        align = max_u64(align, packed_align(plan, member->lent_align));
    return align;
}

static bool all_fit(const struct plan *plan)
{
    EACH_MEMBER (member, plan)
        if (member->offset % packed_align(plan, member->align))
            return false;
    return plan->size % natural_align(plan) == 0;
}

/** Whether a C bitfield lies across a boundary of its type, which only packing allows. */
static bool has_straddler(const struct planner *planner)
{
    EACH_MEMBER (unit, planner->plan) {
        EACH_BITFIELD (bits, unit) {
            uint64_t size = type_resolve(bits->field->type)->size[planner->target];
            uint64_t start = (8 * unit->offset + bits->shift) % (8 * scalar_align(planner, size));
            if (start + bits->field->bit_width > 8 * size)
                return true;
        }
    }
    return false;
}

static bool holds_packed(const struct planner *planner)
{
    EACH_MEMBER (member, planner->plan) {
        const struct plan *held = member->field ? held_plan(planner, member->field) : NULL;
        if (held && held->pack)
            return true;
    }
    return false;
}

static void choose_packing(const struct planner *planner)
{
    struct plan *plan = planner->plan;
    uint64_t align = planner->record->align[planner->target], natural = natural_align(plan);
    if (planner->rules->packs_holders && holds_packed(planner)) {
        plan->pack = 1;
    } else if (planner->rules->packing == PACK_ANY) {
        if (natural > align || !all_fit(plan) ||
            (planner->rules->units == UNITS_NATIVE && has_straddler(planner)))
            plan->pack = min_u64(align, natural);
        while (!all_fit(plan))
            plan->pack /= 2;
    } else if (planner->rules->packing == PACK_TO_ONE) {
        plan->pack = !all_fit(plan) || (natural > 1 && align == 1);
    }
}

static bool must_be_bytes(const struct planner *planner, const struct member *member)
{
    const struct plan *held = held_plan(planner, member->field);
    if (planner->rules->packing == PACK_NEVER)
        return planner->record->kind == RECORD_STRUCT &&
               !fits(planner->plan, member->offset, member->align);
    return planner->rules->cannot_pack_raised && planner->plan->pack && held && held->holds_raised;
}

static void choose_alignment(const struct planner *planner)
{
    struct plan *plan = planner->plan;
    uint64_t wanted = planner->record->align[planner->target];
    bool can_raise = planner->rules->raising == RAISE_ALWAYS ||
                     (planner->rules->raising == RAISE_UNPACKED && !plan->pack);
    plan->align = natural_align(plan);
    if (plan->align < wanted && can_raise && plan->size % wanted == 0)
        plan->align = plan->raised = wanted;
    plan->holds_raised = plan->raised != 0;
    EACH_MEMBER (member, plan) {
        const struct plan *held =
            member->kind == MEMBER_FIELD ? held_plan(planner, member->field) : NULL;
        plan->holds_raised |= held && held->holds_raised;
    }
}

static void add_padding(const struct planner *planner)
{
    struct plan *plan = planner->plan;
    const struct plan bare = *plan;
    bool is_union = planner->record->kind == RECORD_UNION;
    plan->members = pool_alloc(2 * bare.count + 1, sizeof(struct member));
    plan->count = 0;

    uint64_t end = 0;
    EACH_MEMBER (member, &bare) {
        if (member->kind != MEMBER_ABSENT) {
            if (!is_union && round_up_to(end, packed_align(plan, member->align)) != member->offset)
                add(plan, MEMBER_PADDING, end, member->offset - end, 1);
            end = max_u64(end, member->offset + member->size);
        }
        plan->members[plan->count++] = *member;
    }
    if (round_up_to(end, plan->align) != plan->size)
        add(plan, MEMBER_PADDING, is_union ? 0 : end, plan->size - (is_union ? 0 : end), 1);
}

void shape_plan(struct source *source, struct shape *shape)
{
    const struct layout_rules *rules = &source->language->rules;
    struct planner planners[TARGET_COUNT];
    bool *is_bytes = pool_alloc(shape->record->field_count, sizeof *is_bytes);
    bool is_packed = false;
    EACH_TARGET (t, shape->targets) {
        planners[t] = (struct planner){source, rules, shape->record, t, &shape->plans[t]};
        shape->plans[t].size = shape->record->size[t];
        add_members(&planners[t]);
        choose_packing(&planners[t]);
        is_packed |= shape->plans[t].pack != 0;
        EACH_MEMBER (member, &shape->plans[t])
            if (member->kind == MEMBER_FIELD && must_be_bytes(&planners[t], member))
                is_bytes[member->field - shape->record->fields] = true;
    }

    /* What one target needs, all get: a field keeps one type, and Nim one list of pragmas. */
    EACH_TARGET (t, shape->targets) {
        if (rules->packing == PACK_TO_ONE)
            shape->plans[t].pack = is_packed;
        EACH_MEMBER (member, &shape->plans[t]) {
            if (member->kind == MEMBER_FIELD && is_bytes[member->field - shape->record->fields]) {
                member->kind = MEMBER_BYTES;
                member->align = member->lent_align = 1;
            }
        }
        choose_alignment(&planners[t]);
        add_padding(&planners[t]);
    }
    if (rules->settle)
        rules->settle(source, shape);
}
