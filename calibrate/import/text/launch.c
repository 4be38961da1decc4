#include "calibrate/import/text/launch.h"

#include <ctype.h>
#include <string.h>

#include "calibrate/import/text/host_names.h"
#include "model/text/host_list.h"

const char *gp_launch_host_list(const char *text)
{
    static const char *const OPTIONS[] = {"-H ",     "-host ",      "--host ",
                                          "-hosts ", "--nodelist ", NULL};
    const char *list;
    for (; *text && !gp_starts_with_any(text, OPTIONS); text = gp_next_word(text))
        if ((list = gp_scan(text, "--nodelist=")) || /* a benchmark's own -w takes a number */
            (strncmp(text, "-w", 2) == 0 && (list = gp_scan(text, "-w ")) &&
             isalpha((unsigned char)list[strchr("'\"", *list) && *list])))
            return list;
    return gp_next_word(text);
}

/* Adds a host that is new, and returns false if it is a third, or may be any. */
static bool add_host(gp_word hosts[GP_ENDS], const char *entry)
{
    const gp_word name = gp_host_named(entry, strcspn(entry, ":"));
    gp_word *place = &hosts[*hosts->text && strcmp(hosts->text, name.text) != 0];
    const bool fits = !*place->text || strcmp(place->text, name.text) == 0;
    *place = name;
    return fits && !strpbrk(entry, "$`");
}

/* Lists are such as "node1:8,node2:8" and "node[1-2]". mpirun may have one for each program. */
static void note_hosts(gp_launch *launch, const char *text)
{
    gp_strings entries = {0};
    gp_word hosts[GP_ENDS] = {0};
    bool is_read = true;
    for (const char *list = text; is_read && *(list = gp_launch_host_list(list));) {
        list += strspn(list, "'\"");
        const size_t length = strcspn(list, " '\"");
        is_read = length < sizeof(gp_text) && entries.count <= GP_MAX_LISTED_HOSTS / 2 &&
                  gp_host_list_expand(gp_text_of("%.*s", (int)length, list).text, &entries, NULL) ==
                      GP_OK;
    }
    for (size_t i = 0; is_read && i < entries.count; i++)
        is_read = add_host(hosts, entries.items[i]);
    if (is_read && entries.count) {
        memcpy(launch->hosts, hosts, sizeof hosts);
        launch->is_on_one_host = !*hosts[GP_PEER].text && strcasestr(text, "mpi") &&
                                 !strstr(text, " : ") &&
                                 (entries.count > 1 || strchr(*entries.items, ':'));
    }
    gp_strings_end(&entries, NULL);
}

/* The binder's name, with its options and their numbers. */
static gp_word binding_at(const char *word)
{
    const char *end = gp_next_word(word);
    while (*end == '-' || isdigit((unsigned char)*end))
        end = gp_next_word(end);
    return gp_word_of(word, (size_t)(end - word) - (end[-1] == ' '));
}

/* Only names that tune a library are kept, so no secret is. UCX's devices and rails are settings.
 */
static size_t tuning_length(const char *word)
{
    static const char *const NAMES[] = {"UCX_",        "NCCL_",
                                        "OMPI_MCA_",   "MV2_",
                                        "I_MPI_",      "FI_",
                                        "HCOLL_",      "MLX5_",
                                        "PSM",         "LD_LIBRARY_PATH=",
                                        "LD_PRELOAD=", "CUDA_VISIBLE_DEVICES=",
                                        NULL};
    static const char *const SETTINGS[] = {"UCX_NET_DEVICES=",   "UCX_MAX_RNDV_RAILS=",
                                           "UCX_MAX_RMA_RAILS=", "UCX_LOG_",
                                           "NCCL_DEBUG",         NULL};
    static const char *const OPTIONS[] = {
        "--tclass", "--tos", "--sl=", "--sl ", "--use_hugepages", "--odp", "--use_old_post_send",
        NULL};
    const size_t length = strcspn(word, " ");
    if (gp_starts_with_any(word, OPTIONS)) {
        const char *value = gp_next_word(word);
        return isdigit((unsigned char)*value) && !memchr(word, '=', length) &&
                       !memchr(value, '.', strcspn(value, " "))
                   ? (size_t)(value - word) + strcspn(value, " ")
                   : length;
    }
    if (gp_scan(word, "--mca ") || gp_scan(word, "-mca ")) {
        const char *value = gp_next_word(gp_next_word(word));
        return (size_t)(value - word) + strcspn(value, " ");
    }
    return memchr(word, '=', length) && gp_starts_with_any(word, NAMES) &&
                   !gp_starts_with_any(word, SETTINGS)
               ? length
               : 0;
}

/* A launcher's own, with its value. */
static gp_word binding_option_at(const char *word)
{
    const size_t length = strcspn(word, " ");
    const char *last = memchr(word, '=', length) ? word : gp_next_word(word);
    return gp_word_of(word, (size_t)(last - word) + strcspn(last, " "));
}

void gp_launch_note_options(gp_launch *launch, const char *text)
{
    static const char *const BINDERS[] = {"taskset ", "numactl ", NULL};
    static const char *const BINDING_OPTIONS[] = {"bind-to",  "cpu-set",  "cpu-list", "cpu-bind",
                                                  "cpu_bind", "mem-bind", NULL};
    for (const char *word = text; *word; word = gp_next_word(word)) {
        const char *option = word + strspn(word, "-");
        const int length = (int)tuning_length(word);
        if (gp_starts_with_any(word, BINDERS))
            launch->binding = binding_at(word);
        else if (option > word && gp_starts_with_any(option, BINDING_OPTIONS))
            launch->binding = binding_option_at(word);
        else if (length)
            launch->environment = gp_text_of("%s%s%.*s", launch->environment.text,
                                             *launch->environment.text ? " " : "", length, word);
    }
}

void gp_launch_note(gp_launch *launch, const char *text)
{
    if (!*launch->hosts->text && !gp_scan_within(text, "netperf "))
        note_hosts(launch, text);
    gp_launch_note_options(launch, text);
}

/* The end of a long path is what tells two installations apart. */
void gp_launch_note_program(gp_launch *launch, const char *word)
{
    word += strncmp(word, "./", 2) == 0 ? 2 : 0;
    const char *slash = memrchr(word, '/', strcspn(word, " "));
    if (!slash ||
        strncmp(word, "/usr/bin/", (size_t)(slash - word) + 1) == 0) /* as if none was typed */
        return;
    const char *start = slash - word < GP_NAME_BYTES ? word : slash - (GP_NAME_BYTES - 1);
    launch->folder = gp_word_of(start, (size_t)(slash - start));
}
