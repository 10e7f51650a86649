// gfxc_compile: reads a module, compiles its functions, and writes the result.
#include "driver/compile.h"

#include "base/bits.h"
#include "driver/context.h"
#include "driver/messages.h"
#include "driver/output/describe.h"
#include "driver/output/emit.h"
#include "driver/output/result.h"
#include "driver/run_passes.h"
#include "driver/triple.h"
#include "inline_asm/passes.h"
#include "isa/features.h"
#include "opt/passes.h"
#include "read/intrinsics/intrinsics.h"

enum { LARGEST_INPUT = INT32_MAX };

typedef struct Job {
    const GfxcOptions *options;
    Source input;         // the first
    const Source *inputs; // null for gfxc_compile
    Sources sources;
    Diag diag;
    Location place; // for an error that has none of its own
    Arena module_arena, function_arena, result_arena;
    Buffer log;
    Compilation compilation;
    Emitted emitted;
    IrTeam team; // for the work on the whole module
    Crew *crew;  // for the functions' own; null without threads
    GfxcResult *result;
} Job;

const char *gfxc_version(void) {
    return GFXC_VERSION;
}

const char *gfxc_cpu_name(unsigned index) {
    const Processor *processor = processor_at(index);
    return processor ? processor->name : NULL;
}

const char *gfxc_feature_name(unsigned index) {
    return target_feature_name(index);
}

const char *gfxc_intrinsic_name(unsigned index) {
    return intrinsic_name(index);
}

static String without_byte_order_mark(String text) {
    return string_starts_with(text, "\xef\xbb\xbf") ? (String){text.data + 3, text.length - 3}
                                                    : text;
}

String admit_input(Diag *diag, const void *data, size_t size) {
    if (size > LARGEST_INPUT)
        diag_fail(diag, NO_LOCATION, "the input is larger than the limit of %d bytes",
                  LARGEST_INPUT);
    return without_byte_order_mark((String){size ? data : "", (uint32_t)size});
}

// As ld.lld does, once it knows that nothing outside the code object can name them. A weak function
// can then be inlined, and a weak constant folded.
static void internalize_hidden_symbols(IrModule *module) {
    FOR_EACH (IrSymbol, symbol, module->symbols) {
        bool is_callable = ir_has_body(symbol) && !ir_is_entry(symbol->function);
        bool is_constant = symbol->kind == SYMBOL_VARIABLE && symbol->is_defined &&
                           symbol->variable->is_constant && symbol->linkage != LINKAGE_APPENDING;
        if ((is_callable || is_constant) && symbol->visibility == VISIBILITY_HIDDEN)
            ir_make_internal(symbol);
    }
}

static void verify_function(IrFunction *function, Arena *scratch, uint32_t worker, void *shapes) {
    ir_verify_with(function, (IrValidShapes *)shapes + worker, scratch);
}

static void verify_module(Job *job, const IrModule *module) {
    IrFunctions bodies = {0};
    FOR_EACH (const IrSymbol, symbol, module->symbols)
        if (ir_has_body(symbol))
            PUSH(&job->function_arena, bodies, symbol->function);
    ir_team_run(&job->team, bodies, verify_function,
                NEW_ARRAY(&job->function_arena, IrValidShapes, MIN(job->team.size, bodies.count)));
    arena_reset(&job->function_arena);
}

static IrModule *read_module(Job *job) {
    uint32_t input_count = job->sources.input_count;
    uint32_t count = input_count + job->options->libraries.count;
    Source *sources = NEW_UNSET(&job->module_arena, Source, count);
    for (uint32_t i = 0; i < count; i++) {
        if (i < input_count) {
            sources[i] = i ? job->inputs[i] : job->input;
        } else {
            sources[i] = job->options->libraries.items[i - input_count];
            sources[i].bytes = without_byte_order_mark(sources[i].bytes);
            if (job->options->context)
                sources[i].kept = context_library(job->options->context, sources[i].bytes);
        }
    }
    job->sources.items = sources;
    job->sources.count = count;
    IrModule *module = link_sources(&job->module_arena, &job->sources, &job->team);
    if (job->inputs && (job->sources.pinned || job->options->format == OBJECT_LINKED))
        internalize_hidden_symbols(module);
    after_pass(&job->compilation, "read");
    verify_module(job, module);
    after_pass(&job->compilation, "verify input");
    return module;
}

