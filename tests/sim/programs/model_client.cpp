// Preloaded, it makes ROCr 6.3 use HSA_MODEL_LIB and HSA_MODEL_TOPOLOGY as later versions do
// themselves: the library is opened privately, and is reached only through its table of functions.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <string>

#define REAL(name) reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name))

struct Functions {
    uint32_t major, minor;
    int (*create_memfd)();
    int (*handle_ioctl)(unsigned long, void *);
    int (*handle_drm_call)(unsigned, void *);
};

static const Functions &model() {
    static void *library = dlopen(getenv("HSA_MODEL_LIB"), RTLD_NOW | RTLD_LOCAL);
    auto found = ((const Functions *(*)())dlsym(library, "get_hsakmt_model_functions"))();
    if (found->major != 1 || found->minor < 1)
        abort();
    return *found;
}

// Each field of a call's struct takes eight bytes.
enum { OPEN = 8, CLOSE, INITIALIZE, DEINITIALIZE, GET_FD, GET_NAME, QUERY_INFO };
template <class... Fields> static int drm(unsigned command, Fields... fields) {
    uintptr_t call[] = {(uintptr_t)fields...};
    return model().handle_drm_call(command, call);
}

static std::string moved(const char *path) {
    std::string real = "/sys/devices/virtual/kfd/kfd/topology", name = path;
    return name.rfind(real, 0) ? name : getenv("HSA_MODEL_TOPOLOGY") + name.substr(real.size());
}

extern "C" {
int drmOpenRender(int minor) {
    int file = -1;
    return drm(OPEN, minor, &file) ? -1 : file;
}
int drmClose(int file) { return drm(CLOSE, file); }
int amdgpu_device_initialize(int file, uint32_t *major, uint32_t *minor, void **device) {
    return drm(INITIALIZE, file, major, minor, device);
}
int amdgpu_device_deinitialize(void *device) { return drm(DEINITIALIZE, device); }
int amdgpu_device_get_fd(void *device) {
    int file = -1;
    return drm(GET_FD, device, &file) ? -1 : file;
}
const char *amdgpu_get_marketing_name(void *device) {
    const char *name = nullptr;
    return drm(GET_NAME, device, &name) ? nullptr : name;
}
int amdgpu_query_gpu_info(void *device, void *info) { return drm(QUERY_INFO, device, info); }

int open(const char *path, int flags, int mode) {
    if (strncmp(path, "/dev/dri/", strlen("/dev/dri/")) == 0)
        return drmOpenRender(128);
    return strcmp(path, "/dev/kfd") ? REAL(open)(path, flags, mode) : model().create_memfd();
}
int ioctl(int file, unsigned long request, void *arguments) {
    return (request >> 8 & 0xff) == 'K' ? model().handle_ioctl(request, arguments)
                                        : REAL(ioctl)(file, request, arguments);
}
FILE *fopen(const char *path, const char *mode) { return REAL(fopen)(moved(path).c_str(), mode); }
void *opendir(const char *path) { return REAL(opendir)(moved(path).c_str()); }
}
