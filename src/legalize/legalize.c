// The legaliser's walk over a function: control flow, phis, and which file takes each operation.
#include "analysis/clobbers.h"
#include "legalize/legalizer.h"
#include "legalize/passes.h"
#include "rewrite/access.h"

void refuse(const Legalizer *legalizer, const char *what, IrType type) {
    diag_fail(legalizer->arena->diag, legalizer->builder.location, "%s is not supported for %s",
              what, ir_type_name(legalizer->arena, &legalizer->source->module->types, type));
}

// Where lanes arrive at different times a lane mask would lose the earlier ones' bits, so a truth
// value travels in a vector register.
static IrValue widen_mask(Builder *builder, IrValue value) {
    if (legal_shape(built(builder, value)) != IR_I1)
        return value;
    return build_select_words(builder, value, 1, 0);
}

static IndexVector slots_of(Legalizer *legalizer, IrValue value) {
    IndexVector slots = {0};
    append_slots(legalizer, parts_of(legalizer, value), type_of(legalizer, value), &slots);
    return slots;
}

static bool has_masks(const Legalizer *legalizer, IrType type) {
    return info_of(legalizer, type)->bits == 1 || info_of(legalizer, type)->kind >= KIND_ARRAY;
}

// Gives the truth values of `slots` back their shape. `model` has the shapes that they had.
static Parts narrow_masks(Legalizer *legalizer, IrValue *slots, IrValue source) {
    IrType type = type_of(legalizer, source);
    if (has_masks(legalizer, type)) {
        IndexVector model = {0};
        append_slots(legalizer, (Parts){PARTS_NONE}, type, &model);
        for (uint32_t i = 0; i < model.count; i++)
            if (legal_shape(built(&legalizer->builder, model.items[i])) == IR_I1 &&
                legal_shape(built(&legalizer->builder, slots[i])) != IR_I1)
                slots[i] = build_compare_with(&legalizer->builder, CMP_NE, IR_I32, slots[i], 0);
    }
    return parts_from_slots(legalizer, &(const IrValue *){slots}, type);
}

// A phi's operands are put in slots as each predecessor ends, since that may take instructions.
typedef struct PhiEdge {
    IrValue phi;
    uint32_t operand;
    uint32_t next; // the predecessor's next edge, plus one
} PhiEdge;

typedef struct Phis {
    IndexVector values;  // the source's, in the order of their blocks
    uint32_t made_count; // of those
    VECTOR(PhiEdge) edges;
    uint32_t *first_edge; // of each block, plus one
    IndexVector *slots;   // of each phi: slot by slot, the operand from each predecessor
    IrValue **loop_phis;  // of each phi in a loop's header: the legal phis
    uint32_t *number;     // of each source phi, in the two tables above
} Phis;

static Phis index_phis(const IrFunction *source, Arena *arena) {
    Phis phis = {.first_edge = NEW_ARRAY(arena, uint32_t, source->blocks.count),
                 .number = NEW_UNSET(arena, uint32_t, source->insts.count)};
    for (IrBlockId block = 1; block < source->blocks.count; block++) {
        IR_FOR_EACH_INST (value, source, block) {
            const IrInst *phi = ir_inst(source, value);
            if (phi->op != IR_PHI)
                continue;
            phis.number[value] = phis.values.count;
            PUSH(arena, phis.values, value);
            for (uint32_t i = 0; i < phi->count; i++) {
                uint32_t *first = &phis.first_edge[ir_phi_blocks(source, phi)[i]];
                PUSH(arena, phis.edges, (PhiEdge){value, i, *first});
                *first = phis.edges.count;
            }
        }
    }
    phis.slots = NEW_ARRAY(arena, IndexVector, phis.values.count);
    phis.loop_phis = NEW_ARRAY(arena, IrValue *, phis.values.count);
    return phis;
}

