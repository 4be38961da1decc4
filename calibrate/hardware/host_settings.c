#include "calibrate/hardware/host_settings.h"

#include "calibrate/hardware/pci.h"

void gp_put_read(gp_settings *settings, gp_setting setting, bool is_known, double number)
{
    if (is_known)
        gp_settings_put(settings, setting, number, GP_FROM_INVENTORY);
}

gp_settings gp_host_settings(const gp_hosts *hosts, const gp_component *port)
{
    gp_settings settings = {0};
    const gp_host_port *own = &port->port;
    gp_put_read(&settings, GP_SET_LINK, own->link.width, gp_link_encode(own->link));
    gp_put_read(&settings, GP_SET_FEC, own->has_fec, own->fec);
    gp_put_read(&settings, GP_SET_MTU, own->mtu_bytes, own->mtu_bytes);
    gp_put_read(&settings, GP_SET_HCA_MTU, own->most_mtu_bytes, own->most_mtu_bytes);
    gp_put_read(&settings, GP_SET_HCA_VLS, own->most_vls && own->layer != GP_LAYER_ETHERNET,
                own->most_vls);

    const gp_component *card = &hosts->components[port->parent];
    const gp_pci_device *pci = &card->pci;
    if (*pci->hca)
        gp_settings_put_name(&settings, GP_SET_HCA, pci->hca, GP_FROM_INVENTORY);
    gp_put_read(&settings, GP_SET_HCA_READS, pci->most_reads, pci->most_reads);
    gp_put_read(&settings, GP_SET_PCIE, gp_slot_is_stated(pci->trained),
                gp_slot_encode(gp_card_slot(hosts, card)));
    gp_put_read(&settings, GP_SET_PCIE_LINKS, pci->links > 1, pci->links);
    gp_put_read(&settings, GP_SET_MPS, pci->mps_bytes, pci->mps_bytes);
    gp_put_read(&settings, GP_SET_MRRS, pci->mrrs_bytes, pci->mrrs_bytes);
    gp_put_read(&settings, GP_SET_RELAXED_ORDERING, pci->ordering,
                pci->ordering == GP_ORDER_RELAXED);

    const gp_component *numa = gp_hosts_above(hosts, card, GP_COMPONENT_NUMA_NODE);
    gp_put_read(&settings, GP_SET_NUMA_NODE, numa, numa ? numa->numa_node : 0);
    return settings;
}

static double size_of(const gp_settings *settings, gp_setting setting)
{
    const double number = settings->number[setting];
    return setting == GP_SET_LINK ? gp_link_data_bps(gp_link_decode(number)) : number;
}

void gp_join_peer(gp_settings *settings, const gp_settings *peer, gp_warnings *warnings)
{
    for (gp_setting setting = 0; setting < GP_SET_PEER; setting++) {
        if (!gp_settings_has(peer, setting))
            continue;
        const bool is_shared = setting < GP_SET_HCA && gp_settings_has(settings, setting);
        if (is_shared && setting != GP_SET_FEC &&
            !gp_settings_same(settings, setting, peer, setting))
            gp_warn(warnings, "the two ends have %s %s and %s; the path has the lesser",
                    gp_setting_name(setting).text, gp_settings_text(settings, setting).text,
                    gp_settings_text(peer, setting).text);
        if (!is_shared || size_of(peer, setting) < size_of(settings, setting))
            gp_settings_copy(settings, gp_setting_at(setting, GP_PEER), peer, setting);
    }
}
