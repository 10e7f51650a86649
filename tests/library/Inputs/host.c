// Compiles a file as a program with odd habits would, and fails if that shows in the code.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for feenableexcept
#include <gfxc/gfxc.h>

#include <fenv.h>
#include <locale.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { THREADS = 8 };

static char input[1 << 20];
static size_t input_size;
static GfxcOptions *options;
static GfxcResult *first;

static void require(int condition, const char *what) {
    if (condition)
        return;
    (void)fprintf(stderr, "host: %s\n", what);
    exit(EXIT_FAILURE);
}

static void compile_again(const char *circumstance) {
    GfxcResult *result;
    require(gfxc_compile(options, NULL, input, input_size, &result) == GFXC_OK, circumstance);
    size_t size, wanted_size;
    const void *bytes = gfxc_result_output(result, &size);
    const void *wanted = gfxc_result_output(first, &wanted_size);
    require(size == wanted_size && memcmp(bytes, wanted, size) == 0, circumstance);
    gfxc_result_destroy(result);
}

static void try_float_modes(void) {
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        fesetround(modes[i]);
        feenableexcept(FE_ALL_EXCEPT);
#ifdef __SSE__
        enum { FLUSHES_DENORMALS = 0x8040 };
        __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | FLUSHES_DENORMALS);
#endif
        compile_again("the floating-point mode changes the code");
        require(fegetround() == modes[i] && !fetestexcept(FE_ALL_EXCEPT),
                "the floating-point mode is changed");
    }
    fesetenv(FE_DFL_ENV);
}

static void *compile_several(void *unused) {
    for (unsigned i = 0; i < 10; i++)
        compile_again("other threads change the code");
    return unused;
}

static void try_threads(void) {
    pthread_t threads[THREADS];
    for (unsigned i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, compile_several, NULL) == 0, "no thread");
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static long peak_kibibytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

// Without its last bytes the input is an error.
static void try_many(unsigned count) {
    enum { WARM = 100, SLACK = 256 };
    size_t held = 0;
    long peak = 0;
    for (unsigned i = 0; i < WARM + count; i++) {
        if (i == WARM)
            held = mallinfo2().uordblks, peak = peak_kibibytes();
        GfxcResult *result;
        require(gfxc_compile(options, NULL, input, input_size - 3, &result) != GFXC_OK, "no error");
        compile_again("earlier compiles change the code");
    }
    require(mallinfo2().uordblks <= held && peak_kibibytes() <= peak + SLACK, "the process grows");
}

int main(int argc, char **argv) {
    require(argc > 3, "usage: host modes|locale|threads|many FILE FLAG...");
    FILE *file = fopen(argv[2], "rb");
    require(file != NULL, "no such file");
    input_size = fread(input, 1, sizeof input, file);
    (void)fclose(file);
    options = gfxc_options_create();
    require(gfxc_options_parse(options, (size_t)argc - 3, (const char *const *)argv + 3) == GFXC_OK,
            "wrong flags");
    require(gfxc_compile(options, NULL, input, input_size, &first) == GFXC_OK, "wrong input");
    if (strcmp(argv[1], "modes") == 0) {
        try_float_modes();
    } else if (strcmp(argv[1], "locale") == 0) {
        require(setlocale(LC_ALL, "") && *localeconv()->decimal_point == ',', "no odd locale");
        compile_again("the locale changes the code");
    } else if (strcmp(argv[1], "threads") == 0) {
        try_threads();
    } else {
        try_many(10000);
    }
    gfxc_result_destroy(first);
    gfxc_options_destroy(options);
    puts("the same");
    return EXIT_SUCCESS;
}
