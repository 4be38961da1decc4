#include "calibrate/import/text/command_line.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "calibrate/import/text/host_names.h"

enum { MAX_PROMPT_WORDS = 4 };

typedef struct tool {
    const char *prefix, *suffix;
    const char *valued; /* NULL where options are words, as in "-mt 4096" */
} tool;

#define PERFTEST_VALUED "cdDfiIlLmMnopqQrsStTuwWxXyA"

static const tool TOOLS[] = {
    {"ib_rdma_", "", "pidsnt"},
    {"rdma_", "_bw", "pidsnt"},
    {"rdma_", "_lat", "pidsnt"},
    {"ib_", "_bw", PERFTEST_VALUED},
    {"ib_", "_lat", PERFTEST_VALUED},
    {"ibv_", "pingpong", "pdismqrnlg"},
    {"osu_", "", "mixMWdTtpc"},
    {"ucx_perftest", "", "pbcPKgGtnsWOwDiHMrETdxAmaRLFY"},
    {"IMB-", "", NULL},
    {"qperf", "", NULL},
    {"netperf", "", "HltfpLTiIPvmMsS"},
    {"iperf", "", "cpfiltnPwbBMOA"},
    {"mlxlink", "", "dp"},
};

/* nccl-tests' programs, which a build may end with "_mpi". */
static const char *const NCCL_TESTS[] = {
    "all_reduce_perf", "all_gather_perf", "reduce_scatter_perf", "alltoall_perf",
    "alltoallv_perf",  "sendrecv_perf",   "broadcast_perf",      "reduce_perf",
    "gather_perf",     "scatter_perf",    "hypercube_perf",      NULL};

static const char *const LAUNCHERS[] = {"sudo ",    "numactl ", "taskset ", "time ",
                                        "timeout ", "ssh ",     "env ",     "nice ",
                                        "stdbuf ",  "chrt ",    NULL};
static const char *const CLUSTER_LAUNCHERS[] = {"mpirun", "mpiexec",  "srun ", "pdsh ",
                                                "clush ", "kubectl ", NULL};

/* A word without its folder. */
static const char *program_name(const char *word)
{
    const char *slash = memrchr(word, '/', strcspn(word, " "));
    return slash ? slash + 1 : word;
}

bool gp_is_nccl_test(const char *name)
{
    if (!gp_starts_with_any(name, NCCL_TESTS))
        return false;
    return gp_name_length(name, "_") == strcspn(name, " ");
}

static const tool *tool_named(const char *name)
{
    static const tool NCCL_TEST = {"", "", NULL};
    if (gp_is_nccl_test(name))
        return &NCCL_TEST;
    for (const tool *known = TOOLS; known != TOOLS + GP_COUNT(TOOLS); known++) {
        if (*name != *known->prefix || strncmp(name, known->prefix, strlen(known->prefix)) != 0)
            continue;
        const size_t length = strcspn(name, " "), tail = strlen(known->suffix);
        if (length >= tail && isalnum((unsigned char)name[length - 1]) &&
            strncmp(name + length - tail, known->suffix, tail) == 0 && !memchr(name, ',', length) &&
            !memchr(name, ';', length) && !memchr(name, '.', length))
            return known;
    }
    return NULL;
}

static gp_word host_at(const char *text)
{
    return gp_word_of(text, gp_name_length(text, "-_"));
}

/* "[root@node1 ~]# ", "me@node1:~$ ", "node1:~ # ", "node1# " and "$ ". Returns what follows. */
static const char *skip_prompt(const char *text, gp_word *host)
{
    const char *sign = text + strcspn(text, "$#%>");
    /* A separator before the sign shows a table's heading, such as "# QPs". */
    if (!*sign || (sign == text && *sign != '$') || text + strcspn(text, ",;|") < sign)
        return NULL;
    const size_t length = (size_t)(sign - text);
    size_t spaces = 0;
    for (size_t i = 0; i < length; i++)
        spaces += text[i] == ' ';
    const char *at = memchr(text, '@', length);
    const bool is_spaced = !sign[1] || sign[1] == ' ';
    if (at && spaces < MAX_PROMPT_WORDS && !memchr(text, '<', length) &&
        (is_spaced || strchr("]~", sign[-1]))) {
        *host = host_at(at + 1);
    } else if (is_spaced && strchr("$#", *sign) && !gp_scan(sign, "# =") && /* a legend */
               (spaces == 0 || (spaces == 1 && (sign[-1] == ']' || memchr(text, '~', length))))) {
        *host = host_at(text + (*text == '['));
        if (gp_scan(host->text, "bash") || gp_scan(host->text, "sh-") ||
            !strcmp(host->text, "root"))
            *host = (gp_word){""};
    } else {
        return NULL;
    }
    return sign + 1 + (sign[1] == ' ');
}

