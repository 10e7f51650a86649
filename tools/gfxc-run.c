// gfxc-run: runs a kernel of a code object in the emulator, with its buffers in files.
#include "console/console.h"
#include "files/files.h"
#include "gfxc-run/run.h"
#include "gfxc/gfxc.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: gfxc-run CODE.hsaco [OPTION]... [ARGUMENT]...\n"
    "Runs a kernel of an AMD GPU code object on the CPU. Its printf goes to standard output.\n"
    "\n"
    "  --kernel NAME       the kernel, if the code object has several\n"
    "  --grid X[,Y[,Z]]    work-items in all (default 1); sets the number of dimensions\n"
    "  --block X[,Y[,Z]]   work-items in a workgroup (default 1)\n"
    "  --offset X[,Y[,Z]]  the global offset\n"
    "  --cluster X[,Y[,Z]] workgroups in a cluster, on gfx1250 (default: what the kernel requires)\n"
    "  --lds BYTES         dynamic LDS\n"
    "  --stack BYTES       a lane's stack, for recursion and dynamic allocas (default 16384)\n"
    "  --padding BYTES     let the kernel overrun each buffer by this much (default 0)\n"
    "  --limit COUNT       fault after this many wave instructions (default 1000000000)\n"
    "  --perturb SEED      let approximate instructions err as far as documented (SEED > 0)\n"
    "  --strict            fault, and not only warn, on a race in LDS or a use of an undefined value\n"
    "  --unchecked         check addresses, but not waits, hazards, races or undefined values\n"
    "  --threads COUNT     run workgroups on this many threads (default 1, with which runs repeat)\n"
    "  --stats FILE        write the counts of instructions, cycles and clocks as JSON\n"
    "  --trace             print each instruction and what it wrote\n"
    "  --version\n"
    "  --help\n"
    "\n"
    "One word for each of the kernel's explicit arguments:\n"
    "  in:FILE             a buffer that the kernel may only read\n"
    "  inout:FILE          a buffer that is written back\n"
    "  out:FILE:BYTES      a buffer of zeros that is written to FILE\n"
    "  lds:BYTES           a pointer to that much LDS\n"
    "  null                a null pointer\n"
    "  hex:BYTES           a value's bytes in memory order, such as hex:0000803f\n"
    "  TYPE:NUMBER         with the type i8, i16, i32, i64, u8, u16, u32, u64, f16, f32 or f64\n"
    "  struct:COUNT        a struct by value, whose fields are the next COUNT words, buffers too\n"
    "  image:FORMAT:WxH:BUFFER  a 2D image in a buffer, such as image:rgba32f:640x480:in:FILE. The\n"
    "                      format is r, rg or rgba, then 32f, 16f, 8, 16, or 8, 16 or 32 with i or ui\n"
    "  sampler:WORD,...    of nearest or linear; clamp, border, repeat or mirror; normalized\n"
    "\n"
    "Exit status: 0 done, 1 a bad file or launch, 2 a bad command line, 3 the kernel faulted.\n";

typedef struct Command {
    GfxcLaunch launch;
    const char *code_path, *stats_path;
    size_t padding;
    size_t word_count;
    GfxcArgument *arguments; // the kernel's: the words that are no struct's fields
    GfxcArgument *words;
    GfxcArgument *contents; // the same without padding, and for an image its buffer
    char **output_paths;    // for each word, or null
    Meter meter;
} Command;

static unsigned parse_sizes(const char *option, const char *text, uint64_t most, uint64_t out[3]) {
    const char *next = text;
    for (unsigned count = 0; count < 3 && (next = scan_number(next, most, &out[count])); next++) {
        count++;
        if (!*next)
            return count;
        if (*next != ',')
            break;
    }
    fail(STATUS_USAGE, "%s needs one to three numbers with commas, not '%s'", option, text);
}

static void print_text(void *meter, const char *text, size_t size) {
    erase_meter(meter);
    (void)fwrite(text, 1, size, stdout);
}

static void print_line(void *meter, const char *line) {
    erase_meter(meter);
    puts(line);
}

