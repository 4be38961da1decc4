#include "model/hardware/link.h"

#include <string.h>

#include "model/base/names.h"

enum { WIDTH_CODES = 1000 };

/* Specified: IBTA lane rates, as tabulated in rdma-core and UCX. */
static const struct {
    const char *name;
    double advertised_lane_bps;
    double data_lane_bps;
    const char *coding;
} SPEEDS[] = {
    [GP_SDR] = {"SDR", 2.5e9, 2e9, "8b/10b"},
    [GP_DDR] = {"DDR", 5e9, 4e9, "8b/10b"},
    [GP_QDR] = {"QDR", 10e9, 8e9, "8b/10b"},
    [GP_FDR10] = {"FDR10", 10e9, 10e9, "64b/66b"},
    [GP_FDR] = {"FDR", 14e9, 14.0625e9 * 64 / 66, "64b/66b"},
    [GP_EDR] = {"EDR", 25e9, 25e9, "64b/66b"},
    [GP_HDR] = {"HDR", 50e9, 50e9, "256b/257b"},
    [GP_NDR] = {"NDR", 100e9, 100e9, "256b/257b"},
    [GP_XDR] = {"XDR", 200e9, 200e9, "256b/257b"},
    [GP_ETHERNET] = {"GbE", 1e9, 1e9, "64b/66b"},
};

static const int WIDTHS[] = {4, 1, 2, 8, 12};
static const int ETHERNET_GBPS[] = {100, 1, 10, 25, 40, 50, 56, 200, 400, 800};

static const gp_link SOLD[] = {
    {GP_SDR, 4},        {GP_DDR, 4},        {GP_QDR, 4},        {GP_FDR10, 4},
    {GP_FDR, 4},        {GP_EDR, 4},        {GP_HDR, 2},        {GP_HDR, 4},
    {GP_NDR, 2},        {GP_NDR, 4},        {GP_XDR, 4},        {GP_ETHERNET, 10},
    {GP_ETHERNET, 25},  {GP_ETHERNET, 40},  {GP_ETHERNET, 50},  {GP_ETHERNET, 100},
    {GP_ETHERNET, 200}, {GP_ETHERNET, 400}, {GP_ETHERNET, 800},
};

/* Codeword lengths are specified (IEEE 802.3 clauses 74, 91 and 134). RS(271,257) alone does not
 * fit in the room that transcoding frees. */
static const struct {
    double codeword_bits;
    double efficiency;
    double decode_s; /* guessed: the decoder's work once it holds a codeword */
} FEC_MODES[] = {
    [GP_FEC_NONE] = {0, 1, 0},
    [GP_FEC_FIRECODE] = {2112, 1, 10e-9},
    [GP_FEC_RS528] = {5280, 1, 30e-9},
    [GP_FEC_RS544] = {5440, 1, 50e-9},
    [GP_FEC_RS272] = {2720, 1, 25e-9},
    [GP_FEC_RS271] = {2710, (257.0 / 271) * (256.0 / 257) * (66.0 / 64), 25e-9},
};

gp_text gp_link_text(gp_link link)
{
    return gp_text_of(link.speed == GP_ETHERNET ? "%d%s" : "%dx%s", link.width,
                      SPEEDS[link.speed].name);
}

gp_text gp_link_generation(gp_link link)
{
    return link.speed == GP_ETHERNET ? gp_link_text(link)
                                     : gp_text_of("%s", SPEEDS[link.speed].name);
}

static bool is_spelling(const char *text, gp_link link)
{
    const int width = link.width;
    if (gp_same_name(text, gp_link_text(link).text))
        return true;
    if (link.speed == GP_ETHERNET)
        return gp_same_name(text, gp_text_of("%dGE", width).text) ||
               gp_same_name(text, gp_text_of("%dGigE", width).text);
    const char *name = SPEEDS[link.speed].name;
    const double gbps = gp_link_data_bps(link) / 1e9;
    return (width == 4 && gp_same_name(text, name)) ||
           gp_same_name(text, gp_text_of("%s%dx", name, width).text) ||
           (link.speed >= GP_HDR && gp_same_name(text, gp_text_of("%s%.0f", name, gbps).text));
}

