// The IR as text, for people and for tests. It is close to LLVM's, but nothing reads it back.
#include "base/bits.h"
#include "ir/ir.h"

// Structs that share members can spell out to an exponential length.
enum { LONGEST_TYPE_TEXT = 200 };

static void print_type(Buffer *out, const IrTypes *types, IrType type, uint32_t limit);

static void print_struct(Buffer *out, const IrTypes *types, const IrTypeInfo *info,
                         uint32_t limit) {
    buffer_text(out, info->packed ? "<{" : "{");
    for (uint32_t i = 0; i < info->count; i++) {
        buffer_text(out, i ? ", " : " ");
        if (out->count > limit) {
            buffer_text(out, "...");
            break;
        }
        print_type(out, types, info->fields[i], limit);
    }
    buffer_text(out, info->packed ? " }>" : " }");
}

static void print_type(Buffer *out, const IrTypes *types, IrType type, uint32_t limit) {
    static const char floats[][7] = {"half", "bfloat", "float", "double"};
    const IrTypeInfo *info = &types->infos.items[type];
    switch ((IrTypeKind)info->kind) {
    case KIND_VOID: buffer_text(out, "void"); break;
    case KIND_INTEGER: buffer_format(out, "i%u", info->bits); break;
    case KIND_FLOAT: buffer_text(out, floats[type - IR_F16]); break;
    case KIND_POINTER:
        buffer_text(out, "ptr");
        if (info->space)
            buffer_format(out, " addrspace(%u)", info->space);
        break;
    case KIND_VECTOR:
    case KIND_ARRAY:
        buffer_format(out, "%c%u x ", info->kind == KIND_VECTOR ? '<' : '[', info->count);
        print_type(out, types, info->element, limit);
        buffer_char(out, info->kind == KIND_VECTOR ? '>' : ']');
        break;
    case KIND_STRUCT:
        if (info->opaque)
            buffer_text(out, info->opaque == OPAQUE_FP128 ? "fp128"
                                                          : "target(\"amdgcn.named.barrier\", 0)");
        else
            print_struct(out, types, info, limit);
        break;
    case KIND_OTHER: buffer_text(out, "opaque"); break;
    }
}

void ir_print_type(Buffer *out, const IrTypes *types, IrType type) {
    print_type(out, types, type, out->count + LONGEST_TYPE_TEXT);
}

const char *ir_type_name(Arena *arena, const IrTypes *types, IrType type) {
    Buffer text = {.arena = arena};
    ir_print_type(&text, types, type);
    buffer_char(&text, 0);
    return text.items;
}

static void print_value(Buffer *out, const IrFunction *function, IrValue value);

static void print_values(Buffer *out, const IrFunction *function, const IrInst *inst) {
    for (uint32_t i = 0; i < inst->count; i++) {
        buffer_text(out, i ? ", " : "");
        print_value(out, function, ir_operands(function, inst)[i]);
    }
}

static void print_value(Buffer *out, const IrFunction *function, IrValue value) {
    const IrInst *inst = ir_inst(function, value);
    const IrTypeInfo *type = ir_type(function, inst->type);
    switch (inst->op) {
    case IR_NOTHING:
    case IR_UNDEF:
    case IR_ZERO: buffer_text(out, ir_op_spelling(inst->op)); break;
    case IR_CONST:
        if (type->kind == KIND_INTEGER && type->bits > 1)
            buffer_decimal(out, sign_extend(ir_const_bits(inst), MIN(type->bits, 64)));
        else if (type->kind == KIND_INTEGER)
            buffer_text(out, ir_const_bits(inst) ? "true" : "false");
        else
            buffer_hex(out, ir_const_bits(inst));
        break;
    case IR_CONST_LIST:
        buffer_char(out, '<');
        print_values(out, function, inst);
        buffer_char(out, '>');
        break;
    case IR_GLOBAL:
        buffer_char(out, '@');
        buffer_string(out, function->module->symbols.items[inst->aux].name);
        break;
    default: buffer_format(out, "%%%u", value); break;
    }
}

// The words whose bits are set, each after a space.
static void print_words(Buffer *out, unsigned bits, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (bits >> i & 1)
            buffer_format(out, " %s", words[i]);
}

static void print_access(Buffer *out, IrAccess access) {
    static const char *const orderings[8] = {"",        "monotonic", "acquire", "release",
                                             "acq_rel", "seq_cst",   "",        ""};
    static const char *const scopes[8] = {"singlethread", "wavefront", "workgroup", "agent",
                                          "system",       "",          "",          ""};
    static const char *const marks[] = {
        "one-as",    "volatile",         "nontemporal", "invariant",   "no-fine-grained",
        "no-remote", "ignore-denormals", "not-private", "skip-global", "skip-lds"};
    buffer_format(out, ", space %u align %u", access.space, 1U << access.align_log2);
    if (access.ordering)
        buffer_format(out, " %s %s", orderings[access.ordering], scopes[access.scope]);
    unsigned bits = access.one_space | access.is_volatile << 1 | access.nontemporal << 2 |
                    access.invariant << 3 | access.no_fine_grained << 4 | access.no_remote << 5 |
                    access.ignore_denormals << 6 | access.not_private << 7 |
                    access.skip_global << 8 | access.skip_lds << 9;
    print_words(out, bits, marks, COUNT_OF(marks));
}

