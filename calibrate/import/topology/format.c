#include "calibrate/import/topology/format.h"

#include <stdlib.h>
#include <string.h>

#include "model/cluster/names.h"

void gp_seen_name(gp_seen_node *node, const char *start, const char *end)
{
    gp_description_copy(node->name, gp_text_of("%.*s", (int)(end - start), start).text);
}

/* Tools print a lane's signalling rate exactly (53.125) or as it is sold (50). */
static bool find_lane_speed(double gbps, gp_speed *speed)
{
    for (*speed = GP_SDR; *speed < GP_ETHERNET; ++*speed) {
        const double sold_gbps = gp_link_advertised_bps((gp_link){*speed, 1}) / 1e9;
        if (gbps >= sold_gbps && gbps <= 1.07 * sold_gbps) {
            *speed = *speed == GP_QDR && gbps > sold_gbps ? GP_FDR10 : *speed;
            return true;
        }
    }
    return false;
}

gp_status gp_seen_rate(gp_seen_link *link, unsigned width, const char *speed, gp_error *error)
{
    const gp_text word = gp_text_of("%.*s", (int)strcspn(speed, " )"), speed);
    gp_text name = word;
    gp_speed by_number;
    link->lacks_speed = !*word.text || *word.text == '?';
    if (link->lacks_speed)
        name = gp_text_of("SDR");
    else if (find_lane_speed(strtod(word.text, NULL), &by_number))
        name = gp_link_generation((gp_link){by_number, 1});
    if (gp_link_parse(gp_text_of("%ux%s", width, name.text).text, &link->link, NULL) == GP_OK)
        return GP_OK;
    return GP_REFUSE(error, "no InfiniBand link has the width %ux and the speed '%.20s'", width,
                     word.text);
}
