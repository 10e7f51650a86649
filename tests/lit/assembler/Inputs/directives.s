// Data, symbols and sections as people write them.
.macro pair first, second=2, rest:vararg
    .byte \first, \second
    .ifnb \rest
        .short \rest
    .endif
.endm
.macro countdown n
    .if \n == 0
        .exitm
    .endif
mark_\@: .long \n
    countdown (\n - 1)
.endm
.macro named stem:req
\stem\()_end:
    .ifc \stem, table
        .asciz "a;b//c\t\101\x42\"\\"
    .endif
.endm

.text
.globl entry, "odd name"
.type entry,@function
entry:
    s_mov_b32 s0, later - 1
    s_mov_b32 s1, table_end - table
1:  s_cbranch_scc0 1f
    s_branch 1b
1:  s_branch table
    s_branch "odd name"
    s_getpc_b64 s[2:3]
.Lpc:
    s_add_u32 s2, s2, (.Lfar - .Lpc) & 4294967295
    s_addc_u32 s3, s3, (.Lfar - .Lpc) >> 32
    s_add_u32 s2, s2, table@rel32@lo+4
    s_addc_u32 s3, s3, outside@gotpcrel32@hi+12
    v_mov_b32 v0, outside@abs32@lo
    .set i, 0
    .rept 3
        v_mov_b32 v[i + 1], i * 100 /* a comment */
        .set i, i + 1
    .endr
    .irp r, 4 5, 6
        v_add_f32 v\r, 1.5, v\r
    .endr
    .p2align 5
"odd name":
.Lfar:
    s_endpgm
.size entry, . - entry

.section .rodata
table:
    pair 1
    pair second=7, first=3
    pair 4 5 6, 7
    countdown 3
    named table
    .balign 8, 0xee
    .irpc c, 12
        .quad \c << 40
    .endr
    .fill 3, 2, 0x1234
    .float 1.5, -2
    .double 0.25
    .uleb128 300, .Lafter - table
    .sleb128 -200
    .space 200, 1
.Lafter:
    .long entry - ., .amdgcn.next_free_vgpr, .amdgcn.gfx_generation_number

.data
.set step, 1
    .quad pointer + step
.set step, 2
    .quad pointer + step, table + 3, max(step, 9, later2)
.pushsection .data.own,"awG",@progbits,pointer,comdat
.weak pointer
pointer: .quad outside
.popsection
.globl alias
alias = entry + 4
later2 = 12
later = table_end - table
.comm shared, 16, 3
.local own
.comm own, 12, 2
.hidden shared
.bss
    .zero 5
