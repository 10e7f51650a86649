#include "driver/run_passes.h"

#include "driver/generic_mir.h"
#include "mir/phis.h"
#include "regalloc/regalloc.h"
#include "select/select.h"

MachinePass machine_pass_named(Diag *diag, String name) {
    for (MachinePass pass = 0; pass < PASS_COUNT; pass++)
        if (string_is(name, machine_passes[pass].name))
            return pass;
    diag_fail(diag, NO_LOCATION, "no machine pass is called '%.*s'", STRING_ARGS(name));
}

// Takes the first name off the list. "none" is PASS_COUNT.
static MachinePass next_pass(Diag *diag, String *names) {
    const char *comma = memchr(names->data, ',', names->length);
    String name = {names->data, comma ? (uint32_t)(comma - names->data) : names->length};
    *names = comma ? (String){comma + 1, names->length - name.length - 1} : (String){0};
    return string_is(name, "none") ? PASS_COUNT : machine_pass_named(diag, name);
}

void check_pass_names(Diag *diag, String names) {
    while (names.data)
        next_pass(diag, &names);
}

// The selector makes no sequence or stack operand, so the passes after it take none.
static bool is_ready(const MirInst *inst, PassInput input) {
    if (input == TAKES_VIRTUAL
            ? inst->opcode == MIR_REG_SEQUENCE || inst->opcode == MIR_FRAME_ADDRESS ||
                  inst->opcode == MIR_SPILL || inst->opcode == MIR_RELOAD
            : input == TAKES_REAL && mir_is_pseudo(inst) && inst->opcode < MIR_WAIT_FOR)
        return false;
    for (uint32_t i = 0; i < inst->def_count + inst->src_count; i++)
        if ((input != TAKES_VIRTUAL && inst->operands[i].kind == MIR_VIRTUAL) ||
            inst->operands[i].kind == MIR_STACK)
            return false;
    return true;
}

static void require_defined(const MirFunction *function, const MirInst *inst, MirOperand source,
                            const bool *is_defined) {
    for (unsigned part = 0; source.kind == MIR_VIRTUAL && part < source.size; part++)
        if (!is_defined[source.value + part] && !mir_is_variable(function, source.value + part))
            diag_fail(function->arena->diag, inst->location,
                      "the instruction reads a register that is defined further on");
}

static void note_defined(const MirInst *inst, bool *is_defined) {
    for (uint32_t i = 0; i < inst->def_count; i++)
        if (mir_defs(inst)[i].kind == MIR_VIRTUAL)
            memset(is_defined + mir_defs(inst)[i].value, true, mir_defs(inst)[i].size);
}

// The passes on virtual registers go through the blocks once, in order.
static void require_definitions_first(const MirFunction *function, Arena *scratch) {
    bool *is_defined = NEW_ARRAY(scratch, bool, function->units.count);
    const PhiInputs *inputs = find_phi_inputs(function, scratch);
    FOR_EACH (const MirBlock, block, function->blocks) {
        FOR_EACH (MirInst *, phi, block->phis)
            note_defined(*phi, is_defined);
        FOR_EACH (MirInst *, inst, block->insts) {
            for (uint32_t i = 0; i < (*inst)->src_count; i++)
                require_defined(function, *inst, mir_srcs(*inst)[i], is_defined);
            note_defined(*inst, is_defined);
        }
        FOR_EACH (const PhiInput, input, inputs[block - function->blocks.items])
            require_defined(function, input->phi, *input->source, is_defined);
    }
}

static void require_ready(Diag *diag, MirInstVector insts, MachinePass pass) {
    static const char *const needs[] = {
        [TAKES_VIRTUAL] = "code with no sequence, spill or stack object",
        [TAKES_ALLOCATED] = "allocated code",
        [TAKES_REAL] = "allocated code with no pseudo instructions"};
    FOR_EACH (MirInst *, inst, insts)
        if (!is_ready(*inst, machine_passes[pass].input))
            diag_fail(diag, (*inst)->location, "the pass '%s' needs %s", machine_passes[pass].name,
                      needs[machine_passes[pass].input]);
}

static void run_pass(Compilation *compilation, MachinePass pass, MirFunction *function) {
    Diag *diag = compilation->arena->diag;
    if (pass == PASS_COUNT)
        return;
    if (pass == PASS_SELECT)
        diag_fail(diag, NO_LOCATION, "instruction-select can only be the first pass");
    FOR_EACH (const MirBlock, block, function->blocks) {
        require_ready(diag, block->phis, pass);
        require_ready(diag, block->insts, pass);
    }
    if (machine_passes[pass].input == TAKES_VIRTUAL)
        require_definitions_first(function, &compilation->scratch);
    if (pass == PASS_ALLOCATE)
        machine_require_allocatable(function);
    run_machine_pass(compilation, pass, function, NULL);
}

static MirFunctions select_functions(Compilation *compilation, String source) {
    LegalFunctions generic =
        read_generic_mir(compilation->arena, &compilation->options->plan, source);
    MirFunctions functions = {0};
    FOR_EACH (LegalFunction *, function, generic) {
        MirFunction *code =
            select_instructions(*function, compilation->arena, &compilation->scratch);
        after_mir_pass(compilation, machine_passes[PASS_SELECT].name, code);
        PUSH(compilation->arena, functions, code);
    }
    return functions;
}

void run_named_passes(Compilation *compilation, String source, Buffer *out) {
    const GfxcOptions *options = compilation->options;
    Diag *diag = compilation->arena->diag;
    if (!options->plan.cpu.length)
        diag_fail(diag, NO_LOCATION, "-run-pass needs -mcpu");
    Target target = plan_target_of_flags(diag, processor_named(options->plan.cpu), &options->plan);
    String rest = options->passes;
    bool selects = next_pass(diag, &rest) == PASS_SELECT;
    MirFunctions functions = selects ? select_functions(compilation, source)
                                     : mir_parse(compilation->arena, &target, source);
    if (!functions.count)
        diag_fail(diag, NO_LOCATION, "-run-pass needs MIR, and the input has no machine function");
    for (uint32_t i = 0; i < functions.count; i++) {
        mir_verify(functions.items[i], &compilation->scratch);
        String names = selects ? rest : options->passes;
        while (names.data)
            run_pass(compilation, next_pass(diag, &names), functions.items[i]);
        mir_print(out, functions.items[i]);
    }
}
