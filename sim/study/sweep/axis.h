/* The values that a sweep gives one setting. */
#ifndef GP_SIM_STUDY_SWEEP_AXIS_H
#define GP_SIM_STUDY_SWEEP_AXIS_H

#include "model/settings/settings.h"

enum { GP_MAX_AXIS_VALUES = 100000 };

typedef struct gp_sweep_value {
    double number;
    char text[GP_NAME_BYTES]; /* as the flag accepts it */
} gp_sweep_value;

typedef struct gp_sweep_axis {
    gp_setting setting;
    gp_sweep_value *values;
    size_t count, capacity;
} gp_sweep_axis;

/* Reads "NAME=ITEM,ITEM…". An item is a value, or FROM..TO with any of :COUNT, :lin and :log, or
 * with :+STEP or :xFACTOR. Free the axis if this succeeds. */
gp_status gp_sweep_axis_parse(const char *text, gp_sweep_axis *axis, gp_error *error);
void gp_sweep_axis_free(gp_sweep_axis *axis);

/* Whether the values are amounts, and not names. */
bool gp_sweep_axis_is_numeric(const gp_sweep_axis *axis);

#endif
