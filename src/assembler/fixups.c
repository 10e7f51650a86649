// Gives expressions their bytes, or makes relocations of them, once every label has its place.
#include "assembler/state.h"
#include "base/bits.h"

#include <elf.h>

const NamedValue asm_relocation_suffixes[] = {{"rel32@lo", RELOCATE_REL32_LO},
                                              {"rel32@hi", RELOCATE_REL32_HI},
                                              {"gotpcrel32@lo", RELOCATE_GOTPCREL32_LO},
                                              {"gotpcrel32@hi", RELOCATE_GOTPCREL32_HI},
                                              {"gotpcrel", RELOCATE_GOTPCREL},
                                              {"abs32@lo", RELOCATE_ABS32_LO},
                                              {"abs32@hi", RELOCATE_ABS32_HI},
                                              {"abs64", RELOCATE_ABS64},
                                              {"rel64", RELOCATE_REL64},
                                              {""}};

void asm_add_fixup(Assembly *assembly, Fixup fixup) {
    const ObjectSymbol *section = asm_object_symbol(assembly, assembly->section);
    if (section->elf.type == SHT_NOBITS)
        ASM_FAIL(assembly, "'%.*s' can hold only zeros", STRING_ARGS(section->name));
    PUSH(assembly->arena, assembly->fixups, fixup);
}

uint32_t asm_next_growth(Assembly *assembly, uint32_t *bytes) {
    if (assembly->growth_count == assembly->growths->count)
        PUSH(assembly->arena, *assembly->growths, 0);
    *bytes = assembly->growths->items[assembly->growth_count];
    return assembly->growth_count++;
}

static void grow(Assembly *assembly, const Fixup *fixup, uint32_t bytes) {
    assembly->growths->items[fixup->growth] = bytes;
    assembly->has_grown = true;
}

// A local symbol is named by its section, unless it needs an entry in the GOT or the linker may
// merge what it points at.
void asm_relocate(Assembly *assembly, uint32_t section, uint64_t offset, IsaValue value,
                  ObjectRelocationType type) {
    const AsmSymbol *known = &assembly->symbols.items[value.symbol];
    uint64_t own = known->definitions.count ? LAST(known->definitions).value.number : 0;
    bool is_merged = asm_object_symbol(assembly, value.section)->elf.flags & SHF_MERGE;
    bool keeps_symbol = !object_is_local(asm_object_symbol(assembly, value.symbol)) ||
                        (type >= RELOCATE_GOTPCREL && type <= RELOCATE_GOTPCREL32_HI) ||
                        (is_merged && value.number != own);
    uint32_t symbol = keeps_symbol ? value.symbol : value.section;
    assembly->symbols.items[symbol].is_used = true;
    ObjectSymbol *holder = asm_object_symbol(assembly, section);
    PUSH(assembly->arena, holder->relocations,
         (ObjectRelocation){offset, (int64_t)(value.number - (keeps_symbol ? own : 0)), symbol,
                            type});
}

// Whether the distance to it can't change in linking.
static bool is_near(const Assembly *assembly, IsaValue value) {
    return value.section == assembly->place.section && !value.subtracted && !value.relocation &&
           object_is_local(asm_object_symbol(assembly, value.symbol));
}

