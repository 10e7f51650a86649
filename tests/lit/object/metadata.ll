; RUN: %python %S/Inputs/same_as_llvm.py %s gfx1100 %t
; RUN: %python %S/Inputs/same_as_llvm.py %s gfx942 %t

@dynamic = external addrspace(3) global [0 x i32], align 16
@fixed = internal addrspace(3) global [4 x i32] poison

define amdgpu_kernel void @opencl(ptr addrspace(1) noalias readonly %in, i8 %y, ptr addrspace(3) align 8 %local,
    <3 x i16> %vector, ptr %flat, ptr addrspace(4) byref([3 x i64]) align 16 %struct, ptr addrspace(4) %image,
    ptr addrspace(1) noalias writeonly %out)
    !kernel_arg_type !1 !kernel_arg_base_type !1 !kernel_arg_type_qual !2 !kernel_arg_access_qual !3
    !reqd_work_group_size !4 !work_group_size_hint !4 !vec_type_hint !5 {
  store volatile i32 1, ptr addrspace(3) @fixed
  store volatile i32 2, ptr addrspace(3) @dynamic
  ret void
}

define amdgpu_kernel void @bare() #0 {
  ret void
}

define linkonce_odr protected amdgpu_kernel void @"true"(i1 %inf, half, {i8, i32} %"a; b") #1 {
  ret void
}

attributes #0 = { "amdgpu-no-implicitarg-ptr" "uniform-work-group-size"="true" "amdgpu-max-num-workgroups"="1,2,3"
                  "amdgpu-flat-work-group-size"="64,128" }
attributes #1 = { "amdgpu-no-hostcall-ptr" "amdgpu-no-heap-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-default-queue"
                  "amdgpu-waves-per-eu"="2,4" "amdgpu-flat-work-group-size"="1,64" }

!opencl.ocl.version = !{!0}
!llvm.printf.fmts = !{!6, !7}
!0 = !{i32 2, i32 0}
!1 = !{!"int*", !"char", !"12", !"short3", !"", !"struct pair", !"image2d_t", !"caf\C3\A9*"}
!2 = !{!"const restrict", !"", !"volatile", !"", !"", !"", !"", !""}
!3 = !{!"none", !"none", !"none", !"none", !"none", !"none", !"read_only", !"none"}
!4 = !{i32 8, i32 2, i32 1}
!5 = !{<4 x i32> poison, i32 1}
!6 = !{!"1:1:4:%d\5Cn"}
!7 = !{!"2:0:\22quoted\22 'text'; # // /* \0A.end_amdgpu_metadata"}
