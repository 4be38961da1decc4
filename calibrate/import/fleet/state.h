/* What the steps of reading a fleet share. While files are read, hosts are known only by name. */
#ifndef GP_CALIBRATE_IMPORT_FLEET_STATE_H
#define GP_CALIBRATE_IMPORT_FLEET_STATE_H

#include "calibrate/import/fleet/options.h"
#include "calibrate/import/fleet/path_names.h"
#include "calibrate/import/paste/reading.h"
#include "model/evidence/fleet.h"

/* What stands where a result might have. From the weakest sign that one is lacking. */
typedef enum gp_gap_kind {
    GP_NO_GAP,
    GP_SILENT_TEXT, /* a tag or a caption that no tool's output follows */
    GP_SILENT_FILE,
    GP_FAILURE,
} gp_gap_kind;

typedef struct gp_gap {
    gp_gap_kind kind;
    gp_absence absence;
    const char *hosts[GP_ENDS], *devices[GP_ENDS]; /* names, which may be empty */
    const char *text;
    size_t file, line;
    bool is_server;      /* which need print no result */
    bool is_beside_runs; /* in its file */
} gp_gap;

/* What the lines of the file in hand have shown. */
typedef struct gp_file_state {
    size_t index;
    gp_path_names names;
    gp_lookup ranks;     /* the host of each, as a gp_word */
    gp_word script_host; /* at whose prompt a script was last started */
    size_t stream;
    size_t gap, next_gap; /* of the last tag or caption, counted from 1; or 0 */
    size_t launcher_failure_line;
    bool follows_rule, follows_caption, has_text, is_server;
    bool uses_path; /* its names were taken, or the text agrees with them */
    bool has_unnamed_rank;
} gp_file_state;

typedef struct gp_fleet_reader {
    const gp_fleet_options *options;
    gp_fleet *fleet;
    gp_warnings *warnings;
    gp_import import;
    gp_counter_readings counters;
    gp_strings files, texts;
    size_t *path_ends; /* where the files of each given path end, among `files` */
    gp_strings expected, long_lists;
    gp_lookup expected_ranks; /* as in gp_file_state, if --hosts numbers them */
    gp_path_naming naming;
    gp_lookup layouts;  /* of the paths that named the hosts of runs; see gp_fleet_layout */
    gp_lookup printers; /* the names of the hosts whose own output holds a run or an inventory */
    gp_lookup owners;   /* the names of the hosts that a file of runs is named for, with no peer */
    gp_gap *gaps;
    size_t gap_count, gap_capacity;
    gp_file_state file;
} gp_fleet_reader;

#endif
