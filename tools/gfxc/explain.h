// --explain: one page of HTML that needs no other file.
#ifndef GFXC_TOOLS_EXPLAIN_H
#define GFXC_TOOLS_EXPLAIN_H

#include "gfxc/gfxc.h"

#include <stdbool.h>

// The result needs the option "listing". A failure sets errno.
bool write_explanation(const char *path, const char *input_name, const GfxcResult *result);

// page.c: what comes before and after the page's data, which is JSON.
extern const char page_start[], page_end[];

#endif
