// The split barriers of gfx12 and gfx1250: the workgroup's, the cluster's and the named ones. A
// wave signals one, and later waits until as many signals have come as the barrier has members.
#include "emu/check/races.h"
#include "emu/dispatch/clusters.h"

enum { M0_NUMBER_MASK = 0x3f, M0_MEMBERS_SHIFT = 16, MEMBERS_MASK = 0x7f };

// For the race detector a barrier is an address, which lies where no memory does.
static uint64_t channel_of(int barrier) {
    return (UINT64_C(1) << 63) + 4 * (uint64_t)barrier;
}

// A wave that waits goes on once all the others wait too, which is later than it must.
static void wait_for_workgroup(Wave *wave) {
    if (!wave->has_signalled)
        emu_fault(wave, NO_LANE, "waits for a barrier that it has not signalled");
    wave->has_signalled = false;
    wave->status = WAVE_AT_BARRIER;
    wave->slots[REG_SCC].load = NULL; // the answer to its signal has come by then
}

// Each of the functions that signal returns how many signals came before.
static unsigned signal_workgroup(Wave *wave) {
    if (wave->has_signalled)
        emu_fault(wave, NO_LANE, "signals the barrier twice with no wait between");
    wave->has_signalled = true;
    emu_signal_barrier(wave);
    return wave->machine->barrier_signals++;
}

static NamedBarrier *named_barrier(Wave *wave, int number) {
    unsigned count = wave->machine->setup.named_barriers;
    if (number < 0)
        emu_fault(wave, NO_LANE, "the emulator does not support barrier %d here", number);
    if (!number || (unsigned)number > count)
        emu_fault(wave, NO_LANE, "uses named barrier %d, and the descriptor asks for %u", number,
                  count);
    return &wave->machine->named_barriers[number - 1];
}

static void pass_named_barrier(Wave *wave) {
    wave->is_joined_complete = false;
    wave->status = WAVE_RUNNING;
    emu_acquire(wave, channel_of(wave->joined_barrier));
}

// Only the waves that have joined a barrier hear that it has opened.
static void open_if_complete(Wave *last, int number) {
    Machine *machine = last->machine;
    NamedBarrier *barrier = named_barrier(last, number);
    if (!barrier->signals || barrier->signals < barrier->members)
        return;
    barrier->signals = 0;
    for (Wave *wave = machine->waves; wave < machine->waves + machine->wave_count; wave++) {
        if (wave->joined_barrier != number)
            continue;
        wave->is_joined_complete = true;
        if (wave->status == WAVE_AT_NAMED_BARRIER) {
            wave->cycle = MAX(wave->cycle, last->cycle);
            pass_named_barrier(wave);
        }
    }
}

// A count of members other than 0 replaces the barrier's own.
static void set_members(Wave *wave, NamedBarrier *barrier) {
    unsigned members = wave->scalars[REG_M0] >> M0_MEMBERS_SHIFT & MEMBERS_MASK;
    barrier->members = members ? (uint8_t)members : barrier->members;
}

static unsigned signal_named(Wave *wave, const Step *step, int number) {
    NamedBarrier *barrier = named_barrier(wave, number);
    if (step->inst[0].srcs[0].kind == ISA_REGISTER)
        set_members(wave, barrier);
    if (!barrier->members)
        emu_fault(wave, NO_LANE, "signals named barrier %d, which has no members", number);
    unsigned earlier = barrier->signals++;
    emu_release(wave, channel_of(number));
    open_if_complete(wave, number);
    return earlier;
}

// The barrier is a constant, or is in m0.
static int barrier_of(Wave *wave, const Step *step) {
    int barrier = (int16_t)emu_read_scalar(wave, step->inst[0].srcs);
    return barrier < 0 ? barrier : barrier & M0_NUMBER_MASK;
}

static void signal_barrier(Wave *wave, const Step *step) {
    int barrier = barrier_of(wave, step);
    unsigned earlier;
    if (barrier == BARRIER_WORKGROUP) {
        earlier = signal_workgroup(wave);
    } else if (barrier == BARRIER_CLUSTER) {
        if (!wave->machine->cluster)
            return;
        emu_release(wave, channel_of(barrier));
        earlier = emu_signal_cluster(wave->machine);
    } else {
        earlier = signal_named(wave, step, barrier);
    }
    if (step_opcode(step) == S_BARRIER_SIGNAL_ISFIRST)
        wave->scc = !earlier;
}

