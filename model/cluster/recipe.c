#include "model/cluster/recipe.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/names.h"
#include "model/cluster/build.h"

typedef enum shape { STAR, LEAF_SPINE, FAT_TREE, RAIL_TREE, SHAPES } shape;
static const char *const SHAPE_NAMES[SHAPES] = {"star", "leaf-spine", "fat-tree", "rail-tree"};

typedef enum key {
    K,
    HOSTS,
    LEAVES,
    HOSTS_PER_LEAF,
    SPINES,
    NODES,
    RAILS,
    PORTS,
    OVERSUBSCRIPTION,
    SITES,
    LONG_LINKS,
    DISTANCE,
    KEYS,
} key;

#define ANY_SHAPE ((1 << SHAPES) - 1)

/* A fallback of 0 is worked out from the others. */
static const struct {
    const char *name;
    unsigned shapes;
    gp_dimension dimension;
    double minimum, maximum, fallback;
} KEY_ROWS[KEYS] = {
    [K] = {"k", 1 << FAT_TREE, GP_WHOLE, 2, 50, 4},
    [HOSTS] = {"hosts", 1 << STAR, GP_WHOLE, 1, 512, 2},
    [LEAVES] = {"leaves", 1 << LEAF_SPINE, GP_WHOLE, 1, 512, 4},
    [HOSTS_PER_LEAF] = {"hosts-per-leaf", 1 << LEAF_SPINE, GP_WHOLE, 1, 256, 16},
    [SPINES] = {"spines", 1 << LEAF_SPINE, GP_WHOLE, 1, 256, 0},
    [NODES] = {"nodes", 1 << RAIL_TREE, GP_WHOLE, 1, GP_MAX_ADAPTERS, 32},
    [RAILS] = {"rails", 1 << RAIL_TREE, GP_WHOLE, 1, 256, 8},
    [PORTS] = {"ports", 1 << RAIL_TREE, GP_WHOLE, 2, GP_MAX_PORT_NUMBER, 64},
    [OVERSUBSCRIPTION] = {"oversubscription", 1 << LEAF_SPINE | 1 << RAIL_TREE, GP_NUMBER, 0.5, 256,
                          0},
    [SITES] = {"sites", ANY_SHAPE, GP_WHOLE, 1, 2, 1},
    [LONG_LINKS] = {"long-links", ANY_SHAPE, GP_WHOLE, 1, 256, 2},
    [DISTANCE] = {"distance", ANY_SHAPE, GP_METRES, 0, 4e7, 0},
};

typedef struct recipe {
    shape shape;
    double value[KEYS];
    bool is_given[KEYS];
    gp_tree_size tree; /* of a rail-tree */
} recipe;

/* The switches that links between sites start from. */
typedef struct switch_row {
    uint32_t first, count;
} switch_row;

typedef struct builder {
    gp_cluster *cluster;
    uint16_t *ports_used; /* per device */
    const char *site;     /* starts the names of switches */
} builder;

bool gp_cluster_is_recipe(const char *text)
{
    const gp_text name = gp_text_of("%.*s", (int)strcspn(text, ":"), text);
    gp_nearest nearest = gp_nearest_start(name.text);
    for (shape candidate = 0; candidate < SHAPES; candidate++)
        gp_nearest_offer(&nearest, SHAPE_NAMES[candidate]);
    return gp_nearest_is_slip(&nearest) || (strchr(text, ':') && strchr(text, '='));
}

static gp_status refuse_key(shape of, const char *name, gp_error *error)
{
    gp_text list = {""};
    for (key row = 0; row < KEYS; row++)
        if (KEY_ROWS[row].shapes & 1U << of)
            list = gp_text_of("%s%s%s", list.text, *list.text ? ", " : "", KEY_ROWS[row].name);
    return GP_REFUSE(error, "'%.64s' is not understood; %s takes NAME=VALUE for %s", name,
                     SHAPE_NAMES[of], list.text);
}

