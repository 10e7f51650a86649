// .amdhsa_kernel: a kernel descriptor, from directives whose values may come later in the text.
#include "assembler/state.h"
#include "base/bits.h"
#include "object/descriptor.h"

#include <elf.h>

// The descriptor takes the kernel's binding and visibility. It holds the distance to the code,
// which therefore must not be preempted.
void asm_start_kernel(Assembly *assembly, Scanner *scanner) {
    asm_require_target(assembly);
    String spelling = scanner_rest(scanner);
    uint32_t kernel = asm_read_symbol(assembly, scanner);
    Buffer name = {.arena = assembly->arena};
    buffer_string(&name, scanner_name(&(Scanner){spelling}));
    buffer_text(&name, ".kd");
    uint32_t symbol = asm_symbol(assembly, buffer_contents(&name));
    ObjectSymbol *code = asm_object_symbol(assembly, kernel),
                 *descriptor = asm_object_symbol(assembly, symbol);
    descriptor->binding = code->binding;
    descriptor->visibility = code->visibility;
    descriptor->elf.type = STT_OBJECT;
    descriptor->size = DESCRIPTOR_SIZE;
    if (code->visibility == OBJECT_DEFAULT)
        code->visibility = OBJECT_PROTECTED;
    if (asm_object_symbol(assembly, assembly->section)->elf.type == SHT_NOBITS)
        ASM_FAIL(assembly, "this section can hold only zeros");
    asm_define_label(assembly, symbol);
    asm_emit(assembly, NULL, DESCRIPTOR_SIZE);
    PUSH(assembly->arena, assembly->kernels, (AsmKernel){{spelling, assembly->place}});
    assembly->is_in_kernel = true;
}

void asm_kernel_directive(Assembly *assembly, String word, Scanner *scanner) {
    if (string_is(word, ".end_amdhsa_kernel")) {
        assembly->is_in_kernel = false;
        return;
    }
    String name = word;
    uint32_t field = string_take(&name, ".amdhsa_") ? 0 : DESCRIPTOR_FIELD_COUNT;
    while (field < DESCRIPTOR_FIELD_COUNT && !string_is(name, descriptor_fields[field].name))
        field++;
    if (field == DESCRIPTOR_FIELD_COUNT)
        ASM_FAIL(assembly, "expected a field of a kernel descriptor, or .end_amdhsa_kernel");
    if (!descriptor_has(&assembly->target, field))
        ASM_FAIL(assembly, "%s has no %.*s", assembly->target.processor->name, STRING_ARGS(word));
    FOR_EACH (const KernelField, given, LAST(assembly->kernels).fields)
        if (given->field == field)
            ASM_FAIL(assembly, "%.*s is given twice", STRING_ARGS(word));
    KernelField given = {field, asm_read_expression(assembly, scanner, &(IsaValue){0})};
    PUSH(assembly->arena, LAST(assembly->kernels).fields, given);
}

static uint32_t implied_user_sgprs(const uint32_t *values) {
    return 4 * values[KD_USER_SGPR_PRIVATE_SEGMENT_BUFFER] +
           2 * (values[KD_USER_SGPR_DISPATCH_PTR] + values[KD_USER_SGPR_QUEUE_PTR] +
                values[KD_USER_SGPR_KERNARG_SEGMENT_PTR] + values[KD_USER_SGPR_DISPATCH_ID] +
                values[KD_USER_SGPR_FLAT_SCRATCH_INIT]) +
           values[KD_USER_SGPR_PRIVATE_SEGMENT_SIZE] + values[KD_USER_SGPR_KERNARG_PRELOAD_LENGTH];
}

