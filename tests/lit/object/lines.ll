; Source lines reach assembly, objects, code objects and the emulator's faults, and change no code.
; RUN: gfxc -mcpu=gfx1100 %s -o %t.s && FileCheck %s --check-prefix=ASM < %t.s
; RUN: gfxc -mcpu=gfx1100 -filetype=obj %s -o %t.o && ld.lld -shared %t.o -o %t.lld
; RUN: gfxc -mcpu=gfx1100 -filetype=hsaco %s -o %t.hsaco
; RUN: llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj %t.s -o %t.mc.o
; RUN: ld.lld -shared %t.mc.o -o %t.mc
; RUN: for file in %t.o %t.lld %t.hsaco %t.mc; do llvm-dwarfdump --verify --quiet $file && \
; RUN:   llvm-objdump -dl $file 2>/dev/null | FileCheck %s || exit 1; done

; Bitcode gives the same lines.
; RUN: llvm-as < %s | gfxc -mcpu=gfx1100 -filetype=hsaco -o %t.bits
; RUN: llvm-objdump -dl %t.bits 2>/dev/null | FileCheck %s

; The second object's offsets into the debug sections are relocated.
; RUN: sed 's/@\([a-z]*\)(/@other_\1(/; s/scale.cl/other.cl/' %s \
; RUN:   | gfxc -mcpu=gfx1100 -filetype=obj -o %t.other.o
; RUN: ld.lld -shared %t.other.o %t.o -o %t.both
; RUN: llvm-objdump -dl --disassemble-symbols=scale,plain %t.both 2>/dev/null | FileCheck %s

; RUN: opt -strip-debug -S %s | gfxc -mcpu=gfx1100 -filetype=obj -o %t.bare.o
; RUN: llvm-objcopy --dump-section .text=%t.with %t.o %t.copy
; RUN: llvm-objcopy --dump-section .text=%t.without %t.bare.o %t.copy && cmp %t.with %t.without
; RUN: llvm-readelf -S %t.bare.o | not grep debug

; The emulator reads gfxc's table, and llc's in versions 4 and 5.
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj -dwarf-version=4 %s -o %t.4.o
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj -dwarf-version=5 %s -o %t.5.o
; RUN: ld.lld -shared %t.4.o -o %t.4 && ld.lld -shared %t.5.o -o %t.5
; RUN: for file in %t.hsaco %t.both %t.4 %t.5; do \
; RUN:   not gfxc-run $file --kernel scale --grid 2 --block 2 out:%t.bin:4 2>&1 \
; RUN:   | FileCheck %s --check-prefix=FAULT || exit 1; done
; FAULT: fault: `global_store_b32 {{.*}}` at 0x{{[0-9a-f]+}} in scale.cl:300:8 (scale+0x

; A table that is cut short gives no line.
; RUN: llvm-objcopy --dump-section .debug_line=%t.table %t.5 %t.copy && head -c 50 %t.table > %t.cut
; RUN: llvm-objcopy --update-section .debug_line=%t.cut %t.5 %t.damaged
; RUN: not gfxc-run %t.damaged --kernel scale --grid 2 --block 2 out:%t.bin:4 2>&1 \
; RUN:   | FileCheck %s --check-prefix=NO-LINE
; NO-LINE: at 0x{{[0-9a-f]+}} (scale+0x

; Nodes that are missing, or that lead in a circle, give no lines either.
; RUN: sed '/^!10 = /d; s/^!11 = .*/!11 = !DILocation(line: 1, scope: !11)/; /^!1 = /d' %s \
; RUN:   | gfxc -mcpu=gfx1100 | not grep -F .loc

; ASM: .file 1 "/kernels" "scale.cl"
; ASM: .file 2 "a \042b\042\012.h"
; ASM: .loc 1 4 12
; ASM: global_load_b32
; ASM: .loc 2 2 5
; ASM: v_mul_f32
; ASM: .loc 1 300 8
; ASM: global_store_b32

; CHECK-LABEL: <scale>:
; CHECK: ; /kernels/scale.cl:4
; CHECK: global_load_b32
; CHECK: .h:2
; CHECK: v_mul_f32
; CHECK: ; /kernels/scale.cl:300
; CHECK: global_store_b32
; CHECK-LABEL: <plain>:
; CHECK-NOT: scale.cl:{{[1-9]}}
; CHECK: s_endpgm

define amdgpu_kernel void @scale(ptr addrspace(1) %p) !dbg !4 {
  %id = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !DILocation(line: 3, scope: !4)
    #dbg_value(i32 %id, !7, !DIExpression(), !9)
  %at = getelementptr float, ptr addrspace(1) %p, i32 %id, !dbg !9
  %x = load float, ptr addrspace(1) %at, !dbg !9
  %y = fmul float %x, 3.0, !dbg !10
  store float %y, ptr addrspace(1) %at, !dbg !11
  ret void, !dbg !11
}

define amdgpu_kernel void @plain(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "scale.cl", directory: "/kernels")
!2 = !DIFile(filename: "a \22b\22\0A.h", directory: "")
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "line: 9)", spFlags: DISPFlagDefinition | DISPFlagOptimized, line: 2, type: !5, unit: !0, file: !1)
!5 = !DISubroutineType(types: !{null})
!6 = distinct !DISubprogram(name: "triple", file: !2, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!7 = !DILocalVariable(name: "id", scope: !4, file: !1, line: 3, type: !8)
!8 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!9 = !DILocation(line: 4, column: 12, scope: !4)
!10 = !DILocation(line: 2, column: 5, scope: !6, inlinedAt: !9)
!11 = !DILocation(line: 300, column: 8, scope: !12)
!12 = distinct !DILexicalBlock(scope: !4, file: !1, line: 5)
