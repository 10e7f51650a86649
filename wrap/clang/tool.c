#include "tool.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("gfxc-wrap: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

char *formatted(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        fail("out of memory");
    va_end(arguments);
    return text;
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory)
        fail("out of memory");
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

void become_tool(char **argv) {
    execvp(argv[0], argv);
    fail("cannot run LLVM's %s: %s", argv[0], strerror(errno));
}
