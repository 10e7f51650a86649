// The processor that the text is for, and its instructions.
#include "assembler/state.h"
#include "isa/table/index.h"

enum { DIALECT_WAVE64 = 1, DIALECT_OTHER_HALVES = 2 };

// The last mention of a feature decides, so the options' come last.
static const char *make_target(const Assembly *assembly, Target *target, String features) {
    Buffer list = {.arena = assembly->arena};
    buffer_string(&list, features);
    if (features.length && assembly->options->features.length)
        buffer_char(&list, ',');
    buffer_string(&list, assembly->options->features);
    *target = target_default(target->processor);
    return target_apply_features(target, buffer_contents(&list));
}

// gfx90a is 9, 0 and 10. A generic processor has the numbers that its name gives.
static void define_version(Assembly *assembly, String name) {
    static const char symbols[][36] = {".amdgcn.gfx_generation_number",
                                       ".amdgcn.gfx_generation_minor",
                                       ".amdgcn.gfx_generation_stepping"};
    string_take(&name, "gfx");
    Scanner major = {string_take_bytes(&name, name.data[0] == '9' ? 1 : 2)};
    asm_define_number(assembly, asm_symbol(assembly, string_from(symbols[0])),
                      scanner_literal(&major));
    string_take(&name, "-");
    for (unsigned i = 1; i < COUNT_OF(symbols); i++) {
        char digit = name.length ? string_take_bytes(&name, 1).data[0] : '0';
        uint64_t number = digit >= '0' && digit <= '9'   ? digit - '0'
                          : digit >= 'a' && digit <= 'f' ? digit - 'a' + 10
                                                         : 0;
        name.length *= digit != 'g';
        asm_define_number(assembly, asm_symbol(assembly, string_from(symbols[i])), number);
    }
}

void asm_choose_target(Assembly *assembly, String cpu, String settings) {
    const Processor *processor = processor_named(cpu), *before = assembly->target.processor;
    if (!processor)
        ASM_FAIL(assembly, "the processor '%.*s' %s", STRING_ARGS(cpu), processor_refusal(cpu));
    if (before && before != processor)
        ASM_FAIL(assembly, "the text is for %s, and not for %s", processor->name, before->name);
    Target named = target_default(processor);
    assembly->target = named;
    const char *problem = target_apply_features(&named, settings);
    problem = problem ? problem : make_target(assembly, &assembly->target, settings);
    if (problem)
        ASM_FAIL(assembly, "the target features don't suit %s: %s", processor->name, problem);
    if ((named.xnack > SETTING_ANY && named.xnack != assembly->target.xnack) ||
        (named.sramecc > SETTING_ANY && named.sramecc != assembly->target.sramecc))
        ASM_FAIL(assembly, "the text has another xnack or sramecc setting than the options");
    if (before)
        return;
    define_version(assembly, cpu);
    assembly->next_free[0] = asm_symbol(assembly, STRING(".amdgcn.next_free_vgpr"));
    assembly->next_free[1] = asm_symbol(assembly, STRING(".amdgcn.next_free_sgpr"));
    for (unsigned i = 0; i < COUNT_OF(assembly->next_free); i++)
        asm_define_number(assembly, assembly->next_free[i], 0);
}

void asm_require_target(const Assembly *assembly) {
    if (!assembly->target.processor)
        ASM_FAIL(assembly, "no processor is named: give -mcpu, or start with .amdgcn_target");
}

// As in amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-.
static void read_target_id(Assembly *assembly, String id) {
    String parts[4];
    for (unsigned i = 0; i < COUNT_OF(parts); i++)
        parts[i] = string_take_up_to(&id, '-');
    if (!string_starts_with(parts[0], "amdg") || !string_is(parts[2], "amdhsa"))
        ASM_FAIL(assembly, "assembling needs the triple amdgcn-amd-amdhsa");
    String cpu = string_take_up_to(&id, ':');
    Buffer settings = {.arena = assembly->arena};
    while (id.length) {
        String item = string_take_up_to(&id, ':'), sign = item;
        if (!(string_take(&sign, "xnack") || string_take(&sign, "sramecc")) ||
            !(string_is(sign, "+") || string_is(sign, "-")))
            ASM_FAIL(assembly, "a target ID can't have '%.*s'", STRING_ARGS(item));
        buffer_format(&settings, "%s%c%.*s", settings.count ? "," : "", sign.data[0],
                      (int)item.length - 1, item.data);
    }
    asm_choose_target(assembly, cpu, buffer_contents(&settings));
}

