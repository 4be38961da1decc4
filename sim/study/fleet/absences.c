/* Nodes and ports that lack a result: they crashed, left no log, or missed what their like ran. */

#include <string.h>

#include "sim/study/fleet/steps.h"

static double kind_of_test(const gp_acceptance *result, const gp_measurement *row)
{
    const gp_settings *settings = &gp_row_run(result, row)->settings;
    return gp_key_number(GP_KEY(gp_settings_name(settings, GP_SET_BENCHMARK),
                                settings->number[GP_SET_BIDIRECTIONAL],
                                settings->number[GP_SET_MEMORY]));
}

/* `test` is 0 for any. */
static gp_key pair_key(const gp_fleet_end *ends, const char *device, double test)
{
    return GP_KEY("ran", ends[GP_NEAR].host, gp_text_number(device), ends[GP_PEER].host, test);
}

static size_t place_of(const gp_accepting *work, const char *file)
{
    return file ? gp_tally_get(&work->tally, GP_KEY("file", gp_text_number(file))) : 0;
}

static void note_last_file(gp_accepting *work, gp_key pair, size_t place)
{
    size_t *last = gp_tally_at(&work->tally, pair);
    *last = place > *last ? place : *last;
}

static void note_results(gp_accepting *work)
{
    const gp_acceptance *result = work->result;
    const gp_fleet *fleet = result->fleet;
    for (size_t i = 0; i < fleet->files.count; i++)
        gp_tally_index(&work->tally, GP_KEY("file", gp_text_number(fleet->files.items[i])), i);
    GP_EACH_SAMPLE(sample, result)
    {
        const gp_fleet_end *ends = fleet->runs[sample->row->run].ends;
        const size_t place = place_of(work, gp_row_run(result, sample->row)->file);
        note_last_file(work, pair_key(ends, "", 0), place);
        note_last_file(work, pair_key(ends, ends->device, 0), place);
        note_last_file(work, pair_key(ends, ends->device, kind_of_test(result, sample->row)),
                       place);
    }
    for (size_t i = 0; i < result->remark_count; i++)
        if (result->remarks[i].reason == GP_DOWN_ALONE)
            ++*gp_tally_at(&work->tally, GP_KEY("down", result->remarks[i].host));
}

static bool is_measured(const gp_accepting *work, const gp_fleet_end *end)
{
    const uint32_t port = gp_port_find(work, end->host, end->device);
    return port != GP_NO_INDEX && work->result->ports[port].is_measured;
}

static void remark_once(gp_accepting *work, gp_remark remark, const gp_fleet_end *end)
{
    remark.host = end->host;
    remark.port = end->device;
    remark.kind = GP_FAULT_KINDS;
    if (!(*gp_tally_at(&work->tally,
                       GP_KEY("said", remark.host, gp_text_number(remark.port), remark.reason)))++)
        gp_remark_add(work, remark);
}

/* A failure is its own log's node's, unless the same run gave a figure in a later file, or the
 * other end is down or never gave one on that port, and so is the likelier cause. */
static void add_failure(gp_accepting *work, gp_remark remark, const gp_fleet_end *ends,
                        const char *file)
{
    const gp_acceptance *result = work->result;
    const uint32_t peer = ends[GP_PEER].host;
    const double test = remark.row ? kind_of_test(result, remark.row) : 0;
    if (ends->host == GP_NO_HOST)
        return;
    if (gp_tally_get(&work->tally, pair_key(ends, ends->device, test)) > place_of(work, file)) {
        remark.reason = GP_PASSED_RETEST;
    } else if (peer != GP_NO_HOST && result->nodes[peer].slowest && *ends[GP_PEER].device &&
               !is_measured(work, &ends[GP_PEER])) {
        remark_once(work, remark, &ends[GP_PEER]);
        if (is_measured(work, ends))
            return;
    } else if (result->nodes[ends->host].slowest && peer != GP_NO_HOST &&
               (!result->nodes[peer].slowest || gp_tally_get(&work->tally, GP_KEY("down", peer)))) {
        return;
    }
    remark_once(work, remark, ends);
}

static void add_failures(gp_accepting *work)
{
    const gp_fleet *fleet = work->result->fleet;
    for (size_t i = 0; i < fleet->failure_count; i++) {
        const gp_fleet_failure *failure = &fleet->failures[i];
        add_failure(work, (gp_remark){GP_RUN_FAILED, .failure = failure}, failure->ends,
                    failure->source.file);
    }
    for (size_t i = 0; i < fleet->table.run_count; i++) {
        const gp_run *run = &fleet->table.runs[i];
        const bool is_loopback = run->flags & GP_RUN_LOOPBACK;
        if (work->unusable[i] &&
            !(is_loopback && work->result->nodes[fleet->runs[i].ends->host].slowest))
            add_failure(work,
                        (gp_remark){is_loopback ? GP_ONLY_LOOPBACK : GP_CUT_SHORT,
                                    .row = work->unusable[i]},
                        fleet->runs[i].ends, run->file);
    }
}

static uint32_t hardware_of(const gp_acceptance *result, uint32_t host)
{
    const gp_hardware *kind = &result->hardware[result->nodes[host].slowest->port->hardware];
    return (uint32_t)GP_KEY(kind->label, gp_text_number(kind->hca), gp_text_number(kind->gpu));
}

/* A port that `usual` has in the test, and `host` has not; or an empty name. */
static const char *missing_port(const gp_accepting *work, double test, size_t usual, uint32_t host)
{
    const gp_node_port *ports = work->result->ports;
    const size_t count = gp_tally_get(&work->tally, GP_KEY("ports in", test, (double)usual));
    for (size_t i = 1; i <= count; i++) {
        const size_t port =
            gp_tally_get(&work->tally, GP_KEY("nth", test, (double)usual, (double)i));
        if (!gp_tally_get(&work->tally,
                          GP_KEY("in", test, gp_port_find(work, host, ports[port].name))))
            return ports[port].name;
    }
    return "";
}

