#include "calibrate/hardware/short_list.h"

#include <string.h>

enum { ROOM_FOR_COUNT = 32 };

void gp_short_list_add(gp_short_list *list, const char *separator, const char *item)
{
    const char *items = list->items.text;
    const gp_text longer = gp_text_of("%s%s%s", items, *items && *item ? separator : "", item);
    if (strlen(longer.text) + ROOM_FOR_COUNT < sizeof longer.text)
        list->items = longer;
    else
        list->left_out++;
}

gp_text gp_short_list_text(const gp_short_list *list)
{
    return list->left_out ? gp_text_of("%s, and %zu more", list->items.text, list->left_out)
                          : list->items;
}
