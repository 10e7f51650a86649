// Reads a kernel descriptor, and refuses one that hardware would not start as its compiler meant.
#include "emu/machine.h"

typedef struct DescriptorBytes {
    uint32_t lds_size, scratch_size, kernarg_size, reserved0;
    int64_t entry;
    uint32_t reserved1[5];
    uint32_t resources3, resources1, resources2;
    uint16_t properties, preload;
    uint32_t reserved2;
} DescriptorBytes;
_Static_assert(sizeof(DescriptorBytes) == 64, "the layout is the ABI's");

enum {
    ENTRY_ALIGNMENT = 256,
    PRELOAD_HEADER_SIZE = 256, // code for firmware that cannot preload, which other firmware skips
    MAX_USER_SGPRS = 16,
    PROPERTY_WAVE32 = 1 << 10,
    PROPERTY_DYNAMIC_STACK = 1 << 11
};

#define REFUSE(machine, format, ...)                                                               \
    diag_fail((machine)->arena->diag, NO_LOCATION, "the descriptor of %s " format,                 \
              (machine)->kernel->name, __VA_ARGS__)

static unsigned field(uint32_t word, unsigned first, unsigned width) {
    return word >> first & (unsigned)low_mask(width);
}

// flat_scratch, xnack_mask and vcc end a gfx9 wave's allocation, from the first that it has.
static unsigned reserved_sgprs(const Target *target, bool has_flat_scratch) {
    if (target_has(target, FEATURE_ARCHITECTED_SCRATCH) || has_flat_scratch)
        return 6;
    return target_has(target, FEATURE_XNACK) ? 4 : 0;
}

static void read_register_counts(Machine *machine, const DescriptorBytes *bytes) {
    const Target *target = &machine->target;
    KernelSetup *setup = &machine->setup;
    bool unified = target_has(target, FEATURE_UNIFIED_AGPRS);
    unsigned granule = target->generation == GEN_GFX1250    ? 16
                       : unified || target->wave_size == 32 ? 8
                                                            : 4;
    unsigned total = (field(bytes->resources1, 0, 6) + 1) * granule;
    unsigned vgprs = unified ? (field(bytes->resources3, 0, 6) + 1) * 4 : total;
    unsigned most = target->generation == GEN_GFX1250 ? 1024 : 256;
    if (vgprs > total || vgprs > most)
        REFUSE(machine, "asks for %u VGPRs, of at most %u", vgprs, MIN(total, most));
    setup->vgprs = (uint16_t)vgprs;
    setup->agprs =
        (uint16_t)(!unified && target_has(target, FEATURE_AGPRS) ? total : total - vgprs);
    setup->sgprs = setup->sgprs_below_flat_scratch = target->processor->sgprs;
    if (target->generation >= GEN_GFX10)
        return;
    unsigned sgprs = (field(bytes->resources1, 6, 4) + 1) * 8;
    setup->allocated_sgprs = (uint16_t)sgprs;
    setup->sgprs_below_flat_scratch = MIN(setup->sgprs, sgprs - reserved_sgprs(target, true));
    setup->sgprs = MIN(setup->sgprs, sgprs - reserved_sgprs(target, false));
}

static void read_inputs(Machine *machine, const DescriptorBytes *bytes) {
    static const uint8_t input_sizes[] = {4, 2, 2, 2, 2, 2, 1};
    KernelSetup *setup = &machine->setup;
    bool has_more = machine->target.generation == GEN_GFX1250;
    unsigned most = has_more ? 2 * MAX_USER_SGPRS : MAX_USER_SGPRS;
    setup->user_inputs = (uint8_t)field(bytes->properties, 0, COUNT_OF(input_sizes));
    setup->user_sgprs = (uint8_t)field(bytes->resources2, 1, has_more ? 6 : 5);
    setup->preload_count = (uint16_t)field(bytes->preload, 0, 7);
    setup->preload_offset = (uint16_t)field(bytes->preload, 7, 9);
    setup->workitem_ids = (uint8_t)(field(bytes->resources2, 11, 2) + 1);
    setup->workgroup_info = field(bytes->resources2, 10, 1);
    unsigned needed = setup->preload_count, system = setup->workgroup_info;
    for (unsigned i = 0; i < COUNT_OF(input_sizes); i++)
        needed += field(setup->user_inputs, i, 1) * input_sizes[i];
    for (unsigned i = 0; i < 3; i++)
        system += setup->workgroup_id[i] = field(bytes->resources2, 7 + i, 1);
    if (needed > setup->user_sgprs || setup->user_sgprs > most)
        REFUSE(machine, "has %u user SGPRs, where its inputs take %u and the most is %u",
               setup->user_sgprs, needed, most);
    if (setup->preload_count && !target_has(&machine->target, FEATURE_KERNARG_PRELOAD))
        REFUSE(machine, "preloads arguments, which %s cannot", machine->target.processor->name);
    if (target_has(&machine->target, FEATURE_USER_SGPR_INIT16_BUG) &&
        machine->target.wave_size == 32 && system && setup->user_sgprs + system < MAX_USER_SGPRS)
        REFUSE(machine, "has %u user and system SGPRs, but in wave32 %s needs at least %d",
               setup->user_sgprs + system, machine->target.processor->name, MAX_USER_SGPRS);
}