static void print_operation(Buffer *out, const IrFunction *function, const IrInst *inst) {
    static const char *const flags[] = {"nuw", "nsw",  "exact",    "nnan", "ninf",
                                        "nsz", "arcp", "contract", "afn",  "reassoc"};
    static const char integer_predicates[16][6] = {"false", "eq",   "ugt",   "uge", "ult", "ule",
                                                   "ne",    "true", "false", "eq",  "sgt", "sge",
                                                   "slt",   "sle",  "ne",    "true"};
    static const char float_predicates[16][6] = {"false", "oeq", "ogt", "oge", "olt", "ole",
                                                 "one",   "ord", "uno", "ueq", "ugt", "uge",
                                                 "ult",   "ule", "une", "true"};
    buffer_text(out, ir_op_spelling(inst->op));
    if (function->is_legal || (inst->op != IR_LOAD && inst->op != IR_STORE))
        print_words(out, inst->flags, flags, COUNT_OF(flags));
    if (inst->op == IR_ICMP || inst->op == IR_FCMP)
        buffer_format(
            out, " %s",
            (inst->op == IR_ICMP ? integer_predicates : float_predicates)[inst->aux % 16]);
    if (inst->op == IR_ATOMIC)
        buffer_format(out, " %s", ir_atomic_spelling(inst->access.atomic_op));
}

static bool has_access(IrOp op) {
    return ir_op_has(op, OP_POINTER_ACCESS) || op == IR_FENCE || op == IR_MEMCPY ||
           op == IR_MEMMOVE || op == IR_MEMSET;
}

static void print_aux(Buffer *out, const IrFunction *function, const IrInst *inst) {
    if (has_access(inst->op)) {
        print_access(out, inst->access);
    } else if (inst->op == IR_ASM && !function->is_legal) {
        const IrCall *call = &function->calls.items[inst->aux];
        buffer_format(out, " \"%.*s\", \"%.*s\"", STRING_ARGS(call->text),
                      STRING_ARGS(call->constraints));
    } else if (inst->op == IR_REDUCE) {
        buffer_format(out, ", by %s", ir_op_spelling(inst->aux));
    } else if (inst->op == IR_EXTRACT_VALUE || inst->op == IR_INSERT_VALUE) {
        buffer_format(out, ", %u", inst->aux);
    } else if (inst->aux && inst->op != IR_ICMP && inst->op != IR_FCMP && inst->op != IR_CALL) {
        buffer_format(out, inst->aux > UINT16_MAX ? ", aux %#x" : ", aux %u", inst->aux);
    }
}

void ir_print_inst(Buffer *out, const IrFunction *function, IrValue value) {
    const IrInst *inst = ir_inst(function, value);
    buffer_text(out, "  ");
    if (inst->type != IR_VOID)
        buffer_format(out, "%%%u = ", value);
    print_operation(out, function, inst);
    if (inst->type != IR_VOID) {
        buffer_char(out, ' ');
        ir_print_type(out, &function->module->types, inst->type);
    }
    for (uint32_t i = 0; i < inst->count; i++) {
        buffer_text(out, i ? ", " : " ");
        buffer_text(out, inst->op == IR_PHI ? "[" : "");
        print_value(out, function, ir_operands(function, inst)[i]);
        if (inst->op == IR_PHI)
            buffer_format(out, ", b%u]", ir_phi_blocks(function, inst)[i]);
    }
    print_aux(out, function, inst);
    if (ir_op_has(inst->op, OP_TERMINATOR))
        FOR_EACH (IrBlockId, successor, ir_block(function, inst->block)->succs)
            buffer_format(out, " -> b%u", *successor);
    buffer_text(out, inst->flags & IR_DIVERGENT ? " ; divergent\n" : "\n");
}

void ir_print_function(Buffer *out, const IrFunction *function) {
    const IrModule *module = function->module;
    buffer_text(out, function->blocks.count ? "define " : "declare ");
    ir_print_type(out, &module->types, function->result.type);
    buffer_format(out, " @%.*s(", STRING_ARGS(module->symbols.items[function->symbol].name));
    for (uint32_t i = 0; i < function->param_count; i++) {
        buffer_text(out, i ? ", " : "");
        ir_print_type(out, &module->types, function->params[i].type);
        buffer_format(out, " %%%u", i + 1);
    }
    buffer_text(out, function->blocks.count ? ") {\n" : ")\n");
    FOR_EACH (IrRange, range, function->ranges)
        buffer_format(out, "  ; %llu <= %%%u < %llu\n", (unsigned long long)range->low,
                      range->value, (unsigned long long)range->high);
    for (IrBlockId block = 0; block < function->blocks.count; block++) {
        buffer_format(out, "b%u:\n", block);
        IR_FOR_EACH_INST (value, function, block)
            ir_print_inst(out, function, value);
    }
    buffer_text(out, function->blocks.count ? "}\n" : "");
}
