// gfxc-run: runs a kernel of a code object in the emulator, with its buffers in files.
#include "gfxc/emulator.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STATUS_ERROR = 1, STATUS_USAGE = 2 };

static const char usage[] =
    "usage: gfxc-run CODE.hsaco [OPTION]... [ARGUMENT]...\n"
    "Runs a kernel of an AMD GPU code object on the CPU.\n"
    "\n"
    "  --kernel NAME       the kernel, if the code object has several\n"
    "  --grid X[,Y[,Z]]    work-items in all (default 1); sets the number of dimensions\n"
    "  --block X[,Y[,Z]]   work-items in a workgroup (default 1)\n"
    "  --offset X[,Y[,Z]]  the global offset\n"
    "  --lds BYTES         dynamic LDS\n"
    "  --stack BYTES       a lane's stack, for recursion and dynamic allocas (default 16384)\n"
    "  --padding BYTES     let the kernel overrun each buffer by this much (default 0)\n"
    "  --limit COUNT       fault after this many wave instructions (default 1000000000)\n"
    "  --perturb SEED      let approximate instructions err as far as documented (SEED > 0)\n"
    "  --strict            fault, and not only warn, on a race in LDS or a use of an undefined value\n"
    "  --stats FILE        write the counts of instructions and cycles as JSON\n"
    "  --trace             print each instruction and what it wrote\n"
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
    "  image:FORMAT:WxH:BUFFER  a 2D image in a buffer, such as image:rgba32f:640x480:in:FILE. The\n"
    "                      format is r, rg or rgba, then 32f, 16f, 8, 16, or 8, 16 or 32 with i or ui\n"
    "  sampler:WORD,...    of nearest or linear; clamp, border, repeat or mirror; normalized\n"
    "\n"
    "Exit status: 0 done, 1 a bad file or launch, 2 a bad command line, 3 the kernel faulted.\n";

typedef struct Command {
    GfxcLaunch launch;
    const char *code_path, *stats_path;
    size_t padding;
    GfxcArgument *arguments;
    GfxcArgument *contents; // the same without padding, and for an image its buffer
    char **output_paths;    // for each argument, or null
} Command;

__attribute__((format(printf, 2, 3))) static _Noreturn void fail(int status, const char *format,
                                                                 ...) {
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fputs("gfxc-run: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(status);
}

static void *need(void *memory) {
    if (!memory)
        fail(STATUS_ERROR, "out of memory");
    return memory;
}

static void *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    char *bytes = NULL;
    *size = 0;
    for (size_t capacity = 4096; file && !feof(file) && !ferror(file); capacity *= 2) {
        bytes = need(realloc(bytes, capacity));
        *size += fread(bytes + *size, 1, capacity - *size, file);
    }
    if (!file || ferror(file))
        fail(STATUS_ERROR, "cannot read %s: %s", path, strerror(errno));
    fclose(file);
    return bytes;
}

static void write_file(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        fail(STATUS_ERROR, "cannot write %s: %s", path, strerror(errno));
}

// Decimal, or hexadecimal after 0x. Returns where it ends, or null if it is none or too large.
static const char *scan_number(const char *text, uint64_t most, uint64_t *number) {
    char *end;
    errno = 0;
    *number = strtoull(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);
    return *text < '0' || *text > '9' || errno || *number > most ? NULL : end;
}

static uint64_t parse_number(const char *what, const char *text, uint64_t least, uint64_t most) {
    uint64_t number;
    const char *end = scan_number(text, most, &number);
    if (!end || *end || number < least)
        fail(STATUS_USAGE, "%s needs a number from %" PRIu64 " to %" PRIu64 ", not '%s'", what,
             least, most, text);
    return number;
}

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

static uint64_t parse_integer(const char *word, const char *text, bool is_signed, unsigned bits) {
    uint64_t most = UINT64_MAX >> (64 - bits), number;
    bool negative = is_signed && *text == '-';
    const char *end = scan_number(text + negative, negative ? most / 2 + 1 : most, &number);
    if (!end || *end)
        fail(STATUS_USAGE, "'%s' is no integer that fits its type", word);
    return negative ? -number : number;
}

static uint64_t half_bits(double value) {
    enum { SIGN = 0x8000, INFINITE = 0x7c00, QUIET = 0x7e00, LOWEST = -14, FRACTION_BITS = 10 };
    unsigned sign = signbit(value) ? SIGN : 0;
    if (!(fabs(value) < 65536))
        return sign | (isnan(value) ? QUIET : INFINITE);
    int exponent = fabs(value) < ldexp(1, LOWEST) ? LOWEST : ilogb(value);
    long significand = lrint(ldexp(fabs(value), FRACTION_BITS - exponent));
    return sign | (uint64_t)(((exponent - LOWEST) << FRACTION_BITS) + significand);
}

