/* The two tables that users write about a fabric: its cables and its flows. */
#include <string.h>

#include "calibrate/import/table.h"
#include "calibrate/import/topology/read.h"
#include "model/csv.h"
#include "model/settings.h"
#include "model/topology_names.h"

#define FROM "from|source|src|sender"
#define TO "to|destination|dest|dst|receiver"
#define FROM_PORT "from-port|source-port|src-port"
#define TO_PORT "to-port|destination-port|dest-port|dst-port"
#define LENGTH "length|distance|cable-length|length-m|metres|meters"
#define DESCRIBED (LENGTH "|link|buffer")
#define LANE "vl|lane"
#define RATE "rate-limit|rate"

typedef struct table_job {
    const char *const *required, *const *known;
    gp_status (*read_row)(const gp_table *table, void *target, gp_error *error);
    void *target;
} table_job;

typedef struct flow_target {
    const gp_topology *topology;
    gp_flows *flows;
} flow_target;

static void warn_of_unknown_columns(const gp_table *table, const char *file,
                                    const char *const *known, gp_warnings *warnings)
{
    for (int column = 0; column < gp_table_width(table); column++) {
        const char *const *name = known;
        while (*name && gp_table_column(table, *name) != column)
            name++;
        if (!*name && *gp_table_heading(table, column))
            gp_warn(warnings, "%s: the column '%.40s' is not used", file,
                    gp_table_heading(table, column));
    }
}

static gp_status check_width(const gp_table *table, gp_error *error)
{
    for (int column = gp_table_width(table); column < gp_table_row_width(table); column++)
        if (*gp_table_cell(table, column))
            return GP_REFUSE(error, "the row has more cells than the header; put quotes round a "
                                    "name or number that holds the separator");
    return GP_OK;
}

static gp_status read_rows(gp_lines *lines, gp_table *table, const table_job *job, gp_error *error)
{
    for (size_t rows = 0;; rows++) {
        bool has_row;
        GP_TRY(gp_table_next(table, &has_row, error));
        if (!has_row)
            return rows ? GP_OK : GP_REFUSE(error, "%s has no rows", gp_lines_name(lines));
        gp_status status = check_width(table, error);
        if (status == GP_OK)
            status = job->read_row(table, job->target, error);
        if (status != GP_OK) {
            gp_lines_locate(lines, error);
            return status;
        }
    }
}

static gp_status read_table(gp_lines *lines, const table_job *job, gp_warnings *warnings,
                            gp_error *error)
{
    gp_table *table;
    GP_TRY(gp_table_open(lines, job->required, &table, error));
    warn_of_unknown_columns(table, gp_lines_name(lines), job->known, warnings);
    const gp_status status = read_rows(lines, table, job, error);
    gp_table_close(table);
    return status;
}

static const char *cell(const gp_table *table, const char *name)
{
    return gp_csv_unguarded(gp_table_cell(table, gp_table_column(table, name)));
}

/* A device's name, with its port if that has a column of its own. */
static gp_text place_text(const gp_table *table, const char *device, const char *port)
{
    const char *number = cell(table, port);
    return gp_text_of("%s%s%s", cell(table, device), *number ? ":" : "", number);
}

/* Reads a cell as a setting's value, with its heading's unit if it has none. Empty, it is left. */
static gp_status read_setting(const gp_table *table, const char *name, gp_setting setting,
                              gp_settings *settings, gp_error *error)
{
    const char *text = cell(table, name);
    if (!*text)
        return GP_OK;
    const bool is_bare = strchr("0123456789", text[strlen(text) - 1]) && !strpbrk(text, "DdXx");
    const char *unit = is_bare ? gp_table_unit(table, gp_table_column(table, name)) : "";
    const gp_text value = gp_text_of("%s%s", text, unit);
    if (setting != GP_SET_CABLE)
        return gp_settings_parse(settings, setting, value.text, GP_FROM_FILE, error);

    /* The setting is a list, which a decimal comma would split. */
    double length_m;
    GP_TRY(gp_quantity_parse(value.text, GP_METRES, &length_m, error));
    return gp_settings_parse(settings, setting, gp_quantity_exact(length_m, GP_METRES).text,
                             GP_FROM_FILE, error);
}

