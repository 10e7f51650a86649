// The statistic `clocks`: a discrete-event simulation of a compute unit that is kept full of the
// sample's workgroups. Each SIMD issues from its oldest wave that can go. The throughput follows by
// Little's law from the mean time that a workgroup is resident, once the unit has warmed up.
#include "emu/timing/compute_unit.h"

enum {
    // A round is as many workgroups as are resident at once. Short ones get more rounds.
    MEASURED_SIZE = 1 << 21, // in events and lines
    MAX_ROUNDS = 64,
    MEASURED_PER_WARMING_ROUND = 2,
    // A wave's rank is its priority, inverted, above its age.
    PRIORITY_SHIFT = 62,
    MAX_PRIORITY = 3
};

typedef struct Simulation {
    ComputeUnit unit;
    const Sample *sample;
    unsigned slots; // of a wave's registers
    Simd *simds;
    ResidentGroup *groups;
    uint64_t started;
    uint64_t first_measured, measured_count; // workgroups, by their numbers
    uint64_t measured_ended, measured_time;
} Simulation;

static uint64_t issue_time(const ResidentWave *wave) {
    return MAX(wave->ready, MAX(*wave->gates[0], *wave->gates[1]));
}

static bool precedes(Candidate a, Candidate b) {
    return a.time < b.time || (a.time == b.time && a.rank < b.rank);
}

static void choose_wave(Simd *simd) {
    Candidate choice = {.time = NEVER};
    FOR_EACH (ResidentWave *, wave, simd->waves) {
        Candidate candidate = {*wave, issue_time(*wave), (*wave)->rank};
        if (precedes(candidate, choice))
            choice = candidate;
    }
    simd->choice = choice;
}

static void choose_all_waves(Simulation *simulation) {
    for (unsigned i = 0; i < simulation->unit.parameters->simds; i++)
        choose_wave(&simulation->simds[i]);
}

static void set_priority(ResidentWave *wave, unsigned priority) {
    uint64_t age = wave->rank & low_mask(PRIORITY_SHIFT);
    wave->rank = (uint64_t)(MAX_PRIORITY - priority) << PRIORITY_SHIFT | age;
}

static void start_wave(Simulation *simulation, ResidentWave *wave, const WaveTrace *trace,
                       uint64_t age) {
    wave->next = trace->events.items;
    wave->end = wave->next + trace->events.count;
    wave->next_line = trace->lines.items;
    wave->clock = wave->group->start + simulation->unit.parameters->launch_latency;
    wave->signals = 0;
    wave->alu = (AluCounters){0};
    wave->rank = age;
    set_priority(wave, 0);
    memset(wave->results, 0, simulation->slots * sizeof *wave->results);
    for (unsigned i = 0; i < QUEUE_COUNT; i++)
        wave->queues[i].issued = 0;
    emu_await_operands(&simulation->unit, wave);
}

// Each pass through the sample works on new buffers. Scratch belongs to the place.
static void start_group(Simulation *simulation, ResidentGroup *group, uint64_t now) {
    const uint64_t salt_step = UINT64_C(0xd1342543de82ef95); // any large odd number
    const Sample *sample = simulation->sample;
    uint64_t number = simulation->started++;
    const GroupTrace *trace = &sample->groups.items[number % sample->groups.count];
    *group = (ResidentGroup){.waves = group->waves,
                             .wave_count = trace->wave_count,
                             .live_waves = trace->wave_count,
                             .number = number,
                             .start = now,
                             .global_salt = number / sample->groups.count * salt_step,
                             .scratch_salt = (uint64_t)(group - simulation->groups) * salt_step};
    for (unsigned i = 0; i < trace->wave_count; i++)
        start_wave(simulation, &group->waves[i], &trace->waves[i],
                   number * sample->group_waves + i);
}

static void leave_barrier(Simulation *simulation, ResidentWave *wave) {
    wave->is_at_barrier = false;
    wave->clock = MAX(wave->clock, wave->group->barrier_release);
    emu_await_operands(&simulation->unit, wave);
}

