#include "read/link/link.h"

#include "read/link/inherit.h"
#include "read/text/names.h"

#include <stdlib.h>

#define NOT_RESOLVED UINT32_MAX

// One for each symbol of each source.
typedef struct Entry {
    uint32_t source;
    uint32_t target; // the entry that uses of this one mean, or NOT_RESOLVED
    uint32_t index;  // in the linked module
    bool loaded, needed;
} Entry;

typedef struct Linker {
    Arena *arena;
    Sources *sources;
    IrTeam *team;
    IrTypes types; // lent to the module that is being read, so that all number types alike
    uint32_t *first_entries;
    VECTOR(Entry) entries;
    Names definitions;  // the inputs', and names that were sought; a meaning is an entry, plus one
    IndexVector needed; // entries
} Linker;

static Source *source_of(const Linker *linker, uint32_t entry) {
    return &linker->sources->items[linker->entries.items[entry].source];
}

static uint32_t first_of(const Linker *linker, uint32_t entry) {
    return linker->first_entries[linker->entries.items[entry].source];
}

static IrSymbol *symbol_of(const Linker *linker, uint32_t entry) {
    return &source_of(linker, entry)->module->symbols.items[entry - first_of(linker, entry)];
}

static _Noreturn void fail_at(const Linker *linker, uint32_t entry, const char *problem) {
    const IrSymbol *symbol = symbol_of(linker, entry);
    diag_fail(linker->arena->diag, source_of(linker, entry)->base + symbol->location, "'@%.*s' %s",
              STRING_ARGS(symbol->name), problem);
}

static uint32_t *find_name(Names *names, String name) {
    return names_find(names, &(Token){.text = name});
}

static bool is_local(const IrSymbol *symbol) {
    return symbol->linkage >= LINKAGE_INTERNAL;
}

static bool is_from_library(const Linker *linker, uint32_t entry) {
    return linker->entries.items[entry].source >= linker->sources->input_count;
}

// A body that is only a copy of one elsewhere gives way to the real one.
static bool is_wanting(const Linker *linker, uint32_t meaning) {
    return !meaning || symbol_of(linker, meaning - 1)->linkage == LINKAGE_AVAILABLE_EXTERNALLY;
}

// The libraries are asked only for names that are used.
static uint32_t *find_definition(Linker *linker, String name) {
    const Sources *sources = linker->sources;
    uint32_t *meaning = find_name(&linker->definitions, name);
    for (uint32_t i = sources->input_count; i < sources->count && is_wanting(linker, *meaning);
         i++) {
        uint32_t found = export_named(sources->items[i].module, sources->items[i].exports, name);
        *meaning = found ? linker->first_entries[i] + found : *meaning;
    }
    return meaning;
}

// Whether another source's definition takes its place.
static bool is_overridden(Linker *linker, uint32_t entry) {
    const IrSymbol *symbol = symbol_of(linker, entry);
    return linker->sources->input_count > 1 && !is_local(symbol) &&
           symbol->linkage != LINKAGE_APPENDING &&
           *find_definition(linker, symbol->name) != entry + 1;
}

static void lend_types(Linker *linker, const Source *source) {
    linker->sources->reading = source;
    source->module->types = linker->types;
}

static void take_types_back(Linker *linker) {
    linker->types = linker->sources->reading->module->types;
    linker->sources->reading = NULL;
}

// Of two inputs' definitions. Returns whether the later one prevails.
static bool overrides(Linker *linker, uint32_t entry, uint32_t earlier) {
    IrSymbol *symbol = symbol_of(linker, entry), *other = symbol_of(linker, earlier);
    if (symbol->linkage == LINKAGE_EXTERNAL && other->linkage == LINKAGE_EXTERNAL) {
        Buffer problem = {.arena = linker->arena};
        buffer_format(&problem, "is already defined in %s", source_of(linker, earlier)->name);
        fail_at(linker, entry, problem.items);
    }
    if (symbol->linkage == LINKAGE_WEAK && other->linkage == LINKAGE_LINKONCE)
        other->linkage = LINKAGE_WEAK;
    return symbol->linkage == LINKAGE_EXTERNAL;
}

