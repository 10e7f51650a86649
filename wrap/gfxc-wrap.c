// gfxc-wrap: runs a command in an environment that gives its AMD GPU code to gfxc.
#include "gfxc/gfxc.h"
#include "settings.h"

#include <errno.h>
#include <getopt.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The last two are the shell's.
enum { STATUS_ERROR = 1, STATUS_USAGE = 2, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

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

__attribute__((format(printf, 2, 3))) static _Noreturn void fail(int status, const char *format,
                                                                 ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("gfxc-wrap: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(status);
}

// The text is never freed, since this process soon becomes the command.
__attribute__((format(printf, 1, 2))) static char *formatted(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        fail(STATUS_ERROR, "out of memory");
    va_end(arguments);
    return text;
}

static const char *checked_threads(const char *text) {
    enum { MOST_THREADS = 1024 }; // as gfxc's -j has it
    unsigned long count = strtoul(text, NULL, 10);
    if (text[strspn(text, "0123456789")] || count < 1 || count > MOST_THREADS)
        fail(STATUS_USAGE, "-j needs a number from 1 to %d, not '%s'", MOST_THREADS, text);
    return text;
}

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
        case 'j': options.threads = checked_threads(optarg); break;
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
static void set_variable(const char *name, const char *value) {
    if (value && setenv(name, value, true) != 0)
        fail(STATUS_ERROR, "cannot set %s: %s", name, strerror(errno));
}

static void append_to_list(const char *name, const char *item) {
    const char *earlier = getenv(name);
    if (!earlier || !*earlier)
        set_variable(name, item);
    else if (!strstr(earlier, item))
        set_variable(name, formatted("%s:%s", earlier, item));
}

// clang's driver applies the edits in this variable to its own command line: `^WORD` puts a word
// first, and `#` silences the report of the edits. The second file, which is for OpenCL, is one
// that clang looks for by its target's name.
static void configure_clang(const char *folder) {
    const char *earlier = getenv("CCC_OVERRIDE_OPTIONS");
    char *edits = formatted("^%s/gfxc.cfg ^--config ^--config-user-dir=%s", folder, folder);
    if (!earlier)
        earlier = "";
    if (!strstr(earlier, edits))
        set_variable("CCC_OVERRIDE_OPTIONS",
                     formatted("# %s %s", earlier + (*earlier == '#'), edits));
}

// Each of the command's processes appends to it, from whatever folder it is in.
static const char *start_log(const char *path) {
    FILE *file = fopen(path, "w");
    const char *whole = file && fclose(file) == 0 ? realpath(path, NULL) : NULL;
    if (!whole)
        fail(STATUS_ERROR, "cannot write %s: %s", path, strerror(errno));
    return whole;
}

int main(int argc, char **argv) {
    Options options = parse_options(argc, argv);
    const char *library = realpath(gfxc_wrap_library_path(), NULL);
    if (!library)
        fail(STATUS_ERROR, "cannot find %s: %s", gfxc_wrap_library_path(), strerror(errno));
    const char *configs =
        formatted("%s%s", dirname(formatted("%s", library)), options.optimize ? "/optimize" : "");
    const char *config = formatted("%s/gfxc.cfg", configs);
    if (options.print_config)
        return puts(config) < 0 ? STATUS_ERROR : EXIT_SUCCESS;
    if (strpbrk(library, " :"))
        fail(STATUS_ERROR, "cannot preload %s: LD_PRELOAD takes no path with a space or a colon",
             library);

    configure_clang(configs);
    append_to_list("LD_PRELOAD", library);
    // gcc's AddressSanitizer would refuse to start behind a preloaded library. It fears for its own
    // malloc, which this one doesn't replace.
    append_to_list("ASAN_OPTIONS", "verify_asan_link_order=0");
    // ccache doesn't see the edits, and would hand back the objects of a build without them.
    append_to_list("CCACHE_EXTRAFILES", config);
    append_to_list("CCACHE_EXTRAFILES", library);
    set_variable(SETTING_OPTIMIZE, options.optimize ? "1" : NULL);
    set_variable(SETTING_FALL_BACK, options.fall_back ? "1" : NULL);
    set_variable(SETTING_VERBOSE, options.verbose ? "1" : NULL);
    set_variable(SETTING_LOG, options.log ? start_log(options.log) : NULL);
    set_variable(SETTING_THREADS, options.threads);
    execvp(argv[optind], argv + optind);
    fail(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "cannot run %s: %s", argv[optind],
         strerror(errno));
}
