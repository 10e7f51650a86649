// A comgr of version 3, which numbers its actions anew, made of the version 2 that it links to.
#include <cstddef>
#include <cstdint>
#include <dlfcn.h>

extern "C" void amd_comgr_get_version(size_t *major, size_t *minor) {
    *major = 3;
    *minor = 0;
}

extern "C" int amd_comgr_do_action(unsigned kind, uint64_t info, uint64_t in, uint64_t out) {
    static const unsigned in_version_2[] = {0, 1, 2, 4, 6, 7, 8, 9, 10, 11, 12, 13, 15, 16, 17, 18};
    void *real = dlvsym(RTLD_NEXT, "amd_comgr_do_action", "amd_comgr_1.8");
    return ((decltype(&amd_comgr_do_action))real)(in_version_2[kind], info, in, out);
}
