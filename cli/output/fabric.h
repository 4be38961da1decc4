/* A fabric's results as people read them, and as a table. */
#ifndef GP_CLI_OUTPUT_FABRIC_H
#define GP_CLI_OUTPUT_FABRIC_H

#include "sim/study/fabric/fabric.h"

/* Warnings are left to the caller. */
void cli_print_fabric(const gp_fabric *fabric);

/* A row for each flow. */
void cli_print_fabric_csv(const gp_fabric *fabric);

#endif
