// The SSA IR. A function's values are indices into one array of fixed-size instructions, and a
// block is a list threaded through that array. There are no use lists: a pass that needs them
// counts uses in a side table, and replaces a value by turning its instruction into a copy.
#ifndef GFXC_IR_IR_H
#define GFXC_IR_IR_H

#include "base/bits.h"
#include "base/lines.h"
#include "ir/type.h"

typedef uint32_t IrValue;   // 0 is no value
typedef uint32_t IrBlockId; // 0 is the entry, which has no predecessors
#define IR_NO_BLOCK UINT32_MAX

typedef enum IrOp {
#define IR_OP(name, ...) IR_##name,
#include "ir/ops.def"
#undef IR_OP
    IR_OP_COUNT
} IrOp;

typedef enum IrProperty {
    OP_FLOATING = 1 << 0, // in no block
    OP_PINNED = 1 << 1,   // has no effect, but is neither moved nor merged with its like
    OP_TERMINATOR = 1 << 2,
    OP_READS = 1 << 3,
    OP_WRITES = 1 << 4,      // or has another effect
    OP_CONVERGENT = 1 << 5,  // depends on which lanes are active
    OP_DIVERGENT = 1 << 6,   // may differ between lanes whatever its operands
    OP_UNIFORM = 1 << 7,     // the same in all lanes whatever its operands
    OP_COMMUTATIVE = 1 << 8, // in the first two operands
    OP_ASSOCIATIVE = 1 << 9,
    OP_SPARES_MEMORY = 1 << 10, // its effect is no write of its own to memory
    OP_CONSTANT = 1 << 11,
    OP_POINTER_ACCESS = 1 << 12, // one load, store or atomic through the pointer that comes first
    OP_BUFFER_ACCESS = 1 << 13,  // through a buffer resource
    OP_WAVE_STATE = 1 << 14,     // lower/machine_state.c spells it out for each generation
    OP_LAUNCH_FIELD = 1 << 15    // the hardware leaves it in a ttmp register
} IrProperty;

extern const uint16_t ir_op_properties[IR_OP_COUNT];
const char *ir_op_spelling(IrOp op);
const char *ir_op_signature(IrOp op);

// Where each argument of one of machine_ops.def's operations goes.
static inline const char *ir_machine_places(IrOp op) {
    const char *signature = ir_op_signature(op);
    return signature + 1 + (signature[1] == '*');
}

static inline bool ir_place_is_source(char place) {
    return place >= '0' && place <= '9';
}

typedef enum IrFlag {
    IR_NUW = 1 << 0,
    IR_NSW = 1 << 1, // on a ptradd: nusw, which inbounds implies
    IR_EXACT =
        1
        << 2, // also inbounds on ptradd, disjoint on or, nneg on zext and uitofp, samesign on icmp
    IR_NNAN = 1 << 3,
    IR_NINF = 1 << 4,
    IR_NSZ = 1 << 5,
    IR_ARCP = 1 << 6,
    IR_CONTRACT = 1 << 7,
    IR_AFN = 1 << 8,
    IR_REASSOC = 1 << 9,
    // Of a load or a store, in place of those: the kind of its !tbaa type, and which language's.
    IR_TYPE_KIND = 15,
    IR_TYPE_IS_CPP = 1 << 4,
    IR_TYPE_CLASS = IR_TYPE_KIND | IR_TYPE_IS_CPP,
    IR_WAS_POINTER = 1 << 2,   // of an inttoptr that stands for a pointer's load
    IR_RESULT_UNUSED = 1 << 0, // of an atomic, once lower_mark_atomics has run
    // Of an access of LDS, as lower/lds_loads.c sets them. Merged accesses keep those of both.
    IR_FIRST_LDS_GROUP = 1 << 10,
    IR_LDS_GROUPS = 15 << 10,
    IR_VECTOR = 1 << 14,   // in legal IR: the vector unit computes it, even if it is uniform
    IR_DIVERGENT = 1 << 15 // set by the uniformity analysis
} IrFlag;