static bool passes_cluster_barrier(Wave *wave) {
    uint32_t openings = wave->machine->cluster->openings;
    if (openings == wave->cluster_openings)
        return false;
    wave->cluster_openings = openings;
    emu_acquire(wave, channel_of(BARRIER_CLUSTER));
    return true;
}

// Any number that is not negative stands for the named barrier that the wave has joined.
static void wait_for_barrier(Wave *wave, const Step *step) {
    int barrier = (int16_t)step->inst[0].fields.immediate;
    if (barrier == BARRIER_WORKGROUP) {
        wait_for_workgroup(wave);
    } else if (barrier == BARRIER_CLUSTER) {
        if (!wave->machine->cluster)
            return;
        wave->blockage.is_over = passes_cluster_barrier;
        wave->status = WAVE_BLOCKED;
    } else if (barrier < 0) {
        emu_fault(wave, NO_LANE, "the emulator does not support barrier %d here", barrier);
    } else if (!wave->joined_barrier) {
        emu_fault(wave, NO_LANE, "waits for a named barrier, and has joined none");
    } else if (wave->is_joined_complete) {
        pass_named_barrier(wave);
    } else {
        wave->status = WAVE_AT_NAMED_BARRIER;
    }
}

static void initialize_barrier(Wave *wave, const Step *step) {
    NamedBarrier *barrier = named_barrier(wave, barrier_of(wave, step));
    set_members(wave, barrier);
    barrier->signals = 0;
}

// Barrier 0 is none.
static void join_barrier(Wave *wave, const Step *step) {
    int number = barrier_of(wave, step);
    if (number)
        named_barrier(wave, number);
    wave->joined_barrier = (uint8_t)number;
    wave->is_joined_complete = false;
}

// SCC tells whether the wave was the last member.
static void leave_barrier(Wave *wave, const Step *step) {
    (void)step;
    int number = wave->joined_barrier;
    if (!number)
        emu_fault(wave, NO_LANE, "leaves a named barrier, and has joined none");
    NamedBarrier *barrier = named_barrier(wave, number);
    barrier->members -= barrier->members > 0;
    wave->joined_barrier = 0;
    wave->scc = !barrier->members;
    open_if_complete(wave, number);
}

static unsigned live_waves(const Machine *machine) {
    unsigned count = 0;
    for (unsigned i = 0; i < machine->wave_count; i++)
        count += machine->waves[i].status != WAVE_ENDED;
    return count;
}

// Bit 0 says that the barrier exists. The last field counts the workgroup's named ones, in fours.
static uint32_t packed_state(const Machine *machine, unsigned members, unsigned signals) {
    enum { MEMBERS_SHIFT = 4, SIGNALS_SHIFT = 16, NAMED_SHIFT = 24 };
    return 1 | members << MEMBERS_SHIFT | signals << SIGNALS_SHIFT |
           machine->setup.named_barriers / 4u << NAMED_SHIFT;
}

static uint32_t state_of(Wave *wave, int number) {
    const Machine *machine = wave->machine;
    const Cluster *cluster = machine->cluster;
    if (number == BARRIER_CLUSTER)
        return cluster ? packed_state(machine, cluster->members, cluster->signals) : 0;
    if (number == BARRIER_WORKGROUP) { // a workgroup of one wave has none
        unsigned members = live_waves(machine);
        unsigned signals = machine->barrier_signals < members ? machine->barrier_signals : 0;
        return machine->wave_count > 1 ? packed_state(machine, members, signals) : 0;
    }
    const NamedBarrier *barrier = named_barrier(wave, number);
    return packed_state(machine, barrier->members, barrier->signals);
}

static void get_barrier_state(Wave *wave, const Step *step) {
    emu_write_scalar(wave, step->inst[0].defs, state_of(wave, barrier_of(wave, step)));
}

bool emu_prepare_barrier(Step *step) {
    switch (step_opcode(step)) {
    case S_BARRIER_SIGNAL:
    case S_BARRIER_SIGNAL_ISFIRST: step->execute = signal_barrier; return true;
    case S_BARRIER_WAIT: step->execute = wait_for_barrier; return true;
    case S_BARRIER_INIT: step->execute = initialize_barrier; return true;
    case S_BARRIER_JOIN: step->execute = join_barrier; return true;
    case S_BARRIER_LEAVE: step->execute = leave_barrier; return true;
    case S_GET_BARRIER_STATE: step->execute = get_barrier_state; return true;
    default: return false;
    }
}
