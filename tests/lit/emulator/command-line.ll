; Arguments of every kind, the hidden ones, and each wrong command line, on LLVM's code.
; RUN: llc -mcpu=gfx942 -filetype=obj %s -o %t.o && %link
; RUN: printf 'abcd' > %t.in

; RUN: gfxc-run %t --kernel values out:%t.bin:40 in:%t.in i8:-2 f16:-1.5 f32:0.1 u64:0x100000002 \
; RUN:   hex:01020304 lds:8 null --lds 20
; RUN: od -An -v -w40 -tx4 %t.bin | FileCheck %s --check-prefix=VALUES
; VALUES: 64636261 fffffffe 0000be00 3dcccccd 00000002 00000001 04030201 00000014 00000000 00000000

; The last work-item of a grid that is no multiple of its block writes last.
; RUN: gfxc-run %t --kernel geometry --grid 5,7,3 --block 2,4,2 --offset 10,20 out:%t.bin:32
; RUN: od -An -v -w32 -tu4 %t.bin | FileCheck %s --check-prefix=GEOMETRY
; GEOMETRY: 2 2 1 2 3 20 3 7

; RUN: gfxc-run %t --kernel preloaded out:%t.bin:4 i32:42
; RUN: od -An -tu4 %t.bin | FileCheck %s --check-prefix=PRELOADED
; RUN: gfxc-run %t --kernel preloaded --padding 3 out:%t.bin:1 i32:42
; RUN: od -An -tu1 %t.bin | FileCheck %s --check-prefix=PRELOADED
; PRELOADED: {{^ +42$}}

; A fault leaves the files as they were.
; RUN: printf 'a' > %t.bin
; RUN: not gfxc-run %t --kernel preloaded inout:%t.bin i32:42 2> %t.errors
; RUN: grep -x a %t.bin
; RUN: not gfxc-run %t --kernel preloaded in:%t.in i32:42 2>> %t.errors
; RUN: not gfxc-run %t --kernel absent 2>> %t.errors
; RUN: not gfxc-run %t --kernel preloaded null 2>> %t.errors
; RUN: not gfxc-run %t --kernel preloaded null i64:1 2>> %t.errors
; RUN: not gfxc-run %t --kernel preloaded --grid 2048 --block 2048 2>> %t.errors
; RUN: not gfxc-run %t --kernel preloaded --lds 70000 2>> %t.errors
; RUN: not gfxc-run %t.o 2>> %t.errors
; RUN: not gfxc-run %s 2>> %t.errors
; RUN: not gfxc-run %t in:%t.absent 2>> %t.errors
; RUN: not gfxc-run %t --grid 1,2,3,4 2>> %t.errors
; RUN: not gfxc-run %t i8:256 2>> %t.errors
; RUN: not gfxc-run %t hex:123 2>> %t.errors
; RUN: not gfxc-run %t 5 2>> %t.errors
; RUN: FileCheck %s < %t.errors
; CHECK:      fault: {{.*}} writes 4 bytes at offset 0 of argument 0, which has 1 bytes
; CHECK-NEXT: fault: {{.*}} argument 0, which is read-only
; CHECK-NEXT: error: there is no kernel 'absent'; the code object has {{.*}}geometry
; CHECK-NEXT: error: preloaded takes 2 arguments, not 1
; CHECK-NEXT: error: argument 1 of preloaded is by_value and takes 4 bytes, but got a value of 8
; CHECK-NEXT: error: the block has 2048 work-items, and preloaded allows 1024
; CHECK-NEXT: error: the launch needs 70000 bytes of LDS, and gfx942 has 65536
; CHECK-NEXT: error: {{.*}} the object is not linked
; CHECK-NEXT: error: {{.*}} not a code object: it is no ELF file
; CHECK-NEXT: error: cannot read {{.*}}.absent
; CHECK-NEXT: error: --grid needs one to three numbers with commas, not '1,2,3,4'
; CHECK-NEXT: error: 'i8:256' is no integer that fits its type
; CHECK-NEXT: error: hex: needs pairs of hexadecimal digits
; CHECK-NEXT: error: '5' is no kind of argument

; RUN: gfxc-run --help | FileCheck %s --check-prefix=HELP
; HELP: usage: gfxc-run
; RUN: gfxc --version | sed 's/gfxc/gfxc-run/' > %t.version && gfxc-run --version | diff %t.version -

target triple = "amdgcn-amd-amdhsa"

%values = type <{ i32, i32, half, i16, float, i64, i32, ptr addrspace(3), ptr addrspace(1) }>

define amdgpu_kernel void @values(ptr addrspace(1) %out, ptr addrspace(1) %in, i8 %byte, half %half,
                                  float %float, i64 %long, i32 %bytes, ptr addrspace(3) align 4 %lds,
                                  ptr addrspace(1) %null) {
  %loaded = load i32, ptr addrspace(1) %in
  %extended = sext i8 %byte to i32
  %a = insertvalue %values zeroinitializer, i32 %loaded, 0
  %b = insertvalue %values %a, i32 %extended, 1
  %c = insertvalue %values %b, half %half, 2
  %d = insertvalue %values %c, float %float, 4
  %e = insertvalue %values %d, i64 %long, 5
  %f = insertvalue %values %e, i32 %bytes, 6
  %g = insertvalue %values %f, ptr addrspace(3) %lds, 7
  %h = insertvalue %values %g, ptr addrspace(1) %null, 8
  store %values %h, ptr addrspace(1) %out, align 4
  ret void
}

define internal i32 @field(ptr addrspace(4) %base, i64 %offset) noinline {
  %address = getelementptr i8, ptr addrspace(4) %base, i64 %offset
  %value = load i16, ptr addrspace(4) %address
  %extended = zext i16 %value to i32
  ret i32 %extended
}

define amdgpu_kernel void @geometry(ptr addrspace(1) %out) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %item_y = call i32 @llvm.amdgcn.workitem.id.y()
  %group_x = call i32 @llvm.amdgcn.workgroup.id.x()
  %group_z = call i32 @llvm.amdgcn.workgroup.id.z()
  %whole_groups_x = call i32 @field(ptr addrspace(4) %hidden, i64 0)
  %remainder_y = call i32 @field(ptr addrspace(4) %hidden, i64 20)
  %offset_y = call i32 @field(ptr addrspace(4) %hidden, i64 48)
  %dimensions = call i32 @field(ptr addrspace(4) %hidden, i64 64)
  %grid_y = call i32 @field(ptr addrspace(4) %packet, i64 16)
  %a = insertelement <8 x i32> poison, i32 %item_y, i32 0
  %b = insertelement <8 x i32> %a, i32 %group_x, i32 1
  %c = insertelement <8 x i32> %b, i32 %group_z, i32 2
  %d = insertelement <8 x i32> %c, i32 %whole_groups_x, i32 3
  %e = insertelement <8 x i32> %d, i32 %remainder_y, i32 4
  %f = insertelement <8 x i32> %e, i32 %offset_y, i32 5
  %g = insertelement <8 x i32> %f, i32 %dimensions, i32 6
  %h = insertelement <8 x i32> %g, i32 %grid_y, i32 7
  store <8 x i32> %h, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @preloaded(ptr addrspace(1) inreg %out, i32 inreg %value) {
  store i32 %value, ptr addrspace(1) %out
  ret void
}
