// The rule language, which docs/rules.md describes: `pattern [if guard] => result`.
#ifndef GFXC_TOOLS_RULES_H
#define GFXC_TOOLS_RULES_H

#include "base/text.h"

typedef enum TermKind {
    TERM_NODE,     // (op.type:aux operands...)
    TERM_VARIABLE, // x
    TERM_CONSTANT, // #k
    TERM_INTEGER,  // -1
    TERM_REAL,     // 0.5
    TERM_COMPUTED  // [C expression]
} TermKind;

enum { MAX_OPERANDS = 4, MAX_TYPES = 8 };

typedef struct Term Term;
struct Term {
    TermKind kind;
    String text;    // the operation, name, number or expression
    String binding; // name@(...)
    String types[MAX_TYPES];
    unsigned type_count;
    Term *aux;
    bool single_use; // (op! ...)
    Term *operands[MAX_OPERANDS];
    unsigned operand_count;
};

typedef struct Rule {
    Location location;
    unsigned line;
    String text;
    Term *pattern, *result;
    String guard;
} Rule;

typedef VECTOR(Rule) RuleVector;

RuleVector parse_rules(Arena *arena, String source);
void generate_matcher(Buffer *out, RuleVector rules);

#endif
