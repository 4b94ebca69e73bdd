/* Storage units, padding and packing, worked out from the offsets that clang gives. */
#include "parser/build.h"

static uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t end_of_bits(const struct member *member)
{
    return (member->bit_offset + member->bit_width + 7) / 8;
}

static uint64_t end_of(const struct placement *place)
{
    return place->offset + place->size;
}

/* Gives each bitfield a unit of its declared type, if all those fit between `low` and `high`. */
static bool use_declared_units(struct member *run, size_t count, uint64_t low, uint64_t high,
                               enum target target)
{
    for (size_t i = 0; i < count; i++) {
        struct placement *place = &run[i].place;
        if (i && end_of_bits(&run[i]) <= low) {
            *place = run[i - 1].place;
            continue;
        }
        place->size = run[i].type->size[target];
        place->offset = run[i].bit_offset / 8;
        if (!target_infos[target].is_windows)
            place->offset -= place->offset % place->size;
        if (place->offset < low || end_of(place) > high || end_of_bits(&run[i]) > end_of(place))
            return false;
        low = end_of(place);
    }
    return true;
}

/* Bitfields that share a byte share a unit, which is the bytes that they use. */
static void use_touched_bytes(struct member *run, size_t count)
{
    for (size_t first = 0, next = 1; first < count; first = next++) {
        while (next < count && run[next].bit_offset / 8 < end_of_bits(&run[next - 1]))
            next++;
        uint64_t offset = run[first].bit_offset / 8;
        for (size_t i = first; i < next; i++)
            run[i].place =
                (struct placement){.offset = offset, .size = end_of_bits(&run[next - 1]) - offset};
    }
}

static void place_bitfields(struct member *members, size_t count, const struct record *record,
                            enum target target)
{
    bool is_struct = record->kind == RECORD_STRUCT;
    for (size_t first = 0, next = 1; first < count; first = next++) {
        if (!members[first].bit_width)
            continue;
        while (is_struct && next < count && members[next].bit_width)
            next++;
        uint64_t low = is_struct && first ? end_of(&members[first - 1].place) : 0;
        uint64_t high =
            is_struct && next < count ? members[next].place.offset : record->size[target];
        if (!use_declared_units(members + first, next - first, low, high, target))
            use_touched_bytes(members + first, next - first);
        for (struct member *member = members + first; member < members + next; member++)
            member->place.bit_offset = (unsigned)(member->bit_offset - member->place.offset * 8);
    }
}

static void find_packing(const struct member *members, size_t count, struct record *record,
                         enum target target)
{
    uint64_t widest = 1;
    uint64_t limit = record->align[target];
    for (const struct member *member = members; member < members + count; member++) {
        uint64_t align = max_u64(member->type->align[target], 1);
        /* On Linux, a bitfield with no name adds no alignment. */
        if (member->name || !member->bit_width || target_infos[target].is_windows)
            widest = max_u64(widest, align);
        bool is_whole = member->place.size == member->type->size[target];
        while (is_whole && member->place.offset % min_u64(align, limit))
            limit /= 2;
    }
    record->pack[target] = limit < widest ? limit : 0;
    record->is_over_aligned[target] = record->align[target] > min_u64(limit, widest);
}

void members_place(struct member *members, size_t count, struct record *record, enum target target)
{
    for (size_t i = 0; i < count; i++)
        members[i].place = (struct placement){.offset = members[i].bit_offset / 8,
                                              .size = members[i].type->size[target]};
    place_bitfields(members, count, record, target);

    uint64_t end = 0;
    for (size_t i = 0; i < count; i++) {
        struct placement *place = &members[i].place;
        place->padding = max_u64(place->offset, end) - end;
        end = max_u64(end, end_of(place));
    }
    record->tail_padding[target] = max_u64(record->size[target], end) - end;
    if (count)
        find_packing(members, count, record, target);
}
