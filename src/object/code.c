// Encodes a function, and prints it if the output is assembly.
#include "base/bits.h"
#include "object/parts.h"

typedef struct Branch {
    uint32_t word, target;
} Branch;

typedef struct Encoding {
    IsaShapes *accepted;
    bool checks_all;
    IndexVector words;
    uint32_t *block_starts;  // in words
    uint32_t loop_alignment; // that of the loops which were padded, in words; or 0
    IndexVector aligned_loops;
    VECTOR(Branch) branches;
    VECTOR(ObjectRelocation) relocations;
    const SourceLines *source; // null if the module has no lines
    const LineMark *mark;      // the last that was found
    VECTOR(ObjectLine) lines;
    VECTOR(const MirInst *) line_starts; // the first instruction of each
} Encoding;

static const struct {
    uint8_t type;
    char suffix[16];
} relocation_kinds[] = {[RELOCATION_REL32_LO] = {RELOCATE_REL32_LO, "@rel32@lo"},
                        [RELOCATION_REL32_HI] = {RELOCATE_REL32_HI, "@rel32@hi"},
                        [RELOCATION_GOTPCREL32_LO] = {RELOCATE_GOTPCREL32_LO, "@gotpcrel32@lo"},
                        [RELOCATION_GOTPCREL32_HI] = {RELOCATE_GOTPCREL32_HI, "@gotpcrel32@hi"},
                        [RELOCATION_ABS32_LO] = {RELOCATE_ABS32_LO, "@abs32@lo"},
                        [RELOCATION_ABS32_HI] = {RELOCATE_ABS32_HI, "@abs32@hi"}};

static const MirSymbolUse *symbol_use(const MirFunction *function, const MirInst *inst) {
    for (uint32_t i = 0; function->symbol_uses.count && i < inst->src_count; i++)
        if (mir_srcs(inst)[i].kind == MIR_SYMBOL)
            return &function->symbol_uses.items[mir_srcs(inst)[i].value];
    return NULL;
}

// Returns false for an instruction that has no code of its own.
static bool physical_form(const MirFunction *function, const MirBlock *block, uint32_t index,
                          IsaInst pair[2]) {
    const MirInst *inst = block->insts.items[index];
    DIAG_CHECK(function->arena->diag, !mir_is_pseudo(inst) || inst->opcode >= MIR_WAIT_FOR);
    if (!object_has_code(inst))
        return false;
    mir_to_isa(inst, &pair[0]);
    if (inst->form == FORM_DUAL_X) {
        DIAG_CHECK(function->arena->diag, index + 1 < block->insts.count &&
                                              block->insts.items[index + 1]->form == FORM_DUAL_Y);
        mir_to_isa(block->insts.items[index + 1], &pair[1]);
    }
    return true;
}

uint32_t object_size_in_words(const MirFunction *function, MirInst *const *inst) {
    if (!object_has_code(*inst))
        return 0;
    IsaInst pair[2];
    uint32_t words[ISA_MAX_WORDS];
    mir_to_isa(inst[0], &pair[0]);
    if ((*inst)->form == FORM_DUAL_X)
        mir_to_isa(inst[1], &pair[1]);
    return isa_encode(function->target, pair, words);
}

// An instruction that has no line is counted with the one before.
static void note_line(const MirFunction *function, Encoding *code, const MirInst *inst) {
    Location location = inst->location || code->words.count ? inst->location : function->location;
    const LineMark *mark = lines_find(code->source, location, code->mark);
    if (!mark || mark == code->mark || !mark->line.file)
        return;
    code->mark = mark;
    ObjectLine row = {4 * code->words.count, mark->line};
    row.line.column = row.line.column <= UINT16_MAX ? row.line.column : 0; // as llvm-mc has it
    if (code->lines.count && memcmp(&LAST(code->lines).line, &row.line, sizeof row.line) == 0)
        return;
    PUSH(function->arena, code->lines, row);
    PUSH(function->arena, code->line_starts, inst);
}

