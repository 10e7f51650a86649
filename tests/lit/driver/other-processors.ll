; Code for another processor is no error while nothing has to run it.
; RUN: rm -rf %t && split-file %s %t && cd %t

; A function that asks for what the processor lacks, and uses it, becomes a trap.
; RUN: llvm-as picked.ll
; RUN: for flags in "picked.ll -O0" "picked.ll -j3 -verify-machineinstrs" "picked.ll --optimize" picked.bc; do \
; RUN:   gfxc -mcpu=gfx90a -filetype=hsaco $flags -o picked && \
; RUN:   gfxc-run picked --grid 1 --block 1 out:result:4 i32:0 && od -An -td4 result | grep -w 42 && \
; RUN:   not gfxc-run picked --grid 1 --block 1 out:result:4 i32:1 2>&1 | grep trap || exit 1; \
; RUN: done

; It is refused if it is sure to run, or if the kernel is for another processor too.
; RUN: not gfxc -mcpu=gfx90a certain.ll 2>&1 | FileCheck %s --check-prefix=REFUSED
; RUN: sed 's/i32 %%which) {/i32 %%which) #0 {/' picked.ll | not gfxc -mcpu=gfx90a 2>&1 \
; RUN:   | grep 'error:'
; REFUSED: certain.ll:2:{{[0-9]+}}: error: llvm.amdgcn.s.sendmsg.rtn is not supported on gfx90a

; An intrinsic that gfxc lacks is refused only if its call is left. A branch on a constant, as in a
; device library, is folded at every level.
; RUN: llvm-as dead.ll
; RUN: for flags in "dead.ll --optimize" "dead.bc --optimize" "dead.ll -O0"; do \
; RUN:   gfxc -mcpu=gfx1201 -verify-machineinstrs -filetype=hsaco $flags -o dead && \
; RUN:   gfxc-run dead --grid 1 --block 1 out:result:4 && od -An -td4 result | grep -w 1 || exit 1; \
; RUN: done
; RUN: sed 's/) constant/) global/' dead.ll | not gfxc -mcpu=gfx1201 2>&1 | FileCheck %s --check-prefix=LIVE
; RUN: sed s/12001/11000/ dead.ll | not gfxc -mcpu=gfx1201 --optimize 2>&1 | FileCheck %s --check-prefix=LIVE
; LIVE: :3:{{[0-9]+}}: error: llvm.amdgcn.ds.gws.barrier is not supported on gfx1201

;--- picked.ll
define internal i32 @newer() #0 {
  %time = call i32 @llvm.amdgcn.s.sendmsg.rtn.i32(i32 131)
  ret i32 %time
}
define internal i32 @narrower(i1 %set) "target-features"="+wavefrontsize32" {
  %lanes = call i32 @llvm.amdgcn.ballot.i32(i1 %set)
  ret i32 %lanes
}
define i32 @unknown() "target-features"="+gfx13-insts" {
  %value = call i32 @llvm.amdgcn.not.invented.yet(i32 1)
  ret i32 %value
}
define internal i32 @harmless(i32 %x) #0 {
  %sum = add i32 %x, 42
  ret i32 %sum
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %which) {
  %is_new = icmp ne i32 %which, 0
  br i1 %is_new, label %new, label %old
new:
  %time = call i32 @newer()
  %lanes = call i32 @narrower(i1 %is_new)
  %sum = add i32 %time, %lanes
  store i32 %sum, ptr addrspace(1) %out
  ret void
old:
  %answer = call i32 @harmless(i32 %which)
  store i32 %answer, ptr addrspace(1) %out
  ret void
}
declare i32 @llvm.amdgcn.not.invented.yet(i32)
attributes #0 = { "target-features"="+gfx11-insts" }

;--- certain.ll
define internal i32 @newer() "target-features"="+gfx11-insts" {
  %time = call i32 @llvm.amdgcn.s.sendmsg.rtn.i32(i32 131)
  ret i32 %time
}
define internal i32 @between() {
  %time = call i32 @newer()
  ret i32 %time
}
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %time = call i32 @between()
  store i32 %time, ptr addrspace(1) %out
  ret void
}

;--- dead.ll
@version = internal addrspace(4) constant i32 12001
define internal void @old_barrier() noinline {
  call void @llvm.amdgcn.ds.gws.barrier(i32 1, i32 0)
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %version = load i32, ptr addrspace(4) @version
  %is_new = icmp sgt i32 %version, 11999
  br i1 %is_new, label %done, label %old
old:
  call void @old_barrier()
  %lane = call i32 @llvm.amdgcn.set.inactive.i32(i32 %version, i32 0)
  %status = call {i32, i32} @llvm.amdgcn.raw.ptr.buffer.load.sl_i32i32s(ptr addrspace(8) null, i32 0, i32 0, i32 0)
  br label %done
done:
  %result = phi i32 [1, %0], [%lane, %old]
  store i32 %result, ptr addrspace(1) %out
  ret void
}