static uint64_t parse_float(const char *word, const char *text, unsigned bits) {
    char *end;
    double value = strtod(text, &end);
    float single = strtof(text, NULL);
    if (end == text || *end)
        fail(STATUS_USAGE, "'%s' is no floating-point number", word);
    uint64_t result = 0;
    memcpy(&result, bits == 32 ? (void *)&single : (void *)&value, bits == 32 ? 4 : 8);
    return bits == 16 ? half_bits(value) : result;
}

static GfxcArgument parse_typed(const char *word) {
    static const char *const types[] = {
        "i8:", "i16:", "i32:", "i64:", "u8:", "u16:", "u32:", "u64:", "f16:", "f32:", "f64:"};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (strncmp(word, types[i], strlen(types[i])) != 0)
            continue;
        const char *text = word + strlen(types[i]);
        unsigned bits = (unsigned)strtoul(types[i] + 1, NULL, 10);
        uint64_t value = *word == 'f' ? parse_float(word, text, bits)
                                      : parse_integer(word, text, *word == 'i', bits);
        return (GfxcArgument){GFXC_ARGUMENT_VALUE, memcpy(need(malloc(8)), &value, 8), bits / 8};
    }
    fail(STATUS_USAGE, "'%s' is no kind of argument; --help lists them", word);
}

static GfxcArgument parse_hex(const char *digits) {
    size_t length = strlen(digits);
    if (length % 2 || strspn(digits, "0123456789abcdefABCDEF") != length)
        fail(STATUS_USAGE, "hex: needs pairs of hexadecimal digits, not '%s'", digits);
    unsigned char *bytes = need(malloc(length / 2 + 1));
    for (size_t i = 0; i < length; i += 2)
        bytes[i / 2] = (unsigned char)strtoul((char[]){digits[i], digits[i + 1], 0}, NULL, 16);
    return (GfxcArgument){GFXC_ARGUMENT_VALUE, bytes, length / 2};
}

static char *after(char *word, const char *prefix) {
    return strncmp(word, prefix, strlen(prefix)) == 0 ? word + strlen(prefix) : NULL;
}

static GfxcArgument parse_argument(char *word, char **output_path) {
    GfxcArgument argument = {.kind = GFXC_ARGUMENT_BUFFER};
    char *rest;
    if ((rest = after(word, "in:"))) {
        argument.kind = GFXC_ARGUMENT_CONST_BUFFER;
        argument.data = read_file(rest, &argument.size);
    } else if ((rest = after(word, "inout:"))) {
        argument.data = read_file(*output_path = rest, &argument.size);
    } else if ((rest = after(word, "out:"))) {
        char *colon = strrchr(rest, ':');
        if (!colon)
            fail(STATUS_USAGE, "'%s' needs a size: out:FILE:BYTES", word);
        argument.size = parse_number("out:", colon + 1, 0, PTRDIFF_MAX - 1);
        argument.data = need(calloc(argument.size + 1, 1));
        *colon = '\0';
        *output_path = rest;
    } else if ((rest = after(word, "lds:"))) {
        argument.kind = GFXC_ARGUMENT_LDS;
        argument.size = parse_number("lds:", rest, 0, UINT32_MAX);
    } else if (strcmp(word, "null") == 0) {
        argument.kind = GFXC_ARGUMENT_NULL;
    } else {
        argument = (rest = after(word, "hex:")) ? parse_hex(rest) : parse_typed(word);
    }
    return argument;
}

static void pad_buffer(GfxcArgument *argument, size_t padding) {
    if (!padding ||
        (argument->kind != GFXC_ARGUMENT_BUFFER && argument->kind != GFXC_ARGUMENT_CONST_BUFFER))
        return;
    argument->data = need(realloc(argument->data, argument->size + padding));
    memset((char *)argument->data + argument->size, 0, padding);
    argument->size += padding;
}

