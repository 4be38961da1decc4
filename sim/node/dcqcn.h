/* DCQCN, for one queue pair. A receiver answers marked packets with congestion notifications
 * (CNPs). The sender cuts its rate for each, by more the more often they come, and raises it with
 * time and with the bytes that it sends. */
#ifndef GP_SIM_NODE_DCQCN_H
#define GP_SIM_NODE_DCQCN_H

#include "sim/node/node.h"

/* CNPs travel in `cnp_lane`. Returns false when memory has run out. */
bool gp_dcqcn_create(gp_qp *qp, unsigned cnp_lane);

/* Holds the queue pair until its rate allows the next packet. */
void gp_dcqcn_on_sent(struct gp_dcqcn *state, uint32_t wire_bytes);

/* `qp` is the one that the marked packet, or the CNP, has reached. */
void gp_dcqcn_on_mark(gp_qp *qp);
void gp_dcqcn_on_cnp(gp_qp *qp);

/* As if the queue pair had long been held to this rate, headers included. */
void gp_dcqcn_start_at(gp_qp *qp, double rate_bps);

bool gp_dcqcn_has_cut(const gp_qp *qp);

#endif
