; RUN: rm -rf %t && mkdir -p %t/sources && cd %t
; RUN: printf '\357\273\277one\r\n\t</script><!--\377\r\nthree\r\nfour\r\nfive\r\nsix' > sources/k.cl
; RUN: gfxc -mcpu=gfx942 %s -o plain.s
; RUN: gfxc -mcpu=gfx942 --explain=k.html %s -o - | cmp - plain.s
; RUN: %python %S/Inputs/read_page.py k.html | FileCheck %s
; RUN: gfxc -mcpu=gfx942 -j2 --explain many.html -filetype=null %s && cmp k.html many.html
; RUN: gfxc -mcpu=gfx942 --explain=k.html -filetype=null < %s
; RUN: sed 's/$/\r/' %s | gfxc -mcpu=gfx942 --explain=crlf.html -filetype=null && cmp k.html crlf.html

; CHECK:      function </script><script src=x>
; CHECK-NEXT: origin=0 line=0 vgprs=0 entry:
; CHECK-NEXT: origin=[[#MUL:]] line=2 vgprs=0 %product = fmul float %a, %b
; CHECK-NEXT: origin=[[#SUB:]] line=3 vgprs=0 %difference = fsub float %product, %c
; CHECK:      origin=[[#MUL]] line=2 vgprs=3 v_mul_f32
; CHECK:      origin=[[#SUB]] line=3 vgprs=2 v_sub
; What a loop reads stays live to its end.
; CHECK:      function repeat
; CHECK:      vgprs=2 s_cbranch
; CHECK:      file sources/k.cl True {'1': 'one', '2': '\t</script><!--\ufffd', '3': 'three', '4': 'four', '5': 'five'}

; Bitcode has no text of its own, and a pipe is no source file.
; RUN: rm sources/k.cl && mkfifo sources/k.cl && llvm-as %s -o k.bc
; RUN: gfxc -mcpu=gfx942 --explain=k.html -filetype=obj k.bc
; RUN: %python %S/Inputs/read_page.py k.html | FileCheck %s --check-prefix=BITCODE
; BITCODE: origin=[[#MUL:]] line=2 vgprs=0 %{{[0-9]+}} = fmul
; BITCODE: origin=[[#MUL]] line=2 vgprs=3 v_mul_f32
; BITCODE: file sources/k.cl False {}

; RUN: not gfxc -mcpu=gfx942 --explain=none/k.html k.bc 2>&1 | grep "can't write 'none/k.html'"
; RUN: not gfxc --explain= k.bc 2>&1 | grep 'needs the name of a file'
; RUN: not gfxc --explain=k.html -stop-after=schedule k.bc 2>&1 | grep 'only final code'

define float @"</script><script src=x>"(float %a, float %b, float %c) !dbg !3 {
entry:
  %product = fmul float %a, %b, !dbg !4
  %difference = fsub float %product, %c, !dbg !5
  ret float %difference, !dbg !5
}

define float @repeat(float %start, float %factor, i32 inreg %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %value = phi float [%start, %entry], [%scaled, %loop]
  %scaled = fmul float %value, %factor
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret float %scaled
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "k.cl", directory: "sources")
!3 = distinct !DISubprogram(name: "f", file: !2, line: 1, type: !6, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 2, scope: !3)
!5 = !DILocation(line: 3, scope: !3)
!6 = !DISubroutineType(types: !{})
