/*
 * HSP 3.7 and 3.8, which have no structs: a record is an array of integers, and each field is a set
 * of macros. They ask the runtime for its width, as the preprocessor cannot tell.
 */
#include "dialects/hsp.h"

#include "dialects/text.h"

#include <string.h>

enum { LONGEST_NAME = 56, LONGEST_AFFIX = sizeof "_get__hi" - 1 };

const char hsp_words[] =
    " if else repeat loop break continue goto gosub return end stop wait await dim sdim on run "
    "int double str var label length stat cnt err color font pos line circle screen title width "
    "height button input dialog mes print cls palette object sin cos tan abs limit rnd peek poke "
    "wpeek wpoke lpeek lpoke varptr logf powf notesel exist delete bsave bload stick for next "
    "while wend do until switch case default global ctype and or xor not m_pi ";

static const char usage[] =
    "dim st, NAME_INTS makes a record. NAME_get_Field(st) reads a field, NAME_set_Field st, value "
    "writes it, and NAME_Field is its offset in bytes.\nBoth take one more argument, a byte offset "
    "to add: that of an array's element, or of a record inside another.\nA field of over 32 bits "
    "has a second pair of macros, ending in _hi.";

static const char bit_helpers[] =
    "\n#ifndef layout_has_bits\n#define global layout_has_bits\n#module\n"
    "#defcfunc layout_bits var st, int first, int count, int is_signed, local value\n"
    "\trepeat count\n"
    "\t\tvalue |= ((peek(st, (first + cnt) >> 3) >> ((first + cnt) & 7)) & 1) << cnt\n"
    "\tloop\n"
    "\tif is_signed & (count > 0) : value = (value << (32 - count)) >> (32 - count)\n"
    "\treturn value\n"
    "#deffunc layout_set_bits var st, int first, int count, int value, local at, local bit\n"
    "\trepeat count\n"
    "\t\tat = (first + cnt) >> 3 : bit = (first + cnt) & 7\n"
    "\t\tpoke st, at, (peek(st, at) & ((1 << bit) ^ 255)) | (((value >> cnt) & 1) << bit)\n"
    "\tloop\n"
    "\treturn\n#global\n#endif\n";

static const char real_helpers[] =
    "\n; HSP's reals are doubles. A float that would be subnormal is written as 0.\n"
    "#ifndef layout_has_reals\n#define global layout_has_reals\n#module\n"
    "#defcfunc layout_double var st, int at, local real\n"
    "\treal = 0.0 : memcpy real, st, 8, 0, at\n"
    "\treturn real\n"
    "#deffunc layout_set_double var st, int at, double value, local real\n"
    "\treal = value : memcpy st, real, 8, at, 0\n"
    "\treturn\n"
    "#defcfunc layout_float var st, int at, local real, local bits, local power\n"
    "\treal = 0.0 : bits = lpeek(st, at) : power = (bits >> 23) & 255\n"
    "\tif power == 0 : return powf(2, -149) * (bits & $7FFFFF) * (1 | (bits >> 31))\n"
    "\tif power == 255 : power = 2047 : else : power += 896\n"
    "\tlpoke real, 0, bits << 29\n"
    "\tlpoke real, 4, (bits & $80000000) | (power << 20) | ((bits >> 3) & $FFFFF)\n"
    "\treturn real\n"
    "#deffunc layout_set_float var st, int at, double value, local real, local low, local high, "
    "local power, local bits\n"
    "\treal = value : low = lpeek(real, 0) : high = lpeek(real, 4)\n"
    "\tpower = ((high >> 20) & 2047) - 896\n"
    "\tbits = (power << 23) | ((high & $FFFFF) << 3) | ((low >> 29) & 7)\n"
    "\tbits += ((low & $1FFFFFFF) + $FFFFFFF + (bits & 1)) >> 29\n"
    "\tif power <= 0 : bits = 0\n"
    "\tif power >= 255 : bits = $7F800000\n"
    "\tif (power == 1151) & (((high & $FFFFF) | low) != 0) : bits = $7FC00000\n"
    "\tlpoke st, at, bits | (high & $80000000)\n"
    "\treturn\n#global\n#endif\n";

/** Cuts words down to their initials, from the second on, until the name has `limit` bytes. */
static const char *abbreviated(const char *name, size_t limit)
{
    size_t length = strlen(name), kept = strcspn(name + 1, "_") + 2;
    if (length <= limit || kept > length)
        return name;
    char *result = pool_format("%s", name), *end = result + kept;
    const char *rest = name + kept;
    while ((size_t)(end - result) + 1 + strlen(rest) > limit && strchr(rest, '_')) {
        *end++ = *rest;
        rest = strchr(rest, '_') + 1;
    }
    return rest == name + kept ? name : pool_format("%.*s_%s", (int)(end - result), result, rest);
}

const char *hsp_name(const char *name)
{
    return pool_format("%.*s", LONGEST_NAME, abbreviated(name, LONGEST_NAME));
}

