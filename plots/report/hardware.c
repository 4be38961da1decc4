/* Other choices of MTU, link and slot. */
#include <math.h>

#include "model/hardware/pcie.h"
#include "plots/figures/bars.h"
#include "plots/figures/heat_map.h"
#include "plots/report/sections.h"
#include "plots/report/words.h"
#include "sim/study/sweep/list.h"
#include "sim/study/whatif/override.h"

static gp_status add_mtu_figure(gp_report *report, gp_error *error)
{
    static const double MTUS_BYTES[] = {256, 512, 1024, 2048, 4096};
    const gp_system *system = &report->explanation.prediction.system;
    gp_settings stream = gp_report_stream(report);
    /* Assumed lanes would follow the MTU, which would then take the credit for them. */
    const double lanes = system->settings.number[GP_SET_VLS];
    const bool pins_lanes = lanes > 0 && gp_cable_matters(&report->explanation.prediction);
    if (pins_lanes)
        gp_settings_put(&stream, GP_SET_VLS, lanes, GP_FROM_FLAG);
    /* So would an assumed adapter that lacks the largest. */
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_setting adapter = gp_setting_at(GP_SET_HCA, end);
        if (!gp_settings_given(&system->settings, adapter))
            gp_settings_copy(&stream, adapter, &system->settings, adapter);
    }
    gp_sweep_result results[GP_COUNT(MTUS_BYTES)];
    GP_TRY(gp_sweep_along(report->request->sources, GP_WITH_RANGES, &stream, GP_SET_MTU, MTUS_BYTES,
                          GP_COUNT(MTUS_BYTES), results, error));
    gp_bar bars[GP_COUNT(MTUS_BYTES)];
    for (size_t i = 0; i < GP_COUNT(bars); i++)
        bars[i] = (gp_bar){gp_text_of("MTU %g", MTUS_BYTES[i]), results[i].estimate[GP_GOODPUT],
                           results[i].bottleneck, MTUS_BYTES[i] != system->framing.mtu_bytes};
    gp_figure figure = gp_bars_figure("mtu", GP_FIGURE_WIDTH, GP_GOODPUT, bars, GP_COUNT(bars));
    figure.height = GP_FIGURE_HEIGHT;
    gp_document_add_figure(
        &report->document, figure, "Goodput by MTU",
        "The darker bar is this set-up's, and whiskers are 90%% ranges. Larger "
        "packets spend less on headers, but fewer fit in a buffer.%s%s",
        pins_lanes ? gp_string(&report->pool, " Virtual lanes are held at %g.", lanes) : "",
        gp_report_stream_note(report));
    return GP_OK;
}

/* Setting numbers, slowest first, and the place of the subject's own among them. */
typedef struct lineup {
    double codes[16];
    size_t count, own;
} lineup;

static void add_other(lineup *others, double code, double own_code, bool is_faster)
{
    if (code == own_code)
        return;
    others->codes[others->count++] = code;
    others->own += !is_faster;
}

/* As many as the map holds, with a few more above the subject's own than below it. */
static lineup about_own(lineup others, double own_code)
{
    const size_t all = others.count + 1, count = all < GP_HEAT_MAP_SIDE ? all : GP_HEAT_MAP_SIDE;
    size_t first = others.own < 2 ? 0 : others.own - 2;
    first = first + count > all ? all - count : first;
    lineup near = {.count = count, .own = others.own - first};
    for (size_t i = 0; i < count; i++)
        near.codes[i] = i == near.own ? own_code : others.codes[first + i - (i > near.own)];
    return near;
}

static lineup links_about(gp_link own)
{
    lineup all = {0};
    gp_link link;
    for (size_t i = 0; gp_sold_link(i, &link); i++)
        if (gp_same_fabric(link, own) && link.speed != GP_FDR10 && link.width != 2)
            add_other(&all, gp_link_encode(link), gp_link_encode(own),
                      gp_link_data_bps(link) > gp_link_data_bps(own));
    return about_own(all, gp_link_encode(own));
}

static lineup slots_about(gp_slot own)
{
    static const gp_slot USUAL[] = {{1, 4},  {1, 8},  {2, 8},  {3, 8},
                                    {3, 16}, {4, 16}, {5, 16}, {6, 16}};
    lineup all = {0};
    for (size_t i = 0; i < GP_COUNT(USUAL); i++)
        add_other(&all, gp_slot_encode(USUAL[i]), gp_slot_encode(own),
                  gp_slot_data_bps(USUAL[i]) > gp_slot_data_bps(own));
    return about_own(all, gp_slot_encode(own));
}

/* Little of the subject is kept, so that the link or the slot is the limit and not its cable. */
static gp_settings cell_settings(const gp_system *subject, const gp_server_spec *server,
                                 gp_link link, gp_slot slot)
{
    const gp_settings *resolved = &subject->settings;
    gp_settings given = gp_change_of(GP_SET_LINK, gp_link_encode(link));
    gp_settings_put(&given, GP_SET_PCIE, gp_slot_encode(slot), GP_FROM_FLAG);
    gp_settings_put(&given, GP_SET_PORTS, server->ports, GP_FROM_FLAG);
    gp_settings_put(&given, GP_SET_PCIE_LINKS, server->pcie_links, GP_FROM_FLAG);
    gp_settings_put(&given, GP_SET_QPS, server->ports * server->pcie_links, GP_FROM_FLAG);
    /* Not every InfiniBand adapter can do 4096, and those that can do it unasked. */
    if (gp_settings_given(resolved, GP_SET_MTU) &&
        (link.speed == GP_ETHERNET || resolved->number[GP_SET_MTU] < 4096))
        gp_settings_copy(&given, GP_SET_MTU, resolved, GP_SET_MTU);
    if (gp_link_encode(link) == gp_link_encode(subject->link))
        gp_settings_copy(&given, GP_SET_HCA, resolved, GP_SET_HCA);
    return given;
}

