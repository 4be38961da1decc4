#include "plots/gnuplot/gnuplot.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "model/base/names.h"
#include "model/base/signals.h"

#define LOG_NAME "gnuplot.log"

enum { POLL_NS = 2000000 };

typedef struct path {
    char text[PATH_MAX + GP_PLOT_JOB_NAME_BYTES];
} path;

static path path_in(const char *folder, const char *name)
{
    path joined;
    snprintf(joined.text, sizeof joined.text, "%s/%s", folder, name);
    return joined;
}

gp_buffer *gp_plot_job_add(gp_plot_job *job, const char *name, const char *extension,
                           gp_file_role role)
{
    assert(job->count < GP_PLOT_JOB_FILES);
    gp_plot_job_file *file = &job->files[job->count++];
    snprintf(file->name, sizeof file->name, "%s.%s", name, extension);
    file->role = role;
    return &file->content;
}

void gp_plot_job_free(gp_plot_job *job)
{
    while (job->count)
        gp_buffer_free(&job->files[--job->count].content);
}

static gp_status save_inputs(const gp_plot_job *job, const char *folder, gp_error *error)
{
    if (mkdir(folder, ACCESSPERMS) != 0 && errno != EEXIST)
        return GP_FAIL(error, "cannot make the folder %s: %s", folder, strerror(errno));
    for (const gp_plot_job_file *file = job->files; file < job->files + job->count; file++)
        if (file->role == GP_FILE_INPUT || file->role == GP_FILE_SCRIPT)
            GP_TRY(gp_buffer_save(&file->content, path_in(folder, file->name).text, error));
    return GP_OK;
}

static void remove_folder(const gp_plot_job *job, const char *folder)
{
    for (size_t i = 0; i < job->count; i++)
        unlink(path_in(folder, job->files[i].name).text);
    unlink(path_in(folder, LOG_NAME).text);
    rmdir(folder);
}

static void read_whole(const char *folder, const char *name, gp_buffer *content)
{
    FILE *stream = fopen(path_in(folder, name).text, "re");
    if (!stream)
        return;
    char chunk[BUFSIZ];
    for (size_t length; (length = fread(chunk, 1, sizeof chunk, stream));)
        gp_buffer_add(content, chunk, length);
    fclose(stream);
}

static bool redirect(int descriptor, const char *name, int flags)
{
    const int opened = open(name, flags, S_IRUSR | S_IWUSR);
    return opened == descriptor ||
           (opened >= 0 && dup2(opened, descriptor) >= 0 && close(opened) == 0);
}

/* In the child; returns only if it fails. In a group of its own, the program is stopped by us and
 * not by Ctrl-C, which would look like a failure of its own. */
static void execute(char *const *command, const char *folder, const sigset_t *mask)
{
    if (setpgid(0, 0) != 0 || chdir(folder) != 0 ||
        !redirect(STDIN_FILENO, "/dev/null", O_RDONLY) ||
        !redirect(STDOUT_FILENO, LOG_NAME, O_WRONLY | O_CREAT | O_TRUNC) ||
        dup2(STDOUT_FILENO, STDERR_FILENO) < 0)
        return;
    gp_signals_restore(mask);
    execvp(command[0], command);
}

/* Returns 0 or an errno value. posix_spawn cannot change folder before glibc 2.29. */
static int start(char *const *command, const char *folder, const sigset_t *mask, pid_t *process)
{
    int failure[2];
    if (pipe2(failure, O_CLOEXEC) != 0)
        return errno;
    *process = fork();
    if (*process == 0) {
        execute(command, folder, mask);
        const int cause = errno;
        _exit(write(failure[1], &cause, sizeof cause) > 0 ? 0 : 1);
    }
    int cause = *process < 0 ? errno : 0;
    close(failure[1]);
    if (TEMP_FAILURE_RETRY(read(failure[0], &cause, sizeof cause)) > 0)
        waitpid(*process, NULL, 0);
    close(failure[0]);
    return cause;
}

static int wait_for(pid_t process)
{
    int wait_status = 0;
    while (waitpid(process, &wait_status, WNOHANG) == 0) {
        if (gp_stop_is_pending())
            kill(-process, SIGKILL);
        nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
    }
    return wait_status;
}

/* The last line of the log names the fault, and for gnuplot the script and the line. */
static gp_status explain_failure(const char *program, const char *folder, int wait_status,
                                 gp_error *error)
{
    if (WIFSIGNALED(wait_status))
        return GP_FAIL(error, "%s was ended by signal %d", program, WTERMSIG(wait_status));
    gp_buffer log = {0};
    read_whole(folder, LOG_NAME, &log);
    const char *words = log.length ? gp_trim(log.memory->bytes) : "";
    const char *last_break = strrchr(words, '\n');
    gp_error_set(error, "%s failed with status %d%s%s", program, WEXITSTATUS(wait_status),
                 *words ? ": " : "", last_break ? last_break + 1 : words);
    gp_buffer_free(&log);
    return GP_FAILED;
}

