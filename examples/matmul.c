// Compiles matmul.ll for each processor named, runs it in the emulator, and checks its answer.
//
//     matmul examples/matmul.ll gfx1100 gfx942
#include <gfxc/emulator.h>
#include <gfxc/gfxc.h>

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>

enum { SIZE = 64, TILE = 16, LONGEST_SOURCE = 1 << 16 };

typedef struct Matrices {
    float a[SIZE][SIZE], b[SIZE][SIZE], c[SIZE][SIZE];
} Matrices;

static void show_diagnostic(void *context, const GfxcDiagnostic *diagnostic) {
    (void)context;
    fputs(diagnostic->rendered, stderr);
}

// Null on failure.
static GfxcResult *compile(const char *name, const char *source, size_t size, const char *cpu) {
    GfxcResult *result = NULL;
    GfxcOptions *options = gfxc_options_create();
    if (!options)
        return NULL;
    gfxc_options_set_handler(options, show_diagnostic, NULL);
    if (gfxc_options_set(options, "mcpu", cpu) || gfxc_options_set(options, "filetype", "hsaco"))
        fprintf(stderr, "%s\n", gfxc_options_error(options));
    else
        gfxc_compile(options, name, source, size, &result);
    gfxc_options_destroy(options);
    return result;
}

static bool run(const GfxcResult *result, Matrices *matrices, GfxcRunStats *stats) {
    uint32_t n = SIZE;
    GfxcArgument arguments[] = {{GFXC_ARGUMENT_CONST_BUFFER, matrices->a, sizeof matrices->a},
                                {GFXC_ARGUMENT_CONST_BUFFER, matrices->b, sizeof matrices->b},
                                {GFXC_ARGUMENT_BUFFER, matrices->c, sizeof matrices->c},
                                {GFXC_ARGUMENT_VALUE, &n, sizeof n}};
    GfxcLaunch launch = {.struct_size = sizeof launch,
                         .dimensions = 2,
                         .grid = {SIZE, SIZE},
                         .block = {TILE, TILE},
                         .arguments = arguments,
                         .argument_count = sizeof arguments / sizeof *arguments};
    size_t size;
    const void *code = gfxc_result_output(result, &size);
    GfxcEmulator *emulator = gfxc_emulator_create();
    if (!emulator)
        return false;
    bool ran =
        !gfxc_emulator_load(emulator, code, size) && !gfxc_emulator_run(emulator, &launch, stats);
    if (!ran)
        fprintf(stderr, "%s\n", gfxc_emulator_message(emulator));
    gfxc_emulator_destroy(emulator);
    return ran;
}

static void fill(Matrices *matrices) {
    for (int row = 0; row < SIZE; row++) {
        for (int column = 0; column < SIZE; column++) {
            matrices->a[row][column] = sinf((float)(row * SIZE + column));
            matrices->b[row][column] = cosf((float)(row * 3 + column * 7));
            matrices->c[row][column] = NAN;
        }
    }
}

// The host adds the products in the kernel's order, so the answers must be equal to the bit.
static int count_wrong(const Matrices *matrices) {
    int wrong = 0;
    for (int row = 0; row < SIZE; row++) {
        for (int column = 0; column < SIZE; column++) {
            float sum = 0;
            for (int k = 0; k < SIZE; k++)
                sum = fmaf(matrices->a[row][k], matrices->b[k][column], sum);
            wrong += sum != matrices->c[row][column];
        }
    }
    return wrong;
}

static bool demonstrate(const char *name, const char *source, size_t size, const char *cpu) {
    clock_t start = clock();
    GfxcResult *result = compile(name, source, size, cpu);
    if (!result)
        return false;
    const GfxcKernel *kernel = gfxc_result_kernel(result, 0);
    if (kernel)
        printf("%s: compiled %s in %.2f ms: %u bytes of code, %u VGPRs, %u bytes of LDS\n", cpu,
               kernel->name, 1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC, kernel->code_size,
               kernel->vgprs, kernel->lds_size);
    Matrices matrices;
    GfxcRunStats stats = {.struct_size = sizeof stats};
    fill(&matrices);
    bool ran = run(result, &matrices, &stats);
    gfxc_result_destroy(result);
    if (!ran)
        return false;
    int wrong = count_wrong(&matrices);
    printf("%s: ran %llu waves, %llu instructions: %d of %d elements equal the host's\n", cpu,
           (unsigned long long)stats.waves, (unsigned long long)stats.instructions,
           SIZE * SIZE - wrong, SIZE * SIZE);
    return !wrong;
}

int main(int count, char **words) {
    if (count < 3) {
        fputs("usage: matmul matmul.ll PROCESSOR...\n", stderr);
        return 2;
    }
    FILE *file = fopen(words[1], "rb");
    if (!file) {
        perror(words[1]);
        return 1;
    }
    char source[LONGEST_SOURCE];
    size_t size = fread(source, 1, sizeof source, file);
    fclose(file);
    bool right = true;
    for (int i = 2; i < count; i++)
        right &= demonstrate(words[1], source, size, words[i]);
    return !right;
}
