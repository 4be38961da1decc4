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
    "local address", "remote address", "GID:", "Conflicting CPU", "Correlation coefficient",
    "CUDA device", "Picking device", "[pid =", "cuMemAlloc", "allocated ",
    /* the matrix of algorithms in NCCL's log */
    "Function |", "Broadcast |", "Reduce |", "AllGather |", "ReduceScatter |", "AllReduce |", NULL};

static const char HARMLESS[] =
    "cd pushd popd pwd ls ll module ml export unset set source . hostname hostnamectl uname date "
    "uptime whoami id which type whereis echo printf clear exit logout history sleep wait kill "
    "killall pkill mkdir rm cp mv ln chmod touch tar unzip wget curl scp rsync git make cmake "
    "configure autogen.sh gcc mpicc nvcc apt apt-get yum dnf rpm dpkg pip conda spack vi vim nano "
    "man su salloc sbatch squeue sinfo scancel modprobe systemctl service lsb_release ofed_info "
    "ping ping6 ibping show_gids sminfo ibhosts ibswitches ibnodes ibaddr mst flint mstflint "
    "mlxfwmanager modinfo ompi_info free df lsblk mount ps top nproc ulimit dmidecode ifconfig route "
    "lshw numastat rocm-smi";

/* Of tools whose other output does say something of a network's speed. */
static const char *const HARMLESS_USES[] = {"rdma link", "rdma dev", "rdma system", "ethtool -i",
    "nvidia-smi -L", "ip a", "ip r", "ip n", "ip -br", NULL};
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
    if (!*word || *word == '#' || gp_holds_any(word, VERSIONS) ||
        gp_starts_with_any(word, HARMLESS_USES) || gp_scan(word, "nvidia-smi$"))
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
    const gp_text start = gp_text_of("%s", words); /* which bounds the search */
    for (const char *step = start.text; *step; step += strspn(step, ";& ")) {
        if (!is_harmless_step(step))
            return false;
        const char *both = strstr(step, "&&"), *end = step + strcspn(step, ";");
        step = both && both < end ? both : end;
    }
    return true;
}

/* Every line of a long log comes this way, so these avoid calls. */
static bool is_letter(char letter)
{
    return (letter | ' ') >= 'a' && (letter | ' ') <= 'z';
}

static bool parts_words(char letter)
{
    return letter == ' ' || letter == '|' || letter == ',' || letter == ';';
}

static const char *word_end(const char *word)
{
    while (*word && !parts_words(*word))
        word++;
    return word;
}

/* "12", "-0.5", "1e-9", "4K" and "9.5Gb/s" are; a version, a date, a time or an address is not. */
static bool is_number(const char *word, const char *end)
{
    const char *at = word + (*word == '-');
    size_t points = 0;
    if (*at < '0' || *at > '9')
        return false;
    for (; at != end; at++) {
        points += *at == '.';
        if (*at == ':' || ((*at == '-' || *at == '/') && !is_letter(at[-1])))
            return false;
    }
    return points <= 1;
}

/* Whether small letters follow its first, up to any stop. */
static bool is_plain_word(const char *word, const char *end)
{
    const char *at = word + 1;
    while ((*at >= 'a' && *at <= 'z') || *at == '\'')
        at++;
    return at == end || (at + 1 == end && strchr(".?!:", *at));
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

bool gp_is_remark(const char *text)
{
    return gp_starts_with_any(text, REMARKS) || strstr(text, "NCCL ") || strstr(text, " UCX ");
}

gp_line_shape gp_line_shape_of(const char *text)
{
    gp_line_shape shape = {.kind = GP_LINE_REMARK};
    size_t plain = 0;
    const char *end = text;
    while (*end) {
        const char *word = end + parts_words(*end);
        end = word_end(word);
        if (is_letter(*word))
            plain += is_plain_word(word, end);
        else
            shape.numbers += is_number(word, end);
        shape.words += is_letter(*word) || word + strspn(word, "-=+*#_~`[]") < end;
    }
    if (!shape.words)
        return shape;
    const char *value = value_of(text);
    const bool is_sentence = 3 * plain >= 2 * shape.words &&
                             (shape.words >= LEAST_PROSE_WORDS || strchr(".?!,:", end[-1]));
    shape.has_figure = value && is_number(value, word_end(value));
    if (is_sentence && !shape.has_figure)
        shape.kind = GP_LINE_PROSE;
    else if (gp_is_remark(text))
        shape.kind = GP_LINE_REMARK;
    else if (shape.numbers >= 2 && 2 * shape.numbers > shape.words && *text != '+')
        shape.kind = GP_LINE_ROW;
    else
        shape.kind = value ? GP_LINE_PAIR : GP_LINE_OTHER;
    return shape;
}
