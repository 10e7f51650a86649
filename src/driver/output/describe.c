#include "driver/output/describe.h"

#include "base/bits.h"

#include <stdlib.h>

static bool has_word(String list, const char *word) {
    for (uint32_t start = 0, end = 0; start < list.length; start = ++end) {
        while (end < list.length && list.data[end] != ' ')
            end++;
        if (string_is((String){list.data + start, end - start}, word))
            return true;
    }
    return false;
}

static bool is_image_type(String name) {
    return (string_starts_with(name, "image1d_") || string_starts_with(name, "image2d_") ||
            string_starts_with(name, "image3d_")) &&
           memcmp(name.data + name.length - 2, "_t", 2) == 0;
}

// Returns null for a plain value or pointer.
static const char *opencl_kind(const IrArgumentInfo *info) {
    if (has_word(info->qualifiers, "pipe"))
        return "pipe";
    if (is_image_type(info->base_type_name))
        return "image";
    if (string_is(info->base_type_name, "sampler_t"))
        return "sampler";
    return string_is(info->base_type_name, "queue_t") ? "queue" : NULL;
}

static const char *access_word(String access) {
    static const char words[][11] = {"read_only", "write_only", "read_write"};
    for (unsigned i = 0; i < COUNT_OF(words); i++)
        if (string_is(access, words[i]))
            return words[i];
    return NULL;
}

static ObjectArgument describe_argument(const IrFunction *function, const IrParam *param,
                                        PlanArgument place) {
    static const char spaces[][9] = {"generic", "global", "region", "local", "constant", "private"};
    static const IrArgumentInfo no_info;
    const IrArgumentInfo *info =
        function->argument_infos ? &function->argument_infos[param - function->params] : &no_info;
    const IrTypeInfo *type =
        ir_type(function, param->flags & PARAM_BYREF ? param->pointee : param->type);
    ObjectArgument argument = {.name = info->name.length ? info->name : param->name,
                               .type_name = info->type_name,
                               .value_kind = opencl_kind(info),
                               .access = access_word(info->access),
                               .offset = place.offset,
                               .size = place.size,
                               .is_const = has_word(info->qualifiers, "const"),
                               .is_restrict = has_word(info->qualifiers, "restrict"),
                               .is_volatile = has_word(info->qualifiers, "volatile"),
                               .is_pipe = has_word(info->qualifiers, "pipe")};
    if ((param->flags & PARAM_NOALIAS) && (param->flags & (PARAM_READONLY | PARAM_WRITEONLY)))
        argument.actual_access = param->flags & PARAM_READONLY ? "read_only" : "write_only";
    bool is_pointer = type->kind == KIND_POINTER;
    if (is_pointer && type->space == SPACE_LDS)
        argument.pointee_alignment = MAX(param->alignment, 1);
    if (!argument.value_kind && is_pointer) {
        argument.value_kind = type->space == SPACE_LDS ? "dynamic_shared_pointer" : "global_buffer";
        argument.address_space = type->space < COUNT_OF(spaces) ? spaces[type->space] : NULL;
    } else if (!argument.value_kind) {
        argument.value_kind = "by_value";
    }
    return argument;
}

static uint32_t hidden_arguments(const ModulePlan *module, const FunctionPlan *plan) {
    static const struct {
        char attribute[32];
        uint8_t hidden;
        uint8_t offset, offset_v4; // 0 for one that only its attribute rules out
    } optional[] = {{"amdgpu-no-hostcall-ptr", HIDDEN_HOSTCALL, 80, 24},
                    {"amdgpu-no-multigrid-sync-arg", HIDDEN_MULTIGRID, 88, 48},
                    {"amdgpu-no-heap-ptr", HIDDEN_HEAP, 96, 0},
                    {"amdgpu-no-default-queue", HIDDEN_DEFAULT_QUEUE, 104, 32},
                    {"amdgpu-no-completion-action", HIDDEN_COMPLETION, 112, 40},
                    {"amdgpu-no-queue-ptr", HIDDEN_QUEUE}};
    uint32_t reads =
        module->infers_inputs && !plan->calls_unknown ? plan->hidden_reads : PLAN_ALL_HIDDEN_SLOTS;
    uint32_t hidden = plan->function->module->printf_formats.count ? HIDDEN_PRINTF : 0;
    for (unsigned i = 0; i < COUNT_OF(optional); i++) {
        unsigned offset = module->version == 4 ? optional[i].offset_v4 : optional[i].offset;
        bool may_read = !offset || (reads >> offset / PLAN_HIDDEN_SLOT_SIZE & 1);
        if (may_read && !ir_attribute(plan->function->attributes, optional[i].attribute))
            hidden |= optional[i].hidden;
    }
    return hidden | (plan->uses_dynamic_lds ? HIDDEN_DYNAMIC_LDS : 0);
}

