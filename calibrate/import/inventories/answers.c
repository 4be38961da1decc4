#include "calibrate/import/inventories/answers.h"

#include <math.h>

#include "calibrate/hardware/identity.h"
#include "calibrate/hardware/static_rate.h"

typedef struct answers {
    gp_text asked; /* the command line, until a line comes that does not answer it */
    bool awaits_module, awaits_gpu_memory;
} answers;

/* What a row's pattern leaves of the line is `rest`. */
typedef struct answer {
    answers *state;
    gp_reading *reading;
    const char *text, *rest;
} answer;

static void note(const answer *line, gp_setting setting, const char *value, gp_word interface)
{
    gp_settings read = {0};
    if (gp_settings_parse(&read, setting, value, GP_FROM_INVENTORY, NULL) == GP_OK)
        gp_reading_add_note(line->reading,
                            (gp_note){setting, read.number[setting], .name = interface});
}

static void suggest(gp_reading *reading, size_t line, gp_fault_kind kind, const char *text,
                    const char *cure)
{
    const gp_text whole =
        gp_text_of("%s%s%s", text, *reading->node.text ? " on " : "", reading->node.text);
    gp_reading_add_finding(reading, line,
                           (gp_finding){GP_SUGGESTS_FAULT, kind, .text = whole.text, .cure = cure});
}

/* The device that a path under /sys names; empty if it has a wildcard or a variable. */
static gp_word device_in(const char *text)
{
    const char *name = gp_scan_within(text, "/infiniband/");
    name = name ? name : gp_scan_within(text, "/class/net/");
    name = name ? name : gp_scan_within(text, "/pci/devices/");
    const size_t length = name ? gp_name_length(name, "_-.:") : 0;
    return gp_word_of(name ? name : "", name && (name[length] == '/' || name[length] == ' ') &&
                                                !strstr(name, "/sys/class/infiniband/")
                                            ? length
                                            : 0);
}

/* In a path record, the low six bits follow a selector. */
static unsigned code_in(const answer *line)
{
    double code;
    const bool is_whole = gp_scan(line->rest + strspn(line->rest, "."), "0x%x$", &code) &&
                          code >= 0x40 && code <= UINT8_MAX;
    return is_whole ? (unsigned)code & 0x3f : 0;
}

static void take_path_mtu(const answer *line)
{
    if (code_in(line) >= 1 && code_in(line) <= 5)
        gp_reading_add_note(line->reading, (gp_note){GP_SET_MTU, .number = 128U << code_in(line)});
}

static void take_path_rate(const answer *line)
{
    if (gp_static_rate_bps(code_in(line), (gp_link){0}) > 0)
        gp_reading_add_note(line->reading, (gp_note){GP_SET_RATE_LIMIT, .number = code_in(line)});
}

/* RoCE takes the largest of InfiniBand's MTUs that fits with its headers. */
static void note_interface(const answer *line, gp_word name, double bytes)
{
    enum { ROCE_HEADER_BYTES = 88 }; /* specified: iboe_get_mtu in Linux */
    static const char *const VIRTUAL[] = {"lo",  "docker", "virbr", "veth",
                                          "br-", "cali",   "tun",   NULL};
    if (gp_scan(name.text, "ib"))
        note(line, GP_SET_IP_MTU, gp_text_of("%g", bytes).text, name);
    else if (*name.text && !gp_starts_with_any(name.text, VIRTUAL) && bytes > ROCE_HEADER_BYTES)
        note(line, GP_SET_MTU,
             gp_text_of("%g", fmin(4096, exp2(floor(log2(bytes - ROCE_HEADER_BYTES))))).text, name);
}

/* "4: ib0: <BROADCAST,UP> mtu 2044" or "ib0: flags=4163<UP> mtu 2044". */
static void take_interface(const answer *line)
{
    const char *name = gp_scan(line->text, "%n: ", NULL);
    name = name ? name : line->text;
    double bytes;
    if (gp_scan(line->rest, "%n", &bytes) && strcasestr(name, "UP") && strchr(name, ':'))
        note_interface(line, gp_word_of(name, strcspn(name, ":@")), bytes);
}

static void take_interface_mtu(const answer *line)
{
    double bytes;
    if (gp_scan(line->text, "%n$", &bytes))
        note_interface(line, device_in(line->state->asked.text), bytes);
}

static void take_mode(const answer *line)
{
    note(line, GP_SET_IPOIB, line->text, (gp_word){""});
}

static void add_device(const answer *line, gp_listing listing, const char *tool)
{
    listing.tool = tool;
    gp_reading_mark(line->reading, &listing, GP_LISTED_DEVICE);
    gp_reading_add_device(line->reading, &listing);
}

