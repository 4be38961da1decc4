#include "model/settings/settings.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "model/base/names.h"
#include "model/hardware/link.h"
#include "model/hardware/pcie.h"

const char *gp_origin_name(gp_origin origin)
{
    static const char *const NAMES[] = {"unset",     "default", "catalogue", "profile",
                                        "inventory", "file",    "flag"};
    return NAMES[origin];
}

const char *gp_mark_name(gp_mark mark)
{
    static const char *const NAMES[] = {"", "specified", "fitted", "guessed"};
    return NAMES[mark];
}

/* GP_NAMED_SETTINGS for one whose value is not a name. */
static inline size_t name_index(gp_setting setting)
{
    const size_t peer = setting >= GP_SET_PEER;
    switch (gp_setting_at(setting, GP_NEAR)) {
    case GP_SET_BENCHMARK:
        return 0;
    case GP_SET_SWITCH:
        return 1;
    case GP_SET_HCA:
        return 2 + peer;
    case GP_SET_HOST:
        return 4 + peer;
    case GP_SET_SERVER:
        return 6 + peer;
    case GP_SET_GPU:
        return 8 + peer;
    default:
        return GP_NAMED_SETTINGS;
    }
}

static void note_origin(gp_settings *settings, gp_setting setting, gp_origin origin)
{
    settings->origin[setting] = (uint8_t)origin;
    settings->mark[setting] = GP_UNMARKED;
}

static void put_longest_cable(gp_settings *settings, double length_m)
{
    size_t longest = 0;
    for (size_t i = 1; i < settings->cable_count; i++)
        if (settings->cable_m[i] > settings->cable_m[longest])
            longest = i;
    settings->cable_m[longest] = length_m;
    if (settings->cable_count == 0)
        settings->cable_count = 1;
}

void gp_settings_put(gp_settings *settings, gp_setting setting, double number, gp_origin origin)
{
    if (setting == GP_SET_CABLE)
        put_longest_cable(settings, number);
    settings->number[setting] = number;
    note_origin(settings, setting, origin);
}

void gp_settings_put_name(gp_settings *settings, gp_setting setting, const char *name,
                          gp_origin origin)
{
    char lowered[GP_NAME_BYTES] = {0};
    for (size_t i = 0; i < GP_NAME_BYTES - 1 && name[i]; i++)
        lowered[i] = (char)tolower((unsigned char)name[i]);
    memcpy(settings->names[name_index(setting)], lowered, sizeof lowered);
    note_origin(settings, setting, origin);
}

void gp_settings_unset(gp_settings *settings, gp_setting setting)
{
    static const gp_settings NOTHING;
    gp_settings_copy(settings, setting, &NOTHING, setting);
}

const char *gp_settings_name(const gp_settings *settings, gp_setting setting)
{
    return name_index(setting) < GP_NAMED_SETTINGS ? settings->names[name_index(setting)] : "";
}

static gp_status check_bounds(const gp_setting_row *row, const char *text, double number,
                              gp_error *error)
{
    if (number >= row->minimum && number <= row->maximum)
        return GP_OK;
    const bool low = number < row->minimum;
    return GP_REFUSE(error, "'%s' is %s; the %s is %s", text,
                     number < 0 ? "negative"
                     : low      ? "too small"
                                : "too large",
                     low ? "least" : "most",
                     gp_quantity_exact(low ? row->minimum : row->maximum, row->dimension).text);
}

static gp_status parse_quantity(const gp_setting_row *row, const char *text, double *number,
                                gp_error *error)
{
    GP_TRY(gp_quantity_parse(text, row->dimension, number, error));
    GP_TRY(check_bounds(row, text, *number, error));
    if (row->kind != GP_KIND_POWER_OF_TWO)
        return GP_OK;
    const double nearest = exp2(round(log2(*number)));
    if (nearest != *number)
        return GP_REFUSE(error, "'%s' is not a power of two from %.0f to %.0f; the nearest is %.0f",
                         text, row->minimum, row->maximum, nearest);
    return GP_OK;
}

static const char *usual_spelling(const char *text)
{
    static const char *const SPELLINGS[][2] = {
        {"fiber", "fibre"}, {"optical", "fibre"}, {"cm", "connected"}, {"1", "v1"},
        {"2", "v2"},        {"off", "none"},      {"rs", "rs528"},     {"baser", "firecode"},
        {"cuda", "gpu"},    {"rocm", "gpu"},      {"device", "gpu"},   {"cpu", "host"},
        {"SOC", "SYS"},
    };
    for (size_t i = 0; i < GP_COUNT(SPELLINGS); i++)
        if (gp_same_name(text, SPELLINGS[i][0]))
            return SPELLINGS[i][1];
    return text;
}

