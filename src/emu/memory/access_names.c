// Several hundred memory instructions are a few dozen operations in five address spaces, and their
// names say which. A name with any part that is not listed here is refused.
#include "emu/memory/access.h"

static bool take_size(const char **name, Access *access) {
    // A name comes before any other that it begins with.
    static const struct {
        const char *name;
        uint8_t bytes;
        bool is_signed;
    } sizes[] = {{"DWORDX16", 64}, {"DWORDX8", 32}, {"DWORDX4", 16}, {"DWORDX3", 12},
                 {"DWORDX2", 8},   {"DWORD", 4},    {"UBYTE", 1},    {"SBYTE", 1, true},
                 {"BYTE", 1},      {"USHORT", 2},   {"SHORT", 2},    {"SSHORT", 2, true},
                 {"B128", 16},     {"B96", 12},     {"B64", 8},      {"B32", 4},
                 {"B16", 2},       {"U16", 2},      {"B8", 1},       {"I16", 2, true},
                 {"U8", 1},        {"I8", 1, true}};
    for (unsigned i = 0; i < COUNT_OF(sizes); i++) {
        if (take_prefix(name, sizes[i].name)) {
            access->bytes = sizes[i].bytes;
            access->is_signed = sizes[i].is_signed;
            return true;
        }
    }
    return false;
}

static bool classify_transfer(const char *name, Access *access) {
    if (take_prefix(&name, "FORMAT_")) {
        access->has_halves = take_prefix(&name, "D16_");
        access->channels = (uint8_t)strlen(name);
        return true;
    }
    access->into_lds = take_prefix(&name, "LDS_") || take_prefix(&name, "ASYNC_TO_LDS_");
    take_prefix(&name, "ASYNC_FROM_LDS_");
    take_prefix(&name, "MONITOR_"); // which only lets a write end s_monitor_sleep early
    access->adds_lane = take_prefix(&name, "ADDTID_");
    if (!take_size(&name, access))
        return false;
    access->adds_lane |= take_prefix(&name, "_ADDTID");
    access->half = take_prefix(&name, "_D16_HI") ? HALF_HIGH
                   : take_prefix(&name, "_D16")  ? HALF_LOW
                                                 : HALF_NONE;
    return !*name;
}

typedef struct AtomicName {
    const char *name;
    uint8_t operation;
} AtomicName;

static bool classify_memory_atomic(const char *name, Access *access) {
    static const AtomicName atomics[] = {{"SWAP", ATOMIC_SWAP},
                                         {"CMPSWAP", ATOMIC_COMPARE_SWAP},
                                         {"ADD_F", ATOMIC_FLOAT_ADD},
                                         {"ADD", ATOMIC_ADD},
                                         {"SUB", ATOMIC_SUBTRACT},
                                         {"CSUB_U", ATOMIC_SUBTRACT_CLAMPED},
                                         {"CSUB", ATOMIC_SUBTRACT_CLAMPED},
                                         {"COND_SUB_U", ATOMIC_SUBTRACT_IF_ENOUGH},
                                         {"SMIN", ATOMIC_SIGNED_MIN},
                                         {"SMAX", ATOMIC_SIGNED_MAX},
                                         {"UMIN", ATOMIC_UNSIGNED_MIN},
                                         {"UMAX", ATOMIC_UNSIGNED_MAX},
                                         {"AND", ATOMIC_AND},
                                         {"OR", ATOMIC_OR},
                                         {"XOR", ATOMIC_XOR},
                                         {"INC", ATOMIC_INCREMENT},
                                         {"DEC", ATOMIC_DECREMENT},
                                         {"FCMPSWAP", ATOMIC_FLOAT_COMPARE_SWAP},
                                         {"FMIN", ATOMIC_FLOAT_MIN},
                                         {"FMAX", ATOMIC_FLOAT_MAX},
                                         {"MIN_F", ATOMIC_FLOAT_MIN},
                                         {"MAX_F", ATOMIC_FLOAT_MAX},
                                         {"PK_ADD_F16", ATOMIC_ADD_HALVES},
                                         {"PK_ADD_BF16", ATOMIC_ADD_BRAINS}};
    for (unsigned i = 0; i < COUNT_OF(atomics); i++) {
        if (take_prefix(&name, atomics[i].name)) {
            access->atomic = atomics[i].operation;
            access->bytes = take_prefix(&name, "_X2") || take_prefix(&name, "64") ? 8 : 4;
            take_prefix(&name, "32");
            return !*name;
        }
    }
    return false;
}