static const char SYSFS[] = "sysfs";

static void take_numa_node(const answer *line)
{
    gp_listing listing = {.name = device_in(line->state->asked.text)};
    double node;
    listing.has_numa_node = gp_scan(line->text, "%n$", &node) &&
                            gp_listing_store(&listing.numa_node, GP_SET_NUMA_NODE, node);
    add_device(line, listing, SYSFS);
}

/* "/sys/class/infiniband/mlx5_0/device -> ../../../0000:3b:00.0". */
static void take_address(const answer *line)
{
    const char *last = strrchr(line->rest, '/');
    gp_listing listing = {.name = device_in(line->text),
                          .address = gp_word_of(last ? last + 1 : line->rest, GP_NAME_BYTES)};
    if (*listing.name.text && gp_scan(listing.address.text, "%x:%x:%x.%n$", NULL, NULL, NULL, NULL))
        add_device(line, listing, SYSFS);
}

static void start_devices(const answer *line)
{
    line->state->asked = gp_text_of("ibv_devices");
}

static void take_device(const answer *line)
{
    gp_listing listing = {0};
    if (gp_scan(line->text, "%w %w$", &listing.name, &listing.guid) &&
        strlen(listing.guid.text) == 16)
        add_device(line, listing, "ibv_devices");
}

static void take_cpus(const answer *line)
{
    double node;
    if (gp_scan_within(line->text, "node %n", &node) && node <= UINT16_MAX)
        gp_reading_add_note(
            line->reading,
            (gp_note){GP_SET_NUMA_NODE, node,
                      .cpus = gp_cpus_of(line->rest, gp_scan(line->text, "NUMA") ? ',' : ' ')});
}

static void take_sockets(const answer *line)
{
    note(line, GP_SET_SOCKETS, line->rest, (gp_word){""});
}

static void take_processor(const answer *line)
{
    gp_component host = {0};
    gp_processor_identify(&host, line->rest, 0, 0);
    if (*host.processor)
        gp_reading_add_note(
            line->reading,
            (gp_note){GP_SET_HOST, .name = gp_word_of(host.processor, GP_NAME_BYTES)});
}

static void take_module(const answer *line)
{
    line->state->awaits_module = false;
    note(line, GP_SET_GPUDIRECT, "yes", (gp_word){""});
}

/* UCX's own domains for a GPU can allocate or detect its memory; an adapter's only registers it. */
static void take_memory_types(const answer *line)
{
    static const char *const GPUS[] = {"cuda", "rocm", NULL};
    static const char *const OF_GPU_DOMAINS[] = {"alloc", "detect", NULL};
    if (!strcasestr(line->rest, "host") || !gp_holds_any(line->rest, GPUS) ||
        gp_holds_any(line->rest, OF_GPU_DOMAINS))
        return;
    line->state->awaits_gpu_memory = false;
    note(line, GP_SET_GPUDIRECT, "yes", (gp_word){""});
}

static void take_routing(const answer *line)
{
    const bool is_adaptive = gp_scan(line->rest, "ar_") || gp_scan(line->rest, "dfp");
    if (!gp_scan(line->rest, "(null)")) /* the default differs between subnet managers */
        note(line, GP_SET_ROUTING, is_adaptive ? "adaptive" : "static", (gp_word){""});
}

static void suggest_iommu(const answer *line)
{
    suggest(line->reading, 0, GP_FAULT_SOFTWARE, "the IOMMU translates every DMA address",
            "Boot with iommu=pt, unless the host must be protected from its devices.");
}

static void take_boot_options(const answer *line)
{
    static const char *const ON[] = {"intel_iommu=on", "amd_iommu=on", "iommu=force",
                                     "iommu.passthrough=0", NULL};
    static const char *const OFF[] = {"iommu=pt", "iommu=off", "iommu.passthrough=1", NULL};
    line->reading->found_some = true;
    if (gp_holds_any(line->text, ON) && !gp_holds_any(line->text, OFF))
        suggest_iommu(line);
}

static void take_governor(const answer *line)
{
    static const char *const SAVING[] = {"powersave", "ondemand", "conservative", "schedutil",
                                         NULL};
    line->reading->found_some = true;
    if (gp_holds_any(line->text, SAVING))
        suggest(line->reading, 0, GP_FAULT_SOFTWARE, "the CPU governor lets cores slow down",
                "Run 'sudo cpupower frequency-set -g performance'.");
}

