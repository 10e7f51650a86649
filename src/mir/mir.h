// Machine IR: the processor's instructions on virtual registers, and later on physical ones.
//
// Virtual registers are counted in dwords, called units. A tuple is a run of consecutive units, and
// an operand names any run within one tuple, so subregisters need no table and each dword has a
// lifetime of its own.
//
// Until registers are allocated the code is in SSA form: each unit is written once, and phis join
// values. Only the few UNIT_VARIABLE units are exempt.
//
// There are two control-flow graphs. Vector registers live along the lanes' edges, which are the
// source program's. Scalar registers live along the wave's edges, which are the branches.
#ifndef GFXC_MIR_MIR_H
#define GFXC_MIR_MIR_H

#include "base/bits.h"
#include "base/footprint.h"
#include "base/rule_log.h"
#include "isa/convention.h"

// Opcodes of machine IR's own. None is left when waits are inserted, but for the last group.
typedef enum MirPseudo {
    MIR_COPY = ISA_OPCODE_COUNT, // of registers of any banks, or of a constant
    MIR_PHI,                     // any operand, or none, for each of the block's lane predecessors
    MIR_REG_SEQUENCE,            // the sources, end to end
    MIR_IMPLICIT_DEF,
    MIR_LIVE_IN,        // defines the physical registers that hold the function's inputs
    MIR_SPILL,          // srcs[0] goes to the slot in `immediate`
    MIR_RELOAD,         // and comes back
    MIR_FRAME_ADDRESS,  // the private address of the stack object in `control`, plus `immediate`
    MIR_SYMBOL_ADDRESS, // of the symbol in `control`, or if `flags` is set, of its GOT entry
    MIR_INLINE_ASM,     // `control` indexes the function's asms; operands are in constraint order
    MIR_CALL,           // srcs[0] is the callee's address; the other operands are physical
    MIR_RETURN,         // srcs[0] is the return address; the other operands are physical

    // These emit nothing.
    MIR_WAIT_FOR,      // a wait that the memory model asks for; `immediate` is a MirWaitKind set
    MIR_SCHED_BARRIER, // only the SchedClasses in `immediate` move across it
    MIR_SCHED_GROUP,   // asks for `control` instructions of the SchedClasses in `immediate`
    MIR_ASYNC_MARK,    // llvm.amdgcn.asyncmark, in the MirAsyncStages of `immediate`
    MIR_ASYNC_WAIT,    // waits until each of those has only its last `control` marks in flight
    MIR_REMOVED,       // marks one for mir_drop_removed
    MIR_OPCODE_END
} MirPseudo;

_Static_assert(MIR_OPCODE_END - MIR_COPY < ISA_PSEUDO_ROWS, "isa_table needs more pseudo rows");

typedef enum SchedClass {
    SCHED_VECTOR = 1 << 0,
    SCHED_SCALAR = 1 << 1,
    SCHED_MATRIX = 1 << 2,
    SCHED_TRANSCENDENTAL = 1 << 3,
    SCHED_MEMORY_READ = 1 << 4,
    SCHED_MEMORY_WRITE = 1 << 5,
    SCHED_LDS_READ = 1 << 6,
    SCHED_LDS_WRITE = 1 << 7,
    SCHED_CLASS_COUNT = 8,
    SCHED_ANY_ALU = SCHED_VECTOR | SCHED_SCALAR | SCHED_MATRIX | SCHED_TRANSCENDENTAL,
    SCHED_ANY_ACCESS = SCHED_MEMORY_READ | SCHED_MEMORY_WRITE | SCHED_LDS_READ | SCHED_LDS_WRITE,
    SCHED_ANY = SCHED_ANY_ALU | SCHED_ANY_ACCESS
} SchedClass;

// The size of a group that asks for LDS accesses to be spread among the region's matrix
// instructions, as iglp.opt does.
#define SCHED_INTERLEAVED UINT32_MAX

// Between those and the masks of LLVM's intrinsics.
unsigned mir_sched_classes(uint32_t mask);
uint32_t mir_sched_mask(unsigned classes);

