// The command's heap.
#ifndef GFXC_TOOLS_HEAP_H
#define GFXC_TOOLS_HEAP_H

// Asks for the heap's next megabytes in huge pages, since touching a small page for the first time
// takes as long as compiling an instruction. Clearing the first takes as long as 40 small ones.
void use_huge_pages(void);

#endif