static void describe_launch(const IrFunction *function, ObjectKernel *kernel) {
    memcpy(kernel->required_size, function->required_size, sizeof kernel->required_size);
    memcpy(kernel->size_hint, function->size_hint, sizeof kernel->size_hint);
    const String *groups = ir_attribute(function->attributes, "amdgpu-max-num-workgroups");
    uint32_t most[3];
    if (groups && plan_parse_numbers(*groups, most, 3) == 3)
        for (unsigned axis = 0; axis < 3; axis++)
            kernel->max_workgroups[axis] = most[axis] == UINT32_MAX ? 0 : most[axis];
    const String *uniform = ir_attribute(function->attributes, "uniform-work-group-size");
    kernel->uniform_workgroups = uniform && !string_is(*uniform, "false");
    if (ir_attribute(function->attributes, "device-init"))
        kernel->kind = "init";
    else if (ir_attribute(function->attributes, "device-fini"))
        kernel->kind = "fini";
}

// Zeros mean no clusters, and 1024 on each axis leaves their size to the launch.
static void describe_clusters(const ModulePlan *plan, const IrFunction *function,
                              ObjectKernel *kernel) {
    enum { VARIABLE_SIZE = 1024 };
    const String *text = ir_attribute(function->attributes, "amdgpu-cluster-dims");
    if (!text)
        return;
    Diag *diag = plan->module->arena->diag;
    Location location = plan->module->symbols.items[function->symbol].location;
    uint32_t size[3] = {0};
    bool is_list = plan_parse_numbers(*text, size, 3) == 3;
    bool is_cube = size[0] == size[1] && size[1] == size[2];
    if (is_list && is_cube && (!size[0] || size[0] == VARIABLE_SIZE))
        return;
    if (!is_list || !size[0] || !size[1] || !size[2])
        diag_fail(diag, location, "\"%.*s\" is not a valid value for \"amdgpu-cluster-dims\"",
                  STRING_ARGS(*text));
    if (plan->version >= 6)
        memcpy(kernel->cluster_size, size, sizeof size);
    else if (target_has(kernel->target, FEATURE_CLUSTERS) && !(is_cube && size[0] == 1))
        diag_fail(diag, location, "\"amdgpu-cluster-dims\" needs code object version 6");
}

// IR that LLVM 20 or earlier has lowered names it in an attribute.
static String runtime_handle(const IrFunction *kernel) {
    if (kernel->associated)
        return kernel->module->symbols.items[kernel->associated - 1].name;
    const String *name = ir_attribute(kernel->attributes, "runtime-handle");
    return name ? *name : (String){0};
}

static ObjectKernel *describe_kernel(const ModulePlan *module, const FunctionPlan *plan) {
    Arena *arena = module->module->arena;
    const IrFunction *function = plan->function;
    ObjectKernel *kernel = NEW(arena, ObjectKernel);
    *kernel = (ObjectKernel){.target = &plan->target,
                             .max_waves = plan->max_waves,
                             .hidden_offset = plan->hidden_offset,
                             .hidden_size = plan->hidden_size,
                             .hidden = plan->hidden_size ? hidden_arguments(module, plan) : 0,
                             .kernarg_size = plan->kernarg_size,
                             .kernarg_alignment = plan->kernarg_alignment,
                             .max_workgroup_size = plan->max_workgroup_size,
                             .vector_type_hint = function->vector_type_hint,
                             .runtime_handle = runtime_handle(function)};
    kernel->named_barriers = plan->named_barriers;
    describe_launch(function, kernel);
    describe_clusters(module, function, kernel);
    RESERVE(arena, kernel->arguments, function->param_count);
    for (uint32_t i = 0; i < function->param_count; i++)
        PUSH(arena, kernel->arguments,
             describe_argument(function, &function->params[i], plan->arguments[i]));
    return kernel;
}

