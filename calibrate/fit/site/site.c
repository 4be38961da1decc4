#include "calibrate/fit/site/site.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/bounds/bounds.h"
#include "model/resolve/resolve.h"

#define WIRE_TOLERANCE 1.005 /* clocks differ, and tools round */

static const gp_run *run_of(const gp_site *site, size_t row)
{
    return &site->request->table->runs[site->rows[row].measurement->run];
}

const char *gp_site_place(const gp_site *site, size_t row)
{
    const gp_run *run = run_of(site, row);
    const size_t line = site->rows[row].measurement->line;
    if (!run->file)
        return gp_settings_name(&run->settings, GP_SET_BENCHMARK);
    return line ? gp_string(site->strings, "%s:%zu", run->file, line) : run->file;
}

static bool describes_server(gp_setting setting)
{
    const gp_setting near = gp_setting_at(setting, GP_NEAR);
    return near == GP_SET_SERVER || near == GP_SET_GPU || near == GP_SET_SOCKETS ||
           gp_setting_describe(setting)->group >= GP_OF_SERVER;
}

static void add_server(const gp_site *site, gp_settings *given)
{
    for (gp_setting setting = GP_SETTING_COUNT; setting-- > GP_SET_HCA;)
        if (gp_settings_has(&site->server, setting) && !gp_settings_has(given, setting) &&
            !gp_settings_has(given, gp_setting_at(setting, GP_NEAR)))
            gp_settings_copy(given, setting, &site->server, setting);
}

/* perftest's latency is a median, and so is measure's. The model's is a mean, which rare losses
 * raise; they leave the median alone until half of the round trips have one. */
static void spare_median(gp_system *system)
{
    const gp_workload *work = &system->work;
    if (!gp_cable_loses(&system->loss) || work->benchmark->metric != GP_LATENCY ||
        strncmp(work->benchmark->name, "ib_", 3) != 0)
        return;
    const gp_bounds bounds = gp_bounds_of(system);
    const double packets = bounds.message.packets * (gp_pattern_takes_turns(work->pattern) ? 2 : 1);
    if (pow(1 - bounds.recovery.packet_loss, packets) > 0.5)
        system->loss.packet_share = system->loss.bit_error_rate = 0;
}

gp_status gp_site_system(const gp_site *site, size_t row, const gp_profile *profile,
                         gp_system *system, gp_warnings *warnings, gp_error *error)
{
    const gp_calibration_request *request = site->request;
    gp_settings given = gp_measurement_settings(request->table, site->rows[row].measurement);
    add_server(site, &given);
    for (size_t i = 0; profile && i < request->unknown_count; i++)
        gp_settings_unset(&given, request->unknowns[i]);
    if (site->loss.prior > 0 && !(profile && gp_profile_find(profile, site->loss.setting)))
        gp_assume(&given, site->loss.setting, site->loss.prior, GP_FROM_DEFAULT);
    const gp_parameter_sources sources = {request->catalogue, profile, NULL};
    const gp_status status = gp_system_resolve(&sources, &given, system, warnings, error);
    if (status != GP_OK && error)
        gp_error_locate(error, "%s", gp_site_place(site, row));
    if (status == GP_OK)
        spare_median(system);
    return status;
}

gp_status gp_site_list_rows(gp_site *site, gp_error *error)
{
    const gp_measurements *table = site->request->table;
    if (table->row_count > GP_MAX_CALIBRATION_ROWS)
        return GP_REFUSE(error,
                         "%zu measurements are more than the %d that a fit takes; keep one of each "
                         "repeated run, or choose some with --only",
                         table->row_count, GP_MAX_CALIBRATION_ROWS);
    if (!(site->rows = calloc(table->row_count + 1, sizeof *site->rows)))
        return GP_NO_MEMORY(error);
    for (size_t i = 0; i < table->row_count; i++)
        if (!table->rows[i].is_empty_message)
            site->rows[site->row_count++].measurement = &table->rows[i];
    if (!site->row_count)
        return GP_REFUSE(error, "the input has no benchmark result to fit; give the output of a "
                                "benchmark such as ib_write_bw -a");
    return GP_OK;
}

/* A row of the run with the most rows; of equals, the one with the longest cable. */
static size_t reference_row(const gp_site *site)
{
    size_t best = 0, most = 0;
    for (size_t row = 0; row < site->row_count; row++) {
        size_t count = 0;
        for (size_t other = 0; other < site->row_count; other++)
            count += run_of(site, other) == run_of(site, row);
        const bool is_longer = run_of(site, row)->settings.number[GP_SET_CABLE] >
                               run_of(site, best)->settings.number[GP_SET_CABLE];
        if (count > most || (count == most && is_longer)) {
            most = count;
            best = row;
        }
    }
    return best;
}