static void fix_branch(Assembly *assembly, const Fixup *fixup, IsaValue value, char *bytes) {
    enum { FAULTY_DISTANCE = 0x3f };
    if (value.subtracted || value.relocation)
        ASM_FAIL(assembly, "expected a label");
    const ObjectSymbol *holder = asm_object_symbol(assembly, value.section);
    if (value.section && holder->kind != OBJECT_SECTION)
        ASM_FAIL(assembly, "the label '%.*s' is not defined", STRING_ARGS(holder->name));
    if (value.section && !is_near(assembly, value)) {
        asm_relocate(assembly, assembly->place.section, fixup->offset, value, RELOCATE_REL16);
        memset(bytes, 0xff, 2); // a branch to itself, until it is linked
        return;
    }
    int64_t distance = (int64_t)value.number;
    if (value.section) {
        distance = (int64_t)(value.number - fixup->offset - 4);
        if (distance % 4)
            ASM_FAIL(assembly, "the label is not aligned as an instruction is");
        distance /= 4;
    }
    if (distance < INT16_MIN || distance > INT16_MAX)
        ASM_FAIL(assembly, "the label is too far away for a branch");
    if (distance == FAULTY_DISTANCE && target_has(&assembly->target, FEATURE_BRANCH_DISTANCE_BUG) &&
        !assembly->growths->items[fixup->growth])
        grow(assembly, fixup, 4);
    memcpy(bytes, &distance, 2);
}

static void fix_leb128(Assembly *assembly, const Fixup *fixup, IsaValue value, char *bytes) {
    if (!isa_value_is_number(value))
        ASM_FAIL(assembly, "a LEB128 must be a number, or a distance within a section");
    uint8_t encoded[LONGEST_LEB128];
    unsigned size =
        object_encode_leb128(encoded, value.number, fixup->kind == FIXUP_SLEB, fixup->size);
    if (size > fixup->size)
        grow(assembly, fixup, size - 1);
    else
        memcpy(bytes, encoded, size);
}

// With no suffix, a name in an instruction is a distance from the literal, and in data an address.
static void fix_address(Assembly *assembly, const Fixup *fixup, IsaValue value) {
    bool is_wide = fixup->size == 8, is_relative = fixup->kind == FIXUP_LITERAL;
    if (!value.section ||
        (value.subtracted && (value.subtracted != assembly->place.section || value.relocation)))
        ASM_FAIL(assembly, "no relocation can express this value");
    if (value.subtracted) {
        value.number += fixup->offset;
        is_relative = true;
    }
    ObjectRelocationType type = is_relative ? (is_wide ? RELOCATE_REL64 : RELOCATE_REL32)
                                            : (is_wide ? RELOCATE_ABS64 : RELOCATE_ABS32);
    type = value.relocation ? value.relocation : type;
    if (object_relocation_size(type) > fixup->size)
        ASM_FAIL(assembly, "the address doesn't fit in %u bytes", fixup->size);
    asm_relocate(assembly, assembly->place.section, fixup->offset, value, type);
}

static void fix_number(Assembly *assembly, const Fixup *fixup, IsaValue value, char *bytes) {
    if (fixup->kind == FIXUP_LITERAL && is_near(assembly, value))
        value = (IsaValue){value.number - fixup->offset};
    if (!value.section &&
        (value.relocation == RELOCATE_ABS32_LO || value.relocation == RELOCATE_ABS32_HI) &&
        !value.subtracted)
        value =
            (IsaValue){(uint32_t)(value.number >> (value.relocation == RELOCATE_ABS32_HI) * 32)};
    if (!isa_value_is_number(value)) {
        fix_address(assembly, fixup, value);
        return;
    }
    unsigned width = 8U * fixup->size;
    if (value.number > low_mask(width) && (int64_t)value.number != sign_extend(value.number, width))
        ASM_FAIL(assembly, "the number is out of range");
    memcpy(bytes, &value.number, fixup->size);
}

void asm_apply_fixups(Assembly *assembly) {
    FOR_EACH (const Fixup, fixup, assembly->fixups) {
        assembly->place = fixup->expression.place;
        IsaValue value = asm_evaluate(assembly, &fixup->expression);
        char *bytes = assembly->symbols.items[assembly->place.section].bytes.items + fixup->offset;
        if (fixup->kind == FIXUP_BRANCH)
            fix_branch(assembly, fixup, value, bytes);
        else if (fixup->kind == FIXUP_ULEB || fixup->kind == FIXUP_SLEB)
            fix_leb128(assembly, fixup, value, bytes);
        else
            fix_number(assembly, fixup, value, bytes);
    }
}
