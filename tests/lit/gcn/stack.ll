; The stack of gfx900 and gfx906 follows LLVM's ABI: either compiler's kernel can call either's
; function, and all give what llc's code gives on gfx942.
; RUN: rm -rf %t && split-file %s %t && cd %t
; DEFINE: %{llc} = llc -mtriple=amdgcn-amd-amdhsa -filetype=obj
; DEFINE: %{launch} = --kernel start --grid 16,4,3 --block 16,4,3 out:got:768 i32:1200
; RUN: %{llc} -mcpu=gfx942 kernel.ll -o kernel.o && %{llc} -mcpu=gfx942 callee.ll -o callee.o
; RUN: ld.lld -shared kernel.o callee.o -o linked && gfxc-run --strict linked %{launch} && mv got expected

; DEFINE: %{cpu} = gfx900
; DEFINE: %{each-pair} = \
; DEFINE:   for part in kernel callee; do \
; DEFINE:     %{llc} -mcpu=%{cpu} $part.ll -o $part.llc.o && \
; DEFINE:     gfxc -mcpu=%{cpu} -verify-machineinstrs -filetype=obj $part.ll -o $part.gfxc.o || exit 1; \
; DEFINE:   done; \
; DEFINE:   for caller in llc gfxc; do for callee in llc gfxc; do \
; DEFINE:     ld.lld -shared kernel.$caller.o callee.$callee.o -o linked && \
; DEFINE:     gfxc-run linked %{launch} && cmp got expected || exit 1; \
; DEFINE:   done; done
; RUN: %{each-pair}
; REDEFINE: %{cpu} = gfx906
; RUN: %{each-pair}

; RUN: gfxc -mcpu=gfx906 kernel.ll -o kernel.s && FileCheck %s < kernel.s
; CHECK:      s_add_u32 flat_scratch_lo, s12, s17
; CHECK-NEXT: s_addc_u32 flat_scratch_hi, s13, 0
; CHECK-NEXT: s_add_u32 s0, s0, s17
; CHECK-NEXT: s_addc_u32 s1, s1, 0
; CHECK: .amdhsa_user_sgpr_private_segment_buffer 1
; CHECK: .amdhsa_user_sgpr_flat_scratch_init 1
; CHECK: .amdhsa_system_sgpr_private_segment_wavefront_offset 1
; CHECK: .amdhsa_system_vgpr_workitem_id 2

; The emulator notices each part of the set-up that is missing.
; DEFINE: %{fault} = llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx906 -filetype=obj -o broken.o && \
; DEFINE:   ld.lld -shared broken.o callee.gfxc.o -o linked && not gfxc-run linked %{launch} 2>&1
; RUN: sed '/s_addc_u32 s1, s1, 0/d' kernel.s | %{fault} | FileCheck %s --check-prefix=BUFFER
; BUFFER: the scratch buffer does not point at this wave's scratch
; RUN: sed '/flat_scratch_hi/d' kernel.s | %{fault} | FileCheck %s --check-prefix=FLAT
; FLAT: flat_scratch does not point at this wave's scratch
; RUN: sed -E 's/s_movk?_[ib]32 s32, .*/s_mov_b32 s32, 5136/' kernel.s | %{fault} \
; RUN:   | FileCheck %s --check-prefix=UNSCALED
; UNSCALED: reaches another lane's scratch

; RUN: not gfxc -mtriple=amdgcn -mcpu=gfx900 kernel.ll -o /dev/null 2>&1 \
; RUN:   | FileCheck %s --check-prefix=NO-SYSTEM
; NO-SYSTEM: kernel.ll:{{[0-9]+:[0-9]+}}: error: 'start' needs a stack
; RUN: not gfxc -mcpu=gfx900 clobber.ll -o /dev/null 2>&1 | FileCheck %s --check-prefix=CLOBBER
; CLOBBER: clobber.ll:2:{{[0-9]+}}: error: s[0:3] cannot be written

;--- kernel.ll
declare hidden i32 @work(ptr, ptr addrspace(5), i32, <32 x i32>, i32)

define amdgpu_kernel void @start(ptr addrspace(1) %out, i32 %index) {
  %array = alloca [1280 x i32], align 16, addrspace(5)
  ; llc only guesses how many registers a function of another object uses.
  call void asm sideeffect "", "~{v63},~{s95}"()
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %row = shl i32 %y, 4
  %plane = shl i32 %z, 6
  %in_plane = add i32 %x, %row
  %id = add i32 %in_plane, %plane
  %one = insertelement <32 x i32> poison, i32 %id, i32 0
  %all = shufflevector <32 x i32> %one, <32 x i32> poison, <32 x i32> zeroinitializer
  %four = shufflevector <32 x i32> %one, <32 x i32> poison, <4 x i32> zeroinitializer
  %stepped = mul <4 x i32> %four, <i32 3, i32 5, i32 7, i32 11>
  store volatile <4 x i32> %stepped, ptr addrspace(5) %array
  %far = getelementptr i32, ptr addrspace(5) %array, i32 1200
  store volatile <4 x i32> %stepped, ptr addrspace(5) %far
  %chosen = getelementptr i32, ptr addrspace(5) %array, i32 %index
  %flat = addrspacecast ptr addrspace(5) %array to ptr
  %result = call i32 @work(ptr %flat, ptr addrspace(5) %chosen, i32 %x, <32 x i32> %all, i32 %y)
  %written = load volatile i32, ptr addrspace(5) %array
  %sum = add i32 %result, %written
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %place
  ret void
}

;--- callee.ll
define internal i32 @leaf(ptr addrspace(5) %bytes) noinline {
  %own = alloca i32, addrspace(5)
  %byte = load volatile i8, ptr addrspace(5) %bytes
  %wide = sext i8 %byte to i32
  store volatile i32 %wide, ptr addrspace(5) %own
  %back = load volatile i32, ptr addrspace(5) %own
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %scaled = mul i32 %z, 1000
  %sum = add i32 %back, %scaled
  ret i32 %sum
}

; Its saved registers lie beyond the reach of an instruction's offset.
define hidden i32 @work(ptr %flat, ptr addrspace(5) %private, i32 %x, <32 x i32> %many, i32 %last) {
  %array = alloca [1100 x i32], align 4, addrspace(5)
  %pair = load volatile <2 x i32>, ptr %flat
  %four = load volatile <4 x i32>, ptr addrspace(5) %private
  %place = getelementptr i32, ptr addrspace(5) %array, i32 %x
  %fourth = extractelement <4 x i32> %four, i32 3
  store volatile i32 %fourth, ptr addrspace(5) %place
  %high = lshr i32 %fourth, 16
  %short = trunc i32 %high to i16
  store volatile i16 %short, ptr %flat
  %from_leaf = call i32 @leaf(ptr addrspace(5) %place)
  %second = extractelement <2 x i32> %pair, i32 1
  %on_stack = extractelement <32 x i32> %many, i32 31
  %a = add i32 %from_leaf, %second
  %b = mul i32 %a, %on_stack
  %c = add i32 %b, %last
  ret i32 %c
}

;--- clobber.ll
define void @clobber() {
  call void asm sideeffect "s_mov_b32 s1, 0", "~{s1}"()
  ret void
}