// Takes `FORMAT:WxH:` from the front of the text.
static GfxcImage parse_image_shape(const char *word, char **text) {
    static const char *const orders[] = {[1] = "r", [2] = "rg", [4] = "rgba"};
    static const char *const types[] = {
        [GFXC_CHANNEL_F32] = "32f:",    [GFXC_CHANNEL_F16] = "16f:", [GFXC_CHANNEL_UNORM8] = "8:",
        [GFXC_CHANNEL_UNORM16] = "16:", [GFXC_CHANNEL_U8] = "8ui:",  [GFXC_CHANNEL_U16] = "16ui:",
        [GFXC_CHANNEL_U32] = "32ui:",   [GFXC_CHANNEL_I8] = "8i:",   [GFXC_CHANNEL_I16] = "16i:",
        [GFXC_CHANNEL_I32] = "32i:"};
    for (uint32_t channels = 1; channels <= 4; channels *= 2) {
        char *rest = after(*text, orders[channels]);
        for (unsigned type = 0; rest && type < sizeof types / sizeof *types; type++) {
            uint64_t width, height;
            const char *next = after(rest, types[type]);
            if (next && (next = scan_number(next, UINT32_MAX, &width)) && *next == 'x' &&
                (next = scan_number(next + 1, UINT32_MAX, &height)) && *next == ':') {
                *text += next + 1 - *text;
                return (GfxcImage){sizeof(GfxcImage), .width = (uint32_t)width,
                                   .height = (uint32_t)height, channels, type};
            }
        }
    }
    fail(STATUS_USAGE,
         "'%s' does not start as image:rgba32f:640x480: does; --help lists the formats", word);
}

static GfxcArgument parse_image(char *word, GfxcArgument *buffer, char **output_path) {
    char *rest = after(word, "image:");
    GfxcImage *image = need(malloc(sizeof *image));
    *image = parse_image_shape(word, &rest);
    *buffer = parse_argument(rest, output_path);
    if (buffer->kind != GFXC_ARGUMENT_BUFFER && buffer->kind != GFXC_ARGUMENT_CONST_BUFFER)
        fail(STATUS_USAGE, "'%s' must end in a buffer: in:, inout: or out:", word);
    image->pixels = buffer->data;
    image->size = buffer->size;
    image->writable = buffer->kind == GFXC_ARGUMENT_BUFFER;
    return (GfxcArgument){GFXC_ARGUMENT_IMAGE, image, sizeof *image};
}

static GfxcArgument parse_sampler(char *list) {
    enum { NEAREST = GFXC_EDGE_MIRROR + 1, LINEAR, NORMALIZED };
    static char *const words[] = {"clamp",   "border", "repeat",     "mirror",
                                  "nearest", "linear", "normalized", NULL};
    GfxcSampler *sampler = need(calloc(1, sizeof *sampler));
    sampler->struct_size = sizeof *sampler;
    for (char *word = strtok(list, ","); word; word = strtok(NULL, ",")) {
        unsigned found = 0;
        while (words[found] && strcmp(words[found], word) != 0)
            found++;
        if (!words[found])
            fail(STATUS_USAGE, "a sampler cannot be '%s'; --help lists the words", word);
        sampler->edge = found < NEAREST ? found : sampler->edge;
        sampler->linear |= found == LINEAR;
        sampler->normalized |= found == NORMALIZED;
    }
    return (GfxcArgument){GFXC_ARGUMENT_SAMPLER, sampler, sizeof *sampler};
}

static void print_line(void *file, const char *line) {
    fprintf(file, "%s\n", line);
}

static void parse_options(Command *command, int argc, char **argv) {
    static const struct option options[] = {
        {"kernel", required_argument, NULL, 'k'},  {"grid", required_argument, NULL, 'g'},
        {"block", required_argument, NULL, 'b'},   {"offset", required_argument, NULL, 'o'},
        {"lds", required_argument, NULL, 'l'},     {"stack", required_argument, NULL, 'c'},
        {"limit", required_argument, NULL, 'n'},   {"stats", required_argument, NULL, 's'},
        {"perturb", required_argument, NULL, 'p'}, {"strict", no_argument, NULL, 'r'},
        {"trace", no_argument, NULL, 't'},         {"padding", required_argument, NULL, 'a'},
        {"help", no_argument, NULL, 'h'},          {0}};
    GfxcLaunch *launch = &command->launch;
    uint64_t grid[3] = {1, 1, 1}, block[3] = {1, 1, 1};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'k': launch->kernel = optarg; break;
        case 'g': launch->dimensions = parse_sizes("--grid", optarg, UINT32_MAX, grid); break;
        case 'b': parse_sizes("--block", optarg, UINT32_MAX, block); break;
        case 'o': parse_sizes("--offset", optarg, UINT64_MAX, launch->offset); break;
        case 'l': launch->dynamic_lds = parse_number("--lds", optarg, 0, UINT32_MAX); break;
        case 'c': launch->stack_size = parse_number("--stack", optarg, 1, UINT32_MAX); break;
        case 'n': launch->instruction_limit = parse_number("--limit", optarg, 1, UINT64_MAX); break;
        case 'p': launch->perturb_seed = parse_number("--perturb", optarg, 1, UINT64_MAX); break;
        case 'a': command->padding = parse_number("--padding", optarg, 0, UINT32_MAX); break;
        case 'r': launch->strict = 1; break;
        case 's': command->stats_path = optarg; break;
        case 't': launch->trace = print_line, launch->trace_context = stdout; break;
        case 'h': fputs(usage, stdout); exit(EXIT_SUCCESS);
        default: fail(STATUS_USAGE, "--help lists the options");
        }
    }
    for (unsigned i = 0; i < 3; i++) {
        if (i >= launch->dimensions && (block[i] != 1 || launch->offset[i]))
            fail(STATUS_USAGE, "--block and --offset cannot have more dimensions than --grid");
        launch->grid[i] = (uint32_t)grid[i];
        launch->block[i] = (uint32_t)block[i];
    }
}

