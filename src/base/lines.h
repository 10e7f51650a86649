// The lines of the program that the input was compiled from. They are a side table over the
// input's Locations, so whatever keeps an instruction's Location keeps its line, and no pass can
// be swayed by one.
#ifndef GFXC_BASE_LINES_H
#define GFXC_BASE_LINES_H

#include "base/text.h"

typedef struct SourceFile {
    String name, directory;
} SourceFile;

typedef struct SourceLine {
    uint32_t file;         // from 1; 0 if there is no line
    uint32_t line, column; // 0 if unknown
} SourceLine;

// It holds from its location until the next mark's.
typedef struct LineMark {
    Location location;
    SourceLine line;
} LineMark;

// A reader marks each function's symbol, with no line if it has none, and each instruction whose
// line is not that of the one before.
typedef struct SourceLines {
    VECTOR(LineMark) marks; // in the order of their locations
    VECTOR(SourceFile) files;
} SourceLines;

// Null before the first mark. `hint` is an earlier result, or null.
const LineMark *lines_find(const SourceLines *lines, Location location, const LineMark *hint);

#endif
