/* iperf3's JSON. Jansson reads each member that counts by itself, since a long run's intervals make
 * a large document, and people paste only parts of it. */
#include <jansson.h>
#include <string.h>

#include "calibrate/import/benchmarks/iperf.h"

enum { START, REMOTE_HOST, TEST_START, SUM_RECEIVED, ERROR, MEMBERS, MEMBER_BYTES = 2048 };

/* Each ends with its value's first character. */
static const char *const KEYS[MEMBERS] = {"\"start\": {", "\"remote_host\": \"",
                                          "\"test_start\": {", "\"sum_received\": {",
                                          "\"error\": \""};

typedef struct member {
    char text[MEMBER_BYTES];
    json_t *value; /* as far as it has come, or NULL */
    size_t line;   /* 0 until its key is met */
    bool is_open;
} member;

typedef struct iperf_json {
    gp_iperf_test test;
    member members[MEMBERS];
    size_t server_indent; /* of the key of the server's own report, while within that; else 0 */
    bool follows_brace;
} iperf_json;

static const char *value_in(const char *text, size_t key)
{
    const char *rest = strchr("\"{}[]", *text) ? gp_scan_within(text, KEYS[key]) : NULL;
    return rest ? rest - 1 : NULL;
}

static bool opens(const char *text)
{
    return value_in(text, START) || value_in(text, SUM_RECEIVED);
}

static json_t *parse(const char *text)
{
    const size_t flags =
        JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES;
    return json_loads(text, flags, NULL);
}

/* An object that is cut short gives its pairs up to the last comma, which shows them to be whole.
 */
static void extend(member *into, const char *more, bool is_unfinished)
{
    const size_t used = strlen(into->text), room = sizeof into->text - used;
    const bool fits = (size_t)snprintf(into->text + used, room, "%s ", more) < room;
    json_t *value = parse(into->text);
    into->is_open = !value && fits;
    char *last = strchr(into->text, '\0') - 1;
    if (!fits || is_unfinished || last[-1] == ',')
        last = strrchr(into->text, ',');
    if (!value && last) {
        const char kept = *last;
        *last = '}';
        value = parse(into->text);
        *last = kept;
    }
    if (value) {
        json_decref(into->value);
        into->value = value;
    }
}

/* --get-server-output nests a second report of the same test. */
static bool is_servers_report(iperf_json *state, const gp_line *line)
{
    const size_t indent = strspn(line->unquoted, " \t");
    if (!state->server_indent || indent <= state->server_indent)
        state->server_indent = gp_scan(line->text, "\"server_output_json\"") ? indent : 0;
    return state->server_indent > 0;
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    iperf_json *state = context;
    const gp_line *line = reading->line;
    if (!strchr("\"{}[]0123456789", *text) || is_servers_report(state, line))
        return *text == '"';
    /* Only where keys are sorted does a document's start follow its result, and not as its first
     * key. */
    const bool is_first_key = !reading->is_start && (state->follows_brace || *text == '{');
    state->follows_brace = strcmp(text, "{") == 0;
    if (((state->members[START].line || is_first_key) && value_in(text, START)) ||
        (state->members[SUM_RECEIVED].line && value_in(text, SUM_RECEIVED)))
        return false;
    for (size_t i = 0; i < MEMBERS; i++) {
        member *own = &state->members[i];
        const char *more = own->is_open ? text : own->line ? NULL : value_in(text, i);
        if (more && !own->line)
            own->line = line->number;
        if (more && i != START)
            extend(own, more, line->is_unfinished);
    }
    return strchr("\"{}[]", *text) && strchr(text, '"');
}

static double number_of(const member *object, const char *key)
{
    return json_number_value(json_object_get(object->value, key));
}

static const char *text_of(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

static void close_run(void *context, gp_reading *reading)
{
    iperf_json *state = context;
    gp_iperf_test *test = &state->test;
    const member *members = state->members, *setup = &members[TEST_START];
    const member *sum = &members[SUM_RECEIVED];
    const char *error = text_of(members[ERROR].value);
    test->size_bytes = number_of(setup, "blksize");
    test->has_several_streams = number_of(setup, "num_streams") > 1;
    test->is_udp = strcmp(text_of(json_object_get(setup->value, "protocol")), "UDP") == 0;
    test->has_started =
        setup->line || sum->line || (*error && !strstr(error, "server has terminated"));
    if (gp_is_localhost(text_of(members[REMOTE_HOST].value)))
        reading->run.flags |= GP_RUN_LOOPBACK;
    if (members[ERROR].line)
        reading->run.flags |= GP_RUN_ABORTED;
    if (json_object_get(sum->value, "bits_per_second"))
        gp_iperf_add_result(test, reading, number_of(sum, "bits_per_second"), sum->line);
    gp_iperf_close(test, reading);
    for (size_t i = 0; i < MEMBERS; i++)
        json_decref(members[i].value);
}

const gp_reader gp_iperf_json_reader = {sizeof(iperf_json), opens, take, close_run};