bool asm_target_directive(Assembly *assembly, String word, Scanner *scanner) {
    if (string_is(word, ".amdgcn_target")) {
        read_target_id(assembly, asm_read_string(assembly, scanner));
    } else if (string_is(word, ".amdhsa_code_object_version")) {
        uint64_t version = scanner_integer(scanner);
        asm_check(assembly, scanner);
        if (version < 4 || version > 6)
            ASM_FAIL(assembly, "only code object versions 4 to 6 are supported");
        assembly->module.version = (unsigned)version;
    } else if (string_is(word, ".amdhsa_kernel")) {
        asm_start_kernel(assembly, scanner);
    } else if (string_is(word, ".amdgpu_metadata")) {
        asm_metadata(assembly, scanner_rest(scanner));
        scanner->at = scanner->line.length;
    } else {
        return false;
    }
    return true;
}

// The text doesn't say how large its waves are, or whether it spells halves as v0.l. Neither
// changes what an instruction's encoding means, so unless -mattr decides, each is tried.
static const IsaIndex *index_of_dialect(Assembly *assembly, unsigned dialect) {
    if (!assembly->dialects[dialect]) {
        Target target = assembly->target;
        Buffer list = {.arena = assembly->arena};
        if (dialect & DIALECT_WAVE64)
            buffer_text(&list, "+wavefrontsize64");
        if ((dialect & DIALECT_OTHER_HALVES) && target_has(&target, FEATURE_TRUE16_ENCODING))
            buffer_format(&list, "%s%creal-true16", list.count ? "," : "",
                          target_has(&target, FEATURE_REAL_TRUE16) ? '-' : '+');
        bool differs = dialect && !make_target(assembly, &target, buffer_contents(&list)) &&
                       (target.wave_size != assembly->target.wave_size ||
                        target.subsets != assembly->target.subsets);
        assembly->dialects[dialect] =
            differs || !dialect ? isa_index(assembly->arena, &target) : assembly->dialects[0];
    }
    return assembly->dialects[dialect];
}

static IsaParsed parse(Assembly *assembly, String line) {
    IsaParsed first =
        isa_parse_with(index_of_dialect(assembly, assembly->dialect), line, &assembly->names);
    for (unsigned i = 0; first.error && i < DIALECT_COUNT; i++) {
        IsaParsed other = isa_parse_with(index_of_dialect(assembly, i), line, &assembly->names);
        if (!other.error) {
            assembly->dialect = i;
            return other;
        }
    }
    asm_check(assembly, &(Scanner){line, .error = first.error, .error_at = first.error_column});
    return first;
}

// Raises .amdgcn.next_free_vgpr or .amdgcn.next_free_sgpr.
static void count_register(Assembly *assembly, IsaOperand operand) {
    bool is_scalar = operand.reg < REG_VCC;
    if (operand.kind != ISA_REGISTER ||
        (!is_scalar && (operand.reg < REG_VGPR0 || operand.reg >= REG_VGPR0 + 256)))
        return;
    uint32_t symbol = assembly->next_free[is_scalar];
    uint64_t end = (uint64_t)operand.reg + operand.size - (is_scalar ? REG_SGPR0 : REG_VGPR0);
    IsaValue value = LAST(assembly->symbols.items[symbol].definitions).value;
    if (!isa_value_is_number(value))
        ASM_FAIL(assembly, "the counts of registers must be numbers");
    if (end > value.number)
        asm_define_number(assembly, symbol, end);
}

void asm_instruction(Assembly *assembly, String line) {
    asm_require_target(assembly);
    IsaParsed parsed = parse(assembly, line);
    uint32_t words[ISA_MAX_WORDS];
    unsigned count = isa_encode(&assembly->dialects[assembly->dialect]->target, parsed.inst, words);
    asm_place_line(assembly);
    asm_emit(assembly, words, sizeof *words * count);
    String text = parsed.label.length ? parsed.label : parsed.late_literal;
    Fixup fixup = {{text, assembly->place}, assembly->place.offset, FIXUP_BRANCH, 2};
    fixup.expression.place.location = preprocess_location(&assembly->preprocessor, text.data);
    if (parsed.label.length) {
        uint32_t growth;
        fixup.growth = asm_next_growth(assembly, &growth);
        asm_emit(assembly, &(uint32_t){ENCODED_S_NOP}, growth);
    } else {
        fixup.kind = FIXUP_LITERAL;
        fixup.size = parsed.late_literal_size;
        fixup.offset = asm_offset(assembly) - fixup.size;
    }
    if (text.length)
        asm_add_fixup(assembly, fixup);
    for (unsigned half = 0; half <= (parsed.inst->form == FORM_DUAL_X); half++) {
        for (unsigned i = 0; i < ISA_MAX_DEFS; i++)
            count_register(assembly, parsed.inst[half].defs[i]);
        for (unsigned i = 0; i < ISA_MAX_SRCS; i++)
            count_register(assembly, parsed.inst[half].srcs[i]);
    }
}
