#include "model/evidence/fleet.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/array.h"

typedef struct named_host {
    const char *name;
    uint32_t host;
} named_host;

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const named_host *)left)->name, ((const named_host *)right)->name);
}

uint32_t gp_fleet_find(const gp_fleet *fleet, const char *name)
{
    named_host **found =
        (named_host **)tfind(&(named_host){.name = name}, &fleet->names, compare_names);
    return found ? (*found)->host : GP_NO_HOST;
}

/* Puts a copy of `item` in a search tree. Returns NULL if memory ran out. */
static void *enter_copy(void **tree, const void *item, size_t bytes,
                        int (*compare)(const void *, const void *))
{
    void *copy = malloc(bytes);
    if (copy && tsearch(memcpy(copy, item, bytes), tree, compare))
        return copy;
    free(copy);
    return NULL;
}

gp_status gp_fleet_add_host(gp_fleet *fleet, const char *name, uint32_t *host, gp_error *error)
{
    if ((*host = gp_fleet_find(fleet, name)) != GP_NO_HOST)
        return GP_OK;
    if (fleet->host_count == GP_MAX_FLEET_HOSTS)
        return GP_REFUSE(error, "more than %d hosts; split the fleet", GP_MAX_FLEET_HOSTS);
    GP_TRY(GP_ARRAY_GROW(fleet->hosts, fleet->host_count, fleet->host_capacity, error));
    const named_host entry = {gp_string(&fleet->texts, "%s", name), (uint32_t)fleet->host_count};
    if (fleet->texts.has_failed || !enter_copy(&fleet->names, &entry, sizeof entry, compare_names))
        return GP_NO_MEMORY(error);
    *host = entry.host;
    fleet->hosts[fleet->host_count++] = (gp_fleet_host){.name = entry.name,
                                                        .source = {entry.name, "", ""},
                                                        .absence = GP_LOG_MISSING,
                                                        .reason = ""};
    return GP_OK;
}

const gp_fleet_port *gp_fleet_port_named(const gp_fleet_host *host, const char *name)
{
    for (size_t i = 0; i < host->port_count; i++)
        if (strcmp(host->ports[i].name, name) == 0)
            return &host->ports[i];
    return NULL;
}

static int compare_settings(const void *left, const void *right)
{
    const gp_settings *a = left, *b = right;
    int order = memcmp(a->origin, b->origin, sizeof a->origin);
    for (gp_setting setting = 0; !order && setting < GP_SETTING_COUNT; setting++)
        if (gp_settings_has(a, setting) && !gp_settings_same(a, setting, b, setting))
            order = strcmp(gp_settings_text(a, setting).text, gp_settings_text(b, setting).text);
    return order;
}

gp_status gp_fleet_share(gp_fleet *fleet, const gp_settings *settings, const gp_settings **shared,
                         gp_error *error)
{
    gp_settings **found =
        (gp_settings **)tfind(settings, &fleet->shared_settings, compare_settings);
    *shared =
        found ? *found
              : enter_copy(&fleet->shared_settings, settings, sizeof *settings, compare_settings);
    return *shared ? GP_OK : GP_NO_MEMORY(error);
}

void gp_fleet_free(gp_fleet *fleet)
{
    for (size_t i = 0; i < fleet->host_count; i++)
        free(fleet->hosts[i].ports);
    for (size_t i = 0; fleet->runs && i < fleet->table.run_count; i++)
        free(fleet->runs[i].members);
    free(fleet->hosts);
    free(fleet->runs);
    free(fleet->failures);
    gp_measurements_free(&fleet->table);
    gp_findings_end(&fleet->findings, NULL);
    tdestroy(fleet->names, free);
    tdestroy(fleet->shared_settings, free);
    gp_strings_end(&fleet->texts, NULL);
    *fleet = (gp_fleet){0};
}
