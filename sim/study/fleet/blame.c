/* Which end of a slow run is at fault. A port that has done better elsewhere is cleared, and a slow
 * run whose other ends are all cleared blames the one that is left. */
#include <math.h>
#include <stdlib.h>

#include "model/base/array.h"
#include "sim/study/fleet/steps.h"

/* Guessed: so many slow partners, or slow neighbours by name, are no coincidence. */
enum { MANY_PARTNERS = 3, MANY_NEIGHBOURS = 4 };

/* Guessed: so many neighbours by name may well share a leaf. */
enum { LEAF_NODES = 8 };

static uint32_t port_at(const gp_accepting *work, const gp_sample *sample, size_t end)
{
    return work->result->ends[sample->first_end + end];
}

static size_t *count_of(gp_accepting *work, const char *what, const gp_sample *sample, size_t end)
{
    return gp_tally_at(&work->tally, GP_KEY(what, sample->test, port_at(work, sample, end)));
}

static size_t counted(const gp_accepting *work, const char *what, const gp_sample *sample,
                      size_t end)
{
    return gp_tally_get(&work->tally, GP_KEY(what, sample->test, port_at(work, sample, end)));
}

static const gp_sample *best_at(const gp_accepting *work, const gp_sample *sample, size_t end)
{
    return gp_best_sample(work, sample->test, port_at(work, sample, end));
}

static size_t count_uncleared(const gp_accepting *work, const gp_sample *sample, size_t *last)
{
    size_t count = 0;
    for (size_t end = 0; end < sample->end_count; end++) {
        if (!gp_is_cleared_for(work, sample, end)) {
            count++;
            *last = end;
        }
    }
    return count;
}

static bool is_open(const gp_sample *sample)
{
    return sample->is_slow && sample->path == GP_NO_INDEX;
}

static void convict(gp_accepting *work, const gp_sample *sample, size_t end)
{
    ++*count_of(work, "blamed", sample, end);
}

static bool has_blamed_end(const gp_accepting *work, const gp_sample *sample)
{
    for (size_t end = 0; end < sample->end_count; end++)
        if ((counted(work, "blamed", sample, end) && !gp_is_cleared_for(work, sample, end)) ||
            (sample->end_count == GP_ENDS &&
             counted(work, end == GP_NEAR ? "bad client" : "bad server", sample, end)))
            return true;
    return false;
}

static void blame_lone_ends(gp_accepting *work)
{
    GP_EACH_SAMPLE(sample, work->result)
    {
        size_t last = 0;
        const bool is_lone = is_open(sample) && count_uncleared(work, sample, &last) == 1;
        for (size_t end = 0; sample->is_slow && end < sample->end_count; end++)
            if (best_at(work, sample, end)->is_slow &&
                (gp_sample_end(work->result, sample, end)->has_shown_fault ||
                 (is_lone && end == last && !sample->is_unsteady && !sample->has_untried_path)))
                convict(work, sample, end);
    }
}

/* One port is likelier at fault than all its partners, if it is their only slow run. */
static void blame_servers(gp_accepting *work)
{
    GP_EACH_SAMPLE(sample, work->result)
    for (size_t end = 0; end < sample->end_count; end++)
        ++*count_of(work, "runs", sample, end);
    GP_EACH_SAMPLE(sample, work->result)
    for (size_t end = 0; is_open(sample) && sample->end_count == GP_ENDS && end < GP_ENDS; end++)
        if (counted(work, "runs", sample, !end) == 1 && best_at(work, sample, end)->is_slow &&
            !has_blamed_end(work, sample) &&
            ++*count_of(work, "clients", sample, end) == MANY_PARTNERS)
            convict(work, sample, end);
}

static gp_key good_key(const gp_accepting *work, const gp_sample *sample, bool is_reversed)
{
    return GP_KEY("good", sample->test, port_at(work, sample, is_reversed),
                  port_at(work, sample, !is_reversed));
}

