// A compiled kernel's descriptor. One list of values makes both its bytes and its directives.
#include "base/bits.h"
#include "object/parts.h"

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

uint32_t object_total_sgprs(const ObjectKernel *kernel) {
    return numbered_sgprs(kernel) + target_extra_sgprs(kernel->target, kernel->resources.uses_vcc,
                                                       has_input(kernel, INPUT_FLAT_SCRATCH_INIT),
                                                       target_has(kernel->target, FEATURE_XNACK));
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

static void describe_inputs(const ObjectKernel *kernel, uint32_t *values) {
    values[KD_USER_SGPR_COUNT] = kernel->user_sgprs;
    values[KD_USER_SGPR_PRIVATE_SEGMENT_BUFFER] = has_input(kernel, INPUT_SEGMENT_BUFFER);
    values[KD_USER_SGPR_DISPATCH_PTR] = has_input(kernel, INPUT_DISPATCH_PTR);
    values[KD_USER_SGPR_QUEUE_PTR] = has_input(kernel, INPUT_QUEUE_PTR);
    values[KD_USER_SGPR_KERNARG_SEGMENT_PTR] = has_input(kernel, INPUT_KERNARG_PTR);
    values[KD_USER_SGPR_DISPATCH_ID] = has_input(kernel, INPUT_DISPATCH_ID);
    values[KD_USER_SGPR_FLAT_SCRATCH_INIT] = has_input(kernel, INPUT_FLAT_SCRATCH_INIT);
    values[KD_USER_SGPR_KERNARG_PRELOAD_LENGTH] = kernel->preload_dwords;
    values[KD_USES_DYNAMIC_STACK] = !kernel->has_fixed_stack && kernel->resources.dynamic_stack;
    values[KD_ENABLE_PRIVATE_SEGMENT] = uses_scratch(kernel);
    values[KD_SYSTEM_SGPR_PRIVATE_SEGMENT_WAVEFRONT_OFFSET] = uses_scratch(kernel);
    values[KD_SYSTEM_SGPR_WORKGROUP_ID_X] = has_input(kernel, INPUT_WORKGROUP_ID_X);
    values[KD_SYSTEM_SGPR_WORKGROUP_ID_Y] = has_input(kernel, INPUT_WORKGROUP_ID_Y);
    values[KD_SYSTEM_SGPR_WORKGROUP_ID_Z] = has_input(kernel, INPUT_WORKGROUP_ID_Z);
    values[KD_SYSTEM_VGPR_WORKITEM_ID] = workitem_dimensions(kernel) - 1;
}

static void describe(const ObjectSymbol *symbol, uint32_t *values) {
    enum { PREFETCH_GRANULE = 128, ACCUMULATOR_GRANULE = 4, BARRIER_GRANULE = 4 };
    const ObjectKernel *kernel = symbol->kernel;
    const Target *target = kernel->target;
    values[KD_GROUP_SEGMENT_FIXED_SIZE] = kernel->resources.lds_size;
    values[KD_PRIVATE_SEGMENT_FIXED_SIZE] = kernel->resources.scratch_size;
    values[KD_KERNARG_SIZE] = kernel->kernarg_size;
    describe_inputs(kernel, values);
    values[KD_NEXT_FREE_VGPR] = allocated_vgprs(kernel);
    values[KD_NEXT_FREE_SGPR] = numbered_sgprs(kernel);
    values[KD_ACCUM_OFFSET] = (uint32_t)align_up(plain_vgprs(kernel), ACCUMULATOR_GRANULE);
    values[KD_RESERVE_VCC] = kernel->resources.uses_vcc;
    values[KD_RESERVE_FLAT_SCRATCH] = has_input(kernel, INPUT_FLAT_SCRATCH_INIT);
    values[KD_WAVEFRONT_SIZE32] = target->wave_size == 32;
    values[KD_FLOAT_DENORM_MODE_32] = kernel->mode.denormals_f32;
    values[KD_FLOAT_DENORM_MODE_16_64] = kernel->mode.denormals_f16_f64;
    values[KD_DX10_CLAMP] = kernel->mode.dx10_clamp;
    values[KD_IEEE_MODE] = kernel->mode.ieee;
    values[KD_WORKGROUP_PROCESSOR_MODE] = !target_has(target, FEATURE_CU_MODE);
    values[KD_MEMORY_ORDERED] = values[KD_FORWARD_PROGRESS] = 1;
    values[KD_INST_PREF_SIZE] =
        (uint32_t)MIN(divide_up(symbol->size, PREFETCH_GRANULE),
                      low_mask(descriptor_width(target, KD_INST_PREF_SIZE)));
    values[KD_NAMED_BARRIER_COUNT] = (uint32_t)divide_up(kernel->named_barriers, BARRIER_GRANULE);
}

const char *object_encode_descriptor(const ObjectSymbol *kernel, uint8_t zeroed[DESCRIPTOR_SIZE]) {
    uint32_t values[DESCRIPTOR_FIELD_COUNT] = {0};
    describe(kernel, values);
    return descriptor_encode(kernel->kernel->target, values, zeroed);
}

// The assembler has the right defaults for the rest.
static bool is_printed(const ObjectKernel *kernel, DescriptorField field) {
    return descriptor_has(kernel->target, field) && field != KD_RESERVE_XNACK_MASK &&
           (field != KD_USES_DYNAMIC_STACK || !kernel->has_fixed_stack) &&
           (field < KD_NAMED_BARRIER_COUNT ||
            (field == KD_NAMED_BARRIER_COUNT && kernel->named_barriers));
}

void object_print_descriptor(Buffer *out, const ObjectSymbol *kernel) {
    uint32_t values[DESCRIPTOR_FIELD_COUNT] = {0};
    describe(kernel, values);
    buffer_text(out, "\t.amdhsa_kernel ");
    object_print_name(out, kernel);
    for (unsigned field = 0; field < DESCRIPTOR_FIELD_COUNT; field++) {
        if (!is_printed(kernel->kernel, field))
            continue;
        buffer_text(out, "\n\t\t.amdhsa_");
        buffer_text(out, descriptor_fields[field].name);
        buffer_char(out, ' ');
        buffer_decimal(out, values[field]);
    }
    buffer_text(out, "\n\t.end_amdhsa_kernel\n");
}
