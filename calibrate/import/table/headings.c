#include "calibrate/import/table/headings.h"

#include <ctype.h>
#include <string.h>

#include "calibrate/import/text/host_names.h"
#include "model/base/names.h"
#include "model/evidence/measurements.h"
#include "model/settings/later_settings.h"
#include "model/workload/benchmark.h"

/* In each list an earlier name outranks a later one. */
#define BANDWIDTH                                                                                  \
    "bw-average|bw-avg|average-bw|avg-bw|average-bandwidth|avg-bandwidth|bandwidth-average|"       \
    "bandwidth-avg|mean-bandwidth|measured-bandwidth|measured-bw|measured-throughput|goodput|"     \
    "bandwidth|throughput|bw|bitrate|write-bw|read-bw|send-bw|write-bandwidth|read-bandwidth|"     \
    "send-bandwidth|result|gb/s|gb/sec|gbps|gbit/s|mb/s|mb/sec|mbps|mbit/s|mib/s|mbytes/sec"
#define RATE "msg-rate|message-rate|mpps"
#define LATENCY                                                                                    \
    "t-typical|typical-latency|median-latency|t-avg|average-latency|avg-latency|latency-avg|"      \
    "mean-latency|measured-latency|latency|lat"

#define NODE                                                                                       \
    "node|hostname|host-name|node-name|client|client-host|client-node|src|src-host|src-node|"      \
    "source-host|source-node|node-a|host-a|node1|host1|sender|local-host|from|machine|host"
#define PEER                                                                                       \
    "peer-node|peer|server-host|server-node|dst|dst-host|dst-node|dest|destination|"               \
    "destination-host|destination-node|target|node-b|host-b|node2|host2|receiver|remote|"          \
    "remote-host|partner|to|server|peer-host"

static const char *const END_NAMES[GP_END_LABELS] = {
    NODE, PEER,
    "device|dev|ib-dev|ib-device|client-device|client-dev|client-hca|src-device|src-dev|src-hca|"
    "hca|nic|adapter|interface|port|client-port|src-port|rail",
    "peer-device|peer-dev|server-device|server-dev|server-hca|dst-device|dst-dev|dst-hca|"
    "remote-device|peer-hca|peer-port|server-port|dst-port"};

const char *gp_end_label(int index)
{
    static const char *const LABELS[GP_END_LABELS] = {"node", "peer-node", "device", "peer-device"};
    return LABELS[index];
}

static const char *const ROLE_NAMES[] = {
    [GP_UNNAMED_COLUMN] = "",      [GP_MEASURED_COLUMN] = "measured",
    [GP_UNIT_COLUMN] = "unit",     [GP_ALSO_COLUMN] = "also-measured",
    [GP_SPREAD_COLUMN] = "spread", [GP_SIZE_COLUMN] = "size",
    [GP_FLAGS_COLUMN] = "flags"};

