/* Each skip_ function returns what follows its kind of prefix, or NULL; a NULL text has none. */
#include "calibrate/import/text/prefix.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/import/text/caption.h"
#include "calibrate/import/text/host_names.h"
#include "model/text/tidy.h"

#define DIGITS "0123456789"
#define LOWER "abcdefghijklmnopqrstuvwxyz"

enum { MAX_PREFIXES = 8, MAX_NUMBER_DIGITS = 9, PEEK_BYTES = 200 };

/* In a shape, 9 is a digit, f a hexadecimal one, A a capital and a a small letter. */
static const char *skip_shape(const char *text, const char *shape)
{
    for (; text && *shape; shape++) {
        const int letter = (unsigned char)*text;
        const bool fits = *shape == '9'   ? isdigit(letter)
                          : *shape == 'f' ? isxdigit(letter)
                          : *shape == 'A' ? isupper(letter)
                          : *shape == 'a' ? islower(letter)
                                          : letter == *shape;
        text = fits ? text + 1 : NULL;
    }
    return text;
}

static const char *skip_any_shape(const char *text, const char *const *shapes)
{
    const char *rest = NULL;
    for (; !rest && *shapes; shapes++)
        rest = skip_shape(text, *shapes);
    return rest;
}

/* A prefix ends with one space, or with the line. Further spaces are the tool's. */
static const char *skip_gap(const char *text)
{
    return !text || !*text ? text : *text == ' ' ? text + 1 : NULL;
}

static bool is_listed(const char *name, size_t length, const char *const *list)
{
    for (; *list; list++)
        if (strlen(*list) == length && strncmp(name, *list, length) == 0)
            return true;
    return false;
}

static void add_tag(gp_prefix *prefix, const char *start, const char *end)
{
    const size_t used = strlen(prefix->tag);
    snprintf(prefix->tag + used, sizeof prefix->tag - used, "%.*s ", (int)(end - start), start);
}

/* Most hosts are told from a tool's own words by a digit. */
static bool looks_like_host(const char *name, size_t length)
{
    static const char *const OTHERS[] = {"iperf3", "mlx4", "mlx5", "hfi1", "ip4", "ip6", NULL};
    return strspn(name, LOWER DIGITS "-.") >= length && strcspn(name, DIGITS) < length &&
           (islower((unsigned char)*name) ||
            gp_scan(name, "%n.%n:", NULL, NULL)) && /* an address reads as two numbers */
           !is_listed(name, length, OTHERS);
}

static const char *const DATES[] = {"9999-99-99T", "9999-99-99 ", "9999-99-99_", "9999/99/99 ",
                                    "99/99/9999 ", "99.99.9999 ", "99/99/99 ",   "Aaa 99 ",
                                    "Aaa  9 ",     "Aaa 9 ",      "Aaa Aaa 99 ", "Aaa Aaa  9 ",
                                    "Aaa Aaa 9 ",  NULL};

static const char *skip_clock(const char *text)
{
    static const char *const CLOCKS[] = {"99:99:99", "9:99:99", NULL};
    static const char *const ZONES[] = {"Z",      "+99:99", "-99:99", "+9999", "-9999", " +9999",
                                        " -9999", " UTC",   " AM",    " PM",   NULL};
    text = skip_any_shape(text, CLOCKS);
    /* With one place it would be a line number and a PCI address. */
    if (skip_shape(text, ".99") || skip_shape(text, ",999 "))
        text += 1 + strspn(text + 1, DIGITS);
    const char *zone = skip_any_shape(text, ZONES);
    return zone ? zone : text;
}

