/* Finds the command, loads the files that every command can take, and sets the exit status. */
#include <errno.h>
#include <gsl/gsl_errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "cli/call/arguments.h"
#include "cli/call/job.h"
#include "cli/call/overwrite.h"
#include "cli/inputs/scenarios.h"
#include "cli/output/help.h"
#include "cli/output/terminal.h"
#include "model/base/names.h"
#include "model/profile/profile.h"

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

static gp_status run_with_files(cli_call *call, gp_catalogue *catalogue, gp_error *error)
{
    const char *path;
    for (size_t i = 0; (path = cli_nth_value(call, "catalogue", i)); i++)
        GP_TRY(gp_catalogue_extend(catalogue, path, error));
    GP_TRY(cli_read_scenarios(call, catalogue, error));
    call->json = cli_value(call, "json") != NULL;

    gp_profile profile;
    if ((path = cli_value(call, "profile")))
        GP_TRY(gp_profile_read(path, &profile, error));
    call->sources.catalogue = catalogue;
    call->sources.profile = path ? &profile : NULL;
    const gp_status status = call->command->run(call, error);
    call->sources = (gp_parameter_sources){0};
    return status;
}

static gp_status run_command(cli_call *call, gp_error *error)
{
    GP_TRY(find_command(call->argv[1], &call->command, error));
    GP_TRY(cli_arguments_parse(call, error));
    if (cli_value(call, "help")) {
        cli_print_help(call->command);
        return GP_OK;
    }
    GP_TRY(cli_check_overwriting(call, NULL, error));
    gp_catalogue catalogue;
    GP_TRY(gp_catalogue_load(&catalogue, error));
    const gp_status status = run_with_files(call, &catalogue, error);
    gp_servers_free(&call->servers);
    gp_catalogue_free(&catalogue);
    return status;
}

static gp_status dispatch(cli_call *call, gp_error *error)
{
    if (call->argc < 2) {
        cli_print_overview(stderr);
        return GP_REFUSE(error, "name a command");
    }
    const char *first = call->argv[1];
    const bool wants_help = gp_same_name(first, "help") || strcmp(first, "-h") == 0;
    if (wants_help && call->argc > 2) {
        GP_TRY(find_command(call->argv[2], &call->command, error));
        cli_print_help(call->command);
    } else if (wants_help) {
        cli_print_overview(stdout);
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
    cli_call call = {.argc = argc, .argv = argv, .sources.progress = cli_job_start()};
    gp_error error = {""};
    gp_status status = dispatch(&call, &error);
    cli_job_finish();
    cli_arguments_free(&call);
    if (status == GP_OK)
        status = gp_strings_end(cli_pool, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == GP_OK)
        status = GP_FAIL(&error, "cannot write the output: %s", strerror(errno));
    if (status != GP_OK)
        fprintf(stderr, "goodput: %s\n", error.message);
    cli_job_end_if_stopped(status == GP_OK);
    return status == GP_OK && call.is_unmet ? EXIT_UNMET : (int)status;
}
