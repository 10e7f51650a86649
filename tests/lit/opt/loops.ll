; RUN: gfxc -mcpu=gfx1100 --optimize -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: whole:
; CHECK-NOT: s_cbranch
; CHECK: global_load_b32 {{.*}} offset:768
; CHECK-NOT: s_cbranch
; CHECK: s_endpgm
define amdgpu_kernel void @whole(ptr noalias %out, ptr noalias %in) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr inbounds i32, ptr %in, i32 %lane
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %new, %latch ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, 4
  br i1 %more, label %body, label %done
body:
  %row = shl i32 %i, 6
  %at = getelementptr inbounds i32, ptr %mine, i32 %row
  %x = load i32, ptr %at
  br label %latch
latch:
  %scaled = mul i32 %sum, %x
  %new = xor i32 %scaled, %i
  br label %test
done:
  store i32 %sum, ptr %out
  ret void
}

; 1009 is prime, so one of the copies keeps the test.
; CHECK-LABEL: in_part:
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK-DAG: s_cbranch_scc
; CHECK-DAG: offset:1792
; CHECK-DAG: branch{{.*}} [[LOOP]]
; CHECK: s_endpgm
define amdgpu_kernel void @in_part(ptr noalias %out, ptr noalias %in) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr inbounds i32, ptr %in, i32 %lane
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %new, %latch ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, 1009
  br i1 %more, label %body, label %done
body:
  %row = shl i32 %i, 6
  %at = getelementptr inbounds i32, ptr %mine, i32 %row
  %x = load i32, ptr %at
  br label %latch
latch:
  %scaled = mul i32 %sum, %x
  %new = xor i32 %scaled, %i
  br label %test
done:
  store i32 %sum, ptr %out
  ret void
}

; CHECK-LABEL: frees_array:
; CHECK-NOT: scratch_
; CHECK: .amdhsa_private_segment_fixed_size 0
define amdgpu_kernel void @frees_array(ptr noalias %out, ptr noalias %in) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr inbounds i32, ptr %in, i32 %lane
  %array = alloca [100 x i32]
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %new, %latch ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, 100
  br i1 %more, label %body, label %done
body:
  %at = getelementptr inbounds i32, ptr %array, i32 %i
  store i32 %sum, ptr %at
  %x = load volatile i32, ptr %mine
  br label %latch
latch:
  %scaled = mul i32 %sum, %x
  %new = xor i32 %scaled, %i
  br label %test
done:
  %middle = getelementptr inbounds i32, ptr %array, i32 50
  %kept = load i32, ptr %middle
  store i32 %kept, ptr %mine
  store i32 %sum, ptr %out
  ret void
}

; The load leaves the loop, but stays behind the test of whether that runs at all.
; CHECK-LABEL: hoisted:
; CHECK: s_cbranch
; CHECK: global_load_b32
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK-NOT: global_load
; CHECK: s_cbranch{{.*}} [[LOOP]]
define amdgpu_kernel void @hoisted(ptr noalias %out, ptr noalias %in, i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr inbounds i32, ptr %in, i32 %lane
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %new, %latch ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %x = load i32, ptr %mine
  br label %latch
latch:
  %scaled = mul i32 %sum, %x
  %new = xor i32 %scaled, %i
  br label %test
done:
  store i32 %sum, ptr %out
  ret void
}

; CHECK-LABEL: written_in_loop:
; CHECK-NOT: global_load
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK: global_load_b32
; CHECK: branch{{.*}} [[LOOP]]
define amdgpu_kernel void @written_in_loop(ptr noalias %out, ptr noalias %in, i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr inbounds i32, ptr %in, i32 %lane
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %new, %latch ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %x = load i32, ptr %mine
  %at = getelementptr inbounds i32, ptr %in, i32 %i
  store i32 %sum, ptr %at
  br label %latch
latch:
  %scaled = mul i32 %sum, %x
  %new = xor i32 %scaled, %i
  br label %test
done:
  store i32 %sum, ptr %out
  ret void
}

; CHECK-LABEL: barrier_in_loop:
; CHECK-NOT: global_load
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK: global_load_b32
; CHECK: branch{{.*}} [[LOOP]]
define amdgpu_kernel void @barrier_in_loop(ptr noalias %out, ptr noalias %in, i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr inbounds i32, ptr %in, i32 %lane
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %new, %latch ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %x = load i32, ptr %mine
  call void @llvm.amdgcn.s.barrier()
  br label %latch
latch:
  %scaled = mul i32 %sum, %x
  %new = xor i32 %scaled, %i
  br label %test
done:
  store i32 %sum, ptr %out
  ret void
}

; The load might fault in a loop that never comes to it.
; CHECK-LABEL: guarded:
; CHECK-NOT: global_load
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK: global_load_b32
; CHECK: branch{{.*}} [[LOOP]]
define amdgpu_kernel void @guarded(ptr noalias %out, ptr noalias %in, i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr inbounds i32, ptr %in, i32 %lane
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %new, %latch ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %is_late = icmp ugt i32 %i, 100
  br i1 %is_late, label %late, label %join
late:
  %loaded = load i32, ptr %mine
  br label %join
join:
  %x = phi i32 [ %loaded, %late ], [ 3, %body ]
  br label %latch
latch:
  %scaled = mul i32 %sum, %x
  %new = xor i32 %scaled, %i
  br label %test
done:
  store i32 %sum, ptr %out
  ret void
}

; Fewer lanes are active in each iteration.
; CHECK-LABEL: convergent:
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK: v_readfirstlane_b32
; CHECK: branch{{.*}} [[LOOP]]
define amdgpu_kernel void @convergent(ptr noalias %out, ptr noalias %in) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr inbounds i32, ptr %in, i32 %lane
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %new, %latch ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %lane
  br i1 %more, label %body, label %done
body:
  %x = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %lane)
  br label %latch
latch:
  %scaled = mul i32 %sum, %x
  %new = xor i32 %scaled, %i
  br label %test
done:
  store i32 %sum, ptr %out
  ret void
}
