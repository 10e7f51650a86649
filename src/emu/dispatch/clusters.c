// Places workgroups in their clusters, and keeps each cluster's barrier.
#include "emu/dispatch/clusters.h"
#include "emu/dispatch/grid.h"

enum { MAX_CLUSTER_SIZE = 16 };

void emu_plan_clusters(Machine *machine) {
    const uint32_t *required = machine->kernel->required_cluster;
    uint32_t *cluster = machine->launch.cluster;
    Grid *grid = machine->grid;
    grid->cluster_size = 1;
    for (unsigned i = 0; i < 3; i++) {
        if (cluster[i] && required[i] && cluster[i] != required[i])
            REFUSE_LAUNCH(machine, "%s requires a cluster of %u,%u,%u", machine->kernel->name,
                          required[0], required[1], required[2]);
        cluster[i] = MAX(MAX(cluster[i], required[i]), 1u);
        if (cluster[i] > MAX_CLUSTER_SIZE / grid->cluster_size)
            REFUSE_LAUNCH(machine, "a cluster has at most %d workgroups", MAX_CLUSTER_SIZE);
        grid->cluster_size *= cluster[i];
        if (grid->groups[i] % cluster[i])
            REFUSE_LAUNCH(machine,
                          "the grid's %u workgroups in %c are no multiple of the cluster's %u",
                          grid->groups[i], "xyz"[i], cluster[i]);
    }
    if (grid->cluster_size > 1 && !target_has(&machine->target, FEATURE_CLUSTERS))
        REFUSE_LAUNCH(machine, "%s has no clusters", machine->target.processor->name);
}

void emu_enter_cluster(Machine *machine, uint64_t number) {
    Grid *grid = machine->grid;
    const uint32_t *size = machine->launch.cluster;
    uint64_t outer = number / grid->cluster_size, inner = number % grid->cluster_size;
    if (!inner) {
        Cluster *spare = grid->spare_clusters;
        grid->spare_clusters = spare ? spare->next_spare : NULL;
        grid->newest_cluster = spare ? spare : NEW(machine->arena, Cluster);
        *grid->newest_cluster = (Cluster){.members = grid->cluster_size};
    }
    machine->cluster = grid->newest_cluster;
    for (unsigned i = 0; i < 3; i++) {
        uint32_t clusters = grid->groups[i] / size[i];
        machine->group[i] = (uint32_t)(outer % clusters * size[i] + inner % size[i]);
        outer /= clusters;
        inner /= size[i];
    }
}

static void open_if_complete(Machine *machine) {
    Cluster *cluster = machine->cluster;
    if (cluster->signals < cluster->members)
        return;
    cluster->signals = 0;
    cluster->openings++;
    pthread_mutex_lock(&machine->grid->lock);
    emu_release_waves(machine->grid);
    pthread_mutex_unlock(&machine->grid->lock);
}

void emu_leave_cluster(Machine *machine) {
    Cluster *cluster = machine->cluster;
    if (--cluster->members) {
        open_if_complete(machine);
        return;
    }
    cluster->next_spare = machine->grid->spare_clusters;
    machine->grid->spare_clusters = cluster;
}

unsigned emu_signal_cluster(Machine *machine) {
    unsigned earlier = machine->cluster->signals++;
    open_if_complete(machine);
    return earlier;
}

// Four bits each: x, y and z within the cluster, the greatest of each, and the greatest flat id.
uint32_t emu_cluster_position(const Machine *machine) {
    enum { LIMITS_SHIFT = 12, FLAT_LIMIT_SHIFT = 24 };
    const uint32_t *size = machine->launch.cluster;
    uint32_t bits = (machine->grid->cluster_size - 1) << FLAT_LIMIT_SHIFT;
    for (unsigned i = 0; i < 3; i++)
        bits |= (machine->group[i] % size[i] | (size[i] - 1) << LIMITS_SHIFT) << 4 * i;
    return bits;
}

// The hardware's own number for a cluster is 0 only if there is none.
uint32_t emu_cluster_status(const Machine *machine) {
    enum { NUMBER_SHIFT = 6, FLAT_ID_SHIFT = 21 };
    const uint32_t *size = machine->launch.cluster;
    uint32_t flat_id = 0;
    for (unsigned i = 3; i-- > 0;)
        flat_id = flat_id * size[i] + machine->group[i] % size[i];
    return machine->cluster ? 1u << NUMBER_SHIFT | flat_id << FLAT_ID_SHIFT : 0;
}
