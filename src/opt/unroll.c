// Unrolls loops whose trip counts are known: whole if `#pragma unroll` asks for it, if they are
// small, or if that frees an array from its variable indices; and otherwise far enough to have
// several loads in flight.
#include "analysis/alias.h"
#include "analysis/costs.h"
#include "analysis/induction.h"
#include "base/bits.h"
#include "opt/clone.h"
#include "opt/passes.h"

// In machine instructions, but for the last three.
enum {
    LARGEST_ASKED_FOR = 1 << 16,
    LARGEST_WHOLE = 256,
    LARGEST_WHOLE_WITH_LDS = 1400, // whose offsets then fit in the instructions
    LARGEST_WHOLE_WITH_ARRAY = 2400,
    LARGEST_PART = 128,
    MOST_COPIES_IN_PART = 8,
    MOST_BYTES_LOADED = 192,
    MOST_NEW_VALUES = 1 << 18 // in one function, each time that the pass runs
};

enum { DEEPEST_NEST = 3 }; // of the loops that are copied with the one round them

typedef struct Body {
    uint64_t cost, values, bytes_loaded;
    bool indexes_array; // in private memory, or in a vector
    bool indexes_lds;
    bool is_fixed; // it has something that cannot be copied
    bool has_branches, has_loops, has_calls, has_shuffles;
} Body;

static void note_access(const IrFunction *function, const Flow *flow, IrBlockId header,
                        const IrInst *access, Body *body) {
    IrPlace place = ir_place_of(function, access);
    if (!flow_loop_holds(flow, header, ir_inst(function, place.base)->block))
        return;
    body->indexes_array |= ir_inst(function, place.object)->op == IR_ALLOCA;
    body->indexes_lds |= place.space == SPACE_LDS;
}

static bool walks_array(const IrFunction *function, IrValue phi, IrBlockId header) {
    IrValue object = ir_object_of(function, *phi_operand(function, phi, header - 1));
    return ir_inst(function, object)->op == IR_ALLOCA;
}

// Most of an address's arithmetic is shared by the copies, which differ by constant offsets.
static bool is_index_arithmetic(const IrFunction *function, const IrInst *inst) {
    return inst->op == IR_PTRADD || inst->op == IR_SEXT ||
           ((inst->op == IR_ADD || inst->op == IR_SHL) && (inst->flags & IR_NSW) &&
            ir_inst(function, inst->args[1])->op == IR_CONST);
}

static bool is_call(const IrInst *inst) {
    return inst->op == IR_CALL || inst->op == IR_ASM;
}

static bool can_be_copied(const IrFunction *function, const IrInst *inst) {
    return inst->op != IR_ALLOCA && ir_type(function, inst->type)->kind != KIND_OTHER &&
           !(is_call(inst) &&
             ir_attribute(function->calls.items[inst->aux].attributes, "noduplicate"));
}

// `varies_in` has the header of the last loop that each value was found to vary in.
static bool varies(const IrFunction *function, IrValue value, IrBlockId header,
                   IrBlockId *varies_in) {
    const IrInst *inst = ir_inst(function, value);
    bool found = !is_pure(inst);
    for (uint32_t i = 0; i < inst->count && !found; i++)
        found = varies_in[ir_operands(function, inst)[i]] == header;
    if (found)
        varies_in[value] = header;
    return found;
}

