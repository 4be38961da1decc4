/* What verbs benchmarks print before a result, whichever tool they are: the two ends' addresses,
 * and where the buffer lies. Zero it to start. */
#ifndef GP_CALIBRATE_IMPORT_PASTE_PREAMBLE_H
#define GP_CALIBRATE_IMPORT_PASTE_PREAMBLE_H

#include "calibrate/import/text/scan.h"

enum { GP_GID_BYTES = 72 };

typedef struct gp_preamble {
    bool has_address[GP_ENDS];
    double lid[GP_ENDS];
    char gid[GP_ENDS][GP_GID_BYTES]; /* empty if absent, null or blanked out */
    int last_end;
    bool uses_gpu;
} gp_preamble;

void gp_preamble_note(gp_preamble *preamble, const char *text);

/* For one that has both ends' addresses. */
bool gp_preamble_is_loopback(const gp_preamble *preamble, bool is_ethernet);

#endif
