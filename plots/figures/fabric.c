#include "plots/figures/fabric.h"

#include "model/cluster/names.h"
#include "plots/figures/axis.h"
#include "plots/gnuplot/draw.h"
#include "sim/present/text/fabric.h"

enum { HEIGHT = 380, LINKS_WIDTH = 680, END_LETTERS = 22, MOST_PARTED_BARS = 64 };
enum { SERIES = GP_FLOW_DISCONNECTED }; /* which have no bars */

static bool add_series(const gp_fabric *fabric, int series, gp_figure *figure, gp_axis *axis)
{
    bool has_flows = false;
    for (size_t place = 0; place < fabric->flows->count; place++) {
        const gp_flow_result *result = &fabric->results.flows[fabric->slowest_first[place]];
        if (gp_flow_class(result) != series)
            continue;
        if (!has_flows)
            gp_figure_block(figure, gp_text_of("series %d", series + 1).text,
                            "place from the slowest, goodput (bit/s)");
        has_flows = true;
        GP_FIGURE_ROW(figure, NULL, (double)place + 1, result->goodput_bps);
        gp_axis_hold(axis, result->goodput_bps);
    }
    return has_flows;
}

static gp_figure flows_figure(const gp_fabric *fabric)
{
    static const char *const COLOURS[SERIES] = {
        [GP_BY_LINK] = "blue",       [GP_BY_PCIE] = "green",     [GP_BY_CREDITS] = "red",
        [GP_BY_WINDOW] = "sky",      [GP_BY_ADAPTER] = "purple", [GP_BY_HOST] = "grey",
        [GP_BY_GPU_PATH] = "ink",    [GP_BY_LOSS] = "yellow",    [GP_BY_NVLINK] = "pale",
        [GP_FLOW_VICTIM] = "orange",
    };
    const size_t count = fabric->flows->count;
    gp_figure figure = gp_figure_start("fabric-flows", GP_FIGURE_WIDTH, HEIGHT);
    const gp_text seed = gp_text_of(", seed %u", fabric->seeds.first);
    figure.title = gp_text_of("%zu flow%s, %s in all (%s routing%s%s)", count,
                              count == 1 ? "" : "s", gp_rate_text(fabric->aggregate_bps).text,
                              gp_settings_text(&fabric->system.settings, GP_SET_ROUTING).text,
                              fabric->seeds.has_effect ? seed.text : "",
                              fabric->method.kind == GP_FLOW_METHOD ? ", by flows" : "");
    gp_axis axis = gp_axis_start("Goodput", GP_BIT_RATE, false);
    gp_axis_hold(&axis, 0);
    gp_figure_command(&figure, "array names[%d]; array colours[%d]", SERIES, SERIES);
    size_t drawn = 0, letters = 0;
    for (int series = 0; series < SERIES; series++) {
        if (!add_series(fabric, series, &figure, &axis))
            continue;
        const gp_text name = gp_flow_class_text(fabric, series);
        letters = gp_most_letters(letters, name.text);
        gp_figure_element(&figure, "names", ++drawn, name.text);
        gp_figure_command(&figure, "colours[%zu] = %s", drawn, COLOURS[series]);
    }
    gp_figure_make_room_for_key(&figure, drawn, letters);
    gp_figure_number(&figure, "series", (double)drawn);
    gp_figure_number(&figure, "flows", (double)count);
    gp_figure_number(&figure, "half", count > MOST_PARTED_BARS ? 0.5 : 0.4);
    gp_figure_y_axis(&figure, &axis);
    return figure;
}

static bool is_among(gp_port_id port, const gp_port_id *ports, size_t count)
{
    while (count > 0 && ports[count - 1] != port)
        count--;
    return count > 0;
}

static gp_text short_link_name(const gp_cluster *cluster, gp_port_id port)
{
    return gp_text_of("%s -> %s", gp_shortened(gp_port_name(cluster, port).text, END_LETTERS).text,
                      gp_shortened(gp_port_name(cluster, port ^ 1).text, END_LETTERS).text);
}

static gp_figure links_figure(const gp_fabric *fabric)
{
    gp_figure figure = gp_figure_start("fabric-links", LINKS_WIDTH, HEIGHT);
    figure.title =
        gp_text_of(fabric->starved.count ? "Busiest and most starved links" : "Busiest links");
    gp_port_id ports[GP_RANKED_LINKS];
    size_t count = 0;
    const size_t starved =
        fabric->starved.count < GP_RANKED_LINKS / 2 ? fabric->starved.count : GP_RANKED_LINKS / 2;
    for (size_t i = 0; i < fabric->busiest.count && count + starved < GP_RANKED_LINKS; i++)
        if (!is_among(fabric->busiest.ports[i], fabric->starved.ports, starved))
            ports[count++] = fabric->busiest.ports[i];
    for (size_t i = 0; i < starved; i++)
        ports[count++] = fabric->starved.ports[i];

    gp_figure_block(&figure, "links", "row, share sending, share stalled, flows, link");
    size_t letters = 0;
    for (size_t i = 0; i < count; i++) {
        const gp_port_result *result = &fabric->results.ports[ports[i]];
        const gp_text name = short_link_name(fabric->cluster, ports[i]);
        GP_FIGURE_ROW(&figure, name.text, (double)i + 1, result->busy, result->stalled,
                      result->flows);
        letters = gp_most_letters(letters, name.text);
    }
    gp_figure_number(&figure, "rows", (double)count);
    const char *waiting = fabric->system.protocol == GP_INFINIBAND ? "awaiting credits" : "paused";
    gp_figure_text(&figure, "waiting", waiting);
    gp_figure_make_room_for_key(&figure, 2, gp_most_letters(0, waiting));
    gp_figure_make_room_for_names(&figure, letters, sizeof "100 flows");
    return figure;
}

gp_status gp_fabric_draw(const gp_fabric *fabric, const char *path, const char *keep_folder,
                         gp_error *error)
{
    if (fabric->aggregate_bps == 0)
        return GP_REFUSE(error, "no flow ran, so there is nothing to plot");
    gp_figure figures[] = {flows_figure(fabric), links_figure(fabric)};
    const gp_status status = gp_draw_file(figures, GP_COUNT(figures), path, keep_folder, error);
    for (size_t i = 0; i < GP_COUNT(figures); i++)
        gp_figure_free(&figures[i]);
    return status;
}
