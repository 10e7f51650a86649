// Selects image loads, stores and samples.
#include "isa/codec/image.h"
#include "select/selector.h"

// Not strcasecmp, which follows the locale of the program that embeds the library.
static bool is_in_capitals(const char *capitals, const char *name) {
    for (; *name && *capitals == (*name >= 'a' ? *name - 'a' + 'A' : *name); name++)
        capitals++;
    return !*name && !*capitals;
}

// The row's name is the intrinsic's, in capitals.
static IsaOpcode find_row(const Selector *selector, const IrInst *access) {
    static const char actions[][12] = {"load", "store", "get_resinfo", "sample", "gather4"};
    static const char options[][4] = {IR_IMAGE_OPTIONS};
    Buffer name = {.arena = selector->scratch};
    buffer_format(&name, "image_%s", actions[access->image.action]);
    for (unsigned i = 0; i < COUNT_OF(options); i++)
        if (access->image.options >> i & 1)
            buffer_format(&name, "_%s", options[i]);
    buffer_char(&name, '\0');
    for (IsaOpcode row = IMAGE_LOAD;
         row < ISA_OPCODE_COUNT && isa_table[row].format == FORMAT_IMAGE; row++)
        if (is_in_capitals(isa_name(row), name.items) && isa_available(selector->target, row))
            return row;
    diag_fail(selector->scratch->diag, access->location, "%s is not supported on %s", name.items,
              selector->target->processor->name);
}

static IsaOpcode choose_row(Selector *selector, const IrInst *access) {
    ImageRow *last = &selector->image_rows[access->image.action];
    if (!last->opcode || last->options != access->image.options)
        *last = (ImageRow){access->image.options, (uint16_t)find_row(selector, access)};
    return last->opcode;
}

// Only a pixel shader has quads whose idle lanes must run too, for the others' derivatives.
static void refuse_derivatives(const Selector *selector, const IrInst *access, IsaOpcode opcode) {
    if (selector->function->ir.convention == CONVENTION_PIXEL_SHADER && isa_uses_sampler(opcode) &&
        !(isa_image_traits(opcode) & (IMAGE_HAS_GRADIENTS | IMAGE_HAS_LEVEL | IMAGE_LEVEL_ZERO)))
        diag_fail(selector->scratch->diag, access->location,
                  "sampling with implicit derivatives is not supported in a pixel shader");
}

static IsaFields fields_of(const Selector *selector, IrImageAccess image) {
    // llc marks every access without a sampler as unnormalised, where there is such a bit.
    bool is_unnormalized = image.action >= IMAGE_SAMPLES ? image.is_unnormalized
                                                         : selector->target->generation < GEN_GFX12;
    return (IsaFields){
        .control = image.channels | (unsigned)image.dimension << IMAGE_DIMENSION_SHIFT |
                   (is_unnormalized ? IMAGE_UNNORMALIZED : 0) |
                   (image.has_halves ? IMAGE_HALVES : 0),
        .cache =
            image.cache & (selector->target->generation >= GEN_GFX10 ? UINT8_MAX : ~CACHE_DLC)};
}

static MirOperand whole(Selector *selector, IrValue value, MirBank bank) {
    return in_register(selector, from_value(value), bank, legal_words(inst_of(selector, value)));
}

MirOperand select_image_access(Selector *selector, const IrInst *access) {
    const IrValue *operands = ir_operands(&selector->function->ir, access);
    IsaOpcode opcode = choose_row(selector, access);
    refuse_derivatives(selector, access, opcode);
    bool returns = access->op == IR_IMAGE_READ;
    MirOperand sources[IMAGE_SRC_RESOURCE + 1] = {
        whole(selector, operands[IMAGE_ADDRESS], BANK_VGPR)};
    if (!returns)
        sources[IMAGE_SRC_DATA] = whole(selector, operands[IMAGE_DATA], BANK_VGPR);
    if (isa_uses_sampler(opcode))
        sources[IMAGE_SRC_SAMPLER] = whole(selector, operands[IMAGE_SAMPLER], BANK_SGPR);
    sources[IMAGE_SRC_RESOURCE] = whole(selector, operands[IMAGE_RESOURCE], BANK_SGPR);
    IsaFields fields = fields_of(selector, access->image);
    if (!returns)
        order_before_store(selector, fields.cache);
    MirInst *inst = emit_inst(selector, opcode, returns, COUNT_OF(sources));
    memcpy(mir_srcs(inst), sources, sizeof sources);
    inst->fields = fields;
    if (returns)
        mir_defs(inst)[0] = mir_new_register(selector->mir, BANK_VGPR, legal_words(access));
    require_encodable(selector, access, inst);
    return returns ? mir_defs(inst)[0] : (MirOperand){0};
}