/** A named field of the record or of an anonymous member, with its forms on the targets. */
struct slot {
    const struct field *first;
    target_set targets;
    const struct field *fields[TARGET_COUNT];
    int64_t offset[TARGET_COUNT];
};

static void find_slots(const struct record *record, enum target target, uint64_t base,
                       struct scope *by_name, struct pointers *slots)
{
    for (size_t i = 0; i < record->field_count; i++) {
        const struct field *field = &record->fields[i];
        uint64_t offset = base + field->at[target].offset;
        if (!has_target(field->targets, target) || (!field->name && field->bit_width))
            continue;
        if (!field->name) {
            find_slots(type_resolve(field->type)->record, target, offset, by_name, slots);
            continue;
        }
        struct slot *slot = scope_find(by_name, field->name);
        if (!slot) {
            slot = pool_alloc(1, sizeof *slot);
            slot->first = field;
            scope_add(by_name, field->name, slot);
            pointers_add(slots, slot);
        }
        slot->targets |= 1U << target;
        slot->fields[target] = field;
        slot->offset[target] = (int64_t)offset;
    }
}

/** A number that may differ between the 64-bit and the 32-bit runtime. */
static const char *by_width(target_set targets, const int64_t values[TARGET_COUNT])
{
    int64_t wide = values[first_target(targets)], narrow = wide;
    EACH_TARGET (t, targets)
        *(target_infos[t].pointer_size == 8 ? &wide : &narrow) = values[t];
    if (wide == narrow)
        return pool_format(wide < 0 ? "(%" PRId64 ")" : "%" PRId64, wide);
    return pool_format("layout_64_or_32(%" PRId64 ", %" PRId64 ")", wide, narrow);
}

static const char *claim(struct source *source, const char *template, const char *prefix,
                         const char *field)
{
    return scope_claim_global(&source->globals, &hsp_language.naming,
                              fill(template, prefix, field));
}

/** In `read`, %1 is the record and %2 the place. In `write`, %3 is the value. */
static void write_macros(struct source *source, const char *prefix, const char *name,
                         const char *place, const char *read, const char *write)
{
    put(source, "#define global ctype %s(%%1, %%2=0) %s\n",
        claim(source, "%1_get_%2", prefix, name), fill(read, "%1", fill("%1 + (%2)", place, "%2")));
    put(source, "#define global %s(%%1, %%2, %%3=0) %s\n", claim(source, "%1_set_%2", prefix, name),
        fill(write, "%1", fill("%1 + (%2)", place, "%3"), "%2"));
}

/** Macros for the low or the high 32 bits of an integer. */
static void write_integer(struct source *source, const char *prefix, const struct slot *slot,
                          const char *offset, bool is_high)
{
    int64_t shifts[TARGET_COUNT] = {0}, widths[TARGET_COUNT] = {0};
    bool is_signed = bitfield_is_signed(&(struct bitfield){.field = slot->first}), is_whole = true;
    bool is_wide = false;
    EACH_TARGET (t, slot->targets) {
        const struct field *field = slot->fields[t];
        uint64_t width =
            field->bit_width ? field->bit_width : 8 * type_element(field->type)->size[t];
        is_wide |= width > 32;
        is_whole &= !field->bit_width;
        shifts[t] = field->bit_width ? field->at[t].bit_offset : 0;
        widths[t] = (int64_t)(is_high ? width - min_u64(width, 32) : min_u64(width, 32));
    }
    if (is_high && !is_wide)
        return;

    const char *name = fill(is_high ? "%1_hi" : "%1", slot->first->name);
    const char *place = fill(is_high ? "%1 + 4" : "%1", offset);
    const char *width = by_width(slot->targets, widths);
    const char *kind = !strcmp(width, "32")   ? "l"
                       : is_signed            ? NULL
                       : !strcmp(width, "16") ? "w"
                       : !strcmp(width, "8")  ? ""
                                              : NULL;
    if (is_whole && kind) {
        write_macros(source, prefix, name, place, pool_format("%speek(%%1, %%2)", kind),
                     pool_format("%spoke %%1, %%2, %%3", kind));
        return;
    }
    const char *bits =
        pool_format("%%1, (%%2) * 8 + %s, %s", by_width(slot->targets, shifts), width);
    write_macros(source, prefix, name, place, pool_format("layout_bits(%s, %d)", bits, is_signed),
                 pool_format("layout_set_bits %s, %%3", bits));
}

enum access { BY_OFFSET, AS_INTEGER, AS_FLOAT, AS_DOUBLE };

static enum access access_of(const struct field *field, enum target target)
{
    const struct type *element = type_element(field->type);
    if (element->kind == TYPE_FLOAT)
        return element->size[target] == 4 ? AS_FLOAT : AS_DOUBLE;
    return element->kind == TYPE_RECORD || element->kind == TYPE_BYTES ? BY_OFFSET : AS_INTEGER;
}

