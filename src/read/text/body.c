// A function's body: its blocks, and the names of its values.
#include "base/bits.h"
#include "read/text/text.h"

// Most instructions take more text than this. Pages that are never touched cost nothing.
enum { BYTES_AN_INSTRUCTION = 24, MOST_INSTRUCTIONS_RESERVED = 1 << 20 };

// Functions are built one after another in one run of memory, so the instructions need no copying.
void begin_body(Reader *reader, IrFunction *function) {
    Body *body = &reader->body;
    if (!body->spare.insts.capacity) {
        size_t rest = (size_t)(reader->lexer.last - reader->lexer.at) / BYTES_AN_INSTRUCTION;
        RESERVE(reader->arena, body->spare.insts, MIN(rest + 16, MOST_INSTRUCTIONS_RESERVED));
    }
    function->insts.items = body->spare.insts.items;
    function->insts.capacity = body->spare.insts.capacity;
    function->blocks.items = body->spare.blocks.items;
    function->blocks.capacity = body->spare.blocks.capacity;
    function->pool = body->spare.pool;
    ir_create(function, IR_NOTHING, IR_VOID, NULL, 0);
    names_clear(&body->locals);
    body->next_number = 0;
    body->labels.count = body->placeholders.count = body->unfinished.count = body->targets.count =
        0;
    reader->emitter.function = function;
    reader->emitter.block = 0;
    reader->emitter.last_constant = 0;
}

void end_body(Reader *reader) {
    IrFunction *function = reader->emitter.function, *spare = &reader->body.spare;
    spare->insts.items = function->insts.items + function->insts.count;
    spare->insts.capacity = function->insts.capacity - function->insts.count;
    function->insts.capacity = function->insts.count;

    spare->blocks.items = function->blocks.items;
    spare->blocks.capacity = function->blocks.capacity;
    function->blocks.capacity = function->blocks.count;
    function->blocks.items =
        arena_copy(reader->arena, spare->blocks.items, function->blocks.count * sizeof(IrBlock));

    spare->pool = (IndexVector){function->pool.items, 0, function->pool.capacity};
    function->pool.capacity = function->pool.count;
    function->pool.items =
        arena_copy(reader->arena, spare->pool.items, function->pool.count * sizeof(uint32_t));
}

static _Noreturn void fail_at_name(Reader *reader, Location location, const char *problem) {
    lexer_seek(&reader->lexer, location);
    FAIL(reader, location, "'%%%.*s' %s", STRING_ARGS(token_of(reader)->text), problem);
}

// What has no name takes the next number.
static uint32_t *find_for_definition(Reader *reader, const Token *name) {
    Body *body = &reader->body;
    if (!name)
        return names_find_number(&body->locals, body->next_number++);
    if (name->numbered && name->number < body->next_number)
        FAIL(reader, name->location, "numbers must rise: expected '%%%llu' or higher",
             (unsigned long long)body->next_number);
    if (name->numbered)
        body->next_number = name->number + 1;
    return names_find(&body->locals, name);
}

static void check_use(Reader *reader, Location location, IrValue value, IrType type) {
    IrType own = emit_type_of(&reader->emitter, value);
    if (own == type)
        return;
    lexer_seek(&reader->lexer, location);
    FAIL(reader, location, "'%%%.*s' has type %s, but is used as %s",
         STRING_ARGS(token_of(reader)->text), type_name(reader, own), type_name(reader, type));
}

void define_local(Reader *reader, const Token *name, IrValue value) {
    uint32_t *meaning = find_for_definition(reader, name);
    if (*meaning) {
        IrInst *placeholder = *meaning & 1 ? NULL : ir_inst(reader->emitter.function, *meaning / 2);
        if (name && (!placeholder || placeholder->op != IR_NOTHING))
            fail_at_name(reader, name->location,
                         placeholder ? "is defined twice" : "is also a label");
        if (!placeholder)
            EMIT_FAIL(&reader->emitter, "this value's number is used as a label");
        check_use(reader, placeholder->location, value, placeholder->type);
        placeholder->aux = value;
    }
    *meaning = 2 * value;
}

