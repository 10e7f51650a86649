; Inline assembly runs in the emulator, which faults on a missing wait or no-op.
; DEFINE: %{cpu} =
; DEFINE: %{check} = gfxc %{cpu} -verify-machineinstrs -filetype=hsaco %s -o %t && \
; DEFINE:   for kernel in loop scalar_result operands specials far; do \
; DEFINE:     gfxc-run %t --kernel $kernel --grid 4 --block 4 out:%t.bin:16 && od -An -td4 %t.bin; \
; DEFINE:   done | FileCheck %s --match-full-lines
; REDEFINE: %{cpu} = -mcpu=gfx900
; RUN: %{check}
; REDEFINE: %{cpu} = -mcpu=gfx942
; RUN: %{check}
; REDEFINE: %{cpu} = -mcpu=gfx1010 -mattr=+wavefrontsize64
; RUN: %{check}
; REDEFINE: %{cpu} = -mcpu=gfx1100 -mattr=+wavefrontsize64 -O0
; RUN: %{check}
; REDEFINE: %{cpu} = -mcpu=gfx1201 -mattr=+wavefrontsize64
; RUN: %{check}

; The load's wait and the hazards of v_readfirstlane lie on the statement's own back edge. The
; statement is in a divergent branch, and the sum is 3 times what the lane stored.
; CHECK: 10 33 12 39
define amdgpu_kernel void @loop(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %start = add i32 %id, 10
  store i32 %start, ptr addrspace(1) %p
  %odd = trunc i32 %id to i1
  br i1 %odd, label %sum, label %end

sum:
  %r = call {i32, i32, i32, i32} asm sideeffect "
      v_mov_b32 $1, 0
      v_mov_b32 $3, $5
    ${:private}again${:uid}:
      v_xor_b32 $3, 0, $3
      v_readfirstlane_b32 $2, $3
      v_mad_u32_u24 $0, $1, 1, $0
      s_cmp_eq_u32 $2, 0
      s_cbranch_scc1 1f
      v_mad_i32_i24 $3, $2, 1, -1
      global_load_dword $1, $4, off
      s_branch ${:private}again${:uid}
    1:", "=&v,=&v,=&s,=&v,v,n,0,~{scc},~{memory}"(ptr addrspace(1) %p, i32 3, i32 0)
  %total = extractvalue {i32, i32, i32, i32} %r, 0
  store i32 %total, ptr addrspace(1) %p
  br label %end

end:
  ret void
}

; Each lane keeps the scalar results of the turn in which it left: 100 * 2 * turn + turn.
; CHECK-NEXT: 0 201 402 603
define amdgpu_kernel void @scalar_result(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %turn

turn:
  %i = phi i32 [0, %entry], [%next, %turn]
  %alone = call i32 asm "s_lshl_b32 $0, $1, 1", "=s,s,~{scc}"(i32 %i)
  %both = call {i32, i32} asm "s_mov_b32 $0, $2\0av_mov_b32 $1, $0", "=s,=v,r"(i32 %i)
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, %id
  br i1 %done, label %end, label %turn

end:
  %beside = extractvalue {i32, i32} %both, 0
  %hundreds = mul i32 %alone, 100
  %result = add i32 %hundreds, %beside
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %p
  ret void
}

; An early output is not in an input's register even where it starts with the same value; an i1, an
; i8 and three halves are in whole registers; a tied input grows to its output's size.
; 7 * id, then 1000 if id is odd, 50, and 0.
; CHECK-NEXT: 50 1057 64 1071
define amdgpu_kernel void @operands(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %seven = call i32 asm "v_mul_u32_u24 $0, 6, $0\0av_mad_u32_u24 $0, $1, 1, $0", "=&v,v,0"(i32 %id, i32 %id)
  %odd = trunc i32 %id to i1
  %even = call i1 asm "v_xor_b32 $0, 1, $1", "={v7},{V9}"(i1 %odd)
  %thousand = select i1 %even, i32 0, i32 1000
  %three = call <3 x i16> asm "", "=v,0"(<3 x i16> <i16 1, i16 2, i16 25>)
  %third = extractelement <3 x i16> %three, i32 2
  %byte = trunc i16 %third to i8
  %doubled = call i8 asm "v_lshlrev_b32 $0, ${2:n}, $1", "=^VA,sv,vi"(i8 %byte, i32 -1)
  %fifty = zext i8 %doubled to i32
  %wide = call i64 asm "", "=v,0"(i32 %id)
  %high = lshr i64 %wide, 32
  %zero = trunc i64 %high to i32
  %a = add i32 %seven, %thousand
  %b = add i32 %a, %fifty
  %result = add i32 %b, %zero
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %p
  ret void
}

; exec is 15, vcc has lanes 0 and 1, m0 is 500, and scc comes back inverted.
; CHECK-NEXT: 15 3 500 1
define amdgpu_kernel void @specials(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %exec = call i64 asm sideeffect "", "={exec}"()
  %vcc = call i64 asm sideeffect "v_cmp_gt_u32 $0, 2, $1", "={vcc},v"(i32 %id)
  %m0 = call i32 asm "s_mov_b32 $0, $1", "=s,{m0}"(i32 500)
  %scc = call i1 asm "s_cselect_b32 s20, 0, 1\0as_cmp_eq_u32 s20, 1", "={scc},{scc},~{s20}"(i1 false)
  call void asm sideeffect "", "{exec},~{exec}"(i64 %exec)
  %a = trunc i64 %exec to i32
  %b = trunc i64 %vcc to i32
  %d = zext i1 %scc to i32
  %v0 = insertelement <4 x i32> poison, i32 %a, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %b, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %m0, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %d, i32 3
  store <4 x i32> %v3, ptr addrspace(1) %out
  ret void
}

; Both branches are too far for their 16 bits. The second of two turns skips the additions.
; CHECK-NEXT: 17000000 17000000 17000000 17000000
define amdgpu_kernel void @far(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = call i32 asm "
    top:
      s_cmp_lg_u32 $0, 0
      s_cbranch_scc1 out
      .rept 17000
        s_add_u32 $0, $0, 1000
      .endr
      s_branch top
    out:", "=s,0,~{scc}"(i32 0)
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %p
  ret void
}