static gp_status parse_item(char *item, recipe *parsed, gp_error *error)
{
    char *text = item;
    const char *name = strsep(&text, "=");
    key row = 0;
    while (row < KEYS && !gp_same_name(name, KEY_ROWS[row].name))
        row++;
    if (!text || row == KEYS || !(KEY_ROWS[row].shapes & 1U << parsed->shape))
        return refuse_key(parsed->shape, name, error);

    char *per = row == OVERSUBSCRIPTION ? strchr(text, ':') : NULL;
    const gp_dimension dimension = KEY_ROWS[row].dimension;
    double value = 0, divisor = 1;
    if (per)
        *per++ = '\0';
    if (gp_quantity_parse(text, dimension, &value, error) != GP_OK ||
        (per && gp_quantity_parse(per, dimension, &divisor, error) != GP_OK)) {
        gp_error_locate(error, "%s", KEY_ROWS[row].name);
        return GP_INVALID;
    }
    value = divisor > 0 ? value / divisor : -1;
    if (value < KEY_ROWS[row].minimum || value > KEY_ROWS[row].maximum)
        return GP_REFUSE(error, "%s must be from %s to %s", KEY_ROWS[row].name,
                         gp_quantity_exact(KEY_ROWS[row].minimum, dimension).text,
                         gp_quantity_exact(KEY_ROWS[row].maximum, dimension).text);
    parsed->value[row] = value;
    parsed->is_given[row] = true;
    return GP_OK;
}

/* Each leaf has one uplink to each spine, unless both spines and oversubscription are given. */
static gp_status settle_uplinks(recipe *parsed, gp_error *error)
{
    double *value = parsed->value;
    const double hosts = value[HOSTS_PER_LEAF];
    if (!parsed->is_given[OVERSUBSCRIPTION])
        value[OVERSUBSCRIPTION] = parsed->is_given[SPINES] ? hosts / value[SPINES] : 1;
    const double exact = hosts / value[OVERSUBSCRIPTION], uplinks = round(exact);
    if (fabs(exact - uplinks) > 1e-6 || uplinks < 1)
        return GP_REFUSE(error,
                         "%g hosts per leaf at %g:1 need %.3g uplinks, which is not a whole "
                         "number; change hosts-per-leaf or oversubscription",
                         hosts, value[OVERSUBSCRIPTION], exact);
    if (!parsed->is_given[SPINES])
        value[SPINES] = uplinks;
    if (fmod(uplinks, value[SPINES]) != 0)
        return GP_REFUSE(error, "a leaf's %g uplinks do not divide among %g spines", uplinks,
                         value[SPINES]);
    return GP_OK;
}

static gp_status settle_tree(recipe *parsed, gp_error *error)
{
    const double *value = parsed->value;
    const gp_tree_need need = {(uint32_t)value[NODES], (uint32_t)value[RAILS],
                               (uint32_t)value[PORTS],
                               parsed->is_given[OVERSUBSCRIPTION] ? value[OVERSUBSCRIPTION] : 1,
                               value[SITES] == 2 ? (uint32_t)value[LONG_LINKS] : 0};
    return gp_size_tree(need, &parsed->tree, error);
}

static gp_status parse_recipe(const char *text, recipe *parsed, gp_error *error)
{
    gp_text copy = gp_text_of("%s", text);
    if (strlen(text) >= sizeof copy.text)
        return GP_REFUSE(error, "the recipe is longer than %zu characters", sizeof copy.text - 1);
    char *rest = copy.text;
    const char *name = strsep(&rest, ":");
    *parsed = (recipe){0};
    while (parsed->shape < SHAPES && !gp_same_name(name, SHAPE_NAMES[parsed->shape]))
        parsed->shape++;
    if (parsed->shape == SHAPES)
        return GP_REFUSE(
            error, "no such file or shape; the shapes are fat-tree, leaf-spine, rail-tree, star");
    for (key row = 0; row < KEYS; row++)
        parsed->value[row] = KEY_ROWS[row].fallback;
    for (char *item; (item = strsep(&rest, ","));)
        if (*gp_trim(item))
            GP_TRY(parse_item(item, parsed, error));

    if (parsed->is_given[LONG_LINKS] || parsed->is_given[DISTANCE]) {
        if (parsed->is_given[SITES] && parsed->value[SITES] == 1)
            return GP_REFUSE(error, "long-links and distance need sites=2");
        parsed->value[SITES] = 2;
    }
    if (fmod(parsed->value[K], 2) != 0)
        return GP_REFUSE(error, "k is the number of ports of each switch, and must be even");
    if (parsed->shape == RAIL_TREE)
        return settle_tree(parsed, error);
    return parsed->shape == LEAF_SPINE ? settle_uplinks(parsed, error) : GP_OK;
}

