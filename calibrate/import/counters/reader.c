#include "calibrate/import/counters/reader.h"

#include <ctype.h>
#include <string.h>

#include "calibrate/import/counters/pairs.h"
#include "model/base/names.h"

static gp_word word_from(gp_text text)
{
    return gp_word_of(text.text, GP_NAME_BYTES);
}

void gp_counters_take_command(gp_counter_reader *state, const char *host, const char *words)
{
    gp_counter_reader next = {.query = gp_counter_query_of(words),
                              .saved = state->saved,
                              .folder_device = state->folder_device,
                              .cleared = state->cleared,
                              .says_after = state->says_after};
    const gp_counter_query *query = &next.query;
    if (query->reads_counters && strchr(words, '>'))
        next.saved = *query;
    else if (!query->reads_counters && gp_scan(words, "diff "))
        next.query = next.saved;
    if (gp_scan(words, "cd "))
        next.folder_device = gp_device_in_path(gp_next_word(words));
    const bool reads_folder = *next.folder_device.text && !strstr(words, " /") &&
                              (gp_scan(words, "grep ") || gp_scan(words, "cat "));
    next.query.is_local |= reads_folder;
    next.device = reads_folder ? next.folder_device : query->device;
    next.name = query->counter;
    next.is_open = query->reads_counters && !strstr(words, "mlxlink");
    if (gp_scan(words, "cat ") && gp_find_text(words, "after"))
        next.flags |= GP_READ_AFTER;
    if (strstr(words, "perfquery")) {
        const gp_text port = gp_text_of("%s %s", host, query->target.text);
        next.flags |= query->clears ? GP_READ_AND_CLEARED : 0;
        next.flags |= strcmp(port.text, next.cleared.text) == 0 ? GP_READ_SINCE_CLEARED : 0;
        next.cleared = query->clears ? port : (gp_text){""};
    }
    *state = next;
}

/* "# Port counters: Lid 12 port 1 (CapMask: 0x5A00)". */
static bool take_perfquery_heading(gp_counter_reader *state, const char *text)
{
    const char *wide = gp_scan(text, "# Port extended counters: ");
    const char *rest = wide ? wide : gp_scan(text, "# Port counters: ");
    if (!rest)
        return false;
    gp_word lid, port;
    state->flags = wide ? state->flags | GP_READ_WIDE : state->flags & ~(unsigned)GP_READ_WIDE;
    state->names_fabric_port = gp_scan(rest, "Lid %w port %w", &lid, &port);
    state->device = state->query.device;
    if (state->names_fabric_port)
        state->device = word_from(state->query.is_local && *state->query.device.text
                                      ? gp_text_of("%s:%s", state->query.device.text, port.text)
                                      : gp_text_of("LID %s port %s", lid.text, port.text));
    return true;
}

/* An adapter's description starts with its host. A switch's follows its GUID. */
static bool take_node_heading(gp_counter_reader *state, const char *text)
{
    const char *name = gp_scan(text, "Errors for ") ? strchr(text, '"') : NULL;
    if (!name)
        return false;
    const bool is_switch = gp_scan(text, "Errors for 0x");
    state->fabric_host = gp_word_of(name + 1, strcspn(name + 1, is_switch ? "\"" : "\" "));
    return true;
}

/* Returns what follows a heading that names a port, or NULL. */
static const char *take_heading(gp_counter_reader *state, const char *text)
{
    gp_word name, port;
    const char *rest;
    if (take_perfquery_heading(state, text) || take_node_heading(state, text))
        return "";
    if ((rest = gp_scan(text, "GUID 0x%w port %w:", &name, &port))) {
        state->device = word_from(gp_text_of("GUID 0x%s port %s", name.text, port.text));
        state->names_fabric_port = true;
        state->is_sum = gp_scan(port.text, "ALL");
        return rest;
    }
    rest = gp_scan(text, "link %w/%w", &name, &port);
    if (rest && isdigit((unsigned char)*port.text) && !gp_scan(rest, " state")) {
        /* With "cntn" they are the counters of some queue pairs, and not of the port. */
        gp_word set = {""};
        gp_scan(rest, " cntn %w", &set);
        state->device = word_from(
            gp_text_of("%s:%s%s%s", name.text, port.text, *set.text ? " set " : "", set.text));
    } else if ((rest = gp_scan(text + strspn(text, "[{, "), "\"ifname\": \"%w\"", &name))) {
        state->device = name;
    } else {
        rest = gp_scan(text, "NIC statistics:$");
    }
    if (rest)
        state->names_fabric_port = state->is_sum = false;
    return rest;
}

/* The port that the next reading is of, with the flag GP_PORT_IS_KNOWN if it can be no other. */
static gp_counter_reading place_of(const gp_counter_reader *state, const gp_reading *reading,
                                   const char *host)
{
    const char *file = gp_lines_name(reading->lines);
    const bool is_tagged = *reading->line->host;
    if (state->names_fabric_port && *state->fabric_host.text)
        host = state->fabric_host.text;
    else if (!state->query.is_local && (!is_tagged || *state->query.target.text))
        host = "";
    const bool is_known = state->names_fabric_port || (*host && *state->device.text);
    const bool is_after = state->says_after || gp_find_text(basename(file), "after") ||
                          gp_find_text(reading->line->writer, "after");
    return (gp_counter_reading){.source = {host, state->device.text, file, reading->line->number},
                                .flags = state->flags | (is_known ? GP_PORT_IS_KNOWN : 0) |
                                         (is_after ? GP_READ_AFTER : 0),
                                .file = reading->file,
                                .results_before = reading->import->measurements.row_count};
}