static void feed_phis(Legalizer *legalizer, Phis *phis) {
    Builder *builder = &legalizer->builder;
    IndexVector slots = {0};
    for (uint32_t at = phis->first_edge[builder->block]; at; at = phis->edges.items[at - 1].next) {
        PhiEdge edge = phis->edges.items[at - 1];
        const IrInst *phi = source_inst(legalizer, edge.phi);
        IrValue operand = ir_operands(legalizer->source, phi)[edge.operand];
        slots.count = 0;
        append_slots(legalizer, parts_of(legalizer, operand), phi->type, &slots);
        IndexVector *table = &phis->slots[phis->number[edge.phi]];
        if (!table->items)
            *table = (IndexVector){
                NEW_ARRAY(legalizer->arena, IrValue, (size_t)slots.count * phi->count),
                slots.count};
        const IrValue *made = phis->loop_phis[phis->number[edge.phi]];
        for (uint32_t i = 0; i < slots.count; i++) {
            IrValue value = slots.items[i];
            if (builder->function->flow.blocks[phi->block].waits)
                value = widen_mask(builder, value);
            unsigned bits = info_of(legalizer, phi->type)->bits;
            if (made && info_of(legalizer, phi->type)->kind == KIND_INTEGER && bits > 1 &&
                bits < 32)
                value = build_aux(builder, IR_LOOSE, IR_I32, bits, value, 0, 0);
            table->items[(size_t)i * phi->count + edge.operand] = value;
            if (made)
                ir_operands(builder->ir, built(builder, made[i]))[edge.operand] = value;
        }
    }
}

static IrValue *make_phis(Legalizer *legalizer, const Phis *phis, IrValue source) {
    Builder *builder = &legalizer->builder;
    const IrInst *phi = source_inst(legalizer, source);
    IndexVector table = phis->slots[phis->number[source]];
    IrValue *made = NEW_UNSET(legalizer->arena, IrValue, table.count);
    uint16_t flags = phi->flags & IR_DIVERGENT;
    if (info_of(legalizer, info_of(legalizer, phi->type)->element)->kind == KIND_FLOAT &&
        builder->function->flow.blocks[phi->block].loop_end)
        flags |= IR_VECTOR;
    for (uint32_t i = 0; i < table.count; i++) {
        const IrValue *values = table.items + (size_t)i * phi->count;
        IrType shape = legal_shape(built(builder, values[0] ? values[0] : values[1]));
        made[i] = build_phi(builder, shape, flags, values, ir_phi_blocks(legalizer->source, phi),
                            phi->count);
    }
    return made;
}

// All of a block's phis come before anything that is made from them.
static void legalize_phis(Legalizer *legalizer, Phis *phis) {
    for (; phis->made_count < phis->values.count; phis->made_count++) {
        IrValue value = phis->values.items[phis->made_count];
        if (source_inst(legalizer, value)->block != legalizer->builder.block)
            return;
        phis->loop_phis[phis->made_count] = make_phis(legalizer, phis, value);
    }
}

static Parts finish_phi(Legalizer *legalizer, const Phis *phis, IrValue value) {
    uint32_t number = phis->number[value];
    IrValue *slots = arena_copy(legalizer->arena, phis->loop_phis[number],
                                phis->slots[number].count * sizeof(IrValue));
    return narrow_masks(legalizer, slots, value);
}

// A kept truth value is tested again at each use, which is outside the loop. So the result has no
// form, and its `words` are the slots that parts_of_kept reads.
static Parts legalize_keep(Legalizer *legalizer, const IrInst *inst) {
    IndexVector slots = slots_of(legalizer, inst->args[0]);
    FOR_EACH (uint32_t, slot, slots) {
        IrValue wide = widen_mask(&legalizer->builder, *slot);
        *slot = build1(&legalizer->builder, IR_KEEP, legal_shape(built(&legalizer->builder, wide)),
                       wide);
    }
    return (Parts){PARTS_NONE, {.words = slots.items}};
}

Parts parts_of_kept(Legalizer *legalizer, IrValue value) {
    IndexVector slots = {0};
    append_slots(legalizer, (Parts){PARTS_NONE}, type_of(legalizer, value), &slots);
    for (uint32_t i = 0; i < slots.count; i++)
        slots.items[i] = legalizer->parts[value].words[i];
    return narrow_masks(legalizer, slots.items, value);
}

static Parts legalize_select(Legalizer *legalizer, const IrInst *inst) {
    if (info_of(legalizer, type_of(legalizer, inst->args[0]))->kind == KIND_VECTOR ||
        info_of(legalizer, inst->type)->kind < KIND_VECTOR)
        return legalize_lanewise(legalizer, inst);
    IrValue condition = scalar_of(legalizer, inst->args[0]);
    IndexVector chosen = slots_of(legalizer, inst->args[1]);
    IndexVector other = slots_of(legalizer, inst->args[2]);
    for (uint32_t i = 0; i < chosen.count; i++)
        chosen.items[i] =
            build_select(&legalizer->builder, condition, chosen.items[i], other.items[i]);
    return parts_from_slots(legalizer, &(const IrValue *){chosen.items}, inst->type);
}

static Parts legalize_freeze(Legalizer *legalizer, const IrInst *inst) {
    IndexVector slots = slots_of(legalizer, inst->args[0]);
    FOR_EACH (uint32_t, slot, slots)
        *slot = build_freeze(&legalizer->builder, *slot, true);
    return parts_from_slots(legalizer, &(const IrValue *){slots.items}, inst->type);
}

