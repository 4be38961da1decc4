/* Seeded trials on pastes: a sweep, a latency and one host's inventory, of a set-up with one or two
 * hidden faults. A cause counts if its kind is right. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/present/text/settings.h"
#include "sim/present/text/verdict.h"
#include "sim/study/whatif/override.h"
#include "tests/calibrate/import/pastes.h"
#include "tests/sim/study/diagnose/trials.h"

enum { TRIALS = 40, HEALTHY_TRIALS = 150, PROPERTY_TRIALS = 12 };

/* The parts of a paste. The first is the judged figure, which is always there. */
enum { SWEEP = 1, LATENCY = 2, INVENTORY = 4, OTHER_RUN = 8, COUNTERS = 16 };
#define USUAL_PASTE (SWEEP | LATENCY | INVENTORY | COUNTERS)

typedef struct fault {
    gp_fault_kind kind;
    gp_setting setting;
    const char *needs; /* further settings of the healthy set-up */
    const char *value; /* NULL for one that is drawn */
    bool is_far;       /* at the far end or beyond the near port, where the inventory misses it */
} fault;

static const fault FAULTS[] = {
    {GP_FAULT_PCIE_WIDTH, GP_SET_PCIE, .needs = ""},
    {GP_FAULT_PCIE_WIDTH, GP_SET_PCIE, "", .is_far = true},
    {GP_FAULT_LINK_RATE, GP_SET_LINK, .needs = ""},
    {GP_FAULT_LINK_RATE, GP_SET_LINK, "", .is_far = true},
    {GP_FAULT_RATE_LIMIT, GP_SET_RATE_LIMIT, .needs = ""},
    {GP_FAULT_MTU, GP_SET_MTU, .needs = ""},
    {GP_FAULT_PCIE_PAYLOAD, GP_SET_MPS, .needs = ""},
    {GP_FAULT_PCIE_PAYLOAD, GP_SET_MRRS, .needs = ""},
    {GP_FAULT_PCIE_PAYLOAD, GP_SET_MRRS, "", .is_far = true},
    {GP_FAULT_CREDITS, GP_SET_VLS, .needs = ""},
    {GP_FAULT_WINDOW, GP_SET_OUTSTANDING_READS, .needs = ""},
    {GP_FAULT_LOSS, GP_SET_LOSS, "", .value = "3e-3"},
    {GP_FAULT_NUMA, GP_SET_PLACEMENT, "sockets=2", .value = "SYS"},
    {GP_FAULT_GPU_PATH, GP_SET_PLACEMENT, "memory=gpu gpu=a100", .value = "SYS"},
    {GP_FAULT_ACS, GP_SET_ACS, "memory=gpu gpu=a100", .value = "yes"},
    {GP_FAULT_ONE_PORT, GP_SET_ADAPTERS, "adapters=2 processes=2", .value = "1"},
};

typedef struct trial {
    gp_settings described, real;
    gp_system sound;
    uint32_t kinds;
    bool hides_link, uses_rdma_cm, is_in_inventory;
} trial;

static double goodput_of(const gp_settings *set_up)
{
    gp_system system;
    return simulated(set_up, GP_GOODPUT, &system);
}

static trial healthy_trial(uint64_t *seed, const char *needs)
{
    for (;;) {
        const gp_settings further = test_settings("size=1MiB %s", needs);
        trial drawn = {.described = healthy_set_up(seed)};
        gp_settings_merge(&drawn.described, &further);
        if (simulated(&drawn.described, GP_GOODPUT, &drawn.sound) == 0 ||
            gp_bounds_of(&drawn.sound).tightest == GP_LIMIT_CREDITS)
            continue;
        drawn.real = gp_pinned(&drawn.described, &drawn.sound);
        return drawn;
    }
}

