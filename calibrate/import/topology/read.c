#include "calibrate/import/topology/read.h"

#include <string.h>

#include "calibrate/import/topology/format.h"

static const gp_cluster_format *const FORMATS[] = {
    &gp_ibnetdiscover_format,
    &gp_ibnetdiscover_ports_format,
    &gp_iblinkinfo_format,
    &gp_lst_format,
};

typedef struct reader {
    gp_lines *lines;
    gp_warnings *warnings;
    const gp_cluster_format *format; /* that of the first record */
    gp_survey survey;
    gp_record record;
} reader;

static gp_status offer_record(reader *state, bool is_final, gp_error *error)
{
    gp_record *record = &state->record;
    if (!*record->text)
        return GP_OK;
    record->is_final = is_final;
    record->is_taken = false;
    gp_status status = state->format->read(record, error);
    if (status == GP_OK && is_final && !record->is_taken)
        status = GP_REFUSE(error,
                           "this line of %s is cut short or damaged; remove it, or save the "
                           "tool's output again",
                           state->format->tool);
    if (status != GP_OK)
        gp_error_locate(error, "%s:%zu", gp_lines_name(state->lines), state->survey.line);
    if (record->is_taken)
        *record->text = '\0';
    return status;
}

static const gp_cluster_format *find_format(const char *line)
{
    for (size_t i = 0; i < GP_COUNT(FORMATS); i++)
        if (FORMATS[i]->starts(line, ""))
            return FORMATS[i];
    return NULL;
}

static bool starts_topology(const char *line)
{
    return find_format(line) != NULL;
}

static gp_status read_line(reader *state, const gp_line *line, gp_error *error)
{
    char *text = state->record.text;
    if (!state->format && !(state->format = find_format(line->text)))
        return GP_OK;
    if (state->format->starts(line->text, text)) {
        GP_TRY(offer_record(state, true, error));
        state->survey.line = line->number;
    } else if (!*text) {
        const gp_cluster_format *other = find_format(line->text);
        if (other)
            gp_warn(state->warnings, "%s: only its lines of %s were read, and not those of %s",
                    gp_lines_name(state->lines), state->format->tool, other->tool);
        return GP_OK;
    }
    const size_t length = strlen(text), room = GP_RECORD_BYTES - length;
    const int added = snprintf(text + length, room, "%s%s", length ? " " : "", line->text);
    return offer_record(state, (size_t)added >= room, error);
}

static void warn_of_gaps(const reader *state, const gp_cluster *topology)
{
    const char *name = gp_lines_name(state->lines);
    const size_t one_sided = state->survey.one_sided_links;
    /* A .lst file may list each link once. */
    if (one_sided > 0 && (state->format != &gp_lst_format || one_sided < topology->cable_count))
        gp_warn(state->warnings,
                "%s lists %zu of its %zu links from one end only, so it may be part of a fabric",
                name, one_sided, topology->cable_count);
    if (state->survey.inactive_ports > 0)
        gp_warn(state->warnings, "%s: ports that are cabled but not active were left out: %zu",
                name, state->survey.inactive_ports);
}

static gp_status read_all(reader *state, gp_cluster *topology, gp_error *error)
{
    const char *name = gp_lines_name(state->lines);
    for (;;) {
        const gp_line *line;
        GP_TRY(gp_lines_next(state->lines, &line, error));
        if (!line)
            break;
        GP_TRY(read_line(state, line, error));
    }
    if (!state->format)
        return GP_REFUSE(error,
                         "%s holds no fabric; give the output of ibnetdiscover or iblinkinfo, or "
                         "ibdiagnet's .lst file",
                         name);
    GP_TRY(offer_record(state, true, error));
    if (state->survey.link_count == 0)
        return GP_REFUSE(error, "%s lists no active link%s", name,
                         state->survey.inactive_ports ? "; is a subnet manager running?" : "");
    const gp_status status = gp_survey_build(&state->survey, topology, error);
    if (status == GP_OK)
        warn_of_gaps(state, topology);
    else
        gp_error_locate(error, "%s", name);
    return status;
}

gp_status gp_topology_read(gp_lines *lines, gp_cluster *topology, gp_warnings *warnings,
                           gp_error *error)
{
    *topology = (gp_cluster){0};
    reader state = {.lines = lines, .warnings = warnings};
    gp_lines_recognise(lines, starts_topology);
    state.record.survey = &state.survey;
    const gp_status status = read_all(&state, topology, error);
    gp_survey_free(&state.survey);
    return status;
}
