/* Filling a host's tree from hwloc's. The tree holds no other host. */
#ifndef GP_CALIBRATE_VERBS_MACHINE_TREE_H
#define GP_CALIBRATE_VERBS_MACHINE_TREE_H

#include "calibrate/verbs/machine/machine.h"
#include "model/catalogue/catalogue.h"
#include "model/cluster/host.h"

/* Zero `hosts` to start, and free it even after a failure. */
typedef struct gp_machine_tree {
    const gp_machine *machine;
    const gp_catalogue *catalogue;
    gp_hosts hosts;
} gp_machine_tree;

/* First of all: the host with its processor, its sockets and its NUMA nodes. */
gp_status gp_tree_add_host(gp_machine_tree *tree, const char *name, gp_error *error);

/* Every network card and GPU, with the bridges above them. */
gp_status gp_tree_add_devices(gp_machine_tree *tree, gp_error *error);

/* Sets `at` to the card of a PCI function, and adds what the tree lacks of the way there. */
gp_status gp_tree_enter_function(gp_machine_tree *tree, hwloc_obj_t function, uint32_t *at,
                                 gp_error *error);

/* The same for the NUMA node that an object is near; failing that, its socket or the host. */
gp_status gp_tree_enter_near(gp_machine_tree *tree, hwloc_obj_t object, uint32_t *at,
                             gp_error *error);

#endif