// A flag wins over the module's triple, but IR for another architecture has another layout of data.
static Triple choose_triple(Job *job, const IrModule *module) {
    Triple triple = parse_triple(&job->diag, NO_LOCATION, STRING("amdgcn-amd-amdhsa"));
    if (module->triple.length)
        triple = parse_triple(&job->diag, module->triple_location, module->triple);
    if (job->options->triple.length)
        triple = parse_triple(&job->diag, NO_LOCATION, job->options->triple);
    return triple;
}

static void warn_of_unknown_features(Job *job) {
    enum { LONGEST_FEATURE = 100 };
    FOR_EACH (const PlanUnknownFeature, unknown, job->compilation.plan->unknown_features) {
        Buffer text = {.arena = &job->module_arena};
        buffer_format(&text,
                      "'%.*s' is not a recognized feature for this target (ignoring feature)",
                      (int)MIN(unknown->feature.length, LONGEST_FEATURE), unknown->feature.data);
        send_warning(job->options, &job->sources, unknown->location, text.items);
    }
}

// The passes that work on the whole module, before it is planned.
static void transform_module(Job *job, IrModule *module, const PlanOptions *plan_options) {
    const GfxcOptions *options = job->options;
    Arena *scratch = &job->compilation.scratch;
    if (plan_options->system == SYSTEM_AMDHSA)
        lower_printf_calls(module, plan_options->version, scratch);
    if (runs_optimizer(options) && options->internalize)
        internalize_functions(module);
    if (runs_optimizer(options) || options->avoids_calls) {
        inline_calls(module, plan_options, options->avoids_calls, &job->team,
                     &job->compilation.bodies);
        after_pass(&job->compilation, "inline");
    }
    if (!runs_optimizer(options))
        fold_control_constants(module, scratch);
}

static void make_plan(Job *job, IrModule *module) {
    const GfxcOptions *options = job->options;
    Triple triple = choose_triple(job, module);
    Buffer spelling = {.arena = &job->module_arena};
    for (unsigned i = 0; i < COUNT_OF(triple.parts); i++) {
        buffer_text(&spelling, i ? "-" : "");
        buffer_string(&spelling, triple.parts[i]);
    }
    unsigned version =
        module->code_object_version ? module->code_object_version : options->code_object_version;
    if (version < 4 || version > 6)
        diag_fail(&job->diag, NO_LOCATION,
                  "the module is for code object version %u, and only 4 to 6 are supported",
                  version);
    PlanOptions plan_options = options->plan;
    plan_options.system = (uint8_t)triple.system;
    plan_options.subarch = triple.subarch;
    plan_options.version = (uint8_t)version;
    plan_options.is_linked = options->format == OBJECT_LINKED;
    plan_options.infers_inputs = runs_optimizer(options) || options->runs_attributor;
    transform_module(job, module, &plan_options);
    job->compilation.module = module;
    if (module->assembly.count)
        check_module_asm(module->arena, buffer_contents(&module->assembly),
                         module->assembly_location);
    job->compilation.plan = plan_module(module, &plan_options);
    warn_of_unknown_features(job);
    const Target *target = &job->compilation.plan->target;
    if (target_has(target, FEATURE_GENERIC) && version < 6)
        diag_fail(&job->diag, NO_LOCATION, "%s needs code object version 6",
                  target->processor->name);
    job->emitted.object = (ObjectModule){.arena = &job->module_arena,
                                         .format = options->format,
                                         .version = version,
                                         .allow_undefined = options->allow_undefined,
                                         .verifies = options->verify,
                                         .keeps_assembly = options->keep_assembly,
                                         .triple = buffer_contents(&spelling)};
    describe_module(job->compilation.plan, &job->emitted.object);
    after_pass(&job->compilation, "plan");
}

static void emit_in_turn(Job *job) {
    FOR_EACH (const uint32_t, index, job->compilation.plan->order) {
        job->place = job->compilation.module->symbols.items[*index].location;
        emit_function(&job->compilation, *index, &job->function_arena, &job->emitted);
        send_log(job->options, job->input.name, &job->log);
    }
    job->place = NO_LOCATION;
}

