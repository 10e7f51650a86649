#include "read/link/library.h"

#include "base/bits.h"
#include "read/text/names.h"

static uint32_t *find_slot(const IrModule *library, Exports exports, String name) {
    for (uint32_t at = (uint32_t)(names_hash(name) * 0x9e3779b97f4a7c15 >> 32);; at++) {
        uint32_t *slot = &exports.slots[at & exports.mask];
        if (!*slot || string_equal(library->symbols.items[*slot - 1].name, name))
            return slot;
    }
}

Exports find_exports(const IrModule *library) {
    uint32_t size = UINT32_C(2) << bit_length(library->symbols.count);
    Exports exports = {NEW_ARRAY(library->arena, uint32_t, size), size - 1};
    for (uint32_t i = 0; i < library->symbols.count; i++) {
        const IrSymbol *symbol = &library->symbols.items[i];
        if (!exports.constructors && (string_is(symbol->name, "llvm.global_ctors") ||
                                      string_is(symbol->name, "llvm.global_dtors")))
            exports.constructors = i + 1;
        if (!symbol->is_defined || symbol->linkage >= LINKAGE_APPENDING)
            continue;
        uint32_t *slot = find_slot(library, exports, symbol->name);
        if (*slot)
            diag_fail(library->arena->diag, symbol->location, "'@%.*s' is defined twice",
                      STRING_ARGS(symbol->name));
        *slot = i + 1;
    }
    return exports;
}

uint32_t export_named(const IrModule *library, Exports exports, String name) {
    return *find_slot(library, exports, name);
}

OpenLibrary *library_open(Arena *arena, String bitcode) {
    OpenLibrary *library = NEW(arena, OpenLibrary);
    library->bytes = (String){arena_copy(arena, bitcode.data, bitcode.length), bitcode.length};
    library->module.arena = arena;
    ir_types_init(&library->module.types, arena);
    library->bitcode = bitcode_open(&library->module, library->bytes);
    library->exports = find_exports(&library->module);
    return library;
}