/* Adds the fault if it costs at least `cost` beside those that are there. */
static bool add_fault(uint64_t *seed, const fault *kind, double cost, trial *drawn)
{
    const gp_setting setting = gp_setting_at(kind->setting, kind->is_far);
    const gp_text value =
        kind->value ? gp_text_of("%s", kind->value) : faulty_value(seed, setting, &drawn->sound);
    const gp_settings change = test_settings("%s=%s", gp_setting_name(setting).text, value.text);
    const gp_settings real = gp_changed(&drawn->real, &change);
    const bool is_rate_limit = setting == GP_SET_RATE_LIMIT;
    gp_system system;
    const double bps = simulated(&real, GP_GOODPUT, &system);
    if ((is_rate_limit && drawn->sound.protocol != GP_INFINIBAND) || bps == 0 ||
        bps > (1 - cost) * goodput_of(&drawn->real))
        return false;
    const bool is_older =
        kind->setting == GP_SET_PCIE && system.nodes[kind->is_far].pcie.trained.lanes ==
                                            drawn->sound.nodes[kind->is_far].pcie.trained.lanes;
    drawn->real = real;
    drawn->kinds |= GP_KIND_BIT(is_older ? GP_FAULT_PCIE_GENERATION : kind->kind);
    drawn->hides_link |= setting == GP_SET_LINK && kind->is_far;
    drawn->uses_rdma_cm |= is_rate_limit || setting == GP_SET_MTU;
    drawn->is_in_inventory |=
        !kind->is_far && (kind->kind <= GP_FAULT_PCIE_PAYLOAD || kind->kind == GP_FAULT_LOSS ||
                          kind->kind == GP_FAULT_ACS || kind->kind == GP_FAULT_GPU_PATH);
    return true;
}

/* Each kind gets the same number of draws, though few set-ups lose much by some. */
static trial faulty_trial(uint64_t *seed, int faults)
{
    enum { DRAWS = 8 };
    for (;;) {
        const fault *first = &FAULTS[below(seed, GP_COUNT(FAULTS))];
        for (int draw = 0; draw < DRAWS; draw++) {
            trial drawn = healthy_trial(seed, first->needs);
            const fault *second = &FAULTS[below(seed, GP_COUNT(FAULTS))];
            if (!add_fault(seed, first, LEAST_COST, &drawn))
                continue;
            if (faults == 1 || (second->kind != first->kind && !*second->needs &&
                                add_fault(seed, second, LEAST_COST / 2, &drawn)))
                return drawn;
        }
    }
}

static void write_row(FILE *text, uint64_t *seed, const trial *drawn, gp_settings set_up,
                      const char *benchmark, double bytes)
{
    const bool is_latency = strstr(benchmark, "_lat") != NULL;
    const gp_settings run = test_settings("benchmark=%s size=%.0f", benchmark, bytes);
    gp_settings_merge(&set_up, &run);
    gp_system system;
    const double value = simulated(&set_up, is_latency ? GP_LATENCY : GP_GOODPUT, &system);
    const bool is_far = set_up.number[GP_SET_PLACEMENT] == GP_SYS && !system.nodes->buffer.gpus;
    if (value > 0)
        fprintf(text, "%s,%.0f,%s,%s,%.6g %s\n", benchmark, bytes,
                drawn->uses_rdma_cm ? "yes" : "no", is_far ? "taskset -c 40" : "",
                with_noise(seed, value), is_latency ? "s" : "b/s");
}

static void write_runs(FILE *text, uint64_t seed, const trial *drawn, unsigned parts)
{
    const char *benchmark = drawn->sound.work.benchmark->name;
    fputs("benchmark,size,rdma-cm,binding,measured\n", text);
    write_row(text, &seed, drawn, drawn->real, benchmark, 1 << 20);
    for (int bytes = 64; parts & SWEEP && bytes < 1 << 20; bytes *= 4)
        write_row(text, &seed, drawn, drawn->real, benchmark, bytes);
    for (int bytes = 4; parts & LATENCY && bytes <= 1 << 16; bytes *= 4)
        write_row(text, &seed, drawn, drawn->real, "ib_write_lat", bytes);
    if (parts & OTHER_RUN)
        write_row(text, &seed, drawn, drawn->real,
                  strcmp(benchmark, "ib_write_bw") == 0 ? "ib_read_bw" : "ib_write_bw", 1 << 20);
}