enum { IR_LDS_GROUP_COUNT = 4 };

// The aux of a loop's back edge is the number of copies that its !llvm.loop asks for, or 0.
enum { IR_UNROLL_NEVER = 1, IR_UNROLL_ALL = UINT16_MAX };
enum { FAST_MATH_FLAGS = IR_NNAN | IR_NINF | IR_NSZ | IR_ARCP | IR_CONTRACT | IR_AFN | IR_REASSOC };

// A predicate is the set of outcomes for which it holds. fcmp's numbers are LLVM's.
typedef enum IrPredicate {
    CMP_EQ = 1,
    CMP_GT = 2,
    CMP_GE = 3,
    CMP_LT = 4,
    CMP_LE = 5,
    CMP_NE = 6,
    CMP_ORDERED = 7,
    CMP_UNORDERED = 8, // added to fcmp's
    CMP_SIGNED = 8     // added to icmp's gt, ge, lt and le
} IrPredicate;

// The predicate that holds with the operands exchanged.
static inline unsigned predicate_swapped(uint64_t predicate) {
    return (unsigned)((predicate & (CMP_EQ | CMP_UNORDERED)) | (predicate & CMP_GT) << 1 |
                      (predicate & CMP_LT) >> 1);
}

typedef enum IrOrdering {
    ORDER_NONE,
    ORDER_RELAXED, // unordered and monotonic
    ORDER_ACQUIRE,
    ORDER_RELEASE,
    ORDER_ACQ_REL,
    ORDER_SEQ_CST
} IrOrdering;

typedef enum IrScope {
    SCOPE_THREAD,
    SCOPE_WAVE,
    SCOPE_WORKGROUP,
    SCOPE_AGENT,
    SCOPE_SYSTEM
} IrScope;

typedef enum IrAtomicOp {
    ATOMIC_XCHG,
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_AND,
    ATOMIC_NAND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_MAX,
    ATOMIC_MIN,
    ATOMIC_UMAX,
    ATOMIC_UMIN,
    ATOMIC_FADD,
    ATOMIC_FSUB,
    ATOMIC_FMAX,
    ATOMIC_FMIN,
    ATOMIC_FMAXIMUM,
    ATOMIC_FMINIMUM,
    ATOMIC_UINC_WRAP,
    ATOMIC_UDEC_WRAP,
    ATOMIC_USUB_COND,
    ATOMIC_USUB_SAT
} IrAtomicOp;

const char *ir_atomic_spelling(IrAtomicOp op);

typedef struct IrAccess {
    unsigned align_log2 : 5;
    unsigned space : 4;     // AddressSpace of the (first) pointer
    unsigned ordering : 3;  // IrOrdering; for cmpxchg, success and failure together
    unsigned scope : 3;     // IrScope
    unsigned one_space : 1; // a "one-as" scope: orders only its own address space
    unsigned atomic_op : 5; // IrAtomicOp
    unsigned is_volatile : 1;
    unsigned nontemporal : 1;
    unsigned invariant : 1;        // !invariant.load or !amdgpu.noclobber
    unsigned no_fine_grained : 1;  // !amdgpu.no.fine.grained.memory
    unsigned no_remote : 1;        // !amdgpu.no.remote.memory
    unsigned ignore_denormals : 1; // !amdgpu.ignore.denormal.mode
    unsigned not_private : 1;      // !noalias.addrspace excludes private memory
    unsigned skip_global : 1;      // a fence that !mmra limits to LDS
    unsigned skip_lds : 1;         // or to global memory
    unsigned object : 2; // accesses of one space are apart if theirs differ, and neither is 0
} IrAccess;

