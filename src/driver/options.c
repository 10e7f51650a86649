// Options by the names of llc's flags, for the command and the API alike.
#include "driver/options.h"

#include "driver/run_passes.h"
#include "driver/triple.h"

#include <stdlib.h>

typedef struct Option Option;
typedef void OptionSetter(GfxcOptions *options, const Option *option, const char *value);

struct Option {
    const char *name;
    OptionSetter *set;
    bool needs_value;
    const char *choices; // with ", " between them; a choice is stored as its position
    size_t field;        // the offset of what it sets, or 0 if it changes nothing
    Feature feature;
};

static String keep(GfxcOptions *options, const char *text) {
    size_t length = strlen(text);
    return (String){arena_copy(&options->arena, text, length), (uint32_t)length};
}

static void set_choice(GfxcOptions *options, const Option *option, const char *value) {
    uint8_t position = 0;
    for (const char *choice = option->choices;; position++) {
        size_t length = strcspn(choice, ",");
        if (length == strlen(value) && memcmp(choice, value, length) == 0)
            break;
        if (!choice[length])
            diag_fail(&options->diag, NO_LOCATION, "-%s takes one of %s, and not '%s'",
                      option->name, option->choices, value);
        choice += length + 2;
    }
    if (option->field)
        *((uint8_t *)options + option->field) = position;
}

static bool is_on(GfxcOptions *options, const Option *option, const char *value) {
    bool on = !value || strcmp(value, "1") == 0 || strcmp(value, "true") == 0;
    if (!on && strcmp(value, "0") != 0 && strcmp(value, "false") != 0)
        diag_fail(&options->diag, NO_LOCATION, "-%s takes 0, 1, true or false, and not '%s'",
                  option->name, value);
    return on;
}

static void set_switch(GfxcOptions *options, const Option *option, const char *value) {
    bool on = is_on(options, option, value);
    if (option->field)
        *(bool *)((char *)options + option->field) = on;
}

static void set_function_calls(GfxcOptions *options, const Option *option, const char *value) {
    options->avoids_calls = !is_on(options, option, value);
}

// Its Feature says that the switch is off.
static void set_permission(GfxcOptions *options, const Option *option, const char *value) {
    feature_set_put(&options->plan.requested, option->feature, !is_on(options, option, value));
}

static void set_triple(GfxcOptions *options, const Option *option, const char *value) {
    (void)option;
    if (*value)
        parse_triple(&options->diag, NO_LOCATION, string_from(value));
    options->triple = keep(options, value);
}

static String joined_lists(GfxcOptions *options, String first, String second) {
    Buffer list = {.arena = &options->arena};
    buffer_string(&list, first);
    if (first.length && second.length)
        buffer_char(&list, ',');
    buffer_string(&list, second);
    return buffer_contents(&list);
}

// Turns the "xnack+:sramecc-" of a target ID into "+xnack,-sramecc".
static String read_target_id(GfxcOptions *options, const Processor *processor, String rest) {
    Target target = target_default(processor);
    Buffer list = {.arena = &options->arena};
    while (rest.length) {
        String item = string_take_up_to(&rest, ':'), sign = item;
        bool is_xnack = string_take(&sign, "xnack");
        if (!(is_xnack || string_take(&sign, "sramecc")) ||
            !(string_is(sign, "+") || string_is(sign, "-")))
            diag_fail(&options->diag, NO_LOCATION,
                      "a target ID takes xnack+, xnack-, sramecc+ and sramecc-, and not '%.*s'",
                      STRING_ARGS(item));
        const char *name = is_xnack ? "xnack" : "sramecc";
        uint8_t *setting = is_xnack ? &target.xnack : &target.sramecc;
        if (*setting == SETTING_UNSUPPORTED)
            diag_fail(&options->diag, NO_LOCATION, "%s has no %s setting", processor->name, name);
        if (*setting != SETTING_ANY)
            diag_fail(&options->diag, NO_LOCATION, "the target ID names %s twice", name);
        *setting = sign.data[0] == '+' ? SETTING_ON : SETTING_OFF;
        buffer_format(&list, "%s%c%s", list.count ? "," : "", sign.data[0], name);
    }
    return buffer_contents(&list);
}

static void set_cpu(GfxcOptions *options, const Option *option, const char *value) {
    (void)option;
    String rest = keep(options, value), name = rest.length ? string_take_up_to(&rest, ':') : rest;
    const Processor *processor = processor_named(name);
    if (*value && !processor)
        diag_fail(&options->diag, NO_LOCATION, "the processor '%.*s' %s", STRING_ARGS(name),
                  processor_refusal(name));
    options->id_features = processor ? read_target_id(options, processor, rest) : rest;
    options->plan.cpu = name;
    options->plan.features = joined_lists(options, options->id_features, options->attr_features);
}

