// The page's data. Users' text reaches it only as JSON strings, which its script shows as text.
#include "explain.h"

#include "files/files.h"
#include "json.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_SOURCE = 64 << 20, CONTEXT_LINES = 2 };

typedef struct Place {
    uint32_t file, line;
} Place;

static int compare_places(const void *first, const void *second) {
    const Place *a = first, *b = second;
    return a->file != b->file ? (a->file > b->file) - (a->file < b->file)
                              : (a->line > b->line) - (a->line < b->line);
}

// The IR chose this name, so it must not lead to standard input, a pipe or a device.
static char *read_source(const char *path, size_t *size) {
    struct stat status;
    bool is_regular = strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    return is_regular ? read_file(path, LARGEST_SOURCE, size) : NULL;
}

// Only the lines near the places, which are in order.
static void print_lines(FILE *out, const char *text, size_t size, const Place *place,
                        const Place *last) {
    const char *end = text + size, *separator = "";
    text += size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    for (uint64_t number = 1; text < end; number++) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        size_t length = (size_t)((newline ? newline : end) - text);
        while (place < last && (uint64_t)place->line + CONTEXT_LINES < number)
            place++;
        if (place < last && number + CONTEXT_LINES >= place->line) {
            (void)fprintf(out, "%s\"%u\":", separator, (unsigned)number);
            json_bytes(out, text, length - (length && text[length - 1] == '\r'));
            separator = ",\n";
        }
        text = newline ? newline + 1 : end;
    }
}

static void print_file(FILE *out, const char *path, const Place *first, const Place *last) {
    (void)fprintf(out, "\"%u\":{\"path\":", first->file);
    json_string(out, path);
    size_t size = 0;
    char *text = read_source(path, &size);
    (void)fprintf(out, ",\"found\":%s,\"lines\":{\n", text ? "true" : "false");
    if (text)
        print_lines(out, text, size, first, last);
    (void)fputs("}}", out);
    free(text);
}

// Returns false if memory ran out.
static bool print_files(FILE *out, const GfxcResult *result) {
    const GfxcListing *listing;
    const GfxcRow *row;
    size_t rows = 1, count = 0;
    for (size_t i = 0; (listing = gfxc_result_listing(result, i)); i++)
        rows += (size_t)listing->ir_count + listing->code_count;
    Place *places = calloc(rows, sizeof *places);
    if (!places)
        return false;
    for (size_t i = 0; (listing = gfxc_result_listing(result, i)); i++)
        for (size_t j = 0; (row = gfxc_listing_row(listing, j)); j++)
            if (row->file)
                places[count++] = (Place){row->file, row->line};
    qsort(places, count, sizeof *places, compare_places);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && places[end].file == places[start].file)
            end++;
        (void)fputs(start ? ",\n" : "\n", out);
        print_file(out, gfxc_result_source_file(result, places[start].file), places + start,
                   places + end);
    }
    free(places);
    return true;
}

static void print_listing(FILE *out, const GfxcListing *listing) {
    (void)fputs("{\"name\":", out);
    json_string(out, listing->name);
    (void)fprintf(out, ",\"irCount\":%u,\"rows\":[", listing->ir_count);
    const GfxcRow *row;
    for (size_t i = 0; (row = gfxc_listing_row(listing, i)); i++) {
        (void)fputs(i ? ",\n[" : "\n[", out);
        json_string(out, row->text);
        (void)fprintf(out, ",%u,%u,%u,%u,%u,%u]", row->origin, row->file, row->line, row->vgprs,
                      row->sgprs, row->agprs);
    }
    (void)fputs("]}", out);
}

static bool print_page(FILE *out, const char *input_name, const GfxcResult *result) {
    (void)fprintf(out, "%s{\"input\":", page_start);
    json_string(out, input_name);
    (void)fputs(",\"report\":", out);
    print_json_report(out, result);
    (void)fputs(",\"functions\":[", out);
    const GfxcListing *listing;
    for (size_t i = 0; (listing = gfxc_result_listing(result, i)); i++) {
        (void)fputs(i ? ",\n" : "\n", out);
        print_listing(out, listing);
    }
    (void)fputs("],\"files\":{", out);
    bool is_whole = print_files(out, result);
    (void)fprintf(out, "}}%s", page_end);
    return is_whole && !ferror(out);
}

bool write_explanation(const char *path, const char *input_name, const GfxcResult *result) {
    char *page = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&page, &size);
    if (!out)
        return false;
    bool is_whole = print_page(out, input_name, result);
    bool written = fclose(out) == 0 && is_whole && write_file(path, page, size);
    free(page);
    return written;
}
