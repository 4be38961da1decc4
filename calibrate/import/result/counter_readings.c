#include "calibrate/import/result/counter_readings.h"

#include <stdlib.h>
#include <string.h>

#include "model/base/array.h"
#include "model/evidence/counter_findings.h"

static const char *kept(gp_counter_readings *readings, const char *text, const char *last)
{
    return last && strcmp(text, last) == 0 ? last : gp_string(&readings->texts, "%s", text);
}

gp_status gp_counter_readings_add(gp_counter_readings *readings, gp_counter_reading reading,
                                  gp_error *error)
{
    if (readings->count == GP_MAX_COUNTER_READINGS)
        return GP_REFUSE(error, "there are more than %d readings of counters; split the input",
                         GP_MAX_COUNTER_READINGS);
    GP_TRY(GP_ARRAY_GROW(readings->items, readings->count, readings->capacity, error));
    const gp_source last =
        readings->count ? readings->items[readings->count - 1].source : (gp_source){0};
    reading.source.host = kept(readings, reading.source.host, last.host);
    reading.source.device = kept(readings, reading.source.device, last.device);
    reading.source.file = kept(readings, reading.source.file, last.file);
    reading.name = kept(readings, reading.name, readings->names[reading.row]);
    readings->names[reading.row] = reading.name;
    reading.order = readings->count;
    readings->items[readings->count++] = reading;
    return readings->texts.has_failed ? GP_NO_MEMORY(error) : GP_OK;
}

/* A label leaves out what did not rise, so the first counter of NAKs stands for those. */
static gp_status add_label(gp_counter_readings *readings, const gp_run *run, int end, size_t line,
                           gp_error *error)
{
    if (!*gp_run_label(run, gp_counters_label(end)))
        return GP_OK;
    const gp_counters rise = gp_run_counters(run, end);
    const char *node = gp_run_label(run, "node");
    const gp_text peer = gp_text_of("the peer%s%s", *node ? " of " : "", node);
    const char *host = end == GP_NEAR ? node : gp_run_label(run, "peer-node");
    const char *device = gp_run_label(run, end == GP_NEAR ? "device" : "peer-device");
    const gp_source source = {host, end == GP_NEAR || *host ? device : peer.text,
                              run->file ? run->file : "", .line = line};
    const size_t naks = gp_counter_find("packet_seq_err");
    for (size_t row = 0; rise.has_any && row < GP_COUNTERS; row++)
        if (rise.values[row] || row == naks)
            GP_TRY(gp_counter_readings_add(readings,
                                           (gp_counter_reading){source, gp_counter_table[row].name,
                                                                row, rise.values[row],
                                                                .flags = GP_READ_OVER_RUN},
                                           error));
    return GP_OK;
}

static gp_status add_labels(gp_counter_readings *readings, const gp_measurements *table,
                            gp_error *error)
{
    for (size_t i = 0; i < table->row_count; i++) {
        const gp_measurement *row = &table->rows[i];
        for (int end = 0; end < GP_ENDS && (!i || row->run != row[-1].run); end++)
            GP_TRY(add_label(readings, &table->runs[row->run], end, row->line, error));
    }
    return GP_OK;
}

