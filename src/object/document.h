// Writes nested maps and arrays as MessagePack, or as the YAML that llvm-mc turns into the same.
#ifndef GFXC_OBJECT_DOCUMENT_H
#define GFXC_OBJECT_DOCUMENT_H

#include "base/text.h"

enum { DOCUMENT_DEPTH = 8 };

typedef struct DocumentLevel {
    bool is_map;
    uint32_t start; // of its header, in MessagePack
    uint32_t count; // of values so far
} DocumentLevel;

// An empty one is `(Document){out, as_yaml}`.
typedef struct Document {
    Buffer *out;
    bool as_yaml;
    bool after_dash; // so the next key stays on this line
    unsigned depth;
    DocumentLevel levels[DOCUMENT_DEPTH];
} Document;

// The key is null for the root and within an array.
void document_open(Document *document, const char *key, bool is_map);
void document_close(Document *document);
void document_number(Document *document, const char *key, uint32_t number);
void document_boolean(Document *document, const char *key, bool value);
void document_string(Document *document, const char *key, String string);

#endif
