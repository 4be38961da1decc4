/* Tagged lines, set aside and then given back one writer after another. Zero it to start. */
#ifndef GP_CALIBRATE_IMPORT_TEXT_STREAMS_H
#define GP_CALIBRATE_IMPORT_TEXT_STREAMS_H

#include "calibrate/import/text/line.h"
#include "calibrate/import/text/prefix.h"

typedef struct gp_streams {
    struct gp_held_line *first, *last, *given;
    struct gp_stream *listed, *last_listed; /* those still to give, by their first lines */
    size_t count, earlier_count, held_bytes;
    void *tree;
    struct gp_stream *last_stream;
    bool is_sorted;
} gp_streams;

/* Sets aside `line`, which has this prefix; a NULL one is that of the line before. */
gp_status gp_streams_hold(gp_streams *held, const gp_line *line, const gp_prefix *prefix,
                          gp_error *error);

/* Ends the holding; gp_streams_next must then be called until it returns false. */
gp_status gp_streams_sort(gp_streams *held, gp_error *error);

/* Fills in the next line, but for its `text`. It lasts until the next call. */
bool gp_streams_next(gp_streams *held, gp_line *line);

void gp_streams_free(gp_streams *held);

#endif
