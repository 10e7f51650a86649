// The columns of the instruction table that only this folder reads.
#ifndef GFXC_ISA_TABLE_TABLE_H
#define GFXC_ISA_TABLE_TABLE_H

#include "isa/isa.h"

// A cell is a row's opcode in one generation, and which of its processors have it.
enum { CELL_NUMBER_MASK = 0x3ff, CELL_LONG = 1 << 10, CELL_SUBSET_SHIFT = 11 };
// What a scaled matrix instruction's prefix adds to its number.
enum { CELL_SCALED = 0x100, CELL_SCALED16 = 0x200 };
// What the MTBUF encoding adds: numbers that no MUBUF instruction has.
enum { CELL_TYPED = 0xf0 };

extern const uint16_t isa_cells[GENERATION_COUNT][ISA_OPCODE_COUNT];

static inline unsigned isa_cell(const Target *target, IsaOpcode opcode) {
    return isa_cells[target->generation][opcode];
}

enum { MNEMONIC_SIZE = 48 };

// Writes the mnemonic, with no suffix and no terminator, and returns its length.
unsigned isa_mnemonic(Generation generation, IsaOpcode opcode, char text[MNEMONIC_SIZE]);
bool isa_is_respelt(IsaOpcode opcode); // some generation has another mnemonic for it

// The row's name, without the _GFX12 that tells it from an older row.
String isa_plain_name(IsaOpcode opcode);

enum { DUAL_X_COUNT = 16, DUAL_COUNT = 32 };

// Its opcode within a VOPD pair, or DUAL_COUNT. Only those below DUAL_X_COUNT can come first.
unsigned isa_dual_number(IsaOpcode opcode);

// The same for gfx1250's pairs of three dwords, which take more opcodes, in either place.
enum { LONG_PAIR_COUNT = 64, FIRST_GFX1250_DUAL = 20 };
unsigned isa_long_pair_number(IsaOpcode opcode);

#endif
