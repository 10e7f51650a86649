// The gfxc command: files and exit statuses around the public API.
#include "gfxc/gfxc.h"
#include "files/files.h"
#include "gfxc/explain.h"
#include "gfxc/inputs.h"
#include "gfxc/report.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_COMMAND = 2, KEEP_GOING = -1 };

static const char help[] =
    "usage: gfxc [options] [input...]\n"
    "\n"
    "Compiles LLVM IR, text or bitcode, for AMD GPUs. With no input, or -, it reads standard input.\n"
    "It assembles a .s file, and links several inputs: IR, assembly, objects and archives.\n"
    "An option takes one dash or two, and its value follows = or a space.\n"
    "\n"
    "  -o FILE                    where to write; - is standard output. Otherwise the input's\n"
    "                             name with .s, .o or .hsaco, or standard output\n"
    "  -filetype=TYPE             asm, obj, hsaco (linked and loadable) or null; by default asm\n"
    "                             of IR, obj of assembly, and hsaco of all else\n"
    "  -mcpu=NAME                 the processor, or a target ID such as gfx90a:xnack+; otherwise\n"
    "                             the functions' target-cpu, or the triple's version\n"
    "  -mattr=+A,-B               features, such as +wavefrontsize64, +cumode or -xnack\n"
    "  -mtriple=TRIPLE            otherwise the input's, or amdgcn-amd-amdhsa\n"
    "  -O0, -O1, -O2, -O3         the optimisation level; -O2 is the default\n"
    "  -j N                       compile functions on N threads; the output is the same\n"
    "  --optimize                 optimise the IR first, for IR that no optimiser has seen\n"
    "  --link=FILE                take the functions and variables that the input needs from\n"
    "                             this library; it can be repeated, and implies --optimize\n"
    "  -l NAME, -L FOLDER         link what is needed of libNAME.a, from one of these folders\n"
    "  --whole-archive            link every member of the archives up to --no-whole-archive\n"
    "  -fp-contract=MODE          fuse multiplies and adds: off, on (as the IR allows) or fast\n"
    "  -denormal-fp-math=MODE     ieee, preserve-sign, positive-zero or dynamic, for functions\n"
    "                             with no such attribute\n"
    "  -denormal-fp-math-f32=MODE the same for float alone\n"
    "  -amdhsa-code-object-version=N\n"
    "                             4, 5 or 6 (default), for a module that names none\n"
    "  --dynamic-lds=BYTES        what launches will add to each kernel's LDS, so that no\n"
    "                             registers are saved for waves that cannot come\n"
    "  --allow-undefined          leave undefined symbols to the loader, with no warning\n"
    "  --no-undefined             make an undefined symbol in a code object an error\n"
    "  --report                   print each function's rewrites and each kernel's resources\n"
    "  --report=json              print the resources as JSON, on standard output if it is free\n"
    "  --explain=FILE.html        write a page that links source lines, IR and assembly, and\n"
    "                             plots register pressure\n"
    "  -report-rules              print the rewrites alone\n"
    "  -verify-machineinstrs      verify after every pass, and check the register allocation\n"
    "  -print-after-all           print the code after every pass on standard error\n"
    "  -stress=SEED               for tests: few registers, and heuristics that go by chance\n"
    "  -time-passes               print each pass's time on standard error\n"
    "  -stop-after=PASS           write the MIR that this machine pass leaves\n"
    "  -run-pass=PASS,...         read MIR, run these machine passes or none, and write MIR\n"
    "  -x ir|mir|assembler        the language of inputs that are text; -run-pass implies mir\n"
    "  --list-cpus                print the processors\n"
    "  --list-intrinsics          print the intrinsics\n"
    "  --version                  print the version\n"
    "  --help                     print this\n"
    "\n"
    "The machine passes are instruction-select, dead-code, si-fold-operands, schedule, allocate,\n"
    "branches, shrink, pair, waits, hazards, hints and preload-header.\n"
    "\n"
    "-amdgpu-enable-vopd=0, -amdgpu-enable-delay-alu=0, -amdgpu-dpp-combine=0,\n"
    "-amdgpu-sdwa-peephole=0 and -amdgpu-scalarize-global-loads=0 turn off what they do in llc.\n"
    "-march=amdgcn, -relocation-model, -global-isel and the flags that tune llc's passes are\n"
    "accepted and change nothing; docs/compatibility.md lists them.\n"
    "\n"
    "The exit status is 1 for wrong or unsupported input, and 2 for a wrong command line.\n";

typedef struct Library {
    const char *path;
    char *data; // null until it is read
} Library;

typedef struct Command {
    GfxcOptions *options;
    Inputs inputs;
    const char *output, *page;
    const char *filetype; // null until it is chosen
    enum { REPORT_NONE, REPORT_TEXT, REPORT_JSON } report;
    Library *libraries; // with room for every word
    size_t library_count;
} Command;

