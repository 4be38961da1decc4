/* What a port's reported speed, width and lanes mean. */
#ifndef GP_CALIBRATE_HARDWARE_PORT_H
#define GP_CALIBRATE_HARDWARE_PORT_H

#include "calibrate/hardware/finding.h"

enum { GP_FULL_WIDTH = 4 };

/* "InfiniBand", "Ethernet" or NULL. */
const char *gp_link_layer_name(gp_link_layer layer);

/* The data lanes that a code of max_vl_num stands for, or 0. */
uint32_t gp_lanes_of_code(double code);

/* The InfiniBand links that fit a rate, a width and a generation's name, of which any may be 0 or
 * empty. Returns how many, the likeliest in `link`, and all as "4xQDR or 4xFDR10" in `names`. */
size_t gp_links_advertised_as(double gbps, double lanes, const char *generation, gp_link *link,
                              gp_text *names);

/* The same for a port's rate and lanes. Links that its adapter cannot run count only if no other
 * fits. */
size_t gp_port_links(const gp_host_port *port, const char *generation, gp_link *link,
                     gp_text *names);

/* The port's link, or else the likeliest InfiniBand link of its rate. Its width is 0 if none fits.
 */
gp_link gp_port_likely_link(const gp_host_port *port, gp_text *names);

/* Finds a link with fewer lanes than any that is sold. */
void gp_port_check_width(const gp_hosts *hosts, const gp_component *port, gp_findings *findings,
                         gp_warnings *warnings);

/* Two lanes are a fault from HDR on only if four were meant. The `stated` link may say so, unless
 * its width is 0, and so may another report of the port among `hosts`. */
void gp_port_check_half_width(const gp_hosts *hosts, const gp_component *port, gp_link stated,
                              gp_findings *findings, gp_warnings *warnings);

/* Finds a port that has trained to an older speed than the `stated` link, unless its width is 0. */
void gp_port_check_speed(const gp_hosts *hosts, const gp_component *port, gp_link stated,
                         gp_findings *findings, gp_warnings *warnings);

#endif
