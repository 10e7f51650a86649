// gfxc-sim: runs a command with the driver of a virtual AMD GPU preloaded.
#include "gfxc/emulator.h"
#include "gfxc/gfxc.h"
#include "library.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The last two are the shell's.
enum { STATUS_ERROR = 1, STATUS_USAGE = 2, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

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

__attribute__((format(printf, 2, 3))) static _Noreturn void fail(int status, const char *format,
                                                                 ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("gfxc-sim: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(status);
}

static const char *checked_count(const char *option, const char *text, unsigned long long most) {
    errno = 0;
    unsigned long long count = strtoull(text, NULL, 10);
    if (text[strspn(text, "0123456789")] || errno || count < 1 || count > most)
        fail(STATUS_USAGE, "%s needs a number from 1 to %llu, not '%s'", option, most, text);
    return text;
}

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

// A null value removes what an outer gfxc-sim may have set.
static void set_variable(const char *name, const char *value) {
    if ((value ? setenv(name, value, true) : unsetenv(name)) != 0)
        fail(STATUS_ERROR, "cannot set %s: %s", name, strerror(errno));
}

// The command may change its folder.
static void set_path(const char *name, const char *path) {
    char *whole = path ? realpath(path, NULL) : NULL;
    if (path && !whole)
        fail(STATUS_ERROR, "cannot find %s: %s", path, strerror(errno));
    set_variable(name, whole);
    free(whole);
}

// The library goes last, since a sanitizer's must be the first.
static void preload_driver(void) {
    const char *earlier = getenv("LD_PRELOAD");
    char *library = realpath(gfxc_sim_library_path(), NULL), *list;
    if (!library ||
        asprintf(&list, "%s%s%s", earlier ? earlier : "", earlier ? ":" : "", library) < 0)
        fail(STATUS_ERROR, "cannot preload %s: %s", gfxc_sim_library_path(), strerror(errno));
    if (strpbrk(library, " :"))
        fail(STATUS_ERROR, "cannot preload %s: LD_PRELOAD takes no path with a space or a colon",
             library);
    set_variable("LD_PRELOAD", list);
    free(library);
    free(list);
}

static void offer_model(const Options *options) {
    if (!gfxc_sim_write_topology(options->cpu, options->model))
        fail(STATUS_ERROR, "cannot write the topology in %s: %s", options->model, strerror(errno));
    set_path("HSA_MODEL_TOPOLOGY", options->model);
    set_path("HSA_MODEL_LIB", gfxc_sim_library_path());
}

// Each of the command's processes appends to it.
static void empty_file(const char *path) {
    FILE *file = fopen(path, "w");
    if (!file || fclose(file) != 0)
        fail(STATUS_ERROR, "cannot write %s: %s", path, strerror(errno));
}

int main(int argc, char **argv) {
    Options options = parse_options(argc, argv);
    if (options.model)
        offer_model(&options);
    else
        preload_driver();
    if (options.stats)
        empty_file(options.stats);
    set_path(SETTING_STATS, options.stats);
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
    execvp(argv[optind], argv + optind);
    fail(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "cannot run %s: %s", argv[optind],
         strerror(errno));
}
