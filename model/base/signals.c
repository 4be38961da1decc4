#include "model/base/signals.h"

#include <time.h>

#include "model/base/status.h"

static const int STOP_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU};

sigset_t gp_stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < GP_COUNT(STOP_SIGNALS); i++) {
        struct sigaction action;
        if (sigaction(STOP_SIGNALS[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, STOP_SIGNALS[i]);
    }
    return signals;
}

sigset_t gp_signals_block(void)
{
    const sigset_t signals = gp_stop_signals();
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, &signals, &mask);
    return mask;
}

bool gp_stop_is_pending(void)
{
    /* Another thread could take a signal that is pending for the process, so make it this one's. */
    const sigset_t signals = gp_stop_signals();
    const int number = sigtimedwait(&signals, NULL, &(struct timespec){0});
    return number > 0 && raise(number) == 0;
}

void gp_signals_restore(const sigset_t *mask)
{
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}