enum { MIR_LDS_GROUP_COUNT = 4 };
// A MIR_CALL's `flags`: the frame is given up first, and the callee returns to the caller's caller.
enum { CALL_NEVER_RETURNS = 1 };

// Every earlier access of these kinds must be complete. Where none can be pending, no wait is made.
typedef enum MirWaitKind {
    WAIT_VMEM_LOADS = 1,
    WAIT_VMEM_STORES = 2,
    WAIT_LDS = 4,
    WAIT_SMEM = 8
} MirWaitKind;

// The kinds of asynchronous transfer, numbered as LLVM's masks of stages have them.
typedef enum MirAsyncStage {
    STAGE_TENSOR,
    STAGE_LOAD,
    STAGE_CLUSTER_LOAD,
    STAGE_STORE,
    STAGE_VMEM_LOAD = 5, // a load to LDS before gfx11
    STAGE_COUNT
} MirAsyncStage;

typedef enum MirBank { BANK_SGPR, BANK_VGPR, BANK_AGPR, BANK_COUNT } MirBank;
enum { MIR_MAX_REGISTERS = 256 }; // in one bank
// gfx1250's VGPRs past those (mir/high_vgprs.h).
enum { REG_HIGH_VGPR0 = REG_VGPR0 + MIR_MAX_REGISTERS };
// Where s_set_vgpr_msb has the setting that it replaces.
enum { MSB_OLD_SHIFT = 8 };

typedef enum MirOperandKind {
    MIR_NONE,
    MIR_VIRTUAL,    // value: the first unit
    MIR_PHYSICAL,   // value: the first register, in isa.h's numbering
    MIR_CONST,      // value: the bits; a 64-bit operand reads them sign-extended
    MIR_CONST_HIGH, // value: the high dword of a 64-bit operand whose low dword is zero
    MIR_SYMBOL,     // value: index of a MirSymbolUse; it takes the literal dword
    MIR_STACK       // value: a stack object, whose address is a memory instruction's saddr
} MirOperandKind;

typedef struct MirOperand {
    uint32_t value;
    uint8_t kind;      // MirOperandKind
    uint8_t size;      // in dwords
    uint8_t modifiers; // IsaOperandModifier
    uint8_t bank : 2;  // MirBank, of a register
    // Only MIR text says these, and no pass relies on a kill.
    uint8_t names_low : 1; // it is `.lo16` of a wider register, not a copy that drops the rest
    uint8_t killed : 1;
} MirOperand;

typedef enum MirFlag {
    MIR_EARLY_CLOBBER = 1 << 0, // no def may share a register with a source
    MIR_VOLATILE = 1 << 1,      // keeps its order with every other memory access
    MIR_INVARIANT = 1 << 2,     // a load of memory that nothing writes meanwhile
    MIR_NO_NANS = 1 << 3,
    MIR_NO_INFS = 1 << 4,
    MIR_NO_SIGNED_ZEROS = 1 << 5,
    MIR_MAY_RAISE = 1 << 6,        // floating-point exceptions are observed
    MIR_GLUED = 1 << 7,            // nothing may come between it and the instruction before
    MIR_FROM_ASM = 1 << 8,         // a user wrote it, so it stays as it is
    MIR_BLOCK_END = 1 << 9,        // it and all after it hand exec and control to the next block
    MIR_ORDERS_ONLY_LDS = 1 << 11, // it is volatile, yet plain accesses of other memory may pass it
    MIR_ASYNC = 1 << 12,           // a load to LDS that only the program waits for
    MIR_UNCLOBBERED = 1 << 15,     // a load of memory that nothing has written before
    MIR_CLAMP_IS_NEGATIVE = 1 << 10 // its text spelt a set clamp as -1, as an i1 may be
} MirFlag;

// What is known of the memory that an instruction touches.
typedef struct MirAccess {
    Footprint footprint;
    // A bit for each group of loads to LDS. Such a load has that of its own group, if it is in one.
    // Any other access has those of the groups that write nothing which it touches.
    uint8_t lds_groups;
} MirAccess;

