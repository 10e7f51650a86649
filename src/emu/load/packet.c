// Takes a launch from a packet that a runtime has written, with its arguments in place.
#include "emu/load/packet.h"

#include <inttypes.h>

static const uint8_t *host_bytes(const Machine *machine, uint64_t address, uint64_t size,
                                 const char *what) {
    GfxcMemory memory;
    if (!machine->host.find_memory(machine->host.context, address, &memory) ||
        address - memory.address > memory.size || size > memory.size - (address - memory.address))
        REFUSE_LAUNCH(machine, "%s at 0x%" PRIx64 " is in no buffer", what, address);
    return (const uint8_t *)memory.bytes + (address - memory.address);
}

// Bare code has no symbols, so any place in it may be a descriptor.
static const LoadedKernel *kernel_of(Machine *machine, uint64_t descriptor) {
    const LoadedCode *code = machine->code;
    const LoadedKernel *known = emu_kernel_at(code, descriptor);
    if (known)
        return known;
    if (code->kernels.count || descriptor % DESCRIPTOR_SIZE ||
        !emu_segment_at(code, descriptor - code->address, DESCRIPTOR_SIZE))
        REFUSE_LAUNCH(machine, "the packet names 0x%" PRIx64 ", which is no kernel's descriptor",
                      descriptor);
    LoadedKernel kernel = {"the kernel", (uint32_t)(descriptor - code->address)};
    return arena_copy(machine->arena, &kernel, sizeof kernel);
}

void emu_read_packet(Machine *machine) {
    enum { DIMENSIONS_MASK = 3 };
    GfxcLaunch *launch = &machine->launch;
    GfxcHost *host = &machine->host;
    memcpy(host, launch->host, MIN(launch->host->struct_size, sizeof *host));
    if (!host->find_memory)
        REFUSE_LAUNCH(machine, "the host's struct_size or find_memory is not set");
    DispatchPacket packet;
    memcpy(&packet, host_bytes(machine, host->packet, sizeof packet, "the packet"), sizeof packet);
    machine->kernel = kernel_of(machine, packet.descriptor);
    machine->packet_address = host->packet;
    machine->queue_address = host->queue;
    machine->kernarg_address = packet.kernarg;
    launch->dimensions = packet.dimensions & DIMENSIONS_MASK;
    for (unsigned i = 0; i < 3; i++) {
        launch->grid[i] = packet.grid[i];
        launch->block[i] = packet.block[i];
    }
    // Both sizes include the kernel's own.
    launch->dynamic_lds = packet.lds_size;
    launch->stack_size = packet.scratch_size;
}

void emu_take_host_arguments(Machine *machine) {
    const KernelSetup *setup = &machine->setup;
    emu_reserve_lds(machine, 0, machine->launch.dynamic_lds);
    if (setup->preload_count)
        machine->preloaded =
            host_bytes(machine, machine->kernarg_address + 4 * setup->preload_offset,
                       4 * setup->preload_count, "a preloaded argument");
}
