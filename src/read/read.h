// Reading LLVM IR, as text or as bitcode. A module lives in its arena, and its strings may point
// into the source. Symbols and blocks are in the order of the source, and predecessors are
// computed. Each function must pass ir_verify before anything else looks at it.
#ifndef GFXC_READ_READ_H
#define GFXC_READ_READ_H

#include "ir/team.h"

IrModule *read_text(Arena *arena, String source);
// Fills a module that has types and nothing else. The team may be null; its scratch arena is
// emptied.
void read_text_into(IrModule *module, String source, IrTeam *team);

typedef struct Bitcode Bitcode;

bool is_bitcode(String source);
// Fills a module that has types and nothing else. Its symbols, intrinsics among them, have only a
// name, a kind, a linkage and an address space until they are loaded.
Bitcode *bitcode_open(IrModule *module, String source);
// The same from a reader that has loaded nothing. That stays as it is, and must outlast the copy.
Bitcode *bitcode_copy(IrModule *module, const Bitcode *opened);
// Reads a function, a variable or what an alias names. Once for each symbol, at most.
void bitcode_load(Bitcode *reader, uint32_t index);
IrConvention bitcode_convention(const Bitcode *reader, uint32_t index); // of a function
// The symbol whose record or body is at this place, or null.
const IrSymbol *bitcode_symbol_at(const Bitcode *reader, Location location);

#endif
