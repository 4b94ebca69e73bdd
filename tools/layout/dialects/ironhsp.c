/*
 * IronHSP's #defstruct, from its design document and its own include files. No build has checked
 * it, so every field carries the offset that it must have.
 */
#include "dialects/hsp.h"
#include "dialects/text.h"

static const char *place_text(const struct source *source, const struct member *member)
{
    if (member->field)
        return offsets_text(source, member->field);
    return member->bitfields ? offsets_text(source, member->bitfields->field)
                             : number_text(member->offset);
}

static void write_member(struct source *source, const struct member *member)
{
    if (member->kind == MEMBER_ABSENT) {
        put_member(source, "\t", member, "");
        return;
    }
    uint64_t count = 0;
    const char *element = flat_element_text(source, member, &count);
    const char *text = element ? fill("%1 %2 %3", element, member->name, number_text(count))
                               : fill("%1 %2", member_type_text(source, member), member->name);
    put_comment(source, "\t", member->field ? member->field->description : NULL);
    put(source, "\t#field %s", text);
    put_comment(source, "\t",
                fill(member->field ? "%2 at %1" : "at %1", place_text(source, member),
                     member->field ? member->field->declared : NULL));
    EACH_BITFIELD (bits, member)
        put_comment(source, "\t\t",
                    pool_format("%s: %u bits from bit %u", bits->name, bits->field->bit_width,
                                bits->shift));
}

static void write_record(struct source *source, const void *subject)
{
    const struct shape *shape = subject;
    const struct plan *plan = enter_plan(source, shape);
    const char *kind = shape->record->kind == RECORD_UNION ? "union" : "struct";
    put(source, "#def%s global %s%s\n", kind, shape->name,
        plan->pack ? fill(", pack=%1", number_text(plan->pack)) : "");
    EACH_MEMBER (member, plan)
        write_member(source, member);
    put(source, "#end%s\n", kind);
}

static void write_enum(struct source *source, const void *subject)
{
    put_enumerators(source, subject, "", "#define global %1 (%2)");
}

static void write_file(struct source *source)
{
    put_title(source, "UNVERIFIED: no IronHSP compiler has seen this. Compare the offsets that it "
                      "gives with those in the comments.\nUse: stdim st, NAME : st->Field = 1");
    EACH (const struct constants, constants, source->enums) {
        put(source, "\n; enum %s\n", constants->name);
        put_constants(source, constants, write_enum);
    }
    EACH (const struct shape, shape, source->defined) {
        const char *sizes = "";
        EACH_TARGET (t, shape->targets)
            sizes = list_append(sizes, pool_format("%" PRIu64 " bytes on %s",
                                                   shape->record->size[t], target_infos[t].name));
        put(source, "\n");
        put_comment(source, "", shape->record->description);
        put(source, "; %s: %s\n", shape->record->name, sizes);
        put_shape(source, shape, write_record);
    }
}

const struct language ironhsp_language = {
    .comment = "; %1",
    .naming = {.comparison = CASE_IGNORED,
               .forbidden_globals = hsp_words,
               .adapt = hsp_name,
               .unit = "bits",
               .padding = "pad"},
    .rules = {.wide = WIDE_TO_8, .knows_only_width = true},
    .types = {.integers = {{"byte", "short", "int", "int64"}, {"byte", "short", "int", "int64"}},
              .pointer_integers = {"intptr", "intptr"},
              .floats = {"float", "double"},
              .boolean = "byte",
              .any_pointer = {"intptr", "intptr"},
              .array = "%1",
              .hexadecimal = "$%1",
              .has_no_enums = true},
    .branching = {.first = "%1\n",
                  .last = "#else\n",
                  .end = "#endif\n",
                  .is_64_bit = {"#ifndef _HSP64", "#ifdef _HSP64"}},
    .write = write_file,
};