/* A port may be slow in one role only: with several partners, and with each fast the other way. */
static void blame_directions(gp_accepting *work)
{
    static const char *const GOOD[] = {"good client", "good server"};
    static const char *const SLOW[] = {"slow client", "slow server"};
    static const char *const BAD[] = {"bad client", "bad server"};
    GP_EACH_SAMPLE(sample, work->result)
    {
        if (sample->is_slow || sample->end_count != GP_ENDS)
            continue;
        ++*gp_tally_at(&work->tally, good_key(work, sample, false));
        for (size_t end = 0; end < GP_ENDS; end++)
            ++*count_of(work, GOOD[end], sample, end);
    }
    GP_EACH_SAMPLE(sample, work->result)
    {
        if (!is_open(sample) || sample->end_count != GP_ENDS ||
            !gp_tally_get(&work->tally, good_key(work, sample, true)))
            continue;
        for (size_t end = 0; end < GP_ENDS; end++) {
            if (counted(work, GOOD[end], sample, end) || !counted(work, GOOD[!end], sample, !end) ||
                ++*count_of(work, SLOW[end], sample, end) != MANY_PARTNERS)
                continue;
            gp_remark remark =
                gp_remark_on(gp_sample_end(work->result, sample, end), GP_SLOW_ONE_WAY);
            remark.sample = sample;
            gp_remark_add(work, remark);
            ++*count_of(work, BAD[end], sample, end);
        }
    }
}

/* The nodes behind a bad uplink are in far more of its runs than their partners are. */
static void mark_common_nodes(gp_accepting *work, size_t path)
{
    gp_acceptance *result = work->result;
    size_t most = 0;
    GP_EACH_SAMPLE(sample, result)
    {
        for (size_t end = 0; sample->path == path && end < sample->end_count; end++) {
            const size_t count = ++*gp_tally_at(
                &work->tally, GP_KEY("on path", gp_sample_end(result, sample, end)->host));
            most = count > most ? count : most;
        }
    }
    bool are_common = most >= MANY_PARTNERS;
    GP_EACH_SAMPLE(sample, result)
    {
        size_t common = 0;
        for (size_t end = 0; sample->path == path && end < sample->end_count; end++)
            common +=
                2 * gp_tally_get(&work->tally,
                                 GP_KEY("on path", gp_sample_end(result, sample, end)->host)) >
                most;
        are_common &= sample->path != path || common == 1;
    }
    for (uint32_t host = 0; are_common && host < result->fleet->host_count; host++)
        result->nodes[host].is_at_slow_path =
            2 * gp_tally_get(&work->tally, GP_KEY("on path", host)) > most;
}

/* Slow runs between cleared ends that no part of a topology accounts for. */
static gp_status blame_unknown_path(gp_accepting *work, gp_error *error)
{
    gp_acceptance *result = work->result;
    gp_path_fault fault = {GP_PATH_UNKNOWN, GP_NO_INDEX, .or_leaf = GP_NO_INDEX};
    GP_EACH_SAMPLE(sample, result)
    {
        size_t last;
        if (!is_open(sample) || count_uncleared(work, sample, &last) ||
            has_blamed_end(work, sample) || gp_may_be_only_further(result, sample))
            continue;
        sample->path = (uint32_t)result->path_count;
        fault.sample = fault.slow_count++ ? fault.sample : sample;
    }
    if (!fault.slow_count)
        return GP_OK;
    mark_common_nodes(work, result->path_count);
    GP_TRY(GP_ARRAY_GROW(result->paths, result->path_count, work->path_capacity, error));
    result->paths[result->path_count++] = fault;
    return GP_OK;
}

static gp_key host_key(const char *what, const gp_sample *sample, size_t host)
{
    return GP_KEY(what, sample->test, (double)host);
}

static void note_neighbours(gp_accepting *work)
{
    const gp_acceptance *result = work->result;
    GP_EACH_SAMPLE(sample, result)
    {
        for (size_t end = 0; sample->end_count == GP_ENDS && end < GP_ENDS; end++) {
            const gp_node_port *port = gp_sample_end(result, sample, end);
            const uint32_t host = port->host, other = gp_sample_end(result, sample, !end)->host;
            if (!sample->is_slow && (host > other ? host - other : other - host) >= LEAF_NODES)
                ++*gp_tally_at(&work->tally, host_key("good afar", sample, host));
            if (sample->is_slow && other != host && other + 2 >= host && other <= host + 2)
                *gp_tally_at(&work->tally, host_key("slow nearby", sample, host)) |=
                    1U << (other + 2 - host);
            if (sample->is_slow && !port->has_shown_fault &&
                (sample->path != GP_NO_INDEX || best_at(work, sample, end)->is_slow))
                *gp_tally_at(&work->tally, host_key("slow host", sample, host)) =
                    (size_t)(sample - result->samples) + 1;
        }
    }
}

