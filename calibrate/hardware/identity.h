/* Which part of the catalogue a processor, a GPU or an adapter is. The catalogue may be NULL. */
#ifndef GP_CALIBRATE_HARDWARE_IDENTITY_H
#define GP_CALIBRATE_HARDWARE_IDENTITY_H

#include "model/catalogue/catalogue.h"
#include "model/cluster/host.h"

/* The part with the longest name in the text, so that a ConnectX-4 Lx is no ConnectX-4; or NULL. */
const gp_part *gp_part_named_in(const gp_catalogue *catalogue, gp_part_kind kind, const char *text);

/* Names a host's processor, unless it has a name, from a description such as "AMD EPYC 7742", which
 * may be empty, or else from an x86 family and model, which may be 0. */
void gp_processor_identify(gp_component *host, const char *name, unsigned family, unsigned model);

/* Names a GPU from its PCI identity, or else from a description such as "NVIDIA H100 80GB HBM3". */
void gp_gpu_identify(gp_pci_device *gpu, const gp_catalogue *catalogue, const char *name);

#endif