static const struct {
    gp_setting setting;
    const char *names;
} OTHER_NAMES[] = {
    {GP_SET_SIZE, "message-size|msg-size|bytes|message-length|msg-len|"
                  "payload-size|payload|transfer-size|block-size|message|msg"},
    {GP_SET_BENCHMARK, "benchmark-name|test|test-name|program|command|tool"},
    {GP_SET_CABLE, "cable-length|cable-len|fibre-length|fiber-length|link-length|distance|length|"
                   "len|length-of-cable|total-cable-length|cables|fibre|fiber|metres|meters|km"},
    {GP_SET_LINK, "link-speed|link-type|link-generation|ib-speed|ib-rate|speed|generation|fabric"},
    {GP_SET_MTU, "active-mtu|path-mtu|ib-mtu|mtu-size"},
    {GP_SET_QPS, "number-of-qps|of-qps|num-of-qps|num-qps|queue-pairs|qp-count|qp"},
    {GP_SET_TX_DEPTH, "queue-depth|send-queue-depth|tx-queue-depth"},
    {GP_SET_ITERATIONS, "iters|repetitions|number-of-iterations"},
    {GP_SET_TRANSPORT, "connection-type|connection|qp-type"},
    {GP_SET_OUTSTANDING_READS, "outstand-reads|outs"},
    {GP_SET_INLINE, "max-inline-data|inline-size"},
    {GP_SET_CQ_MOD, "cq-moderation"},
    {GP_SET_BIDIRECTIONAL, "bidir|duplex"},
    {GP_SET_SWITCHES, "number-of-switches|switch-count|switch-hops"},
    {GP_SET_SWITCH, "switch-model|switch-type"},
    {GP_SET_VLS, "virtual-lanes|data-vls|op-vls"},
    {GP_SET_MEDIUM, "cable-medium|media"},
    {GP_SET_HCA, "hca-model|hca-type|adapter|adaptor|nic|card"},
    {GP_SET_PCIE, "pcie-slot|pcie-link|pci-express|slot|pci"},
    {GP_SET_MPS, "max-payload|max-payload-size"},
    {GP_SET_MRRS, "max-read-req|max-read-request|max-read-request-size"},
};

bool gp_setting_also_called(const char *name, gp_setting *setting)
{
    for (size_t i = 0; i < GP_COUNT(OTHER_NAMES); i++) {
        *setting = OTHER_NAMES[i].setting;
        if (gp_is_spelling_of(name, OTHER_NAMES[i].names))
            return true;
    }
    return false;
}

static gp_column_role role_of(const char *name, gp_setting *setting)
{
    for (gp_column_role role = 0; role < GP_SETTING_COLUMN; role++)
        if (ROLE_NAMES[role] && gp_same_name(name, ROLE_NAMES[role]))
            return role;
    if (gp_setting_find(name, setting, NULL) != GP_OK)
        return GP_LABEL_COLUMN;
    return gp_setting_is_later(*setting) ? GP_LATER_COLUMN : GP_SETTING_COLUMN;
}

/* Counts the columns that describe a run, and those among them that no benchmark prints. */
static size_t count_settings(const gp_table *table, size_t *unprinted)
{
    size_t count = 0;
    for (int column = 0; column < table->width; column++) {
        gp_setting setting = GP_SET_SIZE;
        const gp_column_role role = role_of(table->columns[column].name, &setting);
        const bool is_setting = role == GP_SIZE_COLUMN || role == GP_SETTING_COLUMN ||
                                gp_setting_also_called(table->columns[column].name, &setting);
        count += is_setting;
        *unprinted += is_setting && setting != GP_SET_SIZE && setting != GP_SET_ITERATIONS;
    }
    return count;
}

/* A quick test, as every line is asked. */
static bool may_be_header(const gp_line *line)
{
    const char *text = line->unquoted;
    static const char *const PARTS[] = {"bw",     "band", "put", "lat", "t_typ", "t_avg", "rate",
                                        "result", "b/s",  "ps",  "t/s", "s/sec", NULL};
    if (gp_find_text(line->text, "measured"))
        return true;
    const char *separator = strpbrk(text, ",;|\t"), *colon = strstr(text, ": ");
    /* Tools print "name: value" among tabs, and lspci its links' speeds among commas. */
    if (gp_scan(line->text, "LnkCap:") || gp_scan(line->text, "LnkSta:"))
        return false;
    if (colon && isalnum((unsigned char)colon[2]) && !strpbrk(text, ",;|") && line->number > 1)
        return false;
    for (const char *at = separator; at; at = strpbrk(at + 1, ",;|\t"))
        if (isdigit((unsigned char)at[1 + strspn(at + 1, " \"")]))
            return false;
    return separator && gp_holds_any(line->text, PARTS);
}

