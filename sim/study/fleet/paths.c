/* Which cable, uplinks or switch of a topology the slow runs have in common. The routes are the
 * model's, which a subnet manager's may not match, so a leaf's uplinks are also tried as one. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/array.h"
#include "model/cluster/link_health.h"
#include "model/cluster/names.h"
#include "model/routing/routing.h"
#include "sim/study/fleet/steps.h"

/* Guessed: so many slow nodes under one leaf, with no good run out of it, are no coincidence. */
enum { MANY_UNDER_LEAF = 3, MOST_PATH_FAULTS = 256 };

/* A part is a cable, a leaf's uplinks or a switch, numbered in that order. */
typedef struct crossing {
    uint32_t sample, part;
} crossing;

typedef struct part {
    size_t good, slow;
    size_t between_cleared; /* of the slow runs, those whose ends have all done better */
    size_t local_ports, far_ports;
    const gp_sample *sample;
    gp_link should_be;
    bool is_named;
} part;

typedef struct search {
    gp_accepting *work;
    const gp_cluster *topology;
    gp_port_id *cabled;  /* for each of the fleet's ports, or GP_NO_INDEX */
    crossing *crossings; /* of the slow samples */
    size_t crossing_count, crossing_capacity;
    part *parts;
    size_t part_count;
} search;

static uint32_t uplinks_of(const search *in, uint32_t device)
{
    return (uint32_t)in->topology->cable_count + device;
}

static uint32_t switch_of(const search *in, uint32_t device)
{
    return (uint32_t)(in->topology->cable_count + in->topology->device_count) + device;
}

static bool is_uplinks(const search *in, size_t index)
{
    return index >= uplinks_of(in, 0) && index < switch_of(in, 0);
}

/* Adapters describe themselves as "gpu01 mlx5_0", or as "gpu01 HCA-1". */
static gp_port_id place_port(const gp_acceptance *result, const gp_node_port *port)
{
    const char *host = result->fleet->hosts[port->host].name, *number = strrchr(port->name, '_');
    const int length = (int)strcspn(host, ".");
    const gp_text names[] = {
        gp_text_of("%s %s", host, port->name),
        gp_text_of("%.*s %s", length, host, port->name),
        gp_text_of("%.*s HCA-%ld", length, host, number ? strtol(number + 1, NULL, 10) + 1 : 1),
        gp_text_of("%s", host),
        gp_text_of("%.*s", length, host),
    };
    gp_port_id found;
    for (size_t i = 0; i < GP_COUNT(names); i++)
        if (gp_cluster_find_endpoint(result->topology, names[i].text, &found, NULL) == GP_OK)
            return found;
    return GP_NO_INDEX;
}

static gp_port_id cabled_at(const search *in, const gp_sample *sample, size_t end)
{
    return in->cabled[in->work->result->ends[sample->first_end + end]];
}

static uint32_t leaf_at(const search *in, const gp_sample *sample, size_t end)
{
    return gp_port_end(in->topology, cabled_at(in, sample, end) ^ 1)->device;
}

static bool is_placed(const search *in, const gp_sample *sample)
{
    for (size_t end = 0; end < sample->end_count; end++)
        if (cabled_at(in, sample, end) == GP_NO_INDEX)
            return false;
    return sample->end_count > 1;
}

static gp_status cross(search *in, const gp_sample *sample, uint32_t index, gp_error *error)
{
    in->parts[index].good += !sample->is_slow;
    if (!sample->is_slow)
        return GP_OK;
    GP_TRY(GP_ARRAY_GROW(in->crossings, in->crossing_count, in->crossing_capacity, error));
    in->crossings[in->crossing_count++] =
        (crossing){(uint32_t)(sample - in->work->result->samples), index};
    return GP_OK;
}

static gp_status cross_leaves(search *in, const gp_sample *sample, gp_error *error)
{
    bool leaves_leaf = false;
    for (size_t end = 1; end < sample->end_count; end++)
        leaves_leaf |= leaf_at(in, sample, end) != leaf_at(in, sample, 0);
    for (size_t end = 0; end < sample->end_count; end++) {
        const uint32_t leaf = leaf_at(in, sample, end);
        if (end > 0 && leaf == leaf_at(in, sample, end - 1))
            continue;
        GP_TRY(cross(in, sample, switch_of(in, leaf), error));
        if (leaves_leaf)
            GP_TRY(cross(in, sample, uplinks_of(in, leaf), error));
    }
    return GP_OK;
}

