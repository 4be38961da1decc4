#include "calibrate/hardware/port.h"

#include <math.h>
#include <string.h>

#include "model/workload/benchmark.h"

enum { USUAL_MEMBERS = 2 }; /* guessed: the two ports of one adapter */
enum { MOST_MEMBERS = 4 };  /* specified: of an mlx5 bond */

int gp_lanes_of_code(double code)
{
    static const int LANES[] = {0, 1, 2, 4, 8, 15};
    const size_t count = GP_COUNT(LANES);
    return code >= 0 && code < (double)count ? LANES[(size_t)code] : 0;
}

bool gp_link_is_narrowed(gp_link link, int meant_lanes)
{
    if (link.speed == GP_ETHERNET || !link.width || link.width >= GP_FULL_WIDTH)
        return false;
    return !gp_link_is_sold_at_half_width(link) || meant_lanes > link.width;
}

gp_finding gp_width_finding(const char *port, gp_link link, const char *reason)
{
    const gp_text actual = gp_link_text(link);
    return gp_finding_of(GP_SET_LINK, actual, gp_link_text((gp_link){link.speed, GP_FULL_WIDTH}),
                         gp_text_of("the link of %s is downgraded to %s (%s), %s", port,
                                    link.width == 1 ? "one lane" : "two lanes", actual.text,
                                    *reason ? reason : "which is usually a bad cable"));
}

void gp_warn_of_half_width(gp_link link, gp_warnings *warnings)
{
    if (gp_link_is_sold_at_half_width(link))
        gp_warn(warnings,
                "a link of %s is taken to be meant, as with a splitter cable; if four lanes were "
                "bought, give --link %s",
                gp_link_text(link).text, gp_link_generation(link).text);
}

/* Ethernet ports borrow InfiniBand's rates, of which the least, 2.5, stands for 1GbE. */
static gp_link ethernet_link(double gbps)
{
    gp_link link;
    const gp_text name = gp_text_of("%gGbE", gbps >= 2 && gbps <= 2.5 ? 1 : gbps);
    return gp_link_parse(name.text, &link, NULL) == GP_OK ? link : (gp_link){GP_ETHERNET, 0};
}

gp_ethernet_port gp_ethernet_port_of(double member_gbps, double whole_gbps, bool is_bond)
{
    const gp_link member = ethernet_link(member_gbps), whole = ethernet_link(whole_gbps);
    if (!is_bond || !member.width)
        return (gp_ethernet_port){whole.width ? whole : member, 1, false};
    if (whole_gbps <= 0)
        return (gp_ethernet_port){member, USUAL_MEMBERS, true};
    const double members = fmin(fmax(round(whole_gbps / member.width), 1), MOST_MEMBERS);
    return (gp_ethernet_port){member, (int)members, false};
}

bool gp_is_bond_name(const char *device)
{
    return strcasestr(device, "bond") != NULL;
}

void gp_warn_of_bond(const char *device, gp_ethernet_port port, gp_warnings *warnings)
{
    if (port.members > 1)
        gp_warn(
            warnings,
            "%s is a bond%s of %d ports of %s. One queue pair uses one of them; several (--qps) "
            "may use all, as --link-rate %dGb/s describes",
            device, port.is_count_assumed ? ", taken to be" : "", port.members,
            gp_link_text(port.link).text, port.members * port.link.width);
}

/* Queue pairs are dealt to the members in turn, and MPI opens a path on each. */
static double members_wanted(const gp_settings *run)
{
    const gp_benchmark *benchmark;
    gp_settings filled = *run;
    if (gp_benchmark_find(gp_settings_name(run, GP_SET_BENCHMARK), &benchmark, NULL) == GP_OK) {
        if (gp_pattern_is_mpi(benchmark->pattern))
            return MOST_MEMBERS;
        gp_benchmark_fill(benchmark, &filled);
    }
    return filled.number[GP_SET_QPS];
}

void gp_bond_spread(double whole_bps, gp_settings *run)
{
    const gp_link link = gp_link_decode(run->number[GP_SET_LINK]);
    if (link.speed != GP_ETHERNET || run->origin[GP_SET_LINK_RATE] > GP_FROM_INVENTORY)
        return;
    const double member_bps = gp_link_data_bps(link);
    const double used_bps = fmin(whole_bps, members_wanted(run) * member_bps);
    if (used_bps > fmax(member_bps, run->number[GP_SET_LINK_RATE]))
        gp_settings_put(run, GP_SET_LINK_RATE, used_bps, GP_FROM_INVENTORY);
}

void gp_bond_spread_to_carry(double goodput_bps, gp_settings *run)
{
    const double member_bps = gp_link_data_bps(gp_link_decode(run->number[GP_SET_LINK]));
    const double one_way_bps = goodput_bps / (run->number[GP_SET_BIDIRECTIONAL] ? 2 : 1);
    if (one_way_bps > member_bps)
        gp_bond_spread(
            member_bps * (one_way_bps > USUAL_MEMBERS * member_bps ? MOST_MEMBERS : USUAL_MEMBERS),
            run);
}
