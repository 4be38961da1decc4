#include <string.h>

#include "calibrate/verbs/probe.h"
#include "cli/inputs/measuring.h"
#include "cli/output/terminal.h"
#include "model/io/files.h"
#include "model/io/json.h"
#include "model/settings/scenario.h"
#include "sim/study/predict/predict.h"

static const cli_option OPTIONS[] = {
    CLI_PORT_OPTIONS,
    {"output", "FILE", "write the scenario there; absent: to standard output", false},
    {"bundle", "FILE",
     "write the evidence of all ports there, for a ticket or for explain; - is standard output",
     false},
    {0},
};

static void write_scenario(FILE *stream, const gp_verbs_node *node)
{
    fprintf(stream, "# %s%s, as 'goodput probe' found it.\n", gp_verbs_node_text(node).text,
            node->is_software ? " (software RoCE)" : "");
    if (gp_settings_has(&node->inventory, GP_SET_HCA_VLS))
        fputs("# hca-vls is what the adapter can do. The subnet manager may have set fewer:\n"
              "# see OperVLs in 'smpquery portinfo'.\n",
              stream);
    gp_scenario_write(stream, &node->inventory);
}

static gp_status print_json(const gp_verbs_node *node, const gp_warnings *warnings, gp_error *error)
{
    return cli_print_json(json_pack("{s:o, s:o, s:i, s:b, s:o, s:o}", "host",
                                    gp_json_text(node->host), "device", gp_json_text(node->device),
                                    "port", (int)node->port, "software", node->is_software,
                                    "settings", gp_json_given(&node->inventory), "warnings",
                                    gp_warnings_json(warnings)),
                          error);
}

static gp_status save_bundle(const cli_call *call, const gp_port_choice *choice, const char *path,
                             gp_error *error)
{
    if (call->json || cli_value(call, "output"))
        return GP_REFUSE(
            error, "--bundle writes only its own text; run probe again for --json or --output");
    const bool is_file = strcmp(path, "-") != 0;
    gp_output_file file = {.stream = stdout};
    gp_warnings warnings = {0};
    if (is_file)
        GP_TRY(gp_output_open(&file, path, error));
    const gp_status status =
        gp_probe_bundle(call->query.sources.catalogue, choice, file.stream, &warnings, error);
    cli_print_warnings(&warnings);
    if (!is_file)
        return status;
    if (status == GP_OK)
        return gp_output_commit(&file, error);
    gp_output_discard(&file);
    return status;
}

static gp_status run(cli_call *call, gp_error *error)
{
    gp_port_choice choice;
    gp_verbs_node node;
    gp_warnings warnings = {0};
    GP_TRY(cli_port_choice(call, &choice, error));
    if (cli_value(call, "bundle"))
        return save_bundle(call, &choice, cli_value(call, "bundle"), error);
    GP_TRY(gp_probe(call->query.sources.catalogue, &choice, &node, &warnings, error));
    cli_print_warnings(&warnings);

    const char *path = cli_output_path(call);
    if (path) {
        gp_output_file file;
        GP_TRY(gp_output_open(&file, path, error));
        write_scenario(file.stream, &node);
        GP_TRY(gp_output_commit(&file, error));
    } else if (!call->json) {
        write_scenario(stdout, &node);
    }
    return call->json ? print_json(&node, &warnings, error) : GP_OK;
}

const cli_command cli_probe_command = {
    .name = "probe",
    .rank = 70,
    .summary = "describe this node's adapter, port, slot and server as a scenario",
    .examples = "sudo goodput probe --output node.ini\n"
                "goodput predict --scenario node.ini\n"
                "# where several ports are up\n"
                "goodput probe --device mlx5_1\n"
                "# for a ticket\n"
                "sudo goodput probe --bundle node.txt\n",
    .description =
        "Reads the adapter, the port's link, MTU, virtual lanes and read depth, the narrowest PCIe "
        "link on the way to the root, MPS, MRRS and the NUMA node; and through hwloc the "
        "processor, the sockets, and where the other adapters and the GPUs are. It sends nothing "
        "and changes "
        "nothing. Only root can read MPS, MRRS and ACS; whatever could not be read is left out, "
        "with a "
        "warning.",
    .options = OPTIONS,
    .run = run,
};