static void set_defaults(const Target *target, uint32_t *values) {
    values[KD_SYSTEM_SGPR_WORKGROUP_ID_X] = 1;
    values[KD_FLOAT_DENORM_MODE_16_64] = 3;
    values[KD_DX10_CLAMP] = values[KD_IEEE_MODE] = 1;
    values[KD_MEMORY_ORDERED] = values[KD_FORWARD_PROGRESS] = 1;
    values[KD_WAVEFRONT_SIZE32] = target->wave_size == 32;
    values[KD_WORKGROUP_PROCESSOR_MODE] = !target_has(target, FEATURE_CU_MODE);
    values[KD_RESERVE_VCC] = values[KD_RESERVE_FLAT_SCRATCH] = 1;
    values[KD_RESERVE_XNACK_MASK] = target_has(target, FEATURE_XNACK);
}

static void check_values(const Assembly *assembly, const uint32_t *values, uint64_t given) {
    static const uint8_t required[] = {KD_NEXT_FREE_VGPR, KD_NEXT_FREE_SGPR, KD_ACCUM_OFFSET};
    const Target *target = &assembly->target;
    for (unsigned i = 0; i < COUNT_OF(required); i++)
        if (descriptor_has(target, required[i]) && !(given >> required[i] & 1))
            ASM_FAIL(assembly, "the kernel needs .amdhsa_%s", descriptor_fields[required[i]].name);
    if (values[KD_USER_SGPR_COUNT] < implied_user_sgprs(values))
        ASM_FAIL(assembly, ".amdhsa_user_sgpr_count is less than the inputs need");
    uint32_t offset = values[KD_ACCUM_OFFSET];
    if (descriptor_has(target, KD_ACCUM_OFFSET) &&
        (!offset || offset % 4 ||
         offset > MIN(256, align_up(MAX(values[KD_NEXT_FREE_VGPR], 1), 4))))
        ASM_FAIL(assembly, ".amdhsa_accum_offset must be a multiple of 4, from 4 to 256, and "
                           "within the kernel's VGPRs");
    if (values[KD_RESERVE_XNACK_MASK] != target_has(target, FEATURE_XNACK))
        ASM_FAIL(assembly, ".amdhsa_reserve_xnack_mask doesn't match the target");
}

static void finish_kernel(Assembly *assembly, const AsmKernel *kernel) {
    _Static_assert(DESCRIPTOR_FIELD_COUNT <= 64, "each has a bit");
    uint32_t values[DESCRIPTOR_FIELD_COUNT] = {0};
    uint64_t given = 0;
    set_defaults(&assembly->target, values);
    FOR_EACH (const KernelField, field, kernel->fields) {
        uint64_t value = asm_evaluate_number(assembly, &field->expression);
        if (value > low_mask(descriptor_width(&assembly->target, field->field)))
            diag_fail(assembly->arena->diag, field->expression.place.location,
                      "the number is out of range");
        values[field->field] = (uint32_t)value;
        given |= UINT64_C(1) << field->field;
    }
    if (!(given >> KD_USER_SGPR_COUNT & 1))
        values[KD_USER_SGPR_COUNT] = implied_user_sgprs(values);
    AsmPlace place = assembly->place = kernel->name.place;
    check_values(assembly, values, given);
    uint8_t *bytes = (uint8_t *)assembly->symbols.items[place.section].bytes.items + place.offset;
    const char *problem = descriptor_encode(&assembly->target, values, bytes);
    if (problem)
        ASM_FAIL(assembly, "%s", problem);
    IsaValue entry = asm_evaluate(assembly, &kernel->name);
    if (!entry.section || entry.subtracted || entry.relocation)
        ASM_FAIL(assembly, "a kernel must be a label");
    entry.number += DESCRIPTOR_ENTRY_OFFSET;
    asm_relocate(assembly, place.section, place.offset + DESCRIPTOR_ENTRY_OFFSET, entry,
                 RELOCATE_REL64);
}

void asm_finish_kernels(Assembly *assembly) {
    FOR_EACH (const AsmKernel, kernel, assembly->kernels)
        finish_kernel(assembly, kernel);
}
