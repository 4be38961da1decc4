/* Where a lone message's time goes, by closed form. */
#ifndef GP_SIM_STUDY_TUNE_LATENCY_PARTS_H
#define GP_SIM_STUDY_TUNE_LATENCY_PARTS_H

#include "sim/study/prediction/prediction.h"

typedef enum gp_latency_part {
    GP_TIME_DOORBELL, /* the post, and its way to the adapter */
    GP_TIME_FETCH,    /* of the work request and the payload, unless they came with the doorbell */
    GP_TIME_ADAPTERS,
    GP_TIME_FEC,
    GP_TIME_CABLES,
    GP_TIME_SWITCHES,
    GP_TIME_BYTES,      /* on the wire */
    GP_TIME_BOTTLENECK, /* waiting for a slot, credits or whatever else is slower than the wire */
    GP_TIME_DELIVERY,   /* to memory, and the program's poll */
    GP_TIME_REST,       /* of the simulated time: libraries, copies and wake-ups */
    GP_LATENCY_PARTS,
} gp_latency_part;

/* They add up to the predicted latency. */
typedef struct gp_latency_parts {
    bool apply; /* the benchmark times one message at a time */
    double seconds[GP_LATENCY_PARTS];
} gp_latency_parts;

gp_latency_parts gp_latency_parts_of(const gp_prediction *prediction);

/* "doorbell", "fec". */
const char *gp_latency_part_name(gp_latency_part part);

#endif
