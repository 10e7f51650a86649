#include "isa/features.h"

#include "base/bits.h"
#include "isa/isa.h"

// Sets of generations.
enum {
    NONE = 0,
    GFX9 = 1 << GEN_GFX9,
    GFX90A = 1 << GEN_GFX90A,
    GFX942 = 1 << GEN_GFX942,
    GFX10 = 1 << GEN_GFX10,
    GFX11 = 1 << GEN_GFX11,
    GFX12 = 1 << GEN_GFX12,
    GFX1250 = 1 << GEN_GFX1250,
    CDNA = GFX90A | GFX942,
    FROM_GFX11 = GFX11 | GFX12 | GFX1250,
    ALL = (1 << GENERATION_COUNT) - 1
};

// As features.def explains them.
typedef enum FeatureKind {
    KIND_OPTIONAL,
    KIND_SETTING,
    KIND_TURNS_OFF,
    KIND_WITHOUT,
    KIND_WORKAROUND,
    KIND_ONLY_ON,
    KIND_FIXED,
    KIND_ESSENTIAL,
    KIND_ON_REQUEST,
    KIND_IGNORED,
    KIND_TARGET_ID, // xnack and sramecc
    KIND_WAVE_SIZE
} FeatureKind;

typedef struct FeatureRow {
    char name[48];
    uint8_t kind;        // FeatureKind
    uint8_t generations; // that have it, or the choice of it
    uint8_t feature;     // Feature
    uint8_t avoiding;    // the generations whose code never meets this fault
    uint16_t opcodes[4]; // 0 after the last
} FeatureRow;

// The optional ones are first, so that an index is a bit of a Target's `withheld`.
static const FeatureRow rows[] = {
#define OPTIONAL(name, generations, ...) {name, KIND_OPTIONAL, generations, 0, 0, {__VA_ARGS__}},
#define SETTING(name, generations, feature) {name, KIND_SETTING, generations, FEATURE_##feature},
#define TURNS_OFF(name, feature) {name, KIND_TURNS_OFF, ALL, FEATURE_##feature},
#define WITHOUT(name, feature) {name, KIND_WITHOUT, ALL, FEATURE_##feature},
#define WORKAROUND(name, generations, feature, avoiding)                                           \
    {name, KIND_WORKAROUND, generations, FEATURE_##feature, avoiding},
#define ONLY_ON(name, generations) {name, KIND_ONLY_ON, generations},
#define FIXED(name, generations) {name, KIND_FIXED, generations},
#define ESSENTIAL(name, generations, row) {name, KIND_ESSENTIAL, generations, 0, 0, {row}},
#define ON_REQUEST(name, generations, row) {name, KIND_ON_REQUEST, generations, 0, 0, {row}},
#define IGNORED(name) {name, KIND_IGNORED},
#include "isa/features.def"
    {"sramecc", KIND_TARGET_ID, ALL, FEATURE_SRAMECC},
    {"xnack", KIND_TARGET_ID, ALL, FEATURE_XNACK},
    {"wavefrontsize32", KIND_WAVE_SIZE},
    {"wavefrontsize64", KIND_WAVE_SIZE}};

enum { ROW_COUNT = COUNT_OF(rows), WAVE32_ROW = ROW_COUNT - 2, WAVE64_ROW = ROW_COUNT - 1 };

// What the lists say of one feature.
typedef struct Mention {
    char sign; // 0 if they don't name it
    bool describes_another;
} Mention;

// Not tolower, which follows the locale of the program that embeds the library.
static char lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? (char)(letter - 'A' + 'a') : letter;
}

static bool matches(const char *pattern, String name) {
    uint32_t at = 0;
    while (at < name.length && pattern[at] && pattern[at] == lower_case(name.data[at]))
        at++;
    return pattern[at] == '*' || (at == name.length && !pattern[at]);
}

// ROW_COUNT if the item, which may have a sign, is unknown.
static unsigned find_row(String item) {
    if (!string_take(&item, "+"))
        string_take(&item, "-");
    char first = item.length ? lower_case(item.data[0]) : 0;
    unsigned index = 0;
    while (index < ROW_COUNT && (rows[index].name[0] != first || !matches(rows[index].name, item)))
        index++;
    return index;
}

String target_next_unknown_feature(String *list) {
    while (list->length) {
        String item = string_take_up_to(list, ',');
        if (item.length && find_row(item) == ROW_COUNT)
            return item;
    }
    return (String){0};
}

// Returns whether all its names are known.
static bool read_list(Mention *mentions, String list, bool describes_another) {
    bool all_known = true;
    while (list.length) {
        String item = string_take_up_to(&list, ',');
        unsigned index = find_row(item);
        if (index < ROW_COUNT)
            mentions[index] = (Mention){item.data[0] == '-' ? '-' : '+', describes_another};
        else if (item.length)
            all_known = false;
    }
    return all_known;
}

