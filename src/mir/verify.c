// Checks machine IR at any stage. isa_check judges the operands: for virtual registers it is shown
// physical ones of the same banks, sizes and alignment.
#include "mir/mir.h"

#include "base/bits.h"
#include "mir/high_vgprs.h"

typedef struct Verifier {
    const MirFunction *function;
    Arena *scratch;
    uint64_t *defined; // units
    uint32_t block;
    const MirInst *inst;
    bool has_virtual_defs;
} Verifier;

static void require(const Verifier *verifier, bool condition, const char *problem) {
    if (condition)
        return;
    Buffer text = {.arena = verifier->scratch};
    if (verifier->inst)
        mir_print_inst(&text, verifier->function, verifier->block, verifier->inst);
    diag_fail(verifier->scratch->diag,
              verifier->inst ? verifier->inst->location : verifier->function->location,
              "bad machine code in %.*s, bb.%u: %s%s%.*s", STRING_ARGS(verifier->function->name),
              verifier->block, problem, text.count ? ": " : "",
              STRING_ARGS(buffer_contents(&text)));
}

static bool contains(IndexVector list, uint32_t block) {
    for (uint32_t i = 0; i < list.count; i++)
        if (list.items[i] == block)
            return true;
    return false;
}

// A block has few successors but can have many predecessors, so only the former are searched.
static void verify_edges(Verifier *verifier) {
    const MirFunction *function = verifier->function;
    uint32_t count = function->blocks.count,
             *arriving = NEW_ARRAY(verifier->scratch, uint32_t, count);
    for (verifier->block = 0; verifier->block < count; verifier->block++) {
        FOR_EACH (const uint32_t, successor, function->blocks.items[verifier->block].wave_succs) {
            require(verifier, *successor < count, "a successor is no block");
            arriving[*successor]++;
        }
    }
    for (verifier->block = 0; verifier->block < count; verifier->block++) {
        const MirBlock *block = &function->blocks.items[verifier->block];
        require(verifier, arriving[verifier->block] == block->wave_preds.count,
                "predecessors and successors disagree");
        FOR_EACH (const uint32_t, from, block->wave_preds)
            require(verifier,
                    *from < count &&
                        contains(function->blocks.items[*from].wave_succs, verifier->block),
                    "a predecessor has no edge to the block");
        FOR_EACH (const uint32_t, from, block->lane_preds)
            require(verifier, *from < count, "a lane predecessor is no block");
        require(verifier,
                !block->loop_end || (block->loop_end > verifier->block && block->loop_end <= count),
                "the loop's end is out of range");
    }
}

static void verify_way_in(const Verifier *verifier, IndexVector preds, uint32_t header) {
    uint32_t end = verifier->function->blocks.items[header].loop_end;
    FOR_EACH (const uint32_t, from, preds)
        require(verifier,
                (header <= *from && *from < end) ||
                    (verifier->block == header && *from + 1 == header),
                "a loop is entered other than at its header, from the block before");
}

static void verify_loops(Verifier *verifier) {
    const MirBlock *blocks = verifier->function->blocks.items;
    IndexVector open = {0};
    for (uint32_t index = 0; index < verifier->function->blocks.count; index++) {
        verifier->block = index;
        while (open.count && blocks[LAST(open)].loop_end <= index)
            open.count--;
        if (blocks[index].loop_end) {
            require(verifier,
                    index && (!open.count || blocks[index].loop_end <= blocks[LAST(open)].loop_end),
                    "a loop starts the function, or overlaps another");
            PUSH(verifier->scratch, open, index);
        }
        if (open.count) {
            verify_way_in(verifier, blocks[index].wave_preds, LAST(open));
            verify_way_in(verifier, blocks[index].lane_preds, LAST(open));
        }
    }
}

static void verify_operand(const Verifier *verifier, MirOperand operand) {
    const MirFunction *function = verifier->function;
    if (operand.kind == MIR_VIRTUAL) {
        require(verifier, operand.value < function->units.count, "a register was never made");
        MirUnit unit = function->units.items[operand.value];
        require(verifier, operand.size && unit.offset + operand.size <= unit.size,
                "an operand leaves its tuple");
        require(verifier, operand.bank == unit.bank, "an operand's bank is not its register's");
    } else if (operand.kind == MIR_PHYSICAL) {
        require(verifier, operand.size && operand.value + operand.size <= REG_COUNT,
                "no such physical register");
        require(verifier, operand.bank == mir_physical(operand.value, 1).bank,
                "an operand's bank is not its register's");
    } else if (operand.kind == MIR_SYMBOL) {
        require(verifier, operand.value < function->symbol_uses.count, "no such use of a symbol");
    } else if (operand.kind == MIR_STACK) {
        require(verifier, operand.value < function->stack_objects.count, "no such stack object");
    }
}