static void describe_cable(gp_cable *cable, const gp_settings *given)
{
    if (gp_settings_has(given, GP_SET_CABLE)) {
        cable->has_length = true;
        cable->length_m = given->cable_m[0];
    }
    if (gp_settings_has(given, GP_SET_BUFFER))
        cable->buffer_bytes = given->number[GP_SET_BUFFER];
    if (gp_settings_has(given, GP_SET_LINK)) {
        cable->link = gp_link_decode(given->number[GP_SET_LINK]);
        cable->could_be = (gp_link){0};
        cable->lacks_speed = false;
        cable->is_link_chosen = true;
    }
}

static bool is_at(const gp_topology *topology, gp_port_id port, gp_fabric_place place)
{
    return place.device == GP_NO_INDEX || (gp_port_end(topology, port)->device == place.device &&
                                           (place.port == GP_NO_INDEX || place.port == port));
}

static gp_status read_cable(const gp_table *table, void *target, gp_error *error)
{
    gp_topology *topology = target;
    const gp_text from_text = place_text(table, FROM, FROM_PORT);
    const gp_text to_text = place_text(table, TO, TO_PORT);
    gp_fabric_place from, to = {GP_NO_INDEX, GP_NO_INDEX};
    GP_TRY(gp_topology_find(topology, from_text.text, &from, error));
    if (*to_text.text)
        GP_TRY(gp_topology_find(topology, to_text.text, &to, error));

    gp_settings given = {0};
    GP_TRY(read_setting(table, LENGTH, GP_SET_CABLE, &given, error));
    GP_TRY(read_setting(table, "link", GP_SET_LINK, &given, error));
    GP_TRY(read_setting(table, "buffer", GP_SET_BUFFER, &given, error));
    if (!gp_settings_has(&given, GP_SET_CABLE) && !gp_settings_has(&given, GP_SET_LINK) &&
        !gp_settings_has(&given, GP_SET_BUFFER))
        return GP_REFUSE(error, "the row has no length, link or buffer");

    const gp_port_list ports = gp_device_ports(topology, from.device);
    size_t matches = 0;
    for (size_t i = 0; i < ports.count; i++) {
        if (is_at(topology, ports.ids[i], from) && is_at(topology, ports.ids[i] ^ 1, to)) {
            describe_cable(gp_port_cable(topology, ports.ids[i]), &given);
            matches++;
        }
    }
    return matches ? GP_OK
                   : GP_REFUSE(error, "no cable joins '%s' and '%s'", from_text.text, to_text.text);
}

gp_status gp_cables_read(gp_lines *lines, gp_topology *topology, gp_warnings *warnings,
                         gp_error *error)
{
    static const char *const REQUIRED[] = {FROM, DESCRIBED, NULL};
    static const char *const KNOWN[] = {FROM,   TO,     FROM_PORT, TO_PORT,
                                        LENGTH, "link", "buffer",  NULL};
    return read_table(lines, &(table_job){REQUIRED, KNOWN, read_cable, topology}, warnings, error);
}

static gp_status read_flow(const gp_table *table, void *target, gp_error *error)
{
    const flow_target *into = target;
    gp_fabric_flow flow = {0};
    GP_TRY(gp_topology_find_endpoint(into->topology, place_text(table, FROM, FROM_PORT).text,
                                     &flow.from, error));
    GP_TRY(gp_topology_find_endpoint(into->topology, place_text(table, TO, TO_PORT).text, &flow.to,
                                     error));
    const char *lane_text = cell(table, LANE);
    double lane = 0;
    if (*lane_text && (gp_quantity_parse(lane_text, GP_WHOLE, &lane, NULL) != GP_OK || lane < 0 ||
                       lane >= GP_MAX_DATA_LANES))
        return GP_REFUSE(error, "vl '%.20s' is not from 0 to %d", lane_text, GP_MAX_DATA_LANES - 1);
    flow.lane = (uint32_t)lane;

    gp_settings given = {0};
    GP_TRY(read_setting(table, RATE, GP_SET_RATE_LIMIT, &given, error));
    flow.rate_limit_bps = given.number[GP_SET_RATE_LIMIT];
    return gp_flows_add(into->flows, into->topology, flow, error);
}

gp_status gp_flows_read(gp_lines *lines, const gp_topology *topology, gp_flows *flows,
                        gp_warnings *warnings, gp_error *error)
{
    static const char *const REQUIRED[] = {FROM, TO, NULL};
    static const char *const KNOWN[] = {FROM, TO, FROM_PORT, TO_PORT, LANE, RATE, NULL};
    flow_target target = {topology, flows};
    return read_table(lines, &(table_job){REQUIRED, KNOWN, read_flow, &target}, warnings, error);
}
