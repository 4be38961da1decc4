#include "model/catalogue/link_lineup.h"

enum { FULL_WIDTH = 4 };

static const gp_link SOLD[] = {
    {GP_SDR, 4},        {GP_DDR, 4},        {GP_QDR, 4},        {GP_FDR10, 4},
    {GP_FDR, 4},        {GP_EDR, 4},        {GP_HDR, 2},        {GP_HDR, 4},
    {GP_NDR, 2},        {GP_NDR, 4},        {GP_XDR, 4},        {GP_ETHERNET, 10},
    {GP_ETHERNET, 25},  {GP_ETHERNET, 40},  {GP_ETHERNET, 50},  {GP_ETHERNET, 100},
    {GP_ETHERNET, 200}, {GP_ETHERNET, 400}, {GP_ETHERNET, 800},
};

bool gp_sold_link(size_t index, gp_link *link)
{
    if (index < GP_COUNT(SOLD))
        *link = SOLD[index];
    return index < GP_COUNT(SOLD);
}

bool gp_faster_link(gp_link link, gp_link *faster)
{
    if (link.speed != GP_ETHERNET && link.width < FULL_WIDTH) {
        *faster = (gp_link){link.speed, FULL_WIDTH};
        return true;
    }
    /* Half a step, such as QDR to FDR10, is nobody's upgrade. */
    for (size_t i = 0; gp_sold_link(i, faster); i++)
        if (gp_same_fabric(link, *faster) &&
            gp_link_data_bps(*faster) >= 1.5 * gp_link_data_bps(link))
            return true;
    return false;
}

double gp_adapter_number(const gp_catalogue *catalogue, const gp_part *adapter, gp_setting setting)
{
    const gp_part *holder = gp_part_holder(catalogue, adapter, setting);
    return holder ? holder->own.number[setting] : 0;
}
