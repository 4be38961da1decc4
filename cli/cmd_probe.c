#include <string.h>

#include "calibrate/import/write.h"
#include "calibrate/verbs/probe.h"
#include "cli/measuring.h"
#include "cli/output.h"
#include "model/files.h"
#include "model/scenario.h"

static const cli_option OPTIONS[] = {
    CLI_PORT_OPTIONS,
    {"output", "FILE", "write the scenario there; absent: to standard output", false},
    {0},
};

static void write_scenario(FILE *stream, const gp_node *node)
{
    fprintf(stream, "# %s%s, as 'goodput probe' found it.\n", gp_node_text(node).text,
            node->is_software ? " (software RoCE)" : "");
    if (gp_settings_has(&node->inventory, GP_SET_VLS))
        fputs("# vls is what the port can do. The subnet manager may have set fewer:\n"
              "# see OperVLs in 'smpquery portinfo'.\n",
              stream);
    gp_scenario_write(stream, &node->inventory);
}

static gp_status print_json(const gp_node *node, const gp_warnings *warnings, gp_error *error)
{
    json_t *texts = json_array();
    for (size_t i = 0; i < warnings->count; i++)
        json_array_append_new(texts, gp_users_text_json(warnings->text[i]));
    return cli_print_json(json_pack("{s:o, s:o, s:i, s:b, s:o, s:o}", "host",
                                    gp_users_text_json(node->host), "device",
                                    gp_users_text_json(node->device), "port", (int)node->port,
                                    "software", node->is_software, "settings",
                                    gp_given_settings_json(&node->inventory), "warnings", texts),
                          error);
}

static gp_status run(cli_call *call, gp_error *error)
{
    gp_port_choice choice;
    gp_node node;
    gp_warnings warnings = {0};
    GP_TRY(cli_port_choice(call, &choice, error));
    GP_TRY(gp_probe(call->basis.catalogue, &choice, &node, &warnings, error));
    cli_print_warnings(&warnings);

    const char *path = cli_value(call, "output");
    if (path && strcmp(path, "-") != 0) {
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
    .summary = "describe this node's adapter, port and slot as a scenario",
    .examples = "sudo goodput probe --output node.ini\n"
                "goodput predict --scenario node.ini\n"
                "# where several ports are up\n"
                "goodput probe --device mlx5_1\n",
    .description =
        "Reads the adapter, the port's link, MTU, virtual lanes and read depth, the narrowest PCIe "
        "link on the way to the root, MPS, MRRS and the NUMA node. It sends nothing and changes "
        "nothing. Only root can read MPS and MRRS; whatever could not be read is left out, with a "
        "warning.",
    .options = OPTIONS,
    .run = run,
};
