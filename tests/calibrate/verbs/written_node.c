#include "tests/calibrate/verbs/written_node.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

gp_text sysfs_make(void)
{
    gp_text sysfs = gp_text_of("%s.XXXXXX", test_file("").text);
    REQUIRE(mkdtemp(sysfs.text));
    return sysfs;
}

/* Makes the folders on the way. */
static gp_text place(const gp_text *sysfs, const char *folder, const char *name)
{
    gp_text path = gp_text_of("%s/%s/%s", sysfs->text, folder, name);
    for (char *slash = path.text; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path.text, S_IRWXU);
    }
    return path;
}

static void put_bytes(const gp_text *path, const void *bytes, size_t count)
{
    FILE *file = fopen(path->text, "w");
    REQUIRE(file && fwrite(bytes, 1, count, file) == count && fclose(file) == 0);
}

void sysfs_put(const gp_text *sysfs, const char *folder, const char *name, const char *value)
{
    const gp_text path = place(sysfs, folder, name), line = gp_text_of("%s\n", value);
    put_bytes(&path, line.text, strlen(line.text));
}

void sysfs_point(const gp_text *sysfs, const char *folder, const char *name, const char *target)
{
    REQUIRE(symlink(place(sysfs, target, "").text, place(sysfs, folder, name).text) == 0);
}

void sysfs_put_link(const gp_text *sysfs, const char *folder, const char *speed, const char *width)
{
    sysfs_put(sysfs, folder, "current_link_speed", speed);
    sysfs_put(sysfs, folder, "current_link_width", width);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void sysfs_remove(const gp_text *sysfs)
{
    CHECK(nftw(sysfs->text, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

void sysfs_put_config(const gp_text *sysfs, const char *folder, size_t readable_bytes,
                      uint8_t acs_control)
{
    /* The status says that there are capabilities: power management at 0x40, and then Express at
     * 0x60, which can do payload code 1 and whose Device Control of 0x2937 has payload code 1 and
     * read request code 2. The one extended capability is ACS, number 13, with its control at
     * offset 6. */
    const uint8_t config[4096] = {
        0xb3,         0x15,          [0x06] = 0x10,        [0x34] = 0x40, [0x40] = 0x01,
        0x60,         [0x60] = 0x10, [0x64] = 0x01,        [0x68] = 0x37, 0x29,
        [0x100] = 13, [0x102] = 1,   [0x106] = acs_control};
    const gp_text path = place(sysfs, folder, "config");
    put_bytes(&path, config, readable_bytes);
}

#if GP_VERBS
/* It has `threads` from `first` on, and their NUMA nodes. */
static void open_object(FILE *file, const char *type, unsigned index, unsigned first,
                        unsigned threads)
{
    const unsigned cpus = ((1U << threads) - 1) << first;
    const unsigned nodes = ((1U << (threads + 3) / 4) - 1) << first / 4;
    fprintf(file,
            "<object type=\"%s\" os_index=\"%u\" cpuset=\"0x%x\" complete_cpuset=\"0x%x\" "
            "nodeset=\"0x%x\" complete_nodeset=\"0x%x\"%s>\n",
            type, index, cpus, cpus, nodes, nodes,
            strcmp(type, "NUMANode") == 0 ? " local_memory=\"1073741824\"" : "");
}

static void write_numa_node(FILE *file, unsigned node, const char *devices)
{
    open_object(file, "Group", node, 4 * node, 4);
    open_object(file, "NUMANode", node, 4 * node, 4);
    fputs("</object>", file);
    for (unsigned thread = 4 * node; thread < 4 * node + 4; thread++) {
        if (thread % 2 == 0)
            open_object(file, "Core", thread / 2, thread, 2);
        open_object(file, "PU", thread, thread, 1);
        fputs(thread % 2 ? "</object></object>" : "</object>", file);
    }
    fprintf(file, "%s</object>", devices ? devices : "");
}

gp_machine machine_of(const gp_text *sysfs, const char *const devices[5])
{
    const gp_text path = place(sysfs, "", "topology.xml");
    FILE *file = fopen(path.text, "w");
    REQUIRE(file);
    fputs("<topology version=\"2.0\">\n", file);
    open_object(file, "Machine", 0, 0, 16);
    for (unsigned socket = 0; socket < 2; socket++) {
        open_object(file, "Package", socket, 8 * socket, 8);
        fputs("<info name=\"CPUModel\" value=\"AMD EPYC 7763 64-Core Processor\"/>", file);
        for (unsigned node = 2 * socket; node < 2 * socket + 2; node++)
            write_numa_node(file, node, devices[node]);
        fputs("</object>", file);
    }
    fprintf(file, "%s</object></topology>\n", devices[4] ? devices[4] : "");
    REQUIRE(fclose(file) == 0);
    gp_machine machine;
    gp_error error;
    REQUIRE_OK(gp_machine_open(&machine, sysfs->text, path.text, &error));
    return machine;
}
#endif
