// Turns the lines of an asm statement into instructions. Data is decoded and distances become
// targets, because later passes must understand every instruction, and put others between them.
#include "inline_asm/source.h"

#include "assembler/source/preprocess.h"
#include "base/bits.h"

#include <stdlib.h>

typedef struct Label {
    String name;
    uint32_t order; // among the labels
    uint32_t inst;  // the one after it
} Label;

typedef struct Jump {
    String line, label;
    uint32_t labels_before;
    MirInst *inst;
    int64_t target_word; // if it has no label
} Jump;

typedef struct Statement {
    Assembler *assembler;
    Arena *arena;
    MirInstVector insts;
    IndexVector inst_at_word; // as the text would be laid out; INSIDE where none starts
    VECTOR(Label) labels;
    VECTOR(Jump) jumps;
    Buffer data; // not yet decoded
    String data_line;
    bool is_padded; // so distances cannot be counted
} Statement;

static const uint32_t INSIDE = UINT32_MAX;

static const IsaIndex *index_of(Assembler *assembler) {
    if (!assembler->index)
        assembler->index = isa_cached_index(assembler->cache, assembler->function->target);
    return assembler->index;
}

static void add_half(Statement *statement, const IsaInst *parsed, String line) {
    MirFunction *function = statement->assembler->function;
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++) {
        uint64_t bits = parsed->srcs[i].constant;
        bool is_long = target_has(function->target, FEATURE_LITERAL64) &&
                       parsed->srcs[i].size == 2 && (uint32_t)bits &&
                       (int64_t)bits != (int32_t)bits;
        if (parsed->srcs[i].kind == ISA_CONSTANT && (is_long || !mir_holds_constant(bits)))
            refuse_asm(statement->assembler, line, "this 64-bit constant is not supported");
    }
    MirInst *inst = mir_from_isa(function, parsed);
    for (uint32_t i = 0; i < inst->def_count + inst->src_count; i++)
        if (mir_is_physical_vgpr(inst->operands[i]) &&
            inst->operands[i].value + inst->operands[i].size > REG_HIGH_VGPR0)
            refuse_asm(statement->assembler, line, "the registers past v255 are the compiler's");
    inst->flags = MIR_FROM_ASM | MIR_VOLATILE | (parsed->form == FORM_DUAL_Y ? MIR_GLUED : 0);
    inst->location = statement->assembler->location;
    PUSH(statement->arena, statement->insts, inst);
}

static void add_instruction(Statement *statement, const IsaInst inst[2], unsigned words,
                            String label, String line) {
    IsaOpcode opcode = inst->opcode;
    bool is_branch = isa_table[opcode].flags & ISA_BRANCH;
    if (opcode == S_SETPC_B64 || opcode == S_SWAPPC_B64 || opcode == S_RFE_B64 ||
        (is_branch && isa_table[opcode].format != FORMAT_SOPP))
        refuse_asm(statement->assembler, line, "calls and indirect jumps are not supported");
    for (unsigned i = 0; i < words; i++)
        PUSH(statement->arena, statement->inst_at_word, i ? INSIDE : statement->insts.count);
    // It is only a hint, and would forbid the waits that may have to go into the clause.
    if (opcode == S_CLAUSE)
        return;
    add_half(statement, inst, line);
    if (inst->form == FORM_DUAL_X)
        add_half(statement, inst + 1, line);
    if (is_branch) {
        PUSH(statement->arena, statement->jumps,
             (Jump){line, label, statement->labels.count, LAST(statement->insts),
                    (int64_t)statement->inst_at_word.count + (int16_t)inst->fields.immediate});
        LAST(statement->insts)->fields.immediate = 0;
    }
}

static void decode_data(Statement *statement) {
    Assembler *assembler = statement->assembler;
    const uint8_t *bytes = (const uint8_t *)statement->data.items;
    for (uint32_t at = 0, size; at < statement->data.count; at += 4 * size) {
        uint32_t words[ISA_MAX_WORDS] = {0};
        uint32_t count = MIN((statement->data.count - at) / 4, (uint32_t)ISA_MAX_WORDS);
        for (unsigned i = 0; i < 4 * count; i++)
            words[i / 4] |= (uint32_t)bytes[at + i] << 8 * (i % 4);
        IsaInst inst[2];
        size = count ? isa_decode(index_of(assembler), words, count, inst) : 0;
        if (!size || isa_check(assembler->function->target, inst))
            refuse_asm(assembler, statement->data_line, "the data is no instruction");
        add_instruction(statement, inst, size, (String){0}, statement->data_line);
    }
    statement->data.count = 0;
}