static void take_pair(gp_counter_reader *state, gp_reading *reading, const char *host,
                      const gp_counter_pair *pair, unsigned flags)
{
    if (memchr(pair->path, '/', strcspn(pair->path, " :"))) {
        const gp_word device = gp_device_in_path(pair->path);
        state->device = *device.text ? device : state->device;
    }
    const gp_word name = *pair->name.text ? pair->name : state->name;
    state->name = pair->has_value ? (gp_word){""} : name;
    if (strcmp(name.text, "port") == 0 && *state->device.text && !strchr(state->device.text, ':'))
        state->device = word_from(gp_text_of("%s:%u", state->device.text, (unsigned)pair->value));
    const bool is_effective = gp_scan(name.text, "Effective ");
    const size_t row = gp_counter_row_named(name.text);
    reading->found_some |= pair->has_value;
    if (!pair->has_value || row == GP_COUNTERS || state->is_sum || reading->status != GP_OK ||
        (is_effective && state->link.has_symbol_counts))
        return;
    gp_counter_reading read = place_of(state, reading, host);
    read.name = name.text;
    read.row = row;
    read.value = pair->value;
    read.flags |=
        flags | (is_effective || gp_scan(name.text, "Symbol Errors$") ? GP_READ_FOR_RISE : 0);
    reading->status = gp_counter_readings_add(reading->counters, read, reading->error);
}

static bool is_pairs(const gp_counter_reader *state, const char *text)
{
    gp_counter_pair pair;
    for (const char *at = text; *at;) {
        const bool is_first = at == text;
        if (!(at = gp_counter_pair_read(at, &pair)) ||
            (!*pair.name.text && !(is_first && *state->name.text)))
            return false;
        if (is_first && !pair.has_value) /* a lone word */
            return strchr(pair.name.text, '_') ||
                   gp_counter_row_named(pair.name.text) != GP_COUNTERS;
    }
    return true;
}

/* Whether the line holds nothing but counters. Among other text one of them must be known. */
static bool is_counters(const gp_counter_reader *state, const char *text)
{
    if (!is_pairs(state, text))
        return false;
    bool is_sure = state->is_open || strstr(text, "counters/");
    gp_counter_pair pair;
    while (!is_sure && *text && (text = gp_counter_pair_read(text, &pair)))
        is_sure = pair.has_value && strlen(pair.name.text) > strlen("RTO") &&
                  gp_counter_row_named(pair.name.text) != GP_COUNTERS;
    return is_sure;
}

/* What these tools and diff print between counters. */
static bool is_filler(const char *text)
{
    static const char *const STARTS[] = {"## ", "@@ ", "--- ", "+++ ", "Link info:", NULL};
    return gp_starts_with_any(text, STARTS) || !text[strspn(text, "-[]{}, ")] ||
           (isdigit((unsigned char)*text) && strpbrk(text, "acd") &&
            !text[strspn(text, "0123456789,acd")]) ||
           strstr(text, ":N/A") || strstr(text, "counters/");
}

static bool take_counters(gp_counter_reader *state, gp_reading *reading, const char *host,
                          const char *text)
{
    /* diff's ">" has gone as mail quoting. */
    const unsigned flags = *text == '<' || *text == '-' ? GP_READ_BEFORE : 0;
    if (strchr("<-+", *text))
        text += 1 + (text[1] == ' ');
    const char *rest = take_heading(state, text);
    state->is_open |= rest != NULL;
    text = rest ? rest : text;
    if (!is_counters(state, text))
        return rest && !rest[strspn(rest, ", ")];
    gp_counter_pair pair;
    while (*text && (text = gp_counter_pair_read(text, &pair))) {
        const bool is_left_side = *text && memchr(text - 2, '|', 2); /* diff -y */
        take_pair(state, reading, host, &pair, is_left_side ? GP_READ_BEFORE : flags);
    }
    return true;
}

bool gp_counters_take_line(gp_counter_reader *state, gp_reading *reading, const char *host,
                           const char *text)
{
    if (!state->is_open && isdigit((unsigned char)*text))
        return false;
    if (gp_is_counter_query(text)) {
        gp_counters_take_command(state, "", text + strspn(text, "#+ "));
        return true;
    }
    const char *caption = text + strspn(text, "#=-* ");
    if (gp_scan(caption, "after") || gp_scan(caption, "before"))
        state->says_after = gp_scan(caption, "after");
    if (gp_link_health_take(&state->link, reading,
                            state->query.is_local || *reading->line->host ? host : "",
                            state->device.text, text))
        return true;
    const bool was_open = state->is_open;
    state->is_open = take_counters(state, reading, host, text) || (was_open && is_filler(text));
    if (was_open && !state->is_open)
        *state->name.text = '\0';
    return state->is_open;
}
