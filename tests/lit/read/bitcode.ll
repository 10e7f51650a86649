; Bitcode and text of one module give the same object. The module has each kind of
; record that the reader decodes.
; RUN: llvm-as %s -o %t.bc
; RUN: gfxc -mcpu=gfx942 -filetype=obj %s -o %t.text.o
; RUN: gfxc -mcpu=gfx942 -filetype=obj %t.bc -o %t.bits.o && cmp %t.text.o %t.bits.o
; RUN: gfxc -mcpu=gfx1201 --optimize %s -o %t.text.s
; RUN: gfxc -mcpu=gfx1201 --optimize < %t.bc | diff %t.text.s -
; RUN: FileCheck %s < %t.text.s

; A splat can be one record.
; RUN: llvm-as -use-constant-int-for-fixed-length-splat -use-constant-fp-for-fixed-length-splat %s -o - \
; RUN:   | gfxc -mcpu=gfx942 -filetype=obj | cmp %t.text.o -

; A wrapper says where the bitcode is.
; RUN: %python -c "import struct, sys; bits = sys.stdin.buffer.read(); \
; RUN:   sys.stdout.buffer.write(struct.pack('<5I4x', 0x0b17c0de, 0, 24, len(bits), 0) + bits + b'tail' * 9)" \
; RUN:   < %t.bc | gfxc -mcpu=gfx942 -filetype=obj | cmp %t.text.o -

; RUN: damage-input 600 < %t.bc | FileCheck %s --check-prefix=DAMAGE
; DAMAGE: {{[1-9][0-9]+}} compiled, {{[1-9][0-9]+}} refused

; CHECK-DAG: .name: {{ *}}out
; CHECK-DAG: .type_name: {{.*}}"float*"
; CHECK-DAG: .vec_type_hint: {{ *}}uint4
; CHECK-DAG: .reqd_workgroup_size:

target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

%inner = type <{ i8, i32 }>
%outer = type { i16, %inner, [3 x half], <2 x double> }

@0 = private addrspace(4) constant [6 x i8] c"hello\00"
@bytes = addrspace(4) constant [3 x i8] c"a\FFb", section ".rodata.mine", align 16
@record = protected addrspace(1) global %outer { i16 -2, %inner <{ i8 1, i32 7 }>, [3 x half] [half 1.0, half 0xH8000, half 2.5], <2 x double> splat (double 0.1) }
@wide = weak addrspace(1) global i128 -170141183460469231731687303715884105727
@table = hidden addrspace(1) externally_initialized global [3 x ptr] [ptr addrspacecast (ptr addrspace(4) @0 to ptr), ptr null, ptr getelementptr inbounds (i8, ptr addrspacecast (ptr addrspace(1) @record to ptr), i64 3)]
@number = addrspace(1) global i64 add (i64 ptrtoint (ptr addrspace(1) @wide to i64), i64 8)
@tile = internal addrspace(3) global [64 x i32] poison, align 4
@outside = external addrspace(1) global i32

@other_name = hidden alias { i32, float } (i16, ptr addrspace(5)), ptr @pair

declare void @elsewhere(i8 signext, i32 inreg)

define hidden { i32, float } @pair(i16 zeroext %x, ptr addrspace(5) byval(%inner) align 4 %p) noinline {
  %wide = zext nneg i16 %x to i32
  %f = load float, ptr addrspace(5) %p, align 4
  %a = insertvalue { i32, float } poison, i32 %wide, 0
  %b = insertvalue { i32, float } %a, float %f, 1
  ret { i32, float } %b
}

