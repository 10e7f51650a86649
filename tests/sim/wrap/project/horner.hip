#include <hip/hip_runtime.h>

__constant__ int coefficients[3] = {2, 3, 5};

__device__ int horner(int x) {
    int sum = 0;
    for (int coefficient : coefficients)
        sum = sum * x + coefficient;
    return sum;
}

__global__ void count(int *counter) { atomicAdd(counter, 1); }

void launch_count(int *counter) { count<<<3, 50>>>(counter); }
