; x[i] = 2 * x[i] + 1, for the first n work-items of one workgroup. docs/architecture.md follows it
; through the compiler.
define amdgpu_kernel void @scale(ptr addrspace(1) %x, i32 %n) {
entry:
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ult i32 %i, %n
  br i1 %inside, label %body, label %end
body:
  %p = getelementptr inbounds float, ptr addrspace(1) %x, i32 %i
  %old = load float, ptr addrspace(1) %p
  %twice = fmul contract float %old, 2.0
  %new = fadd contract float %twice, 1.0
  store float %new, ptr addrspace(1) %p
  br label %end
end:
  ret void
}
