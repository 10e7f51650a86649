// Marks a function whose loops the compiler should also build for the host's wider vectors. The
// loader picks a version, and each gives the same bits. Sanitizers can't run that choice.
#ifndef GFXC_EMU_EXECUTE_VECTORIZED_H
#define GFXC_EMU_EXECUTE_VECTORIZED_H

#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) &&                \
    !defined(__SANITIZE_THREAD__)
#define VECTORIZED                                                                                 \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), flatten))
#else
#define VECTORIZED
#endif

// Marks a function that each caller gets a copy of, with its constant arguments folded in.
#define SPECIALIZED static inline __attribute__((always_inline))

#endif
