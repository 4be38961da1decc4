#include "calibrate/import/nccl/environment.h"

#include <ctype.h>
#include <string.h>

static const char *const NAMES[GP_NCCL_VARIABLES] = {
    [GP_NCCL_ALGO] = "ALGO",
    [GP_NCCL_PROTO] = "PROTO",
    [GP_NCCL_MIN_NCHANNELS] = "MIN_NCHANNELS",
    [GP_NCCL_MAX_NCHANNELS] = "MAX_NCHANNELS",
    [GP_NCCL_NCHANNELS_PER_NET_PEER] = "NCHANNELS_PER_NET_PEER",
    [GP_NCCL_IB_QPS_PER_CONNECTION] = "IB_QPS_PER_CONNECTION",
    [GP_NCCL_COLLNET_ENABLE] = "COLLNET_ENABLE",
    [GP_NCCL_NVLS_ENABLE] = "NVLS_ENABLE",
    [GP_NCCL_PXN_DISABLE] = "PXN_DISABLE",
    [GP_NCCL_P2P_DISABLE] = "P2P_DISABLE",
    [GP_NCCL_IB_DISABLE] = "IB_DISABLE",
    [GP_NCCL_NET] = "NET",
    [GP_NCCL_NET_GDR_LEVEL] = "NET_GDR_LEVEL",
    [GP_NCCL_NET_GDR_READ] = "NET_GDR_READ",
};

/* A lone name is a prefix, as "mlx5" is, unless it has a port or no other name starts with it. "^"
 * lists those to leave out. */
static double count_devices(const char *list, size_t length)
{
    double count = 1;
    for (size_t i = 1; i + 1 < length; i++)
        count += list[i] == ',';
    const bool is_last =
        length > 2 && list[length - 2] == '_' && strchr("023456789", list[length - 1]);
    const bool is_exact = count > 1 || memchr(list, ':', length) || is_last;
    return is_exact && *list != '^' ? count : 0;
}

/* What follows a variable's name, up to its value; or NULL. */
static const char *skip_assignment(const char *text)
{
    const char *value = *text == '=' ? text + 1 : gp_scan(text, " set by environment to ");
    value = value ? value : gp_scan(text, " set to ");
    return value ? value + strspn(value, "\"'") : NULL;
}

/* A value may be a list, and srun's --export parts variables with commas too. */
static size_t value_length(const char *value)
{
    size_t length = *value == '=';
    length += gp_name_length(value + length, "_-,:;^/");
    const char *comma = value[length] == '=' ? memrchr(value, ',', length) : NULL;
    length = comma ? (size_t)(comma - value) : length;
    while (length && strchr(",;", value[length - 1]))
        length--;
    return length;
}

bool gp_nccl_environment_note(gp_nccl_environment *environment, const char *text)
{
    const bool unsets = gp_scan(text, "unset ");
    bool has_some = false;
    for (const char *name = text; (name = strstr(name, "NCCL_"));) {
        const bool starts_word =
            name == text || (!isalnum((unsigned char)name[-1]) && name[-1] != '_');
        name += strlen("NCCL_");
        const size_t name_length = gp_name_length(name, "_");
        const gp_word word = gp_word_of(name, name_length);
        name += name_length;
        const char *value = unsets ? "" : skip_assignment(name);
        if (!value || !starts_word)
            continue;
        const size_t length = value_length(value);
        for (size_t i = 0; i < GP_NCCL_VARIABLES; i++)
            if (strcmp(word.text, NAMES[i]) == 0) {
                environment->values[i] = gp_word_of(value, length);
                has_some = true;
            }
        if (strcmp(word.text, "IB_HCA") == 0)
            environment->listed_devices = count_devices(value, length);
        name = unsets ? name : value + length;
    }
    return has_some;
}

