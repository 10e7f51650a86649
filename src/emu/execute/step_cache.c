// One table serves all the kernels of a code object, since it is twice as large as the code.
// Changing kernels takes time only for the steps that they have reached.
#include "emu/execute/step_cache.h"
#include "isa/table/index.h"

// A descriptor changes nothing else in the code object's target.
static bool has_target(const DecodedKernel *kernel, const Target *target) {
    const Target *own = &kernel->index->target;
    return own->wave_size == target->wave_size &&
           target_has(own, FEATURE_CU_MODE) == target_has(target, FEATURE_CU_MODE);
}

static bool suits(const DecodedKernel *kernel, const Machine *machine) {
    const KernelSetup *own = &kernel->setup, *setup = &machine->setup;
    return own->entry == setup->entry && own->vgprs == setup->vgprs && own->agprs == setup->agprs &&
           own->allocated_sgprs == setup->allocated_sgprs &&
           kernel->has_costs == (machine->sample != NULL) && has_target(kernel, &machine->target);
}

static DecodedKernel *find_or_add(StepCache *cache, const Machine *machine) {
    const IsaIndex *index = NULL;
    for (uint32_t i = 0; i < cache->kernels.count; i++) {
        DecodedKernel *kernel = cache->kernels.items[i];
        if (suits(kernel, machine))
            return kernel;
        if (has_target(kernel, &machine->target))
            index = kernel->index;
    }
    DecodedKernel *kernel = NEW(&cache->arena, DecodedKernel);
    *kernel = (DecodedKernel){.arena = &cache->arena,
                              .setup = machine->setup,
                              .has_costs = machine->sample != NULL,
                              .index = index ? index : isa_index(&cache->arena, &machine->target),
                              .sgprs = machine->setup.sgprs};
    PUSH(&cache->arena, cache->kernels, kernel);
    return kernel;
}

void emu_select_steps(StepCache *cache, const Machine *machine) {
    if (!cache->table)
        cache->table = NEW_ARRAY(&cache->arena, Step *, machine->code_end / 4 + 1);
    for (uint32_t i = 0; cache->current && i < cache->current->steps.count; i++)
        cache->table[cache->current->steps.items[i]->offset / 4] = NULL;
    cache->current = find_or_add(cache, machine);
    for (uint32_t i = 0; i < cache->current->steps.count; i++) {
        Step *step = cache->current->steps.items[i];
        cache->table[step->offset / 4] = step;
        for (; step; step = step->next_variant)
            step->are_operands_checked = false; // so that each launch warns of errata
    }
}
