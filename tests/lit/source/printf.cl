// OpenCL from source to a run, with __printf_alloc linked in by gfxc as a device library's would be.
// DEFINE: %{clang} = clang -x cl -cl-std=CL2.0 -target amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -O2 -w -emit-llvm -c %s
// RUN: %{clang} -o %t.bc && %{clang} -DLIBRARY -o %t.library.bc
// RUN: gfxc -verify-machineinstrs -filetype=hsaco %t.bc --link=%t.library.bc -o %t
// RUN: gfxc-run %t --grid 2 --block 2 f32:1.5 | sort | FileCheck %s --match-full-lines --strict-whitespace

// Where LLVM's passes have not run, gfxc lowers the calls itself, and needs no library.
// DEFINE: %{raw} = %{clang} -Xclang -disable-llvm-passes -o %t.bc
// DEFINE: %{run} = gfxc-run %t --strict --grid 2 --block 2 f32:1.5 | sort | FileCheck %s --match-full-lines --strict-whitespace
// RUN: %{raw} && gfxc -verify-machineinstrs -filetype=hsaco --optimize %t.bc -o %t && %{run}
// RUN: %{raw} -mcode-object-version=4 && gfxc -verify-machineinstrs -filetype=hsaco -O0 %t.bc -o %t && %{run}

//      CHECK:0|  1.50|hello|1,0,-3|a|fffffffffb|-1|1.5,0.0|+007|100%
// CHECK-NEXT:1|  2.50|hello|1,1,-3|b|fffffffffb|0|1.5,1.0|+007|100%
// CHECK-NEXT:one:lane

#ifdef LIBRARY
global char *__printf_alloc(uint size) {
    global uint *buffer = ((global uint *constant *)__builtin_amdgcn_implicitarg_ptr())[9];
    return (global char *)(buffer + 2) + __atomic_fetch_add(buffer, size, __ATOMIC_RELAXED);
}
#else
kernel void report(float x) {
    int i = __builtin_amdgcn_workitem_id_x();
    printf("%d|%6.2f|%s|%v3hld|%c|%lx|%hd|%.1v2hlf|%+04d|100%%\n", i, x + i, "hello",
           (int3)(1, i, -3), (char)('a' + i), 0xfffffffffbL, (short)(i - 1), (float2)(x, i), 7);
    constant char *format = "one:%s\n";
    if (i)
        printf(format, &"a lane"[2]);
}
#endif
