#include "plots/report/fleet.h"

#include "plots/figures/fleet.h"
#include "plots/report/words.h"
#include "sim/present/text/fleet.h"

/* Beyond these, a report is no longer read; the CSV and the JSON have the rest. */
enum {
    MOST_FIGURES = 6,
    MOST_ROWS = 300,
    MOST_RUNS = 4,
    LIST_LETTERS = 1500,
    SHORT_LIST_LETTERS = 240
};

static void add_answer(gp_report *report, const gp_acceptance *acceptance)
{
    static const struct {
        gp_node_status status;
        const char *label, *note;
    } TILES[] = {
        {GP_NODE_PASSES, "Pass", "as fast as they should be"},
        {GP_NODE_FAILS, "Fail", "slow, or with a fault"},
        {GP_NODE_SUSPECT, "Suspect", "need another run"},
        {GP_NODE_NO_RESULT, "No result", "crashed or missing"},
    };
    gp_document *document = &report->document;
    gp_strings *pool = &report->pool;
    const char *failed =
        gp_status_nodes_text(pool, acceptance, 1U << GP_NODE_FAILS, SHORT_LIST_LETTERS);
    GP_DOCUMENT_ADD(document, GP_BLOCK_TITLE,
                    report->request->title ? report->request->title : "Acceptance of a fleet",
                    gp_string(pool, "%zu nodes and %zu runs, with a tolerance of %g%%",
                              acceptance->fleet->host_count, acceptance->sample_count,
                              100 * acceptance->tolerance));
    GP_DOCUMENT_ADD(document, GP_BLOCK_ANSWER, gp_acceptance_headline(pool, acceptance),
                    *failed ? gp_string(pool, "Failed: %s.", failed)
                            : "No node is shown to be at fault.");
    for (size_t i = 0; i < GP_COUNT(TILES); i++)
        GP_DOCUMENT_ADD(document, GP_BLOCK_TILE, TILES[i].label,
                        gp_string(pool, "%zu", acceptance->counts[TILES[i].status]), TILES[i].note);
    for (size_t i = 0; i < acceptance->path_count && i < MOST_FIGURES; i++)
        GP_DOCUMENT_ADD(document, GP_BLOCK_CAUTION, "Slow path.",
                        gp_path_words(pool, acceptance, &acceptance->paths[i]));
    size_t loose = 0;
    GP_EACH_FINDING (finding, &acceptance->fleet->findings)
        if (gp_is_loose(acceptance->fleet, finding) && loose++ < MOST_FIGURES)
            GP_DOCUMENT_ADD(document, GP_BLOCK_CAUTION, "Not used.", gp_loose_words(pool, finding));
}

static void add_figures(gp_report *report, const gp_acceptance *acceptance)
{
    gp_document *document = &report->document;
    gp_strings *pool = &report->pool;
    GP_DOCUMENT_ADD(document, GP_BLOCK_HEADING, "The fleet");
    for (size_t i = 0; i < acceptance->group_count && i < MOST_FIGURES; i++) {
        const gp_peer_group *group = &acceptance->groups[i];
        const char *name = gp_string(&document->pool, "fleet-group-%zu", i + 1);
        gp_document_add_figure(document, gp_fleet_distribution_figure(acceptance, i, name),
                               gp_test_name(pool, acceptance, group->typical->row),
                               "Each point is the best run of a node's slowest port. %s: %s",
                               gp_group_name(pool, acceptance, group),
                               gp_typeset(pool, gp_group_words(pool, acceptance, group)));
    }
    gp_document_add_figure(document, gp_fleet_nodes_figure(acceptance), "Every node",
                           "The nodes stand in the order of their names, row by row.");
    bool has_pairs = false;
    for (size_t i = 0; i < acceptance->sample_count; i++)
        has_pairs |= acceptance->samples[i].end_count == GP_ENDS;
    const size_t stride = gp_fleet_map_stride(acceptance);
    if (has_pairs)
        gp_document_add_figure(
            document, gp_fleet_pairs_figure(acceptance), "Map of pairs",
            "Each cell shows the slowest run %s; a very slow one is 20%% below its peers. A bad "
            "node is slow along its "
            "row and its column, and a bad uplink along a band of them.",
            stride == 1 ? "of one pair" : gp_string(pool, "between two sets of %zu nodes", stride));
}

