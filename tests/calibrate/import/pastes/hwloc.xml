<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine">
    <object type="Package" os_index="0">
      <info name="CPUFamilyNumber" value="6"/>
      <info name="CPUModelNumber" value="85"/>
      <info name="CPUModel" value="Intel(R) Xeon(R) Gold 6248 CPU @ 2.50GHz"/>
      <object type="NUMANode" os_index="0"/>
      <object type="Bridge" bridge_type="0-1">
        <object type="Bridge" bridge_type="1-1" pci_busid="0000:10:00.0" pci_type="0604 [8086:2030] [0000:0000] 07" pci_link_speed="15.753846">
          <object type="Bridge" bridge_type="1-1" pci_busid="0000:11:00.0" pci_type="0604 [1000:c010] [0000:0000] b0" pci_link_speed="15.753846">
            <object type="Bridge" bridge_type="1-1" pci_busid="0000:12:00.0" pci_type="0604 [1000:c010] [0000:0000] b0" pci_link_speed="31.507692">
              <object type="PCIDev" pci_busid="0000:13:00.0" pci_type="0207 [15b3:101b] [15b3:0007] 00" pci_link_speed="31.507692">
                <object type="OSDev" name="mlx5_0" osdev_type="3">
                  <info name="SysImageGUID" value="0000:0000:0000:0001"/>
                  <info name="Port1State" value="4"/>
                </object>
              </object>
              <object type="PCIDev" pci_busid="0000:13:00.1" pci_type="0207 [15b3:101b] [15b3:0007] 00" pci_link_speed="31.507692"/>
            </object>
            <object type="Bridge" bridge_type="1-1" pci_busid="0000:12:01.0" pci_type="0604 [1000:c010] [0000:0000] b0" pci_link_speed="31.507692">
              <object type="PCIDev" pci_busid="0000:14:00.0" pci_type="0302 [10de:20b5] [10de:1533] a1" pci_link_speed="31.507692"/>
            </object>
          </object>
        </object>
      </object>
    </object>
    <object type="Package" os_index="1">
      <object type="Bridge" bridge_type="0-1">
        <object type="Bridge" bridge_type="1-1" pci_busid="0000:80:00.0" pci_type="0604 [8086:2030] [0000:0000] 07" pci_link_speed="15.753846">
          <object type="PCIDev" pci_busid="0000:81:00.0" pci_type="0207 [15b3:101b] [15b3:0007] 00" pci_link_speed="15.753846">
            <object type="OSDev" name="mlx5_2" osdev_type="3">
              <info name="SysImageGUID" value="0000:0000:0000:0002"/>
            </object>
          </object>
        </object>
        <object type="PCIDev" pci_busid="0000:80:1f.6" pci_type="0200 [8086:1521] [0000:0000] 01" pci_link_speed="0.000000">
          <object type="OSDev" name="eno1" osdev_type="2"/>
        </object>
      </object>
    </object>
  </object>
</topology>
