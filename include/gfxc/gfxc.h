// gfxc: compiles LLVM IR to AMD GPU code objects.
//
//     const char *flags[] = {"-mcpu=gfx1100", "-filetype=hsaco"};
//     GfxcOptions *options = gfxc_options_create();
//     if (gfxc_options_parse(options, 2, flags) != GFXC_OK)
//         puts(gfxc_options_error(options));
//     GfxcResult *result;
//     if (gfxc_compile(options, "saxpy.ll", ir, ir_size, &result) == GFXC_OK) {
//         size_t size;
//         const void *code = gfxc_result_output(result, &size);
//         ...
//         gfxc_result_destroy(result);
//     }
//     gfxc_options_destroy(options);
//
// The library has no global state, opens no file, prints nothing, and never exits or aborts. Many
// threads may compile at once, with the same options too, as long as none changes them meanwhile.
// It makes threads of its own only with the option "j", and they end before gfxc_compile returns.
//
// Later releases only add: options by name, values to enumerations, and fields at the end of the
// structures, which the library alone allocates.
#ifndef GFXC_GFXC_H
#define GFXC_GFXC_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GFXC_API __attribute__((visibility("default")))

typedef enum GfxcStatus {
    GFXC_OK = 0,
    GFXC_ERROR_INPUT = 1,  // the input is wrong or unsupported, or memory ran out
    GFXC_ERROR_OPTIONS = 2 // an option or its value is unknown
} GfxcStatus;

#define GFXC_VERSION "0.1.0"

// The GFXC_VERSION of the library that is running.
GFXC_API const char *gfxc_version(void);

// The processors that "mcpu" takes, from index 0. Null past the last.
GFXC_API const char *gfxc_cpu_name(unsigned index);

// The features that "mattr" knows, from index 0. A name that ends in * stands for a family. Null
// past the last.
GFXC_API const char *gfxc_feature_name(unsigned index);

// The intrinsics that some processor has, from index 0, after "llvm." and without their types. A
// name that ends in * stands for a family. Null past the last.
GFXC_API const char *gfxc_intrinsic_name(unsigned index);

// Options

typedef struct GfxcOptions GfxcOptions;

// The defaults: assembly, -O2, and the triple and processor that the input names. Null if memory
// ran out.
GFXC_API GfxcOptions *gfxc_options_create(void);
GFXC_API void gfxc_options_destroy(GfxcOptions *options);

// Sets one option by the name of its flag, without dashes: ("mcpu", "gfx942"), ("O", "3"). The
// value is copied. It is null for a flag that needs none, such as "verify-machineinstrs".
GFXC_API GfxcStatus gfxc_options_set(GfxcOptions *options, const char *name, const char *value);

// Sets options from flags as the command takes them: "-mcpu=gfx942", or "--mcpu" and "gfx942".
// File names, -o, --report, --help and the like belong to the command, and are errors here.
GFXC_API GfxcStatus gfxc_options_parse(GfxcOptions *options, size_t count,
                                       const char *const *flags);

// The same for just the first flag. `*used` is the number of words that it took: 1 or 2.
GFXC_API GfxcStatus gfxc_options_parse_one(GfxcOptions *options, size_t count,
                                           const char *const *flags, size_t *used);

// What --link does: adds a library, of bitcode or text, from which each compilation takes the
// functions and variables that it needs. A name means its first definition: the input's, or that of
// the earliest library. Linking turns "optimize" on. `name` is for diagnostics, and may be null.
// The bytes are NOT copied, and must last as long as the options are used.
GFXC_API GfxcStatus gfxc_options_add_library(GfxcOptions *options, const char *name,
                                             const void *data, size_t size);

// Why the last of these four calls failed. Good until the next.
GFXC_API const char *gfxc_options_error(const GfxcOptions *options);

// Contexts

// Keeps up to 256 MB that compilations have freed, for later ones, which then take
// less time. Also keeps the first 32 MB of bitcode libraries open, each with a copy of its bytes.
// Any number of threads may compile with one context at once.
typedef struct GfxcContext GfxcContext;

GFXC_API GfxcContext *gfxc_context_create(void); // null if memory ran out
// No compilation may be using it, but results may outlast it. Takes null too.
GFXC_API void gfxc_context_destroy(GfxcContext *context);
// One that lasts as long as the process, and must not be destroyed.
GFXC_API GfxcContext *gfxc_process_context(void);
// It must last as long as the options are used. Null, the default, keeps nothing.
GFXC_API void gfxc_options_set_context(GfxcOptions *options, GfxcContext *context);

// Diagnostics

typedef enum GfxcSeverity {
    GFXC_SEVERITY_ERROR,
    GFXC_SEVERITY_LOG, // what -print-after-all, -time-passes and the like write
    GFXC_SEVERITY_WARNING
} GfxcSeverity;

// Good until the handler returns. A handler should pass over a severity that it doesn't know.
typedef struct GfxcDiagnostic {
    GfxcSeverity severity;
    const char *file;      // the name of the input, or of a library
    uint32_t line, column; // from 1, the column in bytes; 0 in bitcode, or for no one place
    const char *message;
    // Ready to show, with a last newline: `file:line:column: error: message`, the source line and
    // a caret.
    const char *rendered;
} GfxcDiagnostic;

typedef void GfxcDiagnosticHandler(void *context, const GfxcDiagnostic *diagnostic);

