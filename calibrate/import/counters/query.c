#include "calibrate/import/counters/query.h"

#include <string.h>

gp_word gp_device_in_path(const char *path)
{
    const gp_text word = gp_text_of("%.*s", (int)strcspn(path, " "), path);
    gp_word name = {""}, port;
    const char *ports = strstr(word.text, "/ports/"), *start = ports;
    while (start && start != word.text && start[-1] != '/')
        start--;
    if (gp_scan(start, "%w/ports/%w/", &name, &port) ||
        gp_scan(start, "%w/ports/%w$", &name, &port))
        name = gp_word_of(gp_text_of("%s:%s", name.text, port.text).text, GP_NAME_BYTES);
    else if (!gp_scan(strstr(word.text, "/net/"), "/net/%w/", &name) &&
             !gp_scan(strstr(word.text, "/infiniband/"), "/infiniband/%w/", &name))
        return (gp_word){""};
    return strpbrk(name.text, "*?[{$") ? (gp_word){""} : name;
}

/* Empty if the shell completes it. */
static gp_word name_at(const char *text)
{
    const size_t length = gp_name_length(text, "-_.:/");
    return gp_word_of(text, text[length] && strchr("${*?[", text[length]) ? 0 : length);
}

static gp_word device_at(const char *word, bool is_mlxlink)
{
    const char *rest = gp_scan(word, "ethtool -S ");
    rest = rest ? rest : gp_scan(word, "ethtool --statistics ");
    if (!rest && is_mlxlink && !(rest = gp_scan(word, "-d ")))
        rest = gp_scan(word, "--device ");
    return rest ? name_at(rest) : strchr(word, '/') ? gp_device_in_path(word) : (gp_word){""};
}

static void read_device(const char *words, gp_counter_query *query)
{
    const bool is_mlxlink = strstr(words, "mlxlink");
    for (const char *word = words; *word; word = gp_next_word(word)) {
        const gp_word device = device_at(word + strspn(word, "'\"(<"), is_mlxlink);
        if (*device.text && *query->device.text && strcmp(device.text, query->device.text) != 0) {
            query->device = (gp_word){""};
            return;
        }
        query->device = *device.text ? device : query->device;
    }
}

/* An operand is a LID or a GUID, which may be any node's. */
static void read_perfquery(const char *arguments, gp_counter_query *query)
{
    gp_text target = {""};
    bool is_value = false;
    for (const char *word = arguments; *word && !strchr("|;&>", *word); word = gp_next_word(word)) {
        const gp_word whole = gp_word_of(word, strcspn(word, " ;"));
        if (*word != '-') {
            target = gp_text_of("%s %s", target.text, whole.text);
            query->is_local &= is_value;
        } else if (word[1] == '-') {
            query->clears |= gp_scan(word, "--reset") != NULL;
        } else {
            query->clears |= strpbrk(whole.text, "rR") != NULL;
        }
        is_value = gp_lists_word("-C -P -t --Ca --Port --timeout", whole.text);
        if (gp_lists_word("-C --Ca", whole.text))
            query->device = name_at(gp_next_word(word));
    }
    query->target = gp_word_of(target.text, GP_NAME_BYTES);
}

gp_counter_query gp_counter_query_of(const char *words)
{
    static const char *const TOOLS[] = {"perfquery",    "ibqueryerrors", "ethtool --statistics",
                                        "mlxlink",      "rdma stat",     "rdma -j stat",
                                        "rdma -p stat", "rdma -jp stat", "counters/",
                                        "counters}/",   "/statistics/",  NULL};
    static const char *const ELSEWHERE[] = {"pdsh",    "clush", "srun",  "mpirun", "kubectl",
                                            "ansible", " ssh ", "ssh -", NULL};
    const gp_text kept = gp_text_of("%s", words); /* which bounds the search for devices */
    words = kept.text;
    const char *perfquery = strstr(words, "perfquery");
    gp_counter_query query = {.reads_counters =
                                  gp_holds_any(words, TOOLS) || strstr(words, "ethtool -S")};
    if (!query.reads_counters)
        return query;
    query.is_local =
        !gp_holds_any(words, ELSEWHERE) &&
        !(gp_scan(words, "cat ") && !strstr(words, "counters/") && !strstr(words, "/statistics/"));
    read_device(words, &query);
    if (perfquery)
        read_perfquery(gp_next_word(perfquery), &query);
    const char *slash = strrchr(words, '/');
    if (slash && strstr(words, "cat ") && !slash[1 + gp_name_length(slash + 1, "_")])
        query.counter = name_at(slash + 1);
    return query;
}

bool gp_is_counter_query(const char *text)
{
    static const char *const STARTS[] = {"ethtool -S ", "perfquery -", "ibqueryerrors -",
                                         "rdma stat",   "cat /sys/",   "grep . /sys/",
                                         NULL};
    text += gp_scan(text, "# ") || gp_scan(text, "+ ") ? 1 + (text[1] == ' ') : 0;
    text = gp_scan(text, "sudo ") ? gp_next_word(text) : text;
    return (gp_starts_with_any(text, STARTS) || gp_scan(text, "perfquery$") ||
            gp_scan(text, "perfquery %n", NULL) || gp_scan(text, "ibqueryerrors$")) &&
           gp_counter_query_of(text).reads_counters;
}