static void write_inventory(FILE *text, const trial *drawn)
{
    static const char *const GT_PER_S[] = {"", "2.5", "5", "8", "16", "32", "64"};
    gp_system real;
    REQUIRE(gp_system_resolve(&(gp_parameter_sources){test_catalogue(), NULL, NULL}, &drawn->real,
                              &real, NULL, NULL) == GP_OK);
    const gp_slot best = drawn->sound.nodes->pcie.trained, slot = real.nodes->pcie.trained;
    fprintf(text,
            "\n$ sudo lspci -vv\n3b:00.0 Infiniband controller: Mellanox Technologies Device\n"
            "\tMaxPayload %.0f bytes, MaxReadReq %.0f bytes\n"
            "\tLnkCap: Port #0, Speed %sGT/s, Width x%d\n\tLnkSta: Speed %sGT/s, Width x%d\n",
            real.settings.number[GP_SET_MPS], real.settings.number[GP_SET_MRRS],
            GT_PER_S[best.generation], best.lanes, GT_PER_S[slot.generation], slot.lanes);
    const gp_link link = drawn->hides_link ? drawn->sound.link : real.link;
    const bool is_roce = link.speed == GP_ETHERNET;
    fprintf(text,
            "$ ibstatus\nInfiniband device 'mlx5_0' port 1 status:\n\tstate: 4: ACTIVE\n"
            "\trate: %g Gb/sec %s\n\tlink_layer: %s\n",
            gp_link_advertised_bps(link) / 1e9,
            is_roce ? "" : gp_text_of("(%dX %s)", link.width, gp_link_generation(link).text).text,
            is_roce ? "Ethernet" : "InfiniBand");
    if (real.nodes->buffer.gpus)
        fprintf(
            text,
            "$ nvidia-smi topo -m\n\tGPU0\tNIC0\tCPU Affinity\nGPU0\t X \t%s\t0-15\nNIC0\t%s\t X \n"
            "$ sudo lspci -vvv | grep ACSCtl\n\tACSCtl: SrcValid%c ReqRedir%c\n",
            gp_settings_text(&real.settings, GP_SET_PLACEMENT).text,
            gp_settings_text(&real.settings, GP_SET_PLACEMENT).text,
            real.nodes->server.has_acs ? '+' : '-', real.nodes->server.has_acs ? '+' : '-');
}

static void write_counters(FILE *text, const trial *drawn, bool is_after)
{
    fprintf(text, "$ rdma statistic\nlink mlx5_0/1 packet_seq_err %d local_ack_timeout_err 0\n\n",
            is_after && drawn->kinds & GP_KIND_BIT(GP_FAULT_LOSS) ? 5007 : 7);
}

/* The user knows the link, the adapter and the cable, and the inventory has the rest. */
static gp_diagnosis diagnosed(const trial *drawn, unsigned parts, uint64_t seed)
{
    char *text;
    size_t bytes;
    FILE *stream = open_memstream(&text, &bytes);
    REQUIRE(stream);
    if (parts & COUNTERS)
        write_counters(stream, drawn, false);
    write_runs(stream, seed, drawn, parts);
    if (parts & INVENTORY)
        write_inventory(stream, drawn);
    if (parts & COUNTERS)
        write_counters(stream, drawn, true);
    fclose(stream);
    gp_import *read = paste_to_change(text);
    free(text);

    gp_settings flags = drawn->described;
    gp_settings_unset(&flags, GP_SET_BENCHMARK);
    gp_settings_unset(&flags, GP_SET_SIZE);
    if (parts & INVENTORY)
        gp_settings_unset(&flags, GP_SET_PCIE);
    gp_import_apply(read, &flags);
    gp_import_use_trained_link(read);
    gp_error error;
    gp_diagnosis diagnosis;
    REQUIRE_OK(gp_diagnose(&(gp_parameter_sources){test_catalogue(), NULL, NULL}, &(gp_settings){0},
                           &read->measurements, &read->findings, &diagnosis, &error));
    return diagnosis;
}

static uint32_t named_kinds(const gp_run_verdict *run)
{
    uint32_t kinds = run->observed.shown_kinds;
    for (size_t i = 0; i < run->cause_count; i++)
        kinds |= GP_KIND_BIT(gp_cause_kind(&run->causes[i], &run->prediction.system));
    return kinds;
}

