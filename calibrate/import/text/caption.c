#include "calibrate/import/text/caption.h"

#include <ctype.h>
#include <string.h>

#include "calibrate/import/text/command_line.h"
#include "calibrate/import/text/host_names.h"

enum { MAX_CAPTION_BYTES = 200 };

const char *const GP_ANSIBLE_STATES[] = {"CHANGED ", "SUCCESS ", "FAILED", "UNREACHABLE!", NULL};

typedef struct words {
    gp_caption caption;
    gp_side_role roles[GP_ENDS], next_role;
    size_t hosts, devices;
    bool has_keyword, has_other;
} words;

static bool is_among(const char *word, const char *const *list)
{
    const int first = tolower((unsigned char)*word);
    while (*list && (first != **list || strcasecmp(word, *list) != 0))
        list++;
    return *list;
}

static void take_word(words *found, const char *word)
{
    static const char *const CLIENT[] = {"client", "from", "src", "source", "sender", NULL};
    static const char *const SERVER[] = {"server", "to",   "against",  "dst",         "dest",
                                         "target", "peer", "receiver", "destination", NULL};
    static const char *const KEYWORDS[] = {"host",  "hostname", "node",    "nodes",   "pair",
                                           "test",  "testing",  "running", "between", "checking",
                                           "start", "starting", "results", NULL};
    static const char *const FILLERS[] = {
        "and", "vs",     "on",  "for", "of", "with", "using",  "round", "run",       "dev", "port",
        "hca", "device", "nic", "ib",  "bw", "rail", "ibstat", "lspci", "bandwidth", NULL};
    gp_command command;
    if (is_among(word, CLIENT) || is_among(word, SERVER)) {
        found->next_role = is_among(word, CLIENT) ? GP_CLIENT_SIDE : GP_SERVER_SIDE;
        found->has_keyword = true;
    } else if (is_among(word, KEYWORDS)) {
        found->has_keyword = true;
    } else if (gp_is_device_name(word)) {
        const bool is_peers = found->hosts > 1 && *found->caption.devices[GP_NEAR].text;
        found->devices++;
        found->caption.devices[is_peers] = gp_word_of(word, GP_NAME_BYTES);
    } else if (gp_may_be_host(word) && !gp_scan(word, "round%n$", NULL)) {
        if (found->hosts < GP_ENDS) {
            found->caption.hosts[found->hosts] = gp_host_named(word, strlen(word));
            found->roles[found->hosts] = found->next_role;
        }
        found->hosts++;
        found->next_role = GP_EITHER_SIDE;
    } else if (*word && !isdigit((unsigned char)*word) && !is_among(word, FILLERS)) {
        found->has_other |= !strchr(word, '_') || !gp_command_parse(word, &command);
    }
}

static words words_of(const char *text, bool allows_others)
{
    words found = {0};
    while (*text && (allows_others || !found.has_other)) {
        size_t length = isalnum((unsigned char)*text) ? gp_name_length(text, "-._") : 0;
        while (length && !isalnum((unsigned char)text[length - 1]))
            length--;
        if (length)
            take_word(&found, gp_word_of(text, length).text);
        text += length ? length : 1;
    }
    return found;
}

static void swap(gp_word pair[GP_ENDS])
{
    const gp_word first = pair[GP_NEAR];
    pair[GP_NEAR] = pair[GP_PEER];
    pair[GP_PEER] = first;
}

/* Those whose form vouches for a name that has no digit. */
static bool read_fixed_form(const char *text, gp_caption *caption)
{
    gp_word name;
    if (gp_scan(text, "# goodput run: node=%w", &name)) { /* as accept.sbatch writes it */
        *caption = (gp_caption){.hosts = {name}};
        gp_scan_within(text, "peer-node=%w", &caption->hosts[GP_PEER]);
        gp_scan(strstr(text, " device="), " device=%w", &caption->devices[GP_NEAR]);
        gp_scan_within(text, "peer-device=%w", &caption->devices[GP_PEER]);
        return true;
    }
    if (!gp_scan(text, "host: %w$", &name) && !gp_scan(text, "hostname: %w$", &name) &&
        !(strstr(text, " | ") && gp_starts_with_any(strstr(text, " | ") + 3, GP_ANSIBLE_STATES) &&
          gp_scan(text, "%w | ", &name)))
        return false;
    *caption = (gp_caption){.hosts = {gp_host_named(name.text, strlen(name.text))}};
    return true;
}

/* As a table's header has: "node1,node2,bw". */
static bool has_cells(const char *text)
{
    const char *separator = strpbrk(text, ",;|");
    return separator && strchr(separator + 1, *separator) && !strpbrk(text, ":=>#");
}

bool gp_caption_read(const char *text, gp_caption *caption)
{
    static const char *const VERBS[] = {"Testing ",  "Running ",      "Starting ",
                                        "Checking ", "Benchmarking ", NULL};
    if (read_fixed_form(text, caption))
        return true;
    if (!strpbrk(text, "0123456789") || strlen(text) > MAX_CAPTION_BYTES || has_cells(text))
        return false;
    const bool has_arrow = strstr(text, "->") || strstr(text, "<-") || strstr(text, "=>") ||
                           strstr(text, "\u2192") || strstr(text, "\u2194");
    const bool is_ruled = strchr("=#*->[", *text);
    const bool is_heading = (is_ruled && text[1] == *text) || gp_starts_with_any(text, VERBS);
    words found = words_of(text, has_arrow || is_heading);
    found.caption.is_loose = found.has_other && found.hosts == 1 && is_heading;
    gp_word *hosts = found.caption.hosts, *devices = found.caption.devices;
    const bool is_marked = has_arrow || is_ruled || is_heading || found.has_keyword;
    const char *rest = text + gp_name_length(text, "-._");
    const bool is_one_word = !rest[*rest == ':'];
    const bool are_alike =
        found.hosts == GP_ENDS && !gp_compare_name_forms(hosts[GP_NEAR].text, hosts[GP_PEER].text);
    if (found.hosts > GP_ENDS || (found.has_other && !are_alike && !found.caption.is_loose) ||
        (!found.hosts && (found.devices != 1 || !is_marked)) ||
        (!is_marked && !(are_alike && islower((unsigned char)*text)) && !is_one_word))
        return false;
    const bool points_back = strstr(text, "<-") && !strstr(text, "->");
    if (found.hosts == GP_ENDS && (found.roles[GP_NEAR] == GP_SERVER_SIDE ||
                                   found.roles[GP_PEER] == GP_CLIENT_SIDE || points_back)) {
        swap(hosts);
        if (*devices[GP_PEER].text)
            swap(devices);
    }
    found.caption.role = found.hosts == 1 ? found.roles[GP_NEAR] : GP_EITHER_SIDE;
    *caption = found.caption;
    return true;
}
