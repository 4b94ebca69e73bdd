#include "formats/json.h"

#include <errno.h>
#include <stdio.h>

/* json-c leaves out what it has no memory for, and only errno tells. An allocation that succeeds
 * may set that too, but then a second try has its room already. */
static const char *to_text(json_object *value, int style)
{
    const char *text = NULL;
    for (int tries = 0; !text && tries < 2; tries++) {
        errno = 0;
        text = json_object_to_json_string_ext(value, style | JSON_C_TO_STRING_NOSLASHESCAPE);
        if (errno == ENOMEM)
            text = NULL;
    }
    return allocated((void *)text);
}

const char *json_text(json_object *value)
{
    return to_text(value, JSON_C_TO_STRING_PLAIN);
}

void json_put(json_object *object, const char *key, json_object *value)
{
    allocated(json_object_object_add(object, key, value) == 0 ? object : NULL);
}

void json_put_text(json_object *object, const char *key, const char *text)
{
    json_put(object, key, text ? allocated(json_object_new_string(text)) : NULL);
}

void json_put_number(json_object *object, const char *key, uint64_t number)
{
    json_put(object, key, allocated(json_object_new_uint64(number)));
}

void json_put_bool(json_object *object, const char *key, bool value)
{
    json_put(object, key, allocated(json_object_new_boolean(value)));
}

void json_append(json_object *array, json_object *value)
{
    allocated(json_object_array_add(array, allocated(value)) == 0 ? array : NULL);
}

json_object *json_numbers(const uint32_t *numbers, uint32_t count)
{
    json_object *array = allocated(json_object_new_array());
    for (uint32_t i = 0; i < count; i++)
        json_append(array, json_object_new_uint64(numbers[i]));
    return array;
}

void json_print(json_object *value)
{
    puts(to_text(value, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED));
    json_object_put(value);
}
