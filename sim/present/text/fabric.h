/* A fabric's bottlenecks and warnings, in words. */
#ifndef GP_SIM_PRESENT_TEXT_FABRIC_H
#define GP_SIM_PRESENT_TEXT_FABRIC_H

#include "model/base/strings.h"
#include "sim/study/fabric/fabric.h"

/* As gp_bottleneck_name, or "disconnected". */
const char *gp_flow_bottleneck_name(const gp_flow_result *result);

/* "limited by credits", for a class of gp_flow_class. */
gp_text gp_flow_class_text(const gp_fabric *fabric, int class);

/* "oversubscribed: 4:1 at the leaves"; or NULL for a lone switch, and where it cannot be told. */
const char *gp_oversubscription_text(gp_strings *pool, const gp_oversubscription *ratios);

/* "ecmp (assumed), by a hash of each queue pair". */
const char *gp_routing_text(gp_strings *pool, const gp_fabric *fabric);

/* "PFC, and no congestion control". */
const char *gp_congestion_text(const gp_fabric *fabric);

/* The method and what it cannot show, in sentences. */
const char *gp_fabric_method_text(gp_strings *pool, const gp_fabric *fabric);

/* What stood in for packets, in sentences; or NULL. */
const char *gp_fabric_shortcuts(gp_strings *pool, const gp_fabric *fabric);

/* The link or the adapter where a cause lies. */
gp_text gp_fabric_cause_place(const gp_fabric *fabric, gp_flow_cause cause);

/* "link leaf0:17 -> spine0:1, shared by 3 flows". */
const char *gp_fabric_flow_reason(gp_strings *pool, const gp_fabric *fabric,
                                  const gp_flow_result *result);

/* Why a port stalls: "backed up", "buffer too small" or "credit limit too low". */
const char *gp_stall_reason(const gp_fabric *fabric, gp_port_id port);

/* The fabric's own warnings, and those that its results call for. */
gp_warnings gp_fabric_warnings(gp_strings *pool, const gp_fabric *fabric);

#endif
