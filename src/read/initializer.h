// Initialisers, flattened to bytes and relocations as they are read. An expression is read as
// instructions of a function that exists only for the purpose, and these are then evaluated.
#ifndef GFXC_READ_INITIALIZER_H
#define GFXC_READ_INITIALIZER_H

#include "ir/ir.h"

#define NO_SYMBOL UINT32_MAX

// A symbol's address plus a number, or only the number.
typedef struct Term {
    uint64_t number;
    uint32_t symbol; // or NO_SYMBOL
    uint32_t base;   // another symbol, whose address is subtracted, plus one; or 0
} Term;

// The function holds the expression and nothing else.
Term evaluate_term(const IrFunction *function, IrValue result, Location location);
// Moves the alias on to the term's symbol, and adds to its offset.
void aim_alias(Diag *diag, IrSymbol *alias, Term term, Location location);

// A part of a variable. It is zero until something is placed there.
typedef struct Place {
    IrModule *module;
    IrVariable *variable;
    IrType type;
    Location location;
    uint64_t bit;    // where it starts
    uint32_t symbol; // the variable's, as terms number it
} Place;

Place place_of_member(const Place *whole, uint32_t index);
void place_number(const Place *place, uint64_t bits);
void place_numbers(const Place *whole, const uint64_t *numbers, uint32_t count); // in its members
void place_limbs(const Place *place, const uint64_t *limbs);
void place_term(const Place *place, Term term);
void place_bytes(const Place *place, String bytes);

#endif
