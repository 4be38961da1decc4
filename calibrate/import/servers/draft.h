/* A topology while it is being read. */
#ifndef GP_CALIBRATE_IMPORT_SERVERS_DRAFT_H
#define GP_CALIBRATE_IMPORT_SERVERS_DRAFT_H

#include "calibrate/import/paste/reading.h"

/* Zero it to start. */
typedef struct gp_draft {
    gp_server server;
    bool is_dropped;
} gp_draft;

/* Makes the host, as component 0. A failure here or below goes to the reading's status. */
void gp_draft_start(gp_draft *draft, gp_reading *reading, gp_server_tool tool);

/* Whether the draft has neither failed nor been dropped. */
bool gp_draft_is_sound(const gp_draft *draft, const gp_reading *reading);

/* Leaves the topology out, for a fault of its text. That is a refusal if the file starts as XML
 * or holds nothing else, and otherwise a warning, as for a piece that a mail quotes. */
void gp_draft_drop(gp_draft *draft, gp_reading *reading, const char *format, ...) GP_PRINTF(3);

/* Hands a sound topology to the import, and frees any other. */
void gp_draft_end(gp_draft *draft, gp_reading *reading);

/* Adds a bridge that must be there, though the tool does not show it, and moves `*at` to it. */
gp_status gp_draft_add_bridge(gp_hosts *tree, uint32_t *at, gp_error *error);

#endif
