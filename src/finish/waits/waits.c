// Inserts waits for memory, as late and as weak as is safe, and turns each MIR_WAIT_FOR into what
// it needs.
//
// The hardware counts the memory accesses that are not complete. Accesses that complete in order
// are numbered as they issue, and each register remembers the number of the load that will write
// it; to use it, wait until no more are left than have issued since. Between blocks only the
// pending registers are kept, with those distances, and the least distance wins at a join.
//
// A load from memory straight to LDS is followed in the same way, as a write of a made-up register
// that stands for its group (MirAccess.lds_groups). An access of LDS reads those that it may touch.
#include "base/bits.h"
#include "finish/passes.h"
#include "finish/waits/async.h"
#include "isa/codec/image.h"
#include "mir/insertions.h"

typedef enum Counter {
    COUNTER_VM,
    COUNTER_LGKM,
    COUNTER_SCALAR, // where counters are split, and COUNTER_LGKM counts only LDS
    COUNTER_SAMPLE, // likewise; elsewhere samples count on COUNTER_VM
    COUNTER_STORE,
    COUNTER_COUNT,
    LOAD_COUNTERS = COUNTER_STORE // those before it guard registers
} Counter;

// What may be pending on a counter.
typedef enum Event {
    EVENT_MEMORY = 1 << 0,
    EVENT_LDS = 1 << 1,
    EVENT_FLAT = 1 << 2,      // counts on two counters, and leaves one of them early
    EVENT_UNORDERED = 1 << 3, // scalar loads and messages complete in any order
    EVENT_MUTABLE = 1 << 4,   // a scalar load of memory that a later store may change
    EVENT_SCALAR_STORE = 1 << 5,
    EVENT_SAMPLE = 1 << 6 // may write its registers after a later load, or before an earlier one
} Event;

enum {
    NO_WAIT = UINT8_MAX,
    LONGEST_DISTANCE = 64,
    MOST_SWEEPS = 6, // after which a loop that hasn't settled waits for everything at its top
    FIRST_LDS_SLOT =
        REG_COUNT, // after a slot for each register comes one for each group of loads to LDS
    UNGROUPED_LDS_SLOT = FIRST_LDS_SLOT + MIR_LDS_GROUP_COUNT,
    SLOT_COUNT
};

typedef struct Wait {
    uint8_t counts[COUNTER_COUNT];
} Wait;

typedef struct PendingRegister {
    uint16_t slot;
    uint8_t counter;
    uint8_t distance;
} PendingRegister;

typedef struct BlockWaits {
    VECTOR(PendingRegister) pending; // at its start
    uint8_t events[COUNTER_COUNT];
    bool settled; // scanned since those last changed
    bool waits_for_all;
    Insertions insertions;
} BlockWaits;

typedef struct Write {
    uint32_t number;
    uint16_t slot;
    uint8_t counter;
} Write;

typedef uint32_t LoadNumbers[LOAD_COUNTERS];

typedef struct Waits {
    MirFunction *function;
    BlockWaits *blocks;
    uint8_t largest[LOAD_COUNTERS]; // count that is still a wait
    bool has_store_counter, is_split;
    Counter scalar_counter;

    uint8_t events[COUNTER_COUNT];
    uint32_t issued[LOAD_COUNTERS], complete[LOAD_COUNTERS]; // numbers, which only rise
    uint32_t last_write[LOAD_COUNTERS];
    LoadNumbers *numbers; // of each slot
    VECTOR(Write) writes; // since the start of the block
} Waits;

static const Wait no_wait = {{NO_WAIT, NO_WAIT, NO_WAIT, NO_WAIT, NO_WAIT}};
static const Wait all_loads = {{[COUNTER_STORE] = NO_WAIT}};

// Where one wait has two counts, that of LDS is in the low byte.
enum { SPLIT_COUNT_MASK = 63, SPLIT_SCALAR_MASK = 31, SPLIT_FIRST_SHIFT = 8 };

static bool has_events(const Waits *waits) {
    return waits->events[COUNTER_VM] | waits->events[COUNTER_LGKM] | waits->events[COUNTER_SCALAR] |
           waits->events[COUNTER_SAMPLE] | waits->events[COUNTER_STORE];
}

static bool has_pending_writes(const Waits *waits) {
    unsigned pending = 0;
    for (Counter counter = 0; counter < LOAD_COUNTERS; counter++)
        pending |= waits->last_write[counter] > waits->complete[counter];
    return pending;
}

