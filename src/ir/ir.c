#include "ir/ir.h"

#include "base/bits.h"

// The names that ops.def uses.
enum {
    FLOATING = OP_FLOATING,
    PINNED = OP_PINNED,
    TERMINATOR = OP_TERMINATOR,
    READS = OP_READS,
    WRITES = OP_WRITES,
    SPARES_MEMORY = OP_SPARES_MEMORY,
    CONVERGENT = OP_CONVERGENT,
    DIVERGENT = OP_DIVERGENT,
    UNIFORM = OP_UNIFORM,
    COMMUTATIVE = OP_COMMUTATIVE,
    ASSOCIATIVE = OP_ASSOCIATIVE,
    CONSTANT = OP_CONSTANT,
    POINTER_ACCESS = OP_POINTER_ACCESS,
    BUFFER_ACCESS = OP_BUFFER_ACCESS,
    WAVE_STATE = OP_WAVE_STATE,
    LAUNCH_FIELD = OP_LAUNCH_FIELD
};

const uint16_t ir_op_properties[IR_OP_COUNT] = {
#define IR_OP(name, spelling, signature, properties) properties,
#include "ir/ops.def"
#undef IR_OP
};

const char *ir_op_spelling(IrOp op) {
    static const char *const spellings[IR_OP_COUNT] = {
#define IR_OP(name, spelling, signature, properties) spelling,
#include "ir/ops.def"
#undef IR_OP
    };
    return spellings[op];
}

const char *ir_op_signature(IrOp op) {
    static const char *const signatures[IR_OP_COUNT] = {
#define IR_OP(name, spelling, signature, properties) signature,
#include "ir/ops.def"
#undef IR_OP
    };
    return signatures[op];
}

const char *ir_atomic_spelling(IrAtomicOp op) {
    static const char spellings[][10] = {
        "xchg", "add",      "sub",      "and",       "nand",      "or",        "xor",
        "max",  "min",      "umax",     "umin",      "fadd",      "fsub",      "fmax",
        "fmin", "fmaximum", "fminimum", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat"};
    return spellings[op];
}

IrModule *ir_create_module(Arena *arena) {
    IrModule *module = NEW(arena, IrModule);
    module->arena = arena;
    ir_types_init(&module->types, arena);
    return module;
}

static uint32_t add_to_pool(IrFunction *function, const IrValue *operands, uint32_t count) {
    uint32_t start = function->pool.count;
    if (!count)
        return start;
    RESERVE(function->arena, function->pool, count);
    for (uint32_t i = 0; i < count; i++)
        function->pool.items[start + i] = operands ? operands[i] : 0;
    function->pool.count += count;
    return start;
}

// `operands` may point into the function: an arena keeps what a vector has outgrown.
IrValue ir_create(IrFunction *function, IrOp op, IrType type, const IrValue *operands,
                  uint32_t count) {
    RESERVE(function->arena, function->insts, 1);
    IrInst *inst = &function->insts.items[function->insts.count];
    *inst = (IrInst){.op = (uint16_t)op, .type = type, .count = count, .block = IR_NO_BLOCK};
    if (ir_is_pooled(inst))
        inst->args[0] = add_to_pool(function, operands, op == IR_PHI ? 2 * count : count);
    else if (operands && count) { // with no branch on the count, which is hard to foresee
        inst->args[0] = operands[0];
        inst->args[1] = operands[count > 1] & -(uint32_t)(count > 1);
        inst->args[2] = operands[count - 1] & -(uint32_t)(count > 2);
    }
    return function->insts.count++;
}

IrValue ir_create_const(IrFunction *function, IrType type, uint64_t bits) {
    bits &= low_mask(ir_type(function, type)->bits * ir_type(function, type)->count);
    IrValue value = ir_create(function, IR_CONST, type, NULL, 0);
    ir_inst(function, value)->args[0] = (uint32_t)bits;
    ir_inst(function, value)->args[1] = (uint32_t)(bits >> 32);
    return value;
}

IrBlockId ir_create_block(IrFunction *function) {
    PUSH(function->arena, function->blocks, (IrBlock){0});
    return function->blocks.count - 1;
}

void ir_insert(IrFunction *function, IrBlockId block, IrValue after, IrValue value) {
    IrBlock *list = ir_block(function, block);
    IrInst *inst = ir_inst(function, value);
    IrValue *link = after ? &ir_inst(function, after)->next : &list->first;
    inst->block = block;
    inst->next = *link;
    *link = value;
    if (!inst->next)
        list->last = value;
}

void ir_replace(IrFunction *function, IrValue value, IrValue replacement) {
    IrInst *inst = ir_inst(function, value);
    inst->op = IR_COPY;
    inst->flags &= IR_DIVERGENT;
    inst->aux = 0;
    inst->count = 1;
    inst->args[0] = replacement;
    inst->args[1] = inst->args[2] = 0;
}

void ir_compute_predecessors(IrFunction *function) {
    FOR_EACH (IrBlock, block, function->blocks)
        block->preds.count = 0;
    for (IrBlockId block = 0; block < function->blocks.count; block++) {
        FOR_EACH (IrBlockId, successor, ir_block(function, block)->succs) {
            IndexVector *preds = &ir_block(function, *successor)->preds;
            if (!preds->capacity) // most have one or two
                *preds = (IndexVector){NEW_UNSET(function->arena, IrBlockId, 2), 0, 2};
            if (!preds->count || LAST(*preds) != block)
                PUSH(function->arena, *preds, block);
        }
    }
}

void ir_add_module_assembly(IrModule *module, String lines, Location location) {
    if (!lines.length)
        return;
    if (!module->assembly.count)
        module->assembly_location = location;
    module->assembly.arena = module->arena;
    buffer_string(&module->assembly, lines);
    buffer_char(&module->assembly, '\n');
}

const char *ir_register_name(IrNamedRegister named) {
    static const char names[NAMED_REGISTER_COUNT][16] = {
        "",   "exec",         "exec_lo",         "exec_hi",
        "m0", "flat_scratch", "flat_scratch_lo", "flat_scratch_hi"};
    return names[named];
}

const String *ir_attribute(IrAttributes attributes, const char *key) {
    String wanted = string_from(key);
    for (uint32_t i = 0; i < attributes.count; i++)
        if (string_equal(attributes.items[i].key, wanted))
            return &attributes.items[i].value;
    return NULL;
}

IrValue ir_lds_pointer(const IrFunction *function, const IrInst *inst) {
    if (ir_loads_to_lds(inst->op))
        return ir_operands(function, inst)[inst->count - 1];
    if (ir_op_has(inst->op, OP_POINTER_ACCESS))
        return inst->access.space == SPACE_LDS ? inst->args[0] : 0;
    return inst->op > IR_BEFORE_MACHINE_OPS && ir_machine_places(inst->op)[0] == 'L'
               ? ir_operands(function, inst)[0]
               : 0;
}
