// The public API: it owns the memory, and catches the failures of all that it calls.
#include "emu/dispatch/grid.h"
#include "emu/load/packet.h"
#include "emu/load/printf.h"
#include "emu/timing/sample.h"

#include <fenv.h>
#include <stdlib.h>

struct GfxcEmulator {
    Diag diag;
    Arena code_arena, launch_arena;
    LoadedCode *code;
    GfxcFaultKind fault;
    GfxcWaveSync wave_sync;
    uint64_t clock;
    Worker *workers[GFXC_MAX_THREADS]; // made as launches need them
    char warnings[MAX_WARNINGS_SIZE];
};

GfxcEmulator *gfxc_emulator_create(void) {
    GfxcEmulator *emulator = calloc(1, sizeof *emulator);
    if (emulator)
        emulator->code_arena.diag = emulator->launch_arena.diag = &emulator->diag;
    return emulator;
}

static void unload(GfxcEmulator *emulator) {
    emulator->code = NULL;
    emulator->clock = 0;
    emulator->diag.message[0] = '\0';
    arena_free(&emulator->code_arena);
    emu_free_workers(emulator->workers);
}

void gfxc_emulator_destroy(GfxcEmulator *emulator) {
    if (!emulator)
        return;
    unload(emulator);
    free(emulator);
}

GfxcRunStatus gfxc_emulator_attach(GfxcEmulator *emulator, const void *code, size_t size,
                                   const GfxcMemory *image) {
    unload(emulator);
    if (setjmp(emulator->diag.escape))
        return GFXC_RUN_ERROR;
    emulator->code = emu_load_code(&emulator->code_arena, code, size, image);
    return GFXC_RUN_OK;
}

GfxcRunStatus gfxc_emulator_load(GfxcEmulator *emulator, const void *code, size_t size) {
    return gfxc_emulator_attach(emulator, code, size, NULL);
}

GfxcRunStatus gfxc_emulator_attach_bare(GfxcEmulator *emulator, const char *cpu,
                                        const GfxcMemory *image) {
    unload(emulator);
    if (setjmp(emulator->diag.escape))
        return GFXC_RUN_ERROR;
    emulator->code = emu_bare_code(&emulator->code_arena, cpu, image);
    return GFXC_RUN_OK;
}

const char *gfxc_emulator_kernel_at(const GfxcEmulator *emulator, uint64_t descriptor) {
    const LoadedKernel *kernel = emulator->code ? emu_kernel_at(emulator->code, descriptor) : NULL;
    return kernel ? kernel->name : NULL;
}

const char *gfxc_emulator_kernel_name(const GfxcEmulator *emulator, size_t index) {
    const LoadedCode *code = emulator->code;
    return code && index < code->kernels.count ? code->kernels.items[index].name : NULL;
}

int gfxc_emulator_kernel_usage(const GfxcEmulator *emulator, size_t index, GfxcKernelUsage *usage) {
    if (!gfxc_emulator_kernel_name(emulator, index))
        return 0;
    const LoadedKernel *kernel = &emulator->code->kernels.items[index];
    GfxcKernelUsage all = {usage->struct_size, kernel->vgprs, kernel->scratch_size};
    memcpy(usage, &all, MIN(usage->struct_size, sizeof all));
    return 1;
}

const char *gfxc_emulator_message(const GfxcEmulator *emulator) {
    return emulator->diag.message;
}

GfxcFaultKind gfxc_emulator_fault_kind(const GfxcEmulator *emulator) {
    return emulator->fault;
}

const char *gfxc_emulator_warning(const GfxcEmulator *emulator) {
    return emulator->warnings;
}

static const LoadedKernel *find_kernel(GfxcEmulator *emulator, const char *name) {
    const LoadedCode *code = emulator->code;
    if (!code->kernels.count)
        diag_fail(&emulator->diag, NO_LOCATION, "the code object has no kernels");
    Buffer names = {.arena = &emulator->launch_arena};
    FOR_EACH (const LoadedKernel, kernel, code->kernels) {
        if (name ? strcmp(kernel->name, name) == 0 : code->kernels.count == 1)
            return kernel;
        buffer_format(&names, "%s%s", names.count ? ", " : "", kernel->name);
    }
    if (!name)
        diag_fail(&emulator->diag, NO_LOCATION, "name one of the code object's kernels: %.*s",
                  STRING_ARGS(buffer_contents(&names)));
    diag_fail(&emulator->diag, NO_LOCATION, "there is no kernel '%s'; the code object has %.*s",
              name, STRING_ARGS(buffer_contents(&names)));
}

