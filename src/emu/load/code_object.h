// A linked code object, laid out and relocated as the HSA loader would leave it.
#ifndef GFXC_EMU_LOAD_CODE_OBJECT_H
#define GFXC_EMU_LOAD_CODE_OBJECT_H

#include "gfxc/emulator.h"
#include "isa/processor.h"

// Where kernels see an image that the emulator loads: the first slot of the address space in
// memory.c.
#define IMAGE_ADDRESS (UINT64_C(1) << 36)

enum { DESCRIPTOR_SIZE = 64 };

typedef struct ImageSegment {
    uint32_t start, end;
    bool writable, executable;
} ImageSegment;

typedef struct ImageSymbol {
    const char *name;
    uint32_t start;
} ImageSymbol;

typedef struct KernelParameter {
    String kind; // the metadata's .value_kind
    uint32_t offset, size, pointee_align;
} KernelParameter;

typedef struct LoadedKernel {
    const char *name;
    uint32_t descriptor; // its place in the image
    bool has_metadata;   // which the remaining fields come from
    uint32_t vgprs, scratch_size, max_workgroup_size;
    uint32_t required_block[3];   // zeros if any will do
    uint32_t required_cluster[3]; // likewise
    VECTOR(KernelParameter) parameters;
} LoadedKernel;

// .debug_line, .debug_line_str and .debug_str; empty where absent.
typedef struct DebugSections {
    String lines, line_strings, strings;
} DebugSections;

typedef struct LoadedCode {
    Target target;
    bool is_attached; // the image is a host's
    uint64_t address; // of the image, as kernels see it
    uint8_t *image;
    uint32_t image_size;
    VECTOR(ImageSegment) segments;
    VECTOR(ImageSymbol) functions;
    VECTOR(LoadedKernel) kernels;
    VECTOR(String) printf_formats;
    DebugSections debug;
} LoadedCode;

// These report what is wrong through the arena's Diag. `image` is null, or where a host has loaded
// the file.
LoadedCode *emu_load_code(Arena *arena, const uint8_t *file, size_t size, const GfxcMemory *image);
// An image with no file is all code, and names no kernels.
LoadedCode *emu_bare_code(Arena *arena, const char *cpu, const GfxcMemory *image);
void emu_read_metadata(Arena *arena, LoadedCode *code, const uint8_t *note, size_t size);

// The segment that holds all of these bytes, or null.
const ImageSegment *emu_segment_at(const LoadedCode *code, uint64_t start, uint64_t size);
const LoadedKernel *emu_kernel_at(const LoadedCode *code, uint64_t descriptor_address);
const ImageSymbol *emu_function_at(const LoadedCode *code, uint64_t offset);
// Appends such as " in scale.cl:12:3", if the address has a line.
void emu_print_source_line(Buffer *out, const DebugSections *sections, uint64_t address);

#endif
