#include "calibrate/query/jobs/list.h"

#include "model/base/names.h"
#include "sim/present/json/catalogue.h"

static const char *const TOPIC_NAMES[GP_LIST_TOPICS] = {
    "adapters", "hosts", "servers", "gpus", "switches", "cables", "benchmarks", "settings"};
static const gp_part_kind KINDS[GP_LIST_BENCHMARKS] = {GP_PART_HCA, GP_PART_HOST,   GP_PART_SERVER,
                                                       GP_PART_GPU, GP_PART_SWITCH, GP_PART_CABLE};

gp_part_kind gp_list_part_kind(size_t topic)
{
    return KINDS[topic];
}

gp_status gp_list_job_run(gp_query *query, gp_list_job *job, gp_error *error)
{
    job->last_topic = GP_LIST_SETTINGS;
    if (query->operand_count == 0)
        return GP_OK;
    const char *wanted = query->operands[0];
    wanted = gp_same_name(wanted, "hcas") || gp_same_name(wanted, "hca") ? "adapters" : wanted;
    gp_nearest nearest = gp_nearest_start(wanted);
    for (size_t topic = 0; topic < GP_LIST_TOPICS; topic++) {
        if (gp_same_name(wanted, TOPIC_NAMES[topic])) {
            job->first_topic = job->last_topic = topic;
            return GP_OK;
        }
        gp_nearest_offer(&nearest, TOPIC_NAMES[topic]);
    }
    const gp_catalogue *catalogue = query->sources.catalogue;
    for (size_t i = 0; i < catalogue->count; i++) {
        if (gp_same_name(wanted, catalogue->parts[i].name)) {
            job->part = &catalogue->parts[i];
            return GP_OK;
        }
        gp_nearest_offer(&nearest, catalogue->parts[i].name);
    }
    query->refusal = GP_CODE_BAD_VALUE;
    return GP_REFUSE(error,
                     "'%.64s' is neither a topic nor a name in the catalogue; the nearest is '%s'",
                     wanted, nearest.name);
}

json_t *gp_list_job_json(const gp_query *query, const gp_list_job *job)
{
    const gp_catalogue *catalogue = query->sources.catalogue;
    if (job->part)
        return gp_named_parts_json(catalogue, job->part);
    json_t *all = json_object();
    for (size_t topic = 0; topic < GP_LIST_TOPICS; topic++) {
        if (topic < job->first_topic || topic > job->last_topic)
            continue;
        json_t *list = topic < GP_LIST_BENCHMARKS    ? gp_parts_json(catalogue, KINDS[topic])
                       : topic == GP_LIST_BENCHMARKS ? gp_benchmarks_json()
                                                     : gp_setting_table_json();
        all = gp_json_merge(all, json_pack("{s:o}", TOPIC_NAMES[topic], list));
    }
    return all;
}