/* Where this holds PCIe back, a better slot would not help. */
static bool mark_slow_adapters(const gp_parameter_sources *sources, const gp_settings *cells,
                               gp_heat_map *map)
{
    bool has_any = false;
    for (size_t i = 0; i < map->rows * map->columns; i++) {
        gp_system system;
        map->is_starred[i] = map->cells[i].bottleneck == GP_BY_PCIE &&
                             gp_system_resolve(sources, &cells[i], &system, NULL, NULL) == GP_OK &&
                             gp_slot_data_bps(system.nodes[GP_NEAR].pcie.trained) <
                                 gp_slot_data_bps(map->slots[i % map->columns]);
        has_any |= map->is_starred[i];
    }
    return has_any;
}

/* How a cell's node differs from the subject's, if that is more than one port in one slot. */
static const char *adapter_note(gp_report *report)
{
    const gp_system *system = &report->explanation.prediction.system;
    const gp_server_spec *server = &system->nodes[GP_NEAR].server;
    if (!gp_node_trees_matter(system, report->explanation.trees))
        return "";
    return gp_string(
        &report->pool, " It is for one adapter%s%s, straight to host memory%s.",
        server->ports > 1 ? gp_text_of(" with %u ports", server->ports).text : "",
        server->pcie_links > 1 ? gp_text_of(" on %u such slots", server->pcie_links).text : "",
        server->ports * server->pcie_links > 1 ? ", with enough queue pairs to use all" : "");
}

/* A cell is not the subject, and the reader is told where that matters. */
static const char *own_cell_note(gp_report *report, const gp_heat_map *map)
{
    const gp_sweep_result *cell = &map->cells[map->own_row * map->columns + map->own_column];
    const double own_bps = report->explanation.prediction.estimate[GP_GOODPUT].value;
    if (!gp_report_streams(report) ||
        !(fabs(cell->estimate[GP_GOODPUT].value / own_bps - 1) > GP_RUN_NOISE))
        return "";
    return gp_string(&report->pool,
                     " The framed cell is therefore not this set-up, which gives %s.",
                     gp_value_words(GP_GOODPUT, own_bps).text);
}

static gp_status add_slot_figure(gp_report *report, gp_error *error)
{
    const gp_system *system = &report->explanation.prediction.system;
    const gp_slot near = system->nodes[GP_NEAR].pcie.trained;
    const gp_slot peer = system->nodes[GP_PEER].pcie.trained;
    const lineup links = links_about(system->link);
    const lineup slots = slots_about(gp_slot_data_bps(peer) < gp_slot_data_bps(near) ? peer : near);
    const gp_server_spec *server = &system->nodes[GP_NEAR].server;
    gp_heat_map map = {.ports = server->ports,
                       .rows = links.count,
                       .columns = slots.count,
                       .own_row = links.own,
                       .own_column = slots.own};
    for (size_t i = 0; i < map.rows; i++)
        map.links[i] = gp_link_decode(links.codes[i]);
    for (size_t i = 0; i < map.columns; i++)
        map.slots[i] = gp_slot_decode(slots.codes[i]);
    gp_settings cells[GP_COUNT(map.cells)];
    for (size_t i = 0; i < map.rows * map.columns; i++)
        cells[i] =
            cell_settings(system, server, map.links[i / map.columns], map.slots[i % map.columns]);
    const gp_parameter_sources uncalibrated = {report->request->sources->catalogue, NULL,
                                               report->request->sources->progress};
    GP_TRY(gp_sweep_list(&uncalibrated, GP_VALUES_ONLY, cells, map.rows * map.columns, map.cells,
                         error));
    const bool has_stars = mark_slow_adapters(&uncalibrated, cells, &map);
    gp_document_add_figure(
        &report->document, gp_heat_map_figure(&map), "Gb/s by link and slot, on short cables",
        "The deeper the orange, the more of the link the slot wastes. Each cell is ib_write_bw on "
        "short cables and typical hosts, with %s for %s and a typical adapter for each other "
        "link.%s%s%s",
        gp_settings_name(&system->settings, GP_SET_HCA), gp_link_text(system->link).text,
        adapter_note(report), own_cell_note(report, &map),
        has_stars ? " * The adapter's own PCIe interface is slower than the slot." : "");
    return GP_OK;
}

/* The map of other links is for choosing hardware, which is no answer to a fault. */
gp_status gp_report_add_hardware(gp_report *report, gp_error *error)
{
    const bool has_fault = gp_report_has_fault(report);
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEADING, has_fault ? "MTU" : "MTU, link and slot");
    GP_TRY(add_mtu_figure(report, error));
    return has_fault ? GP_OK : add_slot_figure(report, error);
}
