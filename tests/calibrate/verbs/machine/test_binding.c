/* Choosing NUMA nodes and cores. tests/lab shows that the kernel then follows. */
#include <sched.h>

#include "tests/calibrate/verbs/written_node.h"

#if GP_VERBS
#include "calibrate/verbs/machine/binding.h"

#define CARD(bus, device) XML_ROOT_BUS(bus "-" bus, XML_CARD(bus ":00.0", "15b3:101b", device))

/* Each adapter is named for its NUMA node, and the last has none. */
static const char *const DEVICES[5] = {
    [1] = CARD("20", "1"), [3] = CARD("a0", "3"), [4] = CARD("f0", "x")};

typedef struct binding_case {
    const char *devices; /* a character each */
    gp_binding_request request;
    uint32_t processes;
    const char *cpus, *nodes; /* that the process is confined to, if it is */
} binding_case;

static const gp_binding_request LISTENER = {GP_PEER, -1, -1, false},
                                CLIENT = {GP_NEAR, -1, -1, false}, FAR = {GP_PEER, -1, -1, true};

static gp_status try_case(gp_binding *binding, binding_case given, gp_text *text, gp_error *error)
{
    gp_warnings warnings = {0};
    if (given.cpus)
        hwloc_bitmap_list_sscanf(binding->cpus_before, given.cpus);
    if (given.nodes)
        hwloc_bitmap_list_sscanf(binding->nodes_before, given.nodes);
    for (const char *device = given.devices; *device; device++)
        GP_TRY(gp_binding_add_port(binding, (char[]){*device, '\0'}, &warnings, error));
    unsigned cpus[32];
    GP_TRY(gp_binding_choose_cpus(binding, given.processes, 1, cpus, &warnings, error));
    *text = gp_text_of("%s, nodes", binding->placement == GP_SYS ? "SYS" : "NODE");
    for (size_t i = 0; i < binding->port_count; i++)
        *text = gp_text_of("%s %u", text->text, binding->numa_nodes[i]->os_index);
    for (uint32_t i = 0; i < given.processes; i++)
        *text = gp_text_of("%s%s %u", text->text, i ? "" : ", cpus", cpus[i]);
    for (size_t i = 0; i < warnings.count; i++)
        *text = gp_text_of("%s; %s", text->text, warnings.text[i]);
    return GP_OK;
}

static gp_text choose(binding_case given)
{
    const gp_text sysfs = sysfs_make();
    gp_machine machine = machine_of(&sysfs, DEVICES);
    gp_binding binding;
    gp_text text;
    gp_error error;
    REQUIRE_OK(gp_binding_open(&binding, &machine, &given.request, &error));
    if (try_case(&binding, given, &text, &error) != GP_OK)
        text = gp_text_of("refused: %s", error.message);
    gp_binding_close(&binding);
    gp_machine_close(&machine);
    sysfs_remove(&sysfs);
    return text;
}

#define CHOOSE(names, wanted, ...)                                                                 \
    choose((binding_case){names, wanted, .processes = __VA_ARGS__}).text

TEST(verbs_binding, each_process_has_a_core_near_its_adapter)
{
    CHECK_TEXT(CHOOSE("1", LISTENER, 1), "NODE, nodes 1, cpus 7");
    CHECK_TEXT(CHOOSE("1", CLIENT, 1), "NODE, nodes 1, cpus 5");
    CHECK_TEXT(CHOOSE("13", LISTENER, 4), "NODE, nodes 1 3, cpus 7 15 5 13");
    CHECK_CONTAINS(CHOOSE("x", LISTENER, 1), "NODE, nodes 0, cpus 3; this node does not say");
}

TEST(verbs_binding, whole_cores_are_used_up_before_threads)
{
    CHECK_CONTAINS(CHOOSE("1", LISTENER, 5), "cpus 7 5 3 1 15; NUMA node 1 has too few cores");
    CHECK_CONTAINS(CHOOSE("1", LISTENER, 9), "cpus 7 5 3 1 15 13 11 9 6; ");
    CHECK_CONTAINS(CHOOSE("1", LISTENER, 9), "two threads of one");
    CHECK_CONTAINS(CHOOSE("1", LISTENER, 17), "refused: processes is 17");
}

TEST(verbs_binding, only_the_other_socket_is_far)
{
    CHECK_TEXT(CHOOSE("13", FAR, 2), "SYS, nodes 2 0, cpus 11 3");
    gp_binding_request bound = {GP_PEER, -1, .numa_node = 0};
    CHECK_TEXT(CHOOSE("1", bound, 2), "NODE, nodes 0, cpus 3 1");
    CHECK_CONTAINS(CHOOSE("3", bound, 1), "SYS, nodes 0, cpus 3; NUMA node 0 is not on the socket");
    CHECK_CONTAINS(CHOOSE("13", bound, 1), "which no one placement describes");
    CHECK_CONTAINS(CHOOSE("1", bound, 5), "may use only 4 on its NUMA node");
    bound.numa_node = 4;
    CHECK_CONTAINS(CHOOSE("1", bound, 1), "refused: cannot bind to NUMA node 4");
}

TEST(verbs_binding, memory_follows_what_the_process_is_confined_to)
{
    const gp_binding_request pinned = {GP_PEER, .cpu = 9, .numa_node = -1};
    CHECK_CONTAINS(CHOOSE("1", pinned, 1), "SYS, nodes 2, cpus 9; ");
    CHECK_CONTAINS(CHOOSE("1", pinned, 2), "refused: --cpu names one core");
    CHECK_CONTAINS(CHOOSE("1", LISTENER, 1, .cpus = "13,14"), "SYS, nodes 3, cpus 14; ");
    CHECK_CONTAINS(CHOOSE("1", LISTENER, 1, .nodes = "2"), "SYS, nodes 2, cpus 11; ");
}

TEST(verbs_binding, pinning_is_undone)
{
    cpu_set_t before, now;
    gp_machine machine;
    gp_binding binding;
    unsigned cpu;
    gp_error error;
    REQUIRE(sched_getaffinity(0, sizeof before, &before) == 0);
    REQUIRE_OK(gp_machine_open(&machine, "/sys", NULL, &error));
    REQUIRE_OK(gp_binding_open(&binding, &machine, &LISTENER, &error));
    REQUIRE_OK(gp_binding_add_port(&binding, "absent0", NULL, &error));
    REQUIRE_OK(gp_binding_choose_cpus(&binding, 1, 1, &cpu, NULL, &error));
    REQUIRE_OK(gp_binding_pin(&binding, cpu, &error));
    CHECK(sched_getaffinity(0, sizeof now, &now) == 0 && CPU_COUNT(&now) == 1);
    CHECK_EQUAL(sched_getcpu(), cpu);
    gp_binding_close(&binding);
    gp_machine_close(&machine);
    CHECK(sched_getaffinity(0, sizeof now, &now) == 0 && CPU_EQUAL(&before, &now));
}
#endif