// Operands stand where isa.h puts them, defs first. Those past the counts are absent. An ISA_TIED
// instruction's old value is its last source. A branch's target block is its `control`.
typedef struct MirInst {
    uint16_t opcode; // IsaOpcode or MirPseudo
    uint16_t flags;  // MirFlag
    uint32_t src_count;
    uint8_t def_count;
    uint8_t form;    // IsaForm
    uint16_t access; // its memory operand, in the function's `accesses` from 1 on; or 0
    Location location;
    IsaFields fields;
    MirOperand operands[];
} MirInst;

typedef VECTOR(MirInst *) MirInstVector;

// Blocks are in layout order, and a loop's blocks are consecutive. A block that doesn't end in an
// unconditional jump falls into the next.
typedef struct MirBlock {
    MirInstVector phis, insts;
    IndexVector wave_preds, wave_succs;
    IndexVector lane_preds;
    uint32_t loop_depth;
    uint32_t loop_end; // for a loop's header, the block after its last; otherwise 0
} MirBlock;

typedef struct MirUnit {
    uint8_t bank;   // MirBank
    uint8_t offset; // within its tuple
    uint8_t size;   // of its tuple
    uint8_t flags;  // MirUnitFlag
} MirUnit;

typedef enum MirUnitFlag {
    UNIT_LANE_MASK = 1, // best kept in vcc
    UNIT_VARIABLE = 2,  // written more than once, so not in SSA form
    UNIT_HALF = 4,      // a 16-bit value
    UNIT_BALLOT = 8     // a comparison whose zeros for the lanes that are off count
} MirUnitFlag;

typedef enum MirRelocationKind {
    RELOCATION_REL32_LO,
    RELOCATION_REL32_HI,
    RELOCATION_GOTPCREL32_LO,
    RELOCATION_GOTPCREL32_HI,
    RELOCATION_ABS32_LO,
    RELOCATION_ABS32_HI
} MirRelocationKind;

typedef struct MirSymbolUse {
    uint32_t symbol; // the module's index
    uint8_t kind;    // MirRelocationKind
    int64_t addend;  // as assembly writes it: sym@rel32@lo+addend
} MirSymbolUse;

typedef struct MirStackObject {
    uint32_t size, alignment;
    uint32_t offset; // from the frame's start, once it is laid out
} MirStackObject;

typedef struct MirAsm {
    String text; // with ${N} for a register, outputs first, and $$ for a dollar sign
    uint32_t output_count, input_count; // the other defs are clobbers
} MirAsm;

// What a function may find in registers when it starts.
typedef enum MirInput {
    INPUT_SEGMENT_BUFFER,
    INPUT_DISPATCH_PTR,
    INPUT_QUEUE_PTR,
    INPUT_KERNARG_PTR,
    INPUT_DISPATCH_ID,
    INPUT_FLAT_SCRATCH_INIT,
    INPUT_WORKGROUP_ID_X,
    INPUT_WORKGROUP_ID_Y,
    INPUT_WORKGROUP_ID_Z,
    INPUT_WORKITEM_ID_X,
    INPUT_WORKITEM_ID_Y,
    INPUT_WORKITEM_ID_Z,
    INPUT_IMPLICITARG_PTR,
    INPUT_LDS_KERNEL_ID,
    INPUT_COUNT
} MirInput;

// The denormal fields are the hardware's.
enum { MODE_KEEPS_INPUTS = 1, MODE_KEEPS_OUTPUTS = 2 };
typedef struct MirMode {
    uint8_t denormals_f32, denormals_f16_f64;
    bool ieee, dx10_clamp;
} MirMode;

typedef struct MirResources {
    uint32_t sgprs, vgprs, agprs; // the highest that is used, plus one; sgprs leaves out vcc
    uint32_t scratch_size;        // bytes a lane
    uint32_t lds_size;
    uint32_t sgpr_spills, vgpr_spills;
    bool uses_vcc;
    bool dynamic_stack; // recursion, unknown callees or dynamic allocas
} MirResources;

