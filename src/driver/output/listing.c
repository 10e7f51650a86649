#include "driver/output/listing.h"

#include <stdlib.h>

enum { LONGEST_ROW = 400 };

static const char *terminated(Arena *arena, String text) {
    char *copy = arena_zeroed(arena, text.length + (size_t)1);
    return text.length ? memcpy(copy, text.data, text.length) : copy;
}

static GfxcRow *add_row(Listing *listing, Arena *arena, const SourceLines *lines, Location origin,
                        String text) {
    const LineMark *mark = lines ? lines_find(lines, origin, NULL) : NULL;
    SourceLine line = mark && mark->line.line ? mark->line : (SourceLine){0};
    PUSH(arena, listing->rows, (GfxcRow){terminated(arena, text), origin, line.file, line.line});
    return &LAST(listing->rows);
}

// The input's own text on a location's line, and all that is before it; empty in bitcode.
static String text_at(const Sources *sources, Location location, String *before) {
    const Source *source = source_at(sources, &location);
    *before = (String){0};
    if (source->bitcode || location == NO_LOCATION || location > source->bytes.length)
        return (String){0};
    *before = (String){source->bytes.data, location - 1};
    uint32_t least = location > LONGEST_ROW / 2 ? location - LONGEST_ROW / 2 : 0;
    while (before->length > least && before->data[before->length - 1] != '\n')
        before->length--;
    while (before->length < location - 1 && (uint8_t)before->data[before->length] <= ' ')
        before->length++;
    String rest = {before->data + before->length, 0};
    uint32_t most = MIN(source->bytes.length - before->length, (uint32_t)LONGEST_ROW);
    while (rest.length < most && !strchr("\r\n", rest.data[rest.length]))
        rest.length++;
    return rest;
}

// The label on the last line of `text` that is not blank; empty if there is none.
static String label_ending(String text) {
    uint32_t end = text.length, least = end > LONGEST_ROW ? end - LONGEST_ROW : 0;
    while (end > least && (uint8_t)text.data[end - 1] <= ' ')
        end--;
    uint32_t start = end;
    while (start > least && text.data[start - 1] != '\n')
        start--;
    for (uint32_t i = start; i < end && (uint8_t)text.data[i] > ' '; i++)
        if (text.data[i] == ':')
            return (String){text.data + start, i + 1 - start};
    return (String){0};
}

// Text is shown as its author wrote it, and bitcode as gfxc read it.
void list_ir(Listing *listing, Arena *arena, const Sources *sources, const IrFunction *function) {
    const SourceLines *lines = &function->module->lines;
    Buffer row = {.arena = function->arena};
    Location shown = NO_LOCATION;
    for (IrBlockId block = 0; block < function->blocks.count; block++) {
        IR_FOR_EACH_INST (value, function, block) {
            Location location = ir_inst(function, value)->location;
            String before, text = text_at(sources, location, &before);
            if (text.length && location == shown) // one line may have become several instructions
                continue;
            shown = location;
            row.count = 0;
            if (value == ir_block(function, block)->first && text.length)
                buffer_string(&row, label_ending(before));
            else if (value == ir_block(function, block)->first)
                buffer_format(&row, "b%u:", block);
            if (row.count)
                add_row(listing, arena, NULL, NO_LOCATION, buffer_contents(&row));
            row.count = 0;
            if (text.length) {
                buffer_text(&row, "  ");
                buffer_string(&row, text);
                buffer_char(&row, '\n');
            } else {
                ir_print_inst(&row, function, value);
            }
            add_row(listing, arena, lines, location, (String){row.items, row.count - 1});
        }
    }
    listing->head.ir_count = listing->rows.count;
}

static int compare_origins(const void *first, const void *second) {
    uint32_t a = (*(GfxcRow *const *)first)->origin, b = (*(GfxcRow *const *)second)->origin;
    return (a > b) - (a < b);
}

// Locations count bytes, so they would tell how the input's lines end.
static void number_origins(Listing *listing, Arena *scratch) {
    GfxcRow **rows = NEW_UNSET(scratch, GfxcRow *, listing->rows.count);
    for (uint32_t i = 0; i < listing->rows.count; i++)
        rows[i] = &listing->rows.items[i];
    qsort(rows, listing->rows.count, sizeof *rows, compare_origins);
    Location last = NO_LOCATION;
    for (uint32_t i = 0, number = 0; i < listing->rows.count; i++) {
        number += rows[i]->origin != last;
        last = rows[i]->origin;
        rows[i]->origin = number;
    }
}

void list_code(Listing *listing, Arena *arena, const ObjectModule *object, uint32_t symbol,
               const MirFunction *code) {
    const Pressure *pressure = count_live_registers(code);
    Buffer text = {.arena = code->arena}, operand = {.arena = code->arena};
    for (uint32_t number = 0; number < code->blocks.count; number++) {
        const MirBlock *block = &code->blocks.items[number];
        text.count = 0;
        object_print_label(&text, symbol, number);
        buffer_char(&text, ':');
        add_row(listing, arena, NULL, NO_LOCATION, buffer_contents(&text));
        for (uint32_t i = 0; i < block->insts.count; i++, pressure++) {
            text.count = 0;
            buffer_text(&text, "  ");
            if (!object_print_inst(&text, &operand, object, symbol, code, block, i))
                continue;
            GfxcRow *row = add_row(listing, arena, object->lines, block->insts.items[i]->location,
                                   buffer_contents(&text));
            row->sgprs = pressure->live[BANK_SGPR];
            row->vgprs = pressure->live[BANK_VGPR];
            row->agprs = pressure->live[BANK_AGPR];
        }
    }
    listing->head.code_count = listing->rows.count - listing->head.ir_count;
    number_origins(listing, code->arena);
}

Listing copy_listing(Arena *arena, const Listing *listing, String name) {
    Listing copy = *listing;
    copy.head.name = terminated(arena, name);
    copy.rows.items = arena_copy(arena, copy.rows.items, copy.rows.count * sizeof(GfxcRow));
    copy.rows.capacity = copy.rows.count;
    FOR_EACH (GfxcRow, row, copy.rows)
        row->text = terminated(arena, string_from(row->text));
    return copy;
}

const char *source_path(Arena *arena, SourceFile file) {
    Buffer path = {.arena = arena};
    if (file.directory.length && !string_starts_with(file.name, "/")) {
        buffer_string(&path, file.directory);
        buffer_char(&path, '/');
    }
    buffer_string(&path, file.name);
    buffer_char(&path, '\0');
    return path.items;
}

const GfxcRow *gfxc_listing_row(const GfxcListing *listing, size_t index) {
    const Listing *whole = (const Listing *)listing;
    return index < whole->rows.count ? &whole->rows.items[index] : NULL;
}