static gp_table_kind kind_of(const gp_table *table, const gp_line *line)
{
    size_t unprinted = 0;
    const bool names_hosts =
        gp_table_column(table, NODE "|server|dst|destination|pair") != GP_NO_COLUMN;
    const size_t settings = count_settings(table, &unprinted) + 2 * (size_t)names_hosts;
    unprinted += names_hosts;
    /* Below the first line, a word or two could be prose. */
    if (gp_table_column(table, "measured") != GP_NO_COLUMN)
        return settings || line->number == 1 ? GP_RESULT_TABLE : GP_NO_TABLE;
    bool has_unit = false;
    for (int column = 0; column < table->width; column++)
        has_unit |= *table->columns[column].unit != '\0';
    const bool is_csv = strpbrk(line->unquoted, ",;") != NULL;
    const bool may_be_prose = settings < 2 || strstr(line->text, ", ") || (!is_csv && !unprinted);
    if (!settings || (!has_unit && may_be_prose && line->number > 1))
        return GP_NO_TABLE;
    return unprinted || is_csv ? GP_RESULT_TABLE : GP_TOOL_TABLE;
}

/* The role that a heading would have in a wide table. */
static gp_column_role wide_role(const gp_table *table, int column)
{
    const char *name = table->columns[column].name;
    return gp_is_device_name(name) ? GP_PORT_COLUMN
           : gp_may_be_host(name)  ? GP_PEER_COLUMN
                                   : GP_UNNAMED_COLUMN;
}

/* GP_PORT_COLUMN or GP_PEER_COLUMN, if it is wide. A matrix may end with a column of means. */
static gp_column_role wide_kind(const gp_table *table)
{
    int ports = 0, peers = 0, others = 0;
    for (int column = 0; column < table->width; column++) {
        ports += wide_role(table, column) == GP_PORT_COLUMN;
        peers += wide_role(table, column) == GP_PEER_COLUMN;
        others += column > 0 && *table->columns[column].name &&
                  wide_role(table, column) != GP_PEER_COLUMN;
    }
    if (ports > 1 && gp_table_column(table, NODE "|server") != GP_NO_COLUMN)
        return GP_PORT_COLUMN;
    return peers > 2 && others < 2 && !wide_role(table, 0) ? GP_PEER_COLUMN : GP_UNNAMED_COLUMN;
}

static bool reads_as_wide(gp_table *table, const gp_line *line)
{
    static const char *const NONE[] = {NULL};
    const char *separator = strpbrk(line->unquoted, line->number == 1 ? ",;\t" : ",;");
    return separator && isalpha((unsigned char)separator[1 + strspn(separator + 1, " \"")]) &&
           strchr(separator + 1, *separator) && !strpbrk(line->text, ":=") &&
           gp_table_read_header(table, line, NONE) && wide_kind(table);
}

/* Tools align their own output too, so the first column must be the hosts'. */
static bool reads_as_aligned(gp_table *table, const gp_line *line, const char *const *required)
{
    static const char *const FIRSTS[] = {"node", "host", "client", "src", NULL};
    return gp_starts_with_any(line->text, FIRSTS) && !strpbrk(line->unquoted, ",;|\t:=") &&
           gp_table_read_aligned_header(table, line, required) &&
           gp_table_is_called(table, 0, NODE);
}

gp_table_kind gp_headings_read(gp_table *table, const gp_line *line)
{
    static const char *const REQUIRED[] = {"measured|" BANDWIDTH "|" RATE "|" LATENCY, NULL};
    if (reads_as_aligned(table, line, REQUIRED))
        return GP_RESULT_TABLE;
    const bool is_header =
        (line->wrapped || may_be_header(line)) && gp_table_read_header(table, line, REQUIRED);
    const gp_table_kind kind = is_header ? kind_of(table, line) : GP_NO_TABLE;
    return kind == GP_NO_TABLE && reads_as_wide(table, line) ? GP_RESULT_TABLE : kind;
}