// How a call departs from the calling convention. All zeros is the convention itself.
typedef struct MirClobbers {
    uint32_t unsaved; // the first so many VGPRs may all be overwritten
    uint32_t spared;  // and the last so many are not touched
} MirClobbers;

typedef struct MirFunction {
    Arena *arena;
    const Target *target;
    String name;
    Location location;
    bool is_entry; // a kernel or a shader: nothing calls it
    bool has_calls;
    bool is_lean;        // the scheduler has found its registers to be well within their limits
    bool may_lack_agprs; // foreign code may call it from a kernel that has none
    bool is_gfx;         // its convention is amdgpu_gfx
    MirMode mode;
    uint32_t inputs;            // a kernel's enabled MirInputs, a bit each
    uint32_t user_sgprs;        // with any padding and preloaded arguments
    uint32_t preload_dwords;    // of the kernel's arguments
    uint32_t limit[BANK_COUNT]; // the most registers that it may use
    uint32_t vgpr_target;       // and the most that cost no occupancy
    uint32_t group_waves;       // a SIMD gains and loses so many waves at a time, or 0 if one
    uint32_t high_vgprs;        // those from REG_HIGH_VGPR0 on that it may use
    uint32_t unsaved_vgprs;     // the first so many, which its callers don't count on
    MirClobbers callees;        // all of them together
    MirResources resources;     // its own, without its callees'

    VECTOR(MirBlock) blocks;
    VECTOR(MirUnit) units;
    VECTOR(MirSymbolUse) symbol_uses;
    VECTOR(MirStackObject) stack_objects;
    VECTOR(MirAsm) asms;
    String module_asm; // which sets names for those
    VECTOR(MirAccess) accesses;
    RuleLog *log;    // or null
    uint64_t chance; // the state of -stress's random numbers; 0 without it
} MirFunction;

static inline const MirAccess *mir_access(const MirFunction *function, const MirInst *inst) {
    static const MirAccess anything;
    return inst->access ? &function->accesses.items[inst->access - 1] : &anything;
}

// A random number below `count` under -stress, and otherwise 0.
static inline unsigned mir_chance(MirFunction *function, unsigned count) {
    if (!function->chance)
        return 0;
    function->chance = function->chance * UINT64_C(6364136223846793005) + 1442695040888963407;
    return (unsigned)(function->chance >> 33) % count;
}

static inline MirOperand *mir_defs(const MirInst *inst) {
    return (MirOperand *)inst->operands;
}

static inline MirOperand *mir_srcs(const MirInst *inst) {
    return (MirOperand *)inst->operands + inst->def_count;
}

static inline bool mir_is_pseudo(const MirInst *inst) {
    return inst->opcode >= ISA_OPCODE_COUNT;
}

static inline bool mir_emits_nothing(const MirInst *inst) {
    return inst->opcode >= MIR_WAIT_FOR && inst->opcode < MIR_REMOVED;
}

// A shader with results doesn't end: it runs on into an epilogue that its client appends.
static inline bool mir_falls_into_epilogue(const MirInst *inst) {
    return inst->opcode == S_ENDPGM && inst->src_count;
}

static inline IsaFormat mir_format(const MirInst *inst) {
    return (IsaFormat)isa_table[inst->opcode].format;
}

// Whether its row has any of these IsaFlags.
static inline bool mir_is(const MirInst *inst, uint32_t isa_flags) {
    return isa_table[inst->opcode].flags & isa_flags;
}

// A buffer load to LDS and an access of GDS do so by a bit, and not by their opcodes.
static inline bool mir_reads_m0(const MirInst *inst) {
    return mir_is(inst, ISA_READS_M0) ||
           (!mir_is_pseudo(inst) && (inst->fields.flags & (FIELD_LDS | FIELD_GDS)));
}

static inline bool mir_is_salu(const MirInst *inst) {
    return mir_format(inst) <= FORMAT_SOPP;
}

