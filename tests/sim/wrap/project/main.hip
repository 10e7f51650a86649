#include "../../programs/check.h"

extern "C" int answer(int x);
__device__ int horner(int x);
void launch_count(int *counter);

__global__ void evaluate(int *values) { values[threadIdx.x] = horner(threadIdx.x); }

int main() {
    int *values = allocate<int>(100), *counter = allocate<int>(1);
    evaluate<<<1, 100>>>(values);
    for (int x : {0, 7, 99})
        EXPECT(fetch(values + x), answer(x));
    launch_count(counter);
    EXPECT(fetch(counter), 150);
    puts("right");
}
