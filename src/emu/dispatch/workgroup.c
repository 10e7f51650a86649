// Starts the waves of a workgroup, and runs them in turn.
#include "emu/check/lds_loads.h"
#include "emu/check/races.h"
#include "emu/check/undefined.h"
#include "emu/dispatch/clusters.h"
#include "emu/dispatch/grid.h"
#include "emu/timing/sample.h"

enum { QUANTUM = 256 }; // instructions in a wave's turn, so that one that spins lets the others on

enum {
    INPUT_SEGMENT_BUFFER = 1 << 0,
    INPUT_PACKET = 1 << 1,
    INPUT_QUEUE = 1 << 2,
    INPUT_KERNARG = 1 << 3,
    INPUT_DISPATCH_ID = 1 << 4,
    INPUT_FLAT_SCRATCH = 1 << 5,
    INPUT_SCRATCH_SIZE = 1 << 6
};

static uint32_t *put_pair(uint32_t *next, uint64_t value) {
    memcpy(next, &value, sizeof value);
    return next + 2;
}

// An id that the descriptor doesn't ask for stays garbage, but for z, which is then 0. The ids
// are those of the cluster, if there is one.
static void set_ttmps(Wave *wave) {
    enum { WAVE_ID_SHIFT = 25 };
    const Machine *machine = wave->machine;
    const bool *wanted = machine->setup.workgroup_id;
    uint32_t *ttmps = wave->scalars + REG_TTMP0;
    uint32_t id[3];
    for (unsigned i = 0; i < 3; i++)
        id[i] = machine->group[i] / machine->launch.cluster[i];
    if (wanted[0])
        ttmps[9] = id[0];
    if (wanted[1] || wanted[2])
        ttmps[7] = (id[1] & UINT16_MAX) | (wanted[2] ? id[2] << 16 : 0);
    if (target_has(&machine->target, FEATURE_CLUSTERS))
        ttmps[6] = emu_cluster_position(machine);
    ttmps[8] = wave->number << WAVE_ID_SHIFT;
}

static void set_scalar_inputs(Wave *wave, unsigned waves) {
    const Machine *machine = wave->machine;
    const KernelSetup *setup = &machine->setup;
    uint32_t *next = wave->scalars;
    // With architected scratch, the buffer and the flat scratch inputs carry nothing of use.
    bool sets_up_scratch = !target_has(&machine->target, FEATURE_ARCHITECTED_SCRATCH);
    if (setup->user_inputs & INPUT_SEGMENT_BUFFER && sets_up_scratch)
        emu_put_stack_buffer(wave, next);
    if (setup->user_inputs & INPUT_SEGMENT_BUFFER)
        next += 4;
    if (setup->user_inputs & INPUT_PACKET)
        next = put_pair(next, machine->packet_address);
    if (setup->user_inputs & INPUT_QUEUE)
        next = put_pair(next, machine->queue_address);
    if (setup->user_inputs & INPUT_KERNARG)
        next = put_pair(next, machine->kernarg_address);
    if (setup->user_inputs & INPUT_DISPATCH_ID)
        next = put_pair(next, machine->host.dispatch_id);
    if (setup->user_inputs & INPUT_FLAT_SCRATCH)
        next = sets_up_scratch ? put_pair(next, emu_flat_scratch_input()) : next + 2;
    if (setup->user_inputs & INPUT_SCRATCH_SIZE)
        *next++ = machine->scratch_size;
    if (setup->preload_count)
        memcpy(next, machine->preloaded, 4 * setup->preload_count);
    if (target_has(&machine->target, FEATURE_ARCHITECTED_SGPRS)) {
        set_ttmps(wave);
        return;
    }
    next = wave->scalars + setup->user_sgprs;
    for (unsigned i = 0; i < 3; i++)
        if (setup->workgroup_id[i])
            *next++ = machine->group[i];
    if (setup->workgroup_info) {
        enum { FIRST_WAVE_SHIFT = 31, WAVE_ID_SHIFT = 20 };
        *next = (uint32_t)(wave->number == 0) << FIRST_WAVE_SHIFT | waves;
        if (machine->target.generation >= GEN_GFX10)
            *next |= wave->number << WAVE_ID_SHIFT;
    }
    if (setup->has_scratch && sets_up_scratch)
        next[setup->workgroup_info] = emu_scratch_wave_offset(wave);
}

static void set_workitem_ids(Wave *wave, const uint32_t extent[3]) {
    enum { ID_BITS = 10 };
    bool is_packed = target_has(&wave->machine->target, FEATURE_PACKED_WORKITEM_ID);
    unsigned first = wave->number * wave->size, ids = wave->machine->setup.workitem_ids;
    unsigned count = MIN(extent[0] * extent[1] * extent[2] - first, wave->size);
    for (unsigned lane = 0; lane < count; lane++) {
        unsigned row = (first + lane) / extent[0];
        const uint32_t id[] = {(first + lane) % extent[0], row % extent[1], row / extent[1]};
        wave->vectors[0][lane] = id[0];
        for (unsigned axis = 1; axis < MIN(ids, 3); axis++) {
            if (is_packed)
                wave->vectors[0][lane] |= id[axis] << axis * ID_BITS;
            else
                wave->vectors[axis][lane] = id[axis];
        }
    }
    put_pair(wave->scalars + REG_EXEC, low_mask(count));
}

