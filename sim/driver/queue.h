// An AQL queue, and the thread that is its command processor.
#ifndef GFXC_SIM_DRIVER_QUEUE_H
#define GFXC_SIM_DRIVER_QUEUE_H

#include "driver/aql.h"
#include "driver/driver.h"

#include <stdatomic.h>

struct Queue {
    Device *device;
    QueueHeader *header;
    Packet *ring;
    uint32_t size; // in packets
    pthread_t thread;
    atomic_bool is_closing;
    GfxcWaveSync wave_sync;
};

// launch.c. Runs the kernel of a dispatch packet. Returns 0, or says what went wrong.
QueueError run_kernel(Queue *queue, const Packet *packet, uint64_t index);

#endif
