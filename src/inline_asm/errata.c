// Makes inline assembly avoid the forms that the hardware gets wrong, which selection and pairing
// never produce. Needs the statements expanded and the registers counted, and runs before waits.
#include "mir/errata.h"
#include "inline_asm/passes.h"
#include "mir/insertions.h"

static _Noreturn void refuse(const MirFunction *function, const MirInst *inst, const char *why) {
    diag_fail(function->arena->diag, inst->location, "inline assembly: on %s %s",
              function->target->processor->name, why);
}

static bool sources_share_parity(const MirInst *x, const MirInst *y) {
    for (uint32_t i = 0; i < MIN(MIN(x->src_count, y->src_count), 2U); i++)
        if (mir_is_physical_vgpr(mir_srcs(x)[i]) && mir_is_physical_vgpr(mir_srcs(y)[i]) &&
            (mir_srcs(x)[i].value ^ mir_srcs(y)[i].value) % 2 == 0)
            return true;
    return false;
}

// A wave is given whole granules, so one more VGPR makes the last one a register that nothing
// reads.
static void reserve_past_sources(MirFunction *function, const MirInst *y) {
    for (uint32_t i = 0; i < y->src_count; i++) {
        MirOperand source = mir_srcs(y)[i];
        uint32_t end = source.value + source.size - REG_VGPR0;
        if (!mir_is_physical_vgpr(source) || end < function->resources.vgprs ||
            end % function->target->processor->vgpr_step)
            continue;
        if (end >= mir_vgpr_limit(function))
            refuse(function, y, "a VOPD pair with an f64 half cannot read the wave's last VGPR");
        function->resources.vgprs = end + 1;
    }
}

// SDWA takes no literal, so a source that is no VGPR goes through the result's register.
static void convert_in_sdwa(MirFunction *function, Insertions *insertions, uint32_t index,
                            MirInst *inst) {
    if (inst->form > FORM_SDWA)
        refuse(function, inst, "a conversion from an 8-bit float is unreliable with DPP");
    if (!mir_is_physical_vgpr(mir_srcs(inst)[0])) {
        insert_move(function, insertions, index, V_MOV_B32, mir_defs(inst)[0], mir_srcs(inst)[0]);
        mir_srcs(inst)[0] = mir_defs(inst)[0];
    }
    inst->form = FORM_SDWA;
    inst->fields.control = SDWA_DWORD << SDWA_DST_SHIFT | SDWA_BYTE0 << SDWA_SRC0_SHIFT;
}

// With one source and no op_sel, the constant can only be meant as a bf16.
static void spell_bf16_as_literal(MirInst *inst) {
    MirOperand *source = mir_srcs(inst);
    if (mir_is_const(*source) && !(source->modifiers & MOD_HIGH) &&
        isa_inline_is_unsafe(inst->opcode, TYPE_BF16, mir_constant_bits(*source, TYPE_BF16)))
        source->modifiers |= MOD_LITERAL;
}

static void avoid_errata(MirFunction *function, const MirBlock *block, uint32_t index,
                         Insertions *insertions) {
    const Target *target = function->target;
    MirInst *inst = block->insts.items[index];
    const IsaInfo *info = &isa_table[inst->opcode];
    if (inst->form == FORM_DUAL_X) {
        const MirInst *y = block->insts.items[index + 1];
        if (target_has(target, FEATURE_VOPD_PARITY_BUG) && sources_share_parity(inst, y))
            insert_control(function, insertions, index, S_WAITCNT_DEPCTR,
                           DEPENDENCY_NONE & ~DEPENDENCY_VALU_VGPR);
        if (target_has(target, FEATURE_LONG_PAIR_BUG) && info->defs[0] == TYPE_F64)
            reserve_past_sources(function, y);
    } else if (isa_needs_sdwa(target, inst->opcode) && inst->form != FORM_SDWA) {
        convert_in_sdwa(function, insertions, index, inst);
    } else if (info->format == FORMAT_VOP1 && info->srcs[0] == TYPE_BF16) {
        if (target_has(target, FEATURE_BF16_CONSTANT_BUG))
            spell_bf16_as_literal(inst);
    } else if ((info->flags & ISA_SCALAR_RESULT) && info->srcs[0] == TYPE_F16) {
        if (mir_is_const(mir_srcs(inst)[0])) // v_s_rcp_f16 and its kin misread an inline constant
            mir_srcs(inst)[0].modifiers |= MOD_LITERAL;
    } else if (mir_is_vmem(inst) && (info->flags & (ISA_LOADS | ISA_STORES)) == ISA_STORES) {
        if (mir_store_must_wait(target, inst->fields.cache))
            insert_control(function, insertions, index, MIR_WAIT_FOR, WAIT_BEFORE_SYSTEM_STORE);
    } else {
        mir_avoid_packed_op_sel(target, inst);
    }
}

void machine_avoid_asm_errata(MirFunction *function) {
    if (!function->asms.count)
        return;
    Insertions insertions = {0};
    FOR_EACH (MirBlock, block, function->blocks) {
        for (uint32_t i = 0; i < block->insts.count; i++)
            if (block->insts.items[i]->flags & MIR_FROM_ASM)
                avoid_errata(function, block, i, &insertions);
        apply_insertions(function, block, &insertions);
    }
}
