/* InfiniBand and Ethernet links: names, line coding and forward error correction. */
#ifndef GP_MODEL_HARDWARE_LINK_H
#define GP_MODEL_HARDWARE_LINK_H

#include "model/base/units.h"

typedef enum gp_speed {
    GP_SDR,
    GP_DDR,
    GP_QDR,
    GP_FDR10,
    GP_FDR,
    GP_EDR,
    GP_HDR,
    GP_NDR,
    GP_XDR,
    GP_ETHERNET,
} gp_speed;

enum { GP_PORT_LANES = 4 }; /* InfiniBand's full width */

typedef struct gp_link {
    gp_speed speed;
    int width; /* lanes; on Ethernet, the nominal Gb/s */
} gp_link;

/* In the order of the `fec` setting's choices. */
typedef enum gp_fec {
    GP_FEC_NONE,
    GP_FEC_FIRECODE,
    GP_FEC_RS528,
    GP_FEC_RS544,
    GP_FEC_RS272,
    GP_FEC_RS271,
} gp_fec;

/* "QDR", "4xQDR", "4X QDR", "HDR100", "100GbE". */
gp_status gp_link_parse(const char *text, gp_link *link, gp_error *error);

/* "4xQDR" or "100GbE". */
gp_text gp_link_text(gp_link link);

/* "QDR" or "100GbE": the name under which the catalogue knows the generation. */
gp_text gp_link_generation(gp_link link);

/* A link as a setting's number, and back. */
double gp_link_encode(gp_link link);
gp_link gp_link_decode(double code);

/* The figure that it is sold under: 40 Gb/s for 4xQDR. */
double gp_link_advertised_bps(gp_link link);

/* What line coding leaves: 32 Gb/s for 4xQDR. */
double gp_link_data_bps(gp_link link);

/* "8b/10b" and so on. */
const char *gp_link_coding(gp_link link);

static inline bool gp_same_fabric(gp_link a, gp_link b)
{
    return (a.speed == GP_ETHERNET) == (b.speed == GP_ETHERNET);
}

/* Whether a port whose fastest link is `top`, on the same fabric, can run `link`. */
bool gp_link_is_within(gp_link link, gp_link top);

/* The links that are sold, slowest first, InfiniBand and then Ethernet. False after the last. */
bool gp_sold_link(size_t index, gp_link *link);

/* The full width of a narrow link, or else the next generation. False if there is none. */
bool gp_faster_link(gp_link link, gp_link *faster);

/* The share of the data rate that a FEC mode leaves, and the delay that it adds to each hop. */
double gp_fec_efficiency(gp_fec fec);
double gp_fec_delay_s(gp_fec fec, gp_link link);

#endif
