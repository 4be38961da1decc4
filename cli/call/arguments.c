#include "cli/call/arguments.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "calibrate/import/table/headings.h"
#include "model/base/names.h"
#include "model/io/files.h"

/* getopt_long returns 1 for an operand, a letter for a short flag, and these for the rest. */
enum { OPERAND = 1, FIRST_SETTING = 256, FIRST_OPTION = FIRST_SETTING + GP_SETTING_COUNT };
enum { MAX_FLAGS = GP_SETTING_COUNT + 64 };

static const cli_option WITH_SETTINGS[] = {
    {"scenario", "FILE", "read settings from an INI file; flags override it", false},
    {"profile", "FILE", "use the parameters that 'goodput calibrate' fitted", false},
};

static const cli_option EVERYWHERE[] = {
    {"catalogue", "FILE", "add your own adapters, hosts and switches; may be repeated", false},
    {"json", NULL, "write the result as JSON, in SI units", false},
    {"help", "all", "show this help; with all, every setting", true},
};

const cli_option *cli_option_at(const cli_command *command, size_t index)
{
    for (const cli_option *own = command->options; own && own->name; own++)
        if (index-- == 0)
            return own;
    const size_t shared = command->takes_settings ? GP_COUNT(WITH_SETTINGS) : 0;
    if (index < shared)
        return &WITH_SETTINGS[index];
    return index - shared < GP_COUNT(EVERYWHERE) ? &EVERYWHERE[index - shared] : NULL;
}

const cli_option *cli_option_named(const cli_command *command, const char *name)
{
    const cli_option *option;
    for (size_t i = 0; (option = cli_option_at(command, i)); i++)
        if (strcmp(option->name, name) == 0)
            break;
    return option;
}

typedef struct flag_table {
    struct option flags[MAX_FLAGS + 1];
    size_t count;
    char names[GP_SETTING_COUNT][GP_NAME_BYTES];
    gp_text letters;
} flag_table;

static void list_flags(const cli_command *command, flag_table *table)
{
    table->letters = gp_text_of("-:h");
    const cli_option *option;
    for (size_t i = 0; (option = cli_option_at(command, i)); i++) {
        const int argument = option->is_optional ? optional_argument
                             : option->argument  ? required_argument
                                                 : no_argument;
        table->flags[table->count++] =
            (struct option){option->name, argument, NULL, FIRST_OPTION + (int)i};
    }
    for (gp_setting setting = 0; command->takes_settings && setting < GP_SETTING_COUNT; setting++) {
        const gp_setting_row *row = gp_setting_describe(setting);
        const bool bare = row->kind == GP_KIND_YES_NO;
        memccpy(table->names[setting], gp_setting_name(setting).text, '\0', GP_NAME_BYTES - 1);
        table->flags[table->count++] =
            (struct option){table->names[setting], bare ? optional_argument : required_argument,
                            NULL, FIRST_SETTING + (int)setting};
        if (row->short_flag)
            table->letters =
                gp_text_of("%s%c%s", table->letters.text, row->short_flag, bare ? "" : ":");
    }
}

static bool takes_flag(const cli_command *command, const char *name)
{
    const cli_option *option;
    for (size_t i = 0; (option = cli_option_at(command, i)); i++)
        if (gp_same_name(name, option->name))
            return true;
    for (gp_setting setting = 0; command->takes_settings && setting < GP_SETTING_COUNT; setting++)
        if (gp_same_name(name, gp_setting_name(setting).text))
            return true;
    return false;
}

/* "explain, plan"; empty if no command takes the flag. */
static gp_text commands_taking(const char *name)
{
    gp_text names = {""};
    const cli_command *command;
    for (size_t i = 0; (command = cli_command_at(i)); i++)
        if (takes_flag(command, name))
            names = gp_text_of("%s%s%s", names.text, *names.text ? ", " : "", command->name);
    return names;
}

static gp_status refuse_flag(const cli_command *command, const flag_table *table, const char *name,
                             gp_error *error)
{
    gp_nearest nearest = gp_nearest_start(name);
    for (size_t i = 0; i < table->count; i++)
        gp_nearest_offer(&nearest, table->flags[i].name);
    const gp_text owners = commands_taking(name);
    gp_setting meant;
    const gp_text advice = *owners.text ? gp_text_of("it belongs to %s", owners.text)
                           : command->takes_settings && gp_setting_also_called(name, &meant)
                               ? gp_text_of("that is --%s here", gp_setting_name(meant).text)
                           : gp_nearest_is_slip(&nearest)
                               ? gp_text_of("the nearest is --%s", nearest.name)
                               : gp_text_of("see 'goodput %s --help all'", command->name);
    return GP_REFUSE(error, "%s has no option --%.64s; %s", command->name, name, advice.text);
}

/* Rewrites the long flag that getopt will read next in its exact spelling. This frees letter case,
 * and shuts out abbreviations, which a later release's flags could make ambiguous. */
