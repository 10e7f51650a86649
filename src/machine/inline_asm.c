// Replaces each asm statement by the instructions that it spells. Needs allocated code.
#include "machine/passes.h"

#include "base/bits.h"

typedef struct Expander {
    MirFunction *function;
    const IsaIndex *index; // made for the first statement
    const MirInst *statement;
    MirInstVector insts;
} Expander;

_Noreturn static void refuse(const Expander *expander, const char *problem, String text) {
    diag_fail(expander->function->arena->diag, expander->statement->location,
              "inline assembly '%.*s': %s",
              STRING_ARGS(((String){text.data, MIN(text.length, 200u)})), problem);
}

static void write_constant(Buffer *out, MirOperand operand, bool negated) {
    uint64_t bits = operand.kind == MIR_CONST_HIGH ? (uint64_t)operand.value << 32
                                                   : (uint64_t)sign_extend(operand.value, 32);
    buffer_decimal(out, (int64_t)(negated ? -bits : bits));
}

// `text` starts after a dollar sign. Returns how much of it named the operand.
static uint32_t write_operand(const Expander *expander, Buffer *out, const MirAsm *source,
                              String text) {
    bool braced = text.length && text.data[0] == '{';
    uint32_t at = braced, number = 0;
    for (; at < text.length && text.data[at] >= '0' && text.data[at] <= '9' && number < UINT16_MAX;
         at++)
        number = number * 10 + (uint32_t)(text.data[at] - '0');
    if (at == braced || number >= source->output_count + source->input_count)
        refuse(expander, "a $ names no operand", source->text);
    char modifier = 0;
    if (braced && at + 1 < text.length && text.data[at] == ':') {
        modifier = text.data[at + 1];
        at += 2;
    }
    if (braced && (at == text.length || text.data[at++] != '}'))
        refuse(expander, "an operand's closing brace is missing", source->text);
    MirOperand operand = number < source->output_count
                             ? mir_defs(expander->statement)[number]
                             : mir_srcs(expander->statement)[number - source->output_count];
    bool is_plain = !modifier || modifier == 'r';
    if (operand.kind == MIR_PHYSICAL && is_plain) {
        isa_print_register(out, operand.value, operand.size);
        buffer_text(out, operand.modifiers & MOD_HIGH ? ".h" : "");
    } else if (mir_is_const(operand) && (is_plain || modifier == 'c' || modifier == 'n')) {
        write_constant(out, operand, modifier == 'n');
    } else {
        refuse(expander, "this operand or its modifier is not supported", source->text);
    }
    return at;
}

static String substitute(const Expander *expander, const MirAsm *source) {
    Buffer out = {.arena = expander->function->arena};
    String text = source->text;
    for (uint32_t at = 0; at < text.length;) {
        char next = text.data[at++];
        if (next == '$' && (at == text.length || text.data[at] != '$')) {
            at += write_operand(expander, &out, source, (String){text.data + at, text.length - at});
        } else {
            buffer_char(&out, next);
            at += next == '$';
        }
    }
    return buffer_contents(&out);
}

static void add_instruction(Expander *expander, const IsaInst *parsed, String line) {
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++)
        if (parsed->srcs[i].kind == ISA_CONSTANT && !mir_holds_constant(parsed->srcs[i].constant))
            refuse(expander, "this 64-bit constant is not supported", line);
    MirInst *inst = mir_from_isa(expander->function, parsed);
    inst->flags = MIR_FROM_ASM | MIR_VOLATILE | (parsed->form == FORM_DUAL_Y ? MIR_GLUED : 0);
    inst->location = expander->statement->location;
    PUSH(expander->function->arena, expander->insts, inst);
}

static void add_line(Expander *expander, String line) {
    while (line.length && (uint8_t)line.data[line.length - 1] <= ' ')
        line.length--;
    while (line.length && (uint8_t)line.data[0] <= ' ')
        line = (String){line.data + 1, line.length - 1};
    if (!line.length)
        return;
    if (line.data[0] == '.' || line.data[line.length - 1] == ':')
        refuse(expander, "labels and directives are not supported", line);
    if (!expander->index)
        expander->index = isa_index(expander->function->arena, expander->function->target);
    IsaParsed parsed = isa_parse(expander->index, line);
    if (parsed.error)
        refuse(expander, parsed.error, line);
    IsaOpcode opcode = parsed.inst[0].opcode;
    if ((isa_table[opcode].flags & ISA_BRANCH) || opcode == S_SETPC_B64 || opcode == S_SWAPPC_B64)
        refuse(expander, "branches and calls are not supported", line);
    add_instruction(expander, &parsed.inst[0], line);
    if (parsed.inst[0].form == FORM_DUAL_X)
        add_instruction(expander, &parsed.inst[1], line);
}

static uint32_t skip_to(String text, uint32_t at, const char *end) {
    while (at < text.length && !string_starts_with((String){text.data + at, text.length - at}, end))
        at++;
    return at;
}

static void expand(Expander *expander) {
    String text =
        substitute(expander, &expander->function->asms.items[expander->statement->fields.control]);
    Buffer line = {.arena = expander->function->arena};
    for (uint32_t at = 0; at < text.length;) {
        String rest = {text.data + at, text.length - at};
        if (rest.data[0] == ';' || string_starts_with(rest, "//")) {
            at = skip_to(text, at, "\n");
        } else if (string_starts_with(rest, "/*")) {
            at = skip_to(text, at + 2, "*/") + 2;
            if (at > text.length)
                refuse(expander, "a comment has no end", rest);
            buffer_char(&line, ' ');
        } else if (text.data[at++] != '\n') {
            buffer_char(&line, rest.data[0]);
        } else {
            add_line(expander, buffer_contents(&line));
            line.count = 0;
        }
    }
    add_line(expander, buffer_contents(&line));
}

void machine_expand_asm(MirFunction *function) {
    if (!function->asms.count)
        return;
    Expander expander = {function};
    FOR_EACH (MirBlock, block, function->blocks) {
        expander.insts = (MirInstVector){0};
        RESERVE(function->arena, expander.insts, block->insts.count);
        for (uint32_t i = 0; i < block->insts.count; i++) {
            expander.statement = block->insts.items[i];
            if (expander.statement->opcode == MIR_INLINE_ASM)
                expand(&expander);
            else
                PUSH(function->arena, expander.insts, block->insts.items[i]);
        }
        block->insts = expander.insts;
    }
}
