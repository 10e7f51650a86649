// -j: a module's functions on several threads.
//
// The plan, the symbols and the lines are only read. A worker has its own arenas, errors, log and
// table of types, and writes only what belongs to the function in hand. Logs and errors are kept by
// function and given out in the plan's order, so neither the threads' number nor their timing
// shows.
#include "base/bits.h"
#include "driver/messages.h"
#include "driver/output/emit.h"

#include <pthread.h>

// One for each function, in the plan's order.
typedef struct Task {
    uint32_t awaited;    // its private callees that are not compiled yet
    IndexVector callers; // the tasks that await it
    Buffer log;
} Task;

typedef struct Worker {
    Crew *crew;
    pthread_t thread;
    Diag diag;
    Arena arena, function_arena; // the first holds what outlasts a function
    IrModule module;
    Compilation compilation;
    Emitted emitted;
} Worker;

struct Crew {
    const IndexVector *order;
    Task *tasks;
    Worker *workers;
    uint32_t worker_count;

    pthread_mutex_t lock; // over the rest, and each task's `awaited`
    pthread_cond_t changed;
    uint32_t *queue; // of the tasks that await nothing; each enters once
    uint32_t queued, taken;
    uint32_t first_failure; // a task, or their count
    Diag error;             // of that task
};

static void plan_tasks(Crew *crew, const Compilation *compilation) {
    const ModulePlan *plan = compilation->plan;
    Arena *arena = compilation->arena;
    uint32_t *task_of = NEW_UNSET(arena, uint32_t, plan->module->symbols.count);
    for (uint32_t task = 0; task < plan->order.count; task++)
        task_of[plan->order.items[task]] = task;
    for (uint32_t task = 0; task < plan->order.count; task++) {
        FOR_EACH (const uint32_t, callee,
                  plan->symbols[plan->order.items[task]].function->callees) {
            if (!plan->symbols[*callee].emitted || !precedes_callers(compilation, *callee))
                continue;
            DIAG_CHECK(arena->diag, task_of[*callee] < task);
            PUSH(arena, crew->tasks[task_of[*callee]].callers, task);
            crew->tasks[task].awaited++;
        }
        if (!crew->tasks[task].awaited)
            crew->queue[crew->queued++] = task;
    }
}

static void equip(Worker *worker, Crew *crew, const Compilation *shared, const Emitted *emitted) {
    worker->crew = crew;
    worker->arena = worker->function_arena =
        (Arena){.diag = &worker->diag, .pool = shared->arena->pool};

    // Lowering may add a type, whose number never decides the code.
    worker->module = *shared->module;
    worker->module.types = ir_copy_types(shared->arena, &shared->module->types);
    worker->module.arena = worker->module.types.arena = &worker->arena;

    Compilation *own = &worker->compilation;
    *own = *shared;
    own->arena = &worker->arena;
    own->asm_indexes = (IsaIndexCache){&worker->arena};
    own->module = &worker->module;
    start_pass_arenas(own, &worker->diag, shared->arena->pool);
    memset(&own->timers, 0, sizeof own->timers);

    worker->emitted = *emitted;
    worker->emitted.object.arena = &worker->arena;
}

static bool try_task(Worker *worker, uint32_t task) {
    if (setjmp(worker->diag.escape))
        return false;
    uint32_t index = worker->crew->order->items[task];
    Compilation *compilation = &worker->compilation;
    compilation->log = &worker->crew->tasks[task].log;
    compilation->log->arena = &worker->arena;
    compilation->pass_start = 0; // waiting is no pass's time
    after_pass(compilation, "start");
    worker->module.symbols.items[index].function->module = &worker->module;
    emit_function(compilation, index, &worker->function_arena, &worker->emitted);
    return true;
}

// Tasks after a failure are passed over, but those before it run: one of them may fail too.
static void *work(void *argument) {
    Worker *worker = argument;
    Crew *crew = worker->crew;
    pthread_mutex_lock(&crew->lock);
    while (crew->taken < crew->order->count) {
        if (crew->taken == crew->queued) {
            pthread_cond_wait(&crew->changed, &crew->lock);
            continue;
        }
        uint32_t task = crew->queue[crew->taken++];
        bool is_needed = task < crew->first_failure;
        pthread_mutex_unlock(&crew->lock);
        bool failed = is_needed && !try_task(worker, task);
        pthread_mutex_lock(&crew->lock);
        if (failed && task < crew->first_failure) {
            crew->first_failure = task;
            crew->error = worker->diag;
        }
        FOR_EACH (const uint32_t, caller, crew->tasks[task].callers)
            if (!--crew->tasks[*caller].awaited)
                crew->queue[crew->queued++] = *caller;
        pthread_cond_broadcast(&crew->changed);
    }
    pthread_mutex_unlock(&crew->lock);
    arena_free(&worker->function_arena);
    free_pass_arenas(&worker->compilation);
    return NULL;
}

// The caller is the first worker, so the work gets done even if the system refuses every thread.
static void run_workers(Crew *crew) {
    uint32_t started = 1;
    while (started < crew->worker_count &&
           pthread_create(&crew->workers[started].thread, NULL, work, &crew->workers[started]) == 0)
        started++;
    work(&crew->workers[0]);
    for (uint32_t i = 1; i < started; i++)
        pthread_join(crew->workers[i].thread, NULL);
    pthread_cond_destroy(&crew->changed);
    pthread_mutex_destroy(&crew->lock);
}

void emit_on_threads(Compilation *compilation, const char *input_name, Emitted *emitted,
                     Crew **result) {
    Arena *arena = compilation->arena;
    const IndexVector *order = &compilation->plan->order;
    uint32_t count = MIN(compilation->options->threads, order->count);
    Crew *crew = NEW(arena, Crew);
    *crew = (Crew){.order = order,
                   .tasks = NEW_ARRAY(arena, Task, order->count),
                   .workers = NEW_ARRAY(arena, Worker, count),
                   .worker_count = count,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .changed = PTHREAD_COND_INITIALIZER,
                   .queue = NEW_UNSET(arena, uint32_t, order->count),
                   .first_failure = order->count};
    *result = crew;
    plan_tasks(crew, compilation);
    for (uint32_t i = 0; i < count; i++)
        equip(&crew->workers[i], crew, compilation, emitted);
    send_log(compilation->options, input_name, compilation->log);
    run_workers(crew);

    for (uint32_t task = 0; task < order->count && task <= crew->first_failure; task++)
        send_log(compilation->options, input_name, &crew->tasks[task].log);
    if (crew->first_failure < order->count) {
        Location own =
            compilation->module->symbols.items[order->items[crew->first_failure]].location;
        diag_fail(arena->diag, crew->error.location ? crew->error.location : own, "%s",
                  crew->error.message);
    }
    for (uint32_t i = 0; i < count; i++)
        FOR_EACH (const PassTimer, timer, crew->workers[i].compilation.timers)
            charge_pass(compilation, timer->pass, timer->nanoseconds);
    compilation->pass_start = 0;
    after_pass(compilation, "start");
}

void crew_free(Crew *crew) {
    for (uint32_t i = 0; crew && i < crew->worker_count; i++)
        arena_free(&crew->workers[i].arena);
}
