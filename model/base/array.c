#include "model/base/array.h"

#include <stdlib.h>
#include <string.h>

gp_status gp_array_grow(void *items_address, size_t count, size_t *capacity, size_t item_bytes,
                        gp_error *error)
{
    if (count < *capacity)
        return GP_OK;
    const size_t larger = count < 8 ? 16 : 2 * count;
    void *items; /* copied, since the caller's pointer is of another type */
    memcpy((void *)&items, items_address, sizeof items);
    if (!(items = reallocarray(items, larger, item_bytes)))
        return GP_NO_MEMORY(error);
    memcpy(items_address, (void *)&items, sizeof items);
    *capacity = larger;
    return GP_OK;
}
