; A kernel lists the hidden arguments that cost the runtime something only if it may read them.
; DEFINE: %{kinds} = grep -E '^    .name:|hidden_(hostcall|multigrid|heap|default|completion)' | tr -d '\n' | sed -E 's/ +.name: +([a-z_]+)/ in \1\n/g; s/ +.value_kind: +hidden_/ /g; s/^/has/; s/\n/\nhas/g'
; RUN: gfxc -mcpu=gfx1100 --optimize %s -o - | %{kinds} | FileCheck %s --match-full-lines
; RUN: gfxc -mcpu=gfx942 -amdgpu-attributor-enable %s -o - | %{kinds} | FileCheck %s --match-full-lines
; RUN: gfxc -mcpu=gfx942 --optimize -amdhsa-code-object-version=4 %s -o - | %{kinds} | FileCheck %s --check-prefix=V4 --match-full-lines
; As with llc, only attributes rule them out otherwise.
; RUN: gfxc -mcpu=gfx942 %s -o - | grep -c hidden_heap | grep -x 8

declare void @foreign()

; CHECK-DAG: has in group_size
; V4-DAG: has in group_size
define amdgpu_kernel void @group_size(ptr addrspace(1) %out, i1 %whole) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %offset = select i1 %whole, i64 12, i64 18
  %field = getelementptr i8, ptr addrspace(4) %hidden, i64 %offset
  %size = load i16, ptr addrspace(4) %field
  store i16 %size, ptr addrspace(1) %out
  ret void
}

; CHECK-DAG: has hostcall_buffer in either_version
; V4-DAG: has hostcall_buffer in either_version
define amdgpu_kernel void @either_version(ptr addrspace(1) %out) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %old = getelementptr i8, ptr addrspace(4) %hidden, i64 24
  %new = getelementptr i8, ptr addrspace(4) %old, i64 56
  %a = load i64, ptr addrspace(4) %old
  %b = load i64, ptr addrspace(4) %new
  %sum = add i64 %a, %b
  store i64 %sum, ptr addrspace(1) %out
  ret void
}

; CHECK-DAG: has multigrid_sync_arg heap_v1 in straddles
define amdgpu_kernel void @straddles(ptr addrspace(1) %out) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %field = getelementptr i8, ptr addrspace(4) %hidden, i64 92
  %bits = load i64, ptr addrspace(4) %field, align 4
  store i64 %bits, ptr addrspace(1) %out
  ret void
}

define internal i64 @heap() noinline {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %field = getelementptr i8, ptr addrspace(4) %hidden, i64 96
  %heap = load i64, ptr addrspace(4) %field
  ret i64 %heap
}

; CHECK-DAG: has heap_v1 in through_a_call
define amdgpu_kernel void @through_a_call(ptr addrspace(1) %out) {
  %heap = call i64 @heap()
  store i64 %heap, ptr addrspace(1) %out
  ret void
}

; CHECK-DAG: has [[ALL:hostcall_buffer multigrid_sync_arg heap_v1 default_queue completion_action]] in any_offset
define amdgpu_kernel void @any_offset(ptr addrspace(1) %out, i64 %offset) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %field = getelementptr i8, ptr addrspace(4) %hidden, i64 %offset
  %byte = load i8, ptr addrspace(4) %field
  store i8 %byte, ptr addrspace(1) %out
  ret void
}

; CHECK-DAG: has [[ALL]] in escapes
define amdgpu_kernel void @escapes(ptr addrspace(1) %out) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  store ptr addrspace(4) %hidden, ptr addrspace(1) %out
  ret void
}

; CHECK-DAG: has [[ALL]] in calls_out
define amdgpu_kernel void @calls_out() {
  call void @foreign()
  ret void
}

; CHECK-DAG: has [[ALL]] in walks
define amdgpu_kernel void @walks(ptr addrspace(1) %out) {
entry:
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  br label %loop
loop:
  %field = phi ptr addrspace(4) [%hidden, %entry], [%next, %loop]
  %word = load i32, ptr addrspace(4) %field
  store volatile i32 %word, ptr addrspace(1) %out
  %next = getelementptr i8, ptr addrspace(4) %field, i64 4
  %more = icmp ne i32 %word, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}
