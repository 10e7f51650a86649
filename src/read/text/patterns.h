// Most lines of a function differ from an earlier one only in their operands. The pattern of a line
// is its text with holes for those, and what the parser made of the rest. A line that fits a known
// pattern is not parsed.
#ifndef GFXC_READ_TEXT_PATTERNS_H
#define GFXC_READ_TEXT_PATTERNS_H

#include "read/annotations.h"

typedef enum FormKind {
    FORM_NONE, // the instruction has no pattern
    FORM_PLAIN,
    FORM_CAST,
    FORM_ELEMENT_ADDRESS,
    FORM_LANE_OPERATION,
    FORM_EXTRACT_VALUE, // `aux` is the index
    FORM_INSERT_VALUE,
    FORM_LOAD, // `access` says how
    FORM_STORE,
    FORM_ALLOCA, // `access` has the alignment and the address space
    FORM_PHI,
    FORM_BRANCH,
    FORM_INTRINSIC, // `aux` is the GlobalName
    FORM_CALL
} FormKind;

typedef struct CallForm {
    IrCall call; // an intrinsic's text is its first metadata argument
    Range range; // of the result
} CallForm;

// An instruction without its operands.
typedef struct Form {
    uint8_t kind; // FormKind
    uint16_t op, flags;
    IrType type;
    union {
        uint32_t aux;
        IrAccess access;
    };
    uint32_t operand_count;
    const CallForm *call;
} Form;

typedef enum HoleKind {
    HOLE_VALUE,
    HOLE_LABEL,
    HOLE_GROUP, // a call's #7
    HOLE_NODE,  // the !7 of an attachment
    HOLE_END    // the start of the next instruction
} HoleKind;

typedef struct Hole {
    uint8_t kind;        // HoleKind
    uint8_t name_length; // of an attachment's name
    uint32_t detail;     // a value's type, the offset of that name, or the index of the line's Form
} Hole;

typedef struct FilledHole {
    Hole hole;
    const char *start, *end;
} FilledHole;

// Patterns that start alike share their first edges in a trie. An edge is a run of the source, and
// the hole after it.
typedef struct PatternEdge {
    uint32_t offset, length;
    Hole hole;
    uint32_t sibling, child; // edge 0 is none
} PatternEdge;

enum { MOST_HOLES = 32 };

typedef struct Patterns {
    uint32_t *roots; // lists of edges, by a hash of how a line starts
    VECTOR(PatternEdge) edges;
    VECTOR(Form) forms;
    unsigned root_bits;

    // Of the line at hand
    FilledHole holes[MOST_HOLES];
    uint32_t contents[MOST_HOLES]; // of those: a value, a label, or the number of a node or a group
    uint32_t hole_count;
    uint32_t matched_count; // of the holes that were filled before the line ceased to fit
    uint32_t *misfits;      // the list of edges of which none fitted
    Form form;
    CallForm call;
} Patterns;

#endif
