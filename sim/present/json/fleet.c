#include "sim/present/json/fleet.h"

#include <errno.h>
#include <string.h>

#include "sim/present/json/prediction.h"
#include "sim/present/text/fleet.h"

const char *gp_change_name(gp_change_kind kind)
{
    static const char *const NAMES[GP_CHANGE_KINDS] = {"worse", "better", "new", "gone"};
    return NAMES[kind];
}

static json_t *source_json(gp_source source)
{
    return json_pack("{s:o, s:o}", "file", gp_json_text_or_null(source.file), "line",
                     source.line ? json_integer((json_int_t)source.line) : json_null());
}

static json_t *test_json(const gp_acceptance *acceptance, const gp_measurement *row)
{
    const gp_settings *settings = &gp_row_run(acceptance, row)->settings;
    const double *number = settings->number;
    return json_pack(
        "{s:o, s:I, s:b, s:i, s:i, s:b, s:s}", "benchmark",
        gp_json_text_or_null(gp_settings_name(settings, GP_SET_BENCHMARK)), "size_bytes",
        (json_int_t)row->size_bytes, "bidirectional", number[GP_SET_BIDIRECTIONAL] > 0, "qps",
        number[GP_SET_QPS] > 1 ? (int)number[GP_SET_QPS] : 1, "nodes", (int)number[GP_SET_NODES],
        "gpu_memory", number[GP_SET_MEMORY] == GP_GPU_MEMORY, "metric", gp_metric_key(row->metric));
}

static json_t *node_json(gp_strings *pool, const gp_acceptance *acceptance, size_t host)
{
    const gp_node_verdict *node = &acceptance->nodes[host];
    json_t *figures = json_array(), *remarks = json_array();
    for (const gp_node_figure *at = node->figures; at; at = at->next)
        figures = gp_json_append(
            figures, json_pack("{s:i, s:o, s:f, s:f}", "group", (int)at->sample->group, "port",
                               gp_json_text_or_null(at->port->name), "value",
                               at->sample->row->value, "share_of_peers", at->sample->ratio));
    for (size_t i = 0; i < node->remark_count; i++) {
        const gp_remark *remark = &node->remarks[i];
        remarks = gp_json_append(
            remarks, gp_json_merge(
                         json_pack("{s:s, s:o, s:o, s:o}", "reason", gp_remark_name(remark->reason),
                                   "port", gp_json_text_or_null(remark->port), "kind",
                                   gp_json_text_or_null(gp_kind_name_or_empty(remark->kind)),
                                   "text", gp_json_text(gp_remark_words(pool, acceptance, remark))),
                         source_json(gp_remark_source(acceptance, remark))));
    }
    return json_pack("{s:o, s:s, s:o, s:o, s:o}", "name",
                     gp_json_text(acceptance->fleet->hosts[host].name), "status",
                     gp_node_status_name(node->status), "kind",
                     gp_json_text_or_null(gp_kind_name_or_empty(node->kind)), "figures", figures,
                     "evidence", remarks);
}

static json_t *group_json(gp_strings *pool, const gp_acceptance *acceptance,
                          const gp_peer_group *group)
{
    static const char *const VERDICTS[] = {"as-expected", "slow", "impossible", "refused", "none"};
    const bool is_modelled = group->verdict < GP_MODEL_REFUSES;
    return json_pack(
        "{s:o, s:o, s:I, s:I, s:f, s:f, s:f, s:o, s:s, s:o, s:o, s:b, s:o}", "name",
        gp_json_text(gp_group_name(pool, acceptance, group)), "test",
        test_json(acceptance, group->typical->row), "runs", (json_int_t)group->sample_count,
        "slow_runs", (json_int_t)group->slow_count, "median", group->median, "yardstick",
        group->yardstick, "tolerance", group->allowance, "slower_cluster",
        group->slower_cluster > 0 ? json_real(group->slower_cluster) : json_null(), "model",
        VERDICTS[group->verdict], "expected",
        is_modelled ? json_real(group->expected.value) : json_null(), "link",
        is_modelled ? json_string(gp_link_text(group->link).text) : json_null(), "link_assumed",
        group->is_link_assumed, "text", gp_json_text(gp_group_words(pool, acceptance, group)));
}

