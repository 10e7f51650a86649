// Proves that register allocation kept the meaning of the code, knowing nothing of how it was done.
//
// Each source makes a claim: this place holds that unit. Claims are carried backwards, through the
// copies, spills and reloads that move them from place to place, until they meet the instruction
// that defines the unit and are found true or false. A claim that meets no definition is about a
// value that doesn't matter. Scalar claims follow the wave's edges, and vector ones the lanes'.
#include "base/bits.h"
#include "regalloc/allocator.h"
#include "regalloc/regalloc.h"

// A place is a register, or one of these, or a dword of a spill slot.
enum { PLACE_LOST = REG_COUNT, PLACE_CONSTANT, PLACE_FIRST_SLOT };
// A register that the virtual code names counts as the unit of its own number.
enum { FIRST_VIRTUAL = REG_COUNT };
#define NOT_TRACKED UINT32_MAX

typedef struct RecordedInst {
    const MirInst *inst;
    const MirInst *original; // a copy with the virtual operands
} RecordedInst;

typedef struct RecordedUnit {
    uint32_t first_block; // with a definition
    uint32_t definitions;
} RecordedUnit;

struct AllocationRecord {
    RecordedInst *insts;
    uint32_t *block_starts; // and the last block's end
    uint32_t block_count, unit_count;
    RecordedUnit *units;
};

typedef struct Claim {
    uint32_t place, unit;
    uint32_t constant; // in PLACE_CONSTANT
    bool is_vector;
    const MirInst *reader; // for the message
} Claim;

typedef VECTOR(Claim) Claims;

// A claim within the block at hand, on two lists. Links are indices plus one.
typedef struct OpenClaim {
    Claim claim;
    uint32_t next_at_place, next_of_unit;
    bool closed;
} OpenClaim;

typedef struct BlockClaims {
    Claims at_end;
    bool checked; // against all of those
} BlockClaims;

typedef struct Checker {
    const MirFunction *function;
    const AllocationRecord *record;
    Arena *arena;
    BlockClaims *blocks;
    VECTOR(OpenClaim) open;
    uint32_t *at_place, *of_unit; // the heads of the lists
    Claims moved;
} Checker;

static uint32_t unit_of(MirOperand operand, unsigned part) {
    if (operand.kind == MIR_VIRTUAL)
        return FIRST_VIRTUAL + operand.value + part;
    bool allocatable = operand.value + part < REG_TTMP0 || operand.value >= REG_VGPR0;
    return operand.kind == MIR_PHYSICAL && allocatable ? operand.value + part : NOT_TRACKED;
}

static void record_definitions(AllocationRecord *record, const MirInst *inst, uint32_t block) {
    for (unsigned i = 0; i < inst->def_count; i++) {
        for (unsigned part = 0; part < mir_defs(inst)[i].size; part++) {
            uint32_t unit = unit_of(mir_defs(inst)[i], part);
            if (unit != NOT_TRACKED && !record->units[unit].definitions++)
                record->units[unit].first_block = block;
        }
    }
}

AllocationRecord *machine_record_virtual_code(const MirFunction *function) {
    Arena *arena = function->arena;
    size_t count = 0;
    FOR_EACH (const MirBlock, block, function->blocks)
        count += block->insts.count;
    uint32_t unit_count = FIRST_VIRTUAL + function->units.count, next = 0;
    AllocationRecord *record = NEW(arena, AllocationRecord);
    *record = (AllocationRecord){NEW_UNSET(arena, RecordedInst, count),
                                 NEW_ARRAY(arena, uint32_t, function->blocks.count + 1),
                                 function->blocks.count, unit_count,
                                 NEW_ARRAY(arena, RecordedUnit, unit_count)};
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        FOR_EACH (MirInst *, item, function->blocks.items[b].insts) {
            const MirInst *inst = *item;
            size_t size = sizeof *inst + sizeof(MirOperand) * (inst->def_count + inst->src_count);
            record->insts[next++] = (RecordedInst){inst, arena_copy(arena, inst, size)};
            record_definitions(record, inst, b);
        }
        record->block_starts[b + 1] = next;
    }
    for (uint32_t unit = 0; unit < function->units.count; unit++)
        if (function->units.items[unit].flags & UNIT_VARIABLE)
            record->units[FIRST_VIRTUAL + unit].definitions++; // it may carry a value round a loop
    return record;
}

