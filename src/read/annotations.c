#include "read/annotations.h"

#include "base/bits.h"
#include "ir/legal.h"

enum { MAX_HALF_ULPS = 255 };

Range range_between(uint64_t low, uint64_t high, unsigned width) {
    low &= low_mask(width);
    high &= low_mask(width);
    if (!high && low && width < 64)
        high = UINT64_C(1) << width;
    return low < high && width <= 64 ? (Range){low, high} : (Range){0, 0};
}

void add_range(IrFunction *function, IrValue value, Range range) {
    const IrInst *inst = ir_inst(function, value);
    if (range.low != range.high && ir_type(function, inst->type)->kind == KIND_INTEGER)
        PUSH(function->arena, function->ranges, (IrRange){value, range.low, range.high});
}

enum { FARTHEST_ASSUMPTION = 256 }; // in instructions, from the value

// Whether a lane that has the value surely gets to the present end of the block.
static bool reaches_end(const IrFunction *function, IrValue value, IrBlockId block) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_PARAM ? block != 0 : inst->block != block)
        return false;
    IrValue next = inst->op == IR_PARAM ? ir_block(function, 0)->first : inst->next;
    for (unsigned step = 0; next && step < FARTHEST_ASSUMPTION; step++, next = inst->next) {
        inst = ir_inst(function, next);
        if (ir_op_has(inst->op, OP_WRITES) && !ir_op_has(inst->op, OP_POINTER_ACCESS))
            return false;
    }
    return !next;
}

// A value has at most one entry, and that of one which reaches the end of the block is recent.
static IrRange *recent_range(const IrFunction *function, IrValue value) {
    uint32_t count = MIN(function->ranges.count, FARTHEST_ASSUMPTION + function->param_count + 1);
    for (uint32_t i = function->ranges.count; i > function->ranges.count - count; i--)
        if (function->ranges.items[i - 1].value == value)
            return &function->ranges.items[i - 1];
    return NULL;
}

void add_assumption(IrFunction *function, IrBlockId block, IrValue condition) {
    const IrInst *test = ir_inst(function, condition);
    if (test->op != IR_ICMP || ir_inst(function, test->args[1])->op != IR_CONST ||
        !reaches_end(function, test->args[0], block))
        return;
    const IrInst *constant = ir_inst(function, test->args[1]);
    uint64_t ones = low_mask(ir_type(function, constant->type)->bits), half = ones / 2 + 1;
    uint64_t bound = ir_const_bits(constant);
    IrRange *earlier = recent_range(function, test->args[0]);
    bool is_natural = earlier && earlier->high <= half;
    Range range = {0};
    if (test->aux == (CMP_SIGNED | CMP_GT) || test->aux == (CMP_SIGNED | CMP_GE))
        range = (Range){(bound + !(test->aux & CMP_EQ)) & ones, half};
    else if ((test->aux & (CMP_LT | CMP_GT)) == CMP_LT && bound < half &&
             (is_natural || !(test->aux & CMP_SIGNED)))
        range.high = bound + (test->aux & CMP_EQ);
    if (earlier)
        range = (Range){MAX(range.low, earlier->low), MIN(range.high, earlier->high)};
    if (range.low < range.high && earlier)
        *earlier = (IrRange){earlier->value, range.low, range.high};
    else if (range.low < range.high)
        add_range(function, test->args[0], range);
}

static const struct {
    char name[16];
    uint8_t number, convention;
} conventions[] = {
    {"ccc", 0, CONVENTION_C},
    {"amdgpu_kernel", 91, CONVENTION_KERNEL},
    {"spir_kernel", 76, CONVENTION_KERNEL},
    {"fastcc", 8, CONVENTION_C},
    {"coldcc", 9, CONVENTION_C},
    {"spir_func", 75, CONVENTION_C},
    {"amdgpu_gfx", 100, CONVENTION_GFX},
    {"amdgpu_ps", 89, CONVENTION_PIXEL_SHADER},
    {"amdgpu_cs", 90, CONVENTION_COMPUTE_SHADER},
    {"amdgpu_vs", 87, CONVENTION_OTHER_SHADER},
    {"amdgpu_gs", 88, CONVENTION_OTHER_SHADER},
    {"amdgpu_hs", 93, CONVENTION_OTHER_SHADER},
    {"amdgpu_ls", 95, CONVENTION_OTHER_SHADER},
    {"amdgpu_es", 96, CONVENTION_OTHER_SHADER},
};

