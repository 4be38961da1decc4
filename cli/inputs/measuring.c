#include "cli/inputs/measuring.h"

#include <math.h>
#include <sched.h>
#include <stdarg.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "calibrate/import/result/write.h"
#include "calibrate/verbs/runs/schedule.h"
#include "calibrate/verbs/runs/timing.h"
#include "cli/output/terminal.h"
#include "model/base/names.h"
#include "model/io/files.h"

enum { TIMEOUT_S = 30, ACK_TIMEOUT = 19, DAY_S = 86400 };

static const int STOP_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t is_stopped;

static void stop(int signal_number)
{
    (void)signal_number;
    is_stopped = 1;
}

typedef struct dispositions {
    struct sigaction before[GP_COUNT(STOP_SIGNALS)];
} dispositions;

/* The first signal ends the run in good order, and a second ends the program. */
static dispositions catch_signals(void)
{
    dispositions saved;
    const struct sigaction action = {.sa_handler = stop,
                                     .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    for (size_t i = 0; i < GP_COUNT(STOP_SIGNALS); i++) {
        sigaction(STOP_SIGNALS[i], &action, &saved.before[i]);
        if (STOP_SIGNALS[i] == SIGHUP && saved.before[i].sa_handler == SIG_IGN) /* nohup */
            signal(SIGHUP, SIG_IGN);
    }
    return saved;
}

static void release_signals(const dispositions *saved)
{
    for (size_t i = 0; i < GP_COUNT(STOP_SIGNALS); i++)
        sigaction(STOP_SIGNALS[i], &saved->before[i], NULL);
}

static void raise_memlock_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_MEMLOCK, &limit) == 0)
        setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

/* If the option was not given, `value` keeps what it holds. */
static gp_status read_whole(const cli_call *call, const char *name, uint32_t least, uint32_t most,
                            uint32_t *value, gp_error *error)
{
    double number = *value;
    GP_TRY(gp_query_quantity(&call->query, name, GP_WHOLE, least, most, &number, error));
    *value = (uint32_t)number;
    return GP_OK;
}

/* `name` has the port of --ib-port, or 0. */
static gp_status read_port_name(const char *text, gp_port_name *name, gp_error *error)
{
    const size_t length = strcspn(text, ":");
    double port = name->port;
    if (!length || length >= sizeof name->device ||
        (text[length] && (gp_quantity_parse(text + length + 1, GP_WHOLE, &port, NULL) != GP_OK ||
                          port < 1 || port > UINT8_MAX)))
        return GP_REFUSE(error, "--device: '%.80s' is not a name such as mlx5_0 or mlx5_0:1", text);
    if (name->port && name->port != port)
        return GP_REFUSE(error, "--device and --ib-port name different ports; keep one");
    memcpy(name->device, text, length);
    name->port = (uint32_t)port;
    return GP_OK;
}

gp_status cli_port_choice(const cli_call *call, gp_port_choice *choice, gp_error *error)
{
    *choice = (gp_port_choice){.name_count = 1, .gid_index = -1};
    GP_TRY(read_whole(call, "ib-port", 1, UINT8_MAX, &choice->names->port, error));
    const uint32_t port = choice->names->port;
    const char *rest = cli_value(call, "device");
    for (size_t i = 0; rest; choice->name_count = ++i) {
        if (i == GP_VERBS_MOST_PORTS)
            return GP_REFUSE(error, "--device takes at most %d ports", GP_VERBS_MOST_PORTS);
        const size_t length = strcspn(rest, ",");
        gp_text item = gp_text_of("%.*s", (int)length, rest);
        choice->names[i].port = port;
        GP_TRY(read_port_name(gp_trim(item.text), &choice->names[i], error));
        rest = rest[length] ? rest + length + 1 : NULL;
    }
    return GP_OK;
}

