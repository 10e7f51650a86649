; Under -stress the code checks what the compiler believes of its values. Here that is false: the
; launch has more work-items than the kernel allows for, once its limit is struck from the metadata.
; RUN: for seed in 1 2 3; do \
; RUN:   gfxc -mcpu=gfx1100 --optimize -stress=$seed -verify-machineinstrs %s -o %t.s && \
; RUN:   sed -i 's/max_flat_workgroup_size: *4/max_flat_workgroup_size: 64/' %t.s && \
; RUN:   llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj %t.s -o %t.o && ld.lld -shared %t.o -o %t && \
; RUN:   gfxc-run --strict %t --grid 4 --block 4 out:%t.bin:32 && \
; RUN:   not gfxc-run %t --grid 8 --block 8 out:%t.bin:32 2>&1 | FileCheck %s || exit 1; done
; CHECK: s_trap 2

; The sum overflows, and the count is of a zero, so each is outside its range. But they are poison,
; and nothing depends on them.
define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="1,4" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = add nsw i32 %id, 2147483646
  %fits = icmp ult i32 %id, 2
  %chosen = select i1 %fits, i32 %sum, i32 0
  %count = call range(i32 0, 33) i32 @llvm.ctlz.i32(i32 %id, i1 true)
  %is_first = icmp eq i32 %id, 0
  %result = select i1 %is_first, i32 %chosen, i32 %count
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %place
  ret void
}
