#include "calibrate/import/fleet/runs.h"

#include <stdlib.h>
#include <string.h>

#include "calibrate/import/fleet/hosts.h"
#include "calibrate/import/paste/run_builder.h"

static const char *const HOST_LABELS[GP_ENDS] = {"node", "peer-node"};
static const char *const DEVICE_LABELS[GP_ENDS] = {"device", "peer-device"};

static gp_status copy_run(gp_measurements *table, size_t first_row, const char *host,
                          gp_error *error)
{
    const size_t source = table->rows[first_row].run, copy = table->run_count;
    GP_TRY(gp_measurements_add_run(table, &table->runs[source].settings, table->runs[source].file,
                                   error));
    const gp_run *from = &table->runs[source];
    gp_run *run = &table->runs[copy];
    run->flags = from->flags;
    memcpy(run->unit, from->unit, sizeof run->unit);
    for (size_t i = 0; i < from->label_count; i++)
        GP_TRY(gp_run_set_label(run, from->labels[i].name, from->labels[i].text, error));
    for (size_t i = first_row; i < table->row_count && table->rows[i].run == source; i++) {
        gp_measurement row = table->rows[i];
        row.run = copy;
        GP_TRY(gp_measurements_add_row(table, &row, error));
    }
    return gp_run_set_label(run, "node", host, error);
}

/* Output that several hosts printed alike is a run of each. */
static gp_status spread_run(const gp_fleet_reader *state, size_t first_row, gp_error *error)
{
    gp_measurements *table = &state->fleet->table;
    const size_t run = table->rows[first_row].run;
    gp_strings names = {0};
    gp_status status =
        gp_fleet_spread(state, gp_run_label(&table->runs[run], "node"), &names, error);
    for (size_t i = 1; status == GP_OK && i < names.count; i++)
        status = copy_run(table, first_row, names.items[i], error);
    if (status == GP_OK && names.count)
        status = gp_run_set_label(&table->runs[run], "node", *names.items, error);
    gp_strings_end(&names, NULL);
    return status;
}

static bool starts_run(const gp_measurements *table, size_t row)
{
    return !row || table->rows[row].run != table->rows[row - 1].run;
}

static gp_status enter_printer(gp_fleet_reader *state, const char *name, const gp_measurement *row,
                               uint32_t *host, gp_error *error)
{
    gp_fleet *fleet = state->fleet;
    GP_TRY(gp_fleet_enter_host(state, name, host, error));
    gp_fleet_note(fleet, *host, GP_HAS_RUN, "", fleet->table.runs[row->run].file, row->line);
    return gp_lookup_enter(&state->printers, name) ? GP_OK : GP_NO_MEMORY(error);
}

static gp_status take_members(gp_fleet_reader *state, const gp_measurement *row, gp_error *error)
{
    const char *list = gp_run_label(&state->fleet->table.runs[row->run], GP_MEMBERS_LABEL);
    gp_fleet_run *run = &state->fleet->runs[row->run];
    if (!(run->members = calloc(strlen(list) / 2 + 1, sizeof *run->members)))
        return GP_NO_MEMORY(error);
    gp_lookup listed = {.record_bytes = sizeof(bool)};
    gp_status status = GP_OK;
    for (; status == GP_OK && *list; list = gp_next_word(list)) {
        const gp_word name = gp_word_of(list, strcspn(list, " "));
        bool *is_listed = gp_lookup_enter(&listed, name.text);
        if (!is_listed)
            status = GP_NO_MEMORY(error);
        else if (!*is_listed)
            status =
                enter_printer(state, name.text, row, &run->members[run->member_count++], error);
        if (is_listed)
            *is_listed = true;
    }
    gp_lookup_free(&listed);
    run->ends[GP_NEAR].host = *run->members;
    return status;
}

gp_status gp_fleet_take_runs(gp_fleet_reader *state, gp_error *error)
{
    gp_fleet *fleet = state->fleet;
    gp_measurements *table = &fleet->table;
    *table = state->import.measurements;
    state->import.measurements = (gp_measurements){0};
    for (size_t row = 0, rows = table->row_count; row < rows; row++)
        if (starts_run(table, row) &&
            strpbrk(gp_run_label(&table->runs[table->rows[row].run], "node"), "[,"))
            GP_TRY(spread_run(state, row, error));
    if (!(fleet->runs = calloc(table->run_count + 1, sizeof *fleet->runs)))
        return GP_NO_MEMORY(error);
    for (size_t i = 0; i < table->row_count; i++) {
        const gp_measurement *row = &table->rows[i];
        if (!starts_run(table, i))
            continue;
        const gp_run *run = &table->runs[row->run];
        gp_fleet_end *ends = fleet->runs[row->run].ends;
        for (int end = 0; end < GP_ENDS; end++)
            ends[end] = (gp_fleet_end){
                GP_NO_HOST, gp_fleet_device(fleet, gp_run_label(run, DEVICE_LABELS[end]))};
        GP_TRY(*gp_run_label(run, GP_MEMBERS_LABEL)
                   ? take_members(state, row, error)
                   : enter_printer(state, gp_run_label(run, "node"), row, &ends->host, error));
    }
    return GP_OK;
}

