/* Reads catalogue files: sections such as [hca connectx-3], with lines `key = value | mark`. */
#include "model/catalogue/catalogue_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/array.h"
#include "model/base/embedded.h"
#include "model/base/names.h"
#include "model/hardware/link.h"
#include "model/io/ini_file.h"

#define BUILT_IN_FOLDER "data/catalogue/"
#define FITTED_FILE "data/fitted.ini"
#define ROOT_FAMILY "generic"
#define HIGHEST_PRICE 1e12

typedef struct reading {
    gp_catalogue *catalogue;
    bool is_users;
    gp_text section;
    int part;          /* the index of that section's part, or -1 */
    bool may_mean_new; /* the section names a built-in part that came later */
} reading;

static int index_of(const gp_catalogue *catalogue, gp_part_kind kind, const char *name)
{
    const gp_part *part = NULL;
    if (gp_catalogue_find(catalogue, kind, name, &part, NULL) != GP_OK)
        return -1;
    return (int)(part - catalogue->parts);
}

static gp_status add_part(reading *state, gp_part_kind kind, const char *name, gp_error *error)
{
    gp_catalogue *catalogue = state->catalogue;
    if (catalogue->count == GP_MAX_PARTS)
        return GP_REFUSE(error, "a catalogue holds at most %d entries", GP_MAX_PARTS);
    const int root = index_of(catalogue, kind, ROOT_FAMILY);
    GP_TRY(GP_ARRAY_GROW(catalogue->parts, catalogue->count, catalogue->capacity, error));
    gp_part *part = &catalogue->parts[catalogue->count];
    *part = (gp_part){
        .kind = kind, .parent = root, .is_users = state->is_users, .is_sold = state->is_users};
    snprintf(part->name, sizeof part->name, "%s", name);
    state->part = (int)catalogue->count++;
    return GP_OK;
}

/* Whether a stored catalogue, by this name, may have meant a new part of its own. */
static bool came_later(const gp_part *part)
{
    static const char FIRST_PARTS[] =
        " generic infinihost-iii mlx4 connectx truescale truescale-ddr connectx-2 truescale-qdr "
        "connectx-3 connect-ib connectx-4-lx connectx-4 connectx-5 connectx-6-lx connectx-6 "
        "connectx-6-dx connectx-7 connectx-8 typical-gen1 intel-5000 typical-gen2 intel-5520 "
        "typical-gen3 xeon-e5 typical-gen4 typical-gen5 typical-gen6 infiniscale-iii "
        "infiniscale-iv switchx switch-ib quantum quantum-2 quantum-3 spectrum extender ";
    return part->kind <= GP_PART_SWITCH && !part->is_users &&
           !strstr(FIRST_PARTS, gp_text_of(" %s ", part->name).text);
}

/* The user's part takes the built-in one's name, and is like it unless it says otherwise. */
static gp_status take_over_name(reading *state, gp_error *error)
{
    const int index = state->part;
    const gp_part built_in = state->catalogue->parts[index];
    GP_TRY(add_part(state, built_in.kind, built_in.name, error));
    gp_part *part = &state->catalogue->parts[state->part],
            *hidden = &state->catalogue->parts[index];
    part->parent = index;
    part->has_price = built_in.has_price;
    part->price = built_in.price;
    state->may_mean_new = false;
    memcpy(part->description, built_in.description, sizeof part->description);
    memcpy(part->typical_for, built_in.typical_for, sizeof part->typical_for);
    memcpy(part->sold_from, built_in.sold_from, sizeof part->sold_from);
    memcpy(part->pci_ids, built_in.pci_ids, sizeof part->pci_ids);
    snprintf(hidden->name, sizeof hidden->name, "built-in %.38s", built_in.name);
    hidden->is_family = true;
    *hidden->typical_for = *hidden->pci_ids = '\0';
    return GP_OK;
}

static gp_status take_slowest_models(gp_part *part, const char *value, gp_error *error)
{
    gp_text list = gp_text_of("%s", value);
    char *rest = list.text;
    for (char *name; (name = strsep(&rest, ","));) {
        gp_link link;
        GP_TRY(gp_link_parse(gp_trim(name), &link, error));
        part->sold_from[link.speed == GP_ETHERNET] = link;
    }
    return GP_OK;
}

