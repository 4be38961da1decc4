/* PCI Express arithmetic: slots, and the bytes that each transfer puts on the bus. */
#ifndef GP_MODEL_HARDWARE_PCIE_H
#define GP_MODEL_HARDWARE_PCIE_H

#include <stdint.h>

#include "model/base/units.h"

/* A slot carries a link if it is this much faster: PCIe's packets cost up to a sixth. */
#define GP_SLOT_MARGIN 1.2

enum { GP_NEWEST_PCIE = 6, GP_MOST_LANES = 16 };

/* Either part is 0 when it was not given, as in "gen3" and "x8". */
typedef struct gp_slot {
    int generation;
    int lanes;
} gp_slot;

gp_status gp_slot_parse(const char *text, gp_slot *slot, gp_error *error);
gp_text gp_slot_text(gp_slot slot);

/* A slot as a setting's number, and back. */
double gp_slot_encode(gp_slot slot);
gp_slot gp_slot_decode(double code);

/* The rate of one direction after line coding or flit framing, and clock compensation. */
double gp_slot_data_bps(gp_slot slot);

/* A trained link and how its two ends cut transfers into TLPs. */
typedef struct gp_pcie {
    gp_slot trained;
    uint32_t mps_bytes;
    uint32_t mrrs_bytes;
    uint32_t completion_bytes; /* the host's largest completion; at most the MPS */
    double gap_symbols;        /* idle symbol times that follow each TLP */
} gp_pcie;

/* What one transfer costs. Bytes are bus bytes, idle gaps included. */
typedef struct gp_pcie_cost {
    uint32_t data_tlps;    /* writes or completions */
    uint32_t request_tlps; /* read requests */
    double with_bytes;     /* in the direction of the data */
    double against_bytes;  /* in the other: read requests, acknowledgements and credit updates */
} gp_pcie_cost;

gp_pcie_cost gp_pcie_write_cost(const gp_pcie *pcie, uint32_t bytes);
gp_pcie_cost gp_pcie_read_cost(const gp_pcie *pcie, uint32_t bytes);

/* Header and framing of one TLP, without the gap. */
uint32_t gp_pcie_request_overhead_bytes(const gp_pcie *pcie);
uint32_t gp_pcie_completion_overhead_bytes(const gp_pcie *pcie);

#endif