static uint32_t initial_mode(uint32_t resources1) {
    return field(resources1, 12, 8) | (field(resources1, 21, 1) ? MODE_DX10_CLAMP : 0) |
           (field(resources1, 23, 1) ? MODE_IEEE : 0) |
           (field(resources1, 26, 1) ? MODE_F16_SATURATES : 0);
}

// LLVM 22 writes only the first of the four instructions, so their absence is no fault.
static void check_entry_sequence(Machine *machine) {
    static const uint32_t sequence[] = {
        0xb9800641, 1,            // s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1
        0xbec00180,               // s_mov_b64 s[64:65], 0
        0x7e000000,               // v_nop
        0xee174040, 0x00040000, 0 // global_prefetch_b8 v0, s[64:65] scope:SCOPE_SE
    };
    const LoadedCode *code = machine->code;
    if (machine->setup.entry + sizeof sequence > code->image_size ||
        memcmp(code->image + machine->setup.entry, sequence, sizeof sequence) != 0)
        emu_warn(machine, SUSPECT_ENTRY_SEQUENCE,
                 STRING("the kernel lacks the entry sequence that gfx1250 needs"));
}

void emu_read_descriptor(Machine *machine) {
    KernelSetup *setup = &machine->setup;
    DescriptorBytes bytes;
    memcpy(&bytes, machine->code->image + machine->kernel->descriptor, sizeof bytes);
    machine->target = machine->code->target;
    if (target_apply_features(&machine->target, bytes.properties & PROPERTY_WAVE32
                                                    ? STRING("+wavefrontsize32")
                                                    : STRING("+wavefrontsize64")))
        REFUSE(machine, "has a wave size that %s lacks", machine->target.processor->name);
    if (!field(bytes.resources1, 29, 1))
        target_apply_features(&machine->target, STRING("+cumode"));
    setup->lds_size = bytes.lds_size;
    setup->scratch_size = bytes.scratch_size;
    setup->kernarg_size = bytes.kernarg_size;
    setup->has_scratch = field(bytes.resources2, 0, 1);
    setup->has_dynamic_stack = bytes.properties & PROPERTY_DYNAMIC_STACK;
    setup->mode = initial_mode(bytes.resources1);
    if (!target_has(&machine->target, FEATURE_IEEE_MODE)) // their bits mean other things
        setup->mode &= ~(uint32_t)(MODE_DX10_CLAMP | MODE_IEEE);
    if (machine->target.generation == GEN_GFX1250) // they come in fours
        setup->named_barriers =
            (uint8_t)MIN(4 * field(bytes.resources3, 14, 3), MAX_NAMED_BARRIERS);
    read_register_counts(machine, &bytes);
    read_inputs(machine, &bytes);
    uint64_t entry = machine->kernel->descriptor + (uint64_t)bytes.entry;
    if (entry % ENTRY_ALIGNMENT || entry >= machine->code->image_size)
        REFUSE(machine, "has an entry point outside the code, or not aligned to %d bytes",
               ENTRY_ALIGNMENT);
    bool has_header = setup->preload_count && machine->target.generation < GEN_GFX1250;
    setup->entry = (uint32_t)entry + (has_header ? PRELOAD_HEADER_SIZE : 0);
    if (target_has(&machine->target, FEATURE_ENTRY_SEQUENCE))
        check_entry_sequence(machine);
}