static gp_status parse_choice(const gp_setting_row *row, const char *text, double *number,
                              gp_error *error)
{
    const char *usual = usual_spelling(text);
    for (size_t i = 0; row->choices[i]; i++) {
        if (gp_same_name(usual, row->choices[i])) {
            *number = (double)i;
            return GP_OK;
        }
    }
    gp_nearest nearest = gp_nearest_start(text);
    gp_text all = {""};
    for (size_t i = 0; row->choices[i]; i++) {
        gp_nearest_offer(&nearest, row->choices[i]);
        all = gp_text_of("%s%s%s", all.text, i ? ", " : "", row->choices[i]);
    }
    return GP_REFUSE(error, "'%s' is not one of %s; the nearest is %s", text, all.text,
                     nearest.name);
}

gp_status gp_yes_no_parse(const char *text, bool *is_yes, gp_error *error)
{
    static const char *const WORDS[] = {"no", "yes", "false", "true", "off",
                                        "on", "0",   "1",     "n",    "y"};
    for (size_t i = 0; i < GP_COUNT(WORDS); i++) {
        if (strcasecmp(text, WORDS[i]) == 0) {
            *is_yes = i % 2;
            return GP_OK;
        }
    }
    return GP_REFUSE(error, "'%s' is neither yes nor no", text);
}

static gp_status parse_number(const gp_setting_row *row, const char *text, double *number,
                              gp_error *error)
{
    gp_link link;
    gp_slot slot;
    bool is_yes = false;
    switch (row->kind) {
    case GP_KIND_CHOICE:
        return parse_choice(row, text, number, error);
    case GP_KIND_YES_NO:
        GP_TRY(gp_yes_no_parse(text, &is_yes, error));
        *number = is_yes;
        return GP_OK;
    case GP_KIND_LINK:
        GP_TRY(gp_link_parse(text, &link, error));
        *number = gp_link_encode(link);
        return GP_OK;
    case GP_KIND_SLOT:
        GP_TRY(gp_slot_parse(text, &slot, error));
        *number = gp_slot_encode(slot);
        return GP_OK;
    case GP_KIND_LINK_OR_RATE:
        if (gp_link_parse(text, &link, NULL) != GP_OK)
            break;
        *number = gp_link_data_bps(link);
        return GP_OK;
    default:
        break;
    }
    return parse_quantity(row, text, number, error);
}

/* A comma parts lengths, so each length of a list needs its unit: "1,5km" is never guessed at. */
static gp_status parse_lengths(gp_settings *settings, char *text, gp_error *error)
{
    const gp_setting_row *row = gp_setting_describe(GP_SET_CABLE);
    const bool is_list = strpbrk(text, ",;") != NULL;
    double lengths_m[GP_MAX_HOPS] = {0}, longest_m = 0;
    size_t count = 0;
    for (char *item; (item = strsep(&text, ",;")); count++) {
        item = gp_trim(item);
        if (count == GP_MAX_HOPS)
            return GP_REFUSE(error, "a path has at most %d cables", GP_MAX_HOPS);
        GP_TRY(parse_quantity(row, item, &lengths_m[count], error));
        if (is_list && !isalpha((unsigned char)item[strlen(item) - 1]))
            return GP_REFUSE(error,
                             "'%s' has no unit, so its comma could be a decimal comma; write a "
                             "list as 5m,200m,5m and a fraction as 1.5km",
                             item);
        longest_m = fmax(longest_m, lengths_m[count]);
    }
    memcpy(settings->cable_m, lengths_m, sizeof lengths_m);
    settings->cable_count = count;
    settings->number[GP_SET_CABLE] = longest_m;
    return GP_OK;
}

static gp_status parse_value(gp_settings *settings, gp_setting setting, const char *text,
                             gp_origin origin, gp_error *error)
{
    const gp_setting_row *row = gp_setting_describe(setting);
    gp_text copy;
    *(char *)mempcpy(copy.text, text, strnlen(text, sizeof copy.text - 1)) = '\0';
    char *value = gp_trim(copy.text);
    if (!*value)
        return GP_REFUSE(error, "the value is missing; an example is %s", row->example);
    if (strlen(text) >= sizeof copy.text ||
        (row->kind == GP_KIND_NAME && strlen(value) >= GP_NAME_BYTES))
        return GP_REFUSE(error, "'%.40s...' is too long; an example is %s", value, row->example);

    if (row->kind == GP_KIND_NAME) {
        gp_settings_put_name(settings, setting, value, origin);
    } else if (row->kind == GP_KIND_LENGTHS) {
        GP_TRY(parse_lengths(settings, value, error));
        note_origin(settings, setting, origin);
    } else {
        double number = 0;
        GP_TRY(parse_number(row, value, &number, error));
        gp_settings_put(settings, setting, number, origin);
    }
    return GP_OK;
}

gp_status gp_settings_parse(gp_settings *settings, gp_setting setting, const char *text,
                            gp_origin origin, gp_error *error)
{
    const gp_status status = parse_value(settings, setting, text, origin, error);
    if (status != GP_OK)
        gp_error_locate(error, "%s", gp_setting_name(setting).text);
    return status;
}

