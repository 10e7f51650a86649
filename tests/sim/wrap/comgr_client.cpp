// comgr_client SOURCE OPTIONS OUTPUT [one-step]: builds OpenCL with the actions that ROCm's OpenCL
// uses, and prints the assembly; or with one action. Unlike HIP, it links to comgr.
#include <amd_comgr/amd_comgr.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>

#define OK(call) ((call) ? (fprintf(stderr, "failed: %s\n", #call), exit(1)) : (void)0)

enum Action { COMPILE, LINK_BITCODE, TO_ASSEMBLY, TO_RELOCATABLE, LINK, IN_ONE_STEP };
const int numbers[2][6] = {{15, 4, 7, 6, 9, 17}, {12, 3, 5, 4, 7, 14}}; // in versions 2 and 3
amd_comgr_action_info_t info;

amd_comgr_data_set_t act(Action action, amd_comgr_data_set_t inputs) {
    size_t major, minor;
    amd_comgr_get_version(&major, &minor);
    amd_comgr_data_set_t outputs;
    OK(amd_comgr_create_data_set(&outputs));
    OK(amd_comgr_do_action((amd_comgr_action_kind_t)numbers[major - 2][action], info, inputs, outputs));
    return outputs;
}

std::string bytes(amd_comgr_data_set_t set, amd_comgr_data_kind_t kind) {
    amd_comgr_data_t data;
    size_t size;
    OK(amd_comgr_action_data_get_data(set, kind, 0, &data));
    OK(amd_comgr_get_data(data, &size, nullptr));
    std::string text(size, 0);
    OK(amd_comgr_get_data(data, &size, text.data()));
    return text;
}

int main(int, char **argv) {
    amd_comgr_data_t source;
    amd_comgr_data_set_t sources;
    OK(amd_comgr_create_data(AMD_COMGR_DATA_KIND_SOURCE, &source));
    OK(amd_comgr_set_data(source, strlen(argv[1]), argv[1]));
    OK(amd_comgr_set_data_name(source, "k.cl"));
    OK(amd_comgr_create_data_set(&sources));
    OK(amd_comgr_data_set_add(sources, source));
    OK(amd_comgr_create_action_info(&info));
    OK(amd_comgr_action_info_set_isa_name(info, "amdgcn-amd-amdhsa--gfx1100"));
    OK(amd_comgr_action_info_set_language(info, AMD_COMGR_LANGUAGE_OPENCL_1_2));
    if (strchr(argv[2], ' '))
        OK(amd_comgr_action_info_set_options(info, argv[2]));
    else
        OK(amd_comgr_action_info_set_option_list(info, (const char **)argv + 2, 1));
    if (argv[4]) {
        std::ofstream(argv[3]) << bytes(act(IN_ONE_STEP, sources), AMD_COMGR_DATA_KIND_EXECUTABLE);
        return 0;
    }
    amd_comgr_data_set_t bitcode = act(COMPILE, sources);

    const char *options[] = {"-O3", "-mllvm", "-amdgpu-internalize-symbols", "-emit-llvm"};
    OK(amd_comgr_action_info_set_option_list(info, nullptr, 0));
    bitcode = act(LINK_BITCODE, bitcode);
    OK(amd_comgr_action_info_set_option_list(info, options, 4));
    OK(bytes(act(TO_RELOCATABLE, bitcode), AMD_COMGR_DATA_KIND_RELOCATABLE).substr(0, 2) != "BC");
    OK(amd_comgr_action_info_set_option_list(info, options, 3));
    fputs(bytes(act(TO_ASSEMBLY, bitcode), AMD_COMGR_DATA_KIND_SOURCE).c_str(), stdout);
    amd_comgr_data_set_t object = act(TO_RELOCATABLE, bitcode);
    size_t count;
    OK(amd_comgr_action_info_get_option_list_count(info, &count) || count != 3);
    OK(amd_comgr_action_info_set_option_list(info, nullptr, 0));
    std::ofstream(argv[3]) << bytes(act(LINK, object), AMD_COMGR_DATA_KIND_EXECUTABLE);
}
