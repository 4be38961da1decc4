/* The rules of this folder say what a node's reports mean, for `probe` and `import` alike. */
#ifndef GP_HARDWARE_FINDING_H
#define GP_HARDWARE_FINDING_H

#include "model/settings/settings.h"

/* A fault that an inventory shows by itself, such as a PCIe link that trained down. */
typedef struct gp_finding {
    gp_setting setting;
    char actual[GP_NAME_BYTES];  /* its value: "gen2x4" */
    char capable[GP_NAME_BYTES]; /* what it could be, "gen2x8"; empty where the text does not say */
    gp_text text;
} gp_finding;

gp_finding gp_finding_of(gp_setting setting, gp_text actual, gp_text capable, gp_text text);

#endif