static void add_rest(gp_report *report, size_t count)
{
    if (count > MOST_ROWS)
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_PARAGRAPH,
                        gp_string(&report->pool,
                                  "%zu more rows are left out; --all and --json give them.",
                                  count - MOST_ROWS));
}

static void add_remarks(gp_report *report, const gp_acceptance *acceptance, gp_node_status status,
                        const char *heading)
{
    gp_document *document = &report->document;
    gp_strings *pool = &report->pool;
    size_t count = 0;
    for (size_t i = 0; i < acceptance->remark_count; i++) {
        const gp_remark *remark = &acceptance->remarks[i];
        if (acceptance->nodes[remark->host].status != status || count++ >= MOST_ROWS)
            continue;
        if (count == 1) {
            GP_DOCUMENT_ADD(document, GP_BLOCK_HEADING, heading);
            if (status != GP_NODE_PASSES)
                GP_DOCUMENT_ADD(document, GP_BLOCK_CODE,
                                gp_status_nodes_text(pool, acceptance, 1U << status, LIST_LETTERS));
            GP_DOCUMENT_ADD(document, GP_BLOCK_HEAD_ROW, "Node", "Evidence", "File and line");
        }
        const char *words = gp_remark_words(pool, acceptance, remark);
        if (remark->sample && remark->reason >= GP_SLOW_THROUGHOUT)
            words = gp_string(pool, "%s, in its best run of %s (%s)", words,
                              gp_test_name(pool, acceptance, remark->sample->row),
                              gp_sample_ends_text(pool, acceptance, remark->sample));
        if (remark->kind != GP_FAULT_KINDS)
            words =
                gp_string(pool, "%s. %s: %s", words, remark->sample ? "Likeliest cause" : "Cause",
                          gp_fault_kind_name(remark->kind));
        GP_DOCUMENT_ADD(document, GP_BLOCK_ROW, acceptance->fleet->hosts[remark->host].name, words,
                        gp_source_text(pool, gp_remark_source(acceptance, remark)));
    }
    add_rest(report, count);
}

static void add_paths(gp_report *report, const gp_acceptance *acceptance)
{
    gp_document *document = &report->document;
    gp_strings *pool = &report->pool;
    if (acceptance->path_count)
        GP_DOCUMENT_ADD(document, GP_BLOCK_HEADING, "Slow paths");
    for (size_t path = 0; path < acceptance->path_count && path < MOST_ROWS; path++) {
        GP_DOCUMENT_ADD(document, GP_BLOCK_PARAGRAPH,
                        gp_path_words(pool, acceptance, &acceptance->paths[path]));
        for (size_t i = 0, count = 0; i < acceptance->sample_count && count < MOST_RUNS; i++) {
            const gp_sample *sample = &acceptance->samples[i];
            if (sample->path != path)
                continue;
            if (!count++)
                GP_DOCUMENT_ADD(document, GP_BLOCK_HEAD_ROW, "Run", "Figure", "File and line");
            GP_DOCUMENT_ADD(document, GP_BLOCK_ROW, gp_sample_ends_text(pool, acceptance, sample),
                            gp_row_figure_text(acceptance, sample->row).text,
                            gp_source_text(pool, gp_row_source(acceptance, sample->row)));
        }
    }
    add_rest(report, acceptance->path_count);
}

