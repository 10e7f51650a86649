// Kernel descriptors. One list of fields makes both the 64 bytes and the assembler's directives.
#include "base/bits.h"
#include "object/parts.h"

// Where the descriptor's words start, in bits.
enum {
    GROUP_SIZE = 0 * 8,
    PRIVATE_SIZE = 4 * 8,
    KERNARG_SIZE = 8 * 8,
    RSRC3 = 44 * 8,
    RSRC1 = 48 * 8,
    RSRC2 = 52 * 8,
    PROPERTIES = 56 * 8,
    PRELOAD = 58 * 8
};

// It has one or the other.
typedef struct DescriptorWriter {
    Buffer *text;
    uint8_t *bytes;
} DescriptorWriter;

static void directive(DescriptorWriter *writer, const char *name, uint32_t value) {
    if (!writer->text)
        return;
    buffer_text(writer->text, "\t\t.amdhsa_");
    buffer_text(writer->text, name);
    buffer_char(writer->text, ' ');
    buffer_decimal(writer->text, value);
    buffer_char(writer->text, '\n');
}

static void bits(DescriptorWriter *writer, unsigned position, uint32_t value) {
    if (!writer->bytes)
        return;
    uint8_t *byte = writer->bytes + position / 8;
    for (uint64_t rest = (uint64_t)value << position % 8; rest; rest >>= 8)
        *byte++ |= (uint8_t)rest;
}

static void field(DescriptorWriter *writer, const char *name, unsigned position, uint32_t value) {
    directive(writer, name, value);
    bits(writer, position, value);
}

static bool has_input(const ObjectKernel *kernel, MirInput input) {
    return kernel->inputs >> input & 1;
}

static bool uses_scratch(const ObjectKernel *kernel) {
    return kernel->resources.scratch_size || kernel->resources.dynamic_stack;
}

static uint32_t workitem_dimensions(const ObjectKernel *kernel) {
    return has_input(kernel, INPUT_WORKITEM_ID_Z)   ? 3
           : has_input(kernel, INPUT_WORKITEM_ID_Y) ? 2
                                                    : 1;
}

// The hardware writes its inputs whether or not the code reads them, so they count as used.
static uint32_t plain_vgprs(const ObjectKernel *kernel) {
    bool packed = target_has(kernel->target, FEATURE_PACKED_WORKITEM_ID);
    return MAX(kernel->resources.vgprs, packed ? 1 : workitem_dimensions(kernel));
}

static uint32_t numbered_sgprs(const ObjectKernel *kernel) {
    uint32_t inputs = kernel->user_sgprs;
    if (!target_has(kernel->target, FEATURE_ARCHITECTED_SGPRS))
        inputs += population(kernel->inputs >> INPUT_WORKGROUP_ID_X & 7);
    if (!target_has(kernel->target, FEATURE_ARCHITECTED_SCRATCH))
        inputs += uses_scratch(kernel);
    return MAX(kernel->resources.sgprs, inputs);
}

uint32_t object_total_vgprs(const ObjectKernel *kernel) {
    uint32_t vgprs = plain_vgprs(kernel), agprs = kernel->resources.agprs;
    if (agprs && target_has(kernel->target, FEATURE_UNIFIED_AGPRS))
        return (uint32_t)align_up(vgprs, 4) + agprs;
    return MAX(vgprs, agprs);
}

// Before gfx10, flat_scratch, xnack_mask and vcc are the last three pairs of the allocation.
uint32_t object_total_sgprs(const ObjectKernel *kernel) {
    const Target *target = kernel->target;
    uint32_t extra = kernel->resources.uses_vcc ? 2 : 0;
    if (target->generation < GEN_GFX10) {
        if (target_has(target, FEATURE_XNACK))
            extra = 4;
        if (target_has(target, FEATURE_ARCHITECTED_SCRATCH) ||
            has_input(kernel, INPUT_FLAT_SCRATCH_INIT))
            extra = 6;
    }
    return numbered_sgprs(kernel) + extra;
}

