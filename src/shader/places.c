#include "shader/places.h"

#include "base/error.h"
#include "shader/reflect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A register whose number is taken moves up by this much times its class's rank. */
enum { CLASS_STEP = 1000, GENERATOR_DXC = 14, MAX_NOTE_WORDS = 24 };

/* An OpModuleProcessed of this, then the set, binding, register and space: "0 2003 t3 0". */
#define NOTE "directrix register "

static uint32_t rank_of(char register_class)
{
    const char *found = register_class ? strchr(DRX_REGISTER_CLASSES, register_class) : NULL;
    return found ? (uint32_t)(found - DRX_REGISTER_CLASSES) + 1 : 0;
}

static uint32_t take_number(const char **at)
{
    char *end = NULL;
    uint32_t number = (uint32_t)strtoul(*at, &end, 10);
    *at = end + (*end == ' ');
    return number;
}

static void read_notes(const drx_spv *module, drx_places *places)
{
    DRX_SPV_EACH (op, module) {
        const char *at = op->opcode == SpvOpModuleProcessed ? drx_spv_string(op, 1) : "";
        if (strncmp(at, NOTE, strlen(NOTE)) != 0)
            continue;
        at += strlen(NOTE);
        uint32_t set = take_number(&at), binding = take_number(&at);
        for (size_t i = 0; rank_of(*at) && i < places->all.count; i++) {
            drx_place *place = &places->all.items[i];
            if (place->set != set || place->binding != binding || place->register_class)
                continue;
            place->register_class = *at++;
            place->register_index = take_number(&at);
            place->register_space = take_number(&at);
            break;
        }
        drx_spv_remove(op);
    }
}

static drx_place read_place(const drx_spv *module, const drx_request *request,
                            const char *declarations, uint32_t variable)
{
    const drx_spv_op *set = drx_spv_decoration(module, variable, SpvDecorationDescriptorSet);
    const drx_spv_op *binding = drx_spv_decoration(module, variable, SpvDecorationBinding);
    drx_place place = {
        .variable = variable, .set = drx_spv_word(set, 3), .binding = drx_spv_word(binding, 3)};
    uint32_t rank = place.binding >> DRX_REGISTER_BITS;
    if (module->generator >> 16 == GENERATOR_DXC && rank >= 1 &&
        rank <= strlen(DRX_REGISTER_CLASSES)) {
        place.register_class = DRX_REGISTER_CLASSES[rank - 1];
        place.register_index = place.binding -= rank << DRX_REGISTER_BITS;
        place.register_space = place.set;
        return place;
    }
    drx_declaration_find(declarations, drx_spv_name(module, variable), &place);
    if (request->language != DRX_LANGUAGE_HLSL || drx_request_places_bindings(request))
        place.settled = drx_spv_found(binding);
    return place;
}

/* Resources that share a register, as those of different entry points may, share a binding. */
static bool clash(const drx_place *other, const drx_place *wanted)
{
    return other->set == wanted->set && other->binding == wanted->binding &&
           (!wanted->register_class || other->register_class != wanted->register_class ||
            other->register_index != wanted->register_index);
}

static size_t *list_of(drx_places *places, const drx_place *place)
{
    return &places->settled[((uint64_t)place->set * 61 + place->binding) %
                            DRX_COUNT(places->settled)];
}

static bool is_taken(drx_places *places, const drx_place *wanted)
{
    for (size_t i = *list_of(places, wanted); i; i = places->all.items[i - 1].next)
        if (clash(&places->all.items[i - 1], wanted))
            return true;
    return false;
}

static void take(drx_places *places, drx_place *place)
{
    size_t *list = list_of(places, place);
    place->settled = true;
    place->next = *list;
    *list = (size_t)(place - places->all.items) + 1;
}

static void take_next_free(drx_places *places, drx_place *place)
{
    while (is_taken(places, place))
        place->binding++;
    take(places, place);
}

