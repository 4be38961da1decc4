/* The rules of this folder say what a host's tree means, for `probe` and `import` alike. */
#ifndef GP_CALIBRATE_HARDWARE_FINDING_H
#define GP_CALIBRATE_HARDWARE_FINDING_H

#include "model/base/strings.h"
#include "model/cluster/host.h"

enum { GP_MAX_FINDINGS = 16 };

/* A fault that a host shows by itself, such as a PCIe link that trained down. */
typedef struct gp_finding {
    gp_setting setting;
    const char *actual;  /* its value: "gen2x4" */
    const char *capable; /* what it could be, "gen2x8"; empty where that is not known */
    const char *text;
} gp_finding;

/* Zero it to start, and end `texts` to free it. */
typedef struct gp_findings {
    gp_finding items[GP_MAX_FINDINGS];
    size_t count;
    gp_strings texts;
} gp_findings;

/* Keeps a finding and warns of it, unless it is a repeat. Make `text` in `findings->texts`. */
void gp_findings_add(gp_findings *findings, gp_warnings *warnings, gp_setting setting,
                     const char *actual, const char *capable, const char *text);

/* "mlx5_0:1", "node2:mlx5_0:1" or "3b:00.0", as --device takes it. Any part may be empty or 0. */
gp_text gp_device_name(const char *host, const char *device, uint32_t port);

/* The same as findings call a card or a port: without a PCI function's number, and never empty. */
gp_text gp_component_label(const gp_hosts *hosts, const gp_component *component);

#endif
