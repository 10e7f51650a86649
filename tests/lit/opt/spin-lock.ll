; A lock's holder must release it inside the loop, where the lanes that wait for it still are.
; RUN: %run-everywhere %s 'gfx942 gfx1100' 2 --grid 4 --block 4 --limit 100000
; CHECK: 0 4

define amdgpu_kernel void @k(ptr addrspace(1) %lock) {
entry:
  %count = getelementptr i32, ptr addrspace(1) %lock, i32 1
  br label %try
try:
  %swap = cmpxchg ptr addrspace(1) %lock, i32 0, i32 1 syncscope("agent") acquire monotonic
  %is_mine = extractvalue {i32, i1} %swap, 1
  br i1 %is_mine, label %critical, label %latch
critical:
  %old = load i32, ptr addrspace(1) %count
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(1) %count
  store atomic i32 0, ptr addrspace(1) %lock syncscope("agent") release, align 4
  br label %latch
latch:
  %done = phi i1 [true, %critical], [false, %try]
  br i1 %done, label %end, label %try
end:
  ret void
}
