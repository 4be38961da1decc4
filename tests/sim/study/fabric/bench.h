/* A fabric for a test to set up and run. */
#ifndef GP_TESTS_SIM_STUDY_FABRIC_BENCH_H
#define GP_TESTS_SIM_STUDY_FABRIC_BENCH_H

#include "calibrate/import/text/lines.h"
#include "model/cluster/patterns.h"
#include "sim/study/fabric/fabric.h"
#include "tests/sim/systems.h"

/* 100 Gb/s, less 26 bytes on each packet of 4,096; the rest is under a part in 400. */
#define LINE_GBPS (100 * 4096.0 / (4096 + 26))
#define EDR IDEAL_NODES "link=EDR mtu=4096 iterations=1000000 "

typedef struct bench {
    gp_cluster cluster;
    gp_flows flows;
    gp_fabric fabric;
} bench;

void generate(bench *run, const char *recipe);
gp_lines *open_text(const char *text);
void read_ports(bench *run, const char *text);
void add_flows(bench *run, const char *rows);
void add_pattern(bench *run, gp_flow_pattern pattern);
gp_status try_simulate(bench *run, const char *flags, gp_error *error);
void simulate(bench *run, const char *flags);
void finish(bench *run);
double gbps(const bench *run, size_t flow);
gp_text reason(const bench *run, size_t flow);

#endif
