; Signed 64-bit integers round to the nearest float: at ties, beside them, and at every length.
; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: %python -c "import numpy as n; \
; RUN:   x = n.array([(s * ((m << k >> 25) + d) + 2**63) % 2**64 - 2**63 for s in (1, -1) for k in range(64) \
; RUN:     for m in (2**25, 2**25 + 2, 2**25 + 6, 2**26 - 2) for d in (-1, 0, 1)], n.int64); \
; RUN:   x.tofile('input'); x.astype(n.float32).tofile('expected')"
; DEFINE: %{run} = gfxc-run code --grid 1536 --block 64 in:input out:got:6144 && cmp got expected
; RUN: gfxc -mcpu=gfx942 -filetype=hsaco %s -o code && %{run}
; RUN: gfxc -mcpu=gfx1201 -filetype=hsaco %s -o code && %{run}

define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %p = getelementptr [64 x i64], ptr addrspace(1) %in, i32 %group, i32 %item
  %q = getelementptr [64 x float], ptr addrspace(1) %out, i32 %group, i32 %item
  %x = load i64, ptr addrspace(1) %p
  %y = sitofp i64 %x to float
  store float %y, ptr addrspace(1) %q
  ret void
}
