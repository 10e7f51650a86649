// One module's way from IR to final machine code.
#ifndef GFXC_DRIVER_PIPELINE_H
#define GFXC_DRIVER_PIPELINE_H

#include "gfxc/gfxc.h"
#include "ir/bodies.h"
#include "lower/plan/plan.h"
#include "mir/mir.h"

typedef enum FpContract {
    CONTRACT_OFF, // not even llvm.fmuladd is fused
    CONTRACT_ON,  // where the IR allows it
    CONTRACT_FAST // everywhere
} FpContract;

// In the order that they run.
typedef enum MachinePass {
    PASS_SELECT,
    PASS_DEAD_CODE,
    PASS_FOLD_OPERANDS,
    PASS_SCHEDULE,
    PASS_ALLOCATE,
    PASS_BRANCHES,
    PASS_SHRINK,
    PASS_PAIR,
    PASS_WAITS,
    PASS_HAZARDS,
    PASS_HINTS,
    PASS_PRELOAD,
    PASS_COUNT
} MachinePass;

typedef enum PassInput { TAKES_VIRTUAL, TAKES_ALLOCATED, TAKES_REAL } PassInput;

typedef struct MachinePassInfo {
    char name[20];
    PassInput input;
    bool is_optional; // -O0 leaves it out
} MachinePassInfo;

extern const MachinePassInfo machine_passes[PASS_COUNT];

typedef struct PassTimer {
    const char *pass;
    uint64_t nanoseconds;
} PassTimer;

typedef struct Compilation {
    const GfxcOptions *options;
    Arena *arena; // lasts as long as the compilation
    IrModule *module;
    IrBodies bodies; // of the functions that the inliner has worked on
    const ModulePlan *plan;

    MirClobbers *clobbers; // of each symbol, or null if all keep to the calling convention
    RuleLog *rules;        // of the function in hand, or null
    Buffer *log;           // what -print-after-all and -time-passes write
    VECTOR(PassTimer) timers;
    uint64_t pass_start; // when the last pass ended
    Arena scratch;       // for one pass, or one verifier
    Arena interim; // for what a few passes share: the loops, or legal IR before it is combined
    Arena ir;      // for the function's IR, until instructions are selected
    IsaIndexCache asm_indexes;
} Compilation;

// passes.c, for the three arenas that passes work in.
void start_pass_arenas(Compilation *compilation, Diag *diag, Pool *pool);
void free_pass_arenas(Compilation *compilation);

// private_calls.c: once for the module, and then before and after a function is allocated.
void plan_private_calls(Compilation *compilation);
bool precedes_callers(const Compilation *compilation, uint32_t symbol); // in being compiled
void choose_clobbers(const Compilation *compilation, const IrFunction *function, MirFunction *code);
void note_clobbers(const Compilation *compilation, const IrFunction *function,
                   const MirFunction *code);

// stress.c: the facts that the code is to check as it runs. Known bits are found twice, as legal IR
// is first built and as it is combined.
typedef enum FactCheck {
    CHECK_RANGES = 1,
    CHECK_UNIFORMITY = 2,
    CHECK_EARLY_BITS = 4,
    CHECK_FINAL_BITS = 8
} FactCheck;
bool checks_at_run_time(const Compilation *compilation, FactCheck facts);
// Once instructions are selected.
void apply_stress(const Compilation *compilation, MirFunction *code);

// Returns final code: allocated, with waits and no-ops, and with no pseudo instruction that emits
// anything. It lives in `function_arena`, which the caller resets before the next function. The
// function's `arena` is already `function_arena`, and its IR is not read again afterwards.
MirFunction *compile_function(Compilation *compilation, IrFunction *function,
                              Arena *function_arena);

// incompatible.c: the same, for a function whose `fit` is not FIT_COMPATIBLE.
MirFunction *compile_incompatible(Compilation *compilation, IrFunction *function,
                                  Arena *function_arena);

// Any but the selector. Returns the use counts that it leaves for the next pass, or null.
uint32_t *run_machine_pass(Compilation *compilation, MachinePass pass, MirFunction *code,
                           uint32_t *use_counts);

void charge_pass(Compilation *compilation, const char *pass, uint64_t nanoseconds);
void log_times(const Compilation *compilation);
// Call one of these after each pass. They charge the time since the last call to `pass`, and print
// and verify as the options ask. Those for IR as it was read and for machine IR empty `scratch`.
void after_pass(Compilation *compilation, const char *pass);
void after_ir_pass(Compilation *compilation, const char *pass, const IrFunction *function);
void after_legal_pass(Compilation *compilation, const char *pass, const IrFunction *function);
void after_mir_pass(Compilation *compilation, const char *pass, const MirFunction *function);

#endif
