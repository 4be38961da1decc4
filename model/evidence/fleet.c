#include "model/evidence/fleet.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/array.h"
#include "model/text/host_list.h"

uint32_t gp_fleet_find(const gp_fleet *fleet, const char *name)
{
    const uint32_t *host = gp_lookup_find(&fleet->names, name);
    return host ? *host : GP_NO_HOST;
}

gp_status gp_fleet_add_host(gp_fleet *fleet, const char *name, uint32_t *host, gp_error *error)
{
    if ((*host = gp_fleet_find(fleet, name)) != GP_NO_HOST)
        return GP_OK;
    if (fleet->host_count == GP_MAX_FLEET_HOSTS)
        return GP_REFUSE(error, "more than %d hosts; split the fleet", GP_MAX_FLEET_HOSTS);
    GP_TRY(GP_ARRAY_GROW(fleet->hosts, fleet->host_count, fleet->host_capacity, error));
    fleet->names.record_bytes = sizeof *host;
    fleet->names.compare = strcasecmp;
    const char *own = gp_string(&fleet->texts, "%s", name);
    uint32_t *entry = fleet->texts.has_failed ? NULL : gp_lookup_enter(&fleet->names, name);
    if (!entry)
        return GP_NO_MEMORY(error);
    *host = *entry = (uint32_t)fleet->host_count;
    fleet->hosts[fleet->host_count++] = (gp_fleet_host){
        .name = own, .source = {own, "", ""}, .absence = GP_LOG_MISSING, .reason = ""};
    return GP_OK;
}

static int compare_hosts(const void *left, const void *right)
{
    return gp_host_name_compare(((const gp_fleet_host *)left)->name,
                                ((const gp_fleet_host *)right)->name);
}

static void renumber(gp_fleet_end ends[GP_ENDS], const uint32_t *moved_to)
{
    for (int end = 0; end < GP_ENDS; end++)
        if (ends[end].host != GP_NO_HOST)
            ends[end].host = moved_to[ends[end].host];
}

gp_status gp_fleet_sort_hosts(gp_fleet *fleet, gp_error *error)
{
    if (!fleet->host_count)
        return GP_OK;
    uint32_t *moved_to = calloc(fleet->host_count, sizeof *moved_to);
    if (!moved_to)
        return GP_NO_MEMORY(error);
    qsort(fleet->hosts, fleet->host_count, sizeof *fleet->hosts, compare_hosts);
    for (uint32_t host = 0; host < fleet->host_count; host++) {
        uint32_t *entry = gp_lookup_find(&fleet->names, fleet->hosts[host].name);
        moved_to[*entry] = host;
        *entry = host;
    }
    for (size_t i = 0; i < fleet->table.run_count; i++) {
        gp_fleet_run *run = &fleet->runs[i];
        renumber(run->ends, moved_to);
        for (size_t member = 0; member < run->member_count; member++)
            run->members[member] = moved_to[run->members[member]];
    }
    for (size_t i = 0; i < fleet->failure_count; i++)
        renumber(fleet->failures[i].ends, moved_to);
    free(moved_to);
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
    *shared = found ? *found : NULL;
    if (found)
        return GP_OK;
    gp_settings *copy = malloc(sizeof *copy);
    if (copy &&
        tsearch(memcpy(copy, settings, sizeof *copy), &fleet->shared_settings, compare_settings)) {
        *shared = copy;
        return GP_OK;
    }
    free(copy);
    return GP_NO_MEMORY(error);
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
    gp_lookup_free(&fleet->names);
    tdestroy(fleet->shared_settings, free);
    gp_strings_end(&fleet->texts, NULL);
    gp_strings_end(&fleet->files, NULL);
    *fleet = (gp_fleet){0};
}
