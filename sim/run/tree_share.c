#include "sim/run/tree_share.h"

gp_status gp_tree_share_bps(const gp_system *system, double *node_bps, gp_error *error)
{
    (void)system, (void)error;
    *node_bps = *node_bps;
    return GP_OK;
}
