#include "sim/present/json/node_tree.h"

static json_t *link_json(const gp_tree_link *link)
{
    if (link->capacity_bps == 0)
        return json_null();
    return json_pack("{sf ss? sf sf sb}", "capacity_bps", link->capacity_bps, "pcie",
                     link->slot.lanes ? gp_slot_text(link->slot).text : NULL, "load_up",
                     link->load.up, "load_down", link->load.down, "binding", link->binds);
}

static json_t *parts_json(const gp_node_tree *tree, size_t first, size_t after)
{
    static const char *const KINDS[GP_TREE_KINDS] = {"socket",  "memory", "root-port", "switch",
                                                     "adapter", "port",   "gpu"};
    json_t *list = json_array();
    for (size_t i = first; i < after; i = gp_tree_after(tree, i)) {
        const gp_tree_part *part = &tree->parts[i];
        list = gp_json_append(list,
                              json_pack("{ss si sb sb so so}", "kind", KINDS[part->kind], "number",
                                        (int)part->number, "idle", part->is_idle, "holds_buffer",
                                        part->holds_buffer, "link", link_json(&part->link), "parts",
                                        parts_json(tree, i + 1, gp_tree_after(tree, i))));
    }
    return list;
}

json_t *gp_node_trees_json(const gp_node_tree trees[GP_ENDS])
{
    return json_pack("{so so}", "node", parts_json(&trees[GP_NEAR], 0, trees[GP_NEAR].count),
                     "peer_node", parts_json(&trees[GP_PEER], 0, trees[GP_PEER].count));
}