static int compare_sizes(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int compare_ports(const gp_counter_reading *a, const gp_counter_reading *b)
{
    const int hosts = strcmp(a->source.host, b->source.host);
    return hosts ? hosts : strcmp(a->source.device, b->source.device);
}

static int compare_counters(const gp_counter_reading *a, const gp_counter_reading *b)
{
    const unsigned sorts = GP_READ_WIDE | GP_READ_OVER_RUN | GP_READ_FOR_RISE;
    int order = compare_ports(a, b);
    order = order ? order : compare_sizes(a->row, b->row);
    return order ? order : compare_sizes(a->flags & sorts, b->flags & sorts);
}

/* A shell's * lists after.txt ahead of before.txt. */
static size_t file_rank(const gp_counter_reading *reading)
{
    return strcasestr(basename(reading->source.file), "before") ? 0 : reading->file + 1;
}

static int compare_readings(const void *left, const void *right)
{
    const gp_counter_reading *a = left, *b = right;
    int order = compare_counters(a, b);
    if (!order && a->file != b->file)
        order = compare_sizes(file_rank(a), file_rank(b));
    return order ? order : compare_sizes(a->order, b->order);
}

/* Two hosts' counters look alike, and their difference is no rise. */
static bool is_same_port(const gp_counter_reading *old, const gp_counter_reading *now)
{
    if (now->flags & GP_READ_BEFORE)
        return false;
    return old->flags & now->flags & GP_PORT_IS_KNOWN || old->flags & GP_READ_BEFORE ||
           (now->flags & ~old->flags & GP_READ_AFTER) ||
           (*now->source.device && old->file == now->file &&
            old->results_before < now->results_before);
}

/* InfiniBand's counters stop at their largest value. */
static bool is_full(uint64_t value)
{
    return value == UINT8_MAX || value == UINT16_MAX || value == UINT32_MAX;
}

/* Follows one counter through its readings, from `first` up to `end`. */
static gp_counted follow(const gp_counter_reading *first, const gp_counter_reading *end)
{
    gp_counted counted = {first->name, .file = first->source.file, .line = first->source.line};
    for (const gp_counter_reading *now = first; now != end; now++) {
        const bool follows = now != first && is_same_port(now - 1, now);
        const bool is_fresh = now->flags & (GP_READ_SINCE_CLEARED | GP_READ_OVER_RUN) ||
                              (follows && now[-1].flags & GP_READ_AND_CLEARED);
        const bool is_rise = is_fresh || (follows && now->value >= now[-1].value);
        const bool is_followed = now + 1 != end && is_same_port(now, now + 1) &&
                                 (now[1].value >= now->value || now->flags & GP_READ_AND_CLEARED);
        const gp_counted before = counted;
        if (now->flags & GP_READ_OVER_RUN)
            counted.rise = now->value > counted.rise ? now->value : counted.rise;
        else if (is_rise)
            counted.rise += now->value - (is_fresh ? 0 : now[-1].value);
        counted.has_rise |= is_rise;
        const bool is_undated = is_full(now->value) || (!is_rise && !is_followed);
        if (is_undated && !(now->flags & GP_READ_FOR_RISE) && now->value > counted.undated)
            counted.undated = now->value;
        if (counted.rise > before.rise ||
            (!counted.rise && (counted.undated > before.undated || !counted.undated))) {
            counted.file = now->source.file;
            counted.line = now->source.line;
        }
    }
    return counted;
}

/* Returns where the next port's readings start. */
static const gp_counter_reading *gather(const gp_counter_reading *first,
                                        const gp_counter_reading *end, gp_counted_port *port)
{
    *port = (gp_counted_port){.host = first->source.host, .device = first->source.device};
    const gp_counter_reading *at = first;
    while (at != end && compare_ports(first, at) == 0) {
        const gp_counter_reading *start = at;
        while (at != end && compare_counters(start, at) == 0)
            at++;
        const gp_counted counted = follow(start, at);
        gp_counted *known = &port->rows[start->row];
        if (!known->name || counted.rise > known->rise ||
            (!known->rise && counted.undated > known->undated))
            *known = counted;
    }
    return at;
}

/* An idle port's zeros must not clear a host whose other port loses packets. */
static void judge_host(const gp_counter_reading *first, const gp_counter_reading *end,
                       gp_import *import)
{
    gp_counted_port port;
    bool may_resend = false;
    for (const gp_counter_reading *at = first; at != end;) {
        at = gather(at, end, &port);
        may_resend |= gp_counts_find_faults(&port, &import->findings, &import->warnings);
    }
    for (const gp_counter_reading *at = first; !may_resend && at != end;) {
        at = gather(at, end, &port);
        gp_counts_rule_out_loss(&port, &import->findings);
    }
}

gp_status gp_counter_readings_judge(gp_counter_readings *readings, gp_import *import,
                                    gp_error *error)
{
    GP_TRY(add_labels(readings, &import->measurements, error));
    if (!readings->count)
        return GP_OK;
    qsort(readings->items, readings->count, sizeof *readings->items, compare_readings);
    const gp_counter_reading *end = readings->items + readings->count;
    for (const gp_counter_reading *first = readings->items, *at = first; at != end; first = at) {
        while (at != end && strcmp(at->source.host, first->source.host) == 0)
            at++;
        judge_host(first, at, import);
    }
    return GP_OK;
}

void gp_counter_readings_free(gp_counter_readings *readings)
{
    free(readings->items);
    gp_strings_end(&readings->texts, NULL);
    *readings = (gp_counter_readings){0};
}
