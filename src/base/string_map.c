#include "base/string_map.h"

static StringMapSlot *find_slot(const StringMap *map, String key) {
    uint32_t hash = 2166136261; // FNV-1a
    for (uint32_t i = 0; i < key.length; i++)
        hash = (hash ^ (uint8_t)key.data[i]) * 16777619;
    for (hash ^= hash >> 16;; hash++) {
        StringMapSlot *slot = &map->slots[hash & (map->capacity - 1)];
        if (!slot->key.data || string_equal(slot->key, key))
            return slot;
    }
}

uint32_t string_map_get(const StringMap *map, String key) {
    return map->count ? find_slot(map, key)->value : 0;
}

uint32_t *string_map_at(StringMap *map, String key) {
    enum { FIRST_CAPACITY = 64 };
    if (map->count >= map->capacity / 2) {
        StringMap old = *map;
        map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
        map->slots = NEW_ARRAY(map->arena, StringMapSlot, map->capacity);
        for (uint32_t i = 0; i < old.capacity; i++)
            if (old.slots[i].key.data)
                *find_slot(map, old.slots[i].key) = old.slots[i];
    }
    StringMapSlot *slot = find_slot(map, key);
    if (!slot->key.data) {
        slot->key = key.data ? key : STRING("");
        map->count++;
    }
    return &slot->value;
}
