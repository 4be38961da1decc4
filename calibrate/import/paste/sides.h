/* perftest's server and client each choose where their own buffer is, and print only that. So the
 * last side that was read waits to see whether the next is its other end. Zero it to start. */
#ifndef GP_CALIBRATE_IMPORT_PASTE_SIDES_H
#define GP_CALIBRATE_IMPORT_PASTE_SIDES_H

#include "calibrate/import/result/result.h"
#include "calibrate/import/text/caption.h"

typedef struct gp_shown_buffer {
    bool is_on_gpu;
    const gp_part *gpu; /* or NULL */
} gp_shown_buffer;

typedef struct gp_side {
    gp_word benchmark;
    gp_side_role role;
    gp_shown_buffer buffer;
    double psn[GP_ENDS]; /* its own first sequence number and its peer's; 0 if not shown */
    bool has_run;        /* the table's last, which is not yet joined to the one before */
} gp_side;

/* Gives a run its memory settings and its flag. The near end is the client, or the sender. */
void gp_buffers_describe(gp_shown_buffer near, gp_shown_buffer peer, gp_settings *settings,
                         unsigned *flags);

/* If `next` is the other end of `last`, describes both runs by both buffers. Otherwise it describes
 * the next run by its own, and returns true: that side is now the one that waits. */
bool gp_side_meet(gp_side *last, const gp_side *next, gp_import *import, gp_settings *settings,
                  unsigned *flags);

/* Ends the wait, before any other run is added, and says what was assumed of the other end. */
void gp_side_release(gp_side *last, gp_import *import);

#endif
