/* What one sender does on the hop with the tightest credits, moment by moment. */
#ifndef GP_SIM_STUDY_PREDICT_CREDIT_TIMELINE_H
#define GP_SIM_STUDY_PREDICT_CREDIT_TIMELINE_H

#include "model/cluster/system.h"

enum { GP_TIMELINE_STEPS = 512 };

typedef struct gp_timeline_step {
    double time_s;       /* from the first step */
    double sending_s;    /* how long the packet that starts now takes; 0 when credits arrive */
    double credit_bytes; /* in hand after the step */
} gp_timeline_step;

typedef struct gp_timeline {
    size_t hop;
    double buffer_bytes; /* the lane's */
    double packet_bytes; /* the credits that a data packet spends, on average */
    double round_trip_s;
    double span_s; /* of the record; the last packet may outlast it */
    size_t count;
    gp_timeline_step steps[GP_TIMELINE_STEPS]; /* in time order */
} gp_timeline;

/* Records the start of a stream on InfiniBand: four credit round trips, or as many steps as fit. */
gp_status gp_timeline_record(const gp_system *system, gp_timeline *timeline, gp_error *error);

/* The share of the span in which no packet is being sent. */
double gp_timeline_idle_share(const gp_timeline *timeline);

#endif