// What is no register gets the slots from REG_NULL on, which no load writes.
static unsigned slot_of(MirOperand operand) {
    return operand.kind == MIR_PHYSICAL ? operand.value : REG_NULL;
}

static bool can_be_loaded(unsigned slot) {
    return slot < REG_NULL || slot == REG_SCC || slot >= REG_VGPR0;
}

// Whether any operand is a register that a load has yet to write.
static bool names_pending_register(const Waits *waits, const MirInst *inst) {
    int32_t ahead[LOAD_COUNTERS] = {0}; // negative, once a number is past the complete one
    for (const MirOperand *operand = inst->operands, *last = mir_srcs(inst) + inst->src_count;
         operand != last; operand++) {
        unsigned slot = slot_of(*operand), end = slot + operand->size;
        do {
            for (Counter counter = 0; counter < LOAD_COUNTERS; counter++)
                ahead[counter] |=
                    (int32_t)(waits->complete[counter] - waits->numbers[slot][counter]);
        } while (++slot < end);
    }
    return (ahead[0] | ahead[1] | ahead[2] | ahead[3]) < 0;
}

// Most instructions are vector arithmetic that has nothing to wait for.
static bool is_free_to_issue(const Waits *waits, const MirInst *inst) {
    return mir_is_valu(inst) && !mir_is(inst, ISA_READS_M0 | ISA_READS_VCC | ISA_READS_SCC) &&
           !(has_pending_writes(waits) && names_pending_register(waits, inst));
}

static bool is_ordered(const Waits *waits, Counter counter) {
    return !(waits->events[counter] & EVENT_UNORDERED) &&
           !((waits->events[COUNTER_VM] | waits->events[COUNTER_LGKM]) & EVENT_FLAT);
}

static void note_write(Waits *waits, unsigned slot, Counter counter, uint32_t number) {
    if (number <= waits->numbers[slot][counter])
        return;
    waits->numbers[slot][counter] = number;
    waits->last_write[counter] = MAX(waits->last_write[counter], number);
    PUSH(waits->function->arena, waits->writes, (Write){number, (uint16_t)slot, (uint8_t)counter});
}

static void issue(Waits *waits, const MirInst *inst, Counter counter, unsigned events) {
    waits->events[counter] |= (uint8_t)events;
    if (counter == COUNTER_STORE)
        return;
    uint32_t number = ++waits->issued[counter];
    for (unsigned i = 0; i < inst->def_count; i++) {
        unsigned slot = slot_of(mir_defs(inst)[i]);
        for (unsigned end = can_be_loaded(slot) ? slot + mir_defs(inst)[i].size : 0; slot < end;
             slot++)
            note_write(waits, slot, counter, number);
    }
}

static void complete(Waits *waits, Wait wait) {
    for (Counter counter = 0; counter < LOAD_COUNTERS; counter++) {
        uint8_t count = wait.counts[counter];
        if (count <= waits->largest[counter] && (!count || is_ordered(waits, counter)))
            waits->complete[counter] =
                MAX(waits->complete[counter], waits->issued[counter] - count);
    }
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (!wait.counts[counter])
            waits->events[counter] = 0;
}

static void issue_load_to_lds(Waits *waits, const MirInst *inst) {
    issue(waits, inst, COUNTER_VM, EVENT_MEMORY);
    if (inst->flags & MIR_ASYNC)
        return;
    unsigned group = mir_access(waits->function, inst)->lds_groups;
    unsigned slot = group ? FIRST_LDS_SLOT + trailing_zeros(group) : UNGROUPED_LDS_SLOT;
    note_write(waits, slot, COUNTER_VM, waits->issued[COUNTER_VM]);
}

