#include "rewrite/log.h"

static void log_line(Buffer *out, const char *kind, const uint64_t *numbers, size_t count) {
    buffer_format(out, "rewrite %s", kind);
    for (size_t i = 0; i < count; i++)
        buffer_format(out, " %llu", (unsigned long long)numbers[i]);
}

static void log_value(const LegalFunction *function, IrValue value) {
    const IrInst *inst = legal_inst(function, value);
    KnownBits known = function->known[value];
    bool has_sign_bits = legal_shape(inst) == IR_I32 || legal_shape(inst) == IR_I64;
    unsigned sign_bits = has_sign_bits ? known_sign_bits(function, value) : 1;
    const uint64_t fields[] = {value,       inst->op,   inst->type, inst->aux,
                               inst->flags, known.zero, known.one,  sign_bits};
    log_line(function->rewrites, "value", fields, COUNT_OF(fields));
    for (uint32_t i = 0; i < inst->count; i++)
        buffer_format(function->rewrites, " %u", ir_operands(&function->ir, inst)[i]);
    if (inst->op == IR_CONST)
        buffer_format(function->rewrites, " %llu", (unsigned long long)ir_const_bits(inst));
    buffer_char(function->rewrites, '\n');
}

static void log_new_values(Builder *builder) {
    if (!builder->logged)
        buffer_text(builder->function->rewrites, "rewrite start\n");
    for (; builder->logged < builder->ir->insts.count; builder->logged++)
        log_value(builder->function, builder->logged);
}

void log_rewrite(Builder *builder, const char *kind, const uint64_t *numbers, size_t count) {
    log_new_values(builder);
    log_line(builder->function->rewrites, kind, numbers, count);
    buffer_char(builder->function->rewrites, '\n');
}

void log_current_flags(Builder *builder, IrValue value, unsigned levels) {
    const IrInst *inst = built(builder, value);
    log_new_values(builder);
    log_value(builder->function, value);
    for (uint32_t i = 0; levels && !ir_is_pooled(inst) && i < inst->count; i++)
        log_current_flags(builder, inst->args[i], levels - 1);
}
