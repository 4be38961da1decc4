/* Completing settings: the steps of gp_system_resolve, each in a file of its own. */
#ifndef GP_MODEL_RESOLVE_H
#define GP_MODEL_RESOLVE_H

#include "model/system.h"

/* What the two adapters would use, at the lesser of the two, if nothing else were said. */
typedef struct gp_adapter_habits {
    double mtu_bytes;
} gp_adapter_habits;

/* The link, and each end's adapter, slot and host with their parameters. */
gp_status gp_resolve_nodes(const gp_catalogue *catalogue, gp_settings *settings,
                           gp_adapter_habits *habits, gp_warnings *warnings, gp_error *error);

/* The benchmark and its defaults; sets the system's workload and framing, and the nodes' costs on
 * the software path that it takes. */
gp_status gp_resolve_run(gp_system *system, const gp_adapter_habits *habits, gp_warnings *warnings,
                         gp_error *error);

/* Switches, cables, lanes and buffers; sets the system's hops. */
gp_status gp_resolve_path(const gp_catalogue *catalogue, gp_system *system, gp_warnings *warnings,
                          gp_error *error);

/* Sets a value that nothing has set yet: to a number, or to the settings table's default. */
void gp_assume(gp_settings *settings, gp_setting setting, double number, gp_origin origin);
void gp_assume_default(gp_settings *settings, gp_setting setting);

/* Drops our own value of a setting that does not apply, and warns of one typed as a flag. */
void gp_set_aside(gp_settings *settings, gp_setting setting, const char *reason,
                  gp_warnings *warnings);

#endif
