// Errors. A failure formats its message and unwinds to the API call that owns the work. All memory
// belongs to arenas, so nothing on the way needs cleaning up.
#ifndef GFXC_BASE_DIAG_H
#define GFXC_BASE_DIAG_H

#include <setjmp.h>
#include <stdint.h>

// A byte offset into the input, plus one. It becomes a line and a column only when it is reported.
typedef uint32_t Location;
enum { NO_LOCATION = 0 };

typedef struct Diag {
    jmp_buf escape;
    Location location;
    char message[512];
} Diag;

_Noreturn void diag_fail(Diag *diag, Location location, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));

// For a broken invariant: a fault of gfxc's, reported as an error because a library never aborts.
#define DIAG_CHECK(diag, condition)                                                                \
    ((condition) ? (void)0                                                                         \
                 : diag_fail(diag, NO_LOCATION, "internal error in %s: %s", __func__, #condition))

#endif