static GfxcLaunch with_defaults(Diag *diag, const GfxcLaunch *given) {
    GfxcLaunch launch = {0};
    if (given->struct_size < offsetof(GfxcLaunch, arguments))
        diag_fail(diag, NO_LOCATION, "the launch's struct_size is not set");
    memcpy(&launch, given, MIN(given->struct_size, sizeof launch));
    if (!launch.stack_size)
        launch.stack_size = GFXC_DEFAULT_STACK_SIZE;
    if (!launch.instruction_limit)
        launch.instruction_limit = GFXC_DEFAULT_INSTRUCTION_LIMIT;
    launch.threads = MIN(MAX(launch.threads, 1u), GFXC_MAX_THREADS);
    return launch;
}

static void fill_dimensions(Diag *diag, GfxcLaunch *launch) {
    if (launch->dimensions < 1 || launch->dimensions > 3)
        diag_fail(diag, NO_LOCATION, "a launch has 1 to 3 dimensions, not %u", launch->dimensions);
    for (unsigned i = launch->dimensions; i < 3; i++) {
        launch->grid[i] = launch->block[i] = 1;
        launch->offset[i] = 0;
    }
}

static Machine *new_machine(GfxcEmulator *emulator, const GfxcLaunch *launch) {
    Machine *machine = NEW(&emulator->launch_arena, Machine);
    machine->arena = machine->text.arena = &emulator->launch_arena;
    machine->fault = &emulator->fault;
    machine->launch = with_defaults(&emulator->diag, launch);
    machine->code = emulator->code;
    if (!machine->code)
        REFUSE_LAUNCH(machine, "no code object is loaded");
    if (machine->code->is_attached != (machine->launch.host != NULL))
        REFUSE_LAUNCH(machine, "a launch must have a host if, and only if, its code is attached");
    if (machine->launch.host)
        emu_read_packet(machine);
    else
        machine->kernel = find_kernel(emulator, machine->launch.kernel);
    fill_dimensions(&emulator->diag, &machine->launch);
    machine->grid = NEW(machine->arena, Grid);
    *machine->grid = (Grid){.lock = PTHREAD_MUTEX_INITIALIZER,
                            .changed = PTHREAD_COND_INITIALIZER,
                            .workers = emulator->workers,
                            .warnings = emulator->warnings,
                            .wave_sync = machine->host.wave_sync ? machine->host.wave_sync
                                                                 : &emulator->wave_sync};
    return machine;
}

static GfxcRunStatus run(GfxcEmulator *emulator, const GfxcLaunch *launch, GfxcRunStats *stats) {
    if (setjmp(emulator->diag.escape))
        return emulator->fault ? GFXC_RUN_FAULT : GFXC_RUN_ERROR;
    Machine *machine = new_machine(emulator, launch);
    emu_prepare_launch(machine);
    uint64_t *clock = machine->host.clock ? machine->host.clock : &emulator->clock;
    machine->grid->start_clock = __atomic_load_n(clock, __ATOMIC_ACQUIRE);
    emu_run_grid(machine->grid);
    __atomic_fetch_add(clock, machine->grid->longest_wave, __ATOMIC_RELEASE);
    machine->stats = machine->grid->stats;
    if (machine->sample)
        machine->stats.clocks = emu_launch_clocks(machine);
    emu_print_output(machine);
    if (stats) {
        machine->stats.struct_size = stats->struct_size;
        memcpy(stats, &machine->stats, MIN(stats->struct_size, sizeof *stats));
    }
    return GFXC_RUN_OK;
}

GfxcRunStatus gfxc_emulator_run(GfxcEmulator *emulator, const GfxcLaunch *launch,
                                GfxcRunStats *stats) {
    emulator->fault = GFXC_FAULT_NONE;
    emulator->warnings[0] = '\0';
    emulator->diag.message[0] = '\0';
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    GfxcRunStatus status = run(emulator, launch, stats);
    fesetenv(&callers);
    arena_free(&emulator->launch_arena);
    emu_rest_workers(emulator->workers);
    return status;
}