/* A run in host memory seldom names the GPU, but it ran in the same server as those that do. */
static gp_status find_server(gp_site *site, gp_error *error)
{
    gp_settings *server = &site->server;
    for (size_t row = 0; row < site->row_count; row++)
        for (gp_setting setting = GP_SET_HCA; setting < GP_SETTING_COUNT; setting++)
            if (describes_server(setting) && !gp_settings_has(server, setting))
                gp_settings_copy(server, setting, &run_of(site, row)->settings, setting);
    for (size_t row = 0; row < site->row_count && !gp_settings_has(server, GP_SET_GPU); row++) {
        gp_system system;
        GP_TRY(gp_site_system(site, row, NULL, &system, NULL, error));
        for (int end = GP_NEAR; end < GP_ENDS; end++) {
            const gp_setting gpu = gp_setting_at(GP_SET_GPU, end);
            if (system.settings.origin[gpu] == GP_FROM_DEFAULT)
                gp_settings_copy(server, GP_SET_GPU, &system.settings, gpu);
        }
    }
    return GP_OK;
}

/* A run's two ends may have swapped their roles. */
static bool same_nodes(const gp_settings *a, const gp_settings *b, gp_setting part)
{
    const gp_setting peer = gp_setting_at(part, GP_PEER);
    return (gp_settings_same(a, part, b, part) && gp_settings_same(a, peer, b, peer)) ||
           (gp_settings_same(a, part, b, peer) && gp_settings_same(a, peer, b, part));
}

static gp_status check_one_site(const gp_site *site, size_t reference, gp_error *error)
{
    static const gp_setting PARTS[] = {GP_SET_GPU, GP_SET_SERVER, GP_SET_HCA, GP_SET_HOST};
    const gp_settings *usual = &site->reference.settings;
    for (size_t row = 0; row < site->row_count; row++) {
        gp_system system;
        GP_TRY(gp_site_system(site, row, NULL, &system, site->warnings, error));
        for (size_t i = 0; i < GP_COUNT(PARTS); i++) {
            const gp_setting part = PARTS[i];
            const bool is_stated =
                gp_settings_given(usual, part) || gp_settings_given(&system.settings, part);
            if (!is_stated || same_nodes(usual, &system.settings, part))
                continue;
            const gp_text name = gp_setting_name(part);
            const gp_setting odd = gp_settings_same(usual, part, &system.settings, part)
                                       ? gp_setting_at(part, GP_PEER)
                                       : part;
            return GP_REFUSE(
                error,
                "a profile describes one type of node, but %s has %s %s and %s has %s; "
                "fit each on its own, choosing rows with --only %s=NAME or --only "
                "group=NAME, or give --%s if they are the same",
                gp_site_place(site, reference), gp_setting_name(odd).text,
                gp_settings_name(usual, odd), gp_site_place(site, row),
                gp_settings_name(&system.settings, odd), name.text, name.text);
        }
    }
    return GP_OK;
}

/* How a benchmark was run is no part of a site, but these are set on its ports and in its MPI. */
static bool describes_site(const gp_settings *run, gp_setting setting)
{
    switch (gp_setting_at(setting, GP_NEAR)) {
    case GP_SET_MTU:
    case GP_SET_EAGER_LIMIT:
    case GP_SET_TCP_WINDOW:
        return true;
    case GP_SET_PORTS:
        return run->origin[setting] == GP_FROM_INVENTORY; /* a bond */
    case GP_SET_ADAPTERS:
    case GP_SET_GPUS:
    case GP_SET_MEMORY:
    case GP_SET_PLACEMENT:
    case GP_SET_ACK_TIMEOUT:
    case GP_SET_RETRY_COUNT:
    case GP_SET_LOSS_SPACING:
        return false;
    default:
        return gp_setting_describe(setting)->group != GP_OF_RUN;
    }
}

/* One run may differ from the next in these, so they are the site's only if none does. */
static bool must_agree(gp_setting setting)
{
    const gp_setting near = gp_setting_at(setting, GP_NEAR);
    return gp_profile_spans_node(near) || near == GP_SET_GPUDIRECT || gp_is_loss_rate(near) ||
           near == GP_SET_RECOVERY;
}

