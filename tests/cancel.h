/* A job that cancels itself once it has done so many of some units. */
#ifndef GP_TESTS_CANCEL_H
#define GP_TESTS_CANCEL_H

#include "model/base/progress.h"

typedef struct test_cancel {
    gp_progress progress;
    const char *units;
    size_t done;
} test_cancel;

gp_progress *test_cancel_at(test_cancel *cancel, const char *units, size_t done);

#endif