static inline bool mir_is_valu(const MirInst *inst) {
    return mir_format(inst) >= FORMAT_VOP1 && mir_format(inst) <= FORMAT_VOP3P;
}

static inline bool mir_is_vmem(const MirInst *inst) {
    return mir_format(inst) >= FORMAT_FLAT && mir_format(inst) <= FORMAT_IMAGE;
}

// At the address in m0, as before gfx11.
static inline bool mir_loads_to_lds(const MirInst *inst) {
    return mir_is_vmem(inst) && !inst->def_count && mir_reads_m0(inst) && !mir_is(inst, ISA_ASYNC);
}

static inline bool mir_is_register(MirOperand operand) {
    return operand.kind == MIR_VIRTUAL || operand.kind == MIR_PHYSICAL;
}

// The source that must be in the same registers as a def, or null. A vector instruction that leaves
// some lanes or bits as they were has its old value after the sources of its row.
static inline MirOperand *mir_tied_source(const MirInst *inst, unsigned def) {
    const IsaInfo *info = &isa_table[inst->opcode];
    uint32_t index = inst->src_count;
    if (info->traits & TRAIT_SWAPS)
        index = isa_swapped_def(inst->opcode, def);
    else if (def)
        return NULL;
    else if ((info->flags & ISA_TIED) || (info->format == FORMAT_MUBUF && info->flags & ISA_STORES))
        index = isa_tied_source(inst->opcode);
    else if (info->flags & ISA_MATRIX)
        index =
            mir_is_register(mir_srcs(inst)[2]) && !(inst->flags & MIR_EARLY_CLOBBER) ? 2 : index;
    else if (mir_is_valu(inst) && index && index <= ISA_MAX_SRCS && !info->srcs[index - 1])
        index -= mir_srcs(inst)[index - 1].bank != BANK_SGPR;
    return index < inst->src_count && mir_srcs(inst)[index].kind ? &mir_srcs(inst)[index] : NULL;
}

static inline bool mir_is_const(MirOperand operand) {
    return operand.kind == MIR_CONST || operand.kind == MIR_CONST_HIGH;
}

static inline MirOperand mir_physical(unsigned reg, unsigned size) {
    MirBank bank = reg >= REG_AGPR0 ? BANK_AGPR : reg >= REG_VGPR0 ? BANK_VGPR : BANK_SGPR;
    return (MirOperand){reg, MIR_PHYSICAL, (uint8_t)size, 0, (uint8_t)bank};
}

static inline MirOperand mir_const(uint32_t bits) {
    return (MirOperand){bits, MIR_CONST, 1, 0, 0};
}

// Whether one dword tells the bits. Of the inline constants, only the f64 for 1 / 2 pi needs two.
static inline bool mir_holds_constant(uint64_t bits) {
    return bits <= UINT32_MAX || (int64_t)bits == (int32_t)bits || !(uint32_t)bits;
}

static inline uint32_t mir_const_word(MirOperand constant, unsigned index) {
    if (constant.kind == MIR_CONST_HIGH)
        return index ? constant.value : 0;
    return index ? -(constant.value >> 31) : constant.value;
}

// Dwords `offset` to `offset + size` of a register.
static inline MirOperand mir_part(MirOperand reg, unsigned offset, unsigned size) {
    return (MirOperand){reg.value + offset, reg.kind, (uint8_t)size, 0, reg.bank};
}

static inline bool mir_overlap(MirOperand a, MirOperand b) {
    bool meet =
        a.value + a.size - 1 - b.value < a.size + b.size - 1U; // the rarest, so tested first
    return meet && a.kind == b.kind && mir_is_register(a);
}

// Adds the physical ones to a set of bits.
static inline void mir_add_registers(uint64_t *set, const MirOperand *operands, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        for (unsigned part = 0; operands[i].kind == MIR_PHYSICAL && part < operands[i].size; part++)
            bitset_add(set, operands[i].value + part);
}

