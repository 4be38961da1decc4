/* What verbs benchmarks print before a result, whichever tool they are: the two ends' addresses,
 * where the buffer lies, and whether the clock works. Zero it to start. */
#ifndef GP_CALIBRATE_IMPORT_PASTE_PREAMBLE_H
#define GP_CALIBRATE_IMPORT_PASTE_PREAMBLE_H

#include "calibrate/import/text/scan.h"

enum { GP_GID_BYTES = 72, GP_MAX_LISTED_GPUS = 32 };

/* Each is empty where it is not shown. */
typedef struct gp_shown_gpu {
    gp_word name, index, bus;
} gp_shown_gpu;

/* Each is empty or 0 where it is not shown. */
typedef struct gp_port_address {
    char text[GP_GID_BYTES]; /* "lid-5", or a GID */
    double psn;
} gp_port_address;

typedef struct gp_preamble {
    bool has_address[GP_ENDS];
    double lid[GP_ENDS], psn[GP_ENDS];
    char gid[GP_ENDS][GP_GID_BYTES]; /* empty if absent, null or blanked out */
    int last_end;
    bool is_server, uses_gpu;
    bool has_clock_failed; /* perftest has complained of its clock */
    bool has_host_buffer;  /* although it was CUDA that allocated it */
    gp_shown_gpu gpu;
    char listed_buses[GP_MAX_LISTED_GPUS][sizeof "C6:00"];
} gp_preamble;

void gp_preamble_note(gp_preamble *preamble, const char *text);

gp_port_address gp_preamble_address(const gp_preamble *preamble, int end, bool is_ethernet);

/* For one that has both ends' addresses. */
bool gp_preamble_is_loopback(const gp_preamble *preamble, bool is_ethernet);

#endif
