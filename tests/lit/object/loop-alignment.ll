; A small loop is moved to the start of a cache line if it then takes a line fewer. The assembler
; pads as the encoder does.
; RUN: gfxc -mcpu=gfx1100 %s -o %t.s && FileCheck %s < %t.s
; RUN: llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj %t.s -o %t.mc.o
; RUN: gfxc -mcpu=gfx1100 -filetype=obj %s -o %t.o
; RUN: llvm-objcopy -O binary -j .text %t.mc.o %t.mc && llvm-objcopy -O binary -j .text %t.o %t.bin
; RUN: cmp %t.mc %t.bin
; RUN: gfxc -mcpu=gfx1201 %s -o - | FileCheck %s --check-prefix=PLAIN

; CHECK:      .p2align 6
; CHECK-NEXT: .LBB0_1:
; PLAIN-NOT:  .p2align 6
; PLAIN:      s_endpgm
define amdgpu_kernel void @hash(ptr addrspace(1) %p, i32 %n) {
e:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void asm sideeffect "s_nop 0\0As_nop 0\0As_nop 0\0As_nop 0\0As_nop 0\0As_nop 0\0As_nop 0\0As_nop 0", ""()
  br label %l
l:
  %i = phi i32 [0,%e],[%j,%l]
  %a = phi i32 [%t,%e],[%x8,%l]
  %x1 = mul i32 %a, %a
  %x2 = xor i32 %x1, 123456
  %x3 = mul i32 %x2, %x1
  %x4 = xor i32 %x3, 1234567
  %x5 = mul i32 %x4, %x3
  %x6 = xor i32 %x5, 1234568
  %x7 = mul i32 %x6, %x5
  %x8 = xor i32 %x7, 1234569
  %j = add i32 %i, 1
  %c = icmp slt i32 %j, %n
  br i1 %c, label %l, label %x
x:
  store i32 %x8, ptr addrspace(1) %p
  ret void
}
