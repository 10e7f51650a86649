// Runs an asm statement through the preprocessor, and keeps the names that .set gives to numbers.
#include "assembler/source/preprocess.h"
#include "base/bits.h"
#include "inline_asm/source.h"

enum { MOST_SYMBOLS = 256 };

typedef struct Reading {
    Preprocessor preprocessor;
    Assembler *assembler;
    AsmLineReader *read;
    void *context;
} Reading;

void refuse_asm(const Assembler *assembler, String text, const char *problem) {
    diag_fail(assembler->function->arena->diag, assembler->location, "inline assembly '%.*s': %s",
              STRING_ARGS(((String){text.data, MIN(text.length, 200U)})), problem);
}

static void refuse(void *context, String line, const char *problem) {
    refuse_asm(((const Reading *)context)->assembler, line, problem);
}

static AsmName *find_name(const Assembler *assembler, String name) {
    FOR_EACH (AsmName, known, assembler->names)
        if (string_equal(known->name, name))
            return known;
    return NULL;
}

static bool find_value(void *context, String name, IsaValue *value) {
    const AsmName *found = find_name(context, name);
    *value = (IsaValue){found ? found->value : 0};
    return found;
}

static void set_name(Reading *reading, String name, Scanner *scanner) {
    Assembler *assembler = reading->assembler;
    AsmName set = {name, scanner_integer(scanner)};
    if (scanner_peek(scanner))
        scanner_fail(scanner, "unexpected text after the directive");
    if (scanner->error)
        refuse_asm(assembler, scanner->line, scanner->error);
    reading->preprocessor.changes++;
    AsmName *old = find_name(assembler, name);
    if (old)
        *old = set;
    else if (assembler->names.count == MOST_SYMBOLS)
        refuse_asm(assembler, scanner->line, "a function can set no more than 256 names");
    else
        PUSH(assembler->function->arena, assembler->names, set);
}

static void read_statement(void *context, String line) {
    Reading *reading = context;
    Scanner scanner = {line, .symbols = &reading->assembler->symbols};
    String name = scanner_assigned_name(&scanner);
    if (name.length)
        set_name(reading, name, &scanner);
    else
        reading->read(reading->context, line);
}

void for_each_asm_line(Assembler *assembler, String text, AsmLineReader *read, void *context) {
    assembler->symbols = (IsaSymbols){find_value, assembler};
    Reading reading = {
        {assembler->function->arena, &assembler->symbols, &reading, read_statement, refuse},
        assembler,
        read,
        context};
    preprocess(&reading.preprocessor, text);
}
