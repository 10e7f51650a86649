// Joins a value over the active lanes of a wave.
#ifndef GFXC_LOWER_WAVE_SCAN_H
#define GFXC_LOWER_WAVE_SCAN_H

#include "ir/edit.h"
#include "isa/processor.h"

typedef struct WaveScan {
    IrValue total;
    IrValue below; // in each lane, that of the lanes before it
} WaveScan;

IrValue put_active_lanes(IrCursor *at, const Target *target);
// `rank` is the number of active lanes below each, or 0 if only the total is wanted. Needs to know
// whether the value is uniform.
WaveScan put_wave_scan(IrCursor *at, IrOp op, IrValue value, IrValue lanes, IrValue rank);

#endif
