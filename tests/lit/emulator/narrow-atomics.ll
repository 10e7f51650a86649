; An atomic of 8 or 16 bits works on its whole dword. That may pass the buffer's end if it changes nothing there.
; DEFINE: %{run} = gfxc-run %t --strict --grid 4 --block 4 --kernel
; DEFINE: %{check} = %{run} add_half out:%t.bin:2 && od -An -x %t.bin | grep -w 4400 && \
; DEFINE:   %{run} change_byte out:%t.bin:7 && od -An -tu1 %t.bin | grep -E '^( +0){6} +7$'
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj %s -o %t.o && %link && %{check}
; RUN: gfxc -mcpu=gfx1100 -filetype=hsaco %s -o %t && %{check}

; RUN: not %{run} add_half out:%t.bin:1 2>&1 | grep 'writes 4 bytes at offset 0 of argument 0, which has 1 bytes'
; RUN: not %{run} change_byte out:%t.bin:6 2>&1 | grep 'writes 4 bytes at offset 4 of argument 0, which has 6 bytes'
; RUN: not %{run} add_dword out:%t.bin:3 2>&1 | grep 'writes 4 bytes at offset 0 of argument 0, which has 3 bytes'

define amdgpu_kernel void @add_half(ptr addrspace(1) %out) {
  atomicrmw fadd ptr addrspace(1) %out, half 1.0 monotonic
  ret void
}

define amdgpu_kernel void @change_byte(ptr addrspace(1) %out) {
  %last = getelementptr i8, ptr addrspace(1) %out, i64 6
  atomicrmw or ptr addrspace(1) %last, i8 15 monotonic
  atomicrmw and ptr addrspace(1) %last, i8 7 monotonic
  ret void
}

define amdgpu_kernel void @add_dword(ptr addrspace(1) %out) {
  atomicrmw add ptr addrspace(1) %out, i32 1 monotonic
  ret void
}
