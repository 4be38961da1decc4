/* The parts, benchmarks and settings that goodput knows, as people read them. */
#ifndef GP_CLI_OUTPUT_CATALOGUE_H
#define GP_CLI_OUTPUT_CATALOGUE_H

#include "model/catalogue/catalogue.h"

#define CLI_PARTS_LEGEND                                                                           \
    "? marks a guess, and * an adapter or switch that is still sold.\n"                            \
    "'goodput list NAME' shows all the constants of one of them."

void cli_print_part(const gp_catalogue *catalogue, const gp_part *part);
void cli_print_parts(const gp_catalogue *catalogue, gp_part_kind kind);
void cli_print_benchmarks(void);
void cli_print_settings(void);

#endif
