/* Growing arrays. */
#ifndef GP_MODEL_BASE_ARRAY_H
#define GP_MODEL_BASE_ARRAY_H

#include "model/base/status.h"

/* Makes room in the array `items` for one more than `count`. It may move, or fail and stay. */
#define GP_ARRAY_GROW(items, count, capacity, error)                                               \
    gp_array_grow((void *)&(items), count, &(capacity), sizeof(__typeof__(*(items))), error)
gp_status gp_array_grow(void *items_address, size_t count, size_t *capacity, size_t item_bytes,
                        gp_error *error);

#endif
