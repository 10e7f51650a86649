// -j: the top level of a module is read first, and then the bodies, on several threads. Each thread
// has a copy of the reader, which by then knows every type, symbol and node.
#include "read/text/text.h"

typedef struct BodyReaders {
    const Reader *top_level;
    Reader **readers;      // for each worker
    DeferredBody **bodies; // for each symbol
} BodyReaders;

// This is a guess, which read_deferred_body checks.
void defer_body(Reader *reader, Location params) {
    Lexer *lexer = &reader->lexer;
    const char *end = lexer->at - 1;
    do
        end = memchr(end + 1, '}', (size_t)(lexer->last - end));
    while (end && end[-1] != '\n');
    if (!end)
        FAIL(reader, here(reader), "no line closes this function");
    DeferredBody body = {reader->emitter.function, params, here(reader), end + 1,
                         LAST(reader->line_uses)};
    PUSH(reader->scratch, reader->deferred, body);
    lexer_seek(lexer, lexer_location(lexer, body.end));
}

// Looking up a name may add it.
static Reader *copy_reader(const Reader *from, IrModule *module) {
    Arena *arena = module->arena;
    String source = {from->lexer.source, (uint32_t)(from->lexer.last + 1 - from->lexer.source)};
    Reader *reader = start_reader(module, source, arena);
    reader->global_names = names_copy(arena, &from->global_names);
    reader->type_names = names_copy(arena, &from->type_names);
    reader->group_names = names_copy(arena, &from->group_names);
    reader->node_names = names_copy(arena, &from->node_names);
    reader->globals = from->globals;
    reader->types = from->types;
    reader->groups = from->groups;
    UNSHARE(arena, reader->globals, 1);
    UNSHARE(arena, reader->types, 1);
    return reader;
}

static void read_deferred_body(IrFunction *function, Arena *scratch, uint32_t worker,
                               void *context) {
    (void)scratch;
    const BodyReaders *all = context;
    if (!all->readers[worker])
        all->readers[worker] = copy_reader(all->top_level, function->module);
    Reader *reader = all->readers[worker];
    DeferredBody *body = all->bodies[function->symbol];
    function->insts.count = function->ranges.count = 0;
    function->is_variadic = false;
    lexer_seek(&reader->lexer, body->params);
    begin_body(reader, function);
    read_params(reader, function);
    reader->line_uses = (LineUses){0};
    PUSH(reader->scratch, reader->line_uses, body->own_line);
    lexer_seek(&reader->lexer, body->start);
    read_body(reader);
    if (reader->lexer.previous_end != body->end)
        FAIL(reader, body->start, "this function ends elsewhere than it seemed to");
    end_body(reader);
    apply_fixups(reader);
    body->line_uses = reader->line_uses;
}

void read_deferred_bodies(Reader *reader, IrTeam *team) {
    Arena *arena = reader->arena;
    BodyReaders all = {reader, NEW_ARRAY(arena, Reader *, team->size),
                       NEW_UNSET(arena, DeferredBody *, reader->module->symbols.count)};
    IrFunctions functions = {0};
    FOR_EACH (DeferredBody, body, reader->deferred) {
        all.bodies[body->function->symbol] = body;
        PUSH(arena, functions, body->function);
    }
    ir_team_run_threads(team, functions, read_deferred_body, &all);
    for (uint32_t i = 0; i < team->size; i++)
        reader->has_lines |= all.readers[i] && all.readers[i]->has_lines;
    reader->line_uses.count = 0;
    FOR_EACH (const DeferredBody, body, reader->deferred)
        FOR_EACH (const LineUse, use, body->line_uses)
            PUSH(arena, reader->line_uses, *use);
}