static void parse_command(Command *command, int argc, char **argv) {
    parse_options(command, argc, argv);
    if (optind == argc)
        fail(STATUS_USAGE, "no code object is named; --help shows how");
    command->code_path = argv[optind++];
    size_t count = command->launch.argument_count = (size_t)(argc - optind);
    command->launch.arguments = command->arguments = need(calloc(count + 1, sizeof(GfxcArgument)));
    command->output_paths = need(calloc(count + 1, sizeof(char *)));
    command->contents = need(calloc(count + 1, sizeof(GfxcArgument)));
    for (size_t i = 0; i < count; i++) {
        char *word = argv[optind + i];
        GfxcArgument *argument = &command->arguments[i];
        if (after(word, "image:")) {
            *argument = parse_image(word, &command->contents[i], &command->output_paths[i]);
            continue;
        }
        *argument = after(word, "sampler:") ? parse_sampler(after(word, "sampler:"))
                                            : parse_argument(word, &command->output_paths[i]);
        size_t size = argument->size;
        pad_buffer(argument, command->padding);
        command->contents[i] = (GfxcArgument){argument->kind, argument->data, size};
    }
}

static void write_stats(const char *path, const GfxcRunStats *stats) {
    char json[128];
    snprintf(json, sizeof json,
             "{\"instructions\": %" PRIu64 ", \"cycles\": %" PRIu64 ", \"waves\": %" PRIu64 "}\n",
             stats->instructions, stats->cycles, stats->waves);
    write_file(path, json, strlen(json));
}

// Exits unless the run went well.
static void report_run(const GfxcEmulator *emulator, GfxcRunStatus status) {
    fflush(stdout);
    if (status != GFXC_RUN_OK)
        fprintf(stderr, "gfxc-run: %s: %s\n", status == GFXC_RUN_FAULT ? "fault" : "error",
                gfxc_emulator_message(emulator));
    for (const char *line = gfxc_emulator_warning(emulator); *line;) {
        size_t length = strcspn(line, "\n");
        fprintf(stderr, "gfxc-run: warning: %.*s\n", (int)length, line);
        line += length + (line[length] == '\n');
    }
    if (status != GFXC_RUN_OK)
        exit(status);
}

int main(int argc, char **argv) {
    Command command = {.launch = {.struct_size = sizeof command.launch, .dimensions = 1}};
    parse_command(&command, argc, argv);
    size_t size;
    void *code = read_file(command.code_path, &size);
    GfxcEmulator *emulator = need(gfxc_emulator_create());
    if (gfxc_emulator_load(emulator, code, size) != GFXC_RUN_OK)
        fail(STATUS_ERROR, "%s: %s", command.code_path, gfxc_emulator_message(emulator));
    free(code);
    GfxcRunStats stats = {.struct_size = sizeof stats};
    GfxcRunStatus status = gfxc_emulator_run(emulator, &command.launch, &stats);
    report_run(emulator, status);
    for (size_t i = 0; i < command.launch.argument_count; i++) {
        if (command.output_paths[i])
            write_file(command.output_paths[i], command.contents[i].data, command.contents[i].size);
        if (command.arguments[i].kind == GFXC_ARGUMENT_IMAGE)
            free(command.contents[i].data);
        free(command.arguments[i].data);
    }
    if (command.stats_path)
        write_stats(command.stats_path, &stats);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail(STATUS_ERROR, "cannot write the trace: %s", strerror(errno));
    gfxc_emulator_destroy(emulator);
    free(command.arguments);
    free(command.contents);
    free(command.output_paths);
    return EXIT_SUCCESS;
}