bool convention_named(String name, uint8_t *convention) {
    for (size_t i = 0; i < COUNT_OF(conventions); i++)
        if (string_is(name, conventions[i].name))
            return convention_numbered(conventions[i].number, convention);
    return false;
}

bool convention_numbered(uint64_t number, uint8_t *convention) {
    for (size_t i = 0; i < COUNT_OF(conventions); i++) {
        if (number == conventions[i].number) {
            *convention = conventions[i].convention;
            return true;
        }
    }
    return false;
}

bool predicate_numbered(uint64_t number, IrOp *op, unsigned *predicate) {
    enum { FLOAT_PREDICATES = 16, FIRST_INTEGER_PREDICATE = 32 };
    static const uint8_t on_integers[] = {CMP_EQ, CMP_NE,  CMP_GT,  CMP_GE,  CMP_LT,
                                          CMP_LE, CMP_SGT, CMP_SGE, CMP_SLT, CMP_SLE};
    *op = number < FLOAT_PREDICATES ? IR_FCMP : IR_ICMP;
    if (*op == IR_ICMP && number - FIRST_INTEGER_PREDICATE >= COUNT_OF(on_integers))
        return false;
    *predicate = *op == IR_FCMP ? (unsigned)number : on_integers[number - FIRST_INTEGER_PREDICATE];
    return true;
}

bool set_scope(IrAccess *access, String name) {
    static const struct {
        char name[20];
        uint8_t scope;
        bool one_space;
    } scopes[] = {{"agent", SCOPE_AGENT},
                  {"agent-one-as", SCOPE_AGENT, true},
                  {"workgroup", SCOPE_WORKGROUP},
                  {"workgroup-one-as", SCOPE_WORKGROUP, true},
                  {"cluster", SCOPE_AGENT},
                  {"cluster-one-as", SCOPE_AGENT, true},
                  {"wavefront", SCOPE_WAVE},
                  {"wavefront-one-as", SCOPE_WAVE, true},
                  {"singlethread", SCOPE_THREAD},
                  {"singlethread-one-as", SCOPE_THREAD, true},
                  {"", SCOPE_SYSTEM},
                  {"one-as", SCOPE_SYSTEM, true}};
    for (size_t i = 0; i < COUNT_OF(scopes); i++) {
        if (string_is(name, scopes[i].name)) {
            access->scope = scopes[i].scope;
            access->one_space = scopes[i].one_space;
            return true;
        }
    }
    return false;
}

void add_ordering(IrAccess *access, IrOrdering ordering) {
    bool both = ordering == ORDER_ACQUIRE && access->ordering == ORDER_RELEASE;
    access->ordering = both ? ORDER_ACQ_REL : MAX((IrOrdering)access->ordering, ordering);
}

void set_access_flag(IrAccess *access, String name) {
    if (string_is(name, "invariant.load") || string_is(name, "amdgpu.noclobber"))
        access->invariant = true;
    else if (string_is(name, "nontemporal"))
        access->nontemporal = true;
    else if (string_is(name, "amdgpu.no.fine.grained.memory"))
        access->no_fine_grained = true;
    else if (string_is(name, "amdgpu.no.remote.memory"))
        access->no_remote = true;
    else if (string_is(name, "amdgpu.ignore.denormal.mode"))
        access->ignore_denormals = true;
}

void exclude_spaces(IrAccess *access, Range spaces) {
    if (spaces.low <= SPACE_PRIVATE && SPACE_PRIVATE < spaces.high)
        access->not_private = true;
}

uint32_t half_ulps(uint32_t float_bits) {
    float ulps;
    memcpy(&ulps, &float_bits, sizeof ulps);
    return ulps > 0 ? (uint32_t)MIN(2 * ulps, (float)MAX_HALF_ULPS) : 0;
}

