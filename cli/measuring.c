#include "cli/measuring.h"

gp_status cli_measure_peer(const cli_call *call, const char *host, const char *csv_path,
                           gp_measurements *table, gp_error *error)
{
    (void)call, (void)host, (void)csv_path, (void)table;
    return GP_FAIL(error, "this build has no verbs support");
}