/* "node1 bench[812]: ", which follows a date. */
static const char *skip_syslog_names(const char *text, gp_prefix *prefix)
{
    /* These start the tools' own keys of two words, as in "local address:". */
    static const char *const KEYS[] = {"local", "remote", "base", "sm", "phys", "default", NULL};
    const size_t length = gp_name_length(text, "-.");
    if (!isalpha((unsigned char)*text) || text[length] != ' ')
        return NULL;
    const char *program = text + length + 1, *end = program + gp_name_length(program, "-._/@");
    const char *after_process = gp_scan(end, "[%n]:", NULL);
    const bool is_named = end != program && *end == ':' && islower((unsigned char)*text) &&
                          !is_listed(text, length, KEYS);
    const char *rest = skip_gap(after_process ? after_process : is_named ? end + 1 : NULL);
    if (!rest && !looks_like_host(text, length))
        return NULL;
    prefix->host = gp_host_named(text, length);
    prefix->is_syslog = true;
    add_tag(prefix, text, rest ? strchr(end, ':') : text + length);
    return rest ? rest : program;
}

/* A log's level, after its stamp: "INFO ", "[INFO] ", "INFO: " or "- name - INFO - ". */
static const char *skip_level(const char *text)
{
    static const char *const LEVELS[] = {"DEBUG", "INFO",     "WARNING", "WARN",
                                         "ERROR", "CRITICAL", "FATAL",   NULL};
    const char *after_name = gp_scan(text, "- %w - ", NULL);
    const char *const starts[] = {text + strspn(text, "-[ "), after_name ? after_name : ""};
    for (size_t i = 0; i < GP_COUNT(starts); i++) {
        const size_t length = gp_name_length(starts[i], "");
        const char *end = starts[i] + length, *after_dash = skip_gap(skip_shape(end, " -"));
        if (is_listed(starts[i], length, LEVELS))
            return after_dash ? after_dash : skip_gap(end + strspn(end, "]:"));
    }
    return NULL;
}

static const char *skip_stamp(const char *text, gp_prefix *prefix)
{
    const bool is_bracketed = *text == '[';
    if (!is_bracketed && strcspn(text + strspn(text, " "), DIGITS) > strlen("Wed Dec  "))
        return NULL;
    const char *start = text + is_bracketed, *date = skip_any_shape(start, DATES);
    const char *end = skip_clock(date ? date : start);
    if (end && date && start[3] == ' ' && isupper((unsigned char)start[4]) &&
        skip_shape(end, " 9999")) /* ctime's year */
        end += 5;
    if (!end) { /* seconds since the start, or since 1970 */
        start += strspn(start, " ");
        const size_t whole = strspn(start, DIGITS);
        if (!whole || (!is_bracketed && whole != 10) || !skip_shape(start + whole, ".999"))
            return NULL;
        end = start + whole + 1 + strspn(start + whole + 1, DIGITS);
    }
    if (is_bracketed && *end++ != ']')
        return NULL;
    if (*end == '[' || (is_bracketed && *end == '\t'))
        return end;
    const char *rest = skip_gap(end + (*end == ':'));
    const char *message = rest ? skip_level(rest) : NULL;
    if (message || !rest || !date)
        return message ? message : rest;
    if (gp_scan(rest, "stdout F") || gp_scan(rest, "stderr F")) /* a container's log file */
        return skip_gap(rest + strlen("stdout F"));
    message = skip_syslog_names(rest, prefix);
    return message ? message : rest;
}

static void add_rank(gp_prefix *prefix, const char *digits)
{
    const int length = (int)strspn(digits, DIGITS);
    snprintf(prefix->writer.text, sizeof prefix->writer.text, "rank%.*s", length, digits);
}

/* Open MPI's "[1,0]<stdout>:", perhaps with "[node1:812]" before the channel. */
static const char *skip_mpi_tag(const char *text, gp_prefix *prefix)
{
    const char *close = *text == '[' ? text + 1 + gp_name_length(text + 1, "-._@,") : NULL;
    const char *comma = skip_shape(close, "]") ? memrchr(text, ',', (size_t)(close - text)) : NULL;
    if (!comma)
        return NULL;
    gp_word host = {""};
    const char *channel = gp_scan(close + 1, "[%w:%n]", &host, NULL);
    const char *rest = gp_scan(channel ? channel : close + 1, "<std%w>:", NULL);
    if (!rest)
        return NULL;
    if (channel)
        prefix->host = gp_host_named(host.text, strlen(host.text));
    add_rank(prefix, comma + 1);
    add_tag(prefix, text, close);
    return rest;
}

