// The log of the rewrites that are written in C, for -print-rewrites. Each entry is a claim about
// values of the function that is being built, which tests/proofs/check_rewrites.py proves.
//
// A line is "rewrite", the kind of entry, and numbers. Each value is listed before it is named:
//
//   start                                        a new function, whose values are numbered afresh
//   value  number, op, type, aux, flags, known zeros, known ones, sign bits, operands or bits...
//
// Each kind of claim is described where it is logged.
#ifndef GFXC_REWRITE_LOG_H
#define GFXC_REWRITE_LOG_H

#include "rewrite/builder.h"

void log_rewrite(Builder *builder, const char *kind, const uint64_t *numbers, size_t count);

// Lists a value again with its operands, so many levels down. An instruction loses wrap flags when
// it is shared, so a claim that rests on them needs them as they are now.
void log_current_flags(Builder *builder, IrValue value, unsigned levels);

// The numbers are not worked out unless the log is on.
#define LOG_REWRITE(builder, kind, ...)                                                            \
    do {                                                                                           \
        if ((builder)->function->rewrites) {                                                       \
            const uint64_t numbers[] = {__VA_ARGS__};                                              \
            log_rewrite(builder, kind, numbers, COUNT_OF(numbers));                                \
        }                                                                                          \
    } while (0)

#endif
