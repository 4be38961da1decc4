/* Reading a fabric, its cable lengths and its flows from users' files. */
#ifndef GP_CALIBRATE_IMPORT_TOPOLOGY_READ_H
#define GP_CALIBRATE_IMPORT_TOPOLOGY_READ_H

#include "calibrate/import/text/lines.h"
#include "model/cluster/flows.h"

/* Takes the output of ibnetdiscover or iblinkinfo, or a .lst file. Gives a finished topology,
 * which the caller frees even on failure. Adapters stand in the order of their names. */
gp_status gp_topology_read(gp_lines *lines, gp_cluster *topology, gp_warnings *warnings,
                           gp_error *error);

/* A table of from, to and length, and perhaps link and buffer. A row applies to every cable
 * between its two places, or without `to` at its one; later rows override earlier ones. */
gp_status gp_cables_read(gp_lines *lines, gp_cluster *topology, gp_warnings *warnings,
                         gp_error *error);

/* A table of from and to, and perhaps vl and rate-limit. */
gp_status gp_flows_read(gp_lines *lines, const gp_cluster *topology, gp_flows *flows,
                        gp_warnings *warnings, gp_error *error);

#endif