define amdgpu_kernel void @arithmetic(ptr addrspace(1) noalias %out, ptr addrspace(1) readonly %in) #0 !reqd_work_group_size !1 !vec_type_hint !2 !kernel_arg_type !3 {
  %id = call range(i32 0, 64) i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr inbounds nuw <4 x float>, ptr addrspace(1) %in, i32 %id
  %v = load <4 x float>, ptr addrspace(1) %at, align 16, !nontemporal !4
  %turned = shufflevector <4 x float> %v, <4 x float> zeroinitializer, <4 x i32> <i32 3, i32 poison, i32 4, i32 0>
  %scaled = fmul contract <4 x float> %turned, splat (float 3.0)
  %sum = fadd contract <4 x float> %scaled, <float 1.0, float 2.0, float 3.0, float 4.0>
  %x = extractelement <4 x float> %sum, i64 0
  %y = extractelement <4 x float> %v, i32 %id
  %q = fdiv float %x, %y, !fpmath !5
  %r = fdiv afn arcp float %y, %q
  %n = fneg nsz float %r
  %less = fcmp nnan ult float %n, %x
  %m = select i1 %less, float %n, float %y
  %i = fptosi float %m to i32
  %small = load i32, ptr addrspace(1) %in, align 4, !range !6, !invariant.load !{}
  %d = udiv i32 %id, %small
  %e = ashr exact i32 %i, %d
  %o = or disjoint i32 %e, -2147483648
  %t = trunc nuw i32 %o to i16
  %signed = icmp samesign sle i16 %t, -3
  %long = sext i1 %signed to i128
  %product = xor i128 %long, 18446744073709551617
  %frozen = freeze i128 %product
  store volatile i128 %frozen, ptr addrspace(1) @wide, align 8
  %w = insertelement <4 x float> %sum, float %m, i32 2
  store <4 x float> %w, ptr addrspace(1) %out, align 4
  ret void
}

define amdgpu_kernel void @control(ptr addrspace(1) %out, i32 %n, ptr addrspace(4) byref(%outer) %given) {
entry:
  %slot = alloca %inner, align 8, addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %slot)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) align 8 %slot, ptr addrspace(4) align 2 %given, i64 5, i1 false)
  br label %head

late:
  %used_early = add nsw i32 %defined_later, 1
  switch i32 %used_early, label %end [ i32 1, label %head
                                       i32 -7, label %head ]

head:
  %i = phi i32 [ 0, %entry ], [ %used_early, %late ], [ %used_early, %late ]
  %both = tail call { i32, float } @other_name(i16 zeroext 5, ptr addrspace(5) byval(%inner) align 4 %slot)
  %first = extractvalue { i32, float } %both, 0
  %defined_later = mul i32 %first, %i
  %again = icmp ult i32 %defined_later, %n
  br i1 %again, label %late, label %end

never:
  unreachable

end:
  call void @elsewhere(i8 signext -1, i32 inreg %n)
  %copy = call i32 asm sideeffect "v_mov_b32 $0, $1", "=v,s"(i32 %n)
  store i32 %copy, ptr addrspace(1) @outside, align 4
  store i64 ptrtoint (ptr addrspace(1) getelementptr (%outer, ptr addrspace(1) @record, i64 0, i32 2, i64 1) to i64), ptr addrspace(1) %out, align 8
  ret void
}

define amdgpu_kernel void @atomics(ptr %p, float %x) {
  %a = atomicrmw fadd ptr %p, float %x syncscope("agent") monotonic, align 4, !amdgpu.no.fine.grained.memory !{}, !noalias.addrspace !7
  %b = atomicrmw volatile udec_wrap ptr addrspace(3) @tile, i32 9 syncscope("workgroup-one-as") release, align 4
  fence syncscope("workgroup") acquire, !mmra !8
  %c = cmpxchg weak ptr %p, i32 %b, i32 1 release acquire, align 4
  %d = load atomic i32, ptr %p syncscope("singlethread") unordered, align 4
  %old = extractvalue { i32, i1 } %c, 0
  %e = sub i32 %d, %old
  store atomic i32 %e, ptr %p seq_cst, align 4
  ret void
}

attributes #0 = { nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-queue-ptr" "denormal-fp-math-f32"="preserve-sign" }

!llvm.module.flags = !{!0}
!opencl.ocl.version = !{!9}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!1 = !{i32 64, i32 1, i32 1}
!2 = !{<4 x i32> poison, i32 0}
!3 = !{!"float*", !"float4*"}
!4 = !{i32 1}
!5 = !{float 2.5}
!6 = !{i32 1, i32 256}
!7 = !{i32 5, i32 6}
!8 = !{!"amdgpu-synchronize-as", !"local"}
!9 = !{i32 2, i32 0}