static void add_next_pairs(gp_report *report, const gp_acceptance *acceptance)
{
    gp_document *document = &report->document;
    if (!acceptance->next_pair_count)
        return;
    GP_DOCUMENT_ADD(document, GP_BLOCK_HEADING, "To run next");
    GP_DOCUMENT_ADD(document, GP_BLOCK_HEAD_ROW, "Pair", "Test");
    for (size_t i = 0; i < acceptance->next_pair_count && i < MOST_ROWS; i++) {
        const gp_next_pair *pair = &acceptance->next_pairs[i];
        GP_DOCUMENT_ADD(document, GP_BLOCK_ROW, gp_next_pair_words(&report->pool, acceptance, pair),
                        gp_test_name(&report->pool, acceptance, pair->sample->row));
    }
    add_rest(report, acceptance->next_pair_count);
}

static void add_changes(gp_report *report, const gp_fleet_changes *changes)
{
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEADING, "Since the baseline");
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEAD_ROW, "Change", "Nodes");
    for (gp_change_kind kind = 0; kind < GP_CHANGE_KINDS; kind++) {
        const gp_strings *names = &changes->names[kind];
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_ROW, gp_change_name(kind),
                        names->count
                            ? gp_names_text(&report->pool, (const char *const *)names->items,
                                            names->count, LIST_LETTERS)
                            : "none");
    }
}

static void add_method(gp_report *report, const gp_acceptance *acceptance)
{
    gp_document *document = &report->document;
    gp_strings *pool = &report->pool;
    GP_DOCUMENT_ADD(document, GP_BLOCK_HEADING, "Method");
    GP_DOCUMENT_ADD(
        document, GP_BLOCK_PARAGRAPH,
        gp_string(pool,
                  "Runs of one test on like hardware are peers. A run is slow if it is more than "
                  "%g%% below their median, and the median is held against a simulation of the "
                  "same hardware. A good run clears both of its ends. A node fails if it is slow "
                  "with a partner that was cleared, if its inventory shows a fault, or if it and "
                  "all its peers fall short of the simulation. It is suspect where the runs cannot "
                  "tell. A cause "
                  "that no inventory shows is only the likeliest that gives the figure.",
                  100 * acceptance->tolerance));
    GP_DOCUMENT_ADD(document, GP_BLOCK_PARAGRAPH,
                    gp_string(pool,
                              "Files read: %zu. Runs in them: %zu, and %zu more that failed. %s",
                              acceptance->fleet->files.count, acceptance->fleet->table.run_count,
                              acceptance->fleet->failure_count,
                              acceptance->topology ? "Slow runs were traced through the topology."
                                                   : "No topology was given."));
    if (acceptance->group_count > MOST_FIGURES)
        GP_DOCUMENT_ADD(document, GP_BLOCK_HEAD_ROW, "Other groups of runs", "Median and model");
    for (size_t i = MOST_FIGURES; i < acceptance->group_count; i++)
        GP_DOCUMENT_ADD(document, GP_BLOCK_ROW,
                        gp_group_name(pool, acceptance, &acceptance->groups[i]),
                        gp_group_words(pool, acceptance, &acceptance->groups[i]));
    for (size_t i = 0; i < report->request->warnings->count; i++)
        gp_report_add_warning(report, "Note.", report->request->warnings->text[i]);
    gp_report_add_command(report);
}

void gp_fleet_report_build(const gp_report_request *request, const gp_acceptance *acceptance,
                           const gp_fleet_changes *changes, gp_report *report)
{
    report->request = request;
    add_answer(report, acceptance);
    add_remarks(report, acceptance, GP_NODE_FAILS, "Nodes that fail");
    add_figures(report, acceptance);
    add_paths(report, acceptance);
    add_remarks(report, acceptance, GP_NODE_SUSPECT, "Suspect nodes");
    add_next_pairs(report, acceptance);
    add_remarks(report, acceptance, GP_NODE_NO_RESULT, "Nodes with no result");
    add_remarks(report, acceptance, GP_NODE_PASSES, "Notes on nodes that pass");
    if (changes)
        add_changes(report, changes);
    add_method(report, acceptance);
    report->document.pool.has_failed |= gp_strings_end(&report->pool, NULL) != GP_OK;
}
