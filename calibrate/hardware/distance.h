/* How far apart two devices of a host are, in nvidia-smi's words. */
#ifndef GP_CALIBRATE_HARDWARE_DISTANCE_H
#define GP_CALIBRATE_HARDWARE_DISTANCE_H

#include "model/cluster/host.h"
#include "model/hardware/specs.h"

typedef struct gp_distance {
    gp_placement placement;
    bool is_unsure; /* between NODE and SYS, since the tree does not show the sockets */
} gp_distance;

gp_distance gp_distance_between(const gp_hosts *hosts, const gp_component *a,
                                const gp_component *b);

/* The GPU of its host that is nearest to a card, or NULL. */
const gp_component *gp_nearest_gpu(const gp_hosts *hosts, const gp_component *card);

/* The root port above a device that is under a PCIe switch; otherwise NULL. */
const gp_component *gp_switch_root(const gp_hosts *hosts, const gp_component *device);

/* What the bridges between two devices under one switch say, taken together. */
gp_acs gp_acs_between(const gp_hosts *hosts, const gp_component *a, const gp_component *b);

#endif
