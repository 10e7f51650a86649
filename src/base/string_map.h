// A hash table from strings to numbers, with linear probing.
#ifndef GFXC_BASE_STRING_MAP_H
#define GFXC_BASE_STRING_MAP_H

#include "base/text.h"

typedef struct StringMapSlot {
    String key; // its data is null in a free slot
    uint32_t value;
} StringMapSlot;

// An empty one is `(StringMap){arena}`. Keys are not copied.
typedef struct StringMap {
    Arena *arena;
    StringMapSlot *slots;
    uint32_t count, capacity;
} StringMap;

// 0 if the key is absent.
uint32_t string_map_get(const StringMap *map, String key);
// Adds the key with the value 0 if it is absent. Good until the next call.
uint32_t *string_map_at(StringMap *map, String key);

#endif
