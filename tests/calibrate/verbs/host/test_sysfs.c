/* Reading a port from folders laid out as the kernel lays out sysfs. */
#include "calibrate/verbs/host/sysfs.h"
#include "tests/calibrate/verbs/written_node.h"

/* "MEMBERSxLINK", where the codes say 40 Gb/s. */
static gp_text ethernet_of(const gp_text *sysfs)
{
    const gp_host_port port = gp_sysfs_port(sysfs->text, "mlx5_0", 1, true, (gp_link){GP_QDR, 4});
    return gp_text_of("%ux%s", port.members, gp_link_text(port.link).text);
}

TEST(verbs_sysfs, the_interface_gives_the_speed_and_the_members_of_a_bond)
{
    const gp_text sysfs = sysfs_make();
    sysfs_put(&sysfs, "class/infiniband/mlx5_0/ports/1/gid_attrs/ndevs", "0", "eth0");
    sysfs_put(&sysfs, "class/net/eth0", "speed", "-1");
    CHECK_TEXT(ethernet_of(&sysfs).text, "1x40GbE");
    sysfs_put(&sysfs, "class/net/eth0", "speed", "200000");
    CHECK_TEXT(ethernet_of(&sysfs).text, "1x200GbE");

    sysfs_put(&sysfs, "class/infiniband/mlx5_0/ports/1/gid_attrs/ndevs", "0", "bond0");
    sysfs_put(&sysfs, "class/net/bond0/bonding", "slaves", "eth0 eth1");
    sysfs_put(&sysfs, "class/net/eth0/device/infiniband/mlx5_0", "node_type", "1: CA");
    sysfs_put(&sysfs, "class/net/eth1", "speed", "200000");
    sysfs_put(&sysfs, "class/net/bond0", "speed", "400000");
    CHECK_TEXT(ethernet_of(&sysfs).text, "2x200GbE");
    sysfs_put(&sysfs, "class/net/bond0", "speed", "200000"); /* one stands by */
    CHECK_TEXT(ethernet_of(&sysfs).text, "1x200GbE");
    sysfs_put(&sysfs, "class/net/bond0", "speed", "400000"); /* of two adapters */
    sysfs_put(&sysfs, "class/net/eth1/device/infiniband/mlx5_1", "node_type", "1: CA");
    CHECK_TEXT(ethernet_of(&sysfs).text, "1x200GbE");
    sysfs_remove(&sysfs);
}

TEST(verbs_sysfs, software_and_xdr_ports_are_recognised)
{
    const gp_text sysfs = sysfs_make();
    sysfs_put(&sysfs, "class/infiniband/rxe0", "parent", "eth0");
    CHECK(gp_sysfs_port(sysfs.text, "rxe0", 1, true, (gp_link){0}).is_software);
    CHECK(!gp_sysfs_port(sysfs.text, "mlx5_0", 1, true, (gp_link){0}).is_software);
    sysfs_put(&sysfs, "class/infiniband/mlx5_0/ports/1", "rate", "800 Gb/sec (4X XDR)");
    sysfs_put(&sysfs, "class/infiniband/mlx5_0/ports/2", "rate", "400 Gb/sec (4X NDR)");
    const gp_link ndr = {GP_NDR, 4};
    CHECK_TEXT(gp_link_text(gp_sysfs_port(sysfs.text, "mlx5_0", 1, false, ndr).link).text, "4xXDR");
    CHECK_TEXT(gp_link_text(gp_sysfs_port(sysfs.text, "mlx5_0", 2, false, ndr).link).text, "4xNDR");
    sysfs_remove(&sysfs);
}

TEST(verbs_sysfs, counters_are_read_by_each_drivers_names_and_summed_over_ports)
{
    const gp_text sysfs = sysfs_make();
    sysfs_put(&sysfs, "class/infiniband/mlx5_0/ports/1/counters", "symbol_error", "N/A (no PMA)");
    sysfs_put(&sysfs, "class/infiniband/mlx5_0/ports/1/hw_counters", "rx_write_requests", "9");
    gp_counters counters = {0};
    gp_sysfs_add_counters(sysfs.text, "mlx5_0", 1, &counters);
    CHECK(!counters.has_any);

    sysfs_put(&sysfs, "class/infiniband/mlx5_0/ports/1/hw_counters", "packet_seq_err", "12");
    sysfs_put(&sysfs, "class/infiniband/mlx5_0/ports/2/hw_counters", "packet_seq_err", "30");
    sysfs_put(&sysfs, "class/infiniband/mlx5_0/ports/2/counters", "port_xmit_wait",
              "9007199254740993");
    sysfs_put(&sysfs, "class/infiniband/irdma0/ports/1/hw_counters", "Nak Sequence Error", "100");
    gp_sysfs_add_counters(sysfs.text, "mlx5_0", 1, &counters);
    gp_sysfs_add_counters(sysfs.text, "mlx5_0", 2, &counters);
    gp_sysfs_add_counters(sysfs.text, "irdma0", 1, &counters);
    CHECK_EQUAL(gp_counters_retries(&counters), 142);
    CHECK(counters.values[gp_counter_find("port_xmit_wait")] == UINT64_C(9007199254740993));
    sysfs_remove(&sysfs);
}
