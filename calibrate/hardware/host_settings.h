/* From a host's tree to settings, and from two hosts' settings to those of the path. */
#ifndef GP_CALIBRATE_HARDWARE_HOST_SETTINGS_H
#define GP_CALIBRATE_HARDWARE_HOST_SETTINGS_H

#include "model/cluster/host.h"

/* Stores a number as read from the hardware, if it is known. */
void gp_put_read(gp_settings *settings, gp_setting setting, bool is_known, double number);

/* What a port and the components above it say, all at the near end. */
gp_settings gp_host_settings(const gp_hosts *hosts, const gp_component *port);

/* Adds the peer's own parts as `peer-` settings. The path has the lesser link and MTU. */
void gp_join_peer(gp_settings *settings, const gp_settings *peer, gp_warnings *warnings);

#endif
