/* The fleet's ports, and which of them took part in each run. */
#include <stdlib.h>

#include "model/base/array.h"
#include "sim/study/fleet/steps.h"

uint32_t gp_port_find(const gp_accepting *work, uint32_t host, const char *name)
{
    return (uint32_t)gp_tally_get(&work->tally, GP_KEY("port", host, gp_text_number(name))) - 1;
}

static gp_status add_port(gp_accepting *work, uint32_t host, const char *name, uint32_t *port,
                          gp_error *error)
{
    gp_acceptance *result = work->result;
    *port = gp_tally_index(&work->tally, GP_KEY("port", host, gp_text_number(name)),
                           result->port_count);
    if (*port < result->port_count)
        return GP_OK;
    GP_TRY(GP_ARRAY_GROW(result->ports, result->port_count, work->port_capacity, error));
    result->ports[result->port_count++] = (gp_node_port){
        host, name, .listed = gp_fleet_port_named(&result->fleet->hosts[host], name)};
    return GP_OK;
}

/* A client's log seldom names the server's port. It is taken to be the client's namesake, as on a
 * rail; but where no node uses several ports, it is the one that the server uses elsewhere. */
static const char *server_port(const gp_accepting *work, const gp_fleet_run *run)
{
    const gp_fleet_end *server = &run->ends[GP_PEER];
    const size_t used = gp_tally_get(&work->tally, GP_KEY("uses", server->host));
    if (*server->device)
        return server->device;
    return used && !work->uses_several_ports ? work->result->ports[used - 1].name
                                             : run->ends[GP_NEAR].device;
}

static gp_status add_named_ports(gp_accepting *work, gp_error *error)
{
    const gp_fleet *fleet = work->result->fleet;
    for (const gp_fleet_run *run = fleet->runs; run != fleet->runs + fleet->table.run_count;
         run++) {
        for (int end = 0; end < GP_ENDS && !run->member_count; end++) {
            const gp_fleet_end *at = &run->ends[end];
            uint32_t port;
            if (at->host == GP_NO_HOST || !*at->device)
                continue;
            GP_TRY(add_port(work, at->host, at->device, &port, error));
            work->uses_several_ports |=
                gp_tally_index(&work->tally, GP_KEY("uses", at->host), port) != port;
        }
    }
    return GP_OK;
}

static gp_status add_end(gp_accepting *work, uint32_t host, const char *name, gp_error *error)
{
    gp_acceptance *result = work->result;
    uint32_t port;
    GP_TRY(add_port(work, host, name, &port, error));
    result->ports[port].is_measured = true;
    result->ends[result->end_count++] = port;
    return GP_OK;
}

static gp_status add_ends(gp_accepting *work, const gp_fleet_run *run, gp_error *error)
{
    for (size_t i = 0; i < run->member_count; i++)
        GP_TRY(add_end(work, run->members[i], "", error));
    if (run->member_count)
        return GP_OK;
    GP_TRY(add_end(work, run->ends[GP_NEAR].host, run->ends[GP_NEAR].device, error));
    if (run->ends[GP_PEER].host == GP_NO_HOST)
        return GP_OK;
    return add_end(work, run->ends[GP_PEER].host, server_port(work, run), error);
}

gp_status gp_fleet_list_ports(gp_accepting *work, gp_error *error)
{
    gp_acceptance *result = work->result;
    const gp_fleet *fleet = result->fleet;
    size_t most_ends = 1;
    for (size_t run = 0; run < fleet->table.run_count; run++)
        most_ends += GP_ENDS + fleet->runs[run].member_count;
    result->ends = calloc(most_ends, sizeof *result->ends);
    if (!result->ends)
        return GP_NO_MEMORY(error);

    GP_TRY(add_named_ports(work, error));
    for (size_t run = 0; run < fleet->table.run_count; run++) {
        GP_TRY(add_ends(work, &fleet->runs[run], error));
        work->first_ends[run + 1] = (uint32_t)result->end_count;
    }
    uint32_t port;
    for (uint32_t host = 0; host < fleet->host_count; host++)
        for (size_t i = 0; i < fleet->hosts[host].port_count; i++)
            GP_TRY(add_port(work, host, fleet->hosts[host].ports[i].name, &port, error));
    return GP_OK;
}
