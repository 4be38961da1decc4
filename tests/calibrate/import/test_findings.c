/* What inventories say of faults with no figure, and which line says it. */
#include <string.h>

#include "tests/calibrate/import/pastes.h"

#define PORT(name, state, rate, layer)                                                             \
    "Infiniband device '" name "' port 1 status:\nstate: " state "\nrate: " rate                   \
    "\nlink_layer: " layer "\n"
#define IB(name, rate) PORT(name, "4: ACTIVE", rate, "InfiniBand")
#define CARD(address, model)                                                                       \
    address " Infiniband controller: Mellanox Technologies Family [" model "]\n"
#define SLOT(speed, width)                                                                         \
    "LnkCap: Port #0, Speed " speed "GT/s, Width " width "\nLnkSta: Speed " speed                  \
    "GT/s, Width " width "\n"
#define LOG(text) "n1:1:1 [0] NCCL INFO " text "\n"

/* With --link, unless it is NULL. */
static const gp_import *applied(const char *text, const char *link)
{
    gp_import *import = paste_to_change(text);
    gp_settings given = {0};
    gp_error error;
    if (link)
        REQUIRE_OK(gp_settings_parse(&given, GP_SET_LINK, link, GP_FROM_FLAG, &error));
    gp_import_apply(import, &given);
    return import;
}

/* Each as "shows link-rate n1/mlx5_0:3;". */
static gp_text found(const char *text, const char *link)
{
    static const char *const TYPES[] = {"shows", "suggests", "clears"};
    gp_text all = {""};
    const gp_import *import = applied(text, link);
    GP_EACH_FINDING (finding, &import->findings)
        if (finding->type < GP_FAILED_RUN)
            all = gp_text_of("%s%s %s %s/%s:%zu;", all.text, TYPES[finding->type],
                             gp_fault_kind_name(finding->kind), finding->source.host,
                             finding->source.device, finding->source.line);
    return all;
}

/* As "4xEDR:3". */
static gp_text stated(const char *text, gp_setting setting)
{
    const gp_import *import = applied(text, NULL);
    return gp_text_of("%s:%zu", gp_settings_text(&import->inventory, setting).text,
                      import->findings.stated[setting].line);
}

TEST(import_findings, name_the_line_that_shows_them)
{
    CHECK_TEXT(
        found("[me@n1 ~]$ lspci\n" CARD(
                  "3b:00.0",
                  "ConnectX-5") "LnkCap: Speed 8GT/s, Width x16\nLnkSta: Speed 8GT/s, Width x8\n",
              NULL)
            .text,
        "shows pcie-width n1/3b:00.0:4;");
    CHECK_TEXT(
        found("3a:00.0 PCI bridge: Intel\nBus: primary=3a, secondary=3b, subordinate=3c\n" SLOT(
                  "8", "x8") CARD("3c:00.0", "ConnectX-5") SLOT("8", "x16"),
              NULL)
            .text,
        "shows pcie-width /3a:00.0:4;");
    CHECK_TEXT(found(IB("mlx5_0", "56 Gb/sec (4X FDR)"), "EDR").text, "shows link-rate /mlx5_0:3;");
    CHECK_TEXT(found(LOG("NET/IB : No device found.") LOG("Using network Socket"), NULL).text,
               "shows software n1/:2;");
}

TEST(import_findings, settings_name_their_lines)
{
    static const char TWO[] = "me@n1:~$ ibstatus\n" IB("a", "200 Gb/sec (4X HDR)")
        CARD("3b:00.0", "ConnectX-6") "MaxPayload 256 bytes, MaxReadReq 512 bytes\n" SLOT(
            "16", "x16") "me@n2:~$ ibstatus\n" IB("a", "100 Gb/sec (4X EDR)")
            CARD("3b:00.0", "ConnectX-5") SLOT("8", "x16");
    CHECK_TEXT(stated(TWO, GP_SET_LINK).text, "4xEDR:13");
    CHECK_TEXT(stated(TWO, GP_SET_MPS).text, "256:7");
    CHECK_TEXT(stated(TWO, GP_SET_PCIE).text, "gen4x16:9");
    CHECK_TEXT(stated(TWO, gp_setting_at(GP_SET_PCIE, GP_PEER)).text, "gen3x16:17");
    CHECK_TEXT(
        stated("ACSCtl: SrcValid- ReqRedir-\nACSCtl: SrcValid+ ReqRedir+\n", GP_SET_ACS).text,
        "yes:2");
    CHECK_TEXT(stated(LOG("Using network IB")
                          LOG("NET/IB : GPU Direct RDMA Disabled for HCA 0 'a'"),
                      GP_SET_GPUDIRECT)
                   .text,
               "no:2");
}
