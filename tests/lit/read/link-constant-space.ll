; As in OpenMP: the program defines a setting in global memory, and the runtime has a weak one in the
; constant space.
; RUN: split-file %s %t
; DEFINE: %{link} = gfxc -mcpu=gfx942 -filetype=hsaco -verify-machineinstrs %t/runtime.ll -o %t/code
; DEFINE: %{run} = gfxc-run %t/code --grid 1 --block 1 out:%t/out:1 && grep -x '[*]' %t/out
; RUN: %{link} %t/constant.ll && %{run}
; RUN: %{link} %t/constant.ll --optimize && %{run}
; RUN: not %{link} %t/variable.ll 2>&1 | grep "'@setting' has another type"

;--- runtime.ll
@setting = weak hidden addrspace(4) constant i8 0

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %setting = load i8, ptr addrspace(4) @setting
  store i8 %setting, ptr addrspace(1) %out
  ret void
}
;--- constant.ll
@setting = hidden addrspace(1) constant i8 42
;--- variable.ll
@setting = hidden addrspace(1) global i8 42
