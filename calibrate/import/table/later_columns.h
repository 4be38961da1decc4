/* Any heading that names no setting is a free label, so a stored table may use the name of a
 * setting that came later. Which of the two such a column holds is settled here, once for the whole
 * table. It is a label if any cell is no value of the setting. Otherwise it is the setting if the
 * table shows that it was written for the later settings, or if the name has only one meaning. */
#ifndef GP_CALIBRATE_IMPORT_TABLE_LATER_COLUMNS_H
#define GP_CALIBRATE_IMPORT_TABLE_LATER_COLUMNS_H

#include "calibrate/import/table/headings.h"
#include "model/evidence/measurements.h"
#include "model/settings/later_settings.h"

/* Before the rows are read: turns each GP_LATER_COLUMN with a cell that is no value into a label.
 */
void gp_later_columns_check(gp_table *table, const gp_catalogue *catalogue, gp_columns *columns,
                            gp_warnings *warnings);

/* After they are read, from `first_row` on, with each GP_LATER_COLUMN as both setting and label:
 * keeps one of the two. */
void gp_later_columns_settle(const gp_table *table, const gp_columns *columns,
                             gp_measurements *read, size_t first_row, gp_warnings *warnings);

/* For writing: whether a label needs GP_LABEL_MARK to be read back as one. A table that has any
 * later setting is to have the column `memory` too, if only empty, which vouches for them. */
bool gp_label_needs_mark(const gp_measurements *table, const char *name, bool has_later_settings);

#endif
