// LLVM's calling conventions.
//
// A value is cut into dwords. They go in v0 to v30, or with `inreg` in the free SGPRs below s30,
// and then on the stack; a result comes back in v0 to v31, or else through a hidden first argument.
// The hardware's inputs have fixed places: s[4:11], s12 to s15 and v31. The amdgpu_gfx convention
// has no such inputs, and so takes arguments in v31 and from s4 on.
#include "isa/convention.h"
#include "legalize/legalizer.h"

#include <stdlib.h>

enum {
    ARGUMENT_VGPRS = 31,
    RESULT_VGPRS = 32,
    SEGMENT_BUFFER_SGPRS = 4,
    ARGUMENT_SGPR_END = 30,
    PIXEL_INPUTS = 16,
    SHADER_SGPRS = 44,
    SHADER_VGPRS = 136
};

static const IrAccess stack_access = {.align_log2 = 2, .space = SPACE_PRIVATE};

typedef struct Places {
    unsigned sgprs, vgprs; // the next of each
    unsigned sgpr_end, vgpr_end;
    bool is_shader;
    uint32_t reserved_sgprs; // a bit each
    bool is_gfx;
    uint32_t stack_size;
    IrValue stack; // where a call's stack arguments go
} Places;

static const uint16_t input_needs[LEGAL_INPUT_COUNT] = {
    [LEGAL_DISPATCH_PTR] = NEEDS_DISPATCH_PTR,
    [LEGAL_QUEUE_PTR] = NEEDS_QUEUE_PTR,
    [LEGAL_IMPLICITARG_PTR] = NEEDS_IMPLICITARG_PTR,
    [LEGAL_DISPATCH_ID] = NEEDS_DISPATCH_ID,
    [LEGAL_WORKGROUP_ID_X] = NEEDS_WORKGROUP_ID_X,
    [LEGAL_WORKGROUP_ID_Y] = NEEDS_WORKGROUP_ID_Y,
    [LEGAL_WORKGROUP_ID_Z] = NEEDS_WORKGROUP_ID_Z,
    [LEGAL_LDS_KERNEL_ID] = NEEDS_LDS_KERNEL_ID,
    [LEGAL_WORKITEM_IDS] = NEEDS_WORKITEM_ID_X | NEEDS_WORKITEM_ID_Y | NEEDS_WORKITEM_ID_Z};

// An input's place is free for arguments only if the callee's attributes rule that input out. They
// were written before LDS was laid out, so they do not decide about the kernel's id.
static uint32_t reserved_sgprs(const Legalizer *legalizer, IrAttributes callee, uint32_t needs) {
    bool has_buffer = target_stack_is_buffer(&legalizer->plan->target);
    uint32_t reserved = has_buffer ? (uint32_t)low_mask(SEGMENT_BUFFER_SGPRS) : 0,
             allowed = plan_inputs_allowed(callee);
    if (legalizer->module->has_lds_kernel_ids)
        allowed |= needs & NEEDS_LDS_KERNEL_ID;
    for (LegalInput input = 0; input < LEGAL_WORKITEM_IDS; input++)
        if (allowed & input_needs[input])
            reserved |= (uint32_t)low_mask(legal_input_place(input).size)
                        << legal_input_place(input).number;
    return reserved;
}

static Places argument_places(const Legalizer *legalizer, unsigned convention, IrAttributes callee,
                              uint32_t needs) {
    if (convention == CONVENTION_GFX)
        return (Places){SEGMENT_BUFFER_SGPRS, 0, ARGUMENT_SGPR_END, ARGUMENT_VGPRS + 1,
                        .is_gfx = true};
    if (convention != CONVENTION_C)
        return (Places){0, 0, SHADER_SGPRS, SHADER_VGPRS, true};
    return (Places){
        0, 0, ARGUMENT_SGPR_END, ARGUMENT_VGPRS, false, reserved_sgprs(legalizer, callee, needs)};
}

typedef enum Passing { IN_VGPR, IN_SGPR, ON_STACK } Passing;

