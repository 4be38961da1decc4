#include "sim/study/diagnose/evidence/difference.h"

#include <string.h>

#include "sim/study/whatif/override.h"

/* A timed run lasts at least a second, and has fewer iterations only because it is slow. */
#define LONGEST_SHORT_RUN_S 0.5

typedef struct difference {
    const char *name; /* a label, or a setting at either end */
    gp_fault_kind kind;
    const char *words, *cure;
} difference;

#define LIKE_THE_FASTER "Run it as the faster run was."

static const difference LABELS[] = {
    {"binding", GP_FAULT_NUMA, "its binding to cores and memory", NULL},
    {"folder", GP_FAULT_SOFTWARE, "the program's folder",
     "Compare the libraries that 'ldd' lists for the two programs, and their default settings."},
    {"at-once", GP_FAULT_SHARED_SLOT, "running at once with another", NULL},
    {"environment", GP_FAULT_SOFTWARE, "its variables and options", LIKE_THE_FASTER},
    {"nccl-env", GP_FAULT_SOFTWARE, "NCCL's environment", "Use the faster run's variables."},
    {"nccl-version", GP_FAULT_SOFTWARE, "NCCL's release",
     "Use the faster run's release, and compare the two logs under NCCL_DEBUG=INFO."},
    {"rdma-cm", GP_FAULT_SOFTWARE, "its use of rdma_cm",
     "Through rdma_cm the kernel chooses the route, the RoCE version and the traffic class. Set "
     "the last two as the faster run has them, with cma_roce_mode and cma_roce_tos."},
    {"gpu-index", GP_FAULT_GPU_PATH, "its GPU", NULL},
};

static const difference SETTINGS[] = {
    {"memory", GP_FAULT_GPU_PATH, "where its buffer is", NULL},
    {"placement", GP_FAULT_GPU_PATH, "its buffer's distance from the adapter", NULL},
    {"gpudirect", GP_FAULT_GPU_PATH, "its use of GPUDirect", NULL},
    {"acs", GP_FAULT_ACS, "ACS", NULL},
    {"mtu", GP_FAULT_MTU, "its MTU", NULL},
    {"ip-mtu", GP_FAULT_MTU, "its IP MTU", NULL},
    {"tx-depth", GP_FAULT_WINDOW, "its send queue's depth", NULL},
    {"outstanding-reads", GP_FAULT_WINDOW, "its read depth", NULL},
    {"qps", GP_FAULT_WINDOW, "its count of queue pairs", LIKE_THE_FASTER},
    {"relaxed-ordering", GP_FAULT_RELAXED_ORDERING, "PCIe relaxed ordering", LIKE_THE_FASTER},
    {"rate-limit", GP_FAULT_RATE_LIMIT, "its static rate", NULL},
    {"algorithm", GP_FAULT_SOFTWARE, "NCCL's algorithm", LIKE_THE_FASTER},
    {"events", GP_FAULT_SOFTWARE, "its use of events", LIKE_THE_FASTER},
};

static const difference LENGTH = {"iterations", GP_FAULT_SHORT_RUN, "its length", NULL};

bool gp_have_same_label(const gp_run_verdict *a, const gp_run_verdict *b, const char *name)
{
    return strcmp(gp_run_label(a->source, name), gp_run_label(b->source, name)) == 0;
}

bool gp_differ_in_label(const gp_run_verdict *a, const gp_run_verdict *b, const char *name)
{
    return *gp_run_label(a->source, name) && *gp_run_label(b->source, name) &&
           !gp_have_same_label(a, b, name);
}

static bool differ_in(const gp_run_verdict *a, const gp_run_verdict *b, gp_setting setting)
{
    return !gp_settings_same(&a->given, setting, &b->given, setting) &&
           !gp_settings_same(&a->prediction.system.settings, setting,
                             &b->prediction.system.settings, setting);
}

static bool differ_at_an_end(const gp_run_verdict *a, const gp_run_verdict *b, gp_setting setting)
{
    return differ_in(a, b, setting) || differ_in(a, b, gp_setting_at(setting, GP_PEER));
}

/* These come with a GPU's memory, or with the choice of a GPU, and are no further difference. */
static bool follows_gpu(gp_setting setting)
{
    return setting == GP_SET_GPU || setting == GP_SET_GPUS || setting == GP_SET_PLACEMENT ||
           setting == GP_SET_GPUDIRECT || setting == GP_SET_ACS;
}

static const difference *row_of(gp_setting setting)
{
    const gp_text name = gp_setting_name(setting);
    for (size_t i = 0; i < GP_COUNT(SETTINGS); i++)
        if (strcmp(SETTINGS[i].name, name.text) == 0)
            return &SETTINGS[i];
    return NULL;
}

static size_t count_settings(const gp_run_verdict *a, const gp_run_verdict *b,
                             const difference **found)
{
    const bool differ_in_memory = differ_at_an_end(a, b, GP_SET_MEMORY);
    size_t count = 0;
    for (gp_setting setting = 0; setting < GP_SET_PEER; setting++) {
        if (setting == GP_SET_ITERATIONS || !differ_at_an_end(a, b, setting) ||
            (differ_in_memory && follows_gpu(setting)))
            continue;
        count++;
        *found = row_of(setting);
    }
    return count;
}

