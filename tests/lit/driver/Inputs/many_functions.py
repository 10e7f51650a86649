"""Prints a module of kernels that call chains of private functions, whose atomics need new types.

The functions whose numbers are given fail to compile. An earlier one takes longer to get there.
"""

import sys

failing = [int(word) for word in sys.argv[1:]]
for i in range(12):
    width = 64 if i % 2 else 32
    print(f"define internal i32 @f{i}(ptr addrspace(1) %p, i32 %x0) noinline {{")
    length = 400 if failing[:1] == [i] else 3 + i
    for j in range(length):
        print(f"  %x{j + 1} = mul i32 %x{j}, %x{j // 2}")
    print(f"  %old = atomicrmw nand ptr addrspace(1) %p, i{width} {i} monotonic")
    if i in failing:
        print(f'  call void asm sideeffect "nonsense{i}", ""()')
    callee = f"call i32 @f{i - 1}(ptr addrspace(1) %p, i32 %x1)" if i % 3 else "add i32 %x1, 1"
    print(f"  %y = {callee}\n  %z = xor i32 %y, %x{length}\n  ret i32 %z\n}}")
    print(f"""define amdgpu_kernel void @k{i}(ptr addrspace(1) %p) {{
  %x = load volatile i32, ptr addrspace(1) %p
  %y = call i32 @f{i}(ptr addrspace(1) %p, i32 %x)
  %z = add i32 %x, %y
  store i32 %z, ptr addrspace(1) %p
  ret void
}}""")
