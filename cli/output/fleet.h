/* An acceptance as a summary that fits one screen, and as a table. */
#ifndef GP_CLI_OUTPUT_FLEET_H
#define GP_CLI_OUTPUT_FLEET_H

#include "sim/present/json/fleet.h"

/* `changes` may be NULL. With `shows_all`, nothing is left out to fit the screen. */
void cli_print_acceptance(const gp_acceptance *acceptance, const gp_fleet_changes *changes,
                          bool shows_all);

/* A row for each node. */
void cli_print_acceptance_csv(const gp_acceptance *acceptance);

#endif