/* Of a key that more than one could have. */
typedef struct owner {
    size_t run;
    bool is_taken, is_disputed;
} owner;

typedef struct pairing {
    gp_fleet_reader *state;
    gp_lookup owners;
    bool has_subnets; /* two hosts have one address, as rails with their own managers may give */
    bool *is_dropped;
    size_t asked, kept;
} pairing;

static gp_text port_key(const gp_run *run, const char *label, const char *device)
{
    return gp_text_of("port %s %s", gp_run_label(run, label), device);
}

/* The same for the client that prints `near` as its own end, and the server that prints it as the
 * far one. */
static gp_text connection_key(const gp_run *run, int near)
{
    static const char *const ADDRESSES[] = {GP_ADDRESS_LABEL, GP_PEER_ADDRESS_LABEL};
    static const char *const PSNS[] = {GP_PSN_LABEL, GP_PEER_PSN_LABEL};
    return gp_text_of("connection %s %s %s %s", gp_run_label(run, ADDRESSES[near]),
                      gp_run_label(run, PSNS[near]), gp_run_label(run, ADDRESSES[!near]),
                      gp_run_label(run, PSNS[!near]));
}

/* A server prints the figure that its client sends it. */
static gp_text result_key(const gp_measurements *table, const gp_measurement *row, uint32_t server)
{
    return gp_text_of("result %u %s %.0f %.6g", server,
                      gp_settings_name(&table->runs[row->run].settings, GP_SET_BENCHMARK),
                      row->size_bytes, row->value);
}

static gp_status claim(pairing *work, gp_text key, size_t run, bool *is_disputed, gp_error *error)
{
    const gp_fleet_run *runs = work->state->fleet->runs;
    owner *own = gp_lookup_enter(&work->owners, key.text);
    if (!own)
        return GP_NO_MEMORY(error);
    own->run = own->is_taken ? own->run : run;
    own->is_taken = true;
    own->is_disputed |= runs[own->run].ends->host != runs[run].ends->host;
    *is_disputed |= own->is_disputed;
    return GP_OK;
}

/* SIZE_MAX if there is none, or several. */
static size_t owner_of(const pairing *work, gp_text key)
{
    const owner *own = gp_lookup_find(&work->owners, key.text);
    return own && !own->is_disputed ? own->run : SIZE_MAX;
}

static gp_status claim_addresses(pairing *work, size_t index, gp_error *error)
{
    const gp_fleet *fleet = work->state->fleet;
    const gp_run *run = &fleet->table.runs[index];
    bool is_disputed = false;
    if (*gp_run_label(run, GP_PSN_LABEL) && *gp_run_label(run, GP_PEER_PSN_LABEL))
        GP_TRY(claim(work, connection_key(run, GP_NEAR), index, &is_disputed, error));
    if (!*gp_run_label(run, GP_ADDRESS_LABEL))
        return GP_OK;
    GP_TRY(claim(work, port_key(run, GP_ADDRESS_LABEL, "any"), index, &work->has_subnets, error));
    return claim(work, port_key(run, GP_ADDRESS_LABEL, fleet->runs[index].ends->device), index,
                 &is_disputed, error);
}

static bool has_role(const gp_run *run, const char *role)
{
    return strcmp(gp_run_label(run, GP_ROLE_LABEL), role) == 0;
}

/* The run that the other end printed of the same connection, or SIZE_MAX. */
static size_t twin_of(const pairing *work, size_t index)
{
    const gp_run *runs = work->state->fleet->table.runs, *run = &runs[index];
    const size_t twin = owner_of(work, connection_key(run, GP_PEER));
    const bool tells =
        strcmp(gp_run_label(run, GP_PSN_LABEL), gp_run_label(run, GP_PEER_PSN_LABEL)) != 0;
    return twin != SIZE_MAX && twin != index &&
                   owner_of(work, connection_key(run, GP_NEAR)) == index &&
                   (tells || has_role(run, "server") != has_role(&runs[twin], "server"))
               ? twin
               : SIZE_MAX;
}

/* A name that is a known host's comes first, then an address, and then a new name. */
static gp_status find_peer(pairing *work, size_t index, gp_error *error)
{
    gp_fleet *fleet = work->state->fleet;
    const gp_run *run = &fleet->table.runs[index];
    gp_fleet_end *near = fleet->runs[index].ends, *peer = near + 1;
    const char *name = gp_run_label(run, "peer-node");
    const size_t twin = twin_of(work, index);
    const size_t shown = twin != SIZE_MAX
                             ? twin
                             : owner_of(work, port_key(run, GP_PEER_ADDRESS_LABEL,
                                                       work->has_subnets ? near->device : "any"));
    const gp_fleet_end *other = shown == SIZE_MAX ? NULL : fleet->runs[shown].ends;
    peer->host = *name ? gp_fleet_meant(fleet, name) : GP_NO_HOST;
    const bool is_new_host =
        *name && peer->host == GP_NO_HOST && gp_path_naming_knows(&work->state->naming, name);
    if (other && other->host != near->host && !is_new_host &&
        (peer->host == GP_NO_HOST || peer->host == near->host || peer->host == other->host))
        *peer = (gp_fleet_end){other->host, *other->device ? other->device : peer->device};
    else
        GP_TRY(gp_fleet_enter_peer(work->state, name, &peer->host, error));
    if (peer->host == GP_NO_HOST && *name)
        gp_warn(work->state->warnings,
                "some runs name their server by an address that no log shows to be a host's, so "
                "they count for their clients alone");
    peer->host = peer->host == near->host ? GP_NO_HOST : peer->host;
    if (twin == SIZE_MAX)
        return GP_OK;
    const gp_run *second = &fleet->table.runs[twin];
    const int order = has_role(run, "server") - has_role(run, "client") -
                      has_role(second, "server") + has_role(second, "client");
    work->is_dropped[index] = order ? order > 0 : index < twin; /* a server starts first */
    return GP_OK;
}

