// What the files of the selector share.
#ifndef GFXC_SELECT_SELECTOR_H
#define GFXC_SELECT_SELECTOR_H

#include "select/select.h"

// What an instruction is to read, before it is known how: a value, a constant, or a register that
// is already chosen.
typedef struct Source {
    IrValue value;
    uint8_t modifiers; // MOD_NEG and MOD_ABS
    bool is_constant;
    union {
        uint64_t bits;
        MirOperand operand;
    };
} Source;

// A register that holds a constant, a copy or an address, and may serve again.
typedef struct Remembered {
    uint64_t key;
    uint64_t kind;
    IrBlockId block;
    uint32_t calls_before;
    MirOperand operand;
} Remembered;

enum { REMEMBERED_COUNT = 128 };

typedef struct Control Control;
typedef struct Half Half;
typedef struct PhiGroup PhiGroup;
typedef struct PhiEdge PhiEdge;

typedef struct Selector {
    const LegalFunction *function;
    const Target *target;
    MirFunction *mir;
    Arena *scratch;
    MirOperand *operands; // of each value; MIR_NONE if it is undefined
    Control *control;
    VECTOR(PhiEdge) phi_edges;
    const IrValue **phi_operands; // of each phi, in the order of its predecessors
    uint32_t *first_phi_edge;     // of each block, plus one

    IrBlockId block;
    MirInstVector insts; // of the block being made
    Location location;
    uint16_t flags;  // MirFlags for the instructions being made
    uint16_t access; // and their memory operand
    IrValue scc;     // the truth value that scc holds, if any
    uint32_t calls;  // so far: nothing is remembered across one
    MirOperand inputs[LEGAL_INPUT_COUNT];
    MirOperand second_result;               // of the last vector instruction
    MirOperand *results;                    // of the last call or inline assembly
    bool *is_in_tuple;                      // of each value, once lds_pairs.c needs it
    Half *halves;                           // likewise for halves.c
    IrValue held_store;                     // which goes out with the next one
    uint8_t *whole_wave_marks;              // of each value, once whole_wave.c needs them
    VECTOR(struct SealedUnit) sealed_units; // sealed_region.c's, for all regions in turn
    bool selects_alone;                     // no later value is selected together with this one
    Remembered remembered[REMEMBERED_COUNT];
} Selector;

static inline const IrInst *inst_of(const Selector *selector, IrValue value) {
    return legal_inst(selector->function, value);
}

static inline Source from_value(IrValue value) {
    return (Source){.value = value};
}

static inline Source from_bits(uint64_t bits) {
    return (Source){.is_constant = true, .bits = bits};
}

static inline Source from_operand(MirOperand operand) {
    return (Source){.operand = operand};
}

static inline int64_t offset_of(const Selector *selector, const IrInst *access) {
    return (int64_t)ir_const_bits(inst_of(selector, access->args[1]));
}

static inline unsigned mask_size(const Selector *selector) {
    return mir_mask_size(selector->mir);
}

static inline MirOperand exec_mask(const Selector *selector) {
    return mir_physical(REG_EXEC, mask_size(selector));
}

// The register of an IR_PART.
static inline MirOperand part_of_value(const Selector *selector, const IrInst *part) {
    return mir_part(selector->operands[part->args[0]], part->aux, legal_words(part));
}

// The one of a pair of scalar instructions that suits a lane mask.
#define MASK_OP(selector, name) (mask_size(selector) == 2 ? name##_B64 : name##_B32)

// select.c
MirOperand select_inst(Selector *selector, IrValue value);
uint16_t machine_flags(const IrInst *inst);

// operands.c
MirInst *emit_inst(Selector *selector, unsigned opcode, unsigned def_count, unsigned src_count);
void emit_copy(Selector *selector, MirOperand to, Source from);
MirOperand new_mask(Selector *selector);
unsigned size_of(const Selector *selector, const IrInst *inst);
Source source_part(const Selector *selector, Source source, unsigned index);
// A value becomes the constant or the register that it is.
Source resolved(const Selector *selector, Source source);
// A constant that an operand of this size can name, or MIR_NONE.
MirOperand constant_operand(uint64_t bits, unsigned size);
MirOperand in_register(Selector *selector, Source source, MirBank bank, unsigned size);
// The longest run of the first words that one operand can name: neighbours in a tuple, zeros, or
// undefined dwords. Its size is their count.
MirOperand leading_run(const Selector *selector, const IrValue *words, unsigned count);
// A register of the bank that holds these dwords, which is a new one unless they are such a run.
MirOperand gather_words(Selector *selector, const IrValue *words, unsigned count, MirBank bank);
Remembered *recall(Selector *selector, uint64_t kind, uint64_t key, bool from_other_blocks);
enum { RECALL_CONSTANT, RECALL_COPY = 1 << 8, RECALL_ADDRESS = 2 << 8, RECALL_PAIR = 3 << 8 };