static bool holds_truth_values(const Legalizer *legalizer, IrType type) {
    const IrTypeInfo *info = info_of(legalizer, type);
    for (uint32_t i = 0; info->kind == KIND_STRUCT && i < info->count; i++)
        if (holds_truth_values(legalizer, info->fields[i]))
            return true;
    return info->kind == KIND_ARRAY ? holds_truth_values(legalizer, info->element)
                                    : info->bits == 1;
}

static Passing passing_of(const Legalizer *legalizer, const Places *places, IrType type,
                          unsigned flags) {
    if (!places->is_gfx || !holds_truth_values(legalizer, type))
        return flags & PARAM_INREG ? IN_SGPR : IN_VGPR;
    if (type != IR_I1)
        refuse(legalizer, "an argument in the amdgpu_gfx convention", type);
    return ON_STACK;
}

// False if it goes on the stack.
static bool next_register(Places *places, Passing passing, LegalPlace *place) {
    bool in_sgpr = passing == IN_SGPR;
    while ((uint64_t)places->reserved_sgprs >> places->sgprs & 1)
        places->sgprs++;
    if (in_sgpr && places->sgprs < places->sgpr_end)
        *place = (LegalPlace){PLACE_SGPR, places->sgprs++ & ANY_REGISTER, 1};
    else if (places->vgprs < places->vgpr_end && (passing == IN_VGPR || !places->is_gfx))
        *place = (LegalPlace){PLACE_VGPR, places->vgprs++ & ANY_REGISTER, 1};
    else
        return false;
    return true;
}

static uint32_t next_on_stack(Places *places, uint64_t size, uint32_t alignment) {
    uint32_t offset = (uint32_t)align_up(places->stack_size, MAX(alignment, 4));
    places->stack_size = (uint32_t)(offset + align_up(size, 4));
    return offset;
}

static bool is_packed(const IrTypeInfo *info) {
    return info->kind == KIND_VECTOR && info->bits == 16;
}

static uint64_t count_dwords(const Legalizer *legalizer, IrType type) {
    const IrTypeInfo *info = info_of(legalizer, type);
    check_value_size(legalizer, type);
    if (info->kind == KIND_ARRAY)
        return info->count * count_dwords(legalizer, info->element);
    uint64_t count = 0;
    for (uint32_t i = 0; info->kind == KIND_STRUCT && i < info->count; i++)
        count += count_dwords(legalizer, info->fields[i]);
    if (info->kind == KIND_STRUCT || info->kind == KIND_VOID)
        return count;
    return is_packed(info) ? words_in(info) : info->count * divide_up(info->bits, 32);
}

static void append_dwords(Legalizer *legalizer, Parts parts, IrType type, unsigned flags,
                          IndexVector *dwords) {
    Builder *builder = &legalizer->builder;
    const IrTypeInfo *info = info_of(legalizer, type);
    if (info->kind >= KIND_ARRAY) {
        for (uint32_t i = 0; i < info->count; i++)
            append_dwords(legalizer, parts.fields[i], field_type(info, i), flags, dwords);
        return;
    }
    if (is_packed(info)) {
        const IrValue *words = words_at(legalizer, parts, type);
        for (unsigned i = 0; i < words_in(info); i++)
            PUSH(legalizer->arena, *dwords, words[i]);
        return;
    }
    for (uint32_t lane = 0; lane < info->count; lane++) {
        Scalar element = element_at(legalizer, parts, type, lane);
        if (info->bits == 1 || (flags & (PARAM_ZEROEXT | PARAM_SIGNEXT)))
            element = int_extend(builder, element, info->bits, container_of(info->bits),
                                 flags & PARAM_SIGNEXT);
        else if (info->bits < 32)
            element.low = build_aux(builder, IR_LOOSE, IR_I32, info->bits, element.low, 0, 0);
        IrValue words[MAX_INTEGER_WORDS];
        int_split(builder, container_of(info->bits), element, words);
        for (unsigned i = 0; 32 * i < info->bits; i++)
            PUSH(legalizer->arena, *dwords, words[i]);
    }
}