static gp_status join(builder *build, uint32_t a, uint32_t b, gp_error *error)
{
    if (build->ports_used[a] == GP_MAX_PORT_NUMBER || build->ports_used[b] == GP_MAX_PORT_NUMBER)
        return GP_REFUSE(error, "a switch would need more than %d ports", GP_MAX_PORT_NUMBER);
    const gp_cable cable = {
        .ends = {{a, ++build->ports_used[a], 0}, {b, ++build->ports_used[b], 0}}};
    return gp_cluster_add_cable(build->cluster, &cable, error);
}

static gp_status add_row(builder *build, const char *role, uint32_t count, uint32_t hosts_each,
                         switch_row *row, gp_error *error)
{
    gp_cluster *cluster = build->cluster;
    *row = (switch_row){(uint32_t)cluster->device_count, count};
    for (uint32_t i = 0; i < count; i++)
        GP_TRY(
            gp_cluster_add_switch(cluster, gp_text_of("%s%s%u", build->site, role, i).text, error));
    for (uint32_t i = 0; i < count * hosts_each; i++) {
        const uint32_t host = (uint32_t)cluster->device_count;
        GP_TRY(gp_cluster_add_adapter(cluster, gp_text_of("host%zu", cluster->adapter_count).text,
                                      GP_NO_INDEX, error));
        GP_TRY(join(build, host, row->first + i / hosts_each, error));
    }
    return GP_OK;
}

static gp_status add_leaf_spine(builder *build, const double *value, switch_row *spines,
                                gp_error *error)
{
    const uint32_t uplinks = (uint32_t)round(value[HOSTS_PER_LEAF] / value[OVERSUBSCRIPTION]);
    switch_row leaves;
    GP_TRY(add_row(build, "leaf", (uint32_t)value[LEAVES], (uint32_t)value[HOSTS_PER_LEAF], &leaves,
                   error));
    GP_TRY(add_row(build, "spine", (uint32_t)value[SPINES], 0, spines, error));
    for (uint32_t leaf = 0; leaf < leaves.count; leaf++)
        for (uint32_t i = 0; i < uplinks; i++)
            GP_TRY(join(build, leaves.first + leaf, spines->first + i % spines->count, error));
    return GP_OK;
}

/* Three levels of k-port switches: k pods of k/2 leaves and k/2 spines, under (k/2)² cores. */
static gp_status add_fat_tree(builder *build, uint32_t k, switch_row *cores, gp_error *error)
{
    const uint32_t half = k / 2;
    switch_row leaves, spines;
    GP_TRY(add_row(build, "leaf", k * half, half, &leaves, error));
    GP_TRY(add_row(build, "spine", k * half, 0, &spines, error));
    GP_TRY(add_row(build, "core", half * half, 0, cores, error));
    for (uint32_t leaf = 0; leaf < leaves.count; leaf++)
        for (uint32_t i = 0; i < half; i++)
            GP_TRY(join(build, leaves.first + leaf, spines.first + leaf / half * half + i, error));
    /* Neighbouring cores hang from different spines, so that a few long links do too. */
    for (uint32_t spine = 0; spine < spines.count; spine++)
        for (uint32_t i = 0; i < half; i++)
            GP_TRY(
                join(build, spines.first + spine, cores->first + i * half + spine % half, error));
    return GP_OK;
}

static gp_status add_nodes(builder *build, const gp_tree_size *tree, switch_row leaves,
                           gp_error *error)
{
    gp_cluster *cluster = build->cluster;
    const uint32_t rails = tree->need.rails;
    for (uint32_t i = 0; i < tree->host_cables; i++) {
        const uint32_t adapter = (uint32_t)cluster->device_count;
        const gp_text host = gp_text_of("host%zu", cluster->adapter_count / rails);
        const gp_text name = rails == 1 ? host : gp_text_of("%s rail%u", host.text, i % rails);
        GP_TRY(gp_cluster_add_adapter(cluster, name.text, GP_NO_INDEX, error));
        GP_TRY(join(build, adapter, leaves.first + gp_tree_leaf_of(tree, i / rails, i % rails),
                    error));
    }
    return GP_OK;
}