static const char *opcode_name(const MirInst *inst) {
    return !mir_is_pseudo(inst)       ? isa_name(inst->opcode)
           : inst->opcode == MIR_COPY ? "COPY"
                                      : "a pseudo instruction";
}

static _Noreturn void fail(const Checker *checker, const MirInst *inst, const char *problem) {
    diag_fail(checker->arena->diag, inst->location, "internal error: register allocation: %s %s",
              opcode_name(inst), problem);
}

static _Noreturn void fail_claim(const Checker *checker, Claim claim) {
    bool is_virtual = claim.unit >= FIRST_VIRTUAL;
    diag_fail(checker->arena->diag, claim.reader->location,
              "internal error: register allocation: %s doesn't get the value of %s %u, which %s",
              opcode_name(claim.reader), is_virtual ? "unit" : "register",
              claim.unit - (is_virtual ? FIRST_VIRTUAL : 0),
              claim.place == PLACE_LOST ? "is overwritten on the way" : "is somewhere else");
}

// Returns whether it is new.
static bool open_claim(Checker *checker, Claim claim) {
    for (uint32_t *link = &checker->of_unit[claim.unit]; *link;) {
        OpenClaim *other = &checker->open.items[*link - 1];
        if (other->closed) {
            *link = other->next_of_unit;
            continue;
        }
        if (other->claim.place == claim.place && other->claim.constant == claim.constant)
            return false;
        link = &other->next_of_unit;
    }
    PUSH(checker->arena, checker->open,
         (OpenClaim){claim, checker->at_place[claim.place], checker->of_unit[claim.unit]});
    checker->at_place[claim.place] = checker->of_unit[claim.unit] = checker->open.count;
    return true;
}

// Closes the next claim of a list, and returns it, or null at the end.
static const Claim *take_claim(Checker *checker, uint32_t *head, bool by_place) {
    while (*head) {
        OpenClaim *open = &checker->open.items[*head - 1];
        *head = by_place ? open->next_at_place : open->next_of_unit;
        if (!open->closed) {
            open->closed = true;
            return &open->claim;
        }
    }
    return NULL;
}

static void reopen_moved(Checker *checker) {
    FOR_EACH (const Claim, claim, checker->moved)
        open_claim(checker, *claim);
    checker->moved.count = 0;
}

// The claim, about a dword of a physical operand or of a constant.
static Claim claim_at(Claim claim, MirOperand operand, unsigned part) {
    claim.place = operand.kind == MIR_PHYSICAL ? operand.value + part
                  : mir_is_const(operand)      ? PLACE_CONSTANT
                                               : PLACE_LOST;
    claim.constant = mir_is_const(operand) ? mir_const_word(operand, part) : 0;
    return claim;
}

// A spill slot, as if it were a register.
static MirOperand slot_operand(const MirInst *inst, MirOperand reg) {
    return (MirOperand){(uint32_t)inst->fields.immediate, MIR_STACK, reg.size, 0, reg.bank};
}

static uint32_t place_of(MirOperand operand, unsigned part) {
    if (operand.kind != MIR_STACK)
        return operand.value + part;
    return PLACE_FIRST_SLOT + 2 * (operand.value + part) + (operand.bank != BANK_SGPR);
}

static void undo_move(Checker *checker, MirOperand to, MirOperand from) {
    for (unsigned part = 0; part < to.size; part++) {
        const Claim *claim;
        while ((claim = take_claim(checker, &checker->at_place[place_of(to, part)], true))) {
            Claim earlier = claim_at(*claim, from, part);
            if (from.kind == MIR_STACK)
                earlier.place = place_of(from, part);
            PUSH(checker->arena, checker->moved, earlier);
        }
    }
    reopen_moved(checker);
}

// The place gets a new value, which is that of `unit` if any.
static void undo_write(Checker *checker, uint32_t place, uint32_t unit) {
    const Claim *claim;
    while ((claim = take_claim(checker, &checker->at_place[place], true)))
        if (claim->unit != unit)
            open_claim(checker, claim_at(*claim, (MirOperand){MIR_NONE}, 0));
}

