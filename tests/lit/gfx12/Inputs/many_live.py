"""Prints a kernel that keeps so many values live, with a write of the mode after each use.

Value i is 3 * i + the lane. They are summed with weights, so that no two can change places.
"""

import sys

count, lanes = int(sys.argv[1]), sys.argv[2]
print("define amdgpu_kernel void @many(ptr addrspace(1) %out) #0 {")
print("  %lane = call i32 @llvm.amdgcn.workitem.id.x()")
for i in range(count):
    print(f'  %v{i} = call i32 asm sideeffect "v_add_nc_u32 $0, {3 * i}, $1", "=v,v"(i32 %lane)')
total = "0"
for i in range(count):
    print("  call void @llvm.amdgcn.s.setreg(i32 2049, i32 0)")
    print(
        f'  %s{i} = call i32 asm sideeffect "v_mad_u32_u24 $0, $1, {i + 1}, $2",'
        f' "=v,v,v"(i32 %v{i}, i32 {total})'
    )
    total = f"%s{i}"
print("  %place = getelementptr i32, ptr addrspace(1) %out, i32 %lane")
print(f"  store i32 {total}, ptr addrspace(1) %place\n  ret void\n}}")
print(f'attributes #0 = {{ "amdgpu-flat-work-group-size"="1,{lanes}" }}')
