#include "cli/inputs/files.h"

#include "cli/call/job.h"

gp_status cli_inputs_read(const cli_call *call, gp_import *inputs, gp_error *error)
{
    const gp_status status = gp_query_read_inputs(&call->query, inputs, error);
    cli_job_clear_line();
    return status;
}
