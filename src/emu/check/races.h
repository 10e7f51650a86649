// Races in LDS between the waves of a workgroup.
#ifndef GFXC_EMU_CHECK_RACES_H
#define GFXC_EMU_CHECK_RACES_H

#include "emu/memory/places.h"

typedef enum Touch {
    TOUCH_READ,
    TOUCH_WRITE,
    TOUCH_REWRITE, // a write of what is there already
    TOUCH_ATOMIC
} Touch;

// Leaves the machine's `races` null if there can be none. The rest then do nothing.
void emu_prepare_races(Machine *machine, unsigned waves);
void emu_start_races(Machine *machine); // of a workgroup

// The bytes must be in LDS.
void emu_touch_lds(Wave *wave, int lane, uint32_t address, unsigned size, Touch touch);
// For each lane of the places. Those of `rewriting` make a TOUCH_REWRITE.
void emu_touch_lds_lanes(Wave *wave, const WavePlaces *places, unsigned size, Touch touch,
                         uint64_t rewriting);

// What a wave did before it released an address is ordered before what a wave does that acquires
// it afterwards.
void emu_release(Wave *wave, uint64_t address);
void emu_acquire(Wave *wave, uint64_t address);

// A wave that has not signalled a barrier does so as the barrier opens.
void emu_signal_barrier(Wave *wave);
void emu_open_barrier(Wave *waves, unsigned count);

// The last ticket of the loader's queue whose wait is ordered before the wave's next access.
uint64_t emu_loads_known_complete(const Wave *wave, const Wave *loader, Queue queue);

#endif
