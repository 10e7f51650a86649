// Runs the workgroups of a grid, on one thread or several.
//
// Each thread is a worker, which takes workgroups in the grid's order and keeps each to its end. It
// runs one until that ends or waits for another. Only then does it take the next, so workgroups are
// resident together just when they need to be.
#include "emu/dispatch/grid.h"
#include "emu/execute/step_cache.h"

#include <sched.h>
#include <stdlib.h>

enum {
    MAX_RESIDENT_WAVES = 4096, // in all, which bounds the memory that a launch takes
    // The rest count instructions.
    TIME_SLICE = 1 << 22,        // after which a workgroup may be waiting in a way that isn't known
    WORTH_THREADS = 1 << 13,     // a shorter launch ends before threads could start
    PROGRESS_INTERVAL = 1 << 14, // between calls of the launch's `progress`
    PROGRESS_NANOSECONDS = 50000000 // the same, while the caller's thread has nothing to run
};

struct Worker {
    Diag diag;
    StepCache steps;
    Arena arena; // of the launch, as is the rest
    Grid *grid;
    pthread_t thread;
    GfxcFaultKind fault;
    VECTOR(Machine *) resident, spare;
    uint64_t next_report; // of progress, in executed instructions
};

static Worker *ready_worker(Grid *grid, unsigned number) {
    if (!grid->workers[number])
        grid->workers[number] = calloc(1, sizeof(Worker));
    Worker *worker = grid->workers[number];
    if (!worker)
        return NULL;
    *worker = (Worker){.steps = worker->steps, .grid = grid, .next_report = PROGRESS_INTERVAL};
    worker->arena.diag = worker->steps.arena.diag = &worker->diag;
    return worker;
}

void emu_rest_workers(Worker **workers) {
    for (unsigned i = 0; i < GFXC_MAX_THREADS && workers[i]; i++)
        arena_free(&workers[i]->arena);
}

void emu_free_workers(Worker **workers) {
    for (unsigned i = 0; i < GFXC_MAX_THREADS && workers[i]; i++) {
        arena_free(&workers[i]->steps.arena);
        free(workers[i]);
        workers[i] = NULL;
    }
}

void emu_release_waves(Grid *grid) {
    grid->releases++;
    grid->blocked_workers = 0;
    pthread_cond_broadcast(&grid->changed);
}

static Machine *new_machine(Worker *worker) {
    Machine *machine = arena_copy(&worker->arena, worker->grid->model, sizeof *machine);
    machine->arena = &worker->arena;
    machine->text = (Buffer){.arena = &worker->arena};
    machine->fault = &worker->fault;
    machine->decoded = worker->steps.current;
    machine->steps = worker->steps.table;
    emu_equip_machine(machine);
    return machine;
}

// Returns whether there was a workgroup left, and room for it.
static bool admit_workgroup(Worker *worker) {
    Grid *grid = worker->grid;
    bool has_warned[SUSPICION_COUNT];
    pthread_mutex_lock(&grid->lock);
    uint64_t number = grid->started_groups;
    bool has_room = !worker->resident.count ||
                    (number - grid->finished_groups + 1) * grid->group_waves <= MAX_RESIDENT_WAVES;
    bool is_admitted = has_room && number < grid->group_count;
    grid->started_groups += is_admitted;
    memcpy(has_warned, grid->has_warned, sizeof has_warned);
    pthread_mutex_unlock(&grid->lock);
    if (!is_admitted)
        return false;
    Machine *machine =
        worker->spare.count ? worker->spare.items[--worker->spare.count] : new_machine(worker);
    memcpy(machine->has_warned, has_warned, sizeof has_warned);
    machine->group[0] = (uint32_t)(number % grid->groups[0]);
    machine->group[1] = (uint32_t)(number / grid->groups[0] % grid->groups[1]);
    machine->group[2] = (uint32_t)(number / grid->groups[0] / grid->groups[1]);
    emu_start_workgroup(machine, number);
    PUSH(&worker->arena, worker->resident, machine);
    return true;
}

static void retire_workgroup(Worker *worker, Machine *machine) {
    Grid *grid = worker->grid;
    pthread_mutex_lock(&grid->lock);
    grid->finished_groups++;
    grid->stats.instructions += machine->stats.instructions;
    grid->stats.cycles += machine->stats.cycles;
    grid->stats.waves += machine->stats.waves;
    for (unsigned i = 0; i < machine->wave_count; i++)
        grid->longest_wave = MAX(grid->longest_wave, machine->waves[i].cycle);
    pthread_mutex_unlock(&grid->lock);
    PUSH(&worker->arena, worker->spare, machine);
}

static void *work(void *argument);

// A thread that cannot be made leaves its share to the others.
static void start_other_workers(Grid *grid) {
    pthread_mutex_lock(&grid->lock);
    uint64_t wanted = MIN(grid->most_workers - 1, grid->group_count - grid->started_groups);
    for (; wanted; wanted--) {
        Worker *worker = ready_worker(grid, grid->started_workers);
        if (!worker || pthread_create(&worker->thread, NULL, work, worker) != 0)
            break;
        grid->started_workers++;
        grid->live_workers++;
    }
    grid->most_workers = grid->started_workers;
    pthread_mutex_unlock(&grid->lock);
}

static bool is_callers(const Worker *worker) {
    return worker == worker->grid->workers[0];
}