static json_t *path_json(gp_strings *pool, const gp_acceptance *acceptance,
                         const gp_path_fault *fault)
{
    static const char *const PLACES[] = {"cable", "uplinks", "switch", "unknown"};
    json_t *runs = json_array();
    for (size_t i = 0; fault->slow_count && i < acceptance->sample_count; i++) {
        const gp_sample *sample = &acceptance->samples[i];
        if (sample->path == (size_t)(fault - acceptance->paths))
            runs = gp_json_append(
                runs,
                gp_json_merge(json_pack("{s:o, s:f}", "ends",
                                        gp_json_text(gp_sample_ends_text(pool, acceptance, sample)),
                                        "share_of_peers", sample->ratio),
                              source_json(gp_row_source(acceptance, sample->row))));
    }
    return json_pack("{s:s, s:o, s:o, s:o}", "place", PLACES[fault->place], "name",
                     gp_json_text_or_null(gp_path_name(pool, acceptance, fault)), "text",
                     gp_json_text(gp_path_words(pool, acceptance, fault)), "slow_runs", runs);
}

static json_t *pair_json(const gp_acceptance *acceptance, const gp_next_pair *pair)
{
    const gp_fleet_host *hosts = acceptance->fleet->hosts;
    return json_pack("{s:o, s:o, s:o, s:i}", "node", gp_json_text(hosts[pair->hosts[GP_NEAR]].name),
                     "peer-node", gp_json_text(hosts[pair->hosts[GP_PEER]].name), "port",
                     gp_json_text_or_null(pair->port), "group", (int)pair->sample->group);
}

static json_t *changes_json(const gp_fleet_changes *changes)
{
    json_t *all = json_object();
    for (gp_change_kind kind = 0; kind < GP_CHANGE_KINDS; kind++) {
        json_t *names = json_array();
        for (size_t i = 0; i < changes->names[kind].count; i++)
            names = gp_json_append(names, gp_json_text(changes->names[kind].items[i]));
        all = gp_json_merge(all, json_pack("{s:o}", gp_change_name(kind), names));
    }
    return all;
}

json_t *gp_acceptance_json(const gp_acceptance *acceptance, const gp_fleet_changes *changes,
                           const gp_warnings *warnings)
{
    gp_strings pool = {0};
    json_t *counts = json_object(), *nodes = json_array(), *groups = json_array(),
           *paths = json_array(), *pairs = json_array(), *loose = json_array();
    for (gp_node_status status = 0; status < GP_NODE_STATUSES; status++)
        counts = gp_json_merge(counts, json_pack("{s:I}", gp_node_status_name(status),
                                                 (json_int_t)acceptance->counts[status]));
    for (size_t i = 0; i < acceptance->fleet->host_count; i++)
        nodes = gp_json_append(nodes, node_json(&pool, acceptance, i));
    for (size_t i = 0; i < acceptance->group_count; i++)
        groups = gp_json_append(groups, group_json(&pool, acceptance, &acceptance->groups[i]));
    for (size_t i = 0; i < acceptance->path_count; i++)
        paths = gp_json_append(paths, path_json(&pool, acceptance, &acceptance->paths[i]));
    for (size_t i = 0; i < acceptance->next_pair_count; i++)
        pairs = gp_json_append(pairs, pair_json(acceptance, &acceptance->next_pairs[i]));
    GP_EACH_FINDING (finding, &acceptance->fleet->findings)
        if (gp_is_loose(acceptance->fleet, finding))
            loose = gp_json_append(
                loose, gp_json_merge(json_pack("{s:o}", "text", gp_json_text(finding->text)),
                                     source_json(finding->source)));
    json_t *all = json_pack("{s:i, s:b, s:o, s:f, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}",
                            "format", GP_ACCEPTANCE_FORMAT, "accepted", gp_is_accepted(acceptance),
                            "summary", gp_json_text(gp_acceptance_headline(&pool, acceptance)),
                            "tolerance", acceptance->tolerance, "counts", counts, "groups", groups,
                            "paths", paths, "next_pairs", pairs, "not_understood", loose, "changes",
                            changes ? changes_json(changes) : json_null(), "nodes", nodes,
                            "warnings", gp_warnings_json(warnings));
    if (gp_strings_end(&pool, NULL) == GP_OK)
        return all;
    json_decref(all);
    return NULL;
}

static gp_status load_baseline(const gp_memory_files *files, const char *path, json_t **baseline,
                               gp_error *error)
{
    const gp_memory_file *text = gp_memory_file_find(files, path);
    FILE *file = text ? gp_stream_of_bytes(text->bytes, text->size) : fopen(path, "re");
    if (!file)
        return GP_REFUSE(error, "cannot read %.300s: %s", path, strerror(errno));
    int first = getc(file);
    while (first == 0xEF || first == 0xBB || first == 0xBF) /* a byte order mark */
        first = getc(file);
    ungetc(first, file);
    json_error_t problem;
    *baseline = json_loadf(file, 0, &problem);
    fclose(file);
    static const char MEND[] = "--baseline takes what 'goodput accept --json' printed";
    if (!*baseline)
        return GP_REFUSE(error, "%.300s:%d: %s; %s", path, problem.line, problem.text, MEND);
    const json_int_t format = json_integer_value(json_object_get(*baseline, "format"));
    if (format > GP_ACCEPTANCE_FORMAT)
        return GP_REFUSE(error, "%.300s has format %lld, and is from a later goodput; upgrade",
                         path, (long long)format);
    if (format < 1 || !json_is_array(json_object_get(*baseline, "nodes")))
        return GP_REFUSE(error, "%.300s lacks a format or nodes; %s", path, MEND);
    return GP_OK;
}

