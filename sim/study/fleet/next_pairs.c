/* The runs that would settle the suspects. No node is in two, so they can all run at once. */
#include <stdlib.h>

#include "sim/study/fleet/steps.h"

/* So far along the names, a partner is likely on the same leaf or a near one. */
enum { NEAR_HOSTS = 32 };

static bool is_taken(const gp_accepting *work, size_t host)
{
    return gp_tally_get(&work->tally, GP_KEY("taken", (double)host));
}

static void add_pair(gp_accepting *work, gp_next_pair pair)
{
    for (int end = 0; end < GP_ENDS; end++)
        ++*gp_tally_at(&work->tally, GP_KEY("taken", pair.hosts[end]));
    work->result->next_pairs[work->result->next_pair_count++] = pair;
}

static bool needs_run(const gp_node_verdict *node)
{
    return node->status == GP_NODE_SUSPECT && node->remarks->reason >= GP_BEHIND_SLOW_PATH;
}

static bool shares_leaf(const gp_remark *remark)
{
    return remark->reason == GP_BEHIND_SLOW_PATH || remark->reason == GP_PATH_IN_DOUBT;
}

static bool has_met(const gp_acceptance *result, const gp_sample *sample, size_t host)
{
    return sample->end_count == GP_ENDS && (gp_sample_end(result, sample, GP_NEAR)->host == host ||
                                            gp_sample_end(result, sample, GP_PEER)->host == host);
}

static bool suits(const gp_accepting *work, const gp_remark *remark, size_t host, bool is_good)
{
    const gp_acceptance *result = work->result;
    if (host >= result->fleet->host_count || host == remark->host || is_taken(work, host))
        return false;
    const gp_node_verdict *node = &result->nodes[host];
    if (!is_good)
        return needs_run(node) && !has_met(result, remark->sample, host) &&
               node->remarks->reason != GP_UNTOLD_SERVER &&
               shares_leaf(node->remarks) == shares_leaf(remark);
    for (const gp_node_figure *figure = node->figures; figure; figure = figure->next)
        if (figure->sample->group == remark->sample->group)
            return node->status == GP_NODE_PASSES;
    return false;
}

/* Near by name if possible; `cursor` keeps the search of the rest linear. */
static size_t find_partner(const gp_accepting *work, const gp_remark *remark, bool is_good,
                           size_t *cursor)
{
    for (size_t distance = 1; distance <= NEAR_HOSTS; distance++) {
        if (suits(work, remark, remark->host + distance, is_good))
            return remark->host + distance;
        if (suits(work, remark, remark->host - distance, is_good))
            return remark->host - distance;
    }
    while (*cursor < work->result->fleet->host_count && !suits(work, remark, *cursor, is_good))
        ++*cursor;
    return *cursor;
}

static void pair_suspect(gp_accepting *work, const gp_remark *remark, size_t cursors[2])
{
    for (int attempt = 0; attempt < 2; attempt++) {
        const bool is_good = shares_leaf(remark) ? attempt : !attempt;
        const size_t partner = find_partner(work, remark, is_good, &cursors[is_good]);
        if (partner < work->result->fleet->host_count) {
            add_pair(work, (gp_next_pair){
                               {remark->host, (uint32_t)partner}, remark->port, remark->sample});
            return;
        }
    }
}

gp_status gp_fleet_choose_pairs(gp_accepting *work, gp_error *error)
{
    gp_acceptance *result = work->result;
    const size_t hosts = result->fleet->host_count;
    result->next_pairs = calloc(hosts / 2 + 1, sizeof *result->next_pairs);
    if (!result->next_pairs)
        return GP_NO_MEMORY(error);
    size_t cursors[2] = {0};
    for (size_t host = 0; host < hosts; host++)
        if (needs_run(&result->nodes[host]) && !is_taken(work, host))
            pair_suspect(work, result->nodes[host].remarks, cursors);
    GP_EACH_SAMPLE(sample, result)
    {
        if (sample->path == GP_NO_INDEX || sample->end_count != GP_ENDS ||
            result->paths[sample->path].place != GP_PATH_UNKNOWN)
            continue;
        const uint32_t near = gp_sample_end(result, sample, GP_NEAR)->host;
        const uint32_t far = gp_sample_end(result, sample, GP_PEER)->host;
        if (near != far && !is_taken(work, near) && !is_taken(work, far))
            add_pair(work, (gp_next_pair){
                               {near, far}, gp_sample_end(result, sample, GP_NEAR)->name, sample});
    }
    return GP_OK;
}
