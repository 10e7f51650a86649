#include "read/bitcode/bitstream.h"

#include "base/bits.h"

enum { END_BLOCK, ENTER_BLOCK, DEFINE_ABBREVIATION, UNABBREVIATED, FIRST_ABBREVIATION };
enum { LITERAL, FIXED, VBR, ARRAY, CHAR6, BLOB };
enum { WIDEST_FIELD = 32, SET_BLOCK_ID = 1, TOP_LEVEL_ID = KNOWN_BLOCK_IDS };

static _Noreturn void fail(const Bitstream *stream, const char *problem) {
    diag_fail(stream->arena->diag, bitstream_location(stream, stream->bit),
              "the bitcode is malformed: %s", problem);
}

static inline void require_bits(const Bitstream *stream, uint64_t count) {
    if (count > stream->end - stream->bit)
        fail(stream, stream->end == 8 * (uint64_t)stream->size ? "it ends too soon"
                                                               : "a block ends too soon");
}

static inline uint64_t read_fixed(Bitstream *stream, unsigned width) {
    require_bits(stream, width);
    uint64_t word = 0, byte = stream->bit / 8;
    if (byte + sizeof word <= stream->size)
        memcpy(&word, stream->data + byte, sizeof word);
    else
        memcpy(&word, stream->data + byte, stream->size - byte);
    word >>= stream->bit % 8;
    stream->bit += width;
    return word & ((UINT64_C(1) << width) - 1);
}

static inline uint64_t read_vbr(Bitstream *stream, unsigned width) {
    const uint64_t more = UINT64_C(1) << (width - 1);
    uint64_t piece = read_fixed(stream, width), value = piece & (more - 1);
    for (unsigned shift = width - 1; piece & more; shift += width - 1) {
        if (shift >= 64)
            fail(stream, "a number has more than 64 bits");
        piece = read_fixed(stream, width);
        value |= (piece & (more - 1)) << shift;
    }
    return value;
}

uint64_t bitstream_read_vbr(Bitstream *stream, unsigned width) {
    return read_vbr(stream, width);
}

static void align_to_word(Bitstream *stream) {
    read_fixed(stream, -stream->bit % 32);
}

// Of things that take `width` bits or more each.
static inline uint32_t read_length(Bitstream *stream, unsigned width) {
    uint64_t length = read_vbr(stream, 6);
    if (length > UINT32_MAX / 2)
        fail(stream, "a record is too long");
    require_bits(stream, length * width);
    return (uint32_t)length;
}

static AbbreviatedField read_field_definition(Bitstream *stream) {
    if (read_fixed(stream, 1))
        return (AbbreviatedField){read_vbr(stream, 8), LITERAL};
    uint8_t encoding = (uint8_t)read_fixed(stream, 3);
    if (encoding == LITERAL || encoding > BLOB)
        fail(stream, "an abbreviation has an unknown encoding");
    if (encoding >= ARRAY)
        return (AbbreviatedField){6, encoding};
    uint64_t width = read_vbr(stream, 5);
    if (width > WIDEST_FIELD || (encoding == VBR && width == 1))
        fail(stream, "an abbreviation has an impossible width");
    return (AbbreviatedField){width, width ? encoding : LITERAL};
}

static Abbreviation read_abbreviation(Bitstream *stream) {
    uint64_t count = read_vbr(stream, 5);
    if (!count || count > MOST_FIELDS)
        fail(stream, "an abbreviation has no fields, or too many");
    AbbreviatedField *fields = NEW_UNSET(stream->arena, AbbreviatedField, count);
    uint32_t scalar_count = (uint32_t)count;
    bool is_usable = true; // Zig defines some that are not, and never uses them
    for (uint32_t i = 0; i < count; i++) {
        fields[i] = read_field_definition(stream);
        unsigned encoding = fields[i].encoding;
        if (encoding == ARRAY || encoding == BLOB)
            scalar_count = MIN(scalar_count, i);
        bool is_element = i && fields[i - 1].encoding == ARRAY;
        if ((encoding == ARRAY && (!i || i + 2 != count)) ||
            (encoding == BLOB && (!i || i + 1 != count || is_element)) ||
            (encoding == LITERAL && is_element))
            is_usable = false;
    }
    return (Abbreviation){fields, is_usable ? (uint32_t)count : 0, scalar_count};
}

