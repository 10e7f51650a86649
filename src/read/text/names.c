#include "read/text/names.h"

#include "base/bits.h"

enum { FIRST_CAPACITY = 16, LARGE_CAPACITY = 4096, NUMBERS_AT_A_TIME = 64 };

// A word at a time. The last word may overlap the one before.
static uint64_t mix_words(String text) {
    uint64_t hash = 0, word;
    if (text.length < sizeof(uint32_t)) {
        for (uint32_t i = 0; i < text.length; i++)
            hash = hash << 8 | (unsigned char)text.data[i];
        return hash;
    }
    if (text.length <= sizeof word) {
        uint32_t first, last;
        memcpy(&first, text.data, sizeof first);
        memcpy(&last, text.data + text.length - sizeof last, sizeof last);
        return ((uint64_t)first << 32 | last) * 0x9e3779b97f4a7c15;
    }
    for (uint32_t i = 0; i < text.length; i += sizeof word) {
        memcpy(&word, text.data + MIN(i, text.length - sizeof word), sizeof word);
        hash = (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15;
    }
    return hash;
}

uint32_t names_hash(String text) {
    uint64_t hash = mix_words(text);
    return (uint32_t)(hash ^ hash >> 32);
}

// A hashed number has no text, and keeps its halves in `length` and `hash`.
static HashedName key_for(const Token *name) {
    if (name->numbered)
        return (HashedName){.length = (uint32_t)(name->number >> 32),
                            .hash = (uint32_t)name->number};
    return (HashedName){
        .data = name->text.data, .length = name->text.length, .hash = names_hash(name->text)};
}

static bool same_name(const HashedName *a, const HashedName *b) {
    if (a->hash != b->hash || a->length != b->length)
        return false;
    return a->data && b->data ? memcmp(a->data, b->data, a->length) == 0 : a->data == b->data;
}

static HashedName *find_slot(const Names *names, const HashedName *key) {
    for (uint32_t index = (uint32_t)(key->hash * 0x9e3779b97f4a7c15 >> 32);; index++) {
        HashedName *slot = &names->hashed[index & (names->hashed_capacity - 1)];
        if (slot->entry.generation != names->generation || same_name(slot, key))
            return slot;
    }
}

static void grow_hashed(Names *names) {
    const HashedName *old = names->hashed;
    uint32_t old_capacity = names->hashed_capacity;
    names->hashed_capacity =
        MAX(FIRST_CAPACITY, (old_capacity < LARGE_CAPACITY ? 4 : 2) * old_capacity);
    names->hashed = NEW_ARRAY(names->arena, HashedName, names->hashed_capacity);
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i].entry.generation == names->generation)
            *find_slot(names, &old[i]) = old[i];
}

NameEntry *names_find_slowly(Names *names, const Token *name) {
    if (name->numbered && name->number < names->number_limit) {
        uint32_t count = names->numbered.count;
        uint32_t extra =
            MIN((uint32_t)name->number + NUMBERS_AT_A_TIME, names->number_limit) - count;
        RESERVE(names->arena, names->numbered, extra);
        memset(names->numbered.items + count, 0, extra * sizeof(NameEntry));
        names->numbered.count += extra;
        return &names->numbered.items[name->number];
    }
    if (names->hashed_count >= names->hashed_capacity / 2)
        grow_hashed(names);
    HashedName key = key_for(name);
    HashedName *slot = find_slot(names, &key);
    if (slot->entry.generation != names->generation) {
        *slot = key;
        names->hashed_count++;
    }
    return &slot->entry;
}

Names names_copy(Arena *arena, const Names *names) {
    Names copy = *names;
    copy.arena = arena;
    UNSHARE(arena, copy.numbered, 1);
    copy.hashed = arena_copy(arena, names->hashed, names->hashed_capacity * sizeof(HashedName));
    return copy;
}
