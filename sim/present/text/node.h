/* The inside of a node in words: what is in use, and the links between a slot and the buffer. */
#ifndef GP_SIM_PRESENT_TEXT_NODE_H
#define GP_SIM_PRESENT_TEXT_NODE_H

#include "model/base/strings.h"
#include "sim/study/prediction/prediction.h"

/* "sender" or "receiver"; with data both ways, "client" or "server". */
const char *gp_role_name(const gp_system *system, int end);

/* "8 x connectx-7 at gen5x16, GPU memory (h100, PXB)". */
gp_text gp_node_summary(const gp_system *system, int end);

/* "switch uplink, sender". */
const char *gp_node_link_title(const gp_system *system, gp_limit limit);

/* Names the tightest link of a kind and what it carries, in a sentence that starts in lower case.
 */
const char *gp_node_link_words(gp_strings *pool, const gp_system *system, gp_limit limit);

/* If one of the tightest links has too few adapters to fill it, a sentence on that; else "". */
const char *gp_uneven_sharing_words(gp_strings *pool, const gp_system *system,
                                    const gp_bounds *bounds);

/* Likewise for the copies that stand in for GPUDirect. */
const char *gp_staging_words(gp_strings *pool, const gp_system *system);

/* A sentence on adapters that are further from their GPU than the first; empty if none is. */
const char *gp_further_adapters_words(const gp_system *system);

/* A sentence on ports and PCIe links that no queue pair reaches; empty if there are none. */
const char *gp_idle_parts_words(gp_strings *pool, const gp_system *system);

#endif
