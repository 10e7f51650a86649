#include "driver/output/emit.h"

MirFunction *compile_symbol(Compilation *compilation, uint32_t index, Arena *function_arena) {
    const IrSymbol *symbol = &compilation->module->symbols.items[index];
    bool report_rules = compilation->options->report_rules;
    RuleLog rules = {.arena = function_arena};
    compilation->rules = report_rules ? &rules : NULL;
    MirFunction *code = plan_of(compilation->plan, symbol->function)->fit == FIT_COMPATIBLE
                            ? compile_function(compilation, symbol->function, function_arena)
                            : compile_incompatible(compilation, symbol->function, function_arena);
    compilation->rules = NULL;
    if (report_rules)
        buffer_format(compilation->log, "Rules that fired in %.*s:\n", STRING_ARGS(symbol->name));
    FOR_EACH (const FiredRule, rule, rules.rules)
        buffer_format(compilation->log, "%7u  %s\n", rule->count, rule->text);
    return code;
}

void emit_function(Compilation *compilation, uint32_t index, Arena *function_arena,
                   Emitted *emitted) {
    Listing *listing = emitted->listings ? &emitted->listings[index] : NULL;
    if (listing) {
        IrFunction *function = compilation->module->symbols.items[index].function;
        function->arena = function_arena;
        list_ir(listing, compilation->arena, emitted->sources, function);
        after_pass(compilation, "list");
    }
    MirFunction *code = compile_symbol(compilation, index, function_arena);
    emitted->resources[index] = code->resources;
    object_add_function(&emitted->object, index, code);
    ObjectKernel *kernel = emitted->object.symbols.items[index].kernel;
    if (kernel) {
        kernel->mode = code->mode;
        kernel->inputs = code->inputs;
        kernel->user_sgprs = code->user_sgprs;
        kernel->preload_dwords = code->preload_dwords;
        emitted->mixes[index] = count_instructions(code);
    }
    after_pass(compilation, "encode");
    if (listing) {
        list_code(listing, compilation->arena, &emitted->object, index, code);
        after_pass(compilation, "list");
    }
    arena_reset(function_arena);
    ir_free_body(&compilation->bodies, index);
}
