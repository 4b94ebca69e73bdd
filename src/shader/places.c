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
        for (size_t i = 0; rank_of(*at) && i < places->count; i++) {
            drx_place *place = &places->items[i];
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
    return other->settled && other->set == wanted->set && other->binding == wanted->binding &&
           (!wanted->register_class || other->register_class != wanted->register_class ||
            other->register_index != wanted->register_index);
}

static bool is_taken(const drx_places *places, const drx_place *wanted)
{
    for (size_t i = 0; i < places->count; i++)
        if (clash(&places->items[i], wanted))
            return true;
    return false;
}

/* Bindings are mostly settled in rising order, so one sweep steps over a whole run of them. */
static void move_to_free_binding(const drx_places *places, drx_place *place)
{
    while (is_taken(places, place))
        for (size_t i = 0; i < places->count; i++)
            place->binding += clash(&places->items[i], place);
}

static void settle_class(drx_places *places, char register_class)
{
    for (size_t i = 0; i < places->count; i++) {
        drx_place *place = &places->items[i];
        if (place->settled || place->register_class != register_class)
            continue;
        if (is_taken(places, place))
            place->binding += CLASS_STEP * rank_of(register_class);
        move_to_free_binding(places, place);
        place->settled = true;
    }
}

drx_status drx_places_note(drx_spv *module, const drx_request *request, const char *declarations,
                           drx_places *places)
{
    DRX_SPV_EACH (op, module)
        if (drx_is_resource(op) &&
            !DRX_PUSH(*places, read_place(module, request, declarations, op->result)))
            return drx_fail_memory();
    read_notes(module, places);
    for (const char *letter = DRX_REGISTER_CLASSES; *letter; letter++)
        settle_class(places, *letter);
    for (size_t i = 0; i < places->count; i++) {
        const drx_place *place = &places->items[i];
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

const drx_place *drx_places_settle(drx_spv *module, drx_places *places, uint32_t variable)
{
    size_t i = 0;
    while (i < places->count && places->items[i].variable != variable)
        i++;
    if (i == places->count && !DRX_PUSH(*places, (drx_place){.variable = variable}))
        return NULL;
    drx_place *place = &places->items[i];
    if (!place->settled) {
        place->binding = 0;
        move_to_free_binding(places, place);
    }
    place->settled = true;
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
