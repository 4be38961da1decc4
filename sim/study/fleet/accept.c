#include "sim/study/fleet/accept.h"

#include <stdlib.h>

#include "model/text/host_list.h"
#include "sim/study/fleet/steps.h"

static int compare_remarks(const void *a, const void *b)
{
    const gp_remark *first = a, *second = b;
    if (first->host != second->host)
        return first->host < second->host ? -1 : 1;
    if (first->reason != second->reason)
        return first->reason > second->reason ? -1 : 1;
    if (first->sample && second->sample && first->sample->ratio != second->sample->ratio)
        return first->sample->ratio < second->sample->ratio ? -1 : 1;
    return gp_host_name_compare(first->port, second->port);
}

static gp_status give_verdicts(gp_accepting *work, gp_error *error)
{
    gp_acceptance *result = work->result;
    if (work->has_failed)
        return GP_NO_MEMORY(error);
    if (result->remark_count)
        qsort(result->remarks, result->remark_count, sizeof *result->remarks, compare_remarks);
    for (size_t host = 0; host < result->fleet->host_count; host++)
        result->nodes[host].kind = GP_FAULT_KINDS;
    for (size_t i = 0; i < result->remark_count; i++) {
        const gp_remark *remark = &result->remarks[i];
        gp_node_verdict *node = &result->nodes[remark->host];
        if (!node->remark_count++) {
            node->remarks = remark;
            node->status = gp_status_for(remark->reason);
        }
        if (node->kind == GP_FAULT_KINDS && gp_status_for(remark->reason) == node->status) {
            node->kind = remark->kind;
            node->is_kind_shown = !remark->sample;
        }
    }
    for (size_t host = 0; host < result->fleet->host_count; host++)
        result->counts[result->nodes[host].status]++;
    GP_EACH_FINDING (finding, &result->fleet->findings)
        result->loose_findings += gp_is_loose(result->fleet, finding);
    return GP_OK;
}

gp_status gp_accept(gp_acceptance *acceptance, const gp_parameter_sources *sources, gp_error *error)
{
    static gp_accept_step *const STEPS[] = {
        gp_fleet_list_ports,    gp_fleet_compare_hardware,
        gp_fleet_take_samples,  gp_fleet_set_yardsticks,
        gp_fleet_blame_paths,   gp_fleet_blame_nodes,
        gp_fleet_find_absences, give_verdicts,
        gp_fleet_choose_pairs,
    };
    const gp_fleet *fleet = acceptance->fleet;
    gp_accepting work = {
        .result = acceptance,
        .sources = sources,
        .first_ends = calloc(fleet->table.run_count + 1, sizeof *work.first_ends),
        .unusable = (const gp_measurement **)calloc(fleet->table.run_count + 1, sizeof(void *)),
        .scratch = calloc(fleet->table.row_count + 1, sizeof *work.scratch),
    };
    gp_progress_start(sources->progress, "checks", GP_COUNT(STEPS));
    acceptance->nodes = calloc(fleet->host_count + 1, sizeof *acceptance->nodes);
    gp_status status = work.first_ends && work.unusable && work.scratch && acceptance->nodes
                           ? GP_OK
                           : GP_NO_MEMORY(error);
    for (size_t i = 0; status == GP_OK && !work.tally.has_failed && i < GP_COUNT(STEPS); i++)
        if ((status = STEPS[i](&work, error)) == GP_OK)
            status = gp_progress_add(sources->progress, 1, error);
    free(work.first_ends);
    free((void *)work.unusable);
    free(work.scratch);
    return gp_tally_end(&work.tally, error) == GP_OK ? status : GP_FAILED;
}
