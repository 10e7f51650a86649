// gfxc-sim: runs a command with the driver of a virtual AMD GPU preloaded.
#include "gfxc/emulator.h"
#include "gfxc/gfxc.h"
#include "launcher/launcher.h"
#include "library.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char launcher_name[] = "gfxc-sim";

static const char usage[] =
    "usage: gfxc-sim -mcpu=CPU [OPTION]... COMMAND [ARGUMENT]...\n"
    "Runs a command with a virtual AMD GPU under ROCm's runtime. Kernels run in gfxc's emulator.\n"
    "\n"
    "  -mcpu=CPU          the GPU's processor, such as gfx942 or gfx1100\n"
    "  --strict           fault, and not only warn, on a race in LDS or a use of an undefined value\n"
    "  --unchecked        check addresses, but not waits, hazards, races or undefined values\n"
    "  --threads COUNT    run a launch's workgroups on this many threads (default: one a core)\n"
    "  --deterministic    run them on one, in the same order each time\n"
    "  --limit COUNT      fault after this many wave instructions in a launch (default: no limit)\n"
    "  --stats FILE       write a line of JSON for each launch, with its instructions and clocks\n"
    "  --model FOLDER     preload nothing, but write the GPU's topology there and set HSA_MODEL_LIB\n"
    "  --version\n"
    "  --help\n"
    "\n"
    "The exit status is the command's, or else 1 for a file that cannot be written, 2 for a bad\n"
    "command line, and 126 or 127 for a command that cannot be run.\n";

typedef struct Options {
    const char *cpu, *threads, *limit, *stats, *model;
    bool strict, unchecked, deterministic;
} Options;

static Options parse_options(int argc, char **argv) {
    static const struct option known[] = {{"mcpu", required_argument, NULL, 'c'},
                                          {"strict", no_argument, NULL, 'r'},
                                          {"unchecked", no_argument, NULL, 'u'},
                                          {"threads", required_argument, NULL, 'j'},
                                          {"deterministic", no_argument, NULL, 'd'},
                                          {"limit", required_argument, NULL, 'n'},
                                          {"stats", required_argument, NULL, 's'},
                                          {"model", required_argument, NULL, 'm'},
                                          {"help", no_argument, NULL, 'h'},
                                          {"version", no_argument, NULL, 'v'},
                                          {0}};
    Options options = {0};
    for (int option; (option = getopt_long_only(argc, argv, "+h", known, NULL)) != -1;) {
        switch (option) {
        case 'c': options.cpu = optarg; break;
        case 'r': options.strict = true; break;
        case 'u': options.unchecked = true; break;
        case 'j': options.threads = checked_count("--threads", optarg, GFXC_MAX_THREADS); break;
        case 'd': options.deterministic = true; break;
        case 'n': options.limit = checked_count("--limit", optarg, UINT64_MAX); break;
        case 's': options.stats = optarg; break;
        case 'm': options.model = optarg; break;
        case 'v': puts("gfxc-sim " GFXC_VERSION); exit(EXIT_SUCCESS);
        case 'h': fputs(usage, stdout); exit(EXIT_SUCCESS);
        default: fail(STATUS_USAGE, "--help lists the options");
        }
    }
    if (!options.cpu)
        fail(STATUS_USAGE, "no processor is named: give -mcpu, such as -mcpu=gfx942");
    if (!gfxc_sim_knows_cpu(options.cpu))
        fail(STATUS_USAGE,
             "there is no GPU '%s'; `gfxc --list-cpus` names them, but for its generic targets",
             options.cpu);
    if (options.strict && options.unchecked)
        fail(STATUS_USAGE, "--strict and --unchecked contradict each other");
    if (options.deterministic && options.threads)
        fail(STATUS_USAGE, "--deterministic means one thread, and takes no --threads");
    if (optind == argc)
        fail(STATUS_USAGE, "no command is named; --help shows how");
    return options;
}

static void offer_model(const Options *options) {
    if (!gfxc_sim_write_topology(options->cpu, options->model))
        fail(STATUS_ERROR, "cannot write the topology in %s: %s", options->model, strerror(errno));
    set_variable("HSA_MODEL_TOPOLOGY", absolute_path(options->model));
    set_variable("HSA_MODEL_LIB", absolute_path(gfxc_sim_library_path()));
}

int main(int argc, char **argv) {
    Options options = parse_options(argc, argv);
    if (options.model)
        offer_model(&options);
    else
        preload_library(absolute_path(gfxc_sim_library_path()));
    // Nothing stays of what an outer gfxc-sim has set.
    set_variable(SETTING_STATS, options.stats ? start_shared_file(options.stats) : NULL);
    set_variable(SETTING_CPU, options.cpu);
    set_variable(SETTING_THREADS, options.threads);
    set_variable(SETTING_DETERMINISTIC, options.deterministic ? "1" : NULL);
    set_variable(SETTING_LIMIT, options.limit);
    set_variable(SETTING_STRICT, options.strict ? "1" : NULL);
    set_variable(SETTING_UNCHECKED, options.unchecked ? "1" : NULL);
    // So that an overrun lands in no other buffer, each is an allocation of its own, and 1 MiB
    // from the next.
    set_variable("HSA_DISABLE_FRAGMENT_ALLOCATOR", "1");
    set_variable("HSA_SVM_GUARD_PAGES", "256");
    // People set this for a real GPU. It would give the virtual one another processor's code.
    set_variable("HSA_OVERRIDE_GFX_VERSION", NULL);
    become_command(argv + optind);
}
