#include "calibrate/api/result.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/units.h"

void gp_result_destroy(gp_result *result)
{
    if (!result)
        return;
    json_decref(result->json);
    free(result->text);
    gp_strings_end(&result->warnings, NULL);
    free(result);
}

const char *gp_result_json(const gp_result *result)
{
    return result->text;
}

int gp_result_is_met(const gp_result *result)
{
    return result->is_met;
}

const char *gp_result_warning(const gp_result *result, size_t index)
{
    return index < result->warnings.count ? result->warnings.items[index] : NULL;
}

static const json_t *member_at(const gp_result *result, const char *path)
{
    const json_t *member = result->json;
    do {
        const size_t length = strcspn(path, "/");
        const bool is_index = length && strspn(path, "0123456789") == length;
        member = is_index && json_is_array(member)
                     ? json_array_get(member, strtoul(path, NULL, 10))
                     : json_object_get(member, gp_text_of("%.*s", (int)length, path).text);
        path += length;
    } while (member && *path++);
    return member;
}

const char *gp_result_text(const gp_result *result, const char *path)
{
    return json_string_value(member_at(result, path));
}

double gp_result_number(const gp_result *result, const char *path)
{
    const json_t *member = member_at(result, path);
    if (json_is_boolean(member))
        return json_is_true(member);
    return json_is_number(member) ? json_number_value(member) : NAN;
}

size_t gp_result_count(const gp_result *result, const char *path)
{
    return json_array_size(member_at(result, path));
}
