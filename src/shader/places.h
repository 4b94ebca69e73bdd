/* The set and binding that each resource has in the object that users get.
 *
 * The passes number resources by their index, which is what a kernel needs. Stages that share a
 * descriptor layout need the source's numbers instead, so those are noted before reflection and put
 * back after the passes. */
#ifndef DRX_SHADER_PLACES_H
#define DRX_SHADER_PLACES_H

#include "shader/backend.h"
#include "shader/spirv.h"

typedef struct drx_place {
    uint32_t variable;
    uint32_t set, binding;
    bool settled;        /* whether the binding is final */
    char register_class; /* 0 where there is no register */
    uint32_t register_index, register_space;
    size_t next; /* in its list of settled places */
} drx_place;

/* Empty when zeroed. */
typedef struct drx_places {
    DRX_ARRAY(drx_place) all;
    size_t settled[1021]; /* lists by a hash of set and binding; each link is an index plus 1 */
    size_t last_found;
    uint32_t searched_set, first_free; /* in that set, all lower bindings are taken */
} drx_places;

/* Notes the places, and leaves each known register in the module as reflection expects it.
 * `declarations` is as in drx_result. The caller frees `all.items`, whatever the outcome. */
drx_status drx_places_note(drx_spv *module, const drx_request *request, const char *declarations,
                           drx_places *places);

/* Gives a variable its place, a free one if it has none yet, and returns it; NULL for lack of
 * memory. */
const drx_place *drx_places_settle(drx_spv *module, drx_places *places, uint32_t variable);

/* Settles all the others, and records the registers in the module for a later drx_places_note(). */
drx_status drx_places_finish(drx_spv *module, drx_places *places);

/* Looks in preprocessed HLSL for a resource's register, and for whether an attribute binds it. */
void drx_declaration_find(const char *declarations, const char *name, drx_place *place);

#endif