static void print_miss(const trial *drawn, const gp_run_verdict *run, gp_fault_kind first)
{
    gp_settings hidden = drawn->real;
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (gp_settings_same(&hidden, setting, &drawn->sound.settings, setting))
            gp_settings_unset(&hidden, setting);
    printf("%s, %s: %s hid %s\n", gp_verdict_name(run->verdict),
           first < GP_FAULT_KINDS ? gp_fault_kind_name(first) : "no cause",
           gp_flags_text(test_pool(), &drawn->described), gp_flags_text(test_pool(), &hidden));
}

/* Returns the share of trials in which a true cause comes first. */
static double share_first(uint64_t seed, int faults)
{
    const int trials = trial_count(TRIALS / faults);
    int first = 0, all_named = 0, hidden = 0, hidden_first = 0;
    for (int i = 0; i < trials; i++) {
        const trial drawn = faulty_trial(&seed, faults);
        gp_diagnosis diagnosis = diagnosed(&drawn, USUAL_PASTE, seed);
        gp_fault_kind kind = GP_FAULT_KINDS;
        gp_first_cause_kind(diagnosis.worst, &kind);
        const bool is_first = drawn.kinds & GP_KIND_BIT(kind);
        first += is_first;
        all_named += (named_kinds(diagnosis.worst) & drawn.kinds) == drawn.kinds;
        hidden += !drawn.is_in_inventory;
        hidden_first += !drawn.is_in_inventory && is_first;
        if (!is_first && getenv("TRIALS"))
            print_miss(&drawn, diagnosis.worst, kind);
        gp_diagnosis_free(&diagnosis);
    }
    if (getenv("TRIALS"))
        printf("of %d trials with %d faults: %d first, %d with all named; of the %d that no "
               "inventory shows, %d first\n",
               trials, faults, first, all_named, hidden, hidden_first);
    return (double)first / trials;
}

TEST(pastes_on_trial, one_hidden_fault_comes_first)
{
    const double share = share_first(17, 1);
    CHECK_THAT(share >= 0.9, "only %.0f%%", 100 * share);
}

TEST(pastes_on_trial, one_of_two_hidden_faults_comes_first)
{
    const double share = share_first(18, 2);
    CHECK_THAT(share >= 0.9, "only %.0f%%", 100 * share);
}

TEST(pastes_on_trial, healthy_set_ups_are_seldom_called_faulty)
{
    const int trials = trial_count(HEALTHY_TRIALS);
    uint64_t seed = 19;
    int alarms = 0;
    for (int i = 0; i < trials; i++) {
        const trial drawn = healthy_trial(&seed, FAULTS[below(&seed, GP_COUNT(FAULTS))].needs);
        gp_diagnosis diagnosis = diagnosed(&drawn, USUAL_PASTE, seed);
        alarms += gp_diagnosis_verdict(&diagnosis) != GP_AS_EXPECTED;
        if (gp_diagnosis_verdict(&diagnosis) != GP_AS_EXPECTED && getenv("TRIALS"))
            print_miss(&drawn, diagnosis.worst, GP_FAULT_KINDS);
        gp_diagnosis_free(&diagnosis);
    }
    if (getenv("TRIALS"))
        printf("of %d healthy set-ups: %d called faulty\n", trials, alarms);
    CHECK_THAT(alarms < 0.01 * trials, "%d of %d", alarms, trials);
}

/* The first run is the one that the fault slows by a fifth or more. */
TEST(pastes_on_trial, a_true_observation_never_clears_the_true_cause)
{
    uint64_t seed = 20;
    for (int i = 0; i < trial_count(PROPERTY_TRIALS); i++) {
        const trial drawn = faulty_trial(&seed, 1);
        unsigned parts = 0;
        for (int added = 0, next = below(&seed, 5); added < 5; added++, next = (next + 2) % 5) {
            parts |= 1U << next;
            gp_diagnosis diagnosis = diagnosed(&drawn, parts, seed);
            if (!CHECK_THAT(!(diagnosis.runs->observed.cleared_kinds & drawn.kinds),
                            "trial %d, parts %u", i, parts))
                print_miss(&drawn, diagnosis.runs, GP_FAULT_KINDS);
            gp_diagnosis_free(&diagnosis);
        }
    }
}
