/* Whether a host that an inventory or a counter names took part in a run. */
#ifndef GP_MODEL_EVIDENCE_RUN_HOSTS_H
#define GP_MODEL_EVIDENCE_RUN_HOSTS_H

#include "model/evidence/measurements.h"

/* GP_NEAR or GP_PEER, if the run names the host there, perhaps as "node2-ib"; otherwise GP_ENDS. */
int gp_run_end_of_host(const gp_run *run, const char *host);

/* Whether it surely did not. A peer may go by an address or another name, so that takes a host that
 * is `named_elsewhere`, by another run, or whose name differs from the peer's only in numbers. */
bool gp_run_misses_host(const gp_run *run, const char *host, bool is_named_elsewhere);

#endif
