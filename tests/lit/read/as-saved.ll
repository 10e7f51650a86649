; However an editor saves this file, the code is the same. Grüße, 世界.
; RUN: rm -rf %t && mkdir %t && cd %t && cp %s plain.ll
; RUN: sed 's/$/\r/' plain.ll > crlf.ll && tr '\n' '\r' < plain.ll > cr.ll
; RUN: printf '\357\273\277' | cat - crlf.ll > bom.ll
; RUN: sed '/"/!s/ /\t/g' plain.ll > tabs.ll && head -c -1 plain.ll > unended.ll
; RUN: sed '/^;/s/ü/\xfc/' plain.ll > latin1.ll
; RUN: for type in asm hsaco; do \
; RUN:   gfxc -mcpu=gfx1100 -filetype=$type plain.ll -o wanted || exit 1; \
; RUN:   for form in crlf cr bom tabs unended latin1; do \
; RUN:     gfxc -mcpu=gfx1100 -filetype=$type $form.ll -o - | cmp - wanted || exit 1; \
; RUN:   done; \
; RUN: done
; RUN: gfxc-run wanted --kernel größe --grid 1 --block 1 out:got:4 && od -An -td4 got | grep -w 42

define amdgpu_kernel void @"größe"(ptr addrspace(1) %"出力") { ; größe
  %"π" = call i32 asm "v_mov_b32 $0, 40
    v_add_nc_u32 $0, 2, $0", "=v"()
  store i32 %"π", ptr addrspace(1) %"出力"
  ret void
}