static void warn_of_traps(Job *job) {
    enum { LONGEST_NAME = 200 };
    const ModulePlan *plan = job->compilation.plan;
    FOR_EACH (const uint32_t, index, plan->order) {
        const Diag *refusal = plan->symbols[*index].function->refusal;
        String name = plan->module->symbols.items[*index].name;
        if (!refusal || !refusal->location)
            continue;
        Buffer text = {.arena = &job->module_arena};
        buffer_format(&text, "'%.*s' is for another processor, and will trap if it is called: %s",
                      (int)MIN(name.length, LONGEST_NAME), name.data, refusal->message);
        send_warning(job->options, &job->sources, refusal->location, text.items);
    }
}

static void emit_functions(Job *job) {
    plan_private_calls(&job->compilation);
    const ModulePlan *plan = job->compilation.plan;
    Emitted *emitted = &job->emitted;
    uint32_t count = plan->module->symbols.count;
    emitted->resources = NEW_ARRAY(&job->module_arena, MirResources, count);
    emitted->mixes = NEW_UNSET(&job->module_arena, InstructionMix, count);
    emitted->sources = &job->sources;
    if (job->options->listing)
        emitted->listings = NEW_ARRAY(&job->module_arena, Listing, count);
    if (job->options->threads > 1 && plan->order.count > 1)
        emit_on_threads(&job->compilation, job->input.name, emitted, &job->crew);
    else
        emit_in_turn(job);
    warn_of_traps(job);
    describe_resources(plan, emitted->resources, &emitted->object);
}

// ld.lld -shared leaves these to the loader. With libraries the program is meant to be whole.
void admit_undefined_symbols(const GfxcOptions *options, const Sources *sources,
                             ObjectModule *object) {
    enum { LONGEST_NAME = 200 };
    if (object->format != OBJECT_LINKED || object->allow_undefined || options->no_undefined ||
        options->libraries.count)
        return;
    FOR_EACH (const ObjectSymbol, user, object->symbols) {
        FOR_EACH (const ObjectRelocation, relocation, user->relocations) {
            const ObjectSymbol *symbol = &object->symbols.items[relocation->symbol];
            if (symbol->kind != OBJECT_UNDEFINED || symbol->binding != BINDING_GLOBAL ||
                symbol->visibility != OBJECT_DEFAULT)
                continue;
            Buffer text = {.arena = object->arena};
            buffer_format(&text, "'%.*s' is not defined, so the loader will have to supply it",
                          (int)MIN(symbol->name.length, LONGEST_NAME), symbol->name.data);
            send_warning(options, sources, symbol->location, text.items);
            object->allow_undefined = true;
            return;
        }
    }
}

// From a copy, since writing adds symbols and places them.
static String print_assembly(const ObjectModule *object, Arena *arena) {
    ObjectModule copy = *object;
    copy.format = OBJECT_ASSEMBLY;
    copy.symbols.count = copy.symbols.capacity = 0;
    FOR_EACH (const ObjectSymbol, symbol, object->symbols)
        PUSH(copy.arena, copy.symbols, *symbol);
    Buffer text = {.arena = arena};
    object_write(&copy, &text);
    buffer_char(&text, '\0');
    return (String){text.items, text.count - 1};
}

static void make_result(Job *job) {
    Arena *arena = &job->result_arena;
    Buffer output = {.arena = arena};
    String assembly = {0};
    if (job->options->keep_assembly)
        assembly = print_assembly(&job->emitted.object, arena);
    admit_undefined_symbols(job->options, &job->sources, &job->emitted.object);
    object_write(&job->emitted.object, &output);
    job->result = result_create(&output);
    job->result->assembly = assembly;
    result_add_functions(job->result, arena, job->compilation.module, &job->emitted);
    after_pass(&job->compilation, "write");
}

static void print_machine_ir(Job *job, Buffer *output) {
    make_plan(job, read_module(job));
    FOR_EACH (const uint32_t, index, job->compilation.plan->order) {
        job->place = job->compilation.module->symbols.items[*index].location;
        mir_print(output, compile_symbol(&job->compilation, *index, &job->function_arena));
        arena_reset(&job->function_arena);
    }
}