static void describe_user_sgprs(DescriptorWriter *writer, const ObjectKernel *kernel) {
    bool architected = target_has(kernel->target, FEATURE_ARCHITECTED_SCRATCH);
    static const char names[][36] = {[INPUT_SEGMENT_BUFFER] = "user_sgpr_private_segment_buffer",
                                     [INPUT_DISPATCH_PTR] = "user_sgpr_dispatch_ptr",
                                     [INPUT_QUEUE_PTR] = "user_sgpr_queue_ptr",
                                     [INPUT_KERNARG_PTR] = "user_sgpr_kernarg_segment_ptr",
                                     [INPUT_DISPATCH_ID] = "user_sgpr_dispatch_id",
                                     [INPUT_FLAT_SCRATCH_INIT] = "user_sgpr_flat_scratch_init"};
    field(writer, "user_sgpr_count", RSRC2 + 1, kernel->user_sgprs);
    for (unsigned input = 0; input < COUNT_OF(names); input++)
        if (!architected || (input != INPUT_SEGMENT_BUFFER && input != INPUT_FLAT_SCRATCH_INIT))
            field(writer, names[input], PROPERTIES + input, has_input(kernel, input));
    if (target_has(kernel->target, FEATURE_KERNARG_PRELOAD)) {
        field(writer, "user_sgpr_kernarg_preload_length", PRELOAD, kernel->preload_dwords);
        field(writer, "user_sgpr_kernarg_preload_offset", PRELOAD + 7, 0);
    }
    field(writer, "user_sgpr_private_segment_size", PROPERTIES + 6, 0);
}

static void describe_system_inputs(DescriptorWriter *writer, const ObjectKernel *kernel) {
    if (kernel->target->generation >= GEN_GFX10)
        field(writer, "wavefront_size32", PROPERTIES + 10, kernel->target->wave_size == 32);
    if (!kernel->has_fixed_stack)
        field(writer, "uses_dynamic_stack", PROPERTIES + 11, kernel->resources.dynamic_stack);
    field(writer,
          target_has(kernel->target, FEATURE_ARCHITECTED_SCRATCH)
              ? "enable_private_segment"
              : "system_sgpr_private_segment_wavefront_offset",
          RSRC2, uses_scratch(kernel));
    field(writer, "system_sgpr_workgroup_id_x", RSRC2 + 7, has_input(kernel, INPUT_WORKGROUP_ID_X));
    field(writer, "system_sgpr_workgroup_id_y", RSRC2 + 8, has_input(kernel, INPUT_WORKGROUP_ID_Y));
    field(writer, "system_sgpr_workgroup_id_z", RSRC2 + 9, has_input(kernel, INPUT_WORKGROUP_ID_Z));
    field(writer, "system_sgpr_workgroup_info", RSRC2 + 10, 0);
    field(writer, "system_vgpr_workitem_id", RSRC2 + 11, workitem_dimensions(kernel) - 1);
}

// A limit on occupancy is kept by taking more registers than the code needs.
static uint32_t allocated_vgprs(const ObjectKernel *kernel) {
    const Target *target = kernel->target;
    uint32_t vgprs = object_total_vgprs(kernel);
    if (kernel->max_waves >= target->processor->max_waves)
        return vgprs;
    uint32_t least = target_vgprs_for_waves(target, kernel->max_waves + 1) + 1;
    return least <= target_vgprs_for_waves(target, kernel->max_waves) ? MAX(vgprs, least) : vgprs;
}

