// gfxc-rules INPUT OUTPUT: turns a file of rewrite rules into C. The build runs it.
#include "rules.h"

#include <stdio.h>

static Buffer read_file(Arena *arena, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        diag_fail(arena->diag, NO_LOCATION, "cannot open it");
    char chunk[4096];
    Buffer text = {.arena = arena};
    while (!feof(file) && !ferror(file))
        buffer_append(&text, chunk, fread(chunk, 1, sizeof chunk, file));
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed)
        diag_fail(arena->diag, NO_LOCATION, "cannot read it");
    return text;
}

static void write_file(const Buffer *text, const char *path) {
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(text->items, 1, text->count, file) == text->count;
    if (!file || fclose(file) != 0 || !written)
        diag_fail(text->arena->diag, NO_LOCATION, "cannot write %s", path);
}

static bool translate(Arena *arena, Buffer *source, const char *input, const char *output) {
    if (setjmp(arena->diag->escape))
        return false;
    *source = read_file(arena, input);
    Buffer matcher = {.arena = arena};
    generate_matcher(&matcher, parse_rules(arena, buffer_contents(source)));
    write_file(&matcher, output);
    return true;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        (void)fputs("usage: gfxc-rules INPUT OUTPUT\n", stderr);
        return 2;
    }
    Diag diag = {0};
    Arena arena = {.diag = &diag};
    Buffer source = {0};
    bool translated = translate(&arena, &source, argv[1], argv[2]);
    if (!translated) {
        unsigned line = 1;
        for (uint32_t i = 0; i < source.count && i + 1 < diag.location; i++)
            line += source.items[i] == '\n';
        (void)fprintf(stderr, "%s:%u: error: %s\n", argv[1], line, diag.message);
    }
    arena_free(&arena);
    return translated ? 0 : 1;
}
