#include "calibrate/hardware/identity.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "model/base/names.h"

/* A name such as "ConnectX", which later generations only add a number to, tells none of them. */
static bool is_stem(const gp_catalogue *catalogue, const gp_part *part)
{
    const size_t length = strlen(part->name);
    for (const gp_part *other = catalogue->parts; other != catalogue->parts + catalogue->count;
         other++)
        if (strncmp(other->name, part->name, length) == 0 && other->name[length] == '-' &&
            isdigit((unsigned char)other->name[length + 1]))
            return true;
    return false;
}

/* Whether the name is in the text as a whole: an A100 is no A1000, and an H200 no GH200. */
static bool holds_name(const char *text, const gp_part *part)
{
    for (const char *at = text; (at = gp_find_text(at, part->name)); at++) {
        const char *rest = at + strlen(part->name);
        const bool goes_on =
            isalnum((unsigned char)*rest) ||
            (*rest == '-' && isdigit((unsigned char)rest[1]) && !isdigit((unsigned char)rest[-1]));
        if (!goes_on && (at == text || !isalnum((unsigned char)at[-1])))
            return true;
    }
    return false;
}

const gp_part *gp_part_named_in(const gp_catalogue *catalogue, gp_part_kind kind, const char *text)
{
    gp_text hyphenated = gp_text_of("%s", text);
    for (char *letter = hyphenated.text; *letter; letter++)
        *letter = *letter == ' ' ? '-' : *letter;
    const gp_part *best = NULL;
    for (size_t i = 0; catalogue && i < catalogue->count; i++) {
        const gp_part *part = &catalogue->parts[i];
        if (part->kind == kind && !part->is_family && holds_name(hyphenated.text, part) &&
            !is_stem(catalogue, part) && (!best || strlen(part->name) > strlen(best->name)))
            best = part;
    }
    return best;
}

/* Specified: CPUID's families and models, as the Linux kernel names them. */
static const struct {
    unsigned family, first_model, last_model;
    const char *host;
} MODELS[] = {
    {6, 45, 45, "xeon-e5"},
    {6, 62, 63, "xeon-e5"},
    {6, 79, 79, "xeon-broadwell"},
    {6, 85, 85, "xeon-skylake"}, /* Cascade Lake too */
    {6, 106, 106, "xeon-ice-lake"},
    {6, 143, 143, "xeon-sapphire-rapids"},
    {6, 207, 207, "xeon-emerald-rapids"},
    {23, 48, 63, "epyc-rome"},
    {25, 0, 15, "epyc-milan"},
    {25, 16, 31, "epyc-genoa"},
    {25, 160, 175, "epyc-genoa"},
    {26, 0, 31, "epyc-turin"},
};

/* The makers' numbering, and the chips' own devices in pci.ids. The first that fits counts. */
static const char *const NAMES[][2] = {
    {"*Xeon*E5[- ]*v4*", "xeon-broadwell"},
    {"*Xeon*E5[-/ ]*", "xeon-e5"},
    {"*Xeon*[emrd] [3-9]1[0-9][0-9]*", "xeon-skylake"},
    {"*Xeon*[emrd] [3-9]2[0-9][0-9]*", "xeon-cascade-lake"},
    {"*Xeon*[mrd] [4-8]3[0-9][0-9]*", "xeon-ice-lake"},
    {"*Xeon*[emrdx] [3-9]4[0-9][0-9]*", "xeon-sapphire-rapids"},
    {"*Xeon*[emrd] [3-8]5[0-9][0-9]*", "xeon-emerald-rapids"},
    {"*Sky Lake-E*", "xeon-skylake"},
    {"*EPYC 7??2*", "epyc-rome"},
    {"*EPYC 7??3*", "epyc-milan"},
    {"*EPYC 9??4*", "epyc-genoa"},
    {"*EPYC 9??5*", "epyc-turin"},
    {"*AMD*Genoa*", "epyc-genoa"},
    {"*AMD*Turin*", "epyc-turin"},
};

void gp_processor_identify(gp_component *host, const char *name, unsigned family, unsigned model)
{
    for (size_t i = 0; !*host->processor && i < GP_COUNT(NAMES); i++)
        if (fnmatch(NAMES[i][0], name, FNM_CASEFOLD) == 0)
            snprintf(host->processor, sizeof host->processor, "%s", NAMES[i][1]);
    for (size_t i = 0; !*host->processor && i < GP_COUNT(MODELS); i++)
        if (family == MODELS[i].family && model >= MODELS[i].first_model &&
            model <= MODELS[i].last_model)
            snprintf(host->processor, sizeof host->processor, "%s", MODELS[i].host);
}

void gp_gpu_identify(gp_pci_device *gpu, const gp_catalogue *catalogue, const char *name)
{
    const gp_part *part =
        catalogue ? gp_catalogue_find_pci(catalogue, gpu->id.vendor, gpu->id.device) : NULL;
    if (!part || part->kind != GP_PART_GPU)
        part = gp_part_named_in(catalogue, GP_PART_GPU, name);
    if (part)
        memcpy(gpu->gpu, part->name, sizeof gpu->gpu);
}
