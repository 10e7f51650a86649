#include "tool.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char launcher_name[] = "gfxc-wrap";

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory)
        fail(STATUS_ERROR, "out of memory");
    return memory;
}

char *find_real_tool(const char *stand_in) {
    const char *slash = strrchr(stand_in, '/'), *name = slash ? slash + 1 : stand_in;
    char *clang = realpath(formatted("/proc/%d/exe", (int)getppid()), NULL);
    if (clang) {
        char *beside = formatted("%.*s/%s", (int)(strrchr(clang, '/') - clang), clang, name);
        if (access(beside, X_OK) == 0)
            return beside;
    }
    return formatted("%s", name);
}
