// Turns a load through a choice of two allocas into a choice of two loads, so that both allocas can
// be promoted. C++ gives these for `c ? a : b` on objects, and for std::min and std::max.
#include "analysis/alias.h"
#include "ir/edit.h"
#include "opt/passes.h"

enum { MOST_STEPS = 8 };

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

// Where the load reads if the select takes its operand `arm`.
static Address arm_address(const IrFunction *function, Address chosen, unsigned arm) {
    return past_constant_steps(function,
                               (Address){ir_inst(function, chosen.base)->args[arm], chosen.offset});
}

static bool lies_in_alloca(const IrFunction *function, Address address, uint64_t size) {
    const IrInst *object = ir_inst(function, address.base);
    return object->op == IR_ALLOCA && ir_inst(function, object->args[0])->op == IR_CONST &&
           address.offset + size <= ir_const_bits(ir_inst(function, object->args[0]));
}

static bool chooses_allocas(const IrFunction *function, const IrInst *load, const void *context) {
    (void)context;
    if (!ir_is_plain_access(load))
        return false;
    Address chosen = past_constant_steps(function, (Address){load->args[0]});
    const IrTypeInfo *type = ir_type(function, load->type);
    return ir_inst(function, chosen.base)->op == IR_SELECT && type->kind <= KIND_VECTOR &&
           lies_in_alloca(function, arm_address(function, chosen, 1), ir_store_size(type)) &&
           lies_in_alloca(function, arm_address(function, chosen, 2), ir_store_size(type));
}

static IrValue put_both_loads(IrCursor *at, IrInst load, const void *context) {
    (void)context;
    IrFunction *function = at->function;
    Address chosen = past_constant_steps(function, (Address){load.args[0]});
    IrValue loaded[2];
    for (unsigned i = 0; i < 2; i++) {
        Address address = arm_address(function, chosen, i + 1);
        IrAccess access = {
            .space = SPACE_PRIVATE,
            .align_log2 =
                MIN(ir_inst(function, address.base)->aux, trailing_zeros(address.offset)) & 31};
        IrValue pointer = ir_put_binary(at, IR_PTRADD, address.base,
                                        ir_create_const(function, IR_I32, address.offset));
        loaded[i] = ir_put_access(at, IR_LOAD, access, load.type, &pointer, 1);
    }
    return ir_put_select(at, ir_inst(function, chosen.base)->args[0], loaded[0], loaded[1]);
}

bool speculate_loads(IrFunction *function, Arena *scratch) {
    uint32_t count = function->insts.count;
    ir_expand(function, &(IrExpander){IR_LOAD, IR_LOAD, chooses_allocas, put_both_loads}, scratch);
    return function->insts.count > count;
}
