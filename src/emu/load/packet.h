// HSA's kernel dispatch packet.
#ifndef GFXC_EMU_LOAD_PACKET_H
#define GFXC_EMU_LOAD_PACKET_H

#include "emu/machine.h"

typedef struct DispatchPacket {
    uint16_t header, dimensions, block[3], reserved0;
    uint32_t grid[3], scratch_size, lds_size;
    uint64_t descriptor, kernarg, reserved1, completion_signal;
} DispatchPacket;

// For a launch with a host. The first finds the kernel and fills in the launch's sizes. The second
// needs the descriptor to have been read.
void emu_read_packet(Machine *machine);
void emu_take_host_arguments(Machine *machine);

#endif
