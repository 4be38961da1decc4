#include "cli/output/fleet.h"

#include <math.h>
#include <string.h>

#include "cli/output/terminal.h"
#include "model/io/csv.h"
#include "plots/gnuplot/buffer.h"
#include "sim/present/text/fleet.h"

enum { LABEL_COLUMN = 11, LINE_LETTERS = CLI_COLUMNS - LABEL_COLUMN };

enum { SCREEN_LINES = 24, MOST_PAIRS = 3, ROW_NAME_LETTERS = 34 };

/* How many of each part are printed. The first that fits the screen is taken, or else the last. */
typedef struct detail {
    size_t failed_rows, other_rows, paths, groups;
} detail;
static const detail DETAILS[] = {
    {8, 4, 3, 4}, {5, 2, 2, 2}, {4, 1, 1, 1}, {2, 1, 1, 1}, {1, 0, 1, 1}};

typedef struct screen {
    const gp_acceptance *acceptance;
    const gp_fleet_changes *changes;
    const detail *most;
    bool shows_all, only_counts, is_cut;
    size_t lines;
} screen;

static bool has_room(screen *on, size_t used, size_t most)
{
    on->is_cut |= !on->shows_all && used >= most;
    return on->shows_all || used < most;
}

static size_t list_letters(const screen *on)
{
    return on->shows_all ? 0 : LINE_LETTERS;
}

/* A log's own words may be long, or hold a terminal's escapes. */
static void print_line(screen *on, const char *label, const char *text, size_t lines)
{
    const size_t room = lines * (LINE_LETTERS - 6) + 6;
    size_t length = strlen(text);
    if (!has_room(on, length, room + 1))
        for (length = room - 3; length > 0 && (text[length] & 0xC0) == 0x80;)
            length--;
    gp_buffer plain = {0};
    gp_buffer_put_plain(
        &plain, gp_string(cli_pool, "%.*s%s", (int)length, text, text[length] ? "..." : ""));
    cli_pool->has_failed |= plain.has_failed;
    on->lines += plain.length <= LINE_LETTERS ? 1 : 1 + plain.length / (LINE_LETTERS - 3);
    if (!on->only_counts)
        cli_print_wrapped(label, LABEL_COLUMN, gp_buffer_text(&plain));
    gp_buffer_free(&plain);
}

static const char *with_kind(const gp_node_verdict *node, const char *words)
{
    return node->kind == GP_FAULT_KINDS
               ? words
               : gp_string(cli_pool, "%s (%s%s)", words, node->is_kind_shown ? "" : "likely ",
                           gp_fault_kind_name(node->kind));
}

static void print_node(screen *on, size_t host)
{
    const gp_acceptance *acceptance = on->acceptance;
    const gp_node_verdict *node = &acceptance->nodes[host];
    const char *name = with_kind(node, acceptance->fleet->hosts[host].name);
    for (size_t i = 0; i < (on->shows_all ? node->remark_count : 1); i++) {
        const gp_remark *remark = &node->remarks[i];
        const char *source =
            on->shows_all ? gp_source_text(cli_pool, gp_remark_source(acceptance, remark)) : "";
        print_line(on, "",
                   gp_string(cli_pool, "%s: %s%s%s", name,
                             gp_remark_words(cli_pool, acceptance, remark), *source ? "; see " : "",
                             source),
                   2);
    }
}

static bool is_like(const gp_node_verdict *node, const void *context)
{
    const gp_node_verdict *other = context;
    return node->status == other->status && node->remarks->reason == other->remarks->reason &&
           node->kind == other->kind;
}

static const char *example_figure(const gp_acceptance *acceptance, const gp_remark *remark)
{
    return !remark->sample
               ? ""
               : gp_string(cli_pool, "; %s has %s", acceptance->fleet->hosts[remark->host].name,
                           gp_row_figure_text(acceptance, remark->sample->row).text);
}