IrValue use_local(Reader *reader, IrType type) {
    Body *body = &reader->body;
    IrFunction *function = reader->emitter.function;
    uint32_t *meaning = names_find(&body->locals, token_of(reader));
    if (!*meaning) {
        IrValue placeholder = ir_create(function, IR_NOTHING, type, NULL, 0);
        ir_inst(function, placeholder)->location = here(reader);
        PUSH(reader->scratch, body->placeholders, placeholder);
        *meaning = 2 * placeholder;
    }
    if (*meaning & 1)
        fail_at_name(reader, here(reader), "is a label, not a value");
    IrValue value = *meaning / 2;
    check_use(reader, here(reader), value, type);
    body->needs_mending |= ir_inst(function, value)->op == IR_NOTHING;
    return value;
}

static uint32_t label_for(Reader *reader, uint32_t *meaning) {
    Body *body = &reader->body;
    if (!*meaning) {
        *meaning = 2 * body->labels.count + 1;
        PUSH(reader->scratch, body->labels, (Label){here(reader), NOT_DEFINED});
    }
    if (!(*meaning & 1))
        FAIL(reader, here(reader), "this label is also the name of a value");
    return *meaning / 2;
}

uint32_t use_label(Reader *reader) {
    return label_for(reader, names_find(&reader->body.locals, token_of(reader)));
}

static void start_block(Reader *reader) {
    bool named = looking_at(reader, TOKEN_LABEL);
    uint32_t index =
        label_for(reader, find_for_definition(reader, named ? token_of(reader) : NULL));
    Label *label = &reader->body.labels.items[index];
    if (label->block != NOT_DEFINED)
        fail_at_name(reader, here(reader), "is defined twice");
    label->block = reader->emitter.block = ir_create_block(reader->emitter.function);
    if (named)
        next(reader);
}

static void skip_debug_records(Reader *reader) {
    while (accept_token(reader, TOKEN_HASH)) {
        if (!looking_at(reader, '('))
            lexer_fail_expected(&reader->lexer, "the operands of a debug record");
        lexer_skip_brackets(&reader->lexer);
    }
}

// Returns the value that stands for the instruction.
static inline IrValue name_result(Reader *reader, const Token *name, IrValue value) {
    Emitter *emitter = &reader->emitter;
    if (value && ir_inst(emitter->function, value)->op == IR_NOTHING)
        value = emit(emitter, IR_COPY, emit_type_of(emitter, value), &value, 1);
    if (emit_type_of(emitter, value) != IR_VOID)
        define_local(reader, name, value);
    else if (name)
        fail_at_name(reader, name->location, "names an instruction that has no result");
    return value;
}

static IrValue parse_instruction(Reader *reader, const Token *name, IrValue first_new) {
    Location start = reader->emitter.location;
    lexer_seek(&reader->lexer, start);
    IrValue value = name_result(reader, name, read_instruction(reader));
    for (bool more = reader->took_comma || accept_token(reader, ','); more;
         more = accept_token(reader, ','))
        read_attachment(reader, value >= first_new ? value : 0);
    reader->took_comma = false;
    add_pattern(reader, lexer_text_at(&reader->lexer, start));
    return value;
}

// The holes that follow the operands of a line that fitted its pattern.
static void attach_references(Reader *reader, const Form *form, IrValue value) {
    const Patterns *patterns = &reader->patterns;
    for (uint32_t i = form->operand_count; i < patterns->hole_count; i++) {
        const FilledHole *filled = &patterns->holes[i];
        Reference reference = {lexer_location(&reader->lexer, filled->start),
                               patterns->contents[i]};
        String name = {reader->lexer.source + filled->hole.detail, filled->hole.name_length};
        if (filled->hole.kind == HOLE_GROUP)
            add_numbered_fixup(reader, FIX_ATTRIBUTES, value, reference);
        else
            attach_node(reader, value, name, reference);
    }
}

// Goes past any `%name =`, to the instruction's first character.
static const char *find_instruction(Reader *reader) {
    const Lexer *lexer = &reader->lexer;
    const char *at = lexer->at;
    if (looking_at(reader, TOKEN_LOCAL)) {
        if (at[0] == ' ' && at[1] == '=' && at[2] == ' ' && at[3] >= 'a')
            return at + 3;
        next(reader);
        expect(reader, '=');
    }
    return lexer_text_at(lexer, here(reader));
}

