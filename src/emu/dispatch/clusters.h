// Clusters: boxes of up to 16 workgroups, which gfx1250 runs at the same time and which share a
// barrier.
#ifndef GFXC_EMU_DISPATCH_CLUSTERS_H
#define GFXC_EMU_DISPATCH_CLUSTERS_H

#include "emu/machine.h"

// A launch with clusters runs on one thread, so these need no lock.
struct Cluster {
    unsigned members; // workgroups that have not ended
    unsigned signals;
    uint32_t openings; // of its barrier
    Cluster *next_spare;
};

// Settles the launch's `cluster` and the grid's `cluster_size`, once the grid has its `groups`.
void emu_plan_clusters(Machine *machine);

// Sets the machine's `group` and `cluster`. Workgroups start a cluster at a time.
void emu_enter_cluster(Machine *machine, uint64_t number);
void emu_leave_cluster(Machine *machine);

// Returns how many signals came before.
unsigned emu_signal_cluster(Machine *machine);

// What a wave finds in ttmp6, and in the hardware register IB_STS2.
uint32_t emu_cluster_position(const Machine *machine);
uint32_t emu_cluster_status(const Machine *machine);

#endif
