/* Gives each of a fabric's adapters, switches and cables its parameters. */
#ifndef GP_SIM_STUDY_FABRIC_PARTS_H
#define GP_SIM_STUDY_FABRIC_PARTS_H

#include "sim/study/fabric.h"

typedef struct gp_fabric_parts {
    gp_fabric *fabric;
    const gp_basis *basis;
    const gp_settings *given;
    gp_settings shared; /* what every kind of device is resolved from */
    gp_link usual_link;
    double longest_m;
    bool has_sites;

    /* One system for each link and adapter that occur together. */
    struct gp_fabric_kind *kinds;
    size_t kind_count, kind_capacity;
    uint32_t *device_kinds, *cable_kinds;
} gp_fabric_parts;

/* Also sets the fabric's system. Free the parts even on failure. */
gp_status gp_fabric_parts_resolve(gp_fabric_parts *parts, gp_fabric *fabric, const gp_basis *basis,
                                  const gp_settings *given, gp_error *error);
void gp_fabric_parts_free(gp_fabric_parts *parts);

/* `end` is GP_PEER for an adapter that only serves, and so takes the `peer-` settings. */
const gp_node_spec *gp_fabric_node(const gp_fabric_parts *parts, uint32_t device, int end);

/* The hop's near end is the cable's first. `roles` gives `end`, as above, for each. */
gp_status gp_fabric_hop(const gp_fabric_parts *parts, size_t cable, const int roles[2], gp_hop *hop,
                        gp_error *error);
gp_link gp_fabric_link(const gp_fabric_parts *parts, size_t index); /* of that cable */

#endif
