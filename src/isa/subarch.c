#include "isa/subarch.h"

typedef struct Family {
    char versions[2][8];
    char generic[20];
    uint8_t generation;
    uint8_t subset; // that its processors have
} Family;

static const Family families[] = {{{""}},
                                  {{"9"}, "gfx9-generic", GEN_GFX9},
                                  {{"9.4", "9.5"}, "gfx9-4-generic", GEN_GFX942},
                                  {{"10", "10.1"}, "gfx10-1-generic", GEN_GFX10, SUBSET_GFX101},
                                  {{"10.3"}, "gfx10-3-generic", GEN_GFX10, SUBSET_GFX103},
                                  {{"11"}, "gfx11-generic", GEN_GFX11, SUBSET_BEFORE_117},
                                  {{"11.7"}, "gfx11-7-generic", GEN_GFX11, SUBSET_GFX117},
                                  {{"12"}, "gfx12-generic", GEN_GFX12},
                                  {{"12.5"}, "gfx12-5-generic", GEN_GFX1250}};

// No generic target covers gfx908 or gfx90a.
static uint8_t family_of(const Processor *processor) {
    Target target = target_default(processor);
    if (target.subsets >> SUBSET_GFX908 & 1)
        return 0;
    for (unsigned i = 1; i < COUNT_OF(families); i++)
        if (families[i].generation == target.generation && target.subsets >> families[i].subset & 1)
            return (uint8_t)i;
    return 0;
}

// 9.0a is gfx90a, and 11.00 is gfx1100.
static const Processor *processor_with_version(String version) {
    String minor = version, major = string_take_up_to(&minor, '.');
    for (unsigned i = 0; minor.length == 2 && processor_at(i); i++) {
        String name = string_from(processor_at(i)->name);
        string_take(&name, "gfx");
        if (string_equal(string_take_bytes(&name, major.length), major) &&
            string_equal(name, minor))
            return processor_at(i);
    }
    return NULL;
}

bool subarch_parse(String version, Subarch *subarch) {
    *subarch = (Subarch){version};
    if (!version.length)
        return true;
    for (unsigned i = 1; i < COUNT_OF(families); i++) {
        const Family *family = &families[i];
        if (string_is(version, family->versions[0]) || string_is(version, family->versions[1])) {
            *subarch =
                (Subarch){version, processor_named(string_from(family->generic)), (uint8_t)i, true};
            return true;
        }
    }
    subarch->processor = processor_with_version(version);
    subarch->family = subarch->processor ? family_of(subarch->processor) : 0;
    return subarch->processor;
}

bool subarch_admits(const Subarch *subarch, const Processor *processor) {
    if (!subarch->version.length || processor == subarch->processor)
        return true;
    Target target = target_default(processor);
    return family_of(processor) == subarch->family &&
           (subarch->is_family || target_has(&target, FEATURE_GENERIC));
}