// With -run-pass or -stop-after the output is MIR.
static void run_some_passes(Job *job) {
    Buffer output = {.arena = &job->module_arena};
    if (job->options->passes.length)
        run_named_passes(&job->compilation, job->input.bytes, &output);
    else
        print_machine_ir(job, &output);
    Buffer kept = {.arena = &job->result_arena};
    buffer_string(&kept, buffer_contents(&output));
    job->result = result_create(&kept);
}

static void run(Job *job, size_t size) {
    job->input.bytes = admit_input(&job->diag, job->input.bytes.data, size);
    after_pass(&job->compilation, "start");
    if (job->options->reads_mir && !job->options->passes.length)
        diag_fail(&job->diag, NO_LOCATION, "MIR is read only with -run-pass");
    if (job->options->passes.length || job->options->stop_after != PASS_COUNT) {
        if (job->sources.pinned || (job->options->passes.length && job->sources.input_count > 1))
            diag_fail(&job->diag, NO_LOCATION, "MIR can't be linked");
        if (job->options->listing)
            diag_fail(&job->diag, NO_LOCATION,
                      "only final code can be explained, and not that of -run-pass or -stop-after");
        run_some_passes(job);
    } else {
        make_plan(job, read_module(job));
        emit_functions(job);
        make_result(job);
    }
    if (job->options->time_passes)
        log_times(&job->compilation);
}

// On its own, so that no variable of the caller's is in doubt after the jump.
static bool try_to_run(Job *job, size_t size) {
    if (setjmp(job->diag.escape))
        return false;
    run(job, size);
    return true;
}

// `given` has the inputs of a link, or a count of 1 and no items.
static GfxcStatus compile(const GfxcOptions *options, const char *name, const void *input,
                          size_t size, Sources given, GfxcResult **result) {
    Job job = {.options = options,
               .input = {name ? name : "<input>", {size ? input : "", (uint32_t)size}},
               .inputs = given.items,
               .sources = {&job.input, 1, given.count, given.pinned},
               .module_arena.diag = &job.diag,
               .function_arena.diag = &job.diag,
               .result_arena.diag = &job.diag,
               .log.arena = &job.module_arena,
               .compilation = {.options = options,
                               .arena = &job.module_arena,
                               .log = &job.log,
                               .asm_indexes.arena = &job.module_arena}};
    ApiCall call;
    begin_call(&call, options);
    job.module_arena.pool = job.function_arena.pool = call.pool;
    start_pass_arenas(&job.compilation, &job.diag, call.pool);
    job.team =
        (IrTeam){MAX(options->threads, 1), &job.module_arena, &job.compilation.scratch, &job.place};
    bool succeeded = try_to_run(&job, size);
    send_log(options, job.input.name, &job.log);
    *result = succeeded ? job.result : NULL;
    if (succeeded) {
        job.result->arena = job.result_arena;
        job.result->arena.diag = NULL;
    } else {
        if (job.diag.location == NO_LOCATION)
            job.diag.location = job.place;
        send_error(options, &job.sources, &job.diag);
        arena_free(&job.result_arena);
    }
    crew_free(job.crew);
    ir_team_free(&job.team);
    ir_free_bodies(&job.compilation.bodies);
    free_pass_arenas(&job.compilation);
    arena_free(&job.module_arena);
    arena_free(&job.function_arena);
    end_call(&call);
    return succeeded ? GFXC_OK : GFXC_ERROR_INPUT;
}

GfxcStatus gfxc_compile(const GfxcOptions *options, const char *name, const void *input,
                        size_t size, GfxcResult **result) {
    return compile(options, name, input, size, (Sources){.count = 1}, result);
}

GfxcStatus compile_inputs(const GfxcOptions *options, const Source *inputs, uint32_t count,
                          const StringMap *pinned, GfxcResult **result) {
    return compile(options, inputs->name, inputs->bytes.data, inputs->bytes.length,
                   (Sources){(Source *)inputs, count, .pinned = pinned}, result);
}
