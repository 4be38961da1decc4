/* NCCL's environment variables, from a command line or from its log. Zero it to start. */
#ifndef GP_CALIBRATE_IMPORT_NCCL_ENVIRONMENT_H
#define GP_CALIBRATE_IMPORT_NCCL_ENVIRONMENT_H

#include "calibrate/import/text/scan.h"
#include "model/workload/benchmark.h"

typedef enum gp_nccl_variable {
    GP_NCCL_ALGO,
    GP_NCCL_PROTO,
    GP_NCCL_MIN_NCHANNELS,
    GP_NCCL_MAX_NCHANNELS,
    GP_NCCL_NCHANNELS_PER_NET_PEER,
    GP_NCCL_IB_QPS_PER_CONNECTION,
    GP_NCCL_COLLNET_ENABLE,
    GP_NCCL_NVLS_ENABLE,
    GP_NCCL_PXN_DISABLE,
    GP_NCCL_P2P_DISABLE,
    GP_NCCL_IB_DISABLE,
    GP_NCCL_NET,
    GP_NCCL_NET_GDR_LEVEL,
    GP_NCCL_NET_GDR_READ,
    GP_NCCL_VARIABLES
} gp_nccl_variable;

typedef struct gp_nccl_environment {
    gp_word values[GP_NCCL_VARIABLES]; /* empty where not set */
    double listed_devices;             /* in NCCL_IB_HCA, where it names each one; or 0 */
} gp_nccl_environment;

/* Reads each "NCCL_ALGO=Ring" and "NCCL_ALGO set by environment to Ring", and says if there was
 * one. A name alone after "unset" empties it. */
bool gp_nccl_environment_note(gp_nccl_environment *environment, const char *text);

/* Gives `environment` what it lacks. */
void gp_nccl_environment_fill(gp_nccl_environment *environment, const gp_nccl_environment *more);

static inline bool gp_nccl_is(const gp_nccl_environment *environment, gp_nccl_variable variable,
                              const char *value)
{
    return gp_scan(environment->values[variable].text, value) != NULL;
}

/* "NCCL_ALGO=Ring NCCL_PROTO=Simple". */
gp_text gp_nccl_environment_text(const gp_nccl_environment *environment);

/* Puts the settings that the variables amount to, and warns of those that no setting can say.
 * `log_channels` is the count that NCCL reports, or 0. */
void gp_nccl_environment_describe(const gp_nccl_environment *environment, gp_collective collective,
                                  double log_channels, gp_settings *settings,
                                  gp_warnings *warnings);

#endif
