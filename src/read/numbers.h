// The values of numeric literals.
#ifndef GFXC_READ_NUMBERS_H
#define GFXC_READ_NUMBERS_H

#include "read/lexer.h"

typedef struct WideBits {
    uint64_t low, high;
} WideBits;

// Each reads the token at hand. An integer wraps to 128 bits.
WideBits take_integer(Lexer *lexer);
// The literal must be exact in the type, as in LLVM.
uint64_t take_float_bits(Lexer *lexer, IrType type);

#endif
