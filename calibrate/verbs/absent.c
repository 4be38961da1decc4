/* What `make VERBS=0` builds in place of adapter/ and machine/. */
#include "calibrate/verbs/measure.h"
#include "calibrate/verbs/probe.h"

static gp_status fail_absent(gp_error *error)
{
    return GP_FAIL(
        error, "this goodput was built with VERBS=0, so it cannot use an adapter; "
               "rebuild it with rdma-core, libpci and hwloc, or give it the output of perftest, "
               "ibv_devinfo and lspci through 'goodput import'");
}

gp_status gp_probe(const gp_catalogue *catalogue, const gp_port_choice *choice, gp_verbs_node *node,
                   gp_warnings *warnings, gp_error *error)
{
    (void)catalogue, (void)choice, (void)node, (void)warnings;
    return fail_absent(error);
}

gp_status gp_probe_bundle(const gp_catalogue *catalogue, const gp_port_choice *choice, FILE *stream,
                          gp_warnings *warnings, gp_error *error)
{
    (void)catalogue, (void)choice, (void)stream, (void)warnings;
    return fail_absent(error);
}

gp_status gp_measure(const gp_client_options *options, gp_measurements *table, gp_error *error)
{
    (void)options, (void)table;
    return fail_absent(error);
}

gp_status gp_listen(const gp_listener_options *options, size_t *runs, gp_error *error)
{
    (void)options;
    *runs = 0;
    return fail_absent(error);
}