static gp_status respell(const cli_call *call, const flag_table *table, char **word,
                         gp_error *error)
{
    if (strncmp(*word, "--", 2) != 0 || !(*word)[2])
        return GP_OK;
    const size_t length = strcspn(*word + 2, "=");
    const gp_text name = gp_text_of("%.*s", (int)length, *word + 2);
    for (size_t i = 0; i < table->count; i++) {
        if (!gp_same_name(name.text, table->flags[i].name))
            continue;
        char *exact = NULL;
        if (asprintf(&exact, "--%s%s", table->flags[i].name, *word + 2 + length) < 0)
            return GP_NO_MEMORY(error);
        free(*word);
        *word = exact;
        return GP_OK;
    }
    return refuse_flag(call->command, table, name.text, error);
}

static gp_status take_operand(cli_call *call, const char *operand, gp_error *error)
{
    if (call->query.operand_count == call->command->most_operands)
        return GP_REFUSE(error, "unexpected '%.64s'; see 'goodput %s --help'", operand,
                         call->command->name);
    call->query.operands[call->query.operand_count++] = operand;
    return GP_OK;
}

static int long_form(const cli_command *command, int code)
{
    for (size_t i = 0; code == 'h'; i++)
        if (strcmp(cli_option_at(command, i)->name, "help") == 0)
            return FIRST_OPTION + (int)i;
    for (gp_setting setting = 0; setting < GP_SET_PEER; setting++)
        if (gp_setting_describe(setting)->short_flag == code)
            return FIRST_SETTING + (int)setting;
    return code;
}

/* `typed` is the last word that getopt read, as the user typed it; it outlives getopt's copy. */
static gp_status take_flag(cli_call *call, int code, const char *typed, gp_error *error)
{
    if (code == OPERAND)
        return take_operand(call, typed, error);
    if (code == ':')
        return GP_REFUSE(error, "%s needs a value", typed);
    if (code == '?' && optopt >= FIRST_SETTING)
        return GP_REFUSE(error, "%s takes no value", typed);
    if (code == '?')
        return GP_REFUSE(error, "%s has no option -%c; see 'goodput %s --help'",
                         call->command->name, isprint(optopt) ? optopt : '?', call->command->name);

    code = long_form(call->command, code);
    const char *value = optarg ? typed + strlen(typed) - strlen(optarg) : NULL;
    if (code < FIRST_OPTION)
        return gp_query_set(&call->query, (gp_setting)(code - FIRST_SETTING), value ? value : "yes",
                            error);
    call->query.options[call->query.option_count++] = (gp_given_option){
        cli_option_at(call->command, (size_t)(code - FIRST_OPTION))->name, value ? value : ""};
    return GP_OK;
}

/* A yes or no may be left out, so getopt takes it only after "=". It may also be the next word,
 * unless that names a file. */
static bool is_answer_to(int code, const char *word)
{
    return code >= FIRST_SETTING && code < FIRST_OPTION && !optarg &&
           gp_yes_no_parse(word, &(bool){false}, NULL) == GP_OK && access(word, F_OK) != 0;
}

/* Likewise the "all" of --help. */
static bool is_all_of_help(const cli_command *command, int code, const char *word)
{
    return !optarg && long_form(command, code) == long_form(command, 'h') &&
           gp_same_name(word, "all");
}

static gp_status read_words(cli_call *call, int count, char **words, gp_error *error)
{
    flag_table table = {0};
    list_flags(call->command, &table);
    char *const *typed = call->argv + 1;
    optind = 1;
    while (optind < count) {
        GP_TRY(respell(call, &table, &words[optind], error));
        const int code = getopt_long(count, words, table.letters.text, table.flags, NULL);
        if (code == -1)
            break;
        if (optind < count && (is_answer_to(code, words[optind]) ||
                               is_all_of_help(call->command, code, words[optind])))
            optarg = words[optind++];
        GP_TRY(take_flag(call, code, typed[optind - 1], error));
    }
    for (; optind < count; optind++)
        GP_TRY(take_operand(call, typed[optind], error));
    return GP_OK;
}

gp_status cli_arguments_parse(cli_call *call, gp_error *error)
{
    const int count = call->argc - 1;
    size_t letters = 0; /* a cluster of short flags holds several options in one word */
    for (int i = 0; i < call->argc; i++)
        letters += strlen(call->argv[i]) + 1;
    char **words = calloc((size_t)count + 1, sizeof *words);
    call->query.operands = calloc((size_t)count + 1, sizeof *call->query.operands);
    call->query.options = calloc(letters + 1, sizeof *call->query.options);
    bool copied = words && call->query.operands && call->query.options;
    for (int i = 0; copied && i < count; i++)
        copied = (words[i] = strdup(call->argv[i + 1])) != NULL;

    const gp_status status = copied ? read_words(call, count, words, error) : GP_NO_MEMORY(error);
    for (int i = 0; words && i < count; i++)
        free(words[i]);
    free(words);
    return status;
}

const char *cli_output_path(const cli_call *call)
{
    const char *path = cli_value(call, "output");
    if (!path || strcmp(path, "-") == 0 || gp_destination_of(path).descriptor == STDOUT_FILENO)
        return NULL;
    return path;
}
