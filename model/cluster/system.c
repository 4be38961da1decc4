#include "model/cluster/system.h"

int gp_system_source_end(const gp_system *system)
{
    return gp_opcode_fetches(system->work.verb) ? GP_PEER : GP_NEAR;
}

bool gp_link_is_known(const gp_system *system)
{
    return system->settings.origin[GP_SET_LINK] != GP_FROM_DEFAULT ||
           gp_settings_given(&system->settings, GP_SET_LINK_RATE);
}
