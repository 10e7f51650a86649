// What HIP's runtime offers, each in a correct program.
#include "check.h"

#include <hip/hip_cooperative_groups.h>
#include <hip/hiprtc.h>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

__global__ void add(int *x, int amount) { x[blockIdx.x * blockDim.x + threadIdx.x] += amount; }

__global__ void sum(const int *x, int *total) {
    extern __shared__ int partial[];
    partial[threadIdx.x] = x[blockIdx.x * blockDim.x + threadIdx.x];
    for (unsigned width = blockDim.x / 2; width; width /= 2) {
        __syncthreads();
        if (threadIdx.x < width)
            partial[threadIdx.x] += partial[threadIdx.x + width];
    }
    if (!threadIdx.x)
        atomicAdd(total, partial[0]);
}

void launches() {
    int *x = allocate<int>(1 << 15), *total = allocate<int>(1);
    add<<<128, 256>>>(x, 3);
    sum<<<256, 128, 512>>>(x, total);
    EXPECT(fetch(total), 3 << 15);
    OK(hipFree(x));
}

// Odd sizes, and large ones, for which the runtime pins the program's own pages.
void copies() {
    for (size_t size : {1, 13, 4099, 3 << 20}) {
        std::vector<char> from(size), to(size);
        for (size_t i = 0; i < size; i++)
            from[i] = i % 251;
        char *first = allocate<char>(size), *second = allocate<char>(size);
        OK(hipMemcpy(first, from.data(), size, hipMemcpyHostToDevice));
        OK(hipMemcpy(second, first, size, hipMemcpyDeviceToDevice));
        OK(hipMemcpy(to.data(), second, size, hipMemcpyDeviceToHost));
        EXPECT(from == to, true);
    }
    void *too_much;
    EXPECT(hipMalloc(&too_much, 1ul << 40), hipErrorOutOfMemory);
    (void)hipGetLastError();
}

void host_memory() {
    static int own[64];
    int *managed, *pinned, *registered;
    OK(hipMallocManaged(&managed, sizeof own));
    OK(hipHostMalloc(&pinned, sizeof own));
    OK(hipHostRegister(own, sizeof own, hipHostRegisterMapped));
    OK(hipHostGetDevicePointer((void **)&registered, own, 0));
    managed[63] = 10, pinned[63] = 20, own[63] = 30;
    for (int *x : {managed, pinned, registered})
        add<<<1, 64>>>(x, 1);
    OK(hipDeviceSynchronize());
    EXPECT(managed[63] * 10000 + pinned[63] * 100 + own[63], 112131);
}

__global__ void await_flag(int *flag, int *x) {
    while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE)) {
    }
    *x = 5;
}

__global__ void twice(int *x) { *x *= 2; }

// The second stream waits for the first, which waits for the host.
void streams_and_events() {
    int *x = allocate<int>(1), *flag;
    OK(hipHostMalloc(&flag, sizeof *flag));
    *flag = 0;
    hipStream_t first, second;
    hipEvent_t start, end;
    OK(hipStreamCreate(&first));
    OK(hipStreamCreate(&second));
    OK(hipEventCreate(&start));
    OK(hipEventCreate(&end));
    OK(hipEventRecord(start, first));
    await_flag<<<1, 1, 0, first>>>(flag, x);
    OK(hipEventRecord(end, first));
    OK(hipStreamWaitEvent(second, end, 0));
    twice<<<1, 1, 0, second>>>(x);
    OK(hipStreamAddCallback(
        second, [](hipStream_t, hipError_t, void *flag) { *(int *)flag = 2; }, flag, 0));
    EXPECT(hipStreamQuery(second), hipErrorNotReady);
    (void)hipGetLastError();
    __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
    OK(hipStreamSynchronize(second));
    EXPECT(fetch(x) * 10 + *flag, 102);
    float milliseconds;
    OK(hipEventElapsedTime(&milliseconds, start, end));
    EXPECT(milliseconds > 0, true);
    OK(hipStreamDestroy(first));
}

void graphs() {
    int *x = allocate<int>(1);
    hipStream_t stream;
    hipGraph_t graph;
    hipGraphExec_t plan;
    OK(hipStreamCreate(&stream));
    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    add<<<1, 1, 0, stream>>>(x, 1);
    twice<<<1, 1, 0, stream>>>(x);
    OK(hipStreamEndCapture(stream, &graph));
    OK(hipGraphInstantiate(&plan, graph, nullptr, nullptr, 0));
    for (int i = 0; i < 3; i++)
        OK(hipGraphLaunch(plan, stream));
    OK(hipStreamSynchronize(stream));
    EXPECT(fetch(x), 14);
}

__global__ void greet() { printf("workgroup %d\n", (int)blockIdx.x); }

void printing() { greet<<<64, 1>>>(); }

