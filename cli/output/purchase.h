/* A cluster's options as people read them. */
#ifndef GP_CLI_OUTPUT_PURCHASE_H
#define GP_CLI_OUTPUT_PURCHASE_H

#include "sim/study/purchase/purchase.h"

void cli_print_purchase(const gp_purchase *purchase);

#endif
