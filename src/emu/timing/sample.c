// Records evenly spaced workgroups of a launch. Lane addresses are reduced at once to the cache
// lines that they touch and the clocks that they take in LDS.
#include "emu/timing/sample.h"
#include "emu/load/packet.h"
#include "emu/timing/lds_banks.h"

enum {
    MAX_GROUPS = 61,    // a prime, so that the picks don't fall in one column of the grid
    MAX_SIZE = 1 << 22, // of the sample, and of the traces of the waves that are resident at once
    MAX_LINES = 8 * MAX_LANES // of an instruction: a filtered sample has four pixels a lane
};

// What the running instruction has touched so far.
typedef struct Footprint {
    uint64_t lines[MAX_LINES];
    unsigned line_count;
    unsigned cached_bytes, cached_lanes; // in global memory and scratch
    LdsAccess lds[2];
} Footprint;

void emu_start_sample(Machine *machine, double groups, unsigned waves) {
    Sample *sample = machine->sample = NEW(machine->arena, Sample);
    sample->parameters = emu_timing_parameters(&machine->target);
    sample->group_waves = waves;
    sample->resident_groups = emu_resident_workgroups(machine, &sample->parameters, waves);
    sample->groups_per_pick = MAX(groups / MAX_GROUPS, 1);
    sample->groups_until_pick = sample->groups_per_pick / 2;
    sample->wave_limit = MAX_SIZE / (sample->resident_groups * waves);
    sample->footprint = NEW(machine->arena, Footprint);
}

void emu_sample_workgroup(Machine *machine, unsigned waves) {
    Sample *sample = machine->sample;
    sample->groups_until_pick--;
    machine->traces = NULL;
    if (sample->groups_until_pick >= 0 || sample->size >= MAX_SIZE)
        return;
    sample->groups_until_pick += sample->groups_per_pick;
    machine->traces = NEW_ARRAY(machine->arena, WaveTrace, waves);
    PUSH(machine->arena, sample->groups, (GroupTrace){machine->traces, waves});
}

static void add_line(Footprint *footprint, uint64_t line) {
    for (unsigned i = footprint->line_count; i-- > 0;)
        if (footprint->lines[i] == line)
            return;
    if (footprint->line_count < MAX_LINES)
        footprint->lines[footprint->line_count++] = line;
}

static bool is_constant(const Machine *machine, uint64_t address) {
    return address - machine->kernarg_address < align_up(machine->setup.kernarg_size, LINE_SIZE) ||
           address - machine->packet_address < sizeof(DispatchPacket) ||
           address - machine->code->address < machine->code->image_size;
}

// Hardware interleaves the scratch of a wave's lanes, a dword at a time.
static void add_scratch_lines(const Wave *wave, unsigned lane, Place place, Footprint *footprint) {
    uint64_t wave_start = (uint64_t)wave->number * wave->machine->scratch_size / 4;
    for (uint64_t dword = place.address / 4; 4 * dword < place.address + place.bytes; dword++)
        add_line(footprint,
                 LINE_IS_SCRATCH | ((wave_start + dword) * wave->size + lane) * 4 / LINE_SIZE);
}

void emu_record_place(Wave *wave, int lane, Place place, bool second) {
    Footprint *footprint = wave->machine->sample->footprint;
    if (place.space == SPACE_LDS) {
        footprint->lds[second].lanes |= UINT64_C(1) << lane;
        footprint->lds[second].addresses[lane] = (uint32_t)place.address;
        return;
    }
    footprint->cached_bytes += place.bytes;
    footprint->cached_lanes++;
    if (place.space == SPACE_SCRATCH) {
        add_scratch_lines(wave, (unsigned)lane, place, footprint);
        return;
    }
    uint64_t tag = is_constant(wave->machine, place.address) ? LINE_IS_CONSTANT : 0;
    add_line(footprint, tag | place.address / LINE_SIZE);
    add_line(footprint, tag | (place.address + place.bytes - 1) / LINE_SIZE);
}

// The vector cache looks up one line a clock.
static unsigned cache_clocks(const Sample *sample, const Step *step) {
    const Footprint *footprint = sample->footprint;
    if (step->access.kind == ACCESS_ATOMIC)
        return footprint->cached_lanes * sample->parameters.atomic_clocks;
    unsigned transfer = divide_up(footprint->cached_bytes, sample->parameters.vector_cache_width);
    return MAX(transfer, footprint->line_count);
}

static unsigned lds_clocks(const Wave *wave, const Step *step) {
    const Sample *sample = wave->machine->sample;
    const LdsAccess *accesses = sample->footprint->lds;
    if (step->unit != UNIT_LDS && !accesses[0].lanes && !step->access.into_lds)
        return 0;
    unsigned clocks = 0;
    for (unsigned i = 0; i < (step->access.pair_stride ? 2u : 1u); i++)
        clocks += emu_lds_clocks(&sample->parameters, &step->access, &accesses[i], wave->size);
    return clocks;
}

static Event event_of(const Wave *wave, const Step *step) {
    const Machine *machine = wave->machine;
    // The copy of a step that has M0 added to its registers doesn't last, so the original stands
    // in.
    bool is_copy = step->is_indexed || wave->mode & MODE_INDEXING;
    Event event = {.step = is_copy ? machine->steps[wave->offset / 4] : step};
    if (step_is_wait(step)) {
        for (unsigned i = 0; i < QUEUE_COUNT; i++)
            event.in_flight[i] =
                MIN(wave->queues[i].issued - wave->queues[i].completed, QUEUE_DEPTH);
        return event;
    }
    event.has_jumped = wave->next_offset != wave->offset + step->size;
    if (step->queues[0]) {
        event.line_count = machine->sample->footprint->line_count;
        event.cache_clocks = cache_clocks(machine->sample, step);
        event.lds_clocks = lds_clocks(wave, step);
    }
    return event;
}

void emu_record_step(Wave *wave, const Step *step) {
    Arena *arena = wave->machine->arena;
    Sample *sample = wave->machine->sample;
    Footprint *footprint = sample->footprint;
    WaveTrace *trace = &wave->machine->traces[wave->number];
    if (trace->events.count + trace->lines.count < sample->wave_limit) {
        PUSH(arena, trace->events, event_of(wave, step));
        for (unsigned i = 0; i < footprint->line_count; i++)
            PUSH(arena, trace->lines, footprint->lines[i]);
        sample->size += 1 + footprint->line_count;
        sample->instructions += step->is_counted;
    }
    footprint->line_count = footprint->cached_bytes = footprint->cached_lanes = 0;
    footprint->lds[0].lanes = footprint->lds[1].lanes = 0;
}