static void settle_class(drx_places *places, char register_class)
{
    for (size_t i = 0; i < places->all.count; i++) {
        drx_place *place = &places->all.items[i];
        if (place->settled || place->register_class != register_class)
            continue;
        if (is_taken(places, place))
            place->binding += CLASS_STEP * rank_of(register_class);
        take_next_free(places, place);
    }
}

drx_status drx_places_note(drx_spv *module, const drx_request *request, const char *declarations,
                           drx_places *places)
{
    DRX_SPV_EACH (op, module)
        if (drx_is_resource(op) &&
            !DRX_PUSH(places->all, read_place(module, request, declarations, op->result)))
            return drx_fail_memory();
    read_notes(module, places);
    for (size_t i = 0; i < places->all.count; i++)
        if (places->all.items[i].settled)
            take(places, &places->all.items[i]);
    for (const char *letter = DRX_REGISTER_CLASSES; *letter; letter++)
        settle_class(places, *letter);
    for (size_t i = 0; i < places->all.count; i++) {
        const drx_place *place = &places->all.items[i];
        if (!place->register_class)
            continue;
        drx_spv_decorate(module, place->variable, SpvDecorationDescriptorSet,
                         place->register_space);
        drx_spv_decorate(module, place->variable, SpvDecorationBinding,
                         (rank_of(place->register_class) << DRX_REGISTER_BITS) +
                             place->register_index);
    }
    return DRX_OK;
}

/* Variables are mostly asked for in the module's order, so the search starts at the last one. */
static drx_place *find_or_add(drx_places *places, uint32_t variable)
{
    const size_t count = places->all.count;
    for (size_t i = 0; i < count; i++) {
        if (places->all.items[places->last_found].variable == variable)
            return &places->all.items[places->last_found];
        places->last_found = (places->last_found + 1) % count;
    }
    return DRX_PUSH(places->all, (drx_place){.variable = variable}) ? &places->all.items[count]
                                                                    : NULL;
}

const drx_place *drx_places_settle(drx_spv *module, drx_places *places, uint32_t variable)
{
    drx_place *place = find_or_add(places, variable);
    if (!place)
        return NULL;
    if (!place->settled) {
        place->binding = place->set == places->searched_set ? places->first_free : 0;
        take_next_free(places, place);
        places->searched_set = place->set;
        places->first_free = place->binding;
    }
    drx_spv_decorate(module, variable, SpvDecorationDescriptorSet, place->set);
    drx_spv_decorate(module, variable, SpvDecorationBinding, place->binding);
    return place;
}

static bool is_decoration(SpvOp opcode)
{
    return opcode == SpvOpDecorate || opcode == SpvOpMemberDecorate || opcode == SpvOpDecorateId ||
           opcode == SpvOpDecorateString || opcode == SpvOpMemberDecorateString;
}

static void add_note(drx_spv *module, const drx_place *place)
{
    drx_spv_op *first = module->first;
    while (first && !is_decoration(first->opcode))
        first = first->next;
    uint32_t words[MAX_NOTE_WORDS] = {0};
    int length =
        snprintf((char *)words, sizeof words, NOTE "%" PRIu32 " %" PRIu32 " %c%" PRIu32 " %" PRIu32,
                 place->set, place->binding, place->register_class, place->register_index,
                 place->register_space);
    drx_spv_insert(module, first, SpvOpModuleProcessed, words, (uint32_t)length / 4 + 1);
}

drx_status drx_places_finish(drx_spv *module, drx_places *places)
{
    const uint32_t first_with_notes = 0x10100; /* SPIR-V 1.1 */
    DRX_SPV_EACH (op, module) {
        if (!drx_is_resource(op))
            continue;
        const drx_place *place = drx_places_settle(module, places, op->result);
        if (!place)
            return drx_fail_memory();
        if (place->register_class && module->version >= first_with_notes)
            add_note(module, place);
    }
    return DRX_OK;
}
