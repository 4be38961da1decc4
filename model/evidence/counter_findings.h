/* What a port's counters show, suggest or rule out. */
#ifndef GP_MODEL_EVIDENCE_COUNTER_FINDINGS_H
#define GP_MODEL_EVIDENCE_COUNTER_FINDINGS_H

#include "model/evidence/counters.h"
#include "model/evidence/findings.h"

typedef struct gp_counted {
    const char *name; /* as the tool spelt it; NULL if it was not read */
    bool has_rise;    /* it was read before and after, or cleared before */
    uint64_t rise;
    uint64_t undated; /* what it counted at some unknown time */
    const char *file;
    size_t line;
} gp_counted;

/* Zero it to start. */
typedef struct gp_counted_port {
    const char *host, *device;
    gp_counted rows[GP_COUNTERS];
} gp_counted_port;

/* Adds at most one finding of loss and one of waiting. Returns whether the port gives reason to
 * think that packets were sent again. */
bool gp_counts_find_faults(const gp_counted_port *port, gp_findings *findings,
                           gp_warnings *warnings);

/* Only the transport can tell that nothing was lost, since a switch may drop what no port counts.
 */
void gp_counts_rule_out_loss(const gp_counted_port *port, gp_findings *findings);

/* "node1 mlx5_0:1", either part alone, or "the port". */
gp_text gp_port_words(const char *host, const char *device);

/* What to do about a link that corrupts packets. */
#define GP_BAD_LINK_CURE                                                                           \
    "Re-seat the cable at both ends, and clean it if it is optical. If the errors go on, replace " \
    "the cable, and then try another port of the switch."

#endif
