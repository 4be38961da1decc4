/* What the client and the listener both do around their runs. */
#ifndef GP_VERBS_SESSION_H
#define GP_VERBS_SESSION_H

#include "calibrate/verbs/adapter/processes.h"
#include "calibrate/verbs/measure.h"

/* Zero it, and set the first four. */
typedef struct gp_session {
    const gp_end_options *options;
    int end;
    const gp_settings *asked; /* at the client; the listener hears of them */
    gp_channel channel;
    gp_adapters adapters;
    gp_verbs_node nodes[GP_ENDS];
    gp_binding binding;
    gp_processes processes;    /* of the current run */
    gp_warnings core_warnings; /* so that no run repeats one */
    gp_counters counters;      /* as the current run began, */
    double counted_s;          /* and when they were read */
} gp_session;

/* Opens the ports, binds the thread and swaps hello messages. Close the session even after a
 * failure; the peer is then told the reason, to which a port that has gone down is added. */
gp_status gp_session_open(gp_session *session, gp_error *error);
void gp_session_close(gp_session *session, gp_status status, gp_error *reason);

/* Returns once both ends are ready for the job's traffic. Closing the processes ends the run. */
gp_status gp_session_start_run(gp_session *session, const gp_verbs_job *job, gp_error *error);

/* How far the counters of this end's ports have risen since the run began. */
gp_counters gp_session_counters(const gp_session *session);

void gp_session_warn(const gp_session *session, const gp_warnings *warnings);

#endif
