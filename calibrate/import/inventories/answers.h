/* The short outputs of the commands that goodput asks users to run. */
#ifndef GP_CALIBRATE_IMPORT_INVENTORIES_ANSWERS_H
#define GP_CALIBRATE_IMPORT_INVENTORIES_ANSWERS_H

#include "calibrate/import/paste/reading.h"

extern const gp_reader gp_answer_reader;

/* Whether a command's output, which may be a bare number or nothing, can be read only after it.
 * The command line itself then opens the reader. */
bool gp_asks_for_answer(const char *typed);

#endif
