// What the names of one scope stand for. A numbered name indexes an array, and others are hashed.
#ifndef GFXC_READ_TEXT_NAMES_H
#define GFXC_READ_TEXT_NAMES_H

#include "read/text/lexer.h"

// An entry counts only while its generation is the table's, so emptying the table takes no time.
typedef struct NameEntry {
    uint32_t generation;
    uint32_t meaning;
} NameEntry;

typedef struct HashedName {
    NameEntry entry;
    const char *data;
    uint32_t length, hash;
} HashedName;

typedef struct Names {
    Arena *arena;
    uint32_t generation;
    uint32_t number_limit; // from here on numbers are hashed, so a huge one takes no more memory
    VECTOR(NameEntry) numbered;
    HashedName *hashed;
    uint32_t hashed_count, hashed_capacity;
} Names;

static inline Names names_create(Arena *arena, uint32_t number_limit) {
    return (Names){.arena = arena, .generation = 1, .number_limit = number_limit};
}

static inline void names_clear(Names *names) {
    names->generation++;
    names->hashed_count = 0;
}

Names names_copy(Arena *arena, const Names *names);
uint32_t names_hash(String text);
NameEntry *names_find_slowly(Names *names, const Token *name);

static inline uint32_t *names_meaning(const Names *names, NameEntry *entry) {
    if (entry->generation != names->generation)
        *entry = (NameEntry){.generation = names->generation};
    return &entry->meaning;
}

// The name's meaning, which is 0 until the caller sets it. Good until the next look-up.
static inline uint32_t *names_find(Names *names, const Token *name) {
    return names_meaning(names, name->numbered && name->number < names->numbered.count
                                    ? &names->numbered.items[name->number]
                                    : names_find_slowly(names, name));
}

static inline uint32_t *names_find_number(Names *names, uint64_t number) {
    return names_meaning(
        names, number < names->numbered.count
                   ? &names->numbered.items[number]
                   : names_find_slowly(names, &(Token){.numbered = true, .number = number}));
}

#endif