typedef struct IrBufferAccess {
    unsigned cache : 7;     // the intrinsic's cache policy
    unsigned atomic_op : 5; // IrAtomicOp
    unsigned has_index : 1;
    unsigned is_scalar : 1; // the memory is constant, so the scalar unit may load it
    unsigned is_volatile : 1;
    unsigned last_lds_byte : 4; // a lane of a load to LDS moves one more than this
    unsigned is_async : 1;      // and only the program waits for it
    // A formatted access converts one element, so it can be neither split, narrowed nor merged.
    unsigned is_formatted : 1;
    unsigned last_channel : 2;
    unsigned has_halves : 1;
    unsigned is_typed : 1; // it has a format of its own, and not the resource's
    unsigned format : 7;
} IrBufferAccess;

typedef enum IrNamedRegister {
    NAMED_OTHER,
    NAMED_EXEC,
    NAMED_EXEC_LOW,
    NAMED_EXEC_HIGH,
    NAMED_M0,
    NAMED_FLAT_SCRATCH,
    NAMED_FLAT_SCRATCH_LOW,
    NAMED_FLAT_SCRATCH_HIGH,
    NAMED_REGISTER_COUNT
} IrNamedRegister;

const char *ir_register_name(IrNamedRegister named);

typedef enum IrBufferOperand {
    BUFFER_RESOURCE,
    BUFFER_INDEX,
    BUFFER_OFFSET,
    BUFFER_SCALAR_OFFSET,
    BUFFER_DATA
} IrBufferOperand;

typedef enum IrImageAction {
    IMAGE_LOADS,
    IMAGE_STORES,
    IMAGE_MEASURES,
    IMAGE_SAMPLES,
    IMAGE_GATHERS_FOUR
} IrImageAction;

// What follows the action in an intrinsic's name, in this order.
#define IR_IMAGE_OPTIONS "mip", "c", "d", "b", "l", "lz", "cl", "o"

typedef struct IrImageAccess {
    unsigned action : 3;    // IrImageAction
    unsigned options : 8;   // a bit for each of IR_IMAGE_OPTIONS
    unsigned dimension : 3; // as the hardware numbers them
    unsigned channels : 4;  // dmask
    unsigned cache : 5;     // the intrinsic's cache policy
    unsigned is_unnormalized : 1;
    unsigned has_halves : 1;
} IrImageAccess;

// A sampler or data that an access lacks is 0. The address has an operand for each dword.
typedef enum IrImageOperand {
    IMAGE_RESOURCE,
    IMAGE_SAMPLER,
    IMAGE_DATA,
    IMAGE_ADDRESS
} IrImageOperand;

static inline unsigned ir_image_channel_count(IrImageAccess access) {
    return access.action == IMAGE_GATHERS_FOUR ? 4 : population(access.channels);
}

enum { IR_INLINE_OPERANDS = 3, IR_MAX_STACK_ALIGNMENT_LOG2 = 16 };

typedef struct IrInst {
    uint16_t op;    // IrOp
    uint16_t flags; // IrFlag
    IrType type;
    union {
        uint32_t aux; // ops.def says what it means
        IrAccess access;
        IrBufferAccess buffer;
        IrImageAccess image;
    };
    uint32_t count; // of operands
    // The operands, or for a phi or a longer list, its start in the function's pool. A constant
    // keeps its bits in the first two.
    uint32_t args[IR_INLINE_OPERANDS];
    IrBlockId block; // IR_NO_BLOCK if it is floating
    IrValue next;
    Location location;
} IrInst;

typedef struct IrBlock {
    IrValue first, last; // phis come first, and the last is the terminator
    IndexVector succs;   // a switch may name a block many times
    IndexVector preds;   // each once; as ir_compute_predecessors last left them
} IrBlock;

// What !range or a range attribute says of a value: low <= value < high, unsigned, not wrapping.
typedef struct IrRange {
    IrValue value;
    uint64_t low, high;
} IrRange;

// Alias scopes, each as a number that tells it from the function's others.
typedef struct IrScopeList {
    const uint32_t *items;
    uint32_t count;
} IrScopeList;

enum { IR_MAX_SCOPES = 64 }; // a longer list is ignored