/* Whether several nodes around this one are as slow, with none between them that does well afar. */
static bool has_slow_neighbours(const gp_accepting *work, const gp_sample *sample, size_t host)
{
    const gp_acceptance *result = work->result;
    size_t count = 1;
    for (int step = -1; step <= 1; step += 2) {
        for (size_t i = 1, other = host + (size_t)step; i < LEAF_NODES;
             i++, other += (size_t)step) {
            const size_t slow = gp_tally_get(&work->tally, host_key("slow host", sample, other));
            if (slow && gp_is_as_slow(result, sample, &result->samples[slow - 1]))
                count++;
            else if (gp_tally_get(&work->tally, host_key("good afar", sample, other)))
                break;
        }
    }
    return count >= MANY_NEIGHBOURS;
}

/* Without a topology, neighbours by name are taken to share a leaf, whose uplink may slow them all.
 * That is unlikely for a node that is slow with two of its nearest neighbours. */
static bool may_be_uplink(const gp_accepting *work, const gp_sample *sample, size_t host)
{
    const gp_acceptance *result = work->result;
    const size_t nearby = gp_tally_get(&work->tally, host_key("slow nearby", sample, host));
    if (sample->end_count != GP_ENDS || (result->topology && !result->unplaced_ports) ||
        __builtin_popcountl(nearby) > 1)
        return false;
    return has_slow_neighbours(work, sample, gp_sample_end(result, sample, GP_NEAR)->host) ||
           has_slow_neighbours(work, sample, gp_sample_end(result, sample, GP_PEER)->host);
}

static bool is_in_slower_cluster(const gp_acceptance *result, const gp_sample *sample)
{
    const gp_peer_group *group = &result->groups[sample->group];
    return group->slower_cluster > 0 &&
           fabs(sample->row->value / group->slower_cluster - 1) <= group->allowance;
}

/* The cluster must be one of nodes. One bad node that met all the others makes one of runs. */
static void confirm_slower_clusters(gp_accepting *work)
{
    const gp_acceptance *result = work->result;
    size_t members[GP_MAX_FLEET_GROUPS] = {0}, ports[GP_MAX_FLEET_GROUPS] = {0};
    GP_EACH_SAMPLE(sample, result)
    {
        for (size_t end = 0; end < sample->end_count; end++) {
            const bool is_best = best_at(work, sample, end) == sample;
            ports[sample->group] += is_best;
            members[sample->group] += is_best && is_in_slower_cluster(result, sample);
        }
    }
    for (size_t i = 0; i < result->group_count; i++)
        if (members[i] < GP_LEAST_CLUSTER || members[i] * GP_LARGE_ONE_IN < ports[i])
            result->groups[i].slower_cluster = 0;
}

static gp_remark_reason reason_for_slow(const gp_accepting *work, const gp_sample *best, size_t end)
{
    const gp_node_port *port = gp_sample_end(work->result, best, end);
    const bool is_blamed = counted(work, "blamed", best, end);
    if (is_blamed && port->has_shown_fault)
        return GP_SLOW;
    if (is_in_slower_cluster(work->result, best))
        return GP_IN_SLOWER_CLUSTER;
    if (is_blamed)
        return may_be_uplink(work, best, port->host) ? GP_PATH_IN_DOUBT : GP_SLOW;
    return best->path != GP_NO_INDEX    ? GP_BEHIND_SLOW_PATH
           : best->is_unsteady          ? GP_UNSTEADY
           : has_blamed_end(work, best) ? GP_ONLY_WITH_FAULTY
           : best->has_untried_path     ? GP_PATH_IN_DOUBT
                                        : GP_UNTOLD;
}

static bool has_common_server(const gp_accepting *work, const gp_sample *sample, size_t *server)
{
    const size_t count = work->result->groups[sample->group].sample_count;
    for (*server = 0; sample->end_count > 1 && *server < sample->end_count; ++*server)
        if (counted(work, "runs", sample, *server) >= count)
            return true;
    return false;
}

