/* Building JSON. Each function takes over the references that it is given, and returns NULL if any
 * is NULL or memory runs out, so a failure needs checking only once, at the top. */
#ifndef GP_MODEL_IO_JSON_H
#define GP_MODEL_IO_JSON_H

#include <jansson.h>

json_t *gp_json_append(json_t *array, json_t *item);

/* `object` with the members of `more`. */
json_t *gp_json_merge(json_t *object, json_t *more);

/* A string of users' text, which need not be valid UTF-8. */
json_t *gp_json_text(const char *text);

/* The same, but null for empty text or none. */
json_t *gp_json_text_or_null(const char *text);

#endif
