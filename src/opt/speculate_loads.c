// Turns a load through a choice of addresses into a choice of loads, so that the allocas among them
// can be promoted. C++ gives these for `c ? a : b` on objects, and for std::min and std::max.
#include "analysis/alias.h"
#include "ir/edit.h"
#include "opt/passes.h"

enum { MOST_STEPS = 8, DEEPEST_CHOICE = 3 };

typedef struct Address {
    IrValue base;
    uint32_t offset;
} Address;

static Address past_constant_steps(const IrFunction *function, Address address) {
    for (unsigned step = 0; step < MOST_STEPS; step++) {
        const IrInst *inst = ir_inst(function, address.base);
        if (inst->op == IR_PTRADD && ir_inst(function, inst->args[1])->op == IR_CONST)
            address.offset += ir_inst(function, inst->args[1])->args[0];
        else if (inst->op != IR_ADDRSPACECAST && inst->op != IR_COPY)
            break;
        address.base = inst->args[0];
    }
    return address;
}

static bool lies_in_alloca(const IrFunction *function, Address address, IrType type) {
    const IrInst *object = ir_inst(function, address.base);
    return object->op == IR_ALLOCA && ir_inst(function, object->args[0])->op == IR_CONST &&
           address.offset + ir_store_size(ir_type(function, type)) <=
               ir_const_bits(ir_inst(function, object->args[0]));
}

// The load of this address whose result the select compares, which shows that it can be read; or 0.
static IrValue compared_load(const IrFunction *function, const IrInst *select, IrValue pointer,
                             IrType type) {
    const IrInst *test = ir_inst(function, select->args[0]);
    for (unsigned i = 0; i < 2 && (test->op == IR_ICMP || test->op == IR_FCMP); i++) {
        const IrInst *load = ir_inst(function, test->args[i]);
        if (load->op != IR_LOAD || !ir_is_plain_access(load) || load->type != type)
            continue;
        Address a = past_constant_steps(function, (Address){load->args[0]}),
                b = past_constant_steps(function, (Address){pointer});
        if (a.base == b.base && a.offset == b.offset)
            return test->args[i];
    }
    return 0;
}

// How many of the addresses that it may be are in allocas, or -1 if one may not be readable.
static int count_allocas(const IrFunction *function, Address address, IrType type, unsigned depth) {
    address = past_constant_steps(function, address);
    const IrInst *select = ir_inst(function, address.base);
    if (select->op != IR_SELECT || depth == DEEPEST_CHOICE)
        return depth && lies_in_alloca(function, address, type) ? 1 : -1;
    int total = 0;
    for (unsigned arm = 1; arm < 3; arm++) {
        int count =
            count_allocas(function, (Address){select->args[arm], address.offset}, type, depth + 1);
        if (count < 0 &&
            (address.offset || !compared_load(function, select, select->args[arm], type)))
            return -1;
        total += MAX(count, 0);
    }
    return total;
}

static bool chooses_allocas(const IrFunction *function, const IrInst *load, const void *context) {
    (void)context;
    return ir_is_plain_access(load) && ir_type(function, load->type)->kind <= KIND_VECTOR &&
           count_allocas(function, (Address){load->args[0]}, load->type, 0) > 0;
}

static IrValue put_loads(IrCursor *at, Address address, IrType type, unsigned depth) {
    IrFunction *function = at->function;
    address = past_constant_steps(function, address);
    IrInst inst = *ir_inst(function, address.base);
    if (inst.op == IR_ALLOCA) {
        IrAccess access = {.space = SPACE_PRIVATE,
                           .align_log2 = MIN(inst.aux, trailing_zeros(address.offset)) & 31};
        IrValue pointer = ir_put_binary(at, IR_PTRADD, address.base,
                                        ir_create_const(function, IR_I32, address.offset));
        return ir_put_access(at, IR_LOAD, access, type, &pointer, 1);
    }
    IrValue loaded[2];
    for (unsigned i = 0; i < 2; i++) {
        Address arm = {inst.args[i + 1], address.offset};
        if (count_allocas(function, arm, type, depth + 1) >= 0) {
            loaded[i] = put_loads(at, arm, type, depth + 1);
            continue;
        }
        // It is loaded again, since memory may have changed. Value numbering mostly finds not.
        IrInst earlier = *ir_inst(function, compared_load(function, &inst, arm.base, type));
        earlier.access.invariant = false;
        loaded[i] = ir_put_access(at, IR_LOAD, earlier.access, type, earlier.args, 1);
    }
    return ir_put_select(at, inst.args[0], loaded[0], loaded[1]);
}

static IrValue expand_load(IrCursor *at, IrInst load, const void *context) {
    (void)context;
    return put_loads(at, (Address){load.args[0]}, load.type, 0);
}

bool speculate_loads(IrFunction *function, Arena *scratch) {
    uint32_t count = function->insts.count;
    ir_expand(function, &(IrExpander){IR_LOAD, IR_LOAD, chooses_allocas, expand_load}, scratch);
    return function->insts.count > count;
}
