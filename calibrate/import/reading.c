#include "calibrate/import/reading.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/import/measurement_csv.h"

static const gp_reader *const READERS[] = {
    &gp_perftest_json_reader, &gp_perftest_reader,   &gp_rdma_bw_reader, &gp_qperf_reader,
    &gp_pingpong_reader,      &gp_osu_reader,        &gp_imb_reader,     &gp_netperf_reader,
    &gp_iperf_reader,         &gp_iperf_json_reader, &gp_lspci_reader,   &gp_ibstat_reader,
    &gp_ibstatus_reader,      &gp_devinfo_reader,    &gp_mlxlink_reader,
};

typedef struct dispatch {
    gp_reading *reading;
    const gp_reader *open; /* or NULL */
    void *state;
    gp_echo next_echo; /* no output has followed it yet */
    gp_word prompt_host;
} dispatch;

void gp_reading_warn(gp_reading *reading, size_t line, const char *format, ...)
{
    char text[GP_WARNING_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    snprintf(reading->last_warning, sizeof reading->last_warning, "%s:%zu: %s",
             gp_lines_name(reading->lines), line, text);
    gp_warn(&reading->import->warnings, "%s", reading->last_warning);
}

const gp_echo *gp_reading_echo(const gp_reading *reading, const char *part)
{
    static const gp_echo NONE = {.valued = ""};
    return strstr(reading->echo.tool.text, part) ? &reading->echo : &NONE;
}

void gp_reading_add_device(gp_reading *reading, const gp_listing *listing)
{
    gp_listing placed = *listing;
    placed.host = reading->host;
    placed.file = reading->file;
    placed.end = reading->is_of_peer ? GP_PEER : GP_NEAR;
    reading->found_some |= listing->kind != GP_BRIDGE;
    if (reading->status == GP_OK)
        reading->status = gp_inventory_add(reading->inventory, &placed, reading->error);
}

static const char *skip_time_stamp(const char *text)
{
    const char *after =
        gp_scan(text, "%w %w %n %n:%n:%n 20%n ", NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    if (after) /* as ctime and iperf3 write it */
        return after;
    const char *start = text + (*text == '[');
    const char *date = gp_scan(start, "%n-%n-%n ", NULL, NULL, NULL);
    const char *rest = gp_scan(date ? date + (*date == 'T') : start, "%n:%n:%n", NULL, NULL, NULL);
    /* Without a date or brackets it could be a PCI address. */
    if (!rest || (!date && start == text))
        return text;
    rest += strcspn(rest, " ");
    return rest + (*rest == ' ');
}

/* What logs and launchers put before every line: a time, Open MPI's "[1,0]<stdout>:", a rank or
 * process ("16855: "), or pdsh's host ("node12: "), which is told from a key by its digit. */
static const char *skip_tags(const char *text, gp_word *host)
{
    text = skip_time_stamp(text);
    const char *rest = gp_scan(text, "[%w]<std%w>: ", NULL, NULL);
    if (rest)
        return rest;
    size_t length = 0;
    bool has_digit = false;
    for (; islower((unsigned char)text[length]) || isdigit((unsigned char)text[length]) ||
           text[length] == '-' || text[length] == '.';
         length++)
        has_digit |= isdigit((unsigned char)text[length]) != 0;
    if (!has_digit || text[length] != ':' || text[length + 1] != ' ' || gp_scan(text, "iperf3:") ||
        gp_scan(text, "ip%n:", NULL))
        return text;
    if (isalpha((unsigned char)*text))
        *host = gp_word_of(text, strcspn(text, ".:"));
    return text + length + 2;
}

static const gp_reader *reader_opened_by(const char *text)
{
    for (size_t i = 0; i < GP_COUNT(READERS); i++)
        if (READERS[i]->opens(text))
            return READERS[i];
    return NULL;
}

static void close_reader(dispatch *state)
{
    if (state->open)
        state->open->close(state->state, state->reading);
    free(state->state);
    state->open = state->state = NULL;
}

static void open_reader(dispatch *state, const gp_reader *reader, gp_word host, const char *text)
{
    gp_reading *reading = state->reading;
    /* One command line covers all of qperf's tests. */
    const bool goes_on = reader == state->open && reader == &gp_qperf_reader;
    close_reader(state);
    if (!goes_on)
        reading->echo = state->next_echo;
    state->next_echo = (gp_echo){0};
    reading->host = host;
    if (!(state->state = calloc(1, reader->state_bytes))) {
        reading->status = GP_NO_MEMORY(reading->error);
        return;
    }
    state->open = reader;
    reader->take(state->state, reading, text);
}

static bool take_echo(dispatch *state, const char *text)
{
    gp_echo *next = &state->next_echo;
    if (next->continues && (*text == '-' || !reader_opened_by(text))) {
        gp_echo_continue(next, text);
        return true;
    }
    const gp_word earlier = next->tool;
    if (!gp_echo_parse(text, next))
        return false;
    close_reader(state);
    state->reading->preamble = (gp_preamble){0};
    if (next->has_prompt)
        state->prompt_host = next->host;
    if (*next->host.text && next->valued && !strstr(next->tool.text, "osu_") &&
        !strstr(next->tool.text, "mlxlink") && *gp_echo_operand(next).text)
        state->reading->inventory->client = next->host;
    /* Commands that are listed, not typed, do not say whose output comes first. */
    if (!next->has_prompt && *earlier.text && strcmp(earlier.text, next->tool.text) != 0)
        *next = (gp_echo){.tool = {"?"}};
    return true;
}

static bool ends_table(gp_reading *reading)
{
    gp_echo echo;
    const char *text = reading->line->text;
    return !strpbrk(reading->line->unquoted, ",;|\t") &&
           (reader_opened_by(text) || (gp_echo_parse(text, &echo) && echo.has_prompt));
}

static gp_status take_line(dispatch *state)
{
    gp_reading *reading = state->reading;
    gp_word host = state->prompt_host;
    const char *text = skip_tags(reading->line->text, &host);
    if (state->open && gp_scan(text, "^C")) /* the next prompt may share its line */
        state->open->take(state->state, reading, "^C");
    while (gp_scan(text, "^C"))
        text += 2 + (text[2] == ' ');
    if (!*text || take_echo(state, text))
        return GP_OK;

    bool is_table;
    GP_TRY(gp_measurement_csv_starts(reading, &is_table, reading->error));
    if (is_table) {
        close_reader(state);
        return gp_measurement_csv_read(reading, ends_table, reading->error);
    }
    const bool is_same_host = strcmp(host.text, reading->host.text) == 0;
    if (state->open && !is_same_host && *host.text && isdigit((unsigned char)*text))
        gp_warn(&reading->import->warnings,
                "%s: the lines of several hosts are interleaved, so some are left out; sort them "
                "by host, as with 'sort -s -t: -k1,1'",
                gp_lines_name(reading->lines));
    if (!state->open || !is_same_host || !state->open->take(state->state, reading, text)) {
        const gp_reader *reader = reader_opened_by(text);
        if (reader)
            open_reader(state, reader, host, text);
    }
    gp_preamble_note(&reading->preamble, text);
    return GP_OK;
}

static gp_status take_lines(dispatch *state)
{
    gp_reading *reading = state->reading;
    while (reading->status == GP_OK) {
        GP_TRY(gp_lines_next(reading->lines, &reading->line, reading->error));
        if (!reading->line)
            break;
        if (*reading->line->text)
            GP_TRY(take_line(state));
    }
    close_reader(state);
    if (reading->status != GP_OK)
        gp_lines_locate(reading->lines, reading->error);
    return reading->status;
}

gp_status gp_reading_run(gp_reading *reading)
{
    dispatch state = {.reading = reading};
    const gp_status status = take_lines(&state);
    free(state.state);
    return status;
}