static uint64_t read_scalar(Bitstream *stream, const AbbreviatedField *field) {
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    switch (field->encoding) {
    case FIXED: return read_fixed(stream, (unsigned)field->value);
    case VBR: return read_vbr(stream, (unsigned)field->value);
    case CHAR6: return (uint64_t)letters[read_fixed(stream, 6)];
    default: return field->value;
    }
}

// Most records lie far enough from the stream's end for each field to be taken from one load, with
// no test of its own. They are held to their block's end afterwards.
enum { WINDOW_BITS = 57 }; // of a load, whatever its first bit

static inline uint64_t window_at(const uint8_t *data, uint64_t bit) {
    uint64_t word;
    memcpy(&word, data + bit / 8, sizeof word);
    return word >> bit % 8;
}

static inline bool has_windows(const Bitstream *stream, uint64_t count) {
    return stream->bit / 8 + 8 * (count + 1) <= stream->size;
}

// Moves `*bit` past the field. False if it is too long for the window, or of letters.
static inline bool take_from_window(const uint8_t *data, uint64_t *bit, AbbreviatedField field,
                                    uint64_t *result) {
    uint64_t window = window_at(data, *bit), value = field.value;
    unsigned width = (unsigned)field.value, length = 0;
    if (field.encoding == VBR) {
        uint64_t more = UINT64_C(1) << (width - 1);
        value = window & (more - 1);
        length = width;
        for (unsigned shift = width - 1; window & more; shift += width - 1) {
            if ((length += width) > WINDOW_BITS)
                return false;
            window >>= width;
            value |= (window & (more - 1)) << shift;
        }
    } else if (field.encoding == FIXED) {
        value = window & ((UINT64_C(1) << width) - 1);
        length = width;
    } else if (field.encoding != LITERAL) {
        return false;
    }
    *bit += length;
    *result = value;
    return true;
}

// `step` is 0 if one field describes them all.
static inline void read_scalars(Bitstream *stream, const AbbreviatedField *fields, unsigned step,
                                uint64_t *values, uint32_t count) {
    uint32_t done = 0;
    if (has_windows(stream, count)) {
        const uint8_t *data = stream->data;
        uint64_t bit = stream->bit;
        while (done < count && take_from_window(data, &bit, fields[done * step], &values[done]))
            done++;
        if (bit <= stream->end)
            stream->bit = bit;
        else
            done = 0; // so that the error has its place
    }
    for (; done < count; done++)
        values[done] = read_scalar(stream, &fields[done * step]);
}

static inline void read_array(Bitstream *stream, AbbreviatedField element) {
    uint32_t length = read_length(stream, (unsigned)element.value);
    RESERVE(stream->arena, stream->operands, length);
    enum { RUN = 256 }; // so that only a long array's end is near the stream's, and read slowly
    uint64_t *values = stream->operands.items + stream->operands.count;
    for (uint32_t done = 0; done < length; done += RUN)
        read_scalars(stream, &element, 0, values + done, MIN(length - done, RUN));
    stream->operands.count += length;
}

static String read_blob(Bitstream *stream) {
    uint32_t length = read_length(stream, 8);
    align_to_word(stream);
    require_bits(stream, 8 * (uint64_t)length);
    String blob = {(const char *)stream->data + stream->bit / 8, length};
    stream->bit += 8 * (uint64_t)length;
    align_to_word(stream);
    return blob;
}

static const Abbreviation *find_abbreviation(const Bitstream *stream, const BitBlock *block,
                                             uint64_t index) {
    if (block->id < KNOWN_BLOCK_IDS) {
        if (index < stream->shared[block->id].count)
            return &stream->shared[block->id].items[index];
        index -= stream->shared[block->id].count;
    }
    if (index >= block->own.count)
        fail(stream, "a record has an unknown abbreviation");
    return &block->own.items[index];
}

