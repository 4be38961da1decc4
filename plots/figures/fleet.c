#include "plots/figures/fleet.h"

#include <math.h>
#include <stdlib.h>

#include "model/workload/benchmark.h"
#include "plots/figures/axis.h"
#include "sim/present/text/fleet.h"

enum { MAP_CELLS = 64, MAP_HEIGHT = 470, MOST_TICKS = 8, NAME_LETTERS = 12, SHADES = 4 };

/* A slow run is much slower if it gives less than this share of its peers' speed. */
#define MUCH_SLOWER 0.8

typedef struct point {
    double speed, value;
    gp_node_status status;
} point;

static int compare_points(const void *a, const void *b)
{
    const double first = ((const point *)a)->speed, second = ((const point *)b)->speed;
    return (first > second) - (first < second);
}

static size_t gather_points(const gp_acceptance *acceptance, size_t group, point *points)
{
    size_t count = 0;
    for (size_t i = 0; i < acceptance->figure_count; i++) {
        const gp_node_figure *figure = &acceptance->figures[i];
        const gp_sample *sample = figure->sample;
        if (sample->group == group)
            points[count++] =
                (point){sample->ratio, (sample->is_unsteady ? sample->slowest : sample->row)->value,
                        acceptance->nodes[figure->port->host].status};
    }
    qsort(points, count, sizeof *points, compare_points);
    return count;
}

static void name_statuses(gp_figure *figure)
{
    gp_figure_command(figure, "array names[%d]; array colours[%d] = [sky, orange, ink, red]",
                      SHADES, SHADES);
    for (gp_node_status status = 0; status < GP_NODE_STATUSES; status++)
        gp_figure_element(figure, "names", status + 1, gp_node_status_name(status));
}

gp_figure gp_fleet_distribution_figure(const gp_acceptance *acceptance, size_t group,
                                       const char *name)
{
    const gp_peer_group *peers = &acceptance->groups[group];
    const gp_metric metric = peers->typical->row->metric;
    gp_figure figure = gp_figure_start("fleet-nodes", GP_FIGURE_WIDTH, GP_FIGURE_HEIGHT);
    figure.name = name;
    point *points = calloc(acceptance->figure_count + 1, sizeof *points);
    figure.data.has_failed = !points;
    const size_t count = points ? gather_points(acceptance, group, points) : 0;
    static const char *const TITLES[GP_METRICS] = {"Goodput", "Message rate", "Latency"};
    gp_axis axis = gp_axis_start(TITLES[metric], gp_metric_dimension(metric), false);
    if (metric == GP_GOODPUT &&
        gp_names_collective(&gp_row_run(acceptance, peers->typical->row)->settings)) {
        axis.title = "Bus bandwidth";
        axis.unit = "GB/s";
    }
    gp_figure_block(&figure, "nodes", "place from the slowest, figure (SI units), status");
    unsigned shown = 0;
    for (size_t i = 0; i < count; i++) {
        GP_FIGURE_ROW(&figure, NULL, (double)i + 1, points[i].value, points[i].status + 1);
        gp_axis_hold(&axis, points[i].value);
        shown |= 1U << points[i].status;
    }
    free(points);
    if (!count)
        GP_FIGURE_ROW(&figure, NULL, 1, peers->yardstick, 0);
    const double share = 1 - peers->allowance;
    const double mark = metric == GP_LATENCY ? peers->yardstick / share : peers->yardstick * share;
    const bool has_model = peers->verdict < GP_MODEL_REFUSES;
    gp_axis_hold(&axis, mark);
    gp_axis_hold(&axis, has_model ? peers->expected.value : peers->yardstick);
    gp_axis_hold(&axis, axis.low * 0.97);
    name_statuses(&figure);
    gp_figure_number(&figure, "shown", shown);
    gp_figure_number(&figure, "nodes", (double)count);
    gp_figure_number(&figure, "mark", mark);
    gp_figure_number(&figure, "model", has_model ? peers->expected.value : 0);
    gp_figure_make_room_for_key(&figure, (size_t)__builtin_popcount(shown) + 1 + has_model,
                                sizeof "pass mark");
    gp_figure_y_axis(&figure, &axis);
    return figure;
}

