#include "calibrate/import/paste/line_shape.h"

#include <ctype.h>
#include <string.h>

#include "calibrate/import/text/scan.h"

enum { MAX_KEY_WORDS = 5, MAX_KEY_BYTES = 48, LEAST_PROSE_WORDS = 5 };

/* clang-format off */
static const char *const REMARKS[] = {
    /* mail */
    "From:", "To:", "Cc:", "Bcc:", "Subject:", "Date:", "Sent:", "Received:", "Reply-To:",
    "In-Reply-To:", "References:", "Message-ID:", "MIME-", "Content-", "X-", "List-", "Tel", "Phone",
    "Fax", "Mobile", "Cell:", "Office", "Room", "Email", "E-mail", "http",
    /* logins and schedulers */
    "Last login", "System load", "Usage of /", "Memory usage", "Swap usage", "Users logged in",
    "Processes:", "IPv4 address for", "IPv6 address for", "[sudo]", "Password", "Warning",
    "Submitted batch", "srun:", "salloc:", "sbatch:", "real ", "user ", "sys ",
    /* Open MPI's help messages */
    "Local host:", "Local device:", "Local port:", "Local adapter:", "CPCs attempted:",
    "Device name:", "Device vendor", "Registerable memory:", "Total memory:",
    /* perftest and ibv_*_pingpong */
    "local address", "remote address", "GID:", "Conflicting CPU", "CUDA device", "Picking device",
    "[pid =", "cuMemAlloc", "allocated ",
    /* the matrix of algorithms in NCCL's log */
    "Function |", "Broadcast |", "Reduce |", "AllGather |", "ReduceScatter |", "AllReduce |", NULL};

static const char HARMLESS[] =
    "cd pushd popd pwd ls ll module ml export unset set source . hostname hostnamectl uname date "
    "uptime whoami id which type whereis echo printf clear exit logout history sleep wait kill "
    "killall pkill mkdir rm cp mv ln chmod touch tar unzip wget curl scp rsync git make cmake "
    "configure autogen.sh gcc mpicc nvcc apt apt-get yum dnf rpm dpkg pip conda spack vi vim nano "
    "man su salloc sbatch squeue sinfo scancel modprobe systemctl service lsb_release ofed_info";
/* clang-format on */

static bool is_harmless_step(const char *words)
{
    static const char *const VERSIONS[] = {"--version", "--help", "-release", "/proc/version",
                                           NULL};
    const gp_text step = gp_text_of("%.*s", (int)strcspn(words, ";&|"), words);
    const char *word = step.text + strspn(step.text, " ");
    if (gp_scan(word, "ssh %w", NULL)) /* alone, it prints a login message */
        word = gp_next_word(gp_next_word(word));
    while (gp_scan(word, "sudo ") || memchr(word, '=', strcspn(word, " ")))
        word = gp_next_word(word);
    const gp_text program = gp_text_of("%.*s", (int)strcspn(word, " "), word);
    if (!*word || *word == '#' || gp_holds_any(word, VERSIONS))
        return true;
    const char *name = basename(program.text);
    const size_t length = strlen(name);
    for (const char *known = HARMLESS; *known; known = gp_next_word(known))
        if (strcspn(known, " ") == length && strncmp(known, name, length) == 0)
            return true;
    return false;
}

bool gp_is_harmless_command(const char *words)
{
    for (const char *step = words; *step; step += strspn(step, ";& ")) {
        if (!is_harmless_step(step))
            return false;
        const char *both = strstr(step, "&&"), *end = step + strcspn(step, ";");
        step = both && both < end ? both : end;
    }
    return true;
}

/* "12", "-0.5", "1e-9", "4K" and "97.5Gb/s" are; a version, a date, a time and an address are not.
 */
static bool is_number(const char *word, size_t length)
{
    const char *end = word + length, *at = word + (*word == '-');
    size_t points = 0;
    if (!isdigit((unsigned char)*at))
        return false;
    for (; at != end; at++) {
        points += *at == '.';
        if (*at == ':' || (strchr("-/", *at) && isdigit((unsigned char)at[-1])))
            return false;
    }
    return points <= 1;
}

static bool is_plain_word(const char *word, size_t length)
{
    size_t letters = isalpha((unsigned char)*word) ? 1 : 0;
    while (letters && letters < length &&
           (islower((unsigned char)word[letters]) || word[letters] == '\''))
        letters++;
    return letters && letters + (strchr(".?!:", word[length - 1]) != NULL) >= length;
}

/* The value, or NULL. */
static const char *value_of(const char *text)
{
    const size_t length = strcspn(text, ":=");
    if (!text[length] || length > MAX_KEY_BYTES ||
        !(isalpha((unsigned char)*text) || *text == '"') ||
        (isdigit((unsigned char)text[length - 1]) && isdigit((unsigned char)text[length + 1])))
        return NULL;
    size_t spaces = 0;
    for (size_t i = 0; i + 1 < length; i++)
        spaces += text[i] == ' ';
    const char *value = text + length + 1 + strspn(text + length + 1, " .");
    return spaces < MAX_KEY_WORDS && *value ? value : NULL;
}

gp_line_shape gp_line_shape_of(const char *text)
{
    static const char BETWEEN[] = " |,;";
    gp_line_shape shape = {.kind = GP_LINE_REMARK};
    size_t plain = 0;
    for (const char *word = text; *(word += strspn(word, BETWEEN));) {
        const size_t length = strcspn(word, BETWEEN);
        shape.words += length > strspn(word, "-=+*#_~`[]");
        shape.numbers += is_number(word, length);
        plain += is_plain_word(word, length);
        word += length;
    }
    if (!shape.words || gp_starts_with_any(text, REMARKS) || strstr(text, "NCCL ") ||
        strstr(text, " UCX "))
        return shape;
    const char *value = value_of(text);
    const bool is_wordy = 3 * plain >= 2 * shape.words;
    const bool is_sentence =
        is_wordy && (shape.words >= LEAST_PROSE_WORDS || strchr(".?!,:", text[strlen(text) - 1]));
    shape.has_figure = value && is_number(value, strcspn(value, BETWEEN));
    if (shape.numbers >= 2 && 2 * shape.numbers > shape.words && *text != '+')
        shape.kind = GP_LINE_ROW;
    else if (value && (shape.has_figure || !is_sentence))
        shape.kind = GP_LINE_PAIR;
    else
        shape.kind = is_sentence ? GP_LINE_PROSE : GP_LINE_OTHER;
    return shape;
}
