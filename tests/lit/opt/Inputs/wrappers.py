"""Prints a module in which many wrappers each add 1 to the result of one long function."""

STEPS, WRAPPERS = 8000, 60

print("define internal i32 @f0(i32 %v0) {")
for i in range(STEPS):
    print(f"  %v{i + 1} = mul i32 %v{i}, %v0")
print(f"  ret i32 %v{STEPS}\n}}")
for i in range(WRAPPERS):
    print(f"""define internal i32 @f{i + 1}(i32 %x) alwaysinline {{
  %inner = call i32 @f{i}(i32 %x)
  %result = add i32 %inner, 1
  ret i32 %result
}}""")
print(f"""@table = addrspace(1) global ptr @f10
@other_name = alias i32 (i32), ptr @f20
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %x) {{
  %last = call i32 @f{WRAPPERS}(i32 %x)
  store i32 %last, ptr addrspace(1) %out
  %slot = getelementptr i32, ptr addrspace(1) %out, i64 1
  %pointer = load volatile ptr, ptr addrspace(1) @table
  %tenth = call i32 %pointer(i32 %x)
  store i32 %tenth, ptr addrspace(1) %slot
  ret void
}}""")
