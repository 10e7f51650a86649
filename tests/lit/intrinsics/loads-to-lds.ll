; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: %python -c "open('in', 'wb').write(bytes(i * 37 %% 251 for i in range(2048)))"
; DEFINE: %{same} = sh %S/Inputs/same-as-llc.sh
; RUN: %{same} narrow.ll "gfx906 gfx90a gfx942 gfx1030" --grid 32 --block 32 out:got:640 in:in
; RUN: %{same} wide.ll gfx950 --grid 64 --block 64 out:got:2048 in:in

; The emulator's LDS is filled at once, so the wait has to be seen.
; RUN: gfxc -mcpu=gfx950 wide.ll -o - | FileCheck %s --check-prefix=WAIT
; WAIT: global_load_lds_dwordx4
; WAIT: buffer_load_dwordx4 {{.*}} lds
; WAIT: s_waitcnt vmcnt(0)
; WAIT: ds_read

; RUN: not gfxc -mcpu=gfx942 wide.ll -o /dev/null 2>&1 | FileCheck %s -DBYTES=16 -DCPU=gfx942
; RUN: not gfxc -mcpu=gfx1100 narrow.ll -o /dev/null 2>&1 | FileCheck %s -DBYTES=4 -DCPU=gfx1100
; CHECK: error: a load of [[BYTES]] bytes to LDS is not supported on [[CPU]]

;--- narrow.ll
@tile = addrspace(3) global [5 x [32 x i32]] poison

define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) "amdgpu-no-flat-scratch-init" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %offset = mul i32 %id, 12
  %source = getelementptr i8, ptr addrspace(1) %in, i32 %offset
  %raw = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 300, i32 822243328)
  %rows = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 20, i64 32, i32 16936960)
  %fat = addrspacecast ptr addrspace(8) %raw to ptr addrspace(7)
  %fat.source = getelementptr i8, ptr addrspace(7) %fat, i32 %offset
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %source, ptr addrspace(3) @tile, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.load.to.lds.p1(ptr addrspace(1) %source, ptr addrspace(3) @tile, i32 4, i32 128, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %raw, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @tile, i32 240), i32 4, i32 %offset, i32 8, i32 16, i32 0)
  call void @llvm.amdgcn.struct.ptr.buffer.load.lds(ptr addrspace(8) %rows, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @tile, i32 384), i32 2, i32 %id, i32 6, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.load.to.lds.p7(ptr addrspace(7) %fat.source, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @tile, i32 512), i32 1, i32 0, i32 0)
  fence syncscope("workgroup") acq_rel
  %own = getelementptr [5 x i32], ptr addrspace(3) @tile, i32 %id
  %place = getelementptr [5 x i32], ptr addrspace(1) %out, i32 %id
  %words = load [5 x i32], ptr addrspace(3) %own
  store [5 x i32] %words, ptr addrspace(1) %place
  ret void
}

;--- wide.ll
@tile = addrspace(3) global [2 x [64 x <4 x i32>]] poison

define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %offset = mul i32 %id, 20
  %source = getelementptr i8, ptr addrspace(1) %in, i32 %offset
  %raw = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 2048, i32 159744)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %source, ptr addrspace(3) @tile, i32 16, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %raw, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @tile, i32 1024), i32 16, i32 %offset, i32 4, i32 0, i32 0)
  %own = getelementptr <8 x i32>, ptr addrspace(3) @tile, i32 %id
  %place = getelementptr <8 x i32>, ptr addrspace(1) %out, i32 %id
  %words = load <8 x i32>, ptr addrspace(3) %own
  store <8 x i32> %words, ptr addrspace(1) %place
  ret void
}
