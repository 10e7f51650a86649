// Finds the highest register of each bank that allocated code names.
#include "base/bits.h"
#include "machine/passes.h"

static void count_register(MirResources *resources, MirOperand operand) {
    uint32_t end = operand.value + operand.size;
    if (operand.kind != MIR_PHYSICAL)
        return;
    if (operand.bank == BANK_VGPR)
        resources->vgprs = MAX(resources->vgprs, end - REG_VGPR0);
    else if (operand.bank == BANK_AGPR)
        resources->agprs = MAX(resources->agprs, end - REG_AGPR0);
    else if (end <= REG_VCC)
        resources->sgprs = MAX(resources->sgprs, end);
    else
        resources->uses_vcc |= operand.value < REG_TTMP0;
}

void machine_count_registers(MirFunction *function) {
    FOR_EACH (MirBlock, block, function->blocks) {
        FOR_EACH (MirInst *, item, block->insts) {
            for (uint32_t i = 0; i < (*item)->def_count + (*item)->src_count; i++)
                count_register(&function->resources, (*item)->operands[i]);
        }
    }
}
