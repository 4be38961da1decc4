/* What a command is asked, by the program's command line or by a caller of the library. */
#ifndef GP_CALIBRATE_QUERY_QUERY_H
#define GP_CALIBRATE_QUERY_QUERY_H

#include "calibrate/import/devices/servers.h"
#include "goodput/goodput.h"
#include "model/resolve/resolve.h"
#include "model/text/memory_files.h"
#include "sim/study/plan/option.h"
#include "sim/study/sweep/comparison.h"

typedef struct gp_given_option {
    const char *name;
    const char *value; /* empty where there is none */
} gp_given_option;

typedef struct gp_query {
    /* Set by the caller, who keeps the texts alive. gp_query_free frees the three arrays. */
    const char *command;
    const char **operands;
    size_t operand_count;
    gp_given_option *options;
    size_t option_count;
    gp_memory_files files;
    void (*warn)(void *context, const char *text);
    /* Vets a file that a scenario or `server` names, before it is read. May be NULL. */
    gp_status (*check_input)(void *context, const char *path, gp_error *error);
    void *context;

    /* Set by gp_query_set. */
    gp_settings flags;
    gp_settings replaced;              /* the values among those that a later flag replaced */
    const char *server_flags[GP_ENDS]; /* as typed: a name of the catalogue, or a file; or NULL */

    /* Set by gp_query_load, but for the progress in `sources`. */
    gp_catalogue catalogue;
    gp_profile profile;
    gp_parameter_sources sources;
    gp_settings settings; /* the flags over the first scenario, if there is one */
    gp_scenario scenarios[GP_MAX_SCENARIOS];
    size_t scenario_count;
    gp_servers servers;          /* from the files of `server_flags`, or the first scenario's */
    gp_warnings server_warnings; /* already passed to `warn` */

    /* Set by the command. */
    bool is_unmet;   /* a check, a plan or an acceptance is not met */
    gp_code refusal; /* what was wrong, where a step has said so */
} gp_query;

/* Takes a setting as a flag. */
gp_status gp_query_set(gp_query *query, gp_setting setting, const char *value, gp_error *error);

/* The last value of an option; empty if it has none, and NULL if it was not given. */
const char *gp_query_value(const gp_query *query, const char *name);

/* The same for an option that repeats: its `index`th value, or NULL. */
const char *gp_query_nth_value(const gp_query *query, const char *name, size_t index);

/* An option as a quantity within bounds. If it was not given, `value` keeps what it holds. */
gp_status gp_query_quantity(const gp_query *query, const char *name, gp_dimension dimension,
                            double minimum, double maximum, double *value, gp_error *error);

/* The --target of plan and report. Its value is 0 if none was given. */
gp_status gp_query_target(const gp_query *query, gp_target *target, gp_error *error);

/* On the disk or in memory. "-" is one too. */
bool gp_query_is_file(const gp_query *query, const char *path);

void gp_query_warn(const gp_query *query, const char *format, ...) GP_PRINTF(2);
void gp_query_warn_all(const gp_query *query, const gp_warnings *warnings);

/* Returns `status`. If that is a refusal, it is put down to `cause`. */
static inline gp_status gp_query_blame(gp_query *query, gp_code cause, gp_status status)
{
    if (status == GP_INVALID && !query->refusal)
        query->refusal = cause;
    return status;
}

void gp_query_free(gp_query *query);

#endif
