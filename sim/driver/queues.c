// The command processor. Each queue has a thread, which finishes one packet before the next.
#include "driver/queue.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

// A doorbell is plain memory here, so a queue polls, less and less often while nothing happens.
enum { SHORTEST_NAP = 10000, LONGEST_NAP = 2000000 }; // in nanoseconds

void nudge_queues(Device *device) {
    pthread_cond_broadcast(&device->queues.nudged);
}

// Returns false if the queue closes first.
static bool await(Queue *queue, bool (*is_ready)(const Queue *, const Packet *),
                  const Packet *packet) {
    Queues *queues = &queue->device->queues;
    for (uint64_t nap = SHORTEST_NAP; !queue->is_closing; nap += nap < LONGEST_NAP ? nap / 4 : 0) {
        if (is_ready(queue, packet))
            return true;
        struct timespec until = time_after(nap);
        pthread_mutex_lock(&queues->lock);
        pthread_cond_clockwait(&queues->nudged, &queues->lock, CLOCK_MONOTONIC, &until);
        pthread_mutex_unlock(&queues->lock);
    }
    return false;
}

static uint8_t type_of(const Packet *packet) {
    return (uint8_t)packet->header;
}

static bool is_submitted(const Queue *queue, const Packet *packet) {
    return queue->header->read_index < queue->header->write_index &&
           type_of(packet) != PACKET_INVALID;
}

static bool are_signals_done(const Queue *queue, const Packet *packet) {
    (void)queue;
    unsigned count = 0, done = 0;
    for (unsigned i = 0; i < BARRIER_SIGNALS; i++) {
        const Signal *signal = packet->barrier.signals[i];
        count += signal != NULL;
        done += signal && signal->value == 0;
    }
    return done == count || (type_of(packet) == PACKET_BARRIER_OR && done);
}

static bool meets_condition(const Queue *queue, const Packet *packet) {
    (void)queue;
    if (!packet->vendor.signal)
        return true;
    int64_t value = packet->vendor.signal->value & packet->vendor.mask;
    switch (packet->vendor.condition) {
    case CONDITION_EQUAL: return value == packet->vendor.value;
    case CONDITION_NOT_EQUAL: return value != packet->vendor.value;
    case CONDITION_LESS: return value < packet->vendor.value;
    default: return value >= packet->vendor.value;
    }
}

// The runtime sends PM4 only to flush caches, and there are none.
static QueueError process(Queue *queue, const Packet *packet, uint64_t index) {
    uint8_t type = type_of(packet);
    if (type == PACKET_DISPATCH)
        return run_kernel(queue, packet, index);
    if (type == PACKET_BARRIER_AND || type == PACKET_BARRIER_OR) {
        await(queue, are_signals_done, packet);
    } else if (type == PACKET_VENDOR && packet->vendor.format == VENDOR_BARRIER_VALUE) {
        await(queue, meets_condition, packet);
    } else if (type != PACKET_VENDOR || packet->vendor.format != VENDOR_PM4) {
        fprintf(stderr, "gfxc-sim: error: a packet of type %u and format %u is not supported\n",
                type, packet->vendor.format);
        return ERROR_INVALID_PACKET_FORMAT;
    }
    return 0;
}

// Its owner may destroy a signal as soon as it changes, so the event is read first.
static void add_to_signal(Device *device, Signal *signal, int64_t amount) {
    uint32_t event_id = signal->mailbox ? signal->event_id : 0;
    signal->value += amount;
    if (event_id)
        set_event(device, event_id, true);
    nudge_queues(device);
}

static void complete(Queue *queue, Packet *packet, uint64_t start_time) {
    Signal *completion = packet->completion;
    packet->header = PACKET_INVALID;
    queue->header->read_index++;
    if (!completion)
        return;
    if (queue->header->properties & QUEUE_IS_PROFILED) {
        completion->start_time = start_time;
        completion->end_time = clock_now();
    }
    add_to_signal(queue->device, completion, -1);
}

// After an error the queue stops, as hardware's does, and the runtime tells the program.
static void *serve_queue(void *argument) {
    Queue *queue = argument;
    for (;;) {
        uint64_t index = queue->header->read_index;
        Packet *packet = &queue->ring[index % queue->size];
        if (!await(queue, is_submitted, packet))
            return NULL;
        uint64_t start_time = clock_now();
        QueueError error = process(queue, packet, index);
        if (queue->is_closing)
            return NULL;
        if (error) {
            add_to_signal(queue->device, queue->header->inactive, error);
            return NULL;
        }
        complete(queue, packet, start_time);
    }
}

// The program's signals are for its own threads.
static int start_thread(Queue *queue) {
    sigset_t all, earlier;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    int error = pthread_create(&queue->thread, NULL, serve_queue, queue);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    return error;
}

// With no SDMA queues, the runtime copies with kernels.
int create_queue(Device *device, KfdCreateQueue *request) {
    if (request->type != KFD_QUEUE_AQL || request->ring_size < sizeof(Packet))
        return EINVAL;
    Queue *queue = malloc(sizeof *queue);
    if (!queue)
        return ENOMEM;
    char *header = (char *)request->read_index - offsetof(QueueHeader, read_index);
    *queue =
        (Queue){device, (QueueHeader *)header, request->ring, request->ring_size / sizeof(Packet)};
    Queues *queues = &device->queues;
    pthread_mutex_lock(&queues->lock);
    uint32_t id = 0;
    while (id < MAX_QUEUES && queues->items[id])
        id++;
    int error = id < MAX_QUEUES ? start_thread(queue) : ENOMEM;
    if (error)
        free(queue);
    else
        queues->items[id] = queue;
    pthread_mutex_unlock(&queues->lock);
    request->id = id;
    request->doorbell_offset = id * sizeof(uint64_t);
    return error;
}

int destroy_queue(Device *device, uint32_t id) {
    Queues *queues = &device->queues;
    pthread_mutex_lock(&queues->lock);
    Queue *queue = id < MAX_QUEUES ? queues->items[id] : NULL;
    if (queue)
        queues->items[id] = NULL;
    pthread_mutex_unlock(&queues->lock);
    if (!queue)
        return EINVAL;
    queue->is_closing = true;
    nudge_queues(device);
    pthread_join(queue->thread, NULL);
    free(queue);
    return 0;
}
