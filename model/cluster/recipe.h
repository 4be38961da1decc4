/* Fabrics from a recipe, such as "fat-tree:k=16" or "leaf-spine:leaves=8,sites=2". */
#ifndef GP_MODEL_CLUSTER_RECIPE_H
#define GP_MODEL_CLUSTER_RECIPE_H

#include "model/cluster/cluster.h"
#include "model/cluster/sizing.h"

/* Whether the text starts with the name of a shape, or nearly. */
bool gp_cluster_is_recipe(const char *text);

/* Gives a finished cluster, which the caller frees even on failure. Links are left unknown. */
gp_status gp_cluster_generate(const char *text, gp_cluster *cluster, gp_error *error);

/* The same for a sized tree. Its devices are the leaves, the adapters by node and then rail, the
 * spines and the cores; cable n is adapter n's. With long links there are two such sites. */
gp_status gp_cluster_of_tree(const gp_tree_size *tree, gp_cluster *cluster, gp_error *error);

/* The recipe that gives that cluster. */
gp_text gp_tree_recipe(const gp_tree_need *need);

#endif
