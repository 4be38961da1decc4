#include "calibrate/verbs/adapter/processes.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/verbs/adapter/connect.h"

static const double TEND_EVERY_S = 1e-3, FAILURE_REPORT_WAIT_S = 0.5;

static gp_status open_share(gp_processes *processes, uint32_t index, gp_error *error)
{
    gp_verbs_job *job = &processes->job, own = *job;
    const gp_verbs_share share = gp_verbs_job_share(job, processes->nodes, index);
    const uint32_t port = share.ports[processes->end];
    gp_endpoint *endpoint = &processes->endpoints[index];
    own.processes = 1;
    own.qps = share.qps;
    GP_TRY(gp_binding_place_memory(processes->binding, port, error));
    GP_TRY(gp_endpoint_open(endpoint, &processes->adapters->items[port], share.process, &own,
                            processes->end, error));
    GP_TRY(gp_connect(endpoint, &processes->nodes[!processes->end], processes->channel, error));
    job->mtu_bytes = endpoint->job.mtu_bytes;
    job->inline_bytes = endpoint->job.inline_bytes;
    job->outstanding_reads = endpoint->job.outstanding_reads;
    return gp_verbs_traffic_open(&processes->traffic[index], endpoint, error);
}

gp_status gp_processes_open(gp_processes *processes, const gp_verbs_job *job, gp_warnings *warnings,
                            gp_error *error)
{
    processes->job = *job;
    GP_TRY(gp_binding_choose_cpus(processes->binding, job->processes, job->qps, processes->cpus,
                                  warnings, error));
    const uint32_t count = job->processes * gp_verbs_shares_per_process(job, processes->nodes);
    if (!(processes->endpoints = calloc(count, sizeof *processes->endpoints)) ||
        !(processes->traffic = calloc(count, sizeof *processes->traffic)))
        return GP_NO_MEMORY(error);
    while (processes->share_count < count)
        GP_TRY(open_share(processes, processes->share_count++, error));
    return gp_binding_pin(processes->binding, processes->cpus[0], error);
}

void gp_processes_close(gp_processes *processes)
{
    for (uint32_t i = 0; i < processes->share_count; i++) {
        gp_verbs_traffic_close(&processes->traffic[i]);
        gp_endpoint_close(&processes->endpoints[i]);
    }
    free(processes->traffic);
    free(processes->endpoints);
    processes->traffic = NULL;
    processes->endpoints = NULL;
    processes->share_count = 0;
}

/* What the processes do together, once. */
typedef struct joint_task {
    gp_processes *processes;
    uint64_t iterations;   /* 0 to serve */
    double *round_trips_s; /* for pings */
    atomic_uint ready_count, done_count;
    atomic_bool is_over;
    gp_status status; /* these two are written by whichever process ends the task early */
    gp_error error;
} joint_task;

typedef struct process_state {
    joint_task *task;
    uint32_t index;
    pthread_t thread;
    gp_span span;
} process_state;

static void end_task(joint_task *task, gp_status status, const gp_error *error)
{
    if (atomic_exchange(&task->is_over, true))
        return;
    task->status = status;
    task->error = *error;
}

static gp_status do_part(process_state *process, gp_error *error)
{
    joint_task *task = process->task;
    const gp_processes *all = task->processes;
    if (process->index)
        GP_TRY(gp_binding_pin(all->binding, all->cpus[process->index], error));
    const size_t count = all->share_count / all->job.processes;
    gp_verbs_traffic *shares = &all->traffic[process->index * count];
    gp_watchdog watchdog = {shares->endpoint, all->channel, &task->is_over,
                            .tends_channel = process->index == 0, .is_serving = !task->iterations};
    for (task->ready_count++; task->ready_count < all->job.processes && !task->is_over;)
        sched_yield();
    gp_watchdog_start(&watchdog);
    if (task->round_trips_s)
        return gp_verbs_traffic_ping(shares, task->iterations, &watchdog, task->round_trips_s,
                                     error);
    return task->iterations ? gp_verbs_traffic_stream(shares, count, task->iterations, &watchdog,
                                                      &process->span, error)
                            : gp_verbs_traffic_serve(shares, count, &watchdog, error);
}

static void *run_process(void *argument)
{
    process_state *process = argument;
    joint_task *task = process->task;
    gp_error error = {""};
    const gp_status status = do_part(process, &error);
    /* Serving ends for all when the first process has heard the client. */
    if (status != GP_OK || (!task->iterations && process->index == 0))
        end_task(task, status, &error);
    task->done_count++;
    return NULL;
}

/* The peer must go on hearing from this end while slower processes finish. */
static void await_others(joint_task *task)
{
    while (task->done_count < task->processes->job.processes && !task->is_over) {
        gp_error error;
        const gp_status status = gp_channel_keep_alive(task->processes->channel, &error);
        if (status != GP_OK)
            end_task(task, status, &error);
        nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * TEND_EVERY_S)}, NULL);
    }
}

static void run_all(joint_task *task, process_state *states, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        states[i] = (process_state){task, .index = i};
    uint32_t started = 1;
    for (; started < count; started++) {
        const int cause =
            pthread_create(&states[started].thread, NULL, run_process, &states[started]);
        if (cause) {
            gp_error error;
            end_task(task, GP_FAIL(&error, "cannot start a thread: %s", strerror(cause)), &error);
            break;
        }
    }
    run_process(states);
    await_others(task);
    for (uint32_t i = 1; i < started; i++)
        pthread_join(states[i].thread, NULL);
}

static gp_status run_task(joint_task *task, double *elapsed_s, gp_error *error)
{
    const uint32_t count = task->processes->job.processes;
    process_state *states = calloc(count, sizeof *states);
    if (!states)
        return GP_NO_MEMORY(error);
    run_all(task, states, count);
    gp_span all = states->span;
    for (uint32_t i = 1; i < count; i++)
        all = (gp_span){fmin(all.start_s, states[i].span.start_s),
                        fmax(all.end_s, states[i].span.end_s)};
    free(states);
    *elapsed_s = all.end_s - all.start_s;
    if (task->status == GP_OK)
        return GP_OK;
    /* The peer's death, if that was it, says more than the failed completion that it caused. */
    gp_channel *channel = task->processes->channel;
    if (!channel->is_over)
        GP_TRY(gp_channel_check(channel, FAILURE_REPORT_WAIT_S, error));
    gp_error_set(error, "%s", task->error.message);
    return task->status;
}

gp_status gp_processes_stream(gp_processes *processes, uint64_t iterations, double *elapsed_s,
                              gp_error *error)
{
    return run_task(&(joint_task){processes, .iterations = iterations}, elapsed_s, error);
}

gp_status gp_processes_ping(gp_processes *processes, uint64_t iterations, double *round_trips_s,
                            gp_error *error)
{
    double unused_s;
    joint_task task = {processes, .iterations = iterations};
    task.round_trips_s = round_trips_s;
    return run_task(&task, &unused_s, error);
}

gp_status gp_processes_serve(gp_processes *processes, gp_error *error)
{
    double unused_s;
    return run_task(&(joint_task){.processes = processes}, &unused_s, error);
}
