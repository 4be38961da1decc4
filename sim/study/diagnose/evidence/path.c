#include "sim/study/diagnose/evidence/path.h"
#include "model/evidence/run_hosts.h"

#include <string.h>

#include "sim/study/diagnose/evidence/difference.h"

bool gp_name_hosts(const gp_run_verdict *a, const gp_run_verdict *b)
{
    return *gp_run_label(a->source, "pair") && *gp_run_label(b->source, "pair");
}

/* A table's own columns may tell its pairs apart, under any such name. */
static bool is_about_place(const char *label)
{
    static const char *const WORDS[] = {"node", "host", "server", "client", "pair",    "stream",
                                        "rack", "site", "system", "source", "machine", "cluster"};
    for (size_t i = 0; i < GP_COUNT(WORDS); i++)
        if (strcasestr(label, WORDS[i]))
            return true;
    return false;
}

static bool name_other_hosts(const gp_run_verdict *a, const gp_run_verdict *b)
{
    if (gp_name_hosts(a, b))
        return !gp_have_same_label(a, b, "pair");
    for (size_t i = 0; i < a->source->label_count; i++) {
        const char *name = a->source->labels[i].name;
        if (is_about_place(name) && gp_differ_in_label(a, b, name))
            return true;
    }
    return false;
}

/* Addresses name both ports, whichever end printed them. */
static bool use_other_ports(const gp_run_verdict *a, const gp_run_verdict *b)
{
    if (*gp_run_label(a->source, "addresses") && gp_have_same_label(a, b, "addresses"))
        return false;
    return gp_differ_in_label(a, b, "addresses") || gp_differ_in_label(a, b, "device") ||
           gp_differ_in_label(a, b, "peer-device");
}

bool gp_has_unlike_twin(const gp_run_context *context, const gp_run_verdict *run)
{
    gp_shown_cause cause;
    GP_EACH_NEAR_RUN (other, context)
        if ((gp_is_clearly_slower(run, other) || gp_is_clearly_slower(other, run)) &&
            !name_other_hosts(run, other) && !use_other_ports(run, other) &&
            gp_differences_between(run, other, &cause) == 0 &&
            gp_differences_between(other, run, &cause) == 0)
            return true;
    return false;
}

/* An assumed part follows the benchmark, so only what is given of both counts. */
static bool have_other_hardware(const gp_run_verdict *a, const gp_run_verdict *b)
{
    static const gp_setting PARTS[] = {GP_SET_HCA,    GP_SET_HOST, GP_SET_PCIE,
                                       GP_SET_SERVER, GP_SET_MPS,  GP_SET_MRRS};
    static const gp_setting PATH[] = {GP_SET_LINK, GP_SET_LINK_RATE, GP_SET_CABLE, GP_SET_VLS};
    bool differ = false;
    for (size_t i = 0; i < GP_COUNT(PATH); i++)
        differ |= !gp_settings_same(&a->given, PATH[i], &b->given, PATH[i]);
    for (size_t i = 0; i < GP_COUNT(PARTS); i++) {
        for (int end = 0; end < GP_ENDS; end++) {
            const gp_setting part = gp_setting_at(PARTS[i], end);
            differ |= gp_settings_has(&a->given, part) && gp_settings_has(&b->given, part) &&
                      !gp_settings_same(&a->given, part, &b->given, part);
        }
    }
    return differ;
}

static uint32_t node_count(const gp_run_verdict *run)
{
    const gp_workload *work = &run->prediction.system.work;
    return work->pattern == GP_COLLECTIVE ? work->nodes : GP_ENDS;
}

gp_overlap gp_overlap_of(const gp_run_verdict *run, const gp_run_verdict *other)
{
    const bool may_be_apart = run->has_unlike_twin || other->has_unlike_twin;
    if (!gp_used_network(run) || !gp_used_network(other) || other->verdict == GP_IMPOSSIBLE ||
        name_other_hosts(run, other) || (may_be_apart && !gp_name_hosts(run, other)) ||
        have_other_hardware(run, other))
        return GP_OTHER_HOSTS;
    const uint32_t ports = gp_port_count(&run->prediction.system.nodes[GP_NEAR].server);
    const uint32_t their_ports = gp_port_count(&other->prediction.system.nodes[GP_NEAR].server);
    if (node_count(other) > node_count(run) || node_count(other) == 1)
        return GP_OTHER_HOSTS;
    if (their_ports > ports)
        return GP_OTHER_CARDS;
    if (their_ports < ports || node_count(other) < node_count(run))
        return GP_PART_OF_PATH;
    return use_other_ports(run, other) ? GP_OTHER_CARDS : GP_WHOLE_PATH;
}

/* A finding's device may have its port's number after it. */
static bool names_device(const gp_run_verdict *run, const char *device)
{
    const char *own = gp_run_label(run->source, "device");
    const size_t length = strcspn(own, ":");
    return length && length == strcspn(device, ":") && strncmp(own, device, length) == 0;
}

/* Of a device that is listed at several times, a run has the listing that stands beside it. With
 * none beside it, it may pass without the fault. */
static bool is_of_other_time(const gp_finding *finding, const gp_run_verdict *run)
{
    const gp_setting near = gp_setting_at(finding->setting, GP_NEAR);
    const gp_origin origin = run->given.origin[near];
    const bool is_listed = origin == GP_FROM_INVENTORY || origin == GP_FROM_CATALOGUE;
    return finding->source.is_repeated && *finding->actual &&
           (is_listed || run->verdict == GP_AS_EXPECTED) &&
           gp_end_with_fault(finding, run) == GP_ENDS;
}

int gp_end_with_fault(const gp_finding *finding, const gp_run_verdict *run)
{
    const gp_setting near = gp_setting_at(finding->setting, GP_NEAR);
    gp_settings shown = {0};
    if (gp_settings_parse(&shown, near, finding->actual, GP_FROM_FLAG, NULL) != GP_OK)
        return GP_ENDS;
    const int stated = gp_setting_end(finding->setting);
    const gp_settings *resolved = &run->prediction.system.settings;
    return gp_value_at(resolved, near, stated) == shown.number[near]       ? stated
           : gp_value_at(resolved, near, 1 - stated) == shown.number[near] ? 1 - stated
                                                                           : GP_ENDS;
}

bool gp_finding_concerns(const gp_run_context *context, const gp_finding *finding,
                         const gp_run_verdict *run)
{
    const char *host = finding->source.host, *device = finding->source.device;
    const bool may_miss_device = *gp_run_label(run->source, "device") && !names_device(run, device);
    bool is_host_named = false;
    GP_EACH_NEAR_RUN (other, context) {
        if (may_miss_device && names_device(other, device))
            return false;
        is_host_named |= gp_run_end_of_host(other->source, host) != GP_ENDS;
    }
    return !gp_run_misses_host(run->source, host, is_host_named) && !is_of_other_time(finding, run);
}
