/* The elements of hwloc's XML, in formats 1 to 3. */
#include <stdlib.h>
#include <string.h>

#include "calibrate/hardware/functions.h"
#include "calibrate/hardware/identity.h"
#include "calibrate/import/servers/xml.h"

/* Specified: hwloc's type of an RDMA device, as a number and as a bit, and a port's state. */
enum { OPENFABRICS = 3, OPENFABRICS_BIT = 32, PORT_DOWN = 1 };

static gp_component *component_of(const gp_xml_element *element)
{
    return &element->tree->components[element->scope->at];
}

/* Format 1 puts a socket, and then its buses beside it, into a NUMA node. */
static gp_status take_socket(const gp_xml_element *element, gp_error *error)
{
    element->scope->at = 0;
    GP_TRY(gp_hosts_add(element->tree, GP_COMPONENT_SOCKET, "", &element->scope->at, error));
    if (element->parent->is_numa_node)
        element->parent->at = element->scope->at;
    return GP_OK;
}

static gp_status take_function(const gp_xml_element *element, gp_error *error)
{
    double pci_class, vendor, device, gb_per_s;
    const uint32_t above = element->scope->at;
    const size_t count = element->tree->count;
    if (!gp_scan(gp_xml_text(element, "pci_type").text, "%x [%x:%x]", &pci_class, &vendor,
                 &device) ||
        pci_class > UINT16_MAX || vendor > UINT16_MAX || device > UINT16_MAX)
        return GP_REFUSE(error, "the pci_type of %.20s is not as '0207 [15b3:1017]'",
                         gp_xml_text(element, "pci_busid").text);
    GP_TRY(gp_hosts_enter_function(element->tree, element->catalogue,
                                   gp_xml_text(element, "pci_busid").text, (unsigned)pci_class,
                                   (gp_pci_id){(unsigned)vendor, (unsigned)device},
                                   &element->scope->at, error));
    if (element->scope->at != above && element->tree->count > count &&
        gp_scan(gp_xml_text(element, "pci_link_speed").text, "%n", &gb_per_s))
        gp_set_link_speed(&component_of(element)->pci, element->catalogue, gb_per_s);
    return GP_OK;
}

static gp_status take_object(const gp_xml_element *element, gp_error *error)
{
    const gp_text type = gp_xml_text(element, "type");
    gp_xml_scope *scope = element->scope;
    scope->is_numa_node = gp_scan(type.text, "NUMANode$");
    if (gp_scan(type.text, "Package$") || gp_scan(type.text, "Socket$"))
        return take_socket(element, error);
    if (gp_scan(type.text, "Bridge$") && gp_scan(gp_xml_text(element, "bridge_type").text, "0-"))
        return gp_hosts_add(element->tree, GP_COMPONENT_ROOT_BUS, "", &scope->at, error);
    if (gp_scan(type.text, "Bridge$") || gp_scan(type.text, "PCIDev$"))
        return take_function(element, error);
    const unsigned kind = gp_xml_number(element, "osdev_type");
    if (gp_scan(type.text, "OSDev$") && component_of(element)->kind == GP_COMPONENT_CARD &&
        (scope->has_bit_types ? kind & OPENFABRICS_BIT : kind == OPENFABRICS))
        return gp_hosts_add(element->tree, GP_COMPONENT_PORT, gp_xml_text(element, "name").text,
                            &scope->at, error);
    return GP_OK;
}

/* One port stands for the device here, and is up if any of the device's is. */
static void take_port_info(const gp_xml_element *element, const char *name, const char *value)
{
    gp_component *port = component_of(element);
    if (gp_scan(name, "Port%nState$", NULL) && port->port.state != GP_PORT_UP)
        port->port.state = gp_xml_number(element, "value") == PORT_DOWN ? GP_PORT_DOWN : GP_PORT_UP;
    if (!gp_scan(name, "SysImageGUID$"))
        return;
    uint64_t guid = 0;
    for (char *end; *value; value = end + (*end != '\0'))
        guid = guid << 16 | strtoul(value, &end, 16);
    element->tree->components[port->parent].pci.system_guid = guid;
}

static void take_info(const gp_xml_element *element)
{
    const gp_text name = gp_xml_text(element, "name"), value = gp_xml_text(element, "value");
    gp_component *own = component_of(element), *host = element->tree->components;
    if (own->kind == GP_COMPONENT_PORT)
        take_port_info(element, name.text, value.text);
    else if (own->kind == GP_COMPONENT_GPU &&
             (gp_scan(name.text, "GPUModel$") || gp_scan(name.text, "PCIDevice$")))
        gp_gpu_identify(&own->pci, element->catalogue, value.text);
    else if (gp_scan(name.text, "CPUFamilyNumber$"))
        element->parent->family = gp_xml_number(element, "value");
    else if (gp_scan(name.text, "CPUModelNumber$"))
        gp_processor_identify(host, "", element->parent->family, gp_xml_number(element, "value"));
    else if (gp_scan(name.text, "CPUModel$")) {
        /* The name tells Cascade Lake from Skylake, which the numbers do not. */
        gp_component named = {0};
        gp_processor_identify(&named, value.text, 0, 0);
        if (*named.processor)
            memcpy(host->processor, named.processor, sizeof host->processor);
    }
}

gp_status gp_hwloc_take(const gp_xml_element *element, gp_error *error)
{
    if (strcasecmp(element->name, "info") == 0)
        take_info(element);
    return strcasecmp(element->name, "object") == 0 ? take_object(element, error) : GP_OK;
}
