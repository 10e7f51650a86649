// Packs 16-bit values two to a register, on processors whose instructions can name either half.
//
// It runs on merged copies, and only where it gains a wave or saves spills, since a write of one
// half has to wait for a load of the other. Two values that are live together become one variable,
// and a write of either keeps the rest of it as a tied source. So the later steps know only dwords.
#include "regalloc/allocator.h"
#include "schedule/order.h"

#include <stdlib.h>

typedef struct Half {
    uint32_t unit, start, end;
} Half;

typedef VECTOR(Half) Halves;

// What stands in for an instruction that reads or writes a whole register.
typedef struct HalfForms {
    uint16_t whole, low, high;
} HalfForms;

#define LOAD_FORMS(segment)                                                                        \
    {segment##_LOAD_USHORT, segment##_LOAD_SHORT_D16, segment##_LOAD_SHORT_D16_HI}
#define STORE_FORMS(segment)                                                                       \
    {segment##_STORE_SHORT, segment##_STORE_SHORT, segment##_STORE_SHORT_D16_HI}

static const HalfForms *memory_forms(const MirInst *inst) {
    static const HalfForms forms[] = {LOAD_FORMS(GLOBAL),
                                      LOAD_FORMS(FLAT),
                                      LOAD_FORMS(SCRATCH),
                                      LOAD_FORMS(BUFFER),
                                      {DS_READ_U16, DS_READ_U16_D16, DS_READ_U16_D16_HI},
                                      STORE_FORMS(GLOBAL),
                                      STORE_FORMS(FLAT),
                                      STORE_FORMS(SCRATCH),
                                      STORE_FORMS(BUFFER),
                                      {DS_WRITE_B16, DS_WRITE_B16, DS_WRITE_B16_D16_HI}};
    for (unsigned i = 0; mir_is(inst, ISA_LOADS | ISA_STORES) && i < COUNT_OF(forms); i++)
        if (forms[i].whole == inst->opcode)
            return &forms[i];
    return NULL;
}

static bool is_long_vector_alu(const MirInst *inst) {
    return mir_is_valu(inst) && (inst->form == FORM_E64 ||
                                 (inst->form == FORM_PLAIN && mir_format(inst) >= FORMAT_VOP3));
}

// With ECC a 16-bit load may clear the other half of its register.
static bool may_write_either_half(const Target *target, const MirInst *inst) {
    const IsaInfo *info = &isa_table[inst->opcode];
    if (mir_is_pseudo(inst))
        return inst->opcode == MIR_IMPLICIT_DEF ||
               (inst->opcode == MIR_COPY && !mir_srcs(inst)[0].modifiers);
    if (memory_forms(inst))
        return !target_has(target, FEATURE_SRAMECC);
    return is_long_vector_alu(inst) && (info->traits & TRAIT_TRUE16) &&
           isa_type_is_16_bit(info->defs[0]) && inst->def_count == 1 && !mir_tied_source(inst, 0) &&
           inst->src_count == isa_source_count(inst->opcode);
}

static bool may_read_either_half(const MirInst *inst, uint32_t source) {
    const IsaInfo *info = &isa_table[inst->opcode];
    const MirOperand *operand = &mir_srcs(inst)[source];
    if (memory_forms(inst))
        return source == 1;
    if (!is_long_vector_alu(inst) || source >= ISA_MAX_SRCS || operand == mir_tied_source(inst, 0))
        return false;
    return info->traits & TRAIT_MIXED
               ? operand->modifiers & MOD_OP_SEL_HI
               : (info->traits & TRAIT_TRUE16) && isa_type_is_16_bit(info->srcs[source]);
}

static bool *find_half_values(const MirFunction *function, Arena *scratch) {
    bool *is_half = NEW_UNSET(scratch, bool, function->units.count);
    for (uint32_t unit = 0; unit < function->units.count; unit++)
        is_half[unit] =
            function->units.items[unit].bank == BANK_VGPR && function->units.items[unit].size == 1;
    FOR_EACH (const MirBlock, block, function->blocks) {
        FOR_EACH (MirInst *, item, block->insts) {
            const MirInst *inst = *item;
            for (uint32_t i = 0; i < inst->def_count + inst->src_count; i++) {
                MirOperand operand = inst->operands[i];
                if (operand.kind == MIR_VIRTUAL && is_half[operand.value])
                    is_half[operand.value] =
                        !(operand.modifiers & MOD_HIGH) &&
                        (i < inst->def_count ? may_write_either_half(function->target, inst)
                                             : may_read_either_half(inst, i - inst->def_count));
            }
        }
    }
    return is_half;
}

// Those whose lives are about as long stand together, in the order that they start.
static int compare_lives(const void *left, const void *right) {
    const Half *a = left, *b = right;
    unsigned a_length = bit_length(a->end - a->start) / 2,
             b_length = bit_length(b->end - b->start) / 2;
    if (a_length != b_length)
        return a_length < b_length ? -1 : 1;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return a->unit < b->unit ? -1 : a->unit > b->unit;
}

static Halves list_halves(const MirFunction *function, const Liveness *liveness, Arena *scratch) {
    enum { SHORTEST_LIFE = 8 };
    const bool *is_half = find_half_values(function, scratch);
    Halves halves = {0};
    FOR_EACH (const uint32_t, unit, liveness->order) {
        Half half = {*unit, liveness->ranges[*unit].items[0].start,
                     LAST(liveness->ranges[*unit]).end};
        if (is_half[*unit] && half.end - half.start >= SHORTEST_LIFE)
            PUSH(scratch, halves, half);
    }
    if (halves.count)
        qsort(halves.items, halves.count, sizeof(Half), compare_lives);
    return halves;
}

// Takes one from `changes` where the two ranges start to overlap, and adds it back where they stop.
static void count_overlap(Range a, Range b, int32_t *changes) {
    for (uint32_t i = 0, j = 0; i < a.count && j < b.count;) {
        uint32_t start = MAX(a.items[i].start, b.items[j].start),
                 end = MIN(a.items[i].end, b.items[j].end);
        if (start < end) {
            changes[start]--;
            changes[end]++;
        }
        a.items[i].end == end ? i++ : j++;
    }
}

// `partners` gets each packed unit's other half, plus one. Returns the peak pressure that is left.
static unsigned choose_partners(const MirFunction *function, const Liveness *liveness,
                                uint32_t *partners, Arena *scratch) {
    Halves halves = list_halves(function, liveness, scratch);
    int32_t *changes = NEW_ARRAY(scratch, int32_t, liveness->position_count + 1);
    for (uint32_t i = 0; i + 1 < halves.count; i++) {
        Half a = halves.items[i], b = halves.items[i + 1];
        if (MAX(a.start, b.start) >= MIN(a.end, b.end))
            continue;
        partners[a.unit] = b.unit + 1;
        partners[b.unit] = a.unit + 1;
        count_overlap(liveness->ranges[a.unit], liveness->ranges[b.unit], changes);
        i++;
    }
    int32_t *pressure = find_pressure(function, liveness, BANK_VGPR, 0, NULL, scratch), change = 0;
    for (uint32_t position = 0; position < liveness->position_count; position++)
        pressure[position] += change += changes[position];
    return (unsigned)highest(pressure, liveness->position_count);
}

// The one with the lower number has the low half, and gives the register its name.
static MirOperand packed_operand(MirOperand operand, const uint32_t *partners) {
    operand.value = MIN(operand.value, partners[operand.value] - 1);
    return operand;
}

static bool is_high(MirOperand operand, const uint32_t *partners) {
    return partners[operand.value] - 1 < operand.value;
}

static void read_half(MirInst *inst, MirOperand *source, const uint32_t *partners) {
    if (is_high(*source, partners) && memory_forms(inst))
        inst->opcode = memory_forms(inst)->high;
    else if (is_high(*source, partners))
        source->modifiers |= MOD_HIGH;
    *source = packed_operand(*source, partners);
}

// Returns the instruction to stand in its place.
static MirInst *write_half(MirFunction *function, MirInst *inst, const uint32_t *partners,
                           bool keeps_other) {
    MirOperand def = packed_operand(mir_defs(inst)[0], partners);
    bool goes_high = is_high(mir_defs(inst)[0], partners);
    mir_defs(inst)[0] = def;
    if (inst->opcode == MIR_IMPLICIT_DEF && keeps_other)
        inst->opcode = MIR_REMOVED;
    if (inst->opcode == MIR_REMOVED || inst->opcode == MIR_IMPLICIT_DEF ||
        (!goes_high && !keeps_other))
        return inst;
    const HalfForms *load = memory_forms(inst);
    unsigned opcode = inst->opcode == MIR_COPY ? V_MOV_B16 : inst->opcode;
    if (load)
        opcode = goes_high ? load->high : load->low;
    uint32_t count = isa_source_count(opcode) + (!load && keeps_other);
    MirInst *packed = mir_create(function, opcode, 1, count);
    memcpy(packed, inst, sizeof *inst + (1 + MIN(inst->src_count, count)) * sizeof(MirOperand));
    packed->opcode = (uint16_t)opcode;
    packed->src_count = count;
    if (inst->opcode == MIR_COPY) {
        packed->form = FORM_E64;
        if (mir_is_const(mir_srcs(packed)[0]))
            mir_srcs(packed)[0].value &= UINT16_MAX;
    }
    if (keeps_other)
        mir_srcs(packed)[load ? isa_tied_source(opcode) : count - 1] = mir_part(def, 0, 1);
    if (goes_high && !load)
        mir_defs(packed)[0].modifiers |= MOD_HIGH;
    return packed;
}

static void rewrite_block(MirFunction *function, const Liveness *liveness, uint32_t block,
                          const uint32_t *partners) {
    uint32_t position = liveness->block_start[block];
    FOR_EACH (MirInst *, item, function->blocks.items[block].insts) {
        MirInst *inst = *item;
        position++;
        for (uint32_t i = 0; i < inst->src_count; i++)
            if (mir_srcs(inst)[i].kind == MIR_VIRTUAL && partners[mir_srcs(inst)[i].value])
                read_half(inst, &mir_srcs(inst)[i], partners);
        MirOperand def = inst->def_count ? mir_defs(inst)[0] : (MirOperand){0};
        if (def.kind != MIR_VIRTUAL || !partners[def.value])
            continue;
        function->units.items[packed_operand(def, partners).value].flags = UNIT_VARIABLE;
        *item = write_half(function, inst, partners,
                           is_live_at(liveness->ranges[partners[def.value] - 1], position));
    }
}

bool has_many_halves(const MirFunction *function) {
    enum { FEWEST = 16 };
    if (!target_has(function->target, FEATURE_REAL_TRUE16))
        return false;
    unsigned count = 0;
    FOR_EACH (const MirBlock, block, function->blocks)
        FOR_EACH (MirInst *, inst, block->insts)
            count += isa_type_is_16_bit(isa_table[(*inst)->opcode].srcs[0]) ||
                     (isa_table[(*inst)->opcode].traits & TRAIT_MIXED) ||
                     (mir_is(*inst, ISA_STORES) && memory_forms(*inst));
    return count >= FEWEST || (count && function->chance);
}

bool pack_halves(MirFunction *function, const Liveness *liveness, Arena *scratch) {
    uint32_t *partners = NEW_ARRAY(scratch, uint32_t, function->units.count);
    unsigned before =
                 (unsigned)highest(find_pressure(function, liveness, BANK_VGPR, 0, NULL, scratch),
                                   liveness->position_count),
             after = choose_partners(function, liveness, partners, scratch);
    bool saves_spills = before > mir_vgpr_limit(function) && after < before;
    if (!saves_spills && mir_vgpr_goal(function, after) == mir_vgpr_goal(function, before) &&
        !function->chance)
        return false;
    for (uint32_t block = 0; block < function->blocks.count; block++)
        rewrite_block(function, liveness, block, partners);
    mir_drop_removed(function);
    return true;
}
