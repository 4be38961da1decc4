#include "model/hardware/pcie.h"

#include <string.h>

#include "model/base/names.h"

/* Specified by PCI-SIG, except the DLLP ratio, a rule of thumb from Kalia et al. (2016). */
enum {
    LANE_CODES = 100,
    REQUEST_HEADER_BYTES = 16, /* with a 64-bit address */
    COMPLETION_HEADER_BYTES = 12,
    FRAMING_BYTES = 8, /* start or token, sequence number, LCRC, end; flits have none */
    DLLP_PAIR_BYTES = 16,
    TLPS_PER_DLLP_PAIR = 4,
    FIRST_FLIT_GENERATION = 6,
};

static const double LANE_BPS[GP_NEWEST_PCIE + 1] = {
    [1] = 2.5e9 * 8 / 10 * (1 - 4.0 / 1538),  [2] = 5e9 * 8 / 10 * (1 - 4.0 / 1538),
    [3] = 8e9 * 128 / 130 * (1 - 1.0 / 372),  [4] = 16e9 * 128 / 130 * (1 - 1.0 / 372),
    [5] = 32e9 * 128 / 130 * (1 - 1.0 / 372), [6] = 64e9 * 236 / 256,
};

static const int LANES[] = {0, 1, 2, 4, 8, 16};

gp_text gp_slot_text(gp_slot slot)
{
    if (!slot.lanes)
        return gp_text_of("gen%d", slot.generation);
    if (!slot.generation)
        return gp_text_of("x%d", slot.lanes);
    return gp_text_of("gen%dx%d", slot.generation, slot.lanes);
}

static const char *skip_word(const char *text, const char *word)
{
    text += strspn(text, " -_");
    return strncasecmp(text, word, strlen(word)) == 0 ? text + strlen(word) : text;
}

gp_status gp_slot_parse(const char *text, gp_slot *slot, gp_error *error)
{
    const char *rest = skip_word(skip_word(skip_word(text, "pcie"), "gen"), "");
    gp_slot read = {0};
    if (*rest >= '1' && *rest <= '0' + GP_NEWEST_PCIE) {
        read.generation = *rest - '0';
        rest = skip_word(rest + 1, ".0");
    }
    for (size_t i = 1; i < GP_COUNT(LANES) && *rest && !read.lanes; i++)
        if (gp_same_name(rest, gp_text_of("x%d", LANES[i]).text))
            read.lanes = LANES[i];
    const bool bare_number = strlen(text) == 1; /* "4" could be a generation or a width */
    if (bare_number || (*rest ? !read.lanes : !read.generation))
        return GP_REFUSE(error,
                         "unknown slot '%.64s'; write gen1 to gen6, x1, x2, x4, x8 or x16, or "
                         "both, as in gen3x8",
                         text);
    *slot = read;
    return GP_OK;
}

double gp_slot_encode(gp_slot slot)
{
    return slot.generation * LANE_CODES + slot.lanes;
}

gp_slot gp_slot_decode(double code)
{
    return (gp_slot){(int)code / LANE_CODES, (int)code % LANE_CODES};
}

double gp_slot_data_bps(gp_slot slot)
{
    return LANE_BPS[slot.generation] * slot.lanes;
}

static bool uses_flits(const gp_pcie *pcie)
{
    return pcie->trained.generation >= FIRST_FLIT_GENERATION;
}

uint32_t gp_pcie_request_overhead_bytes(const gp_pcie *pcie)
{
    return REQUEST_HEADER_BYTES + (uses_flits(pcie) ? 0U : FRAMING_BYTES);
}

uint32_t gp_pcie_completion_overhead_bytes(const gp_pcie *pcie)
{
    return COMPLETION_HEADER_BYTES + (uses_flits(pcie) ? 0U : FRAMING_BYTES);
}

static uint32_t pieces(uint32_t bytes, uint32_t piece_bytes)
{
    return (bytes + piece_bytes - 1) / piece_bytes;
}

static double tlp_bytes(const gp_pcie *pcie, uint32_t tlps, uint32_t overhead_bytes)
{
    return tlps * (overhead_bytes + pcie->gap_symbols * pcie->trained.lanes);
}

/* Flits carry acknowledgements and credits in bytes that the lane rate already leaves out. */
static double dllp_bytes(const gp_pcie *pcie, uint32_t tlps)
{
    return uses_flits(pcie) ? 0 : (double)tlps * DLLP_PAIR_BYTES / TLPS_PER_DLLP_PAIR;
}

gp_pcie_cost gp_pcie_write_cost(const gp_pcie *pcie, uint32_t bytes)
{
    const uint32_t tlps = pieces(bytes, pcie->mps_bytes);
    return (gp_pcie_cost){
        .data_tlps = tlps,
        .with_bytes =
            4.0 * pieces(bytes, 4) + tlp_bytes(pcie, tlps, gp_pcie_request_overhead_bytes(pcie)),
        .against_bytes = dllp_bytes(pcie, tlps),
    };
}

gp_pcie_cost gp_pcie_read_cost(const gp_pcie *pcie, uint32_t bytes)
{
    const uint32_t requests = pieces(bytes, pcie->mrrs_bytes);
    const uint32_t completions =
        bytes / pcie->mrrs_bytes * pieces(pcie->mrrs_bytes, pcie->completion_bytes) +
        pieces(bytes % pcie->mrrs_bytes, pcie->completion_bytes);
    return (gp_pcie_cost){
        .data_tlps = completions,
        .request_tlps = requests,
        .with_bytes = 4.0 * pieces(bytes, 4) + dllp_bytes(pcie, requests) +
                      tlp_bytes(pcie, completions, gp_pcie_completion_overhead_bytes(pcie)),
        .against_bytes = dllp_bytes(pcie, completions) +
                         tlp_bytes(pcie, requests, gp_pcie_request_overhead_bytes(pcie)),
    };
}
