/* Static rates: the codes by which a queue pair or a path record limits a link. */
#ifndef GP_CALIBRATE_HARDWARE_STATIC_RATE_H
#define GP_CALIBRATE_HARDWARE_STATIC_RATE_H

#include <stdint.h>

#include "model/hardware/link.h"

/* The data rate of an ibv_rate on this link; 0 for a code that sets no limit. */
double gp_static_rate_bps(uint32_t code, gp_link link);

/* The code for a data rate. A refusal names the nearest that there is. */
gp_status gp_static_rate_find(double data_bps, gp_link link, uint32_t *code, gp_error *error);

#endif
