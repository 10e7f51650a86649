// The API as it was released. Add to this file when the API grows, and change nothing in it: what
// breaks this file breaks users' programs.
#include <gfxc/emulator.h>
#include <gfxc/gfxc.h>

#define FUNCTION(Result, name, ...) Result (*const released_##name)(__VA_ARGS__) = name
#define FIELD(Struct, name, offset, size)                                                          \
    _Static_assert(offsetof(Struct, name) == (offset) && sizeof(((Struct *)0)->name) == (size),    \
                   #Struct "." #name)
#define VALUE(name, value) _Static_assert((name) == (value), #name)

FUNCTION(const char *, gfxc_version, void);
FUNCTION(const char *, gfxc_cpu_name, unsigned);
FUNCTION(const char *, gfxc_intrinsic_name, unsigned);
FUNCTION(GfxcOptions *, gfxc_options_create, void);
FUNCTION(void, gfxc_options_destroy, GfxcOptions *);
FUNCTION(GfxcStatus, gfxc_options_set, GfxcOptions *, const char *, const char *);
FUNCTION(GfxcStatus, gfxc_options_parse, GfxcOptions *, size_t, const char *const *);
FUNCTION(GfxcStatus, gfxc_options_parse_one, GfxcOptions *, size_t, const char *const *, size_t *);
FUNCTION(GfxcStatus, gfxc_options_add_library, GfxcOptions *, const char *, const void *, size_t);
FUNCTION(const char *, gfxc_options_error, const GfxcOptions *);
FUNCTION(void, gfxc_options_set_handler, GfxcOptions *, void (*)(void *, const GfxcDiagnostic *),
         void *);
FUNCTION(GfxcStatus, gfxc_compile, const GfxcOptions *, const char *, const void *, size_t,
         GfxcResult **);
FUNCTION(void, gfxc_result_destroy, GfxcResult *);
FUNCTION(GfxcStatus, gfxc_assemble, const GfxcOptions *, const char *, const void *, size_t,
         GfxcResult **);
FUNCTION(GfxcStatus, gfxc_link, const GfxcOptions *, const GfxcInput *, size_t, GfxcResult **);
FUNCTION(const char *, gfxc_result_assembly, const GfxcResult *, size_t *);
FUNCTION(const char *, gfxc_feature_name, unsigned);
FUNCTION(GfxcContext *, gfxc_context_create, void);
FUNCTION(GfxcContext *, gfxc_process_context, void);
FUNCTION(void, gfxc_context_destroy, GfxcContext *);
FUNCTION(void, gfxc_options_set_context, GfxcOptions *, GfxcContext *);
FIELD(GfxcInput, name, 0, 8);
FIELD(GfxcInput, data, 8, 8);
FIELD(GfxcInput, size, 16, 8);
FIELD(GfxcInput, flags, 24, 4);
VALUE(sizeof(GfxcInput), 32);
VALUE(GFXC_INPUT_WHOLE_ARCHIVE, 1);
VALUE(GFXC_INPUT_ASSEMBLY, 2);
FUNCTION(const void *, gfxc_result_output, const GfxcResult *, size_t *);
FUNCTION(const GfxcKernel *, gfxc_result_kernel, const GfxcResult *, size_t);
FUNCTION(const GfxcListing *, gfxc_result_listing, const GfxcResult *, size_t);
FUNCTION(const GfxcRow *, gfxc_listing_row, const GfxcListing *, size_t);
FUNCTION(const char *, gfxc_result_source_file, const GfxcResult *, uint32_t);
FUNCTION(GfxcEmulator *, gfxc_emulator_create, void);
FUNCTION(void, gfxc_emulator_destroy, GfxcEmulator *);
FUNCTION(GfxcRunStatus, gfxc_emulator_load, GfxcEmulator *, const void *, size_t);
FUNCTION(GfxcRunStatus, gfxc_emulator_attach, GfxcEmulator *, const void *, size_t,
         const GfxcMemory *);
FUNCTION(GfxcRunStatus, gfxc_emulator_attach_bare, GfxcEmulator *, const char *,
         const GfxcMemory *);
FUNCTION(const char *, gfxc_emulator_kernel_at, const GfxcEmulator *, uint64_t);
FUNCTION(GfxcFaultKind, gfxc_emulator_fault_kind, const GfxcEmulator *);
FUNCTION(const char *, gfxc_emulator_kernel_name, const GfxcEmulator *, size_t);
FUNCTION(int, gfxc_emulator_kernel_usage, const GfxcEmulator *, size_t, GfxcKernelUsage *);
FUNCTION(GfxcRunStatus, gfxc_emulator_run, GfxcEmulator *, const GfxcLaunch *, GfxcRunStats *);
FUNCTION(const char *, gfxc_emulator_message, const GfxcEmulator *);
FUNCTION(const char *, gfxc_emulator_warning, const GfxcEmulator *);

VALUE(GFXC_OK, 0);
VALUE(GFXC_ERROR_INPUT, 1);
VALUE(GFXC_ERROR_OPTIONS, 2);
VALUE(GFXC_SEVERITY_ERROR, 0);
VALUE(GFXC_SEVERITY_LOG, 1);
VALUE(GFXC_LIMIT_VGPRS, 1);
VALUE(GFXC_LIMIT_SGPRS, 2);
VALUE(GFXC_LIMIT_LDS, 4);
VALUE(GFXC_LIMIT_WORKGROUP, 8);
VALUE(GFXC_LIMIT_ATTRIBUTE, 16);
VALUE(GFXC_RUN_OK, 0);
VALUE(GFXC_RUN_ERROR, 1);
VALUE(GFXC_RUN_FAULT, 3);
VALUE(GFXC_ARGUMENT_VALUE, 0);
VALUE(GFXC_ARGUMENT_BUFFER, 1);
VALUE(GFXC_ARGUMENT_CONST_BUFFER, 2);
VALUE(GFXC_ARGUMENT_LDS, 3);
VALUE(GFXC_ARGUMENT_NULL, 4);
VALUE(sizeof(GfxcArgument), 24);

FIELD(GfxcDiagnostic, severity, 0, 4);
FIELD(GfxcDiagnostic, file, 8, 8);
FIELD(GfxcDiagnostic, line, 16, 4);
FIELD(GfxcDiagnostic, column, 20, 4);
FIELD(GfxcDiagnostic, message, 24, 8);
FIELD(GfxcDiagnostic, rendered, 32, 8);

FIELD(GfxcKernel, name, 0, 8);
FIELD(GfxcKernel, sgprs, 8, 4);
FIELD(GfxcKernel, vgprs, 12, 4);
FIELD(GfxcKernel, agprs, 16, 4);
FIELD(GfxcKernel, sgpr_spills, 20, 4);
FIELD(GfxcKernel, vgpr_spills, 24, 4);
FIELD(GfxcKernel, lds_size, 28, 4);
FIELD(GfxcKernel, scratch_size, 32, 4);
FIELD(GfxcKernel, uses_dynamic_stack, 36, 4);
FIELD(GfxcKernel, kernarg_size, 40, 4);
FIELD(GfxcKernel, wave_size, 44, 4);
FIELD(GfxcKernel, max_workgroup_size, 48, 4);
FIELD(GfxcKernel, occupancy, 52, 4);
FIELD(GfxcKernel, code_size, 56, 4);
FIELD(GfxcKernel, max_occupancy, 60, 4);
FIELD(GfxcKernel, occupancy_limits, 64, 4);
FIELD(GfxcKernel, valu_count, 68, 4);
FIELD(GfxcKernel, matrix_count, 72, 4);
FIELD(GfxcKernel, salu_count, 76, 4);
FIELD(GfxcKernel, vmem_count, 80, 4);
FIELD(GfxcKernel, smem_count, 84, 4);
FIELD(GfxcKernel, lds_count, 88, 4);
FIELD(GfxcKernel, branch_count, 92, 4);
FIELD(GfxcKernel, wait_count, 96, 4);

FIELD(GfxcListing, name, 0, 8);
FIELD(GfxcListing, ir_count, 8, 4);
FIELD(GfxcListing, code_count, 12, 4);

FIELD(GfxcRow, text, 0, 8);
FIELD(GfxcRow, origin, 8, 4);
FIELD(GfxcRow, file, 12, 4);
FIELD(GfxcRow, line, 16, 4);
FIELD(GfxcRow, sgprs, 20, 4);
FIELD(GfxcRow, vgprs, 24, 4);
FIELD(GfxcRow, agprs, 28, 4);

FIELD(GfxcArgument, kind, 0, 4);
FIELD(GfxcArgument, data, 8, 8);
FIELD(GfxcArgument, size, 16, 8);

FIELD(GfxcLaunch, struct_size, 0, 8);
FIELD(GfxcLaunch, kernel, 8, 8);
FIELD(GfxcLaunch, dimensions, 16, 4);
FIELD(GfxcLaunch, grid, 20, 12);
FIELD(GfxcLaunch, block, 32, 12);
FIELD(GfxcLaunch, offset, 48, 24);
FIELD(GfxcLaunch, arguments, 72, 8);
FIELD(GfxcLaunch, argument_count, 80, 8);
FIELD(GfxcLaunch, dynamic_lds, 88, 4);
FIELD(GfxcLaunch, stack_size, 92, 4);
FIELD(GfxcLaunch, instruction_limit, 96, 8);
FIELD(GfxcLaunch, perturb_seed, 104, 8);
FIELD(GfxcLaunch, trace, 112, 8);
FIELD(GfxcLaunch, trace_context, 120, 8);
FIELD(GfxcLaunch, strict, 128, 8);

FIELD(GfxcRunStats, struct_size, 0, 8);
FIELD(GfxcRunStats, instructions, 8, 8);
FIELD(GfxcRunStats, cycles, 16, 8);
FIELD(GfxcRunStats, waves, 24, 8);