static void describe_registers(DescriptorWriter *writer, const ObjectKernel *kernel) {
    enum { SGPR_GRANULE = 8, ACCUMULATOR_GRANULE = 4 };
    const Target *target = kernel->target;
    bool unified = target_has(target, FEATURE_UNIFIED_AGPRS);
    uint32_t granule = target->generation == GEN_GFX1250    ? 16
                       : unified || target->wave_size == 32 ? 8
                                                            : 4;
    uint32_t vgprs = allocated_vgprs(kernel);
    directive(writer, "next_free_vgpr", vgprs);
    bits(writer, RSRC1, (uint32_t)divide_up(vgprs, granule) - 1);
    directive(writer, "next_free_sgpr", numbered_sgprs(kernel));
    if (target->generation < GEN_GFX10)
        bits(writer, RSRC1 + 6, (MAX(object_total_sgprs(kernel), 1) - 1) / SGPR_GRANULE);
    if (unified) {
        uint32_t offset = (uint32_t)align_up(plain_vgprs(kernel), ACCUMULATOR_GRANULE);
        directive(writer, "accum_offset", offset);
        bits(writer, RSRC3, offset / ACCUMULATOR_GRANULE - 1);
    }
    directive(writer, "reserve_vcc", kernel->resources.uses_vcc);
    if (!target_has(target, FEATURE_ARCHITECTED_SCRATCH))
        directive(writer, "reserve_flat_scratch", has_input(kernel, INPUT_FLAT_SCRATCH_INIT));
}

static void describe_modes(DescriptorWriter *writer, const ObjectKernel *kernel,
                           uint64_t code_size) {
    enum { PREFETCH_GRANULE = 128 };
    const Target *target = kernel->target;
    field(writer, "float_round_mode_32", RSRC1 + 12, 0);
    field(writer, "float_round_mode_16_64", RSRC1 + 14, 0);
    field(writer, "float_denorm_mode_32", RSRC1 + 16, kernel->mode.denormals_f32);
    field(writer, "float_denorm_mode_16_64", RSRC1 + 18, kernel->mode.denormals_f16_f64);
    if (target_has(target, FEATURE_IEEE_MODE)) {
        field(writer, "dx10_clamp", RSRC1 + 21, kernel->mode.dx10_clamp);
        field(writer, "ieee_mode", RSRC1 + 23, kernel->mode.ieee);
    }
    field(writer, "fp16_overflow", RSRC1 + 26, 0);
    if (target_has(target, FEATURE_UNIFIED_AGPRS))
        field(writer, "tg_split", RSRC3 + 16, 0);
    if (target->generation < GEN_GFX10)
        return;
    if (target->generation != GEN_GFX1250)
        field(writer, "workgroup_processor_mode", RSRC1 + 29, !target_has(target, FEATURE_CU_MODE));
    field(writer, "memory_ordered", RSRC1 + 30, 1);
    field(writer, "forward_progress", RSRC1 + 31, 1);
    if (target->generation >= GEN_GFX11) {
        uint64_t most = target->generation == GEN_GFX11 ? 63 : 255;
        field(writer, "inst_pref_size", RSRC3 + 4,
              (uint32_t)MIN(divide_up(code_size, PREFETCH_GRANULE), most));
    }
    if (kernel->named_barriers) // in fours
        field(writer, "named_barrier_count", RSRC3 + 14,
              (uint32_t)divide_up(kernel->named_barriers, 4));
}

static void describe(DescriptorWriter *writer, const ObjectSymbol *symbol) {
    const ObjectKernel *kernel = symbol->kernel;
    field(writer, "group_segment_fixed_size", GROUP_SIZE, kernel->resources.lds_size);
    field(writer, "private_segment_fixed_size", PRIVATE_SIZE, kernel->resources.scratch_size);
    field(writer, "kernarg_size", KERNARG_SIZE, kernel->kernarg_size);
    describe_user_sgprs(writer, kernel);
    describe_system_inputs(writer, kernel);
    describe_registers(writer, kernel);
    describe_modes(writer, kernel, symbol->size);
}

void object_encode_descriptor(const ObjectSymbol *kernel, uint8_t zeroed[DESCRIPTOR_SIZE]) {
    describe(&(DescriptorWriter){.bytes = zeroed}, kernel);
}

void object_print_descriptor(Buffer *out, const ObjectSymbol *kernel) {
    buffer_text(out, "\t.amdhsa_kernel ");
    object_print_name(out, kernel);
    buffer_char(out, '\n');
    describe(&(DescriptorWriter){.text = out}, kernel);
    buffer_text(out, "\t.end_amdhsa_kernel\n");
}
