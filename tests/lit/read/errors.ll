; A refusal by the reader or the verifier gives the line, the column, the source and a caret, and
; writes no output.
; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: not gfxc -mcpu=gfx1100 intrinsic.ll -o out.s 2>&1 | FileCheck --strict-whitespace intrinsic.ll
; RUN: not gfxc -mcpu=gfx1100 dominance.ll -o out.s 2>&1 | FileCheck dominance.ll
; RUN: not gfxc -mcpu=gfx1100 atomic.ll -o out.s 2>&1 | FileCheck atomic.ll
; RUN: not gfxc -mcpu=gfx1100 source.cl -o out.s 2>&1 | FileCheck source.cl
; RUN: test ! -e out.s

;--- intrinsic.ll
define void @f() {
  %x = call i32 @llvm.no.such.thing.i32()
  ret void
}
; CHECK: {{^}}intrinsic.ll:2:8: error: the intrinsic 'llvm.no.such.thing.i32' is not supported
; CHECK-NEXT: {{^}}  %x = call i32
; CHECK-NEXT: {{^}}       ^

;--- dominance.ll
define i32 @f(i1 %c) {
  br i1 %c, label %then, label %end
then:
  %x = add i32 1, 2
  br label %end
end:
  ret i32 %x
}
; CHECK: dominance.ll:7:3: error: operand 1 of this ret is not defined on every path to it

;--- atomic.ll
define void @f(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic, align 2
  ret void
}
; CHECK: atomic.ll:2:10: error: an atomic access must be aligned to its size

;--- source.cl
kernel void f(global int *p) { *p = 1; }
// CHECK: source.cl:1:1: error: this looks like C source
