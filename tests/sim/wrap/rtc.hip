// Compiles as it runs, with hipRTC.
#include "../programs/check.h"

#include <hip/hiprtc.h>
#include <string>
#include <vector>

// Prints the log if it fails.
hiprtcProgram compile(const char *source, std::vector<const char *> names,
                      std::vector<const char *> options) {
    hiprtcProgram program;
    EXPECT(hiprtcCreateProgram(&program, source, "kernels.hip", 0, nullptr, nullptr), 0);
    for (const char *name : names)
        EXPECT(hiprtcAddNameExpression(program, name), 0);
    if (hiprtcCompileProgram(program, options.size(), options.data()) == HIPRTC_SUCCESS)
        return program;
    size_t size;
    hiprtcGetProgramLogSize(program, &size);
    std::string log(size, 0);
    hiprtcGetProgramLog(program, log.data());
    printf("log: %s", log.c_str());
    exit(1);
}

hipModule_t load(hiprtcProgram program) {
    size_t size;
    hiprtcGetCodeSize(program, &size);
    std::string &code = *new std::string(size, 0);
    hiprtcGetCode(program, code.data());
    hipModule_t module;
    OK(hipModuleLoadData(&module, code.data()));
    return module;
}

// The kernel's argument is a buffer of zeros. Returns its first word afterwards.
int launch(hipModule_t module, const char *name) {
    hipFunction_t kernel;
    OK(hipModuleGetFunction(&kernel, module, name));
    int *buffer = allocate<int>(1024);
    void *arguments[] = {&buffer};
    OK(hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    return fetch(buffer);
}

void name_expressions() {
    const char *source = "namespace n { __device__ int factor = 2; }"
                         "template <int N> __global__ void scale(int *x) {"
                         "    *x = N * n::factor + (int)sqrtf(*x + 16);"
                         "}";
    hiprtcProgram program = compile(source, {"scale<7>", "&n::factor"}, {});
    const char *kernel, *variable;
    EXPECT(hiprtcGetLoweredName(program, "scale<7>", &kernel), 0);
    EXPECT(hiprtcGetLoweredName(program, "&n::factor", &variable), 0);
    hipModule_t module = load(program);
    hipDeviceptr_t factor;
    size_t size;
    OK(hipModuleGetGlobal(&factor, &size, module, variable));
    OK(hipMemsetD32(factor, 6, 1));
    EXPECT(launch(module, kernel), 46);
}

void obsolete_flags() {
    const char *source = "extern \"C\" __global__ void k(int *x) { *x = N; }";
    hiprtcProgram program = compile(source, {}, {"-flegacy-pass-manager", "-nocudalib", "-DN=9"});
    EXPECT(launch(load(program), "k"), 9);
}

// gfxc allows a vector half as many lanes.
void wide_vector() {
    const char *source = "typedef char Wide __attribute__((vector_size(2048), aligned(16)));"
                         "extern \"C\" __global__ void k(Wide *x) { x[1] = x[0]; *(int *)x = 5; }";
    EXPECT(launch(load(compile(source, {}, {})), "k"), 5);
}

void syntax_error() { compile("oops;", {}, {}); }

int main(int, char **argv) {
    return run_cases(argv + 1, {CASE(name_expressions), CASE(obsolete_flags), CASE(wide_vector),
                                CASE(syntax_error)});
}
