; A function that only this module's direct calls reach saves no vector registers: its callers
; keep their values out of those that it uses.
; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: sh %S/../intrinsics/Inputs/same-as-llc.sh %s "gfx900 gfx942 gfx1100" --grid 64 --block 64 out:got:32768
; RUN: gfxc -mcpu=gfx1100 %s -o - | FileCheck %s --implicit-check-not=scratch_store
; CHECK: {{^}}wide:

; With an alias, or with assembly that names a vector register, the convention holds.
; RUN: sed 's/^;door/@door/' %s | gfxc -mcpu=gfx1100 -o - | FileCheck %s --check-prefix=SAVED
; RUN: sed 's/^;named//' %s | gfxc -mcpu=gfx1100 -o - | FileCheck %s --check-prefix=SAVED
; RUN: sed 's/^;named//; s/{v40}/{V40}/' %s | gfxc -mcpu=gfx1100 -o - | FileCheck %s --check-prefix=SAVED
; SAVED: {{^}}wide:
; SAVED: scratch_store_b{{.*}}v{{\[?}}40

;door = alias void (ptr addrspace(1)), ptr @wide

define internal void @wide(ptr addrspace(1) %row) noinline {
  %old = load volatile <128 x i32>, ptr addrspace(1) %row
  %new = add <128 x i32> %old, splat (i32 3)
  store volatile <128 x i32> %new, ptr addrspace(1) %row
  ret void
}

define amdgpu_kernel void @test(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr <128 x i32>, ptr addrspace(1) %out, i32 %id
;named call void asm sideeffect "v_mov_b32 v40, 1", "~{v40}"()
  call void @wide(ptr addrspace(1) %row)
  store i32 %id, ptr addrspace(1) %row
  ret void
}