// The second size is one that the kernel must ask the host for.
__global__ void use_heap(int *total) {
    size_t count = threadIdx.x ? 10 : 1 << 16;
    auto numbers = (volatile int *)malloc(count * sizeof(int));
    numbers[count - 1] = threadIdx.x;
    atomicAdd(total, numbers[count - 1]);
    free((void *)numbers);
}

void device_malloc() {
    int *total = allocate<int>(1);
    use_heap<<<3, 8>>>(total);
    EXPECT(fetch(total), 3 * 28);
}

__global__ void rotate(int *x) {
    auto grid = cooperative_groups::this_grid();
    unsigned own = grid.thread_rank();
    x[own] = own;
    for (int turn = 0; turn < 3; turn++) {
        grid.sync();
        int next = x[(own + blockDim.x) % grid.size()];
        grid.sync();
        x[own] = next;
    }
}

void cooperative_launch() {
    int *x = allocate<int>(8 * 128);
    void *arguments[] = {&x};
    OK(hipLaunchCooperativeKernel((void *)rotate, 8, 128, arguments, 0, nullptr));
    EXPECT(fetch(x + 7), 3 * 128 + 7);
    EXPECT(fetch(x + 7 * 128), 2 * 128);
}

void run_time_compilation() {
    hiprtcProgram program;
    const char *source = "extern \"C\" __global__ void seven(int *x) { *x = 7; }";
    EXPECT(hiprtcCreateProgram(&program, source, "seven.hip", 0, nullptr, nullptr), HIPRTC_SUCCESS);
    EXPECT(hiprtcCompileProgram(program, 0, nullptr), HIPRTC_SUCCESS);
    size_t size;
    hiprtcGetCodeSize(program, &size);
    std::string code(size, 0);
    hiprtcGetCode(program, code.data());
    for (int i = 0; i < 2; i++) {
        hipModule_t module;
        hipFunction_t kernel;
        OK(hipModuleLoadData(&module, code.data()));
        OK(hipModuleGetFunction(&kernel, module, "seven"));
        int *x = allocate<int>(1);
        void *arguments[] = {&x};
        OK(hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
        EXPECT(fetch(x), 7);
        OK(hipModuleUnload(module));
    }
}

void threads() {
    int *total = allocate<int>(1);
    std::vector<std::thread> threads;
    for (int i = 0; i < 6; i++)
        threads.emplace_back([=] {
            hipStream_t stream;
            OK(hipStreamCreate(&stream));
            int *x = allocate<int>(256);
            for (int turn = 0; turn < 10; turn++) {
                add<<<4, 64, 0, stream>>>(x, 1);
                sum<<<4, 64, 256, stream>>>(x, total);
            }
            OK(hipStreamSynchronize(stream));
            OK(hipFree(x));
        });
    for (auto &thread : threads)
        thread.join();
    EXPECT(fetch(total), 6 * 256 * 55);
}

__global__ void read_clocks(long *times) {
    times[0] = clock64();
    times[1] = __builtin_readsteadycounter();
}

// The launches alternate between two queues.
void clocks() {
    constexpr auto wall_clock_rate = hipDeviceAttribute_t(10017); // which HIP 5.2's headers lack
    int rate;
    OK(hipDeviceGetAttribute(&rate, wall_clock_rate, 0));
    EXPECT(rate, 1000000);
    hipStream_t streams[2];
    for (auto &stream : streams)
        OK(hipStreamCreate(&stream));
    long *times = allocate<long>(2), earlier[2] = {};
    for (int turn = 0; turn < 4; turn++) {
        read_clocks<<<1, 1, 0, streams[turn % 2]>>>(times);
        OK(hipDeviceSynchronize());
        for (int i = 0; i < 2; i++) {
            long now = fetch(times + i);
            EXPECT(now > earlier[i], true);
            earlier[i] = now;
        }
    }
    printf("%ld %ld\n", earlier[0], earlier[1]);
}

void expect_success(pid_t child) {
    int status;
    waitpid(child, &status, 0);
    EXPECT(status, 0);
}

// As the first case: one child has a GPU of its own, and two leave their parent's alone.
void forks() {
    pid_t child = fork();
    if (!child)
        launches(), exit(0);
    expect_success(child);
    int *x = allocate<int>(1);
    add<<<1, 1>>>(x, 4);
    if (!(child = fork()))
        _exit(0);
    expect_success(child);
    if (!(child = fork()))
        exit(0);
    expect_success(child);
    twice<<<1, 1>>>(x);
    EXPECT(fetch(x), 8);
}

// The program ends while its kernel runs.
void early_exit() {
    await_flag<<<1, 1>>>(allocate<int>(1), nullptr);
    puts("right");
    fflush(stdout);
    _exit(0);
}

int main(int, char **names) {
    return run_cases(names + 1,
                     {CASE(launches), CASE(copies), CASE(host_memory), CASE(streams_and_events),
                      CASE(graphs), CASE(printing), CASE(device_malloc), CASE(cooperative_launch),
                      CASE(run_time_compilation), CASE(threads), CASE(forks), CASE(clocks),
                      CASE(early_exit)});
}