static gp_status enter_section(reading *state, const char *section, gp_error *error)
{
    gp_text copy = state->section = gp_text_of("%s", section);
    char *name = copy.text;
    const char *word = strsep(&name, " \t:.");
    name = name ? gp_trim(name) : NULL;
    for (gp_part_kind kind = 0; name && *name && kind < GP_PART_KINDS; kind++) {
        if (!gp_same_name(gp_same_name(word, "adapter") ? "hca" : word, gp_part_kind_name(kind)))
            continue;
        state->part = index_of(state->catalogue, kind, name);
        state->may_mean_new = state->part >= 0 && state->is_users &&
                              came_later(&state->catalogue->parts[state->part]);
        return state->part < 0 ? add_part(state, kind, name, error) : GP_OK;
    }
    return GP_REFUSE(error, "keys belong in a section such as [hca my-card], [host my-cpu], "
                            "[switch my-switch], [server my-server] or [gpu my-gpu]");
}

static gp_status take_parent(gp_catalogue *catalogue, gp_part *part, const char *name,
                             gp_error *error)
{
    const gp_part *parent = NULL;
    GP_TRY(gp_catalogue_find(catalogue, part->kind, name, &parent, error));
    if (parent >= part) /* which also rules out a cycle */
        return GP_REFUSE(error, "like: '%s' must be defined before '%s'", name, part->name);
    part->parent = (int)(parent - catalogue->parts);
    return GP_OK;
}

static bool belongs_to(gp_part_kind kind, gp_setting setting)
{
    const gp_setting_group group = gp_setting_describe(setting)->group;
    if (setting >= GP_SET_PEER)
        return false;
    switch (kind) {
    case GP_PART_HCA:
        return group == GP_OF_ADAPTER || setting == GP_SET_PCIE || setting == GP_SET_MTU ||
               setting == GP_SET_MRRS;
    case GP_PART_HOST:
        return group == GP_OF_HOST || setting == GP_SET_PCIE || setting == GP_SET_MPS ||
               setting == GP_SET_MRRS || setting == GP_SET_SERVER;
    case GP_PART_SWITCH:
        return group == GP_OF_SWITCH || setting == GP_SET_VLS || setting == GP_SET_CREDIT_LIMIT ||
               setting == GP_SET_PFC_HEADROOM || setting == GP_SET_ROUTING;
    case GP_PART_CABLE:
        return setting == GP_SET_CABLE || setting == GP_SET_MEDIUM || setting == GP_SET_SWITCHES;
    case GP_PART_SERVER:
        return group == GP_OF_SERVER || setting == GP_SET_HCA || setting == GP_SET_HOST ||
               setting == GP_SET_GPU || setting == GP_SET_LINK || setting == GP_SET_PCIE ||
               setting == GP_SET_PCIE_LINKS || setting == GP_SET_SOCKETS || setting == GP_SET_ACS ||
               setting == GP_SET_SWITCHES;
    case GP_PART_GPU:
        return group == GP_OF_GPU || setting == GP_SET_SERVER;
    default:
        return group == GP_OF_LINK || setting == GP_SET_FEC;
    }
}

/* In [hca …], `pcie` is short for `hca-pcie`, and `usual-pcie` is the plain setting. */
static gp_status find_key(gp_part_kind kind, const char *key, gp_setting *setting, gp_error *error)
{
    const char *kind_name = gp_part_kind_name(kind);
    if (kind == GP_PART_CABLE && gp_same_name(key, "reach"))
        key = "cable";
    const size_t usual = strncasecmp(key, "usual", 5) == 0 ? 5 : 0;
    if (usual || gp_setting_find(gp_text_of("%s-%s", kind_name, key).text, setting, NULL) != GP_OK)
        GP_TRY(gp_setting_find(key + usual, setting, error));
    if (kind == GP_PART_HCA && *setting == GP_SET_VLS)
        *setting = GP_SET_HCA_VLS;
    if (!belongs_to(kind, *setting))
        return GP_REFUSE(error, "'%s' does not describe a %s", key, kind_name);
    return GP_OK;
}

static gp_status parse_mark(const char *text, gp_mark *mark, gp_error *error)
{
    for (*mark = GP_SPECIFIED; *mark <= GP_GUESSED; (*mark)++)
        if (gp_same_name(text, gp_mark_name(*mark)))
            return GP_OK;
    return GP_REFUSE(error, "after '|' write specified, fitted or guessed, not '%s'", text);
}

static gp_status take_constant(gp_part *part, const gp_ini_entry *entry, gp_error *error)
{
    gp_text copy = gp_text_of("%s", entry->value);
    char *mark_text = copy.text;
    char *value = gp_trim(strsep(&mark_text, "|"));
    gp_mark mark = GP_UNMARKED;
    if (mark_text)
        GP_TRY(parse_mark(gp_trim(mark_text), &mark, error));

    gp_setting setting;
    GP_TRY(find_key(part->kind, entry->key, &setting, error));
    gp_link link;
    if ((setting == GP_SET_HCA_LINK || setting == GP_SET_SWITCH_LINK) &&
        gp_link_parse(value, &link, NULL) == GP_OK && link.speed == GP_ETHERNET)
        setting = setting == GP_SET_HCA_LINK ? GP_SET_HCA_ETHERNET : GP_SET_SWITCH_ETHERNET;
    GP_TRY(gp_settings_parse(&part->own, setting, value, GP_FROM_CATALOGUE, error));
    part->own.mark[setting] = (uint8_t)mark;
    return GP_OK;
}