static void verify_high_vgprs(const Verifier *verifier) {
    const MirInst *inst = verifier->inst;
    for (uint32_t i = 0; i < inst->def_count + inst->src_count; i++) {
        MirOperand operand = inst->operands[i];
        require(verifier,
                !mir_is_physical_vgpr(operand) ||
                    operand.value % MIR_MAX_REGISTERS + operand.size <= MIR_MAX_REGISTERS,
                "a tuple runs over a multiple of 256 VGPRs");
        require(verifier, !mir_is_high_vgpr(operand) || mir_may_be_high_vgpr(inst, i),
                "the operand cannot be a VGPR past the first 256");
    }
}

static void verify_defs(Verifier *verifier) {
    const MirInst *inst = verifier->inst;
    for (uint32_t i = 0; i < inst->def_count + inst->src_count; i++)
        verify_operand(verifier, inst->operands[i]);
    if (target_has(verifier->function->target, FEATURE_HIGH_VGPRS))
        verify_high_vgprs(verifier);
    for (unsigned i = 0; i < inst->def_count; i++) {
        MirOperand def = mir_defs(inst)[i];
        require(verifier, mir_is_register(def) || def.kind == MIR_NONE, "a def is no register");
        for (uint32_t unit = def.value; def.kind == MIR_VIRTUAL && unit < def.value + def.size;
             unit++) {
            require(verifier,
                    !bitset_has(verifier->defined, unit) ||
                        (verifier->function->units.items[unit].flags & UNIT_VARIABLE),
                    "a register in SSA form is defined twice");
            bitset_add(verifier->defined, unit);
            verifier->has_virtual_defs = true;
        }
    }
}

static void verify_uses(const Verifier *verifier) {
    for (uint32_t i = 0; i < verifier->inst->src_count; i++) {
        MirOperand source = mir_srcs(verifier->inst)[i];
        for (unsigned part = 0; source.kind == MIR_VIRTUAL && part < source.size; part++)
            require(verifier, bitset_has(verifier->defined, source.value + part),
                    "a register is used but never defined");
    }
}

static void verify_pseudo(const Verifier *verifier) {
    const MirInst *inst = verifier->inst;
    const MirFunction *function = verifier->function;
    uint32_t dwords = 0;
    switch (inst->opcode) {
    case MIR_COPY:
        require(verifier, inst->def_count == 1 && inst->src_count >= 1,
                "a copy has one def and one source");
        require(verifier,
                !mir_is_register(mir_srcs(inst)[0]) ||
                    mir_srcs(inst)[0].size == mir_defs(inst)[0].size,
                "a copy changes the size");
        break;
    case MIR_PHI:
        require(verifier,
                inst->def_count == 1 &&
                    inst->src_count == function->blocks.items[verifier->block].lane_preds.count,
                "a phi needs a source for each lane predecessor");
        for (uint32_t i = 0; i < inst->src_count; i++)
            require(verifier,
                    mir_defs(inst)[0].kind == MIR_VIRTUAL &&
                        mir_srcs(inst)[i].kind != MIR_PHYSICAL &&
                        (mir_srcs(inst)[i].kind != MIR_VIRTUAL ||
                         mir_srcs(inst)[i].size == mir_defs(inst)[0].size),
                    "a phi's registers must be virtual, and of one size");
        break;
    case MIR_REG_SEQUENCE:
        for (uint32_t i = 0; i < inst->src_count; i++)
            dwords += mir_srcs(inst)[i].size;
        require(verifier, inst->def_count == 1 && dwords == mir_defs(inst)[0].size,
                "the parts do not add up to the tuple");
        break;
    case MIR_INLINE_ASM:
        require(verifier, inst->fields.control < function->asms.count, "no such asm statement");
        require(verifier,
                function->asms.items[inst->fields.control].output_count <= inst->def_count &&
                    function->asms.items[inst->fields.control].input_count <= inst->src_count,
                "the asm statement lacks operands");
        break;
    default: break;
    }
}

// The registers that stand in for one instruction's virtual ones.
typedef struct StandIns {
    const MirFunction *function;
    MirOperand virtuals[ISA_MAX_DEFS + ISA_MAX_SRCS];
    uint32_t regs[ISA_MAX_DEFS + ISA_MAX_SRCS], count;
    uint32_t next[BANK_COUNT];
} StandIns;

static void stand_in(StandIns *stand_ins, IsaOperand *out, MirOperand operand, bool must_be_vcc) {
    if (operand.kind == MIR_STACK)
        *out = (IsaOperand){ISA_REGISTER, 1, 0, REG_SGPR0};
    if (operand.kind != MIR_VIRTUAL)
        return;
    uint32_t at = 0;
    while (at < stand_ins->count && stand_ins->virtuals[at].value != operand.value)
        at++;
    if (at == stand_ins->count) {
        unsigned misalignment = stand_ins->function->units.items[operand.value].offset % 4;
        stand_ins->virtuals[stand_ins->count++] = operand;
        stand_ins->regs[at] = stand_ins->next[operand.bank] + misalignment;
        stand_ins->next[operand.bank] += (uint32_t)align_up(misalignment + operand.size, 4);
    }
    uint32_t reg = must_be_vcc && operand.bank == BANK_SGPR ? REG_VCC : stand_ins->regs[at];
    *out = (IsaOperand){ISA_REGISTER, operand.size, operand.modifiers, (uint16_t)reg};
}