static bool has_figure_as_heading(const gp_table *table)
{
    for (int column = 0; column < table->width; column++)
        if (isdigit((unsigned char)*table->columns[column].name) && !wide_role(table, column))
            return true;
    return false;
}

bool gp_headings_follow(const gp_table *table, const gp_line *line)
{
    gp_table next;
    if (gp_headings_read(&next, line) == GP_NO_TABLE)
        return false;
    /* A row's "connectx-5", "gen3x16" and "n2" look like the hosts that head a matrix. */
    return wide_kind(&next) != GP_PEER_COLUMN || wide_kind(table) == GP_PEER_COLUMN ||
           (next.width != table->width && !has_figure_as_heading(&next));
}

static bool is_value_of(gp_setting setting, const char *text, const gp_catalogue *catalogue)
{
    const gp_benchmark *benchmark;
    const gp_part *part;
    if (setting == GP_SET_BENCHMARK)
        return gp_benchmark_find(text, &benchmark, NULL) == GP_OK;
    if (setting == GP_SET_HCA || setting == GP_SET_SWITCH)
        return gp_catalogue_find(catalogue, setting == GP_SET_HCA ? GP_PART_HCA : GP_PART_SWITCH,
                                 text, &part, NULL) == GP_OK;
    const gp_setting_row *row = gp_setting_describe(setting);
    /* A faulty figure is to be refused, and not passed over with its column. */
    if (row->kind == GP_KIND_LENGTHS || setting == GP_SET_SIZE)
        return isdigit((unsigned char)*text);
    gp_settings parsed = {0};
    return gp_settings_parse(&parsed, setting, text, GP_FROM_FILE, NULL) == GP_OK;
}

/* "Test" or "Speed" could head anything, so one of its cells must bear the name out. */
static bool holds_values(gp_table *table, int column, gp_setting setting,
                         const gp_catalogue *catalogue)
{
    bool holds = false;
    for (gp_table_rewind(table); !holds && gp_table_next(table);)
        holds = is_value_of(setting, gp_table_cell(table, column), catalogue);
    return holds;
}

static void take_other_names(gp_table *table, const gp_catalogue *catalogue, gp_columns *columns)
{
    for (size_t i = 0; i < GP_COUNT(OTHER_NAMES); i++) {
        const gp_setting setting = OTHER_NAMES[i].setting;
        const int column = gp_table_column(table, OTHER_NAMES[i].names);
        if (column == GP_NO_COLUMN || columns->roles[column] != GP_LABEL_COLUMN ||
            gp_table_column(table, gp_setting_name(setting).text) != GP_NO_COLUMN ||
            !holds_values(table, column, setting, catalogue))
            continue;
        columns->roles[column] = setting == GP_SET_SIZE ? GP_SIZE_COLUMN : GP_SETTING_COLUMN;
        columns->settings[column] = setting;
    }
    static const char *const RESULTS[] = {BANDWIDTH, RATE, LATENCY};
    for (size_t i = 0; i < GP_COUNT(RESULTS); i++) {
        const int column = gp_table_column(table, RESULTS[i]);
        if (column != GP_NO_COLUMN && gp_table_column(table, "measured") == GP_NO_COLUMN)
            columns->roles[column] = GP_BANDWIDTH_COLUMN + i;
    }
}

