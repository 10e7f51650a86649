#include "isa/codec/matrix_bits.h"

#include "isa/codec/layout.h"

// A part of `control`, and where the encoding has it.
typedef struct Place {
    uint8_t shift;
    Field field;
} Place;

typedef struct Places {
    Place items[6];
    unsigned count;
    uint64_t fixed; // bits that are set whatever the controls are
} Places;

static void add(Places *places, unsigned shift, Field field) {
    places->items[places->count++] = (Place){(uint8_t)shift, field};
}

static void add_reuse(Places *places) {
    add(places, MATRIX_REUSE_SHIFT, FIELD(13, 2));
}

static Places main_places(const IsaInfo *info) {
    Places places = {0};
    if (is_mfma_row(info)) {
        add(&places, MFMA_CBSZ_SHIFT, MFMA_CBSZ);
        add(&places, MFMA_BLGP_SHIFT, MFMA_BLGP);
        if (is_scaled_row(info))
            places.fixed = field_put(MFMA_ABID, 1);
        else
            add(&places, MFMA_ABID_SHIFT, MFMA_ABID);
        return places;
    }
    if (info->traits & TRAIT_FORMATS) {
        add(&places, MATRIX_A_FORMAT_SHIFT, VOP3_OP_SEL);
        for (unsigned i = 0; i < 3; i++)
            add(&places, MATRIX_B_FORMAT_SHIFT + i, VOP3P_OP_SEL_HI(i));
        return places;
    }
    places.fixed = field_put(VOP3P_OP_SEL_HI(0), 1) | field_put(VOP3P_OP_SEL_HI(1), 1);
    if (info->flags & ISA_TIED)
        add(&places, MATRIX_INDEX_KEY_SHIFT, FIELD(11, 2));
    if ((info->traits & TRAIT_REUSE) && !is_scaled_row(info))
        add_reuse(&places);
    else
        places.fixed |= field_put(VOP3P_OP_SEL_HI(2), 1);
    return places;
}

// Hardware would take an SGPR's code in the unused src2 for a dependence, and stall. AMD's tools
// and LLVM 22 put v0 there, and LLVM 23 the constant 0. The decoder takes anything.
static Places wmma_prefix_places(void) {
    Places places = {.fixed = field_put(VOP3_SRC(2), CODE_VGPR0)};
    add(&places, MATRIX_SCALE_ROW_SHIFT, FIELD(11, 1));
    add(&places, MATRIX_SCALE_ROW_SHIFT + 1, VOP3P_OP_SEL_HI(0));
    add(&places, MATRIX_SCALE_FORMAT_SHIFT, FIELD(61, 2));
    add(&places, MATRIX_SCALE_FORMAT_SHIFT + 2, FIELD(8, 2));
    add_reuse(&places);
    return places;
}

static uint64_t put_control(Places places, uint32_t control) {
    uint64_t bits = places.fixed;
    for (unsigned i = 0; i < places.count; i++)
        bits |= field_put(places.items[i].field, control >> places.items[i].shift);
    return bits;
}

static uint32_t get_control(Places places, uint64_t bits) {
    uint32_t control = 0;
    for (unsigned i = 0; i < places.count; i++)
        control |= field_get(places.items[i].field, bits) << places.items[i].shift;
    return control;
}

unsigned isa_scale_prefix_opcode(const Target *target, unsigned cell) {
    enum { MFMA_LOAD_SCALE = 0x2c, WMMA_LOAD_SCALE = 0x35, WMMA_LOAD_SCALE16 = 0x3a };
    return target->generation < GEN_GFX10 ? MFMA_LOAD_SCALE
           : cell & CELL_SCALED16         ? WMMA_LOAD_SCALE16
                                          : WMMA_LOAD_SCALE;
}

uint64_t isa_matrix_bits(const Target *target, const IsaInst *inst) {
    const IsaInfo *info = &isa_table[inst->opcode];
    uint64_t bits = put_control(main_places(info), inst->fields.control);
    bool has_choice = target_has(target, FEATURE_UNIFIED_AGPRS); // of the result's bank
    if (is_mfma_row(info))
        return bits | field_put(MFMA_DST_AGPR, has_choice && is_agpr(inst->defs[0])) |
               field_put(MFMA_SRC_AGPR(0), is_agpr(inst->srcs[0])) |
               field_put(MFMA_SRC_AGPR(1), is_agpr(inst->srcs[1]));
    return bits | field_put(VOP3_CLAMP, inst->fields.clamp) |
           field_put(VOP3_NEG, isa_sources_with(inst, MOD_NEG)) |
           field_put(VOP3_ABS, isa_sources_with(inst, MOD_NEG_HI)) |
           field_put(VOP3_OP_SEL, isa_sources_with(inst, MOD_HIGH));
}

void isa_read_matrix_bits(IsaInst *inst, uint64_t bits) {
    const IsaInfo *info = &isa_table[inst->opcode];
    inst->fields.control |= get_control(main_places(info), bits);
    if (is_mfma_row(info))
        return;
    inst->fields.clamp = field_get(VOP3_CLAMP, bits);
    unsigned op_sel = info->traits & TRAIT_OP_SEL ? field_get(VOP3_OP_SEL, bits) : 0;
    for (unsigned i = 0; i < 3; i++)
        inst->srcs[i].modifiers = (uint8_t)((field_get(VOP3_NEG, bits) >> i & 1) * MOD_NEG |
                                            (field_get(VOP3_ABS, bits) >> i & 1) * MOD_NEG_HI |
                                            (op_sel >> i & 1) * MOD_HIGH);
}

uint64_t isa_scale_prefix_bits(const IsaInst *inst) {
    if (!is_mfma_row(&isa_table[inst->opcode]))
        return put_control(wmma_prefix_places(), inst->fields.control);
    uint64_t bits = 0;
    for (unsigned i = 0; i < 2; i++) {
        unsigned modifiers = inst->srcs[3 + i].modifiers;
        bits |= field_put(VOP3_OP_SEL, modifiers & MOD_HIGH ? 1u << i : 0) |
                field_put(VOP3P_OP_SEL_HI(i), !!(modifiers & MOD_OP_SEL_HI));
    }
    return bits;
}

void isa_read_scale_prefix_bits(IsaInst *inst, uint64_t bits) {
    if (!is_mfma_row(&isa_table[inst->opcode])) {
        inst->fields.control |= get_control(wmma_prefix_places(), bits);
        return;
    }
    for (unsigned i = 0; i < 2; i++)
        inst->srcs[3 + i].modifiers =
            (uint8_t)((field_get(VOP3_OP_SEL, bits) >> i & 1) * MOD_HIGH |
                      field_get(VOP3P_OP_SEL_HI(i), bits) * MOD_OP_SEL_HI);
}
