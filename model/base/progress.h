/* How far a long job has come, and the wish to stop it. The caller owns the object, and any thread
 * may use it. Each function takes NULL for a job that nobody watches. */
#ifndef GP_MODEL_BASE_PROGRESS_H
#define GP_MODEL_BASE_PROGRESS_H

#include <stdatomic.h>
#include <stdbool.h>

#include "model/base/status.h"

typedef struct gp_progress_stage {
    const char *units; /* "points", "rows"; a literal, or NULL before the first stage */
    size_t done, total;
} gp_progress_stage;

/* Zero it, and set the first two members. */
typedef struct gp_progress {
    /* Called many times a second, also within one simulation. It may be called on any of the job's
     * threads, but on one at a time. May be NULL. */
    void (*show)(void *context, gp_progress_stage stage);
    void *context;

    atomic_bool is_cancelled, is_showing;
    const char *units;
    size_t total;
    atomic_size_t done;
} gp_progress;

/* Starts a stage, while no other thread works on the job. `total` is 0 if it is not known. */
void gp_progress_start(gp_progress *progress, const char *units, size_t total);

/* Counts units as done, and then checks as below. */
gp_status gp_progress_add(gp_progress *progress, size_t count, gp_error *error);

/* Shows the progress, and fails once the job is cancelled. Some steps of a study pass over a failed
 * simulation, so work counts as finished only if this succeeds after it. */
gp_status gp_progress_check(gp_progress *progress, gp_error *error);

/* Safe in a signal handler. The job then fails, or returns what it finished as a partial result. */
static inline void gp_progress_cancel(gp_progress *progress)
{
    progress->is_cancelled = true;
}

static inline bool gp_is_cancelled(const gp_progress *progress)
{
    return progress && progress->is_cancelled;
}

#endif
