#include "calibrate/import/fleet/path_words.h"

#include <ctype.h>
#include <string.h>

#include "calibrate/import/text/host_names.h"

#define DIGITS "0123456789"

enum { DATE_DIGITS = 8 };

/* These may have a number after them, which is not a host's either. */
static const char COUNTERS[] =
    "round run iter iteration try trial attempt pass rep repeat retry loop job slurm step test "
    "pair "
    "rank task batch day phase part qp qps q size mtu port rail hca nic dev device cuda numa o e v "
    "infiniband ethernet roce network failed iperf ipv";
static const char PLAIN[] =
    "bw lat ib write read send atomic bandwidth latency perf perftest nccl rccl osu bibw imb ucx "
    "all "
    "reduce allreduce gather scatter alltoall sendrecv qperf netperf rdma ibv devinfo ibstat "
    "ibstatus "
    "lspci mlxlink ethtool counters perfquery topo probe bundle inventory info measure goodput "
    "result results log logs out output err error stdout stderr txt csv json xml data raw bench "
    "benchmark tests accept acceptance check burnin before after pre post bidir unidir gdr nodes "
    "hosts hostfile readme notes summary fleet to vs from and with on";
/* These belong to a name only before its number or a plain word, as in "node-7" and "node-a". */
static const char ROLES[] = "node host client server peer src dst";

bool gp_has_stem(const char *word, const char *stems)
{
    gp_word stem = gp_word_of(word, strcspn(word, DIGITS "-_"));
    const char *number = word + strlen(stem.text);
    for (char *letter = stem.text; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    const size_t length = strlen(stem.text);
    for (const char *at = stems; length && (at = strstr(at, stem.text)); at++)
        if ((at == stems || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return !number[strspn(number, DIGITS "-_")];
    return false;
}

bool gp_is_usual_host_name(const char *word)
{
    static const char *const PARTS[] = {"node", "host", "gpu", "compute", "worker", "dgx",
                                        "hgx",  "nid",  "srv", "server",  "client", NULL};
    return gp_holds_any(word, PARTS) || gp_has_stem(word, "n cn");
}

/* Bytes of other scripts are letters too. */
static size_t atom_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (unsigned char)text[length] > 127)
        length++;
    return length;
}

/* The length of the number after a hyphen or an underscore, with that mark; or 0. */
static size_t joined_number(const char *text)
{
    const size_t digits = *text == '-' || *text == '_' ? strspn(text + 1, DIGITS) : 0;
    return digits && digits == atom_length(text + 1) ? digits + 1 : 0;
}

/* The longest start of `text` that ends with an atom and passes the test; or 0. */
static size_t longest(const char *text, bool (*passes)(const char *word, const void *context),
                      const void *context)
{
    size_t found = 0;
    for (size_t length = atom_length(text); length < GP_NAME_BYTES;) {
        found = passes(gp_word_of(text, length).text, context) ? length : found;
        if (!text[length] || !strchr("-_.", text[length]) || !atom_length(text + length + 1))
            break;
        length += 1 + atom_length(text + length + 1);
    }
    return found;
}

static bool is_known(const char *word, const void *forms)
{
    return gp_lookup_find(forms, word) != NULL;
}

static bool is_device(const char *word, const void *unused)
{
    (void)unused;
    return gp_is_device_name(word) || gp_scan(word, "mlx5-%n$", NULL);
}

static bool is_address(const char *word, const void *unused)
{
    (void)unused;
    return gp_is_ip_address(word);
}

/* A date, with whatever numbers follow it; or 0. */
static size_t date_length(const char *text)
{
    const bool is_dashed = strspn(text, DIGITS) == 4 && !strncmp(text, "20", 2) &&
                           joined_number(text + 4) == 3 && text[7] == text[4] &&
                           strspn(text + 8, DIGITS) == 2;
    if (!is_dashed && strspn(text, DIGITS) < DATE_DIGITS)
        return 0;
    size_t length = atom_length(text);
    while (text[length] && strchr("-_.:", text[length]) && isdigit((unsigned char)text[length + 1]))
        length += 1 + atom_length(text + length + 1);
    return length;
}

/* How much of the start of `text` is certainly no part of a name. */
static size_t other_length(const char *text)
{
    const size_t length = atom_length(text), digits = strspn(text, DIGITS);
    const gp_word atom = gp_word_of(text, length);
    size_t found;
    if ((found = date_length(text)) || (found = longest(text, is_device, NULL)))
        return found;
    if (digits)
        return gp_has_stem(atom.text + digits, "k m g b kb mb kib mib s qp qps") ? length : 0;
    const bool has_number = strpbrk(atom.text, DIGITS);
    /* A lone letter is a counter only after a point, as in "job.o812", or where it is not padded.
     */
    const bool is_letter = !isalpha((unsigned char)atom.text[1]);
    if (gp_has_stem(atom.text, COUNTERS) && (!is_letter || (has_number && atom.text[1] != '0')))
        return length + (has_number ? 0 : joined_number(text + length));
    const char *next = text + length + (text[length] != '\0');
    const bool is_role =
        gp_has_stem(atom.text, ROLES) && !joined_number(text + length) &&
        (text[length] != '-' || !atom_length(next) || strcspn(next, DIGITS) < atom_length(next));
    return !has_number && (is_role || gp_has_stem(atom.text, PLAIN)) ? length : 0;
}

/* Hyphens join the parts of a name, and so does an underscore before its first number. */
static size_t name_length(const char *text)
{
    size_t length = atom_length(text), last_number = 0;
    for (size_t start = 0;; start = length + 1, length = start + atom_length(text + start)) {
        const bool has_digit = strcspn(text + start, DIGITS) < length - start;
        if (has_digit || (last_number && length - start == 1)) /* as in "n7-a" */
            last_number = length;
        const bool is_joined =
            text[length] == '-' || (!last_number && joined_number(text + length));
        if (!is_joined || !atom_length(text + length + 1) || other_length(text + length + 1))
            return last_number ? last_number : length;
    }
}

static void add_word(gp_path_words *words, gp_path_word word)
{
    for (size_t i = 0; i < words->count; i++)
        if (strcmp(words->items[i].name.text, word.name.text) == 0)
            return;
    if (words->count == GP_MAX_PATH_WORDS) /* the file's own name matters most */
        memmove(words->items, words->items + 1, --words->count * sizeof *words->items);
    words->items[words->count++] = word;
}

gp_path_words gp_path_words_of(const char *path, const gp_lookup *known_forms)
{
    gp_path_words words = {0};
    gp_word before = {""};
    bool is_ending = false; /* after a point, as a domain or a file's type is */
    for (const char *at = path; *at;) {
        if (!atom_length(at)) {
            is_ending = *at == '.' || (is_ending && *at != '/');
            before = *at == '+' ? (gp_word){"to"} : *at == '/' ? (gp_word){""} : before;
            at++;
            continue;
        }
        const size_t known = longest(at, is_known, known_forms),
                     address = known ? known : longest(at, is_address, NULL),
                     other = address ? 0 : other_length(at);
        const size_t length = address ? address
                              : other ? other
                                      : gp_first_of_two_names(at, name_length(at));
        const gp_word word = gp_word_of(at, length);
        if (other && is_device(word.text, NULL) && !*words.device.text)
            words.device = word;
        if (!other && (known || !is_ending || (gp_may_be_host(word.text))))
            add_word(&words, (gp_path_word){word, known > 0, gp_lists_word("to vs", before.text),
                                            gp_lists_word("from client", before.text)});
        before = word;
        at += length;
    }
    return words;
}
