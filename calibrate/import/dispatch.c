#include "calibrate/import/dispatch.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/import/benchmarks/perftest_setup.h"
#include "calibrate/import/benchmarks/ucx.h"
#include "calibrate/import/counters/reader.h"
#include "calibrate/import/inventories/answers.h"
#include "calibrate/import/nccl/reader.h"
#include "calibrate/import/paste/measurement_csv.h"
#include "calibrate/import/paste/run_builder.h"
#include "calibrate/import/paste/unread.h"

extern const gp_reader gp_perftest_reader, gp_perftest_json_reader, gp_rdma_bw_reader,
    gp_qperf_reader, gp_pingpong_reader, gp_osu_reader, gp_ucx_reader, gp_imb_reader,
    gp_netperf_reader, gp_iperf_reader, gp_iperf_json_reader, gp_lspci_reader, gp_ibstat_reader,
    gp_ibstatus_reader, gp_devinfo_reader, gp_mlxlink_reader, gp_bonding_reader,
    gp_ibdev2netdev_reader, gp_topology_xml_reader, gp_nvidia_smi_reader, gp_ethtool_reader,
    gp_iblinkinfo_reader, gp_lspci_tree_reader;

static const gp_reader *const READERS[] = {
    &gp_perftest_json_reader, &gp_perftest_reader, &gp_rdma_bw_reader,      &gp_qperf_reader,
    &gp_pingpong_reader,      &gp_osu_reader,      &gp_ucx_reader,          &gp_imb_reader,
    &gp_netperf_reader,       &gp_iperf_reader,    &gp_iperf_json_reader,   &gp_ibdev2netdev_reader,
    &gp_lspci_reader,         &gp_ibstat_reader,   &gp_ibstatus_reader,     &gp_devinfo_reader,
    &gp_mlxlink_reader,       &gp_bonding_reader,  &gp_topology_xml_reader, &gp_nvidia_smi_reader,
    &gp_lspci_tree_reader,    &gp_ethtool_reader,  &gp_iblinkinfo_reader,   &gp_answer_reader,
};

typedef struct dispatch {
    gp_reading *reading;
    const gp_reader *open; /* or NULL */
    void *state;
    gp_command next_command; /* no output has followed it yet */
    gp_word prompt_host;
    size_t stream, last_line, command_line;
    gp_command
        shared_command;   /* the command line above tagged lines, which started all their writers */
    gp_word shared_host;  /* and its prompt's host */
    gp_word shared_abort; /* what the launcher or the terminal then said of a failure */
    bool has_failed;      /* this writer, outside any run */
    gp_nccl_reader nccl;
    gp_counter_reader counters;
    gp_unread unread;
} dispatch;

static const gp_reader *reader_opened_by(const char *text)
{
    for (size_t i = 0; i < GP_COUNT(READERS); i++)
        if (READERS[i]->opens(text))
            return READERS[i];
    return NULL;
}

static bool starts_output(const char *text)
{
    gp_preamble preamble = {0};
    gp_preamble_note(&preamble, text);
    return reader_opened_by(text) || gp_nccl_opens(text) || preamble.has_address[GP_NEAR] ||
           preamble.uses_gpu;
}

static void close_reader(dispatch *state)
{
    if (!state->open)
        return;
    state->open->close(state->state, state->reading);
    gp_builder_close(state->reading);
    free(state->state);
    state->open = state->state = NULL;
}

/* No writer's header, command line or addresses may serve the next. */
static void end_stream(dispatch *state)
{
    gp_reading *reading = state->reading;
    const gp_line *line = reading->line;
    if (state->open && state->stream && *state->shared_abort.text) {
        const gp_line last = {.number = state->last_line};
        reading->line = &last;
        state->open->take(state->state, reading, state->shared_abort.text);
    }
    gp_unread_end(&state->unread, reading);
    reading->line = NULL;
    close_reader(state);
    reading->line = line;
    reading->preamble = (gp_preamble){0};
    reading->caption = (gp_caption){0};
    state->has_failed = false;
    state->stream = line ? line->stream : 0;
    state->next_command = state->stream ? state->shared_command : (gp_command){0};
    state->prompt_host = state->stream ? (gp_word){""} : state->shared_host;
}

static const char *host_of_line(const dispatch *state)
{
    const gp_reading *reading = state->reading;
    if (*reading->caption.hosts->text && !*reading->line->host)
        return reading->caption.hosts->text;
    return *state->prompt_host.text ? state->prompt_host.text : reading->line->host;
}

static void note_origin(const dispatch *state)
{
    gp_reading *reading = state->reading;
    const gp_line *line = reading->line;
    const gp_command *command = &reading->command;
    const gp_word typed_on =
        *command->host.text && !command->has_prompt ? command->host : state->prompt_host;
    const gp_word tagged = gp_word_of(line->host, GP_NAME_BYTES);
    const gp_word host = *typed_on.text ? typed_on : tagged;
    /* A launcher, or a script that prints captions, may have run it anywhere. */
    const bool is_elsewhere = command->runs_elsewhere || *reading->caption.hosts->text;
    reading->writer = gp_word_of(line->writer, GP_NAME_BYTES);
    reading->host = *host.text ? host : reading->writer;
    gp_reading_name_hosts(reading, *state->prompt_host.text && is_elsewhere ? tagged : host,
                          &command->launch);
}

