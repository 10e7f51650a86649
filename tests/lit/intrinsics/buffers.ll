; Loads, stores and atomics through buffer resources, in range and out of it.
; RUN: rm -rf %t && split-file %s %t && cd %t && %python %S/Inputs/fill.py
; DEFINE: %{same} = sh %S/Inputs/same-as-llc.sh
; DEFINE: %{launch} = --grid 64 --block 64 in:input out:got:8192
; RUN: %{same} accesses.ll "gfx900 gfx942 gfx950 gfx1030 gfx1100 gfx1201 gfx1250" %{launch} i32:8
; RUN: %{same} atomics.ll "gfx906 gfx942 gfx1100 gfx1201" %{launch}
; RUN: %{same} divergent.ll "gfx900 gfx942 gfx1100 gfx1201" %{launch}

;--- accesses.ll
; Only the first 600 bytes are in range, and Triton masks a lane with the offset 2^31.
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %scalar) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 600, i32 822243328)
  %to = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %out, i16 0, i64 8000, i32 822243328)
  %at = shl i32 %id, 4
  %next = add i32 %at, 4
  %far = add i32 %at, 70000
  %before = add i32 %at, -16
  %odd = trunc i32 %id to i1
  %masked = select i1 %odd, i32 %at, i32 -2147483648
  %a = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %from, i32 %masked, i32 0, i32 0)
  %b = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %from, i32 %next, i32 %scalar, i32 0)
  %c = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %from, i32 %far, i32 0, i32 0)
  %d = call <2 x float> @llvm.amdgcn.raw.ptr.buffer.load.v2f32(ptr addrspace(8) %from, i32 %before, i32 0, i32 1)
  %e = call i8 @llvm.amdgcn.raw.ptr.buffer.load.i8(ptr addrspace(8) %from, i32 %id, i32 0, i32 0)
  %f = call half @llvm.amdgcn.raw.ptr.buffer.load.f16(ptr addrspace(8) %from, i32 %at, i32 2, i32 0)
  %signed = sext i8 %e to i32
  %row = shl i32 %id, 7
  %row16 = or disjoint i32 %row, 16
  %row20 = or disjoint i32 %row, 20
  %row24 = or disjoint i32 %row, 24
  %row32 = or disjoint i32 %row, 32
  call void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32> %a, ptr addrspace(8) %to, i32 %row, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %b, ptr addrspace(8) %to, i32 %row16, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %c, ptr addrspace(8) %to, i32 %row20, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.v2f32(<2 x float> %d, ptr addrspace(8) %to, i32 %row24, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %signed, ptr addrspace(8) %to, i32 %row32, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.f16(half %f, ptr addrspace(8) %to, i32 %row32, i32 %scalar, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i8(i8 %e, ptr addrspace(8) %to, i32 %row32, i32 13, i32 0)
  ; This must see the store above.
  %again = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %to, i32 %row16, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %again, ptr addrspace(8) %to, i32 %row32, i32 16, i32 0)
  ret void
}

;--- atomics.ll
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %to = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %out, i16 0, i64 4000, i32 822243328)
  %row = shl i32 %id, 6
  %a = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add.i32(i32 %id, ptr addrspace(8) %to, i32 %row, i32 0, i32 0)
  %b = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.umax.i32(i32 20, ptr addrspace(8) %to, i32 %row, i32 0, i32 0)
  %c = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.cmpswap.i32(i32 -5, i32 20, ptr addrspace(8) %to, i32 %row, i32 0, i32 0)
  %d = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.smin.i32(i32 30, ptr addrspace(8) %to, i32 %row, i32 0, i32 0)
  %e = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.swap.i32(i32 %b, ptr addrspace(8) %to, i32 %row, i32 4, i32 0)
  %f = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.xor.i32(i32 %c, ptr addrspace(8) %to, i32 %row, i32 8, i32 0)
  %wide = sext i32 %d to i64
  %g = call i64 @llvm.amdgcn.raw.ptr.buffer.atomic.sub.i64(i64 %wide, ptr addrspace(8) %to, i32 %row, i32 16, i32 0)
  ret void
}

;--- divergent.ll
; Lanes have their own resources, scalar offsets and callees, so each takes a loop.
define internal i32 @twice(i32 %x) noinline {
  %y = shl i32 %x, 1
  ret i32 %y
}

define internal i32 @square(i32 %x) noinline {
  %y = mul i32 %x, %x
  ret i32 %y
}

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %kind = urem i32 %id, 5
  %base = getelementptr [64 x i32], ptr addrspace(1) %in, i32 %kind
  %from = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %base, i16 0, i64 200, i32 822243328)
  %at = shl i32 %id, 2
  %scalar = and i32 %id, 12
  %x = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %from, i32 %at, i32 %scalar, i32 0)
  %first = icmp ult i32 %kind, 2
  %callee = select i1 %first, ptr @twice, ptr @square
  %y = call i32 %callee(i32 %x)
  %z = add i32 %y, %kind
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %z, ptr addrspace(1) %slot
  ret void
}
