// A function's body: its blocks, and the numbers of its values.
#include "base/bits.h"
#include "read/bitcode/bitcode.h"

typedef enum BodyCode {
    CODE_DECLARE_BLOCKS = 1,
    CODE_SAME_DEBUG_LOCATION = 33,
    CODE_DEBUG_LOCATION = 35,
    CODE_BUNDLE = 55,
    CODE_BLOCK_ADDRESS_USERS = 60,
    CODE_FIRST_DEBUG_RECORD = 61,
    CODE_LAST_DEBUG_RECORD = 66
} BodyCode;

// Most instructions take more than this. Pages that are never touched cost nothing.
enum { BITS_AN_INSTRUCTION = 24, MOST_INSTRUCTIONS_RESERVED = 1 << 20 };

// An operand counts back from the number that the instruction's result would have.
Use take_use_of_type(Bitcode *reader, Fields *fields, IrType type) {
    return (Use){reader->values.count - (uint32_t)take(reader, fields), type};
}

Use take_use(Bitcode *reader, Fields *fields) {
    Use use = take_use_of_type(reader, fields, IR_VOID);
    if (use.id >= reader->values.count)
        use.type = sized_type_numbered(reader, take(reader, fields));
    return use;
}

static IrValue checked_value(const Bitcode *reader, IrValue value, IrType type) {
    IrType own = emit_type_of(&reader->emitter, value);
    if (own != type && type != IR_VOID)
        BITCODE_FAIL(reader, "a value has type %s, but is used as %s", name_of_type(reader, own),
                     name_of_type(reader, type));
    if (info_at(reader, own)->kind == KIND_OTHER)
        BITCODE_FAIL(reader, "a token is not supported as an operand");
    return value;
}

IrValue value_of(Bitcode *reader, Use use) {
    IrFunction *function = reader->emitter.function;
    if (use.id < reader->values.count) {
        const ValueEntry *entry = &reader->values.items[use.id];
        IrValue value =
            entry->generation == reader->generation ? entry->value : emit_constant(reader, use.id);
        return checked_value(reader, value, use.type);
    }
    IrValue placeholder = ir_create(function, IR_NOTHING, use.type, NULL, 0);
    ir_inst(function, placeholder)->location = reader->emitter.location;
    PUSH(reader->arena, reader->forward_uses, (ForwardUse){placeholder, use.id});
    return placeholder;
}

static void define_value(Bitcode *reader, IrValue value) {
    PUSH(reader->arena, reader->values,
         (ValueEntry){.value = value, .generation = reader->generation});
}

void start_function(Bitcode *reader, IrFunction *function) {
    ir_create(function, IR_NOTHING, IR_VOID, NULL, 0);
    reader->generation++;
    reader->stack.count = reader->instructions.count = reader->forward_uses.count = 0;
    reader->emitter.function = function;
    reader->emitter.block = 0;
    reader->emitter.last_constant = 0;
}

static void declare_blocks(Bitcode *reader, uint64_t count, const BitBlock *body) {
    IrFunction *function = reader->emitter.function;
    if (function->blocks.count || count > (body->end - body->start) / body->width)
        fail_malformed(reader, "a function has an impossible number of blocks");
    RESERVE(reader->arena, function->blocks, count);
    while (count--)
        ir_create_block(function);
}

static void read_instruction(Bitcode *reader, uint32_t code, Fields *fields) {
    Emitter *emitter = &reader->emitter;
    IrFunction *function = emitter->function;
    if (emitter->block >= function->blocks.count)
        fail_malformed(reader, "an instruction is in no block");
    reader->last_instruction = emitter->location;
    IrValue first_new = function->insts.count;
    IrValue value = decode_instruction(reader, code, fields);
    if (value && ir_inst(function, value)->op == IR_NOTHING)
        value = emit(emitter, IR_COPY, emit_type_of(emitter, value), &value, 1);
    const IrInst *inst = ir_inst(function, value);
    if (inst->type != IR_VOID)
        define_value(reader, value);
    // Metadata must not land on an operand that a vanished instruction stands for.
    bool is_own =
        value >= first_new && inst->block != IR_NO_BLOCK && value != emitter->last_constant;
    PUSH(reader->arena, reader->instructions, is_own ? value : 0);
    emitter->block += ir_op_has(inst->op, OP_TERMINATOR) || emitter->has_invoked;
    emitter->has_invoked = false;
    spend(reader, function->insts.count - first_new);
}

