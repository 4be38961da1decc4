#include "model/io/json.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "model/text/utf8.h"

static json_t *unless_failed(json_t *value, int failed)
{
    if (!failed)
        return value;
    json_decref(value);
    return NULL;
}

json_t *gp_json_append(json_t *array, json_t *item)
{
    return unless_failed(array, json_array_append_new(array, item));
}

json_t *gp_json_merge(json_t *object, json_t *more)
{
    return unless_failed(object, json_object_update_new(object, more));
}

json_t *gp_json_text(const char *text)
{
    if (gp_is_utf8(text))
        return json_string_nocheck(text);
    char *ascii = strdup(text);
    for (char *letter = ascii; letter && *letter; letter++)
        if (!isascii(*letter))
            *letter = '?';
    json_t *string = json_string(ascii);
    free(ascii);
    return string;
}

json_t *gp_json_text_or_null(const char *text)
{
    return text && *text ? gp_json_text(text) : json_null();
}
