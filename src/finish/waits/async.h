// The waits for asynchronous transfers, which no register guards.
#ifndef GFXC_FINISH_WAITS_ASYNC_H
#define GFXC_FINISH_WAITS_ASYNC_H

#include "mir/mir.h"

static inline bool needs_async_waits(const MirInst *inst) {
    return inst->opcode == MIR_ASYNC_MARK || inst->opcode == MIR_ASYNC_WAIT ||
           mir_format(inst) == FORMAT_TENSOR;
}

// Leaves no MIR_ASYNC_MARK or MIR_ASYNC_WAIT.
void insert_async_waits(MirFunction *function);

#endif