static void add_features(GfxcOptions *options, const Option *option, const char *value) {
    (void)option;
    options->attr_features = joined_lists(options, options->attr_features, string_from(value));
    options->plan.features = joined_lists(options, options->id_features, options->attr_features);
}

static void add_passes(GfxcOptions *options, const Option *option, const char *value) {
    (void)option;
    check_pass_names(&options->diag, string_from(value));
    options->passes = joined_lists(options, options->passes, string_from(value));
}

static void set_last_pass(GfxcOptions *options, const Option *option, const char *value) {
    (void)option;
    options->stop_after = (uint8_t)machine_pass_named(&options->diag, string_from(value));
}

static void set_denormals(GfxcOptions *options, const Option *option, const char *value) {
    uint8_t mode;
    bool dynamic;
    if (!plan_parse_denormals(string_from(value), &mode, &dynamic))
        diag_fail(&options->diag, NO_LOCATION,
                  "-%s takes one of ieee, preserve-sign, positive-zero, dynamic, and not '%s'",
                  option->name, value);
    *(String *)((char *)options + option->field) = keep(options, value);
}

static void set_version(GfxcOptions *options, const Option *option, const char *value) {
    set_choice(options, option, value);
    options->code_object_version = (uint8_t)(*value - '0');
}

static void ignore(GfxcOptions *options, const Option *option, const char *value) {
    (void)options, (void)option, (void)value;
}

static uint32_t number_between(GfxcOptions *options, const Option *option, const char *value,
                               uint32_t least, uint32_t most) {
    unsigned long number = strtoul(value, NULL, 10);
    if (!*value || value[strspn(value, "0123456789")] || number < least || number > most)
        diag_fail(&options->diag, NO_LOCATION, "-%s takes a number from %u to %u, and not '%s'",
                  option->name, least, most, value);
    return (uint32_t)number;
}

static void set_threads(GfxcOptions *options, const Option *option, const char *value) {
    enum { MOST_THREADS = 1024 };
    options->threads = number_between(options, option, value, 1, MOST_THREADS);
}

static void set_dynamic_lds(GfxcOptions *options, const Option *option, const char *value) {
    options->plan.dynamic_lds = number_between(options, option, value, 0, INT32_MAX);
}

static void set_stress(GfxcOptions *options, const Option *option, const char *value) {
    options->stress = number_between(options, option, value, 1, INT32_MAX);
}

static void refuse_file(GfxcOptions *options, const Option *option, const char *value) {
    (void)value;
    diag_fail(&options->diag, NO_LOCATION,
              "-%s names a file, and the library opens none; use gfxc_options_add_library",
              option->name);
}

#define FIELD(name) offsetof(GfxcOptions, name)

static const Option known_options[] = {
    {"mcpu", set_cpu, true},
    {"mtriple", set_triple, true},
    {"mattr", add_features, true},
    {"march", set_choice, true, "amdgcn"},
    {"O", set_choice, true, "0, 1, 2, 3", FIELD(optimization_level)},
    {"filetype", set_choice, true, "asm, obj, hsaco, null", FIELD(format)},
    {"x", set_choice, true, "ir, mir", FIELD(reads_mir)},
    {"fp-contract", set_choice, true, "off, on, fast", FIELD(fp_contract)},
    {"denormal-fp-math", set_denormals, true, NULL, FIELD(plan.denormals)},
    {"denormal-fp-math-f32", set_denormals, true, NULL, FIELD(plan.denormals_f32)},
    // As in llc, the code is position-independent whichever is named.
    {"relocation-model", set_choice, true, "static, pic, dynamic-no-pic"},
    {"amdhsa-code-object-version", set_version, true, "4, 5, 6"},
    {"allow-undefined", set_switch, false, NULL, FIELD(allow_undefined)},
    {"no-undefined", set_switch, false, NULL, FIELD(no_undefined)},
    {"verify-machineinstrs", set_switch, false, NULL, FIELD(verify)},
    {"print-after-all", set_switch, false, NULL, FIELD(print_after_all)},
    {"print-rewrites", set_switch, false, NULL, FIELD(print_rewrites)},
    {"time-passes", set_switch, false, NULL, FIELD(time_passes)},
    {"report-rules", set_switch, false, NULL, FIELD(report_rules)},
    {"listing", set_switch, false, NULL, FIELD(listing)},
    {"keep-assembly", set_switch, false, NULL, FIELD(keep_assembly)},
    {"run-pass", add_passes, true},
    {"stop-after", set_last_pass, true},
    {"optimize", set_switch, false, NULL, FIELD(optimize)},
    {"amdgpu-internalize-symbols", set_switch, false, NULL, FIELD(internalize)},
    {"amdgpu-attributor-enable", set_switch, false, NULL, FIELD(runs_attributor)},
    {"amdgpu-function-calls", set_function_calls},
    {"link", refuse_file},
    {"dynamic-lds", set_dynamic_lds, true},
    {"stress", set_stress, true},
    {"amdgpu-enable-vopd", set_permission, .feature = FEATURE_NO_PAIRING},
    {"amdgpu-enable-delay-alu", set_permission, .feature = FEATURE_NO_DELAY_HINTS},
    {"amdgpu-dpp-combine", set_permission, .feature = FEATURE_NO_DPP_FOLDING},
    {"amdgpu-sdwa-peephole", set_permission, .feature = FEATURE_NO_SDWA_FOLDING},
    {"amdgpu-scalarize-global-loads", set_permission, .feature = FEATURE_NO_SCALAR_GLOBAL_LOADS},
#define IGNORED_SWITCH(name) {name, set_switch, false},
#define IGNORED_VALUE(name) {name, ignore, true},
#include "driver/ignored_options.def"
    {"j", set_threads, true}};

