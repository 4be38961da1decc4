#include "calibrate/import/paste/unread.h"

#include <ctype.h>
#include <string.h>

#include "calibrate/import/paste/line_shape.h"

/* With no command above them, fewer lines than these may be a person's own notes. */
enum { LEAST_ROWS = 3, LEAST_PAIRS = 4, LEAST_FIGURES = 3 };
enum { QUOTED_BYTES = GP_NAME_BYTES - 4, MOST_LISTED = 100, MOST_WARNED = 3 };

/* Cut between characters. */
static gp_word quoted(const char *text)
{
    size_t length = strnlen(text, QUOTED_BYTES);
    while (length && ((unsigned char)text[length] & 0xC0) == 0x80)
        length--;
    return gp_word_of(gp_text_of("%.*s%s", (int)length, text, text[length] ? "..." : "").text,
                      GP_NAME_BYTES);
}

static void count(gp_unread_lines *lines, const gp_line *line)
{
    if (lines->count++)
        return;
    lines->first_line = line->number;
    lines->start = quoted(line->text);
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void list(gp_unread *state, gp_reading *reading, size_t line, gp_text text)
{
    if (state->listed++ > MOST_LISTED)
        return;
    gp_findings_add(
        &reading->import->findings, NULL,
        (gp_finding){GP_NOT_UNDERSTOOD,
                     .text =
                         state->listed > MOST_LISTED ? "more of the same, from here on" : text.text,
                     .source = {state->block.host.text, "", gp_lines_name(reading->lines), line}});
}

/* `splits_table` if results of one run stand on both sides of the block. */
static void end_block(gp_unread *state, gp_reading *reading, bool splits_table)
{
    const gp_unread_block *block = &state->block;
    const gp_unread_lines *output = &block->output, *rows = &block->rows, *pairs = &block->pairs;
    if (!output->count)
        return;
    if (*state->command.text && block->has_data)
        list(state, reading, output->first_line,
             gp_text_of("%zu line%s after '%s'", output->count, plural(output->count),
                        state->command.text));
    else if (rows->count >= LEAST_ROWS)
        list(state, reading, rows->first_line,
             gp_text_of("a table of %zu rows that begins '%s'", rows->count, rows->start.text));
    else if (rows->count && (splits_table || block->has_long_row))
        list(state, reading, rows->first_line,
             gp_text_of("%zu row%s of a benchmark's table, from '%s'", rows->count,
                        plural(rows->count), rows->start.text));
    else if (pairs->count >= LEAST_PAIRS && block->figures >= LEAST_FIGURES)
        list(state, reading, pairs->first_line,
             gp_text_of("a list of %zu values that begins '%s'", pairs->count, pairs->start.text));
    state->block = (gp_unread_block){0};
}

void gp_unread_end(gp_unread *state, gp_reading *reading)
{
    end_block(state, reading, false);
    state->is_claimed = false;
}

void gp_unread_command(gp_unread *state, gp_reading *reading, const char *words, bool is_known)
{
    gp_unread_end(state, reading);
    state->last_line = reading->line->number;
    state->is_harmless = !is_known && *words && gp_is_harmless_command(words);
    state->command = is_known || state->is_harmless ? (gp_word){""} : quoted(words);
}

void gp_unread_taken(gp_unread *state, gp_reading *reading, bool claims_pairs)
{
    /* What stands right above a line that was read is the start of the same output. */
    if (state->block.output.count &&
        state->block.output.first_line + state->block.output.count == reading->line->number)
        state->block.pairs.count = 0;
    *state->command.text = '\0';
    end_block(state, reading,
              state->block.results && reading->run.row_count > state->block.results);
    state->is_harmless = false;
    state->is_claimed = claims_pairs;
    state->last_line = reading->line->number;
}

/* A reader may have said already what is wrong with the line. */
static bool is_reported(const gp_reading *reading)
{
    const gp_findings *findings = &reading->import->findings;
    const gp_finding *last = findings->count ? &findings->items[findings->count - 1] : NULL;
    return last && last->type == GP_FAILED_RUN && last->source.line == reading->line->number &&
           strcmp(last->source.file, gp_lines_name(reading->lines)) == 0;
}

/* A tool may print sentences too, but a paragraph of them is the writer's. */
static void take_prose(gp_unread *state, gp_reading *reading, const char *text)
{
    const char *sign = strpbrk(text, "=:");
    if (isspace((unsigned char)*reading->line->unquoted) || (sign && sign[1]) ||
        state->last_line + 1 == reading->line->number)
        return;
    end_block(state, reading, false);
    *state->command.text = '\0';
    state->is_claimed = false;
}

void gp_unread_left(gp_unread *state, gp_reading *reading, const char *host, const char *text)
{
    gp_unread_block *block = &state->block;
    gp_line_shape shape = gp_line_shape_of(text);
    if (shape.kind == GP_LINE_PROSE)
        take_prose(state, reading, text);
    if (shape.kind == GP_LINE_PROSE && shape.numbers && *state->command.text && !gp_is_remark(text))
        shape.kind = GP_LINE_OTHER;
    state->last_line = reading->line->number;
    const bool is_dump = text[strcspn(text, ": ")] == ':'; /* as lspci -x prints */
    if (shape.kind <= GP_LINE_PROSE || is_reported(reading) ||
        (state->is_claimed &&
         (shape.kind != GP_LINE_ROW || is_dump || !isdigit((unsigned char)*text))) ||
        (state->is_harmless && (shape.kind != GP_LINE_ROW || shape.numbers < shape.words)))
        return;
    if (!block->output.count) {
        block->host = gp_word_of(host, GP_NAME_BYTES);
        block->results = reading->run.row_count;
    }
    count(&block->output, reading->line);
    block->has_data |= shape.numbers || shape.kind == GP_LINE_PAIR || strpbrk(text, "0123456789");
    if (shape.kind == GP_LINE_ROW ||
        (block->results && shape.numbers && isdigit((unsigned char)*text))) {
        count(&block->rows, reading->line);
        block->has_long_row |= block->results && shape.numbers > LEAST_ROWS;
    } else if (shape.kind == GP_LINE_PAIR) {
        count(&block->pairs, reading->line);
        block->figures += shape.has_figure;
    }
}

void gp_unread_warn(gp_import *import)
{
    size_t found = 0;
    GP_EACH_FINDING (finding, &import->findings)
        if (finding->type == GP_NOT_UNDERSTOOD && found++ < MOST_WARNED)
            gp_warn(&import->warnings, "%s:%zu: not understood, and so not used: %s",
                    finding->source.file, finding->source.line, finding->text);
    if (found > MOST_WARNED)
        gp_warn(&import->warnings,
                "%zu more part%s of the input %s not understood; 'goodput import --json' lists all",
                found - MOST_WARNED, plural(found - MOST_WARNED),
                found - MOST_WARNED == 1 ? "was" : "were");
}
