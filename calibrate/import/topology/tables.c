/* The two tables that users write about a fabric: its cables and its flows. */
#include <string.h>

#include "calibrate/import/table/table.h"
#include "calibrate/import/topology/read.h"
#include "model/cluster/names.h"
#include "model/settings/settings.h"

#define FROM "from|source|src|sender|from-node|from-device|source-node|source-host|a-end|end-a"
#define TO                                                                                         \
    "to|destination|dest|dst|receiver|target|to-node|to-device|destination-node|destination-host|" \
    "b-end|end-b"
#define FROM_PORT "from-port|source-port|src-port"
#define TO_PORT "to-port|destination-port|dest-port|dst-port|target-port"
#define LENGTH                                                                                     \
    "length|distance|cable-length|fibre-length|fiber-length|link-length|len|metres|meters"
#define LINK "link|link-speed"
#define BUFFER "buffer|buffer-size"
#define DESCRIBED (LENGTH "|" LINK "|" BUFFER)
#define LANE "vl|lane|virtual-lane"
#define RATE "rate-limit|rate"

static void use_column(gp_table *table, const char *name, gp_figure_kind figures)
{
    const int column = gp_table_column(table, name);
    if (column != GP_NO_COLUMN) {
        table->columns[column].figures = figures;
        table->columns[column].is_used = true;
    }
}

/* Once the table's own columns are marked, adds those of the two places. */
static gp_status start_rows(gp_table *table, gp_warnings *warnings, gp_error *error)
{
    static const char *const PLACES[] = {FROM, TO, FROM_PORT, TO_PORT};
    for (size_t i = 0; i < GP_COUNT(PLACES); i++)
        use_column(table, PLACES[i], GP_NO_FIGURES);
    gp_table_settle_numbers(table, GP_NO_COLUMN, GP_NO_COLUMN);
    GP_TRY(gp_table_warn_unused(table, warnings, error));
    return table->row_bytes ? GP_OK : GP_REFUSE(error, "the table has no rows");
}

static const char *cell(const gp_table *table, const char *name)
{
    return gp_table_cell(table, gp_table_column(table, name));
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
    gp_text value;
    GP_TRY(gp_table_value(table, gp_table_column(table, name), &value, error));
    if (!*value.text)
        return GP_OK;
    if (setting != GP_SET_CABLE)
        return gp_settings_parse(settings, setting, value.text, GP_FROM_FILE, error);

    /* The setting is a list, and a cable has one length. */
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

static bool is_at(const gp_cluster *topology, gp_port_id port, gp_cluster_place place)
{
    return place.device == GP_NO_INDEX || (gp_port_end(topology, port)->device == place.device &&
                                           (place.port == GP_NO_INDEX || place.port == port));
}

static gp_status read_cable(const gp_table *table, gp_cluster *topology, gp_error *error)
{
    const gp_text from_text = place_text(table, FROM, FROM_PORT);
    const gp_text to_text = place_text(table, TO, TO_PORT);
    gp_cluster_place from, to = {GP_NO_INDEX, GP_NO_INDEX};
    GP_TRY(gp_cluster_find(topology, from_text.text, &from, error));
    if (*to_text.text)
        GP_TRY(gp_cluster_find(topology, to_text.text, &to, error));

    gp_settings given = {0};
    GP_TRY(read_setting(table, LENGTH, GP_SET_CABLE, &given, error));
    GP_TRY(read_setting(table, LINK, GP_SET_LINK, &given, error));
    GP_TRY(read_setting(table, BUFFER, GP_SET_BUFFER, &given, error));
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

gp_status gp_cables_read(gp_lines *lines, gp_cluster *topology, gp_warnings *warnings,
                         gp_error *error)
{
    static const char *const REQUIRED[] = {FROM, DESCRIBED, NULL};
    gp_table table;
    GP_TRY(gp_table_open(&table, lines, REQUIRED, error));
    use_column(&table, LENGTH, GP_FIGURES);
    use_column(&table, LINK, GP_NO_FIGURES);
    use_column(&table, BUFFER, GP_WHOLE_FIGURES);
    gp_status status = start_rows(&table, warnings, error);
    while (status == GP_OK && gp_table_next(&table))
        status = read_cable(&table, topology, error);
    return gp_table_close(&table, status, error);
}

static gp_status read_flow(const gp_table *table, const gp_cluster *topology, gp_flows *flows,
                           gp_error *error)
{
    gp_flow flow = {0};
    GP_TRY(gp_cluster_find_endpoint(topology, place_text(table, FROM, FROM_PORT).text, &flow.from,
                                    error));
    GP_TRY(
        gp_cluster_find_endpoint(topology, place_text(table, TO, TO_PORT).text, &flow.to, error));
    const char *lane_text = cell(table, LANE);
    double lane = 0;
    if (*lane_text && (gp_quantity_parse(lane_text, GP_WHOLE, &lane, NULL) != GP_OK || lane < 0 ||
                       lane >= GP_MAX_DATA_LANES))
        return GP_REFUSE(error, "vl '%.20s' is not from 0 to %d", lane_text, GP_MAX_DATA_LANES - 1);
    flow.lane = (uint32_t)lane;

    gp_settings given = {0};
    GP_TRY(read_setting(table, RATE, GP_SET_RATE_LIMIT, &given, error));
    flow.rate_limit_bps = given.number[GP_SET_RATE_LIMIT];
    return gp_flows_add(flows, topology, flow, error);
}

gp_status gp_flows_read(gp_lines *lines, const gp_cluster *topology, gp_flows *flows,
                        gp_warnings *warnings, gp_error *error)
{
    static const char *const REQUIRED[] = {FROM, TO, NULL};
    gp_table table;
    GP_TRY(gp_table_open(&table, lines, REQUIRED, error));
    use_column(&table, LANE, GP_NO_FIGURES);
    use_column(&table, RATE, GP_FIGURES);
    gp_status status = start_rows(&table, warnings, error);
    while (status == GP_OK && gp_table_next(&table))
        status = read_flow(&table, topology, flows, error);
    return gp_table_close(&table, status, error);
}
