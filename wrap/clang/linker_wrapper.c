// Stands in for clang-linker-wrapper, the new offload driver's linker. That runs a second clang for
// each GPU, and hands it no -B, so this shows it the stand-in for ld.lld through the environment.
// The host's linker is already chosen, and is named by its path.
#include "tool.h"

#include <libgen.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    (void)argc;
    const char *folder = dirname(dirname(absolute_path("/proc/self/exe")));
    const char *earlier = getenv("COMPILER_PATH");
    set_variable("COMPILER_PATH",
                 formatted("%s/device%s%s", folder, earlier ? ":" : "", earlier ? earlier : ""));
    argv[0] = find_real_tool(argv[0]);
    become_command(argv);
}