// Of an input.
static void offer_definition(Linker *linker, uint32_t entry) {
    const IrSymbol *symbol = symbol_of(linker, entry);
    uint32_t *meaning = find_name(&linker->definitions, symbol->name);
    if (*meaning > first_of(linker, entry))
        fail_at(linker, entry, "is defined twice");
    if (is_wanting(linker, *meaning) || overrides(linker, entry, *meaning - 1))
        *meaning = entry + 1;
}

static void open_source(Linker *linker, uint32_t index) {
    Source *source = &linker->sources->items[index];
    source->module = NEW(linker->arena, IrModule);
    source->module->arena = linker->arena;
    lend_types(linker, source);
    if (source->kept)
        source->bitcode = bitcode_copy(source->module, source->kept->bitcode);
    else if (is_bitcode(source->bytes))
        source->bitcode = bitcode_open(source->module, source->bytes);
    else
        read_text_into(source->module, source->bytes, linker->team);
    if (index >= linker->sources->input_count)
        source->exports = source->kept ? source->kept->exports : find_exports(source->module);
    take_types_back(linker);
}

static void add_entries(Linker *linker) {
    const Sources *sources = linker->sources;
    size_t total = 0;
    for (uint32_t index = 0; index < sources->count; index++)
        total += sources->items[index].module->symbols.count;
    RESERVE(linker->arena, linker->entries, total);
    for (uint32_t index = 0; index < sources->count; index++) {
        const Source *source = &sources->items[index];
        uint32_t first = linker->first_entries[index] = linker->entries.count;
        uint32_t end = linker->entries.count += source->module->symbols.count;
        Entry fresh = {index, NOT_RESOLVED, .loaded = !source->bitcode};
        for (uint32_t entry = first; entry < end; entry++)
            linker->entries.items[entry] = fresh;
        for (uint32_t entry = first; entry < end && index < sources->input_count; entry++) {
            const IrSymbol *symbol = symbol_of(linker, entry);
            if (symbol->is_defined && !is_local(symbol) &&
                (!index || symbol->linkage != LINKAGE_APPENDING))
                offer_definition(linker, entry);
        }
    }
}

static const IrSymbol *load(Linker *linker, uint32_t entry) {
    if (!linker->entries.items[entry].loaded) {
        linker->entries.items[entry].loaded = true;
        lend_types(linker, source_of(linker, entry));
        bitcode_load(source_of(linker, entry)->bitcode, entry - first_of(linker, entry));
        take_types_back(linker);
    }
    return symbol_of(linker, entry);
}

static void need(Linker *linker, uint32_t entry) {
    if (linker->entries.items[entry].needed)
        return;
    linker->entries.items[entry].needed = true;
    PUSH(linker->arena, linker->needed, entry);
}

static bool same_signature(const IrFunction *a, const IrFunction *b) {
    bool same = a->result.type == b->result.type && a->param_count == b->param_count &&
                a->convention == b->convention;
    for (uint32_t i = 0; same && i < a->param_count; i++)
        same = a->params[i].type == b->params[i].type;
    return same;
}

// A constant has one address in the global and the constant space, and reads the same in both.
// clang defines OpenMP's settings in the first, and its runtime names them in the second.
static bool is_seen_from(const IrSymbol *symbol, unsigned space) {
    bool is_shared = symbol->kind == SYMBOL_VARIABLE && symbol->variable->is_constant &&
                     symbol->space == SPACE_GLOBAL && space == SPACE_CONSTANT;
    return symbol->space == space || is_shared;
}

// LLVM would link these, and leave the program's behaviour undefined.
static void check_match(Linker *linker, uint32_t entry, uint32_t target) {
    const IrSymbol *own = symbol_of(linker, entry), *other = load(linker, target);
    bool aliased = own->kind == SYMBOL_ALIAS || other->kind == SYMBOL_ALIAS;
    bool matches = is_seen_from(other, own->space) && (aliased || own->kind == other->kind);
    if (matches && !aliased && own->kind == SYMBOL_FUNCTION && !own->is_defined)
        matches = same_signature(load(linker, entry)->function, other->function);
    if (matches)
        return;
    Buffer problem = {.arena = linker->arena};
    buffer_format(&problem, "has another type in %s", source_of(linker, target)->name);
    fail_at(linker, entry, problem.items);
}

