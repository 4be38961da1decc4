/* A list of devices for a message. A large host has more of them than one message should hold. */
#ifndef GP_CALIBRATE_HARDWARE_SHORT_LIST_H
#define GP_CALIBRATE_HARDWARE_SHORT_LIST_H

#include "model/base/units.h"

/* Zero it to start. */
typedef struct gp_short_list {
    gp_text items;
    size_t left_out;
} gp_short_list;

void gp_short_list_add(gp_short_list *list, const char *separator, const char *item);

/* It ends with ", and 3 more" if some were left out. */
gp_text gp_short_list_text(const gp_short_list *list);

#endif
