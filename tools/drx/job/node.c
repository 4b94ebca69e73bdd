/* Walking a job's JSON. The keys that were asked of an object are kept in its user data. */
#include "job/node.h"

#include <string.h>

enum { MAX_QUOTED_VALUE = 60 };

static const char *path_step(const struct node *node)
{
    if (!node->key)
        return pool_format("[%zu]", node->index);
    if (!*node->key || strpbrk(node->key, ".[]: "))
        return pool_format("[\"%s\"]", node->key);
    return pool_format(".%s", node->key);
}

const char *node_place(const struct node *node)
{
    const char *path = "";
    for (; node->parent; node = node->parent)
        path = pool_format("%s%s", path_step(node), path);
    return *path && !node->is_word ? pool_format("%s: %s", node->key, skip_prefix(path, "."))
                                   : node->key;
}

static json_object *known_keys(const struct node *node)
{
    return node_is(node, json_type_object) ? json_object_get_userdata(node->json) : NULL;
}

static bool is_known(const struct node *object, const char *key)
{
    return json_object_object_get_ex(known_keys(object), key, NULL);
}

static void release_known_keys(json_object *object, void *keys)
{
    (void)object;
    json_object_put(keys);
}

struct node node_member(const struct node *object, const char *key)
{
    struct node member = {.parent = object, .key = key};
    if (!node_is(object, json_type_object))
        return member;
    if (!known_keys(object))
        json_object_set_userdata(object->json, allocated(json_object_new_object()),
                                 release_known_keys);
    json_put(known_keys(object), key, NULL);
    json_object_object_get_ex(object->json, key, &member.json);
    return member;
}

size_t node_count(const struct node *container)
{
    if (node_is(container, json_type_object))
        return (size_t)json_object_object_length(container->json);
    return node_is(container, json_type_array) ? json_object_array_length(container->json) : 0;
}

bool node_next(const struct node *container, struct node_iterator *iterator)
{
    size_t index = iterator->node.parent ? iterator->node.index + 1 : 0;
    if (index >= node_count(container))
        return false;

    iterator->node = (struct node){.parent = container, .index = index};
    if (node_is(container, json_type_array)) {
        iterator->node.json = json_object_array_get_idx(container->json, index);
        return true;
    }
    if (index)
        json_object_iter_next(&iterator->entry);
    else
        iterator->entry = json_object_iter_begin(container->json);
    iterator->node.key = json_object_iter_peek_name(&iterator->entry);
    iterator->node.json = json_object_iter_peek_value(&iterator->entry);
    return true;
}

static void warn_of_key(const struct node *member)
{
    struct node known = {.json = known_keys(member->parent)};
    struct suggestion suggestion = {.typed = member->key};
    for (struct node_iterator key = {0}; node_next(&known, &key);) {
        if (!json_object_object_get_ex(member->parent->json, key.node.key, NULL))
            suggestion_offer(&suggestion, key.node.key);
    }
    warn(node_place(member), "this key has no effect here%s", suggestion_text(&suggestion));
    json_put(known.json, member->key, NULL);
}

void node_warn_of_unknown_keys(const struct node *node)
{
    for (struct node_iterator child = {0}; node_next(node, &child);) {
        if (known_keys(node) && !is_known(node, child.node.key))
            warn_of_key(&child.node);
        else
            node_warn_of_unknown_keys(&child.node);
    }
}

/* A key that is missing is often there, misspelt. */
static const char *misspelling_of(const struct node *missing)
{
    struct suggestion suggestion = {.typed = missing->key};
    for (struct node_iterator other = {0}; node_next(missing->parent, &other);) {
        if (other.node.key && !is_known(missing->parent, other.node.key))
            suggestion_offer(&suggestion, other.node.key);
    }
    return suggestion.best ? pool_format(" (is '%s' meant to be it?)", suggestion.best) : "";
}

void node_report_wrong(const struct node *node, const char *wanted)
{
    if (node->key && node->parent &&
        !json_object_object_get_ex(node->parent->json, node->key, NULL)) {
        report(node_place(node), "is missing%s; it must be %s", misspelling_of(node), wanted);
        return;
    }
    const char *found = json_text(node->json);
    if (strlen(found) > MAX_QUOTED_VALUE)
        found = pool_format("this %s", json_type_to_name(json_object_get_type(node->json)));
    report(node_place(node), "must be %s, not %s", wanted, found);
}

const char *node_text(const struct node *node)
{
    if (node_is(node, json_type_string))
        return json_object_get_string(node->json);
    return node->json ? json_text(node->json) : "";
}

bool node_is(const struct node *node, json_type type)
{
    return json_object_is_type(node->json, type);
}

bool node_object(const struct node *node)
{
    return node_is(node, json_type_object) || node_wrong(node, "an object");
}

bool node_array(const struct node *node)
{
    return node_is(node, json_type_array) || node_wrong(node, "an array");
}