static Parts from_dwords(Legalizer *legalizer, const IrValue **dwords, IrType type) {
    const IrTypeInfo *info = info_of(legalizer, type);
    if (info->kind >= KIND_ARRAY) {
        Parts parts = new_fields(legalizer, type);
        for (uint32_t i = 0; i < info->count; i++)
            parts.fields[i] = from_dwords(legalizer, dwords, field_type(info, i));
        return parts;
    }
    if (info->kind != KIND_VECTOR || is_packed(info)) {
        *dwords += words_in(info);
        return parts_from_words(legalizer, *dwords - words_in(info), type);
    }
    Parts parts = new_elements(legalizer, info->count);
    for (uint32_t lane = 0; lane < info->count; lane++)
        parts.elements[lane] = from_dwords(legalizer, dwords, info->element).scalar;
    return parts;
}

static uint32_t byval_alignment(const Legalizer *legalizer, const IrParam *param) {
    return param->alignment ? param->alignment
                            : 1U << info_of(legalizer, param->pointee)->align_log2;
}

static void copy_to_stack(Legalizer *legalizer, IrValue to, uint32_t offset, IrValue from,
                          unsigned space, uint64_t size) {
    for (uint64_t done = 0, step = 0; done < size; done += step) {
        step = size - done >= 16 ? 16 : size - done >= 4 ? 4 : 1;
        IrType type = step == 1 ? IR_I8 : ir_words_type((unsigned)step / 4);
        Parts piece =
            load_value(legalizer, from, (int64_t)done, type, (IrAccess){.space = space & 15});
        store_value(legalizer, to, (int64_t)(offset + done), type,
                    (IrAccess){.space = SPACE_PRIVATE}, piece);
    }
}

static uint64_t byval_size(const Legalizer *legalizer, const IrParam *param) {
    uint64_t size = info_of(legalizer, param->pointee)->size;
    if (size > UINT16_MAX)
        refuse(legalizer, "a byval argument of 64 KiB or more", param->pointee);
    return size;
}

// A caller's copy is only as aligned as its stack, so a callee that asks for more makes another.
static IrValue aligned_byval(Legalizer *legalizer, const IrParam *param, IrValue address) {
    uint32_t alignment = byval_alignment(legalizer, param);
    if (alignment <= STACK_ALIGNMENT)
        return address;
    uint64_t size = byval_size(legalizer, param);
    IrValue copy = allocate_stack(legalizer, size, alignment);
    copy_to_stack(legalizer, copy, 0, address, SPACE_PRIVATE, size);
    return copy;
}

static IrValue receive_dword(Legalizer *legalizer, Places *places, Passing passing) {
    Builder *builder = &legalizer->builder;
    bool in_sgpr = passing == IN_SGPR;
    LegalPlace place;
    if (next_register(places, passing, &place)) {
        uint16_t flags = place.kind == PLACE_VGPR ? IR_DIVERGENT : 0;
        IrValue dword = build_inst(
            builder,
            &(IrInst){.op = IR_LIVE_IN, .flags = flags, .type = IR_I32, .aux = place.number});
        return in_sgpr && flags ? build1(builder, IR_READFIRSTLANE, IR_I32, dword) : dword;
    }
    if (places->is_shader)
        diag_fail(legalizer->arena->diag, builder->location,
                  "the shader's arguments don't fit in registers");
    IrValue frame = build1(builder, IR_FRAME_BASE, IR_I32, 0);
    IrValue dword =
        load_value(legalizer, frame, next_on_stack(places, 4, 4), IR_I32, stack_access).scalar.low;
    return in_sgpr ? build1(builder, IR_READFIRSTLANE, IR_I32, dword) : dword;
}

// The amdgpu_gfx convention returns more in registers, among them some that a callee must keep.
static bool returns_in_memory(const Legalizer *legalizer, const Places *places,
                              const IrParam *result) {
    uint64_t dwords = count_dwords(legalizer, result->type);
    if (places->is_gfx && dwords <= SHADER_VGPRS &&
        (dwords > RESULT_VGPRS || result->flags & PARAM_INREG))
        refuse(legalizer, "an amdgpu_gfx result that is inreg, or of 33 to 136 dwords,",
               result->type);
    return dwords > RESULT_VGPRS;
}

