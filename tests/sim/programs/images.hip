// Textures of each kind, over arrays that the runtime fills with kernels of its own.
#include "check.h"

#include <vector>

enum { WIDTH = 37, HEIGHT = 5, DEPTH = 3 };

// The pixel at x, y, z is x + 100 y + 10000 z.
std::vector<float> pixels() {
    std::vector<float> values;
    for (int z = 0; z < DEPTH; z++)
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                values.push_back(x + 100 * y + 10000 * z);
    return values;
}

hipTextureObject_t texture_of(hipResourceDesc resource, hipTextureFilterMode filter) {
    hipTextureDesc sampling = {};
    for (auto &mode : sampling.addressMode)
        mode = hipAddressModeClamp;
    sampling.filterMode = filter;
    hipTextureObject_t texture;
    OK(hipCreateTextureObject(&texture, &resource, &sampling, nullptr));
    return texture;
}

// A size of 0 is an axis that it lacks.
hipTextureObject_t array_texture(size_t height, size_t depth, unsigned flags) {
    hipResourceDesc resource = {hipResourceTypeArray};
    hipChannelFormatDesc format = hipCreateChannelDesc<float>();
    OK(hipMalloc3DArray(&resource.res.array.array, &format, {WIDTH, height, depth}, flags));
    std::vector<float> values = pixels(), back(values.size());
    hipMemcpy3DParms copy = {};
    copy.srcPtr = {values.data(), WIDTH * sizeof(float), WIDTH, HEIGHT};
    copy.dstArray = resource.res.array.array;
    copy.extent = {WIDTH, height ? height : 1, depth ? depth : 1};
    copy.kind = hipMemcpyHostToDevice;
    OK(hipMemcpy3D(&copy));
    return texture_of(resource, hipFilterModeLinear);
}

template <class Read> __global__ void evaluate(Read read, float *out) { *out = read(); }

template <class Read> float on_gpu(Read read) {
    float *out = allocate<float>(1);
    evaluate<<<1, 1>>>(read, out);
    return fetch(out);
}

#define SAMPLE(call) on_gpu([=] __device__() -> float { return call; })

void arrays() {
    hipTextureObject_t line = array_texture(0, 0, 0), plane = array_texture(HEIGHT, 0, 0);
    hipTextureObject_t volume = array_texture(HEIGHT, DEPTH, 0);
    hipTextureObject_t layers = array_texture(HEIGHT, DEPTH, hipArrayLayered);
    EXPECT(SAMPLE(tex1D<float>(line, 7.75f)), 7.25);
    EXPECT(SAMPLE(tex2D<float>(plane, 30.5f, 3)), 280);
    EXPECT(SAMPLE(tex2D<float>(plane, 99, -1)), 36);
    EXPECT(SAMPLE(tex3D<float>(volume, 4, 1.5f, 2)), 15103.5);
    EXPECT(SAMPLE(tex2DLayered<float>(layers, 4.5f, 4.5f, 2)), 20404);
}

void linear_memory() {
    hipResourceDesc pitched = {hipResourceTypePitch2D}, flat = {hipResourceTypeLinear};
    auto &plane = pitched.res.pitch2D;
    plane = {nullptr, hipCreateChannelDesc<float>(), WIDTH, HEIGHT};
    OK(hipMallocPitch(&plane.devPtr, &plane.pitchInBytes, WIDTH * sizeof(float), HEIGHT));
    OK(hipMemcpy2D(plane.devPtr, plane.pitchInBytes, pixels().data(), WIDTH * sizeof(float),
                   WIDTH * sizeof(float), HEIGHT, hipMemcpyHostToDevice));
    flat.res.linear = {plane.devPtr, plane.desc, WIDTH * sizeof(float)};
    hipTextureObject_t rows = texture_of(pitched, hipFilterModePoint);
    hipTextureObject_t buffer = texture_of(flat, hipFilterModePoint);
    EXPECT(SAMPLE(tex2D<float>(rows, 36.5f, 4.5f)), 436);
    EXPECT(SAMPLE(tex1Dfetch<float>(buffer, 21)), 21);
}

__global__ void paint(hipSurfaceObject_t surface) {
    surf2Dwrite(make_float2(threadIdx.x, blockIdx.x), surface, 8 * threadIdx.x, blockIdx.x);
}

// The headers of HIP 5.2 give it C++'s linkage by mistake.
hipError_t create_surface(hipSurfaceObject_t *, const hipResourceDesc *) __asm__("hipCreateSurfaceObject");

void surfaces() {
    hipResourceDesc resource = {hipResourceTypeArray};
    hipChannelFormatDesc format = hipCreateChannelDesc<float2>();
    OK(hipMallocArray(&resource.res.array.array, &format, WIDTH, HEIGHT, hipArraySurfaceLoadStore));
    hipSurfaceObject_t surface;
    OK(create_surface(&surface, &resource));
    paint<<<HEIGHT, WIDTH>>>(surface);
    float2 painted[HEIGHT][WIDTH];
    OK(hipMemcpy2DFromArray(painted, sizeof *painted, resource.res.array.array, 0, 0,
                            sizeof *painted, HEIGHT, hipMemcpyDeviceToHost));
    EXPECT(painted[2][33].x * 10 + painted[2][33].y, 332);
}

int main(int, char **names) {
    return run_cases(names + 1, {CASE(arrays), CASE(linear_memory), CASE(surfaces)});
}
