/* gp_command_run: from the arguments to a query, and from its answer to a result. */
#include <stdlib.h>
#include <string.h>

#include "calibrate/api/caller.h"
#include "calibrate/api/commands.h"
#include "calibrate/api/result.h"
#include "calibrate/query/layers.h"
#include "model/base/names.h"

typedef struct watch {
    gp_progress progress;
    gp_control control;
} watch;

static void show_progress(void *context, gp_progress_stage stage)
{
    watch *state = context;
    if (!gp_is_cancelled(&state->progress) &&
        state->control.progress(state->control.context, stage.units ? stage.units : "", stage.done,
                                stage.total))
        gp_progress_cancel(&state->progress);
}

static void keep_warning(void *warnings, const char *text)
{
    gp_string(warnings, "%s", text);
}

/* The option's own spelling, or NULL if the command has none of that name. */
static const char *find_option(const gp_api_command *command, const char *name)
{
    const char *const shared[] = {"attach", "catalogue", "scenario", "profile"};
    for (size_t i = 0; i < (command->most_scenarios ? GP_COUNT(shared) : 2); i++)
        if (gp_same_name(name, shared[i]))
            return shared[i];
    for (const char *const *own = command->options; *own; own++)
        if (gp_same_name(name, *own))
            return *own;
    return command->bare_option && gp_same_name(name, command->bare_option) ? command->bare_option
                                                                            : NULL;
}

static gp_status take_flag(gp_query *query, const gp_api_command *command, const char *name,
                           const char *value, gp_error *error)
{
    const char *option = find_option(command, name);
    gp_setting setting = 0;
    if (!option && (!command->most_scenarios || gp_setting_find(name, &setting, NULL) != GP_OK))
        return gp_query_blame(query, GP_CODE_UNKNOWN_NAME,
                              GP_REFUSE(error,
                                        "in the library, %s has no setting or option '%.64s'",
                                        command->name, name));
    const bool is_bare = option && option == command->bare_option;
    if (is_bare && value)
        return GP_REFUSE(error, "%s takes no value", option);
    if (!value && !is_bare && (option || gp_setting_describe(setting)->kind != GP_KIND_YES_NO))
        return GP_REFUSE(error, "%.64s needs a value", name);
    if (!option)
        return gp_query_set(query, setting, value ? value : "yes", error);
    query->options[query->option_count++] = (gp_given_option){option, value ? value : ""};
    return GP_OK;
}

static gp_status take_argument(gp_query *query, const gp_api_command *command,
                               const gp_argument *argument, gp_error *error)
{
    const char *value = argument->value;
    if (argument->bytes && (!value || !*value || value[strlen(value) - 1] == '/'))
        return GP_REFUSE(error, "a text in memory needs the name of a file as its value");
    if (argument->bytes)
        query->files.items[query->files.count++] =
            (gp_memory_file){value, argument->bytes, argument->size};
    if (argument->name)
        return take_flag(query, command, argument->name, value, error);
    if (!value)
        return GP_REFUSE(error, "an argument has neither a name nor a value");
    if (query->operand_count == command->most_operands)
        return GP_REFUSE(error, "%s does not expect the operand '%.64s'", command->name, value);
    query->operands[query->operand_count++] = value;
    return GP_OK;
}

static gp_status take_arguments(gp_query *query, const gp_api_command *command,
                                const gp_argument *arguments, size_t count, gp_error *error)
{
    query->command = command->name;
    query->operands = calloc(count + 1, sizeof *query->operands);
    query->options = calloc(count + 1, sizeof *query->options);
    query->files.items = calloc(count + 1, sizeof *query->files.items);
    if (!query->operands || !query->options || !query->files.items)
        return GP_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        GP_TRY(take_argument(query, command, &arguments[i], error));
    return gp_memory_files_sort(&query->files, error);
}

static gp_status answer(gp_query *query, const char *name, const gp_argument *arguments,
                        size_t count, gp_result *result, gp_error *error)
{
    const gp_api_command *command;
    query->warn = keep_warning;
    query->context = &result->warnings;
    GP_TRY(
        gp_query_blame(query, GP_CODE_UNKNOWN_COMMAND, gp_api_command_find(name, &command, error)));
    GP_TRY(gp_query_blame(query, GP_CODE_BAD_VALUE,
                          take_arguments(query, command, arguments, count, error)));
    GP_TRY(gp_query_blame(query, GP_CODE_BAD_INPUT,
                          gp_query_load(query, command->most_scenarios, error)));
    GP_TRY(command->answer(query, &result->json, error));
    result->is_met = !query->is_unmet;
    result->text = gp_caller_json_text(result->json);
    return result->text && !result->warnings.has_failed ? GP_OK : GP_NO_MEMORY(error);
}

gp_code gp_command_run(const char *command, const gp_argument *arguments, size_t count,
                       const gp_control *control, gp_result **result, gp_error *error)
{
    watch state = {.control = control ? *control : (gp_control){0}};
    state.progress.show = show_progress;
    state.progress.context = &state;
    gp_caller caller;
    if (gp_caller_enter(&caller, state.control.threads, error) != GP_OK)
        return GP_CODE_FAILED;
    gp_query query = {.sources.progress = state.control.progress ? &state.progress : NULL};
    gp_result *made = calloc(1, sizeof *made);
    gp_error why = {""}; /* a study may pass over a failure, and then the caller's must stay */
    gp_status status =
        made ? answer(&query, command, arguments, count, made, &why) : GP_NO_MEMORY(&why);
    gp_code code = status == GP_INVALID && query.refusal ? query.refusal : (gp_code)status;
    if (gp_is_cancelled(&state.progress)) { /* what it finished could pass for the whole */
        code = GP_CODE_CANCELLED;
        status = GP_FAIL(&why, "cancelled");
    }
    if (status == GP_OK) {
        *result = made;
    } else {
        gp_result_destroy(made);
        gp_error_set(error, "%s", why.message);
    }
    gp_query_free(&query);
    gp_caller_leave(&caller, status);
    return code;
}