// Forgets the mentions, so that a later list's wave size overrides this one's.
static const char *choose_wave_size(Target *target, Mention *mentions) {
    bool wants_32 = mentions[WAVE32_ROW].sign == '+', wants_64 = mentions[WAVE64_ROW].sign == '+';
    mentions[WAVE32_ROW].sign = mentions[WAVE64_ROW].sign = 0;
    if (wants_32 && wants_64)
        return "wavefrontsize32 and wavefrontsize64 exclude each other";
    if (wants_32 && target->generation < GEN_GFX10)
        return "this processor has no wavefrontsize32";
    if (wants_64 && target->generation == GEN_GFX1250)
        return "this processor has no wavefrontsize64";
    if (wants_32 || wants_64) {
        target->wave_size = wants_64 ? 64 : 32;
        feature_set_put(&target->features, FEATURE_WAVE64, wants_64);
    }
    return NULL;
}

// Like llc, this passes over a setting that the processor lacks.
static void choose_target_id(Target *target, Feature feature, bool on) {
    uint8_t *setting = feature == FEATURE_XNACK ? &target->xnack : &target->sramecc;
    if (*setting == SETTING_UNSUPPORTED)
        return;
    *setting = on ? SETTING_ON : SETTING_OFF;
    feature_set_put(&target->features, feature, on);
}

static bool processor_has(const Target *target, const FeatureRow *row) {
    Target plain = target_default(target->processor);
    if (row->kind == KIND_TURNS_OFF)
        return target_has(&plain, row->feature);
    bool has_opcode = !row->opcodes[0];
    for (unsigned i = 0; i < COUNT_OF(row->opcodes) && row->opcodes[i]; i++)
        has_opcode |= isa_available(&plain, row->opcodes[i]);
    return has_opcode && row->generations >> target->generation & 1;
}

static bool is_refused(const Target *target, const FeatureRow *row, bool on, bool has) {
    switch (row->kind) {
    case KIND_WORKAROUND: return on && !has && !(row->avoiding >> target->generation & 1);
    case KIND_ONLY_ON: return on && !has;
    case KIND_FIXED: return on != has;
    case KIND_ESSENTIAL: return !on && has;
    default: return false;
    }
}

static bool names_instructions(const FeatureRow *row) {
    return row->kind == KIND_OPTIONAL || row->kind == KIND_ESSENTIAL ||
           row->kind == KIND_ON_REQUEST || row->kind == KIND_TURNS_OFF;
}

// For a feature that the processor has, or has the choice of.
static void obey(Target *target, unsigned index, bool on) {
    const FeatureRow *row = &rows[index];
    switch (row->kind) {
    case KIND_OPTIONAL: target->withheld |= (uint64_t)!on << index; break;
    case KIND_SETTING:
    case KIND_TURNS_OFF: feature_set_put(&target->features, row->feature, on); break;
    case KIND_TARGET_ID: choose_target_id(target, row->feature, on); break;
    case KIND_WITHOUT:
    case KIND_WORKAROUND:
        if (on == (row->kind == KIND_WORKAROUND))
            feature_set_put(&target->features, row->feature, true);
        break;
    default: break;
    }
}

FeatureReport target_choose_features(Target *target, String own, String flags, bool is_retargeted) {
    FeatureReport report = {0};
    if (!own.length && !flags.length)
        return report;
    Mention mentions[ROW_COUNT] = {0};
    report.has_unknown = !read_list(mentions, own, is_retargeted);
    report.wave_problem = choose_wave_size(target, mentions);
    report.has_unknown |= !read_list(mentions, flags, false);
    const char *flags_problem = choose_wave_size(target, mentions);
    report.wave_problem = flags_problem ? flags_problem : report.wave_problem;
    for (unsigned index = 0; index < ROW_COUNT; index++) {
        const FeatureRow *row = &rows[index];
        if (!mentions[index].sign)
            continue;
        bool on = mentions[index].sign == '+', has = processor_has(target, row);
        if (has)
            obey(target, index, on);
        if (mentions[index].describes_another && row->generations != NONE)
            continue;
        report.asks_for_more |= on && !has && names_instructions(row);
        if (!report.refused && is_refused(target, row, on, has)) {
            report.refused = row->name;
            report.refused_sign = mentions[index].sign;
        }
    }
    target_choose_subsets(target);
    return report;
}

const char *target_apply_features(Target *target, String features) {
    FeatureReport report = target_choose_features(target, features, STRING(""), false);
    return report.wave_problem ? report.wave_problem : report.refused;
}

bool target_withholds(const Target *target, unsigned opcode) {
    for (uint64_t rest = target->withheld; rest; rest &= rest - 1) {
        const FeatureRow *row = &rows[trailing_zeros(rest)];
        for (unsigned i = 0; i < COUNT_OF(row->opcodes) && row->opcodes[i]; i++)
            if (row->opcodes[i] == opcode)
                return true;
    }
    return false;
}

const char *target_feature_name(unsigned index) {
    return index < ROW_COUNT ? rows[index].name : NULL;
}