// The code comes first among the stream's operands.
static inline void read_record(Bitstream *stream, const BitBlock *block, uint64_t number,
                               BitRecord *record) {
    record->blob = (String){0};
    if (number == UNABBREVIATED) {
        stream->operands.items[0] = read_vbr(stream, 6);
        stream->operands.count = 1;
        read_array(stream, (AbbreviatedField){6, VBR});
    } else {
        const Abbreviation *form = find_abbreviation(stream, block, number - FIRST_ABBREVIATION);
        if (!form->count)
            fail(stream, "an abbreviation misplaces an array or a blob");
        read_scalars(stream, form->fields, 1, stream->operands.items, form->scalar_count);
        stream->operands.count = form->scalar_count;
        if (form->count == form->scalar_count + 2)
            read_array(stream, form->fields[form->count - 1]);
        else if (form->count > form->scalar_count)
            record->blob = read_blob(stream);
    }
    record->code = (uint32_t)MIN(stream->operands.items[0], UINT32_MAX);
    record->count = stream->operands.count - 1;
    record->operands = stream->operands.items + 1;
}

BitRecord bitstream_record_at(Bitstream *stream, const BitBlock *block, uint64_t bit) {
    BitBlock rest = *block;
    BitEntry entry = {0};
    rest.start = bit;
    bitstream_enter(stream, &rest);
    bitstream_next(stream, &rest, &entry);
    return entry.record;
}

static BitBlock pass_block(Bitstream *stream) {
    uint64_t id = read_vbr(stream, 8), width = read_vbr(stream, 4);
    if (width < 2 || width > WIDEST_FIELD)
        fail(stream, "a block has an impossible width");
    align_to_word(stream);
    uint64_t bits = 32 * read_fixed(stream, 32);
    require_bits(stream, bits);
    stream->bit += bits;
    return (BitBlock){(uint32_t)MIN(id, UINT32_MAX), (unsigned)width, stream->bit - bits,
                      stream->bit};
}

// An abbreviation that is defined on the way goes to `defined`.
static bool next_entry(Bitstream *stream, const BitBlock *block, Abbreviations *defined,
                       BitEntry *entry) {
    stream->end = block->end;
    for (;;) {
        entry->bit = stream->bit;
        entry->location = bitstream_location(stream, stream->bit);
        uint64_t number = read_fixed(stream, block->width);
        entry->is_block = number == ENTER_BLOCK;
        if (number >= UNABBREVIATED) {
            read_record(stream, block, number, &entry->record);
            return true;
        }
        if (number == ENTER_BLOCK) {
            entry->block = pass_block(stream);
            return true;
        }
        if (number == END_BLOCK)
            break;
        Abbreviation abbreviation = read_abbreviation(stream);
        PUSH(stream->arena, *defined, abbreviation);
    }
    if (block->id != TOP_LEVEL_ID && align_up(stream->bit, 32) != block->end)
        fail(stream, "a block is shorter than it says");
    stream->bit = block->end;
    return false;
}

bool bitstream_next(Bitstream *stream, BitBlock *block, BitEntry *entry) {
    return next_entry(stream, block, &block->own, entry);
}

bool bitstream_next_record(Bitstream *stream, BitBlock *block, BitEntry *entry) {
    while (bitstream_next(stream, block, entry))
        if (!entry->is_block)
            return true;
    return false;
}

void bitstream_read_shared(Bitstream *stream, BitBlock *block) {
    Abbreviations unused = {0}, *defined = &unused;
    bitstream_enter(stream, block);
    for (BitEntry entry; next_entry(stream, block, defined, &entry);) {
        if (entry.is_block || entry.record.code != SET_BLOCK_ID || !entry.record.count)
            continue;
        uint64_t id = entry.record.operands[0];
        defined = id < KNOWN_BLOCK_IDS ? &stream->shared[id] : &unused;
    }
}

void bitstream_enter(Bitstream *stream, const BitBlock *block) {
    stream->bit = block->start;
    stream->end = block->end;
}

Bitstream bitstream_create(Arena *arena, String bytes, uint32_t origin) {
    Bitstream stream = {arena, (const uint8_t *)bytes.data, bytes.length, origin,
                        .end = 8 * (uint64_t)bytes.length};
    RESERVE(arena, stream.operands, MOST_FIELDS);
    return stream;
}

BitBlock bitstream_top_level(const Bitstream *stream) {
    return (BitBlock){TOP_LEVEL_ID, 2, 32, 8 * (uint64_t)stream->size};
}
