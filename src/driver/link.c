// gfxc_link and gfxc_assemble: open the inputs, choose among them, compile the IR, and write.
#include "assembler/assembler.h"
#include "base/bits.h"
#include "driver/compile.h"
#include "driver/context.h"
#include "driver/messages.h"
#include "driver/output/result.h"
#include "driver/triple.h"
#include "linker/linker.h"

typedef struct LinkJob {
    const GfxcOptions *options;
    const GfxcInput *inputs;
    size_t input_count;
    Diag diag;
    Arena arena, scratch, output;
    Source opening;          // what is being read, before it is among the sources
    VECTOR(Source) contents; // of each file
    VECTOR(LinkFile) files;
    Sources sources;    // the contents, for diagnostics
    uint64_t next_base; // of their locations
    GfxcResult *result;
    bool is_reported; // the compiler has sent its error
} LinkJob;

static ObjectModule assemble(LinkJob *job, const Source *source) {
    const GfxcOptions *options = job->options;
    AssemblerOptions given = {options->plan.cpu, options->plan.features,
                              options->code_object_version};
    if (options->triple.length &&
        parse_triple(&job->diag, NO_LOCATION, options->triple).system != SYSTEM_AMDHSA)
        diag_fail(&job->diag, NO_LOCATION, "assembling needs the triple amdgcn-amd-amdhsa");
    ObjectModule object = assemble_file(&job->arena, source->bytes, &given);
    FOR_EACH (ObjectSymbol, symbol, object.symbols)
        symbol->location = source->base + MAX(symbol->location, 1);
    return object;
}

// Bitcode's bodies are not read.
static ObjectModule list_ir_symbols(LinkJob *job, const Source *source) {
    IrModule *module = ir_create_module(&job->scratch);
    if (is_bitcode(source->bytes))
        bitcode_open(module, source->bytes);
    else
        read_text_into(module, source->bytes, NULL);
    ObjectModule object = {&job->arena};
    FOR_EACH (const IrSymbol, symbol, module->symbols) {
        if (symbol->linkage >= LINKAGE_APPENDING)
            continue;
        bool is_weak = symbol->linkage == LINKAGE_WEAK || symbol->linkage == LINKAGE_LINKONCE;
        bool is_defined = symbol->is_defined && symbol->linkage != LINKAGE_AVAILABLE_EXTERNALLY;
        String name = symbol->name;
        PUSH(&job->arena, object.symbols,
             (ObjectSymbol){{arena_copy(&job->arena, name.data, name.length), name.length},
                            .location = source->base + symbol->location,
                            .kind = is_defined ? OBJECT_DATA : OBJECT_UNDEFINED,
                            .binding = is_weak ? BINDING_WEAK : BINDING_GLOBAL});
    }
    arena_reset(&job->scratch);
    return object;
}

static void add_file(LinkJob *job, const char *name, String bytes, bool is_assembly, bool is_lazy) {
    uint64_t base = job->next_base;
    job->next_base += bytes.length + UINT64_C(1);
    job->opening = (Source){name, bytes, (Location)base};
    if (base + bytes.length > INT32_MAX)
        diag_fail(&job->diag, NO_LOCATION, "the inputs must be smaller than 2 GiB together");
    LinkFile file = {name, .is_ir = !is_assembly && !is_elf(bytes), .is_lazy = is_lazy};
    if (is_assembly)
        file.object = assemble(job, &job->opening);
    else if (!file.is_ir)
        file.object = read_object(&job->arena, bytes, job->opening.base + 1);
    PUSH(&job->arena, job->contents, job->opening);
    PUSH(&job->arena, job->files, file);
    job->sources.items = job->contents.items;
    job->sources.count = job->contents.count;
}

// Like ld.lld, it passes over a member that is neither an object nor bitcode.
static void add_input(LinkJob *job, const GfxcInput *input) {
    const char *name = input->name ? input->name : "<input>";
    job->opening = (Source){name};
    String bytes = admit_input(&job->diag, input->data, input->size);
    if ((input->flags & GFXC_INPUT_ASSEMBLY) || !is_archive(bytes)) {
        add_file(job, name, bytes, input->flags & GFXC_INPUT_ASSEMBLY, false);
        return;
    }
    ArchiveMembers members = read_archive(&job->arena, bytes);
    FOR_EACH (const ArchiveMember, member, members) {
        Buffer full_name = {.arena = &job->arena};
        buffer_format(&full_name, "%s(%.*s)", name, STRING_ARGS(member->name));
        if (is_elf(member->bytes) || is_bitcode(member->bytes))
            add_file(job, full_name.items, member->bytes, false,
                     !(input->flags & GFXC_INPUT_WHOLE_ARCHIVE));
    }
}

static void compile(LinkJob *job, ObjectFormat format, const Source *inputs, uint32_t count,
                    const StringMap *pinned) {
    GfxcOptions options = *job->options;
    options.format = format;
    options.pool = job->arena.pool;
    job->is_reported = compile_inputs(&options, inputs, count, pinned, &job->result) != GFXC_OK;
    if (job->is_reported)
        diag_fail(&job->diag, NO_LOCATION, "the IR was not compiled");
}

// The object becomes the last file.
static void compile_for_objects(LinkJob *job, const Resolution *resolution, const Source *inputs,
                                uint32_t count) {
    StringMap pinned = {&job->arena};
    FOR_EACH (const uint32_t, file, resolution->order)
        FOR_EACH (const ObjectSymbol, symbol, job->files.items[*file].object.symbols)
            if (!job->files.items[*file].is_ir && !object_is_local(symbol))
                *string_map_at(&pinned, symbol->name) = 1;
    compile(job, OBJECT_RELOCATABLE, inputs, count, &pinned);
    job->sources.reading = &job->opening;
    add_file(job, count == 1 ? inputs->name : "<the code of the IR>", job->result->output, false,
             false);
    job->sources.reading = NULL;
    LAST(job->files).is_compiled = true;
}

