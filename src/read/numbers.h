// The values of numeric literals.
#ifndef GFXC_READ_NUMBERS_H
#define GFXC_READ_NUMBERS_H

#include "read/lexer.h"

typedef struct WideBits {
    uint64_t low, high;
} WideBits;

// Each reads the token at hand. An integer wraps to 128 bits.
WideBits take_integer(Lexer *lexer);
bool looking_at_float(const Lexer *lexer);
// Decimal digits are rounded to the type, as in LLVM 23. Any other literal must be exact in it.
uint64_t take_float_bits(Lexer *lexer, IrType type);

#endif