uint32_t number_attribute(const IrFunction *function, const char *key) {
    const String *value = ir_attribute(function->attributes, key);
    char digits[16] = {0};
    if (value && value->length)
        memcpy(digits, value->data, MIN(value->length, sizeof digits - 1));
    return (uint32_t)strtoul(digits, NULL, 0);
}

// A pixel shader's first vector parameters are the hardware's inputs, and only those that it reads,
// or that "InitialPSInputAddr" names, take registers. Returns a bit for each of those.
static unsigned enabled_pixel_inputs(const IrFunction *shader, Arena *arena) {
    bool *is_read = NEW_ARRAY(arena, bool, shader->insts.count);
    for (IrBlockId block = 0; block < shader->blocks.count; block++) {
        IR_FOR_EACH_INST (value, shader, block) {
            for (uint32_t i = 0; i < ir_inst(shader, value)->count; i++)
                is_read[ir_operands(shader, ir_inst(shader, value))[i]] = true;
        }
    }
    unsigned enabled = number_attribute(shader, "InitialPSInputAddr"), input = 0;
    for (uint32_t i = 0; i < shader->param_count && input < PIXEL_INPUTS; i++)
        if (!(shader->params[i].flags & PARAM_INREG))
            enabled |= (unsigned)is_read[i + 1] << input++;
    return enabled;
}

// The hardware hangs unless it interpolates something, so it is then given the first input's two
// registers to fill.
static bool needs_an_interpolant(unsigned enabled) {
    enum { PERSPECTIVE = 0xf, ANY_INTERPOLANT = 0x7f, POSITION_W = 1 << 11 };
    return !(enabled & ANY_INTERPOLANT) || (!(enabled & PERSPECTIVE) && (enabled & POSITION_W));
}

void legalize_parameters(Legalizer *legalizer) {
    const IrFunction *source = legalizer->source;
    Builder *builder = &legalizer->builder;
    if (legalizer->plan->is_kernel) {
        load_kernel_arguments(legalizer);
        return;
    }
    Places places = argument_places(legalizer, source->convention, source->attributes,
                                    legalizer->plan->callee_inputs);
    if (!places.is_shader)
        receive_return_address(legalizer);
    if (!places.is_shader && returns_in_memory(legalizer, &places, &source->result))
        legalizer->result_address = receive_dword(legalizer, &places, IN_VGPR);
    unsigned enabled = source->convention == CONVENTION_PIXEL_SHADER
                           ? enabled_pixel_inputs(source, legalizer->arena)
                           : UINT32_MAX;
    if (needs_an_interpolant(enabled))
        places.vgprs = 2;
    for (uint32_t i = 0, input = 0; i < source->param_count; i++) {
        const IrParam *param = &source->params[i];
        if (!(param->flags & PARAM_INREG) && input < PIXEL_INPUTS && !(enabled >> input++ & 1))
            continue;
        if (param->flags & PARAM_BYVAL) {
            uint32_t offset = next_on_stack(&places, info_of(legalizer, param->pointee)->size,
                                            byval_alignment(legalizer, param));
            IrValue address = build_with(builder, IR_ADD, IR_I32,
                                         build1(builder, IR_FRAME_BASE, IR_I32, 0), offset);
            legalizer->parts[i + 1] = value_parts(address);
            continue;
        }
        IndexVector dwords = {0};
        for (uint64_t left = count_dwords(legalizer, param->type); left; left--) {
            IrValue dword = receive_dword(
                legalizer, &places, passing_of(legalizer, &places, param->type, param->flags));
            PUSH(legalizer->arena, dwords, dword);
        }
        legalizer->parts[i + 1] =
            from_dwords(legalizer, &(const IrValue *){dwords.items}, param->type);
    }
    builder->function->frame_size = places.stack_size;
    for (uint32_t i = 0; i < source->param_count; i++) {
        const IrParam *param = &source->params[i];
        IrValue *address = &legalizer->parts[i + 1].scalar.low;
        if ((param->flags & PARAM_BYVAL) && *address)
            *address = cast_address(legalizer, aligned_byval(legalizer, param, *address),
                                    SPACE_PRIVATE, info_of(legalizer, param->type)->space);
    }
}

