// A module's code and data, and the three ways to write them: as assembly, as a relocatable ELF,
// and as a linked code object. The driver describes the symbols, adds each function, and writes.
#ifndef GFXC_OBJECT_OBJECT_H
#define GFXC_OBJECT_OBJECT_H

#include "base/lines.h"
#include "mir/mir.h"

typedef enum ObjectFormat {
    OBJECT_ASSEMBLY,
    OBJECT_RELOCATABLE,
    OBJECT_LINKED,
    OBJECT_NOTHING
} ObjectFormat;

// The ELF header's OS ABI. Only HSA has kernel descriptors and metadata.
typedef enum ObjectSystem {
    OBJECT_SYSTEM_NONE = 0,
    OBJECT_SYSTEM_HSA = 64,
    OBJECT_SYSTEM_PAL = 65,
    OBJECT_SYSTEM_MESA = 66
} ObjectSystem;

// R_AMDGPU_*
typedef enum ObjectRelocationType {
    RELOCATE_ABS32_LO = 1,
    RELOCATE_ABS32_HI = 2,
    RELOCATE_ABS64 = 3,
    RELOCATE_REL32 = 4,
    RELOCATE_REL64 = 5,
    RELOCATE_ABS32 = 6,
    RELOCATE_GOTPCREL = 7,
    RELOCATE_GOTPCREL32_LO = 8,
    RELOCATE_GOTPCREL32_HI = 9,
    RELOCATE_REL32_LO = 10,
    RELOCATE_REL32_HI = 11,
    RELOCATE_RELATIVE64 = 13,
    RELOCATE_REL16 = 14 // a branch's distance
} ObjectRelocationType;

// The bytes that it changes, or 0 if no relocatable object may have it.
static inline unsigned object_relocation_size(uint32_t type) {
    if (type == RELOCATE_ABS64 || type == RELOCATE_REL64)
        return 8;
    if (type == RELOCATE_REL16)
        return 2;
    return type && type <= RELOCATE_REL32_HI ? 4 : 0;
}

// Each of these two fields of the ELF header's flags is a TargetSetting.
enum { ELF_FLAGS_XNACK_SHIFT = 8, ELF_FLAGS_SRAMECC_SHIFT = 10 };

typedef struct ObjectRelocation {
    uint64_t offset; // from the start of the symbol that holds it
    int64_t addend;
    uint32_t symbol;
    uint32_t type; // ObjectRelocationType
} ObjectRelocation;

// A kernel's argument, in the words of the metadata. What is empty or null is left out.
typedef struct ObjectArgument {
    String name, type_name;
    const char *value_kind, *address_space, *access, *actual_access;
    uint32_t offset, size, pointee_alignment;
    bool is_const, is_restrict, is_volatile, is_pipe;
} ObjectArgument;

// The hidden arguments that only some kernels have.
typedef enum ObjectHidden {
    HIDDEN_PRINTF = 1 << 0,
    HIDDEN_HOSTCALL = 1 << 1,
    HIDDEN_MULTIGRID = 1 << 2,
    HIDDEN_HEAP = 1 << 3,
    HIDDEN_DEFAULT_QUEUE = 1 << 4,
    HIDDEN_COMPLETION = 1 << 5,
    HIDDEN_DYNAMIC_LDS = 1 << 6,
    HIDDEN_QUEUE = 1 << 7
} ObjectHidden;

typedef struct ObjectKernel {
    const Target *target;
    MirMode mode;
    uint32_t inputs, user_sgprs, preload_dwords; // as in MirFunction
    MirResources resources;                      // with its callees'
    bool has_fixed_stack;                        // version 4 cannot mark a stack as dynamic
    uint32_t max_waves;                          // more than these must not fit on a SIMD

    VECTOR(ObjectArgument) arguments;
    uint32_t hidden_offset, hidden_size;
    uint32_t hidden; // ObjectHidden
    uint32_t kernarg_size, kernarg_alignment;

    uint32_t max_workgroup_size;
    uint32_t required_size[3], size_hint[3], max_workgroups[3]; // zeros if not given
    uint32_t cluster_size[3]; // in workgroups; zeros unless it is fixed
    uint32_t named_barriers;
    String vector_type_hint;
    String runtime_handle; // the variable through which other kernels enqueue it
    const char *kind;      // "init", "fini" or null
    bool uniform_workgroups;
} ObjectKernel;

typedef enum ObjectSymbolKind {
    OBJECT_ABSENT, // it keeps its number, and is not written
    OBJECT_UNDEFINED,
    OBJECT_FUNCTION,
    OBJECT_DATA,
    OBJECT_DESCRIPTOR,
    OBJECT_ALIAS,
    OBJECT_DEBUG, // all of a section that is not loaded
    // A module of whole sections has these in place of the five above.
    OBJECT_SECTION,
    OBJECT_LABEL, // at `alias_offset` in the section `aliasee`
    OBJECT_VALUE  // in no section: `alias_offset` is a number, or a common symbol's alignment
} ObjectSymbolKind;

