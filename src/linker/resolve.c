// Finds the definition that each name means, by ld.lld's rules. Files are visited in order. A
// member of an archive is linked as soon as it is the first to offer a name that a linked file
// needs, whichever of the two came first.
#include "linker/linker.h"

#include <elf.h>

// A definition gives way to a stronger one. The code of a weak definition in IR is stronger than an
// object's, if the IR came before that object.
enum { UNDEFINED, WEAK, EARLIER_WEAK, COMMON, STRONG };

typedef struct Visit {
    uint32_t file, next_symbol;
} Visit;

typedef struct Resolver {
    Resolution result;
    const Resolution *earlier;
    StringMap groups; // the file that keeps each, plus one
    bool *is_linked;
    VECTOR(Visit) visits; // the files whose uses are being followed
} Resolver;

const LinkName *resolved_name(const Resolution *resolution, String name) {
    uint32_t number = string_map_get(&resolution->numbers, name);
    return number ? &resolution->names.items[number - 1] : NULL;
}

static LinkName *name_of(Resolver *resolver, const ObjectSymbol *symbol) {
    Resolution *result = &resolver->result;
    uint32_t *number = string_map_at(&result->numbers, symbol->name);
    if (!*number) {
        PUSH(result->arena, result->names, (LinkName){0});
        *number = result->names.count;
    }
    return &result->names.items[*number - 1];
}

static bool ir_prevailed(const Resolution *earlier, String name) {
    if (object_names_descriptor(name))
        name.length -= sizeof ".kd" - 1;
    const LinkName *found = resolved_name(earlier, name);
    return found && found->strength && earlier->files[found->file].is_ir;
}

static unsigned strength_of(const Resolver *resolver, const LinkFile *file,
                            const ObjectSymbol *symbol) {
    if (symbol->kind == OBJECT_UNDEFINED ||
        (symbol->kind == OBJECT_LABEL &&
         file->object.symbols.items[symbol->aliasee].kind == OBJECT_ABSENT))
        return UNDEFINED;
    if (symbol->elf.special_section == SHN_COMMON)
        return COMMON;
    if (symbol->binding != BINDING_WEAK)
        return STRONG;
    return file->is_compiled && ir_prevailed(resolver->earlier, symbol->name) ? EARLIER_WEAK : WEAK;
}

static void drop_repeated_groups(Resolver *resolver, uint32_t index) {
    ObjectModule *object = &resolver->result.files[index].object;
    FOR_EACH (ObjectSymbol, section, object->symbols) {
        if (!section->elf.group)
            continue;
        uint32_t *keeper =
            string_map_at(&resolver->groups, object->symbols.items[section->elf.group - 1].name);
        if (!*keeper)
            *keeper = index + 1;
        if (*keeper != index + 1)
            section->kind = OBJECT_ABSENT;
    }
}

// llc's kernel is weak, and runs the constructors of all of llc's objects. gfxc's is strong, and
// runs only those of its own module, so the others would be lost.
static bool runs_constructors(String name) {
    return string_is(name, "amdgcn.device.init") || string_is(name, "amdgcn.device.fini");
}

static void mention(Resolver *resolver, uint32_t file, uint32_t index) {
    const LinkFile *files = resolver->result.files;
    const ObjectSymbol *symbol = &files[file].object.symbols.items[index];
    LinkName *name = name_of(resolver, symbol);
    unsigned strength = strength_of(resolver, &files[file], symbol);
    if (strength == STRONG && name->strength == STRONG)
        diag_fail(resolver->result.arena->diag, symbol->location, "'%.*s' is already defined in %s",
                  STRING_ARGS(symbol->name), files[name->file].name);
    if (strength && name->strength && (strength == STRONG || name->strength == STRONG) &&
        runs_constructors(symbol->name))
        diag_fail(resolver->result.arena->diag, symbol->location,
                  "global constructors or destructors can't be linked with those of %s, since gfxc "
                  "compiled only one of the two",
                  files[name->file].name);
    bool is_larger = strength == COMMON && name->strength == COMMON &&
                     symbol->size > files[name->file].object.symbols.items[name->symbol].size;
    if (!name->is_mentioned || strength > name->strength || is_larger) {
        name->file = file;
        name->symbol = index;
        name->strength = (uint8_t)strength;
    }
    name->is_mentioned = true;
    if (name->visibility != OBJECT_HIDDEN && symbol->visibility != OBJECT_DEFAULT)
        name->visibility = symbol->visibility;
}

static void start_visit(Resolver *resolver, uint32_t file) {
    const ObjectModule *object = &resolver->result.files[file].object;
    resolver->is_linked[file] = true;
    PUSH(resolver->result.arena, resolver->result.order, file);
    drop_repeated_groups(resolver, file);
    for (uint32_t i = 0; i < object->symbols.count; i++)
        if (!object_is_local(&object->symbols.items[i]))
            mention(resolver, file, i);
    PUSH(resolver->result.arena, resolver->visits, (Visit){file});
}

// With the members that it needs, depth first.
static void link_file(Resolver *resolver, uint32_t first) {
    start_visit(resolver, first);
    while (resolver->visits.count) {
        Visit *visit = &LAST(resolver->visits);
        const ObjectModule *object = &resolver->result.files[visit->file].object;
        if (visit->next_symbol == object->symbols.count) {
            resolver->visits.count--;
            continue;
        }
        const ObjectSymbol *symbol = &object->symbols.items[visit->next_symbol++];
        if (symbol->kind != OBJECT_UNDEFINED || symbol->binding != BINDING_GLOBAL)
            continue;
        LinkName *name = name_of(resolver, symbol);
        name->is_needed = true;
        if (!name->strength && name->lazy_file && !resolver->is_linked[name->lazy_file - 1])
            start_visit(resolver, name->lazy_file - 1);
    }
}

static void offer_member(Resolver *resolver, uint32_t file) {
    FOR_EACH (const ObjectSymbol, symbol, resolver->result.files[file].object.symbols) {
        if (object_is_local(symbol) || symbol->kind == OBJECT_UNDEFINED)
            continue;
        LinkName *name = name_of(resolver, symbol);
        if (name->is_needed && !name->strength) {
            link_file(resolver, file);
            return;
        }
        if (!name->lazy_file)
            name->lazy_file = file + 1;
    }
}

Resolution resolve_files(Arena *arena, LinkFile *files, uint32_t count, const Resolution *earlier) {
    Resolver resolver = {
        {arena, files, .numbers = {arena}}, earlier, {arena}, NEW_ARRAY(arena, bool, count)};
    for (uint32_t i = 0; i < count; i++) {
        if (files[i].is_lazy)
            offer_member(&resolver, i);
        else
            link_file(&resolver, i);
    }
    return resolver.result;
}