IrValue build_with_signature(Legalizer *legalizer, IrOp op, uint32_t call,
                             const Signature *signature) {
    Builder *builder = &legalizer->builder;
    LegalSignature counts = {call, signature->argument_places.count,
                             signature->result_places.count};
    uint32_t start = build_signature(builder, &counts, signature->argument_places.items,
                                     signature->result_places.items);
    return build_list(builder, op, IR_VOID, start, signature->arguments.items,
                      signature->arguments.count);
}

static void pass_in(Legalizer *legalizer, Signature *signature, LegalPlace place, IrValue value) {
    PUSH(legalizer->arena, signature->argument_places, place);
    PUSH(legalizer->arena, signature->arguments, value);
}

// A shader gives its integers back in SGPRs, and its floats in VGPRs.
static void return_from_shader(Legalizer *legalizer, Parts parts, IrType type, Places *places,
                               Signature *signature) {
    const IrTypeInfo *info = info_of(legalizer, type);
    for (uint32_t i = 0; info->kind >= KIND_ARRAY && i < info->count; i++)
        return_from_shader(legalizer, parts.fields[i], field_type(info, i), places, signature);
    IndexVector dwords = {0};
    if (info->kind < KIND_ARRAY)
        append_dwords(legalizer, parts, type, 0, &dwords);
    FOR_EACH (uint32_t, dword, dwords) {
        LegalPlace place;
        if (!next_register(
                places, info_of(legalizer, info->element)->kind == KIND_FLOAT ? IN_VGPR : IN_SGPR,
                &place))
            refuse(legalizer, "a shader's result", type);
        pass_in(legalizer, signature, place, *dword);
    }
}

void legalize_return(Legalizer *legalizer, const IrInst *inst) {
    const IrParam *result = &legalizer->source->result;
    Signature signature = {0};
    IndexVector dwords = {0};
    if (inst->count && legalizer->plan->is_entry) {
        Places places =
            argument_places(legalizer, legalizer->source->convention, (IrAttributes){0}, 0);
        return_from_shader(legalizer, parts_of(legalizer, inst->args[0]), result->type, &places,
                           &signature);
    } else if (legalizer->result_address) {
        store_value(legalizer, legalizer->result_address, 0, result->type, stack_access,
                    parts_of(legalizer, inst->args[0]));
    } else if (inst->count) {
        append_dwords(legalizer, parts_of(legalizer, inst->args[0]), result->type, result->flags,
                      &dwords);
    }
    for (uint32_t i = 0; i < dwords.count; i++)
        pass_in(legalizer, &signature, (LegalPlace){PLACE_VGPR, i & ANY_REGISTER, 1},
                dwords.items[i]);
    build_with_signature(legalizer, IR_RETURN, 0, &signature);
}

static void pass_hardware_inputs(Legalizer *legalizer, uint32_t needs, Signature *signature) {
    bool has_kernel_id = legalizer->module->has_lds_kernel_ids ||
                         (!legalizer->plan->is_kernel &&
                          plan_inputs_allowed(legalizer->source->attributes) & NEEDS_LDS_KERNEL_ID);
    if (!has_kernel_id)
        needs &= ~(uint32_t)NEEDS_LDS_KERNEL_ID;
    for (LegalInput input = 0; input < LEGAL_INPUT_COUNT; input++)
        if ((needs & input_needs[input]) && !is_everywhere(legalizer, input))
            pass_in(legalizer, signature, legal_input_place(input),
                    hardware_input(legalizer, input));
}

