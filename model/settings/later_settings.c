#include "model/settings/later_settings.h"

/* The first row that covers a setting applies. */
static const struct {
    gp_setting first, last;
    gp_later_name kind;
} LATER[] = {
    {GP_SET_MEMORY, GP_SET_MEMORY, GP_VOUCHING_NAME},
    {GP_SET_PCIE_LINKS, GP_SET_PCIE_LINKS, GP_VOUCHING_NAME},
    {GP_SET_PROCESSES, GP_SET_PROCESSES, GP_PLAIN_NAME},
    {GP_SET_ACS, GP_SET_RELAXED_ORDERING, GP_PLAIN_NAME},
    {GP_SET_SOCKET_RATE, GP_SET_ORDERED_WRITE_RATE, GP_PLAIN_NAME},
    {GP_SET_SERVER, GP_SET_RELAXED_ORDERING, GP_AMBIGUOUS_NAME},
    {GP_SET_HCA_PCIE_LINKS, GP_SET_HCA_OUT_OF_ORDER, GP_AMBIGUOUS_NAME},
    {GP_SET_ROUTING, GP_SET_ROUTING, GP_AMBIGUOUS_NAME},
    {GP_SET_LOSS, GP_SET_LOSS, GP_AMBIGUOUS_NAME},
    {GP_SET_PFC, GP_SET_RETRY_COUNT, GP_PLAIN_NAME},
    {GP_SET_SWITCH_PORTS, GP_SET_SWITCH_PORTS, GP_AMBIGUOUS_NAME},
    {GP_SET_SWITCH_SPLIT_PORTS, GP_SET_ECN_PROBABILITY, GP_PLAIN_NAME},
    {GP_SET_HCA_SELECTIVE_REPEAT, GP_SET_DCQCN_MIN_RATE, GP_PLAIN_NAME},
    {GP_SET_SOCKETS, GP_SET_PEER - 1, GP_AMBIGUOUS_NAME},
};

gp_later_name gp_later_name_of(gp_setting setting)
{
    const gp_setting near = gp_setting_at(setting, GP_NEAR);
    for (size_t i = 0; i < GP_COUNT(LATER); i++)
        if (near >= LATER[i].first && near <= LATER[i].last)
            return LATER[i].kind;
    return GP_NOT_LATER;
}