/* iperf numbers its connections in brackets, and ibnetdiscover its ports. */
static bool follows_tools_own_number(const char *rest)
{
    static const char *const STARTS[] = {"\"S-", "\"H-", "\"R-", NULL};
    rest += strspn(rest, " \t");
    const char *end = gp_scan(rest, "%n -", NULL);
    end = end ? gp_scan(end + strspn(end, " "), "%n", NULL) : NULL;
    return (end && gp_scan(end + strspn(end, " "), "sec")) || skip_any_shape(rest, STARTS) ||
           (gp_scan(rest, "local ") && !gp_scan(rest, "local address"));
}

/* MPICH's "[0] ", torchrun's "[rank0]:", kubectl's "[pod/name/container] ", and "[node1] ". */
static const char *skip_bracketed_tag(const char *text, gp_prefix *prefix)
{
    const char *name = text + 1;
    const size_t length = *text == '[' ? gp_name_length(name, "-._/") : 0;
    if (!length || name[length] != ']')
        return NULL;
    const char *end = name + length + 1, *rest = skip_gap(end + (*end == ':'));
    const char *pod = gp_scan(name, "pod/"), *rank = gp_scan(name, "rank");
    rest = rest ? rest : *end == ':' ? end + 1 : NULL;
    if (!rest)
        return NULL;
    if (strspn(name, DIGITS) == length && *end && !follows_tools_own_number(rest))
        add_rank(prefix, name);
    else if (rank && isdigit((unsigned char)*rank))
        add_rank(prefix, rank);
    else if (pod)
        prefix->host = gp_word_of(pod, strcspn(pod, "/]"));
    else if (looks_like_host(name, length))
        prefix->host = gp_host_named(name, length);
    else
        return NULL;
    add_tag(prefix, name, name + length);
    return rest;
}

/* Fabric's "[node1] out: " and "[me@node1:22] run: ". */
static const char *skip_fabric_tag(const char *text, gp_prefix *prefix)
{
    static const char *const CHANNELS[] = {"] out:", "] err:", "] run:", "] sudo:", NULL};
    const char *end = *text == '[' ? text + 1 + gp_name_length(text + 1, "-._@:") : NULL;
    const char *rest = skip_gap(skip_any_shape(end, CHANNELS));
    if (!rest)
        return NULL;
    const char *at = memchr(text, '@', (size_t)(end - text)), *host = (at ? at : text) + 1;
    prefix->host = gp_host_named(host, strcspn(host, ":]"));
    add_tag(prefix, text + 1, end);
    return rest;
}

/* PCI addresses, GIDs, GUIDs and the rows of a hexadecimal dump also start with "name:". */
static bool is_address(const char *text, const gp_prefix_context *context)
{
    static const char *const SHAPES[] = {
        "ff:ff.9", "ff: ff ff ff ff ", "fff: ff ff ff ff ", "ffff:ffff:",
        "ffff::",  "ff:ff:ff:ff:",     "999:999:99:",       NULL};
    static const char *const WITH_DOMAIN[] = {"ffff:ff:ff.9", "fffff:ff:ff.9", NULL};
    if (!isxdigit((unsigned char)*text) && *text != ':')
        return false;
    const bool may_be_line = context->was_numbered && *text != '0';
    if (may_be_line && skip_shape(text + strspn(text, DIGITS), ":ffff:ff:ff.9"))
        return false;
    return skip_any_shape(text, SHAPES) || (!may_be_line && skip_any_shape(text, WITH_DOMAIN));
}

/* srun's "0: ", and grep's "12:" and, for a line of context, "12-". */
static const char *skip_number(const char *text, const gp_prefix_context *context,
                               gp_prefix *prefix)
{
    const size_t length = strspn(text, DIGITS);
    const char *rest = text + length + 1;
    if (!length || length > MAX_NUMBER_DIGITS || (text[length] != ':' && text[length] != '-'))
        return NULL;
    const bool is_context = text[length] == '-', is_spaced = skip_gap(rest) != NULL;
    if ((*text == '0' && (is_context || !is_spaced)) ||
        (is_context &&
         (prefix->number >= 0 || (!context->was_numbered && !isblank((unsigned char)*rest)))))
        return NULL;
    if (prefix->number < 0) {
        prefix->number = strtol(text, NULL, 10);
        prefix->is_line_number = is_context || !is_spaced;
    } else if (prefix->inner_number < 0) {
        prefix->inner_number = strtol(text, NULL, 10);
    }
    return is_spaced ? skip_gap(rest) : rest;
}