static void write_result(LinkJob *job, ObjectModule *object) {
    if (job->result) {
        job->output = job->result->arena;
        job->output.diag = &job->diag;
        job->result->arena = (Arena){0};
    }
    Buffer output = {.arena = &job->output};
    admit_undefined_symbols(job->options, &job->sources, object);
    object_write(object, &output);
    if (job->options->format == OBJECT_NOTHING)
        output.count = 0;
    GfxcResult *written = result_create(&output);
    if (job->result)
        job->result->output = written->output;
    else
        job->result = written;
    job->result->arena = job->output;
    job->result->arena.diag = NULL;
    job->output = (Arena){0};
}

static void link_objects(LinkJob *job, const Resolution *chosen) {
    LinkFile *objects = NEW_UNSET(&job->arena, LinkFile, chosen->order.count);
    uint32_t count = 0;
    FOR_EACH (const uint32_t, file, chosen->order)
        if (!job->files.items[*file].is_ir)
            objects[count++] = job->files.items[*file];
    if (LAST(job->files).is_compiled)
        objects[count++] = LAST(job->files);
    for (uint32_t i = 0; i < count; i++)
        objects[i].is_lazy = false;
    Resolution resolution = resolve_files(&job->arena, objects, count, chosen);
    check_printf_formats(&resolution);
    ObjectModule object = merge_objects(&resolution);
    object.allow_undefined = job->options->allow_undefined;
    write_result(job, &object);
}

// IR alone needs no list of its symbols: the reader's linker resolves them.
static Resolution choose_files(LinkJob *job) {
    bool is_plain_ir = true;
    FOR_EACH (const LinkFile, file, job->files)
        is_plain_ir &= file->is_ir && !file->is_lazy;
    for (uint32_t i = 0; i < job->files.count && !is_plain_ir; i++) {
        job->opening = job->contents.items[i];
        if (job->files.items[i].is_ir)
            job->files.items[i].object = list_ir_symbols(job, &job->opening);
    }
    job->sources.reading = NULL;
    return resolve_files(&job->arena, job->files.items, job->files.count, NULL);
}

static void link_inputs(LinkJob *job) {
    for (size_t i = 0; i < job->input_count; i++)
        add_input(job, &job->inputs[i]);
    Resolution chosen = choose_files(job);
    if (!chosen.order.count) {
        job->sources.reading = &job->opening;
        diag_fail(&job->diag, NO_LOCATION,
                  "there is nothing to link: no input needs a member of an archive");
    }
    VECTOR(Source) ir = {0};
    const Source *object = NULL;
    FOR_EACH (const uint32_t, file, chosen.order) {
        const Source *source = &job->contents.items[*file];
        if (job->files.items[*file].is_ir)
            PUSH(&job->arena, ir, (Source){source->name, source->bytes});
        else
            object = source;
    }
    if (!object) {
        compile(job, job->options->format, ir.items, ir.count, NULL);
        return;
    }
    if (job->options->format != OBJECT_LINKED && job->options->format != OBJECT_NOTHING) {
        job->sources.reading = object;
        diag_fail(&job->diag, NO_LOCATION, "machine code can be linked only with -filetype=hsaco");
    }
    if (ir.count)
        compile_for_objects(job, &chosen, ir.items, ir.count);
    link_objects(job, &chosen);
}

static void assemble_input(LinkJob *job) {
    add_input(job, job->inputs);
    if (job->options->format == OBJECT_ASSEMBLY)
        diag_fail(&job->diag, NO_LOCATION, "assembly can be made only into obj or hsaco");
    job->files.items->object.format = OBJECT_RELOCATABLE;
    write_result(job, &job->files.items->object);
}

// On its own, so that no variable of the caller's is in doubt after the jump.
static bool try_to_run(LinkJob *job, void (*run)(LinkJob *)) {
    if (setjmp(job->diag.escape))
        return false;
    run(job);
    return true;
}

static GfxcStatus run_job(const GfxcOptions *options, const GfxcInput *inputs, size_t count,
                          void (*run)(LinkJob *), GfxcResult **result) {
    LinkJob job = {options,
                   inputs,
                   count,
                   .arena.diag = &job.diag,
                   .scratch.diag = &job.diag,
                   .output.diag = &job.diag,
                   .opening.name = "<input>",
                   .sources.reading = &job.opening};
    ApiCall call;
    begin_call(&call, options);
    job.arena.pool = job.scratch.pool = call.pool;
    bool succeeded = try_to_run(&job, run);
    if (!succeeded && !job.is_reported)
        send_error(options, &job.sources, &job.diag);
    if (!succeeded)
        gfxc_result_destroy(job.result);
    *result = succeeded ? job.result : NULL;
    arena_free(&job.output);
    arena_free(&job.scratch);
    arena_free(&job.arena);
    end_call(&call);
    return succeeded ? GFXC_OK : GFXC_ERROR_INPUT;
}

GfxcStatus gfxc_link(const GfxcOptions *options, const GfxcInput *inputs, size_t count,
                     GfxcResult **result) {
    return run_job(options, inputs, count, link_inputs, result);
}

GfxcStatus gfxc_assemble(const GfxcOptions *options, const char *name, const void *text,
                         size_t size, GfxcResult **result) {
    GfxcInput input = {name, text, size, GFXC_INPUT_ASSEMBLY};
    return run_job(options, &input, 1,
                   options->format == OBJECT_LINKED ? link_inputs : assemble_input, result);
}
