#include "calibrate/import/result/write.h"
#include "cli/inputs/measuring.h"
#include "cli/output/terminal.h"

static const cli_option OPTIONS[] = {
    {"listen", NULL, "be the far end: serve one client, and exit", false},
    {"bind", "ADDRESS", "listen on this address only; absent: on all", false},
    {"allow", "HOST", "serve only this host, and turn others away", false},
    {"wait", "TIME", "give up if no client has come by then; absent: never", false},
    {"output", "FILE", "write the CSV there, after every run; absent: to standard output", false},
    CLI_MEASURING_OPTIONS,
    {0},
};

static const char *const FOR_LISTENER[] = {"bind", "allow", "wait"};
static const char *const FOR_CLIENT[] = {
    "output",      "rdma-cm",       "quick",         "duration",        "repeats",
    "ack-timeout", "service-level", "traffic-class", "strict-ordering", "old-post-send"};

static gp_status refuse_any(const cli_call *call, const char *const *names, size_t count,
                            const char *owner, gp_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (cli_value(call, names[i]))
            return GP_REFUSE(error, "--%s belongs at the other end, with '%s'", names[i], owner);
    return GP_OK;
}

/* Those that would change this end's ports or memory are refused, lest they seem to have. */
static gp_status check_listener_settings(const cli_call *call, gp_error *error)
{
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++) {
        if (!gp_settings_has(&call->query.flags, setting) || setting == GP_SET_ROCE)
            continue;
        const gp_setting near = gp_setting_at(setting, GP_NEAR);
        if (near == GP_SET_PROCESSES ||
            (near >= GP_SET_ADAPTERS && near <= GP_SET_RELAXED_ORDERING))
            return GP_REFUSE(error, "--%s belongs at the other end, with 'goodput measure HOST'",
                             gp_setting_name(setting).text);
        cli_print_warning("the client chooses the runs, so --%s is ignored here",
                          gp_setting_name(setting).text);
    }
    return GP_OK;
}

static gp_status listen_once(const cli_call *call, gp_error *error)
{
    if (call->query.operand_count)
        return GP_REFUSE(error, "--listen takes no host; to listen on one address, give --bind");
    GP_TRY(refuse_any(call, FOR_CLIENT, GP_COUNT(FOR_CLIENT), "goodput measure HOST", error));
    GP_TRY(check_listener_settings(call, error));
    size_t runs;
    GP_TRY(cli_measure_listen(call, &runs, error));
    if (call->json)
        return cli_print_json(json_pack("{s:[], s:I}", "measurements", "runs", (json_int_t)runs),
                              error);
    printf("Served %zu run%s.\n", runs, runs == 1 ? "" : "s");
    return GP_OK;
}

static gp_status print_table(const cli_call *call, const gp_measurements *table, const char *path,
                             bool is_complete, gp_error *error)
{
    if (call->json)
        return cli_print_json(json_pack("{s:o, s:b}", "measurements", gp_measurements_json(table),
                                        "complete", is_complete),
                              error);
    if (!path)
        return gp_measurements_write_csv(stdout, table, error);
    if (is_complete)
        fprintf(stderr, "goodput: wrote %zu row%s to %s\n", table->row_count,
                table->row_count == 1 ? "" : "s", path);
    return GP_OK;
}

static gp_status run(cli_call *call, gp_error *error)
{
    if (cli_value(call, "listen"))
        return listen_once(call, error);
    if (!call->query.operand_count)
        return GP_REFUSE(error, "start 'goodput measure --listen' on one node, and name that node "
                                "on the other: 'goodput measure node1'");
    GP_TRY(
        refuse_any(call, FOR_LISTENER, GP_COUNT(FOR_LISTENER), "goodput measure --listen", error));
    const char *path = cli_output_path(call);
    gp_measurements table = {0};
    gp_status status = cli_measure_peer(call, call->query.operands[0], path, &table, error);
    if (status == GP_OK)
        status = print_table(call, &table, path, true, error);
    else if (table.row_count)
        print_table(call, &table, path, false, NULL);
    gp_measurements_free(&table);
    return status;
}

const cli_command cli_measure_command = {
    .name = "measure",
    .rank = 80,
    .summary = "benchmark two nodes with real verbs",
    .operands = "[HOST]",
    .most_operands = 1,
    .examples = "# on node1\n"
                "goodput measure --listen\n"
                "# on node2: the whole plan, in about a minute\n"
                "goodput measure node1 --output run.csv\n"
                "# or one run, connected as rdma_cm applications are\n"
                "goodput measure node1 --benchmark ib_read_bw --size 64K --rdma-cm\n"
                "# or two adapters from two cores, with the buffers on the other socket\n"
                "goodput measure node1 --adapters 2 --processes 2 --placement SYS\n",
    .description =
        "Times RDMA writes, reads, sends and atomics over sizes, MTUs, queue pairs and read depths "
        "that tell the model's parameters apart. Each row names the perftest benchmark that counts "
        "in the same way, and holds both nodes' inventories, for 'goodput calibrate' and "
        "'goodput explain'.\n"
        "A setting of the run replaces that of every run in the plan, and a benchmark with a size "
        "is one run. --processes, --adapters, --ports and --placement hold at both ends, and with "
        "several "
        "processes or ports only bandwidth is measured. Settings that cannot be probed, such as "
        "--cable, are recorded with the rows. "
        "Rows that have finished are kept if either end fails or is interrupted.",
    .options = OPTIONS,
    .main_settings =
        "benchmark size mtu qps processes bidirectional iterations cable adapters ports placement",
    .takes_settings = true,
    .run = run,
};
