// Runs the kernel of a dispatch packet in the emulator, and reports on it.
#include "console/console.h"
#include "driver/queue.h"
#include "gfxc/json.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

typedef struct Launch {
    Queue *queue;
    bool is_runtimes; // a copy, a fill or the like, which is not the program's to mend
    Meter meter;
} Launch;

static int find_for_kernel(void *context, uint64_t address, GfxcMemory *memory) {
    const Launch *launch = context;
    return find_memory(launch->queue->device, address, !launch->is_runtimes, memory);
}

static void interrupt(void *context, uint32_t data) {
    const Launch *launch = context;
    interrupt_host(launch->queue->device, data);
}

static int watch_progress(void *context, const GfxcProgress *progress) {
    Launch *launch = context;
    update_meter(&launch->meter, progress);
    return launch->queue->is_closing;
}

// One write a line, since other processes may be appending too.
static void write_stats(FILE *out, const char *kernel, const Packet *packet,
                        const GfxcRunStats *stats) {
    const uint32_t *grid = packet->dispatch.grid;
    const uint16_t *block = packet->dispatch.block;
    flockfile(out);
    fputs("{\"kernel\": ", out);
    json_string(out, kernel);
    fprintf(out, ", \"grid\": [%u, %u, %u], \"block\": [%u, %u, %u]", grid[0], grid[1], grid[2],
            block[0], block[1], block[2]);
    fprintf(out,
            ", \"instructions\": %" PRIu64 ", \"cycles\": %" PRIu64 ", \"waves\": %" PRIu64
            ", \"clocks\": %.0f}\n", // a fraction would be written in the program's locale
            stats->instructions, stats->cycles, stats->waves, stats->clocks);
    if (fflush(out) != 0)
        fprintf(stderr, "gfxc-sim: error: cannot write the statistics: %s\n", strerror(errno));
    funlockfile(out);
}

static QueueError error_of(const GfxcEmulator *emulator, GfxcRunStatus status) {
    if (status == GFXC_RUN_FAULT)
        return gfxc_emulator_fault_kind(emulator) == GFXC_FAULT_ADDRESS
                   ? ERROR_MEMORY_APERTURE_VIOLATION
                   : ERROR_EXCEPTION;
    return status == GFXC_RUN_OK ? 0 : ERROR_INVALID_ARGUMENT;
}

static QueueError emulate(Queue *queue, const Packet *packet, uint64_t index, Code *code,
                          GfxcEmulator *emulator) {
    static const char runtime_prefix[] = "__amd_rocclr_";
    const Settings *settings = &queue->device->settings;
    const char *kernel = gfxc_emulator_kernel_at(emulator, packet->dispatch.descriptor);
    bool is_runtimes = !kernel || strncmp(kernel, runtime_prefix, strlen(runtime_prefix)) == 0;
    Launch context = {queue, is_runtimes, start_meter("gfxc-sim", kernel)};
    GfxcHost host = {.struct_size = sizeof host,
                     .packet = (uintptr_t)packet,
                     .queue = (uintptr_t)queue->header,
                     .dispatch_id = index,
                     .context = &context,
                     .find_memory = find_for_kernel,
                     .memory_version = &queue->device->memory.version,
                     .interrupt = interrupt,
                     .wave_sync = &queue->wave_sync,
                     .clock = &queue->device->clock};
    GfxcLaunch launch = {.struct_size = sizeof launch,
                         .instruction_limit =
                             is_runtimes ? UINT64_MAX : settings->instruction_limit,
                         .strict = settings->strict,
                         .count_clocks = settings->stats && !is_runtimes,
                         .threads = settings->threads,
                         .unchecked = settings->unchecked || is_runtimes,
                         .progress = watch_progress,
                         .progress_context = &context,
                         .host = &host};
    GfxcRunStats stats = {.struct_size = sizeof stats};
    GfxcRunStatus status = gfxc_emulator_run(emulator, &launch, &stats);
    erase_meter(&context.meter);
    if (!queue->is_closing)
        print_findings("gfxc-sim", kernel, emulator, status,
                       has_new_warning(code, gfxc_emulator_warning(emulator)));
    if (status == GFXC_RUN_OK && launch.count_clocks)
        write_stats(settings->stats, kernel, packet, &stats);
    return error_of(emulator, status);
}

QueueError run_kernel(Queue *queue, const Packet *packet, uint64_t index) {
    Device *device = queue->device;
    QueueError error = ERROR_INVALID_CODE_OBJECT;
    begin_launch(device);
    Code *code = code_at(device, packet->dispatch.descriptor);
    Lease *lease = code ? borrow_emulator(code, device->settings.cpu) : NULL;
    if (!code)
        fprintf(stderr, "gfxc-sim: error: a packet's kernel, at 0x%" PRIx64 ", is in no buffer\n",
                packet->dispatch.descriptor);
    if (lease) {
        error = emulate(queue, packet, index, code, lease->emulator);
        return_emulator(code, lease);
    }
    end_launch(device);
    return error;
}
