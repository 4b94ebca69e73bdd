#include "ml/move/walk.h"

#include "ml/move/launch.h"

extern const char drx_glsl_move_places[], drx_glsl_move_walk[];

drx_walk drx_walk_copy(const drx_tensor *from, const drx_tensor *to)
{
    drx_walk walk = {.from = from, .to = to};
    for (uint32_t d = 0; d < to->rank; d++)
        drx_walk_add(&walk, (drx_walk_dimension){.size = to->sizes[d],
                                                 .from = from ? from->strides[d] : 0,
                                                 .to = to->strides[d]});
    return walk;
}

void drx_walk_turn_round(drx_walk *walk)
{
    const drx_walk was = *walk;
    walk->from = was.to;
    walk->to = was.from;
    walk->from_start = was.to_start;
    walk->to_start = was.from_start;
    for (uint32_t d = 0; d < was.rank; d++) {
        walk->dimensions[d].from = was.dimensions[d].to;
        walk->dimensions[d].to = was.dimensions[d].from;
    }
}

static bool scatters(const drx_walk *walk)
{
    return walk->lookup == DRX_LOOKUP_SCATTER || walk->lookup == DRX_LOOKUP_NUMBER;
}

/* Orders the dimensions as they lie in the tensor whose places are known in advance. */
static void sort(drx_walk *walk)
{
    drx_walk_dimension *all = walk->dimensions;
    for (uint32_t next = 1; next < walk->rank; next++) {
        drx_walk_dimension moving = all[next];
        uint32_t at = next;
        for (; at > 0; at--) {
            if (scatters(walk) ? all[at - 1].from >= moving.from : all[at - 1].to >= moving.to)
                break;
            all[at] = all[at - 1];
        }
        all[at] = moving;
    }
}

static bool continues(const drx_walk_dimension *outer, const drx_walk_dimension *inner)
{
    return outer->mapped == inner->mapped && outer->from == inner->from * inner->size &&
           outer->to == inner->to * inner->size && outer->index == inner->index * inner->size;
}

static void merge(drx_walk *walk)
{
    uint32_t rank = 0;
    for (uint32_t d = 0; d < walk->rank; d++) {
        drx_walk_dimension next = walk->dimensions[d];
        if (next.size == 1)
            continue;
        if (rank && continues(&walk->dimensions[rank - 1], &next))
            next.size *= walk->dimensions[--rank].size;
        walk->dimensions[rank++] = next;
    }
    walk->rank = rank;
}

/* The most elements, within 16 bytes, that every access can take at once. `mapped` has a bit for
 * each mapped dimension of the source. */
static uint32_t widest_unit(const drx_walk *walk, uint32_t mapped, uint32_t bytes)
{
    if (!walk->rank || walk->lookup == DRX_LOOKUP_NUMBER)
        return 1;
    const drx_walk_dimension *inner = &walk->dimensions[walk->rank - 1];
    if (inner->mapped || inner->index || inner->to != 1 || (walk->from && inner->from != 1))
        return 1;

    uint32_t multiples = 16 / bytes | inner->size | walk->from_start | walk->to_start;
    multiples |= (uint32_t)(walk->to->offset / bytes);
    for (const drx_walk_dimension *outer = walk->dimensions; outer < inner; outer++)
        multiples |= outer->to | (outer->mapped ? 0 : outer->from);
    if (walk->from) {
        multiples |= (uint32_t)(walk->from->offset / bytes);
        for (uint32_t d = 0; d < walk->from->rank; d++)
            multiples |= mapped >> d & 1 ? walk->from->strides[d] : 0;
        for (uint32_t i = 0; i < walk->tuple; i++)
            multiples |= (scatters(walk) ? walk->to : walk->from)->strides[walk->axis + i];
    }
    uint32_t lanes = multiples & (~multiples + 1);
    return lanes * bytes < 4 ? 1 : lanes;
}

static void print_steps(drx_text *text, const drx_walk *walk)
{
    for (uint32_t d = walk->rank; d-- > 0;) {
        const drx_walk_dimension *step = &walk->dimensions[d];
        if (d)
            drx_text_printf(text, "    i = item %% %" PRIu32 "u; item /= %" PRIu32 "u;", step->size,
                            step->size);
        else
            drx_text_puts(text, "    i = item;");
        if (step->mapped)
            drx_text_printf(text, " coordinate%" PRIu32, step->mapped - 1);
        else
            drx_text_puts(text, " from");
        drx_text_printf(
            text, " += i * %" PRIu32 "u; to += i * %" PRIu32 "u; index += i * %" PRIu32 "u;\n",
            step->from, step->to, step->index);
    }
}

