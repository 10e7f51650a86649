// What happens between passes: timing, printing and verifying.
#include "driver/options.h"

#include <time.h>

static uint64_t now(void) {
    struct timespec time;
    (void)timespec_get(&time, TIME_UTC);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

void charge_pass(Compilation *compilation, const char *pass, uint64_t nanoseconds) {
    FOR_EACH (PassTimer, timer, compilation->timers) {
        if (strcmp(timer->pass, pass) == 0) {
            timer->nanoseconds += nanoseconds;
            return;
        }
    }
    PUSH(compilation->arena, compilation->timers, (PassTimer){pass, nanoseconds});
}

void log_times(const Compilation *compilation) {
    uint64_t total = 0;
    FOR_EACH (const PassTimer, timer, compilation->timers)
        total += timer->nanoseconds;
    buffer_format(compilation->log, "%12s %7s  %s\n", "microseconds", "share", "pass");
    FOR_EACH (const PassTimer, timer, compilation->timers)
        buffer_format(compilation->log, "%12.1f %6.1f%%  %s\n", (double)timer->nanoseconds / 1e3,
                      100 * (double)timer->nanoseconds / (double)MAX(total, 1), timer->pass);
    buffer_format(compilation->log, "%12.1f %6.1f%%  total\n", (double)total / 1e3, 100.0);
}

void start_pass_arenas(Compilation *compilation, Diag *diag, Pool *pool) {
    compilation->scratch = compilation->interim = compilation->ir =
        (Arena){.diag = diag, .pool = pool};
}

void free_pass_arenas(Compilation *compilation) {
    arena_free(&compilation->scratch);
    arena_free(&compilation->interim);
    arena_free(&compilation->ir);
}

void after_pass(Compilation *compilation, const char *pass) {
    if (!compilation->options->time_passes)
        return;
    uint64_t end = now(), start = compilation->pass_start;
    compilation->pass_start = end;
    if (start)
        charge_pass(compilation, pass, end - start);
}

void after_legal_pass(Compilation *compilation, const char *pass, const IrFunction *function) {
    after_pass(compilation, pass);
    if (compilation->options->print_after_all) {
        buffer_format(compilation->log, "; *** IR after %s ***\n", pass);
        ir_print_function(compilation->log, function);
        after_pass(compilation, "print");
    }
    if (compilation->options->verify) {
        ir_verify(function, &compilation->scratch);
        after_pass(compilation, "verify");
    }
}

void after_ir_pass(Compilation *compilation, const char *pass, const IrFunction *function) {
    after_legal_pass(compilation, pass, function);
    arena_reset(&compilation->scratch);
}

void after_mir_pass(Compilation *compilation, const char *pass, const MirFunction *function) {
    after_pass(compilation, pass);
    if (compilation->options->print_after_all) {
        buffer_format(compilation->log, "# *** Machine IR after %s ***\n", pass);
        mir_print(compilation->log, function);
        after_pass(compilation, "print");
    }
    if (compilation->options->verify) {
        mir_verify(function, &compilation->scratch);
        after_pass(compilation, "verify");
    }
    arena_reset(&compilation->scratch);
}