// Whether the instruction may hold something that came from the input: an offset, a control, or any
// operand of inline assembly. All the rest is arithmetic whose operands were made legal as it was
// selected, or a branch or a hint, and only the verifier checks that again.
static bool has_users_fields(const MirInst *inst) {
    const IsaInfo *info = &isa_table[inst->opcode];
    if (inst->flags & MIR_FROM_ASM)
        return true;
    if (info->format == FORMAT_SOPP)
        return inst->opcode != S_DELAY_ALU && !(info->flags & ISA_BRANCH);
    return !(mir_is_valu(inst) || mir_is_salu(inst)) || info->format == FORMAT_SOPK ||
           (inst->form > FORM_E64 && inst->form < FORM_DUAL_X) || inst->fields.control ||
           (info->flags & (ISA_MATRIX | ISA_SIDE_EFFECTS | ISA_CROSS_LANE)) ||
           (info->traits & TRAIT_IMMEDIATE_SRC);
}

static void encode_block(const MirFunction *function, const MirBlock *block, Encoding *code) {
    Arena *arena = function->arena;
    for (uint32_t i = 0; i < block->insts.count; i++) {
        const MirInst *inst = block->insts.items[i];
        IsaInst pair[2];
        if (!physical_form(function, block, i, pair))
            continue;
        const char *problem = code->checks_all || has_users_fields(inst) ||
                                      !isa_available(function->target, inst->opcode)
                                  ? isa_check_among(function->target, pair, code->accepted)
                                  : NULL;
        if (problem)
            diag_fail(arena->diag, inst->location, "internal error: %s can't be encoded: %s",
                      isa_name(inst->opcode), problem);
        if (code->source)
            note_line(function, code, inst);
        RESERVE(arena, code->words, ISA_MAX_WORDS);
        code->words.count +=
            isa_encode(function->target, pair, code->words.items + code->words.count);
        uint32_t last = code->words.count - 1;
        if (mir_is(inst, ISA_BRANCH))
            PUSH(arena, code->branches, (Branch){last, inst->fields.control});
        const MirSymbolUse *use = symbol_use(function, inst);
        if (use)
            PUSH(arena, code->relocations,
                 (ObjectRelocation){4 * (uint64_t)last, use->addend, use->symbol,
                                    relocation_kinds[use->kind].type});
    }
}

static void align_loop(const MirFunction *function, uint32_t header, Encoding *code) {
    uint32_t alignment = object_loop_alignment(function, header, code->words.count);
    if (alignment == 1)
        return;
    code->loop_alignment = alignment;
    PUSH(function->arena, code->aligned_loops, header);
    while (code->words.count % alignment)
        PUSH(function->arena, code->words, ENCODED_S_NOP);
}

// Returns false if a branch is too far from its target.
static bool encode(ObjectModule *module, const MirFunction *function, Encoding *code) {
    *code = (Encoding){&module->accepted[function->target->wave_size == 64], module->verifies,
                       .block_starts =
                           NEW_UNSET(function->arena, uint32_t, function->blocks.count + 1)};
    code->source = module->lines && module->lines->marks.count ? module->lines : NULL;
    size_t inst_count = 0;
    FOR_EACH (const MirBlock, block, function->blocks)
        inst_count += block->insts.count;
    RESERVE(function->arena, code->words, 2 * inst_count + ISA_MAX_WORDS);
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        if (function->blocks.items[i].loop_end)
            align_loop(function, i, code);
        code->block_starts[i] = code->words.count;
        encode_block(function, &function->blocks.items[i], code);
    }
    code->block_starts[function->blocks.count] = code->words.count;
    FOR_EACH (const Branch, branch, code->branches) {
        DIAG_CHECK(function->arena->diag, branch->target < function->blocks.count);
        int64_t distance = (int64_t)code->block_starts[branch->target] - branch->word - 1;
        if (distance < INT16_MIN || distance > INT16_MAX)
            return false;
        uint32_t *word = &code->words.items[branch->word];
        *word = (*word & ~(uint32_t)UINT16_MAX) | (uint16_t)distance;
    }
    return true;
}

void object_print_label(Buffer *out, uint32_t symbol, uint32_t block) {
    buffer_text(out, ".LBB");
    buffer_decimal(out, symbol);
    buffer_char(out, '_');
    buffer_decimal(out, block);
}

static void print_line(Buffer *out, SourceLine line) {
    buffer_text(out, "\t.loc\t");
    buffer_decimal(out, line.file);
    buffer_char(out, ' ');
    buffer_decimal(out, line.line);
    buffer_char(out, ' ');
    buffer_decimal(out, line.column);
    buffer_char(out, '\n');
}