static gp_status cross_route(search *in, const gp_sample *sample, gp_port_list route,
                             gp_error *error)
{
    for (size_t hop = 1; hop + 1 < route.count; hop++) {
        GP_TRY(cross(in, sample, route.ids[hop] / 2, error));
        if (hop > 1)
            GP_TRY(cross(in, sample,
                         switch_of(in, gp_port_end(in->topology, route.ids[hop])->device), error));
    }
    return GP_OK;
}

static bool is_routed(const search *in, const gp_sample *sample)
{
    return sample->end_count == GP_ENDS && is_placed(in, sample) &&
           leaf_at(in, sample, GP_NEAR) != leaf_at(in, sample, GP_PEER);
}

/* The data of a read comes from the server. */
static gp_status cross_routes(search *in, const gp_sample *first, const gp_sample *end,
                              gp_error *error)
{
    gp_flows flows = {0};
    gp_routes routes = {0};
    gp_status status = GP_OK;
    for (const gp_sample *sample = first; status == GP_OK && sample != end; sample++) {
        const gp_settings *settings = &gp_row_run(in->work->result, sample->row)->settings;
        const bool is_read = strstr(gp_settings_name(settings, GP_SET_BENCHMARK), "read");
        if (is_routed(in, sample))
            status = gp_flows_add(&flows, in->topology,
                                  (gp_flow){.from = cabled_at(in, sample, is_read),
                                            .to = cabled_at(in, sample, !is_read)},
                                  error);
    }
    if (status == GP_OK && flows.count)
        status = gp_routes_find(in->topology, &flows, GP_STATIC, &routes, error);
    size_t flow = 0;
    for (const gp_sample *sample = first; status == GP_OK && flow < flows.count && sample != end;
         sample++)
        if (is_routed(in, sample))
            status = cross_route(in, sample, gp_route(&routes, flow++, false), error);
    gp_routes_free(&routes);
    gp_flows_free(&flows);
    return status;
}

static void count_crossing(search *in, const crossing *at, size_t round)
{
    gp_accepting *work = in->work;
    const gp_sample *sample = &work->result->samples[at->sample];
    bool is_between_cleared = true;
    for (size_t end = 0; end < sample->end_count; end++) {
        const bool is_cleared = gp_is_cleared_for(work, sample, end);
        if (!is_cleared && gp_sample_end(work->result, sample, end)->has_shown_fault)
            return;
        is_between_cleared &= is_cleared;
    }
    part *own = &in->parts[at->part];
    own->slow++;
    if (is_between_cleared ? !own->between_cleared++ : !own->sample)
        own->sample = sample;
    for (size_t end = 0; is_uplinks(in, at->part) && end < sample->end_count; end++) {
        const uint32_t port = work->result->ends[sample->first_end + end];
        const bool is_local = uplinks_of(in, leaf_at(in, sample, end)) == at->part;
        size_t *counted_in = gp_tally_at(&work->tally, GP_KEY("under", at->part, port));
        const bool is_new = *counted_in != round + 1;
        *counted_in = round + 1;
        if (is_new)
            *(is_local ? &own->local_ports : &own->far_ports) +=
                is_local || !gp_is_cleared_for(work, sample, end) ? 1 : MANY_UNDER_LEAF;
    }
}

static bool has_bad_uplinks(const part *uplinks)
{
    return !uplinks->good && (uplinks->between_cleared ||
                              (uplinks->local_ports >= MANY_UNDER_LEAF && uplinks->far_ports > 1));
}

/* How well a part accounts for the slow runs that are left; 0 if it does not. One that good runs
 * cross too comes after all that none cross. A whole switch must account for clearly more runs. */