static void open_reader(dispatch *state, const gp_reader *reader, const char *text)
{
    gp_reading *reading = state->reading;
    /* One command line covers all of qperf's tests, and all the links that mlxlink lists. */
    const bool goes_on =
        reader == state->open && (reader == &gp_qperf_reader || reader == &gp_mlxlink_reader);
    const bool is_next_at_once = reader == state->open && reading->command.launch.at_once;
    close_reader(state);
    gp_nccl_end_test(&state->nccl, reading);
    if (!goes_on)
        reading->command = state->next_command;
    reading->command.launch.at_once |= is_next_at_once && !*reading->command.tool.text;
    state->next_command = (gp_command){0};
    if (!state->stream && !reading->line->follows_tags)
        state->shared_command = (gp_command){0};
    note_origin(state);
    if (!(state->state = calloc(1, reader->state_bytes))) {
        reading->status = GP_NO_MEMORY(reading->error);
        return;
    }
    state->open = reader;
    reading->start_line = reading->line->number;
    reading->is_start = true;
    reader->take(state->state, reading, text);
    reading->is_start = false;
}

/* What a mailer leaves of a long command on the next line: options, perhaps after one's value. */
static bool is_rest_of_command(const dispatch *state, const char *text)
{
    const char *option = *text == '-' ? text : text + strcspn(text, " ");
    option += *option == ' ';
    gp_command another;
    return *state->next_command.tool.text &&
           state->reading->line->number == state->command_line + 1 && *option == '-' &&
           isalpha((unsigned char)option[1 + (option[1] == '-')]) &&
           !gp_command_parse(text, &another);
}

static bool take_command(dispatch *state, const char *text)
{
    gp_command *next = &state->next_command;
    if (next->continues && (*text == '-' || !reader_opened_by(text))) {
        gp_command_add_arguments(next, text);
        return true;
    }
    if (is_rest_of_command(state, text)) {
        gp_command_add_arguments(next, gp_text_of(" %s", text).text);
        state->command_line++;
        return true;
    }
    gp_command command;
    if (!gp_command_parse(text, &command))
        return false;
    state->command_line = state->reading->line->number;
    close_reader(state);
    if (!state->stream || gp_is_nccl_test(command.tool.text))
        gp_nccl_flush(&state->nccl, state->reading);
    const gp_word earlier = next->tool;
    gp_perftest_silent_command(state->reading, next);
    *next = command;
    state->reading->preamble = (gp_preamble){0};
    state->reading->typed = gp_text_of("%s", text);
    state->reading->typed_line = state->reading->line->number;
    if (next->has_prompt)
        state->prompt_host = next->host;
    if (next->has_prompt && *next->host.text)
        state->reading->caption = (gp_caption){0};
    const char *words = gp_command_words(text);
    gp_counters_take_command(&state->counters, state->prompt_host.text, words);
    gp_unread_command(&state->unread, state->reading, words, *next->tool.text);
    if (*next->host.text && next->valued && !strstr(next->tool.text, "osu_") &&
        !strstr(next->tool.text, "mlxlink") && *gp_command_operand(next).text)
        state->reading->import->devices.client = next->host;
    /* Commands that are listed, not typed, do not say whose output comes first. */
    if (!next->has_prompt && *earlier.text && strcmp(earlier.text, next->tool.text) != 0)
        *next = (gp_command){.tool = {"?"}};
    return true;
}

/* Outside a fleet, only one that names two hosts is sure enough. */
static bool take_caption(dispatch *state, const char *text)
{
    gp_reading *reading = state->reading;
    gp_caption caption;
    if (reading->fleet ? !reading->fleet->hear(reading, text, &caption)
                       : !gp_caption_read(text, &caption) || !*caption.hosts[GP_PEER].text)
        return false;
    if (state->next_command.continues || reader_opened_by(text))
        return false;
    gp_unread_end(&state->unread, reading);
    close_reader(state);
    if (!state->stream)
        gp_nccl_flush(&state->nccl, reading);
    reading->caption = caption;
    state->has_failed = false;
    return true;
}

static bool ends_table(const gp_table *table, const gp_line *line)
{
    if (gp_headings_follow(table, line))
        return true;
    gp_command command;
    return !strpbrk(line->unquoted, ",;|\t") &&
           (reader_opened_by(line->text) || gp_nccl_opens(line->text) ||
            (gp_command_parse(line->text, &command) && command.has_prompt));
}