// The handler runs on the thread that called gfxc_compile. With none, diagnostics are dropped.
GFXC_API void gfxc_options_set_handler(GfxcOptions *options, GfxcDiagnosticHandler *handler,
                                       void *context);

// Compiling

typedef struct GfxcResult GfxcResult;

// Compiles `size` bytes of IR: bitcode, or text, which needs no terminator. `name` is for
// diagnostics, and may be null. On failure the handler gets one error, and `*result` is null.
GFXC_API GfxcStatus gfxc_compile(const GfxcOptions *options, const char *name, const void *input,
                                 size_t size, GfxcResult **result);

// Assembles `size` bytes of text, as llvm-mc does. "filetype" is obj, hsaco or null. The processor
// is that of "mcpu", or else of the text's .amdgcn_target. It fails as gfxc_compile does.
GFXC_API GfxcStatus gfxc_assemble(const GfxcOptions *options, const char *name, const void *text,
                                  size_t size, GfxcResult **result);

typedef enum GfxcInputFlag {
    GFXC_INPUT_WHOLE_ARCHIVE = 1 << 0, // every member is linked, whether it is needed or not
    GFXC_INPUT_ASSEMBLY = 1 << 1       // the bytes are text for the assembler
} GfxcInputFlag;

// The caller allocates these, so they will never gain a field.
typedef struct GfxcInput {
    const char *name; // for diagnostics; may be null
    const void *data; // bitcode, IR as text, a relocatable object, or an archive of them
    size_t size;
    uint32_t flags; // GfxcInputFlag
} GfxcInput;

// Links as ld.lld -shared does. An archive gives the members that define a name which something
// needs, wherever it stands among the inputs. All the IR becomes one module, which is compiled as
// by gfxc_compile, and its code is linked with the objects. "filetype" must be hsaco or null,
// unless every input is IR. It fails as gfxc_compile does. The result describes only the kernels
// that were compiled.
GFXC_API GfxcStatus gfxc_link(const GfxcOptions *options, const GfxcInput *inputs, size_t count,
                              GfxcResult **result);

// Frees the output and the kernels with it. Takes null too.
GFXC_API void gfxc_result_destroy(GfxcResult *result);

// What "filetype" asked for. A zero byte follows it, which `*size` doesn't count.
GFXC_API const void *gfxc_result_output(const GfxcResult *result, size_t *size);

// With the option "keep-assembly": the assembly of the compiled code, from the same compilation
// as the output. A zero byte follows it. Null without the option, or if no IR was compiled.
GFXC_API const char *gfxc_result_assembly(const GfxcResult *result, size_t *size);

// What keeps a SIMD from holding more of a kernel's waves.
typedef enum GfxcLimit {
    GFXC_LIMIT_VGPRS = 1 << 0, // with the AGPRs
    GFXC_LIMIT_SGPRS = 1 << 1,
    GFXC_LIMIT_LDS = 1 << 2,
    GFXC_LIMIT_WORKGROUP = 1 << 3, // only whole workgroups fit, and only so many
    GFXC_LIMIT_ATTRIBUTE = 1 << 4  // "amdgpu-waves-per-eu"
} GfxcLimit;

// What a kernel needs, with all that it may call.
typedef struct GfxcKernel {
    const char *name;
    uint32_t sgprs, vgprs, agprs;
    uint32_t sgpr_spills, vgpr_spills; // in the kernel's own body
    uint32_t lds_size;                 // bytes a workgroup, without dynamic LDS
    uint32_t scratch_size;             // bytes a work-item
    uint32_t uses_dynamic_stack;       // 1 if scratch_size is only a least size
    uint32_t kernarg_size;             // with the hidden arguments
    uint32_t wave_size;
    uint32_t max_workgroup_size;
    uint32_t occupancy; // the waves that one SIMD can hold
    uint32_t code_size; // in bytes, of its own body

    uint32_t max_occupancy;    // the processor's
    uint32_t occupancy_limits; // each GfxcLimit that allows no more; 0 at max_occupancy
    // The instructions of its own body, each in one count. A VOPD pair is one instruction.
    uint32_t valu_count, matrix_count, salu_count;
    uint32_t vmem_count, smem_count, lds_count;
    uint32_t branch_count; // with calls and the program's end
    uint32_t wait_count;   // with no-ops and hints
} GfxcKernel;

// In the module's order, from index 0. Null past the last.
GFXC_API const GfxcKernel *gfxc_result_kernel(const GfxcResult *result, size_t index);

// Listings, which the option "listing" asks for. The command makes --explain's page of them.

// An instruction, which is indented, or a label.
typedef struct GfxcRow {
    const char *text;
    uint32_t origin;              // in one listing, links IR to the code made of it; or 0
    uint32_t file, line;          // from !dbg; zeros if it has no line
    uint32_t sgprs, vgprs, agprs; // live before a machine instruction
} GfxcRow;

typedef struct GfxcListing {
    const char *name;              // of a kernel or another function
    uint32_t ir_count, code_count; // of its rows, of which the IR's come first
} GfxcListing;

// In the module's order, from index 0. Null past the last. All last as long as the result.
GFXC_API const GfxcListing *gfxc_result_listing(const GfxcResult *result, size_t index);
GFXC_API const GfxcRow *gfxc_listing_row(const GfxcListing *listing, size_t index);
// The path of a row's file, or null if there is no such file.
GFXC_API const char *gfxc_result_source_file(const GfxcResult *result, uint32_t file);

#ifdef __cplusplus
}
#endif

#endif
