; A function that only this module's direct calls reach saves no vector registers: its callers
; keep their values out of those that it uses. One that an alias exposes follows the convention.
; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: sh %S/../intrinsics/Inputs/same-as-llc.sh %s "gfx900 gfx942 gfx1100" --grid 64 --block 64 out:got:256
; RUN: gfxc -mcpu=gfx1100 %s -o - | FileCheck %s
; CHECK-LABEL: {{^}}hidden:
; CHECK-NOT: scratch_store
; CHECK: s_setpc_b64
; RUN: sed 's/^;door/@door/' %s | gfxc -mcpu=gfx1100 -o - | FileCheck %s --check-prefix=ALIAS
; ALIAS-LABEL: {{^}}exposed:
; ALIAS: scratch_store_b32 {{.*}}v40

;door = alias i32 (i32), ptr @exposed

define internal i32 @hidden(i32 %x) noinline {
  call void asm sideeffect "v_mov_b32 v40, 1", "~{v40}"()
  %y = mul i32 %x, 3
  ret i32 %y
}

define internal i32 @exposed(i32 %x) noinline {
  call void asm sideeffect "v_mov_b32 v40, 2", "~{v40}"()
  %y = mul i32 %x, 5
  ret i32 %y
}

define amdgpu_kernel void @test(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %kept = call i32 asm "v_mov_b32 $0, $1", "={v40},v"(i32 %id)
  %a = call i32 @hidden(i32 %id)
  %b = call i32 @exposed(i32 %a)
  %sum = add i32 %b, %kept
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %slot
  ret void
}
