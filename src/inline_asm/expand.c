// Replaces each asm statement by the instructions that it spells. Its branches and their targets
// divide its block, so later passes follow them as they do any others. Needs allocated code.
#include "base/bits.h"
#include "inline_asm/passes.h"
#include "inline_asm/source.h"

typedef struct Expander {
    Assembler assembler;
    Arena *arena;
    VECTOR(MirBlock) blocks; // the last is being filled
} Expander;

// The text has ${N} for a register, outputs first, and $$ for a dollar sign.
static String fill_in_registers(const Expander *expander, const MirInst *statement) {
    const MirAsm *source = &expander->assembler.function->asms.items[statement->fields.control];
    Buffer out = {.arena = expander->arena};
    String text = source->text;
    for (uint32_t at = 0; at < text.length; at++) {
        if (text.data[at] != '$' || (++at < text.length && text.data[at] == '$')) {
            buffer_char(&out, text.data[at]);
            continue;
        }
        uint32_t number = 0, start = ++at;
        for (; at < text.length && text.data[at] >= '0' && text.data[at] <= '9' &&
               number < UINT16_MAX;
             at++)
            number = number * 10 + (uint32_t)(text.data[at] - '0');
        const MirOperand *operand = number < source->output_count ? mir_defs(statement) + number
                                    : number - source->output_count < source->input_count
                                        ? mir_srcs(statement) + (number - source->output_count)
                                        : NULL;
        if (at == start || at >= text.length || text.data[at] != '}' || !operand ||
            operand->kind != MIR_PHYSICAL)
            refuse_asm(&expander->assembler, text, "a $ names no register");
        isa_print_register(&out, operand->value, operand->size);
        buffer_text(&out, operand->modifiers & MOD_HIGH ? ".h" : "");
    }
    return buffer_contents(&out);
}

static void start_block(Expander *expander) {
    MirBlock block = {.loop_depth = LAST(expander->blocks).loop_depth};
    PUSH(expander->arena, block.lane_preds, expander->blocks.count - 1);
    PUSH(expander->arena, expander->blocks, block);
}

static void expand(Expander *expander, const MirInst *statement) {
    expander->assembler.location = statement->location;
    MirInstVector insts =
        assemble_statement(&expander->assembler, fill_in_registers(expander, statement));
    uint32_t *block_at = NEW_ARRAY(expander->arena, uint32_t, insts.count + 1); // or 0
    for (uint32_t i = 0; i < insts.count; i++)
        if (mir_is(insts.items[i], ISA_BRANCH))
            block_at[i + 1] = block_at[insts.items[i]->fields.control] = 1;
    for (uint32_t i = 0; i <= insts.count; i++) {
        if (block_at[i]) {
            block_at[i] = expander->blocks.count;
            start_block(expander);
        }
        if (i < insts.count)
            PUSH(expander->arena, LAST(expander->blocks).insts, insts.items[i]);
    }
    FOR_EACH (MirInst *, inst, insts)
        if (mir_is(*inst, ISA_BRANCH))
            (*inst)->fields.control = block_at[(*inst)->fields.control];
}

// `old` has become the blocks from `first[number]` up to `first[number + 1]`.
static void connect(MirFunction *function, const MirBlock *old, uint32_t number,
                    const uint32_t *first) {
    MirBlock *blocks = function->blocks.items;
    uint32_t last = first[number + 1] - 1;
    for (uint32_t block = first[number]; block < last; block++) {
        mir_add_wave_edge(function, block, block + 1);
        if (blocks[block].insts.count && mir_is(LAST(blocks[block].insts), ISA_BRANCH))
            mir_add_wave_edge(function, block, LAST(blocks[block].insts)->fields.control);
    }
    FOR_EACH (const uint32_t, successor, old->wave_succs)
        mir_add_wave_edge(function, last, first[*successor]);
    FOR_EACH (const uint32_t, from, old->lane_preds)
        PUSH(function->arena, blocks[first[number]].lane_preds, first[*from + 1] - 1);
    blocks[first[number]].loop_end = old->loop_end ? first[old->loop_end] : 0;
    FOR_EACH (MirInst *, inst, old->insts)
        if (mir_is(*inst, ISA_BRANCH))
            (*inst)->fields.control = first[(*inst)->fields.control];
}

void machine_expand_asm(MirFunction *function, IsaIndexCache *cache) {
    if (!function->asms.count)
        return;
    Expander expander = {{function, .cache = cache}, function->arena};
    if (function->module_asm.length)
        read_module_asm(&expander.assembler);
    const MirBlock *old = function->blocks.items;
    uint32_t count = function->blocks.count;
    uint32_t *first = NEW_UNSET(function->arena, uint32_t, count + 1);
    for (uint32_t number = 0; number < count; number++) {
        first[number] = expander.blocks.count;
        PUSH(function->arena, expander.blocks, (MirBlock){.loop_depth = old[number].loop_depth});
        FOR_EACH (MirInst *, inst, old[number].insts) {
            if ((*inst)->opcode == MIR_INLINE_ASM)
                expand(&expander, *inst);
            else
                PUSH(function->arena, LAST(expander.blocks).insts, *inst);
        }
    }
    first[count] = expander.blocks.count;
    function->blocks.items = expander.blocks.items;
    function->blocks.count = function->blocks.capacity = expander.blocks.count;
    for (uint32_t number = 0; number < count; number++)
        connect(function, &old[number], number, first);
}