// A library's alias is needed only if it differs from what it names.
static uint32_t bypass_alias(Linker *linker, uint32_t entry) {
    const IrSymbol *alias = load(linker, entry);
    uint32_t aliasee = first_of(linker, entry) + alias->aliasee;
    return alias->offset || alias->space != symbol_of(linker, aliasee)->space ? entry : aliasee;
}

// Of the declarations of a name that nothing defines, the first to be used stands for all.
static void resolve(Linker *linker, uint32_t entry) {
    if (linker->entries.items[entry].target != NOT_RESOLVED)
        return;
    uint32_t target = entry;
    if (!is_local(symbol_of(linker, entry))) {
        uint32_t *meaning = find_definition(linker, symbol_of(linker, entry)->name);
        *meaning = *meaning ? *meaning : entry + 1;
        target = *meaning - 1;
    }
    if (is_from_library(linker, target) && symbol_of(linker, target)->kind == SYMBOL_ALIAS)
        target = bypass_alias(linker, target);
    if (target != entry)
        check_match(linker, entry, target);
    // A symbol that nothing defines may stay null only if every declaration is weak.
    if (!symbol_of(linker, target)->is_defined && symbol_of(linker, entry)->linkage != LINKAGE_WEAK)
        symbol_of(linker, target)->linkage = LINKAGE_EXTERNAL;
    // The inputs' most hidden mention decides.
    uint8_t visibility = symbol_of(linker, entry)->visibility;
    if (visibility && linker->sources->input_count > 1 && !is_from_library(linker, entry) &&
        !is_local(symbol_of(linker, target)) &&
        symbol_of(linker, target)->visibility != VISIBILITY_HIDDEN)
        symbol_of(linker, target)->visibility = visibility;
    linker->entries.items[entry].target = target;
    need(linker, target);
}

static void follow_uses(Linker *linker, uint32_t entry) {
    const IrSymbol *symbol = load(linker, entry);
    uint32_t first = first_of(linker, entry);
    if (symbol->kind == SYMBOL_ALIAS) {
        need(linker, first + symbol->aliasee);
    } else if (symbol->kind == SYMBOL_VARIABLE) {
        FOR_EACH (const IrRelocation, relocation, symbol->variable->relocations)
            resolve(linker, first + relocation->symbol);
    } else {
        FOR_EACH (const IrInst, inst, symbol->function->insts)
            if (inst->op == IR_GLOBAL)
                resolve(linker, first + inst->aux);
        if (symbol->function->associated)
            resolve(linker, first + symbol->function->associated - 1);
    }
}

static bool is_entry_point(const Linker *linker, uint32_t entry) {
    const Bitcode *bitcode = source_of(linker, entry)->bitcode;
    const IrSymbol *symbol = symbol_of(linker, entry);
    if (symbol->kind != SYMBOL_FUNCTION)
        return false;
    IrConvention convention = bitcode ? bitcode_convention(bitcode, entry - first_of(linker, entry))
                                      : symbol->function->convention;
    return convention != CONVENTION_C && convention != CONVENTION_GFX;
}

// What an object names must stay, though no IR uses it.
static void pin_symbols(Linker *linker) {
    for (uint32_t entry = 0; entry < linker->entries.count && !is_from_library(linker, entry);
         entry++) {
        IrSymbol *symbol = symbol_of(linker, entry);
        if (!symbol->is_defined || is_local(symbol) ||
            !string_map_get(linker->sources->pinned, symbol->name))
            continue;
        symbol->is_pinned = true;
        if (symbol->linkage == LINKAGE_LINKONCE)
            symbol->linkage = LINKAGE_WEAK;
    }
}