static gp_status take_text(char field[GP_PART_TEXT_BYTES], const char *value)
{
    snprintf(field, GP_PART_TEXT_BYTES, "%s", value);
    return GP_OK;
}

static gp_status take_yes_no(bool *field, const gp_ini_entry *entry, gp_error *error)
{
    const gp_status status = gp_yes_no_parse(entry->value, field, error);
    if (status != GP_OK)
        gp_error_locate(error, "%s", entry->key);
    return status;
}

static gp_status take_price(gp_part *part, const char *text, gp_error *error)
{
    if (part->kind != GP_PART_HCA && part->kind != GP_PART_SWITCH && part->kind != GP_PART_CABLE)
        return GP_REFUSE(error, "only switches, adapters and cables have a price");
    if (gp_quantity_parse(text, GP_NUMBER, &part->price, NULL) != GP_OK || part->price < 0 ||
        part->price > HIGHEST_PRICE)
        return GP_REFUSE(error,
                         "price: write a plain number up to %g, such as 24500 or 89.50, with no "
                         "currency or thousands mark, not '%.60s'",
                         HIGHEST_PRICE, text);
    part->has_price = true;
    return GP_OK;
}

static gp_status take_entry(void *context, const gp_ini_entry *entry, gp_error *error)
{
    reading *state = context;
    if (gp_same_name(entry->key, "format"))
        return gp_format_check(entry->value, GP_CATALOGUE_FORMAT, error);
    if (state->part < 0 || strcmp(entry->section, state->section.text) != 0)
        GP_TRY(enter_section(state, entry->section, error));
    /* A price alone leaves a built-in part as it is. */
    if (gp_same_name(entry->key, "price"))
        return take_price(&state->catalogue->parts[state->part], entry->value, error);
    if (state->may_mean_new)
        GP_TRY(take_over_name(state, error));

    gp_part *part = &state->catalogue->parts[state->part];
    if (gp_same_name(entry->key, "description"))
        return take_text(part->description, entry->value);
    if (gp_same_name(entry->key, "typical-for"))
        return take_text(part->typical_for, entry->value);
    if (gp_same_name(entry->key, "pci-ids"))
        return take_text(part->pci_ids, entry->value);
    if (gp_same_name(entry->key, "sold-from"))
        return take_slowest_models(part, entry->value, error);
    if (gp_same_name(entry->key, "like"))
        return take_parent(state->catalogue, part, entry->value, error);
    if (gp_same_name(entry->key, "sold"))
        return take_yes_no(&part->is_sold, entry, error);
    if (gp_same_name(entry->key, "family"))
        return take_yes_no(&part->is_family, entry, error);
    return take_constant(part, entry, error);
}

static gp_status load(gp_catalogue *catalogue, bool with_fitted, gp_error *error)
{
    *catalogue = (gp_catalogue){0};
    /* The fitted file sorts after the folder, and so amends it. */
    for (const gp_embedded_file *file = gp_embedded_files; file->path; file++) {
        if (strncmp(file->path, BUILT_IN_FOLDER, strlen(BUILT_IN_FOLDER)) != 0 &&
            !(with_fitted && strcmp(file->path, FITTED_FILE) == 0))
            continue;
        reading state = {.catalogue = catalogue, .part = -1};
        if (gp_ini_read_text(file->path, file->text, take_entry, &state, error) != GP_OK) {
            gp_catalogue_free(catalogue);
            return GP_FAILED;
        }
    }
    return GP_OK;
}

gp_status gp_catalogue_load(gp_catalogue *catalogue, gp_error *error)
{
    return load(catalogue, true, error);
}

gp_status gp_catalogue_load_prior(gp_catalogue *catalogue, gp_error *error)
{
    return load(catalogue, false, error);
}

gp_status gp_catalogue_extend_from(gp_catalogue *catalogue, const gp_memory_files *files,
                                   const char *path, gp_error *error)
{
    reading state = {.catalogue = catalogue, .is_users = true, .part = -1};
    return gp_ini_read_file(files, path, take_entry, &state, error);
}

gp_status gp_catalogue_extend(gp_catalogue *catalogue, const char *path, gp_error *error)
{
    return gp_catalogue_extend_from(catalogue, NULL, path, error);
}

void gp_catalogue_free(gp_catalogue *catalogue)
{
    free(catalogue->parts);
    *catalogue = (gp_catalogue){0};
}
