#include "sim/present/text/fleet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/cluster/names.h"
#include "model/text/host_list.h"
#include "model/workload/benchmark.h"

enum { MEMBER_LETTERS = 40 };

static const struct {
    const char *name, *words;
} REASONS[GP_REMARK_REASONS] = {
    [GP_PASSED_RETEST] = {"retest", "passed on a retest"},
    [GP_HINT] = {"hint", "the logs suggest a fault"},
    [GP_DIFFERS] = {"differs", "the inventory differs from the majority's"},
    [GP_NOT_MODELLED] = {"set-up", "the set-up as described cannot give these runs"},
    [GP_SLOW_FOR_ASSUMED_LINK] = {"assumed-link", "slow for the assumed link; give --link"},
    [GP_IN_SLOWER_CLUSTER] = {"slower-cluster", "in the slower cluster: older hardware, or faulty"},
    [GP_BEHIND_SLOW_PATH] = {"slow-path", "measured only over a slow path"},
    [GP_PATH_IN_DOUBT] = {"path-in-doubt", "slow, but a leaf's uplink could be the cause"},
    [GP_ONLY_WITH_FAULTY] = {"faulty-partner", "measured only against a faulty node"},
    [GP_UNSTEADY] = {"unsteady", "fast in some repeats and slow in others"},
    [GP_UNTOLD] = {"slow-partners", "slow, and the runs cannot tell which end is at fault"},
    [GP_UNTOLD_SERVER] = {"common-end", "in every slow run, and so the likeliest cause"},
    [GP_NOT_IN_TEST] = {"not-measured", "a port or a test that the others have is missing"},
    [GP_NO_OWN_LOG] = {"no-own-log", "its own log is missing, and most nodes have one"},
    [GP_ONLY_LOOPBACK] = {"loopback", "measured only against itself"},
    [GP_CUT_SHORT] = {"cut-short", "a run stopped before its end"},
    [GP_RUN_FAILED] = {"failed-run", "a run crashed, or its log is empty or unreadable"},
    [GP_ABSENT] = {"no-run", "no log has a result"},
    [GP_SLOW_THROUGHOUT] = {"slow-throughout", "as slow as its peers, and all are below the model"},
    [GP_SLOW_ONE_WAY] = {"slow-one-way", "slow in one direction"},
    [GP_SLOW] = {"slow", "slower than its peers"},
    [GP_DOWN_ALONE] = {"port-down", "a port is down that is up on the others"},
    [GP_SLOW_CABLE] = {"slow-cable", "the topology shows that its cable trained low"},
    [GP_BELOW_LIKE_CARDS] = {"below-like-cards", "a link or slot is slower than on like cards"},
    [GP_SHOWN_FAULT] = {"inventory", "the inventory shows a fault"},
};

const char *gp_node_status_name(gp_node_status status)
{
    static const char *const NAMES[GP_NODE_STATUSES] = {"pass", "suspect", "no-result", "fail"};
    return NAMES[status];
}

const char *gp_remark_name(gp_remark_reason reason)
{
    return REASONS[reason].name;
}

const char *gp_reason_words(gp_remark_reason reason)
{
    return REASONS[reason].words;
}

const char *gp_kind_name_or_empty(gp_fault_kind kind)
{
    return kind == GP_FAULT_KINDS ? "" : gp_fault_kind_name(kind);
}

static const char *counted(gp_strings *pool, size_t count, const char *one, const char *several)
{
    return count ? gp_string(pool, "%zu %s", count, count == 1 ? one : several) : "";
}

