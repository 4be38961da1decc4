/* The fabrics that are worth comparing for a cluster: which links, switches and ratios. */
#ifndef GP_SIM_STUDY_PURCHASE_DESIGNS_H
#define GP_SIM_STUDY_PURCHASE_DESIGNS_H

#include "model/cluster/sizing.h"
#include "model/resolve/resolve.h"

typedef struct gp_design {
    gp_settings choices; /* what it adds to the user's settings */
    gp_link link;
    const gp_part *switch_model, *adapter;
    uint32_t adapters; /* on each node */
    gp_tree_size tree;
    bool splits_ports; /* the link takes only a part of one of the switch's ports */
    bool
        adds_adaptive; /* routing that its switches are not shipped with, to the design before it */
    bool is_half_rate;
} gp_design;

typedef struct gp_designs {
    gp_design *items;
    size_t count, capacity;
    bool is_link_guessed; /* neither the user nor a part says anything of it */
} gp_designs;

/* `given` names a collective and the nodes. The first design is the nearest to what `predict`
 * assumes. Refuses if there is none. The caller frees `items` either way. */
gp_status gp_designs_list(const gp_parameter_sources *sources, const gp_settings *given,
                          bool with_half_rate, gp_designs *designs, gp_error *error);

#endif