static void report_progress(Worker *worker) {
    Grid *grid = worker->grid;
    const GfxcLaunch *launch = &grid->model->launch;
    pthread_mutex_lock(&grid->lock);
    GfxcProgress progress = {grid->finished_groups, grid->group_count, grid->executed};
    pthread_mutex_unlock(&grid->lock);
    worker->next_report = progress.instructions + PROGRESS_INTERVAL;
    if (launch->progress && launch->progress(launch->progress_context, &progress))
        diag_fail(&worker->diag, NO_LOCATION, "the launch was cancelled");
}

// Runs a workgroup until it ends, waits, or has had its time.
static Activity run_slice(Worker *worker, Machine *machine) {
    Grid *grid = worker->grid;
    uint64_t limit = machine->launch.instruction_limit;
    for (unsigned i = 0; i < machine->wave_count; i++)
        machine->waves[i].is_polling = false;
    Activity activity = ACTIVITY_RUNNING;
    for (uint64_t slice = 0; activity == ACTIVITY_RUNNING && slice < TIME_SLICE && !grid->failed;) {
        uint64_t executed = grid->executed, allowed = limit - MIN(executed, limit);
        machine->instructions_left = allowed;
        activity = emu_run_round(machine);
        slice += allowed - machine->instructions_left;
        executed = grid->executed += allowed - machine->instructions_left;
        if (!is_callers(worker))
            continue;
        if (executed >= WORTH_THREADS && grid->started_workers < grid->most_workers)
            start_other_workers(grid);
        if (executed >= worker->next_report)
            report_progress(worker);
    }
    return activity;
}

// With the lock held. The caller's thread wakes now and then, to report progress.
static void await_change(Worker *worker) {
    enum { SECOND = 1000000000 };
    Grid *grid = worker->grid;
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += PROGRESS_NANOSECONDS;
    until.tv_sec += until.tv_nsec / SECOND;
    until.tv_nsec %= SECOND;
    if (!is_callers(worker)) {
        pthread_cond_wait(&grid->changed, &grid->lock);
    } else if (pthread_cond_timedwait(&grid->changed, &grid->lock, &until) != 0) {
        pthread_mutex_unlock(&grid->lock);
        report_progress(worker);
        pthread_mutex_lock(&grid->lock);
    }
}

// `releases` is the grid's count from before the worker found all its waves blocked.
static void await_release(Worker *worker, uint64_t releases) {
    Grid *grid = worker->grid;
    pthread_mutex_lock(&grid->lock);
    grid->blocked_workers += grid->releases == releases;
    while (grid->releases == releases && !grid->failed &&
           grid->blocked_workers < grid->live_workers)
        await_change(worker);
    bool is_deadlocked = grid->releases == releases && !grid->failed;
    bool have_all_started = grid->started_groups == grid->group_count;
    pthread_mutex_unlock(&grid->lock);
    if (!is_deadlocked)
        return;
    Wave *wave = worker->resident.items[0]->waves;
    while (wave->status != WAVE_BLOCKED)
        wave++;
    emu_fault(wave, NO_LANE, "deadlock: it waits for other workgroups, and %s",
              have_all_started ? "they have all ended or are waiting too"
                               : "there is no room for any more to start");
}

static void run_workgroups(Worker *worker) {
    Grid *grid = worker->grid;
    emu_select_steps(&worker->steps, grid->model);
    while (!grid->failed) {
        uint64_t releases = grid->releases;
        uint32_t count = worker->resident.count, kept = 0;
        Activity most = ACTIVITY_ENDED;
        for (uint32_t i = 0; i < count; i++) {
            Machine *machine = worker->resident.items[i];
            Activity activity = run_slice(worker, machine);
            if (activity == ACTIVITY_ENDED)
                retire_workgroup(worker, machine);
            else
                worker->resident.items[kept++] = machine;
            most = MAX(most, activity);
        }
        worker->resident.count = kept;
        // One that has ended may have been what the others wait for.
        if ((kept && kept < count) || admit_workgroup(worker))
            continue;
        if (most == ACTIVITY_ENDED)
            return;
        if (most == ACTIVITY_BLOCKED)
            await_release(worker, releases);
        else if (most == ACTIVITY_POLLING)
            sched_yield();
    }
}

static void leave_grid(Worker *worker) {
    Grid *grid = worker->grid;
    pthread_mutex_lock(&grid->lock);
    grid->live_workers--;
    pthread_cond_broadcast(&grid->changed);
    while (is_callers(worker) && grid->live_workers && !grid->failed)
        await_change(worker);
    pthread_mutex_unlock(&grid->lock);
}

static void *work(void *argument) {
    Worker *worker = argument;
    Grid *grid = worker->grid;
    if (setjmp(worker->diag.escape)) {
        pthread_mutex_lock(&grid->lock);
        if (!grid->failed)
            grid->failed = worker;
        pthread_cond_broadcast(&grid->changed);
        pthread_mutex_unlock(&grid->lock);
        return NULL;
    }
    run_workgroups(worker);
    leave_grid(worker);
    return NULL;
}

void emu_run_grid(Grid *grid) {
    Worker *first = ready_worker(grid, 0);
    if (!first)
        REFUSE_LAUNCH(grid->model, "out of memory");
    grid->started_workers = grid->live_workers = 1;
    work(first);
    for (unsigned i = 1; i < grid->started_workers; i++)
        pthread_join(grid->workers[i]->thread, NULL);
    const Worker *failed = grid->failed;
    if (!failed)
        return;
    *grid->model->fault = failed->fault;
    REFUSE_LAUNCH(grid->model, "%s", failed->diag.message);
}