/* Gnuplot exits with 0 even when the disk is full, so look for each format's last words. */
static bool is_whole(const gp_plot_job_file *file)
{
    static const char *const ENDINGS[][2] = {
        {".svg", "</svg>"}, {".png", "IEND"}, {".pdf", "%%EOF"}};
    const gp_buffer *content = &file->content;
    for (size_t i = 0; content->length && i < GP_COUNT(ENDINGS); i++)
        if (strstr(file->name, ENDINGS[i][0]))
            return memmem(gp_buffer_text(content), content->length, ENDINGS[i][1],
                          strlen(ENDINGS[i][1]));
    return content->length > 0;
}

/* Runs a command, and reads back the files that have the role of `results`. */
static gp_status run(gp_plot_job *job, char *const *command, gp_file_role results,
                     const char *folder, const sigset_t *mask, gp_error *error)
{
    const char *program = basename(command[0]);
    pid_t process = 0;
    const int cause = start(command, folder, mask, &process);
    if (cause == ENOENT && results == GP_FILE_RESULT)
        return GP_FAIL(error, "gnuplot is not on the PATH; install it (the package is gnuplot-nox "
                              "on Debian and Ubuntu, and gnuplot elsewhere)");
    if (cause)
        return GP_FAIL(error, "cannot start %s: %s", program, strerror(cause));
    const int wait_status = wait_for(process);
    if (wait_status != 0)
        return explain_failure(program, folder, wait_status, error);

    for (gp_plot_job_file *file = job->files; file < job->files + job->count; file++) {
        if (file->role != results)
            continue;
        read_whole(folder, file->name, &file->content);
        if (file->content.has_failed)
            return GP_NO_MEMORY(error);
        if (!is_whole(file))
            return GP_FAIL(error, "%s left %s missing or cut short", program, file->name);
    }
    return GP_OK;
}

static gp_status draw(gp_plot_job *job, const char *folder, const sigset_t *mask, gp_error *error)
{
    char program[] = "gnuplot", without_startup_files[] = "-d";
    char *command[GP_PLOT_JOB_FILES + 3] = {program, without_startup_files};
    for (size_t i = 0, count = 2; i < job->count; i++)
        if (job->files[i].role == GP_FILE_SCRIPT)
            command[count++] = job->files[i].name;
    GP_TRY(run(job, command, GP_FILE_RESULT, folder, mask, error));
    return job->last_command[0]
               ? run(job, job->last_command, GP_FILE_LAST_RESULT, folder, mask, error)
               : GP_OK;
}

/* `mask` is the signal mask that gnuplot gets. */
static gp_status run_in_scratch(gp_plot_job *job, const char *output_path, const char *keep_folder,
                                const sigset_t *mask, gp_error *error)
{
    /* Never the kept folder, where a result could overwrite a file of the user's. */
    const char *temporary = getenv("TMPDIR");
    path scratch = path_in(temporary && *temporary ? temporary : "/tmp", "goodput-XXXXXX");
    if (!mkdtemp(scratch.text))
        return GP_FAIL(error, "cannot make the folder %s: %s", scratch.text, strerror(errno));
    gp_error cause = {""};
    gp_status status = save_inputs(job, scratch.text, error);
    if (status == GP_OK && (status = draw(job, scratch.text, mask, &cause)) != GP_OK) {
        if (gp_stop_is_pending()) {
            remove_folder(job, scratch.text);
            return GP_FAIL(error, "interrupted");
        }
        path beside;
        snprintf(beside.text, sizeof beside.text, "%s" GP_RESCUE_SUFFIX,
                 output_path ? output_path : "");
        if (!keep_folder && output_path && save_inputs(job, beside.text, NULL) == GP_OK)
            keep_folder = beside.text;
        gp_error_set(error, "%s. The scripts and data are kept in %s", cause.message,
                     keep_folder ? keep_folder : scratch.text);
        if (!keep_folder)
            return status;
    }
    remove_folder(job, scratch.text);
    return status;
}

gp_status gp_plot_job_run(gp_plot_job *job, const char *output_path, const char *keep_folder,
                          gp_error *error)
{
    const sigset_t mask = gp_signals_block();
    gp_status status = keep_folder ? save_inputs(job, keep_folder, error) : GP_OK;
    if (status == GP_OK)
        status = run_in_scratch(job, output_path, keep_folder, &mask, error);
    gp_signals_restore(&mask);
    return status;
}
