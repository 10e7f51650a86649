// Any bytes as a JSON string.
#ifndef GFXC_TOOLS_JSON_H
#define GFXC_TOOLS_JSON_H

#include <stdio.h>

// The result is valid UTF-8: a byte that belongs to no character becomes U+FFFD. It has no <, > or
// &, so it may also stand in an HTML script element.
void json_bytes(FILE *out, const char *data, size_t size);
void json_string(FILE *out, const char *text);

#endif
