/* What lost packets would cost a set-up, and what a receiver that cannot keep up would do to it. */
#ifndef GP_SIM_STUDY_TUNE_LOSS_COSTS_H
#define GP_SIM_STUDY_TUNE_LOSS_COSTS_H

#include "sim/study/prediction/prediction.h"

enum { GP_LOSS_DECADES = 4, GP_QPS_AGAINST_LOSS = 16 /* times as many */ };

typedef enum gp_loss_cure { GP_UNCURED, GP_SELECTIVELY, GP_MORE_QPS, GP_LOSS_CURES } gp_loss_cure;

typedef struct gp_loss_costs {
    size_t count; /* 0 unless the run is a stream whose adapters recover from loss */
    double share[GP_LOSS_DECADES];
    double goodput_bps[GP_LOSS_DECADES][GP_LOSS_CURES]; /* NAN if it does not apply, or fails */
    double qps;                                         /* of GP_MORE_QPS */
    bool is_closed_form[GP_LOSS_CURES]; /* only the run without losses was simulated */
    bool has_selective_repeat;
} gp_loss_costs;

/* Simulated with PFC and enough headroom, so that no buffer overflows as well. */
gp_status gp_loss_costs_find(const gp_parameter_sources *sources, const gp_settings *given,
                             const gp_prediction *prediction, gp_loss_costs *costs,
                             gp_error *error);

/* Whether both adapters can be set to it, on RoCE. Only a system that may lose packets knows. */
bool gp_has_selective_repeat(const gp_system *system);

/* The queue pairs of each process that would hide one another's stalls. */
double gp_qps_against_loss(const gp_workload *work);

typedef struct gp_slow_receiver {
    gp_settings changes; /* a narrower slot; none if this was not tried */
    double goodput_bps, lossless_bps;
    double dropped; /* a share of the packets */
} gp_slow_receiver;

/* For a set-up that could overflow, but does not as it is. */
gp_status gp_slow_receiver_try(const gp_parameter_sources *sources, const gp_settings *given,
                               const gp_prediction *prediction, gp_slow_receiver *trial,
                               gp_error *error);

#endif