// Returns the instruction's result, or itself; 0 if it vanished.
static IrValue read_line(Reader *reader) {
    const IrFunction *function = reader->emitter.function;
    skip_debug_records(reader);
    Token first = *token_of(reader);
    const Token *name = first.kind == TOKEN_LOCAL ? &first : NULL;
    const char *start = find_instruction(reader);
    reader->emitter.location = lexer_location(&reader->lexer, start);
    IrValue first_new = function->insts.count, value;
    const Form *form = match_pattern(reader, start);
    if (form) {
        value = emit_form(reader, form, reader->patterns.contents);
        value = name_result(reader, name, value);
        attach_references(reader, form, value >= first_new ? value : 0);
    } else {
        value = parse_instruction(reader, name, first_new);
    }
    for (IrValue made = first_new; reader->body.needs_mending && made < function->insts.count;
         made++)
        PUSH(reader->scratch, reader->body.unfinished, made);
    reader->body.needs_mending = false;
    return value;
}

static void mend_phi(Reader *reader, IrInst *phi) {
    IrBlockId *blocks = ir_phi_blocks(reader->emitter.function, phi);
    for (uint32_t i = 0; i < phi->count; i++)
        blocks[i] = reader->body.labels.items[blocks[i]].block;
    merge_phi_edges(reader->emitter.function, phi, reader->body.positions.items);
}

static void mend_operands(Reader *reader) {
    IrFunction *function = reader->emitter.function;
    Body *body = &reader->body;
    FOR_EACH (IrValue, placeholder, body->placeholders)
        if (!ir_inst(function, *placeholder)->aux)
            fail_at_name(reader, ir_inst(function, *placeholder)->location, "is not defined");
    RESERVE(reader->scratch, body->positions, function->blocks.count);
    memset(body->positions.items, 0, function->blocks.count * sizeof(uint32_t));
    FOR_EACH (IrValue, value, body->unfinished) {
        IrInst *inst = ir_inst(function, *value);
        if (!inst->count)
            continue;
        IrValue *operands = ir_operands(function, inst);
        for (uint32_t i = 0; i < inst->count; i++)
            if (ir_inst(function, operands[i])->op == IR_NOTHING)
                operands[i] = ir_inst(function, operands[i])->aux;
        if (inst->op == IR_PHI)
            mend_phi(reader, inst);
    }
}

static void mend_successors(Reader *reader) {
    Body *body = &reader->body;
    FOR_EACH (Label, label, body->labels)
        if (label->block == NOT_DEFINED)
            fail_at_name(reader, label->first_use, "is not defined as a label");
    IrBlockId *successors = NEW_UNSET(reader->arena, IrBlockId, body->targets.count);
    for (uint32_t i = 0; i < body->targets.count; i++)
        successors[i] = body->labels.items[body->targets.items[i]].block;
    FOR_EACH (IrBlock, block, reader->emitter.function->blocks) {
        block->succs.items = successors;
        block->succs.capacity = block->succs.count;
        successors += block->succs.count;
    }
}

// `uselistorder` and `uselistorder_bb` name a value or a block, and end with `, { 1, 0 }`. They
// order LLVM's lists of uses, which gfxc does not have.
bool skip_use_list_order(Reader *reader) {
    if (!looking_at(reader, TOKEN_WORD) ||
        (!accept_word(reader, "uselistorder") && !accept_word(reader, "uselistorder_bb")))
        return false;
    for (bool is_order = false; !is_order;) {
        is_order = accept_token(reader, ',') && looking_at(reader, '{');
        if (looking_at(reader, TOKEN_END) || looking_at(reader, '}'))
            lexer_fail_expected(&reader->lexer, "an order of uses, such as { 1, 0 }");
        if (looking_at(reader, '{') || looking_at(reader, '(') || looking_at(reader, '['))
            lexer_skip_brackets(&reader->lexer);
        else
            next(reader);
    }
    return true;
}

void read_body(Reader *reader) {
    IrFunction *function = reader->emitter.function;
    expect(reader, '{');
    do {
        start_block(reader);
        reader->emitter.has_invoked = false;
        for (IrValue last = 0; !ir_op_has(ir_inst(function, last)->op, OP_TERMINATOR) &&
                               !reader->emitter.has_invoked;) {
            if (looking_at(reader, TOKEN_LABEL) || looking_at(reader, '}'))
                FAIL(reader, here(reader), "the block before this has no terminator");
            last = read_line(reader);
        }
        while (skip_use_list_order(reader)) {
        }
    } while (!accept_token(reader, '}'));
    mend_successors(reader);
    mend_operands(reader);
    ir_compute_predecessors(function);
}
