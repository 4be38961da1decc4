/* What the readers of one import share, and what a reader is. */
#ifndef GP_CALIBRATE_IMPORT_PASTE_READING_H
#define GP_CALIBRATE_IMPORT_PASTE_READING_H

#include "calibrate/import/paste/preamble.h"
#include "calibrate/import/paste/sides.h"
#include "calibrate/import/result/counter_readings.h"
#include "calibrate/import/text/command_line.h"
#include "calibrate/import/text/lines.h"
#include "model/base/progress.h"

typedef struct gp_run_builder {
    gp_settings settings;
    unsigned flags;
    const char *tool;        /* for a run that names no benchmark */
    const gp_launch *launch; /* NULL for that of the reading's command */
    gp_word device;
    const char *link_layer; /* "InfiniBand", "Ethernet" or NULL */
    const char *rdma_cm;    /* "yes" if rdma_cm connected the queue pairs, "no", or NULL */
    const char *unmodelled; /* what about the run the model lacks, such as "multicast"; or NULL */
    const char *unit;       /* as in gp_run, or NULL */
    gp_shown_gpu gpu;       /* at the end that printed the run */
    bool uses_gpu;          /* as perftest's header says of that end */
    bool is_last_side;      /* it waits for its other end */
    gp_side_role role;      /* of the end that printed it */
    gp_port_address addresses[GP_ENDS];
    size_t first_line;
    size_t row_count;
} gp_run_builder;

struct gp_reading;

/* What the reader of a fleet adds to the reading of its files. */
typedef struct gp_fleet_hooks {
    /* Is offered each line, and returns true if it has made a caption of it. */
    bool (*hear)(struct gp_reading *reading, const char *text, gp_caption *caption);
    /* May amend the hosts that the text gives to the output that starts now. */
    void (*name)(struct gp_reading *reading);
    /* Takes a failed run in place of the findings. */
    void (*fail)(struct gp_reading *reading, size_t line, const char *text);
    void *context;
} gp_fleet_hooks;

/* One file being read. */
typedef struct gp_reading {
    gp_import *import;
    const gp_catalogue *catalogue;
    gp_side *last_side;            /* of any file */
    gp_counter_readings *counters; /* of all files */
    const gp_fleet_hooks *fleet;   /* or NULL */
    gp_progress *progress;         /* or NULL; it counts lines, but for a fleet, files */
    gp_lines *lines;
    const gp_line *line; /* NULL at the end */
    size_t file;         /* its place among the files */
    const char *path;    /* a lasting copy of its name, once one is needed */
    int end;             /* that its inventories are of */

    gp_word host;        /* `node` or `writer`, by which inventories are told apart */
    gp_word node;        /* the host that the text comes from, if a prompt or a tag says */
    gp_word peer;        /* the other host of its run, if the text says */
    const char *members; /* a collective's hosts, parted by spaces; or NULL */
    gp_caption caption;  /* the last, unless a prompt or another writer has come since */
    gp_word writer;      /* its rank or file, where the text has several */
    gp_command command;  /* the command line that the open reader's output follows */
    gp_text typed;       /* the last command line, of any tool */
    size_t typed_line;
    gp_preamble preamble; /* since the last result */
    gp_run_builder run;   /* that the open reader builds */
    size_t start_line;    /* at which the reader opened */
    bool is_start;        /* it is being offered that line */
    bool found_some;      /* a result, a device or a counter */

    gp_status status; /* the first failure, such as a limit, which ends the reading */
    gp_error *error;
    gp_error last_warning; /* which says why, if the file gave nothing */
} gp_reading;

/* A reader of one tool's output. Its state starts as zeros when a line opens it. It is then offered
 * that line and each one after, until it leaves one that opens a reader, or a prompt comes. Its
 * run ends after `close`. */
typedef struct gp_reader {
    size_t state_bytes;
    bool (*opens)(const char *text);
    bool (*take)(void *state, gp_reading *reading, const char *text);
    void (*close)(void *state, gp_reading *reading);
} gp_reader;

/* A warning that starts with the file and a line's number. The second also records a failed run. */
#define gp_reading_warn(reading, ...) gp_reading_report(reading, false, __VA_ARGS__)
#define gp_reading_failed_run(reading, ...) gp_reading_report(reading, true, __VA_ARGS__)
void gp_reading_report(gp_reading *reading, bool is_failed_run, size_t line, const char *format,
                       ...) GP_PRINTF(4);

/* The echoed command line if the tool's name holds `part`, and otherwise an empty one. */
const gp_command *gp_reading_command(const gp_reading *reading, const char *part);

/* Sets `node`, `peer` and `host` for output that starts now. `own` is the host that a prompt or a
 * tag names, or empty. */
void gp_reading_name_hosts(gp_reading *reading, gp_word own, const gp_launch *launch);

/* Gives a run the labels `node`, `peer-node` and `stream`, where the text shows them. */
gp_status gp_reading_label(const gp_reading *reading, gp_run *run, gp_error *error);

/* A line of this file; with 0, the one in hand. */
gp_place gp_reading_place(gp_reading *reading, size_t line);

/* Notes that the line in hand gives a fact of a device. */
void gp_reading_mark(gp_reading *reading, gp_listing *listing, gp_listed_fact fact);

/* The same for each fact whose pattern, as gp_scan takes it but with no outputs, starts `text`. */
void gp_reading_mark_any(gp_reading *reading, gp_listing *listing, const char *text,
                         const char *const starts[GP_LISTED_FACTS]);

/* Adds a fact of the host or the path, which the line in hand gives. */
void gp_reading_add_note(gp_reading *reading, gp_note note);

/* Adds a finding at a line, which is 0 for the one in hand. It counts as something read. */
void gp_reading_add_finding(gp_reading *reading, size_t line, gp_finding finding);

/* Adds a device to the inventory, with where it was read. */
void gp_reading_add_device(gp_reading *reading, const gp_listing *listing);

#endif
