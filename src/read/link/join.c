// What several inputs each have, and the linked module has once: flags, formats and lists.
#include "read/link/link.h"

static void join_flag(Diag *diag, const char *name, uint8_t *whole, uint8_t own) {
    if (*whole && own && *whole != own)
        diag_fail(diag, NO_LOCATION, "the module's %s setting differs from another input's", name);
    *whole = *whole ? *whole : own;
}

// OpenCL's formats are numbered within their module, and the numbers are in its code. HIP's have
// the number 0, and a hash.
static bool has_numbered_formats(const IrModule *module) {
    FOR_EACH (const String, format, module->printf_formats)
        if (!string_starts_with(*format, "0:"))
            return true;
    return false;
}

static void join_header(IrModule *module, const Source *input) {
    const IrModule *own = input->module;
    Diag *diag = module->arena->diag;
    if (own->triple.length && !string_starts_with(own->triple, "amdgcn") &&
        !string_starts_with(own->triple, "amdgpu"))
        diag_fail(diag, own->triple_location, "the input is for '%.*s', and not for amdgcn",
                  STRING_ARGS(own->triple));
    if (!module->triple.length && own->triple.length) {
        module->triple = own->triple;
        module->triple_location = input->base + own->triple_location;
    }
    unsigned version = module->code_object_version;
    if (version && own->code_object_version && version != own->code_object_version)
        diag_fail(diag, NO_LOCATION,
                  "the module is for code object version %u, and another input for version %u",
                  own->code_object_version, version);
    module->code_object_version = version ? version : own->code_object_version;
    join_flag(diag, "xnack", &module->xnack, own->xnack);
    join_flag(diag, "sramecc", &module->sramecc, own->sramecc);
    if (!module->opencl_version[0])
        memcpy(module->opencl_version, own->opencl_version, sizeof own->opencl_version);
    if (has_numbered_formats(own) && has_numbered_formats(module))
        diag_fail(diag, NO_LOCATION, "only one input may have numbered !llvm.printf.fmts");
    FOR_EACH (const String, format, own->printf_formats)
        PUSH(module->arena, module->printf_formats, *format);
    ir_add_module_assembly(module, buffer_contents(&own->assembly),
                           input->base + own->assembly_location);
}

// A list with appending linkage, as it grows.
typedef struct List {
    IrSymbol *first;
    Buffer bytes;
} List;

static void add_bytes(Buffer *bytes, const IrModule *module, const IrSymbol *part) {
    uint64_t size = module->types.infos.items[part->variable->type].size;
    if (size > INT32_MAX - bytes->count)
        diag_fail(module->arena->diag, part->location, "'@%.*s' is too long",
                  STRING_ARGS(part->name));
    RESERVE(module->arena, *bytes, size + 1);
    if (part->variable->bytes)
        memcpy(bytes->items + bytes->count, part->variable->bytes, size);
    else
        memset(bytes->items + bytes->count, 0, size);
    bytes->count += (uint32_t)size;
}

// The part stays behind as a private variable that nothing uses.
static void append(IrModule *module, List *list, IrSymbol *part) {
    IrVariable *whole = list->first->variable;
    IrTypeInfo type = module->types.infos.items[whole->type],
               own = module->types.infos.items[part->variable->type];
    if (type.kind != KIND_ARRAY || own.kind != KIND_ARRAY || type.element != own.element)
        diag_fail(module->arena->diag, part->location, "'@%.*s' has another type in another input",
                  STRING_ARGS(part->name));
    if (!list->bytes.items)
        add_bytes(&list->bytes, module, list->first);
    FOR_EACH (const IrRelocation, place, part->variable->relocations) {
        PUSH(module->arena, whole->relocations, *place);
        LAST(whole->relocations).offset += list->bytes.count;
    }
    add_bytes(&list->bytes, module, part);
    whole->bytes = (const uint8_t *)list->bytes.items;
    whole->type = ir_array_type(&module->types, type.element, type.count + own.count);
    part->linkage = LINKAGE_PRIVATE;
    part->variable->relocations.count = 0;
}

static void join_lists(IrModule *module) {
    StringMap numbers = {module->arena};
    VECTOR(List) lists = {0};
    FOR_EACH (IrSymbol, symbol, module->symbols) {
        if (symbol->linkage != LINKAGE_APPENDING || symbol->kind != SYMBOL_VARIABLE)
            continue;
        uint32_t *number = string_map_at(&numbers, symbol->name);
        if (*number) {
            append(module, &lists.items[*number - 1], symbol);
        } else {
            PUSH(module->arena, lists, (List){symbol, {.arena = module->arena}});
            *number = lists.count;
        }
    }
}

void join_inputs(IrModule *module, Sources *sources) {
    for (uint32_t i = 1; i < sources->input_count; i++) {
        sources->reading = &sources->items[i];
        join_header(module, sources->reading);
    }
    sources->reading = NULL;
    join_lists(module);
}