// What ELF says of a whole section, a label or a value.
typedef struct ObjectElf {
    uint32_t type; // SHT_* or STT_*
    uint32_t flags, entry_size;
    uint32_t group;           // the symbol that names a section's COMDAT group, plus one
    uint16_t special_section; // a value's SHN_*
} ObjectElf;

typedef enum ObjectBinding {
    BINDING_LOCAL,
    BINDING_GLOBAL,
    BINDING_WEAK,
    BINDING_PRIVATE // local, and in assembly a temporary label
} ObjectBinding;

typedef enum ObjectVisibility {
    OBJECT_DEFAULT = 0,
    OBJECT_HIDDEN = 2,
    OBJECT_PROTECTED = 3
} ObjectVisibility;

#define ENCODED_S_NOP UINT32_C(0xbf800000)

typedef enum ObjectLineFlag {
    LINE_IS_NO_STATEMENT = 1 << 0,
    LINE_STARTS_BLOCK = 1 << 1,
    LINE_ENDS_PROLOGUE = 1 << 2,
    LINE_STARTS_EPILOGUE = 1 << 3
} ObjectLineFlag;

// It holds from its offset in a function until the next one's.
typedef struct ObjectLine {
    uint32_t offset;
    SourceLine line;
    uint32_t flags; // ObjectLineFlag
} ObjectLine;

typedef struct ObjectSymbol {
    String name;
    String section_name; // empty for the usual one
    Location location;
    uint8_t kind;       // ObjectSymbolKind
    uint8_t binding;    // ObjectBinding
    uint8_t visibility; // ObjectVisibility
    bool is_constant;
    uint32_t alignment;
    uint32_t aliasee; // which is no alias
    uint64_t alias_offset;
    uint64_t size;
    const void *bytes;                    // null for zeros
    VECTOR(ObjectRelocation) relocations; // in order
    String assembly;                      // of a function's body
    VECTOR(ObjectLine) lines;
    ObjectKernel *kernel;
    ObjectElf elf;

    // Where object_write puts it.
    uint32_t section;
    uint64_t offset;
} ObjectSymbol;

typedef struct ObjectModule {
    Arena *arena;
    const Target *target;
    uint8_t format; // ObjectFormat
    uint8_t system; // ObjectSystem
    unsigned version;
    bool allow_undefined;    // a linked code object leaves them to the loader
    bool has_whole_sections; // it was assembled, or read from objects, and not compiled
    bool keeps_assembly;     // its functions are printed, whatever the format
    bool verifies;           // every instruction as it is encoded
    uint32_t elf_flags;      // of a module of whole sections, which needs no target
    String triple;           // with all four parts
    VECTOR(ObjectSymbol) symbols;
    const SourceLines *lines; // or null
    const String *printf_formats;
    uint32_t printf_count;
    unsigned opencl_version[2]; // zeros if it is not OpenCL
    IsaShapes accepted[2];      // in waves of 32 and of 64
} ObjectModule;

static inline bool object_is_local(const ObjectSymbol *symbol) {
    return symbol->binding == BINDING_LOCAL || symbol->binding == BINDING_PRIVATE;
}

static inline bool object_names_descriptor(String name) {
    return name.length > 3 && memcmp(name.data + name.length - 3, ".kd", 3) == 0;
}

// Whether an instruction of final code is encoded. A VOPD pair's code is its first half's.
static inline bool object_has_code(const MirInst *inst) {
    return !mir_is_pseudo(inst) && inst->form != FORM_DUAL_Y && !mir_falls_into_epilogue(inst);
}

// Encodes final code as the body of a symbol. Nothing of the function is needed afterwards.
void object_add_function(ObjectModule *module, uint32_t index, MirFunction *function);
// An instruction of an encoded function, with no indent or newline; false if it has no code of its
// own. `operand` is room to work in.
bool object_print_inst(Buffer *out, Buffer *operand, const ObjectModule *module, uint32_t symbol,
                       const MirFunction *function, const MirBlock *block, uint32_t index);
void object_print_label(Buffer *out, uint32_t symbol, uint32_t block);
// Appends the file to an empty buffer.
void object_write(ObjectModule *module, Buffer *out);

// The bytes and relocations of DWARF's line table, for the symbols that have lines. With a `root`,
// which is file 0, it is of version 5.
ObjectSymbol object_line_table(const ObjectModule *module, const SourceFile *root);
// Pads it to `least_size`, and returns its size.
enum { LONGEST_LEB128 = 10 };
unsigned object_encode_leb128(uint8_t bytes[LONGEST_LEB128], uint64_t number, bool is_signed,
                              unsigned least_size);
// Appends the ELF note that holds metadata, which is MessagePack.
void object_write_note(Buffer *out, String metadata);
// The ELF header's flags for the module's target and system.
uint32_t object_elf_flags(const ObjectModule *module);

// The counts that the hardware must allocate: with AGPRs, and with vcc and the like.
uint32_t object_total_vgprs(const ObjectKernel *kernel);
uint32_t object_total_sgprs(const ObjectKernel *kernel);

#endif
