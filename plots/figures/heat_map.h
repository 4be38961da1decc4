/* A figure of goodput for each link and slot, coloured by which of the two binds. */
#ifndef GP_PLOTS_FIGURES_HEAT_MAP_H
#define GP_PLOTS_FIGURES_HEAT_MAP_H

#include "plots/gnuplot/figure.h"
#include "sim/study/sweep/sweep.h"

enum { GP_HEAT_MAP_SIDE = 6 };

typedef struct gp_heat_map {
    uint32_t ports; /* of each link */
    size_t rows, columns;
    size_t own_row, own_column; /* the cell that is framed */
    gp_link links[GP_HEAT_MAP_SIDE];
    gp_slot slots[GP_HEAT_MAP_SIDE];
    gp_sweep_result cells[GP_HEAT_MAP_SIDE * GP_HEAT_MAP_SIDE]; /* row by row, with no gaps */
    bool is_starred[GP_HEAT_MAP_SIDE * GP_HEAT_MAP_SIDE];
} gp_heat_map;

gp_figure gp_heat_map_figure(const gp_heat_map *map);

#endif
