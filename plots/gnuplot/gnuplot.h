/* Running gnuplot, without a shell, on a set of scripts and data in a folder of their own. */
#ifndef GP_PLOTS_GNUPLOT_GNUPLOT_H
#define GP_PLOTS_GNUPLOT_GNUPLOT_H

#include "plots/gnuplot/buffer.h"

/* Added to an output's name, it names the folder for the scripts and data if gnuplot fails. */
#define GP_RESCUE_SUFFIX ".plots"

enum { GP_PLOT_JOB_FILES = 64, GP_PLOT_JOB_NAME_BYTES = 48 };

typedef enum gp_file_role {
    GP_FILE_INPUT,       /* data, or a script that another loads */
    GP_FILE_SCRIPT,      /* run in its turn */
    GP_FILE_RESULT,      /* read back */
    GP_FILE_LAST_RESULT, /* read back after the last command */
} gp_file_role;

typedef struct gp_plot_job_file {
    char name[GP_PLOT_JOB_NAME_BYTES]; /* ours, never a user's */
    gp_file_role role;
    gp_buffer content;
} gp_plot_job_file;

/* Zero it to start. */
typedef struct gp_plot_job {
    gp_plot_job_file files[GP_PLOT_JOB_FILES];
    size_t count;
    char *last_command[4]; /* if any, a program and its arguments to run after gnuplot */
} gp_plot_job;

/* Adds the file "NAME.EXTENSION" and returns its content, to be filled or, after the run, read. */
gp_buffer *gp_plot_job_add(gp_plot_job *job, const char *name, const char *extension,
                           gp_file_role role);

/* The scripts and data are first saved in `keep_folder`, unless it is NULL. If gnuplot fails they
 * are kept anyway, beside `output_path` unless that is NULL, and the error says where. A signal
 * to stop takes effect once gnuplot is ended and its scratch folder removed. */
gp_status gp_plot_job_run(gp_plot_job *job, const char *output_path, const char *keep_folder,
                          gp_error *error);
void gp_plot_job_free(gp_plot_job *job);

#endif
