// The files in which KFD describes a machine: node 0 is the CPU, and node 1 the GPU.
#include "driver/driver.h"
#include "gfxc/gfxc.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Few, since programs size their grids by it.
enum { COMPUTE_UNITS = 4 };
// Of the shader clock and the wall clock, which both count the emulator's cycles.
enum { CLOCK_MHZ = 1000, CLOCK_KHZ = 1000 * CLOCK_MHZ };

// libdrm's amdgpu_gpu_info.
typedef struct GpuInfo {
    uint32_t asic, revision, external_revision, family;
    uint64_t flags, engine_khz, memory_khz;
    uint32_t graphics_pipeline[8];
    uint32_t wall_clock_khz;
    uint32_t tiling_and_layout[85];
} GpuInfo;

// gfx90a is 9, 0, 10.
typedef struct Version {
    unsigned major, minor, stepping;
} Version;

bool gfxc_sim_knows_cpu(const char *cpu) {
    for (unsigned i = 0; gfxc_cpu_name(i); i++)
        if (strcmp(cpu, gfxc_cpu_name(i)) == 0)
            return !strstr(cpu, "generic");
    return false;
}

static Version version_of(const char *cpu) {
    unsigned digits = (unsigned)strtoul(cpu + strlen("gfx"), NULL, 16);
    return (Version){(digits >> 12) * 10 + (digits >> 8 & 15), digits >> 4 & 15, digits & 15};
}

// The runtime's image library wants a family that it knows, and a revision within it.
void describe_gpu(const char *cpu, void *info) {
    static const uint32_t families[] = {[9] = 141, [10] = 143, [11] = 145, [12] = 152};
    *(GpuInfo *)info = (GpuInfo){.family = families[version_of(cpu).major],
                                 .engine_khz = CLOCK_KHZ,
                                 .memory_khz = CLOCK_KHZ,
                                 .wall_clock_khz = CLOCK_KHZ};
}

static void write_cpu(FILE *out, const char *cpu) {
    (void)cpu;
    fprintf(out, "cpu_cores_count %ld\nsimd_count 0\nmem_banks_count 1\nio_links_count 1\n",
            sysconf(_SC_NPROCESSORS_ONLN));
}

static void write_cpu_memory(FILE *out, const char *cpu) {
    (void)cpu;
    fprintf(out, "heap_type 0\nsize_in_bytes %" PRIu64 "\nwidth 64\nmem_clk_max 1000\n",
            (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE));
}

static void write_gpu(FILE *out, const char *cpu) {
    enum { AMD = 0x1002, AQL_DOORBELLS = 2 << 12, SRAM_ECC = 1 << 26 };
    Version version = version_of(cpu);
    unsigned number = version.major * 10000 + version.minor * 100 + version.stepping;
    bool is_rdna = version.major >= 10;
    bool is_cdna = number == 90008 || number == 90010 || (!is_rdna && version.minor >= 4);
    bool has_large_lds = version.minor == 5 && (version.major == 9 || version.major == 12);
    unsigned simds = is_rdna ? 2 : 4;
    fprintf(out, "gfx_target_version %u\nvendor_id %d\ndevice_id 1\nlocation_id 256\n", number,
            AMD);
    fprintf(out, "drm_render_minor %d\ncapability %d\n", RENDER_MINOR,
            AQL_DOORBELLS | (is_cdna ? SRAM_ECC : 0));
    fprintf(out, "simd_count %u\nsimd_per_cu %u\ncu_per_simd_array %d\n", COMPUTE_UNITS * simds,
            simds, COMPUTE_UNITS);
    fprintf(out, "wave_front_size %d\nmax_waves_per_simd %d\nlds_size_in_kb %d\n",
            is_rdna ? 32 : 64, is_rdna ? 16 : 8, has_large_lds ? (is_rdna ? 320 : 160) : 64);
    fputs("cpu_cores_count 0\nmem_banks_count 1\ncaches_count 2\nio_links_count 1\n"
          "array_count 1\nsimd_arrays_per_engine 1\nmax_slots_scratch_cu 32\nnum_xcc 1\n"
          "num_gws 64\nnum_cp_queues 24\nnum_sdma_engines 2\nfw_version 1023\n"
          "unique_id 1\n",
          out);
    fprintf(out, "max_engine_clk_fcompute %d\n", CLOCK_MHZ);
}

// Heap type 1 is memory that the host can reach too, without which HIP crashes.
static void write_gpu_memory(FILE *out, const char *cpu) {
    (void)cpu;
    fprintf(out, "heap_type 1\nsize_in_bytes %" PRIu64 "\nwidth 256\nmem_clk_max 1000\n",
            DEVICE_MEMORY_SIZE);
}

#define PCIE_LINK(from, to) "type 2\nnode_from " #from "\nnode_to " #to "\nweight 20\nflags 1\n"
#define DATA_CACHE(level, kib)                                                                     \
    "level " #level "\nsize " #kib "\ncache_line_size 64\ntype 9\nsibling_map 1\n"

static const struct {
    const char *path, *text;
    void (*write)(FILE *out, const char *cpu); // where there is no text
} files[] = {{"generation_id", "1\n"},
             {"system_properties", "platform_oem 0\nplatform_id 0\nplatform_rev 0\n"},
             {"nodes/0/gpu_id", "0\n"},
             {"nodes/0/properties", .write = write_cpu},
             {"nodes/0/mem_banks/0/properties", .write = write_cpu_memory},
             {"nodes/0/io_links/0/properties", PCIE_LINK(0, 1)},
             {"nodes/1/gpu_id", "1\n"},
             {"nodes/1/properties", .write = write_gpu},
             {"nodes/1/mem_banks/0/properties", .write = write_gpu_memory},
             {"nodes/1/io_links/0/properties", PCIE_LINK(1, 0)},
             {"nodes/1/caches/0/properties", DATA_CACHE(1, 32)},
             {"nodes/1/caches/1/properties", DATA_CACHE(2, 4096)}};
enum { FILE_COUNT = sizeof files / sizeof *files };

static void write_contents(FILE *out, const char *cpu, unsigned file) {
    if (files[file].text)
        fputs(files[file].text, out);
    else
        files[file].write(out, cpu);
}

FILE *open_topology_file(const char *cpu, const char *path) {
    enum { MOST_BYTES = 4096 };
    for (unsigned i = 0; i < FILE_COUNT; i++) {
        if (strcmp(path, files[i].path) != 0)
            continue;
        FILE *file = fmemopen(NULL, MOST_BYTES, "w+");
        if (file) {
            write_contents(file, cpu, i);
            (void)fseek(file, 0, SEEK_SET); // which cannot fail in memory
        }
        return file;
    }
    errno = ENOENT;
    return NULL;
}

// If a folder cannot be made, opening the file tells why.
static FILE *create_with_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        (void)mkdir(path, ACCESSPERMS);
        *slash = '/';
    }
    return fopen(path, "w");
}

bool gfxc_sim_write_topology(const char *cpu, const char *folder) {
    for (unsigned i = 0; i < FILE_COUNT; i++) {
        char path[PATH_MAX];
        if (!*folder || snprintf(path, sizeof path, "%s/%s", folder, files[i].path) >= PATH_MAX) {
            errno = EINVAL;
            return false;
        }
        FILE *out = create_with_folders(path);
        if (!out)
            return false;
        write_contents(out, cpu, i);
        if (fclose(out) != 0)
            return false;
    }
    return true;
}