/* Names the hosts that start some of an axis's cells. */
static void name_cells(gp_figure *figure, const gp_fleet *fleet, char axis, size_t stride)
{
    const size_t cells = (fleet->host_count + stride - 1) / stride;
    const size_t step = (cells + MOST_TICKS - 1) / MOST_TICKS;
    gp_figure_command(figure, "set %crange [%g:%g]; set %ctics font small scale 0 ()", axis,
                      axis == 'x' ? -0.5 : (double)cells - 0.5,
                      axis == 'x' ? (double)cells - 0.5 : -0.5, axis);
    size_t letters = 0;
    for (size_t cell = 0; cell < cells; cell += step) {
        const gp_text name = gp_shortened(fleet->hosts[cell * stride].name, NAME_LETTERS);
        letters = gp_most_letters(letters, name.text);
        gp_figure_text(figure, "name", name.text);
        gp_figure_command(figure, "set %ctics add (name %zu)", axis, cell);
    }
    gp_figure_number(figure, "letters", (double)letters);
    gp_figure_number(figure, "cells", (double)cells);
    gp_figure_make_room_for_key(figure, SHADES, sizeof "no-result" - 1);
}

size_t gp_fleet_map_stride(const gp_acceptance *acceptance)
{
    return (acceptance->fleet->host_count + MAP_CELLS - 1) / MAP_CELLS;
}

static void shade(uint8_t *cell, int level)
{
    *cell = level > *cell ? (uint8_t)level : *cell;
}

gp_figure gp_fleet_pairs_figure(const gp_acceptance *acceptance)
{
    const gp_fleet *fleet = acceptance->fleet;
    const size_t stride = gp_fleet_map_stride(acceptance);
    uint8_t cells[MAP_CELLS][MAP_CELLS] = {0};
    for (size_t i = 0; i < acceptance->sample_count; i++) {
        const gp_sample *sample = &acceptance->samples[i];
        if (sample->end_count == GP_ENDS)
            shade(&cells[gp_sample_end(acceptance, sample, GP_NEAR)->host / stride]
                        [gp_sample_end(acceptance, sample, GP_PEER)->host / stride],
                  !sample->is_slow               ? 1
                  : sample->ratio >= MUCH_SLOWER ? 2
                                                 : 4);
    }
    for (size_t i = 0; i < fleet->failure_count; i++) {
        const gp_fleet_end *ends = fleet->failures[i].ends;
        if (ends[GP_NEAR].host != GP_NO_HOST && ends[GP_PEER].host != GP_NO_HOST)
            shade(&cells[ends[GP_NEAR].host / stride][ends[GP_PEER].host / stride], 3);
    }
    gp_figure figure = gp_figure_start("fleet-map", GP_FIGURE_WIDTH, MAP_HEIGHT);
    figure.name = "fleet-pairs";
    gp_figure_block(&figure, "cells", "server, client, shade");
    for (size_t row = 0; row < MAP_CELLS; row++)
        for (size_t column = 0; column < MAP_CELLS; column++)
            if (cells[row][column])
                GP_FIGURE_ROW(&figure, NULL, (double)column, (double)row, cells[row][column]);
    name_statuses(&figure);
    static const char *const NAMES[SHADES] = {"good", "slow", "crashed", "very slow"};
    for (size_t i = 0; i < SHADES; i++)
        gp_figure_element(&figure, "names", i + 1, NAMES[i]);
    name_cells(&figure, fleet, 'x', stride);
    name_cells(&figure, fleet, 'y', stride);
    gp_figure_number(&figure, "is_of_pairs", 1);
    return figure;
}

gp_figure gp_fleet_nodes_figure(const gp_acceptance *acceptance)
{
    const gp_fleet *fleet = acceptance->fleet;
    const size_t columns = (size_t)exp2(ceil(log2((double)fleet->host_count) / 2));
    gp_figure figure = gp_figure_start("fleet-map", GP_FIGURE_WIDTH, GP_FIGURE_HEIGHT);
    figure.name = "fleet-statuses";
    gp_figure_block(&figure, "cells", "column, row, status");
    for (size_t host = 0; host < fleet->host_count; host++) {
        const size_t row = host / columns;
        GP_FIGURE_ROW(&figure, NULL, (double)(host % columns), (double)row,
                      acceptance->nodes[host].status + 1);
    }
    name_statuses(&figure);
    gp_figure_command(&figure, "set xrange [-0.5:%zu - 0.5]; unset xtics", columns);
    name_cells(&figure, fleet, 'y', columns);
    gp_figure_number(&figure, "is_of_pairs", 0);
    return figure;
}
