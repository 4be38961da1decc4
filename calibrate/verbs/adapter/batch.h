/* One timed batch of a run, at the client. Both are gp_batch_runners; `context` is a gp_session. */
#ifndef GP_VERBS_BATCH_H
#define GP_VERBS_BATCH_H

#include "calibrate/verbs/runs/timing.h"

/* The median latency of that many messages. */
gp_status gp_batch_of_pings(void *context, uint64_t iterations, gp_batch *batch, gp_error *error);

/* The goodput of that many on each queue pair; both ways, the sum of what each end timed. */
gp_status gp_batch_of_stream(void *context, uint64_t iterations, gp_batch *batch, gp_error *error);

#endif
