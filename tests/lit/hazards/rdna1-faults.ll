; The faults of RDNA 1 that no instruction cures. gfxc avoids each, and the emulator faults on the
; code that gfxc makes for RDNA 2, which lacks them.
; RUN: gfxc -mcpu=gfx1010 %s -o - | FileCheck %s
; RUN: gfxc -mcpu=gfx1010 -mattr=+cumode %s -o - | FileCheck %s --check-prefix=CU
; RUN: gfxc -mcpu=gfx1010 -filetype=hsaco %s -o %t.rdna1
; RUN: gfxc -mcpu=gfx1030 -filetype=hsaco %s -o %t.rdna2
; The same bytes under gfx1010's number in the ELF header.
; RUN: (head -c 48 %t.rdna2; printf '\x33'; tail -c +50 %t.rdna2) > %t.wrong
; DEFINE: %{launch} = --grid 1 --block 1 --kernel
; RUN: for kernel in distance offset misaligned; do \
; RUN:   gfxc-run %t.rdna1 %{launch} $kernel out:%t.out:16 i32:1 && \
; RUN:   gfxc-run %t.rdna2 %{launch} $kernel out:%t.out:16 i32:1 && \
; RUN:   not gfxc-run %t.wrong %{launch} $kernel out:%t.out:16 i32:1 || exit 1; \
; RUN: done 2>&1 | FileCheck %s --check-prefix=FAULT

; RUN: sed 's/s_sleep 0/s_inst_prefetch 1/' %s > %t.ll
; RUN: not gfxc -mcpu=gfx1010 %t.ll -o - 2>&1 | FileCheck %s --check-prefix=PREFETCH
; RUN: gfxc -mcpu=gfx1030 -filetype=hsaco %t.ll -o %t.rdna2
; RUN: (head -c 48 %t.rdna2; printf '\x33'; tail -c +50 %t.rdna2) > %t.wrong
; RUN: not gfxc-run %t.wrong %{launch} offset out:%t.out:16 i32:1 2>&1 | FileCheck %s --check-prefix=PREFETCH
; PREFETCH: can hang gfx1010

; RUN: sed 's/s_sleep 0/scratch_store_byte v0, v0, off offset:-1/' %s > %t.ll
; RUN: not gfxc -mcpu=gfx1010 %t.ll -o - 2>&1 | FileCheck %s --check-prefix=SCRATCH
; RUN: gfxc -mcpu=gfx1030 -filetype=hsaco %t.ll -o %t.rdna2
; RUN: (head -c 48 %t.rdna2; printf '\x33'; tail -c +50 %t.rdna2) > %t.wrong
; RUN: not gfxc-run %t.wrong %{launch} offset out:%t.out:16 i32:1 2>&1 | FileCheck %s --check-prefix=SCRATCH
; SCRATCH: a negative scratch offset must be a multiple of 4

@tile = internal addrspace(3) global [4 x i32] poison, align 16

; 21 instructions of three dwords.
; CHECK-LABEL: {{^}}distance:
; CHECK:      s_cbranch_scc
; CHECK-NEXT: s_nop 0
; FAULT: gfx1010 gets a branch of 0x3f dwords wrong
define amdgpu_kernel void @distance(ptr %out, i32 %flag) {
  %go = icmp ne i32 %flag, 0
  br i1 %go, label %then, label %end
then:
  call void asm sideeffect "v_bfe_u32 v1, 999, 1, 2\0Av_bfe_u32 v1, 999, 1, 2\0Av_bfe_u32 v1, 999, 1, 2", "~{v1}"()
  call void asm sideeffect "v_bfe_u32 v1, 999, 1, 2\0Av_bfe_u32 v1, 999, 1, 2\0Av_bfe_u32 v1, 999, 1, 2", "~{v1}"()
  call void asm sideeffect "v_bfe_u32 v1, 999, 1, 2\0Av_bfe_u32 v1, 999, 1, 2\0Av_bfe_u32 v1, 999, 1, 2", "~{v1}"()
  call void asm sideeffect "v_bfe_u32 v1, 999, 1, 2\0Av_bfe_u32 v1, 999, 1, 2\0Av_bfe_u32 v1, 999, 1, 2", "~{v1}"()
  call void asm sideeffect "v_bfe_u32 v1, 999, 1, 2\0Av_bfe_u32 v1, 999, 1, 2\0Av_bfe_u32 v1, 999, 1, 2", "~{v1}"()
  call void asm sideeffect "v_bfe_u32 v1, 999, 1, 2\0Av_bfe_u32 v1, 999, 1, 2\0Av_bfe_u32 v1, 999, 1, 2", "~{v1}"()
  call void asm sideeffect "v_bfe_u32 v1, 999, 1, 2\0Av_bfe_u32 v1, 999, 1, 2\0Av_bfe_u32 v1, 999, 1, 2", "~{v1}"()
  br label %end
end:
  ret void
}

; CHECK-LABEL: {{^}}offset:
; CHECK: flat_store_dword v[{{.*}}], v{{[0-9]+$}}
; FAULT: `flat_store_dword {{.*}} offset:8`{{.*}} the offset is out of range
define amdgpu_kernel void @offset(ptr %out, i32 %value) {
  call void asm sideeffect "s_sleep 0", ""()
  %to = getelementptr inbounds nuw i8, ptr %out, i64 8
  store i32 %value, ptr %to
  ret void
}

; CHECK-LABEL: {{^}}misaligned:
; CHECK-COUNT-2: flat_store_dword v
; CU: flat_store_dwordx2
; FAULT: in WGP mode an LDS access of 8 bytes must be aligned
define amdgpu_kernel void @misaligned(ptr %out, i32 %index) {
  %slot = getelementptr i32, ptr addrspace(3) @tile, i32 %index
  %flat = addrspacecast ptr addrspace(3) %slot to ptr
  %hidden = call ptr asm "", "=v,0"(ptr %flat)
  store <2 x i32> <i32 1, i32 2>, ptr %hidden, align 4
  ret void
}
