#include "model/base/progress.h"

void gp_progress_start(gp_progress *progress, const char *units, size_t total)
{
    if (!progress)
        return;
    progress->units = units;
    progress->total = total;
    progress->done = 0;
}

gp_status gp_progress_add(gp_progress *progress, size_t count, gp_error *error)
{
    if (progress)
        progress->done += count;
    return gp_progress_check(progress, error);
}

gp_status gp_progress_check(gp_progress *progress, gp_error *error)
{
    if (progress && progress->show && !atomic_exchange(&progress->is_showing, true)) {
        progress->show(progress->context,
                       (gp_progress_stage){progress->units, progress->done, progress->total});
        progress->is_showing = false;
    }
    return gp_is_cancelled(progress) ? GP_FAIL(error, "interrupted") : GP_OK;
}