static void read_body_record(Bitcode *reader, const BitRecord *record, const BitBlock *body) {
    Fields fields = fields_of(record);
    switch (record->code) {
    case CODE_DECLARE_BLOCKS: declare_blocks(reader, take(reader, &fields), body); break;
    case CODE_BUNDLE: note_bundle(reader, &fields); break;
    case CODE_DEBUG_LOCATION: note_instruction_line(reader, &fields); break;
    case CODE_SAME_DEBUG_LOCATION:
    case CODE_BLOCK_ADDRESS_USERS: break;
    default:
        if (record->code < CODE_FIRST_DEBUG_RECORD || record->code > CODE_LAST_DEBUG_RECORD)
            read_instruction(reader, record->code, &fields);
    }
}

// Only a kernel's parameters have names that reach the output.
static void read_param_names(Bitcode *reader, BitBlock *block, uint32_t first_param) {
    enum { CODE_VALUE_NAME = 1 };
    IrFunction *function = reader->emitter.function;
    for (BitRecord record; next_record(reader, block, &record);) {
        Fields fields = fields_of(&record);
        uint64_t index = take(reader, &fields) - first_param;
        if (record.code == CODE_VALUE_NAME && index < function->param_count)
            function->params[index].name = take_text(reader, &fields, fields.left);
    }
}

static void read_inner_block(Bitcode *reader, BitBlock *block, uint32_t first_param) {
    bitstream_enter(&reader->stream, block);
    if (block->id == BLOCK_CONSTANTS)
        read_constants(reader, block);
    else if (block->id == BLOCK_METADATA)
        read_metadata(reader, block);
    else if (block->id == BLOCK_ATTACHMENTS)
        read_attachments(reader, block);
    else if (block->id == BLOCK_VALUE_NAMES &&
             reader->emitter.function->convention == CONVENTION_KERNEL)
        read_param_names(reader, block, first_param);
    reader->stream.bit = block->end;
}

static void mend_forward_uses(Bitcode *reader) {
    IrFunction *function = reader->emitter.function;
    FOR_EACH (ForwardUse, use, reader->forward_uses) {
        IrInst *placeholder = ir_inst(function, use->placeholder);
        reader->emitter.location = placeholder->location;
        const ValueEntry *entry = ITEM_AT(reader, reader->values, use->id, "a value");
        if (entry->record.code != VALUE_LOCAL)
            fail_malformed(reader, "a constant is used before it is defined");
        placeholder->aux = checked_value(reader, entry->value, placeholder->type);
    }
    FOR_EACH (IrInst, inst, function->insts) {
        IrValue *operands = inst->count ? ir_operands(function, inst) : NULL;
        for (uint32_t i = 0; i < inst->count; i++)
            if (ir_inst(function, operands[i])->op == IR_NOTHING)
                operands[i] = ir_inst(function, operands[i])->aux;
    }
}

static void finish_body(Bitcode *reader) {
    IrFunction *function = reader->emitter.function;
    if (!function->blocks.count || reader->emitter.block != function->blocks.count)
        fail_malformed(reader, "a block has no terminator");
    if (reader->forward_uses.count)
        mend_forward_uses(reader);
    RESERVE(reader->arena, reader->stack, function->blocks.count);
    memset(reader->stack.items, 0, function->blocks.count * sizeof(uint32_t));
    FOR_EACH (IrValue, value, reader->instructions)
        if (ir_inst(function, *value)->op == IR_PHI && ir_inst(function, *value)->count)
            merge_phi_edges(function, ir_inst(function, *value), reader->stack.items);
    ir_compute_predecessors(function);
}

void read_function_body(Bitcode *reader, BitBlock block) {
    IrFunction *function = reader->emitter.function;
    uint32_t values = reader->values.count, metadata = reader->metadata.count;
    uint32_t pool = reader->pool.count;
    RESERVE(reader->arena, function->insts,
            MIN((block.end - block.start) / BITS_AN_INSTRUCTION, MOST_INSTRUCTIONS_RESERVED));
    for (uint32_t i = 0; i < function->param_count - function->is_variadic; i++)
        define_value(reader, i + 1);
    begin_body_lines(reader, reader->emitter.location,
                     bitstream_location(&reader->stream, block.start));
    bitstream_enter(&reader->stream, &block);
    for (BitEntry entry; bitstream_next(&reader->stream, &block, &entry);) {
        reader->emitter.location = entry.location;
        if (entry.is_block)
            read_inner_block(reader, &entry.block, values);
        else
            read_body_record(reader, &entry.record, &block);
    }
    finish_body(reader);
    reader->values.count = values;
    reader->metadata.count = metadata;
    reader->pool.count = pool;
}