static void undo_added(Checker *checker, const MirInst *inst) {
    for (uint32_t i = 0; i < inst->def_count + inst->src_count; i++)
        if (inst->operands[i].kind == MIR_VIRTUAL)
            fail(checker, inst, "still has a virtual register");
    if (inst->opcode == MIR_SPILL)
        undo_move(checker, slot_operand(inst, mir_srcs(inst)[0]), mir_srcs(inst)[0]);
    else if (inst->opcode == MIR_RELOAD)
        undo_move(checker, mir_defs(inst)[0], slot_operand(inst, mir_defs(inst)[0]));
    else if (inst->opcode == MIR_COPY)
        undo_move(checker, mir_defs(inst)[0], mir_srcs(inst)[0]);
    else if (inst->opcode != MIR_IMPLICIT_DEF)
        fail(checker, inst, "is new or has moved");
}

// Whether the result is the source itself, and travels along the same edges.
static bool is_plain_move(const MirInst *original) {
    if (original->opcode != MIR_COPY && original->opcode != S_MOV_B32 &&
        original->opcode != S_MOV_B64 && original->opcode != V_MOV_B32)
        return false;
    MirOperand to = mir_defs(original)[0], from = mir_srcs(original)[0];
    if (unit_of(to, 0) == NOT_TRACKED || to.modifiers || from.modifiers ||
        original->form > FORM_E64)
        return false;
    return mir_is_const(from) || (unit_of(from, 0) != NOT_TRACKED && from.size == to.size &&
                                  (from.bank == BANK_SGPR) == (to.bank == BANK_SGPR));
}

// What claims are left of the units that it defines must be claims of its source, if it is a move.
static void undo_definition(Checker *checker, const MirInst *original, MirOperand def) {
    bool is_move = is_plain_move(original);
    for (unsigned part = 0; part < def.size && unit_of(def, part) != NOT_TRACKED; part++) {
        const Claim *claim;
        while ((claim = take_claim(checker, &checker->of_unit[unit_of(def, part)], false))) {
            if (original->opcode == MIR_IMPLICIT_DEF)
                continue;
            if (!is_move)
                fail_claim(checker, *claim);
            MirOperand source = mir_srcs(original)[0];
            Claim earlier = *claim;
            earlier.unit = unit_of(source, part);
            if (!mir_is_const(source))
                PUSH(checker->arena, checker->moved, earlier);
            else if (claim->place != PLACE_CONSTANT ||
                     claim->constant != mir_const_word(source, part))
                fail_claim(checker, *claim);
        }
    }
    reopen_moved(checker);
}

static void check_operands(const Checker *checker, const MirInst *inst, const MirInst *original) {
    if (inst->opcode != original->opcode || inst->def_count != original->def_count ||
        inst->src_count != original->src_count)
        fail(checker, original, "has changed");
    for (uint32_t i = 0; i < inst->def_count + inst->src_count; i++) {
        MirOperand now = inst->operands[i], before = original->operands[i];
        bool rematerialised = i >= inst->def_count && mir_is_const(now);
        bool fits = before.kind != MIR_VIRTUAL
                        ? now.kind == before.kind && now.value == before.value
                    : now.kind == MIR_PHYSICAL
                        ? now.size == before.size && now.value + now.size <= REG_COUNT &&
                              (now.value < REG_VGPR0) == (before.bank == BANK_SGPR)
                        : rematerialised;
        if (!fits)
            fail(checker, inst, "has an operand of the wrong kind or size");
    }
}

// A user's lists of clobbers and outputs may name a register twice.
static bool names_both(const MirInst *original, unsigned a, unsigned b) {
    return original->opcode == MIR_INLINE_ASM && mir_defs(original)[a].kind == MIR_PHYSICAL &&
           mir_defs(original)[b].kind == MIR_PHYSICAL;
}