static bool is_much_shorter(const gp_run_verdict *run, const gp_run_verdict *faster)
{
    const double iterations = run->given.number[GP_SET_ITERATIONS];
    return iterations > 0 && 10 * iterations <= faster->given.number[GP_SET_ITERATIONS] &&
           gp_duration_s(run) < LONGEST_SHORT_RUN_S;
}

/* What a variable or an option of either run is about, if that is more than the software. */
static gp_fault_kind kind_of_variables(const char *one, const char *other)
{
    static const struct {
        const char *word;
        gp_fault_kind kind;
    } WORDS[] = {{"GDR", GP_FAULT_GPU_PATH},
                 {"CUDA_VISIBLE", GP_FAULT_GPU_PATH},
                 {"GPU_DIRECT", GP_FAULT_GPU_PATH},
                 {"IB_HCA", GP_FAULT_ONE_PORT},
                 {"RELAXED", GP_FAULT_RELAXED_ORDERING},
                 {"--tclass", GP_FAULT_LOSS},
                 {"--tos", GP_FAULT_LOSS},
                 {"IB_TC", GP_FAULT_LOSS}};
    for (size_t i = 0; i < GP_COUNT(WORDS); i++) {
        const char *first = strstr(one, WORDS[i].word), *second = strstr(other, WORDS[i].word);
        if (!first != !second || (first && strncmp(first, second, strcspn(first, " ") + 1) != 0))
            return WORDS[i].kind;
    }
    return GP_FAULT_SOFTWARE;
}

/* The same difference means another fault in another set-up. */
static void refine(const gp_run_verdict *run, const gp_run_verdict *faster, gp_shown_cause *cause)
{
    const gp_system *system = &run->prediction.system;
    const bool has_gpu = system->nodes[GP_NEAR].buffer.gpus || system->nodes[GP_PEER].buffer.gpus;
    if (strstr(cause->name, "env"))
        cause->kind = kind_of_variables(gp_run_label(run->source, cause->name),
                                        gp_run_label(faster->source, cause->name));
    if (strcmp(cause->name, "rdma-cm") == 0 && system->protocol == GP_INFINIBAND)
        *cause =
            (gp_shown_cause){cause->by, GP_FAULT_RATE_LIMIT, cause->name, .words = cause->words};
    if (strcmp(cause->name, "placement") == 0 && !has_gpu)
        cause->kind = GP_FAULT_NUMA;
    if (strcmp(cause->name, "qps") == 0 && gp_spread_of(system).count)
        cause->kind = GP_FAULT_ONE_PORT;
}

/* Whether a label can be what changed a setting, as a binding changes the placement. */
static bool sets(const difference *label, const difference *setting)
{
    return setting && (strcmp(setting->name, "placement") == 0 ||
                       (strcmp(label->name, "rdma-cm") == 0 && setting->kind == GP_FAULT_MTU));
}

/* That one text leaves out a line which the tool may print is no difference between the runs. */
static bool differ_in_row(const gp_run_verdict *a, const gp_run_verdict *b, const difference *row)
{
    const bool is_printed =
        strcmp(row->name, "nccl-version") == 0 || strcmp(row->name, "rdma-cm") == 0;
    return is_printed ? gp_differ_in_label(a, b, row->name) : !gp_have_same_label(a, b, row->name);
}

size_t gp_differences_between(const gp_run_verdict *run, const gp_run_verdict *faster,
                              gp_shown_cause *cause)
{
    const difference *setting = NULL, *label = NULL;
    size_t settings = count_settings(run, faster, &setting), labels = 0;
    for (const difference *row = LABELS; row < LABELS + GP_COUNT(LABELS); row++) {
        const bool repeats =
            label && strcmp(row->name, "nccl-env") == 0 && strcmp(label->name, "environment") == 0;
        if (repeats || !differ_in_row(run, faster, row) ||
            (row->kind == GP_FAULT_GPU_PATH && differ_at_an_end(run, faster, GP_SET_MEMORY)))
            continue;
        labels++;
        label = row;
    }
    if (labels == 1 && (strstr(label->name, "env") || (settings == 1 && sets(label, setting))))
        settings = 0;
    const bool is_short = labels + settings == 0 && is_much_shorter(run, faster);
    const difference *only = is_short                 ? &LENGTH
                             : labels + settings != 1 ? NULL
                             : label                  ? label
                                                      : setting;
    *cause = (gp_shown_cause){0};
    if (only) {
        *cause = (gp_shown_cause){GP_SHOWN_BY_DIFFERENCE, only->kind, only->name, only->words,
                                  .cure = only->cure};
        refine(run, faster, cause);
        cause->faster = faster;
        cause->without = faster->measured;
        cause->accounts_for_rate = true;
    }
    return labels + settings + is_short;
}