static void add_data(Statement *statement, Scanner *scanner, unsigned size) {
    do {
        uint64_t value = scanner_integer(scanner);
        if (value > low_mask(8 * size) && (int64_t)value != sign_extend(value, 8 * size))
            scanner_fail(scanner, "the number is out of range");
        for (unsigned i = 0; i < size; i++)
            buffer_char(&statement->data, (char)(value >> 8 * i));
    } while (scanner_accept(scanner, ","));
    if (scanner_peek(scanner))
        scanner_fail(scanner, "expected a comma");
    statement->data_line = scanner->line;
}

// The paddings have no bearing on what the code does.
static void obey_directive(Statement *statement, String line) {
    static const NamedValue paddings[] = {{".align"},    {".balign"}, {".balignl"}, {".p2align"},
                                          {".p2alignl"}, {".text"},   {""}};
    Scanner scanner = {line, .symbols = &statement->assembler->symbols};
    String word = scanner_word(&scanner);
    const NamedValue *size = named_value_find(asm_data_sizes, word);
    if (size)
        add_data(statement, &scanner, size->value);
    else if (named_value_find(paddings, word))
        statement->is_padded = true;
    else
        scanner_fail(&scanner, "this directive is not supported here");
    if (scanner.error)
        refuse_asm(statement->assembler, line, scanner.error);
}

static void add_line(void *context, String line) {
    Statement *statement = context;
    Assembler *assembler = statement->assembler;
    bool is_label = line.data[line.length - 1] == ':';
    if (!is_label && line.data[0] == '.') {
        obey_directive(statement, line);
        return;
    }
    decode_data(statement);
    if (is_label) {
        Label label = {
            {line.data, line.length - 1}, statement->labels.count, statement->insts.count};
        while (label.name.length && label.name.data[label.name.length - 1] <= ' ')
            label.name.length--;
        Scanner scanner = {label.name};
        if (!scanner_word(&scanner).length)
            scanner_literal(&scanner);
        if (scanner.error || scanner_peek(&scanner))
            refuse_asm(assembler, line, "unexpected colon");
        PUSH(statement->arena, statement->labels, label);
        return;
    }
    IsaParsed parsed = isa_parse_with(index_of(assembler), line, &assembler->symbols);
    if (parsed.error)
        refuse_asm(assembler, line, parsed.error);
    uint32_t words[ISA_MAX_WORDS];
    add_instruction(statement, parsed.inst,
                    isa_encode(assembler->function->target, parsed.inst, words), parsed.label,
                    line);
}

static int compare_labels(const void *left, const void *right) {
    const Label *a = left, *b = right;
    if (a->name.length != b->name.length)
        return a->name.length < b->name.length ? -1 : 1;
    int order = memcmp(a->name.data, b->name.data, a->name.length);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static bool is_numeric(String label) {
    return label.data[0] >= '0' && label.data[0] <= '9';
}

// Needs the labels sorted.
static uint32_t find_label(const Statement *statement, const Jump *jump) {
    Label wanted = {jump->label};
    bool backwards = false;
    if (is_numeric(jump->label)) {
        backwards = wanted.name.data[--wanted.name.length] == 'b';
        wanted.order = jump->labels_before;
    }
    uint32_t low = 0;
    for (uint32_t high = statement->labels.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (compare_labels(&statement->labels.items[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    low -= backwards;
    if (low >= statement->labels.count ||
        !string_equal(statement->labels.items[low].name, wanted.name))
        refuse_asm(statement->assembler, jump->line, "the label is not in this statement");
    return statement->labels.items[low].inst;
}

static uint32_t find_word(const Statement *statement, const Jump *jump) {
    IndexVector insts = statement->inst_at_word;
    if (statement->is_padded)
        refuse_asm(statement->assembler, jump->line, "beside alignment, a branch needs a label");
    if (jump->target_word < 0 || jump->target_word >= insts.count ||
        insts.items[jump->target_word] == INSIDE)
        refuse_asm(statement->assembler, jump->line,
                   "the branch goes to no instruction of this statement");
    return insts.items[jump->target_word];
}

MirInstVector assemble_statement(Assembler *assembler, String text) {
    Arena *arena = assembler->function->arena;
    Statement statement = {assembler, arena, .data = {.arena = arena}};
    for_each_asm_line(assembler, text, add_line, &statement);
    decode_data(&statement);
    PUSH(arena, statement.inst_at_word, statement.insts.count);
    Label *labels = statement.labels.items;
    if (labels)
        qsort(labels, statement.labels.count, sizeof *labels, compare_labels);
    for (uint32_t i = 1; labels && i < statement.labels.count; i++)
        if (!is_numeric(labels[i].name) && string_equal(labels[i].name, labels[i - 1].name))
            refuse_asm(assembler, labels[i].name, "the label is defined twice");
    FOR_EACH (const Jump, jump, statement.jumps)
        jump->inst->fields.control =
            jump->label.length ? find_label(&statement, jump) : find_word(&statement, jump);
    return statement.insts;
}