static void pass_by_value(Legalizer *legalizer, Places *places, const IrParam *param,
                          IrValue address) {
    uint64_t size = byval_size(legalizer, param);
    uint32_t offset = next_on_stack(places, size, byval_alignment(legalizer, param));
    copy_to_stack(legalizer, places->stack, offset, address, info_of(legalizer, param->type)->space,
                  size);
}

static void pass_dword(Legalizer *legalizer, Places *places, Passing passing, IrValue dword,
                       Signature *signature) {
    LegalPlace place;
    if (next_register(places, passing, &place))
        pass_in(legalizer, signature, place, dword);
    else
        store_value(legalizer, places->stack, next_on_stack(places, 4, 4), IR_I32, stack_access,
                    value_parts(dword));
}

// Null for a call through a pointer.
static const FunctionPlan *callee_of(Legalizer *legalizer, IrValue callee) {
    const IrInst *inst = source_inst(legalizer, ir_resolve(legalizer->source, callee));
    const FunctionPlan *plan =
        inst->op == IR_GLOBAL ? legalizer->module->symbols[inst->aux].function : NULL;
    if (plan && plan->is_entry)
        diag_fail(legalizer->arena->diag, legalizer->builder.location,
                  "a kernel or a shader cannot be called");
    const String *complaint =
        plan ? ir_attribute(plan->function->attributes, "dontcall-error") : NULL;
    if (complaint)
        diag_fail(legalizer->arena->diag, legalizer->builder.location,
                  "'%.*s' must not be called: %.*s",
                  STRING_ARGS(legalizer->module->module->symbols.items[inst->aux].name),
                  STRING_ARGS(*complaint));
    return plan;
}

static IrValue callee_address(Legalizer *legalizer, IrValue callee) {
    const IrInst *inst = source_inst(legalizer, ir_resolve(legalizer->source, callee));
    uint32_t target = inst->op == IR_GLOBAL ? legalizer->module->symbols[inst->aux].call_target : 0;
    return inst->op == IR_GLOBAL && target != inst->aux ? symbol_address(legalizer, target)
                                                        : scalar_of(legalizer, callee);
}

static void pass_arguments(Legalizer *legalizer, const IrInst *inst, Places *places,
                           Signature *signature) {
    const IrValue *operands = ir_operands(legalizer->source, inst);
    for (uint32_t i = 1; i < inst->count; i++) {
        const IrParam *param = &legalizer->source->calls.items[inst->aux].params[i - 1];
        IrType type = type_of(legalizer, operands[i]);
        IndexVector dwords = {0};
        if (param->flags & PARAM_BYVAL)
            pass_by_value(legalizer, places, param, scalar_of(legalizer, operands[i]));
        else
            append_dwords(legalizer, parts_of(legalizer, operands[i]), type, param->flags, &dwords);
        FOR_EACH (uint32_t, dword, dwords) {
            pass_dword(legalizer, places, passing_of(legalizer, places, type, param->flags), *dword,
                       signature);
        }
    }
}

static void add_gfx_clobbers(Legalizer *legalizer, Signature *signature) {
    for (unsigned sgpr = 0; sgpr < legalizer->plan->target.processor->sgprs; sgpr++)
        if (isa_call_preserves(sgpr) && !isa_gfx_call_preserves(sgpr))
            PUSH(legalizer->arena, signature->result_places,
                 (LegalPlace){PLACE_SGPR, sgpr & ANY_REGISTER, 1, .clobber = true});
}

// Inlining may have put more after a musttail call, and then it is a plain one.
static bool is_tail_call(const IrFunction *function, const IrInst *call) {
    if (!function->calls.items[call->aux].must_tail || function->convention == CONVENTION_KERNEL)
        return false;
    IrValue result = (IrValue)(call - function->insts.items);
    const IrInst *next = ir_inst(function, call->next);
    if (next->op == IR_JUMP) {
        IrBlockId exit = ir_block(function, call->block)->succs.items[0];
        IrValue value = ir_block(function, exit)->first, given = result;
        for (; (next = ir_inst(function, value))->op == IR_PHI; value = next->next)
            for (uint32_t i = 0; i < next->count; i++)
                if (ir_phi_blocks(function, next)[i] == call->block &&
                    ir_operands(function, next)[i] == given)
                    result = value;
    }
    return next->op == IR_RETURN && (!next->count || next->args[0] == result);
}

