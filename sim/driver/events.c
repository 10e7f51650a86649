// Events, on which the runtime's threads sleep until a signal changes.
#include "driver/driver.h"

#include <errno.h>
#include <stdlib.h>

// The events of signals have the ids below KFD_SIGNAL_EVENT_LIMIT, which are their mailboxes'
// numbers too. The others stand for faults of hardware, and are never set.
enum { MAX_EVENTS = 2 * KFD_SIGNAL_EVENT_LIMIT };

struct Event {
    bool exists, auto_reset, is_set;
    unsigned waiters;
    uint64_t age;         // how often it has been set
    uint64_t awaited_age; // by the last thread that came to wait
};

bool prepare_events(Events *events) {
    *events = (Events){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                       PTHREAD_COND_INITIALIZER, calloc(MAX_EVENTS, sizeof(Event))};
    return events->items;
}

static Event *event_with(const Events *events, uint32_t id) {
    return id < MAX_EVENTS && events->items[id].exists ? &events->items[id] : NULL;
}

// Id 0 stays unused, since kernels take it for no event.
int create_event(Device *device, KfdCreateEvent *request) {
    Events *events = &device->events;
    bool is_signals = request->type == KFD_EVENT_SIGNAL;
    uint32_t id = is_signals ? 1 : KFD_SIGNAL_EVENT_LIMIT;
    uint32_t end = is_signals ? KFD_SIGNAL_EVENT_LIMIT : MAX_EVENTS;
    pthread_mutex_lock(&events->lock);
    while (id < end && (events->items[id].exists || events->items[id].waiters))
        id++;
    if (id < end)
        events->items[id] = (Event){.exists = true, .auto_reset = request->auto_reset};
    pthread_mutex_unlock(&events->lock);
    request->id = request->trigger_data = request->slot = id;
    // The runtime has made the page of mailboxes itself, but gives a signal none if this is 0.
    request->page_offset = is_signals;
    return id < end ? 0 : ENOSPC;
}

int destroy_event(Device *device, uint32_t id) {
    Events *events = &device->events;
    pthread_mutex_lock(&events->lock);
    Event *event = event_with(events, id);
    if (event)
        event->exists = false;
    if (event && event->waiters)
        pthread_cond_broadcast(&events->changed);
    pthread_mutex_unlock(&events->lock);
    return event ? 0 : EINVAL;
}

// One that resets itself does so as it wakes its waiters.
static void signal_event(Events *events, Event *event) {
    event->age++;
    event->is_set = !event->auto_reset || !event->waiters;
    if (event->waiters)
        pthread_cond_broadcast(&events->changed);
}

int set_event(Device *device, uint32_t id, bool is_set) {
    Events *events = &device->events;
    pthread_mutex_lock(&events->lock);
    Event *event = event_with(events, id);
    if (event && is_set)
        signal_event(events, event);
    else if (event)
        event->is_set = false;
    pthread_mutex_unlock(&events->lock);
    return event ? 0 : EINVAL;
}

// The host has served a call once its thread is back asleep. There may be no such thread.
static void await_listener(Events *events, const Event *event) {
    struct timespec until = time_after(NANOSECONDS);
    uint64_t age = event->age;
    while (event->exists && event->awaited_age <= age &&
           pthread_cond_clockwait(&events->awaited, &events->lock, CLOCK_MONOTONIC, &until) == 0) {
    }
}

// Device libraries send as few as eight bits of the id. A waiter that is woken for nothing looks at
// its signal and sleeps again.
void interrupt_host(Device *device, uint32_t data) {
    enum { STEP = 1 << 8 };
    Events *events = &device->events;
    pthread_mutex_lock(&events->lock);
    for (uint32_t id = data % STEP; id < KFD_SIGNAL_EVENT_LIMIT; id += STEP)
        if (events->items[id].exists)
            signal_event(events, &events->items[id]);
    // Or else the host's speed would decide which workgroup runs next.
    if (device->settings.is_deterministic && event_with(events, data))
        await_listener(events, &events->items[data]);
    pthread_mutex_unlock(&events->lock);
}

// `ages` are those at which the events count as set.
static int sleep_on_events(Events *events, KfdWait *request, const uint64_t *ages) {
    struct timespec until = time_after((uint64_t)request->milliseconds * (NANOSECONDS / 1000));
    for (bool is_late = false;;) {
        uint32_t count = 0;
        for (uint32_t i = 0; i < request->count; i++) {
            const Event *event = event_with(events, request->events[i].id);
            if (!event)
                return EIO;
            count += event->age >= ages[i];
        }
        bool is_complete = request->needs_all ? count == request->count : count > 0;
        request->result = is_complete ? KFD_WAIT_COMPLETE : KFD_WAIT_TIMEOUT;
        if (is_complete || is_late)
            return 0;
        if (request->milliseconds == KFD_WAIT_FOREVER)
            pthread_cond_wait(&events->changed, &events->lock);
        else
            is_late =
                pthread_cond_clockwait(&events->changed, &events->lock, CLOCK_MONOTONIC, &until);
    }
}

static int wait_with_lock(Events *events, KfdWait *request, uint64_t *ages) {
    for (uint32_t i = 0; i < request->count; i++)
        if (!event_with(events, request->events[i].id))
            return EINVAL;
    for (uint32_t i = 0; i < request->count; i++) {
        Event *event = &events->items[request->events[i].id];
        ages[i] = event->awaited_age = event->age + !event->is_set;
        event->is_set &= !event->auto_reset;
        event->waiters++;
    }
    pthread_cond_broadcast(&events->awaited);
    int error = sleep_on_events(events, request, ages);
    for (uint32_t i = 0; i < request->count; i++)
        events->items[request->events[i].id].waiters--;
    return error;
}

int wait_for_events(Device *device, KfdWait *request) {
    uint64_t *ages = calloc((size_t)request->count + 1, sizeof *ages);
    if (!ages)
        return ENOMEM;
    pthread_mutex_lock(&device->events.lock);
    int error = wait_with_lock(&device->events, request, ages);
    pthread_mutex_unlock(&device->events.lock);
    free(ages);
    return error;
}
