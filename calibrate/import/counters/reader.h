/* The counters of perfquery, ibqueryerrors, ethtool -S, rdma statistic, mlxlink and sysfs, also
 * through grep or diff. They stand within other tools' output, so this is no gp_reader: it hears
 * every line. */
#ifndef GP_CALIBRATE_IMPORT_COUNTERS_READER_H
#define GP_CALIBRATE_IMPORT_COUNTERS_READER_H

#include "calibrate/import/counters/link_health.h"
#include "calibrate/import/counters/query.h"

/* One file's. Zero it to start. */
typedef struct gp_counter_reader {
    gp_counter_query query;
    gp_counter_query saved; /* the last that wrote to a file, which diff may show */
    gp_word folder_device;  /* of the last cd */
    gp_text cleared; /* the host and target of a perfquery that cleared and printed nothing */
    bool is_open;    /* the last line was of counters, or asked for them */
    bool says_after;
    unsigned flags; /* of the readings that follow */
    gp_word device, fabric_host;
    bool names_fabric_port; /* by a LID or GUID, which is the same from any host */
    bool is_sum;            /* of a switch's ports, which are also listed */
    gp_word name;           /* whose value is on the next line */
    gp_link_health link;
} gp_counter_reader;

/* `host` is that of the prompt or the line's tag, or empty. */
void gp_counters_take_command(gp_counter_reader *state, const char *host, const char *words);

/* Returns whether the line was its own. */
bool gp_counters_take_line(gp_counter_reader *state, gp_reading *reading, const char *host,
                           const char *text);

#endif