// An instruction's !alias.scope, or its !noalias.
typedef struct IrAliasScopes {
    IrValue value;
    bool excludes; // it is the !noalias
    IrScopeList list;
} IrAliasScopes;

typedef enum IrParamFlag {
    PARAM_ZEROEXT = 1 << 0,
    PARAM_SIGNEXT = 1 << 1,
    PARAM_INREG = 1 << 2,
    PARAM_NOALIAS = 1 << 3,
    PARAM_READONLY = 1 << 4, // readnone is both
    PARAM_WRITEONLY = 1 << 5,
    PARAM_BYVAL = 1 << 6,
    PARAM_BYREF = 1 << 7,
    PARAM_SRET = 1 << 8,
    PARAM_NONNULL = 1 << 9
} IrParamFlag;

typedef struct IrParam {
    IrType type;
    IrType pointee;     // of byval, byref and sret
    uint32_t alignment; // in bytes; 0 if not given
    uint16_t flags;     // IrParamFlag
    String name;        // empty if it is numbered
} IrParam;

// From OpenCL's !kernel_arg_name, _type, _base_type, _access_qual and _type_qual.
typedef struct IrArgumentInfo {
    String name, type_name, base_type_name, access, qualifiers;
} IrArgumentInfo;

typedef enum IrConvention {
    CONVENTION_C, // and fastcc and coldcc
    CONVENTION_KERNEL,
    CONVENTION_GFX,
    CONVENTION_PIXEL_SHADER,
    CONVENTION_COMPUTE_SHADER,
    CONVENTION_OTHER_SHADER
} IrConvention;

typedef struct IrAttribute {
    String key, value; // a keyword's value is what stands in its parentheses
} IrAttribute;

typedef struct IrAttributes {
    const IrAttribute *items;
    uint32_t count;
} IrAttributes;

// What a call or inline assembly has besides its operands.
typedef struct IrCall {
    IrParam result;
    const IrParam *params; // one for each argument
    IrAttributes attributes;
    uint8_t convention; // IrConvention
    bool tail, must_tail;
    String text, constraints; // of inline assembly; a call's text is a refusal that is deferred
} IrCall;

typedef enum IrDenormals {
    IR_DENORMALS_UNKNOWN,
    IR_DENORMALS_KEPT,
    IR_DENORMALS_FLUSHED
} IrDenormals;

typedef struct IrModule IrModule;

typedef struct IrFunction {
    IrModule *module;
    Arena *arena; // where its vectors grow
    uint32_t symbol;
    uint8_t convention; // IrConvention
    IrParam result;
    IrParam *params;
    IrArgumentInfo *argument_infos; // for each parameter; or null
    uint32_t param_count;
    IrAttributes attributes;
    uint32_t required_size[3];   // !reqd_work_group_size, or zeros
    uint32_t workitem_counts[3]; // the most along each axis, once the optimiser starts; or zeros
    uint32_t size_hint[3];       // !work_group_size_hint
    String vector_type_hint;     // !vec_type_hint, as OpenCL spells the type
    uint32_t associated;         // the symbol that a kernel's !associated names, plus one; or 0
    uint32_t lds_kernel_id;      // !llvm.amdgcn.lds.kernel.id, plus one; or 0

    VECTOR(IrInst) insts;   // value 0 is IR_NOTHING, and parameter i is value i + 1
    VECTOR(IrBlock) blocks; // none in a declaration
    IndexVector pool;
    VECTOR(IrCall) calls;
    VECTOR(IrRange) ranges;
    VECTOR(IrAliasScopes) alias_scopes; // of accesses of LDS, where ir_uses_alias_scopes holds
    uint8_t f32_denormals;              // IrDenormals, once the optimiser starts
    bool loads_to_lds;      // its own body, as it was read, loads from memory straight to LDS
    bool redeclares_scopes; // a scope may hold for just one turn of a loop
    bool is_variadic;       // its last parameter is the address of the extra arguments
    bool is_simplified;     // by the inliner, so that the optimiser need not start with that
    bool is_legal;          // its instructions are those of legal.h
} IrFunction;