static Parts legalize_insert_value(Legalizer *legalizer, const IrInst *inst) {
    Parts result = new_fields(legalizer, inst->type);
    memcpy(result.fields, parts_of(legalizer, inst->args[0]).fields,
           info_of(legalizer, inst->type)->count * sizeof(Parts));
    result.fields[inst->aux] = parts_of(legalizer, inst->args[1]);
    return result;
}

static IrValue workitem_id(Legalizer *legalizer, unsigned dimension) {
    Builder *builder = &legalizer->builder;
    if (plan_has_separate_ids(legalizer->plan))
        return hardware_input(legalizer, LEGAL_WORKITEM_ID_X + dimension);
    IrValue ids = hardware_input(legalizer, LEGAL_WORKITEM_IDS);
    uint64_t mask = low_mask(bit_length(legalizer->plan->max_workitem_id[dimension]));
    return build_with(builder, IR_AND, IR_I32,
                      build_with(builder, IR_LSHR, IR_I32, ids, UINT64_C(10) * dimension), mask);
}

static IrValue is_in_aperture(Legalizer *legalizer, IrValue pointer, AddressSpace space) {
    Builder *builder = &legalizer->builder;
    IrValue high = build_high(builder, scalar_of(legalizer, pointer));
    if (is_global_scratch(legalizer, space))
        return is_in_global_scratch(builder, high);
    return build_compare(builder, CMP_EQ, IR_I32, high,
                         build_aux(builder, IR_APERTURE, IR_I32, space, 0, 0, 0));
}

// 0 if it is not a question about the launch.
static IrValue legalize_query(Legalizer *legalizer, const IrInst *inst) {
    Builder *builder = &legalizer->builder;
    switch (inst->op) {
    case IR_WORKITEM_ID_X:
    case IR_WORKITEM_ID_Y:
    case IR_WORKITEM_ID_Z: return workitem_id(legalizer, inst->op - IR_WORKITEM_ID_X);
    case IR_WORKGROUP_ID_X:
    case IR_WORKGROUP_ID_Y:
    case IR_WORKGROUP_ID_Z:
        return hardware_input(legalizer, LEGAL_WORKGROUP_ID_X + inst->op - IR_WORKGROUP_ID_X);
    case IR_DISPATCH_PTR: return hardware_input(legalizer, LEGAL_DISPATCH_PTR);
    case IR_QUEUE_PTR: return hardware_input(legalizer, LEGAL_QUEUE_PTR);
    case IR_KERNARG_PTR: return hardware_input(legalizer, LEGAL_KERNARG_PTR);
    case IR_IMPLICITARG_PTR: return hardware_input(legalizer, LEGAL_IMPLICITARG_PTR);
    case IR_DISPATCH_ID: return hardware_input(legalizer, LEGAL_DISPATCH_ID);
    case IR_LDS_KERNEL_ID: return hardware_input(legalizer, LEGAL_LDS_KERNEL_ID);
    case IR_WAVEFRONT_SIZE: return build_word(builder, legalizer->plan->target.wave_size);
    case IR_GROUP_STATIC_SIZE:
        if (!legalizer->plan->is_entry)
            diag_fail(legalizer->arena->diag, inst->location, "%s is supported only in a kernel",
                      ir_op_spelling(inst->op));
        return build_word(builder, legalizer->plan->lds_size);
    case IR_RETURN_ADDRESS: return return_address(legalizer, inst);
    case IR_FRAME_END: // the frame is then laid out as a caller's
        legalizer->has_dynamic_stack = builder->function->has_calls = true;
        return build1(builder, IR_FRAME_END, IR_I32, 0);
    case IR_IS_SHARED: return is_in_aperture(legalizer, inst->args[0], SPACE_LDS);
    case IR_IS_PRIVATE: return is_in_aperture(legalizer, inst->args[0], SPACE_PRIVATE);
    default: return ir_op_has(inst->op, OP_LAUNCH_FIELD) ? build1(builder, inst->op, IR_I32, 0) : 0;
    }
}

typedef struct DotForm {
    IrOp source, legal;
    uint32_t signs;         // DotOption
    bool has_sign_operands; // a constant before each factor says whether it is signed
} DotForm;