// Opens the barrier if every wave that has not ended has signalled it.
static void check_barrier(Simulation *simulation, ResidentGroup *group, uint64_t now) {
    for (unsigned i = 0; i < group->wave_count; i++)
        if (group->waves[i].signals <= group->barriers_passed)
            return;
    group->barriers_passed++;
    group->barrier_release = now;
    if (group->wave_count > 1)
        group->barrier_release += simulation->unit.parameters->barrier_latency;
    for (unsigned i = 0; i < group->wave_count; i++)
        if (group->waves[i].is_at_barrier)
            leave_barrier(simulation, &group->waves[i]);
    choose_all_waves(simulation);
}

// A workgroup keeps its place until its last store has been acknowledged.
static void end_wave(Simulation *simulation, ResidentWave *wave, uint64_t now) {
    ResidentGroup *group = wave->group;
    uint64_t drained = emu_drain_time(wave);
    group->end = MAX(group->end, drained);
    wave->ready = wave->signals = NEVER;
    if (--group->live_waves) {
        check_barrier(simulation, group, now);
        return;
    }
    if (group->number - simulation->first_measured < simulation->measured_count) {
        simulation->measured_ended++;
        simulation->measured_time += group->end - group->start;
    }
    start_group(simulation, group, group->end);
    choose_all_waves(simulation);
}

// The time that a wave spends at any other barrier is not modelled.
static bool is_workgroup_barrier(const IsaInst *inst) {
    return inst->opcode == S_BARRIER ||
           (int16_t)(inst->opcode == S_BARRIER_WAIT ? (uint64_t)inst->fields.immediate
                                                    : inst->srcs[0].constant) == BARRIER_WORKGROUP;
}

static void advance_wave(Simulation *simulation, ResidentWave *wave, uint64_t now) {
    const Step *step = wave->next->step;
    IsaOpcode opcode = step_opcode(step);
    emu_issue_event(&simulation->unit, wave, now);
    if (wave->next == wave->end) {
        end_wave(simulation, wave, now);
        return;
    }
    emu_await_operands(&simulation->unit, wave);
    if (opcode == S_SETPRIO)
        set_priority(wave, step->inst[0].fields.immediate & MAX_PRIORITY);
    if ((opcode == S_BARRIER || opcode == S_BARRIER_SIGNAL || opcode == S_BARRIER_SIGNAL_ISFIRST) &&
        is_workgroup_barrier(step->inst)) {
        wave->signals++;
        check_barrier(simulation, wave->group, now);
    }
    if ((opcode == S_BARRIER || opcode == S_BARRIER_WAIT) && is_workgroup_barrier(step->inst)) {
        wave->is_at_barrier = true;
        wave->ready = NEVER;
        if (wave->signals <= wave->group->barriers_passed)
            leave_barrier(simulation, wave);
    }
}

// Some wave can always issue, since a barrier opens once every wave is at it or has ended.
static Candidate first_choice(const Simulation *simulation) {
    Candidate first = simulation->simds[0].choice;
    for (unsigned i = 1; i < simulation->unit.parameters->simds; i++)
        if (precedes(simulation->simds[i].choice, first))
            first = simulation->simds[i].choice;
    return first;
}

static void run(Simulation *simulation) {
    for (unsigned i = 0; i < simulation->sample->resident_groups; i++)
        start_group(simulation, &simulation->groups[i], 0);
    choose_all_waves(simulation);
    while (simulation->measured_ended < simulation->measured_count) {
        Candidate choice = first_choice(simulation);
        if (issue_time(choice.wave) == choice.time)
            advance_wave(simulation, choice.wave, choice.time);
        choose_wave(choice.wave->simd);
    }
}

static ComputeUnit new_compute_unit(const Machine *machine) {
    const Parameters *parameters = &machine->sample->parameters;
    ComputeUnit unit = {.parameters = parameters,
                        .scalar_cache = emu_new_cache(machine->arena, parameters->scalar_cache_size,
                                                      parameters->scalar_cache_latency),
                        .outer = {parameters, emu_new_cache(machine->arena, parameters->l2_size,
                                                            parameters->l2_latency)}};
    IsaWaitCounts most = isa_wait_maximum(&machine->target);
    for (unsigned i = 0; i < QUEUE_COUNT; i++)
        unit.queue_limits[i] = i == QUEUE_LDS || i == QUEUE_SCALAR ? most.lgkm : most.vm;
    return unit;
}