static void to_physical(const MirFunction *function, const MirInst *inst, IsaInst *out) {
    const IsaInfo *info = &isa_table[inst->opcode];
    StandIns stand_ins = {function, .next = {REG_SGPR0, REG_VGPR0, REG_AGPR0}};
    bool is_short = info->format <= FORMAT_VOPC && inst->form != FORM_E64;
    mir_to_isa(inst, out);
    for (unsigned i = 0; i < MIN(inst->def_count, ISA_MAX_DEFS); i++)
        if (info->defs[i])
            stand_in(&stand_ins, &out->defs[i], mir_defs(inst)[i],
                     is_short && info->defs[i] == TYPE_MASK);
    for (unsigned i = 0; i < MIN(inst->src_count, ISA_MAX_SRCS); i++) {
        MirOperand source = mir_srcs(inst)[i];
        if (info->srcs[i])
            stand_in(&stand_ins, &out->srcs[i], source, is_short && info->srcs[i] == TYPE_MASK);
    }
    // It is the allocator that makes tied operands one register.
    for (unsigned i = 0; i < MIN(inst->def_count, ISA_MAX_DEFS); i++) {
        const MirOperand *tied = mir_tied_source(inst, i);
        size_t index = tied ? (size_t)(tied - mir_srcs(inst)) : ISA_MAX_SRCS;
        if (index < ISA_MAX_SRCS && info->srcs[index] &&
            (tied->kind == MIR_VIRTUAL || mir_defs(inst)[i].kind == MIR_VIRTUAL))
            out->srcs[index] =
                (IsaOperand){ISA_REGISTER, out->defs[i].size, tied->modifiers, out->defs[i].reg};
    }
}

const char *mir_check_inst(const MirFunction *function, const MirInst *inst) {
    IsaInst physical[2];
    to_physical(function, inst, physical);
    return isa_check(function->target, physical);
}

static void verify_real(const Verifier *verifier, const MirBlock *block, uint32_t index) {
    const MirInst *inst = verifier->inst;
    IsaInst physical[2];
    to_physical(verifier->function, inst, &physical[0]);
    if (inst->form == FORM_DUAL_X) {
        const MirInst *partner =
            index + 1 < block->insts.count ? block->insts.items[index + 1] : NULL;
        require(verifier, partner && partner->form == FORM_DUAL_Y && !mir_is_pseudo(partner),
                "a VOPD pair has been parted");
        mir_to_isa(partner, &physical[1]);
        require(verifier, high_bits_agree(mir_high_bits(inst), mir_high_bits(partner)),
                "the halves of a VOPD pair need different settings of s_set_vgpr_msb");
    }
    require(verifier,
            inst->form != FORM_DUAL_Y ||
                (index && block->insts.items[index - 1]->form == FORM_DUAL_X),
            "a VOPD pair has been parted");
    const char *problem = isa_check(verifier->function->target, physical);
    require(verifier, !problem, problem);
    require(verifier,
            !mir_is(inst, ISA_BRANCH) || contains(block->wave_succs, inst->fields.control),
            "a branch's target is no successor");
}

static void verify_insts(Verifier *verifier, MirInstVector insts, bool only_defs) {
    for (uint32_t i = 0; i < insts.count; i++) {
        verifier->inst = insts.items[i];
        if (only_defs) {
            verify_defs(verifier);
            continue;
        }
        verify_uses(verifier);
        if (mir_is_pseudo(verifier->inst))
            verify_pseudo(verifier);
        else
            verify_real(verifier, &verifier->function->blocks.items[verifier->block], i);
    }
}

void mir_verify(const MirFunction *function, Arena *scratch) {
    Verifier verifier = {function, scratch,
                         NEW_ARRAY(scratch, uint64_t, bitset_words(function->units.count))};
    verify_edges(&verifier);
    for (unsigned sweep = 0; sweep < 2; sweep++) {
        for (verifier.block = 0; verifier.block < function->blocks.count; verifier.block++) {
            verify_insts(&verifier, function->blocks.items[verifier.block].phis, sweep == 0);
            verify_insts(&verifier, function->blocks.items[verifier.block].insts, sweep == 0);
        }
    }
    verifier.inst = NULL;
    if (verifier.has_virtual_defs) // later, branches may be threaded past a preheader
        verify_loops(&verifier);
}
