#include "cli/call/overwrite.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/call/arguments.h"
#include "model/base/array.h"
#include "model/io/files.h"
#include "model/text/shell_word.h"
#include "plots/gnuplot/gnuplot.h"

#define AGREEMENT "agreement-goodput agreement-latency agreement-rate "

/* The files that each command may keep. A test holds this to the truth. */
static const struct drawing {
    const char *command, *option;
    const char *figures; /* each has NAME.gp and NAME.dat */
    const char *tables;  /* NAME.tsv */
} DRAWINGS[] = {
    {"sweep", "plot", "sweep", ""},
    {"fabric", "plot", "fabric-flows fabric-links figures", ""},
    {"calibrate", "plot", AGREEMENT "figures", ""},
    {"validate", "plot", AGREEMENT "figures", ""},
    {"report", "output",
     AGREEMENT "cable cable-latency extender ladder mtu pages residuals scenarios-goodput "
               "scenarios-latency size-goodput size-latency size-rate slots timeline",
     "pages"},
};

/* What all spellings of a file share, even of one that is yet to be written. */
typedef struct identity {
    struct stat existing; /* the file, or else the nearest folder above it that exists */
    char below[PATH_MAX]; /* the rest of the way from that folder */
} identity;

typedef struct output {
    gp_text role; /* "--plot a.svg" */
    identity file;
    bool is_descriptor;
} output;

typedef struct outputs {
    const cli_call *call;
    const char *further_input; /* or NULL */
    output *list;
    size_t count, capacity;
} outputs;

static identity identify(const char *path)
{
    identity found = {0};
    gp_destination at;
    snprintf(at.path, sizeof at.path, "%s", path);
    /* The count ends a loop of links. */
    for (int step = 0; step < PATH_MAX && stat(*at.path ? at.path : ".", &found.existing); step++) {
        at = gp_destination_of(at.path);
        char *slash = strrchr(at.path, '/'), *name = slash ? slash + 1 : at.path;
        const size_t length = strlen(found.below);
        if (*name && strcmp(name, ".") != 0)
            snprintf(found.below + length, sizeof found.below - length, "%s/", name);
        *(slash && slash > at.path ? slash : name) = '\0';
    }
    return found;
}

static identity identify_descriptor(int descriptor)
{
    identity found = {0};
    fstat(descriptor, &found.existing);
    return found;
}

static bool is_same(const identity *a, const identity *b)
{
    return a->existing.st_mode && a->existing.st_dev == b->existing.st_dev &&
           a->existing.st_ino == b->existing.st_ino && strcmp(a->below, b->below) == 0;
}

static bool names(const char *path, const identity *file)
{
    const identity named = identify(path);
    return is_same(&named, file);
}

static bool is_output_option(const cli_option *option)
{
    const char *last_word = strrchr(option->name, '-');
    return option->argument && (strcmp(option->name, "plot") == 0 ||
                                strcmp(last_word ? last_word + 1 : option->name, "output") == 0);
}

/* The FILE of "--plot FILE" is left as an operand where a bare --plot is allowed. */
static bool plots_to_operand(const cli_call *call)
{
    const char *plot = cli_value(call, "plot");
    return plot && !*plot && call->query.operand_count && !call->command->operands;
}

static const char *output_value(const cli_call *call, const char *option)
{
    return strcmp(option, "plot") == 0 && plots_to_operand(call) ? call->query.operands[0]
                                                                 : cli_value(call, option);
}

static bool is_input(const cli_call *call, const identity *file)
{
    for (size_t i = 0; i < call->query.operand_count && !plots_to_operand(call); i++)
        if (names(call->query.operands[i], file))
            return true;
    for (size_t i = 0; i < call->query.option_count; i++) {
        const cli_option *option = cli_option_named(call->command, call->query.options[i].name);
        const bool is_file = strcmp(option->name, "pattern") == 0 ||
                             (option->argument && strcmp(option->argument, "FILE") == 0);
        if (is_file && !is_output_option(option) && names(call->query.options[i].value, file))
            return true;
    }
    const identity standard_input = identify_descriptor(STDIN_FILENO);
    return is_same(&standard_input, file);
}