const char *gp_acceptance_headline(gp_strings *pool, const gp_acceptance *acceptance)
{
    const size_t *counts = acceptance->counts, nodes = acceptance->fleet->host_count;
    const char *all =
        nodes == 1 ? "the one node passes" : gp_string(pool, "all %zu nodes pass", nodes);
    if (gp_is_accepted(acceptance))
        return gp_string(pool, "Accepted: %s.", all);
    if (counts[GP_NODE_PASSES] == nodes)
        return gp_string(pool, "Not accepted: %s, but %s.", all,
                         acceptance->path_count ? "a path between them is slow"
                                                : "some of the input could not be used");
    const char *parts[] = {
        counted(pool, counts[GP_NODE_PASSES], "passes", "pass"),
        counted(pool, counts[GP_NODE_FAILS], "fails", "fail"),
        counted(pool, counts[GP_NODE_SUSPECT], "is suspect", "are suspect"),
        counted(pool, counts[GP_NODE_NO_RESULT], "has no result", "have no result")};
    const char *list = "", *last = "";
    for (size_t i = 0; i < GP_COUNT(parts); i++) {
        if (*parts[i]) {
            list = gp_join(pool, list, ", ", last);
            last = parts[i];
        }
    }
    return gp_string(pool, "Not accepted: of %s, %s.", counted(pool, nodes, "node", "nodes"),
                     gp_join(pool, list, " and ", last));
}

const char *gp_names_text(gp_strings *pool, const char *const *names, size_t count,
                          size_t most_letters)
{
    enum { REST_LETTERS = sizeof " and 1000 more" };
    for (size_t shown = count;; shown -= 1 + shown / 8) {
        char *folded = gp_host_list_fold(names, shown);
        pool->has_failed |= !folded;
        const bool fits = !folded || !most_letters || shown <= 1 ||
                          strlen(folded) + (shown < count ? REST_LETTERS : 0) <= most_letters;
        const char *text = fits && folded ? gp_string(pool, "%s", folded) : "";
        free(folded);
        if (fits)
            return shown < count ? gp_string(pool, "%s and %zu more", text, count - shown) : text;
    }
}

const char *gp_nodes_text(gp_strings *pool, const gp_acceptance *acceptance,
                          gp_node_filter *is_chosen, const void *context, size_t most_letters)
{
    const gp_fleet *fleet = acceptance->fleet;
    const char **names = (const char **)calloc(fleet->host_count + 1, sizeof *names);
    size_t count = 0;
    pool->has_failed |= !names;
    for (size_t host = 0; names && host < fleet->host_count; host++)
        if (is_chosen(&acceptance->nodes[host], context))
            names[count++] = fleet->hosts[host].name;
    const char *text = gp_names_text(pool, names, count, most_letters);
    free((void *)names);
    return text;
}

static bool has_status(const gp_node_verdict *node, const void *statuses)
{
    return *(const unsigned *)statuses >> node->status & 1;
}

const char *gp_status_nodes_text(gp_strings *pool, const gp_acceptance *acceptance,
                                 unsigned statuses, size_t most_letters)
{
    return gp_nodes_text(pool, acceptance, has_status, &statuses, most_letters);
}

static gp_text figure_text(const gp_acceptance *acceptance, const gp_measurement *row, double value)
{
    if (row->metric == GP_GOODPUT && gp_names_collective(&gp_row_run(acceptance, row)->settings))
        return gp_text_of("%s GB/s", gp_figures_text(value / 8e9, 3).text);
    return gp_quantity_text(value, gp_metric_dimension(row->metric));
}

gp_text gp_row_figure_text(const gp_acceptance *acceptance, const gp_measurement *row)
{
    return figure_text(acceptance, row, row->value);
}

static const char *host_name(const gp_acceptance *acceptance, uint32_t host)
{
    return acceptance->fleet->hosts[host].name;
}

const char *gp_sample_ends_text(gp_strings *pool, const gp_acceptance *acceptance,
                                const gp_sample *sample)
{
    const char **names = (const char **)calloc(sample->end_count + 1, sizeof *names);
    pool->has_failed |= !names;
    if (!names)
        return "";
    for (size_t end = 0; end < sample->end_count; end++)
        names[end] = host_name(acceptance, gp_sample_end(acceptance, sample, end)->host);
    const char *text = sample->end_count == GP_ENDS
                           ? gp_string(pool, "%s -> %s", names[GP_NEAR], names[GP_PEER])
                           : gp_names_text(pool, names, sample->end_count, MEMBER_LETTERS);
    free((void *)names);
    return text;
}

