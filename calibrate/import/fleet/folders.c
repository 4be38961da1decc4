#include "calibrate/import/fleet/folders.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "model/base/lookup.h"
#include "model/base/units.h"
#include "model/text/host_list.h"

static gp_status add_file(const char *path, gp_strings *files, gp_error *error)
{
    if (files->count == GP_MAX_FLEET_FILES)
        return GP_REFUSE(error, "more than %d files; split the fleet", GP_MAX_FLEET_FILES);
    gp_string(files, "%s", path);
    return files->has_failed ? GP_NO_MEMORY(error) : GP_OK;
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    return gp_host_name_compare((*a)->fts_name, (*b)->fts_name);
}

static gp_status enter_folder(FTS *walk, FTSENT *folder, gp_lookup *seen, gp_error *error)
{
    const struct stat *status = folder->fts_statp;
    bool *is_seen = gp_lookup_enter(
        seen, gp_text_of("%ju %ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino).text);
    if (!is_seen)
        return GP_NO_MEMORY(error);
    if (*is_seen)
        fts_set(walk, folder, FTS_SKIP);
    folder->fts_number = *is_seen;
    *is_seen = true;
    return GP_OK;
}

/* What cannot be opened is listed, so that its reader says why. A pipe would never end. */
static gp_status take_entry(FTS *walk, FTSENT *entry, gp_lookup *seen, gp_strings *files,
                            gp_error *error)
{
    const char *name = entry->fts_name;
    const bool is_hidden = entry->fts_level > 0 && (*name == '.' || name[strlen(name) - 1] == '~');
    if (is_hidden && entry->fts_info == FTS_D)
        fts_set(walk, entry, FTS_SKIP);
    if (entry->fts_level > 0 && !is_hidden && entry->fts_info != FTS_DP)
        entry->fts_parent->fts_number = 1; /* it is not empty */
    if (entry->fts_info == FTS_DP && entry->fts_level > 0 && !entry->fts_number && !is_hidden) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/", entry->fts_path);
        return add_file(path, files, error);
    }
    if (is_hidden || entry->fts_info == FTS_DP || entry->fts_info == FTS_DC ||
        entry->fts_info == FTS_DEFAULT)
        return GP_OK;
    return entry->fts_info == FTS_D ? enter_folder(walk, entry, seen, error)
                                    : add_file(entry->fts_path, files, error);
}

gp_status gp_list_files(const gp_memory_files *in_memory, const char *path, gp_strings *files,
                        gp_error *error)
{
    struct stat file = {0};
    if (strcmp(path, "-") != 0 && !gp_memory_file_find(in_memory, path) && stat(path, &file) != 0)
        return GP_REFUSE(error, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISDIR(file.st_mode))
        return add_file(path, files, error);
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    FTS *walk = fts_open((char *[]){folder, NULL}, FTS_LOGICAL, compare_entries);
    if (!walk)
        return GP_REFUSE(error, "cannot read %s: %s", path, strerror(errno));
    gp_lookup seen = {.record_bytes = sizeof(bool)};
    gp_status status = GP_OK;
    for (FTSENT *entry; status == GP_OK && (entry = fts_read(walk));)
        status = take_entry(walk, entry, &seen, files, error);
    gp_lookup_free(&seen);
    fts_close(walk);
    return status;
}