typedef enum IrLinkage {
    LINKAGE_EXTERNAL,
    LINKAGE_WEAK,     // weak, weak_odr, extern_weak, common
    LINKAGE_LINKONCE, // weak, and dropped if unused
    LINKAGE_AVAILABLE_EXTERNALLY,
    LINKAGE_APPENDING,
    LINKAGE_INTERNAL,
    LINKAGE_PRIVATE
} IrLinkage;

typedef enum IrVisibility {
    VISIBILITY_DEFAULT,
    VISIBILITY_HIDDEN,
    VISIBILITY_PROTECTED
} IrVisibility;

// A place in an initialiser that holds an address.
typedef struct IrRelocation {
    uint64_t offset;
    int64_t addend;
    uint32_t symbol;
    uint8_t size;     // 4 or 8
    bool is_relative; // the address of the variable that holds it is subtracted
} IrRelocation;

typedef struct IrVariable {
    IrType type;
    bool is_constant;
    bool is_undef; // its initialiser is undef or poison
    bool externally_initialized;
    const uint8_t *bytes; // the initialiser in memory order; null if it is all zeros
    VECTOR(IrRelocation) relocations;
} IrVariable;

// The address of a named barrier is no place in LDS: it holds the barrier's number, from 1 on.
enum { NAMED_BARRIER_BASE = 0x802000, NAMED_BARRIER_SHIFT = 4, MAX_NAMED_BARRIERS = 16 };

typedef enum IrSymbolKind { SYMBOL_FUNCTION, SYMBOL_VARIABLE, SYMBOL_ALIAS } IrSymbolKind;

typedef struct IrSymbol {
    String name; // with its escapes undone; a numbered one is "__unnamed_N"
    String section;
    Location location;
    uint8_t kind;       // IrSymbolKind
    uint8_t linkage;    // IrLinkage
    uint8_t visibility; // IrVisibility
    uint8_t space;      // AddressSpace
    bool is_defined;
    bool dso_local;
    bool is_odr;        // weak_odr or linkonce_odr: any other definition means the same
    bool is_pinned;     // an object that is linked with the module names it
    bool is_absolute;   // an LDS variable that !absolute_symbol puts at `offset`
    uint32_t alignment; // in bytes; 0 if not given
    union {
        IrFunction *function;
        IrVariable *variable;
        uint32_t aliasee; // which is no alias
    };
    uint64_t offset; // of an alias from its aliasee, or of an absolute variable from address 0
} IrSymbol;

typedef enum IrModuleFlag { FLAG_UNSET, FLAG_OFF, FLAG_ON } IrModuleFlag;

struct IrModule {
    Arena *arena;
    IrTypes types;
    VECTOR(IrSymbol) symbols; // intrinsics are not among them
    String triple;
    Location triple_location;
    String source_name;
    Buffer assembly; // the lines of `module asm`
    Location assembly_location;
    unsigned code_object_version;  // from the module flags; 0 if they don't say
    uint8_t xnack, sramecc;        // IrModuleFlag, from the module flags
    unsigned opencl_version[2];    // !opencl.ocl.version; zeros if absent
    VECTOR(String) printf_formats; // !llvm.printf.fmts
    SourceLines lines;             // from !dbg
};

// A kernel or a shader, which no function can call.
static inline bool ir_is_entry(const IrFunction *function) {
    return function->convention != CONVENTION_C && function->convention != CONVENTION_GFX;
}

static inline bool ir_has_body(const IrSymbol *symbol) {
    return symbol->kind == SYMBOL_FUNCTION && symbol->function->blocks.count;
}

// Whether its definition here can be relied on: no different one may take its place in linking.
static inline bool ir_is_final(const IrSymbol *symbol) {
    return (symbol->is_defined || symbol->kind == SYMBOL_ALIAS) &&
           (symbol->is_odr ||
            (symbol->linkage != LINKAGE_WEAK && symbol->linkage != LINKAGE_LINKONCE));
}

