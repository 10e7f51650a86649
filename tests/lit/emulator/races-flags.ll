; A flag in LDS that waves pass with atomic loads and stores is no race, whichever wave runs first.
; DEFINE: %{check} = %each-kernel --strict --grid 128 --block 128 | FileCheck %s
; RUN: gfxc -mcpu=gfx942 --optimize -filetype=hsaco %s -o %t && %{check}
; RUN: gfxc -mcpu=gfx1201 --optimize -filetype=hsaco %s -o %t && %{check}
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -filetype=obj %s -o %t.o && %link && %{check}
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj %s -o %t.o && %link && %{check}
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1201 -filetype=obj %s -o %t.o && %link && %{check}

; CHECK-DAG: writer_first: status 0{{$}}
; CHECK-DAG: reader_first: status 0{{$}}
; CHECK-DAG: test_before_loop: status 0{{$}}
; CHECK-DAG: data_after_no_flag: status 3 {{.*}} race: reads LDS
; CHECK-DAG: list_without_barrier: status 3 {{.*}} race: reads LDS

@flag = internal addrspace(3) global i32 poison
@data = internal addrspace(3) global i32 poison

define internal i32 @start() alwaysinline {
  store i32 0, ptr addrspace(3) @flag
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  ret i32 %id
}

define internal void @pass(i32 %writer, i32 %reader, i1 %tests_first) alwaysinline {
  %id = call i32 @start()
  %writes = icmp eq i32 %id, %writer
  br i1 %writes, label %write, label %other
write:
  store i32 42, ptr addrspace(3) @data
  store atomic i32 1, ptr addrspace(3) @flag syncscope("workgroup") release, align 4
  ret void
other:
  %reads = icmp eq i32 %id, %reader
  br i1 %reads, label %choose, label %done
choose:
  br i1 %tests_first, label %test, label %spin
test:
  %early = load atomic i32, ptr addrspace(3) @flag syncscope("workgroup") acquire, align 4
  %is_early = icmp ne i32 %early, 0
  br i1 %is_early, label %read, label %spin
spin:
  call void @llvm.amdgcn.s.sleep(i32 1)
  %flag = load atomic i32, ptr addrspace(3) @flag syncscope("workgroup") acquire, align 4
  %is_set = icmp ne i32 %flag, 0
  br i1 %is_set, label %read, label %spin
read:
  %data = load i32, ptr addrspace(3) @data
  %is_right = icmp eq i32 %data, 42
  br i1 %is_right, label %done, label %wrong
wrong:
  call void @llvm.trap()
  unreachable
done:
  ret void
}

define amdgpu_kernel void @writer_first(ptr addrspace(1) %unused) {
  call void @pass(i32 0, i32 64, i1 false)
  ret void
}

define amdgpu_kernel void @reader_first(ptr addrspace(1) %unused) {
  call void @pass(i32 64, i32 0, i1 false)
  ret void
}

define amdgpu_kernel void @test_before_loop(ptr addrspace(1) %unused) {
  call void @pass(i32 0, i32 64, i1 true)
  ret void
}

define internal i1 @write_unordered() alwaysinline {
  %id = call i32 @start()
  %writes = icmp eq i32 %id, 0
  br i1 %writes, label %write, label %done
write:
  store volatile i32 -1, ptr addrspace(3) @flag
  br label %done
done:
  %reads = icmp eq i32 %id, 64
  ret i1 %reads
}

define amdgpu_kernel void @data_after_no_flag(ptr addrspace(1) %unused) {
  %reads = call i1 @write_unordered()
  br i1 %reads, label %read, label %done
read:
  load volatile i32, ptr addrspace(3) @flag
  br label %done
done:
  ret void
}

; A loop whose address changes waits for nothing.
define amdgpu_kernel void @list_without_barrier(ptr addrspace(1) %unused) {
start:
  %reads = call i1 @write_unordered()
  br i1 %reads, label %walk, label %done
walk:
  %node = phi ptr addrspace(3) [ @flag, %start ], [ %next, %walk ]
  %next = load ptr addrspace(3), ptr addrspace(3) %node
  %address = ptrtoint ptr addrspace(3) %next to i32
  %goes_on = icmp sgt i32 %address, 0
  br i1 %goes_on, label %walk, label %end
end:
  store volatile i32 %address, ptr addrspace(3) @data
  br label %done
done:
  ret void
}
