#include "model/base/array.h"

#include <stdlib.h>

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
