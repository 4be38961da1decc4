#include "model/text/utf8.h"

#include <jansson.h>

/* Jansson checks each string that it makes, whatever the locale. */
bool gp_is_utf8(const char *text)
{
    json_t *checked = json_string(text);
    const bool is_valid = checked != NULL;
    json_decref(checked);
    return is_valid;
}
