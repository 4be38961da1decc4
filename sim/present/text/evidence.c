#include "sim/present/text/evidence.h"

#include "sim/study/uncertainty/range_table.h"

#define ALL_THE_SAME "It is simulated all the same."

static const char *span_text(gp_strings *pool, const gp_settings *used,
                             const gp_departure *departure)
{
    const gp_setting setting = departure->setting;
    const bool is_below = used->number[setting] < departure->least;
    gp_settings asked = {0}, nearest = {0};
    gp_settings_put(&asked, setting, used->number[setting], GP_FROM_PROFILE);
    gp_settings_put(&nearest, setting, is_below ? departure->least : departure->most,
                    GP_FROM_PROFILE);
    return gp_string(pool, "%s %s, measured %s %s", gp_setting_name(setting).text,
                     gp_settings_text(&asked, setting).text,
                     departure->least == departure->most ? "only with"
                     : is_below                          ? "down to"
                                                         : "up to",
                     gp_settings_text(&nearest, setting).text);
}

static const char *departure_text(gp_strings *pool, const gp_prediction *prediction,
                                  const gp_departure *departure)
{
    const gp_settings *used = &prediction->system.settings;
    const gp_text name = gp_setting_name(departure->setting);
    switch (departure->kind) {
    case GP_OTHER_PART:
        return gp_string(
            pool, "%s %s, measured with %s", name.text,
            gp_settings_text(used, departure->setting).text,
            gp_settings_text(&prediction->evidence.profile->parts, departure->measured).text);
    case GP_OTHER_BENCHMARK:
        return gp_string(pool, "%s was not measured", prediction->system.work.benchmark->name);
    case GP_OTHER_PATH:
        return gp_string(pool, "%s to %s was not measured", gp_buffer_place_name(departure->source),
                         gp_buffer_place_name(departure->sink));
    case GP_OUTSIDE_SPAN:
        return span_text(pool, used, departure);
    default:
        return gp_string(pool, "the fitted %s is not used", name.text);
    }
}

static const char *profile_summary(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_evidence *evidence = &prediction->evidence;
    const size_t rows = evidence->profile->row_count, count = evidence->departure_count;
    const char *text =
        gp_string(pool, "%s a profile of %zu measurement%s", count ? "extrapolated from" : "within",
                  rows, rows == 1 ? "" : "s");
    for (size_t i = 0; i < count && i < GP_NAMED_DEPARTURES; i++)
        text = gp_join(pool, text, i ? "; " : ": ",
                       departure_text(pool, prediction, &evidence->departures[i]));
    return gp_join(pool, text, "; ", count > GP_NAMED_DEPARTURES ? "and more" : "");
}

static const char *unmeasured_text(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const int end = prediction->evidence.unmeasured_end;
    switch (prediction->evidence.unmeasured) {
    case GP_UNMEASURED_LINK:
        return gp_string(pool, "no published run has %s", gp_link_generation(system->link).text);
    case GP_UNMEASURED_PCIE:
        return gp_string(pool, "no published run has PCIe gen%d",
                         system->nodes[end].pcie.trained.generation);
    case GP_UNMEASURED_NODES:
        return "only one published run, on V100, has more than 12 nodes";
    case GP_UNMEASURED_SHARP:
        return "no published run has SHARP on current GPUs";
    case GP_UNMEASURED_TREE:
        return "no published run is known to be limited by its fat tree";
    case GP_UNMEASURED_LOSS:
        return "the only published runs with loss are of ConnectX-3, and they disagree";
    case GP_UNMEASURED_CABLE:
        return "only one run that was short of credits or on a long cable is known";
    case GP_UNMEASURED_RATE:
        return "no published run has a link of this rate";
    case GP_UNMEASURED_ADAPTERS:
        return "no published run drives several adapters at once";
    case GP_UNMEASURED_STAGING:
        return "no healthy published run copies GPU memory through the host";
    case GP_UNMEASURED_SOCKET:
        return "no healthy published run has host memory in the other socket";
    default:
        return gp_string(pool, "no published run has the adapter %s",
                         gp_settings_name(&system->settings, gp_setting_at(GP_SET_HCA, end)));
    }
}

