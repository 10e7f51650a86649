; RUN: gfxc -mcpu=gfx942 %s -o - | FileCheck %s

; CHECK:      s_mov_b32 s4, -16
; CHECK-NEXT: s_movk_i32 s4, 0x8000
; CHECK-NEXT: v_mov_b32_e32 v0, 0.5
; CHECK-NEXT: v_add_f16_e32 v0, -2.0, v0
; CHECK-NEXT: s_mov_b32 s4, 0x80000000
; CHECK-NEXT: s_mov_b32 s4, 0xff9c
; CHECK-NEXT: s_mov_b32 s4, 1.0
; CHECK-NEXT: s_mov_b32 s4, 0x1234567
; CHECK-NEXT: s_mov_b32 s4, 0x89abcdef
; CHECK-NEXT: s_nop 1
; CHECK-NEXT: s_sleep 2
; CHECK-NEXT: s_mov_b32 s4, vcc_hi
define amdgpu_kernel void @constants() {
  call void asm sideeffect "s_mov_b32 s4, $0", "I"(i32 -16)
  call void asm sideeffect "s_movk_i32 s4, $0", "J"(i64 -32768)
  call void asm sideeffect "v_mov_b32 v0, $0", "A"(float 0.5)
  call void asm sideeffect "v_add_f16 v0, $0, v0", "A"(half -2.0)
  call void asm sideeffect "s_mov_b32 s4, $0", "B"(i64 -2147483648)
  call void asm sideeffect "s_mov_b32 s4, $0", "C"(<2 x i16> <i16 -100, i16 -100>)
  call void asm sideeffect "s_mov_b32 s4, $0 >> 32", "^DA"(i64 u0x3f80000000000040)
  call void asm sideeffect "s_mov_b32 s4, $0 >> 32\0as_mov_b32 s4, ${0:c} & 0xffffffff", "^DB"(i64 u0x0123456789abcdef)
  call void asm sideeffect "s_nop $0 ${:comment} $$", "n"(i1 true)
  call void asm sideeffect "$(s_sleep$|nonsense$) $0", "v|I"(i32 2)
  call void asm sideeffect "s_mov_b32 s4, ${0:r}", "~{vcc_hi},~{flat_scratch},~{s105}"()
  ret void
}
