/* Values for the settings, each with where it came from. A plain value: zero it, copy it. */
#ifndef GP_MODEL_SETTINGS_SETTINGS_H
#define GP_MODEL_SETTINGS_SETTINGS_H

#include <stdint.h>

#include "model/settings/setting_table.h"

enum { GP_MAX_HOPS = 16, GP_NAME_BYTES = 48, GP_NAMED_SETTINGS = 10 };

/* In rising precedence. */
typedef enum gp_origin {
    GP_UNSET,
    GP_FROM_DEFAULT,
    GP_FROM_CATALOGUE,
    GP_FROM_PROFILE,
    GP_FROM_INVENTORY,
    GP_FROM_FILE,
    GP_FROM_FLAG,
} gp_origin;

/* How well the catalogue knows a constant. */
typedef enum gp_mark { GP_UNMARKED, GP_SPECIFIED, GP_FITTED, GP_GUESSED } gp_mark;

typedef struct gp_settings {
    double number[GP_SETTING_COUNT]; /* 0 when unset */
    uint8_t origin[GP_SETTING_COUNT];
    uint8_t mark[GP_SETTING_COUNT];
    char names[GP_NAMED_SETTINGS][GP_NAME_BYTES];
    double cable_m[GP_MAX_HOPS];
    size_t cable_count;
} gp_settings;

const char *gp_origin_name(gp_origin origin);
const char *gp_mark_name(gp_mark mark);

static inline bool gp_settings_has(const gp_settings *settings, gp_setting setting)
{
    return settings->origin[setting] != GP_UNSET;
}

/* The number of a setting's twin at one end. */
static inline double gp_value_at(const gp_settings *settings, gp_setting setting, int end)
{
    return settings->number[gp_setting_at(setting, end)];
}

/* Whether the value describes the user's own system, and is not our assumption. */
static inline bool gp_settings_given(const gp_settings *settings, gp_setting setting)
{
    return settings->origin[setting] >= GP_FROM_PROFILE;
}

/* Parses, checks and stores a value, whatever was there. Names are checked later, against the
 * catalogue. A refusal starts with the setting's name. */
gp_status gp_settings_parse(gp_settings *settings, gp_setting setting, const char *text,
                            gp_origin origin, gp_error *error);

gp_status gp_yes_no_parse(const char *text, bool *is_yes, gp_error *error);

/* Stores a number unchecked. For `cable` it replaces the longest length and keeps the others. */
void gp_settings_put(gp_settings *settings, gp_setting setting, double number, gp_origin origin);
void gp_settings_put_name(gp_settings *settings, gp_setting setting, const char *name,
                          gp_origin origin);
void gp_settings_unset(gp_settings *settings, gp_setting setting);

/* Sets a value that nothing has set yet: to a number, or to the settings table's default. */
void gp_assume(gp_settings *settings, gp_setting setting, double number, gp_origin origin);
void gp_assume_default(gp_settings *settings, gp_setting setting);

/* Drops our own value of a setting that does not apply, and warns of one typed as a flag. */
void gp_set_aside(gp_settings *settings, gp_setting setting, const char *reason,
                  gp_warnings *warnings);

/* The value of a setting that names a benchmark or a part; empty when unset. */
const char *gp_settings_name(const gp_settings *settings, gp_setting setting);

/* A value as its flag accepts it; empty when unset. */
gp_text gp_settings_text(const gp_settings *settings, gp_setting setting);

/* Copies one value, with its origin and mark, perhaps to its twin at the other end. */
void gp_settings_copy(gp_settings *into, gp_setting target, const gp_settings *from,
                      gp_setting source);

/* Takes each value of `from` whose origin ranks at least as high as the one in `into`. */
void gp_settings_merge(gp_settings *into, const gp_settings *from);

/* Whether two values are equal, wherever they came from. */
bool gp_settings_same(const gp_settings *a, gp_setting in_a, const gp_settings *b, gp_setting in_b);

/* Whether a setting is worth listing: it is set, and is not a peer's that repeats its twin. */
bool gp_settings_is_listed(const gp_settings *settings, gp_setting setting);

#endif
