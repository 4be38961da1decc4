#include "calibrate/import/fleet/hosts.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "calibrate/import/fleet/path_words.h"
#include "calibrate/import/text/host_names.h"
#include "calibrate/import/text/open.h"
#include "model/text/host_list.h"
#include "model/text/tidy.h"

#define LONG_LIST "[list "

/* A line may be one of an MPI host file, as "n1 slots=8" and "n1:8" are. */
static gp_status read_host_line(const char *text, gp_strings *names, gp_error *error)
{
    gp_status status = GP_OK;
    for (; status == GP_OK && *(text += strspn(text, " \t")) && *text != '#';
         text += strcspn(text, " \t")) {
        char *word = strndup(text, strcspn(text, " \t:"));
        if (!word)
            return GP_NO_MEMORY(error);
        if (!strchr(word, '='))
            status = gp_host_list_expand(word, names, error);
        free(word);
    }
    return status;
}

/* Those of `srun -l hostname` come in any order, each after its rank. */
static gp_status read_host_lines(gp_fleet_reader *state, gp_lines *lines, gp_error *error)
{
    gp_lines_keep_order(lines, true);
    for (const gp_line *line;;) {
        GP_TRY(gp_lines_next(lines, &line, error));
        if (!line)
            return GP_OK;
        const char *text = gp_tidy_skip_quoting(line->whole);
        double rank;
        const char *ranked = gp_scan(text + strspn(text, " "), "%n: ", &rank);
        const gp_status status = read_host_line(ranked ? ranked : text, &state->expected, error);
        if (status != GP_OK) {
            gp_error_locate(error, "%s:%zu", gp_lines_name(lines), line->number);
            return status;
        }
        if (!ranked)
            continue;
        gp_word *host = gp_lookup_enter(&state->expected_ranks, gp_text_of("rank%.0f", rank).text);
        if (!host)
            return GP_NO_MEMORY(error);
        *host = gp_word_of(line->text, GP_NAME_BYTES);
    }
}

static gp_status list_expected(gp_fleet_reader *state, gp_error *error)
{
    const char *hosts = state->options->hosts;
    struct stat file;
    const gp_memory_files *files = state->options->files;
    if (!gp_memory_file_find(files, hosts) && !strchr(hosts, '/') &&
        (stat(hosts, &file) != 0 || S_ISDIR(file.st_mode)))
        return gp_host_list_expand(hosts, &state->expected, error);
    gp_lines *lines;
    GP_TRY(gp_lines_open_from(files, hosts, &lines, error));
    const gp_status status = read_host_lines(state, lines, error);
    gp_lines_close(lines);
    return status;
}

gp_status gp_fleet_expect_hosts(gp_fleet_reader *state, gp_error *error)
{
    if (!state->options->hosts)
        return GP_OK;
    gp_status status = list_expected(state, error);
    if (status == GP_OK && !state->expected.count)
        status = GP_REFUSE(error, "'%.100s' names no host", state->options->hosts);
    for (size_t i = 0; status == GP_OK && i < state->expected.count; i++) {
        uint32_t host;
        status = gp_fleet_enter_host(state, state->expected.items[i], &host, error);
        if (status == GP_OK)
            state->fleet->hosts[host].is_expected = true;
    }
    if (status != GP_OK)
        gp_error_locate(error, "--hosts");
    return status;
}

gp_word gp_fleet_list_name(gp_fleet_reader *state, const char *list, size_t length)
{
    if (length < GP_NAME_BYTES)
        return gp_word_of(list, length);
    const size_t index = state->long_lists.count;
    gp_string(&state->long_lists, "%.*s", (int)length, list);
    return gp_word_of(gp_text_of(LONG_LIST "%zu]", index).text, GP_NAME_BYTES);
}

gp_status gp_fleet_spread(const gp_fleet_reader *state, const char *name, gp_strings *names,
                          gp_error *error)
{
    double index;
    if (gp_scan(name, LONG_LIST "%n]", &index) && index < (double)state->long_lists.count)
        name = state->long_lists.items[(size_t)index];
    const bool is_list = strpbrk(name, "[,") && !name[gp_name_length(name, "-._[],")];
    if (is_list && gp_host_list_expand(name, names, NULL) == GP_OK)
        return GP_OK;
    gp_strings_end(names, NULL);
    *names = (gp_strings){0};
    if (*name)
        gp_string(names, "%s", name);
    return names->has_failed ? GP_NO_MEMORY(error) : GP_OK;
}

