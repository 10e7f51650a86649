; One load makes sixteen scalars that are read after a call, and no run of preserved SGPRs is so long.
; The callee's phi takes the stack pointer as it is.
; RUN: for cpu in gfx900 gfx942 gfx1100; do \
; RUN:   gfxc -mcpu=$cpu -verify-machineinstrs -filetype=hsaco %s -o %t && \
; RUN:   gfxc-run --strict %t --grid 2 --block 2 out:%t.bin:8 && \
; RUN:   od -An -td4 %t.bin | grep -E '^ +143 +145$' || exit 1; done

@table = protected addrspace(4) externally_initialized constant <16 x i32> <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8,
    i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16>, align 64

define hidden i32 @pick(i32 %lane) noinline {
entry:
  %first = alloca i32, addrspace(5)
  %second = alloca i32, addrspace(5)
  store volatile i32 7, ptr addrspace(5) %first
  %is_odd = icmp ne i32 %lane, 0
  br i1 %is_odd, label %odd, label %join
odd:
  store volatile i32 9, ptr addrspace(5) %second
  br label %join
join:
  %place = phi ptr addrspace(5) [%first, %entry], [%second, %odd]
  %value = load volatile i32, ptr addrspace(5) %place
  ret i32 %value
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %all = load <16 x i32>, ptr addrspace(4) @table, align 64
  %picked = call i32 @pick(i32 %lane)
  %sum = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %all)
  %result = add i32 %sum, %picked
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %result, ptr addrspace(1) %place
  ret void
}
