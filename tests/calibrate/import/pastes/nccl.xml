<system version="1">
<cpu numaid="0" vendor="AuthenticAMD" familyid="175" modelid="1">
<pci busid="0000:00:00.0" class="0x060400" link_speed="16.0 GT/s PCIe" link_width="16">
  <pci busid="0000:02:00.0" class="0x030200" vendor="0x10de" device="0x20b2"><gpu dev="0"/></pci>
  <pci busid="0000:03:00.0" class="0x020700" vendor="0x15b3" device="0x101b" link_speed="16.0 GT/s PCIe" link_width="16">
    <nic><net name="mlx5_0" speed="200000" port="1" guid="0xa0"/></nic>
  </pci>
  <pci busid="0000:12:00.0" class="0x030200" vendor="0x10de" device="0x20b2"><gpu dev="1"/></pci>
  <pci busid="0000:13:00.0" class="0x020700" vendor="0x15b3" device="0x101b" link_speed="16.0 GT/s PCIe" link_width="16">
    <nic><net name="mlx5_1" speed="200000" port="1" guid="0xa1"/></nic>
  </pci>
</pci></cpu>
</system>
