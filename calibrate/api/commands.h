/* The commands that the library offers. */
#ifndef GP_CALIBRATE_API_COMMANDS_H
#define GP_CALIBRATE_API_COMMANDS_H

#include "calibrate/query/query.h"
#include "model/io/json.h"

enum { GP_MOST_COMMAND_OPTIONS = 12 };

typedef struct gp_api_command {
    const char *name;
    /* `*json` may be left NULL if memory ran out. */
    gp_status (*answer)(gp_query *query, json_t **json, gp_error *error);
    size_t most_operands;
    size_t most_scenarios; /* 0 if it takes no settings either */
    /* The program's, but for those that choose an output. The list ends with NULL. */
    const char *options[GP_MOST_COMMAND_OPTIONS];
    const char *bare_option; /* one that takes no value; or NULL */
} gp_api_command;

gp_status gp_api_command_find(const char *name, const gp_api_command **command, gp_error *error);

#endif