// For a definition that no other module will name. One that belongs to another module stays so.
static inline void ir_make_internal(IrSymbol *symbol) {
    if (symbol->linkage >= LINKAGE_INTERNAL || symbol->linkage == LINKAGE_AVAILABLE_EXTERNALLY ||
        symbol->is_pinned)
        return;
    symbol->linkage = LINKAGE_INTERNAL;
    symbol->visibility = VISIBILITY_DEFAULT;
    symbol->dso_local = true;
    symbol->is_odr = false;
}

static inline IrInst *ir_inst(const IrFunction *function, IrValue value) {
    return &function->insts.items[value];
}

static inline IrBlock *ir_block(const IrFunction *function, IrBlockId block) {
    return &function->blocks.items[block];
}

static inline const IrTypeInfo *ir_type(const IrFunction *function, IrType type) {
    return &function->module->types.infos.items[type];
}

// Of a vector's, an array's or a struct's member, in bytes. A vector's lanes must be whole bytes.
static inline uint64_t ir_member_offset(const IrFunction *function, const IrTypeInfo *info,
                                        uint32_t index) {
    return info->kind == KIND_STRUCT  ? info->offsets[index]
           : info->kind == KIND_ARRAY ? ir_type(function, info->element)->size * index
                                      : (uint64_t)info->bits / 8 * index;
}

// What a load, a store or an atomic has in memory.
static inline IrType ir_accessed_type(const IrFunction *function, const IrInst *inst) {
    return inst->op == IR_LOAD ? inst->type : ir_inst(function, inst->args[1])->type;
}

static inline bool ir_op_has(unsigned op, unsigned properties) {
    return (ir_op_properties[op] & properties) != 0;
}

static inline bool ir_loads_to_lds(unsigned op) {
    return op == IR_BUFFER_TO_LDS || op == IR_GLOBAL_TO_LDS;
}

// Only the waits for loads to LDS gain from alias scopes, so other functions' are not read.
static inline bool ir_uses_alias_scopes(const IrFunction *function) {
    return function->loads_to_lds && !function->redeclares_scopes;
}

static inline bool ir_is_lifetime_marker(unsigned op) {
    return op == IR_LIFETIME_START || op == IR_LIFETIME_END;
}

// Whether an alloca's lifetime is worth following. A smaller one has a stack slot to itself.
static inline bool ir_may_share_slot(const IrFunction *function, const IrInst *alloca) {
    const IrInst *size = ir_inst(function, alloca->args[0]);
    return size->op == IR_CONST && size->args[0] > 16;
}

// Then `args` holds no values.
static inline bool ir_is_pooled(const IrInst *inst) {
    return inst->count > IR_INLINE_OPERANDS || inst->op == IR_PHI;
}

// Good until the function next grows.
static inline IrValue *ir_operands(const IrFunction *function, const IrInst *inst) {
    return ir_is_pooled(inst) ? function->pool.items + inst->args[0] : (IrValue *)inst->args;
}

// Of an instruction that is not pooled; 0 past its last. It takes no branch, so the hottest loops
// look at a fixed number this way, sooner than run a number of times that is hard to predict.
static inline IrValue ir_operand_or_0(const IrInst *inst, unsigned index) {
    return inst->args[index] & -(uint32_t)(index < inst->count);
}

// Replaces each operand by its entry in a table, whose first entry is 0.
static inline void ir_map_operands(const IrFunction *function, IrInst *inst, const IrValue *map) {
    if (ir_is_pooled(inst)) {
        IrValue *operands = ir_operands(function, inst);
        for (uint32_t i = 0; i < inst->count; i++)
            operands[i] = map[operands[i]];
        return;
    }
    for (unsigned i = 0; i < 2; i++) {
        IrValue operand = ir_operand_or_0(inst, i); // a constant's bits stay as they are
        inst->args[i] += map[operand] - operand;
    }
    if (inst->count > 2)
        inst->args[2] = map[inst->args[2]];
}