const char *broken_constraint(const MirInst *inst, const MirInst *original) {
    for (unsigned d = 0; d < inst->def_count; d++) {
        MirOperand def = mir_defs(inst)[d];
        const MirOperand *tied = mir_tied_source(inst, d);
        if (tied && mir_is_register(*tied) && def.kind != MIR_VIRTUAL &&
            (tied->kind != def.kind || tied->value != def.value))
            return "has its tied operands in different registers";
        for (unsigned other = 0; other < d && unit_of(def, 0) != NOT_TRACKED; other++)
            if (mir_overlap(def, mir_defs(inst)[other]) && !names_both(original, d, other))
                return "has two results in one register";
        // Inline assembly's tied operands are not in the table, so it keeps its own rules.
        if (!(inst->flags & MIR_EARLY_CLOBBER) || inst->opcode == MIR_INLINE_ASM)
            continue;
        for (uint32_t i = 0; i < inst->src_count; i++)
            if (&mir_srcs(inst)[i] != tied && unit_of(def, 0) != NOT_TRACKED &&
                mir_overlap(def, mir_srcs(inst)[i]))
                return "overwrites a source early";
    }
    return NULL;
}

bool call_destroys(const MirFunction *function, unsigned reg) {
    bool is_stack_buffer = mir_stack_is_buffer(function) && reg < STACK_BUFFER_SIZE;
    return !is_stack_buffer && !mir_survives_calls(function, reg);
}

static void undo_original(Checker *checker, const MirInst *inst, const MirInst *original) {
    check_operands(checker, inst, original);
    const char *problem = broken_constraint(inst, original);
    if (problem)
        fail(checker, inst, problem);
    if (is_plain_move(original)) {
        undo_move(checker, mir_defs(inst)[0], mir_srcs(inst)[0]);
    } else if (inst->opcode != MIR_IMPLICIT_DEF) {
        for (unsigned d = 0; d < inst->def_count; d++)
            for (unsigned part = 0;
                 mir_is_register(mir_defs(inst)[d]) && part < mir_defs(inst)[d].size; part++)
                undo_write(checker, mir_defs(inst)[d].value + part,
                           unit_of(mir_defs(original)[d], part));
    }
    for (unsigned d = 0; d < inst->def_count; d++)
        undo_definition(checker, original, mir_defs(original)[d]);
    for (unsigned reg = 0; inst->opcode == MIR_CALL && reg < REG_COUNT; reg++)
        if (checker->at_place[reg] && call_destroys(checker->function, reg))
            undo_write(checker, reg, NOT_TRACKED);
    for (uint32_t i = 0; i < inst->src_count; i++) {
        MirOperand source = mir_srcs(original)[i];
        for (unsigned part = 0; part < source.size && unit_of(source, part) != NOT_TRACKED;
             part++) {
            Claim claim = {.unit = unit_of(source, part),
                           .is_vector = source.bank != BANK_SGPR,
                           .reader = inst};
            open_claim(checker, claim_at(claim, mir_srcs(inst)[i], part));
        }
    }
}

// Empties the lists into `claims`.
static void close_all(Checker *checker, Claims *claims) {
    claims->count = 0;
    FOR_EACH (const OpenClaim, open, checker->open) {
        checker->at_place[open->claim.place] = checker->of_unit[open->claim.unit] = 0;
        if (!open->closed)
            PUSH(checker->arena, *claims, open->claim);
    }
    checker->open.count = 0;
}

// The end of the recorded instructions, less those at that end which have been removed.
static uint32_t end_of_kept(const AllocationRecord *record, uint32_t first, uint32_t end) {
    while (end > first && record->insts[end - 1].inst->opcode == MIR_REMOVED)
        end--;
    return end;
}

// A copy that is gone moves nothing, so what is claimed of its result must hold of its source.
static void undo_removed(Checker *checker, uint32_t first, uint32_t end) {
    while (end > first) {
        const MirInst *original = checker->record->insts[--end].original;
        if (!is_plain_move(original))
            fail(checker, original, "is gone");
        undo_definition(checker, original, mir_defs(original)[0]);
    }
}

// The index of the instruction that hands exec to the next block, or the block's length.
static uint32_t exec_handover(const MirBlock *block) {
    for (uint32_t at = 0; at < block->insts.count; at++) {
        const MirInst *inst = block->insts.items[at];
        if ((inst->flags & MIR_BLOCK_END) &&
            (mir_is(inst, ISA_WRITES_EXEC) ||
             (inst->def_count && mir_overlap(mir_defs(inst)[0], mir_physical(REG_EXEC, 2)))))
            return at;
    }
    return block->insts.count;
}