static const DotForm dot_forms[] = {
    {IR_SDOT2, IR_DOT2, DOT_SIGNED_A | DOT_SIGNED_B},
    {IR_SDOT4, IR_DOT4, DOT_SIGNED_A | DOT_SIGNED_B},
    {IR_SDOT8, IR_DOT8, DOT_SIGNED_A | DOT_SIGNED_B},
    {IR_UDOT2, IR_DOT2},
    {IR_UDOT4, IR_DOT4},
    {IR_UDOT8, IR_DOT8},
    {IR_SUDOT4, IR_DOT4, .has_sign_operands = true},
    {IR_SUDOT8, IR_DOT8, .has_sign_operands = true},
    {IR_FDOT2, IR_FDOT2},
};

static Parts legalize_dot(Legalizer *legalizer, const IrInst *inst) {
    const DotForm *form = dot_forms;
    while (form->source != inst->op)
        form++;
    IrValue words[6] = {0};
    for (uint32_t i = 0; i < inst->count; i++) {
        IrValue operand = ir_operands(legalizer->source, inst)[i];
        words[i] =
            words_at(legalizer, parts_of(legalizer, operand), type_of(legalizer, operand))[0];
    }
    IrValue a = words[form->has_sign_operands], b = words[inst->count - 3];
    IrValue accumulator = words[inst->count - 2], clamp = words[inst->count - 1];
    Builder *builder = &legalizer->builder;
    uint32_t aux = form->signs | (const_of(builder, clamp) ? DOT_CLAMP : 0);
    if (form->has_sign_operands) {
        aux |= (const_of(builder, words[0]) ? DOT_SIGNED_A : 0) |
               (const_of(builder, words[2]) ? DOT_SIGNED_B : 0);
        if (aux == DOT_CLAMP) { // it saturates as a signed sum, and the unsigned product doesn't
            IrValue sum =
                build_aux(builder, form->legal, inst->type, 0, a, b, build_word(builder, 0));
            return value_parts(build2(builder, IR_SADD_SAT, IR_I32, sum, accumulator));
        }
    }
    return value_parts(build_aux(builder, form->legal, inst->type, aux, a, b, accumulator));
}

static void legalize_effect(Legalizer *legalizer, const IrInst *inst) {
    IrValue a = inst->count > 0 ? scalar_of(legalizer, inst->args[0]) : 0;
    IrValue b = inst->count > 1 ? scalar_of(legalizer, inst->args[1]) : 0;
    build_aux(&legalizer->builder, inst->op, IR_VOID, inst->aux, a, b, 0);
}

static Parts legalize_inst(Legalizer *legalizer, const Phis *phis, IrValue value) {
    const IrInst *inst = source_inst(legalizer, value);
    switch (inst->op) {
    case IR_PHI: return finish_phi(legalizer, phis, value);
    case IR_COPY: return parts_of(legalizer, inst->args[0]);
    case IR_KEEP: return legalize_keep(legalizer, inst);
    case IR_OPAQUE: return narrow_masks(legalizer, legalize_keep(legalizer, inst).words, value);
    case IR_FREEZE: return legalize_freeze(legalizer, inst);
    case IR_SELECT: return legalize_select(legalizer, inst);
    case IR_EXTRACT_VALUE: return parts_of(legalizer, inst->args[0]).fields[inst->aux];
    case IR_INSERT_VALUE: return legalize_insert_value(legalizer, inst);
    case IR_BITCAST:
    case IR_EXTRACT_ELEMENT:
    case IR_INSERT_ELEMENT:
    case IR_SHUFFLE:
    case IR_REDUCE: return legalize_vector_access(legalizer, inst);
    case IR_ALLOCA:
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC:
    case IR_CMPXCHG: return legalize_memory(legalizer, value);
    case IR_PTRADD: {
        IrValue address = address_of_wrapping_index(legalizer, inst);
        return address ? value_parts(address) : legalize_lanewise(legalizer, inst);
    }
    case IR_CALL: return legalize_call(legalizer, inst);
    case IR_ASM: return legalize_asm(legalizer, inst);
    case IR_READFIRSTLANE:
    case IR_READLANE:
    case IR_UPDATE_DPP:
    case IR_MOV_DPP:
    case IR_MOV_DPP8:
    case IR_SET_INACTIVE:
    case IR_WHOLE_WAVE:
    case IR_INVERSE_BALLOT:
    case IR_BALLOT: return legalize_lanes(legalizer, inst);
    case IR_SDOT2:
    case IR_UDOT2:
    case IR_SDOT4:
    case IR_UDOT4:
    case IR_SDOT8:
    case IR_UDOT8:
    case IR_SUDOT4:
    case IR_SUDOT8:
    case IR_FDOT2: return legalize_dot(legalizer, inst);
    case IR_IMAGE_READ:
    case IR_IMAGE_WRITE: return legalize_image(legalizer, inst);
    case IR_RETURN: legalize_return(legalizer, inst); return (Parts){PARTS_NONE};
    default: break;
    }
    if (inst->op > IR_BEFORE_MACHINE_OPS)
        return legalize_machine_op(legalizer, inst);
    if (ir_op_has(inst->op, OP_BUFFER_ACCESS) || inst->op == IR_MAKE_RESOURCE ||
        inst->op == IR_GLOBAL_TO_LDS)
        return legalize_buffer(legalizer, inst);
    if (inst->type == IR_VOID) {
        legalize_effect(legalizer, inst);
        return (Parts){PARTS_NONE};
    }
    IrValue answer = legalize_query(legalizer, inst);
    return answer ? value_parts(answer) : legalize_lanewise(legalizer, inst);
}

