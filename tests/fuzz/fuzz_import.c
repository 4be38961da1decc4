/* Any text is refused with a reason, or gives sound rows that survive the measurement CSV. */
#include <math.h>

#include "calibrate/import/import.h"
#include "model/io/json.h"
#include "model/settings/scenario.h"
#include "tests/fuzz/fuzz.h"

static void check_round_trip(const gp_measurements *table, const gp_import_options *options)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    const gp_status status = gp_measurements_write_csv(stream, table, NULL);
    fclose(stream);
    gp_import again = {0};
    gp_error error = {""};
    if (status == GP_OK && gp_import_memory("again", text, size, options, &again, &error) != GP_OK)
        fuzz_stop(error.message, __LINE__);
    MUST(status != GP_OK || again.measurements.row_count == table->row_count);
    for (size_t i = 0; i < again.measurements.row_count; i++) {
        const gp_measurement *row = &table->rows[i], *read = &again.measurements.rows[i];
        MUST(row->metric == read->metric && row->size_bytes == read->size_bytes);
        MUST(fabs(read->value / row->value - 1) < 1e-9);
        MUST(table->runs[row->run].flags == again.measurements.runs[read->run].flags);
    }
    gp_import_free(&again);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const gp_import_options options = {.catalogue = fuzz_catalogue(),
                                       .device = size % 8 ? NULL : "node1:mlx5_1"};
    gp_import import;
    gp_error error = {""};
    if (gp_import_memory("fuzz", data, size, &options, &import, &error) != GP_OK) {
        MUST(*error.message);
        return 0;
    }
    gp_import_apply(&import, &(gp_settings){0});
    const gp_measurements *table = &import.measurements;
    for (size_t i = 0; i < table->row_count; i++)
        MUST(table->rows[i].run < table->run_count && table->rows[i].value > 0 &&
             isfinite(table->rows[i].value));
    json_t *json = gp_json_append(gp_measurements_json(table), gp_json_given(&import.inventory));
    MUST(json);
    json_decref(json);
    if (table->row_count)
        check_round_trip(table, &options);
    gp_import_free(&import);
    return 0;
}
