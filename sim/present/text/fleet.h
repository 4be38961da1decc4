/* An acceptance in words. Hosts' names and readers' messages in them may be anyone's text. */
#ifndef GP_SIM_PRESENT_TEXT_FLEET_H
#define GP_SIM_PRESENT_TEXT_FLEET_H

#include "sim/study/fleet/acceptance.h"

/* "pass", "suspect", "no-result" or "fail". */
const char *gp_node_status_name(gp_node_status status);

/* "slow", "port-down": a code for JSON and CSV. */
const char *gp_remark_name(gp_remark_reason reason);

/* Empty for GP_FAULT_KINDS. */
const char *gp_kind_name_or_empty(gp_fault_kind kind);

/* "Not accepted: of 64 nodes, 61 pass and 3 fail." */
const char *gp_acceptance_headline(gp_strings *pool, const gp_acceptance *acceptance);

/* Names as Slurm folds them. Past `most_letters`, unless that is 0, the rest are only counted. */
const char *gp_names_text(gp_strings *pool, const char *const *names, size_t count,
                          size_t most_letters);

/* The same for the nodes that `is_chosen` takes. */
typedef bool gp_node_filter(const gp_node_verdict *node, const void *context);
const char *gp_nodes_text(gp_strings *pool, const gp_acceptance *acceptance,
                          gp_node_filter *is_chosen, const void *context, size_t most_letters);

/* `statuses` has a bit for each. */
const char *gp_status_nodes_text(gp_strings *pool, const gp_acceptance *acceptance,
                                 unsigned statuses, size_t most_letters);

/* A clause about the remark's node. */
const char *gp_remark_words(gp_strings *pool, const gp_acceptance *acceptance,
                            const gp_remark *remark);

/* The same without figures, for several nodes. */
const char *gp_reason_words(gp_remark_reason reason);

/* Where the remark's evidence stands. The file may be empty, and the line 0. */
gp_source gp_remark_source(const gp_acceptance *acceptance, const gp_remark *remark);
gp_source gp_row_source(const gp_acceptance *acceptance, const gp_measurement *row);
const char *gp_source_text(gp_strings *pool, gp_source source);

/* A bus bandwidth is in GB/s, as nccl-tests prints it. */
gp_text gp_row_figure_text(const gp_acceptance *acceptance, const gp_measurement *row);

/* "gpu01 -> gpu02", or a collective's hosts. */
const char *gp_sample_ends_text(gp_strings *pool, const gp_acceptance *acceptance,
                                const gp_sample *sample);

/* "ib_write_bw at 64 KiB", and with its hardware if that is known: "… on connectx-6, 4xHDR". */
const char *gp_test_name(gp_strings *pool, const gp_acceptance *acceptance,
                         const gp_measurement *row);
const char *gp_group_name(gp_strings *pool, const gp_acceptance *acceptance,
                          const gp_peer_group *group);

/* Sentences on its two yardsticks. */
const char *gp_group_words(gp_strings *pool, const gp_acceptance *acceptance,
                           const gp_peer_group *group);

/* The part at fault, as the topology names it; empty if it is unknown. */
const char *gp_path_name(gp_strings *pool, const gp_acceptance *acceptance,
                         const gp_path_fault *fault);
const char *gp_path_words(gp_strings *pool, const gp_acceptance *acceptance,
                          const gp_path_fault *fault);

/* "gpu05 with gpu06 (mlx5_1)". */
const char *gp_next_pair_words(gp_strings *pool, const gp_acceptance *acceptance,
                               const gp_next_pair *pair);

/* A finding of no node, with its place. */
const char *gp_loose_words(gp_strings *pool, const gp_finding *finding);

#endif