static Simd *new_simds(Arena *arena, const Parameters *parameters) {
    Simd *simds = NEW_ARRAY(arena, Simd, parameters->simds);
    MemoryUnit *memories = NEW_ARRAY(arena, MemoryUnit, parameters->memory_units);
    for (unsigned i = 0; i < parameters->memory_units; i++)
        memories[i].cache =
            emu_new_cache(arena, parameters->vector_cache_size, parameters->vector_cache_latency);
    for (unsigned i = 0; i < parameters->simds; i++) {
        Simd *simd = &simds[i], *first_of_pair = &simds[i & ~1u];
        simd->memory = &memories[i * parameters->memory_units / parameters->simds];
        for (unsigned pipe = 0; pipe < PIPE_COUNT; pipe++)
            simd->pipes[pipe] = &simd->own_pipes[pipe];
        simd->pipes[PIPE_OPERAND_BUS] = &first_of_pair->own_pipes[PIPE_OPERAND_BUS];
        simd->pipes[PIPE_LDS] = &simd->memory->lds_opens;
        simd->pipes[PIPE_VECTOR_MEMORY] = &simd->memory->cache_opens;
    }
    return simds;
}

// Waves are dealt to the SIMDs in turn. Where that would put the first wave of every workgroup on
// one SIMD, each workgroup starts at the next.
static void place_waves(Simulation *simulation, Arena *arena) {
    const Sample *sample = simulation->sample;
    unsigned simds = sample->parameters.simds, waves = sample->group_waves;
    simulation->groups = NEW_ARRAY(arena, ResidentGroup, sample->resident_groups);
    for (unsigned place = 0; place < sample->resident_groups; place++) {
        ResidentGroup *group = &simulation->groups[place];
        group->waves = NEW_ARRAY(arena, ResidentWave, waves);
        unsigned first_simd = waves % simds ? place * waves : place;
        for (unsigned i = 0; i < waves; i++) {
            ResidentWave *wave = &group->waves[i];
            wave->group = group;
            wave->simd = &simulation->simds[(first_simd + i) % simds];
            wave->results = NEW_UNSET(arena, Result, simulation->slots);
            wave->ready = NEVER;
            wave->gates[0] = wave->gates[1] = wave->simd->pipes[PIPE_NONE];
            PUSH(arena, wave->simd->waves, wave);
        }
    }
}

// Whole passes through the sample are measured, so that each of its workgroups weighs the same.
static void choose_measured_groups(Simulation *simulation) {
    const Sample *sample = simulation->sample;
    uint64_t resident = sample->resident_groups, count = sample->groups.count;
    uint64_t rounds = MIN(divide_up(MEASURED_SIZE * count, sample->size * resident), MAX_ROUNDS);
    simulation->first_measured = divide_up(rounds, MEASURED_PER_WARMING_ROUND) * resident;
    simulation->measured_count = divide_up(rounds * resident, count) * count;
}

double emu_launch_clocks(const Machine *machine) {
    const Sample *sample = machine->sample;
    Simulation simulation = {.unit = new_compute_unit(machine),
                             .sample = sample,
                             .slots = SLOT_VECTOR0 + machine->setup.vgprs + machine->setup.agprs,
                             .simds = new_simds(machine->arena, &sample->parameters)};
    place_waves(&simulation, machine->arena);
    choose_measured_groups(&simulation);
    run(&simulation);
    double residence = (double)simulation.measured_time / (double)simulation.measured_count;
    double sample_clocks = residence / sample->resident_groups * sample->groups.count;
    // What the sample leaves out is taken to cost as much for each instruction.
    return sample_clocks * (double)machine->stats.instructions /
           (double)MAX(sample->instructions, 1);
}
