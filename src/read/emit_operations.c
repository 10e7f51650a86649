// Instructions whose type or form follows from their operands.
#include "read/emit.h"

static const IrTypeInfo *info_of(const Emitter *emitter, IrType type) {
    return ir_type(emitter->function, type);
}

unsigned allowed_flags(IrOp op) {
    static const uint16_t allowed[IR_OP_COUNT] = {
        [IR_ADD] = IR_NUW | IR_NSW,   [IR_SUB] = IR_NUW | IR_NSW,
        [IR_MUL] = IR_NUW | IR_NSW,   [IR_SHL] = IR_NUW | IR_NSW,
        [IR_TRUNC] = IR_NUW | IR_NSW, [IR_PTRADD] = IR_NUW | IR_NSW | IR_EXACT,
        [IR_UDIV] = IR_EXACT,         [IR_SDIV] = IR_EXACT,
        [IR_LSHR] = IR_EXACT,         [IR_ASHR] = IR_EXACT,
        [IR_OR] = IR_EXACT,           [IR_ZEXT] = IR_EXACT,
        [IR_UITOFP] = IR_EXACT,       [IR_ICMP] = IR_EXACT,
        [IR_FADD] = FAST_MATH_FLAGS,  [IR_FSUB] = FAST_MATH_FLAGS,
        [IR_FMUL] = FAST_MATH_FLAGS,  [IR_FDIV] = FAST_MATH_FLAGS,
        [IR_FREM] = FAST_MATH_FLAGS,  [IR_FNEG] = FAST_MATH_FLAGS,
        [IR_FCMP] = FAST_MATH_FLAGS,  [IR_FPTRUNC] = FAST_MATH_FLAGS,
        [IR_FPEXT] = FAST_MATH_FLAGS, [IR_SELECT] = FAST_MATH_FLAGS,
        [IR_PHI] = FAST_MATH_FLAGS};
    return allowed[op];
}

IrValue emit_fp128(Emitter *emitter, const uint64_t limbs[2]) {
    IrType type = ir_opaque_type(emit_types(emitter), OPAQUE_FP128);
    IrValue lanes[] = {emit_const(emitter, IR_I64, limbs[0]),
                       emit_const(emitter, IR_I64, limbs[1])};
    IrValue bits = emit_list(emitter, info_of(emitter, type)->fields[0], lanes);
    return emit_list(emitter, type, &bits);
}

IrValue emit_cast(Emitter *emitter, IrOp op, unsigned flags, IrType type, IrValue operand) {
    IrType from = emit_type_of(emitter, operand);
    if (op == IR_BITCAST && type == from)
        return operand;
    if (op == IR_BITCAST && info_of(emitter, from)->opaque == OPAQUE_FP128) {
        IrValue bits = emit_with(emitter, IR_EXTRACT_VALUE, 0, 0, info_of(emitter, from)->fields[0],
                                 &operand, 1);
        return emit_cast(emitter, op, flags, type, bits);
    }
    if (op == IR_BITCAST && info_of(emitter, type)->opaque == OPAQUE_FP128) {
        IrValue bits = emit_cast(emitter, op, flags, info_of(emitter, type)->fields[0], operand);
        return emit(emitter, IR_INSERT_VALUE, type, (IrValue[]){emit_undef(emitter, type), bits},
                    2);
    }
    return emit_with(emitter, op, flags, 0, type, &operand, 1);
}

IrValue emit_on_two(Emitter *emitter, IrOp op, IrValue a, IrValue b) {
    return emit(emitter, op, emit_type_of(emitter, a), (IrValue[]){a, b}, 2);
}

IrValue emit_compare(Emitter *emitter, IrOp op, unsigned predicate, IrValue a, IrValue b) {
    IrType type = emit_type_like(emitter, emit_type_of(emitter, a), IR_I1);
    return emit_with(emitter, op, 0, predicate, type, (IrValue[]){a, b}, 2);
}

IrValue emit_choice(Emitter *emitter, IrValue condition, IrValue if_true, IrValue if_false) {
    return emit_lane_operation(emitter, IR_SELECT, 0, (IrValue[]){condition, if_true, if_false});
}

