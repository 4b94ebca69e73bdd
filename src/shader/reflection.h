/* The parts of a reflection that hang off its infos, the same for SPIR-V and DXIL. */
#ifndef DRX_SHADER_REFLECTION_H
#define DRX_SHADER_REFLECTION_H

#include "base/memory.h"

#include <directrix/reflection.h>

#include <stdatomic.h>

/* Of structures within structures, and of an array's dimensions. */
enum { DRX_MAX_NESTING = 64 };

/* Each starts with its info, so that the public pointer leads back to it. */
typedef struct drx_member {
    drx_member_info info;
    struct drx_member *members;
    /* Where SPIR-V declares it: the structure and index that its decorations name, and its type. */
    uint32_t holder, index, type;
} drx_member;

typedef struct drx_entry {
    drx_entry_info info;
    drx_parameter_info *inputs, *outputs;
} drx_entry;

/* Empty when zeroed. */
typedef struct drx_details {
    drx_arena arena; /* the entries, constants, members and parameters, and their strings */
    drx_entry *entries;
    drx_constant_info *constants;
    bool from_dxil;
    _Atomic(char *) json; /* made on first use */
} drx_details;

/* Moves `from` into `to`, where a sole entry point takes its figures from `info`. */
void drx_details_move(drx_details *to, drx_details *from, const drx_shader_info *info);
void drx_details_free(drx_details *details);

const drx_details *drx_shader_details(const drx_shader *shader);

/* Sets the shape, and the type's name, from the scalar, rows and columns. */
drx_status drx_member_name_type(drx_member_info *info, bool is_matrix, drx_arena *arena);

/* The elements in all of an array's dimensions; 1 for anything else. */
uint64_t drx_member_elements(const drx_member_info *info);

typedef DRX_ARRAY(drx_parameter_info) drx_parameter_list;

/* Sets the semantic from its first `length` bytes, and with it `system_value`. */
drx_status drx_parameter_set_semantic(drx_parameter_info *info, const char *semantic, size_t length,
                                      drx_arena *arena);

/* Copies the lists into the arena. */
drx_status drx_entry_set_parameters(drx_entry *entry, const drx_parameter_list *inputs,
                                    const drx_parameter_list *outputs, drx_arena *arena);

#endif
