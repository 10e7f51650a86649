#include "opt/library_calls.h"

#include "ir/evaluate.h"

enum { BASE = 1, EXPONENT = 2 }; // among the call's operands
enum { LEAST_EXPONENT = -1, GREATEST_EXPONENT = 2 };

bool is_power_function(const IrFunction *function) {
    String name = function->module->symbols.items[function->symbol].name;
    IrType type = function->result.type;
    if (!ir_float_fields(type).fraction || function->param_count != 2 ||
        function->params[0].type != type)
        return false;
    return (string_starts_with(name, "__ocml_pow_f") && function->params[1].type == type) ||
           (string_starts_with(name, "__ocml_pown_f") && function->params[1].type == IR_I32);
}

// Past the greatest if it is none of those that are simple.
static int exponent_of(const IrFunction *caller, const IrInst *call) {
    const IrInst *given = ir_inst(caller, ir_operands(caller, call)[EXPONENT]);
    int exponent = LEAST_EXPONENT;
    for (; exponent <= GREATEST_EXPONENT; exponent++) {
        uint64_t bits =
            given->type == IR_I32 ? (uint32_t)exponent : ir_small_float(given->type, exponent);
        if (given->op == IR_CONST && ir_const_bits(given) == bits)
            break;
    }
    return exponent;
}

bool is_simple_power(const IrFunction *caller, const IrInst *call) {
    return exponent_of(caller, call) <= GREATEST_EXPONENT;
}

IrValue put_simple_power(IrCursor *at, const IrInst *call) {
    IrValue x = ir_operands(at->function, call)[BASE];
    int exponent = exponent_of(at->function, call);
    if (exponent > 0)
        return exponent == 1 ? x : ir_put_binary(at, IR_FMUL, x, x);
    IrValue one = ir_create_const(at->function, call->type, ir_small_float(call->type, 1));
    return exponent ? ir_put_binary(at, IR_FDIV, one, x) : one;
}