static gp_status add_rail_tree(builder *build, const gp_tree_size *tree, switch_row *top,
                               gp_error *error)
{
    const uint32_t per_pod = tree->spines_per_pod;
    switch_row leaves, spines, cores;
    GP_TRY(add_row(build, "leaf", tree->leaves, 0, &leaves, error));
    GP_TRY(add_nodes(build, tree, leaves, error));
    GP_TRY(add_row(build, "spine", tree->spines, 0, &spines, error));
    GP_TRY(add_row(build, "core", tree->cores, 0, &cores, error));
    for (uint32_t leaf = 0; leaf < leaves.count; leaf++)
        for (uint32_t i = 0; i < tree->up_ports; i++)
            GP_TRY(join(build, leaves.first + leaf,
                        spines.first + leaf / tree->leaves_per_pod * per_pod + i % per_pod, error));
    for (uint32_t spine = 0; spine < spines.count; spine++)
        for (uint32_t i = 0; i < tree->spine_up_ports; i++)
            GP_TRY(join(build, spines.first + spine,
                        cores.first + i % tree->cores_per_spine * per_pod + spine % per_pod,
                        error));
    *top = cores.count ? cores : spines.count ? spines : leaves;
    return GP_OK;
}

static gp_status add_site(builder *build, const recipe *parsed, switch_row *top, gp_error *error)
{
    if (parsed->shape == RAIL_TREE)
        return add_rail_tree(build, &parsed->tree, top, error);
    if (parsed->shape == FAT_TREE)
        return add_fat_tree(build, (uint32_t)parsed->value[K], top, error);
    if (parsed->shape == LEAF_SPINE)
        return add_leaf_spine(build, parsed->value, top, error);
    return add_row(build, "switch", 1, (uint32_t)parsed->value[HOSTS], top, error);
}

static gp_status add_sites(builder *build, const recipe *parsed, gp_error *error)
{
    switch_row tops[2];
    if (parsed->value[SITES] == 1)
        return add_site(build, parsed, &tops[0], error);
    for (int site = 0; site < 2; site++) {
        build->site = site == 0 ? "a-" : "b-";
        GP_TRY(add_site(build, parsed, &tops[site], error));
    }
    for (uint32_t i = 0; i < parsed->value[LONG_LINKS]; i++) {
        const uint32_t offset = i % tops[0].count;
        GP_TRY(join(build, tops[0].first + offset, tops[1].first + offset, error));
        gp_cable *cable = &build->cluster->cables[build->cluster->cable_count - 1];
        cable->joins_sites = true;
        cable->has_length = parsed->is_given[DISTANCE];
        cable->length_m = parsed->value[DISTANCE];
    }
    return GP_OK;
}

static gp_status build_cluster(const recipe *parsed, gp_cluster *cluster, gp_error *error)
{
    *cluster = (gp_cluster){.is_generated = true};
    builder build = {cluster, calloc(GP_MAX_ADAPTERS + GP_MAX_SWITCHES, sizeof(uint16_t)), ""};
    if (!build.ports_used)
        return GP_NO_MEMORY(error);
    const gp_status status = add_sites(&build, parsed, error);
    free(build.ports_used);
    return status == GP_OK ? gp_cluster_finish(cluster, error) : status;
}

gp_status gp_cluster_generate(const char *text, gp_cluster *cluster, gp_error *error)
{
    *cluster = (gp_cluster){0};
    recipe parsed;
    gp_status status = parse_recipe(text, &parsed, error);
    if (status == GP_OK)
        status = build_cluster(&parsed, cluster, error);
    if (status != GP_OK)
        gp_error_locate(error, "%.100s", text);
    return status;
}

gp_status gp_cluster_of_tree(const gp_tree_size *tree, gp_cluster *cluster, gp_error *error)
{
    const uint32_t long_links = tree->need.long_links;
    const recipe chosen = {
        RAIL_TREE, {[SITES] = long_links ? 2 : 1, [LONG_LINKS] = long_links}, .tree = *tree};
    return build_cluster(&chosen, cluster, error);
}

gp_text gp_tree_recipe(const gp_tree_need *need)
{
    const gp_text sites = gp_text_of(",sites=2,long-links=%u", need->long_links);
    return gp_text_of("%s:nodes=%u,rails=%u,ports=%u,oversubscription=%s%s", SHAPE_NAMES[RAIL_TREE],
                      need->nodes, need->rails, need->switch_ports,
                      gp_quantity_exact(need->oversubscription, GP_NUMBER).text,
                      need->long_links ? sites.text : "");
}
