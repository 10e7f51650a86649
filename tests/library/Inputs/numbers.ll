; Constants that the host's arithmetic reads and folds, and a name that Turkish would capitalise wrongly.
define amdgpu_kernel void @numbers(ptr addrspace(1) %out, <8 x i32> %image) {
  %third = fdiv double 1.0, 3.0
  store volatile double %third, ptr addrspace(1) %out
  store volatile double 0.1, ptr addrspace(1) %out
  store volatile double 1.234567890123456789e-310, ptr addrspace(1) %out
  %tiny = fmul float 0x3810000000000000, 0.25
  store volatile float %tiny, ptr addrspace(1) %out
  %rounded = sitofp i32 16777217 to float
  store volatile float %rounded, ptr addrspace(1) %out
  %pixel = call float @llvm.amdgcn.image.load.2d.f32.i32(i32 1, i32 0, i32 0, <8 x i32> %image, i32 0, i32 0)
  %scaled = call float @scale(float %pixel)
  store volatile float %scaled, ptr addrspace(1) %out
  ret void
}

define internal float @scale(float %x) noinline {
  %power = call float @llvm.exp.f32(float %x)
  %scaled = call float asm "v_mul_f32 $0, 0.1, $1", "=v,v"(float %power)
  ret float %scaled
}
