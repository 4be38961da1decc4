#include <pthread.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "model/base/signals.h"
#include "tests/check.h"

static void *take_any_stop(void *unused)
{
    const sigset_t signals = gp_stop_signals();
    sigtimedwait(&signals, NULL, &(struct timespec){0});
    return unused;
}

static bool stop_stays_pending(void)
{
    gp_signals_block();
    if (gp_stop_is_pending() || kill(getpid(), SIGTERM) != 0 || !gp_stop_is_pending())
        return false;
    pthread_t other;
    return pthread_create(&other, NULL, take_any_stop, NULL) == 0 &&
           pthread_join(other, NULL) == 0 && gp_stop_is_pending();
}

/* In a process of its own, which has no other threads for the signal to end. */
TEST(signals, no_other_thread_can_take_a_stop_that_was_seen)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(stop_stays_pending() ? 0 : 1);
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child);
    CHECK_EQUAL(status, 0);
}