static const char *shortfall_words(gp_strings *pool, const gp_acceptance *acceptance,
                                   const gp_sample *sample)
{
    const gp_measurement *row = sample->is_unsteady ? sample->slowest : sample->row;
    if (gp_row_run(acceptance, row)->flags & GP_RUN_WRONG_RESULTS)
        return "wrong results";
    const double share = fabs(row->value / acceptance->groups[sample->group].yardstick - 1);
    return gp_string(pool, "%s, %.*f%% %s its peers", gp_row_figure_text(acceptance, row).text,
                     share < 0.0995, 100 * share, row->metric == GP_LATENCY ? "above" : "below");
}

static const char *partner_words(gp_strings *pool, const gp_acceptance *acceptance,
                                 const gp_remark *remark)
{
    const gp_sample *sample = remark->sample;
    if (sample->end_count != GP_ENDS)
        return gp_sample_ends_text(pool, acceptance, sample);
    const bool is_client = gp_sample_end(acceptance, sample, GP_NEAR)->host == remark->host;
    return host_name(acceptance, gp_sample_end(acceptance, sample, is_client)->host);
}

static const char *difference_words(gp_strings *pool, const gp_acceptance *acceptance,
                                    const gp_remark *remark)
{
    if (remark->actual_name && *remark->actual_name)
        return gp_string(pool, "%s is %s, where most have %s",
                         remark->setting == GP_SET_HCA ? "the adapter" : "the firmware",
                         remark->actual_name, remark->usual_name);
    gp_settings values = {0};
    gp_settings_put(&values, remark->setting, remark->actual, GP_FROM_INVENTORY);
    const gp_text actual = gp_settings_text(&values, remark->setting);
    gp_settings_put(&values, remark->setting, remark->usual, GP_FROM_INVENTORY);
    const char *whose = remark->reason == GP_DIFFERS      ? "most have"
                        : remark->reason == GP_SLOW_CABLE ? "the topology's others have"
                        : gp_settings_has(acceptance->given, remark->setting) ? "it should be"
                                                                              : "like cards have";
    return gp_string(pool, "%s is %s, where %s %s", gp_setting_name(remark->setting).text,
                     actual.text, whose, gp_settings_text(&values, remark->setting).text);
}

static const char *absence_words(gp_strings *pool, gp_absence absence, const char *reason)
{
    static const char *const WORDS[] = {
        [GP_HAS_RUN] = "its only runs gave no usable figure",
        [GP_LOG_MISSING] = "there is no log of it",
        [GP_LOG_HAS_NO_RUN] = "there is an inventory, but no run",
        [GP_LOG_EMPTY] = "the log is empty",
        [GP_LOG_UNREADABLE] = "the log cannot be read",
        [GP_LOG_CRASHED] = "the run failed",
    };
    return gp_join(pool, WORDS[absence], ": ", absence == GP_LOG_EMPTY ? "" : reason);
}

static const char *sample_words(gp_strings *pool, const gp_acceptance *acceptance,
                                const gp_remark *remark)
{
    const gp_sample *sample = remark->sample;
    const char *shortfall =
        sample->is_slow ? shortfall_words(pool, acceptance, sample)
                        : gp_string(pool, "%s", gp_row_figure_text(acceptance, sample->row).text);
    const char *partner = partner_words(pool, acceptance, remark);
    switch (remark->reason) {
    case GP_PASSED_RETEST:
        return gp_string(pool, "%s on a retest, after %s", shortfall,
                         gp_row_figure_text(acceptance, sample->replaced).text);
    case GP_SLOW:
        return shortfall;
    case GP_SLOW_ONE_WAY:
        return gp_string(
            pool, "%s, but only as the %s", shortfall,
            gp_sample_end(acceptance, sample, GP_NEAR)->host == remark->host ? "client" : "server");
    case GP_UNSTEADY:
        return gp_string(pool, "%s, but %s in another repeat", shortfall,
                         gp_row_figure_text(acceptance, sample->row).text);
    case GP_UNTOLD:
        return gp_string(pool, "%s with %s; %s may be at fault",
                         gp_row_figure_text(acceptance, sample->row).text, partner,
                         sample->end_count > GP_ENDS ? "any" : "either");
    case GP_ONLY_WITH_FAULTY:
        return sample->end_count == GP_ENDS
                   ? gp_string(pool, "measured only against %s, which is at fault", partner)
                   : REASONS[remark->reason].words;
    default:
        return gp_string(pool, "%s; %s", gp_row_figure_text(acceptance, sample->row).text,
                         REASONS[remark->reason].words);
    }
}

