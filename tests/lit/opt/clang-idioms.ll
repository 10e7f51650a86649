; What clang leaves for an optimiser to do. The generated loops check what such code computes.
; RUN: gfxc -mcpu=gfx1100 --optimize -amdgpu-internalize-symbols -verify-machineinstrs %s -o %t.s
; RUN: FileCheck --implicit-check-not=scratch_load --implicit-check-not=flat_load \
; RUN:   --implicit-check-not=flat_store --implicit-check-not=helper %s < %t.s
; RUN: llvm-as %s -o - | gfxc -mcpu=gfx1100 --optimize -amdgpu-internalize-symbols -o - | cmp - %t.s

@table = private addrspace(4) constant [6 x i32] [i32 3, i32 1, i32 4, i32 1, i32 5, i32 9], align 4

define i32 @helper(i32 %x) {
  %twice = shl i32 %x, 1
  ret i32 %twice
}

; CHECK-LABEL: {{^}}asked_for:
; CHECK-NOT: s_cbranch
; CHECK-COUNT-400: global_store_b32
; CHECK-NOT: s_cbranch
; CHECK: s_endpgm
define amdgpu_kernel void @asked_for(ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %twice = call i32 @helper(i32 %i)
  store volatile i32 %twice, ptr addrspace(1) %out
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 400
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; CHECK-LABEL: {{^}}forbidden:
; CHECK: global_store_b32
; CHECK-NOT: global_store_b32
; CHECK: s_cbranch
; CHECK: s_endpgm
define amdgpu_kernel void @forbidden(ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr addrspace(1) %out
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %done, !llvm.loop !2
done:
  ret void
}

; CHECK-LABEL: {{^}}halving:
; CHECK-NOT: s_cbranch
; CHECK-COUNT-5: global_store_b32
; CHECK-NOT: {{s_cbranch|global_store}}
; CHECK: s_endpgm
define amdgpu_kernel void @halving(ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  %stride = phi i32 [ 16, %entry ], [ %next, %loop ]
  store volatile i32 %stride, ptr addrspace(1) %out
  %next = ashr i32 %stride, 1
  %more = icmp sgt i32 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: {{^}}unknown_count:
; CHECK-COUNT-4: global_store_b32
; CHECK-NOT: global_store_b32
; CHECK: s_cbranch
; CHECK: global_store_b32
; CHECK: s_endpgm
define amdgpu_kernel void @unknown_count(ptr addrspace(1) %out, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr addrspace(1) %out
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %count
  br i1 %more, label %loop, label %done, !llvm.loop !4
done:
  ret void
}

; The float cannot be one of the ints, so it is stored once.
; CHECK-LABEL: {{^}}sum_in_memory:
; CHECK-NOT: global_store
; CHECK: s_cbranch
; CHECK: global_store_b32
; CHECK: s_endpgm
define amdgpu_kernel void @sum_in_memory(ptr addrspace(1) %sum, ptr addrspace(1) %in, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %i
  %x = load i32, ptr addrspace(1) %at, !tbaa !12
  %term = sitofp i32 %x to float
  %old = load float, ptr addrspace(1) %sum, !tbaa !14
  %new = fadd float %old, %term
  store float %new, ptr addrspace(1) %sum, !tbaa !14
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A char may be part of the float.
; CHECK-LABEL: {{^}}sum_of_bytes:
; CHECK: global_store_b32
; CHECK: s_cbranch
; CHECK: s_endpgm
define amdgpu_kernel void @sum_of_bytes(ptr addrspace(1) %sum, ptr addrspace(1) %in, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i8, ptr addrspace(1) %in, i64 %i
  %x = load i8, ptr addrspace(1) %at, !tbaa !15
  %term = sitofp i8 %x to float
  store float %term, ptr addrspace(1) %sum, !tbaa !14
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Pointers pass through a copied struct, and a constructor's loop clears an array.
; CHECK-LABEL: {{^}}through_memory:
; CHECK-NOT: s_cbranch
; CHECK: global_store_b128
; CHECK: global_store_b32
define amdgpu_kernel void @through_memory(ptr addrspace(1) %out,
                                          ptr addrspace(4) byref({ i64, ptr }) %argument) {
entry:
  %slot = alloca ptr, addrspace(5)
  %copy = alloca { i64, ptr }, addrspace(5)
  %array = alloca [4 x i32], addrspace(5)
  store ptr addrspace(1) %out, ptr addrspace(5) %slot
  %flat = load ptr, ptr addrspace(5) %slot
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %copy, ptr addrspace(4) %argument, i64 16, i1 false)
  %end = getelementptr inbounds i32, ptr addrspace(5) %array, i32 4
  br label %loop
loop:
  %element = phi ptr addrspace(5) [ %array, %entry ], [ %next, %loop ]
  store i32 7, ptr addrspace(5) %element
  %next = getelementptr inbounds i32, ptr addrspace(5) %element, i32 1
  %is_done = icmp eq ptr addrspace(5) %next, %end
  br i1 %is_done, label %done, label %loop
done:
  %all = load <4 x i32>, ptr addrspace(5) %array, align 4
  store <4 x i32> %all, ptr %flat
  %field = getelementptr inbounds i8, ptr addrspace(5) %copy, i32 8
  %other = load ptr, ptr addrspace(5) %field
  store i32 1, ptr %other
  ret void
}

; CHECK-LABEL: {{^}}copied_table:
; CHECK-NOT: v_cndmask
; CHECK: global_load_b32
; CHECK: s_endpgm
define amdgpu_kernel void @copied_table(ptr addrspace(1) %out) {
  %copy = alloca [6 x i32], addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) align 4 %copy, ptr addrspace(4) align 4 @table, i64 24, i1 false)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr inbounds i32, ptr addrspace(5) %copy, i32 %id
  %x = load i32, ptr addrspace(5) %at
  store i32 %x, ptr addrspace(1) %out
  ret void
}

; All groups have one size, and the inner branch repeats the outer.
; CHECK-LABEL: {{^}}group_size:
; CHECK: s_cbranch
; CHECK-NOT: {{s_cselect|s_cbranch|global_load}}
; CHECK: s_endpgm
define amdgpu_kernel void @group_size(ptr addrspace(1) %out, i1 %wanted) "uniform-work-group-size"="true" {
entry:
  br i1 %wanted, label %outer, label %done
outer:
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count = load i32, ptr addrspace(4) %hidden
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %is_whole = icmp ult i32 %group, %count
  %offset = select i1 %is_whole, i64 12, i64 18
  %field = getelementptr inbounds i8, ptr addrspace(4) %hidden, i64 %offset
  %size = load i16, ptr addrspace(4) %field, align 2
  store volatile i16 %size, ptr addrspace(1) %out
  br i1 %wanted, label %inner, label %done
inner:
  store volatile i16 0, ptr addrspace(1) %out
  br label %done
done:
  ret void
}

!llvm.module.flags = !{!20}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.enable"}
!2 = distinct !{!2, !{!"llvm.loop.mustprogress"}, !3}
!3 = !{!"llvm.loop.unroll.disable"}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.unroll.count", i32 4}
!9 = !{!"Simple C++ TBAA"}
!10 = !{!"omnipotent char", !9, i64 0}
!11 = !{!"int", !10, i64 0}
!12 = !{!11, !11, i64 0}
!13 = !{!"float", !10, i64 0}
!14 = !{!13, !13, i64 0}
!15 = !{!10, !10, i64 0}
!20 = !{i32 1, !"amdhsa_code_object_version", i32 600}