static double score_of(const search *in, size_t index)
{
    const part *own = &in->parts[index];
    const bool is_leaf = is_uplinks(in, index), is_switch = index >= switch_of(in, 0);
    const bool is_shown = own->should_be.width;
    const bool is_supported = own->between_cleared > 1 || (is_shown && own->slow) ||
                              (is_leaf && has_bad_uplinks(own)) ||
                              (is_switch && has_bad_uplinks(own - in->topology->device_count));
    if (!is_supported || own->is_named || (own->good && !is_leaf))
        return 0;
    if (own->good)
        return (double)(own->between_cleared + is_shown) / (double)(own->slow + own->good + 1);
    const double preference = is_switch ? -3 : is_leaf ? 0.5 : is_shown ? 0.75 : 0.25;
    return fmax(1, (double)(own->slow + own->between_cleared) + preference);
}

static size_t best_part(search *in, size_t round)
{
    for (size_t i = 0; i < in->crossing_count; i++) {
        part *own = &in->parts[in->crossings[i].part];
        *own = (part){own->good, .should_be = own->should_be, .is_named = own->is_named};
    }
    for (size_t i = 0; i < in->crossing_count; i++)
        if (in->work->result->samples[in->crossings[i].sample].path == GP_NO_INDEX)
            count_crossing(in, &in->crossings[i], round);
    size_t best = in->part_count;
    double most = 0;
    for (size_t i = 0; i < in->crossing_count; i++) {
        const double score = score_of(in, in->crossings[i].part);
        best = score > most ? in->crossings[i].part : best;
        most = score > most ? score : most;
    }
    return best;
}

static gp_status add_fault(search *in, gp_path_fault fault, gp_error *error)
{
    gp_acceptance *result = in->work->result;
    GP_TRY(GP_ARRAY_GROW(result->paths, result->path_count, in->work->path_capacity, error));
    result->paths[result->path_count++] = fault;
    return GP_OK;
}

/* A run that is slower still has a further cause. */
static gp_status name_part(search *in, size_t index, gp_error *error)
{
    gp_acceptance *result = in->work->result;
    part *own = &in->parts[index];
    const bool is_cable = index < uplinks_of(in, 0), is_leaf = is_uplinks(in, index);
    gp_path_fault fault = {
        .place = is_cable  ? GP_PATH_CABLE
                 : is_leaf ? GP_PATH_UPLINKS
                           : GP_PATH_SWITCH,
        .index = (uint32_t)index - (is_cable  ? 0
                                    : is_leaf ? uplinks_of(in, 0)
                                              : switch_of(in, 0)),
        .or_leaf = GP_NO_INDEX,
        .should_be = is_cable ? own->should_be : (gp_link){0},
        .good_count = own->good,
        .sample = own->sample,
    };
    own->is_named = true;
    if (!is_cable) /* a leaf is named once, as its uplinks or as a switch */
        in->parts[is_leaf ? switch_of(in, fault.index) : uplinks_of(in, fault.index)].is_named =
            true;
    for (const crossing *at = in->crossings; at != in->crossings + in->crossing_count; at++) {
        gp_sample *sample = &result->samples[at->sample];
        if (at->part != index || sample->path != GP_NO_INDEX || !own->sample ||
            (sample->ratio < own->sample->ratio && !gp_is_as_slow(result, sample, own->sample)))
            continue;
        sample->path = (uint32_t)result->path_count;
        fault.slow_count++;
    }
    for (size_t end = 0; is_leaf && own->sample && end < own->sample->end_count; end++) {
        const uint32_t leaf = leaf_at(in, own->sample, end);
        const part *other = &in->parts[uplinks_of(in, leaf)];
        if (other != own && other->good == own->good && !own->should_be.width &&
            (own->between_cleared ? other->between_cleared == own->between_cleared
                                  : other->slow == own->slow))
            fault.or_leaf = leaf;
    }
    return add_fault(in, fault, error);
}

