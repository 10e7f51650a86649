// The options behind the public handle.
#ifndef GFXC_DRIVER_OPTIONS_H
#define GFXC_DRIVER_OPTIONS_H

#include "driver/pipeline.h"
#include "object/object.h"
#include "read/link/link.h"

struct GfxcOptions {
    Arena arena; // for the strings
    Diag diag;   // of the calls that set options

    String triple;                     // empty if the input decides
    String id_features, attr_features; // from -mcpu's target ID and -mattr; the plan has both
    String passes;                     // of -run-pass, with commas
    VECTOR(Source) libraries;
    PlanOptions plan;
    uint32_t threads;    // of -j; 0 if it is not given
    uint32_t stress;     // its seed, or 0
    uint8_t format;      // ObjectFormat
    uint8_t fp_contract; // FpContract
    uint8_t reads_mir;
    uint8_t stop_after; // MachinePass; PASS_COUNT to run them all
    uint8_t optimization_level;
    uint8_t code_object_version; // for a module whose flags name none
    bool optimize, internalize, verify, print_after_all, time_passes, report_rules, listing;
    bool runs_attributor, avoids_calls;
    bool print_rewrites, allow_undefined, no_undefined, keep_assembly;

    GfxcContext *context; // or null
    Pool *pool;           // of that, or of the link that is compiling
    GfxcDiagnosticHandler *handler;
    void *handler_context;
};

// A library picks its code for a processor by branching on constants, so linking needs folding.
static inline bool runs_optimizer(const GfxcOptions *options) {
    return options->optimize || options->libraries.count;
}

#endif
