// The way into a program: a preloaded library that replaces amd_comgr_do_action, and nothing else
// of comgr's. A client that links to comgr gets this definition because it comes first. HIP, OpenCL
// and Python's ctypes ask dlsym for the function in comgr's own handle, so dlsym is replaced too.
// Either way the program finds its own comgr, of whatever version and wherever that lies.
#include "comgr.h"
#include "settings.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#if __GLIBC_PREREQ(2, 34)
#define DLSYM_VERSION "GLIBC_2.34"
#else
#define DLSYM_VERSION "GLIBC_2.2.5"
#endif

typedef void *Dlsym(void *library, const char *name);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Comgr real; // set once, under the lock

EXPORTED DoAction amd_comgr_do_action;

static Dlsym *real_dlsym(void) {
    static _Atomic(Dlsym *) found;
    if (!found)
        found = (Dlsym *)dlvsym(RTLD_NEXT, "dlsym", DLSYM_VERSION);
    return found;
}

// Takes the library as the real comgr, unless there is one already. Returns whether it is that one.
static bool adopt(void *library) {
    Comgr candidate = {0};
    Dl_info place;
    // The functions must stay where they are, even if the client closes the library.
    if (!comgr_bind(&candidate, library, real_dlsym()) ||
        candidate.do_action == amd_comgr_do_action ||
        !dladdr((void *)candidate.do_action, &place) ||
        !dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD))
        return false;
    pthread_mutex_lock(&lock);
    if (!real.do_action)
        real = candidate;
    pthread_mutex_unlock(&lock);
    return real.do_action == candidate.do_action;
}

static int note_comgr(struct dl_phdr_info *library, size_t size, void *path) {
    (void)size;
    if (!strstr(library->dlpi_name, "libamd_comgr"))
        return 0;
    *(const char **)path = library->dlpi_name;
    return 1;
}

// For a client that links to comgr, and so has not shown its handle.
static bool adopt_loaded_library(void) {
    const char *path = NULL;
    dl_iterate_phdr(note_comgr, (void *)&path);
    void *library = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return library && adopt(library);
}

Status amd_comgr_do_action(unsigned kind, ActionInfo info, DataSet inputs, DataSet outputs) {
    pthread_mutex_lock(&lock);
    bool known = real.do_action != NULL;
    pthread_mutex_unlock(&lock);
    if (!known && !adopt_loaded_library()) {
        fputs("gfxc-wrap: error: the program has no comgr of version 2 or 3\n", stderr);
        return STATUS_ERROR;
    }
    return do_action_with_gfxc(&real, kind, info, inputs, outputs);
}

__attribute__((noinline)) static void *find_do_action(void *library, const char *name) {
    void *function = real_dlsym()(library, name);
    if (!function || function == (void *)amd_comgr_do_action)
        return function;
    if (adopt(library))
        return (void *)amd_comgr_do_action;
    fputs("gfxc-wrap: warning: LLVM compiles for this comgr, which is the program's second, or not "
          "of version 2 or 3\n",
          stderr);
    return function;
}

// The real dlsym finds RTLD_NEXT by its return address, so the last call must be a jump: this file
// is always optimised. Sanitizers call it with those two handles before their strcmp works.
EXPORTED void *dlsym(void *restrict library, const char *restrict name) {
    if (library != RTLD_NEXT && library != RTLD_DEFAULT && strcmp(name, "amd_comgr_do_action") == 0)
        return find_do_action(library, name);
    return real_dlsym()(library, name);
}

const char *gfxc_wrap_library_path(void) {
    Dl_info place;
    return dladdr(&real, &place) ? place.dli_fname : "";
}
