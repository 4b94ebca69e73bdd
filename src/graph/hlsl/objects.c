#include "graph/hlsl/objects.h"

static const drx_node_object objects[] = {
    {"DispatchNodeInputRecord", DRX_ROLE_INPUT, true, DRX_USE_READ},
    {"GroupNodeInputRecords", DRX_ROLE_INPUT, true, DRX_USE_READ},
    {"ThreadNodeInputRecord", DRX_ROLE_INPUT, true, DRX_USE_READ},
    {"RWDispatchNodeInputRecord", DRX_ROLE_INPUT, true, DRX_USE_COHERENT},
    {"RWGroupNodeInputRecords", DRX_ROLE_INPUT, true, DRX_USE_COHERENT},
    {"RWThreadNodeInputRecord", DRX_ROLE_INPUT, true, DRX_USE_WRITE},
    {"EmptyNodeInput", DRX_ROLE_INPUT, false, DRX_USE_READ},
    {"GroupNodeOutputRecords", DRX_ROLE_OUTPUT_RECORDS, true, DRX_USE_WRITE},
    {"ThreadNodeOutputRecords", DRX_ROLE_OUTPUT_RECORDS, true, DRX_USE_WRITE},
    {"NodeOutput", DRX_ROLE_OUTPUT, true, DRX_USE_WRITE},
    {"EmptyNodeOutput", DRX_ROLE_OUTPUT, false, DRX_USE_WRITE},
    {"NodeOutputArray", DRX_ROLE_OUTPUT_ARRAY, true, DRX_USE_WRITE},
    {"EmptyNodeOutputArray", DRX_ROLE_OUTPUT_ARRAY, false, DRX_USE_WRITE},
};

const drx_node_object *drx_node_object_named(drx_span name)
{
    for (size_t i = 0; i < DRX_COUNT(objects); i++)
        if (drx_span_is(name, objects[i].name))
            return &objects[i];
    return NULL;
}

const drx_node_object *drx_node_object_of(drx_span type, drx_span *record)
{
    *record = (drx_span){"", 0};
    const char *end = type.start + type.length,
               *open = memchr(type.start, '<', (size_t)type.length);
    if (!open)
        return drx_node_object_named(type);
    if (*--end != '>') /* an array */
        return NULL;
    while (end[-1] == ' ')
        end--;
    *record = (drx_span){open + 1, (int)(end - open - 1)};
    return drx_node_object_named((drx_span){type.start, (int)(open - type.start)});
}

static bool skip_word(drx_span *type, const char *word)
{
    int length = (int)strlen(word);
    if (type->length <= length || !drx_starts_with(type->start, word))
        return false;
    *type = (drx_span){type->start + length, type->length - length};
    return true;
}

/* An inout parameter's type is "T &__restrict". */
static drx_span unqualified(drx_span type)
{
    while (skip_word(&type, "const ") || skip_word(&type, "globallycoherent ") ||
           skip_word(&type, "struct "))
        continue;
    const char *reference = memchr(type.start, '&', (size_t)type.length);
    if (reference && reference > type.start)
        type.length = (int)(reference - 1 - type.start);
    return type;
}

drx_span drx_type_of(const drx_syntax *node)
{
    const char *rest = node->rest;
    return unqualified(drx_syntax_take_quoted(&rest));
}

drx_span drx_written_type_of(const drx_syntax *node)
{
    const char *quote = node->rest + strcspn(node->rest, "'\n");
    if (*quote != '\'')
        return (drx_span){"", 0};
    return unqualified((drx_span){quote + 1, (int)strcspn(quote + 1, "'\n")});
}