static void issue_vector_memory(Waits *waits, const MirInst *inst) {
    Counter stores = waits->has_store_counter ? COUNTER_STORE : COUNTER_VM;
    if (!mir_is(inst, ISA_LOADS | ISA_STORES)) {
        // To leave a cache control unnumbered only makes waits stronger. A write-back is waited
        // for.
        if (inst->opcode == BUFFER_WBL2 || inst->opcode == GLOBAL_WB ||
            inst->opcode == GLOBAL_WBINV)
            waits->events[stores] |= EVENT_MEMORY;
        else if (inst->opcode == GLOBAL_INV)
            waits->events[COUNTER_VM] |= EVENT_MEMORY;
        return;
    }
    bool is_flat = mir_format(inst) == FORMAT_FLAT;
    if (mir_loads_to_lds(inst))
        issue_load_to_lds(waits, inst);
    else if (isa_uses_sampler(inst->opcode))
        issue(waits, inst, waits->is_split ? COUNTER_SAMPLE : COUNTER_VM, EVENT_SAMPLE);
    else
        issue(waits, inst, inst->def_count ? COUNTER_VM : stores,
              is_flat ? EVENT_FLAT : EVENT_MEMORY);
    if (is_flat)
        issue(waits, inst, COUNTER_LGKM, EVENT_FLAT);
}

// A wait that was there already. The forms with a register add its value, so only null's counts.
static void complete_written_wait(Waits *waits, const MirInst *inst) {
    Wait wait = no_wait;
    uint16_t immediate = (uint16_t)inst->fields.immediate;
    if (inst->opcode == S_WAITCNT) {
        IsaWaitCounts counts = isa_wait_decode(waits->function->target, immediate);
        wait =
            waits->is_split ? no_wait : (Wait){{counts.vm, counts.lgkm, NO_WAIT, NO_WAIT, NO_WAIT}};
    } else if (mir_srcs(inst)[0].value == REG_NULL && mir_is_register(mir_srcs(inst)[0])) {
        Counter counter = inst->opcode == S_WAITCNT_VMCNT     ? COUNTER_VM
                          : inst->opcode == S_WAITCNT_LGKMCNT ? COUNTER_LGKM
                                                              : COUNTER_STORE;
        wait.counts[counter] = (uint8_t)MIN(immediate, NO_WAIT);
    }
    complete(waits, wait);
}

static void complete_split_wait(Waits *waits, const MirInst *inst) {
    Wait wait = no_wait;
    unsigned immediate = (uint16_t)inst->fields.immediate;
    if (inst->opcode == S_WAIT_LOADCNT_DSCNT || inst->opcode == S_WAIT_STORECNT_DSCNT) {
        wait.counts[COUNTER_LGKM] = immediate & SPLIT_COUNT_MASK;
        immediate >>= SPLIT_FIRST_SHIFT;
    }
    Counter counter = inst->opcode == S_WAIT_KMCNT       ? COUNTER_SCALAR
                      : inst->opcode == S_WAIT_DSCNT     ? COUNTER_LGKM
                      : inst->opcode == S_WAIT_SAMPLECNT ? COUNTER_SAMPLE
                      : inst->opcode == S_WAIT_LOADCNT || inst->opcode == S_WAIT_LOADCNT_DSCNT
                          ? COUNTER_VM
                          : COUNTER_STORE;
    wait.counts[counter] = (uint8_t)MIN(immediate, NO_WAIT);
    complete(waits, wait);
}

// Every function waits for loads as it starts and as it returns, but not for stores.
static void pass_call_boundary(Waits *waits) {
    complete(waits, all_loads);
    if (waits->has_store_counter)
        waits->events[COUNTER_STORE] |= EVENT_MEMORY;
}

static void execute(Waits *waits, const MirInst *inst) {
    if (mir_is_valu(inst) || mir_is(inst, ISA_ASYNC))
        return;
    if (mir_is_vmem(inst)) {
        issue_vector_memory(waits, inst);
    } else if (mir_format(inst) == FORMAT_DS) {
        if (inst->opcode != DS_NOP)
            issue(waits, inst, COUNTER_LGKM,
                  inst->fields.flags & FIELD_GDS ? EVENT_UNORDERED : EVENT_LDS);
    } else if (mir_format(inst) == FORMAT_SMEM) {
        issue(waits, inst, waits->scalar_counter,
              EVENT_UNORDERED | (mir_is(inst, ISA_STORES) ? EVENT_SCALAR_STORE : 0) |
                  (inst->flags & MIR_INVARIANT ? 0 : EVENT_MUTABLE));
    }
    switch (inst->opcode) {
    case S_SENDMSG:
    case S_SENDMSGHALT:
    case S_SENDMSG_RTN_B32:
    case S_GET_BARRIER_STATE:
    case S_SENDMSG_RTN_B64: issue(waits, inst, waits->scalar_counter, EVENT_UNORDERED); break;
    case S_BARRIER_SIGNAL_ISFIRST:
    case S_BARRIER_LEAVE: // the barrier's answer comes as a message's does
        issue(waits, inst, waits->scalar_counter, EVENT_UNORDERED);
        note_write(waits, REG_SCC, waits->scalar_counter, waits->issued[waits->scalar_counter]);
        break;
    case S_WAIT_LOADCNT:
    case S_WAIT_STORECNT:
    case S_WAIT_DSCNT:
    case S_WAIT_KMCNT:
    case S_WAIT_SAMPLECNT:
    case S_WAIT_LOADCNT_DSCNT:
    case S_WAIT_STORECNT_DSCNT: complete_split_wait(waits, inst); break;
    case S_WAITCNT:
    case S_WAITCNT_VMCNT:
    case S_WAITCNT_LGKMCNT:
    case S_WAITCNT_VSCNT: complete_written_wait(waits, inst); break;
    case S_SWAPPC_B64: pass_call_boundary(waits); break;
    default: break;
    }
}

