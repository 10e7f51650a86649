; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: %python -c "open('in', 'wb').write(bytes([0, 51, 255, 128, 1, 2, 3, 254]))"
; Generations number the formats differently: 8_8_8_8_UNORM, 8_8_SINT, 16_16_FLOAT, 32_32_32_UINT, and
; the last dword of a resource that gives 8_8_8_8_UINT backwards, and 16_16_16_16_SNORM in order.
; DEFINE: %{cpu} =
; DEFINE: %{formats} =
; DEFINE: %{check} = \
; DEFINE:   printf 's/UNORM/%%d/;s/SINT/%%d/;s/HALVES/%%d/;s/TRIPLE/%%d/;s/BACKWARDS/%%d/;s/SHORTS/%%d/' %{formats} > fill && \
; DEFINE:   sed -f fill %s > filled.ll && \
; DEFINE:   sh %S/Inputs/same-as-llc.sh filled.ll %{cpu} --grid 1 --block 1 out:got:80 in:in && \
; DEFINE:   od -An -tx4 -v got | FileCheck %s
; REDEFINE: %{cpu} = gfx942
; REDEFINE: %{formats} = 10 83 117 77 0x54977 0x61fac
; RUN: %{check}
; REDEFINE: %{cpu} = gfx1030
; REDEFINE: %{formats} = 56 19 29 72 0x3103c977 0x31042fac
; RUN: %{check}
; REDEFINE: %{formats} = 42 19 29 58 0x3002e977 0x30034fac
; REDEFINE: %{cpu} = gfx1100
; RUN: %{check}
; REDEFINE: %{cpu} = gfx1201
; RUN: %{check}

; CHECK:      00000000 3e4ccccd 3f800000 3f008081
; CHECK-NEXT: ffffffff ffffff80 00000000 00000001
; CHECK-NEXT: 000000fe 00000003 00000002 3c000000
; CHECK-NEXT: 00000007 00000008 00000009 c1003e00
; CHECK-NEXT: 80017fff 00002000 000300fe 00000002

define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %zero = call i32 @llvm.amdgcn.workitem.id.x()
  %source = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 4, i64 8, i32 BACKWARDS)
  %target = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %out, i16 0, i64 80, i32 SHORTS)

  %fractions = call <4 x float> @llvm.amdgcn.raw.ptr.tbuffer.load.v4f32(ptr addrspace(8) %source, i32 %zero, i32 0, i32 UNORM, i32 0)
  store <4 x float> %fractions, ptr addrspace(1) %out
  %signed = call <4 x i32> @llvm.amdgcn.struct.ptr.tbuffer.load.v4i32(ptr addrspace(8) %source, i32 %zero, i32 2, i32 0, i32 SINT, i32 0)
  %at.16 = getelementptr i8, ptr addrspace(1) %out, i32 16
  store <4 x i32> %signed, ptr addrspace(1) %at.16
  %turned = call <3 x i32> @llvm.amdgcn.struct.ptr.buffer.load.format.v3i32(ptr addrspace(8) %source, i32 1, i32 %zero, i32 0, i32 0)
  %at.32 = getelementptr i8, ptr addrspace(1) %out, i32 32
  store <3 x i32> %turned, ptr addrspace(1) %at.32
  %halves = call <3 x half> @llvm.amdgcn.raw.ptr.tbuffer.load.v3f16(ptr addrspace(8) %source, i32 %zero, i32 0, i32 UNORM, i32 0)
  %third = extractelement <3 x half> %halves, i32 2
  %at.46 = getelementptr i8, ptr addrspace(1) %out, i32 46
  store half %third, ptr addrspace(1) %at.46
  %narrow = call <3 x i16> @llvm.amdgcn.struct.ptr.buffer.load.format.v3i16(ptr addrspace(8) %source, i32 0, i32 4, i32 0, i32 0)
  %at.72 = getelementptr i8, ptr addrspace(1) %out, i32 72
  store <3 x i16> %narrow, ptr addrspace(1) %at.72

  call void @llvm.amdgcn.raw.ptr.tbuffer.store.v3i32(<3 x i32> <i32 7, i32 8, i32 9>, ptr addrspace(8) %target, i32 %zero, i32 48, i32 TRIPLE, i32 0)
  call void @llvm.amdgcn.raw.ptr.tbuffer.store.v2f16(<2 x half> <half 1.5, half -2.5>, ptr addrspace(8) %target, i32 60, i32 0, i32 HALVES, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.format.v4f32(<4 x float> <float 3.0, float -1.0, float 0.25, float 0.0>, ptr addrspace(8) %target, i32 64, i32 0, i32 0)
  ret void
}
