; RUN: %python %S/Inputs/same_as_llvm.py %s gfx942 %t
; RUN: %python %S/Inputs/same_as_llvm.py %s gfx1100 %t
; RUN: llvm-readelf -s %t/gfxc.hsaco | FileCheck %s --implicit-check-not=unused
; CHECK-DAG: OBJECT LOCAL DEFAULT {{.*}} listed
; CHECK-DAG: OBJECT LOCAL HIDDEN {{.*}} odd "name; \
; CHECK-DAG: OBJECT WEAK DEFAULT {{.*}} weak
; CHECK-DAG: FUNC GLOBAL PROTECTED {{.*}} gather
; CHECK-DAG: OBJECT GLOBAL DEFAULT {{.*}} gather.kd

; Every address is right once it is loaded, whichever linker made the file.
; RUN: gfxc-run --strict %t/gfxc.hsaco --kernel gather --grid 1 --block 1 out:%t/ours:32
; RUN: gfxc-run --strict %t/lld.hsaco --kernel gather --grid 1 --block 1 out:%t/lld:32
; RUN: cmp %t/ours %t/lld
; RUN: od -An -w32 -td4 %t/ours | FileCheck %s --check-prefix=VALUES
; VALUES: 3 5 0 7 11 9 5 1

@table = private addrspace(4) constant [3 x i32] [i32 1, i32 2, i32 3]
@bytes = addrspace(4) constant [7 x i8] c"abc\00\00ef"
@v0 = protected addrspace(1) global i32 5
@zeros = addrspace(1) global [100 x i32] zeroinitializer, align 8192
@weak = weak addrspace(1) global i32 7, section "own"
@absent = extern_weak hidden addrspace(1) global i32
@"odd \22name; \5C" = hidden addrspace(1) global i32 11
@inner = internal addrspace(1) global [2 x i32] [i32 8, i32 9]
@pointers = addrspace(4) constant {i32, ptr addrspace(1), ptr addrspace(1)}
    {i32 1, ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @inner, i64 1), ptr addrspace(1) @other}
@other = alias i32, ptr addrspace(1) @v0
@listed = internal addrspace(1) global i32 1
@unused_data = internal addrspace(1) global i32 1
@llvm.used = appending addrspace(1) global [1 x ptr addrspace(1)] [ptr addrspace(1) @listed], section "llvm.metadata"

define linkonce_odr void @unused_function() {
  ret void
}

define internal void @copy(ptr addrspace(1) %out, i32 %index, ptr addrspace(1) %from) norecurse {
  %value = load volatile i32, ptr addrspace(1) %from
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %value, ptr addrspace(1) %place
  ret void
}

define amdgpu_kernel void @gather(ptr addrspace(1) %out) {
  %third = addrspacecast ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @table, i64 2) to ptr addrspace(1)
  call void @copy(ptr addrspace(1) %out, i32 0, ptr addrspace(1) %third)
  call void @copy(ptr addrspace(1) %out, i32 1, ptr addrspace(1) @v0)
  call void @copy(ptr addrspace(1) %out, i32 2, ptr addrspace(1) @zeros)
  call void @copy(ptr addrspace(1) %out, i32 3, ptr addrspace(1) @weak)
  call void @copy(ptr addrspace(1) %out, i32 4, ptr addrspace(1) @"odd \22name; \5C")
  %first = load ptr addrspace(1), ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @pointers, i64 8)
  call void @copy(ptr addrspace(1) %out, i32 5, ptr addrspace(1) %first)
  %second = load ptr addrspace(1), ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @pointers, i64 16)
  call void @copy(ptr addrspace(1) %out, i32 6, ptr addrspace(1) %second)
  %whole = addrspacecast ptr addrspace(4) @pointers to ptr addrspace(1)
  call void @copy(ptr addrspace(1) %out, i32 7, ptr addrspace(1) %whole)
  ret void
}