const char *gp_command_words(const char *text)
{
    gp_word host;
    const char *words = skip_prompt(text, &host);
    return words ? words : text;
}

void gp_command_add_arguments(gp_command *command, const char *text)
{
    const size_t used = strlen(command->arguments);
    size_t length = strcspn(text, "|;&>#(");
    if (text[length] == '>' && length >= 2 && text[length - 2] == ' ') /* "2>&1" */
        length--;
    command->continues = !text[length] && length > 0 && text[length - 1] == '\\';
    snprintf(command->arguments + used, sizeof command->arguments - used, "%.*s",
             (int)(length - command->continues), text);
}

/* After a launcher or a prompt, the tool may be any word: "mpirun -np 2 ./osu_bw". */
static void find_tool(const char *text, bool anywhere, gp_command *command)
{
    for (; *text; text = gp_next_word(text)) {
        const bool is_quoted = anywhere && strchr("'\"", *text);
        const char *name = program_name(text + is_quoted);
        const tool *known = tool_named(name);
        if (known) {
            command->tool = gp_word_of(name, strcspn(name, " "));
            command->valued = known->valued;
            gp_launch_note_program(&command->launch, text + is_quoted);
            gp_command_add_arguments(command, gp_next_word(name));
            if (is_quoted)
                *strchrnul(command->arguments, *text) = '\0';
        }
        if (known || !anywhere)
            return;
    }
}

/* Where no prompt vouches for it, "ib_read_bw is slower:" must not pass for a command. */
static bool reads_as_prose(const gp_command *command)
{
    const char *arguments = command->arguments;
    return *arguments != '-' && !strstr(arguments, " -") && *gp_next_word(arguments) &&
           strcmp(command->tool.text, "qperf") != 0;
}

static bool is_launcher(const char *text)
{
    const char *equals = memchr(text, '=', strcspn(text, " "));
    return (equals && isupper((unsigned char)*text)) ||
           gp_starts_with_any(program_name(text), LAUNCHERS) ||
           gp_starts_with_any(program_name(text), CLUSTER_LAUNCHERS);
}

gp_word gp_ssh_host(const char *words)
{
    const char *word = gp_scan_within(words, "ssh ");
    if (!word || word[-1] != ' ' || (word != words + strlen("ssh ") && !is_launcher(words)))
        return (gp_word){""};
    for (; *word == '-'; word = gp_next_word(word))
        if (word[1] && strchr("bcEeFiJlmOopS", word[1]) && word[2] == ' ')
            word = gp_next_word(word);
    const char *at = memchr(word, '@', strcspn(word, " ")), *name = at ? at + 1 : word;
    const size_t length = gp_name_length(name, "-._");
    return name[length] == ' ' ? gp_host_named(name, length) : (gp_word){""};
}

/* An RDMA port is listed as "mlx5_0:1", and an interface for TCP has no colon. A list after
 * "^" is of those to leave out. */
static void read_ucx_devices(const char *words, gp_command *command)
{
    double message_rails = 2, rma_rails = 1, ports = 0; /* specified: UCX's defaults */
    const char *list = strstr(words, "UCX_NET_DEVICES=");
    for (const char *at = list; at && *at && *at != ' ' && *at != '^'; at++)
        ports += *at == ':';
    gp_scan_within(words, "UCX_NET_DEVICES=%w", &command->ucx_devices);
    gp_scan_within(words, "UCX_MAX_RNDV_RAILS=%n", &message_rails);
    gp_scan_within(words, "UCX_MAX_RMA_RAILS=%n", &rma_rails);
    command->message_rails = (uint32_t)fmax(0, fmin(ports, message_rails));
    command->rma_rails = (uint32_t)fmax(0, fmin(ports, rma_rails));
}

/* "ib_write_bw -d mlx5_0 node2 & ib_write_bw -d mlx5_1 node2", or a loop of such. A server that is
 * started beside its client has no operand, and is no second run. */
static bool starts_several(const char *words)
{
    const char *sign = strstr(words, " & ");
    gp_command first = {0}, second = {0};
    if (!sign)
        return false;
    find_tool(words, true, &first);
    find_tool(sign, true, &second);
    return first.valued && *gp_command_operand(&first).text &&
           (*second.tool.text || gp_scan(sign, " & done"));
}

