#include "driver/run_passes.h"

#include "machine/passes.h"

typedef enum Needs { NEEDS_NOTHING, NEEDS_REGISTERS, NEEDS_REAL_INSTRUCTIONS } Needs;

typedef struct NamedPass {
    const char *name;
    void (*run)(MirFunction *function);
    Needs needs;
} NamedPass;

static const NamedPass named_passes[] = {{"none", NULL, NEEDS_NOTHING},
                                         {"inline-asm", machine_expand_asm, NEEDS_REGISTERS},
                                         {"shrink", machine_shrink, NEEDS_REGISTERS},
                                         {"pair", machine_pair, NEEDS_REAL_INSTRUCTIONS},
                                         {"waits", machine_insert_waits, NEEDS_REAL_INSTRUCTIONS},
                                         {"hazards", machine_fix_hazards, NEEDS_REAL_INSTRUCTIONS},
                                         {"hints", machine_insert_hints, NEEDS_REAL_INSTRUCTIONS}};

// Takes the first name off the list.
static const NamedPass *next_pass(Diag *diag, String *names) {
    const char *comma = memchr(names->data, ',', names->length);
    String name = {names->data, comma ? (uint32_t)(comma - names->data) : names->length};
    *names = comma ? (String){comma + 1, names->length - name.length - 1} : (String){0};
    for (size_t i = 0; i < COUNT_OF(named_passes); i++)
        if (string_is(name, named_passes[i].name))
            return &named_passes[i];
    diag_fail(diag, NO_LOCATION, "-run-pass cannot run '%.*s'", STRING_ARGS(name));
}

void check_pass_names(Diag *diag, String names) {
    while (names.data)
        next_pass(diag, &names);
}

static bool is_ready(const MirInst *inst, Needs needs) {
    if (needs == NEEDS_REAL_INSTRUCTIONS && mir_is_pseudo(inst) && inst->opcode < MIR_WAIT_FOR)
        return false;
    for (uint32_t i = 0; i < inst->def_count + inst->src_count; i++)
        if (inst->operands[i].kind == MIR_VIRTUAL || inst->operands[i].kind == MIR_STACK)
            return false;
    return true;
}

static void run_pass(Compilation *compilation, const NamedPass *pass, MirFunction *function) {
    if (!pass->run)
        return;
    FOR_EACH (const MirBlock, block, function->blocks)
        for (uint32_t i = 0; i < block->insts.count; i++)
            if (!is_ready(block->insts.items[i], pass->needs))
                diag_fail(compilation->arena->diag, block->insts.items[i]->location,
                          "the pass '%s' needs allocated code%s", pass->name,
                          pass->needs == NEEDS_REGISTERS ? "" : " with no pseudo instructions");
    pass->run(function);
    after_mir_pass(compilation, pass->name, function);
}

void run_named_passes(Compilation *compilation, String source, Buffer *out) {
    const GfxcOptions *options = compilation->options;
    Diag *diag = compilation->arena->diag;
    if (!options->plan.cpu.length)
        diag_fail(diag, NO_LOCATION, "-run-pass needs -mcpu");
    Target target = target_default(processor_named(options->plan.cpu));
    const char *problem = target_apply_features(&target, options->plan.features);
    if (problem)
        diag_fail(diag, NO_LOCATION, "%s", problem);
    MirFunctions functions = mir_parse(compilation->arena, &target, source);
    if (!functions.count)
        diag_fail(diag, NO_LOCATION, "-run-pass needs MIR, and the input has no machine function");
    for (uint32_t i = 0; i < functions.count; i++) {
        mir_verify(functions.items[i], &compilation->scratch);
        for (String names = options->passes; names.data;)
            run_pass(compilation, next_pass(diag, &names), functions.items[i]);
        mir_print(out, functions.items[i]);
    }
}