typedef struct row {
    const char *question; /* part of the command line, where the line means nothing without it */
    const char
        *pattern; /* as gp_scan takes it, with at most one output; a * in front is any words */
    void (*take)(const answer *line); /* NULL for a line that belongs and tells nothing */
} row;

static const row ROWS[] = {
    {NULL, "PathRecord dump:", NULL},
    {NULL, "mtu.....", take_path_mtu},
    {NULL, "rate.....", take_path_rate},
    {NULL, "*> mtu ", take_interface},
    {NULL, "*/device -> ", take_address},
    {NULL, "*-> ../../devices/pci", take_address},
    {NULL, "device node GUID$", start_devices},
    {NULL, "NUMA node%n CPU(s): ", take_cpus},
    {NULL, "node %n cpus: ", take_cpus},
    {NULL, "available: %n nodes (", NULL},
    {NULL, "Architecture: x86_64$", NULL},
    {NULL, "Architecture: aarch64$", NULL},
    {NULL, "NUMA node(s): ", NULL},
    {NULL, "Socket(s): ", take_sockets},
    {NULL, "Model name: ", take_processor},
    {NULL, "nvidia_peermem %n ", take_module},
    {NULL, "nv_peer_mem %n ", take_module},
    {NULL, "# memory types: ", take_memory_types},
    {NULL, "routing_engine ", take_routing},
    {NULL, "BOOT_IMAGE=", take_boot_options},
    {NULL, "The governor \"", take_governor},
    {"ibv_devices", "---", NULL},
    {"ibv_devices", "*%x$", take_device},
    {"lsmod", "*nvidia_peermem", NULL},
    {"lsmod", "*nv_peer_mem", NULL},
    {"/numa_node", "-1$", take_numa_node},
    {"/numa_node", "%n$", take_numa_node},
    {"/class/net/", "datagram$", take_mode},
    {"/class/net/", "connected$", take_mode},
    {"mtu", "%n$", take_interface_mtu},
    {"/proc/cmdline", "*root=", take_boot_options},
    {"iommu_group/type", "DMA", suggest_iommu},
    {"iommu_group/type", "identity$", NULL},
    {"scaling_governor", "%w$", take_governor},
};

static const char *match(const row *own, const char *text)
{
    return *own->pattern == '*' ? gp_scan_within(text, own->pattern + 1, NULL)
                                : gp_scan(text, own->pattern, NULL);
}

bool gp_asks_for_answer(const char *typed)
{
    static const char *const FILES[] = {"/numa_node", "/proc/cmdline", "iommu_group/type",
                                        "scaling_governor", NULL};
    if (strstr(typed, "lsmod") || strstr(typed, "ucx_info"))
        return strstr(typed, "peer") || strcasestr(typed, "memory types");
    /* Two kinds of bare numbers could not be told apart. */
    const bool is_of_interface =
        strstr(typed, "/class/net/") && (strstr(typed, "mtu") || strstr(typed, "mode"));
    return gp_scan_within(typed, "cat /") && is_of_interface != gp_holds_any(typed, FILES);
}

static bool is_bare_question(const char *text)
{
    static const char *const STARTS[] = {"cat /", "lsmod", "# cat /", "# lsmod", NULL};
    return gp_starts_with_any(text, STARTS) && gp_asks_for_answer(text);
}

static bool opens(const char *text)
{
    for (const row *own = ROWS; !own->question; own++)
        if ((*own->pattern != '*' || strchr(text, '>')) && match(own, text))
            return true;
    return is_bare_question(text);
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    answers *state = context;
    if (reading->is_start && gp_asks_for_answer(text)) {
        *state = (answers){gp_text_of("%s", text), strstr(text, "lsmod"), strstr(text, "ucx_info")};
        return true;
    }
    for (const row *own = ROWS; !is_bare_question(text) && own != ROWS + GP_COUNT(ROWS); own++) {
        const char *rest =
            !own->question || strstr(state->asked.text, own->question) ? match(own, text) : NULL;
        if (!rest)
            continue;
        if (own->take)
            own->take(&(answer){state, reading, text, rest});
        return true;
    }
    state->asked = (gp_text){""};
    return false;
}

static void close_answers(void *context, gp_reading *reading)
{
    const answers *state = context;
    if (state->awaits_module || state->awaits_gpu_memory)
        suggest(reading, reading->start_line, GP_FAULT_GPU_PATH,
                state->awaits_module ? "no peer-memory module is loaded"
                                     : "UCX lists no adapter that reaches GPU memory",
                "Run 'sudo modprobe nvidia-peermem'. Without it, GPUDirect RDMA needs DMA-BUF.");
}

const gp_reader gp_answer_reader = {sizeof(answers), opens, take, close_answers};
