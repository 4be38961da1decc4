/* The readers of topologies, cables and flows, and the routing of what they accept. An input is a
 * topology's text or a recipe; then, each after a form feed, a table of cables and one of flows. */
#include <string.h>

#include "calibrate/import/topology/read.h"
#include "model/cluster/link_health.h"
#include "model/cluster/patterns.h"
#include "model/cluster/recipe.h"
#include "model/routing/routing.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_ROUTED_CABLES = 400 }; /* a short recipe can make a fabric that takes seconds */

typedef struct part {
    const char *text;
    size_t size;
} part;

static part cut_part(part *rest)
{
    const char *end = memchr(rest->text, '\f', rest->size);
    const part first = {rest->text, end ? (size_t)(end - rest->text) : rest->size};
    const size_t taken = first.size + (end != NULL);
    *rest = (part){rest->text + taken, rest->size - taken};
    return first;
}

static gp_lines *open_part(part file)
{
    gp_lines *lines;
    MUST(gp_lines_open(fuzz_file(file.text, file.size).text, &lines, NULL) == GP_OK);
    return lines;
}

static bool read_topology(part file, gp_cluster *cluster)
{
    const gp_text recipe = gp_text_of("%.*s", (int)file.size, file.text);
    if (!memchr(file.text, '\n', file.size) && gp_cluster_is_recipe(recipe.text))
        return gp_cluster_generate(recipe.text, cluster, NULL) == GP_OK;
    gp_lines *lines = open_part(file);
    const bool is_read = gp_topology_read(lines, cluster, NULL, NULL) == GP_OK;
    gp_lines_close(lines);
    return is_read;
}

/* A route is a chain of cables from the one adapter to the other, through switches only. */
static void check_route(const gp_cluster *cluster, gp_port_list route, gp_port_id from,
                        gp_port_id to)
{
    if (route.count == 0)
        return;
    MUST(route.ids[0] == from && (route.ids[route.count - 1] ^ 1) == to);
    for (size_t i = 1; i < route.count; i++) {
        const gp_device *device = gp_port_device(cluster, route.ids[i]);
        MUST(device->is_switch && device == gp_port_device(cluster, route.ids[i - 1] ^ 1));
    }
}

static void route_flows(const gp_cluster *cluster, const gp_flows *flows)
{
    gp_routes routes;
    const bool is_routed = gp_routes_find(cluster, flows, GP_ADAPTIVE, &routes, NULL) == GP_OK;
    for (size_t i = 0; is_routed && i < flows->count; i++) {
        const gp_flow flow = flows->items[i];
        check_route(cluster, gp_route(&routes, i, false), flow.from, flow.to);
        check_route(cluster, gp_route(&routes, i, true), flow.to, flow.from);
        MUST(!gp_route(&routes, i, false).count == !gp_route(&routes, i, true).count);
    }
    gp_routes_free(&routes);
}

static void use_topology(gp_cluster *cluster, part rest)
{
    gp_lines *lines = open_part(cut_part(&rest));
    (void)gp_cables_read(lines, cluster, NULL, NULL);
    gp_lines_close(lines);
    gp_slow_links slow;
    MUST(gp_cluster_find_slow_links(cluster, &slow, NULL) == GP_OK);
    free(slow.items);

    gp_flows flows = {0};
    const gp_flow_recipe recipe = {GP_FLOWS_PERMUTATION, .uses_all_ports = true};
    MUST(gp_flows_generate(&flows, cluster, &recipe, NULL) == GP_OK);
    lines = open_part(rest);
    (void)gp_flows_read(lines, cluster, &flows, NULL, NULL);
    gp_lines_close(lines);
    if (flows.count > 0)
        route_flows(cluster, &flows);
    gp_flows_free(&flows);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    part rest = {(const char *)data, size};
    gp_cluster cluster = {0};
    if (size > 0 && read_topology(cut_part(&rest), &cluster) &&
        cluster.cable_count <= MOST_ROUTED_CABLES)
        use_topology(&cluster, rest);
    gp_cluster_free(&cluster);
    return 0;
}
