#include "cli/call/job.h"

#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "calibrate/verbs/runs/timing.h"
#include "model/base/signals.h"
#include "model/base/units.h"
#include "model/io/files.h"

#define QUIET_S 2.0
#define REDRAW_S 0.1
/* `timeout` signals the program and then its group, which is one request to stop. */
#define SAME_SIGNAL_S 0.25

enum { BAR_CELLS = 24, USUAL_COLUMNS = 80 };

static const char ERASE_LINE[] = "\r\033[K";

static gp_progress progress;
static pthread_t main_thread;
static atomic_bool allows_partial, has_line;
static atomic_int stop_signal;
static _Atomic double stopped_s;

static struct {
    double job_s, stage_s, drawn_s; /* when each started, and the last drawing */
    gp_progress_stage stage;
} line;

static gp_error kept; /* empty unless the result is partial */
static char partial_path[PATH_MAX];

static gp_text stage_text(gp_progress_stage stage, double taken_s)
{
    if (!stage.units || stage.total == 1)
        return gp_text_of("working");
    if (!stage.total)
        return gp_text_of("%zu %s", stage.done, stage.units);
    char bar[BAR_CELLS + 1] = "";
    for (size_t cell = 0; cell < BAR_CELLS; cell++)
        bar[cell] = cell < BAR_CELLS * stage.done / stage.total ? '#' : '.';
    const gp_text text =
        gp_text_of("[%s] %zu of %zu %s", bar, stage.done, stage.total, stage.units);
    /* A few units differ too much to say how long the others will take. */
    if (stage.done < BAR_CELLS || stage.done >= stage.total)
        return text;
    return gp_text_of("%s, about %.0f s left", text.text,
                      ceil(taken_s * (double)(stage.total - stage.done) / (double)stage.done));
}

static void draw_line(void *context, gp_progress_stage stage)
{
    (void)context;
    const double now_s = gp_now_s();
    if (line.job_s == 0)
        line.job_s = now_s;
    if (stage.units != line.stage.units || stage.done < line.stage.done)
        line.stage_s = now_s;
    line.stage = stage;
    /* A job in the shell's background has no business on the prompt's line. */
    if (now_s - line.job_s < QUIET_S || now_s - line.drawn_s < REDRAW_S ||
        tcgetpgrp(STDERR_FILENO) != getpgrp())
        return;
    line.drawn_s = now_s;
    struct winsize size;
    const int columns =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_COLUMNS;
    const gp_text text = gp_text_of("%.0f s: %s", now_s - line.job_s,
                                    stop_signal ? "stopping; interrupt again to end at once"
                                                : stage_text(stage, now_s - line.stage_s).text);
    has_line = true;
    fprintf(stderr, "\r%.*s\033[K", columns - 1, text.text);
}

/* Safe in a signal handler. */
void cli_job_clear_line(void)
{
    if (atomic_exchange(&has_line, false))
        (void)!write(STDERR_FILENO, ERASE_LINE, sizeof ERASE_LINE - 1);
}

/* The main thread blocks these signals while it has temporary files, so they may come to another.
 */
static void take_signal(int number)
{
    if (allows_partial && !stop_signal && number != SIGQUIT) {
        stopped_s = gp_now_s();
        stop_signal = number;
        gp_progress_cancel(&progress);
        return;
    }
    if (stop_signal && gp_now_s() - stopped_s < SAME_SIGNAL_S)
        return;
    cli_job_clear_line();
    if (pthread_equal(pthread_self(), main_thread))
        signal(number, SIG_DFL);
    pthread_kill(main_thread, number);
}

gp_progress *cli_job_start(void)
{
    main_thread = pthread_self();
    const struct sigaction action = {.sa_handler = take_signal, .sa_flags = SA_RESTART};
    const sigset_t stopping = gp_stop_signals();
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&stopping, number) == 1)
            sigaction(number, &action, NULL);
    const char *terminal = getenv("TERM");
    if (isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0))
        progress.show = draw_line;
    return &progress;
}

void cli_job_allow_partial(void)
{
    allows_partial = true;
}

void cli_job_finish(void)
{
    allows_partial = false;
    cli_job_clear_line();
}

void cli_job_mark_partial(bool is_text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(kept.message, sizeof kept.message, format, arguments);
    va_end(arguments);
    if (is_text)
        printf("Partial result: %s.\n\n", kept.message);
}

bool cli_job_is_partial(void)
{
    return *kept.message;
}

const char *cli_job_output_path(const char *path)
{
    if (!path || !cli_job_is_partial() || gp_destination_of(path).is_stream)
        return path;
    const char *name = basename(path), *dot = strrchr(name, '.');
    const char *ending = dot && dot != name ? dot : name + strlen(name);
    struct stat existing;
    int number = 1;
    do {
        snprintf(partial_path, sizeof partial_path, "%.*s.partial%s%s", (int)(ending - path), path,
                 number > 1 ? gp_text_of("-%d", number).text : "", ending);
        number++;
    } while (lstat(partial_path, &existing) == 0);
    return partial_path;
}

void cli_job_end_if_stopped(bool has_result)
{
    if (!stop_signal)
        return;
    if (!has_result)
        fputs("goodput: no result was kept\n", stderr);
    else if (cli_job_is_partial())
        fprintf(stderr, "goodput: interrupted, so the result is partial: %s%s%s\n", kept.message,
                *partial_path ? ". It is in " : "", partial_path);
    signal(stop_signal, SIG_DFL);
    raise(stop_signal);
}