static void write_slot(struct source *source, const char *prefix, const struct slot *slot)
{
    const struct field *field = slot->first;
    enum access access = access_of(field, first_target(field->targets & slot->targets));
    const char *offset = claim(source, "%1_%2", prefix, field->name);
    put(source, "\n");
    put_comment(source, "", field->description);
    put_comment(
        source, "",
        pool_format("%s: %s%s%s", field->name, field->declared,
                    field->bit_width ? pool_format(", %u bits", field->bit_width) : "",
                    slot->targets == source->targets
                        ? ""
                        : fill(", on %1 only", target_infos[first_target(slot->targets)].name)));
    put(source, "#define global %s %s\n", offset, by_width(slot->targets, slot->offset));

    EACH_TARGET (t, slot->targets)
        if (access_of(slot->fields[t], t) != access)
            return;
    if (access == AS_FLOAT || access == AS_DOUBLE) {
        const char *kind = access == AS_FLOAT ? "float" : "double";
        write_macros(source, prefix, field->name, offset, pool_format("layout_%s(%%1, %%2)", kind),
                     pool_format("layout_set_%s %%1, %%2, %%3", kind));
    } else if (access == AS_INTEGER) {
        write_integer(source, prefix, slot, offset, false);
        write_integer(source, prefix, slot, offset, true);
    }
}

/** The record's name, abbreviated so that its longest macro's fits. */
static const char *prefix_of(struct source *source, const struct shape *shape,
                             const struct pointers *slots)
{
    size_t longest = sizeof "SIZE";
    EACH (const struct slot, slot, *slots)
        longest = strlen(slot->first->name) > longest ? strlen(slot->first->name) : longest;
    size_t room = LONGEST_NAME - min_u64(LONGEST_AFFIX + longest, LONGEST_NAME);
    const char *prefix = abbreviated(shape->name, room);
    return prefix == shape->name ? prefix : claim(source, "%1", prefix, NULL);
}

static void write_record(struct source *source, const struct shape *shape)
{
    struct scope by_name = {0};
    struct pointers slots = {0};
    int64_t sizes[TARGET_COUNT] = {0}, integers[TARGET_COUNT] = {0};
    EACH_TARGET (t, shape->targets) {
        find_slots(shape->record, t, 0, &by_name, &slots);
        sizes[t] = (int64_t)shape->record->size[t];
        integers[t] = (sizes[t] + 3) / 4;
    }
    const char *prefix = prefix_of(source, shape, &slots);
    put(source, "\n; ---- %s\n", shape->record->name);
    put_comment(source, "", shape->record->description);
    put(source, "#define global %s %s\n", claim(source, "%1_SIZE", prefix, NULL),
        by_width(shape->targets, sizes));
    put(source, "#define global %s %s\n", claim(source, "%1_INTS", prefix, NULL),
        by_width(shape->targets, integers));
    EACH (const struct slot, slot, slots)
        write_slot(source, prefix, slot);
}

static void write_enum(struct source *source, const struct constants *constants)
{
    const struct enumeration *enumeration = constants->enumeration;
    put(source, "\n; enum %s\n", enumeration->name);
    for (size_t i = 0; i < enumeration->enumerator_count; i++) {
        int64_t values[TARGET_COUNT] = {0};
        bool fits = true;
        if (constants->first_forms[i] != i)
            continue;
        EACH_TARGET (t, source->targets) {
            int64_t value = enumerator_on(constants, i, t)->value;
            fits &= value >= INT32_MIN && value <= UINT32_MAX;
            values[t] = (int32_t)value;
        }
        put(source,
            fits ? "#define global %s %s\n" : "; %s needs over 32 bits; the low ones are %s\n",
            constants->names[i], by_width(source->targets, values));
    }
}

static void write_items(struct source *source, const void *subject)
{
    (void)subject;
    EACH (const struct constants, constants, source->enums)
        write_enum(source, constants);
    EACH (const struct shape, shape, source->defined)
        if (shape_stands_alone(source, shape))
            write_record(source, shape);
}

static void write_file(struct source *source)
{
    const char *items = captured(source, write_items, NULL);
    put_title(source, usage);
    if (strstr(items, "layout_64_or_32("))
        put(source, "\n#ifndef layout_64_or_32\n#define global ctype layout_64_or_32(%%1, %%2) "
                    "((%%2) + ((%%1) - (%%2)) * ((hspstat & $40000) != 0))\n#endif\n");
    put(source, "%s%s%s", strstr(items, "layout_bits(") ? bit_helpers : "",
        strstr(items, "layout_float(") || strstr(items, "layout_double(") ? real_helpers : "",
        items);
}

const struct language hsp_language = {
    .comment = "; %1",
    .naming = {.comparison = CASE_IGNORED,
               .forbidden_globals = hsp_words,
               .adapt = hsp_name,
               .unit = "bits",
               .padding = "pad"},
    .rules = {.promotes_anonymous = true, .inlines_anonymous = true, .knows_only_width = true},
    .write = write_file,
};