// The copies share what does not vary, so that costs nothing.
static Body measure(const IrFunction *function, const Flow *flow, IrBlockId header,
                    IrBlockId *varies_in) {
    IrBlockId end = flow->blocks[header].loop_end;
    Body body = {.has_branches = end > header + 1};
    for (IrBlockId block = header; block < end && !body.is_fixed; block++) {
        bool is_inner = flow->blocks[block].loop != header;
        body.is_fixed =
            flow->blocks[block].loop_depth > flow->blocks[header].loop_depth + DEEPEST_NEST;
        body.has_loops |= is_inner;
        IR_FOR_EACH_INST (value, function, block) {
            const IrInst *inst = ir_inst(function, value);
            body.values++;
            body.is_fixed |= !can_be_copied(function, inst) || body.values > LARGEST_ASKED_FOR;
            body.has_calls |= is_call(inst);
            if (varies(function, value, header, varies_in) && !is_index_arithmetic(function, inst))
                body.cost += estimated_cost(function, inst);
            body.has_shuffles |= ir_op_has(inst->op, OP_CONVERGENT) && inst->count;
            if (!is_inner && (inst->op == IR_EXTRACT_ELEMENT || inst->op == IR_INSERT_ELEMENT))
                body.indexes_array |= varies_in[inst->args[inst->count - 1]] == header;
            if (inst->op == IR_LOAD)
                body.bytes_loaded += ir_type(function, inst->type)->size;
            if (block == header && inst->op == IR_PHI)
                body.indexes_array |= walks_array(function, value, header);
            if (!is_inner && (inst->op == IR_LOAD || inst->op == IR_STORE))
                note_access(function, flow, header, inst, &body);
        }
    }
    body.cost = MAX(body.cost, 4) - 3; // the step, the test and the branch are not copied
    return body;
}

enum { NO_STRIDE = -1, DEEPEST_ADDRESS = 8, LARGEST_WIDENED = 8 };

// How much a value seems to grow in each iteration.
static int64_t stride_of(const IrFunction *function, const Flow *flow, IrBlockId header,
                         IrValue value, unsigned depth) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->block != header)
        return 0;
    if (inst->op == IR_PHI) {
        const IrInst *step = ir_inst(function, find_induction(function, flow, value).step);
        return step->op == IR_CONST ? (int64_t)MIN(ir_const_bits(step), UINT8_MAX) : NO_STRIDE;
    }
    if (!is_pure(inst) || depth == DEEPEST_ADDRESS || ir_is_pooled(inst))
        return NO_STRIDE;
    int64_t a = stride_of(function, flow, header, inst->args[0], depth + 1),
            b = stride_of(function, flow, header, inst->args[1], depth + 1);
    const IrInst *amount = ir_inst(function, inst->args[1]);
    if (a == NO_STRIDE || b == NO_STRIDE || (!a && !b))
        return MIN(a, b);
    if (inst->op == IR_SHL)
        return amount->op == IR_CONST && amount->args[0] < 4 ? a << amount->args[0] : NO_STRIDE;
    return inst->op == IR_ADD || inst->op == IR_PTRADD || inst->op == IR_SEXT ||
                   inst->op == IR_ZEXT || inst->op == IR_TRUNC || inst->op == IR_ADDRSPACECAST
               ? a + b
               : NO_STRIDE;
}

// A short loop whose every access goes through consecutive dwords. Two of its iterations side by
// side are a vectorised loop, which `#pragma nounroll` does not forbid.
static bool can_be_widened(const IrFunction *function, const Flow *flow, IrBlockId header,
                           const Body *body) {
    if (body->has_branches || body->cost > LARGEST_WIDENED)
        return false;
    bool stores = false;
    IR_FOR_EACH_INST (value, function, header) {
        const IrInst *inst = ir_inst(function, value);
        stores |= inst->op == IR_STORE;
        if (ir_op_has(inst->op, OP_READS | OP_WRITES | OP_CONVERGENT) &&
            (!ir_is_plain_access(inst) || ir_place_of(function, inst).size != 4 ||
             stride_of(function, flow, header, inst->args[0], 0) != 4))
            return false;
    }
    return stores;
}

