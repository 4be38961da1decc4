#include "calibrate/hardware/finding.h"

#include <string.h>

gp_text gp_device_name(const char *host, const char *device, uint32_t port)
{
    const gp_text name = gp_text_of("%s%s%s", host, *host && *device ? ":" : "", device);
    return port && *device ? gp_text_of("%s:%u", name.text, port) : name;
}

/* The functions of one card share its link. */
gp_text gp_component_label(const gp_hosts *hosts, const gp_component *component)
{
    gp_text name =
        gp_device_name(gp_hosts_above(hosts, component, GP_COMPONENT_HOST)->name, component->name,
                       component->kind == GP_COMPONENT_PORT ? component->port.number : 0);
    char *function = strrchr(name.text, '.');
    if (function && function[1] && !function[2])
        *function = '\0';
    return *name.text ? name : gp_text_of("the adapter");
}