// The dwords of a lane mask.
static inline unsigned mir_mask_size(const MirFunction *function) {
    return function->target->wave_size / 32;
}

// What the first register of a tuple must be a multiple of.
static inline unsigned mir_alignment(const Target *target, MirBank bank, unsigned size) {
    if (bank == BANK_SGPR)
        return size > 2 ? 4 : size;
    return size > 1 && target_has(target, FEATURE_ALIGNED_TUPLES) ? 2 : 1;
}

static inline bool mir_is_physical_vgpr(MirOperand operand) {
    return operand.kind == MIR_PHYSICAL && operand.bank == BANK_VGPR;
}

static inline bool mir_is_variable(const MirFunction *function, uint32_t unit) {
    return function->units.items[unit].flags & UNIT_VARIABLE;
}

static inline bool mir_is_high_vgpr(MirOperand operand) {
    return mir_is_physical_vgpr(operand) && operand.value >= REG_HIGH_VGPR0;
}

static inline unsigned mir_vgpr_limit(const MirFunction *function) {
    return function->limit[BANK_VGPR] + function->high_vgprs;
}

enum { MIR_ARGUMENT_VGPRS = 32 };

static inline bool mir_stack_is_buffer(const MirFunction *function) {
    return target_stack_is_buffer(function->target);
}

// A called function is always given the resource. An entry has it only from the HSA runtime.
static inline bool mir_holds_stack_buffer(const MirFunction *function) {
    return mir_stack_is_buffer(function) &&
           (!function->is_entry || function->inputs >> INPUT_SEGMENT_BUFFER & 1);
}

// What the stack and frame pointers count for each byte of a lane.
static inline unsigned mir_stack_scale(const MirFunction *function) {
    return mir_stack_is_buffer(function) ? function->target->wave_size : 1;
}

// The waves that a SIMD holds of a function with so many VGPRs, and the most VGPRs that leave as
// many useful ones.
unsigned mir_waves_with(const MirFunction *function, unsigned vgprs);
unsigned mir_vgpr_goal(const MirFunction *function, unsigned vgprs);

// Refuses a function that has no way to reach private memory.
void mir_require_stack(const MirFunction *function, Location location);

// All zeros but for the opcode and the counts.
MirInst *mir_create(MirFunction *function, unsigned opcode, unsigned def_count, unsigned src_count);
MirOperand mir_new_register(MirFunction *function, MirBank bank, unsigned size);
MirOperand mir_new_variable(MirFunction *function, MirBank bank, unsigned size);
// A source that is MIR_NONE makes it an implicit def.
MirInst *mir_create_copy(MirFunction *function, MirOperand to, MirOperand from, Location location);
void mir_drop_removed(MirFunction *function);
// Does nothing if it is the last edge that `from` got.
void mir_add_wave_edge(MirFunction *function, uint32_t from, uint32_t to);
// The bits of a constant at the width that an instruction reads.
uint64_t mir_constant_bits(MirOperand constant, IsaType type);
// The physical form of an allocated instruction. Symbols become literals of 0, and a branch's
// distance is left to the caller.
void mir_to_isa(const MirInst *inst, IsaInst *out);
MirInst *mir_from_isa(MirFunction *function, const IsaInst *inst);
// Whether a register keeps its value across the calls that this function makes, and across a call
// of it.
bool mir_survives_calls(const MirFunction *function, unsigned reg);
bool mir_must_save(const MirFunction *function, unsigned reg);

void mir_print(Buffer *out, const MirFunction *function);
void mir_print_inst(Buffer *out, const MirFunction *function, uint32_t block, const MirInst *inst);
typedef VECTOR(MirFunction *) MirFunctions;
// Reads what mir_print writes, and LLVM's own MIR if its instructions are selected already.
MirFunctions mir_parse(Arena *arena, const Target *target, String text);
// Null if the instruction can be encoded once it has registers, or else what is wrong.
const char *mir_check_inst(const MirFunction *function, const MirInst *inst);
void mir_verify(const MirFunction *function, Arena *scratch);

#endif
