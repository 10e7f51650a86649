// Runs a task on each of a list of functions, on several threads where that is worth starting them.
#ifndef GFXC_IR_TEAM_H
#define GFXC_IR_TEAM_H

#include "ir/ir.h"

typedef VECTOR(IrFunction *) IrFunctions;
typedef struct IrWorker IrWorker;

typedef struct IrTeam {
    uint32_t size;     // at least 1
    Arena *arena;      // the module's
    Arena *scratch;    // for tasks on the caller's thread alone
    Location *place;   // is kept at their function, for an error that has no place of its own
    IrWorker *workers; // null until they are first needed
} IrTeam;

// It may write only its function, allocate only in that function's arena and in `scratch`, and add
// types, whose numbers may change afterwards. No two tasks run at once with the same `worker`.
typedef void IrTask(IrFunction *function, Arena *scratch, uint32_t worker, void *context);

// Whether threads repay their start on so many instructions.
bool ir_team_helps(const IrTeam *team, uint64_t instructions);
// The functions are of one module. The error is that of the first whose task fails. Empties the
// scratch arena.
void ir_team_run(IrTeam *team, IrFunctions functions, IrTask *task, void *context);
// The same, always on threads.
void ir_team_run_threads(IrTeam *team, IrFunctions functions, IrTask *task, void *context);
// The functions that it has worked on may have parts in its memory.
void ir_team_free(IrTeam *team);

#endif