bool gp_command_parse(const char *text, gp_command *command)
{
    gp_word host = {""};
    const char *words = skip_prompt(text, &host);
    const bool has_prompt = words != NULL;
    if (!words) { /* "# ", a script's "+ ", or a caption such as "Client: " */
        const size_t length = strcspn(text, " ");
        words = length > 0 && strchr("#%+:>", text[length - 1]) ? gp_next_word(text) : text;
    }
    const gp_word remote = gp_ssh_host(words);
    host = *remote.text ? remote : host;
    const bool launched = is_launcher(words);
    if (!has_prompt && !launched && !tool_named(program_name(words)))
        return false;
    gp_command read = {.has_prompt = has_prompt,
                       .host = host,
                       .runs_elsewhere = launched && gp_holds_any(words, CLUSTER_LAUNCHERS)};
    read_ucx_devices(words, &read);
    (launched ? gp_launch_note : gp_launch_note_options)(&read.launch, words);
    read.launch.at_once = starts_several(words);
    find_tool(words, launched || gp_scan(words, "for %w in", NULL), &read);
    if (!has_prompt && (!*read.tool.text || (!launched && reads_as_prose(&read))))
        return false;
    *command = read;
    return true;
}

static gp_word word_at(const char *text)
{
    return gp_word_of(text, strcspn(text, " "));
}

/* In a cluster such as "-aFs64", where the letter that takes a value stands; else its end. */
static const char *valued_letter(const gp_command *command, const char *word)
{
    const char *at = word + 1;
    while (*at && *at != ' ' && !strchr(command->valued, *at))
        at++;
    return at;
}

static const char *option_value(const gp_command *command, const char *word, char letter,
                                const char *name)
{
    const bool is_long = word[1] == '-' || !command->valued;
    if (is_long) {
        const char *start = word + 1 + (word[1] == '-');
        const size_t length = strcspn(start, " =");
        const bool same = (name && length == strlen(name) && strncmp(start, name, length) == 0) ||
                          (length == 1 && *start == letter);
        return same ? start + length + (start[length] != '\0') : NULL;
    }
    const char *last = valued_letter(command, word);
    if (!letter || *last != letter)
        return letter && memchr(word, letter, (size_t)(last - word)) ? "" : NULL;
    return last + 1 + (last[1] == ' ');
}

bool gp_command_option(const gp_command *command, char letter, const char *name, gp_word *value)
{
    const char *found = NULL;
    for (const char *word = command->arguments; *word; word = gp_next_word(word)) {
        const char *text = *word == '-' ? option_value(command, word, letter, name) : NULL;
        found = text ? text : found;
    }
    if (found && value)
        *value = word_at(found);
    return found != NULL;
}

double gp_command_number(const gp_command *command, char letter, const char *name)
{
    gp_word value;
    double number = 0;
    const char *rest = gp_command_option(command, letter, name, &value)
                           ? gp_scan(value.text, "%n", &number)
                           : NULL;
    if (!rest || !*rest)
        return rest ? number : 0;
    const bool is_decimal = islower((unsigned char)*rest) && gp_scan(command->tool.text, "iperf$");
    return number * gp_unit_scale(rest, is_decimal ? GP_BIT_RATE : GP_BYTES);
}

gp_word gp_command_operand(const gp_command *command)
{
    bool is_value = false, follows_long = false;
    for (const char *word = command->arguments; *word; word = gp_next_word(word)) {
        const gp_word whole = word_at(word);
        /* Which long options take a value is not listed, but no host is a number or a device. */
        is_value |= follows_long && (gp_scan(whole.text, "%n$", NULL) || strchr(whole.text, '_'));
        if (*word != '-' && *word != ' ' && !is_value)
            return whole;
        follows_long =
            *word == '-' && (word[1] == '-' || !command->valued) && !strchr(whole.text, '=');
        const char *last =
            *word == '-' && word[1] != '-' && command->valued ? valued_letter(command, word) : "";
        is_value = *last && *last != ' ' && last[1] == ' ';
    }
    return (gp_word){""};
}

gp_word gp_command_server(const gp_command *command)
{
    static const char *const BY_OPERAND[] = {"ib_", "ibv_", "rdma_", "qperf", "ucx_perftest", NULL};
    const char *name = command->tool.text;
    gp_word server = {""};
    if (gp_starts_with_any(name, BY_OPERAND))
        server = gp_command_operand(command);
    else if (gp_scan(name, "iperf"))
        gp_command_option(command, 'c', "client", &server);
    else if (gp_scan(name, "netperf"))
        gp_command_option(command, 'H', NULL, &server);
    const size_t length = gp_name_length(server.text, "-._:");
    return strchr("'\"", server.text[length]) && !gp_is_localhost(server.text) &&
                   !gp_scan(server.text, "%n$", NULL)
               ? gp_host_named(server.text, length)
               : (gp_word){""};
}
