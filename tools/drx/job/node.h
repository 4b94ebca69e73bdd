/* A value in a job file that knows its path, so that every message can name it.
 *
 * A reader gives false after reporting a value that is absent or of the wrong kind. For a value
 * that may be absent, ask first: `!node.json || node_bool(&node, &verbose)`. A null is absent.
 */
#ifndef CLI_NODE_H
#define CLI_NODE_H

#include "formats/json.h"
#include "formats/scalar.h"

/** A node points to its parent, which must outlive it. To keep a place, keep node_place(). */
struct node {
    json_object *json; /* NULL if absent */
    const struct node *parent;
    const char *key; /* NULL in an array; the file's name for the root */
    size_t index;
    bool is_word; /* a root made from the command line: its key is the place of all below it */
};

/** Such as "job.json: commands[2].bindings.InputTensor". */
const char *node_place(const struct node *node);

/** Reports an error at the node and gives false. */
#define node_fail(node, ...) fail(node_place(node), __VA_ARGS__)

/** Reports that the node is missing, or is not `wanted`, which is a phrase such as "a string". */
void node_report_wrong(const struct node *node, const char *wanted);
#define node_wrong(node, wanted) (node_report_wrong(node, wanted), false)

/** The member `key` of an object. Asking for a key is what makes it known. */
struct node node_member(const struct node *object, const char *key);

/** Warns, once, of each key that no reader asked for in the objects at or below the node. */
void node_warn_of_unknown_keys(const struct node *node);

/** Steps through an array's or object's children, starting from a zeroed iterator. */
struct node_iterator {
    struct node node;
    struct json_object_iterator entry;
};
bool node_next(const struct node *container, struct node_iterator *iterator);

/** The number of children of an array or object. */
size_t node_count(const struct node *container);

/** A string's own text, any other value as JSON, and "" for one that is absent. */
const char *node_text(const struct node *node);

bool node_is(const struct node *node, json_type type);
bool node_object(const struct node *node);
bool node_array(const struct node *node);
bool node_bool(const struct node *node, bool *out);
bool node_string(const struct node *node, const char **out);
bool node_u32(const struct node *node, uint32_t *out);
bool node_u64(const struct node *node, uint64_t *out);
bool node_float(const struct node *node, float *out);
bool node_u32_array(const struct node *node, uint32_t **out, uint32_t *count);

/** A number that fits `type`. For a float type, also "NaN", "Inf" and "-Inf". */
bool node_scalar(const struct node *node, const struct scalar_type *type, uint64_t *bits);

/** An enumerator's name, with or without its prefix; for flags, also an array of them. */
bool node_enum(const struct node *node, const drx_enum_info *info, uint32_t *out);

/** A DML_TENSOR_DATA_TYPE of whole bytes. UNKNOWN gives NULL. */
bool node_scalar_type(const struct node *node, const struct scalar_type **out);

/** A DXGI_FORMAT's name, with or without its prefix. */
bool node_format(const struct node *node, drx_format *out);

/** The member `key` of an object, where absence leaves `*out` alone. */
bool node_optional_u32(const struct node *object, const char *key, uint32_t *out);

/** A file's path, with slashes for backslashes. */
bool node_path(const struct node *node, const char **out);

#endif