// Such as ADD_RTN_U32: the operation, then a letter for the type, then its bits.
static bool classify_lds_atomic(const char *name, Access *access) {
    static const AtomicName atomics[] = {{"ADD U", ATOMIC_ADD},
                                         {"SUB U", ATOMIC_SUBTRACT},
                                         {"RSUB U", ATOMIC_SUBTRACT_REVERSED},
                                         {"SUB_CLAMP U", ATOMIC_SUBTRACT_CLAMPED},
                                         {"COND_SUB U", ATOMIC_SUBTRACT_IF_ENOUGH},
                                         {"INC U", ATOMIC_INCREMENT},
                                         {"DEC U", ATOMIC_DECREMENT},
                                         {"MIN I", ATOMIC_SIGNED_MIN},
                                         {"MAX I", ATOMIC_SIGNED_MAX},
                                         {"MIN U", ATOMIC_UNSIGNED_MIN},
                                         {"MAX U", ATOMIC_UNSIGNED_MAX},
                                         {"AND B", ATOMIC_AND},
                                         {"OR B", ATOMIC_OR},
                                         {"XOR B", ATOMIC_XOR},
                                         {"MSKOR B", ATOMIC_MASK_OR},
                                         {"WRAP B", ATOMIC_WRAP},
                                         {"WRXCHG B", ATOMIC_SWAP},
                                         {"WRXCHG2 B", ATOMIC_SWAP},
                                         {"WRXCHG2ST64 B", ATOMIC_SWAP},
                                         {"CMPST B", ATOMIC_COMPARE_SWAP},
                                         {"CMPSTORE B", ATOMIC_COMPARE_SWAP},
                                         {"CMPST F", ATOMIC_FLOAT_COMPARE_SWAP},
                                         {"CMPSTORE F", ATOMIC_FLOAT_COMPARE_SWAP},
                                         {"ADD F", ATOMIC_FLOAT_ADD},
                                         {"MIN F", ATOMIC_FLOAT_MIN},
                                         {"MAX F", ATOMIC_FLOAT_MAX},
                                         {"PK_ADD F", ATOMIC_ADD_HALVES},
                                         {"PK_ADD BF", ATOMIC_ADD_BRAINS},
                                         {"ATOMIC_BARRIER_ARRIVE B", ATOMIC_BARRIER_ARRIVE}};
    for (unsigned i = 0; i < COUNT_OF(atomics); i++) {
        const char *type = strchr(atomics[i].name, ' ');
        size_t length = (size_t)(type - atomics[i].name);
        if (strncmp(name, atomics[i].name, length) != 0)
            continue;
        const char *rest = name + length;
        take_prefix(&rest, "_RTN");
        if (!take_prefix(&rest, "_") || !take_prefix(&rest, type + 1))
            continue;
        access->atomic = atomics[i].operation;
        access->bytes = strcmp(rest, "64") == 0 ? 8 : 4;
        access->compares_first = take_prefix(&name, "CMPST_");
        return true;
    }
    return false;
}

static bool classify_lds(IsaOpcode opcode, const char *name, Access *access) {
    unsigned elements = !(isa_table[opcode].traits & TRAIT_DS_PAIR) ? 0
                        : strstr(name, "2ST64")                     ? 64
                                                                    : 1;
    access->kind = take_prefix(&name, "READ")    ? ACCESS_LOAD
                   : take_prefix(&name, "WRITE") ? ACCESS_STORE
                                                 : ACCESS_ATOMIC;
    bool known = access->kind == ACCESS_ATOMIC
                     ? classify_lds_atomic(name, access)
                     : (take_prefix(&name, "_") || take_prefix(&name, "2_") ||
                        take_prefix(&name, "2ST64_")) &&
                           classify_transfer(name, access);
    access->pair_stride = (uint16_t)(elements * access->bytes);
    return known;
}

bool emu_classify_access(IsaOpcode opcode, Access *access) {
    const char *name = isa_name(opcode);
    if (take_prefix(&name, "DS_"))
        return classify_lds(opcode, name, access);
    take_prefix(&name, "S_");
    name += isa_is_typed_buffer_access(opcode);
    if (!take_prefix(&name, "BUFFER_") && !take_prefix(&name, "GLOBAL_") &&
        !take_prefix(&name, "SCRATCH_") && !take_prefix(&name, "CLUSTER_"))
        take_prefix(&name, "FLAT_");
    access->kind = take_prefix(&name, "LOAD_")     ? ACCESS_LOAD
                   : take_prefix(&name, "STORE_")  ? ACCESS_STORE
                   : take_prefix(&name, "ATOMIC_") ? ACCESS_ATOMIC
                                                   : ACCESS_OTHER;
    if (access->kind == ACCESS_ATOMIC)
        return classify_memory_atomic(name, access);
    return access->kind != ACCESS_OTHER && classify_transfer(name, access);
}
