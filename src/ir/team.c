// Each worker has its own arenas, errors and copy of the table of types. The types that it adds
// are moved to the module's table when all have finished.
#include "ir/team.h"

#include "base/bits.h"

#include <pthread.h>
#include <stdatomic.h>

// Starting a thread takes as long as simplifying a few hundred.
enum { INSTRUCTIONS_WORTH_THREADS = 4000 };

typedef struct Run {
    IrFunctions functions;
    IrModule *module;
    IrTask *task;
    void *context;
    atomic_uint taken;
    uint32_t *owners; // the worker that took each function
} Run;

struct IrWorker {
    Run *run;
    uint32_t index;
    pthread_t thread;
    Diag diag;
    Arena arena, scratch;
    IrModule module;
    uint32_t task;             // the one in hand; afterwards the one that failed, if any
    const IrType *new_numbers; // of its types, if it added any
};

static void run_tasks(IrWorker *worker) {
    Run *run = worker->run;
    while ((worker->task = atomic_fetch_add(&run->taken, 1)) < run->functions.count) {
        IrFunction *function = run->functions.items[worker->task];
        run->owners[worker->task] = worker->index;
        function->module = &worker->module;
        function->arena = &worker->arena;
        run->task(function, &worker->scratch, worker->index, run->context);
        arena_reset(&worker->scratch);
    }
}

// Tasks are taken in order, so all those before one that fails have been started.
static void *work(void *argument) {
    IrWorker *worker = argument;
    if (!setjmp(worker->diag.escape))
        run_tasks(worker);
    return NULL;
}

static void equip(IrTeam *team, uint32_t index, Run *run) {
    IrWorker *worker = &team->workers[index];
    worker->run = run;
    worker->index = index;
    worker->task = UINT32_MAX;
    worker->arena.diag = worker->scratch.diag = &worker->diag;
    worker->arena.pool = worker->scratch.pool = team->arena->pool;
    worker->module = *run->module;
    worker->module.types = ir_copy_types(team->scratch, &run->module->types);
    worker->module.arena = worker->module.types.arena = &worker->arena;
}

static void renumber_param(IrParam *param, const IrType *numbers) {
    param->type = numbers[param->type];
    param->pointee = numbers[param->pointee];
}

// Calls may share their parameters, so each gets its own.
static void renumber_call(const IrFunction *function, const IrInst *inst, const IrType *numbers) {
    IrCall *call = &function->calls.items[inst->aux];
    uint32_t count = call->params ? inst->count - (inst->op == IR_CALL) : 0;
    IrParam *params = arena_copy(function->arena, call->params, count * sizeof *params);
    for (uint32_t i = 0; i < count; i++)
        renumber_param(&params[i], numbers);
    renumber_param(&call->result, numbers);
    call->params = params;
}

// Only a reader makes calls with new types, and it gives each its own IrCall.
static bool has_new_type(const IrFunction *function, const IrInst *call, IrType first_new) {
    const IrCall *own = &function->calls.items[call->aux];
    IrType last = MAX(own->result.type, own->result.pointee);
    for (uint32_t i = 0; own->params && i + (call->op == IR_CALL) < call->count; i++)
        last = MAX(last, MAX(own->params[i].type, own->params[i].pointee));
    return last >= first_new;
}

static void renumber_types(const IrFunction *function, IrType first_new, const IrType *numbers) {
    FOR_EACH (IrInst, inst, function->insts) {
        inst->type = numbers[inst->type];
        if ((inst->op == IR_CALL || inst->op == IR_ASM) && has_new_type(function, inst, first_new))
            renumber_call(function, inst, numbers);
    }
}

static void merge_types(IrTeam *team, uint32_t count, const Run *run) {
    IrType first_new = run->module->types.infos.count;
    for (IrWorker *worker = team->workers; worker < team->workers + count; worker++)
        worker->new_numbers = worker->module.types.infos.count > first_new
                                  ? ir_import_types(&run->module->types, &worker->module.types)
                                  : NULL;
    for (uint32_t i = 0; i < run->functions.count; i++)
        if (team->workers[run->owners[i]].new_numbers)
            renumber_types(run->functions.items[i], first_new,
                           team->workers[run->owners[i]].new_numbers);
}

static void raise_first_error(const IrTeam *team, uint32_t count, const Run *run) {
    const IrWorker *first = team->workers;
    for (const IrWorker *worker = team->workers; worker < team->workers + count; worker++)
        first = worker->task < first->task ? worker : first;
    if (first->task >= run->functions.count)
        return;
    Location own = run->module->symbols.items[run->functions.items[first->task]->symbol].location;
    diag_fail(team->arena->diag, first->diag.location ? first->diag.location : own, "%s",
              first->diag.message);
}

// The caller is the first worker, so the work gets done even if the system refuses every thread.
void ir_team_run_threads(IrTeam *team, IrFunctions functions, IrTask *task, void *context) {
    if (!functions.count)
        return;
    if (!team->workers)
        team->workers = NEW_ARRAY(team->arena, IrWorker, team->size);
    Run run = {functions, functions.items[0]->module,
               task,      context,
               0,         NEW_UNSET(team->scratch, uint32_t, functions.count)};
    uint32_t count = MIN(team->size, functions.count), started = 1;
    for (uint32_t i = 0; i < count; i++)
        equip(team, i, &run);
    while (started < count &&
           pthread_create(&team->workers[started].thread, NULL, work, &team->workers[started]) == 0)
        started++;
    work(&team->workers[0]);
    for (uint32_t i = 1; i < started; i++)
        pthread_join(team->workers[i].thread, NULL);
    for (uint32_t i = 0; i < functions.count; i++) {
        functions.items[i]->module = run.module;
        functions.items[i]->arena = team->arena;
    }
    raise_first_error(team, count, &run);
    merge_types(team, count, &run);
    arena_reset(team->scratch);
}

bool ir_team_helps(const IrTeam *team, uint64_t instructions) {
    return team->size > 1 && instructions >= INSTRUCTIONS_WORTH_THREADS;
}

void ir_team_run(IrTeam *team, IrFunctions functions, IrTask *task, void *context) {
    uint64_t instructions = 0;
    for (uint32_t i = 0; i < functions.count; i++)
        instructions += functions.items[i]->insts.count;
    if (functions.count > 1 && ir_team_helps(team, instructions)) {
        ir_team_run_threads(team, functions, task, context);
        return;
    }
    for (uint32_t i = 0; i < functions.count; i++) {
        IrFunction *function = functions.items[i];
        *team->place = function->module->symbols.items[function->symbol].location;
        task(function, team->scratch, 0, context);
        arena_reset(team->scratch);
    }
    *team->place = NO_LOCATION;
}

void ir_team_free(IrTeam *team) {
    for (uint32_t i = 0; team->workers && i < team->size; i++) {
        arena_free(&team->workers[i].arena);
        arena_free(&team->workers[i].scratch);
    }
}