static gp_text lengths_text(const gp_settings *settings)
{
    gp_text list = {""};
    for (size_t i = 0; i < settings->cable_count; i++)
        list = gp_text_of("%s%s%s", list.text, i ? "," : "",
                          gp_quantity_exact(settings->cable_m[i], GP_METRES).text);
    return list;
}

gp_text gp_settings_text(const gp_settings *settings, gp_setting setting)
{
    const gp_setting_row *row = gp_setting_describe(setting);
    const double number = settings->number[setting];
    if (!gp_settings_has(settings, setting))
        return (gp_text){""};
    switch (row->kind) {
    case GP_KIND_CHOICE:
        return gp_text_of("%s", row->choices[(size_t)number]);
    case GP_KIND_YES_NO:
        return gp_text_of("%s", number != 0 ? "yes" : "no");
    case GP_KIND_NAME:
        return gp_text_of("%s", gp_settings_name(settings, setting));
    case GP_KIND_LINK:
        return gp_link_text(gp_link_decode(number));
    case GP_KIND_SLOT:
        return gp_slot_text(gp_slot_decode(number));
    case GP_KIND_LENGTHS:
        return lengths_text(settings);
    default:
        return gp_quantity_exact(number, row->dimension);
    }
}

void gp_settings_copy(gp_settings *into, gp_setting target, const gp_settings *from,
                      gp_setting source)
{
    into->number[target] = from->number[source];
    into->origin[target] = from->origin[source];
    into->mark[target] = from->mark[source];
    if (name_index(target) < GP_NAMED_SETTINGS)
        memmove(into->names[name_index(target)], from->names[name_index(source)], GP_NAME_BYTES);
    if (target == GP_SET_CABLE) {
        memmove(into->cable_m, from->cable_m, sizeof into->cable_m);
        into->cable_count = from->cable_count;
    }
}

/* Where both ends were read and are alike, a setting for both ends outranks both readings. */
static bool outranks_twins(const gp_settings *higher, const gp_settings *read, gp_setting peer)
{
    const gp_setting near = gp_setting_at(peer, GP_NEAR);
    return near != peer && read->origin[peer] == GP_FROM_INVENTORY &&
           read->origin[near] == GP_FROM_INVENTORY && higher->origin[near] > GP_FROM_INVENTORY &&
           gp_settings_same(read, near, read, peer);
}

void gp_settings_merge(gp_settings *into, const gp_settings *from)
{
    /* Downwards, so that a peer's twin is met while the near end's value still stands. */
    for (gp_setting setting = GP_SETTING_COUNT; setting-- > 0;) {
        if (outranks_twins(from, into, setting))
            gp_settings_unset(into, setting);
        if (gp_settings_has(from, setting) && from->origin[setting] >= into->origin[setting] &&
            !outranks_twins(into, from, setting))
            gp_settings_copy(into, setting, from, setting);
    }
}

bool gp_settings_same(const gp_settings *a, gp_setting in_a, const gp_settings *b, gp_setting in_b)
{
    if (gp_settings_has(a, in_a) != gp_settings_has(b, in_b))
        return false;
    if (gp_setting_describe(in_a)->kind == GP_KIND_NAME)
        return gp_same_name(gp_settings_name(a, in_a), gp_settings_name(b, in_b));
    if (in_a != GP_SET_CABLE)
        return a->number[in_a] == b->number[in_b];
    bool same = a->cable_count == b->cable_count;
    for (size_t i = 0; same && i < a->cable_count; i++)
        same = a->cable_m[i] == b->cable_m[i];
    return same;
}

bool gp_settings_is_listed(const gp_settings *settings, gp_setting setting)
{
    const gp_setting twin = gp_setting_at(setting, GP_NEAR);
    return gp_settings_has(settings, setting) &&
           (setting == twin || !gp_settings_same(settings, setting, settings, twin));
}

void gp_assume(gp_settings *settings, gp_setting setting, double number, gp_origin origin)
{
    if (!gp_settings_has(settings, setting))
        gp_settings_put(settings, setting, number, origin);
}

void gp_assume_default(gp_settings *settings, gp_setting setting)
{
    if (!gp_settings_has(settings, setting))
        gp_settings_parse(settings, setting, gp_setting_describe(setting)->fallback,
                          GP_FROM_DEFAULT, NULL);
}

void gp_set_aside(gp_settings *settings, gp_setting setting, const char *reason,
                  gp_warnings *warnings)
{
    if (warnings && settings->origin[setting] == GP_FROM_FLAG)
        gp_warn(warnings, "%s has no effect %s", gp_setting_name(setting).text, reason);
    if (!gp_settings_given(settings, setting))
        gp_settings_unset(settings, setting);
}