/* The length of the file name that `text` starts with, where grep's ':' or '-' follows; or 0. */
static size_t file_name_length(const char *text, size_t length)
{
    static const char *const ENDINGS[] = {"txt", "log", "out", "err", "json",   "csv",
                                          "tsv", "dat", "lst", "md",  "stdout", NULL};
    const bool has_colon = text[length] == ':' && text[length + 1] != '/';
    size_t found = 0;
    for (const char *dot = text; (dot = memchr(dot, '.', length - (size_t)(dot - text)));) {
        const size_t ending = strspn(++dot, LOWER DIGITS);
        if (!is_listed(dot, ending, ENDINGS) && !skip_shape(dot, "o99")) /* a batch job's */
            continue;
        if (dot[ending] == '-' && !found)
            found = (size_t)(dot - text) + ending;
        else if (has_colon && !found)
            found = length;
    }
    const bool is_path = has_colon && memchr(text, '/', length) && !isupper((unsigned char)*text);
    /* A counter of sysfs is named by its file. */
    const bool is_counter =
        is_path && (memmem(text, length, "counters/", strlen("counters/")) ||
                    memmem(text, length, "/statistics/", strlen("/statistics/")));
    return found ? found : is_path && !is_counter ? length : 0;
}

static bool starts_output(const gp_prefix_context *context, const char *text)
{
    char start[PEEK_BYTES], words[PEEK_BYTES];
    snprintf(start, sizeof start, "%s", gp_tidy_skip_quoting(text));
    gp_tidy_words(start, words);
    return context->starts_output(words);
}

/* A plain word, as in "alpha: ", is a tag from the line on in which a tool's output starts behind
 * it, and so are those that differ only in their numbers. Only the first word of a line can become
 * one. */
static bool is_learnt(const char *name, size_t length, const char *rest, gp_prefix_context *context,
                      const gp_prefix *prefix)
{
    const gp_word word = gp_word_of(name, length);
    for (size_t i = 0; i < context->learnt_count; i++)
        if (strcmp(context->learnt[i].text, word.text) == 0 ||
            (gp_may_be_host(word.text) &&
             !gp_compare_name_forms(context->learnt[i].text, word.text)))
            return true;
    const bool may_learn = !*prefix->tag && prefix->number < 0 && rest[strspn(rest, DIGITS " \t")];
    const size_t digits = strspn(rest, DIGITS);
    rest += digits && rest[digits] == ':' && !is_address(rest, context) ? digits + 1 : 0;
    if (!may_learn || !context->starts_output || context->learnt_count == GP_MAX_LEARNT_TAGS ||
        !starts_output(context, rest) || starts_output(context, name))
        return false;
    context->learnt[context->learnt_count++] = word;
    return true;
}

/* Docker Compose's "client-1  | ". */
static const char *skip_container(const char *text, gp_prefix_context *context, gp_prefix *prefix)
{
    const size_t length = gp_name_length(text, "-._"), spaces = strspn(text + length, " ");
    const char *bar = text + length + spaces, *rest = *bar == '|' ? skip_gap(bar + 1) : NULL;
    if (!rest || !spaces || !isalpha((unsigned char)*text) ||
        gp_starts_with_any(rest, GP_ANSIBLE_STATES))
        return NULL;
    size_t stem = length;
    while (isdigit((unsigned char)text[stem - 1]))
        stem--;
    const bool is_numbered = stem < length && strchr("-_", text[stem - 1]);
    if (!is_numbered && !is_learnt(text, length, rest, context, prefix))
        return NULL;
    prefix->host = gp_word_of(text, length);
    add_tag(prefix, text, text + length);
    return rest;
}

