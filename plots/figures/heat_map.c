#include "plots/figures/heat_map.h"

#include <math.h>
#include <string.h>

enum { BY_LINK, BY_PCIE, BY_NEITHER };

gp_figure gp_heat_map_figure(const gp_heat_map *map)
{
    gp_figure figure = gp_figure_start("slots", GP_FIGURE_WIDTH, GP_FIGURE_HEIGHT);
    gp_figure_command(&figure, "array links[%zu]; array slots[%zu]", map->rows, map->columns);
    for (size_t i = 0; i < map->rows; i++)
        gp_figure_element(&figure, "links", i + 1, gp_link_text(map->links[i]).text);
    for (size_t i = 0; i < map->columns; i++)
        gp_figure_element(&figure, "slots", i + 1, gp_slot_text(map->slots[i]).text);
    gp_figure_number(&figure, "own_row", (double)map->own_row + 1);
    gp_figure_number(&figure, "own_column", (double)map->own_column + 1);

    gp_figure_block(&figure, "cells",
                    "column, row, goodput (bit/s), share of the link unused, the limit (0 the "
                    "link, 1 PCIe, 2 neither), label");
    bool has_neither = false;
    for (size_t i = 0; i < map->rows * map->columns; i++) {
        const size_t row = i / map->columns, column = i % map->columns;
        const double goodput_bps = map->cells[i].estimate[GP_GOODPUT].value;
        const gp_bottleneck bottleneck = map->cells[i].bottleneck;
        const bool is_possible = !isnan(goodput_bps);
        const int binds = is_possible && bottleneck == GP_BY_LINK ? BY_LINK
                          : bottleneck == GP_BY_PCIE              ? BY_PCIE
                                                                  : BY_NEITHER;
        has_neither |= binds == BY_NEITHER;
        const gp_text label =
            gp_text_of("%s%s", is_possible ? gp_figures_text(goodput_bps / 1e9, 3).text : "–",
                       map->is_starred[i] ? "*" : "");
        GP_FIGURE_ROW(
            &figure, label.text, (double)column + 1, (double)row + 1, goodput_bps,
            is_possible ? 1 - goodput_bps / (map->ports * gp_link_data_bps(map->links[row])) : 1,
            binds);
    }
    gp_figure_number(&figure, "has_neither", has_neither);
    gp_figure_make_room_for_key(&figure, 3 + has_neither, strlen("your link and slot"));
    return figure;
}
