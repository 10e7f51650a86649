// Reads the words and numbers of one line of assembly. The first error sticks.
#ifndef GFXC_ISA_SYNTAX_SCANNER_H
#define GFXC_ISA_SYNTAX_SCANNER_H

#include "isa/syntax/syntax.h"

typedef struct Scanner {
    String line;
    uint32_t at;
    const char *error;
    uint32_t error_at;
    const IsaSymbols *symbols; // unless it is null, an integer may be an expression
} Scanner;

void scanner_fail(Scanner *scanner, const char *error);
char scanner_peek(Scanner *scanner); // the next character after blanks, or 0 at the end or an error
bool scanner_accept(Scanner *scanner, const char *punctuation);
void scanner_expect(Scanner *scanner, char character);
String scanner_word(Scanner *scanner);  // empty if none is next
String scanner_name(Scanner *scanner);  // a word, or what stands in quotes, with its escapes
String scanner_label(Scanner *scanner); // a name, or digits
// Of `.set name,` or `name =`. If it is neither, that is empty and the scanner stays.
String scanner_assigned_name(Scanner *scanner);
String scanner_rest(Scanner *scanner); // after blanks
bool scanner_accept_word(Scanner *scanner, const char *word);
bool scanner_at_float(Scanner *scanner);
double scanner_float(Scanner *scanner);
uint64_t scanner_literal(Scanner *scanner); // with a sign, in any of the assembler's bases
// Takes a decimal or hex number that is plainly all of its expression, as most are.
bool scanner_accept_plain_number(Scanner *scanner, uint64_t *value);
bool scanner_at_integer(Scanner *scanner); // or at a float
uint64_t scanner_integer(Scanner *scanner);
uint64_t scanner_term(Scanner *scanner);  // an integer with no binary operator outside brackets
IsaValue scanner_value(Scanner *scanner); // an expression that need not be a number
int32_t scanner_in_range(Scanner *scanner, int64_t low, int64_t high);
// A name from the table, or a number up to `high`.
unsigned scanner_named(Scanner *scanner, const NamedValue *table, unsigned high);

// The simm16 of a SOPK or SOPP, with its symbolic forms. A branch may give a `label` in its place.
int32_t isa_parse_immediate(Scanner *scanner, const Target *target, IsaOpcode opcode,
                            String *label);
unsigned isa_parse_message(Scanner *scanner, const Target *target);
unsigned isa_parse_index_mode(Scanner *scanner);
unsigned isa_parse_swizzle(Scanner *scanner);                             // after its name
unsigned isa_parse_buffer_format(Scanner *scanner, const Target *target); // after its name
// Everything after the operands.
void isa_parse_controls(Scanner *scanner, const Target *target, IsaInst *inst);

#endif