// alu.c: these fit the sources to the instruction, and return its result
enum { CLAMP = 1, SIGNED_SRC0 = 2, SIGNED_SRC1 = 4 }; // options
// The dword in a VGPR whose high half is this value's low half, or 0.
IrValue high_half_source(const Selector *selector, IrValue value);
MirOperand emit_alu(Selector *selector, IsaOpcode opcode, unsigned options, const Source *sources);
MirInst *emit_alu_to(Selector *selector, MirOperand result, IsaOpcode opcode, unsigned options,
                     const Source *sources);

// A source of a packed f32 instruction whose lanes both read this dword.
Source splat_float(Selector *selector, IrValue word);

// float_pairs.c: returns whether it has set the value's operand, and a later value's too.
bool select_with_neighbour(Selector *selector, IrValue value);

// arithmetic.c
MirOperand select_arithmetic(Selector *selector, IrValue value);
MirOperand add_pairs(Selector *selector, IrOp op, MirBank bank, Source a, Source b);
// The lane mask that this one is the opposite of, or 0.
IrValue complement_of(const Selector *selector, IrValue mask);
void set_scc(Selector *selector, IrValue condition);

// memory.c, memory_model.c
MirOperand select_access(Selector *selector, IrValue value);
// base + distance, for the part of an offset that an instruction cannot hold.
Source moved_base(Selector *selector, IrValue base, int64_t distance);
bool has_moved_base(Selector *selector, IrValue base, int64_t distance);
unsigned cache_controls(const Selector *selector, const IrInst *access);
void order_before(Selector *selector, const IrInst *access);
void order_after(Selector *selector, const IrInst *access, bool returns);
// For a store whose cache controls are an intrinsic's own.
void order_before_store(Selector *selector, unsigned cache);
void select_fence(Selector *selector, const IrInst *fence);

// An access that is not IR_LOAD's, of LDS or of global memory as its format says.
MirInst *emit_special_load(Selector *selector, IsaOpcode opcode, bool returns, IrValue base,
                           int64_t offset);

// lds_pairs.c: returns whether it has dealt with a load or a store, and set a load's operand. It
// may set a later value's too.
bool select_with_partner(Selector *selector, IrValue value);

// halves.c: the earlier load whose register this one is to complete, or 0. The permutes that read
// the two then have this one's operand.
IrValue half_below(Selector *selector, IrValue value);

// buffers.c
MirOperand select_buffer_access(Selector *selector, IrValue value);
void select_load_to_lds(Selector *selector, const IrInst *load);

// images.c
MirOperand select_image_access(Selector *selector, const IrInst *access);

// machine_ops.c
MirOperand select_machine_op(Selector *selector, const IrInst *inst);
void set_m0(Selector *selector, IrValue value);
// Refuses an intrinsic whose constants make no instruction of this processor.
void require_encodable(const Selector *selector, const IrInst *call, const MirInst *inst);

// stack_buffer.c
MirOperand select_stack_address(Selector *selector, const IrInst *inst);
MirOperand select_stack_buffer_access(Selector *selector, const IrInst *access, MirOperand data,
                                      bool from_high_half);

// whole_wave.c
MirOperand select_whole_wave(Selector *selector, IrValue root);

// control.c
void start_control_flow(Selector *selector);
void start_block(Selector *selector);
void finish_block(Selector *selector, const IrInst *terminator);
// A comparison made in this block has no bit set for a lane that is off.
bool is_within_exec(const Selector *selector, IrValue mask);
MirBlock *machine_block(const Selector *selector, IrBlockId block);
// The preheader of the outermost loop around the block in hand, or that block itself.
IrBlockId outside_loops(const Selector *selector);
// Moves the last instructions, from `first` on, to there unless that already holds too many SGPRs
// for the loop. Returns their block.
IrBlockId hoist_from_loops(Selector *selector, uint32_t first, unsigned sgprs);

// phis.c: the first gives every phi its operand, and the second fills in what this block hands on.
void plan_phis(Selector *selector);
void feed_phis(Selector *selector);

// workgroup_ids.c, for processors that have them in ttmp registers
MirOperand read_workgroup_id(Selector *selector, unsigned dimension);
MirOperand select_launch_field(Selector *selector, const IrInst *inst);

// abi.c
void select_entry(Selector *selector);
void select_call(Selector *selector, const IrInst *inst);
MirOperand select_frame_end(Selector *selector);
void select_raise_stack(Selector *selector, const IrInst *inst);
void select_asm(Selector *selector, const IrInst *inst);
void select_return(Selector *selector, const IrInst *inst);

// carries.c. For a plain sum whose carry is not wanted they emit nothing, and give no operand.
MirOperand select_with_carry(Selector *selector, IrValue value);
MirOperand select_pair_with_carry(Selector *selector, IrValue value);

// memory_operands.c. The MirInst.access of an instruction that does the work of two accesses of one
// base, or of one that is given twice.
uint16_t add_memory_operand(Selector *selector, const IrInst *first, const IrInst *second);

#endif
