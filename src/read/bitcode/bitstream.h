// LLVM's bitstream container: nested blocks of records, each a code and a list of numbers.
#ifndef GFXC_READ_BITCODE_BITSTREAM_H
#define GFXC_READ_BITCODE_BITSTREAM_H

#include "base/text.h"

typedef struct AbbreviatedField {
    uint64_t value; // a literal, or a width
    uint8_t encoding;
} AbbreviatedField;

typedef struct Abbreviation {
    const AbbreviatedField *fields;
    uint32_t count;
    uint32_t scalar_count; // of the fields before any array or blob
} Abbreviation;

typedef VECTOR(Abbreviation) Abbreviations;

enum { KNOWN_BLOCK_IDS = 32, MOST_FIELDS = 64 };

typedef struct Bitstream {
    Arena *arena;
    const uint8_t *data;
    uint32_t size;
    uint32_t origin;                       // where `data` is in the input
    uint64_t bit, end;                     // the end is that of the block at hand
    VECTOR(uint64_t) operands;             // of the last record
    Abbreviations shared[KNOWN_BLOCK_IDS]; // by all blocks of a kind
} Bitstream;

typedef struct BitBlock {
    uint32_t id;
    unsigned width; // of an abbreviation's number
    uint64_t start, end;
    Abbreviations own;
} BitBlock;

typedef struct BitRecord {
    uint32_t code;
    uint32_t count;
    const uint64_t *operands; // good until the next record is read
    String blob;
} BitRecord;

typedef struct BitEntry {
    bool is_block;
    uint64_t bit; // where it starts
    Location location;
    BitBlock block;
    BitRecord record;
} BitEntry;

// Over `bytes`, which start `origin` bytes into the input.
Bitstream bitstream_create(Arena *arena, String bytes, uint32_t origin);
// What stands for the whole stream, after its magic number.
BitBlock bitstream_top_level(const Bitstream *stream);

// Goes to a block's first entry. It may be one that was passed long ago.
void bitstream_enter(Bitstream *stream, const BitBlock *block);
// Reads the block's next entry, or returns false at its end. An inner block is passed over: to read
// it, enter it, and read to its end.
bool bitstream_next(Bitstream *stream, BitBlock *block, BitEntry *entry);
// The same, for a block whose inner blocks don't matter.
bool bitstream_next_record(Bitstream *stream, BitBlock *block, BitEntry *entry);
// Reads a record again.
BitRecord bitstream_record_at(Bitstream *stream, const BitBlock *block, uint64_t bit);
// Reads a BLOCKINFO block, which has the abbreviations that blocks share.
void bitstream_read_shared(Bitstream *stream, BitBlock *block);

uint64_t bitstream_read_vbr(Bitstream *stream, unsigned width);

static inline Location bitstream_location(const Bitstream *stream, uint64_t bit) {
    return stream->origin + (Location)(bit / 8) + 1;
}

#endif
