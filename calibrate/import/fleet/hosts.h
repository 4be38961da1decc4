/* From the names that texts use to the fleet's hosts. */
#ifndef GP_CALIBRATE_IMPORT_FLEET_HOSTS_H
#define GP_CALIBRATE_IMPORT_FLEET_HOSTS_H

#include "calibrate/import/fleet/state.h"

/* Adds those of --hosts. */
gp_status gp_fleet_expect_hosts(gp_fleet_reader *state, gp_error *error);

/* A word that stands for a host list of any length, as clush prints over like output. */
gp_word gp_fleet_list_name(gp_fleet_reader *state, const char *list, size_t length);

/* Adds to `names` the hosts that a name stands for: none, itself, or those of such a list. */
gp_status gp_fleet_spread(const gp_fleet_reader *state, const char *name, gp_strings *names,
                          gp_error *error);

/* The host that is meant by a name with a domain, or by that of an interface, such as "n1-ib"; or
 * GP_NO_HOST. The second adds the host if it is new. */
uint32_t gp_fleet_meant(const gp_fleet *fleet, const char *name);
gp_status gp_fleet_enter_host(gp_fleet_reader *state, const char *name, uint32_t *host,
                              gp_error *error);

/* The same for the far end of a run. An unknown address could be any host's, and adds none. */
gp_status gp_fleet_enter_peer(gp_fleet_reader *state, const char *name, uint32_t *host,
                              gp_error *error);

/* Notes a sign of a host: the first of its strongest kind gives its source and reason. */
void gp_fleet_note(gp_fleet *fleet, uint32_t host, gp_absence absence, const char *reason,
                   const char *file, size_t line);

/* Lays a finding on a host, or on none. Those that matter least leave room for faults. */
void gp_fleet_add_finding(gp_fleet *fleet, uint32_t host, gp_finding finding);

/* A device as the fleet names it, with no ":1". A list of several gives none. */
const char *gp_fleet_device(gp_fleet *fleet, const char *name);

#endif
