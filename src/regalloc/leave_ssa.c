// Puts the code in conventional SSA form, by Sreedhar's first method. Each phi gets a variable of
// its own, which its predecessors write as they end and its block reads as it starts. No edge has
// to be split, and the coalescer removes the copies that are not needed.
//
// Likewise, a source that an instruction writes its result over gets a copy which nothing else
// reads, so that the coalescer can always join it to the result.
#include "mir/insertions.h"
#include "mir/phis.h"
#include "regalloc/allocator.h"

typedef struct Destructor {
    MirFunction *function;
    Arena *scratch;
    uint32_t *variables; // of each unit that a phi defines, plus one
    Insertions copies;
} Destructor;

static void add_copy(Destructor *destructor, uint32_t before, MirOperand to, MirOperand from,
                     Location location) {
    MirInst *copy = mir_create_copy(destructor->function, to, from, location);
    PUSH(destructor->scratch, destructor->copies, (Insertion){before, copy});
}

static MirOperand variable_of(const Destructor *destructor, const MirInst *phi) {
    MirOperand variable = mir_part(mir_defs(phi)[0], 0, mir_defs(phi)[0].size);
    variable.value = destructor->variables[variable.value] - 1;
    return variable;
}

static void make_variables(Destructor *destructor) {
    MirFunction *function = destructor->function;
    destructor->variables = NEW_ARRAY(destructor->scratch, uint32_t, function->units.count);
    FOR_EACH (const MirBlock, block, function->blocks) {
        FOR_EACH (MirInst *, phi, block->phis) {
            MirOperand def = mir_defs(*phi)[0];
            MirOperand variable = mir_new_variable(function, def.bank, def.size);
            for (unsigned i = 0; i < def.size; i++)
                destructor->variables[def.value + i] = variable.value + i + 1;
        }
    }
}

// Sources that are phis themselves go first, so that their registers are free for the others.
static void copy_phi_inputs(Destructor *destructor, PhiInputs inputs, uint32_t before) {
    for (unsigned round = 0; round < 2; round++) {
        FOR_EACH (const PhiInput, input, inputs) {
            MirOperand source = *input->source;
            bool is_phi = source.kind == MIR_VIRTUAL && destructor->variables[source.value];
            if (is_phi == (round == 0))
                add_copy(destructor, before, variable_of(destructor, input->phi), source,
                         input->phi->location);
        }
    }
}

static void copy_tied_sources(Destructor *destructor, const MirBlock *block, uint32_t first,
                              uint32_t end) {
    for (uint32_t at = first; at < end; at++) {
        MirInst *inst = block->insts.items[at];
        for (unsigned i = 0; i < inst->def_count; i++) {
            MirOperand def = mir_defs(inst)[i], *source = mir_tied_source(inst, i);
            if (!source || def.kind != MIR_VIRTUAL)
                continue;
            MirOperand own = mir_new_register(destructor->function, def.bank, def.size),
                       given = *source;
            given.modifiers = 0;
            add_copy(destructor, at, own, given, inst->location);
            own.modifiers = source->modifiers;
            *source = own;
        }
    }
}

void leave_ssa(MirFunction *function, Arena *scratch) {
    Destructor destructor = {function, scratch};
    const PhiInputs *inputs = find_phi_inputs(function, scratch);

    make_variables(&destructor);
    FOR_EACH (MirBlock, block, function->blocks) {
        uint32_t end = mir_block_end(block);
        FOR_EACH (MirInst *, phi, block->phis)
            add_copy(&destructor, 0, mir_defs(*phi)[0], variable_of(&destructor, *phi),
                     (*phi)->location);
        block->phis.count = 0;
        copy_tied_sources(&destructor, block, 0, end);
        copy_phi_inputs(&destructor, inputs[block - function->blocks.items], end);
        copy_tied_sources(&destructor, block, end, block->insts.count);
        apply_insertions(function, block, &destructor.copies);
    }
}
