"""Prints a module that is large enough for threads to read, verify and inline.

Its bodies bring types of their own. An argument changes it: `misread` and `invalid` put an error in
two functions, and `indented` keeps the first from ending on a line of its own.
"""

import sys

variant = sys.argv[1] if sys.argv[1:] else ""
for i in range(60):
    vector = f"<{3 + i % 7} x i{8 << i % 2}>"
    pair = f"{{ i32, [{1 + i % 5} x i16] }}"
    print(f"define internal i32 @f{i}(ptr addrspace(1) %p, i32 %x0) !dbg !{10 + i} {{")
    print(f"  %slot = alloca {pair}, addrspace(5)\n  store i32 %x0, ptr addrspace(5) %slot")
    print(f"  %v = load volatile {vector}, ptr addrspace(1) %p")
    print(f"  %w = add {vector} %v, %v\n  store {vector} %w, ptr addrspace(1) %p")
    print(f"  call void @outside({vector} %w, ptr addrspace(5) byval({pair}) %slot)")
    for j in range(100):
        line = f"!dbg !DILocation(line: {j}, scope: !{10 + i})" if j % 9 == 0 else "!note !2"
        print(f"  %x{j + 1} = {('mul', 'xor', 'add')[j % 3]} i32 %x{j}, %x{j // 2}, {line}")
    if variant == "misread" and i in (20, 40):
        print(f"  %bad = add i32 %missing{i}, 1")
    if variant == "invalid" and i in (20, 40):
        print(f"  %bad{i} = trunc i32 %x0 to i64")
    callee = f"call i32 @f{i - 1}(ptr addrspace(1) %p, i32 %x100)" if i % 3 else "add i32 %x100, 1"
    print(f"  %y = {callee}\n  ret i32 %y")
    print(" }" if variant == "indented" and not i else "}")
    print(f"""define amdgpu_kernel void @k{i}(ptr addrspace(1) %p, i32 %x) {{
  %y = call i32 @f{i}(ptr addrspace(1) %p, i32 %x)
  store i32 %y, ptr addrspace(1) %p
  ret void
}}
!{10 + i} = distinct !DISubprogram(name: "f{i}", file: !{i % 2}, line: {i})""")
print("""declare void @outside()
!0 = !DIFile(filename: "even.c", directory: "/")
!1 = !DIFile(filename: "odd.c", directory: "/")
!2 = !{}""")
if variant == "misread":
    print("nonsense")
