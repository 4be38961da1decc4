#include "model/catalogue/catalogue.h"

#include <string.h>

#include "model/base/names.h"

const char *gp_part_kind_name(gp_part_kind kind)
{
    static const char *const NAMES[GP_PART_KINDS] = {"hca",   "host",   "switch", "link",
                                                     "cable", "server", "gpu"};
    return NAMES[kind];
}

gp_status gp_catalogue_find(const gp_catalogue *catalogue, gp_part_kind kind, const char *name,
                            const gp_part **part, gp_error *error)
{
    for (size_t i = 0; i < catalogue->count; i++) {
        if (catalogue->parts[i].kind == kind && gp_same_name(catalogue->parts[i].name, name)) {
            *part = &catalogue->parts[i];
            return GP_OK;
        }
    }
    if (!error)
        return GP_INVALID;
    gp_nearest nearest = gp_nearest_start(name);
    for (size_t i = 0; i < catalogue->count; i++)
        if (catalogue->parts[i].kind == kind && !catalogue->parts[i].is_family)
            gp_nearest_offer(&nearest, catalogue->parts[i].name);
    return GP_REFUSE(error, "unknown %s '%s'; the nearest is %s, and 'goodput list' shows them all",
                     gp_part_kind_name(kind), name, nearest.name ? nearest.name : "none");
}

static bool is_listed_in(const char *list, const char *wanted)
{
    for (const char *item = list; item; item = strchr(item, ',')) {
        item += *item == ',';
        if (gp_starts_with_name(item, wanted, ','))
            return true;
    }
    return false;
}

bool gp_part_is_typical_for(const gp_part *part, const char *generation)
{
    return is_listed_in(part->typical_for, generation);
}

static const gp_part *next_typical(const gp_catalogue *catalogue, gp_part_kind kind,
                                   const char *generation, size_t from, bool is_users)
{
    for (size_t i = from; i < catalogue->count; i++) {
        const gp_part *part = &catalogue->parts[i];
        if (part->kind == kind && part->is_users == is_users &&
            gp_part_is_typical_for(part, generation))
            return part;
    }
    return NULL;
}

const gp_part *gp_catalogue_typical(const gp_catalogue *catalogue, gp_part_kind kind,
                                    const char *generation, const gp_part *after)
{
    if (after)
        return next_typical(catalogue, kind, generation, (size_t)(after - catalogue->parts) + 1,
                            after->is_users);
    const gp_part *users = next_typical(catalogue, kind, generation, 0, true);
    return users ? users : next_typical(catalogue, kind, generation, 0, false);
}

/* InfiniBand's own tools give some vendors by the IEEE's number, and not by the PCI-SIG's. */
static unsigned pci_vendor(unsigned printed)
{
    return printed == 0x02c9 || printed == 0x08f1 || printed == 0x05ad ? 0x15b3
           : printed == 0x1175                                         ? 0x1077
                                                                       : printed;
}

const gp_part *gp_catalogue_find_pci(const gp_catalogue *catalogue, unsigned vendor,
                                     unsigned device)
{
    const gp_text identity = gp_text_of("%04x:%04x", pci_vendor(vendor), device);
    for (size_t i = catalogue->count; i-- > 0;)
        if (*catalogue->parts[i].pci_ids &&
            gp_find_text(catalogue->parts[i].pci_ids, identity.text) && /* the quicker test */
            is_listed_in(catalogue->parts[i].pci_ids, identity.text))
            return &catalogue->parts[i];
    return NULL;
}

const gp_part *gp_part_holder(const gp_catalogue *catalogue, const gp_part *part,
                              gp_setting setting)
{
    while (!gp_settings_has(&part->own, setting)) {
        if (part->parent < 0)
            return NULL;
        part = &catalogue->parts[part->parent];
    }
    return part;
}

double gp_part_number(const gp_catalogue *catalogue, const gp_part *part, gp_setting setting)
{
    const gp_part *holder = gp_part_holder(catalogue, part, setting);
    return holder ? holder->own.number[setting] : 0;
}

void gp_part_fill(const gp_catalogue *catalogue, const gp_part *part, int end,
                  gp_settings *settings)
{
    for (;; part = &catalogue->parts[part->parent]) {
        for (gp_setting setting = 0; setting < GP_SET_PEER; setting++)
            if (gp_settings_has(&part->own, setting) &&
                !gp_settings_has(settings, gp_setting_at(setting, end)))
                gp_settings_copy(settings, gp_setting_at(setting, end), &part->own, setting);
        if (part->parent < 0)
            return;
    }
}

gp_settings gp_part_values(const gp_catalogue *catalogue, const gp_part *part)
{
    gp_settings values = {0};
    gp_part_fill(catalogue, part, GP_NEAR, &values);
    return values;
}