static void GP_PRINTF(1) print_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("goodput: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

static gp_status read_end_options(const cli_call *call, gp_end_options *end, gp_error *error)
{
    *end = (gp_end_options){.catalogue = call->query.sources.catalogue,
                            .tcp_port = GP_DEFAULT_TCP_PORT,
                            .timeouts = {TIMEOUT_S, &is_stopped},
                            .observer = {.note = print_note, .warn = cli_print_warning}};
    double gid_index = -1, cpu = -1, numa_node = -1;
    GP_TRY(cli_port_choice(call, &end->port, error));
    GP_TRY(gp_query_quantity(&call->query, "gid-index", GP_WHOLE, 0, UINT8_MAX, &gid_index, error));
    GP_TRY(read_whole(call, "pkey-index", 0, UINT16_MAX, &end->port.pkey_index, error));
    GP_TRY(gp_query_quantity(&call->query, "cpu", GP_WHOLE, 0, CPU_SETSIZE - 1, &cpu, error));
    GP_TRY(gp_query_quantity(&call->query, "bind-numa", GP_WHOLE, 0,
                             gp_setting_describe(GP_SET_NUMA_NODE)->maximum, &numa_node, error));
    if (cpu >= 0 && numa_node >= 0)
        return GP_REFUSE(error, "--cpu and --bind-numa both say where to run; keep one");
    GP_TRY(gp_query_quantity(&call->query, "timeout", GP_SECONDS, 2, DAY_S,
                             &end->timeouts.timeout_s, error));
    end->port.gid_index = (int)gid_index;
    end->cpu = (int)cpu;
    end->numa_node = (int)numa_node;
    end->port.wants_roce_v1 =
        gp_is_asked(&call->query.settings, GP_SET_ROCE) &&
        strcmp(gp_settings_text(&call->query.settings, GP_SET_ROCE).text, "v1") == 0;
    return read_whole(call, "tcp-port", 1, UINT16_MAX, &end->tcp_port, error);
}

gp_status cli_measure_listen(const cli_call *call, size_t *runs, gp_error *error)
{
    gp_listener_options options = {.address = cli_value(call, "bind"),
                                   .allowed = cli_value(call, "allow"),
                                   .wait_s = INFINITY};
    GP_TRY(read_end_options(call, &options.end, error));
    GP_TRY(gp_query_quantity(&call->query, "wait", GP_SECONDS, 1, 365.0 * DAY_S, &options.wait_s,
                             error));
    raise_memlock_limit();
    const dispositions saved = catch_signals();
    const gp_status status = gp_listen(&options, runs, error);
    release_signals(&saved);
    return status;
}

static gp_status read_ordering(const cli_call *call, gp_verbs_connection *connection,
                               gp_error *error)
{
    const bool is_strict = cli_value(call, "strict-ordering");
    for (int end = 0; end < GP_ENDS; end++) {
        connection->keeps_order[end] =
            !gp_asked_at(&call->query.settings, GP_SET_RELAXED_ORDERING, end, !is_strict);
        if (is_strict && !connection->keeps_order[end])
            return GP_REFUSE(error, "--strict-ordering contradicts relaxed-ordering; keep one");
    }
    return GP_OK;
}

static gp_status read_client_options(const cli_call *call, gp_client_options *options,
                                     gp_error *error)
{
    gp_verbs_connection *connection = &options->connection;
    *connection = (gp_verbs_connection){.uses_cm = cli_value(call, "rdma-cm"),
                                        .uses_post_send = cli_value(call, "old-post-send"),
                                        .ack_timeout = ACK_TIMEOUT};
    options->asked = call->query.settings;
    options->quick = cli_value(call, "quick");
    GP_TRY(read_ordering(call, connection, error));
    GP_TRY(read_end_options(call, &options->end, error));
    GP_TRY(read_whole(call, "ack-timeout", 1, 31, &connection->ack_timeout, error));
    GP_TRY(read_whole(call, "service-level", 0, 15, &connection->service_level, error));
    GP_TRY(read_whole(call, "traffic-class", 0, UINT8_MAX, &connection->traffic_class, error));
    GP_TRY(read_whole(call, "repeats", 1, GP_MOST_REPEATS, &options->repeats, error));
    GP_TRY(gp_query_quantity(&call->query, "duration", GP_SECONDS, 0.01, 3600, &options->duration_s,
                             error));
    if (options->duration_s && gp_is_asked(&call->query.settings, GP_SET_ITERATIONS))
        return GP_REFUSE(error, "--duration and --iterations both set a run's length; keep one");
    if (gp_asked_at(&call->query.flags, GP_SET_RETRY_COUNT, GP_NEAR, GP_RETRIES) != GP_RETRIES)
        return GP_REFUSE(error, "measure's queue pairs always have a retry-count of %d",
                         GP_RETRIES);
    if (connection->uses_cm && (connection->service_level || options->end.port.gid_index >= 0 ||
                                options->end.port.wants_roce_v1 || options->end.port.pkey_index))
        return GP_REFUSE(error,
                         "with --rdma-cm the path record sets the service level, the GID and "
                         "the partition, so --service-level, --gid-index, --roce and "
                         "--pkey-index do not apply");
    gp_schedule schedule;
    return gp_schedule_make(&call->query.settings, NULL, options->quick, &schedule, error);
}

gp_status cli_take_ack_timeout(cli_call *call, gp_error *error)
{
    const char *text = cli_value(call, "ack-timeout");
    if (!text)
        return GP_OK;
    if (text[strspn(text, "0123456789")])
        return gp_settings_parse(&call->query.settings, GP_SET_ACK_TIMEOUT, text, GP_FROM_FLAG,
                                 error);
    uint32_t code = ACK_TIMEOUT;
    GP_TRY(read_whole(call, "ack-timeout", 1, 31, &code, error));
    gp_settings_put(&call->query.settings, GP_SET_ACK_TIMEOUT, gp_ack_timeout_s(code),
                    GP_FROM_FLAG);
    return GP_OK;
}

typedef struct row_keeper {
    const gp_measurements *table;
    const char *path; /* rewritten after each row, or NULL */
    size_t rows_saved;
} row_keeper;

static void print_counters(const gp_run *run)
{
    for (int end = GP_NEAR; end < GP_ENDS; end++) {
        const char *risen = gp_run_label(run, gp_counters_label(end));
        if (*risen && strcmp(risen, GP_COUNTERS_NONE) != 0)
            fprintf(stderr, "        counted %s: %s\n", end == GP_NEAR ? "here" : "at the peer",
                    risen);
    }
}

static gp_status keep_row(void *context, size_t number, size_t count, const char *run,
                          gp_error *error)
{
    row_keeper *keeper = context;
    const gp_measurements *table = keeper->table;
    const gp_measurement *row = &table->rows[table->row_count - 1];
    gp_status status = GP_OK;
    if (keeper->path && !(status = gp_measurements_save_csv(keeper->path, table, error)))
        keeper->rows_saved = table->row_count;
    fprintf(stderr, "[%2zu/%zu] %-50s %10s +-%.1f%%\n", number, count, run,
            gp_quantity_text(row->value, gp_metric_dimension(row->metric)).text, 100 * row->spread);
    print_counters(&table->runs[row->run]);
    return status;
}

gp_status cli_measure_peer(const cli_call *call, const char *host, const char *csv_path,
                           gp_measurements *table, gp_error *error)
{
    gp_client_options options = {.host = host};
    GP_TRY(read_client_options(call, &options, error));
    /* A pipe or a terminal cannot be rewritten, so it gets the table once, at the end. */
    const bool is_stream = csv_path && gp_destination_of(csv_path).is_stream;
    row_keeper keeper = {table, is_stream ? NULL : csv_path, 0};
    struct stat file; /* to try a named pipe would end its reader's input */
    if (csv_path && !(stat(csv_path, &file) == 0 && S_ISFIFO(file.st_mode)))
        GP_TRY(gp_output_check(csv_path, error));
    options.end.observer.context = &keeper;
    options.end.observer.measured = keep_row;

    raise_memlock_limit();
    const dispositions saved = catch_signals();
    const gp_status status = gp_measure(&options, table, error);
    release_signals(&saved);
    if (is_stream && table->row_count)
        GP_TRY(gp_measurements_save_csv(csv_path, table, error));
    if (status != GP_OK && keeper.rows_saved)
        fprintf(stderr, "goodput: finished rows kept in %s: %zu\n", csv_path, keeper.rows_saved);
    return status;
}
