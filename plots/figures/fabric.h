/* A fabric's figure: its flows from slowest to fastest, and how its key links spent their time. */
#ifndef GP_PLOTS_FIGURES_FABRIC_H
#define GP_PLOTS_FIGURES_FABRIC_H

#include "sim/study/fabric/fabric.h"

/* `keep_folder` is as for gp_draw_file. */
gp_status gp_fabric_draw(const gp_fabric *fabric, const char *path, const char *keep_folder,
                         gp_error *error);

#endif