static int refuse(const char *message, const char *word) {
    (void)fprintf(stderr, "gfxc: error: %s%s\nTry 'gfxc --help'.\n", message, word);
    return EXIT_BAD_COMMAND;
}

static int fail_on_file(const char *verb, const char *path) {
    (void)fprintf(stderr, "gfxc: error: can't %s '%s': %s\n", verb, path, strerror(errno));
    return EXIT_BAD_INPUT;
}

// Returns whether the flag asks for information.
static bool print_information(const char *flag) {
    if (strcmp(flag, "help") == 0 || strcmp(flag, "h") == 0)
        (void)fputs(help, stdout);
    else if (strcmp(flag, "version") == 0)
        printf("gfxc %s\n", gfxc_version());
    else if (strcmp(flag, "list-cpus") == 0)
        for (unsigned i = 0; gfxc_cpu_name(i); i++)
            puts(gfxc_cpu_name(i));
    else if (strcmp(flag, "list-intrinsics") == 0)
        for (unsigned i = 0; gfxc_intrinsic_name(i); i++)
            printf("llvm.%s\n", gfxc_intrinsic_name(i));
    else
        return false;
    return true;
}

// Returns whether the flag has this name. `*value` is null if none follows.
static bool takes_file(const char *flag, const char *name, size_t count, const char *const *words,
                       size_t *used, const char **value) {
    size_t length = strlen(name);
    if (strncmp(flag, name, length) != 0 || (flag[length] && flag[length] != '='))
        return false;
    *value = flag[length] ? flag + length + 1 : count > 1 ? words[(*used)++] : NULL;
    return true;
}

// Returns whether the flag says how inputs are found or read. A flag of gfxc's own that starts with
// an l has been tried before.
static bool parse_input_flag(Inputs *inputs, size_t count, const char *const *words, size_t *used) {
    const char *flag = words[0] + 1 + (words[0][1] == '-'), *value;
    *used = 1;
    if (strcmp(flag, "whole-archive") == 0 || strcmp(flag, "no-whole-archive") == 0) {
        inputs->takes_whole_archives = flag[0] == 'w';
    } else if (takes_file(flag, "x", count, words, used, &value)) {
        inputs->language = LANGUAGE_ASSEMBLY;
        return value && strcmp(value, "assembler") == 0;
    } else if ((words[0][1] == 'l' || words[0][1] == 'L') && (flag[1] || count > 1) &&
               !(flag[0] == 'l' && strchr(flag, '='))) {
        value = flag[1] ? flag + 1 : words[(*used)++];
        if (flag[0] == 'l')
            inputs_add(inputs, value, true);
        else
            inputs->folders[inputs->folder_count++] = value;
    } else {
        return false;
    }
    return true;
}

// Returns an exit status, or KEEP_GOING.
static int parse_word(Command *command, size_t count, const char *const *words, size_t *used) {
    *used = 1;
    if (words[0][0] != '-' || !words[0][1]) {
        inputs_add(&command->inputs, words[0], false);
        return KEEP_GOING;
    }
    const char *flag = words[0] + 1 + (words[0][1] == '-');
    if (print_information(flag))
        return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : fail_on_file("write", "-");
    const char *value;
    if (takes_file(flag, "o", count, words, used, &value)) {
        if (!value)
            return refuse("-o needs a value", "");
        command->output = value;
    } else if (takes_file(flag, "link", count, words, used, &value)) {
        if (!value)
            return refuse("-link needs a value", "");
        command->libraries[command->library_count++].path = value;
    } else if (takes_file(flag, "explain", count, words, used, &value)) {
        if (!value || !*value || strcmp(value, "-") == 0)
            return refuse("-explain needs the name of a file", "");
        command->page = value;
        gfxc_options_set(command->options, "listing", NULL);
    } else if (strcmp(flag, "report") == 0) {
        command->report = REPORT_TEXT;
        gfxc_options_set(command->options, "report-rules", NULL);
    } else if (strcmp(flag, "report=json") == 0) {
        command->report = REPORT_JSON;
    } else if (strncmp(flag, "report=", 7) == 0) {
        return refuse("-report takes json or no value, and not ", flag + 7);
    } else if (gfxc_options_parse_one(command->options, count, words, used) != GFXC_OK) {
        if (!parse_input_flag(&command->inputs, count, words, used))
            return refuse(gfxc_options_error(command->options), "");
    } else if (flag[0] == 'x') {
        command->inputs.language = LANGUAGE_IR;
    } else if (strncmp(flag, "filetype", 8) == 0) {
        command->filetype = *used == 2 ? words[1] : flag + 9;
    }
    return KEEP_GOING;
}

