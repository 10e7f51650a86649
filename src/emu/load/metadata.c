// Reads what a launch needs from a code object's MessagePack metadata: each kernel's arguments and
// its limits on the workgroup.
#include "emu/load/code_object.h"

typedef enum ItemKind { ITEM_NUMBER, ITEM_STRING, ITEM_ARRAY, ITEM_MAP, ITEM_OTHER } ItemKind;

// The head of a value. The elements of an array or a map follow it.
typedef struct Item {
    ItemKind kind;
    uint64_t number; // or the count of elements or pairs
    String string;
} Item;

typedef struct Unpacker {
    Arena *arena;
    const uint8_t *next, *end;
} Unpacker;

static _Noreturn void malformed(const Unpacker *unpacker) {
    diag_fail(unpacker->arena->diag, NO_LOCATION, "the code object's metadata is malformed");
}

static const uint8_t *take_bytes(Unpacker *unpacker, uint64_t size) {
    if (size > (uint64_t)(unpacker->end - unpacker->next))
        malformed(unpacker);
    unpacker->next += size;
    return unpacker->next - size;
}

static uint64_t take_big_endian(Unpacker *unpacker, unsigned size) {
    const uint8_t *bytes = take_bytes(unpacker, size);
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

static Item string_item(Unpacker *unpacker, uint64_t length) {
    return (Item){ITEM_STRING, 0, {(const char *)take_bytes(unpacker, length), (uint32_t)length}};
}

static Item take_item(Unpacker *unpacker) {
    unsigned tag = *take_bytes(unpacker, 1);
    if (tag < 0x80)
        return (Item){ITEM_NUMBER, tag};
    if (tag < 0xa0)
        return (Item){tag < 0x90 ? ITEM_MAP : ITEM_ARRAY, tag & 15};
    if (tag < 0xc0)
        return string_item(unpacker, tag & 31);
    if (tag <= 0xc3 || tag >= 0xe0) // nil, booleans, small negative numbers
        return (Item){ITEM_OTHER};
    if (tag <= 0xc6) // binary
        return string_item(unpacker, take_big_endian(unpacker, 1u << (tag - 0xc4)));
    if (tag == 0xca || tag == 0xcb) // floats
        return (Item){ITEM_OTHER, take_big_endian(unpacker, tag == 0xca ? 4 : 8)};
    if (tag >= 0xcc && tag <= 0xd3)
        return (Item){ITEM_NUMBER, take_big_endian(unpacker, 1u << (tag & 3))};
    if (tag >= 0xd9 && tag <= 0xdb)
        return string_item(unpacker, take_big_endian(unpacker, 1u << (tag - 0xd9)));
    if (tag >= 0xdc)
        return (Item){tag < 0xde ? ITEM_ARRAY : ITEM_MAP,
                      take_big_endian(unpacker, 2u << (tag & 1))};
    malformed(unpacker);
}

static Item take(Unpacker *unpacker, ItemKind kind) {
    Item item = take_item(unpacker);
    if (item.kind != kind || item.number > UINT32_MAX)
        malformed(unpacker);
    return item;
}

static uint32_t take_number(Unpacker *unpacker) {
    return (uint32_t)take(unpacker, ITEM_NUMBER).number;
}

static void take_sizes(Unpacker *unpacker, uint32_t sizes[3]) {
    if (take(unpacker, ITEM_ARRAY).number != 3)
        malformed(unpacker);
    for (unsigned i = 0; i < 3; i++)
        sizes[i] = take_number(unpacker);
}

static void skip_value(Unpacker *unpacker) {
    for (uint64_t left = 1; left; left--) {
        Item item = take_item(unpacker);
        left += item.kind == ITEM_ARRAY ? item.number : item.kind == ITEM_MAP ? 2 * item.number : 0;
    }
}

static KernelParameter take_parameter(Unpacker *unpacker) {
    KernelParameter parameter = {0};
    for (uint64_t pairs = take(unpacker, ITEM_MAP).number; pairs; pairs--) {
        String key = take(unpacker, ITEM_STRING).string;
        if (string_is(key, ".offset")) {
            parameter.offset = take_number(unpacker);
        } else if (string_is(key, ".size")) {
            parameter.size = take_number(unpacker);
        } else if (string_is(key, ".pointee_align")) {
            parameter.pointee_align = take_number(unpacker);
        } else if (string_is(key, ".value_kind")) {
            String kind = take(unpacker, ITEM_STRING).string;
            parameter.kind =
                (String){arena_copy(unpacker->arena, kind.data, kind.length), kind.length};
        } else {
            skip_value(unpacker);
        }
    }
    return parameter;
}

static LoadedKernel *kernel_with_symbol(const Unpacker *unpacker, LoadedCode *code, String symbol) {
    if (symbol.length >= strlen(".kd")) {
        String name = {symbol.data, symbol.length - (uint32_t)strlen(".kd")};
        FOR_EACH (LoadedKernel, kernel, code->kernels)
            if (string_is(name, kernel->name))
                return kernel;
    }
    diag_fail(unpacker->arena->diag, NO_LOCATION,
              "the metadata names the descriptor '%.*s', which is no dynamic symbol",
              STRING_ARGS(symbol));
}

static void take_kernel(Unpacker *unpacker, LoadedCode *code) {
    LoadedKernel facts = {.has_metadata = true};
    String symbol = {0};
    for (uint64_t pairs = take(unpacker, ITEM_MAP).number; pairs; pairs--) {
        String key = take(unpacker, ITEM_STRING).string;
        if (string_is(key, ".symbol")) {
            symbol = take(unpacker, ITEM_STRING).string;
        } else if (string_is(key, ".vgpr_count")) {
            facts.vgprs = take_number(unpacker);
        } else if (string_is(key, ".private_segment_fixed_size")) {
            facts.scratch_size = take_number(unpacker);
        } else if (string_is(key, ".max_flat_workgroup_size")) {
            facts.max_workgroup_size = take_number(unpacker);
        } else if (string_is(key, ".reqd_workgroup_size")) {
            take_sizes(unpacker, facts.required_block);
        } else if (string_is(key, ".cluster_dims")) {
            take_sizes(unpacker, facts.required_cluster);
        } else if (string_is(key, ".args")) {
            for (uint64_t count = take(unpacker, ITEM_ARRAY).number; count; count--)
                PUSH(unpacker->arena, facts.parameters, take_parameter(unpacker));
        } else {
            skip_value(unpacker);
        }
    }
    LoadedKernel *kernel = kernel_with_symbol(unpacker, code, symbol);
    facts.name = kernel->name;
    facts.descriptor = kernel->descriptor;
    *kernel = facts;
}

static void take_printf_format(Unpacker *unpacker, LoadedCode *code) {
    String format = take(unpacker, ITEM_STRING).string;
    format.data = arena_copy(unpacker->arena, format.data, format.length);
    PUSH(unpacker->arena, code->printf_formats, format);
}

void emu_read_metadata(Arena *arena, LoadedCode *code, const uint8_t *note, size_t size) {
    Unpacker unpacker = {arena, note, note + size};
    for (uint64_t pairs = take(&unpacker, ITEM_MAP).number; pairs; pairs--) {
        String key = take(&unpacker, ITEM_STRING).string;
        bool are_formats = string_is(key, "amdhsa.printf");
        if (!are_formats && !string_is(key, "amdhsa.kernels")) {
            skip_value(&unpacker);
            continue;
        }
        for (uint64_t count = take(&unpacker, ITEM_ARRAY).number; count; count--)
            (are_formats ? take_printf_format : take_kernel)(&unpacker, code);
    }
}
