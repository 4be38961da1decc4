/* What `import` shows of the nodes whose topologies it read. */
#ifndef GP_CALIBRATE_QUERY_SERVER_SUMMARY_H
#define GP_CALIBRATE_QUERY_SERVER_SUMMARY_H

#include "calibrate/import/devices/servers.h"
#include "model/io/json.h"

/* As a scenario's comments. */
void gp_servers_write(FILE *stream, const gp_servers *servers);

/* NULL when out of memory. */
json_t *gp_servers_json(const gp_servers *servers);

#endif