static void undo_block(Checker *checker, uint32_t index, Claims *at_start) {
    const AllocationRecord *record = checker->record;
    const MirBlock *block = &checker->function->blocks.items[index];
    FOR_EACH (const Claim, claim, checker->blocks[index].at_end)
        open_claim(checker, *claim);
    uint32_t first = record->block_starts[index], end = record->block_starts[index + 1];
    uint32_t kept = end_of_kept(record, first, end), handover = exec_handover(block);
    for (uint32_t i = block->insts.count; i--;) {
        const MirInst *inst = block->insts.items[i];
        if (kept == first || record->insts[kept - 1].inst != inst) {
            if (i > handover && inst->operands[0].bank != BANK_SGPR)
                fail(checker, inst, "runs with the next block's lanes");
            undo_added(checker, inst);
            continue;
        }
        undo_removed(checker, kept, end);
        end = kept - 1;
        undo_original(checker, inst, record->insts[end].original);
        kept = end_of_kept(record, first, end);
    }
    undo_removed(checker, first, end);
    close_all(checker, at_start);
}

// A value with one definition reaches no block above it, not even round a loop: on the path that
// skips the definition no lane needs it.
static bool may_reach(const Checker *checker, uint32_t unit, uint32_t block) {
    RecordedUnit recorded = checker->record->units[unit];
    if (unit < FIRST_VIRTUAL || (recorded.definitions && recorded.first_block < block))
        return true;
    return recorded.definitions > 1 && checker->function->blocks.items[block].loop_depth;
}

// Returns whether a later block has to be checked again.
static bool hand_back(Checker *checker, uint32_t index, const Claims *at_start, bool vector) {
    const MirBlock *block = &checker->function->blocks.items[index];
    bool again = false;
    FOR_EACH (const uint32_t, pred, vector ? block->lane_preds : block->wave_preds) {
        BlockClaims *before = &checker->blocks[*pred];
        FOR_EACH (const Claim, claim, before->at_end)
            open_claim(checker, *claim);
        FOR_EACH (const Claim, claim, *at_start) {
            if (claim->is_vector == vector && may_reach(checker, claim->unit, index) &&
                open_claim(checker, *claim)) {
                before->checked = false;
                again |= *pred >= index;
            }
        }
        close_all(checker, &before->at_end);
    }
    return again;
}

static uint32_t count_places(const MirFunction *function) {
    uint32_t slots = 0;
    FOR_EACH (const MirBlock, block, function->blocks)
        FOR_EACH (MirInst *, inst, block->insts)
            if ((*inst)->opcode == MIR_SPILL || (*inst)->opcode == MIR_RELOAD)
                slots = MAX(slots, (uint32_t)(*inst)->fields.immediate + (*inst)->operands[0].size);
    return PLACE_FIRST_SLOT + 2 * slots;
}

void machine_check_allocation(const MirFunction *function, const AllocationRecord *record) {
    Arena *arena = function->arena;
    DIAG_CHECK(arena->diag, function->blocks.count == record->block_count);
    Checker checker = {function,
                       record,
                       arena,
                       NEW_ARRAY(arena, BlockClaims, record->block_count),
                       .at_place = NEW_ARRAY(arena, uint32_t, count_places(function)),
                       .of_unit = NEW_ARRAY(arena, uint32_t, record->unit_count)};
    Claims at_start = {0};
    for (bool again = true; again;) {
        again = false;
        for (uint32_t b = record->block_count; b--;) {
            if (checker.blocks[b].checked)
                continue;
            checker.blocks[b].checked = true;
            undo_block(&checker, b, &at_start);
            again |= hand_back(&checker, b, &at_start, false);
            again |= hand_back(&checker, b, &at_start, true);
            // On entry each register holds its own value.
            FOR_EACH (const Claim, claim, at_start)
                if (!b && claim->unit < FIRST_VIRTUAL && claim->place != claim->unit)
                    fail_claim(&checker, *claim);
        }
    }
}