/* A node's own cable that trained low is the node's fault, if nothing else has shown it. */
static void blame_host_cables(search *in)
{
    gp_acceptance *result = in->work->result;
    for (uint32_t i = 0; i < result->port_count; i++) {
        gp_node_port *port = &result->ports[i];
        if (in->cabled[i] == GP_NO_INDEX || port->has_shown_fault)
            continue;
        const gp_link link = gp_port_cable(in->topology, in->cabled[i])->link;
        const gp_link should_be = in->parts[in->cabled[i] / 2].should_be;
        const double intended = result->hardware[port->hardware].link;
        if (!should_be.width ||
            (intended > 0 && gp_link_data_bps(gp_link_decode(intended)) <= gp_link_data_bps(link)))
            continue;
        gp_remark remark = gp_remark_on(port, GP_SLOW_CABLE);
        remark.kind = GP_FAULT_LINK_RATE;
        remark.setting = GP_SET_LINK;
        remark.actual = gp_link_encode(link);
        remark.usual = gp_link_encode(should_be);
        gp_remark_add(in->work, remark);
        port->has_shown_fault = true;
    }
}

static gp_status note_slow_links(search *in, gp_error *error)
{
    gp_slow_links slow = {0};
    const gp_status status = gp_cluster_find_slow_links(in->topology, &slow, error);
    for (size_t i = 0; status == GP_OK && i < slow.count; i++) {
        const uint32_t cable = slow.items[i].cable;
        in->parts[cable].should_be = slow.items[i].expected;
        for (int side = 0; side < 2 && gp_cable_joins_switches(in->topology, cable); side++)
            in->parts[uplinks_of(in, in->topology->cables[cable].ends[side].device)].should_be =
                slow.items[i].expected;
    }
    free(slow.items);
    return status;
}

/* Where the yardstick is a latency within a leaf, one between leaves is rightly longer. */
static void excuse_distance(search *in)
{
    gp_acceptance *result = in->work->result;
    GP_EACH_SAMPLE(sample, result)
    {
        gp_peer_group *group = &result->groups[sample->group];
        if (sample->is_slow && is_routed(in, sample) && !is_routed(in, group->typical) &&
            gp_may_be_only_further(result, sample)) {
            sample->is_slow = false;
            group->slow_count--;
        }
    }
}

static gp_status find_faults(search *in, gp_error *error)
{
    gp_acceptance *result = in->work->result;
    for (size_t i = 0; i < result->port_count; i++) {
        const gp_node_port *port = &result->ports[i];
        in->cabled[i] = port->is_measured ? place_port(result, port) : GP_NO_INDEX;
        result->unplaced_ports += port->is_measured && in->cabled[i] == GP_NO_INDEX;
    }
    GP_TRY(note_slow_links(in, error));
    blame_host_cables(in);
    excuse_distance(in);
    GP_EACH_SAMPLE(sample, result)
    if (is_placed(in, sample))
        GP_TRY(cross_leaves(in, sample, error));
    for (size_t first = 0, count; first < result->sample_count; first += count) {
        count = result->sample_count - first < GP_MAX_FLOWS ? result->sample_count - first
                                                            : GP_MAX_FLOWS;
        GP_TRY(cross_routes(in, result->samples + first, result->samples + first + count, error));
    }
    for (size_t round = 0, best;
         round < MOST_PATH_FAULTS && (best = best_part(in, round)) < in->part_count; round++)
        GP_TRY(name_part(in, best, error));
    for (size_t cable = 0; cable < in->topology->cable_count; cable++)
        if (in->parts[cable].should_be.width && !in->parts[cable].is_named &&
            gp_cable_joins_switches(in->topology, cable))
            GP_TRY(name_part(in, cable, error));
    for (const crossing *at = in->crossings; at != in->crossings + in->crossing_count; at++)
        result->samples[at->sample].has_untried_path |=
            is_uplinks(in, at->part) && !in->parts[at->part].good;
    return GP_OK;
}

gp_status gp_fleet_blame_paths(gp_accepting *work, gp_error *error)
{
    search in = {.work = work, .topology = work->result->topology};
    if (!in.topology)
        return GP_OK;
    in.part_count = switch_of(&in, (uint32_t)in.topology->device_count);
    in.parts = calloc(in.part_count + 1, sizeof *in.parts);
    in.cabled = calloc(work->result->port_count + 1, sizeof *in.cabled);
    const gp_status status = in.parts && in.cabled ? find_faults(&in, error) : GP_NO_MEMORY(error);
    free(in.parts);
    free(in.cabled);
    free(in.crossings);
    return status;
}
