/* The measuring client, as `measure HOST` and `calibrate --peer HOST` share it. */
#ifndef GP_CLI_INPUTS_MEASURING_H
#define GP_CLI_INPUTS_MEASURING_H

#include "calibrate/verbs/measure.h"
#include "cli/call/command.h"

/* Initialisers of cli_option, for a command's own list. */
/* clang-format off */
#define CLI_PORT_OPTIONS                                                                           \
    {"device", "NAME", "the adapter, as mlx5_0, with its port, as mlx5_0:2, or several, as mlx5_0,mlx5_1; absent: the only one that is up", false}, \
    {"ib-port", "N", "the adapter's port; absent: the only one that is up", false}

#define CLI_MEASURING_OPTIONS                                                                      \
    CLI_PORT_OPTIONS,                                                                              \
    {"gid-index", "N", "the port's address; absent: on RoCE, a v2 one, preferably that of the TCP connection", false}, \
    {"pkey-index", "N", "the partition, by its place in this port's table of keys (default 0)", false}, \
    {"tcp-port", "N", "the listener's TCP port (default 18516)", false},                           \
    {"rdma-cm", NULL, "connect through librdmacm, with the MTU and rate of the path record", false}, \
    {"quick", NULL, "a shorter plan, of about 10 s", false},                                       \
    {"duration", "TIME", "time to spend on each run; absent: the plan aims at a minute in all", false}, \
    {"repeats", "N", "timed batches in each run, whose median is kept (default 5; 3 with --quick)", false}, \
    {"timeout", "TIME", "give up when the peer or the adapter is silent this long (default 30s)", false}, \
    {"ack-timeout", "N", "resend after 4.096 us x 2^N without an acknowledgement (default 19, about 2 s)", false}, \
    {"service-level", "N", "the service level, from 0 to 15 (default 0)", false},                  \
    {"traffic-class", "N", "the RoCE traffic class, which is DSCP x 4 plus ECN (default 0)", false}, \
    {"strict-ordering", NULL, "do not relax PCIe ordering, as perftest's --disable_pcie_relaxed", false}, \
    {"old-post-send", NULL, "post with ibv_post_send even where the adapter has the ibv_wr_* calls", false}, \
    {"cpu", "N", "the core to run on; absent: one on the adapter's NUMA node", false},           \
    {"bind-numa", "N", "the NUMA node of this end's cores and memory; absent: each adapter's own, or with --placement SYS one on another socket", false}
/* clang-format on */

/* Reads CLI_PORT_OPTIONS. */
gp_status cli_port_choice(const cli_call *call, gp_port_choice *choice, gp_error *error);

/* Serves one client, as `measure --listen` asks. */
gp_status cli_measure_listen(const cli_call *call, size_t *runs, gp_error *error);

/* Measures against `goodput measure --listen` on `host`, with progress on standard error. The
 * call's run settings (benchmark, size, mtu and so on) narrow the plan; its other settings are
 * recorded with the rows, over both ends' inventories.
 *
 * Each row is appended to `table` as it finishes, and the whole table is written to `csv_path`
 * unless that is NULL. So both keep the finished rows when this fails, as it does on Ctrl-C. The
 * caller frees the table either way. */
gp_status cli_measure_peer(const cli_call *call, const char *host, const char *csv_path,
                           gp_measurements *table, gp_error *error);

/* The option --ack-timeout hides the setting of that name. Where nothing is measured, this makes it
 * the setting, from a code or a time. */
gp_status cli_take_ack_timeout(cli_call *call, gp_error *error);

#endif