unsigned fence_tag_spaces(String prefix, String space) {
    if (!string_is(prefix, "amdgpu-synchronize-as") && !string_is(prefix, "amdgpu-as"))
        return 0;
    return (unsigned)string_is(space, "global") << SPACE_GLOBAL |
           (unsigned)string_is(space, "local") << SPACE_LDS;
}

void limit_fence(IrAccess *access, unsigned spaces) {
    access->skip_global = spaces == 1 << SPACE_LDS;
    access->skip_lds = spaces == 1 << SPACE_GLOBAL;
}

String spell_type_hint(Arena *arena, const IrTypeInfo *info, bool is_unsigned) {
    static const char names[][8] = {[IR_I8] = "char",   [IR_I16] = "short", [IR_I32] = "int",
                                    [IR_I64] = "long",  [IR_F16] = "half",  [IR_F32] = "float",
                                    [IR_F64] = "double"};
    if (info->element >= COUNT_OF(names) || !names[info->element][0])
        return STRING("unknown");
    Buffer name = {.arena = arena};
    buffer_text(&name, is_unsigned && info->element <= IR_I64 ? "u" : "");
    buffer_text(&name, names[info->element]);
    if (info->kind == KIND_VECTOR)
        buffer_decimal(&name, info->count);
    return buffer_contents(&name);
}

static String *field_named(IrArgumentInfo *info, String name) {
    const struct {
        const char *name;
        String *field;
    } fields[] = {
        {"kernel_arg_name", &info->name},
        {"kernel_arg_type", &info->type_name},
        {"kernel_arg_base_type", &info->base_type_name},
        {"kernel_arg_access_qual", &info->access},
        {"kernel_arg_type_qual", &info->qualifiers},
    };
    for (unsigned i = 0; i < COUNT_OF(fields); i++)
        if (string_is(name, fields[i].name))
            return fields[i].field;
    return NULL;
}

bool is_argument_info(String name) {
    return field_named(&(IrArgumentInfo){0}, name);
}

void set_argument_info(Arena *arena, IrFunction *function, uint32_t index, String name,
                       String value) {
    if (!function->argument_infos)
        function->argument_infos = NEW_ARRAY(arena, IrArgumentInfo, function->param_count);
    *field_named(&function->argument_infos[index], name) = value;
}

void set_absolute_address(IrModule *module, uint32_t index, Range addresses) {
    IrSymbol *symbol = &module->symbols.items[index];
    if (symbol->kind != SYMBOL_VARIABLE || symbol->space != SPACE_LDS ||
        addresses.low == addresses.high)
        return;
    if (addresses.high - addresses.low != 1 || addresses.low > INT32_MAX)
        diag_fail(module->arena->diag, symbol->location,
                  "!absolute_symbol must give the LDS variable '%.*s' one address, under 2 GiB",
                  STRING_ARGS(symbol->name));
    symbol->is_absolute = true;
    symbol->offset = addresses.low;
}

static bool is_version_flag(String key) {
    return string_is(key, "amdhsa_code_object_version") ||
           string_is(key, "amdgpu_code_object_version");
}

bool is_obeyed_flag(String key) {
    return is_version_flag(key) || string_is(key, "amdgpu.xnack") ||
           string_is(key, "amdgpu.sramecc");
}

void set_module_flag(IrModule *module, String key, uint32_t value) {
    if (is_version_flag(key))
        module->code_object_version = value / 100;
    else
        *(string_is(key, "amdgpu.xnack") ? &module->xnack : &module->sramecc) =
            value ? FLAG_ON : FLAG_OFF;
}

static const char *refusal_of(Arena *arena, String key) {
    Buffer text = {.arena = arena};
    buffer_format(&text, "the attribute '%.*s' is not supported", STRING_ARGS(key));
    return text.items;
}