static void need_empty(const Waits *waits, Wait *wait, Counter counter, unsigned events) {
    if (waits->events[counter] & events)
        wait->counts[counter] = 0;
}

static void need_all(const Waits *waits, Wait *wait, Counter end) {
    for (Counter counter = 0; counter < end; counter++)
        need_empty(waits, wait, counter, UINT8_MAX);
}

static void need_access(const Waits *waits, Wait *wait, Counter counter, uint32_t number) {
    if (number <= waits->complete[counter])
        return;
    uint32_t distance = is_ordered(waits, counter) ? waits->issued[counter] - number : 0;
    wait->counts[counter] =
        (uint8_t)MIN(MIN(distance, waits->largest[counter]), wait->counts[counter]);
}

static void need_operands(const Waits *waits, Wait *wait, Counter counter,
                          const MirOperand *operands, uint32_t count) {
    uint32_t newest = 0;
    for (uint32_t i = 0; i < count; i++) {
        unsigned slot = slot_of(operands[i]);
        for (unsigned end = slot + operands[i].size; slot < end; slot++)
            newest = MAX(newest, waits->numbers[slot][counter]);
    }
    need_access(waits, wait, counter, newest);
}

static void need_loads_to_lds(const Waits *waits, Wait *wait, unsigned spared_groups) {
    for (unsigned slot = FIRST_LDS_SLOT; slot <= UNGROUPED_LDS_SLOT; slot++)
        if (!(spared_groups >> (slot - FIRST_LDS_SLOT) & 1))
            need_access(waits, wait, COUNTER_VM, waits->numbers[slot][COUNTER_VM]);
}

static void need_registers(const Waits *waits, Wait *wait, const MirInst *inst, Counter counter) {
    uint32_t def_count = inst->def_count, src_count = inst->src_count;
    if (inst->opcode == S_SWAPPC_B64) // the callee waits for its arguments
        def_count = src_count = 1;
    else if (counter == COUNTER_VM && mir_is_vmem(inst) && mir_format(inst) != FORMAT_FLAT &&
             is_ordered(waits, counter) &&
             !target_has(waits->function->target, FEATURE_UNORDERED_LOAD_WRITES) &&
             !isa_uses_sampler(inst->opcode) && !(waits->events[COUNTER_VM] & EVENT_SAMPLE)) {
        def_count = 0; // it will write after the earlier load has
        src_count -= isa_fills_half_in_turn(waits->function->target, inst->opcode);
    }
    need_operands(waits, wait, counter, mir_defs(inst), def_count);
    need_operands(waits, wait, counter, mir_srcs(inst), src_count);
    if (mir_is(inst, ISA_READS_VCC)) {
        MirOperand vcc = mir_physical(REG_VCC, 2);
        need_operands(waits, wait, counter, &vcc, 1);
    }
    if (mir_is(inst, ISA_READS_SCC | ISA_WRITES_SCC)) {
        MirOperand scc = mir_physical(REG_SCC, 1);
        need_operands(waits, wait, counter, &scc, 1);
    }
}

static void need_for_memory_model(const Waits *waits, Wait *wait, uint32_t kinds) {
    if (kinds & WAIT_VMEM_LOADS) {
        need_empty(waits, wait, COUNTER_VM, UINT8_MAX);
        need_empty(waits, wait, COUNTER_SAMPLE, UINT8_MAX);
    }
    if (kinds & WAIT_VMEM_STORES)
        need_empty(waits, wait, waits->has_store_counter ? COUNTER_STORE : COUNTER_VM, UINT8_MAX);
    if (kinds & WAIT_SMEM)
        need_empty(waits, wait, waits->scalar_counter, UINT8_MAX);
    if (kinds & WAIT_LDS) {
        need_empty(waits, wait, COUNTER_LGKM, UINT8_MAX);
        need_loads_to_lds(waits, wait, 0);
    }
}

