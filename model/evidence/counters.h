/* The port counters that tell of loss, pauses and errors: their names in Linux, and what each
 * means. A run keeps how far they rose, as labels. */
#ifndef GP_MODEL_EVIDENCE_COUNTERS_H
#define GP_MODEL_EVIDENCE_COUNTERS_H

#include "model/evidence/measurements.h"

typedef enum gp_counter_kind {
    GP_COUNTS_NAKS,        /* the requester learnt of a gap, and went back */
    GP_COUNTS_TIMEOUTS,    /* it went back unasked */
    GP_COUNTS_RETRIES,     /* it went back, for either reason */
    GP_COUNTS_REPEATS,     /* packets that were sent again, or came twice or beyond a gap */
    GP_COUNTS_NO_RECEIVE,  /* a message found no receive request; the network lost nothing */
    GP_COUNTS_FAILURES,    /* a queue pair ran out of retries */
    GP_COUNTS_DISCARDS,    /* the port dropped a sound packet */
    GP_COUNTS_LINK_ERRORS, /* corrupt symbols or packets, or a link that went down */
    GP_COUNTS_PAUSES,      /* pause frames, or ticks of waiting to send */
    GP_COUNTS_CONGESTION,  /* ECN marks and congestion notifications */
} gp_counter_kind;

typedef struct gp_counter_row {
    const char *name;
    gp_counter_kind kind;
} gp_counter_row;

enum { GP_COUNTERS = 112 };
extern const gp_counter_row gp_counter_table[];

/* The row of a name as sysfs or `ethtool -S` spells it, or GP_COUNTERS. */
size_t gp_counter_find(const char *name);

/* One end's readings, or their rise. Zero it to start. */
typedef struct gp_counters {
    bool has_any; /* some counter was there to read, if only as 0 */
    uint64_t values[GP_COUNTERS];
} gp_counters;

/* Ignores a name that is not in the table. */
void gp_counters_add(gp_counters *counters, const char *name, uint64_t value);

/* A counter that fell has wrapped or been cleared, and so rose by at least what it reads. */
gp_counters gp_counters_rise(const gp_counters *before, const gp_counters *after);

/* How often the end went back to send again, which is about once for each loss. */
double gp_counters_retries(const gp_counters *counters);

/* "counters" or "peer-counters". It reads "packet_seq_err=12 np_cnp_sent=3", or "none" if nothing
 * rose. A run lacks it if the end had no counters. */
const char *gp_counters_label(int end);
#define GP_COUNTERS_NONE "none"

/* The messages that both ends sent meanwhile, those of the warm-up too. */
#define GP_COUNTED_MESSAGES_LABEL "counted-messages"

gp_status gp_run_set_counters(gp_run *run, int end, const gp_counters *rise, gp_error *error);

/* Has none if the label is anything else, as it may be in a table of the user's own. */
gp_counters gp_run_counters(const gp_run *run, int end);

#endif
