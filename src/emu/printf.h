// The runtime's side of printf, in the forms that go through a buffer: OpenCL's and HIP's.
#ifndef GFXC_EMU_PRINTF_H
#define GFXC_EMU_PRINTF_H

#include "emu/machine.h"

// Returns the buffer's address.
uint64_t emu_map_printf_buffer(Machine *machine);
// Gives the launch's `print` what the kernel has left there.
void emu_print_output(Machine *machine);

#endif
