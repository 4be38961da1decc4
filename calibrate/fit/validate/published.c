#include "calibrate/fit/validate/published.h"

#include <string.h>

#include "calibrate/import/import.h"
#include "model/base/embedded.h"

/* Its count of virtual lanes is our assumption and decides the result, so it proves nothing. */
#define ASSUMED_CASE "qdr-200m"

static gp_status append(gp_measurements *table, const gp_measurements *more, gp_error *error)
{
    const size_t first_run = table->run_count;
    for (size_t i = 0; i < more->run_count; i++) {
        const gp_run *run = &more->runs[i];
        GP_TRY(gp_measurements_add_run(table, &run->settings, run->file, error));
        for (size_t label = 0; label < run->label_count; label++)
            GP_TRY(gp_run_set_label(&table->runs[first_run + i], run->labels[label].name,
                                    run->labels[label].text, error));
        if (strcmp(gp_run_label(run, "case"), ASSUMED_CASE) == 0)
            GP_TRY(gp_run_set_label(&table->runs[first_run + i], "health", "assumed", error));
    }
    for (size_t i = 0; i < more->row_count; i++) {
        gp_measurement row = more->rows[i];
        row.run += first_run;
        GP_TRY(gp_measurements_add_row(table, &row, error));
    }
    return GP_OK;
}

static gp_status load_one(const gp_catalogue *catalogue, const char *path, gp_measurements *table,
                          gp_error *error)
{
    const char *text = gp_embedded_text(path);
    const gp_import_options options = {.catalogue = catalogue};
    gp_import import;
    GP_TRY(gp_import_memory(path, text, strlen(text), &options, &import, error));
    const gp_status status = append(table, &import.measurements, error);
    gp_import_free(&import);
    return status;
}

gp_status gp_published_load(const gp_catalogue *catalogue, gp_measurements *table, gp_error *error)
{
    *table = (gp_measurements){0};
    static const char *const TABLES[] = {"data/published.csv", "data/founding.csv",
                                         "data/nodes.csv", "data/collectives.csv"};
    gp_status status = GP_OK;
    for (size_t i = 0; status == GP_OK && i < GP_COUNT(TABLES); i++)
        status = load_one(catalogue, TABLES[i], table, error);
    if (status != GP_OK)
        gp_measurements_free(table);
    return status;
}
