/* From a whole host's tree to the settings that describe its server. */
#ifndef GP_CALIBRATE_HARDWARE_SERVER_SETTINGS_H
#define GP_CALIBRATE_HARDWARE_SERVER_SETTINGS_H

#include "model/catalogue/catalogue.h"
#include "model/cluster/host.h"

/* The settings describe a regular server, so they tell of its rails: the adapters that are up and
 * share a switch with a GPU, if any does, and of those the model that carries the most. Gives, at
 * the near end and as far as the tree shows them: sockets, host, gpu, hca, link, pcie, pcie-links,
 * ports (of a bond), acs and the server- settings. Warns of what is left out or cannot be known.
 * A tree without GPUs is taken to be of a server without. The catalogue may be NULL. */
gp_settings gp_server_settings(const gp_hosts *hosts, const gp_component *host,
                               const gp_catalogue *catalogue, gp_warnings *warnings);

/* Whether a card is known to do RDMA. */
bool gp_card_is_adapter(const gp_hosts *hosts, const gp_component *card);

/* A card's RDMA devices, as "mlx5_0+mlx5_1"; or else its own name. */
gp_text gp_adapter_name(const gp_hosts *hosts, const gp_component *card);

#endif
