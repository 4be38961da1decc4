/* Sentences on a collective. */
#ifndef GP_SIM_PRESENT_TEXT_COLLECTIVE_H
#define GP_SIM_PRESENT_TEXT_COLLECTIVE_H

#include "model/base/strings.h"
#include "sim/study/prediction/prediction.h"

/* "ring", "tree", "nvls-tree", "sharp" or "direct"; and "ll", "ll128" or "simple". */
const char *gp_algorithm_name(gp_algorithm algorithm);
const char *gp_nccl_protocol_name(gp_nccl_protocol protocol);

/* "467 GB/s", as nccl-tests counts. */
gp_text gp_bus_rate_text(double rate_bps);

/* The unit in which a benchmark's users read a metric, or "" for the one that suits its size. */
const char *gp_work_unit(const gp_workload *work, gp_metric metric);
gp_text gp_work_figure_text(const gp_workload *work, gp_metric metric, double value);

/* "all_reduce_perf of 8 GiB on 32 nodes of 8 h100". */
const char *gp_collective_summary(gp_strings *pool, const gp_system *system);

/* "8 leaves and 4 spines of 64 ports, non-blocking", or empty for two nodes or one. */
const char *gp_collective_tree_words(gp_strings *pool, const gp_system *system);

/* What NCCL does, and what that asks of each node. */
const char *gp_algorithm_words(gp_strings *pool, const gp_system *system);

/* How the time was found. */
const char *gp_collective_method(gp_strings *pool, const gp_system *system);

/* Of a limit for which gp_limit_is_of_collective holds. It starts in lower case. */
const char *gp_collective_limit_words(gp_strings *pool, const gp_prediction *prediction,
                                      gp_limit limit);

#endif
