// An address as a pointer plus a sum of scaled terms and a constant, and the building of such sums.
#ifndef GFXC_OPT_ADDRESS_SUMS_H
#define GFXC_OPT_ADDRESS_SUMS_H

#include "analysis/ranges.h"
#include "rewrite/early/folder.h"

enum { MOST_TERMS = 24, MOST_POINTER_STEPS = 8 };

// How a term's value becomes an offset.
typedef enum Extension { WRAPS, SIGNED = IR_NSW, UNSIGNED = IR_NUW } Extension;

typedef struct Term {
    IrValue value;
    Extension extension;
    uint64_t scale;
    unsigned rank; // twice its level, plus one if it is divergent
    bool is_narrow;
    Range range; // of the product, if it is narrow
} Term;

typedef struct Sum {
    const IrFunction *function;
    const ValueFacts *facts;
    unsigned width;           // of the address space's offsets
    unsigned depth;           // of the loop that it is in
    unsigned free_wide_terms; // that cost no more than a 64-bit vector address does
    Term terms[MOST_TERMS + MOST_POINTER_STEPS + 1];
    unsigned count, splits; // each split of a term in two is counted, even if it is undone
    uint64_t constant;
} Sum;

unsigned rank_of(const Sum *sum, IrValue value);
// Whether the extension of a term's sum or product is that of the extended operands. A value that
// is not negative may be extended either way, so the term may change to the way that the flags
// allow.
bool extension_passes(const Sum *sum, Term *term);
// Fills the sum, and returns the pointer that it is added to.
IrValue collect_address(Sum *sum, IrValue pointer);
// By rank, and then so that equal sums come out alike.
void sort_terms(Term *terms, unsigned count);
// Adds the terms to `total`, which is 0 for nothing.
IrValue put_terms(Folder *folder, IrValue total, const Term *terms, unsigned count, IrType type);
// Makes one term of the narrow ones, whose least value becomes 0.
void join_narrow_terms(Folder *folder, Sum *sum, unsigned pointer_rank);
// Whether an access has a sum for its address, in a space whose instructions take any constant.
bool has_summed_address(const IrFunction *function, const IrInst *inst);

#endif
