/* Finds the command, loads the files that every command can take, and sets the exit status. */
#include <errno.h>
#include <gsl/gsl_errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "calibrate/query/layers.h"
#include "cli/call/arguments.h"
#include "cli/call/job.h"
#include "cli/call/overwrite.h"
#include "cli/output/help.h"
#include "cli/output/terminal.h"
#include "model/base/names.h"

enum { EXIT_UNMET = 3 };

static gp_status find_command(const char *name, const cli_command **found, gp_error *error)
{
    gp_nearest nearest = gp_nearest_start(name);
    for (size_t i = 0; (*found = cli_command_at(i)); i++) {
        if (strcasecmp((*found)->name, name) == 0)
            return GP_OK;
        gp_nearest_offer(&nearest, (*found)->name);
    }
    if (*name == '-')
        return GP_REFUSE(error, "a command comes first, as in 'goodput predict %.64s'", name);
    return GP_REFUSE(error, "unknown command '%.64s'; the nearest is '%s'. See 'goodput --help'",
                     name, nearest.name);
}

static void print_warning(void *call, const char *text)
{
    (void)call;
    cli_print_warning("%s", text);
}

static gp_status check_input(void *call, const char *path, gp_error *error)
{
    return cli_check_overwriting(call, path, error);
}

static gp_status run_command(cli_call *call, gp_error *error)
{
    GP_TRY(find_command(call->argv[1], &call->command, error));
    GP_TRY(cli_arguments_parse(call, error));
    if (cli_value(call, "help")) {
        cli_print_help(call->command, *cli_value(call, "help") != '\0');
        return GP_OK;
    }
    GP_TRY(cli_check_overwriting(call, NULL, error));
    call->json = cli_value(call, "json") != NULL;
    call->query.command = call->command->name;
    GP_TRY(gp_query_load(&call->query, call->command->compares_scenarios ? GP_MAX_SCENARIOS : 1,
                         error));
    return call->command->run(call, error);
}

static gp_status dispatch(cli_call *call, gp_error *error)
{
    if (call->argc < 2) {
        cli_print_overview(stderr);
        return GP_REFUSE(error, "name a command");
    }
    const char *first = call->argv[1];
    const bool wants_help = gp_same_name(first, "help") || strcmp(first, "-h") == 0;
    const bool wants_all = gp_same_name(call->argv[call->argc - 1], "all");
    if (wants_help && call->argc > (wants_all ? 3 : 2)) {
        GP_TRY(find_command(call->argv[2], &call->command, error));
        cli_print_help(call->command, wants_all);
    } else if (wants_help) {
        cli_print_overview(stdout);
        if (wants_all)
            cli_print_settings_help(GP_OF_RUN, GP_OF_GPU);
    } else if (gp_same_name(first, "version")) {
        puts("goodput " GP_VERSION);
    } else {
        return run_command(call, error);
    }
    return GP_OK;
}

int main(int argc, char **argv)
{
    /* A closed pipe, a dead peer or a file size limit then shows as an error that we report. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    gsl_set_error_handler_off(); /* its default aborts */
    cli_call call = {.argc = argc, .argv = argv};
    call.query = (gp_query){.warn = print_warning,
                            .check_input = check_input,
                            .context = &call,
                            .sources.progress = cli_job_start()};
    gp_error error = {""};
    gp_status status = dispatch(&call, &error);
    cli_job_finish();
    gp_query_free(&call.query);
    if (status == GP_OK)
        status = gp_strings_end(cli_pool, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == GP_OK)
        status = GP_FAIL(&error, "cannot write the output: %s", strerror(errno));
    if (status != GP_OK)
        fprintf(stderr, "goodput: %s\n", error.message);
    cli_job_end_if_stopped(status == GP_OK);
    return status == GP_OK && call.query.is_unmet ? EXIT_UNMET : (int)status;
}
