// The values of numeric literals.
#ifndef GFXC_READ_TEXT_NUMBERS_H
#define GFXC_READ_TEXT_NUMBERS_H

#include "read/text/lexer.h"

// Each reads the token at hand. An integer wraps to 64 bits, or to the limbs of this width.
uint64_t take_integer(Lexer *lexer);
void take_limbs(Lexer *lexer, unsigned width, uint64_t *limbs);
bool looking_at_hex_integer(const Lexer *lexer);
bool looking_at_float(const Lexer *lexer);
// Decimal digits are rounded to the type, as in LLVM 23. Any other literal must be exact in it.
uint64_t take_float_bits(Lexer *lexer, IrType type);
// It must be hexadecimal, as LLVM writes it up to version 22.
void take_fp128(Lexer *lexer, uint64_t limbs[2]);

#endif
