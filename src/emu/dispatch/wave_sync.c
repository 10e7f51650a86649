// Global wave sync (GWS): counters that serve waves of any workgroup as barriers and semaphores.
#include "emu/check/undefined.h"
#include "emu/dispatch/grid.h"

enum { RESOURCE_COUNT = 64, M0_RESOURCE_SHIFT = 16 };

typedef struct Resource {
    uint32_t is_initialized;
    uint32_t counter;  // a barrier's waves to come, less one, or a semaphore's units
    uint32_t openings; // how often it has let all its waves go
} Resource;
_Static_assert(RESOURCE_COUNT * sizeof(Resource) <= sizeof(GfxcWaveSync), "they must fit");

static Resource *resource_of(const Wave *wave) {
    return (Resource *)wave->machine->grid->wave_sync->state + wave->blockage.resource;
}

static bool has_opened(Wave *wave) {
    return resource_of(wave)->openings != wave->blockage.ticket;
}

static bool takes_unit(Wave *wave) {
    Resource *resource = resource_of(wave);
    if (has_opened(wave))
        return true;
    if (!resource->counter)
        return false;
    resource->counter--;
    return true;
}

static void block(Wave *wave, bool (*is_over)(Wave *wave)) {
    wave->blockage.is_over = is_over;
    wave->blockage.ticket = resource_of(wave)->openings;
    wave->status = WAVE_BLOCKED;
}

static void apply(Wave *wave, IsaOpcode opcode, uint32_t data) {
    Resource *resource = resource_of(wave);
    switch (opcode) {
    case DS_GWS_INIT: *resource = (Resource){true, data, resource->openings}; return;
    case DS_GWS_SEMA_P: block(wave, takes_unit); return;
    case DS_GWS_SEMA_V: resource->counter++; break;
    case DS_GWS_SEMA_BR: resource->counter += data; break;
    case DS_GWS_SEMA_RELEASE_ALL: resource->openings++; break;
    default: // at a barrier, the last wave to come sets the count for the next time
        if (resource->counter) {
            resource->counter--;
            block(wave, has_opened);
            return;
        }
        resource->counter = data;
        resource->openings++;
    }
    emu_release_waves(wave->machine->grid);
}

// The data is the first active lane's.
static void execute(Wave *wave, const Step *step) {
    const IsaInst *inst = step->inst;
    uint64_t exec = wave_exec(wave);
    if (!exec)
        return;
    emu_require_defined(wave, step, 0, "the synchronisation");
    uint32_t data = inst->srcs[0].kind ? wave_row(wave, inst->srcs, 0)[trailing_zeros(exec)] : 0;
    wave->blockage.resource =
        ((wave->scalars[REG_M0] >> M0_RESOURCE_SHIFT) + inst->fields.immediate) % RESOURCE_COUNT;
    pthread_mutex_t *lock = &wave->machine->grid->lock;
    pthread_mutex_lock(lock);
    bool is_usable = inst->opcode == DS_GWS_INIT || resource_of(wave)->is_initialized;
    if (is_usable)
        apply(wave, inst->opcode, data);
    pthread_mutex_unlock(lock);
    if (!is_usable)
        emu_fault(wave, NO_LANE, "no ds_gws_init has set up resource %u", wave->blockage.resource);
}

bool emu_prepare_wave_sync(Step *step) {
    if (!(isa_table[step_opcode(step)].traits & TRAIT_GWS))
        return false;
    step->execute = execute;
    return true;
}