static void need_for(const Waits *waits, Wait *wait, const MirInst *inst) {
    bool may_be_pending = has_pending_writes(waits) &&
                          (mir_is(inst, ISA_READS_VCC | ISA_READS_SCC | ISA_WRITES_SCC) ||
                           names_pending_register(waits, inst));
    for (Counter counter = 0; may_be_pending && counter < LOAD_COUNTERS; counter++)
        if (waits->last_write[counter] > waits->complete[counter])
            need_registers(waits, wait, inst, counter);
    IsaFormat format = mir_format(inst);
    if (format <= FORMAT_VOP1 && mir_is(inst, ISA_READS_M0) && inst->def_count)
        need_all(waits, wait, LOAD_COUNTERS); // m0 picks its registers
    if (format == FORMAT_SMEM && mir_is(inst, ISA_LOADS))
        need_empty(waits, wait, waits->scalar_counter, EVENT_SCALAR_STORE);
    if ((format == FORMAT_DS || format == FORMAT_FLAT) && mir_is(inst, ISA_LOADS | ISA_STORES))
        need_loads_to_lds(waits, wait, mir_access(waits->function, inst)->lds_groups);
    if ((mir_is_vmem(inst) || format == FORMAT_TENSOR) && format != FORMAT_SCRATCH &&
        mir_is(inst, ISA_STORES) && !mir_is(inst, ISA_TO_LDS))
        need_empty(waits, wait, waits->scalar_counter, EVENT_MUTABLE);
    switch (inst->opcode) {
    case MIR_WAIT_FOR: need_for_memory_model(waits, wait, (uint32_t)inst->fields.immediate); break;
    case S_SETPC_B64: need_all(waits, wait, LOAD_COUNTERS); break;
    case S_BARRIER:
    case S_BARRIER_SIGNAL: // a wave that faults while another waits there would hang them both
        if (target_has(waits->function->target, FEATURE_BARRIER_DRAINS))
            need_all(waits, wait, COUNTER_COUNT);
        break;
    case BUFFER_INVL2:
    case BUFFER_WBINVL1:
    case BUFFER_WBINVL1_VOL:
    case BUFFER_GL0_INV:
    case BUFFER_GL1_INV: need_empty(waits, wait, COUNTER_VM, UINT8_MAX); break;
    default: break;
    }
}

static bool is_no_wait(Wait wait) {
    return (wait.counts[0] & wait.counts[1] & wait.counts[2] & wait.counts[3] & wait.counts[4]) ==
           NO_WAIT;
}

static void insert_split_wait(MirFunction *function, BlockWaits *block, uint32_t before,
                              Wait wait) {
    static const uint16_t opcodes[COUNTER_COUNT] = {S_WAIT_LOADCNT, S_WAIT_DSCNT, S_WAIT_KMCNT,
                                                    S_WAIT_SAMPLECNT, S_WAIT_STORECNT};
    Counter first = wait.counts[COUNTER_VM] != NO_WAIT ? COUNTER_VM : COUNTER_STORE;
    if (wait.counts[first] != NO_WAIT && wait.counts[COUNTER_LGKM] != NO_WAIT) {
        insert_control(function, &block->insertions, before,
                       first == COUNTER_VM ? S_WAIT_LOADCNT_DSCNT : S_WAIT_STORECNT_DSCNT,
                       (unsigned)wait.counts[first] << SPLIT_FIRST_SHIFT |
                           wait.counts[COUNTER_LGKM]);
        wait.counts[first] = wait.counts[COUNTER_LGKM] = NO_WAIT;
    }
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (wait.counts[counter] != NO_WAIT && isa_available(function->target, opcodes[counter]))
            insert_control(function, &block->insertions, before, opcodes[counter],
                           wait.counts[counter]);
}

