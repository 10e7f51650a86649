; --link takes what is needed from libraries of text and of bitcode.
; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: for name in main math other; do llvm-as $name.ll || exit 1; done
; RUN: gfxc -mcpu=gfx1100 -filetype=hsaco main.ll --link=math.bc --link other.ll -o a.hsaco
; RUN: gfxc -mcpu=gfx1100 -filetype=hsaco main.bc --link=math.bc --link other.bc -o b.hsaco
; RUN: cmp a.hsaco b.hsaco
; RUN: gfxc-run a.hsaco --grid 1 --block 1 out:out.bin:24 && od -An -w24 -td4 out.bin | FileCheck main.ll

; Nothing of a library is visible, and what is not needed is absent.
; RUN: llvm-nm -g a.hsaco | FileCheck %s --check-prefix=SYMBOLS --implicit-check-not={{.}} --match-full-lines
; SYMBOLS: {{.*}} T kernel
; SYMBOLS: {{.*}} R kernel.kd
; SYMBOLS: {{.*}} W overridden
; RUN: llvm-nm a.hsaco | not grep unused

; A function that only a table names is folded too, so what it can't reach is not compiled.
; RUN: gfxc -mcpu=gfx1100 table.ll --link=math.bc --link=other.bc -o - | FileCheck table.ll

; An error is told in the library's own terms.
; RUN: not gfxc -mcpu=gfx1100 reached.ll --link=math.bc 2>&1 | FileCheck reached.ll
; RUN: not gfxc -mcpu=gfx1100 mismatch.ll --link=math.bc 2>&1 | FileCheck mismatch.ll
; RUN: not gfxc -mcpu=gfx1100 main.ll --link=math.bc --link=syntax.ll 2>&1 | FileCheck syntax.ll
; RUN: not gfxc -mcpu=gfx1100 main.ll --link=math.bc --link=late.ll 2>&1 | FileCheck late.ll
; RUN: not gfxc -mcpu=gfx1100 main.ll --link=foreign.ll 2>&1 | FileCheck foreign.ll
; RUN: not gfxc -mcpu=gfx1100 main.ll --link=none.bc 2>&1 | grep "can't read 'none.bc'"

;--- main.ll
declare i32 @scale(i32)
declare i32 @by_alias(i32)
declare i32 @from_other(i32)
declare i32 @twice(i32)
declare i32 @calls_back()

define internal i32 @helper(i32 %x) noinline #0 {
  %y = add i32 %x, 1000
  ret i32 %y
}

define weak i32 @overridden() #0 {
  ret i32 5
}

define amdgpu_kernel void @kernel(ptr addrspace(1) %out) #0 {
  %a = call i32 @scale(i32 1)
  %b = call i32 @by_alias(i32 2)
  %c = call i32 @from_other(i32 3)
  %d = call i32 @twice(i32 4)
  %e = call i32 @calls_back()
  %f = call i32 @helper(i32 6)
  %v0 = insertelement <6 x i32> poison, i32 %a, i32 0
  %v1 = insertelement <6 x i32> %v0, i32 %b, i32 1
  %v2 = insertelement <6 x i32> %v1, i32 %c, i32 2
  %v3 = insertelement <6 x i32> %v2, i32 %d, i32 3
  %v4 = insertelement <6 x i32> %v3, i32 %e, i32 4
  %v5 = insertelement <6 x i32> %v4, i32 %f, i32 5
  store <6 x i32> %v5, ptr addrspace(1) %out, align 4
  ret void
}

; The libraries' functions must take this wave size, or they can't be called.
attributes #0 = { "target-features"="+wavefrontsize64" }
; CHECK: 20 30 -3 8 5 1006

;--- math.ll
@version = external addrspace(4) constant i32
@table = internal addrspace(4) constant [3 x i32] [i32 10, i32 20, i32 30]
@by_alias = alias i32 (i32), ptr @scale

define internal i32 @helper(i32 %x) noinline {
  %at = getelementptr [3 x i32], ptr addrspace(4) @table, i32 0, i32 %x
  %y = load i32, ptr addrspace(4) %at
  ret i32 %y
}

define i32 @scale(i32 %x) {
  %version = load i32, ptr addrspace(4) @version
  %is_new = icmp uge i32 %version, 2
  br i1 %is_new, label %new, label %old
new:
  %y = call i32 @helper(i32 %x)
  ret i32 %y
old:
  %z = call i32 @old_way(i32 %x)
  ret i32 %z
}

define internal i32 @old_way(i32 %x) noinline {
  %z = call i32 @llvm.x86.bmi.pdep.32(i32 %x, i32 %x)
  ret i32 %z
}

define linkonce_odr i32 @twice(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}

define i32 @overridden() {
  ret i32 -1
}

define i32 @calls_back() {
  %x = call i32 @overridden()
  ret i32 %x
}

define fp128 @unused(fp128 %x) {
  ret fp128 %x
}

;--- other.ll
@version = linkonce_odr hidden addrspace(4) constant i32 2
@unused_data = addrspace(1) global i32 1

define i32 @from_other(i32 %x) noinline {
  %y = sub i32 0, %x
  ret i32 %y
}

define i32 @twice(i32 %x) {
  ret i32 -1
}

;--- table.ll
declare i32 @scale(i32)
@functions = addrspace(1) global ptr @scale
; CHECK-NOT: old_way
; CHECK: scale:

;--- reached.ll
@version = addrspace(4) constant i32 1
declare i32 @scale(i32)
define i32 @f(i32 %x) {
  %y = call i32 @scale(i32 %x)
  ret i32 %y
}
; CHECK: math.bc: error: in '@old_way': the intrinsic 'llvm.x86.bmi.pdep.32' is not supported

;--- mismatch.ll
declare float @twice(float)
define float @f(float %x) {
  %y = call float @twice(float %x)
  ret float %y
}
; CHECK: mismatch.ll:1:15: error: '@twice' has another type in math.bc

;--- syntax.ll
@x = globule i32 0
; CHECK: syntax.ll:1:6: error: expected 'global' or 'constant'

;--- late.ll
define i32 @from_other(i32 %x) {
  ret i64 0
}
; CHECK: late.ll:2:3: error: this returns i64
; CHECK-NEXT: ret i64 0

;--- foreign.ll
target triple = "nvptx64-nvidia-cuda"
define i32 @twice(i32 %x) {
  ret i32 %x
}
; CHECK: foreign.ll:1:17: error: the library is for 'nvptx64-nvidia-cuda', and not for amdgcn
