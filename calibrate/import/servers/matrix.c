#include "calibrate/import/servers/matrix.h"

#include <ctype.h>
#include <string.h>

#include "model/hardware/specs.h"

/* Devices that are within a distance of one another form a group, which its first one stands for.
 */
typedef struct builder {
    const gp_matrix *matrix;
    gp_hosts *tree;
    gp_warnings *warnings;
    size_t first[GP_SYS][GP_MAX_SERVER_DEVICES];
    uint32_t component[GP_SYS][GP_MAX_SERVER_DEVICES]; /* of each group; 0 until it is made */
    uint32_t card[GP_MAX_SERVER_DEVICES];
} builder;

static bool has_near_adapter(const gp_matrix *matrix, size_t gpu)
{
    for (size_t i = 0; i < matrix->count; i++)
        if (!matrix->devices[i].is_gpu && matrix->cells[gpu][i] <= 1 + GP_NODE)
            return true;
    return false;
}

/* NVLink hides the distance between GPUs. Their adapters show it, or else their cores. */
static bool is_within(const gp_matrix *matrix, size_t a, size_t b, gp_placement most)
{
    const gp_matrix_device *one = &matrix->devices[a], *other = &matrix->devices[b];
    if (!one->has_row || matrix->cells[a][b] != GP_CELL_UNKNOWN)
        return one->has_row && matrix->cells[a][b] <= 1 + most;
    return most == GP_NODE && strcmp(one->cores.text, other->cores.text) == 0 &&
           !has_near_adapter(matrix, a) && !has_near_adapter(matrix, b);
}

static void form_groups(const gp_matrix *matrix, gp_placement most, size_t *first)
{
    for (size_t i = 0; i < matrix->count; i++)
        first[i] = i;
    for (size_t a = 0; a < matrix->count; a++) {
        for (size_t b = 0; b < matrix->count; b++) {
            if (first[a] == first[b] || !is_within(matrix, a, b, most))
                continue;
            const size_t kept = first[a] < first[b] ? first[a] : first[b];
            const size_t merged = first[a] + first[b] - kept;
            for (size_t i = 0; i < matrix->count; i++)
                first[i] = first[i] == merged ? kept : first[i];
        }
    }
}

/* How many GPUs, or how many adapters' ports, of a device's group stand before `end`. */
static size_t count_in_group(const builder *state, gp_placement level, size_t device, bool is_gpu,
                             size_t end)
{
    size_t count = 0;
    for (size_t i = 0; i < end; i++)
        count += state->first[level][i] == state->first[level][device] &&
                 state->matrix->devices[i].is_gpu == is_gpu;
    return count;
}

static size_t group_size(const builder *state, gp_placement level, size_t device)
{
    return count_in_group(state, level, device, true, state->matrix->count) +
           count_in_group(state, level, device, false, state->matrix->count);
}

/* Names such as rocep4s0f0 and rocep4s0f1 are of one card. */
static bool is_later_function(const char *name)
{
    const size_t length = strlen(name);
    return length > 3 && isdigit((unsigned char)name[length - 3]) && name[length - 2] == 'f' &&
           name[length - 1] != '0';
}

/* PIX is printed both for two ports of a card and for two cards under a switch. A switch is taken
 * to have no more cards than GPUs. */
static bool starts_card(const builder *state, size_t device)
{
    const gp_matrix *matrix = state->matrix;
    const size_t place = count_in_group(state, GP_PIX, device, false, device);
    const size_t ports = count_in_group(state, GP_PIX, device, false, matrix->count);
    const size_t gpus = count_in_group(state, GP_PIX, device, true, matrix->count);
    if (!place || !gpus || is_later_function(matrix->devices[device].name.text))
        return !place;
    gp_warn(state->warnings,
            "nvidia-smi does not show whether NICs that are PIX apart are cards or ports of one; "
            "%s, and hwloc's XML would tell",
            ports > gpus ? "each GPU is taken to have one card" : "they are taken to be cards");
    return place * gpus / ports != (place - 1) * gpus / ports;
}

/* Moves `at` to the component of a device's group. A switch is a port above it, and its own. */
static gp_status enter_group(builder *state, gp_placement level, size_t device, uint32_t *at,
                             gp_error *error)
{
    uint32_t *known = &state->component[level][state->first[level][device]];
    if (!*known && level <= GP_PXB) {
        GP_TRY(gp_draft_add_bridge(state->tree, at, error));
        GP_TRY(gp_draft_add_bridge(state->tree, at, error));
    } else if (!*known) {
        GP_TRY(gp_hosts_add(state->tree,
                            level == GP_NODE ? GP_COMPONENT_NUMA_NODE : GP_COMPONENT_ROOT_BUS, "",
                            at, error));
    }
    *at = *known = *known ? *known : *at;
    return GP_OK;
}

static gp_status add_device(builder *state, size_t device, uint32_t *at, gp_error *error)
{
    const gp_matrix_device *own = &state->matrix->devices[device];
    const size_t count = state->matrix->count;
    const bool is_nested = group_size(state, GP_PXB, device) > group_size(state, GP_PIX, device);
    const bool has_both =
        count_in_group(state, GP_PIX, device, true, count) && group_size(state, GP_PIX, device) > 1;
    GP_TRY(enter_group(state, GP_NODE, device, at, error));
    GP_TRY(enter_group(state, GP_PHB, device, at, error));
    if (is_nested)
        GP_TRY(enter_group(state, GP_PXB, device, at, error));
    if (is_nested || has_both)
        GP_TRY(enter_group(state, GP_PIX, device, at, error));
    GP_TRY(gp_draft_add_bridge(state->tree, at, error));
    return gp_hosts_add(state->tree, own->is_gpu ? GP_COMPONENT_GPU : GP_COMPONENT_CARD,
                        own->label.text, at, error);
}

gp_status gp_matrix_build(const gp_matrix *matrix, gp_hosts *tree, gp_warnings *warnings,
                          gp_error *error)
{
    builder state = {.matrix = matrix, .tree = tree, .warnings = warnings};
    for (gp_placement level = GP_PIX; level < GP_SYS; level++)
        form_groups(matrix, level, state.first[level]);
    for (size_t i = 0; i < matrix->count; i++) {
        const gp_matrix_device *device = &matrix->devices[i];
        uint32_t at = 0, *card = &state.card[state.first[GP_PIX][i]];
        if (device->is_gpu || starts_card(&state, i))
            GP_TRY(add_device(&state, i, &at, error));
        if (device->is_gpu)
            continue;
        at = *card = at ? at : *card;
        GP_TRY(gp_hosts_add(tree, GP_COMPONENT_PORT,
                            *device->name.text ? device->name.text : device->label.text, &at,
                            error));
    }
    return GP_OK;
}
