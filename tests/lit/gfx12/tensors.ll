; Tensor loads and stores move what Python says they do, for each kind of descriptor.
; RUN: gfxc -mcpu=gfx1250 -verify-machineinstrs -filetype=hsaco %s -o %t.hsaco
; RUN: %python %S/Inputs/tensors.py %t.hsaco %t

; No transfer starts with more than ten in flight, and one with two groups has the short form.
; RUN: gfxc -mcpu=gfx1250 --optimize %s -o - | FileCheck %s
; RUN: gfxc-run %t.hsaco --kernel many --strict i32:20 2>&1 | count 0
; CHECK-LABEL: {{^}}load:
; CHECK-NOT: s_wait_tensorcnt
; CHECK: tensor_load_to_lds s[{{[0-9:]+}}], s[{{[0-9:]+}}], s[{{[0-9:]+}}], s[{{[0-9:]+}}]
; CHECK-LABEL: {{^}}many:
; CHECK: s_wait_tensorcnt 0xa
; CHECK: tensor_load_to_lds s[{{[0-9:]+}}], s[{{[0-9:]+}}]{{$}}

@tile = addrspace(3) global [32 x <8 x i32>] poison

; The descriptor comes with no address in memory.
define internal <4 x i32> @with_address(<4 x i32> %group, ptr addrspace(1) %tensor) alwaysinline {
  %address = ptrtoint ptr addrspace(1) %tensor to i64
  %halves = bitcast <4 x i32> %group to <2 x i64>
  %placed = insertelement <2 x i64> %halves, i64 %address, i32 1
  %whole = bitcast <2 x i64> %placed to <4 x i32>
  ret <4 x i32> %whole
}

define amdgpu_kernel void @load(<4 x i32> %a, <8 x i32> %b, <4 x i32> %c, <4 x i32> %d, ptr addrspace(1) %tensor, ptr addrspace(1) %lds) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr <8 x i32>, ptr addrspace(3) @tile, i32 %id
  %copy = getelementptr <8 x i32>, ptr addrspace(1) %lds, i32 %id
  %before = load <8 x i32>, ptr addrspace(1) %copy, align 16
  store <8 x i32> %before, ptr addrspace(3) %mine
  fence syncscope("workgroup") acq_rel
  %first = call <4 x i32> @with_address(<4 x i32> %a, ptr addrspace(1) %tensor)
  call void @llvm.amdgcn.tensor.load.to.lds(<4 x i32> %first, <8 x i32> %b, <4 x i32> %c, <4 x i32> %d, i32 0)
  call void @llvm.amdgcn.s.wait.tensorcnt(i16 0)
  %after = load <8 x i32>, ptr addrspace(3) %mine
  store <8 x i32> %after, ptr addrspace(1) %copy, align 16
  ret void
}

define amdgpu_kernel void @store(<4 x i32> %a, <8 x i32> %b, <4 x i32> %c, <4 x i32> %d, ptr addrspace(1) %tensor, ptr addrspace(1) %lds) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr <8 x i32>, ptr addrspace(3) @tile, i32 %id
  %copy = getelementptr <8 x i32>, ptr addrspace(1) %lds, i32 %id
  %before = load <8 x i32>, ptr addrspace(1) %copy, align 16
  store <8 x i32> %before, ptr addrspace(3) %mine
  fence syncscope("workgroup") acq_rel
  %first = call <4 x i32> @with_address(<4 x i32> %a, ptr addrspace(1) %tensor)
  call void @llvm.amdgcn.tensor.store.from.lds(<4 x i32> %first, <8 x i32> %b, <4 x i32> %c, <4 x i32> %d, i32 0)
  call void @llvm.amdgcn.s.wait.tensorcnt(i16 0)
  %after = load <8 x i32>, ptr addrspace(3) %mine
  store <8 x i32> %after, ptr addrspace(1) %copy, align 16
  ret void
}

define amdgpu_kernel void @many(i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.amdgcn.tensor.load.to.lds.d2(<4 x i32> zeroinitializer, <8 x i32> zeroinitializer, i32 0)
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