IrValue emit_lane_operation(Emitter *emitter, IrOp op, unsigned flags, const IrValue *operands) {
    IrType type = emit_type_of(emitter, operands[op == IR_SELECT]);
    if (op != IR_SELECT && info_of(emitter, type)->kind != KIND_VECTOR)
        EMIT_FAIL(emitter, "%s needs a vector, not %s", ir_op_spelling(op),
                  emit_type_name(emitter, type));
    if (op == IR_EXTRACT_ELEMENT || op == IR_SHUFFLE)
        type = info_of(emitter, type)->element;
    if (op == IR_SHUFFLE)
        type = emit_type_like(emitter, emit_type_of(emitter, operands[2]), type);
    return emit_with(emitter, op, flags, 0, type, operands, op == IR_EXTRACT_ELEMENT ? 2 : 3);
}

IrValue emit_extract_value(Emitter *emitter, IrValue value, const uint32_t *path, uint32_t depth) {
    for (uint32_t i = 0; i < depth; i++) {
        IrType type = ir_member_type(info_of(emitter, emit_type_of(emitter, value)), path[i]);
        value = emit_with(emitter, IR_EXTRACT_VALUE, 0, path[i], type, &value, 1);
    }
    return value;
}

IrValue emit_insert_value(Emitter *emitter, IrValue aggregate, IrValue value, const uint32_t *path,
                          uint32_t depth) {
    IrValue levels[IR_MAX_TYPE_DEPTH] = {aggregate};
    for (uint32_t i = 1; i < depth; i++)
        levels[i] = emit_extract_value(emitter, levels[i - 1], &path[i - 1], 1);
    while (depth--)
        value =
            emit_with(emitter, IR_INSERT_VALUE, 0, path[depth],
                      emit_type_of(emitter, levels[depth]), (IrValue[]){levels[depth], value}, 2);
    return value;
}

IrValue emit_atomic(Emitter *emitter, IrOp op, IrAccess access, const IrValue *operands) {
    IrType type = emit_type_of(emitter, operands[1]);
    if (info_of(emitter, type)->depth)
        EMIT_FAIL(emitter, "%s can't work on an array or a struct", ir_op_spelling(op));
    if (op == IR_CMPXCHG)
        type = ir_struct_type(emit_types(emitter), (IrType[]){type, IR_I1}, 2, false);
    return emit_access(emitter, op, access, type, operands, op == IR_CMPXCHG ? 3 : 2);
}

static bool may_be_equal(const IrFunction *function, IrValue a, IrValue b) {
    const IrInst *first = ir_inst(function, a), *second = ir_inst(function, b);
    if (first->op == IR_CONST && second->op == IR_CONST)
        return ir_const_bits(first) == ir_const_bits(second);
    // Longer constants are made anew wherever they are spelt.
    return a == b || (first->op == second->op && first->op != IR_PARAM &&
                      first->location == second->location);
}

IrValue emit_phi(Emitter *emitter, unsigned flags, IrType type, const uint32_t *pairs,
                 uint32_t count) {
    IrValue value = emit_with(emitter, IR_PHI, flags, 0, type, NULL, count);
    const IrInst *phi = ir_inst(emitter->function, value);
    for (size_t i = 0; i < count; i++) {
        ir_operands(emitter->function, phi)[i] = pairs[2 * i];
        ir_phi_blocks(emitter->function, phi)[i] = pairs[2 * i + 1];
    }
    return value;
}

void merge_phi_edges(IrFunction *function, IrInst *phi, uint32_t *positions) {
    IrValue *values = ir_operands(function, phi);
    IrBlockId *blocks = ir_phi_blocks(function, phi);
    uint32_t count = 0;
    for (uint32_t i = 0; i < phi->count; i++) {
        IrBlockId block = blocks[i];
        if (positions[block] >= count || blocks[positions[block]] != block) {
            positions[block] = count;
            values[count] = values[i];
            blocks[count++] = block;
        } else if (!may_be_equal(function, values[positions[block]], values[i])) {
            diag_fail(function->arena->diag, phi->location,
                      "this phi has two values for one block");
        }
    }
    memmove(values + count, blocks, count * sizeof *blocks);
    phi->count = count;
}

void emit_invoke_branch(Emitter *emitter) {
    IrValue always = emit_const(emitter, IR_I1, 1);
    emit(emitter, IR_BRANCH, IR_VOID, &always, 1);
    emitter->has_invoked = true;
}