// Another compiler's caller may have left exports or ray queries pending.
static void insert_opening_wait(const Waits *waits, BlockWaits *block) {
    static const uint16_t graphics_waits[] = {S_WAIT_EXPCNT, S_WAIT_BVHCNT};
    MirFunction *function = waits->function;
    if (!waits->is_split) {
        insert_control(function, &block->insertions, 0, S_WAITCNT, 0);
        return;
    }
    insert_split_wait(function, block, 0, all_loads);
    for (unsigned i = 0; i < COUNT_OF(graphics_waits) && !block->waits_for_all; i++)
        if (isa_available(function->target, graphics_waits[i]))
            insert_control(function, &block->insertions, 0, graphics_waits[i], 0);
}

static void insert_joint_wait(MirFunction *function, BlockWaits *block, uint32_t before,
                              Wait wait) {
    if ((wait.counts[COUNTER_VM] & wait.counts[COUNTER_LGKM]) != NO_WAIT) {
        IsaWaitCounts counts = isa_wait_maximum(function->target);
        counts.vm = MIN(counts.vm, wait.counts[COUNTER_VM]);
        counts.lgkm = MIN(counts.lgkm, wait.counts[COUNTER_LGKM]);
        insert_control(function, &block->insertions, before, S_WAITCNT,
                       isa_wait_encode(function->target, counts));
    }
    if (!wait.counts[COUNTER_STORE])
        insert_store_wait(function, &block->insertions, before);
}

static void insert_wait(Waits *waits, BlockWaits *block, uint32_t before, Wait wait) {
    if (waits->is_split)
        insert_split_wait(waits->function, block, before, wait);
    else
        insert_joint_wait(waits->function, block, before, wait);
    complete(waits, wait);
}

static void start_state(Waits *waits) {
    waits->writes.count = 0;
    memset(waits->events, 0, sizeof waits->events);
    for (Counter counter = 0; counter < LOAD_COUNTERS; counter++) {
        waits->complete[counter] = waits->issued[counter];
        waits->issued[counter] += LONGEST_DISTANCE;
    }
}

static void add_state(Waits *waits, const BlockWaits *block) {
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        waits->events[counter] |= block->events[counter];
    FOR_EACH (const PendingRegister, pending, block->pending)
        note_write(waits, pending->slot, pending->counter,
                   waits->issued[pending->counter] - pending->distance);
}

static void save_state(const Waits *waits, BlockWaits *block) {
    block->pending.count = 0;
    memcpy(block->events, waits->events, sizeof block->events);
    FOR_EACH (const Write, write, waits->writes) {
        if (write->number <= waits->complete[write->counter] ||
            write->number != waits->numbers[write->slot][write->counter])
            continue;
        uint32_t distance = waits->issued[write->counter] - write->number;
        PUSH(waits->function->arena, block->pending,
             (PendingRegister){write->slot, write->counter,
                               (uint8_t)MIN(distance, waits->largest[write->counter])});
    }
}

// Returns whether that changed the successor.
static bool merge_into(Waits *waits, const BlockWaits *leaving, BlockWaits *successor) {
    start_state(waits);
    add_state(waits, successor);
    uint32_t known = waits->writes.count;
    add_state(waits, leaving);
    if (successor->waits_for_all ||
        (waits->writes.count == known &&
         memcmp(waits->events, successor->events, sizeof waits->events) == 0))
        return false;
    save_state(waits, successor);
    successor->settled = false;
    return true;
}

static void scan_block(Waits *waits, uint32_t index) {
    MirFunction *function = waits->function;
    const MirBlock *block = &function->blocks.items[index];
    BlockWaits *state = &waits->blocks[index];
    state->settled = true;
    state->insertions.count = 0;
    start_state(waits);
    add_state(waits, state);
    if (state->waits_for_all || (!index && !function->is_entry)) {
        insert_opening_wait(waits, state);
        pass_call_boundary(waits);
    }
    Wait wait = no_wait; // a MIR_WAIT_FOR's is held, to be joined with the next instruction's
    for (uint32_t i = 0, end; i < block->insts.count; i = end) {
        MirInst *const *insts = block->insts.items;
        end = group_end(block, i);
        if (is_no_wait(wait) && end <= i + 2 && is_free_to_issue(waits, insts[i]) &&
            (end == i + 1 || is_free_to_issue(waits, insts[i + 1])))
            continue;
        if (has_events(waits)) {
            for (uint32_t member = i; member < end; member++)
                need_for(waits, &wait, insts[member]);
            if (mir_is_pseudo(insts[i]) && end == i + 1)
                continue;
            if (!is_no_wait(wait))
                insert_wait(waits, state, i, wait);
            wait = no_wait;
        }
        execute(waits, insts[i]);
        for (uint32_t member = i + 1; member < end; member++) {
            need_for(waits, &wait, insts[member]);
            if (!is_no_wait(wait))
                require_gap_before(function, insts[member]);
            execute(waits, insts[member]);
        }
    }
    if (!is_no_wait(wait))
        insert_wait(waits, state, block->insts.count, wait);
}

