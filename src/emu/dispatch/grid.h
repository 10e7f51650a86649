// What the workgroups of a launch share, and the threads that run them.
#ifndef GFXC_EMU_DISPATCH_GRID_H
#define GFXC_EMU_DISPATCH_GRID_H

#include "emu/machine.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct Worker Worker;

struct Grid {
    const Machine *model; // what each workgroup's machine starts as
    uint32_t groups[3];
    uint64_t group_count;
    unsigned cluster_size; // in workgroups
    Cluster *newest_cluster, *spare_clusters;
    unsigned group_waves;  // in a whole workgroup
    unsigned most_workers; // the caller's thread is the first
    Worker **workers;
    uint64_t start_clock; // the device's clock when every wave's own `cycle` is 0

    _Atomic uint64_t executed; // instructions, as the limit counts them
    _Atomic uint64_t releases; // calls of emu_release_waves
    Worker *_Atomic failed;    // the first that did

    pthread_mutex_t lock; // over the rest
    pthread_cond_t changed;
    uint64_t started_groups, finished_groups;
    unsigned started_workers, live_workers;
    unsigned blocked_workers; // that have found all their waves blocked since the last release
    GfxcRunStats stats;       // of the finished workgroups
    uint64_t longest_wave;    // of theirs, in cycles
    GfxcWaveSync *wave_sync;
    bool has_warned[SUSPICION_COUNT];
    char *warnings; // a line for each, in MAX_WARNINGS_SIZE bytes that outlast the launch
};

// launch.c. Needs the machine's launch, code, kernel and grid.
void emu_prepare_launch(Machine *machine);

// grid.c. Runs every workgroup, and fails through the model's arena if one does.
void emu_run_grid(Grid *grid);
// Both take GFXC_MAX_THREADS pointers. The first frees all but the decoded code.
void emu_rest_workers(Worker **workers);
void emu_free_workers(Worker **workers);

// A wave waits for waves of other workgroups by setting its `blockage`, and its status to
// WAVE_BLOCKED. Later workgroups then start beside it. Whoever changes what a blockage tests must
// hold the lock, and call this before letting go of it. Nothing may fault while it is held.
void emu_release_waves(Grid *grid);

// workgroup.c

// The state of a workgroup is that of its most active wave.
typedef enum Activity {
    ACTIVITY_ENDED,
    ACTIVITY_BLOCKED,
    ACTIVITY_POLLING,
    ACTIVITY_RUNNING
} Activity;

// Gives a copy of the model its own LDS and waves.
void emu_equip_machine(Machine *machine);
// The machine's `group` is set. `number` is its place in the grid's order.
void emu_start_workgroup(Machine *machine, uint64_t number);
// Gives each wave a turn.
Activity emu_run_round(Machine *machine);

#endif
