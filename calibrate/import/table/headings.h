/* What the columns of a measurement table hold, by the headings that people and tools write. */
#ifndef GP_CALIBRATE_IMPORT_TABLE_HEADINGS_H
#define GP_CALIBRATE_IMPORT_TABLE_HEADINGS_H

#include "calibrate/import/table/table.h"
#include "model/catalogue/catalogue.h"

/* After a heading, this keeps the column a label. It is no part of the label's name. */
#define GP_LABEL_MARK " (label)"

/* The roles up to GP_SIZE_COLUMN belong to a row; the others to its run. */
typedef enum gp_column_role {
    GP_UNNAMED_COLUMN,
    GP_MEASURED_COLUMN,
    GP_BANDWIDTH_COLUMN, /* this and the next two serve where there is no `measured` */
    GP_RATE_COLUMN,
    GP_LATENCY_COLUMN,
    GP_PORT_COLUMN, /* the results of the port that heads it */
    GP_PEER_COLUMN, /* the results against the host that heads it */
    GP_UNIT_COLUMN,
    GP_ALSO_COLUMN,
    GP_SPREAD_COLUMN,
    GP_SIZE_COLUMN,
    GP_FLAGS_COLUMN,
    GP_SETTING_COLUMN,
    GP_END_COLUMN,   /* headed as a setting, such as `host`, but it names hosts or devices */
    GP_LATER_COLUMN, /* a setting or a label; see later_columns.h */
    GP_LABEL_COLUMN,
} gp_column_role;

/* The labels that say where a run was made: `node`, `peer-node`, `device` and `peer-device`. */
enum { GP_END_LABELS = 4 };
const char *gp_end_label(int index);

/* Finds the setting that people mean by another word, such as `cable` by "distance". */
bool gp_setting_also_called(const char *name, gp_setting *setting);

typedef struct gp_columns {
    int of_end_label[GP_END_LABELS]; /* or GP_NO_COLUMN */
    bool is_of_fleet; /* for the caller to set: then one row is enough to name a host */
    bool is_wide;     /* it has port columns or peer columns */
    gp_column_role roles[GP_MAX_COLUMNS];
    gp_setting settings[GP_MAX_COLUMNS];
    int of_role[GP_SETTING_COLUMN]; /* or GP_NO_COLUMN */
} gp_columns;

typedef enum gp_table_kind {
    GP_NO_TABLE,
    GP_RESULT_TABLE,
    GP_TOOL_TABLE, /* results by size, laid out as a benchmark itself might print them */
} gp_table_kind;

/* Reads `line` as the header of `table`, if it is that of a table of results. In a wide one, a
 * column names hosts, and several others are headed by ports or by hosts. */
gp_table_kind gp_headings_read(gp_table *table, const gp_line *line);

/* Whether a line below `table` is the header of another, and not one of its rows. */
bool gp_headings_follow(const gp_table *table, const gp_line *line);

/* Gives each column of a loaded table its role, and tells the table which hold figures. Warns of
 * those that have no effect. */
gp_status gp_headings_assign(gp_table *table, const gp_catalogue *catalogue, gp_columns *columns,
                             gp_warnings *warnings, gp_error *error);

#endif
