/* The settings that came after the first release. A stored table may use the name of one for a free
 * label, so each says how far a column of its name can be trusted. */
#ifndef GP_MODEL_SETTINGS_LATER_SETTINGS_H
#define GP_MODEL_SETTINGS_LATER_SETTINGS_H

#include "model/settings/setting_table.h"

typedef enum gp_later_name {
    GP_NOT_LATER,
    GP_AMBIGUOUS_NAME, /* "ports" may number them, and "gpu" name one that the run did not use */
    GP_PLAIN_NAME,     /* a valid value has one meaning */
    GP_VOUCHING_NAME,  /* so has this, and it shows that the other columns are settings too */
} gp_later_name;

gp_later_name gp_later_name_of(gp_setting setting);

static inline bool gp_setting_is_later(gp_setting setting)
{
    return gp_later_name_of(setting) != GP_NOT_LATER;
}

#endif