/* Without sequence numbers, a server's run is told by its figure. */
static gp_status drop_echoes(pairing *work, gp_error *error)
{
    const gp_fleet *fleet = work->state->fleet;
    const gp_measurements *table = &fleet->table;
    for (int of_servers = 0; of_servers < 2; of_servers++) {
        for (size_t i = 0; i < table->row_count; i++) {
            const gp_measurement *row = &table->rows[i];
            if (!starts_run(table, i) || has_role(&table->runs[row->run], "server") != of_servers)
                continue;
            const gp_text key =
                result_key(table, row, fleet->runs[row->run].ends[!of_servers].host);
            if (of_servers)
                work->is_dropped[row->run] |= gp_lookup_find(&work->owners, key.text) != NULL;
            else if (!gp_lookup_enter(&work->owners, key.text))
                return GP_NO_MEMORY(error);
        }
    }
    return GP_OK;
}

static bool keep_run(gp_run *run, void *context)
{
    (void)run;
    pairing *work = context;
    gp_fleet_run *runs = work->state->fleet->runs;
    const size_t index = work->asked++;
    if (!work->is_dropped[index])
        runs[work->kept++] = runs[index];
    return !work->is_dropped[index];
}

/* Puts the client first, and leaves the labels as the fleet has them. */
static gp_status relabel(gp_fleet *fleet, const gp_measurement *row, gp_error *error)
{
    static const char *const PASSING[] = {GP_ADDRESS_LABEL, GP_PEER_ADDRESS_LABEL,
                                          GP_PSN_LABEL,     GP_PEER_PSN_LABEL,
                                          GP_ROLE_LABEL,    GP_MEMBERS_LABEL};
    gp_run *run = &fleet->table.runs[row->run];
    gp_fleet_end *ends = fleet->runs[row->run].ends;
    if (has_role(run, "server") && ends[GP_PEER].host != GP_NO_HOST) {
        const gp_fleet_end server = ends[GP_NEAR];
        ends[GP_NEAR] = ends[GP_PEER];
        ends[GP_PEER] = server;
        gp_run_drop_label(run, "device");
    }
    for (size_t i = 0; i < GP_COUNT(PASSING); i++)
        gp_run_drop_label(run, PASSING[i]);
    for (int end = 0; end < GP_ENDS && fleet->runs[row->run].member_count <= GP_ENDS; end++) {
        gp_fleet_note(fleet, ends[end].host, GP_HAS_RUN, "", run->file, row->line);
        if (ends[end].host != GP_NO_HOST)
            GP_TRY(
                gp_run_set_label(run, HOST_LABELS[end], fleet->hosts[ends[end].host].name, error));
        if (*ends[end].device)
            GP_TRY(gp_run_set_label(run, DEVICE_LABELS[end], ends[end].device, error));
    }
    const gp_text pair = gp_pair_label(gp_run_label(run, "node"), gp_run_label(run, "peer-node"));
    return *pair.text ? gp_run_set_label(run, "pair", pair.text, error) : GP_OK;
}

static gp_status pair_runs(pairing *work, gp_error *error)
{
    gp_fleet *fleet = work->state->fleet;
    gp_measurements *table = &fleet->table;
    for (size_t i = 0; i < table->run_count; i++)
        GP_TRY(claim_addresses(work, i, error));
    for (size_t i = 0; i < table->run_count; i++)
        if (fleet->runs[i].member_count <= GP_ENDS)
            GP_TRY(find_peer(work, i, error));
    GP_TRY(drop_echoes(work, error));
    GP_TRY(gp_measurements_keep_runs(table, keep_run, work, error));
    for (size_t i = 0; i < table->row_count; i++)
        if (starts_run(table, i))
            GP_TRY(relabel(fleet, &table->rows[i], error));
    return GP_OK;
}

gp_status gp_fleet_pair_runs(gp_fleet_reader *state, gp_error *error)
{
    pairing work = {state, .owners = {sizeof(owner)},
                    .is_dropped = calloc(state->fleet->table.run_count + 1, sizeof(bool))};
    const gp_status status = work.is_dropped ? pair_runs(&work, error) : GP_NO_MEMORY(error);
    gp_lookup_free(&work.owners);
    free(work.is_dropped);
    return status;
}