static void start_wave(Wave *wave, const uint32_t extent[3], uint32_t seed) {
    Machine *machine = wave->machine;
    unsigned rows = machine->setup.vgprs + machine->setup.agprs;
    *wave = (Wave){.machine = machine,
                   .number = wave->number,
                   .vectors = wave->vectors,
                   .undefined = wave->undefined,
                   .undefined_rows = wave->undefined_rows,
                   .scratch = wave->scratch,
                   .slots = wave->slots,
                   .indexed_steps = wave->indexed_steps,
                   .size = machine->target.wave_size,
                   .mode = machine->setup.mode,
                   .next_offset = machine->setup.entry};
    memset(wave->slots, 0, (SLOT_VECTOR0 + rows) * sizeof *wave->slots);
    emu_fill_garbage(wave->scalars, sizeof wave->scalars, seed);
    emu_fill_garbage(wave->vectors, rows * sizeof *wave->vectors, seed + 1);
    wave->scc = wave->scalars[REG_SCC] & 1;
    set_scalar_inputs(wave, machine->wave_count);
    set_workitem_ids(wave, extent);
    if (machine->launch.unchecked)
        memset(wave->undefined, 0, (SLOT_VECTOR0 + rows) * sizeof *wave->undefined);
    else
        emu_start_tracking(wave, seed, seed + 1);
}

// Called when no wave can go on. A wave that has ended no longer takes part in barriers.
static bool release_barrier(Wave *waves, unsigned count) {
    uint64_t last_arrival = 0;
    bool any = false;
    for (unsigned i = 0; i < count; i++) {
        if (waves[i].status == WAVE_AT_NAMED_BARRIER)
            emu_fault(
                &waves[i], NO_LANE,
                "deadlock: it waits for named barrier %u, and the other waves have all ended or are waiting too",
                waves[i].joined_barrier);
        if (waves[i].status == WAVE_AT_BARRIER)
            last_arrival = MAX(last_arrival, waves[i].cycle);
    }
    for (unsigned i = 0; i < count; i++) {
        if (waves[i].status == WAVE_AT_BARRIER) {
            waves[i].status = WAVE_RUNNING;
            waves[i].cycle = last_arrival;
            any = true;
        }
    }
    waves->machine->barrier_signals = 0;
    if (any)
        emu_open_barrier(waves, count);
    return any;
}

void emu_start_workgroup(Machine *machine, uint64_t number) {
    const GfxcLaunch *launch = &machine->launch;
    uint32_t extent[3], first_wave = (uint32_t)number * machine->grid->group_waves;
    if (machine->grid->cluster_size > 1)
        emu_enter_cluster(machine, number);
    memset(machine->named_barriers, 0, sizeof machine->named_barriers);
    for (unsigned i = 0; i < 3; i++)
        extent[i] = MIN(launch->block[i], launch->grid[i] - machine->group[i] * launch->block[i]);
    machine->wave_count = divide_up(extent[0] * extent[1] * extent[2], machine->target.wave_size);
    machine->stats = (GfxcRunStats){.waves = machine->wave_count};
    emu_fill_garbage(machine->lds, machine->lds_size, ~first_wave);
    memset(machine->lds + machine->lds_size, launch->unchecked ? 0 : 0xff, machine->lds_size);
    emu_forget_lds_loads(machine);
    emu_start_races(machine);
    if (machine->sample)
        emu_sample_workgroup(machine, machine->wave_count);
    for (unsigned i = 0; i < machine->wave_count; i++)
        start_wave(&machine->waves[i], extent, 2 * (first_wave + i));
}

static void try_to_unblock(Wave *wave) {
    pthread_mutex_t *lock = &wave->machine->grid->lock;
    pthread_mutex_lock(lock);
    if (wave->blockage.is_over(wave))
        wave->status = WAVE_RUNNING;
    pthread_mutex_unlock(lock);
}

Activity emu_run_round(Machine *machine) {
    Activity most = ACTIVITY_ENDED;
    for (Wave *wave = machine->waves; wave < machine->waves + machine->wave_count; wave++) {
        if (wave->status == WAVE_BLOCKED)
            try_to_unblock(wave);
        if (wave->status == WAVE_RUNNING) {
            emu_run_wave(wave, QUANTUM);
            most = MAX(most, wave->is_polling ? ACTIVITY_POLLING : ACTIVITY_RUNNING);
        } else if (wave->status == WAVE_BLOCKED) {
            most = MAX(most, ACTIVITY_BLOCKED);
        }
    }
    if (most != ACTIVITY_ENDED)
        return most;
    if (release_barrier(machine->waves, machine->wave_count))
        return ACTIVITY_RUNNING;
    for (unsigned i = 0; i < machine->wave_count; i++)
        machine->stats.cycles += machine->waves[i].cycle;
    if (machine->cluster)
        emu_leave_cluster(machine);
    return ACTIVITY_ENDED;
}

static Wave *allocate_waves(Machine *machine, unsigned count) {
    Arena *arena = machine->arena;
    unsigned rows = machine->setup.vgprs + machine->setup.agprs;
    Wave *waves = NEW_UNSET(arena, Wave, count);
    for (unsigned i = 0; i < count; i++) {
        waves[i].machine = machine;
        waves[i].number = i;
        waves[i].indexed_steps = NULL;
        waves[i].vectors = arena_allocate(arena, rows * sizeof *waves->vectors);
        waves[i].undefined = NEW_UNSET(arena, uint64_t, SLOT_VECTOR0 + rows);
        waves[i].undefined_rows = arena_allocate(arena, rows * sizeof *waves->undefined_rows);
        waves[i].slots = NEW_UNSET(arena, SlotState, SLOT_VECTOR0 + rows);
        waves[i].scratch =
            arena_allocate(arena, (size_t)2 * machine->scratch_size * machine->target.wave_size);
    }
    return waves;
}

void emu_equip_machine(Machine *machine) {
    machine->lds = arena_allocate(machine->arena, (size_t)2 * machine->lds_size);
    machine->waves = allocate_waves(machine, machine->grid->group_waves);
    if (!machine->launch.unchecked)
        emu_prepare_races(machine, machine->grid->group_waves);
}
