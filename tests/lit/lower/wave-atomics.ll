; Atomics that all lanes aim at one address become one, and each lane still gets the value that it
; would in lane order. Lane 2 takes no part.
; RUN: %run-everywhere %s 'gfx900 gfx942 gfx1030 gfx1201' 24 --strict --grid 5 --block 5
; CHECK: 11 -12 6 5 0 0 0 0 1 -3 1 1 0 0 0 0 3 -6 3 2 7 -9 7 4
; RUN: gfxc -mcpu=gfx1100 %s -o - | FileCheck --check-prefix=CODE %s
; CODE: v_mbcnt_lo
; CODE: s_and_saveexec
; CODE: global_atomic_add_u32

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %is_on = icmp ne i32 %id, 2
  br i1 %is_on, label %on, label %done

on:
  %next = add i32 %id, 1
  %four = call i32 @llvm.umin.i32(i32 %next, i32 4)
  %p1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  %p2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  %p3 = getelementptr i32, ptr addrspace(1) %out, i32 3
  %is_last = icmp eq i32 %id, 4
  %flipped = select i1 %is_last, i32 1, i32 %four
  %sum = atomicrmw add ptr addrspace(1) %out, i32 %four syncscope("agent") monotonic
  %rest = atomicrmw sub ptr addrspace(1) %p1, i32 3 syncscope("agent") monotonic
  %parity = atomicrmw xor ptr addrspace(1) %p2, i32 %flipped syncscope("agent") monotonic
  %most = atomicrmw umax ptr addrspace(1) %p3, i32 %next syncscope("agent") monotonic
  %v0 = insertelement <4 x i32> poison, i32 %sum, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %rest, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %parity, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %most, i32 3
  %own = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %next
  store <4 x i32> %v3, ptr addrspace(1) %own
  br label %done

done:
  ret void
}
