// Kernels made of rocPRIM's block and warp algorithms. Each workgroup takes BLOCK * ITEMS values.

// HIP 5.2's headers name these, which clang 22 no longer has. No kernel here uses them.
#define __llvm_amdgcn_rcp_f16(x) (_Float16(1) / (x))
#define __llvm_amdgcn_rcp_2f16(x) (__half2(1, 1) / (x))

#include <hip/hip_runtime.h>
#include <rocprim/block/block_discontinuity.hpp>
#include <rocprim/block/block_exchange.hpp>
#include <rocprim/block/block_histogram.hpp>
#include <rocprim/block/block_load.hpp>
#include <rocprim/block/block_radix_sort.hpp>
#include <rocprim/block/block_reduce.hpp>
#include <rocprim/block/block_scan.hpp>
#include <rocprim/block/block_sort.hpp>
#include <rocprim/block/block_store.hpp>
#include <rocprim/warp/warp_reduce.hpp>
#include <rocprim/warp/warp_scan.hpp>
#include <rocprim/warp/warp_sort.hpp>

using namespace rocprim;
constexpr unsigned BLOCK = 128, ITEMS = 4, WARP = 32;

template <class T, class Work> __device__ void apply(const T *in, T *out, Work work) {
    using Load = block_load<T, BLOCK, ITEMS, block_load_method::block_load_transpose>;
    using Store = block_store<T, BLOCK, ITEMS, block_store_method::block_store_vectorize>;
    T items[ITEMS];
    Load().load(in + blockIdx.x * BLOCK * ITEMS, items);
    __syncthreads();
    work(items);
    Store().store(out + blockIdx.x * BLOCK * ITEMS, items);
}

// For the algorithms of one value a work-item: each of the ITEMS columns is taken alone.
template <class T, class Work> __device__ void by_columns(T (&items)[ITEMS], Work work) {
    for (T &item : items) {
        work(item);
        __syncthreads();
    }
}

#define KERNEL(name, T, ...)                                                                       \
    extern "C" __global__ __launch_bounds__(BLOCK) void name(const T *in, T *out) {                \
        apply(in, out, [](T(&x)[ITEMS]) { __VA_ARGS__; });                                         \
    }

#define KERNELS(type, T)                                                                           \
    KERNEL(scan_##type, T, block_scan<T, BLOCK>().inclusive_scan(x, x))                            \
    KERNEL(running_maximum_##type, T,                                                              \
           block_scan<T, BLOCK, block_scan_algorithm::reduce_then_scan>().exclusive_scan(          \
               x, x, T(0), maximum<T>()))                                                          \
    KERNEL(sum_##type, T, block_reduce<T, BLOCK>().reduce(x, x[0]))                                \
    KERNEL(minimum_##type, T,                                                                      \
           block_reduce<T, BLOCK, block_reduce_algorithm::raking_reduce>().reduce(x, x[0],         \
                                                                                  minimum<T>()))   \
    KERNEL(radix_sort_##type, T, block_radix_sort<T, BLOCK, ITEMS>().sort(x))                      \
    KERNEL(bitonic_sort_##type, T,                                                                 \
           by_columns(x, [](T &item) { block_sort<T, BLOCK>().sort(item); }))                      \
    KERNEL(exchange_##type, T, block_exchange<T, BLOCK, ITEMS>().blocked_to_striped(x, x))         \
    KERNEL(warp_scan_##type, T, by_columns(x, [](T &item) {                                        \
               __shared__ typename warp_scan<T, WARP>::storage_type storage[BLOCK / WARP];         \
               warp_scan<T, WARP>().inclusive_scan(item, item, storage[threadIdx.x / WARP]);       \
           }))                                                                                     \
    KERNEL(warp_sum_##type, T, by_columns(x, [](T &item) {                                         \
               __shared__ typename warp_reduce<T, WARP, true>::storage_type storage[BLOCK / WARP]; \
               warp_reduce<T, WARP, true>().reduce(item, item, storage[threadIdx.x / WARP]);       \
           }))                                                                                     \
    KERNEL(warp_sort_##type, T, by_columns(x, [](T &item) { warp_sort<T, WARP>().sort(item); }))

KERNELS(uint8, uint8_t)
KERNELS(int32, int)
KERNELS(int64, int64_t)
KERNELS(float32, float)
KERNELS(float64, double)

// HIP 5.2's barriers call this, which the device libraries have since lost.
extern "C" __device__ void __atomic_work_item_fence(__cl_mem_fence_flags, __memory_order,
                                                    __memory_scope) {
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");
}
