/* The rules of this folder say what a host's tree means, for `probe` and `import` alike. */
#ifndef GP_CALIBRATE_HARDWARE_FINDING_H
#define GP_CALIBRATE_HARDWARE_FINDING_H

#include "model/cluster/host.h"
#include "model/evidence/findings.h"

/* "mlx5_0:1", "node2:mlx5_0:1" or "3b:00.0", as --device takes it. Any part may be empty or 0. */
gp_text gp_device_name(const char *host, const char *device, uint32_t port);

/* The same as findings call a card or a port: without a PCI function's number, and never empty. */
gp_text gp_component_label(const gp_hosts *hosts, const gp_component *component);

#endif
