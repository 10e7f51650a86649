; RUN: gfxc -mcpu=gfx900 --report=json %s -o %t.s > %t.json
; RUN: %python %S/Inputs/check_report.py %t.json %t.s | FileCheck %s
; RUN: gfxc -mcpu=gfx900 --report=json %s -o - 2> %t.err | cmp - %t.s
; RUN: cmp %t.err %t.json
; RUN: gfxc -mcpu=gfx900 --report -filetype=null %s 2>&1 | FileCheck %s --check-prefix=TEXT
; RUN: not gfxc --report=xml %s 2>&1 | grep 'takes json or no value, and not xml'

; CHECK:      'a"\\\t\x1b\xe9\ufffd\ufffd\ufffd\ufffd<' 10 []
; CHECK-NEXT: 'vgprs' 2 ['vgprs']
; CHECK-NEXT: 'sgprs' 8 ['sgprs']
; CHECK-NEXT: 'lds' 2 ['lds']
; CHECK-NEXT: 'workgroup' 8 ['workgroup']
; CHECK-NEXT: 'attribute' 3 ['attribute']

; TEXT:      VALU matrix SALU VMEM SMEM LDS branch wait waves limited by kernel
; TEXT-NEXT: 0 0 0 0 0 0 1 0 10/10 - a"\??
; TEXT:      2/10 lds lds

@tile = addrspace(3) global [8192 x i32] poison

define amdgpu_kernel void @"a\22\5C\09\1B\C3\A9\FF\ED\A0\80<"() #0 {
  ret void
}

define amdgpu_kernel void @vgprs() #0 {
  call void asm sideeffect "", "~{v100}"()
  ret void
}

define amdgpu_kernel void @sgprs() #0 {
  call void asm sideeffect "", "~{s90}"()
  ret void
}

define amdgpu_kernel void @lds(ptr addrspace(1) %out, i32 %i) #0 {
  %place = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  %word = load i32, ptr addrspace(3) %place
  store i32 %word, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @workgroup() {
  ret void
}

define amdgpu_kernel void @attribute() #0 "amdgpu-waves-per-eu"="1,3" {
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="1,256" }
