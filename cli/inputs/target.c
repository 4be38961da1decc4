#include "cli/inputs/target.h"

gp_status cli_target(const cli_call *call, gp_target *target, gp_error *error)
{
    const char *text = cli_value(call, "target");
    *target = (gp_target){GP_GOODPUT, 0};
    if (!text || gp_measured_parse(text, &target->metric, &target->value, error) == GP_OK)
        return GP_OK;
    gp_error_locate(error, "--target");
    return GP_INVALID;
}