static uint64_t choose_copies(const Body *body, uint64_t trips, uint32_t asked) {
    uint64_t wanted = asked == IR_UNROLL_ALL ? trips : MIN(asked, trips);
    if (trips == 1 || (asked && wanted <= LARGEST_ASKED_FOR / body->cost))
        return MAX(wanted, 1);
    if (body->has_calls || (body->has_loops && !body->indexes_array && !body->has_shuffles))
        return 1;
    uint64_t largest = body->indexes_lds ? LARGEST_WHOLE_WITH_LDS : LARGEST_WHOLE;
    if (trips <= (body->indexes_array ? LARGEST_WHOLE_WITH_ARRAY : largest) / body->cost)
        return trips;
    if (body->has_branches)
        return 1;
    uint64_t most = MIN(LARGEST_PART / body->cost, MOST_COPIES_IN_PART);
    most = MIN(most, MOST_BYTES_LOADED / MAX(body->bytes_loaded, 1));
    for (uint64_t copies = most; copies > MAX(most / 2, 1); copies--)
        if (trips % copies == 0)
            return copies;
    return MAX(MIN(most, trips / 2), 1);
}

// Only the copy that has the last iteration keeps the test, so none are left over for another loop.
static void unroll(Cloner *cloner, const Flow *flow, IrBlockId header, TripCount trips,
                   uint32_t copies) {
    IrFunction *function = cloner->function;
    IrBlockId latch = latch_of(flow, header);
    for (IrBlockId block = header; block <= latch; block++)
        if (flow->blocks[block].loop == header) // its wish is granted
            ir_inst(function, ir_block(function, block)->last)->aux = 0;
    uint32_t *shifts = NEW_ARRAY(cloner->scratch, uint32_t, copies);
    for (uint32_t i = 1; i < copies; i++)
        shifts[i] = clone_blocks(cloner, header, latch + 1, latch, latch + shifts[i - 1]) - header;
    IR_FOR_EACH_PHI (phi, function, header) {
        IrValue next = latest_copy(cloner, header, *phi_operand(function, phi, latch));
        ir_set_incoming(function, phi, phi_index(function, phi, latch), next,
                        latch + shifts[copies - 1]);
    }
    for (uint32_t i = 0; i < copies; i++) {
        if (i + 1 < copies)
            ir_retarget(function, latch + shifts[i], header, header + shifts[i + 1]);
        if (i != (trips.count - 1) % copies)
            ir_keep_one_way(function, trips.block + shifts[i], !trips.way_out);
        else if (copies == trips.count)
            ir_keep_one_way(function, trips.block + shifts[i], trips.way_out);
    }
}

bool unroll_loops(IrFunction *function, const Flow *flow, Unrolling how, Arena *scratch) {
    Cloner cloner = {0};
    uint64_t room = MOST_NEW_VALUES;
    IrBlockId *varies_in = NEW_ARRAY(scratch, IrBlockId, function->insts.count);
    // Inner loops come first, and a loop round one that is unrolled waits for the next run.
    for (IrBlockId header = flow->count, first_unrolled = header; header-- > 0;) {
        IrBlockId end = flow->blocks[header].loop_end;
        TripCount trips =
            end && end <= first_unrolled ? find_trip_count(function, flow, header) : (TripCount){0};
        Body body =
            trips.count ? measure(function, flow, header, varies_in) : (Body){.is_fixed = true};
        if (body.is_fixed)
            continue;
        uint32_t asked = copies_asked_for(function, flow, header);
        if (asked == IR_UNROLL_NEVER && trips.count % 2 == 0 && trips.count > 2 &&
            can_be_widened(function, flow, header, &body))
            asked = 2;
        uint64_t copies = choose_copies(&body, trips.count, asked);
        if ((copies != trips.count && (copies == 1 || how == UNROLL_WHOLE)) ||
            copies * body.values > room)
            continue;
        room -= copies * body.values;
        first_unrolled = header;
        cloner = cloner.function ? cloner : cloner_start(function, scratch);
        unroll(&cloner, flow, header, trips, (uint32_t)copies);
    }
    if (!cloner.function)
        return false;
    cloner_finish(&cloner);
    simplify_control(function, scratch);
    return true;
}
