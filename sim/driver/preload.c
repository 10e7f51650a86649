// Stands in for the functions of libc and libdrm through which ROCm's runtime finds the kernel's
// driver. Calls that are about anything else go on to the real ones.
#undef _FORTIFY_SOURCE // whose headers define some of these functions
#include "driver/driver.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define TOPOLOGY "/sys/devices/virtual/kfd/kfd/topology/"
#define RENDER_NODES "/dev/dri/renderD"

static void *find_real(void *_Atomic *known, const char *name) {
    if (!*known)
        *known = dlsym(RTLD_NEXT, name);
    return *known;
}

// The function that this library's own hides.
#define REAL(name)                                                                                 \
    __extension__({                                                                                \
        static void *_Atomic known;                                                                \
        (__typeof__(name) *)find_real(&known, #name);                                              \
    })

// Null where the library is loaded with no GPU to play, as it is in the gfxc-sim command.
static const char *chosen_cpu(void) {
    const char *cpu = getenv(SETTING_CPU);
    return cpu && gfxc_sim_knows_cpu(cpu) ? cpu : NULL;
}

static bool is_under(const char *path, const char *prefix) {
    return path && strncmp(path, prefix, strlen(prefix)) == 0 && chosen_cpu();
}

const char *gfxc_sim_library_path(void) {
    static const char anchor;
    Dl_info found;
    return dladdr(&anchor, &found) ? found.dli_fname : "";
}

static int open_with(int (*real)(const char *, int, ...), const char *path, int flags,
                     va_list rest) {
    if (is_under(path, "/dev/kfd") || is_under(path, RENDER_NODES))
        return open_device_file();
    bool has_mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    return real(path, flags, has_mode ? va_arg(rest, mode_t) : 0);
}

EXPORTED int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int file = open_with(REAL(open), path, flags, rest);
    va_end(rest);
    return file;
}

EXPORTED int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int file = open_with(REAL(open64), path, flags, rest);
    va_end(rest);
    return file;
}

static FILE *fopen_with(FILE *(*real)(const char *, const char *), const char *path,
                        const char *mode) {
    return is_under(path, TOPOLOGY) ? open_topology_file(chosen_cpu(), path + strlen(TOPOLOGY))
                                    : real(path, mode);
}

EXPORTED FILE *fopen(const char *path, const char *mode) {
    return fopen_with(REAL(fopen), path, mode);
}

EXPORTED FILE *fopen64(const char *path, const char *mode) {
    return fopen_with(REAL(fopen64), path, mode);
}

// The runtime counts the entries of one folder. A real stream stands for it, so that the functions
// that are left alone can do no harm.
static _Thread_local struct {
    DIR *stream;
    int next;
    struct dirent entry;
} nodes;

EXPORTED DIR *opendir(const char *path) {
    if (!is_under(path, TOPOLOGY "nodes") || path[strlen(TOPOLOGY "nodes")])
        return REAL(opendir)(path);
    nodes.next = 0;
    return nodes.stream = REAL(opendir)("/");
}

EXPORTED struct dirent *readdir(DIR *stream) {
    if (stream != nodes.stream)
        return REAL(readdir)(stream);
    if (nodes.next == TOPOLOGY_NODES)
        return NULL;
    nodes.entry = (struct dirent){.d_ino = 1, .d_type = DT_DIR, .d_name = {'0' + nodes.next++}};
    return &nodes.entry;
}

EXPORTED int closedir(DIR *stream) {
    if (stream == nodes.stream)
        nodes.stream = NULL;
    return REAL(closedir)(stream);
}

static bool is_device_file(const Device *device, int file) {
    struct stat own, other;
    return fstat(device->file, &own) == 0 && fstat(file, &other) == 0 &&
           own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

EXPORTED int ioctl(int file, unsigned long request, ...) {
    va_list rest;
    va_start(rest, request);
    void *arguments = va_arg(rest, void *);
    va_end(rest);
    Device *device = current_device();
    if (_IOC_TYPE(request) == KFD_IOCTL_TYPE && device && is_device_file(device, file))
        return serve_ioctl(device, request, arguments);
    return REAL(ioctl)(file, request, arguments);
}

// libdrm, whose handle of a GPU is here the Device.

EXPORTED int drmOpenRender(int minor) {
    (void)minor;
    return open_device_file();
}

EXPORTED int drmClose(int file) {
    return close(file);
}

EXPORTED int amdgpu_device_initialize(int file, uint32_t *major, uint32_t *minor, Device **handle) {
    *handle = current_device();
    *major = DRM_MAJOR_VERSION;
    *minor = 0;
    return *handle && is_device_file(*handle, file) ? 0 : -ENODEV;
}

EXPORTED int amdgpu_device_deinitialize(Device *device) {
    (void)device;
    return 0;
}

EXPORTED int amdgpu_device_get_fd(const Device *device) {
    return device->file;
}

EXPORTED const char *amdgpu_get_marketing_name(const Device *device) {
    (void)device;
    return GPU_NAME;
}

EXPORTED int amdgpu_query_gpu_info(const Device *device, void *info) {
    describe_gpu(device->settings.cpu, info);
    return 0;
}
