/* What a command line that reads counters says of them. */
#ifndef GP_CALIBRATE_IMPORT_COUNTERS_QUERY_H
#define GP_CALIBRATE_IMPORT_COUNTERS_QUERY_H

#include "calibrate/import/text/scan.h"

typedef struct gp_counter_query {
    bool reads_counters;
    bool is_local;   /* they are those of the prompt's host */
    bool clears;     /* it sets them to 0, perhaps after printing them */
    gp_word device;  /* if it names just one */
    gp_word counter; /* if it prints one file of sysfs, and so no name */
    gp_word target;  /* perfquery's adapter, LID and port, as typed */
} gp_counter_query;

/* `words` follow the prompt. */
gp_counter_query gp_counter_query_of(const char *words);

/* Whether a line with no prompt is such a command. */
bool gp_is_counter_query(const char *text);

/* "mlx5_0:1" or "eth0", from a path of sysfs in the first word; or empty. */
gp_word gp_device_in_path(const char *path);

#endif