static void find_needs(Linker *linker) {
    for (uint32_t entry = 0; entry < linker->entries.count && !is_from_library(linker, entry);
         entry++) {
        const IrSymbol *symbol = symbol_of(linker, entry);
        bool discardable = is_local(symbol) || symbol->linkage == LINKAGE_LINKONCE;
        if (symbol->is_defined && symbol->linkage != LINKAGE_AVAILABLE_EXTERNALLY &&
            (!discardable || is_entry_point(linker, entry)) && !is_overridden(linker, entry))
            need(linker, entry);
    }
    for (uint32_t i = 0; i < linker->needed.count; i++)
        follow_uses(linker, linker->needed.items[i]);
}

// Of a library that something is taken from.
static void check_library(Linker *linker, const Source *library) {
    const IrModule *module = library->module;
    unsigned version = linker->sources->items->module->code_object_version;
    Diag *diag = linker->arena->diag;
    linker->sources->reading = library;
    if (module->triple.length && !string_starts_with(module->triple, "amdgcn") &&
        !string_starts_with(module->triple, "amdgpu"))
        diag_fail(diag, module->triple_location, "the library is for '%.*s', and not for amdgcn",
                  STRING_ARGS(module->triple));
    if (version && module->code_object_version && version != module->code_object_version)
        diag_fail(diag, NO_LOCATION,
                  "the library is for code object version %u, and the input for version %u",
                  module->code_object_version, version);
    if (module->assembly.count)
        diag_fail(diag, module->assembly_location, "a library with 'module asm' is not supported");
    if (module->printf_formats.count)
        diag_fail(diag, NO_LOCATION, "a library with !llvm.printf.fmts is not supported");
    if (library->exports.constructors) {
        const IrSymbol *list = &module->symbols.items[library->exports.constructors - 1];
        diag_fail(diag, list->location, "%.*s is not supported", STRING_ARGS(list->name));
    }
    linker->sources->reading = NULL;
}

// The host finds kernels, and the variables that it fills, by name.
static void internalize(const Linker *linker, uint32_t entry, IrSymbol *symbol) {
    if (symbol->is_defined && !is_entry_point(linker, entry) &&
        !(symbol->kind == SYMBOL_VARIABLE && symbol->variable->externally_initialized))
        ir_make_internal(symbol);
}

static uint32_t index_of_use(const Linker *linker, uint32_t entry) {
    return linker->entries.items[linker->entries.items[entry].target].index;
}

static IrSymbol adopt(Linker *linker, uint32_t entry, IrModule *module) {
    IrSymbol symbol = *symbol_of(linker, entry);
    uint32_t first = first_of(linker, entry);
    Location base = source_of(linker, entry)->base;
    symbol.location += base;
    if (is_from_library(linker, entry)) {
        internalize(linker, entry, &symbol);
    } else if (symbol.is_defined && is_overridden(linker, entry)) { // and an alias still needs it
        symbol.is_pinned = false;
        ir_make_internal(&symbol);
    }
    if (symbol.kind == SYMBOL_ALIAS) {
        symbol.aliasee = linker->entries.items[first + symbol.aliasee].index;
    } else if (symbol.kind == SYMBOL_VARIABLE) {
        FOR_EACH (IrRelocation, relocation, symbol.variable->relocations)
            relocation->symbol = index_of_use(linker, first + relocation->symbol);
    } else {
        symbol.function->module = module;
        symbol.function->symbol = linker->entries.items[entry].index;
        if (symbol.function->associated)
            symbol.function->associated =
                index_of_use(linker, first + symbol.function->associated - 1) + 1;
        FOR_EACH (IrInst, inst, symbol.function->insts) {
            inst->location += inst->location ? base : 0;
            if (inst->op == IR_GLOBAL)
                inst->aux = index_of_use(linker, first + inst->aux);
        }
    }
    return symbol;
}

