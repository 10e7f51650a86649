// Stands in for lld where clang links a GPU's code, which the configuration files leave as IR.
#include "files/files.h"
#include "link_line.h"
#include "module/account.h"
#include "settings.h"
#include "tool.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_all_machine_code(const LinkLine *line) {
    for (size_t i = 0; i < line->input_count; i++)
        if (line->inputs[i].size < SELFMAG || memcmp(line->inputs[i].data, ELFMAG, SELFMAG) != 0)
            return false;
    return true;
}

static void drop_own_flags(char **words) {
    char **kept = words;
    for (char **word = words; *word; word++)
        if (strcmp(*word, OPTIMIZE_FLAG) != 0)
            *kept++ = *word;
    *kept = NULL;
}

static int fall_back(const Module *module, char **argv) {
    module_print_fall_back(module);
    drop_own_flags(argv);
    argv[0] = find_real_tool(argv[0]);
    double start = seconds_now();
    pid_t child = fork();
    if (child == 0)
        become_command(argv);
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        fail(STATUS_ERROR, "cannot run LLVM's %s: %s", argv[0], strerror(errno));
    account_for(module, status == 0 ? OUTCOME_LLVM : OUTCOME_FAILED, seconds_now() - start);
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
    (void)argc;
    char **words = expand_response_files(argv);
    Module module;
    module_begin(&module);
    LinkLine line = read_link_line(words + 1, &module);
    if (!module.refused && is_all_machine_code(&line)) {
        if (!module.optimize) {
            module_refuse(&module, "it is machine code already");
            return fall_back(&module, words);
        }
        module_refuse(&module, "it is machine code already, as with -fno-lto or -fno-offload-lto, "
                               "so under --optimize no optimiser sees it");
    }

    double start = seconds_now();
    GfxcResult *result = module_compile(&module, "hsaco", line.inputs, line.input_count);
    if (!result && setting_is_on(SETTING_FALL_BACK))
        return fall_back(&module, words);
    if (!result) {
        module_print_refusal(&module, stderr);
        account_for(&module, OUTCOME_FAILED, seconds_now() - start);
        return EXIT_FAILURE;
    }
    size_t size;
    const void *code = gfxc_result_output(result, &size);
    let_writes_fail();
    if (!write_file(line.output, code, size))
        fail(STATUS_ERROR, "cannot write %s: %s", line.output, strerror(errno));
    return EXIT_SUCCESS;
}
