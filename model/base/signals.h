/* Putting off the signals that stop a program, for as long as it has temporary files to remove. */
#ifndef GP_MODEL_BASE_SIGNALS_H
#define GP_MODEL_BASE_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* SIGINT, SIGTERM and their like, but for those that are ignored, as under nohup. */
sigset_t gp_stop_signals(void);

/* Blocks them in this thread, and returns its earlier mask. A program with other threads must have
 * those pass the signals on to this one. */
sigset_t gp_signals_block(void);

/* Whether one has come since. Once true, it stays so until the mask is restored. */
bool gp_stop_is_pending(void);

/* A pending signal takes effect here. */
void gp_signals_restore(const sigset_t *mask);

#endif