static gp_text without_domain(const char *name)
{
    const bool has_domain = isalpha((unsigned char)*name) && !name[gp_name_length(name, "-._")];
    return gp_text_of("%.*s", (int)strcspn(name, has_domain ? "." : ""), name);
}

/* "n1" for "n1-ib0" or "ib-n1"; otherwise the name itself. */
static gp_text without_interface(const char *name)
{
    static const char NETWORKS[] = "ib ipoib roce rdma eth hsn mlx opa data fabric";
    const char *first = strpbrk(name, "-_"), *last = strrchr(name, first ? *first : '-');
    if (last && last != name && gp_has_stem(last + 1, NETWORKS))
        return gp_text_of("%.*s", (int)(last - name), name);
    if (first && isalpha((unsigned char)first[1]) &&
        gp_has_stem(gp_word_of(name, (size_t)(first - name)).text, NETWORKS))
        return gp_text_of("%s", first + 1);
    return gp_text_of("%s", name);
}

uint32_t gp_fleet_meant(const gp_fleet *fleet, const char *name)
{
    const gp_text own = without_domain(name);
    const uint32_t host = gp_fleet_find(fleet, own.text);
    return host != GP_NO_HOST ? host : gp_fleet_find(fleet, without_interface(own.text).text);
}

gp_status gp_fleet_enter_host(gp_fleet_reader *state, const char *name, uint32_t *host,
                              gp_error *error)
{
    if ((*host = gp_fleet_meant(state->fleet, name)) != GP_NO_HOST)
        return GP_OK;
    const gp_text own = without_domain(name);
    GP_TRY(gp_path_naming_know(&state->naming, own.text, error));
    return gp_fleet_add_host(state->fleet, own.text, host, error);
}

gp_status gp_fleet_enter_peer(gp_fleet_reader *state, const char *name, uint32_t *host,
                              gp_error *error)
{
    *host = *name ? gp_fleet_meant(state->fleet, name) : GP_NO_HOST;
    if (*host != GP_NO_HOST || !*name ||
        (gp_is_ip_address(name) && !gp_path_naming_knows(&state->naming, name)))
        return GP_OK;
    const gp_text own = without_domain(name);
    const bool is_usual = gp_path_naming_knows(&state->naming, own.text);
    return gp_fleet_enter_host(state, is_usual ? own.text : without_interface(own.text).text, host,
                               error);
}

void gp_fleet_note(gp_fleet *fleet, uint32_t host, gp_absence absence, const char *reason,
                   const char *file, size_t line)
{
    if (host == GP_NO_HOST)
        return;
    gp_fleet_host *own = &fleet->hosts[host];
    if (own->absence == GP_HAS_RUN || (absence != GP_HAS_RUN && absence <= own->absence))
        return;
    own->absence = absence;
    own->reason = reason;
    own->source =
        (gp_source){own->name, "", gp_string(&fleet->texts, "%s", file ? file : ""), .line = line};
}

void gp_fleet_add_finding(gp_fleet *fleet, uint32_t host, gp_finding finding)
{
    const size_t most = finding.type == GP_SHOWS_FAULT      ? GP_MAX_FINDINGS
                        : finding.type == GP_SUGGESTS_FAULT ? GP_MAX_FINDINGS / 2
                                                            : GP_MAX_FINDINGS / 4;
    if (fleet->findings.count >= most)
        return;
    finding.source.host = host == GP_NO_HOST ? "" : fleet->hosts[host].name;
    gp_findings_add(&fleet->findings, NULL, finding);
}

const char *gp_fleet_device(gp_fleet *fleet, const char *name)
{
    const size_t length = strlen(name);
    const bool is_first_port =
        length > 2 && name[length - 1] == '1' && strchr(":/", name[length - 2]);
    if (!length || strchr(name, ','))
        return "";
    return gp_string(&fleet->texts, "%.*s", (int)(length - (is_first_port ? 2 : 0)), name);
}