/* A host may fail before it prints anything that opens a reader; or only its launcher says so. */
static void note_failure(dispatch *state, const char *text)
{
    static const char *const OF_ANOTHER_RUN[] = {"Couldn't connect to", "srun: error",
                                                 "ssh exited with exit code",
                                                 "# goodput run failed", NULL};
    const bool is_failure =
        gp_holds_any(text, OF_ANOTHER_RUN) || (!state->open && gp_is_abort(text));
    if (!is_failure || state->has_failed || state->reading->run.flags & GP_RUN_ABORTED)
        return;
    state->has_failed = true;
    if (!state->open) {
        state->reading->command = state->next_command;
        note_origin(state);
    }
    gp_reading_failed_run(state->reading, state->reading->line->number, "the output says '%s'",
                          text);
}

static bool take_counters(dispatch *state, const char *text)
{
    if (state->counters.is_open && !strstr(text, "counters/") && starts_output(text))
        state->counters.is_open = false;
    if (!gp_counters_take_line(&state->counters, state->reading, host_of_line(state), text))
        return false;
    gp_unread_taken(&state->unread, state->reading, true);
    return true;
}

static gp_status take_output(dispatch *state, const char *text)
{
    gp_reading *reading = state->reading;
    gp_table table;
    const gp_table_kind kind =
        gp_is_ucx_csv_header(text) ? GP_NO_TABLE : gp_headings_read(&table, reading->line);
    bool is_taken =
        kind != GP_RESULT_TABLE && state->open && state->open->take(state->state, reading, text);
    if (!is_taken) {
        const gp_reader *reader = kind == GP_RESULT_TABLE ? NULL : reader_opened_by(text);
        if (reader) {
            open_reader(state, reader, text);
            is_taken = true;
        } else if (kind != GP_NO_TABLE) {
            close_reader(state);
            note_origin(state);
            gp_unread_taken(&state->unread, reading, false);
            return gp_measurement_csv_read(reading, &table, ends_table, reading->error);
        }
    }
    note_failure(state, text);
    if (is_taken)
        gp_unread_taken(&state->unread, reading, !reading->run.row_count);
    else
        gp_unread_left(&state->unread, reading, host_of_line(state), text);
    gp_preamble_note(&reading->preamble, text);
    return GP_OK;
}

/* Under a launcher, each host's answer is read by itself. */
static void await_answer(dispatch *state)
{
    const gp_text typed = state->reading->typed;
    if (!state->open && state->next_command.has_prompt &&
        (state->stream || !state->next_command.runs_elsewhere) && gp_asks_for_answer(typed.text))
        open_reader(state, &gp_answer_reader, typed.text);
}

static gp_status take_line(dispatch *state)
{
    gp_reading *reading = state->reading;
    const char *text = reading->line->text;
    if (reading->line->stream != state->stream) {
        if (gp_scan(text, "^C"))
            state->shared_abort = (gp_word){"^C"};
        end_stream(state);
    }
    state->last_line = reading->line->number;
    if (reading->line->follows_tags && gp_is_abort(text))
        state->shared_abort = gp_word_of(text, GP_NAME_BYTES);
    if (state->open && gp_scan(text, "^C")) /* the next prompt may share its line */
        state->open->take(state->state, reading, "^C");
    if (gp_scan(text, "^C"))
        gp_nccl_take_line(&state->nccl, reading, "^C");
    while (gp_scan(text, "^C"))
        text += 2 + (text[2] == ' ');
    if (!*text || take_caption(state, text))
        return GP_OK;
    if (gp_nccl_take_line(&state->nccl, reading, text)) {
        gp_unread_taken(&state->unread, reading, false);
        return GP_OK;
    }
    const bool is_command = take_command(state, text);
    gp_nccl_launch_note(&state->nccl.launch, text, is_command);
    await_answer(state);
    if (!is_command)
        return take_counters(state, text) ? GP_OK : take_output(state, text);
    if (!state->stream) {
        state->shared_command = state->next_command;
        state->shared_host = state->prompt_host;
        state->shared_abort = (gp_word){""};
    }
    return GP_OK;
}

static gp_status take_lines(dispatch *state)
{
    gp_reading *reading = state->reading;
    while (reading->status == GP_OK) {
        GP_TRY(gp_progress_add(reading->progress, !reading->fleet, reading->error));
        GP_TRY(gp_lines_next(reading->lines, &reading->line, reading->error));
        if (!reading->line)
            break;
        if (*reading->line->text)
            GP_TRY(take_line(state));
    }
    end_stream(state);
    gp_nccl_flush(&state->nccl, reading);
    if (reading->status != GP_OK)
        gp_error_locate(reading->error, "%s:%zu", gp_lines_name(reading->lines), state->last_line);
    return reading->status;
}

gp_status gp_dispatch_lines(gp_reading *reading, gp_nccl_log *loose_log)
{
    dispatch state = {.reading = reading, .nccl.loose = loose_log};
    gp_lines_recognise(reading->lines, starts_output);
    const gp_status status = take_lines(&state);
    reading->line = NULL;
    reading->status = status; /* after a failure, closing the reader only frees it */
    close_reader(&state);
    gp_nccl_flush(&state.nccl, reading);
    return status;
}
