// What is known of a module before any function is compiled: which symbols it keeps, who calls
// whom, where LDS variables and kernel arguments lie, and what each function's attributes ask for.
// Afterwards only a kernel's own LDS and inputs may grow, so functions can be compiled in any
// order.
#ifndef GFXC_LOWER_PLAN_PLAN_H
#define GFXC_LOWER_PLAN_PLAN_H

#include "ir/ir.h"
#include "isa/subarch.h"

// What the hardware gives a kernel, and a kernel hands on to the functions that it calls.
typedef enum PlanInput {
    NEEDS_DISPATCH_PTR = 1 << 0,
    NEEDS_QUEUE_PTR = 1 << 1,
    NEEDS_IMPLICITARG_PTR = 1 << 2,
    NEEDS_DISPATCH_ID = 1 << 3,
    NEEDS_WORKGROUP_ID_X = 1 << 4,
    NEEDS_WORKGROUP_ID_Y = 1 << 5,
    NEEDS_WORKGROUP_ID_Z = 1 << 6,
    NEEDS_WORKITEM_ID_X = 1 << 7,
    NEEDS_WORKITEM_ID_Y = 1 << 8,
    NEEDS_WORKITEM_ID_Z = 1 << 9,
    NEEDS_LDS_KERNEL_ID = 1 << 10,
    NEEDS_AGPRS = 1 << 11, // reserved for a function of another object
    NEEDS_ALL_INPUTS = (1 << 12) - 1
} PlanInput;

// As the hardware's mode register has them.
enum { DENORMALS_FLUSH = 0, DENORMALS_KEEP_IN = 1, DENORMALS_KEEP_OUT = 2, DENORMALS_KEEP = 3 };

enum { PLAN_LARGEST_WORKGROUP = 1024 };

// A set of hidden arguments has a bit for each slot of this many bytes.
enum { PLAN_HIDDEN_SLOT_SIZE = 8 };
#define PLAN_ALL_HIDDEN_SLOTS UINT32_MAX

typedef enum PlanSystem { SYSTEM_AMDHSA, SYSTEM_AMDPAL, SYSTEM_MESA, SYSTEM_NONE } PlanSystem;

typedef struct PlanOptions {
    String cpu, features; // either may be empty
    Subarch subarch;      // of the triple
    FeatureSet requested; // by flags that turn a pass off
    uint8_t system;       // PlanSystem
    uint8_t version;      // of the code object
    uint32_t dynamic_lds; // the bytes that launches are expected to add
    bool is_linked;       // the output is a whole code object, which no other object can join
    bool infers_inputs;   // a kernel has only the hidden arguments that it may read
    // For functions with no attribute of their own: "ieee", "preserve-sign" and so on, or empty.
    String denormals, denormals_f32;
} PlanOptions;

typedef struct PlanArgument {
    uint32_t offset, size; // in the kernarg segment; a byref argument has its pointee's size
} PlanArgument;

typedef struct PlanLdsVariable {
    uint32_t symbol, address;
} PlanLdsVariable;

// Whether a function is for the chosen processor. One that is not may never be called.
typedef enum PlanFit {
    FIT_COMPATIBLE, // or else it is refused
    FIT_DOUBTFUL,   // it asks for instructions that the processor lacks, and may use them
    FIT_NEVER       // it asks for a wave size that the processor lacks
} PlanFit;

typedef struct PlanUnknownFeature {
    String feature;
    Location location;
} PlanUnknownFeature;

typedef struct FunctionPlan {
    IrFunction *function;
    Target target;
    uint8_t fit;   // PlanFit
    Diag *refusal; // for a doubtful function: where its compilation says why it became a trap
    bool is_kernel;
    bool is_entry;  // a kernel or a shader
    uint8_t system; // PlanSystem

    uint8_t denormals_f32, denormals_f16_f64; // DENORMALS_*
    bool dynamic_f32, dynamic_f16_f64;        // the caller's mode holds, whichever that is
    bool ieee, dx10_clamp;

    // For a function that isn't an entry, these suit every kernel that may call it.
    uint32_t max_workgroup_size;
    uint32_t max_workitem_id[3];
    uint32_t min_waves, max_waves; // on one SIMD; min_waves allows for the workgroup's size
    uint32_t max_vgprs, max_sgprs; // amdgpu-num-vgpr and amdgpu-num-sgpr, or 0

    // A kernel's arguments.
    PlanArgument *arguments;             // one for each parameter
    uint32_t hidden_offset, hidden_size; // the size is 0 if it has no hidden arguments
    uint32_t kernarg_size, kernarg_alignment;

    // PlanInputs that it, or anything that it may call, needs. A declaration has them too.
    uint32_t callee_inputs;
    uint32_t hidden_reads; // likewise, with infers_inputs: the slots that this module's code reads
    IndexVector callees;   // the symbols of the functions that it calls by name, each once
    bool calls_indirectly;
    // It, or something that it may call, may be foreign code, which is that of another object: a
    // declaration, a definition that the linker can replace, or the target of a pointer.
    bool calls_unknown;
    bool meets_foreign_code; // foreign code may call it, or run in the same kernel
    bool is_recursive;       // it is on a cycle of calls
    bool address_taken;
    bool has_alias;
    uint32_t component; // functions on one cycle of calls share it, and are adjacent in the order

    uint32_t lds_size;    // a kernel's static LDS; its dynamic LDS starts here
    uint32_t dynamic_lds; // as PlanOptions has it
    bool uses_dynamic_lds;
    uint8_t named_barriers;      // the highest number that a kernel can reach
    VECTOR(PlanLdsVariable) lds; // all that a kernel can reach, by symbol
    uint32_t lds_kernel_id;      // a kernel's row in the table of LDS addresses
} FunctionPlan;

