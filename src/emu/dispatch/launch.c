// Checks a launch, and makes the machine that its workgroups copy.
#include "emu/dispatch/clusters.h"
#include "emu/dispatch/grid.h"
#include "emu/load/packet.h"
#include "emu/timing/sample.h"

#include <inttypes.h>

enum { MAX_WORKGROUP_SIZE = 1024, MAX_SCRATCH_SIZE = 1 << 18 };

static unsigned checked_workgroup_size(Machine *machine) {
    // Hardware knows nothing of the metadata's limits, and HIP's own kernels pass them.
    const LoadedKernel *kernel = machine->kernel, unlimited = {kernel->name};
    if (machine->launch.unchecked)
        kernel = &unlimited;
    const uint32_t *block = machine->launch.block, *required = kernel->required_block;
    uint64_t size = 1;
    for (unsigned i = 0; i < 3; i++) {
        if (!block[i] || !machine->launch.grid[i])
            REFUSE_LAUNCH(machine, "the grid and the block must be at least 1 in each dimension");
        if (required[i] && required[i] != block[i])
            REFUSE_LAUNCH(machine, "%s requires a block of %u,%u,%u", kernel->name, required[0],
                          required[1], required[2]);
        size = MIN(size * block[i], UINT32_MAX);
    }
    unsigned most = kernel->max_workgroup_size ? MIN(kernel->max_workgroup_size, MAX_WORKGROUP_SIZE)
                                               : MAX_WORKGROUP_SIZE;
    if (size > most)
        REFUSE_LAUNCH(machine, "the block has %" PRIu64 " work-items, and %s allows %u", size,
                      kernel->name, most);
    return (unsigned)size;
}

static uint32_t checked_scratch_size(Machine *machine) {
    const KernelSetup *setup = &machine->setup;
    uint64_t size = setup->scratch_size;
    if (machine->launch.host) // the packet's size includes the kernel's own
        size = machine->launch.stack_size;
    else if (setup->has_dynamic_stack)
        size += machine->launch.stack_size;
    if (size > MAX_SCRATCH_SIZE)
        REFUSE_LAUNCH(machine,
                      "the launch needs %" PRIu64 " bytes of scratch a lane, of at most %d", size,
                      MAX_SCRATCH_SIZE);
    return setup->has_scratch ? (uint32_t)align_up(size, 4) : 0;
}

static void count_workgroups(Grid *grid, const GfxcLaunch *launch) {
    grid->group_count = 1;
    for (unsigned i = 0; i < 3; i++) {
        grid->groups[i] = (uint32_t)divide_up(launch->grid[i], launch->block[i]);
        if (__builtin_mul_overflow(grid->group_count, grid->groups[i], &grid->group_count))
            grid->group_count = UINT64_MAX;
    }
}

void emu_prepare_launch(Machine *machine) {
    Grid *grid = machine->grid;
    const GfxcLaunch *launch = &machine->launch;
    // An unchecked launch is one that has nothing left to warn of.
    memset(grid->has_warned, launch->unchecked != 0, sizeof grid->has_warned);
    emu_read_descriptor(machine);
    grid->group_waves = divide_up(checked_workgroup_size(machine), machine->target.wave_size);
    machine->scratch_size = checked_scratch_size(machine);
    emu_map_code(machine->arena, &machine->space, machine->code);
    if (launch->host)
        emu_take_host_arguments(machine);
    else
        emu_pass_arguments(machine);
    FOR_EACH (const ImageSegment, segment, machine->code->segments)
        if (segment->executable)
            machine->code_end = MAX(machine->code_end, segment->end);
    count_workgroups(grid, launch);
    emu_plan_clusters(machine);
    if (launch->count_clocks)
        emu_start_sample(machine, (double)grid->group_count, grid->group_waves);
    bool needs_one_thread =
        launch->trace || machine->sample || machine->host_calls || grid->cluster_size > 1;
    grid->most_workers = needs_one_thread ? 1 : launch->threads;
    grid->model = machine;
}