/* pdsh's "node1: ", and grep's "run.txt:". */
static const char *skip_name(const char *text, gp_prefix_context *context, gp_prefix *prefix)
{
    const char *piped = gp_scan(text, "(standard input)");
    size_t length = piped ? (size_t)(piped - text) : gp_name_length(text, "-._/+=");
    const size_t file = piped && *piped ? length : file_name_length(text, length);
    if (file) {
        length = file;
        const size_t kept = length < GP_NAME_BYTES ? length : GP_NAME_BYTES - 1;
        prefix->writer = gp_word_of(text + length - kept, kept);
    } else if (length && text[length] == ':' && text[length + 1] != '~' &&
               text[length + 1] != '/' && /* a prompt */
               (looks_like_host(text, length) ||
                is_learnt(text, length, text + length + 1, context, prefix))) {
        prefix->host = gp_host_named(text, length);
    } else {
        return NULL;
    }
    add_tag(prefix, text, text + length);
    context->was_numbered |= text[length] == '-';
    return text + length + 1 + (!file && text[length + 1] == ' ');
}

/* clush -L's "node[1-4,7]: ", for what several hosts printed alike. */
static const char *skip_host_list(const char *text, gp_prefix *prefix)
{
    const size_t length = gp_name_length(text, "-._[],");
    const char *bracket = memchr(text, '[', length);
    const char *rest = text[length] == ':' ? skip_gap(text + length + 1) : NULL;
    if (!rest || !islower((unsigned char)*text) || *prefix->tag || length + 2 > GP_TAG_BYTES ||
        !bracket || !strchr("-,", bracket[1 + strspn(bracket + 1, DIGITS)]))
        return NULL;
    prefix->host = gp_word_of(text, length);
    add_tag(prefix, text, text + length);
    return rest;
}

/* NCCL's "node1:812:830 [0]", and SHARP's "node1:0:812 - ", belong among a table's rows. */
static bool starts_nccl_log(const char *text)
{
    const char *rest = gp_scan(text + gp_name_length(text, "-._"), ":%n:%n", NULL, NULL);
    return (gp_scan(rest, " [%n] ", NULL) && strstr(rest, "NCCL")) ||
           (gp_scan(rest, " - ") && strstr(rest, ".c:"));
}

/* `ip link` starts with "4: ib0: <", and ifconfig with "ib0: flags=". */
static bool starts_interface(const char *text)
{
    return strstr(text, " mtu ") &&
           (gp_scan(text, "%n: %w: <", NULL, NULL) || gp_scan(text, "%w: flags=", NULL));
}

static const char *skip_one(const char *line, gp_prefix_context *context, gp_prefix *prefix)
{
    const char *text = line + strspn(line, " "), *rest;
    /* Most lines are rows of figures, and can be passed at once. */
    const bool may_have_one = strpbrk(text, ":[|-") || skip_shape(text, "9999999999.");
    if (!may_have_one || is_address(text, context) || starts_nccl_log(text) ||
        starts_interface(text))
        return NULL;
    if ((rest = skip_stamp(text, prefix)) || (rest = skip_mpi_tag(text, prefix)) ||
        (rest = skip_fabric_tag(text, prefix)) || (rest = skip_bracketed_tag(text, prefix)) ||
        (rest = skip_number(text, context, prefix)) ||
        (rest = skip_container(text, context, prefix)) || (rest = skip_host_list(text, prefix)))
        return rest;
    return skip_name(text, context, prefix);
}

const char *gp_prefix_skip(const char *line, gp_prefix_context *context, gp_prefix *prefix)
{
    *prefix = (gp_prefix){.number = -1, .inner_number = -1};
    line = gp_tidy_skip_quoting(line);
    const char *rest;
    for (int i = 0; i < MAX_PREFIXES && (rest = skip_one(line, context, prefix)); i++) {
        prefix->exists = true;
        line = gp_tidy_skip_quoting(rest);
    }
    context->was_numbered = prefix->number >= 0 || (context->was_numbered && !strcmp(line, "--"));
    return line;
}