// Returns whether a loop has to be scanned again.
static bool sweep(Waits *waits, bool is_last) {
    const MirFunction *function = waits->function;
    BlockWaits leaving = {0};
    bool again = false;
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        FOR_EACH (const uint32_t, pred, function->blocks.items[i].wave_preds)
            if (is_last && *pred >= i)
                waits->blocks[i] = (BlockWaits){.waits_for_all = true};
        if (waits->blocks[i].settled)
            continue;
        scan_block(waits, i);
        if (!has_events(waits))
            continue;
        save_state(waits, &leaving);
        FOR_EACH (const uint32_t, successor, function->blocks.items[i].wave_succs)
            again |= merge_into(waits, &leaving, &waits->blocks[*successor]) && *successor <= i;
    }
    return again;
}

// Hardware may replay global wave sync after a context switch, so a wait for everything must follow
// at once.
static void guard_wave_syncs(MirFunction *function, MirBlock *block) {
    Insertions insertions = {0};
    for (uint32_t i = 0; i < block->insts.count; i++) {
        const MirInst *inst = block->insts.items[i];
        if (mir_format(inst) == FORMAT_DS && inst->fields.flags & FIELD_GDS &&
            isa_table[inst->opcode].traits & TRAIT_GWS && !(inst->flags & MIR_FROM_ASM))
            insert_control(function, &insertions, i + 1, S_WAITCNT, 0)->flags |= MIR_GLUED;
    }
    apply_insertions(function, block, &insertions);
}

// Returns whether the block has work for insert_async_waits.
static bool remove_requests(MirFunction *function, MirBlock *block) {
    uint32_t kept = 0;
    bool has_async = false, names_gds = false;
    FOR_EACH (MirInst *, inst, block->insts) {
        names_gds |= (*inst)->fields.flags & FIELD_GDS;
        has_async |= needs_async_waits(*inst);
        if ((*inst)->opcode != MIR_WAIT_FOR)
            block->insts.items[kept++] = *inst;
    }
    block->insts.count = kept;
    if (names_gds)
        guard_wave_syncs(function, block);
    return has_async;
}

// Those of registers that the processor lacks are left unset.
static LoadNumbers *start_numbers(const MirFunction *function) {
    const Target *target = function->target;
    unsigned end = target_has(target, FEATURE_HIGH_VGPRS) ? REG_AGPR0 : REG_HIGH_VGPR0;
    unsigned resumes = target_has(target, FEATURE_AGPRS) ? REG_AGPR0 : FIRST_LDS_SLOT;
    LoadNumbers *numbers = NEW_UNSET(function->arena, LoadNumbers, SLOT_COUNT);
    memset(numbers, 0, end * sizeof *numbers);
    memset(numbers + resumes, 0, (SLOT_COUNT - resumes) * sizeof *numbers);
    return numbers;
}

void machine_insert_waits(MirFunction *function) {
    const Target *target = function->target;
    bool is_split = target_has(target, FEATURE_SPLIT_COUNTERS);
    IsaWaitCounts most = isa_wait_maximum(target);
    Waits waits = {
        .function = function,
        .blocks = NEW_ARRAY(function->arena, BlockWaits, function->blocks.count),
        .largest = {most.vm - 1, most.lgkm - 1, SPLIT_SCALAR_MASK - 1, SPLIT_COUNT_MASK - 1},
        .numbers = start_numbers(function),
        .is_split = is_split,
        .scalar_counter = is_split ? COUNTER_SCALAR : COUNTER_LGKM,
        .has_store_counter = target_has(target, FEATURE_STORE_COUNTER)};
    for (unsigned count = 1; sweep(&waits, count == MOST_SWEEPS); count++)
        continue;
    bool has_async = false;
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        apply_insertions(function, &function->blocks.items[i], &waits.blocks[i].insertions);
        has_async |= remove_requests(function, &function->blocks.items[i]);
    }
    if (has_async)
        insert_async_waits(function);
}
