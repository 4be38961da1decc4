#include "calibrate/verbs/runs/usage.h"

double gp_asked_at(const gp_settings *asked, gp_setting setting, int end, double otherwise)
{
    if (gp_is_asked(asked, gp_setting_at(setting, end)))
        return gp_value_at(asked, setting, end);
    return gp_is_asked(asked, setting) ? asked->number[setting] : otherwise;
}

gp_usage gp_usage_asked(const gp_settings *asked, int end, gp_port_counts usual)
{
    return (gp_usage){{(uint32_t)gp_asked_at(asked, GP_SET_ADAPTERS, end, usual.adapters),
                       (uint32_t)gp_asked_at(asked, GP_SET_PORTS, end, usual.ports),
                       (uint32_t)gp_asked_at(asked, GP_SET_PCIE_LINKS, end, usual.links)},
                      .is_far = gp_asked_at(asked, GP_SET_PLACEMENT, end, GP_NODE) == GP_SYS};
}

gp_status gp_usage_check(const gp_settings *asked, gp_error *error)
{
    for (int end = 0; end < GP_ENDS; end++) {
        if (gp_value_at(asked, GP_SET_MEMORY, end) != GP_HOST_MEMORY ||
            gp_asked_at(asked, GP_SET_GPUS, end, 0))
            return GP_REFUSE(error, "measure uses only host memory, and no gpus; run perftest with "
                                    "--use_cuda or --use_rocm, and import its output");
        if (gp_asked_at(asked, GP_SET_PLACEMENT, end, GP_NODE) < GP_PHB)
            return GP_REFUSE(error, "host memory is under no PCIe switch, so measure takes a "
                                    "placement of NODE, or SYS for the other socket");
    }
    return GP_OK;
}

gp_status gp_usage_check_node(const gp_settings *asked, const gp_verbs_node *node, int end,
                              gp_error *error)
{
    static const gp_setting COUNTS[] = {GP_SET_ADAPTERS, GP_SET_PORTS, GP_SET_PCIE_LINKS};
    const double *used = node->inventory.number;
    for (const gp_setting *setting = COUNTS; setting < COUNTS + GP_COUNT(COUNTS); setting++) {
        const double wanted = gp_asked_at(asked, *setting, end, used[*setting]);
        if (wanted != used[*setting])
            return GP_REFUSE(error,
                             "%s is %g, but %s makes %g; name the ports there with --device, or "
                             "give --%s %g",
                             gp_setting_name(*setting).text, wanted, gp_verbs_node_text(node).text,
                             used[*setting], gp_setting_name(gp_setting_at(*setting, end)).text,
                             used[*setting]);
    }
    const bool is_far = used[GP_SET_PLACEMENT] == GP_SYS;
    if (is_far == (gp_asked_at(asked, GP_SET_PLACEMENT, end, used[GP_SET_PLACEMENT]) == GP_SYS))
        return GP_OK;
    return GP_REFUSE(error, "the memory of %s is on %s; to measure it there, give --%s %s",
                     gp_verbs_node_text(node).text,
                     is_far ? "the other socket, to which that end is bound"
                            : "the adapter's socket, as that end knows no other or may not use it",
                     gp_setting_name(gp_setting_at(GP_SET_PLACEMENT, end)).text,
                     is_far ? "SYS" : "NODE");
}