// The block that each of a phi's operands comes from. Each predecessor is there exactly once.
static inline IrBlockId *ir_phi_blocks(const IrFunction *function, const IrInst *phi) {
    return function->pool.items + phi->args[0] + phi->count;
}

static inline uint64_t ir_const_bits(const IrInst *constant) {
    return constant->args[0] | (uint64_t)constant->args[1] << 32;
}

#define IR_FOR_EACH_INST(value, function, block)                                                   \
    for (IrValue value = ir_block(function, block)->first; value;                                  \
         (value) = ir_inst(function, value)->next)

// A table with IR_NO_BLOCK for each of so many blocks.
static inline IrBlockId *ir_new_block_table(Arena *arena, uint32_t count) {
    return memset(NEW_UNSET(arena, IrBlockId, count), 0xff, count * sizeof(IrBlockId));
}

// The value that a chain of copies stands for.
static inline IrValue ir_resolve(const IrFunction *function, IrValue value) {
    while (ir_inst(function, value)->op == IR_COPY)
        value = ir_inst(function, value)->args[0];
    return value;
}

IrModule *ir_create_module(Arena *arena);
// Makes an instruction that is in no block yet. A phi's operands are its values, then their blocks,
// and `count` counts the values; null leaves them to be filled in.
IrValue ir_create(IrFunction *function, IrOp op, IrType type, const IrValue *operands,
                  uint32_t count);
// A new constant each time; the bits are cut to the type's width.
IrValue ir_create_const(IrFunction *function, IrType type, uint64_t bits);
IrBlockId ir_create_block(IrFunction *function);
// `after` is 0 for the start of the block.
void ir_insert(IrFunction *function, IrBlockId block, IrValue after, IrValue value);

static inline void ir_append(IrFunction *function, IrBlockId block, IrValue value) {
    IrBlock *list = ir_block(function, block);
    IrInst *inst = ir_inst(function, value);
    *(list->last ? &ir_inst(function, list->last)->next : &list->first) = value;
    list->last = value;
    inst->block = block;
    inst->next = 0;
}

// Turns an instruction into a copy of another value.
void ir_replace(IrFunction *function, IrValue value, IrValue replacement);
void ir_compute_predecessors(IrFunction *function);
void ir_add_module_assembly(IrModule *module, String lines, Location location);
// Null if it is absent.
const String *ir_attribute(IrAttributes attributes, const char *key);

// Empty if it is absent.
static inline String ir_attribute_value(IrAttributes attributes, const char *key) {
    const String *value = ir_attribute(attributes, key);
    return value ? *value : STRING("");
}

// An instruction with types in place of its operands.
typedef struct IrShape {
    uint32_t op_and_count, aux;
    IrType type, operands[IR_INLINE_OPERANDS];
} IrShape;

enum { IR_SHAPE_BITS = 7 };

// Those that have passed the verifier lately, and are not checked again. It starts as zeros, and
// serves the functions of one module.
typedef struct IrValidShapes {
    IrShape slots[1 << IR_SHAPE_BITS];
} IrValidShapes;

// Fails with a located error unless types agree, blocks are well formed and definitions dominate
// their uses. `scratch` is for side tables.
void ir_verify(const IrFunction *function, Arena *scratch);
void ir_verify_with(const IrFunction *function, IrValidShapes *shapes, Arena *scratch);
// For messages: the text lives in the arena.
const char *ir_type_name(Arena *arena, const IrTypes *types, IrType type);
void ir_print_inst(Buffer *out, const IrFunction *function, IrValue value); // as a line
void ir_print_function(Buffer *out, const IrFunction *function);

// The address of an instruction whose one access of LDS is known to be there; otherwise 0.
IrValue ir_lds_pointer(const IrFunction *function, const IrInst *inst);

#endif
