// Taking records apart, and keeping them.
#include "base/bits.h"
#include "read/bitcode/bitcode.h"

_Noreturn void fail_malformed(const Bitcode *reader, const char *problem) {
    BITCODE_FAIL(reader, "the bitcode is malformed: %s", problem);
}

_Noreturn void fail_unknown(const Bitcode *reader, const char *what, uint64_t code) {
    BITCODE_FAIL(reader, "%s number %llu is not supported (the bitcode is from '%.*s')", what,
                 (unsigned long long)code, STRING_ARGS(reader->producer));
}

bool next_record(Bitcode *reader, BitBlock *block, BitRecord *record) {
    BitEntry entry;
    if (!bitstream_next_record(&reader->stream, block, &entry))
        return false;
    reader->emitter.location = entry.location;
    *record = entry.record;
    return true;
}

void spend(Bitcode *reader, uint64_t steps) {
    if (steps > reader->budget)
        BITCODE_FAIL(reader, "the bitcode unfolds to far more than its size, past gfxc's limit");
    reader->budget -= steps;
}

Kept keep_fields(Bitcode *reader, uint32_t code, Fields fields) {
    Kept kept = {code, reader->pool.count, fields.left};
    spend(reader, fields.left);
    RESERVE(reader->arena, reader->pool, fields.left);
    memcpy(reader->pool.items + kept.start, fields.next, fields.left * sizeof(uint64_t));
    reader->pool.count += fields.left;
    return kept;
}

String take_text(Bitcode *reader, Fields *fields, uint64_t length) {
    if (length > fields->left)
        fail_malformed(reader, "a record is too short");
    spend(reader, length);
    char *text = arena_allocate(reader->arena, length);
    const uint64_t *letters = fields->next;
    for (uint32_t i = 0; i < length; i++)
        text[i] = (char)letters[i];
    *fields = (Fields){fields->next + length, fields->left - (uint32_t)length};
    return (String){text, (uint32_t)length};
}

uint32_t decode_alignment(const Bitcode *reader, uint64_t field) {
    if (field > 33)
        BITCODE_FAIL(reader, "an alignment is a power of two, up to 2^32");
    return field ? UINT32_C(1) << MIN(field - 1, 31) : 0;
}