/* For a port that keeps up with its peers. */
static bool reason_for_group(const gp_accepting *work, const gp_sample *best, size_t end,
                             gp_remark_reason *reason)
{
    const gp_peer_group *group = &work->result->groups[best->group];
    size_t server;
    if (group->verdict == GP_MODEL_SLOWER || group->verdict == GP_MODEL_REFUSES)
        *reason = GP_NOT_MODELLED;
    else if (group->verdict != GP_MODEL_FASTER)
        *reason = GP_PASSED_RETEST;
    else if (group->is_link_assumed)
        *reason = GP_SLOW_FOR_ASSUMED_LINK;
    else if (has_common_server(work, best, &server))
        *reason = end == server && group->sample_count > 1 ? GP_UNTOLD_SERVER : GP_UNTOLD;
    else
        *reason = GP_SLOW_THROUGHOUT;
    return *reason != GP_PASSED_RETEST || best->replaced;
}

static void note_figure(gp_accepting *work, const gp_node_port *port, const gp_sample *best)
{
    gp_acceptance *result = work->result;
    gp_node_verdict *node = &result->nodes[port->host];
    gp_node_figure *figure = &result->figures[gp_tally_index(
        &work->tally, GP_KEY("figure", port->host, best->group), result->figure_count)];
    if (!figure->sample) {
        *figure = (gp_node_figure){port, best, node->figures};
        node->figures = figure;
        result->figure_count++;
    } else if (best->ratio < figure->sample->ratio) {
        *figure = (gp_node_figure){port, best, figure->next};
    }
    if (!node->slowest || best->ratio < node->slowest->sample->ratio)
        node->slowest = figure;
}

static void note_hints(gp_accepting *work)
{
    const gp_fleet *fleet = work->result->fleet;
    GP_EACH_FINDING (finding, &fleet->findings)
        if (finding->type == GP_SUGGESTS_FAULT)
            gp_tally_index(&work->tally,
                           GP_KEY("hint", gp_fleet_find(fleet, finding->source.host),
                                  gp_text_number(finding->source.device)),
                           (size_t)(finding - fleet->findings.items));
}

/* What a slow port's own counters suggest is a likelier cause than one that only fits its figure.
 */
static void add_hint(gp_accepting *work, gp_remark *slow)
{
    size_t found =
        gp_tally_get(&work->tally, GP_KEY("hint", slow->host, gp_text_number(slow->port)));
    if (!found)
        found = gp_tally_get(&work->tally, GP_KEY("hint", slow->host, gp_text_number("")));
    if (!found)
        return;
    const gp_finding *finding = &work->result->fleet->findings.items[found - 1];
    gp_remark_add(work, (gp_remark){GP_HINT, slow->host, finding->source.device, GP_FAULT_KINDS,
                                    .finding = finding});
    if (slow->reason == GP_SLOW)
        slow->kind = finding->kind;
}

static gp_status remark_on_end(gp_accepting *work, const gp_sample *best, size_t end,
                               gp_error *error)
{
    gp_acceptance *result = work->result;
    const gp_node_port *port = gp_sample_end(result, best, end);
    note_figure(work, port, best);
    gp_remark remark = gp_remark_on(port, GP_SLOW);
    remark.sample = best;
    if (best->is_slow)
        remark.reason = reason_for_slow(work, best, end);
    else if (!reason_for_group(work, best, end, &remark.reason))
        return GP_OK;
    if (remark.reason == GP_SLOW && !port->has_shown_fault)
        GP_TRY(gp_sample_cause(work, best, &remark.kind, error));
    if (best->is_slow)
        add_hint(work, &remark);
    if (remark.reason == GP_SLOW_THROUGHOUT)
        remark.kind = result->groups[best->group].kind;
    gp_remark_add(work, remark);
    return GP_OK;
}

gp_status gp_fleet_blame_nodes(gp_accepting *work, gp_error *error)
{
    gp_acceptance *result = work->result;
    size_t most_figures = 1;
    GP_EACH_SAMPLE(sample, result)
    most_figures += sample->end_count;
    result->figures = calloc(most_figures, sizeof *result->figures);
    if (!result->figures)
        return GP_NO_MEMORY(error);
    blame_lone_ends(work);
    blame_servers(work);
    blame_directions(work);
    GP_TRY(blame_unknown_path(work, error));
    note_neighbours(work);
    note_hints(work);
    confirm_slower_clusters(work);
    GP_EACH_SAMPLE(sample, work->result)
    for (size_t end = 0; end < sample->end_count; end++)
        if (best_at(work, sample, end) == sample)
            GP_TRY(remark_on_end(work, sample, end, error));
    return GP_OK;
}
