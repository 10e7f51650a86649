// Address reassociation. Writes each address again as a sum, in the order that suits the machine:
//
//     pointer + wide terms + zext(narrow terms) + constant
//
// Narrow terms are those of a known small range, added in 32 bits. Within each kind, what varies
// least comes first. So accesses share all but their constants, outer parts can leave loops, and a
// uniform base stays in scalar registers beside one vector register for the lanes' offsets.
#include "base/bits.h"
#include "isa/isa.h"
#include "opt/address_sums.h"
#include "opt/passes.h"

static IrValue put_address(Folder *folder, Sum *sum, IrValue pointer) {
    IrType type = ir_type_of(folder->function, pointer);
    IrType index = ir_index_type(ir_type(folder->function, type)->space);
    pointer = collect_address(sum, pointer);
    unsigned pointer_rank = rank_of(sum, pointer);
    sort_terms(sum->terms, sum->count);
    join_narrow_terms(folder, sum, pointer_rank);
    for (unsigned first = 0, end = 0; first < sum->count; first = end) {
        unsigned rank = MAX(sum->terms[first].rank, pointer_rank);
        while (end < sum->count && sum->terms[end].rank <= rank)
            end++;
        pointer = fold_new(folder, IR_PTRADD, type, pointer,
                           put_terms(folder, 0, sum->terms + first, end - first, index));
    }
    return fold_new(folder, IR_PTRADD, type, pointer, fold_const(folder, index, sum->constant));
}

// A new address stands where the old one did, which its users in several branches may share.
void split_addresses(IrFunction *function, const Flow *flow, const ValueFacts *facts,
                     const Target *target, Arena *scratch) {
    IrValue *addresses = NEW_ARRAY(scratch, IrValue, function->insts.count);
    uint32_t count = 0, first_count = function->insts.count;
    for (IrBlockId block = 0; block < flow->count; block++) {
        IR_FOR_EACH_INST (value, function, block) {
            if (has_summed_address(function, ir_inst(function, value))) {
                addresses[ir_inst(function, value)->args[0]] = value;
                count++;
            }
        }
    }
    Folder folder = folder_start(function, 2 * count, scratch);
    Sum sum = {function, facts, .free_wide_terms = !isa_available(target, V_LSHL_ADD_U64)};
    // Where a constant lies inside a sum, its neighbour with no constant must be split alike.
    for (IrValue value = 0; value < first_count && !sum.free_wide_terms; value++) {
        if (addresses[value]) {
            collect_address(&sum, value);
            sum.free_wide_terms = sum.width == 64 && sum.constant && sum.count > 1;
        }
    }
    for (folder.block = 0; folder.block < flow->count; folder.block++) {
        sum.depth = flow->blocks[folder.block].loop_depth;
        for (IrValue value = ir_take_insts(function, folder.block), next; value; value = next) {
            IrInst *inst = ir_inst(function, value);
            next = inst->next;
            folder.location = inst->location;
            if (has_summed_address(function, inst))
                inst->args[0] = addresses[inst->args[0]];
            ir_append(function, folder.block, value);
            if (addresses[value])
                addresses[value] = put_address(&folder, &sum, value);
        }
    }
}