void gp_nccl_environment_fill(gp_nccl_environment *environment, const gp_nccl_environment *more)
{
    for (size_t i = 0; i < GP_NCCL_VARIABLES; i++)
        if (!*environment->values[i].text)
            environment->values[i] = more->values[i];
    if (environment->listed_devices == 0)
        environment->listed_devices = more->listed_devices;
}

gp_text gp_nccl_environment_text(const gp_nccl_environment *environment)
{
    gp_text text = {""};
    for (size_t i = 0; i < GP_NCCL_VARIABLES; i++)
        if (*environment->values[i].text)
            text = gp_text_of("%s%sNCCL_%s=%s", text.text, *text.text ? " " : "", NAMES[i],
                              environment->values[i].text);
    return text;
}

static void warn_of_no_setting(const gp_nccl_environment *environment, gp_nccl_variable variable,
                               gp_warnings *warnings)
{
    gp_warn(warnings, "no setting says NCCL_%s=%s, so predictions take NCCL's usual choice",
            NAMES[variable], environment->values[variable].text);
}

static void put(const gp_nccl_environment *environment, gp_nccl_variable variable,
                gp_setting setting, gp_settings *settings, gp_warnings *warnings)
{
    const char *value = environment->values[variable].text;
    value = gp_scan(value, "NVLSTree$") ? "nvls-tree" : value;
    if (*value && gp_settings_parse(settings, setting, value, GP_FROM_FILE, NULL) != GP_OK)
        warn_of_no_setting(environment, variable, warnings);
}

/* The two variables are bounds, so the count is known only if they meet or the log gives it. */
static void put_channels(const gp_nccl_environment *environment, double log_channels,
                         gp_settings *settings, gp_warnings *warnings)
{
    const char *least = environment->values[GP_NCCL_MIN_NCHANNELS].text,
               *most = environment->values[GP_NCCL_MAX_NCHANNELS].text;
    if ((*least || *most) && log_channels > 0)
        gp_settings_parse(settings, GP_SET_NCCL_CHANNELS, gp_text_of("%g", log_channels).text,
                          GP_FROM_FILE, NULL);
    else if (strcmp(least, most) == 0)
        put(environment, GP_NCCL_MAX_NCHANNELS, GP_SET_NCCL_CHANNELS, settings, warnings);
    else
        warn_of_no_setting(environment, *most ? GP_NCCL_MAX_NCHANNELS : GP_NCCL_MIN_NCHANNELS,
                           warnings);
}

void gp_nccl_environment_describe(const gp_nccl_environment *environment, gp_collective collective,
                                  double log_channels, gp_settings *settings, gp_warnings *warnings)
{
    put(environment, GP_NCCL_IB_QPS_PER_CONNECTION, GP_SET_QPS, settings, warnings);
    if (*environment->values[GP_NCCL_PXN_DISABLE].text)
        gp_settings_put(settings, GP_SET_PXN, gp_nccl_is(environment, GP_NCCL_PXN_DISABLE, "0$"),
                        GP_FROM_FILE);
    /* Sends and receives heed neither the algorithm nor the protocol. */
    if (collective == GP_ALL_TO_ALL || collective == GP_SEND_RECEIVE) {
        put(environment, GP_NCCL_NCHANNELS_PER_NET_PEER, GP_SET_NCCL_CHANNELS, settings, warnings);
        return;
    }
    put(environment, GP_NCCL_PROTO, GP_SET_NCCL_PROTOCOL, settings, warnings);
    put_channels(environment, log_channels, settings, warnings);
    if (!gp_nccl_is(environment, GP_NCCL_ALGO, "CollNet")) /* which `sharp` says */
        put(environment, GP_NCCL_ALGO, GP_SET_ALGORITHM, settings, warnings);
    if (collective == GP_ALL_REDUCE && gp_nccl_is(environment, GP_NCCL_NVLS_ENABLE, "0$"))
        gp_settings_put(settings, GP_SET_GPU_NVLS_RATE, 0, GP_FROM_FILE);
}
