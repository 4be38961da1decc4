#include "calibrate/api/commands.h"

#include "calibrate/query/jobs/accept.h"
#include "calibrate/query/jobs/explain.h"
#include "calibrate/query/jobs/fabric.h"
#include "calibrate/query/jobs/import.h"
#include "calibrate/query/jobs/list.h"
#include "calibrate/query/jobs/plan.h"
#include "calibrate/query/jobs/predict.h"
#include "model/base/names.h"
#include "sim/present/json/explanation.h"
#include "sim/present/json/fabric.h"

static gp_status predict(gp_query *query, json_t **json, gp_error *error)
{
    gp_predict_job job = {0};
    GP_TRY(gp_predict_job_run(query, &job, error));
    gp_query_warn_all(query, &job.warnings);
    *json = gp_predict_job_json(&job);
    return GP_OK;
}

static gp_status explain(gp_query *query, json_t **json, gp_error *error)
{
    gp_explain_job job = {0};
    const gp_status status = gp_explain_job_run(query, &job, error);
    if (status == GP_OK)
        *json = gp_explanation_json(&job.explanation, &job.diagnosis);
    gp_explain_job_free(&job);
    return status;
}

static json_t *measurements_json(const gp_measurements *table)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < table->row_count; i++)
        rows = gp_json_append(rows, gp_measurement_json(table, &table->rows[i]));
    return json_pack("{s:o}", "measurements", rows);
}

static gp_status import(gp_query *query, json_t **json, gp_error *error)
{
    if (!query->operand_count && !query->servers.count)
        return gp_query_blame(query, GP_CODE_BAD_VALUE,
                              GP_REFUSE(error, "import needs a file or a text as its operand"));
    gp_import read;
    const gp_status status =
        gp_import_job_run(query, query->operands, query->operand_count, &read, error);
    if (status == GP_OK)
        *json =
            gp_json_merge(measurements_json(&read.measurements), gp_import_job_json(query, &read));
    gp_import_free(&read);
    return status;
}

static gp_status fabric(gp_query *query, json_t **json, gp_error *error)
{
    gp_fabric_job job = {0};
    gp_status status = gp_fabric_job_read(query, &job, error);
    if (status == GP_OK)
        status = gp_fabric_job_simulate(query, &job, error);
    if (status == GP_OK)
        *json = gp_fabric_json(&job.fabric);
    return gp_fabric_job_end(query, &job, status, error);
}

static gp_status plan(gp_query *query, json_t **json, gp_error *error)
{
    gp_plan_job job = {0};
    const gp_status status = gp_plan_job_run(query, &job, error);
    if (status == GP_OK)
        *json = gp_plan_job_json(&job);
    gp_plan_job_free(&job);
    return status;
}

static gp_status accept_fleet(gp_query *query, json_t **json, gp_error *error)
{
    gp_accept_job job = {0};
    const gp_status status = gp_accept_job_run(query, &job, error);
    if (status == GP_OK)
        *json = gp_acceptance_json(&job.acceptance, job.changes, &job.warnings);
    gp_accept_job_free(&job);
    return status;
}

static gp_status list(gp_query *query, json_t **json, gp_error *error)
{
    gp_list_job job = {0};
    GP_TRY(gp_list_job_run(query, &job, error));
    *json = gp_list_job_json(query, &job);
    return GP_OK;
}

static const gp_api_command COMMANDS[] = {
    {"predict", predict, 0, GP_MAX_SCENARIOS, {"packets"}, NULL},
    {"explain", explain, SIZE_MAX, 1, {"measured", "device", "peer-inventory"}, "check"},
    {"import", import, SIZE_MAX, 1, {"device", "peer-inventory"}, NULL},
    {"fabric",
     fabric,
     1,
     1,
     {"pattern", "from", "to", "shift", "seed", "seeds", "senders", "cables", "method", "packets"},
     "all-ports"},
    {"plan", plan, 0, 1, {"target"}, NULL},
    {"accept",
     accept_fleet,
     SIZE_MAX,
     1,
     {"tolerance", "hosts", "names", "topology", "baseline"},
     NULL},
    {"list", list, 1, 0, {NULL}, NULL},
};

gp_status gp_api_command_find(const char *name, const gp_api_command **command, gp_error *error)
{
    for (size_t i = 0; name && i < GP_COUNT(COMMANDS); i++) {
        *command = &COMMANDS[i];
        if (gp_same_name(name, COMMANDS[i].name))
            return GP_OK;
    }
    return GP_REFUSE(error,
                     "the library has no command '%.64s'; it has predict, explain, import, fabric, "
                     "plan, accept and list",
                     name ? name : "");
}
