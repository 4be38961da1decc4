#include "tests/cancel.h"

#include <string.h>

static void watch(void *context, gp_progress_stage stage)
{
    test_cancel *cancel = context;
    if (stage.units && strcmp(stage.units, cancel->units) == 0 && stage.done >= cancel->done)
        gp_progress_cancel(&cancel->progress);
}

gp_progress *test_cancel_at(test_cancel *cancel, const char *units, size_t done)
{
    *cancel = (test_cancel){{.show = watch, .context = cancel}, units, done};
    return &cancel->progress;
}
