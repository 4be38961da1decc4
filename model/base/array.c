#include "model/base/array.h"

#include <stdlib.h>
#include <string.h>

void *gp_array_room(void *items, size_t count, size_t *capacity, size_t item_bytes)
{
    if (count < *capacity)
        return items;
    const size_t larger = count < 8 ? 16 : 2 * count;
    void *moved = reallocarray(items, larger, item_bytes);
    if (moved)
        *capacity = larger;
    return moved;
}

gp_status gp_array_grow(void *items_address, size_t count, size_t *capacity, size_t item_bytes,
                        gp_error *error)
{
    void *items; /* copied, since the caller's pointer is of another type */
    memcpy((void *)&items, items_address, sizeof items);
    if (!(items = gp_array_room(items, count, capacity, item_bytes)))
        return GP_NO_MEMORY(error);
    memcpy(items_address, (void *)&items, sizeof items);
    return GP_OK;
}