/* Writers to a descriptor follow one another, as do those to a terminal or /dev/null. */
static gp_status add(outputs *all, const output *added, gp_error *error)
{
    const mode_t kind = added->file.existing.st_mode;
    if (S_ISREG(kind) && !added->is_descriptor &&
        (is_input(all->call, &added->file) ||
         (all->further_input && names(all->further_input, &added->file))))
        return GP_REFUSE(error, "%s is also an input, which would be lost; name another file",
                         added->role.text);
    for (size_t i = 0; i < all->count && !S_ISCHR(kind); i++)
        if (is_same(&all->list[i].file, &added->file) &&
            !(all->list[i].is_descriptor && added->is_descriptor))
            return GP_REFUSE(error, "%s and %s are one file, and need a file each",
                             all->list[i].role.text, added->role.text);
    GP_TRY(GP_ARRAY_GROW(all->list, all->count, all->capacity, error));
    all->list[all->count++] = *added;
    return GP_OK;
}

/* `path` is written for `option`, which either names it or implies it. */
static gp_status add_path(outputs *all, const char *option, const char *path, gp_error *error)
{
    const char *given = output_value(all->call, option);
    const gp_quoted shown = gp_shell_word(path);
    const output added = {given && strcmp(given, path) == 0
                              ? gp_text_of("--%s %.150s", option, shown.text)
                              : gp_text_of("%.150s, which --%s writes,", shown.text, option),
                          identify(path), gp_destination_of(path).descriptor >= 0};
    return add(all, &added, error);
}

/* `stems` are parted by spaces. */
static gp_status add_in_folder(outputs *all, const char *option, const char *folder,
                               const char *stems, const char *extension, gp_error *error)
{
    for (int length; (length = (int)strcspn(stems += strspn(stems, " "), " ")); stems += length) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%.*s.%s", folder, length, stems, extension);
        GP_TRY(add_path(all, option, path, error));
    }
    return GP_OK;
}

static gp_status add_scripts(outputs *all, const struct drawing *drawing, gp_error *error)
{
    const char *option = drawing->option;
    const char *image = output_value(all->call, option), *folder = cli_value(all->call, "keep");
    char beside[PATH_MAX];
    if (folder) {
        option = "keep";
    } else if (image && *image) {
        snprintf(beside, sizeof beside, "%s" GP_RESCUE_SUFFIX, image);
        folder = beside;
    } else {
        return GP_OK;
    }
    GP_TRY(add_path(all, option, folder, error));
    GP_TRY(add_in_folder(all, option, folder, "style", "gp", error));
    GP_TRY(add_in_folder(all, option, folder, drawing->figures, "gp", error));
    GP_TRY(add_in_folder(all, option, folder, drawing->tables, "tsv", error));
    return add_in_folder(all, option, folder, drawing->figures, "dat", error);
}

void cli_runs_path(const cli_call *call, char path[PATH_MAX])
{
    const char *named = cli_value(call, "runs-output"), *profile = cli_value(call, "output");
    const char *stem = profile && !gp_destination_of(profile).is_stream ? profile : "goodput";
    const char *dot = strrchr(basename(stem), '.');
    if (named)
        snprintf(path, PATH_MAX, "%s", named);
    else
        snprintf(path, PATH_MAX, "%.*s-runs.csv", (int)(dot ? (size_t)(dot - stem) : strlen(stem)),
                 stem);
}

static gp_status add_implied(outputs *all, gp_error *error)
{
    const cli_call *call = all->call;
    for (size_t i = 0; i < GP_COUNT(DRAWINGS); i++)
        if (strcmp(call->command->name, DRAWINGS[i].command) == 0)
            GP_TRY(add_scripts(all, &DRAWINGS[i], error));
    if (cli_value(call, "refit") && cli_value(call, "output"))
        GP_TRY(add_in_folder(all, "refit", cli_value(call, "output"), "fitted accuracy", "ini",
                             error));
    if (!cli_value(call, "peer") || cli_value(call, "runs-output"))
        return GP_OK;
    char runs[PATH_MAX];
    cli_runs_path(call, runs);
    return add_path(all, "peer", runs, error);
}

static gp_status add_all(outputs *all, gp_error *error)
{
    GP_TRY(
        add(all, &(output){{"standard output"}, identify_descriptor(STDOUT_FILENO), true}, error));
    GP_TRY(
        add(all, &(output){{"standard error"}, identify_descriptor(STDERR_FILENO), true}, error));
    const cli_option *option;
    for (size_t i = 0; (option = cli_option_at(all->call->command, i)); i++) {
        const char *path = is_output_option(option) ? output_value(all->call, option->name) : NULL;
        if (path && *path)
            GP_TRY(add_path(all, option->name, path, error));
    }
    return add_implied(all, error);
}

gp_status cli_check_overwriting(const cli_call *call, const char *further_input, gp_error *error)
{
    outputs all = {.call = call, .further_input = further_input};
    const gp_status status = add_all(&all, error);
    free(all.list);
    return status;
}