/* `host`, `server` and `hca` are settings too, and `port` or `to` could head anything. */
static bool names_ends(gp_table *table, int column, int label, const gp_columns *columns,
                       const gp_catalogue *catalogue)
{
    const bool is_setting = columns->roles[column] != GP_LABEL_COLUMN, is_device = label > GP_PEER;
    /* Stored tables have a `server` that is any label. */
    const bool may_be_host =
        columns->is_of_fleet || gp_table_column(table, "client|peer|peer-node") != GP_NO_COLUMN;
    if (!may_be_host && gp_table_is_called(table, column, "server"))
        return false;
    const bool lacks_hosts = columns->is_of_fleet &&
                             (label == GP_NEAR || columns->of_end_label[GP_NEAR] == GP_NO_COLUMN);
    const gp_part *part;
    const char *first = "";
    bool has_name = false, varies = false;
    for (gp_table_rewind(table); gp_table_next(table);) {
        const char *cell = gp_table_cell(table, column);
        if (is_setting && !is_device &&
            ((!lacks_hosts && strpbrk(cell, " /")) ||
             gp_catalogue_find(catalogue, GP_PART_HOST, cell, &part, NULL) == GP_OK ||
             gp_catalogue_find(catalogue, GP_PART_SERVER, cell, &part, NULL) == GP_OK))
            return false;
        first = *first ? first : cell;
        varies |= *cell && strcmp(cell, first) != 0;
        has_name |=
            is_device ? gp_is_device_name(cell) || (!is_setting && isdigit((unsigned char)*cell) &&
                                                    columns->of_end_label[GP_NEAR] != GP_NO_COLUMN)
                      : *cell && (!is_setting || isalnum((unsigned char)*cell));
        if (has_name && (varies || !is_setting))
            return true;
    }
    return has_name && (is_device || may_be_host);
}

static int end_column(gp_table *table, const char *names, int label, gp_columns *columns,
                      const gp_catalogue *catalogue)
{
    for (; *names; names += strcspn(names, "|"), names += *names == '|') {
        const int column = gp_table_column(table, gp_word_of(names, strcspn(names, "|")).text);
        if (column == GP_NO_COLUMN || !names_ends(table, column, label, columns, catalogue))
            continue;
        gp_column_role *role = &columns->roles[column];
        *role = *role == GP_SETTING_COLUMN ? GP_END_COLUMN : GP_LABEL_COLUMN;
        table->columns[column].is_used = true;
        return column;
    }
    return GP_NO_COLUMN;
}

/* A column that does not say what it names, but whose cells are all like one host's name. */
static int column_of_names(gp_table *table)
{
    const int column = gp_table_column(table, "name|system|case");
    const char *first = NULL;
    bool varies = false;
    for (gp_table_rewind(table); gp_table_next(table);) {
        const char *cell = gp_table_cell(table, column);
        first = first ? first : cell;
        varies |= strcmp(first, cell) != 0;
        if (!gp_may_be_host(cell) || gp_compare_name_forms(first, cell) != 0)
            return GP_NO_COLUMN;
    }
    if (!varies)
        return GP_NO_COLUMN;
    table->columns[column].is_used = true;
    return column;
}

static void take_end_columns(gp_table *table, const gp_catalogue *catalogue, gp_columns *columns)
{
    int *ends = columns->of_end_label;
    for (int label = 0; label < GP_END_LABELS; label++)
        ends[label] = end_column(table, END_NAMES[label], label, columns, catalogue);
    if (ends[GP_NEAR] == GP_NO_COLUMN && ends[GP_PEER] != GP_NO_COLUMN) { /* a lone `server` */
        ends[GP_NEAR] = end_column(table, "source|local", GP_NEAR, columns, catalogue);
        if (ends[GP_NEAR] == GP_NO_COLUMN && gp_table_is_called(table, ends[GP_PEER], "server")) {
            ends[GP_NEAR] = ends[GP_PEER];
            ends[GP_PEER] = GP_NO_COLUMN;
        }
    }
    if (ends[GP_NEAR] == GP_NO_COLUMN && columns->is_of_fleet)
        ends[GP_NEAR] = column_of_names(table);
    const bool has_result = gp_table_column(table, "measured|" BANDWIDTH "|" RATE "|" LATENCY) > 0;
    const gp_column_role kind = has_result ? GP_UNNAMED_COLUMN : wide_kind(table);
    columns->is_wide = kind != GP_UNNAMED_COLUMN;
    if (!columns->is_wide)
        return;
    if (kind == GP_PEER_COLUMN || ends[GP_NEAR] == GP_NO_COLUMN) {
        ends[GP_NEAR] = kind == GP_PEER_COLUMN ? 0 : gp_table_column(table, NODE "|server");
        ends[GP_PEER] = GP_NO_COLUMN;
    }
    columns->roles[ends[GP_NEAR]] = GP_END_COLUMN;
    for (int column = 0; column < table->width; column++) {
        if (wide_role(table, column) != kind)
            continue;
        columns->roles[column] = kind;
        if (!*table->columns[column].unit) /* the hosts' heading may give it for all */
            table->columns[column].unit = table->columns[ends[GP_NEAR]].unit;
    }
}