bool object_print_inst(Buffer *out, Buffer *operand, const ObjectModule *module, uint32_t symbol,
                       const MirFunction *function, const MirBlock *block, uint32_t index) {
    const MirInst *inst = block->insts.items[index];
    IsaInst pair[2];
    if (!physical_form(function, block, index, pair))
        return false;
    operand->count = 0;
    const MirSymbolUse *use = symbol_use(function, inst);
    if (use) {
        object_print_name(operand, &module->symbols.items[use->symbol]);
        buffer_text(operand, relocation_kinds[use->kind].suffix);
        object_print_addend(operand, use->addend);
    } else if (mir_is(inst, ISA_BRANCH)) {
        object_print_label(operand, symbol, inst->fields.control);
    }
    isa_print(out, function->target, pair, buffer_contents(operand));
    return true;
}

// `row` is the next of the code's lines.
static void print_block(Buffer *out, const ObjectModule *module, uint32_t symbol,
                        const MirFunction *function, const MirBlock *block, const Encoding *code,
                        uint32_t *row) {
    Buffer operand = {.arena = function->arena};
    for (uint32_t i = 0; i < block->insts.count; i++) {
        if (*row < code->lines.count && code->line_starts.items[*row] == block->insts.items[i])
            print_line(out, code->lines.items[(*row)++].line);
        buffer_char(out, '\t');
        if (object_print_inst(out, &operand, module, symbol, function, block, i))
            buffer_char(out, '\n');
        else
            out->count--;
    }
}

static String print(const ObjectModule *module, uint32_t symbol, const MirFunction *function,
                    const Encoding *code) {
    enum { USUAL_TEXT_A_WORD = 28 };
    Buffer out = {.arena = function->arena};
    RESERVE(out.arena, out, USUAL_TEXT_A_WORD * (size_t)code->words.count);
    bool *is_target = NEW_ARRAY(function->arena, bool, function->blocks.count);
    FOR_EACH (const Branch, branch, code->branches)
        is_target[branch->target] = true;
    // Or else the last line of the function before would reach over this one.
    if (code->source && code->source->files.count &&
        (!code->lines.count || code->lines.items->offset))
        print_line(&out, (SourceLine){.file = 1});
    for (uint32_t i = 0, row = 0, loop = 0; i < function->blocks.count; i++) {
        if (loop < code->aligned_loops.count && code->aligned_loops.items[loop] == i) {
            buffer_format(&out, "\t.p2align\t%u\n",
                          trailing_zeros(4 * (uint64_t)code->loop_alignment));
            loop++;
        }
        if (is_target[i]) {
            object_print_label(&out, symbol, i);
            buffer_text(&out, ":\n");
        } else {
            buffer_text(&out, "; %bb.");
            buffer_decimal(&out, i);
            buffer_text(&out, ":\n");
        }
        print_block(&out, module, symbol, function, &function->blocks.items[i], code, &row);
    }
    return (String){arena_copy(module->arena, out.items, out.count), out.count};
}

void object_add_function(ObjectModule *module, uint32_t index, MirFunction *function) {
    enum { ENTRY_ALIGNMENT = 256, CODE_ALIGNMENT = 4 };
    Encoding code;
    object_pad_branches(function);
    if (!encode(module, function, &code)) {
        object_relax_branches(function, code.block_starts);
        object_pad_branches(function);
        bool in_reach = encode(module, function, &code);
        DIAG_CHECK(function->arena->diag, in_reach);
    }
    ObjectSymbol *symbol = &module->symbols.items[index];
    symbol->size = 4 * (uint64_t)code.words.count;
    symbol->alignment =
        MAX(symbol->alignment,
            function->is_entry ? ENTRY_ALIGNMENT : MAX(CODE_ALIGNMENT, 4 * code.loop_alignment));
    if (code.lines.count)
        symbol->lines.items =
            arena_copy(module->arena, code.lines.items, code.lines.count * sizeof(ObjectLine));
    symbol->lines.count = symbol->lines.capacity = code.lines.count;
    if (module->format == OBJECT_ASSEMBLY || module->keeps_assembly)
        symbol->assembly = print(module, index, function, &code);
    if (module->format == OBJECT_ASSEMBLY)
        return;
    symbol->bytes = arena_copy(module->arena, code.words.items, symbol->size);
    FOR_EACH (const ObjectRelocation, relocation, code.relocations) {
        DIAG_CHECK(function->arena->diag,
                   module->symbols.items[relocation->symbol].kind != OBJECT_ABSENT);
        PUSH(module->arena, symbol->relocations, *relocation);
    }
}