static const char *unnamed_words(gp_strings *pool, const gp_acceptance *acceptance,
                                 const gp_remark *remark)
{
    const gp_fleet_host *host = &acceptance->fleet->hosts[remark->host];
    if (remark->sample)
        return sample_words(pool, acceptance, remark);
    if (remark->reason == GP_PASSED_RETEST)
        return "a run that failed gave a figure on a retest";
    if (remark->failure)
        return absence_words(pool, remark->failure->kind, remark->failure->text);
    switch (remark->reason) {
    case GP_DIFFERS:
    case GP_SLOW_CABLE:
    case GP_BELOW_LIKE_CARDS:
        return difference_words(pool, acceptance, remark);
    case GP_ABSENT:
        return absence_words(pool, host->absence, host->reason);
    case GP_NOT_IN_TEST:
        return gp_string(pool, "no result of %s, which most nodes have",
                         gp_test_name(pool, acceptance, remark->row));
    case GP_CUT_SHORT:
        return gp_string(pool, "%s is the last result of a run that stopped early",
                         gp_test_name(pool, acceptance, remark->row));
    case GP_DOWN_ALONE:
        return "the port is down, and is up on most nodes";
    default:
        return REASONS[remark->reason].words;
    }
}

const char *gp_remark_words(gp_strings *pool, const gp_acceptance *acceptance,
                            const gp_remark *remark)
{
    const char *words =
        remark->finding ? remark->finding->text : unnamed_words(pool, acceptance, remark);
    return strstr(words, remark->port) ? words : gp_join(pool, remark->port, ": ", words);
}

gp_source gp_row_source(const gp_acceptance *acceptance, const gp_measurement *row)
{
    const char *file = gp_row_run(acceptance, row)->file;
    return (gp_source){.file = file ? file : "", .line = row->line};
}

/* A port's own listing says nothing of its slot. */
static gp_source port_source(const gp_fleet_host *host, const gp_remark *remark)
{
    const gp_fleet_port *port =
        host->port_count == 1 ? host->ports : gp_fleet_port_named(host, remark->port);
    const bool is_listed = remark->reason == GP_DOWN_ALONE || remark->setting <= GP_SET_HCA ||
                           remark->setting == GP_SETTING_COUNT;
    return port && port->source.file && is_listed ? port->source : (gp_source){.file = ""};
}

gp_source gp_remark_source(const gp_acceptance *acceptance, const gp_remark *remark)
{
    const gp_sample *sample = remark->sample;
    const gp_fleet_host *host = &acceptance->fleet->hosts[remark->host];
    if (remark->finding || remark->failure)
        return remark->finding ? remark->finding->source : remark->failure->source;
    if (remark->reason == GP_NOT_IN_TEST || remark->reason == GP_SLOW_CABLE)
        return (gp_source){.file = ""};
    if (sample || remark->row)
        return gp_row_source(acceptance, !sample               ? remark->row
                                         : sample->is_unsteady ? sample->slowest
                                                               : sample->row);
    return remark->reason == GP_ABSENT || !host->port_count ? host->source
                                                            : port_source(host, remark);
}

const char *gp_source_text(gp_strings *pool, gp_source source)
{
    return source.line ? gp_string(pool, "%s:%zu", source.file, source.line) : source.file;
}

const char *gp_test_name(gp_strings *pool, const gp_acceptance *acceptance,
                         const gp_measurement *row)
{
    const gp_settings *settings = &gp_row_run(acceptance, row)->settings;
    const double *number = settings->number;
    const char *name = gp_settings_name(settings, GP_SET_BENCHMARK);
    name = gp_join(pool, *name ? name : "a benchmark", " at ",
                   row->size_bytes > 0 ? gp_bytes_text(row->size_bytes).text : "");
    name = gp_join(pool, name, ", ", number[GP_SET_BIDIRECTIONAL] > 0 ? "both ways" : "");
    name = gp_join(pool, name, ", ",
                   number[GP_SET_QPS] > 1 ? gp_string(pool, "%.0f QPs", number[GP_SET_QPS]) : "");
    if (gp_names_collective(settings))
        return gp_join(pool, name, ", ",
                       counted(pool, (size_t)number[GP_SET_NODES], "node", "nodes"));
    return gp_join(pool, name, ", ", number[GP_SET_MEMORY] == GP_GPU_MEMORY ? "GPU memory" : "");
}

