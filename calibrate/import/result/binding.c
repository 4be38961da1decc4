#include "calibrate/import/result/binding.h"

#include <stdlib.h>

#include "model/workload/benchmark.h"

enum { USUAL_SOCKETS = 2 };

/* The list after an option, as in "-m 1", "-m1" and "--membind=1"; or NULL. Case matters here. */
static const char *list_after(const char *binding, const char *letter, const char *name)
{
    for (const char *word = binding; *word; word = gp_next_word(word)) {
        const char *option = strncmp(word, name, strlen(name)) == 0 ? name : letter;
        if (strncmp(word, option, strlen(option)) == 0)
            return word + strlen(option) + strspn(word + strlen(option), "= ");
    }
    return NULL;
}

static bool is_of_host(const char *known, const char *host)
{
    return !*known || !*host || strcmp(known, host) == 0;
}

static bool overlap(const gp_cpus *a, const gp_cpus *b)
{
    uint64_t both = 0;
    for (size_t i = 0; i < GP_CPU_WORDS; i++)
        both |= a->bits[i] & b->bits[i];
    return both;
}

/* The first 64 NUMA nodes, a bit for each, that hold the run's buffer; 0 if that is not known. */
static uint64_t nodes_of(const char *binding, const char *host, const gp_notes *notes)
{
    const bool is_numactl = gp_scan(binding, "numactl");
    const char *list = is_numactl ? list_after(binding, "-m", "--membind") : NULL;
    if (is_numactl && list_after(binding, "-i", "--interleave"))
        return 0;
    if (list || (is_numactl && (list = list_after(binding, "-N", "--cpunodebind"))))
        return gp_cpus_of(list, ',').bits[0];
    list = is_numactl ? list_after(binding, "-C", "--physcpubind")
                      : list_after(binding, "-c", "--cpu-list");
    gp_cpus cpus = list ? gp_cpus_of(list, ',') : (gp_cpus){0};
    if (!list && !is_numactl)
        cpus.bits[0] = strtoull(gp_next_word(binding), NULL, 16);
    uint64_t nodes = 0;
    GP_EACH_NOTE(note, notes)
    if (note->setting == GP_SET_NUMA_NODE && note->end == GP_NEAR && note->number < 64 &&
        is_of_host(note->host.text, host) && overlap(&note->cpus, &cpus))
        nodes |= (uint64_t)1 << (unsigned)note->number;
    return nodes;
}

/* Those of the adapter's socket. Linux numbers them socket by socket. */
static uint64_t near_nodes(const gp_import *import, const char *host, unsigned own)
{
    unsigned count = 0, sockets = USUAL_SOCKETS;
    GP_EACH_NOTE(note, &import->devices.notes)
    {
        if (note->end != GP_NEAR || !is_of_host(note->host.text, host))
            continue;
        /* A node without cores is a GPU's or a memory expander's. */
        if (note->setting == GP_SET_NUMA_NODE && note->number >= count &&
            overlap(&note->cpus, &note->cpus))
            count = (unsigned)note->number + 1;
        if (note->setting == GP_SET_SOCKETS)
            sockets = (unsigned)note->number;
    }
    const unsigned each = count > sockets ? count / sockets : 1;
    uint64_t nodes = 0;
    for (unsigned node = 0; node < 64; node++)
        nodes |= (uint64_t)(sockets == 1 || node / each == own / each) << node;
    return nodes;
}

/* The run's own device, or else any if all that could be meant agree; or NULL. */
static const gp_listing *adapter_of(const gp_inventory *inventory, const gp_run *run)
{
    const gp_listing *found = NULL;
    bool differ = false;
    GP_EACH_LISTING (listing, inventory) {
        if (!listing->has_numa_node || !gp_listing_is_card(listing) ||
            !is_of_host(listing->host.text, gp_run_label(run, "node")) ||
            (listing->end != GP_NEAR && !(*listing->host.text && *gp_run_label(run, "node"))))
            continue;
        if (*listing->name.text && strcmp(listing->name.text, gp_run_label(run, "device")) == 0)
            return listing;
        if (!listing->is_chosen)
            continue;
        differ |= found && found->numa_node != listing->numa_node;
        found = found ? found : listing;
    }
    return differ ? NULL : found;
}

void gp_import_place_bound_runs(gp_import *import)
{
    for (size_t i = 0; i < import->measurements.run_count; i++) {
        gp_run *run = &import->measurements.runs[i];
        const char *binding = gp_run_label(run, "binding"), *host = gp_run_label(run, "node");
        if (!*binding || strlen(binding) == GP_NAME_BYTES - 1 /* it was cut off */ ||
            gp_settings_has(&run->settings, GP_SET_PLACEMENT) || gp_collective_of(&run->settings) ||
            run->flags & GP_RUN_GPU_MEMORY || run->settings.number[GP_SET_MEMORY] == GP_GPU_MEMORY)
            continue;
        const gp_listing *adapter = adapter_of(&import->devices, run);
        const uint64_t bound = adapter ? nodes_of(binding, host, &import->devices.notes) : 0;
        const uint64_t near = bound ? near_nodes(import, host, adapter->numa_node) : 0;
        if (!bound || (bound & near && bound & ~near))
            continue;
        gp_settings_put(&run->settings, GP_SET_PLACEMENT, bound & near ? GP_NODE : GP_SYS,
                        GP_FROM_INVENTORY);
        gp_findings_state(&import->findings, GP_SET_PLACEMENT,
                          gp_listing_source(adapter, GP_LISTED_NUMA_NODE));
    }
}
