#include "opt/library_calls.h"

#include "ir/legal.h"

enum { BASE = 1, EXPONENT = 2 }; // among the call's operands
enum { LEAST_EXPONENT = -1, GREATEST_EXPONENT = 2 };

bool is_power_function(const IrFunction *function) {
    static const struct {
        char name[16];
        IrType base, exponent;
    } powers[] = {{"__ocml_pow_f16", IR_F16, IR_F16},  {"__ocml_pow_f32", IR_F32, IR_F32},
                  {"__ocml_pow_f64", IR_F64, IR_F64},  {"__ocml_pown_f16", IR_F16, IR_I32},
                  {"__ocml_pown_f32", IR_F32, IR_I32}, {"__ocml_pown_f64", IR_F64, IR_I32}};
    for (unsigned i = 0; function->param_count == 2 && i < COUNT_OF(powers); i++)
        if (function->result.type == powers[i].base && function->params[0].type == powers[i].base &&
            function->params[1].type == powers[i].exponent &&
            string_is(function->module->symbols.items[function->symbol].name, powers[i].name))
            return true;
    return false;
}

// Past the greatest if it is none of those that are simple.
static int exponent_of(const IrFunction *caller, const IrInst *call) {
    const IrInst *given = ir_inst(caller, ir_operands(caller, call)[EXPONENT]);
    int exponent = LEAST_EXPONENT;
    for (; exponent <= GREATEST_EXPONENT; exponent++) {
        uint64_t bits =
            given->type == IR_I32 ? (uint32_t)exponent : legal_real_bits(given->type, exponent);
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
    IrValue one = ir_create_const(at->function, call->type, legal_real_bits(call->type, 1));
    return exponent ? ir_put_binary(at, IR_FDIV, one, x) : one;
}
