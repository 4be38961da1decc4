#include "tests/sim/systems.h"

static gp_status resolve(const char *flags, gp_system *system, gp_error *error)
{
    const gp_settings given = test_settings("%s", flags);
    return gp_system_resolve(&(gp_parameter_sources){test_catalogue(), NULL, NULL}, &given, system,
                             NULL, error);
}

gp_system test_system(const char *flags)
{
    gp_system system;
    gp_error error;
    REQUIRE_OK(resolve(flags, &system, &error));
    return system;
}

gp_outcome test_outcome(const char *flags)
{
    const gp_system system = test_system(flags);
    gp_outcome outcome;
    gp_error error;
    if (!CHECK_THAT(gp_simulate(&system, NULL, &outcome, &error) == GP_OK, "%s: %s", flags,
                    error.message))
        return (gp_outcome){0};
    return outcome;
}

double test_gbps(const char *flags)
{
    return test_outcome(flags).value[GP_GOODPUT] / 1e9;
}

static void perhaps(uint64_t *seed, double chance, gp_text *flags, const char *name,
                    const char *value)
{
    if (test_random(seed) < chance)
        *flags = gp_text_of("%s %s=%s", flags->text, name, value);
}

static void draw_node(uint64_t *seed, bool streams_only, gp_text *flags)
{
    perhaps(seed, 0.6, flags, "server",
            PICK(seed, "hgx-a100", "hgx-h100", "dgx-1", "pcie-switches"));
    perhaps(seed, streams_only ? 0 : 0.1, flags, "benchmark", "ucx_perftest:tag_bw");
    perhaps(seed, 0.5, flags, "adapters", PICK(seed, "2", "4"));
    perhaps(seed, 0.3, flags, "ports", "2");
    perhaps(seed, 0.2, flags, "pcie-links", "2");
    perhaps(seed, 0.6, flags, "processes", PICK(seed, "2", "8"));
    perhaps(seed, 0.6, flags, "memory", "gpu");
    perhaps(seed, 0.5, flags, "placement", PICK(seed, "NODE", "SYS"));
    perhaps(seed, 0.15, flags, "peer-memory", "host");
    perhaps(seed, 0.15, flags, "acs", "yes");
    perhaps(seed, 0.15, flags, "gpudirect", "no");
    perhaps(seed, 0.15, flags, "relaxed-ordering", "no");
}

static gp_text draw_flags(uint64_t *seed, bool streams_only)
{
    const bool is_stream = streams_only || test_random(seed) < 0.6;
    const char *benchmark = is_stream
                                ? PICK(seed, "ib_write_bw", "ib_write_bw", "ib_read_bw",
                                       "ib_send_bw", "ib_atomic_bw", "qperf:rc_rdma_write_bw")
                                : PICK(seed, "ib_write_lat", "ib_read_lat", "ib_send_lat", "osu_bw",
                                       "osu_bibw", "osu_latency", "ibv_srq_pingpong", "netperf");
    gp_text flags = gp_text_of("benchmark=%s iterations=1e9", benchmark);
    perhaps(seed, 1, &flags, "link",
            PICK(seed, "1xSDR", "DDR", "QDR", "12xQDR", "FDR", "EDR", "HDR100", "HDR", "NDR", "XDR",
                 "25GbE", "100GbE", "400GbE"));
    perhaps(seed, 0.8, &flags, "size",
            PICK(seed, "1", "8", "61", "256", "1000", "4096", "5000", "16K", "64K", "1M", "64M"));
    perhaps(seed, 0.5, &flags, "mtu", PICK(seed, "256", "1024", "2048", "4096"));
    perhaps(seed, 0.4, &flags, "pcie",
            PICK(seed, "gen1x4", "gen2x8", "gen3x1", "gen3x8", "gen4x16"));
    perhaps(seed, 0.15, &flags, "peer-pcie", PICK(seed, "gen1x8", "gen3x4", "gen5x16"));
    perhaps(seed, 0.2, &flags, "mrrs", PICK(seed, "128", "4096"));
    perhaps(seed, 0.5, &flags, "cable",
            PICK(seed, "1m", "30m", "5m,200m,5m", "2km", "10m,1km,300m,2m", "100km"));
    perhaps(seed, 0.2, &flags, "vls", PICK(seed, "1", "4", "15"));
    perhaps(seed, 0.1, &flags, "switch", "extender");
    perhaps(seed, 0.1, &flags, "rate-limit", PICK(seed, "4xSDR", "1Gb/s"));
    perhaps(seed, 0.2, &flags, "transport", PICK(seed, "uc", "ud"));
    perhaps(seed, 0.25, &flags, "qps", PICK(seed, "2", "5"));
    perhaps(seed, 0.25, &flags, "tx-depth", PICK(seed, "1", "2", "7", "300"));
    perhaps(seed, 0.15, &flags, "cq-mod", PICK(seed, "1", "16"));
    perhaps(seed, 0.15, &flags, "post-list", PICK(seed, "4", "32"));
    perhaps(seed, 0.15, &flags, "inline", "400");
    perhaps(seed, 0.15, &flags, "outstanding-reads", PICK(seed, "1", "3"));
    perhaps(seed, 0.25, &flags, "bidirectional", "yes");
    uint64_t node_seed = ~*seed;
    if (test_random(&node_seed) < 0.35)
        draw_node(&node_seed, streams_only, &flags);
    return flags;
}

gp_text test_random_flags(uint64_t *seed, bool streams_only)
{
    for (;;) {
        const gp_text flags = draw_flags(seed, streams_only);
        gp_system system;
        if (resolve(flags.text, &system, NULL) == GP_OK)
            return flags;
    }
}