// The whole wave leaves the function, so no lanes may be waiting in it.
static void check_tail_call(const Legalizer *legalizer, const IrCall *call, const Places *places,
                            bool result_in_memory) {
    const FlowBlock *block = &legalizer->builder.function->flow.blocks[legalizer->builder.block];
    const char *obstacle =
        call->convention != legalizer->source->convention ? "to another calling convention"
        : places->is_gfx                                  ? "in the amdgpu_gfx convention"
        : places->stack_size || result_in_memory ? "with arguments or a result on the stack"
        : block->skip != IR_NO_BLOCK             ? "that only some lanes of a wave may make"
                                                 : NULL;
    if (obstacle)
        diag_fail(legalizer->arena->diag, legalizer->builder.location,
                  "a musttail call %s is not supported", obstacle);
}

Parts legalize_call(Legalizer *legalizer, const IrInst *inst) {
    Builder *builder = &legalizer->builder;
    const IrCall *call = &legalizer->source->calls.items[inst->aux];
    IrValue target = ir_operands(legalizer->source, inst)[0];
    if (call->convention != CONVENTION_C && call->convention != CONVENTION_GFX)
        diag_fail(legalizer->arena->diag, inst->location,
                  "a call with this calling convention is not supported");
    const FunctionPlan *callee = callee_of(legalizer, target);
    bool is_tail = is_tail_call(legalizer->source, inst);
    builder->function->has_calls = true;
    Signature signature = {0};
    uint32_t needs =
        callee ? callee->callee_inputs : plan_indirect_inputs(legalizer->module, call->attributes);
    Places places =
        argument_places(legalizer, call->convention,
                        callee ? callee->function->attributes : call->attributes, needs);
    // A stack pointer that moves is read anew for each call.
    places.stack = build_aux(builder, IR_STACK_TOP, IR_I32,
                             legalizer->has_dynamic_stack ? builder->ir->insts.count : 0, 0, 0, 0);
    pass_in(legalizer, &signature,
            (LegalPlace){PLACE_SGPR, is_tail ? TAIL_CALLEE_SGPR : ANY_REGISTER, 2},
            callee_address(legalizer, target));
    IrValue result_address = 0;
    if (returns_in_memory(legalizer, &places,
                          &(IrParam){inst->type, .flags = call->result.flags})) {
        result_address = allocate_stack(legalizer, info_of(legalizer, inst->type)->size, 16);
        pass_dword(legalizer, &places, IN_VGPR, result_address, &signature);
    }
    pass_arguments(legalizer, inst, &places, &signature);
    if (is_tail)
        check_tail_call(legalizer, call, &places, result_address);
    if (has_hardware_inputs(legalizer->source->convention) && !places.is_gfx)
        pass_hardware_inputs(legalizer, needs, &signature);
    uint32_t result_count = result_address ? 0 : (uint32_t)count_dwords(legalizer, inst->type);
    for (uint32_t i = 0; i < result_count; i++)
        PUSH(legalizer->arena, signature.result_places,
             (LegalPlace){PLACE_VGPR, i & ANY_REGISTER, 1});
    if (places.is_gfx)
        add_gfx_clobbers(legalizer, &signature);
    IrValue made = build_with_signature(legalizer, IR_CALL, inst->aux, &signature);
    if (result_address)
        return load_value(legalizer, result_address, 0, inst->type, stack_access);
    IrValue *results = NEW_UNSET(legalizer->arena, IrValue, result_count);
    for (uint32_t i = 0; i < result_count; i++)
        results[i] = build_aux(builder, IR_RESULT, IR_I32, i, made, 0, 0);
    return inst->type == IR_VOID ? (Parts){PARTS_NONE}
                                 : from_dwords(legalizer, &(const IrValue *){results}, inst->type);
}
