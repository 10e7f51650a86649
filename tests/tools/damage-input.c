// damage-input COUNT < FILE
// Compiles COUNT damaged copies of the input. Each must compile, or get one error that doesn't
// blame gfxc. Prints how many did which.
#include "gfxc/gfxc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void count_error(void *context, const GfxcDiagnostic *diagnostic) {
    ++*(unsigned *)context;
    if (strstr(diagnostic->message, "internal error")) {
        (void)fputs(diagnostic->rendered, stderr);
        exit(EXIT_FAILURE);
    }
}

static uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*state >> 32);
}

// The copy is as long as its allocation, so a sanitizer sees any read past its end.
static GfxcStatus compile_damaged(const GfxcOptions *options, const char *input, size_t size,
                                  uint64_t *state) {
    if (next_random(state) % 16 == 0)
        size = 1 + next_random(state) % size;
    char *copy = malloc(size);
    if (!copy)
        exit(EXIT_FAILURE);
    memcpy(copy, input, size);
    for (unsigned flips = 1 + next_random(state) % 3; flips; flips--) {
        size_t bit = next_random(state) % (8 * size);
        copy[bit / 8] ^= (char)(1 << bit % 8);
    }
    GfxcResult *result;
    GfxcStatus status = gfxc_compile(options, "damaged", copy, size, &result);
    gfxc_result_destroy(result);
    free(copy);
    return status;
}

int main(int argc, char **argv) {
    static char input[1 << 20];
    size_t size = fread(input, 1, sizeof input, stdin);
    if (argc != 2 || !size)
        return EXIT_FAILURE;
    unsigned count = (unsigned)strtoul(argv[1], NULL, 10), errors = 0, refused = 0;
    GfxcOptions *options = gfxc_options_create();
    gfxc_options_set(options, "mcpu", "gfx1100");
    gfxc_options_set(options, "filetype", "obj");
    gfxc_options_set_handler(options, count_error, &errors);
    uint64_t state = 1;
    for (unsigned i = 0; i < count; i++)
        refused += compile_damaged(options, input, size, &state) != GFXC_OK;
    gfxc_options_destroy(options);
    printf("%u compiled, %u refused\n", count - refused, refused);
    return errors == refused ? EXIT_SUCCESS : EXIT_FAILURE;
}
