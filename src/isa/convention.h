// The registers of LLVM's calling convention.
#ifndef GFXC_ISA_CONVENTION_H
#define GFXC_ISA_CONVENTION_H

#include "isa/isa.h"

// A function that makes no calls finds its frame at the stack pointer, and any other at the frame
// pointer.
enum { REG_RETURN_ADDRESS = 30, REG_STACK_POINTER = 32, REG_FRAME_POINTER = 33 };

// Without architected scratch, private memory is the buffer whose resource is in s[0:3].
enum { REG_STACK_BUFFER = 0, STACK_BUFFER_SIZE = 4 };

// Whether a register has the same value after a call as before it. Most of each file is in stripes
// of eight, preserved and not in turn. The call itself overwrites s[30:31] with the return address.
static inline bool isa_call_preserves(unsigned reg) {
    if (reg >= REG_AGPR0)
        return reg - REG_AGPR0 >= 32;
    if (reg >= REG_VGPR0)
        return reg - REG_VGPR0 >= 40 && reg - REG_VGPR0 < 256 && (reg - REG_VGPR0) % 16 >= 8;
    return reg >= 32 && reg < REG_VCC && (reg % 16 < 8 || reg >= 96);
}

// The same for a numbered SGPR, in the amdgpu_gfx convention.
static inline bool isa_gfx_call_preserves(unsigned sgpr) {
    return sgpr >= 64 || (sgpr >= STACK_BUFFER_SIZE && sgpr <= REG_FRAME_POINTER);
}

#endif
