// gfxc-wrap: runs a command in an environment that gives its AMD GPU code to gfxc.
#include "gfxc/gfxc.h"
#include "launcher/launcher.h"
#include "settings.h"

#include <getopt.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 1024 }; // as gfxc's -j has it

const char launcher_name[] = "gfxc-wrap";

static const char usage[] =
    "usage: gfxc-wrap [OPTION]... COMMAND [ARGUMENT]...\n"
    "Runs a command with gfxc as the AMD GPU back end of clang, hipRTC and OpenCL.\n"
    "\n"
    "  --optimize       take the place of LLVM's optimiser too\n"
    "  --fall-back      give LLVM each module that gfxc refuses, and say so\n"
    "  -v, --verbose    say what compiled each module, and how long it took\n"
    "  --log FILE       write the same as a line of JSON for each module\n"
    "  -j COUNT         compile a module's functions on this many threads (default: 1)\n"
    "  --print-config   print the path of clang's configuration file, and run nothing\n"
    "  --version\n"
    "  --help\n"
    "\n"
    "The exit status is the command's, or else 1 for a file that cannot be written, 2 for a bad\n"
    "command line, and 126 or 127 for a command that cannot be run.\n";

typedef struct Options {
    const char *log, *threads;
    bool optimize, fall_back, verbose, print_config;
} Options;

static Options parse_options(int argc, char **argv) {
    static const struct option known[] = {
        {"optimize", no_argument, NULL, 'O'},     {"fall-back", no_argument, NULL, 'f'},
        {"verbose", no_argument, NULL, 'v'},      {"log", required_argument, NULL, 'l'},
        {"print-config", no_argument, NULL, 'p'}, {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},      {0}};
    Options options = {0};
    for (int option; (option = getopt_long_only(argc, argv, "+hvj:", known, NULL)) != -1;) {
        switch (option) {
        case 'O': options.optimize = true; break;
        case 'f': options.fall_back = true; break;
        case 'v': options.verbose = true; break;
        case 'l': options.log = optarg; break;
        case 'j': options.threads = checked_count("-j", optarg, MOST_THREADS); break;
        case 'p': options.print_config = true; break;
        case 'V': puts("gfxc-wrap " GFXC_VERSION); exit(EXIT_SUCCESS);
        case 'h': fputs(usage, stdout); exit(EXIT_SUCCESS);
        default: fail(STATUS_USAGE, "--help lists the options");
        }
    }
    if (options.print_config && optind < argc)
        fail(STATUS_USAGE, "--print-config takes no command");
    if (!options.print_config && optind == argc)
        fail(STATUS_USAGE, "no command is named; --help shows how");
    return options;
}

// A null value keeps what an outer gfxc-wrap may have set.
static void pass_on(const char *name, const char *value) {
    if (value)
        set_variable(name, value);
}

// clang's driver applies the edits in this variable to its own command line: `^WORD` puts a word
// first, `xWORD` deletes one, and `#` silences the report of the edits. The second file, which is
// for OpenCL, is one that clang looks for by its target's name. Of two such folders, that of the
// earlier edit wins. With LLVM's optimiser off, the code must reach gfxc to be optimised at all.
static void configure_clang(const char *folder, bool optimize) {
    const char *earlier = getenv("CCC_OVERRIDE_OPTIONS");
    char *edits = formatted("^%s/gfxc.cfg ^--config ^--config-user-dir=%s%s", folder, folder,
                            optimize ? " x-fno-offload-lto" : "");
    earlier = earlier ? earlier + (*earlier == '#') : "";
    if (!strstr(earlier, edits))
        set_variable("CCC_OVERRIDE_OPTIONS", optimize ? formatted("# %s %s", edits, earlier)
                                                      : formatted("# %s %s", earlier, edits));
}

int main(int argc, char **argv) {
    Options options = parse_options(argc, argv);
    const char *library = absolute_path(gfxc_wrap_library_path());
    const char *configs =
        formatted("%s%s", dirname(formatted("%s", library)), options.optimize ? "/optimize" : "");
    const char *config = formatted("%s/gfxc.cfg", configs);
    if (options.print_config)
        return puts(config) < 0 ? STATUS_ERROR : EXIT_SUCCESS;

    preload_library(library);
    configure_clang(configs, options.optimize);
    // ccache doesn't see the edits, and would hand back the objects of a build without them.
    append_to_list("CCACHE_EXTRAFILES", config);
    append_to_list("CCACHE_EXTRAFILES", library);
    pass_on(SETTING_OPTIMIZE, options.optimize ? "1" : NULL);
    pass_on(SETTING_FALL_BACK, options.fall_back ? "1" : NULL);
    pass_on(SETTING_VERBOSE, options.verbose ? "1" : NULL);
    pass_on(SETTING_LOG, options.log ? start_shared_file(options.log) : NULL);
    pass_on(SETTING_THREADS, options.threads);
    become_command(argv + optind);
}