// Beside the input, as llc has it. Returns memory from malloc, or null.
static char *default_output(const Command *command) {
    const char *input = command->inputs.given->word;
    if (strcmp(input, "-") == 0)
        return strdup("-");
    const char *suffix = strcmp(command->filetype, "asm") == 0   ? "s"
                         : strcmp(command->filetype, "obj") == 0 ? "o"
                                                                 : "hsaco";
    size_t length = strlen(input), size = length + sizeof ".hsaco";
    const char *old = strrchr(input, '.');
    if (old && old != input && strcmp(old + 1, suffix) != 0 &&
        (strcmp(old, ".ll") == 0 || strcmp(old, ".bc") == 0 || strcmp(old, ".s") == 0 ||
         strcmp(old, ".o") == 0))
        length -= strlen(old);
    char *path = malloc(size);
    if (path)
        (void)snprintf(path, size, "%.*s.%s", (int)length, input, suffix);
    return path;
}

static void print_diagnostic(void *context, const GfxcDiagnostic *diagnostic) {
    (void)context;
    (void)fputs(diagnostic->rendered, stderr);
}

static int write_report(const Command *command, const GfxcResult *result) {
    bool code_has_stdout =
        strcmp(command->filetype, "null") != 0 &&
        strcmp(command->output ? command->output : command->inputs.given->word, "-") == 0;
    FILE *out = command->report == REPORT_JSON && !code_has_stdout ? stdout : stderr;
    if (command->report == REPORT_TEXT) {
        print_report(out, result);
        return EXIT_SUCCESS;
    }
    print_json_report(out, result);
    return fflush(out) == 0 && !ferror(out) ? EXIT_SUCCESS : fail_on_file("write", "the report");
}

static int write_output(const Command *command, const GfxcResult *result) {
    if (strcmp(command->filetype, "null") == 0)
        return EXIT_SUCCESS;
    char *path = command->output ? strdup(command->output) : default_output(command);
    size_t size;
    const void *output = gfxc_result_output(result, &size);
    int status = EXIT_SUCCESS;
    if (!path || !write_file(path, output, size))
        status = fail_on_file("write", path ? path : "the output");
    free(path);
    return status;
}

// Returns an exit status, or KEEP_GOING.
static int add_library(GfxcOptions *options, Library *library) {
    size_t size;
    library->data = read_file(library->path, INT32_MAX, &size);
    if (!library->data)
        return fail_on_file("read", library->path);
    if (gfxc_options_add_library(options, library->path, library->data, size) != GFXC_OK)
        return refuse(gfxc_options_error(options), "");
    return KEEP_GOING;
}

static GfxcStatus translate(Command *command, GfxcResult **result) {
    const Inputs *inputs = &command->inputs;
    const GfxcInput *first = inputs->items;
    bool is_module = inputs_are_one_module(inputs), is_assembly = inputs_are_one_assembly(inputs);
    if (!command->filetype) {
        command->filetype = is_module ? "asm" : is_assembly ? "obj" : "hsaco";
        gfxc_options_set(command->options, "filetype", command->filetype);
    }
    gfxc_options_set_handler(command->options, print_diagnostic, NULL);
    if (is_module)
        return gfxc_compile(command->options, first->name, first->data, first->size, result);
    if (is_assembly)
        return gfxc_assemble(command->options, first->name, first->data, first->size, result);
    return gfxc_link(command->options, first, inputs->count, result);
}

static int compile(Command *command) {
    if (!command->inputs.count)
        inputs_add(&command->inputs, "-", false);
    if (!inputs_read(&command->inputs))
        return EXIT_BAD_INPUT;
    const char *name = command->inputs.items->name;
    GfxcResult *result;
    int status = (int)translate(command, &result);
    if (status == GFXC_OK && command->page && !write_explanation(command->page, name, result))
        status = fail_on_file("write", command->page);
    if (status == GFXC_OK)
        status = write_output(command, result);
    if (status == GFXC_OK && command->report)
        status = write_report(command, result);
    gfxc_result_destroy(result);
    return status;
}

int main(int argc, char **argv) {
    let_writes_fail();
    Inputs inputs;
    bool has_room = inputs_create(&inputs, (size_t)argc + 1);
    Command command = {.options = gfxc_options_create(),
                       .inputs = inputs,
                       .libraries = calloc((size_t)argc + 1, sizeof(Library))};
    int status = KEEP_GOING;
    if (!has_room || !command.options || !command.libraries) {
        (void)fputs("gfxc: error: out of memory\n", stderr);
        status = EXIT_BAD_INPUT;
    }
    for (size_t i = 1, used; i < (size_t)argc && status == KEEP_GOING; i += used)
        status = parse_word(&command, (size_t)argc - i, (const char *const *)argv + i, &used);
    for (size_t i = 0; i < command.library_count && status == KEEP_GOING; i++)
        status = add_library(command.options, &command.libraries[i]);
    if (status == KEEP_GOING)
        status = compile(&command);
    for (size_t i = 0; i < command.library_count; i++)
        free(command.libraries[i].data);
    free(command.libraries);
    inputs_destroy(&command.inputs);
    gfxc_options_destroy(command.options);
    return status;
}