// Local symbols give way, with a suffix.
static void make_names_unique(IrModule *module) {
    Names taken = names_create(module->arena, 0);
    uint32_t suffix = 0;
    FOR_EACH (const IrSymbol, symbol, module->symbols) {
        if (!is_local(symbol) && (*find_name(&taken, symbol->name))++)
            diag_fail(module->arena->diag, symbol->location, "'@%.*s' is defined twice",
                      STRING_ARGS(symbol->name));
    }
    FOR_EACH (IrSymbol, symbol, module->symbols) {
        for (String stem = symbol->name;
             is_local(symbol) && (*find_name(&taken, symbol->name))++;) {
            Buffer name = {.arena = module->arena};
            buffer_format(&name, "%.*s.%u", STRING_ARGS(stem), ++suffix);
            symbol->name = buffer_contents(&name);
        }
    }
}

static int compare_entries(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

// Functions come last, as in the text that LLVM writes. `count` is that of the earlier sources'
// symbols, whose entries come first among those that are needed. Returns the count so far.
static uint32_t number_symbols(Linker *linker, uint32_t source, uint32_t count) {
    const IndexVector *needed = &linker->needed;
    uint32_t first = count, end = first;
    while (end < needed->count && linker->entries.items[needed->items[end]].source == source)
        end++;
    for (unsigned functions = 0; functions < 2; functions++)
        for (uint32_t i = first; i < end; i++)
            if ((symbol_of(linker, needed->items[i])->kind == SYMBOL_FUNCTION) == functions)
                linker->entries.items[needed->items[i]].index = count++;
    return count;
}

static IrModule *gather(Linker *linker) {
    IrModule *module = arena_copy(linker->arena, linker->sources->items->module, sizeof *module);
    if (linker->needed.count)
        qsort(linker->needed.items, linker->needed.count, sizeof(uint32_t), compare_entries);
    uint32_t own_count = 0;
    for (uint32_t source = 0; source < linker->sources->input_count; source++)
        own_count = number_symbols(linker, source, own_count);
    uint32_t count = own_count;
    for (uint32_t source = linker->sources->input_count; source < linker->sources->count;
         source++) {
        uint32_t before = count;
        count = number_symbols(linker, source, count);
        if (count > before)
            check_library(linker, &linker->sources->items[source]);
    }
    module->types = linker->types;
    module->lines = link_lines(linker->arena, linker->sources);
    module->symbols.items = NEW_UNSET(linker->arena, IrSymbol, count);
    module->symbols.count = module->symbols.capacity = count;
    FOR_EACH (const uint32_t, entry, linker->needed)
        module->symbols.items[linker->entries.items[*entry].index] = adopt(linker, *entry, module);
    if (linker->sources->input_count > 1)
        join_inputs(module, linker->sources);
    make_names_unique(module);
    inherit_attributes(module, own_count);
    return module;
}

static void lay_out_locations(Arena *arena, Sources *sources) {
    uint64_t base = 0;
    for (uint32_t i = 0; i < sources->count; i++) {
        sources->items[i].base = (Location)base;
        base += sources->items[i].bytes.length + UINT64_C(1);
        if (base > INT32_MAX)
            diag_fail(arena->diag, NO_LOCATION,
                      "the inputs and libraries must be smaller than 2 GiB together");
    }
}

IrModule *link_sources(Arena *arena, Sources *sources, IrTeam *team) {
    if (sources->count == 1 && !sources->pinned && !is_bitcode(sources->items->bytes)) {
        IrModule *module = ir_create_module(arena);
        read_text_into(module, sources->items->bytes, team);
        return module;
    }
    Linker linker = {arena, sources, team,
                     .first_entries = NEW_ARRAY(arena, uint32_t, sources->count),
                     .definitions = names_create(arena, 0)};
    ir_types_init(&linker.types, arena);
    lay_out_locations(arena, sources);
    for (uint32_t i = 0; i < sources->count; i++)
        open_source(&linker, i);
    add_entries(&linker);
    if (sources->pinned)
        pin_symbols(&linker);
    find_needs(&linker);
    return gather(&linker);
}

const Source *source_at(const Sources *sources, Location *location) {
    if (sources->reading)
        return sources->reading;
    const Source *source = sources->items;
    for (uint32_t i = 1; i < sources->count; i++)
        if (sources->items[i].base && *location > sources->items[i].base)
            source = &sources->items[i];
    *location -= source->base;
    return source;
}