static void parse_options(Command *command, int argc, char **argv) {
    static const struct option options[] = {
        {"kernel", required_argument, NULL, 'k'},  {"grid", required_argument, NULL, 'g'},
        {"block", required_argument, NULL, 'b'},   {"offset", required_argument, NULL, 'o'},
        {"cluster", required_argument, NULL, 'C'}, {"lds", required_argument, NULL, 'l'},
        {"stack", required_argument, NULL, 'c'},   {"limit", required_argument, NULL, 'n'},
        {"stats", required_argument, NULL, 's'},   {"perturb", required_argument, NULL, 'p'},
        {"strict", no_argument, NULL, 'r'},        {"unchecked", no_argument, NULL, 'u'},
        {"threads", required_argument, NULL, 'j'}, {"trace", no_argument, NULL, 't'},
        {"padding", required_argument, NULL, 'a'}, {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},       {0}};
    GfxcLaunch *launch = &command->launch;
    launch->print = print_text;
    launch->progress = update_meter;
    launch->print_context = launch->trace_context = launch->progress_context = &command->meter;
    uint64_t grid[3] = {1, 1, 1}, block[3] = {1, 1, 1}, cluster[3] = {0};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'k': launch->kernel = optarg; break;
        case 'g': launch->dimensions = parse_sizes("--grid", optarg, UINT32_MAX, grid); break;
        case 'b': parse_sizes("--block", optarg, UINT32_MAX, block); break;
        case 'o': parse_sizes("--offset", optarg, UINT64_MAX, launch->offset); break;
        case 'C': parse_sizes("--cluster", optarg, UINT32_MAX, cluster); break;
        case 'l': launch->dynamic_lds = parse_number("--lds", optarg, 0, UINT32_MAX); break;
        case 'c': launch->stack_size = parse_number("--stack", optarg, 1, UINT32_MAX); break;
        case 'n': launch->instruction_limit = parse_number("--limit", optarg, 1, UINT64_MAX); break;
        case 'p': launch->perturb_seed = parse_number("--perturb", optarg, 1, UINT64_MAX); break;
        case 'a': command->padding = parse_number("--padding", optarg, 0, UINT32_MAX); break;
        case 'r': launch->strict = 1; break;
        case 'u': launch->unchecked = 1; break;
        case 'j': launch->threads = parse_number("--threads", optarg, 1, GFXC_MAX_THREADS); break;
        case 's': command->stats_path = optarg; break;
        case 't': launch->trace = print_line; break;
        case 'v': puts("gfxc-run " GFXC_VERSION); exit(EXIT_SUCCESS);
        case 'h': fputs(usage, stdout); exit(EXIT_SUCCESS);
        default: fail(STATUS_USAGE, "--help lists the options");
        }
    }
    for (unsigned i = 0; i < 3; i++) {
        if (i >= launch->dimensions && (block[i] != 1 || launch->offset[i]))
            fail(STATUS_USAGE, "--block and --offset cannot have more dimensions than --grid");
        launch->grid[i] = (uint32_t)grid[i];
        launch->block[i] = (uint32_t)block[i];
        launch->cluster[i] = (uint32_t)cluster[i];
    }
}

// Points each struct at its fields, and leaves those out of the kernel's arguments.
static void gather_arguments(Command *command) {
    GfxcLaunch *launch = &command->launch;
    launch->arguments = command->arguments =
        need(calloc(command->word_count + 1, sizeof(GfxcArgument)));
    for (size_t next = 0; next < command->word_count;) {
        GfxcArgument *argument = &command->arguments[launch->argument_count++];
        *argument = command->words[next++];
        if (argument->kind != GFXC_ARGUMENT_STRUCT)
            continue;
        if (argument->size > command->word_count - next)
            fail(STATUS_USAGE, "struct:%zu needs as many words after it", argument->size);
        argument->data = &command->words[next];
        next += argument->size;
    }
}

static void parse_command(Command *command, int argc, char **argv) {
    parse_options(command, argc, argv);
    if (optind == argc)
        fail(STATUS_USAGE, "no code object is named; --help shows how");
    command->code_path = argv[optind++];
    size_t count = command->word_count = (size_t)(argc - optind);
    command->words = need(calloc(count + 1, sizeof(GfxcArgument)));
    command->output_paths = need(calloc(count + 1, sizeof(char *)));
    command->contents = need(calloc(count + 1, sizeof(GfxcArgument)));
    for (size_t i = 0; i < count; i++)
        command->words[i] = parse_word(argv[optind + i], command->padding, &command->contents[i],
                                       &command->output_paths[i]);
    gather_arguments(command);
}

static void write_stats(const char *path, const GfxcRunStats *stats) {
    char json[256];
    snprintf(json, sizeof json,
             "{\"instructions\": %" PRIu64 ", \"cycles\": %" PRIu64 ", \"waves\": %" PRIu64
             ", \"clocks\": %.2f}\n",
             stats->instructions, stats->cycles, stats->waves, stats->clocks);
    must_write(path, json, strlen(json));
}

int main(int argc, char **argv) {
    Command command = {.launch = {.struct_size = sizeof command.launch, .dimensions = 1}};
    let_writes_fail();
    parse_command(&command, argc, argv);
    size_t size;
    void *code = must_read(command.code_path, &size);
    GfxcEmulator *emulator = need(gfxc_emulator_create());
    if (gfxc_emulator_load(emulator, code, size) != GFXC_RUN_OK)
        fail(STATUS_ERROR, "%s: %s", command.code_path, gfxc_emulator_message(emulator));
    free(code);
    command.launch.count_clocks = command.stats_path != NULL;
    GfxcRunStats stats = {.struct_size = sizeof stats};
    command.meter = start_meter("gfxc-run", NULL);
    GfxcRunStatus status = gfxc_emulator_run(emulator, &command.launch, &stats);
    erase_meter(&command.meter);
    fflush(stdout);
    print_findings("gfxc-run", NULL, emulator, status, true);
    if (status != GFXC_RUN_OK)
        exit(status);
    for (size_t i = 0; i < command.word_count; i++) {
        if (command.output_paths[i])
            must_write(command.output_paths[i], command.contents[i].data, command.contents[i].size);
        if (command.words[i].kind == GFXC_ARGUMENT_IMAGE)
            free(command.contents[i].data);
        free(command.words[i].data);
    }
    if (command.stats_path)
        write_stats(command.stats_path, &stats);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail(STATUS_ERROR, "cannot write to standard output: %s", strerror(errno));
    gfxc_emulator_destroy(emulator);
    free(command.arguments);
    free(command.words);
    free(command.contents);
    free(command.output_paths);
    return EXIT_SUCCESS;
}
