/* What the two kinds of topology XML share: xml.c parses, and hands each kind its elements. */
#ifndef GP_CALIBRATE_IMPORT_SERVERS_XML_H
#define GP_CALIBRATE_IMPORT_SERVERS_XML_H

#include "calibrate/import/servers/draft.h"

/* What an element passes on to those within it. It starts as a copy of its parent's. */
typedef struct gp_xml_scope {
    uint32_t at; /* the component that the element is, or is in */

    /* hwloc's. */
    bool has_bit_types; /* from format 3 on */
    bool is_numa_node;
    unsigned family; /* of the processor */

    /* NCCL's. A function of no stated class waits for its contents to say what it is. */
    bool is_waiting, is_infiniband;
    gp_word address;
    gp_pci_id id;
    gp_slot slot;
} gp_xml_scope;

typedef struct gp_xml_element {
    const char *name;
    const char **attributes; /* names and values in turn, ending with NULL */
    gp_xml_scope *scope, *parent;
    gp_hosts *tree;
    const gp_catalogue *catalogue;
} gp_xml_element;

/* An attribute's value, without control characters; empty if there is none. */
gp_text gp_xml_text(const gp_xml_element *element, const char *name);

/* The same as a decimal number or, after "0x", a hexadecimal one; 0 if it is neither. */
unsigned gp_xml_number(const gp_xml_element *element, const char *name);

gp_status gp_hwloc_take(const gp_xml_element *element, gp_error *error);
gp_status gp_nccl_take(const gp_xml_element *element, gp_error *error);

#endif