/* What every row states. Where they differ, the reference's value stands, but the largest MTU. */
static void find_shared_settings(gp_site *site, size_t reference)
{
    gp_settings *setup = &site->blank.setup;
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++) {
        const gp_settings *source = &run_of(site, reference)->settings;
        bool is_shared = describes_site(source, setting);
        for (size_t row = 0; row < site->row_count && is_shared; row++) {
            const gp_settings *own = &run_of(site, row)->settings;
            is_shared = gp_settings_given(own, setting) &&
                        (!must_agree(setting) || gp_settings_same(own, setting, source, setting));
            if (setting == GP_SET_MTU && own->number[setting] > source->number[setting])
                source = own;
        }
        if (!is_shared && gp_settings_given(&site->server, setting))
            source = &site->server;
        if (is_shared || source == &site->server) {
            gp_settings_copy(setup, setting, source, setting);
            setup->origin[setting] = GP_FROM_PROFILE;
        }
    }
    for (size_t i = 0; i < site->request->unknown_count; i++)
        if (site->request->unknowns[i] != GP_SET_CABLE || setup->cable_count < 2)
            gp_settings_unset(setup, site->request->unknowns[i]);
}

/* The least MTU at which the wire could carry a row. */
static double mtu_needed(const gp_site *site, size_t row)
{
    const gp_measurement *measured = site->rows[row].measurement;
    gp_profile trial = site->blank;
    gp_system system;
    if (measured->metric != GP_GOODPUT || site->is_of_collectives ||
        gp_site_system(site, row, &trial, &system, NULL, NULL) != GP_OK ||
        system.protocol == GP_INFINIBAND || gp_settings_given(&system.settings, GP_SET_MTU))
        return 0;
    const uint32_t assumed = system.framing.mtu_bytes;
    uint32_t mtu = assumed;
    while (measured->value > WIRE_TOLERANCE * gp_bounds_of(&system).limit_bps[GP_LIMIT_WIRE]) {
        gp_settings_put(&trial.setup, GP_SET_MTU, mtu *= 2, GP_FROM_PROFILE);
        if (mtu > gp_setting_describe(GP_SET_MTU)->maximum ||
            gp_site_system(site, row, &trial, &system, NULL, NULL) != GP_OK)
            return 0;
    }
    return mtu > assumed ? mtu : 0;
}

/* RoCE is assumed to run without jumbo frames, and a result that needs them disproves that. */
static void deduce_mtu(gp_site *site)
{
    double mtu = 0;
    for (size_t row = 0; row < site->row_count && !site->request->unknown_count; row++)
        mtu = fmax(mtu, mtu_needed(site, row));
    if (mtu == 0)
        return;
    gp_settings_put(&site->blank.setup, GP_SET_MTU, mtu, GP_FROM_PROFILE);
    gp_warn(site->warnings,
            "no MTU is stated, and the results are too fast for a smaller one than %.0f, so that "
            "is taken; give --mtu if you know it",
            mtu);
}

static void find_parts(gp_site *site)
{
    static const gp_setting PARTS[] = {GP_SET_LINK,    GP_SET_SWITCH,
                                       GP_SET_HCA,     GP_SET_HOST,
                                       GP_SET_PCIE,    GP_SET_HCA_LINK,
                                       GP_SET_HCA_MTU, GP_SET_GPU,
                                       GP_SET_SERVER,  GP_SET_SERVER_ADAPTERS_PER_SWITCH};
    const gp_settings *usual = &site->reference.settings;
    /* Runs that say nothing of a server leave its layout open, for a GPU to bring its own. */
    bool knows_server = false;
    for (gp_setting setting = GP_SET_HCA; setting < GP_SETTING_COUNT; setting++)
        knows_server |= gp_settings_has(&site->server, setting) &&
                        gp_setting_at(setting, GP_NEAR) != GP_SET_SOCKETS;
    for (size_t i = 0; i < GP_COUNT(PARTS); i++) {
        for (int end = GP_NEAR; end < GP_ENDS; end++) {
            const gp_setting setting = gp_setting_at(PARTS[i], end);
            if (gp_settings_is_listed(usual, setting) &&
                (knows_server || !describes_server(setting)))
                gp_settings_copy(&site->blank.parts, setting, usual, setting);
        }
    }
}

gp_status gp_site_find_setup(gp_site *site, gp_error *error)
{
    const size_t reference = reference_row(site);
    site->blank.format = GP_PROFILE_FORMAT;
    GP_TRY(find_server(site, error));
    GP_TRY(gp_site_system(site, reference, NULL, &site->reference, NULL, error));
    GP_TRY(gp_site_check_kinds(site, error));
    GP_TRY(check_one_site(site, reference, error));
    find_shared_settings(site, reference);
    find_parts(site);
    deduce_mtu(site);
    return GP_OK;
}
