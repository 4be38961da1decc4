/* What `import` shows of the nodes whose topologies it read. */
#ifndef GP_CLI_OUTPUT_SERVERS_H
#define GP_CLI_OUTPUT_SERVERS_H

#include "calibrate/import/devices/servers.h"
#include "model/io/json.h"

/* As a scenario's comments. */
void cli_print_servers(FILE *stream, const gp_servers *servers);

/* NULL when out of memory. */
json_t *cli_servers_json(const gp_servers *servers);

#endif
