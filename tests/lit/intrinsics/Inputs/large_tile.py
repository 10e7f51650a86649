"""Prints a loop with that many sums of 16 floats. With `scaled`, each trip also halves them."""

import sys

count, is_scaled = int(sys.argv[1]), "scaled" in sys.argv
sums = "<16 x float>"
print("""define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %trips)
    "amdgpu-flat-work-group-size"="64,64" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]""")
for n in range(count):
    print(f"  %c{n} = phi {sums} [splat (float {n % 4 * 1.5}), %entry], [%d{n}, %loop]")
for n in range(10):
    print(f"  %p{n} = getelementptr [64 x [4 x half]], ptr addrspace(1) %in, i32 %i, i32 %id")
    print(f"  %q{n} = getelementptr i8, ptr addrspace(1) %p{n}, i32 {n * 512}")
    print(f"  %a{n} = load <4 x half>, ptr addrspace(1) %q{n}")
for n in range(count):
    print(f"  %h{n} = fmul {sums} %c{n}, splat (float 0.5)")
    print(
        f"  %d{n} = call {sums} @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %a{n % 4},"
        f" <4 x half> %a{4 + n // 4 % 6}, {sums} %{'h' if is_scaled else 'c'}{n},"
        " i32 0, i32 0, i32 0)"
    )
print("""  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %trips
  br i1 %more, label %loop, label %done
done:""")
for n in range(count):
    print(f"  %r{n} = getelementptr [64 x {sums}], ptr addrspace(1) %out, i32 {n}, i32 %id")
    print(f"  store {sums} %d{n}, ptr addrspace(1) %r{n}")
print("  ret void\n}")