/* The heading's unit, or else that of the first figure that has one; or empty. */
static const char *first_unit(gp_table *table, int column)
{
    const char *unit = table->columns[column].unit;
    for (gp_table_rewind(table); !*unit && gp_table_next(table);) {
        const char *cell = gp_table_cell(table, column);
        unit = isdigit((unsigned char)*cell) ? cell + strspn(cell, "0123456789.,' ") : "";
    }
    return unit;
}

/* A plain "Length" may be the cable's or the message's. Its unit tells, or a size beside it. */
static void settle_length(gp_table *table, gp_columns *columns, gp_warnings *warnings)
{
    const int column = gp_table_column(table, "length|len");
    if (column == GP_NO_COLUMN || columns->roles[column] != GP_SETTING_COLUMN)
        return;
    const char *unit = first_unit(table, column);
    if (*unit && (gp_unit_scale(unit, GP_METRES) > 0 || gp_unit_scale(unit, GP_BYTES) == 0))
        return;
    bool is_cable = false;
    for (int other = 0; !*unit && other < table->width; other++)
        is_cable |= columns->roles[other] == GP_SIZE_COLUMN &&
                    holds_values(table, other, GP_SET_SIZE, NULL);
    if (!is_cable)
        columns->roles[column] = GP_LABEL_COLUMN;
    gp_table_rewind(table);
    gp_warn(warnings,
            "%s:%zu: the column '%s' %s; call it 'size' if it is the message's length, or "
            "'cable (m)' if it is the cable's",
            table->file, table->line, table->columns[column].heading,
            is_cable ? "has no unit, and is read as metres of cable"
                     : "does not say what it is the length of, so it is left out");
}

static gp_figure_kind figures_of(gp_column_role role, gp_setting setting)
{
    /* What may be a label has no say in how the table's numbers are written. */
    if (role != GP_SETTING_COLUMN)
        return role == GP_SIZE_COLUMN ? GP_WHOLE_FIGURES
               : role == GP_UNNAMED_COLUMN || role == GP_UNIT_COLUMN || role > GP_SIZE_COLUMN
                   ? GP_NO_FIGURES
                   : GP_FIGURES;
    const gp_setting_row *row = gp_setting_describe(setting);
    if (row->kind == GP_KIND_LENGTHS)
        return GP_LISTED_FIGURES;
    if (row->kind != GP_KIND_QUANTITY && row->kind != GP_KIND_POWER_OF_TWO &&
        row->kind != GP_KIND_LINK_OR_RATE)
        return GP_NO_FIGURES;
    return row->dimension == GP_WHOLE || row->dimension == GP_BYTES ? GP_WHOLE_FIGURES : GP_FIGURES;
}