static const Option *find_option(GfxcOptions *options, String name) {
    for (unsigned i = 0; i < COUNT_OF(known_options); i++)
        if (string_is(name, known_options[i].name))
            return &known_options[i];
    diag_fail(&options->diag, NO_LOCATION, "unknown option '-%.*s'", STRING_ARGS(name));
}

static void apply(GfxcOptions *options, const Option *option, const char *value) {
    if (option->needs_value && !value)
        diag_fail(&options->diag, NO_LOCATION, "-%s needs a value", option->name);
    option->set(options, option, value);
}

// Returns how many words it took.
static size_t parse_flag(GfxcOptions *options, size_t count, const char *const *words) {
    if (!count || words[0][0] != '-')
        diag_fail(&options->diag, NO_LOCATION, "'%s' is not an option", count ? words[0] : "");
    const char *flag = words[0] + 1 + (words[0][1] == '-');
    bool joined = (flag[0] == 'O' || flag[0] == 'j') && flag[1] >= '0' && flag[1] <= '9';
    String name = {flag, joined ? 1 : (uint32_t)strcspn(flag, "=")};
    const Option *option = find_option(options, name);
    const char *rest = flag + name.length;
    bool separate = !*rest && option->needs_value && count > 1;
    apply(options, option, separate ? words[1] : *rest ? rest + !joined : NULL);
    return 1 + separate;
}

GfxcOptions *gfxc_options_create(void) {
    GfxcOptions *options = calloc(1, sizeof *options);
    if (!options)
        return NULL;
    options->arena.diag = &options->diag;
    options->format = OBJECT_ASSEMBLY;
    options->fp_contract = CONTRACT_ON;
    options->stop_after = PASS_COUNT;
    options->optimization_level = 2;
    options->code_object_version = 6;
    return options;
}

void gfxc_options_destroy(GfxcOptions *options) {
    if (options)
        arena_free(&options->arena);
    free(options);
}

GfxcStatus gfxc_options_set(GfxcOptions *options, const char *name, const char *value) {
    if (setjmp(options->diag.escape))
        return GFXC_ERROR_OPTIONS;
    apply(options, find_option(options, string_from(name)), value);
    return GFXC_OK;
}

GfxcStatus gfxc_options_parse_one(GfxcOptions *options, size_t count, const char *const *flags,
                                  size_t *used) {
    if (setjmp(options->diag.escape))
        return GFXC_ERROR_OPTIONS;
    *used = parse_flag(options, count, flags);
    return GFXC_OK;
}

GfxcStatus gfxc_options_parse(GfxcOptions *options, size_t count, const char *const *flags) {
    for (size_t i = 0, used = 0; i < count; i += used)
        if (gfxc_options_parse_one(options, count - i, flags + i, &used) != GFXC_OK)
            return GFXC_ERROR_OPTIONS;
    return GFXC_OK;
}

GfxcStatus gfxc_options_add_library(GfxcOptions *options, const char *name, const void *data,
                                    size_t size) {
    if (setjmp(options->diag.escape))
        return GFXC_ERROR_OPTIONS;
    const char *shown = name ? name : "<library>";
    if (size > INT32_MAX)
        diag_fail(&options->diag, NO_LOCATION, "the library '%s' is larger than 2 GiB", shown);
    Source library = {arena_copy(&options->arena, shown, strlen(shown) + 1),
                      {size ? data : "", (uint32_t)size}};
    PUSH(&options->arena, options->libraries, library);
    return GFXC_OK;
}

const char *gfxc_options_error(const GfxcOptions *options) {
    return options->diag.message;
}

void gfxc_options_set_handler(GfxcOptions *options, GfxcDiagnosticHandler *handler, void *context) {
    options->handler = handler;
    options->handler_context = context;
}
