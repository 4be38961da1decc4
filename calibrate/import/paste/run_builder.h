/* Building the open reader's run. It enters the table with its first row, so its settings come
 * before that; flags may come later. */
#ifndef GP_CALIBRATE_IMPORT_PASTE_RUN_BUILDER_H
#define GP_CALIBRATE_IMPORT_PASTE_RUN_BUILDER_H

#include "calibrate/import/paste/reading.h"

#define GP_MIB_PER_SECOND (8.0 * 1024 * 1024)

/* Labels that runs have only while a fleet is read. */
#define GP_ADDRESS_LABEL "(address)"
#define GP_PEER_ADDRESS_LABEL "(peer address)"
#define GP_PSN_LABEL "(psn)"
#define GP_PEER_PSN_LABEL "(peer psn)"
#define GP_ROLE_LABEL "(role)"
#define GP_MEMBERS_LABEL "(members)"

void gp_builder_name(gp_reading *reading, const char *benchmark);

/* A value that the setting cannot take is left out, with a warning. */
void gp_builder_set(gp_reading *reading, gp_setting setting, double number);

/* From an echoed option, if it was given and the output has not said. */
void gp_builder_set_option(gp_reading *reading, gp_setting setting, double number);

/* Several rails become as many adapters, of origin GP_FROM_INVENTORY, until gp_import_apply settles
 * whether they share a card. */
void gp_builder_set_rails(gp_reading *reading, const gp_command *command, uint32_t rails);

/* Takes a loopback from the preamble, or from an echoed "localhost". */
void gp_builder_take_preamble(gp_reading *reading, const gp_command *command);

/* A row whose size is impossible, or whose value is zero, is left out with a warning. */
void gp_builder_add_row(gp_reading *reading, gp_measurement row);

/* Takes back the rows that the run has added. */
void gp_builder_drop_rows(gp_reading *reading);

/* Records a failed run, in these words, if it has no row. */
void gp_builder_expect_rows(gp_reading *reading, const char *what);

/* Whether a line says that a benchmark was interrupted or has failed. */
bool gp_is_abort(const char *text);

/* Ends the run, and warns of its flags. The next starts empty. */
void gp_builder_close(gp_reading *reading);

#endif