static int compare_offsets(const void *left, const void *right) {
    const ObjectRelocation *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

// ELF subtracts the address of the place itself, and not that of its variable.
static ObjectRelocation describe_relocation(const IrRelocation *place) {
    if (place->is_relative)
        return (ObjectRelocation){place->offset, (int64_t)((uint64_t)place->addend + place->offset),
                                  place->symbol,
                                  place->size == 8 ? RELOCATE_REL64 : RELOCATE_REL32};
    return (ObjectRelocation){place->offset, place->addend, place->symbol,
                              place->size == 8 ? RELOCATE_ABS64 : RELOCATE_ABS32};
}

static void describe_variable(const IrModule *module, const IrSymbol *source,
                              ObjectSymbol *symbol) {
    enum { WIDEST_ACCESS = 16 };
    const IrVariable *variable = source->variable;
    const IrTypeInfo *type = &module->types.infos.items[variable->type];
    symbol->kind = OBJECT_DATA;
    symbol->is_constant = variable->is_constant;
    symbol->size = type->size;
    symbol->bytes = variable->bytes;
    if (!source->alignment)
        symbol->alignment =
            MAX(1u << type->align_log2, type->size > WIDEST_ACCESS ? WIDEST_ACCESS : 1u);
    FOR_EACH (const IrRelocation, place, variable->relocations)
        PUSH(module->arena, symbol->relocations, describe_relocation(place));
    if (symbol->relocations.count)
        qsort(symbol->relocations.items, symbol->relocations.count, sizeof(ObjectRelocation),
              compare_offsets);
}

static ObjectSymbol describe_linkage(const IrModule *module, const IrSymbol *source) {
    static const uint8_t bindings[] = {
        [LINKAGE_EXTERNAL] = BINDING_GLOBAL,  [LINKAGE_WEAK] = BINDING_WEAK,
        [LINKAGE_LINKONCE] = BINDING_WEAK,    [LINKAGE_AVAILABLE_EXTERNALLY] = BINDING_GLOBAL,
        [LINKAGE_APPENDING] = BINDING_GLOBAL, [LINKAGE_INTERNAL] = BINDING_LOCAL,
        [LINKAGE_PRIVATE] = BINDING_PRIVATE};
    static const uint8_t visibilities[] = {[VISIBILITY_DEFAULT] = OBJECT_DEFAULT,
                                           [VISIBILITY_HIDDEN] = OBJECT_HIDDEN,
                                           [VISIBILITY_PROTECTED] = OBJECT_PROTECTED};
    String name = source->name;
    if (string_starts_with(name, "\1")) // which only says that the name is not to be mangled
        name = (String){name.data + 1, name.length - 1};
    if (!name.length || memchr(name.data, 0, name.length))
        diag_fail(module->arena->diag, source->location,
                  "a symbol's name can't be empty or hold a zero byte");
    return (ObjectSymbol){.name = name,
                          .section_name = source->section,
                          .location = source->location,
                          .kind = OBJECT_UNDEFINED,
                          .binding = bindings[source->linkage],
                          .visibility = visibilities[source->visibility],
                          .alignment = source->alignment};
}

static ObjectSymbol describe_symbol(const ModulePlan *plan, uint32_t index) {
    const IrModule *module = plan->module;
    const IrSymbol *source = &module->symbols.items[index];
    const SymbolPlan *use = &plan->symbols[index];
    bool is_import = !source->is_defined || source->linkage == LINKAGE_AVAILABLE_EXTERNALLY;
    if (!use->emitted && !(use->used && is_import && source->space != SPACE_LDS))
        return (ObjectSymbol){.kind = OBJECT_ABSENT};
    ObjectSymbol symbol = describe_linkage(module, source);
    if (!use->emitted)
        return symbol;
    if (source->kind == SYMBOL_VARIABLE) {
        describe_variable(module, source, &symbol);
    } else if (source->kind == SYMBOL_ALIAS) {
        symbol.kind = OBJECT_ALIAS;
        symbol.aliasee = source->aliasee;
        symbol.alias_offset = source->offset;
    } else {
        symbol.kind = OBJECT_FUNCTION;
        if (use->function->is_kernel)
            symbol.kernel = describe_kernel(plan, use->function);
        if (symbol.kernel && symbol.binding == BINDING_PRIVATE)
            symbol.binding = BINDING_LOCAL; // the metadata names it
    }
    return symbol;
}

void describe_module(const ModulePlan *plan, ObjectModule *object) {
    static const uint8_t systems[] = {[SYSTEM_AMDHSA] = OBJECT_SYSTEM_HSA,
                                      [SYSTEM_AMDPAL] = OBJECT_SYSTEM_PAL,
                                      [SYSTEM_MESA] = OBJECT_SYSTEM_MESA,
                                      [SYSTEM_NONE] = OBJECT_SYSTEM_NONE};
    const IrModule *module = plan->module;
    object->target = &plan->target;
    object->system = systems[plan->system];
    object->lines = &module->lines;
    object->printf_formats = module->printf_formats.items;
    object->printf_count = module->printf_formats.count;
    memcpy(object->opencl_version, module->opencl_version, sizeof object->opencl_version);
    RESERVE(object->arena, object->symbols, module->symbols.count + plan->order.count);
    for (uint32_t i = 0; i < module->symbols.count; i++) {
        ObjectSymbol symbol = describe_symbol(plan, i);
        bool is_binary = object->format == OBJECT_RELOCATABLE || object->format == OBJECT_LINKED;
        if (symbol.kind == OBJECT_FUNCTION && plan->symbols[i].function->is_entry && is_binary &&
            plan->system != SYSTEM_AMDHSA)
            diag_fail(
                object->arena->diag, symbol.location,
                "an object file with a kernel or a shader needs the triple amdgcn-amd-amdhsa");
        PUSH(object->arena, object->symbols, symbol);
    }
}
