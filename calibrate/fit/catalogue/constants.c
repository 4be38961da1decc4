#include "calibrate/fit/catalogue/constants.h"

#include <math.h>
#include <string.h>

#include "model/io/ini_file.h"

typedef struct reading {
    const gp_catalogue *prior;
    gp_constants *constants;
} reading;

static gp_status find_part(const gp_catalogue *prior, const char *section, const gp_part **part,
                           gp_error *error)
{
    char *name = strdupa(section);
    const char *word = strsep(&name, " ");
    for (gp_part_kind kind = 0; name && kind < GP_PART_KINDS; kind++)
        if (strcmp(word, gp_part_kind_name(kind)) == 0)
            return gp_catalogue_find(prior, kind, name, part, error);
    return GP_REFUSE(error, "keys belong in a section such as [host generic]");
}

static gp_status take_constant(void *context, const gp_ini_entry *entry, gp_error *error)
{
    const reading *state = context;
    gp_constants *constants = state->constants;
    const gp_part *part = NULL;
    gp_setting setting;
    double factor = 0;
    GP_TRY(find_part(state->prior, entry->section, &part, error));
    GP_TRY(gp_setting_find(entry->key, &setting, error));
    GP_TRY(gp_quantity_parse(entry->value, GP_NUMBER, &factor, error));
    if (gp_setting_describe(setting)->fitting == GP_FIT_NEVER)
        return GP_REFUSE(error, "'%s' cannot be fitted", entry->key);
    if (!gp_settings_has(&part->own, setting))
        return GP_REFUSE(error, "give %s its own '%s' in the catalogue, as the prior", part->name,
                         entry->key);
    if (!(factor > 1))
        return GP_REFUSE(error, "the prior's factor of doubt must be above 1");
    if (constants->count == GP_FIT_MOST_PARAMETERS)
        return GP_REFUSE(error, "at most %d constants can be fitted", GP_FIT_MOST_PARAMETERS);

    gp_fit_parameter *parameter = &constants->parameters[constants->count];
    *parameter = gp_fit_parameter_of(setting, part->own.number[setting], GP_GUESSED);
    parameter->spread = log(factor);
    constants->parts[constants->count++] = (size_t)(part - state->prior->parts);
    return GP_OK;
}

gp_status gp_constants_parse(const gp_catalogue *prior, const char *name, const char *text,
                             gp_constants *constants, gp_error *error)
{
    *constants = (gp_constants){0};
    return gp_ini_read_text(name, text, take_constant, &(reading){prior, constants}, error);
}

static const gp_part *part_in_use(const gp_catalogue *catalogue, gp_part_kind kind,
                                  const gp_system *system, int end)
{
    if (kind == GP_PART_LINK)
        return gp_catalogue_typical(catalogue, kind, gp_link_generation(system->link).text, NULL);
    const gp_setting naming = kind == GP_PART_HCA    ? GP_SET_HCA
                              : kind == GP_PART_HOST ? GP_SET_HOST
                              : kind == GP_PART_GPU  ? GP_SET_GPU
                                                     : GP_SET_SWITCH;
    const char *name = gp_settings_name(&system->settings, gp_setting_at(naming, end));
    const gp_part *part = NULL;
    return gp_catalogue_find(catalogue, kind, name, &part, NULL) == GP_OK ? part : NULL;
}

bool gp_constant_serves(const gp_catalogue *prior, const gp_constants *constants, size_t index,
                        const gp_system *system, int end)
{
    const gp_part *holder = &prior->parts[constants->parts[index]];
    const gp_setting setting = constants->parameters[index].setting;
    const gp_part *used = part_in_use(prior, holder->kind, system, end);
    if ((holder->kind == GP_PART_GPU) != (system->work.pattern == GP_COLLECTIVE))
        return false;
    return used && !gp_settings_given(&system->settings, gp_setting_at(setting, end)) &&
           gp_part_holder(prior, used, setting) == holder;
}

void gp_constants_apply(const gp_constants *constants, const double *values,
                        gp_catalogue *catalogue)
{
    for (size_t i = 0; i < constants->count; i++)
        catalogue->parts[constants->parts[i]].own.number[constants->parameters[i].setting] =
            values[i];
}

void gp_constants_write(const gp_catalogue *prior, const gp_constants *constants,
                        const double *values, const size_t *support, FILE *stream)
{
    fprintf(stream,
            "# Written by `make catalogue`, from the tables of measurements in data/.\n"
            "# It amends data/catalogue/. data/fitting.ini says which constants are fitted.\n"
            "# A source counts for a constant if its runs weigh at least a tenth of the prior.\n"
            "format = %d\n",
            GP_CATALOGUE_FORMAT);
    for (size_t i = 0; i < constants->count; i++) {
        const gp_part *part = &prior->parts[constants->parts[i]];
        const gp_fit_parameter *parameter = &constants->parameters[i];
        const gp_setting_row *row = gp_setting_describe(parameter->setting);
        if (i == 0 || constants->parts[i] != constants->parts[i - 1])
            fprintf(stream, "\n[%s %s]\n", gp_part_kind_name(part->kind), part->name);
        const gp_text value = gp_quantity_text(values[i], row->dimension);
        const gp_text start = gp_quantity_text(parameter->prior, row->dimension);
        if (strcmp(value.text, start.text) == 0)
            fprintf(stream, "# %s stays at its prior, %s", row->name, start.text);
        else
            fprintf(stream, "%s = %s | fitted ; prior %s", row->name, value.text, start.text);
        fprintf(stream, ", sources %zu\n", support[i]);
    }
}
