// Each kind of fault, with its status and its message.
// RUN: %assemble -mcpu=gfx942 && %link && %each-kernel --limit 1000 | FileCheck %s 
// RUN: %assemble -mcpu=gfx1100 && %link && %each-kernel --limit 1000 | FileCheck %s 
.include "kernel.inc"

// CHECK: store_past_the_end: status 3 gfxc-run: fault: `global_store_{{.*}} v1, v0, s[2:3] offset:1000` at 0x{{[0-9a-f]+}} (store_past_the_end+0x10), workgroup 0,0,0, wave 0, lane 6: writes 4 bytes at offset 1024 of argument 0, which has 1024 bytes
kernel store_past_the_end
    load_buffer
    global_store_dword v1, v0, s[2:3] offset:1000

// CHECK: load_before_the_start: status 3 {{.*}} lane 0: reads 4 bytes at offset -4 of argument 0
kernel load_before_the_start
    load_buffer
    global_load_dword v2, v1, s[2:3] offset:-4

// CHECK: null_pointer: status 3 {{.*}} reads 4 bytes at 0x0, which is in no buffer
kernel null_pointer
    s_mov_b64 s[2:3], 0
    s_load_dword s4, s[2:3], 0

// The buffer lies across a multiple of 2^32.
// CHECK: dropped_carry: status 3 {{.*}} reads 4 bytes at offset -4294966296 of argument 0
kernel dropped_carry
    load_buffer
    s_add_u32 s2, s2, 1000
    s_load_dword s4, s[2:3], 0

// CHECK: garbage_address: status 3 {{.*}} which is in no buffer
kernel garbage_address
    global_load_dword v2, v[8:9], off

// CHECK: store_to_arguments: status 3 {{.*}} of the kernel arguments, which is read-only
kernel store_to_arguments
    v_mov_b32 v1, 0
    global_store_dword v1, v0, s[0:1]

// CHECK: store_to_code: status 3 {{.*}} of the code object, which is read-only
kernel store_to_code
    s_getpc_b64 s[2:3]
    v_mov_b32 v1, 0
    global_store_dword v1, v0, s[2:3]

// CHECK: misaligned_scalar_load: status 3 {{.*}} is not aligned to a dword
kernel misaligned_scalar_load
    s_load_dword s4, s[0:1], 2

// CHECK: misaligned_atomic: status 3 {{.*}} lane 1: the atomic's address 0x1 is not aligned to 4 bytes
kernel misaligned_atomic, lds=256
    ds_add_u32 v0, v0

// CHECK: past_lds: status 3 {{.*}} lane 20: accesses 1 bytes at offset 20 of LDS, of which the workgroup has 20
kernel past_lds, lds=20
    ds_write_b8 v0, v0

// CHECK: past_widening: status 3 {{.*}} lane 16: accesses 1 bytes at offset 16 of LDS
kernel past_widening, lds=4
    ds_read_u8 v1, v0

// CHECK: past_scratch: status 3 {{.*}} lane 13: accesses 4 bytes at offset 13 of scratch, of which a lane has 16
kernel past_scratch, scratch=16
    scratch_store_dword v0, v0, off

// CHECK: past_dynamic_stack: status 3 {{.*}} at offset 16400 of scratch, of which a lane has 16400
kernel past_dynamic_stack, scratch=16, dynamic_stack=1
    s_mov_b32 s32, 16396
    scratch_store_dword off, v0, s32
    scratch_store_dword off, v0, s32 offset:4

// CHECK: past_vgprs: status 3 {{.*}} v16 is past the 16 VGPRs that the descriptor allows
kernel past_vgprs
    v_mov_b32 v16, 0

// CHECK: index_past_registers: status 3 {{.*}} the index 200 in m0 leads past the wave's registers
kernel index_past_registers
    s_mov_b32 m0, 200
    s_nop 0
    s_movreld_b32 s0, 0

// s_mov_b64 s[3:4], 0, which no assembler accepts.
// CHECK: misaligned_tuple: status 3 {{.*}} the tuple at s3 is not aligned to 2 registers
kernel misaligned_tuple
    .long 0xbe830180

// CHECK: no_instruction: status 3 {{.*}} 0xffffffff begins no instruction of gfx
kernel no_instruction
    .long 0xffffffff, 0xffffffff

// CHECK: wild_jump: status 3 {{.*}} jumps to 0x0, where there is no instruction
kernel wild_jump
    s_mov_b64 s[2:3], 0
    s_setpc_b64 s[2:3]

// CHECK: trap: status 3 gfxc-run: fault: `s_trap 2` {{.*}} all lanes: the kernel trapped
kernel trap
    s_trap 2

// CHECK: endless: status 3 {{.*}} the launch has reached its limit of 1000 instructions
kernel endless
    s_branch endless

// CHECK: no_end: status 3 {{.*}} the wave has run out of the code
kernel no_end
    s_nop 0