static const char *hardware_words(gp_strings *pool, const gp_hardware *kind)
{
    gp_settings slot = {0};
    if (kind->pcie > 0)
        gp_settings_put(&slot, GP_SET_PCIE, kind->pcie, GP_FROM_INVENTORY);
    const gp_text link = kind->link > 0 ? gp_link_text(gp_link_decode(kind->link)) : (gp_text){""};
    const gp_text pcie = gp_settings_text(&slot, GP_SET_PCIE);
    const char *const parts[] = {kind->label, kind->hca,  link.text,
                                 pcie.text,   kind->host, kind->gpu};
    const char *words = "";
    for (size_t i = 0; i < GP_COUNT(parts); i++)
        words = gp_join(pool, words, ", ", parts[i]);
    return words;
}

const char *gp_group_name(gp_strings *pool, const gp_acceptance *acceptance,
                          const gp_peer_group *group)
{
    const char *kinds = hardware_words(pool, &acceptance->hardware[group->hardware[0]]);
    if (group->hardware[1] != group->hardware[0])
        kinds = gp_join(pool, kinds, " with ",
                        hardware_words(pool, &acceptance->hardware[group->hardware[1]]));
    return gp_join(pool, gp_test_name(pool, acceptance, group->typical->row), " on ", kinds);
}

static const char *model_words(gp_strings *pool, const gp_acceptance *acceptance,
                               const gp_peer_group *group)
{
    const gp_measurement *row = group->typical->row;
    if (group->verdict == GP_MODEL_ABSENT)
        return gp_row_run(acceptance, row)->flags & GP_RUN_SOFTWARE_ROCE
                   ? "Soft-RoCE has no model, so only peers are compared."
                   : "This test is not modelled, so only peers are compared.";
    if (group->verdict == GP_MODEL_REFUSES)
        return gp_string(pool, "The model refuses the set-up: %s.", group->refusal.message);
    const gp_text expected = figure_text(acceptance, row, group->expected.value);
    const double share = row->metric == GP_LATENCY ? group->expected.value / group->yardstick
                                                   : group->yardstick / group->expected.value;
    const char *words =
        group->verdict == GP_MODEL_AGREES && share < 1 - acceptance->tolerance
            ? gp_string(pool, "The model gives %s; they are %.0f%% slower, but within its range.",
                        expected.text, 100 * (1 - share))
        : group->verdict == GP_MODEL_AGREES
            ? gp_string(pool, "The model agrees, with %s.", expected.text)
        : group->verdict == GP_MODEL_SLOWER
            ? gp_string(pool, "The set-up as described gives only %s; correct it.", expected.text)
            : gp_string(pool, "The model gives %s, so %s%s%s.", expected.text,
                        group->sample_count == 1 ? "it is slow" : "they are slow throughout",
                        group->kind == GP_FAULT_KINDS ? "" : "; the likeliest cause is ",
                        gp_kind_name_or_empty(group->kind));
    if (!group->is_link_assumed)
        return words;
    return gp_string(pool,
                     "%s No log names the link, so %s was assumed; without --link, a fleet on "
                     "too slow a link can pass.",
                     words, gp_link_text(group->link).text);
}

const char *gp_group_words(gp_strings *pool, const gp_acceptance *acceptance,
                           const gp_peer_group *group)
{
    const gp_measurement *row = group->typical->row;
    const char *words = group->sample_count == 1
                            ? gp_string(pool, "one run, of %s, with no peers.",
                                        figure_text(acceptance, row, group->median).text)
                            : gp_string(pool, "%zu runs, with a median of %s.", group->sample_count,
                                        figure_text(acceptance, row, group->median).text);
    if (group->slower_cluster > 0)
        words = gp_string(pool,
                          "%s They fall into two clusters, at %s and %s, and nothing says "
                          "whether the hardware differs.",
                          words, figure_text(acceptance, row, group->yardstick).text,
                          figure_text(acceptance, row, group->slower_cluster).text);
    else if (group->yardstick != group->median)
        words = gp_string(pool, "%s Most are slow, so they are held to the faster ones' %s.", words,
                          figure_text(acceptance, row, group->yardstick).text);
    if (group->allowance > acceptance->tolerance)
        words = gp_string(
            pool, "%s This figure is noisy, so it may be %.0f%% worse.", words,
            100 * (row->metric == GP_LATENCY ? 1 / (1 - group->allowance) - 1 : group->allowance));
    return gp_join(pool, words, " ", model_words(pool, acceptance, group));
}

