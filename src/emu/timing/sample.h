// A record of what the waves of some workgroups did, for the model of a compute unit to replay.
#ifndef GFXC_EMU_TIMING_SAMPLE_H
#define GFXC_EMU_TIMING_SAMPLE_H

#include "emu/memory/places.h"
#include "emu/timing/parameters.h"

// A cache line is named by its address over LINE_SIZE, and these tags.
enum { LINE_SIZE = 128 };
#define LINE_IS_CONSTANT (UINT64_C(1) << 63) // in the arguments, the packet or the code object
#define LINE_IS_SCRATCH (UINT64_C(1) << 62)

// One instruction that a wave executed.
typedef struct Event {
    const Step *step;
    union {
        uint8_t in_flight[QUEUE_COUNT]; // after a wait: the operations that need not be done
        struct {
            uint16_t line_count;   // of the trace's lines, which follow those of earlier events
            uint16_t cache_clocks; // its time in the vector cache
            uint16_t lds_clocks;   // and in LDS
            bool has_jumped;
        };
    };
} Event;

struct WaveTrace {
    VECTOR(Event) events;
    VECTOR(uint64_t) lines;
};

typedef struct GroupTrace {
    WaveTrace *waves;
    unsigned wave_count;
} GroupTrace;

struct Sample {
    Parameters parameters;
    unsigned group_waves;     // in a whole workgroup
    unsigned resident_groups; // that the compute unit holds
    VECTOR(GroupTrace) groups;
    uint64_t size;         // events and lines, in all
    uint64_t instructions; // among the events, as the statistics count them
    // The rest is the state of the recording.
    double groups_per_pick, groups_until_pick;
    uint32_t wave_limit; // on the size of a wave's trace
    struct Footprint *footprint;
};

// Makes the machine's `sample`, for a launch of so many workgroups of so many waves.
void emu_start_sample(Machine *machine, double groups, unsigned waves);
// Decides whether to record the workgroup that is about to run.
void emu_sample_workgroup(Machine *machine, unsigned waves);
// Called once the wave has executed the step.
void emu_record_step(Wave *wave, const Step *step);
void emu_record_place(Wave *wave, int lane, Place place, bool second);

static inline bool emu_is_recording(const Machine *machine) {
    return machine->traces;
}

// Notes memory that a lane of the running instruction touches. `second` is as for emu_place_of.
static inline void emu_sample_place(Wave *wave, int lane, Place place, bool second) {
    if (emu_is_recording(wave->machine) && place.bytes)
        emu_record_place(wave, lane, place, second);
}

static inline bool step_is_wait(const Step *step) {
    return step->execute == emu_wait || step->execute == emu_wait_split;
}

#endif