static gp_status refuse_link(const char *text, gp_error *error)
{
    gp_nearest nearest = gp_nearest_start(text);
    gp_text ethernet[GP_COUNT(ETHERNET_GBPS)];
    for (gp_speed speed = GP_SDR; speed < GP_ETHERNET; speed++)
        gp_nearest_offer(&nearest, SPEEDS[speed].name);
    for (size_t i = 0; i < GP_COUNT(ETHERNET_GBPS); i++) {
        ethernet[i] = gp_link_text((gp_link){GP_ETHERNET, ETHERNET_GBPS[i]});
        gp_nearest_offer(&nearest, ethernet[i].text);
    }
    return GP_REFUSE(error,
                     "unknown link '%.64s'; the nearest is %s. Links are SDR, DDR, QDR, FDR10, "
                     "FDR, EDR, HDR, NDR and XDR at 1x, 2x, 4x, 8x or 12x (4xQDR, HDR100), and "
                     "10, 25, 40, 50, 100, 200, 400 or 800GbE",
                     text, nearest.name);
}

gp_status gp_link_parse(const char *text, gp_link *link, gp_error *error)
{
    for (gp_speed speed = GP_SDR; speed <= GP_ETHERNET; speed++) {
        const bool ethernet = speed == GP_ETHERNET;
        if (!ethernet && !strcasestr(text, SPEEDS[speed].name))
            continue;
        for (size_t i = 0; i < (ethernet ? GP_COUNT(ETHERNET_GBPS) : GP_COUNT(WIDTHS)); i++) {
            const gp_link candidate = {speed, ethernet ? ETHERNET_GBPS[i] : WIDTHS[i]};
            if (is_spelling(text, candidate)) {
                *link = candidate;
                return GP_OK;
            }
        }
    }
    return refuse_link(text, error);
}

double gp_link_encode(gp_link link)
{
    return (double)link.speed * WIDTH_CODES + link.width;
}

gp_link gp_link_decode(double code)
{
    return (gp_link){(gp_speed)((int)code / WIDTH_CODES), (int)code % WIDTH_CODES};
}

double gp_link_advertised_bps(gp_link link)
{
    return SPEEDS[link.speed].advertised_lane_bps * link.width;
}

double gp_link_data_bps(gp_link link)
{
    return SPEEDS[link.speed].data_lane_bps * link.width;
}

const char *gp_link_coding(gp_link link)
{
    return SPEEDS[link.speed].coding;
}

bool gp_link_is_within(gp_link link, gp_link top)
{
    return top.width && link.speed <= top.speed && gp_link_data_bps(link) <= gp_link_data_bps(top);
}

bool gp_sold_link(size_t index, gp_link *link)
{
    if (index < GP_COUNT(SOLD))
        *link = SOLD[index];
    return index < GP_COUNT(SOLD);
}

bool gp_faster_link(gp_link link, gp_link *faster)
{
    if (link.speed != GP_ETHERNET && link.width < GP_PORT_LANES) {
        *faster = (gp_link){link.speed, GP_PORT_LANES};
        return true;
    }
    /* Half a step, such as QDR to FDR10, is nobody's upgrade. */
    for (size_t i = 0; gp_sold_link(i, faster); i++)
        if (gp_same_fabric(link, *faster) &&
            gp_link_data_bps(*faster) >= 1.5 * gp_link_data_bps(link))
            return true;
    return false;
}

double gp_fec_efficiency(gp_fec fec)
{
    return FEC_MODES[fec].efficiency;
}

double gp_fec_delay_s(gp_fec fec, gp_link link)
{
    return FEC_MODES[fec].codeword_bits / gp_link_data_bps(link) + FEC_MODES[fec].decode_s;
}
