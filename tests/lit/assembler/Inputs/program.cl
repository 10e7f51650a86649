#pragma OPENCL EXTENSION cl_khr_fp16 : enable
extern int outside(int x) __attribute__((visibility("default")));
constant int table[3] = {1, 2, 3};
global int counter;
global int *global pointer = &counter;
static global int own[4];

__attribute__((noinline)) static int look_up(int x) {
    return table[x] + *pointer + own[x]++;
}

kernel void first(global int *out, global half *halves, local int *shared) {
    out[0] = look_up(out[1]) + outside(2);
    for (int i = 0; i < out[5]; i++)
        out[i + 7] ^= shared[i];
    halves[0] *= halves[1];
}