/* A row for each node, or if they are many, for each reason and kind. */
static void print_status(screen *on, gp_node_status status, const char *label, size_t most_rows)
{
    const gp_acceptance *acceptance = on->acceptance;
    const size_t count = acceptance->counts[status];
    if (!count)
        return;
    print_line(on, label,
               gp_status_nodes_text(cli_pool, acceptance, 1U << status, list_letters(on)), 1);
    bool is_printed[GP_REMARK_REASONS][GP_FAULT_KINDS + 1] = {0};
    for (size_t host = 0, rows = 0; host < acceptance->fleet->host_count; host++) {
        const gp_node_verdict *node = &acceptance->nodes[host];
        if (node->status != status)
            continue;
        if (on->shows_all || count <= most_rows) {
            print_node(on, host);
            continue;
        }
        on->is_cut = true;
        bool *is_done = &is_printed[node->remarks->reason][node->kind];
        if (*is_done || rows++ >= most_rows)
            continue;
        *is_done = true;
        const char *names = gp_nodes_text(cli_pool, acceptance, is_like, node, ROW_NAME_LETTERS);
        if (strcmp(names, acceptance->fleet->hosts[host].name) == 0)
            print_node(on, host);
        else
            print_line(on, "",
                       gp_string(cli_pool, "%s: %s%s", with_kind(node, names),
                                 gp_reason_words(node->remarks->reason),
                                 example_figure(acceptance, node->remarks)),
                       2);
    }
}

static bool has_reason(const gp_node_verdict *node, const void *reason)
{
    for (size_t i = 0; i < node->remark_count; i++)
        if (node->remarks[i].reason == *(const gp_remark_reason *)reason)
            return true;
    return false;
}

static void print_notes(screen *on, gp_remark_reason reason, const char *label)
{
    const gp_acceptance *acceptance = on->acceptance;
    for (size_t i = 0, count = 0; i < acceptance->remark_count; i++) {
        const gp_remark *remark = &acceptance->remarks[i];
        if (remark->reason != reason || !has_room(on, count, 1))
            continue;
        const char *name = acceptance->fleet->hosts[remark->host].name;
        const char *names = on->shows_all ? name
                                          : gp_nodes_text(cli_pool, acceptance, has_reason, &reason,
                                                          ROW_NAME_LETTERS);
        if (strcmp(names, name) != 0)
            name = gp_string(cli_pool, "%s; on %s", names, name);
        print_line(
            on, count++ ? "" : label,
            gp_string(cli_pool, "%s: %s", name, gp_remark_words(cli_pool, acceptance, remark)), 2);
    }
}

static void print_next_pairs(screen *on)
{
    const gp_acceptance *acceptance = on->acceptance;
    const char *list = "";
    size_t count = 0;
    for (; count < acceptance->next_pair_count && has_room(on, count, MOST_PAIRS); count++) {
        const char *pair = gp_next_pair_words(cli_pool, acceptance, &acceptance->next_pairs[count]);
        if (on->shows_all)
            print_line(on, count ? "" : "Run next", pair, 1);
        else
            list = gp_join(cli_pool, list, ", ", pair);
    }
    if (count < acceptance->next_pair_count)
        list = gp_string(cli_pool, "%s and %zu more", list, acceptance->next_pair_count - count);
    if (*list)
        print_line(on, "Run next", list, 2);
}

static void print_loose_findings(screen *on)
{
    const gp_acceptance *acceptance = on->acceptance;
    const size_t others = on->shows_all ? 0 : acceptance->loose_findings - 1;
    size_t count = 0;
    GP_EACH_FINDING (finding, &acceptance->fleet->findings)
        if (gp_is_loose(acceptance->fleet, finding) && has_room(on, count, 1))
            print_line(on, count++ ? "" : "Not used",
                       gp_join(cli_pool,
                               others ? gp_string(cli_pool, "%zu places, such as", others + 1) : "",
                               " ", gp_loose_words(cli_pool, finding)),
                       2);
}

static bool is_notable(const gp_peer_group *group)
{
    return (group->verdict != GP_MODEL_AGREES && group->verdict != GP_MODEL_ABSENT) ||
           group->slower_cluster > 0 || group->yardstick != group->median;
}

static void print_groups(screen *on, bool are_notable, size_t *count)
{
    const gp_acceptance *acceptance = on->acceptance;
    for (size_t i = 0; i < acceptance->group_count; i++) {
        const gp_peer_group *group = &acceptance->groups[i];
        if (is_notable(group) == are_notable && has_room(on, *count, on->most->groups))
            print_line(on, (*count)++ ? "" : "Held to",
                       gp_string(cli_pool, "%s: %s", gp_group_name(cli_pool, acceptance, group),
                                 gp_group_words(cli_pool, acceptance, group)),
                       6);
    }
}

static void print_changes(screen *on, const gp_fleet_changes *changes)
{
    const char *list = "";
    for (gp_change_kind kind = 0; kind < GP_CHANGE_KINDS; kind++) {
        const gp_strings *names = &changes->names[kind];
        if (names->count)
            list = gp_join(
                cli_pool, list, "; ",
                gp_string(cli_pool, "%s: %s", gp_change_name(kind),
                          gp_names_text(cli_pool, (const char *const *)names->items, names->count,
                                        on->shows_all ? 0 : ROW_NAME_LETTERS)));
    }
    print_line(on, "Baseline", *list ? list : "no node has changed", 3);
}

