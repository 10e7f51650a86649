; A line that starts as an earlier one did is read for what it is. LLVM's bitcode shows what that is.
; RUN: split-file %s %t
; RUN: gfxc -mcpu=gfx1100 -O0 %t/alike.ll -o %t/text.s
; RUN: llvm-as %t/alike.ll -o - | gfxc -mcpu=gfx1100 -O0 - -o %t/bitcode.s
; RUN: diff %t/text.s %t/bitcode.s
; RUN: not gfxc -mcpu=gfx1100 %t/type.ll 2>&1 | FileCheck %s --check-prefix=TYPE
; RUN: not gfxc -mcpu=gfx1100 %t/label.ll 2>&1 | FileCheck %s --check-prefix=LABEL
; RUN: not gfxc -mcpu=gfx1100 %t/constant.ll 2>&1 | FileCheck %s --check-prefix=CONSTANT
; TYPE: type.ll:3:16: error: '%1' has type i64, but is used as i32
; LABEL: label.ll:5:16: error: '%3' is a label, not a value
; CONSTANT: constant.ll:3:27: error: this has type i32, where i16 is expected

;--- alike.ll
declare i32 @llvm.ctpop.i32(i32)
declare i32 @other(i32)
declare void @take(i16)

define void @f(ptr addrspace(1) %0, i32 %1, i16 %2, ptr %3) {
  ; The next line goes on with the instruction.
  %5 = load volatile i32, ptr addrspace(1) %0
  %6 = load volatile i32, ptr addrspace(1) %0
    , align 1
  %7 = load volatile i32, ptr addrspace(1) %0, !nontemporal !0
  %8 = load volatile i32, ptr addrspace(1) %0, !nontemporal !{i32 1}
  %9 = load volatile i32, ptr addrspace(1) %0, !nontemporal !{i32 1}

  ; A blank stands where an operand did.
  store volatile i16 %2, ptr addrspace(1) %0
  store volatile i16  %2, ptr addrspace(1) %0, align 1

  ; An intrinsic stands where a callee did.
  %10 = call i32 %3(i32 %5)
  %11 = call i32 @other(i32 %6)
  %12 = call i32 @llvm.ctpop.i32(i32 %7)

  ; An attribute stands where an operand did.
  call void @take(i16 %2)
  call void @take(i16 signext %2)
  call void @take(i16 -7)

  ; Numbers of each length and sign, and a name among numbers.
  %13 = add i32 %8, 1
  %14 = add i32 %13, 1234567
  %15 = add i32 %14, 12345678
  %16 = add i32 %15, -12
  %.17 = add i32 %16, u0x10
  %17 = add i32 %.17, %9
  %18 = add i32 %10, %11
  %19 = add i32 %12, %18
  %20 = add i32 %17, %19
  store volatile i32 %20, ptr addrspace(1) %0

  ; Constants that start alike, and one text for two types.
  store volatile float 1.0, ptr addrspace(1) %0
  store volatile float 1.0e1, ptr addrspace(1) %0
  store volatile double 1.0, ptr addrspace(1) %0
  store volatile <2 x i32> <i32 1, i32 2>, ptr addrspace(1) %0
  store volatile <2 x i32> <i32 1, i32 2>, ptr addrspace(1) %0, align 4
  store volatile <2 x i32> <i32 1, i32 23>, ptr addrspace(1) %0
  store volatile <2 x i32> splat (i32 3), ptr addrspace(1) %0
  store volatile <4 x i32> splat (i32 3), ptr addrspace(1) %0
  ret void
}

define <2 x i32> @g() {
  ret <2 x i32> <i32 1, i32 2>
}

!0 = !{i32 1}

;--- type.ll
define void @f(i32 %0, i64 %1) {
  %3 = add i32 %0, 1
  %4 = add i32 %1, 1
  ret void
}
; Patterns are not tried in a file's last few bytes.

;--- label.ll
define void @f(i32 %0) {
  %2 = add i32 %0, 1
  br label %3
3:
  %4 = add i32 %3, 1
  ret void
}
; Patterns are not tried in a file's last few bytes.

;--- constant.ll
define void @f(<2 x i32> %0, <2 x i16> %1) {
  %3 = add <2 x i32> %0, <i32 1, i32 2>
  %4 = add <2 x i16> %1, <i32 1, i32 2>
  ret void
}
; Patterns are not tried in a file's last few bytes.
