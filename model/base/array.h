/* Growing arrays. */
#ifndef GP_MODEL_BASE_ARRAY_H
#define GP_MODEL_BASE_ARRAY_H

#include <stddef.h>

/* Returns `items` with room for one more than `count`, perhaps moved; or NULL, with it intact. */
void *gp_array_room(void *items, size_t count, size_t *capacity, size_t item_bytes);

#endif
