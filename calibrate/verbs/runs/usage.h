/* What the settings ask of each end's ports and memory, and whether that is what it got. */
#ifndef GP_CALIBRATE_VERBS_RUNS_USAGE_H
#define GP_CALIBRATE_VERBS_RUNS_USAGE_H

#include "calibrate/verbs/host/ports.h"

typedef struct gp_usage {
    gp_port_counts counts;
    bool is_far; /* cores and memory are on another socket than the adapter */
} gp_usage;

/* Whether the user asked for a value, as against its having been read from hardware. */
static inline bool gp_is_asked(const gp_settings *asked, gp_setting setting)
{
    return asked->origin[setting] >= GP_FROM_FILE;
}

/* What was asked for at one end, where the near value holds for both unless the peer has its own.
 */
double gp_asked_at(const gp_settings *asked, gp_setting setting, int end, double otherwise);

/* Counts that were not asked for are the `usual` ones. */
gp_usage gp_usage_asked(const gp_settings *asked, int end, gp_port_counts usual);

/* Refuses what no node can do for `measure`, such as a buffer on a GPU. */
gp_status gp_usage_check(const gp_settings *asked, gp_error *error);

/* Refuses a node whose inventory says that it uses something else than was asked of it. */
gp_status gp_usage_check_node(const gp_settings *asked, const gp_verbs_node *node, int end,
                              gp_error *error);

#endif
