// Mistakes that a real GPU lets pass.
#include "check.h"

__global__ void fill(char *bytes) {
    bytes[threadIdx.x] = 1; // the store
}

void exact_fit() { fill<<<1, 13>>>(allocate<char>(13)); }
void overrun() { fill<<<1, 14>>>(allocate<char>(13)); }
void underrun() { fill<<<1, 1>>>(allocate<char>(13) - 1); }

void host_pointer() {
    char bytes[4];
    fill<<<1, 1>>>(bytes);
}

void use_after_free() {
    char *bytes = allocate<char>(4);
    fill<<<1, 1>>>(bytes);
    OK(hipFree(bytes));
    fill<<<1, 1>>>(bytes);
}

__global__ void reverse(int *out, bool has_barrier) {
    __shared__ int numbers[128];
    numbers[threadIdx.x] = 0;
    __syncthreads();
    numbers[threadIdx.x] = threadIdx.x + 1;
    if (has_barrier)
        __syncthreads();
    out[threadIdx.x] = numbers[127 - threadIdx.x];
}

void race() {
    for (int i = 0; i < 2; i++)
        reverse<<<1, 128>>>(allocate<int>(128), false);
}

__global__ void leak(int *out) {
    extern __shared__ int never_written[];
    *out = never_written[threadIdx.x];
}

void undefined() { leak<<<1, 1, 4>>>(allocate<int>(1)); }

__global__ void stop() { __builtin_trap(); }

void trap() { stop<<<1, 1>>>(); }

__global__ void spin(volatile int *flag) {
    while (!*flag) {
    }
}

void endless() { spin<<<1, 1>>>(allocate<int>(1)); }

int main(int, char **names) {
    return run_cases(names + 1, {CASE(exact_fit), CASE(overrun), CASE(underrun), CASE(host_pointer),
                                 CASE(use_after_free), CASE(race), CASE(undefined), CASE(trap),
                                 CASE(endless)});
}
