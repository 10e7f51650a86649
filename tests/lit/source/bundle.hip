// HIP from source: clang makes device IR, gfxc the code objects, and clang-offload-bundler the
// bundle that the host's half embeds. What comes out of the bundle runs.
// DEFINE: %{clang} = clang -x hip -nogpuinc -nogpulib -O2 %s
// DEFINE: %{device} = %{clang} --offload-device-only -emit-llvm -c
// DEFINE: %{target} = hipv4-amdgcn-amd-amdhsa-
// RUN: %{device} --offload-arch=gfx942 -mprintf-kind=buffered -o %t.942.bc
// RUN: %{device} --offload-arch=gfx1201 -mprintf-kind=buffered -o %t.1201.bc
// RUN: gfxc -verify-machineinstrs -filetype=hsaco %t.942.bc -o %t.942
// RUN: gfxc -verify-machineinstrs -filetype=hsaco %t.1201.bc -o %t.1201
// RUN: clang-offload-bundler -type=o -bundle-align=4096 -output=%t.hipfb \
// RUN:   -targets=host-x86_64-unknown-linux-gnu,%{target}-gfx942,%{target}-gfx1201 \
// RUN:   -input=/dev/null -input=%t.942 -input=%t.1201
// RUN: %{clang} --offload-host-only -Xclang -fcuda-include-gpubinary -Xclang %t.hipfb -c -o %t.o
// RUN: llvm-objcopy -O binary --only-section=.hip_fatbin %t.o %t.embedded
// RUN: clang-offload-bundler -type=o -unbundle -input=%t.embedded \
// RUN:   -targets=%{target}-gfx942,%{target}-gfx1201 -output=%t.first -output=%t.second
// RUN: gfxc-run %t.first --strict --grid 128 --block 128 i32:3 | FileCheck %s --match-full-lines
// RUN: gfxc-run %t.second --strict --grid 128 --block 128 i32:3 | FileCheck %s --match-full-lines

// 3 times the sum of 0 to 127.
// CHECK:      sum 24384, mean 190.50, [odd  ] 5f40
// CHECK-NEXT: a format that is chosen late: 3

// The other kind of printf asks the host.
// RUN: %{device} --offload-arch=gfx942 -mprintf-kind=hostcall -o - | gfxc -filetype=hsaco -o %t.hostcall
// RUN: gfxc-run %t.hostcall --grid 128 --block 128 i32:3 | FileCheck %s --match-full-lines

#define __device__ __attribute__((device))

extern "C" __device__ int printf(const char *, ...);
struct dim3 {
    unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

#ifdef __HIP_DEVICE_COMPILE__
#include "Inputs/device_library.inc"
#endif

template <unsigned SIZE, class T, class Combine>
__device__ T reduce(unsigned id, T value, Combine combine) {
    static __attribute__((shared)) T values[SIZE];
    values[id] = value;
    for (unsigned step = SIZE / 2; step; step /= 2) {
        __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
        __builtin_amdgcn_s_barrier();
        __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
        if (id < step)
            values[id] = value = combine(value, values[id + step]);
    }
    return value;
}

__attribute__((global)) void sum(int factor) {
    unsigned id = __builtin_amdgcn_workitem_id_x();
    int product;
    asm("v_mul_lo_u32 %0, %1, %2" : "=v"(product) : "v"(id), "s"(factor));
    int total = reduce<128>(id, product, [](int a, int b) { return a + b; });
    if (id)
        return;
    printf("sum %d, mean %.2f, [%-*s] %llx\n", total, total / 128.0, 5, factor % 2 ? "odd" : "even",
           (long long)total);
    printf(factor > 0 ? "a format that is chosen late: %d\n" : "negative: %d\n", factor);
}
