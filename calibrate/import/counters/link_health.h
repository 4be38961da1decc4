/* mlxlink's bit error rates, and its own verdict on a link. */
#ifndef GP_CALIBRATE_IMPORT_COUNTERS_LINK_HEALTH_H
#define GP_CALIBRATE_IMPORT_COUNTERS_LINK_HEALTH_H

#include "calibrate/import/paste/reading.h"

/* Zero it at each command line. */
typedef struct gp_link_health {
    bool is_down;
    bool has_symbol_counts; /* they come after the link's own retransmission, and so outrank the
                               effective ones, which a sound NDR link also has */
} gp_link_health;

/* Returns whether the line was one of these. */
bool gp_link_health_take(gp_link_health *link, gp_reading *reading, const char *host,
                         const char *device, const char *text);

#endif
