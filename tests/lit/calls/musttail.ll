; 2000 calls deep, in a stack that has room for a few.
; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: for cpu in gfx900 gfx942 gfx1100 gfx1201; do \
; RUN:   gfxc -mcpu=$cpu -verify-machineinstrs -filetype=hsaco deep.ll -o code && \
; RUN:   gfxc-run --strict code --stack 128 --grid 2 --block 2 out:got:8 i32:1000 && \
; RUN:   od -An -td4 got | FileCheck %s || exit 1; done
; RUN: sed 's/ noinline//' deep.ll | gfxc -mcpu=gfx1100 --optimize -filetype=hsaco -o code
; RUN: gfxc-run code --stack 128 --grid 2 --block 2 out:got:8 i32:1000 && od -An -td4 got | FileCheck %s
; CHECK: 500500 500501

; RUN: not gfxc -mcpu=gfx942 parted.ll -o /dev/null 2>&1 | FileCheck %s --check-prefix=PARTED
; PARTED: parted.ll:4:{{.*}} a musttail call that only some lanes of a wave may make is not supported

;--- deep.ll
define internal i32 @add(i32 inreg %left, i32 %sum) noinline {
  %slot = alloca i32, addrspace(5)
  store volatile i32 %sum, ptr addrspace(5) %slot
  call void asm sideeffect "s_mov_b32 s34, 0\0Av_mov_b32 v40, 0", "~{s34},~{v40}"()
  %again = load volatile i32, ptr addrspace(5) %slot
  %more = add i32 %again, %left
  %less = sub i32 %left, 1
  %result = musttail call i32 @count(i32 inreg %less, i32 %more)
  ret i32 %result
}

define internal i32 @count(i32 inreg %left, i32 %sum) noinline {
  %last = icmp eq i32 %left, 0
  br i1 %last, label %done, label %on
on:
  %result = musttail call i32 @add(i32 inreg %left, i32 %sum)
  ret i32 %result
done:
  ret i32 %sum
}

define amdgpu_kernel void @test(ptr addrspace(1) %out, i32 %count) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = call i32 @count(i32 inreg %count, i32 %id)
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %place
  ret void
}

;--- parted.ll
define void @parted(i1 %again) {
  br i1 %again, label %on, label %done
on:
  musttail call void @parted(i1 false)
  ret void
done:
  ret void
}