#define NO_LDS_ADDRESS UINT32_MAX
#define NO_LDS_COLUMN UINT32_MAX

typedef struct SymbolPlan {
    bool emitted; // defined, and visible outside or used by something that is; never set for LDS
    bool used;    // visible outside, or named by something that is kept
    bool via_got; // otherwise its address is relative to the pc
    uint32_t lds_address;   // if it has one address in the whole module, or NO_LDS_ADDRESS
    uint32_t lds_column;    // where called functions find it in the table, or NO_LDS_COLUMN
    uint32_t call_target;   // the symbol that a call of this one names
    IndexVector uses;       // the symbols that its body or initialiser names, each once
    FunctionPlan *function; // of a function, or an alias of one, that is emitted or used
} SymbolPlan;

// Constructs that few modules have. A pass that lowers one runs only if the module has it.
typedef enum PlanConstruct {
    HAS_FAT_POINTERS = 1 << 0,
    HAS_MACHINE_STATE = 1 << 1,
    HAS_DYNAMIC_STACK = 1 << 2,
    HAS_WAVE_REDUCTIONS = 1 << 3,
    HAS_DEFERRED_REFUSALS = 1 << 4,
    HAS_LIFETIMES = 1 << 5,
    HAS_POWERS = 1 << 6,
    HAS_WIDE_INTEGERS = 1 << 7,
    HAS_LOADS_TO_LDS = 1 << 8,
    HAS_BARRIERS = 1 << 9,
    HAS_ATOMICS = 1 << 10,
    HAS_LONG_DIVISIONS = 1 << 11,
    HAS_REMAINDERS = 1 << 12,
    HAS_MEMORY_INTRINSICS = 1 << 13
} PlanConstruct;

typedef struct ModulePlan {
    IrModule *module;
    Target target;  // of the code object as a whole
    uint8_t system; // PlanSystem
    bool is_linked, infers_inputs;
    uint8_t version;     // of the code object
    uint16_t constructs; // PlanConstruct
    SymbolPlan *symbols;
    IndexVector address_taken; // the symbols of the functions that a pointer may lead to
    IndexVector order;         // the symbols of the functions to emit, callees before their callers
    bool has_lds_kernel_ids;   // then every call hands on its kernel's
    uint32_t lds_table, lds_columns; // the table's symbol, and the dwords in each of its rows
    VECTOR(PlanUnknownFeature) unknown_features; // each once
} ModulePlan;

// Lives in the module's arena.
ModulePlan *plan_module(IrModule *module, const PlanOptions *options);

// The processor with the flags' features alone.
Target plan_target_of_flags(Diag *diag, const Processor *processor, const PlanOptions *options);
// Whether it asks for features that the processor lacks. Needs no plan.
bool plan_may_be_incompatible(const IrFunction *function, const PlanOptions *options);

static inline FunctionPlan *plan_of(const ModulePlan *plan, const IrFunction *function) {
    return plan->symbols[function->symbol].function;
}

// The function at a position in the plan's order.
static inline FunctionPlan *plan_in_order(const ModulePlan *plan, uint32_t position) {
    return plan->symbols[plan->order.items[position]].function;
}

// Whether it finds its work-item's ids in v0, v1 and v2.
static inline bool plan_has_separate_ids(const FunctionPlan *plan) {
    return plan->is_kernel && !target_has(&plan->target, FEATURE_PACKED_WORKITEM_ID);
}

// The address of an LDS variable that the function uses, or NO_LDS_ADDRESS if the table has it.
uint32_t plan_lds_address(const ModulePlan *plan, const FunctionPlan *function, uint32_t symbol);
// The PlanInputs that a call's or a declaration's "amdgpu-no-*" attributes don't rule out.
uint32_t plan_inputs_allowed(IrAttributes attributes);
// What a call through a pointer hands on.
uint32_t plan_indirect_inputs(const ModulePlan *plan, IrAttributes call);
// The VGPRs, and as many AGPRs, that foreign code may use together. If it uses no AGPRs and both
// kinds share a file, it may have twice the VGPRs.
uint32_t plan_foreign_registers(const Target *target);
// Whether a kernel may run foreign code that uses AGPRs.
static inline bool plan_reserves_agprs(const FunctionPlan *kernel) {
    return kernel->callee_inputs & plan_inputs_allowed(kernel->function->attributes) & NEEDS_AGPRS;
}
// The function or variable that an alias names; any other symbol is itself.
uint32_t plan_resolve_alias(const IrModule *module, uint32_t symbol);
// Reads an attribute's list of at most `most` numbers. Returns how many, or 0 if it is malformed.
unsigned plan_parse_numbers(String text, uint32_t *numbers, unsigned most);
// Reads a denormal mode such as "preserve-sign,ieee". Returns whether it is one.
bool plan_parse_denormals(String text, uint8_t *mode, bool *dynamic);
IrDenormals plan_f32_denormals(const IrFunction *function, const PlanOptions *options);

// The most waves that a SIMD can hold of a function, whatever its registers.
unsigned plan_useful_waves(const FunctionPlan *plan);
// min_waves, unless the kernel's own LDS rules out so many.
unsigned plan_least_waves(const FunctionPlan *plan);

#endif