/* The same test of the node's as it stood in the baseline, or 0. */
static double earlier_value(const json_t *baseline, const json_t *node, const json_t *test)
{
    const json_t *groups = json_object_get(baseline, "groups"),
                 *figures = json_object_get(node, "figures");
    for (size_t i = 0; i < json_array_size(figures); i++) {
        const json_t *figure = json_array_get(figures, i);
        const json_t *group =
            json_array_get(groups, (size_t)json_integer_value(json_object_get(figure, "group")));
        if (json_equal(json_object_get(group, "test"), test))
            return json_number_value(json_object_get(figure, "value"));
    }
    return 0;
}

static gp_change_kind change_of(const gp_acceptance *acceptance, const gp_node_verdict *now,
                                gp_node_status was, const json_t *baseline, const json_t *node)
{
    if (now->status != was)
        return now->status > was ? GP_WORSE : GP_BETTER;
    gp_change_kind change = GP_CHANGE_KINDS;
    for (const gp_node_figure *at = now->figures; at && change != GP_WORSE; at = at->next) {
        const gp_measurement *row = at->sample->row;
        json_t *test = test_json(acceptance, row);
        const double earlier = earlier_value(baseline, node, test);
        json_decref(test);
        const double gain = earlier <= 0                ? 1
                            : row->metric == GP_LATENCY ? earlier / row->value
                                                        : row->value / earlier;
        const double mark = 1 - acceptance->groups[at->sample->group].allowance;
        change = gain < mark ? GP_WORSE : gain > 1 / mark ? GP_BETTER : change;
    }
    return change;
}

static gp_status compare(const gp_acceptance *acceptance, const json_t *baseline, json_t *seen,
                         gp_fleet_changes *changes, gp_error *error)
{
    const gp_fleet *fleet = acceptance->fleet;
    const json_t *nodes = json_object_get(baseline, "nodes");
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        json_t *node = json_array_get(nodes, i);
        const char *name, *status;
        gp_node_status was = json_unpack(node, "{s:s, s:s}", "name", &name, "status", &status)
                                 ? GP_NODE_STATUSES
                                 : 0;
        while (was < GP_NODE_STATUSES && strcmp(status, gp_node_status_name(was)) != 0)
            was++;
        if (was == GP_NODE_STATUSES)
            return GP_REFUSE(error, "node %zu of the baseline lacks a name or a known status",
                             i + 1);
        const uint32_t host = gp_fleet_find(fleet, name);
        const gp_change_kind change =
            host == GP_NO_HOST
                ? GP_GONE
                : change_of(acceptance, &acceptance->nodes[host], was, baseline, node);
        if (change < GP_CHANGE_KINDS)
            gp_string(&changes->names[change], "%s", name);
        if (json_object_set(seen, name, node) != 0)
            return GP_NO_MEMORY(error);
    }
    for (size_t host = 0; host < fleet->host_count; host++)
        if (!json_object_get(seen, fleet->hosts[host].name))
            gp_string(&changes->names[GP_NEW], "%s", fleet->hosts[host].name);
    for (gp_change_kind kind = 0; kind < GP_CHANGE_KINDS; kind++)
        if (changes->names[kind].has_failed)
            return GP_NO_MEMORY(error);
    return GP_OK;
}

gp_status gp_fleet_changes_read(const gp_acceptance *acceptance, const gp_memory_files *files,
                                const char *path, gp_fleet_changes *changes, gp_error *error)
{
    json_t *baseline = NULL, *seen = json_object();
    gp_status status = load_baseline(files, path, &baseline, error);
    if (status == GP_OK)
        status = compare(acceptance, baseline, seen, changes, error);
    json_decref(baseline);
    json_decref(seen);
    return status;
}

void gp_fleet_changes_free(gp_fleet_changes *changes)
{
    for (gp_change_kind kind = 0; kind < GP_CHANGE_KINDS; kind++)
        gp_strings_end(&changes->names[kind], NULL);
}
