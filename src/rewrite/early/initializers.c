// Reads constant variables as the program is compiled. A vector's load stays until its lanes are
// extracted, so that a table's copy on the stack can still be known for a copy.
#include "rewrite/early/folder.h"

// Another object may bring a different definition of a weak one.
IrValue fold_initializer(Folder *folder, const IrPlace *place, IrType type) {
    const IrFunction *function = folder->function;
    const IrInst *base = folded(folder, place->base);
    base = base->op == IR_ADDRSPACECAST ? folded(folder, base->args[0]) : base;
    const IrTypeInfo *info = ir_type(function, type);
    if (base->op != IR_GLOBAL || info->kind > KIND_FLOAT || info->bits > 64)
        return 0;
    const IrSymbol *symbol = &function->module->symbols.items[base->aux];
    if (symbol->kind != SYMBOL_VARIABLE || !ir_is_final(symbol) || symbol->space == SPACE_LDS)
        return 0;
    const IrVariable *variable = symbol->variable;
    uint64_t size = ir_type(function, variable->type)->size, bits = 0;
    if (!variable->is_constant || variable->externally_initialized || variable->relocations.count ||
        place->offset > size || place->size > size - place->offset)
        return 0;
    for (uint32_t i = place->size; variable->bytes && i-- > 0;)
        bits = bits << 8 | variable->bytes[place->offset + i];
    return fold_const(folder, type, bits);
}

IrValue fold_loaded_lane(Folder *folder, const IrInst *load, uint64_t lane, IrType type) {
    IrPlace place = ir_place_of(folder->function, load);
    unsigned bits = ir_type(folder->function, type)->bits;
    if (!place.base || bits % 8)
        return 0;
    place.size = bits / 8;
    place.offset += lane * place.size;
    return fold_initializer(folder, &place, type);
}
