// Stands in for clang-linker-wrapper, the new offload driver's linker. That runs a second clang for
// each GPU, and hands it no -B, so this shows it the stand-in for ld.lld through the environment.
// The host's linker is already chosen, and is named by its path.
#include "tool.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    (void)argc;
    char *self = realpath("/proc/self/exe", NULL);
    const char *earlier = getenv("COMPILER_PATH");
    if (!self || setenv("COMPILER_PATH",
                        formatted("%s/device%s%s", dirname(dirname(self)), earlier ? ":" : "",
                                  earlier ? earlier : ""),
                        1) != 0)
        fail("cannot set COMPILER_PATH: %s", strerror(errno));
    argv[0] = find_real_tool(argv[0]);
    become_tool(argv);
}