const char *gp_path_name(gp_strings *pool, const gp_acceptance *acceptance,
                         const gp_path_fault *fault)
{
    const gp_cluster *topology = acceptance->topology;
    return fault->place == GP_PATH_UNKNOWN ? ""
           : fault->place == GP_PATH_CABLE
               ? gp_string(pool, "%s - %s", gp_port_name(topology, 2 * fault->index).text,
                           gp_port_name(topology, 2 * fault->index + 1).text)
               : topology->devices[fault->index].name;
}

static const char *path_evidence(gp_strings *pool, const gp_acceptance *acceptance,
                                 const gp_path_fault *fault)
{
    if (!fault->slow_count)
        return "";
    return gp_string(
        pool, "%s, such as %s at %s",
        fault->good_count ? gp_string(pool, "%zu of %zu runs are slow", fault->slow_count,
                                      fault->slow_count + fault->good_count)
                          : counted(pool, fault->slow_count, "run is slow", "runs are slow"),
        gp_sample_ends_text(pool, acceptance, fault->sample),
        gp_row_figure_text(acceptance,
                           fault->sample->is_unsteady ? fault->sample->slowest : fault->sample->row)
            .text);
}

static bool is_at_slow_path(const gp_node_verdict *node, const void *context)
{
    (void)context;
    return node->is_at_slow_path;
}

static const char *common_nodes_words(gp_strings *pool, const gp_acceptance *acceptance)
{
    const char *names = gp_nodes_text(pool, acceptance, is_at_slow_path, NULL, MEMBER_LETTERS);
    return *names ? gp_string(pool, " Each has one end in %s.", names) : "";
}

const char *gp_path_words(gp_strings *pool, const gp_acceptance *acceptance,
                          const gp_path_fault *fault)
{
    const gp_cluster *topology = acceptance->topology;
    const char *name = gp_path_name(pool, acceptance, fault);
    const char *evidence = path_evidence(pool, acceptance, fault);
    switch (fault->place) {
    case GP_PATH_UNKNOWN:
        return gp_string(pool, "Between nodes that do well in other runs, %s.%s %s", evidence,
                         common_nodes_words(pool, acceptance),
                         topology ? "No one cable or switch accounts for that."
                                  : "Give --topology to find the cable or switch.");
    case GP_PATH_CABLE:
        if (!fault->should_be.width)
            return gp_string(pool, "The cable %s, if the routes are the model's: %s.", name,
                             evidence);
        return gp_string(pool, "The cable %s trained at %s, not %s%s%s.", name,
                         gp_link_text(topology->cables[fault->index].link).text,
                         gp_link_text(fault->should_be).text, *evidence ? ": " : "", evidence);
    case GP_PATH_UPLINKS:
        return gp_string(
            pool, "%s of %s: %s.", fault->good_count ? "An uplink" : "The uplinks",
            gp_join(pool, name, " or of ",
                    fault->or_leaf == GP_NO_INDEX ? "" : topology->devices[fault->or_leaf].name),
            evidence);
    default:
        return gp_string(pool, "The switch %s: %s.", name, evidence);
    }
}

const char *gp_next_pair_words(gp_strings *pool, const gp_acceptance *acceptance,
                               const gp_next_pair *pair)
{
    return gp_string(pool, "%s with %s%s%s", host_name(acceptance, pair->hosts[GP_NEAR]),
                     host_name(acceptance, pair->hosts[GP_PEER]), *pair->port ? " on " : "",
                     pair->port);
}

const char *gp_loose_words(gp_strings *pool, const gp_finding *finding)
{
    return gp_join(pool, gp_source_text(pool, finding->source), ": ", finding->text);
}