const char *gp_evidence_summary(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_evidence *evidence = &prediction->evidence;
    const gp_workload *work = &prediction->system.work;
    const char *title =
        gp_accuracy_class_title(gp_accuracy_class_of(&prediction->system, work->benchmark->metric));
    const gp_text family = gp_link_family_name(prediction->system.link.speed);
    const size_t runs = evidence->published_runs;
    if (evidence->profile)
        return profile_summary(pool, prediction);
    if (evidence->unmeasured != GP_ALL_MEASURED)
        return gp_string(pool, "extrapolated: %s", unmeasured_text(pool, prediction));
    if (gp_accuracy_class_of(&prediction->system, work->benchmark->metric) == GP_CLASS_FAR_GPU)
        return gp_string(
            pool,
            "%zu published runs reach a GPU through a root complex, on few processors, "
            "which differ threefold; calibrate on your own",
            evidence->class_runs);
    if (runs == 0)
        return gp_string(pool, "extrapolated from %zu published runs of %s, none on %s",
                         evidence->class_runs, title, family.text);
    return gp_string(pool, "%zu published run%s of %s on %s, and %zu on other links", runs,
                     runs == 1 ? "" : "s", title, family.text, evidence->class_runs - runs);
}

const char *gp_unknown_credits(gp_strings *pool, gp_lane_credits lane)
{
    const bool by_limit = lane.limit_bytes < lane.needed_bytes,
               by_buffer = lane.buffer_bytes < lane.needed_bytes;
    const char *limit =
        gp_string(pool, "the credit limit (taken as %s)", gp_bytes_text(lane.limit_bytes).text);
    const char *buffer =
        gp_string(pool, "the buffer per lane (taken as %s, with %.0f lane%s)",
                  gp_bytes_text(lane.buffer_bytes).text, lane.vls, lane.vls == 1 ? "" : "s");
    return gp_string(pool,
                     "These optics may well run at full rate. That turns on whether %s%s%s in "
                     "fact reach%s %s. Ask the vendor, or run ib_write_bw over such a cable and "
                     "give it to 'goodput explain'.",
                     by_limit ? limit : "", by_limit && by_buffer ? " and " : "",
                     by_buffer || !by_limit ? buffer : "", by_limit && by_buffer ? "" : "es",
                     gp_bytes_text(lane.needed_bytes).text);
}

const char *gp_deciding_unknown(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    if (!prediction->may_reach_full_rate)
        return "";
    return gp_unknown_credits(pool, gp_lane_credits_of(system, &prediction->bounds.credits,
                                                       1 - gp_system_source_end(system)));
}

static const char *extender_summary(gp_strings *pool, const gp_cable_choice *cable)
{
    const gp_text length = gp_length_text(cable->length_m), link = gp_link_text(cable->link);
    if (cable->named && !cable->type)
        return gp_string(pool, "%s is made for up to %s, not %s. " ALL_THE_SAME, cable->named->name,
                         gp_length_text(cable->reach_m).text, length.text);
    if (cable->named)
        return gp_string(pool, "A pair of %s range extenders spans the %s%s.", cable->named->name,
                         length.text, cable->is_sold ? "" : ", but is no longer sold");
    if (cable->type)
        return gp_string(pool, "%s range extenders are sold for %s over %s.", cable->type->name,
                         link.text, length.text);
    return gp_string(pool, "No range extender is known to be sold for %s over %s. " ALL_THE_SAME,
                     link.text, length.text);
}

const char *gp_cable_summary(gp_strings *pool, const gp_cable_choice *cable)
{
    const gp_text length = gp_length_text(cable->length_m), reach = gp_length_text(cable->reach_m);
    const gp_text generation = gp_link_generation(cable->link);
    const gp_part *type = cable->type, *instead = cable->instead;
    if (cable->is_extended)
        return extender_summary(pool, cable);
    if (type)
        return gp_string(pool, "%s of %s needs %s, sold for up to %s%s.", length.text,
                         generation.text, *type->description ? type->description : type->name,
                         reach.text,
                         cable->needs_two_switches ? " and only between two switches" : "");
    if (cable->is_copper)
        return gp_string(pool,
                         "No copper cable is known to be sold for %s of %s; the longest reaches "
                         "%s. " ALL_THE_SAME,
                         length.text, generation.text, reach.text);
    const bool has_optic = instead && instead->kind == GP_PART_CABLE;
    const char *advice =
        has_optic ? gp_string(pool, " Between two switches, %s would do.", instead->description)
        : instead
            ? gp_string(pool, " Range extenders would span it: try --switch %s.", instead->name)
            : "";
    return gp_string(pool,
                     "No cable or optic is known to be sold for %s of %s%s; the longest reaches "
                     "%s. " ALL_THE_SAME "%s",
                     length.text, generation.text, has_optic ? " to an adapter" : "", reach.text,
                     advice);
}
