#include "heap.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, ADVISED = 15 * HUGE_PAGE };
// malloc writes these after a block, and a page that is touched before the advice stays small.
enum { HEADERS = 64 };

void use_huge_pages(void) {
    static char
        *filler; // takes up the heap nearly as far as a huge page's start, and is never touched
    if (filler)
        return;
    (void)mallopt(M_MMAP_THRESHOLD, ADVISED);
    (void)mallopt(M_TOP_PAD, ADVISED);
    (void)mallopt(M_TRIM_THRESHOLD, 4 * ADVISED);
    char *end = sbrk(0);
    size_t gap = -(uintptr_t)end % HUGE_PAGE;
    size_t room = mallinfo2().keepcost + gap;
    filler = malloc(room > HEADERS ? room - HEADERS : 1);
    (void)madvise(end + gap, ADVISED - gap, MADV_HUGEPAGE);
}
