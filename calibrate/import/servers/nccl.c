/* The elements of NCCL's topology XML. It leaves out root ports, and shows a switch as one bridge.
 */
#include <stdlib.h>
#include <string.h>

#include "calibrate/hardware/bond.h"
#include "calibrate/hardware/functions.h"
#include "calibrate/hardware/identity.h"
#include "calibrate/import/servers/xml.h"

/* NCCL adds CPUID's extended family as a high digit, so AMD's 23 is its 143. */
static unsigned usual_family(unsigned printed)
{
    return printed > 0x7f && printed % 16 == 15 ? 15 + printed / 16 : printed;
}

static gp_status take_cpu(const gp_xml_element *element, gp_error *error)
{
    gp_processor_identify(element->tree->components, "",
                          usual_family(gp_xml_number(element, "familyid")),
                          gp_xml_number(element, "modelid"));
    element->scope->at = 0;
    return gp_scan(gp_xml_text(element, "numaid").text, "%n", NULL)
               ? gp_hosts_enter_numa_node(element->tree, gp_xml_number(element, "numaid"),
                                          &element->scope->at, error)
               : GP_OK;
}

/* Adds the function that waits in a scope. A card's second function may have an element of its own.
 */
static gp_status settle(const gp_xml_element *element, gp_xml_scope *scope, unsigned pci_class,
                        gp_error *error)
{
    gp_hosts *tree = element->tree;
    gp_component_kind kind;
    if (!scope->is_waiting || !gp_function_kind(pci_class, scope->id, &kind))
        return GP_OK;
    scope->is_waiting = false;
    scope->is_infiniband = pci_class == GP_CLASS_INFINIBAND;
    GP_EACH_COMPONENT (card, tree, tree->components, GP_COMPONENT_CARD)
        if (kind == GP_COMPONENT_CARD && gp_is_same_device(card->name, scope->address.text)) {
            scope->at = (uint32_t)(card - tree->components);
            return GP_OK;
        }
    GP_TRY(gp_draft_add_bridge(tree, &scope->at, error));
    GP_TRY(gp_hosts_enter_function(tree, element->catalogue, scope->address.text, pci_class,
                                   scope->id, &scope->at, error));
    tree->components[scope->at].pci.trained = scope->slot;
    tree->components[scope->at].pci.may_lack_rdma = false; /* unless its <nic> casts doubt */
    return GP_OK;
}

static gp_status take_function(const gp_xml_element *element, gp_error *error)
{
    GP_TRY(settle(element, element->parent, GP_CLASS_BRIDGE, error));
    double gt_per_s = 0;
    gp_scan(gp_xml_text(element, "link_speed").text, "%n", &gt_per_s);
    *element->scope =
        (gp_xml_scope){.at = element->parent->at,
                       .is_waiting = true,
                       .address = gp_word_of(gp_xml_text(element, "busid").text, GP_NAME_BYTES),
                       .id = {gp_xml_number(element, "vendor"), gp_xml_number(element, "device")},
                       .slot = gp_slot_of(gt_per_s, gp_xml_number(element, "link_width"))};
    return settle(element, element->scope, gp_xml_number(element, "class") >> 8, error);
}

/* Only RDMA devices have a port; "a+b" is NCCL's own joining of two that it also lists. */
static gp_status take_net(const gp_xml_element *element, gp_error *error)
{
    const gp_text name = gp_xml_text(element, "name");
    uint32_t at = element->scope->at;
    gp_component *card = &element->tree->components[at];
    if (card->kind != GP_COMPONENT_CARD || !gp_xml_number(element, "port") ||
        strchr(name.text, '+'))
        return GP_OK;
    card->pci.system_guid = strtoull(gp_xml_text(element, "guid").text, NULL, 16);
    GP_TRY(gp_hosts_add(element->tree, GP_COMPONENT_PORT, name.text, &at, error));
    gp_host_port *port = &element->tree->components[at].port;
    const double gbps = gp_xml_number(element, "speed") / 1e3;
    gp_text names;
    if (gbps > 0 && !element->scope->is_infiniband)
        gp_port_set_ethernet(port, gbps, 0, gp_is_bond_name(name.text));
    else if (gbps > 0)
        gp_links_advertised_as(gbps, 0, "", &port->link, &names);
    return GP_OK;
}

gp_status gp_nccl_take(const gp_xml_element *element, gp_error *error)
{
    const char *name = element->name;
    if (gp_scan(name, "cpu$"))
        return take_cpu(element, error);
    if (gp_scan(name, "pci$"))
        return take_function(element, error);
    if (gp_scan(name, "net$"))
        return take_net(element, error);
    if (gp_scan(name, "gpu$") || gp_scan(name, "nic$")) {
        GP_TRY(settle(element, element->parent,
                      gp_scan(name, "gpu") ? GP_CLASS_3D : GP_CLASS_ETHERNET, error));
        *element->scope = *element->parent;
        /* A dump also lists the card of the job's sockets. */
        gp_component *own = &element->tree->components[element->scope->at];
        if (own->kind == GP_COMPONENT_CARD)
            own->pci.may_lack_rdma = !*own->pci.hca && !element->scope->is_infiniband;
    }
    return GP_OK;
}
