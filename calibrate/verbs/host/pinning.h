/* Running on one core near the adapter, so that the memory first touched there is near it too. */
#ifndef GP_CALIBRATE_VERBS_HOST_PINNING_H
#define GP_CALIBRATE_VERBS_HOST_PINNING_H

#include <sched.h>

#include "model/base/status.h"

typedef struct gp_pinning {
    cpu_set_t before;
    int cpu;
} gp_pinning;

/* The last of the `allowed` cores that are `local`, or for a client the one before, so that two
 * ends on one host do not share a core. If none is local, any allowed one serves. */
int gp_choose_cpu(const cpu_set_t *allowed, const cpu_set_t *local, int end);

/* Pins the calling thread to `cpu`, or if that is negative to a core near `device`. */
gp_status gp_pin(const char *device, int cpu, int end, gp_pinning *pinning, gp_warnings *warnings,
                 gp_error *error);
void gp_unpin(const gp_pinning *pinning);

#endif
