/* How an assumed setting changes along a sweep, in words. */
#ifndef GP_SIM_PRESENT_TEXT_SWEEP_H
#define GP_SIM_PRESENT_TEXT_SWEEP_H

#include "model/base/strings.h"
#include "sim/study/sweep/summary.h"

/* "link and pcie": the axes with which it changes or, for a `value`, where on them it first shows.
 */
const char *gp_assumed_axes_text(gp_strings *pool, const gp_sweep *sweep, const gp_assumed *assumed,
                                 const gp_assumed_value *value);

/* "4096 at 4xNDR, 1024 at 400GbE" or, if that has more than `letters`, "4096, 1024". */
const char *gp_assumed_values_text(gp_strings *pool, const gp_sweep *sweep,
                                   const gp_assumed *assumed, size_t letters);

#endif
