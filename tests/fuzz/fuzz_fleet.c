/* The first three lines are a host list, a pattern of names and a path, and the rest is a log. A
 * list survives folding; a log is refused with a reason, or gives runs on hosts of the fleet. */
#include <string.h>
#include <unistd.h>

#include "calibrate/import/fleet/path_names.h"
#include "calibrate/import/fleet/read.h"
#include "model/text/host_list.h"
#include "tests/fuzz/fuzz.h"

static void check_list(const char *list)
{
    gp_strings names = {0}, again = {0};
    gp_error error = {""};
    if (gp_host_list_expand(list, &names, &error) == GP_OK) {
        char *folded = gp_host_list_fold((const char *const *)names.items, names.count);
        const bool fits = gp_host_list_expand(folded, &again, NULL) == GP_OK;
        MUST(!fits || again.count == names.count);
        for (size_t i = 0; fits && i < names.count; i++)
            MUST(strcmp(names.items[i], again.items[i]) == 0);
        free(folded);
    } else {
        MUST(*error.message);
    }
    gp_strings_end(&names, NULL);
    gp_strings_end(&again, NULL);
}

static void check_path(const char *pattern, const char *path)
{
    gp_path_naming naming;
    gp_strings files = {0};
    gp_string(&files, "%s", path);
    gp_string(&files, "logs/n2.log");
    if (gp_path_naming_start(&naming, *pattern ? pattern : NULL, NULL) == GP_OK &&
        gp_path_naming_learn(&naming, &files, NULL) == GP_OK)
        MUST(*pattern || strstr(path, gp_path_names_of(&naming, path, true).hosts->text));
    gp_path_naming_free(&naming);
    gp_strings_end(&files, NULL);
}

static void check_fleet(const gp_fleet *fleet)
{
    for (size_t i = 0; i < fleet->host_count; i++)
        MUST(gp_fleet_find(fleet, fleet->hosts[i].name) == i);
    for (size_t i = 0; i < fleet->table.run_count; i++) {
        const gp_fleet_end *ends = fleet->runs[i].ends;
        MUST(ends->host < fleet->host_count && fleet->hosts[ends->host].absence == GP_HAS_RUN);
        MUST(ends[GP_PEER].host != ends->host && ends->device && ends[GP_PEER].device);
    }
    for (size_t i = 0; i < fleet->failure_count; i++)
        MUST(fleet->failures[i].ends->host < fleet->host_count && *fleet->failures[i].text);
}

static void check_log(const char *text, const char *hosts)
{
    char path[] = "/tmp/fuzz-fleet-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    MUST(file && fputs(text, file) >= 0 && fclose(file) == 0);
    const gp_fleet_options options = {fuzz_catalogue(), NULL, hosts,
                                      hosts ? "text" : "{host}-fleet-*", NULL};
    gp_fleet fleet;
    gp_error error = {""};
    if (gp_fleet_read(&(const char *){path}, 1, &options, &fleet, &(gp_warnings){0}, &error) ==
        GP_OK)
        check_fleet(&fleet);
    else
        MUST(*error.message);
    gp_fleet_free(&fleet);
    unlink(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *copy = strndup((const char *)data, size), *rest = copy;
    const char *lines[3];
    for (size_t i = 0; i < GP_COUNT(lines); i++)
        lines[i] = rest ? strsep(&rest, "\n") : "";
    check_list(lines[0]);
    check_path(lines[1], lines[2]);
    check_log(rest ? rest : "", size % 2 ? "n[1-4]" : NULL);
    free(copy);
    return 0;
}
