#include "calibrate/import/text/streams.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct gp_held_line {
    struct gp_held_line *next;
    struct gp_stream *stream; /* that of its tag alone */
    size_t line_number;
    long number, inner_number;
    bool is_unfinished;
    char text[];
} held_line;

typedef struct gp_stream {
    char tag[GP_TAG_BYTES];
    long rank; /* or -1 */
    gp_word host, writer;
    held_line *first, *last;
    struct gp_stream *next;
    size_t number; /* 0 until it is listed */
    /* What the numbers behind its tag have shown. */
    long last_number;
    bool has_zero, has_inner_zero, has_repeat, has_no_rank;
} stream;

static int compare_streams(const void *left, const void *right)
{
    const stream *a = left, *b = right;
    return a->rank != b->rank ? (a->rank < b->rank ? -1 : 1) : strcmp(a->tag, b->tag);
}

/* Finds the stream that has the tag and rank of `key`, or starts it as a copy. */
static gp_status find_stream(gp_streams *held, const stream *key, stream **found, gp_error *error)
{
    stream **node = (stream **)tfind(key, &held->tree, compare_streams);
    if (node) {
        *found = *node;
        return GP_OK;
    }
    if ((held->held_bytes += sizeof *key) > (size_t)GP_MAX_INPUT_MIB << 20)
        return GP_REFUSE(error, "it has too many hosts or ranks; split it");
    if (!(*found = malloc(sizeof **found)))
        return GP_NO_MEMORY(error);
    **found = *key;
    if (tsearch(*found, &held->tree, compare_streams))
        return GP_OK;
    free(*found);
    return GP_NO_MEMORY(error);
}

static void append(held_line **first, held_line **last, held_line *line)
{
    line->next = NULL;
    *(*first ? &(*last)->next : first) = line;
    *last = line;
}

static gp_status note_prefix(gp_streams *held, const gp_prefix *prefix, gp_error *error)
{
    stream key = {.rank = -1, .host = prefix->host, .writer = prefix->writer};
    memcpy(key.tag, prefix->tag, sizeof key.tag);
    GP_TRY(find_stream(held, &key, &held->last_stream, error));
    stream *own = held->last_stream;
    own->has_zero |= prefix->number == 0;
    own->has_inner_zero |= prefix->inner_number == 0;
    own->has_repeat |= prefix->number <= own->last_number;
    own->has_no_rank |= prefix->is_line_number || prefix->number < 0;
    own->last_number = prefix->number;
    return GP_OK;
}

gp_status gp_streams_hold(gp_streams *held, const gp_line *line, const gp_prefix *prefix,
                          gp_error *error)
{
    if (prefix)
        GP_TRY(note_prefix(held, prefix, error));
    const size_t bytes = strlen(line->unquoted) + 1;
    if ((held->held_bytes += sizeof(held_line) + bytes) > (size_t)GP_MAX_INPUT_MIB << 20)
        return GP_REFUSE(error, "its tagged lines take more than %d MiB to sort; split it",
                         GP_MAX_INPUT_MIB);
    held_line *copy = malloc(sizeof *copy + bytes);
    if (!copy)
        return GP_NO_MEMORY(error);
    copy->stream = held->last_stream;
    copy->line_number = line->number;
    copy->number = prefix ? prefix->number : held->last->number;
    copy->inner_number = prefix ? prefix->inner_number : held->last->inner_number;
    copy->is_unfinished = line->is_unfinished;
    memcpy(copy->text, line->unquoted, bytes);
    append(&held->first, &held->last, copy);
    return GP_OK;
}

/* grep counts from 1 and upwards, while ranks start at 0 and come again. */
static long rank_of(const held_line *line)
{
    const stream *own = line->stream;
    if (own->has_zero || (own->has_repeat && !own->has_no_rank))
        return line->number;
    return own->has_inner_zero ? line->inner_number : -1;
}

static gp_status find_rank(gp_streams *held, const held_line *line, stream **found, gp_error *error)
{
    stream key = {.rank = rank_of(line), .host = line->stream->host};
    memcpy(key.tag, line->stream->tag, sizeof key.tag);
    const char *file = line->stream->writer.text;
    const gp_text name = gp_text_of("%.30s%srank%ld", file, *file ? ":" : "", key.rank);
    key.writer = gp_word_of(name.text, sizeof name.text);
    return find_stream(held, &key, found, error);
}

gp_status gp_streams_sort(gp_streams *held, gp_error *error)
{
    for (held_line *line; (line = held->first);) {
        stream *own = line->stream;
        if (rank_of(line) >= 0)
            GP_TRY(find_rank(held, line, &own, error));
        if (!own->number) {
            *(held->listed ? &held->last_listed->next : &held->listed) = own;
            held->last_listed = own;
            own->number = held->earlier_count + ++held->count;
        }
        held->first = line->next;
        append(&own->first, &own->last, line);
    }
    held->is_sorted = true;
    return GP_OK;
}

bool gp_streams_next(gp_streams *held, gp_line *line)
{
    while (held->listed && !held->listed->first)
        held->listed = held->listed->next;
    if (!held->listed) {
        const size_t count = held->earlier_count + held->count;
        gp_streams_free(held);
        held->earlier_count = count;
        return false;
    }
    stream *own = held->listed;
    free(held->given);
    held->given = own->first;
    own->first = own->first->next;
    *line = (gp_line){.whole = held->given->text,
                      .unquoted = held->given->text,
                      .number = held->given->line_number,
                      .is_unfinished = held->given->is_unfinished,
                      .has_prefix = true,
                      .stream = own->number,
                      .host = own->host.text,
                      .tag = own->tag,
                      .writer = held->count > 1 ? own->writer.text : ""};
    return true;
}

static void free_lines(held_line *line)
{
    for (held_line *next; line; line = next) {
        next = line->next;
        free(line);
    }
}

static void free_stream(void *own)
{
    free_lines(((stream *)own)->first);
    free(own);
}

void gp_streams_free(gp_streams *held)
{
    free_lines(held->first);
    free(held->given);
    tdestroy(held->tree, free_stream);
    *held = (gp_streams){0};
}