static void print_mapping(drx_text *text, const drx_walk *walk, uint32_t d)
{
    drx_text_printf(text, "    from += x_stride(%" PRIu32 ") * ", d);
    if (walk->lookup == DRX_LOOKUP_LENGTH)
        drx_text_printf(text, "reversed(coordinate%" PRIu32 ", index, x_size(%" PRIu32 "));\n", d,
                        d);
    else
        drx_text_printf(
            text, "unpadded(coordinate%" PRIu32 ", %" PRIu32 "u, x_size(%" PRIu32 "), readable);\n",
            d, walk->before[d], d);
}

static void print_locate(drx_text *text, const drx_walk *walk, uint32_t mapped)
{
    drx_text_printf(text,
                    "void locate(uint item, out uint from, out uint to, inout bool readable,\n"
                    "            inout bool writable) {\n"
                    "    uint i, index = 0u; bool in_range = true;\n"
                    "    from = %" PRIu32 "u; to = %" PRIu32 "u;\n",
                    walk->from_start, walk->to_start);
    for (uint32_t d = 0; d < DRX_MAX_RANK; d++)
        if (mapped >> d & 1)
            drx_text_printf(text, "    uint coordinate%" PRIu32 " = 0u;\n", d);
    print_steps(text, walk);
    for (uint32_t d = 0; d < DRX_MAX_RANK; d++)
        if (mapped >> d & 1)
            print_mapping(text, walk, d);
    const char *side = scatters(walk) ? "y" : "x";
    for (uint32_t i = 0; i < walk->tuple; i++)
        drx_text_printf(text,
                        "    %s += %s_stride(%" PRIu32 ") * look_up(index + %" PRIu32
                        "u, %s_size(%" PRIu32 "), in_range);\n",
                        scatters(walk) ? "to" : "from", side, walk->axis + i,
                        i * walk->tuple_stride, side, walk->axis + i);
    if (walk->lookup == DRX_LOOKUP_NUMBER)
        drx_text_puts(text, "    to = y_offset(look_up(index, y_COUNT, in_range));\n");
    drx_text_puts(text, scatters(walk) ? "    writable = writable && in_range;\n}\n" : "}\n");
}

static void print_unit(drx_text *text, const drx_walk *walk, uint32_t bytes, uint32_t lanes)
{
    uint64_t fill = walk->fill;
    for (uint32_t filled = bytes; filled < DRX_MIN(bytes * lanes, 8); filled *= 2)
        fill |= fill << 8 * filled;
    drx_text_printf(text, "#define UNIT_BYTES %" PRIu32 "\n#define PADDING %d\n", bytes * lanes,
                    (int)walk->padding);
    drx_glsl_define(text, "FILL_LOW", (uint32_t)fill);
    drx_glsl_define(text, "FILL_HIGH", (uint32_t)(fill >> 32));
}

drx_status drx_walk_plan(drx_planner *planner, drx_walk walk)
{
    uint32_t mapped = 0, count = 1;
    for (uint32_t d = 0; d < walk.rank; d++) {
        mapped |= 1U << walk.dimensions[d].mapped >> 1;
        count *= walk.dimensions[d].size;
    }
    sort(&walk);
    merge(&walk);
    uint32_t bytes = drx_data_type_get(walk.to->data_type)->bits / 8;
    uint32_t lanes = widest_unit(&walk, mapped, bytes);
    if (walk.rank && lanes > 1) {
        drx_walk_dimension *inner = &walk.dimensions[walk.rank - 1];
        *inner = (drx_walk_dimension){.size = inner->size / lanes, .from = lanes, .to = lanes};
    }

    drx_glsl glsl = {.planner = planner};
    drx_glsl_tensor(&glsl, "x", walk.from, DRX_ACCESS_READ | DRX_GLSL_BITS);
    drx_glsl_tensor(&glsl, "indices", walk.indices, DRX_ACCESS_READ | DRX_GLSL_BITS);
    drx_glsl_tensor(&glsl, "y", walk.to, DRX_ACCESS_WRITE | DRX_GLSL_BITS);
    /* 32 bytes in flight for each thread, in at most 8 loads. */
    uint32_t groups = drx_move_frame(&glsl, count / lanes, 1, DRX_MIN(32 / (bytes * lanes), 8));
    print_unit(&glsl.text, &walk, bytes, lanes);
    drx_text_puts(&glsl.text, drx_glsl_move_places);
    print_locate(&glsl.text, &walk, mapped);
    drx_text_puts(&glsl.text, drx_glsl_move_walk);
    return drx_glsl_dispatch(&glsl, lanes > 1 ? "move_vectors" : "move_elements", groups, 0);
}