static void print_parts(screen *on)
{
    const gp_acceptance *acceptance = on->acceptance;
    print_status(on, GP_NODE_FAILS, "Fail", on->most->failed_rows);
    print_status(on, GP_NODE_SUSPECT, "Suspect", on->most->other_rows);
    print_status(on, GP_NODE_NO_RESULT, "No result", on->most->other_rows);
    for (size_t i = 0; i < acceptance->path_count && has_room(on, i, on->most->paths); i++) {
        const size_t rest =
            on->shows_all || i + 1 < on->most->paths ? 0 : acceptance->path_count - i - 1;
        print_line(on, i ? "" : "Slow path",
                   gp_join(cli_pool, gp_path_words(cli_pool, acceptance, &acceptance->paths[i]),
                           " ", rest ? gp_string(cli_pool, "Other slow paths: %zu.", rest) : ""),
                   3);
    }
    print_next_pairs(on);
    print_loose_findings(on);
    print_notes(on, GP_DIFFERS, "Differs");
    print_notes(on, GP_PASSED_RETEST, "Retested");
    if (on->changes)
        print_changes(on, on->changes);
    size_t groups = 0;
    print_groups(on, true, &groups);
    print_groups(on, false, &groups);
}

static bool fits(screen on)
{
    enum { HEAD_AND_FOOT_LINES = 4 };
    on.only_counts = true;
    print_parts(&on);
    return on.lines + HEAD_AND_FOOT_LINES <= SCREEN_LINES;
}

void cli_print_acceptance(const gp_acceptance *acceptance, const gp_fleet_changes *changes,
                          bool shows_all)
{
    screen on = {acceptance, changes, DETAILS, .shows_all = shows_all};
    while (!shows_all && on.most + 1 != DETAILS + GP_COUNT(DETAILS) && !fits(on))
        on.most++;
    fputs(cli_escape(gp_is_accepted(acceptance) ? CLI_GOOD : CLI_BAD), stdout);
    cli_print_wrapped("", 0, gp_acceptance_headline(cli_pool, acceptance));
    puts(cli_escape(CLI_PLAIN));
    print_parts(&on);
    if (on.is_cut)
        puts("\n--all shows the rest, with each file and line.");
}

void cli_print_acceptance_csv(const gp_acceptance *acceptance)
{
    static const char *const COLUMNS[] = {"node",     "status", "kind",  "reason",
                                          "evidence", "file",   "line",  "test",
                                          "port",     "metric", "value", "share_of_peers"};
    gp_csv csv = {.stream = stdout};
    for (size_t i = 0; i < GP_COUNT(COLUMNS); i++)
        gp_csv_text(&csv, COLUMNS[i]);
    gp_csv_end_row(&csv);
    for (size_t host = 0; host < acceptance->fleet->host_count; host++) {
        const gp_node_verdict *node = &acceptance->nodes[host];
        const gp_remark *remark = node->remarks;
        const gp_sample *sample = node->slowest ? node->slowest->sample : NULL;
        const gp_source source = remark   ? gp_remark_source(acceptance, remark)
                                 : sample ? gp_row_source(acceptance, sample->row)
                                          : (gp_source){.file = ""};
        gp_csv_text(&csv, acceptance->fleet->hosts[host].name);
        gp_csv_text(&csv, gp_node_status_name(node->status));
        gp_csv_text(&csv, gp_kind_name_or_empty(node->kind));
        gp_csv_text(&csv, remark ? gp_remark_name(remark->reason) : "");
        gp_csv_text(&csv, remark ? gp_remark_words(cli_pool, acceptance, remark) : "");
        gp_csv_text(&csv, source.file);
        gp_csv_number(&csv, source.line ? (double)source.line : NAN);
        gp_csv_text(&csv, sample ? gp_test_name(cli_pool, acceptance, sample->row) : "");
        gp_csv_text(&csv, sample ? node->slowest->port->name : "");
        gp_csv_text(&csv, sample ? gp_metric_key(sample->row->metric) : "");
        gp_csv_number(&csv, sample ? sample->row->value : NAN);
        gp_csv_number(&csv, sample ? sample->ratio : NAN);
        gp_csv_end_row(&csv);
    }
}