static size_t ports_in(const gp_accepting *work, double test, size_t host)
{
    return gp_tally_get(&work->tally, GP_KEY("ports in", test, (double)host));
}

/* A node must have as many ports in a test as most of its like. */
static void find_untested(gp_accepting *work, const gp_sample *sample)
{
    const gp_acceptance *result = work->result;
    const double test = kind_of_test(result, sample->row);
    for (uint32_t host = 0; host < result->fleet->host_count; host++)
        if (result->nodes[host].slowest)
            gp_tally_vote(&work->tally, GP_KEY("ports", test, hardware_of(result, host)),
                          (double)ports_in(work, test, host), host);
    for (uint32_t host = 0; host < result->fleet->host_count; host++) {
        if (!result->nodes[host].slowest)
            continue;
        const gp_key poll = GP_KEY("ports", test, hardware_of(result, host));
        size_t usual = host;
        gp_tally_winner(&work->tally, poll, &usual);
        const size_t own = ports_in(work, test, host), most = ports_in(work, test, usual);
        if (own < most && 2 * gp_tally_votes(&work->tally, poll, (double)most) >
                              gp_tally_turnout(&work->tally, poll))
            gp_remark_add(work, (gp_remark){GP_NOT_IN_TEST, host,
                                            own ? missing_port(work, test, usual, host) : "",
                                            GP_FAULT_KINDS, .row = sample->row});
    }
}

static size_t runs_as(const gp_accepting *work, int end, uint32_t host)
{
    return gp_tally_get(&work->tally, GP_KEY("runs as", end, host));
}

/* A run counts as its client's own if its file is named for that host and not for the other. */
static void count_roles(gp_accepting *work)
{
    const gp_fleet *fleet = work->result->fleet;
    for (size_t i = 0; i < fleet->table.run_count; i++) {
        const uint32_t near = fleet->runs[i].ends->host, peer = fleet->runs[i].ends[GP_PEER].host;
        const char *file = fleet->table.runs[i].file;
        ++*gp_tally_at(&work->tally, GP_KEY("runs as", GP_NEAR, near));
        ++*gp_tally_at(&work->tally, GP_KEY("runs as", GP_PEER, peer));
        if (peer != GP_NO_HOST && file && strstr(file, fleet->hosts[near].name) &&
            !strstr(file, fleet->hosts[peer].name))
            ++*gp_tally_at(&work->tally, GP_KEY("own runs", near));
    }
}

/* In a ring each node has a log of as many runs as it serves. One that served as many and has none
 * has lost it. The last node may end a chain instead, unless it is expected. */
static void find_lost_logs(gp_accepting *work)
{
    const gp_fleet *fleet = work->result->fleet;
    count_roles(work);
    for (uint32_t host = 0; host < fleet->host_count; host++) {
        const size_t own = gp_tally_get(&work->tally, GP_KEY("own runs", host));
        if (own && own == runs_as(work, GP_NEAR, host) && own == runs_as(work, GP_PEER, host))
            ++*gp_tally_at(&work->tally, GP_KEY("in ring", (double)own));
    }
    for (size_t i = 0; i < fleet->failure_count; i++)
        ++*gp_tally_at(&work->tally, GP_KEY("runs as", GP_NEAR, fleet->failures[i].ends->host));
    for (uint32_t host = 0; host < fleet->host_count; host++) {
        const double served = (double)runs_as(work, GP_PEER, host);
        if (!runs_as(work, GP_NEAR, host) &&
            (host + 1 < fleet->host_count || fleet->hosts[host].is_expected) &&
            3 * gp_tally_get(&work->tally, GP_KEY("in ring", served)) >= 2 * fleet->host_count)
            gp_remark_add(work, (gp_remark){GP_NO_OWN_LOG, host, "", .kind = GP_FAULT_KINDS});
    }
}

gp_status gp_fleet_find_absences(gp_accepting *work, gp_error *error)
{
    (void)error;
    const gp_acceptance *result = work->result;
    const size_t first = result->remark_count;
    note_results(work);
    add_failures(work);
    find_lost_logs(work);
    for (size_t i = first; i < result->remark_count; i++)
        ++*gp_tally_at(&work->tally, GP_KEY("excused", result->remarks[i].host));
    for (uint32_t host = 0; host < result->fleet->host_count; host++)
        if (!result->nodes[host].slowest && !gp_tally_get(&work->tally, GP_KEY("excused", host)))
            gp_remark_add(work, (gp_remark){GP_ABSENT, host, "", .kind = GP_FAULT_KINDS});
    GP_EACH_SAMPLE(sample, result)
    {
        const double test = kind_of_test(result, sample->row);
        for (size_t end = 0; end < sample->end_count; end++) {
            const uint32_t port = result->ends[sample->first_end + end];
            const uint32_t host = result->ports[port].host;
            if ((*gp_tally_at(&work->tally, GP_KEY("in", test, port)))++)
                continue;
            const size_t place = ++*gp_tally_at(&work->tally, GP_KEY("ports in", test, host));
            *gp_tally_at(&work->tally, GP_KEY("nth", test, host, (double)place)) = port;
        }
    }
    GP_EACH_SAMPLE(sample, result)
    if (!(*gp_tally_at(&work->tally, GP_KEY("checked", kind_of_test(result, sample->row))))++)
        find_untested(work, sample);
    return GP_OK;
}