// For each value, how many bits its !range or range attribute allows it; or 0.
static const uint8_t *find_bounds(const IrFunction *source, Arena *arena) {
    uint8_t *bounds = source->ranges.count ? NEW_ARRAY(arena, uint8_t, source->insts.count) : NULL;
    FOR_EACH (const IrRange, range, source->ranges)
        bounds[range->value] = (uint8_t)MAX(bit_length(range->high - 1), 1);
    return bounds;
}

// An integer of less than a dword has undefined bits above it, unless a load has cleared them.
static void apply_bound(Legalizer *legalizer, IrValue value, unsigned bound) {
    Builder *builder = &legalizer->builder;
    unsigned bits = info_of(legalizer, type_of(legalizer, value))->bits;
    if (bound >= MIN(bits, 33U))
        return;
    IrValue whole = scalar_of(legalizer, value),
            low = bits > 32 ? build_low(builder, whole) : whole;
    if (known_unsigned_bits(builder->function, whole, bound) ||
        !known_unsigned_bits(builder->function, low, bits))
        return;
    builder->has_bounds = true;
    low = legalizer->enforces_bounds ? build_with(builder, IR_AND, IR_I32, low, low_mask(bound))
                                     : build_aux(builder, IR_BOUNDED, IR_I32, bound, low, 0, 0);
    legalizer->parts[value] =
        value_parts(bits > 32 ? build_pair(builder, low, build_word(builder, 0)) : low);
}

static void legalize_block(Legalizer *legalizer, Phis *phis) {
    Builder *builder = &legalizer->builder;
    legalize_phis(legalizer, phis);
    IR_FOR_EACH_INST (value, legalizer->source, builder->block) {
        const IrInst *inst = source_inst(legalizer, value);
        if (inst->location)
            builder->location = inst->location;
        builder->flags = 0;
        if (!inst->next)
            feed_phis(legalizer, phis);
        IrValue first = builder->function->ir.insts.count;
        legalizer->parts[value] = legalize_inst(legalizer, phis, value);
        if (legalizer->bounds && legalizer->bounds[value])
            apply_bound(legalizer, value, legalizer->bounds[value]);
        if (inst->flags & IR_LDS_GROUPS)
            mark_lds_groups(builder, first, inst->flags);
    }
}

LegalFunction *legalize(const IrFunction *source, const Flow *flow, const ModulePlan *module,
                        LegalOptions options, Arena *arena, Arena *scratch) {
    const FunctionPlan *plan = plan_of(module, source);
    LegalFunction model = {*source, *flow, plan, &plan->target, options.log, options.rewrites};
    Legalizer legalizer = {
        .builder = builder_start(&model, source->insts.count * 3 / 2 + 64, arena, scratch),
        .source = source,
        .module = module,
        .plan = plan,
        .arena = scratch,
        .contract_all = options.contract_all,
        .contract_none = options.contract_none,
        .enforces_bounds = options.enforces_bounds,
        .bounds = find_bounds(source, scratch),
        .parts = NEW_ARRAY(scratch, Parts, source->insts.count)};
    if (plan->is_kernel)
        legalizer.unclobbered = find_unclobbered_loads(source, flow, scratch);
    legalizer.builder.location = module->module->symbols.items[source->symbol].location;
    legalize_parameters(&legalizer);
    for (IrValue value = 1; legalizer.bounds && value <= source->param_count; value++)
        if (legalizer.bounds[value])
            apply_bound(&legalizer, value, legalizer.bounds[value]);
    Phis phis = index_phis(source, scratch);
    for (IrBlockId block = 0; block < flow->count; block++) {
        legalizer.builder.block = block;
        legalize_block(&legalizer, &phis);
    }
    return legalizer.builder.function;
}
