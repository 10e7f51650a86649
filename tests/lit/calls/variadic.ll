; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: sh %S/Inputs/each-pair.sh "gfx906 gfx1100" --grid 2 --block 2 out:got:8
; RUN: od -An -td4 got | FileCheck %s
; CHECK: 12345 22345
; RUN: for part in kernel callee; do llvm-as $part.ll && gfxc -mcpu=gfx942 $part.ll -o text.s && \
; RUN:   gfxc -mcpu=gfx942 $part.bc -o - | diff - text.s || exit 1; done

;--- kernel.ll
declare hidden i32 @digits(i32, ...)

define amdgpu_kernel void @start(ptr addrspace(1) %out) {
  %pair = alloca [2 x i32], addrspace(5)
  ; llc only guesses how many registers a function of another object uses.
  call void asm sideeffect "", "~{v63},~{s95}"()
  store [2 x i32] [i32 9, i32 5], ptr addrspace(5) %pair
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = add i32 %id, 1
  %number = call i32 (i32, ...) @digits(i32 %first, i8 2, double 3.0, i32 4, ptr addrspace(5) byval([2 x i32]) %pair)
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %number, ptr addrspace(1) %place
  ret void
}

;--- callee.ll
define hidden i32 @digits(i32 %first, ...) {
  %list = alloca ptr, addrspace(5)
  %copy = alloca ptr, addrspace(5)
  call void @llvm.va_start.p5(ptr addrspace(5) %list)
  call void @llvm.va_copy.p5(ptr addrspace(5) %copy, ptr addrspace(5) %list)
  call void @llvm.va_end.p5(ptr addrspace(5) %list)
  %extra = load ptr, ptr addrspace(5) %copy
  %byte = load i8, ptr %extra
  %at.4 = getelementptr i8, ptr %extra, i32 4
  %real = load double, ptr %at.4, align 4
  %at.12 = getelementptr i8, ptr %extra, i32 12
  %fourth = load i32, ptr %at.12
  %at.20 = getelementptr i8, ptr %extra, i32 20
  %fifth = load i32, ptr %at.20
  %second = zext i8 %byte to i32
  %third = fptosi double %real to i32
  %a = mul i32 %first, 10000
  %b = mul i32 %second, 1000
  %c = mul i32 %third, 100
  %d = mul i32 %fourth, 10
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %abcd = add i32 %ab, %cd
  %all = add i32 %abcd, %fifth
  ret i32 %all
}
