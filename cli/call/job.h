/* The one job that the program runs: its line of progress, the signals that stop it, and what it
 * says of a partial result. */
#ifndef GP_CLI_CALL_JOB_H
#define GP_CLI_CALL_JOB_H

#include "model/base/progress.h"

/* Catches the signals, which at first end the program at once. Returns what to hand the library. */
gp_progress *cli_job_start(void);

/* From here on a first signal only cancels the job, and the command must keep what was finished. */
void cli_job_allow_partial(void);

/* Clears the line of progress. Call it before printing. */
void cli_job_clear_line(void);

/* Ends the work, before its result is written. A later signal ends the program at once. */
void cli_job_finish(void);

/* Says what an interrupted job has kept. A result that is text starts with that too. */
void cli_job_mark_partial(bool is_text, const char *format, ...) GP_PRINTF(2);
bool cli_job_is_partial(void);

/* Where to write: `path`, or for a partial result a name beside it that no file has yet. */
const char *cli_job_output_path(const char *path);

/* If a signal came, says what was kept and ends the program by that signal. */
void cli_job_end_if_stopped(bool has_result);

#endif
