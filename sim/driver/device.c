// The device of a process: its settings, and the requests of the KFD interface.
#include "driver/driver.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static Device *_Atomic process_device;
static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;

uint64_t clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS + (uint64_t)now.tv_nsec;
}

struct timespec time_after(uint64_t nanoseconds) {
    uint64_t time = clock_now() + nanoseconds;
    return (struct timespec){(time_t)(time / NANOSECONDS), (long)(time % NANOSECONDS)};
}

static uint64_t number_setting(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

static bool read_settings(Settings *settings) {
    const char *cpu = getenv(SETTING_CPU), *stats = getenv(SETTING_STATS);
    if (!cpu || !gfxc_sim_knows_cpu(cpu)) {
        errno = ENODEV;
        return false;
    }
    snprintf(settings->cpu, sizeof settings->cpu, "%s", cpu);
    cpu_set_t cores = {0};
    sched_getaffinity(0, sizeof cores, &cores);
    settings->threads = (uint32_t)number_setting(SETTING_THREADS, (uint64_t)CPU_COUNT(&cores));
    settings->is_deterministic = number_setting(SETTING_DETERMINISTIC, 0);
    if (settings->is_deterministic)
        settings->threads = 1;
    settings->instruction_limit = number_setting(SETTING_LIMIT, UINT64_MAX);
    settings->strict = number_setting(SETTING_STRICT, 0);
    settings->unchecked = number_setting(SETTING_UNCHECKED, 0);
    return !stats || (settings->stats = fopen(stats, "ae"));
}

// Longer than any program can use up, if the process may have such a file.
static uint64_t device_file_size(void) {
    const uint64_t wanted = UINT64_C(1) << 62;
    struct rlimit limit = {RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &limit);
    return limit.rlim_cur < wanted ? limit.rlim_cur : wanted;
}

// HIP's exit handlers wait for its queues. In the child of a fork, which has none of their threads,
// they would wait for ever. They are older than this handler, so they would run after it.
static void end_forked_child(int status, void *owner) {
    if (getpid() == (pid_t)(intptr_t)owner)
        return;
    (void)fflush(NULL);
    _exit(status);
}

static Device *new_device(void) {
    Device *device = malloc(sizeof *device);
    if (!device)
        return NULL;
    *device = (Device){.file = memfd_create("gfxc-sim", MFD_CLOEXEC),
                       .file_size = device_file_size(),
                       .memory = {PTHREAD_MUTEX_INITIALIZER, .next_offset = DOORBELLS_SIZE},
                       .queues = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER}};
    if (device->file >= 0 && ftruncate(device->file, (off_t)device->file_size) == 0 &&
        read_settings(&device->settings) && prepare_events(&device->events) &&
        on_exit(end_forked_child, (void *)(intptr_t)getpid()) == 0)
        return device;
    int error = errno;
    fprintf(stderr, "gfxc-sim: error: cannot make the virtual GPU: %s\n", strerror(error));
    close(device->file);
    free(device);
    errno = error;
    return NULL;
}

// As with a real GPU, a child has none of its parent's queues or memory, and may open its own.
static void forget_device(void) {
    if (process_device)
        close(process_device->file);
    process_device = NULL;
    opening = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_device);
}

Device *open_device(void) {
    pthread_mutex_lock(&opening);
    if (!process_device)
        process_device = new_device();
    pthread_mutex_unlock(&opening);
    return process_device;
}

Device *current_device(void) {
    return process_device;
}

int open_device_file(void) {
    const Device *device = open_device();
    return device ? fcntl(device->file, F_DUPFD_CLOEXEC, 0) : -1;
}

static int get_apertures(KfdGetApertures *request) {
    enum { LOWEST_ADDRESS = 1 << 24, ADDRESS_BITS = 47 };
    if (request->count)
        *request->apertures = (KfdApertures){.lds_base = GFXC_LDS_APERTURE,
                                             .lds_limit = GFXC_LDS_APERTURE + UINT32_MAX,
                                             .scratch_base = GFXC_SCRATCH_APERTURE,
                                             .scratch_limit = GFXC_SCRATCH_APERTURE + UINT32_MAX,
                                             .global_base = LOWEST_ADDRESS,
                                             .global_limit = (UINT64_C(1) << ADDRESS_BITS) - 1,
                                             .gpu_id = GPU_ID};
    request->count = 1;
    return 0;
}

static int get_clocks(KfdClocks *clocks) {
    uint64_t now = clock_now();
    *clocks = (KfdClocks){now, now, now, NANOSECONDS};
    return 0;
}

// The smallest layout: one pipe and one bank. The emulator tiles nothing.
static int get_tile_config(KfdTileConfig *config) {
    *config = (KfdTileConfig){config->tiles, config->macro_tiles, .gpu_id = config->gpu_id};
    return 0;
}

// A negative mode asks what it is. No access is ever replayed, so it stays off.
static int set_xnack_mode(int32_t *mode) {
    if (*mode > 0)
        return EPERM;
    *mode = 0;
    return 0;
}

static int serve(Device *device, KfdRequest request, void *arguments) {
    const uint32_t *id = arguments;
    switch (request) {
    case KFD_GET_VERSION:
        *(KfdVersion *)arguments = (KfdVersion){KFD_MAJOR_VERSION, KFD_MINOR_VERSION};
        return 0;
    case KFD_GET_CLOCK_COUNTERS: return get_clocks(arguments);
    case KFD_GET_APERTURES: return get_apertures(arguments);
    case KFD_GET_TILE_CONFIG: return get_tile_config(arguments);
    case KFD_SET_XNACK_MODE: return set_xnack_mode(arguments);
    case KFD_ALLOCATE_MEMORY: return allocate_memory(device, arguments);
    case KFD_FREE_MEMORY: return free_memory(device, *(const uint64_t *)arguments);
    case KFD_MAP_MEMORY: return map_memory(device, arguments, true);
    case KFD_UNMAP_MEMORY: return map_memory(device, arguments, false);
    case KFD_AVAILABLE_MEMORY: *(uint64_t *)arguments = available_memory(device); return 0;
    case KFD_CREATE_EVENT: return create_event(device, arguments);
    case KFD_DESTROY_EVENT: return destroy_event(device, *id);
    case KFD_SET_EVENT: return set_event(device, *id, true);
    case KFD_RESET_EVENT: return set_event(device, *id, false);
    case KFD_WAIT_EVENTS: nudge_queues(device); return wait_for_events(device, arguments);
    case KFD_CREATE_QUEUE: return create_queue(device, arguments);
    case KFD_DESTROY_QUEUE: return destroy_queue(device, *id);
    // The emulator has its own scratch and reports traps itself. Every queue has global wave sync,
    // and there are no caches, priorities or compute units to choose among.
    case KFD_SET_SCRATCH_BACKING:
    case KFD_SET_TRAP_HANDLER:
    case KFD_ALLOCATE_QUEUE_GWS:
    case KFD_SET_MEMORY_POLICY:
    case KFD_UPDATE_QUEUE:
    case KFD_SET_CU_MASK:
    case KFD_ACQUIRE_VM: return 0;
    }
    return EINVAL;
}

// The request's size is left aside, since later versions of the interface lengthen some structs.
int serve_ioctl(Device *device, unsigned long request, void *arguments) {
    int error = serve(device, _IOC_NR(request), arguments);
    if (error)
        errno = error;
    return error ? -1 : 0;
}
