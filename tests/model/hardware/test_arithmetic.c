/* Link, packet and PCIe arithmetic against the specifications. */
#include "model/hardware/link.h"
#include "model/hardware/packet.h"
#include "model/hardware/pcie.h"
#include "tests/check.h"

static gp_link link_of(const char *text)
{
    gp_link link;
    gp_error error;
    REQUIRE_OK(gp_link_parse(text, &link, &error));
    return link;
}

TEST(arithmetic, links_by_their_usual_names)
{
    CHECK_EQUAL(gp_link_data_bps(link_of("qdr")), 32e9);
    CHECK_EQUAL(gp_link_advertised_bps(link_of("4X QDR")), 40e9);
    CHECK_EQUAL(gp_link_data_bps(link_of("12xDDR")), 48e9);
    CHECK_EQUAL(gp_link_data_bps(link_of("FDR10")), 40e9);
    CHECK_NEAR(gp_link_data_bps(link_of("FDR")), 54.545e9, 1e-5);
    CHECK_TEXT(gp_link_text(link_of("HDR100")).text, "2xHDR");
    CHECK_TEXT(gp_link_text(link_of("ndr200")).text, "2xNDR");
    CHECK_TEXT(gp_link_text(link_of("100 gbe")).text, "100GbE");
    gp_link link;
    CHECK(gp_link_parse("3xQDR", &link, NULL) == GP_INVALID);
    CHECK(gp_link_parse("40", &link, NULL) == GP_INVALID);
}

TEST(arithmetic, headers_of_each_operation)
{
    gp_framing framing = {2048, gp_protocol_overhead_bytes(GP_INFINIBAND), 0, GP_RC};
    CHECK_EQUAL(framing.overhead_bytes, 28);
    CHECK_EQUAL(gp_protocol_overhead_bytes(GP_ROCE_V1), 94);
    CHECK_EQUAL(gp_protocol_overhead_bytes(GP_ROCE_V2), 82);
    CHECK_EQUAL(gp_message_wire_cost(&framing, GP_SEND, 5).wire_bytes, 28 + 8);
    CHECK_EQUAL(gp_message_wire_cost(&framing, GP_WRITE, 4097).wire_bytes, 3 * 28 + 16 + 4100);
    CHECK_EQUAL(gp_message_wire_cost(&framing, GP_WRITE_IMMEDIATE, 8).wire_bytes, 28 + 16 + 4 + 8);
    CHECK_EQUAL(gp_message_wire_cost(&framing, GP_READ, 65536).wire_bytes, 28 + 16);
    CHECK_EQUAL(gp_message_wire_cost(&framing, GP_READ_RESPONSE, 6144).wire_bytes,
                3 * 28 + 8 + 6144);
    CHECK_EQUAL(gp_message_wire_cost(&framing, GP_READ_RESPONSE, 8).wire_bytes, 28 + 4 + 8);
    CHECK_EQUAL(gp_message_wire_cost(&framing, GP_ATOMIC, 8).wire_bytes, 28 + 28);
    CHECK_EQUAL(gp_message_wire_cost(&framing, GP_ATOMIC_RESPONSE, 8).wire_bytes, 28 + 12);
    CHECK_EQUAL(gp_message_wire_cost(&framing, GP_ACK, 0).wire_bytes, 32);
    CHECK_EQUAL(gp_largest_packet_blocks(&framing), 33);
    framing.transport = GP_UD;
    CHECK_EQUAL(gp_message_wire_cost(&framing, GP_SEND, 2048).wire_bytes, 28 + 8 + 2048);
}

TEST(arithmetic, inline_data_fills_a_descriptor_after_its_header)
{
    CHECK_EQUAL(gp_descriptor_bytes(GP_WRITE, GP_RC, 64 - 36), 64);
    CHECK_EQUAL(gp_descriptor_bytes(GP_WRITE, GP_RC, 64 - 35), 128);
    CHECK_EQUAL(gp_descriptor_bytes(GP_SEND, GP_RC, 236), 256);
    CHECK_EQUAL(gp_descriptor_bytes(GP_SEND, GP_UD, 188), 256);
    CHECK_EQUAL(gp_descriptor_bytes(GP_SEND, GP_UD, 189), 320);
}

TEST(arithmetic, tlps_are_counted_exactly)
{
    gp_pcie pcie = {{3, 8}, .mps_bytes = 256, .mrrs_bytes = 512, .completion_bytes = 128};
    const gp_pcie_cost write = gp_pcie_write_cost(&pcie, 513),
                       read = gp_pcie_read_cost(&pcie, 1100);
    CHECK_EQUAL(write.data_tlps, 3);
    CHECK_EQUAL(write.with_bytes, 516 + 3 * 24);
    CHECK_EQUAL(read.request_tlps, 3);
    CHECK_EQUAL(read.data_tlps, 9);
    CHECK_EQUAL(read.with_bytes, 1100 + 9 * 20 + 3 * 4);
    CHECK_EQUAL(read.against_bytes, 3 * 24 + 9 * 4);
    pcie.gap_symbols = 2;
    CHECK_EQUAL(gp_pcie_write_cost(&pcie, 256).with_bytes, 256 + 24 + 16);
    pcie = (gp_pcie){{6, 16}, .mps_bytes = 512};
    CHECK_EQUAL(gp_pcie_write_cost(&pcie, 512).with_bytes, 512 + 16);
    CHECK_EQUAL(gp_slot_data_bps(pcie.trained), 16 * 59e9);
}

TEST(arithmetic, slots_by_their_usual_names)
{
    const char *const spellings[][2] = {{"gen3x8", "gen3x8"},
                                        {"Gen4 x16", "gen4x16"},
                                        {"PCIe 5.0 x4", "gen5x4"},
                                        {"gen2", "gen2"},
                                        {"X16", "x16"}};
    gp_slot slot;
    for (size_t i = 0; i < GP_COUNT(spellings); i++)
        if (CHECK(gp_slot_parse(spellings[i][0], &slot, NULL) == GP_OK))
            CHECK_TEXT(gp_slot_text(slot).text, spellings[i][1]);
    const char *const wrong[] = {"gen7", "gen3x3", "4", "16", "gen", "gen3x"};
    for (size_t i = 0; i < GP_COUNT(wrong); i++)
        CHECK_THAT(gp_slot_parse(wrong[i], &slot, NULL) == GP_INVALID, "took %s", wrong[i]);
}