// Each of these asks for code, a mode or a placement that gfxc does not make.
const char *problem_with_attribute(Arena *arena, IrAttribute attribute) {
    static const struct {
        char key[36];
        uint8_t length;
        bool allows_zero; // which asks for nothing
    } refused[] = {
#define KEY(text) text, sizeof(text) - 1
        {KEY("naked")},
        {KEY("returns_twice")},
        {KEY("amdgpu-tg-split")},
        {KEY("amdgpu-gds-size"), true},
        {KEY("amdgpu-dynamic-vgpr-block-size"), true},
        {KEY("amdgpu-hard-clause-length-limit")},
        {KEY("amdgpu-ps-wqm-outputs")},
        {KEY("trap-func-name")},
        {KEY("instrument-function-entry-inlined")},
        {KEY("instrument-function-exit-inlined")},
        {KEY("patchable-function-entry"), true},
        {KEY("patchable-function-prefix"), true},
        {KEY("implicit-section-name")},
        {KEY("bss-section")},
        {KEY("data-section")},
        {KEY("rodata-section")},
        {KEY("relro-section")},
#undef KEY
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        if (string_equal(attribute.key, (String){refused[i].key, refused[i].length}) &&
            !(refused[i].allows_zero && string_is(attribute.value, "0")))
            return refusal_of(arena, attribute.key);
    return NULL;
}

// These two move an argument.
const char *problem_with_param_attribute(Arena *arena, String key) {
    return string_is(key, "alignstack") || string_is(key, "amdgpu-hidden-argument")
               ? refusal_of(arena, key)
               : NULL;
}

void spell_denormals(Arena *arena, unsigned modes, IrAttribute attributes[2]) {
    static const char names[][16] = {"ieee", "preserve-sign", "positive-zero", "dynamic"};
    for (unsigned i = 0; i < 2; i++, modes >>= 4) {
        Buffer value = {.arena = arena};
        buffer_format(&value, "%s,%s", names[modes & 3], names[modes >> 2 & 3]);
        attributes[i] = (IrAttribute){string_from(i ? "denormal-fp-math-f32" : "denormal-fp-math"),
                                      buffer_contents(&value)};
    }
}

void set_loop_property(IrInst *back_edge, String name, uint32_t number) {
    if (string_is(name, "llvm.loop.unroll.disable"))
        back_edge->aux = IR_UNROLL_NEVER;
    else if (string_is(name, "llvm.loop.unroll.count") && back_edge->aux != IR_UNROLL_NEVER)
        back_edge->aux = MIN(number, IR_UNROLL_ALL);
    else if (!back_edge->aux && (string_is(name, "llvm.loop.unroll.enable") ||
                                 string_is(name, "llvm.loop.unroll.full")))
        back_edge->aux = IR_UNROLL_ALL;
}

// clang's scalar types hang from "omnipotent char", and each kind of pointer from "any pointer".
uint16_t type_class_of(const TypePath *path) {
    static const char kinds[][12] = {"bool",   "short", "int",      "long",   "long long",  "float",
                                     "double", "half",  "_Float16", "__bf16", "any pointer"};
    if (path->count < 3 || !string_is(path->names[path->count - 2], "omnipotent char"))
        return 0;
    bool is_cpp = string_is(path->names[path->count - 1], "Simple C++ TBAA");
    if (!is_cpp && !string_is(path->names[path->count - 1], "Simple C/C++ TBAA"))
        return 0;
    for (unsigned i = 0; i < COUNT_OF(kinds); i++)
        if (string_is(path->names[path->count - 3], kinds[i]))
            return (uint16_t)((i + 1) | (is_cpp ? IR_TYPE_IS_CPP : 0));
    return 0;
}

bool is_scope_list(String metadata_name) {
    return string_is(metadata_name, "alias.scope") || string_is(metadata_name, "noalias");
}

void add_scope(ScopeDraft *draft, uint32_t scope) {
    if (draft->count < IR_MAX_SCOPES)
        draft->items[draft->count] = scope;
    draft->count++;
}

void add_alias_scopes(IrFunction *function, IrValue value, bool excludes, const ScopeDraft *draft) {
    if (!draft->count || draft->count > IR_MAX_SCOPES)
        return;
    const uint32_t *items = arena_copy(function->arena, draft->items, draft->count * sizeof *items);
    PUSH(function->arena, function->alias_scopes,
         (IrAliasScopes){value, excludes, {items, draft->count}});
}