static gp_status warn_of_unused(gp_table *table, const gp_columns *columns, gp_warnings *warnings,
                                gp_error *error)
{
    /* The labels that goodput itself writes or reads. The end of rdma-cm is read as a unit. */
    static const char OWN[] =
        "case|health|group|inferred|source|node|stream|device|link-layer|rdma|"
        "tool|unmodelled|gpu-name|gpu-index|gpu-bus|ranks|could-be|nccl-net|nccl-env|nvls|"
        "pair|peer-node|peer-device|addresses|at-once|binding|folder|environment|nccl-version|"
        "posted-by|path-record-mtu|path-record-rate|counters|peer-counters|counted-messages";
    for (int column = 0; column < table->width; column++) {
        const gp_column_role role = columns->roles[column];
        table->columns[column].is_used =
            role != GP_UNNAMED_COLUMN &&
            (role != GP_LABEL_COLUMN || table->columns[column].is_used ||
             gp_table_is_called(table, column, OWN));
    }
    GP_TRY(gp_table_warn_unused(table, warnings, error));
    bool has_later = false;
    for (int column = 0; column < table->width; column++)
        has_later |= columns->roles[column] == GP_LATER_COLUMN;
    for (int column = 0; column < table->width; column++) {
        const char *name = table->columns[column].name;
        const bool may_be_size =
            gp_find_text(name, "size") && columns->of_role[GP_SIZE_COLUMN] == GP_NO_COLUMN;
        gp_setting meant = GP_SET_SIZE;
        if (!table->columns[column].is_used && *name &&
            (may_be_size || gp_setting_is_misspelt(name, &meant)) &&
            (has_later || !gp_setting_is_later(meant)))
            gp_warn(warnings, "%s:%zu: the column '%s' is only a label; did you mean '%s'?",
                    table->file, table->line, name, gp_setting_name(meant).text);
    }
    return GP_OK;
}

/* GP_LABEL_MARK makes a column a label, and leaves no doubt about another of its name. */
static void take_label_marks(gp_table *table, gp_columns *columns)
{
    for (int column = 0; column < table->width; column++) {
        gp_column *marked = &table->columns[column];
        char *mark = strcasestr(table->header.cells[column], GP_LABEL_MARK);
        gp_setting setting;
        if (!mark || role_of(marked->name, &setting) != GP_LATER_COLUMN)
            continue;
        const int twin = gp_table_column(table, marked->name);
        if (twin != GP_NO_COLUMN && columns->roles[twin] == GP_LATER_COLUMN)
            columns->roles[twin] = GP_SETTING_COLUMN;
        columns->roles[column] = GP_LABEL_COLUMN;
        *mark = '\0'; /* from its heading, which names the label */
        marked->is_used = true;
    }
}

gp_status gp_headings_assign(gp_table *table, const gp_catalogue *catalogue, gp_columns *columns,
                             gp_warnings *warnings, gp_error *error)
{
    for (int column = 0; column < table->width; column++) {
        const char *name = table->columns[column].name;
        const gp_column_role role = role_of(name, &columns->settings[column]);
        columns->roles[column] = role;
        if (role == GP_LABEL_COLUMN || role == GP_UNNAMED_COLUMN ||
            gp_table_column(table, name) == column)
            continue;
        if (role != GP_LATER_COLUMN &&
            (!*table->columns[column].unit || strpbrk(table->columns[column].heading, "([")))
            return GP_REFUSE(error, "two columns are called '%s'; keep one", name);
        columns->roles[column] = GP_LABEL_COLUMN; /* "size_kb" beside "size" */
    }
    take_label_marks(table, columns);
    take_other_names(table, catalogue, columns);
    settle_length(table, columns, warnings);
    take_end_columns(table, catalogue, columns);
    for (gp_column_role role = 0; role < GP_SETTING_COLUMN; role++)
        columns->of_role[role] = GP_NO_COLUMN;
    for (int column = 0; column < table->width; column++) {
        const gp_column_role role = columns->roles[column];
        if (role < GP_SETTING_COLUMN)
            columns->of_role[role] = column;
        table->columns[column].figures = figures_of(role, columns->settings[column]);
        table->columns[column].is_quantity =
            role == GP_LATER_COLUMN &&
            gp_setting_describe(columns->settings[column])->kind == GP_KIND_QUANTITY;
    }
    return warn_of_unused(table, columns, warnings, error);
}
