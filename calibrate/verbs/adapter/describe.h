/* Describing one port and its card, from what libibverbs and the machine report. */
#ifndef GP_CALIBRATE_VERBS_ADAPTER_DESCRIBE_H
#define GP_CALIBRATE_VERBS_ADAPTER_DESCRIBE_H

#include <infiniband/verbs.h>

#include "calibrate/verbs/host/node.h"
#include "calibrate/verbs/machine/machine.h"

/* `sysfs` is "/sys". */
gp_host_port gp_describe_port(const char *sysfs, const char *device, uint32_t number,
                              const struct ibv_port_attr *port);

/* Fills the rest of a node whose names, port and addressing are set. Findings become warnings. */
gp_status gp_describe_node(const gp_machine *machine, const struct ibv_device_attr *device,
                           const struct ibv_port_attr *port, const gp_catalogue *catalogue,
                           gp_verbs_node *node, gp_warnings *warnings, gp_error *error);

static inline uint32_t gp_mtu_bytes(enum ibv_mtu code)
{
    return 128U << code;
}

static inline enum ibv_mtu gp_mtu_code(uint32_t bytes)
{
    return (enum ibv_mtu)__builtin_ctz(bytes / 128);
}

#endif
