/* Reading and writing JSON, over json-c. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include "common/common.h"

#include <json-c/json.h>

/**
 * Reads a UTF-8 file that holds an object. It may have a BOM, comments, trailing commas and text
 * after the object. An integer past 64 bits becomes a double, and a repeated key is an error.
 *
 * The caller releases the result with json_object_put(). NULL after reporting file:line:column.
 */
json_object *json_read_file(const char *path);

/** The value on one line. Valid until the value is next turned into text. */
const char *json_text(json_object *value);

/* Building a report. A container takes over what is put in it; NULL text gives null. */
void json_put(json_object *object, const char *key, json_object *value);
void json_put_text(json_object *object, const char *key, const char *text);
void json_put_number(json_object *object, const char *key, uint64_t number);
void json_put_bool(json_object *object, const char *key, bool value);
void json_append(json_object *array, json_object *value);
json_object *json_numbers(const uint32_t *numbers, uint32_t count);

/** Prints the value to stdout and releases it. */
void json_print(json_object *value);

#endif
