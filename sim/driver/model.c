// The driver as a "model", version 1.1, which newer runtimes load from HSA_MODEL_LIB themselves.
#include "driver/driver.h"

#include <errno.h>
#include <unistd.h>

// Those below the first work on buffer objects, which the virtual GPU has none of.
enum {
    DRM_OPEN_RENDER = 8,
    DRM_CLOSE,
    DRM_DEVICE_INITIALIZE,
    DRM_DEVICE_DEINITIALIZE,
    DRM_DEVICE_GET_FD,
    DRM_GET_MARKETING_NAME,
    DRM_QUERY_GPU_INFO
};

typedef union DrmCall {
    struct {
        int minor, *file;
    } open;
    int closed_file;
    struct {
        int file;
        uint32_t *major, *minor;
        Device **handle;
    } initialize;
    struct {
        Device *handle;
        void *answer;
    } query;
} DrmCall;

typedef struct ModelFunctions {
    uint32_t major_version, minor_version;
    int (*create_memfd)(void);
    int (*handle_ioctl)(unsigned long request, void *arguments);
    int (*handle_drm_call)(unsigned command, void *arguments);
} ModelFunctions;

static int handle_ioctl(unsigned long request, void *arguments) {
    Device *device = open_device();
    return device ? serve_ioctl(device, request, arguments) : -1;
}

static int handle_drm_call(unsigned command, void *arguments) {
    const DrmCall *call = arguments;
    Device *device = open_device();
    if (!device)
        return -1;
    switch (command) {
    case DRM_OPEN_RENDER: return (*call->open.file = open_device_file()) < 0 ? -1 : 0;
    case DRM_CLOSE: return close(call->closed_file);
    case DRM_DEVICE_INITIALIZE:
        *call->initialize.major = DRM_MAJOR_VERSION;
        *call->initialize.minor = 0;
        *call->initialize.handle = device;
        return 0;
    case DRM_DEVICE_DEINITIALIZE: return 0;
    case DRM_DEVICE_GET_FD: *(int *)call->query.answer = device->file; return 0;
    case DRM_GET_MARKETING_NAME: *(const char **)call->query.answer = GPU_NAME; return 0;
    case DRM_QUERY_GPU_INFO: describe_gpu(device->settings.cpu, call->query.answer); return 0;
    default: errno = ENOTSUP; return -1;
    }
}

EXPORTED const ModelFunctions *get_hsakmt_model_functions(void) {
    static const ModelFunctions functions = {1, 1, open_device_file, handle_ioctl, handle_drm_call};
    return &functions;
}
